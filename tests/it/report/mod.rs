//! Tests that drive the real program: the report, as files and in a browser.

#[cfg(unix)]
mod browser;
#[cfg(unix)]
mod explorer;
mod files;
mod prices;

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
