//! What a researcher does with the built-in study's report.

use serde_json::Value;

use super::browser::Browser;
use super::built_in;
use super::explorer::{READY, canvas, number, picture, position, table};
use crate::sandbox::{Sandbox, parse_csv};

type Reading = fn(&mut Browser, &Sandbox);

const NOPOL: &str = "#colour=tool&tool=Nopol";

pub fn the_built_in_study(browser: &mut Browser) {
    let sandbox = built_in(&[]);
    let readings: [(&str, Reading); 9] = [
        ("", a_tool_is_explained_and_compared),
        (NOPOL, a_click_opens_what_is_on_top),
        (NOPOL, a_region_has_what_is_shown),
        ("", a_search_finds_a_papers_name_and_ends),
        ("", the_address_keeps_the_view),
        (NOPOL, escape_goes_back_from_anywhere),
        ("#colour=benchmark", the_dark_page_keeps_its_blues_apart_and_prints_light),
        ("", the_page_says_what_its_words_mean),
        ("", a_phone_cuts_nothing_off),
    ];
    for (view, reading) in readings {
        browser.open(&sandbox.path("out/report.html"), view);
        reading(browser, &sandbox);
        assert_eq!(browser.complaints(), [Value::Null; 0]);
    }
}

fn heading(browser: &mut Browser) -> String {
    browser.texts(READY).remove(0)
}

fn isolate(browser: &mut Browser, label: &str) {
    browser.run(&format!("find('#legend button[value=\"{label}\"]').click()"));
}

fn a_tool_is_explained_and_compared(browser: &mut Browser, sandbox: &Sandbox) {
    browser.screenshot("opening");
    browser.run("findAll('#inspector .link').find((link) => link.textContent === 'Nopol').click()");
    let (explained, panel) =
        (sandbox.eapr(&["explain", "Nopol", "--json"]).exits(0).json(), browser.texts("#inspector").remove(0));
    for kind in ["findings", "project_effects", "error_marks"] {
        assert!(panel.contains(explained[kind][0]["text"].as_str().unwrap()), "{panel}");
    }
    assert_eq!(browser.texts("#inspector summary"), ["Successes: 213 bugs", "Failed to run: 1,266 bugs"]);
    assert_eq!(browser.texts("#inspector details:first-of-type li").len(), 213);
    browser.screenshot("explanation");

    browser.choose("tool", "ARJA");
    browser.choose("against", "against Nopol");
    assert_eq!(heading(browser), "ARJA against Nopol");
    assert_eq!(browser.texts("#legend button")[..3], ["only ARJA93", "only Nopol160", "both53"]);
    assert!(browser.texts("#inspector")[0].contains("p < 0.001, corrected for 55 comparisons"));
    browser.screenshot("comparison");

    let compared = sandbox.eapr(&["compare", "ARJA", "Nopol", "--json"]).exits(0).json();
    assert_eq!(Value::from(browser.texts("#inspector details:nth-of-type(2) li")), compared["only_b"]);
    let saved = browser.run(
        "const [make, made] = [URL.createObjectURL, []];
         URL.createObjectURL = (blob) => (made.push(blob), make(blob));
         findAll('#inspector .save')[1].click();
         return made[0].text()",
    );
    let rows = parse_csv(saved.as_str().unwrap());
    assert_eq!(Value::from_iter(rows.iter().map(|row| row["bug"].as_str())), compared["only_b"]);
    assert!(rows.iter().all(|row| row["Nopol"] == "success" && row["ARJA"] != "success"));
}

fn a_click_opens_what_is_on_top(browser: &mut Browser, sandbox: &Sandbox) {
    let (coordinates, successes) =
        (table(sandbox, "out/coordinates.csv"), browser.texts("#inspector details:first-of-type li"));
    let spots = Vec::from_iter(successes.iter().map(|bug| position(browser, &coordinates, bug)));
    let opened: Vec<String> = browser.get(&format!(
        "{spots:?}.map(([clientX, clientY]) => {{
             find('#map').dispatchEvent(new MouseEvent('click', {{ clientX, clientY }}));
             return find('{READY}').textContent }})"
    ));
    assert_eq!(Vec::from_iter(opened.iter().filter(|bug| !successes.contains(bug))), [""; 0]);
    assert_eq!(opened.len(), 213);
}

fn a_region_has_what_is_shown(browser: &mut Browser, _: &Sandbox) {
    let drag_over_the_window = |browser: &mut Browser| {
        let [left, top, width, height] = canvas(browser);
        browser.run("find('#select-region').click()");
        browser.drag([left + 2.0, top + height - 2.0], [left + width + 300.0, top - 30.0]);
        heading(browser)
    };
    assert_eq!(drag_over_the_window(browser), "2,141 bugs in this region");
    assert_eq!(browser.texts("#inspector .bugs li").len(), 2141);
    isolate(browser, "success");
    assert_eq!(heading(browser), "213 bugs in this region");

    browser.run("find('#map').focus()");
    ["+", "+", "+", "Enter"].into_iter().for_each(|key| browser.press(key));
    let in_view = heading(browser);
    assert!(number(in_view.split(' ').next().unwrap()) < 100.0);
    browser.press("Escape");
    assert_eq!(drag_over_the_window(browser), in_view);
    browser.screenshot("region");
}

fn a_search_finds_a_papers_name_and_ends(browser: &mut Browser, _: &Sandbox) {
    browser.choose("colour", "Tool");
    browser.choose("tool", "Nopol");
    let unsearched = picture(browser);
    for name in ["math_50", "Math 50", "Math-50"] {
        browser.search(name);
        assert_eq!(browser.texts("#inspector li")[0], "Defects4J/Math/50");
    }
    assert_ne!(picture(browser), unsearched);
    browser.choose("tool", "Nopol");
    assert_eq!((picture(browser), heading(browser)), (unsearched, "Nopol".to_owned()));

    browser.search("Math-50");
    browser.press("Enter");
    assert_eq!(browser.rows("#inspector .suspicious").len(), 10);
    assert!(browser.texts("#inspector .quiet").iter().any(|note| note.contains("Only the ten most suspicious")));
    browser.screenshot("bug");
    let known = browser.rows("#inspector .outcomes");
    browser.run("findAll('#inspector .link').find((it) => it.textContent.includes('leave-project-out')).click()");
    assert!(heading(browser) == "Defects4J/Math/50" && browser.rows("#inspector .outcomes") != known);
}

fn the_address_keeps_the_view(browser: &mut Browser, sandbox: &Sandbox) {
    browser.choose("colour", "Tool");
    browser.choose("tool", "Kali-A");
    browser.choose("against", "against jKali");
    isolate(browser, "both");
    browser.run("find('#arrows').click(); find('#map').focus()");
    ["+", "Enter", "ArrowLeft"].into_iter().for_each(|key| browser.press(key));
    let view = |browser: &mut Browser| {
        let (bug, legend) = (heading(browser), browser.texts("#legend [aria-pressed=true]"));
        browser.press("Escape");
        browser.wait_for("!location.hash.includes('bug=')");
        (bug, legend, heading(browser), browser.get::<String>("location.hash.replace(/&at=.*/, '')"))
    };
    browser.run("find('nav a[href=\"#benchmarks\"]').click()");
    browser.wait_for("location.hash.endsWith('&at=benchmarks')");
    let (address, before) = (browser.get::<String>("location.hash"), view(browser));
    assert!(
        before.0.contains('/') && before.2.ends_with("in this region") && before.3.contains("zoom=1.6"),
        "{before:?}"
    );

    browser.open(&sandbox.path("out/report.html"), &address);
    assert!(browser.get::<f64>("find('#benchmarks').getBoundingClientRect().top").abs() < 100.0);
    assert_eq!(view(browser), before);

    browser.open(&sandbox.path("out/report.html"), "#colour=tool&tool=Gone&bug=%E0&zoom=a_b&region=1&only=x&at=%22");
    assert_eq!(heading(browser), "ARJA");
}

fn escape_goes_back_from_anywhere(browser: &mut Browser, _: &Sandbox) {
    browser.search("Lang-6");
    browser.press("Enter");
    browser.run("find('#inspector .link').focus(); find('#select-region').click()");
    let steps = [(); 3].map(|()| {
        browser.press("Escape");
        heading(browser)
    });
    assert_eq!(steps, ["Defects4J/Lang/6", "7 bugs found", "Nopol"]);
    assert_eq!(
        browser.get::<[String; 2]>("[find('#select-region').ariaPressed, find('#search').value]"),
        ["false", ""]
    );
    isolate(browser, "error");
    assert_eq!(heading(browser), "error: 1,266 bugs");
    browser.press("Escape");
    assert_eq!(heading(browser), "Nopol");
}

fn the_dark_page_keeps_its_blues_apart_and_prints_light(browser: &mut Browser, _: &Sandbox) {
    browser.run("find('#theme').click()");
    let colours = |browser: &mut Browser, swatches: &str, paint: &str| -> Vec<[f64; 3]> {
        browser.get(&format!(
            "findAll('{swatches} path').map((it) => getComputedStyle(it).{paint}.match(/\\d+/g).map(Number))"
        ))
    };
    let on_map = colours(browser, "#legend", "fill");
    assert_eq!(on_map, colours(browser, "#figure-instance-space .legend", "stroke"));
    let distance = |a: &[f64; 3], b: &[f64; 3]| a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt();
    assert!(
        on_map.len() == 5 && (1..5).all(|b| (0..b).all(|a| distance(&on_map[a], &on_map[b]) > 100.0)),
        "{on_map:?}"
    );
    browser.screenshot("dark");

    let dark = picture(browser);
    browser.run("addEventListener('beforeprint', () => (window.printed = find('#map').toDataURL()))");
    browser.print();
    browser.wait_for("document.documentElement.dataset.theme === 'dark'");
    browser.run("find('#theme').click()");
    let printed = browser.run("return window.printed");
    assert!(printed != dark && printed == picture(browser));
}

fn the_page_says_what_its_words_mean(browser: &mut Browser, _: &Sandbox) {
    assert_eq!(browser.texts(".terms dt"), ["Success", "Selector", "Axes"]);
    let findings = browser.texts(".findings").remove(0);
    assert!(findings.contains("The selector beats the best fixed order in known projects"), "{findings}");
    assert!(findings.contains("does not beat the best fixed order in new projects"), "{findings}");
    let shown: String = browser.get("find('#inspector').innerText");
    assert!(shown.contains("The mean over the program's classes. For one class:") && !shown.contains("such links"));
    for section in ["comparison", "explanations", "tools", "benchmarks"] {
        browser.run(&format!("find('#{section}').scrollIntoView()"));
        browser.screenshot(&format!("section-{section}"));
    }
}

fn a_phone_cuts_nothing_off(browser: &mut Browser, _: &Sandbox) {
    browser.resize(390, 740);
    browser.run("for (const table of findAll('section > details')) table.open = true");
    browser.wait_for("findAll('.scroller').every((it) => it.scrollWidth <= it.clientWidth)");
    assert!(browser.get::<bool>("document.documentElement.scrollWidth <= 390"));
    let named: Vec<[String; 2]> =
        browser.get("findAll('#table-budget tbody tr:first-child td').map((it) => [it.dataset.name, it.innerText])");
    assert_eq!(named[..2], [["Protocol", "k-fold"], ["Strategy", "selector"]]);
    browser.run("find('#table-budget').scrollIntoView()");
    browser.screenshot("phone-table");

    browser.run("scrollTo(0, 0)");
    browser.search("Math-50");
    let [top, bottom]: [f64; 2] =
        browser.get("(({ top, bottom }) => [top, bottom])(find('#inspector li').getBoundingClientRect())");
    assert!(top > 0.0 && bottom < 400.0, "a keyboard would hide {top} to {bottom}");
    browser.screenshot("phone-search");
}
