//! Tests that drive the real program: the report, as files and in a browser.

#[cfg(unix)]
mod browser;
#[cfg(unix)]
mod explorer;
mod files;
mod latex;
mod prices;
#[cfg(unix)]
mod reading;

use std::sync::Mutex;

use crate::sandbox::Sandbox;

/// Names that would break a page, a drawing, a spreadsheet or a paper if they were taken for anything but text.
const TOOLS: [&str; 3] = ["</script><b>x", "=1+1", "a_b 5% \"q\" $x$ ремонт"];
const ODD_BUG: &str = "<img src=x> 错误's";

const PIPELINE: &str = r#"
[[benchmark]]
metadata = "metadata.csv"
[outcomes]
good = ">= 1"
[selection]
method = "fixed"
features = ["x", "y", "z"]
[training]
learners = ["decision-tree"]
protocols = ["k-fold"]
"#;

#[cfg(unix)]
fn read_reports(mut browser: Option<browser::Browser>) {
    let Some(browser) = &mut browser else { return };
    explorer::a_reader_switches_tools_clicks_a_bug_and_sees_the_values_of_the_csv_files(browser);
    explorer::search_regions_and_the_keyboard_work(browser);
    reading::the_built_in_study(browser);
}

#[cfg(unix)]
#[test]
fn a_reader_has_chromium() {
    read_reports(browser::Browser::chromium());
}

#[cfg(unix)]
#[test]
fn a_reader_has_firefox() {
    read_reports(browser::Browser::firefox());
}

/// The built-in study. The tests share one cache in the build's folder, so that it is trained only once.
fn built_in(options: &[&str]) -> Sandbox {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let (sandbox, _turn) = (Sandbox::new(), ONE_AT_A_TIME.lock());
    let cache = concat!(env!("CARGO_TARGET_TMPDIR"), "/built-in-cache");
    sandbox.eapr(&[&["run", "--out", "out", "--cache", cache], options].concat()).exits(0);
    sandbox
}

/// A finished study of the first `bugs` cells of an 8 by 8 grid, with a tool for the left, the top and the diagonal.
fn finished(bugs: u32) -> Sandbox {
    let mut table = csv::Writer::from_writer(Vec::new());
    let columns = ["instances", "source", "feature_x", "feature_y", "feature_z"].map(str::to_owned);
    table.write_record(columns.into_iter().chain(TOOLS.map(|tool| format!("algo_{tool}")))).unwrap();
    for bug in 0..bugs {
        let (x, y) = (bug % 8, bug / 8);
        let id = if bug == 0 { ODD_BUG.to_owned() } else { format!("bug-{bug}") };
        let numbers = [x, y, x * x + y].into_iter().chain([x < 3, y > 4, x == y].map(u32::from));
        let names = [id, if y < 4 { "low" } else { "high" }.to_owned()];
        table.write_record(names.into_iter().chain(numbers.map(|number| number.to_string()))).unwrap();
    }
    let sandbox = Sandbox::new();
    sandbox.write("metadata.csv", table.into_inner().unwrap());
    sandbox.write("eapr.toml", PIPELINE);
    sandbox.eapr(&["run", "eapr.toml", "--out", "out"]).exits(0);
    sandbox
}
