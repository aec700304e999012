//! The report in a real browser, checked against the study's CSV files.

use serde_json::Value;

use super::browser::Browser;
use super::{ODD_BUG, TOOLS, finished};
use crate::sandbox::{Row, Sandbox, parse_csv};

pub const READY: &str = "#inspector h3";

pub fn table(sandbox: &Sandbox, path: &str) -> Vec<Row> {
    let unguarded = |row: Row| row.into_iter().map(|(name, cell)| (name, cell.replace("'=", "="))).collect();
    parse_csv(&sandbox.read(path)).into_iter().map(unguarded).collect()
}

pub fn number(text: &str) -> f64 {
    text.trim_end_matches('%').parse().unwrap_or_else(|_| panic!("{text:?} is no number"))
}

/// The canvas's left, top, width and height in the window.
pub fn canvas(browser: &mut Browser) -> [f64; 4] {
    let measure = "find('#map').scrollIntoView({ block: 'nearest' }); const { x, y, width, height } = find('#map').getBoundingClientRect(); return [x, y, width, height]";
    serde_json::from_value(browser.run(measure)).unwrap()
}

/// Where coordinates.csv says that `bug` must be in the window, given the plot's margins.
pub fn position(browser: &mut Browser, coordinates: &[Row], bug: &str) -> [f64; 2] {
    let along = |axis: &str| {
        let all = || coordinates.iter().map(|row| number(&row[axis]));
        let (low, high) = (all().fold(f64::MAX, f64::min), all().fold(f64::MIN, f64::max));
        let own = number(&coordinates.iter().find(|row| row["bug"] == bug).unwrap()[axis]);
        ((own - low) / (high - low) + 0.04) / 1.08
    };
    let [left, top, width, height] = canvas(browser);
    [left + 48.0 + along("z1") * (width - 62.0), top + 38.0 + (1.0 - along("z2")) * (height - 78.0)]
}

pub fn picture(browser: &mut Browser) -> Value {
    browser.run("return find('#map').toDataURL()")
}

pub fn a_reader_switches_tools_clicks_a_bug_and_sees_the_values_of_the_csv_files(browser: &mut Browser) {
    let sandbox = finished(64);
    browser.open(&sandbox.path("out/report.html"), "");

    browser.choose("colour", "Tool");
    let mut pictures = Vec::new();
    for row in table(&sandbox, "out/footprints.csv") {
        browser.choose("tool", &row["tool"]);
        assert_eq!(browser.texts("#legend button")[0], format!("success{}", row["good"]));
        let picture = picture(browser);
        assert!(!pictures.contains(&picture));
        pictures.push(picture);
    }
    assert_eq!(pictures.len(), TOOLS.len());

    let [coordinates, features, predictions] =
        ["coordinates", "features", "predictions"].map(|name| table(&sandbox, &format!("out/{name}.csv")));
    let given = table(&sandbox, "metadata.csv");
    for bug in ["bug-42", "bug-63", ODD_BUG] {
        let at = position(browser, &coordinates, bug);
        browser.drag(at, at);
        assert_eq!(browser.texts(READY), [bug]);

        let row = features.iter().find(|row| row["bug"] == bug).unwrap();
        assert_eq!(browser.rows("#inspector .features"), ["x", "y", "z"].map(|name| [name, &row[name]]));

        let outcomes = browser.rows("#inspector .outcomes");
        assert_eq!(outcomes.len(), TOOLS.len());
        for shown in outcomes {
            let good = given.iter().find(|row| row["instances"] == bug).unwrap()[&format!("algo_{}", shown[0])] == "1";
            assert_eq!(shown[1], if good { "success" } else { "no success" });
            let predicted = predictions.iter().find(|row| row["bug"] == bug && row["tool"] == shown[0]).unwrap();
            assert!((number(&shown[2]) - 100.0 * number(&predicted["chance"])).abs() < 0.51, "{shown:?} {predicted:?}");
        }
    }
    assert_eq!(browser.texts("b, img"), [""; 0]);
    assert_eq!(browser.complaints(), [Value::Null; 0]);
}

pub fn search_regions_and_the_keyboard_work(browser: &mut Browser) {
    let sandbox = finished(64);
    browser.open(&sandbox.path("out/report.html"), "");
    browser.run("find('#arrows').click()");
    for colouring in browser.texts("#colour option") {
        browser.choose("colour", &colouring);
        assert_eq!(browser.texts("#legend small").iter().map(|count| number(count)).sum::<f64>(), 64.0, "{colouring}");
    }

    browser.search("BUG-6");
    assert_eq!(browser.texts("#inspector li"), ["bug-6", "bug-60", "bug-61", "bug-62", "bug-63"]);
    browser.press("Enter");
    assert_eq!(browser.texts(READY), ["bug-6"]);

    // The first axis grows with x, so the tool that is good on the left must lead on the left.
    let [left, top, width, height] = canvas(browser);
    browser.run("find('#select-region').click()");
    browser.drag([left + 5.0, top + 5.0], [left + 0.3 * width, top + height - 5.0]);
    assert_eq!(browser.rows("#inspector .tools")[0][..2], [TOOLS[0], "100%"]);
    assert!(browser.rows("#inspector .features")[0][1].starts_with('▼'));

    browser.run("find('#map').focus()");
    for key in ["Escape", "Enter"] {
        browser.press(key);
    }
    assert_eq!(browser.texts(READY), ["64 bugs in this region"]);
    for key in ["+", "+", "Enter"] {
        browser.press(key);
    }
    assert!(number(browser.texts(READY)[0].split(' ').next().unwrap()) < 32.0);
    browser.press("ArrowLeft");
    assert!(browser.texts(READY)[0].starts_with("bug-"));

    let light = picture(browser);
    browser.run("find('#theme').click()");
    assert_ne!(picture(browser), light);
    assert_eq!(browser.complaints(), [Value::Null; 0]);

    for bugs in [1, 3] {
        let sandbox = finished(bugs);
        browser.open(&sandbox.path("out/report.html"), "");
        for colouring in browser.texts("#colour option") {
            browser.choose("colour", &colouring);
        }
        assert_eq!(browser.complaints(), [Value::Null; 0]);
    }
}
