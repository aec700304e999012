//! A generated study whose right answers are known.

use std::fmt::Write;

use crate::sandbox::{Ran, Row, Sandbox, parse_csv};

/// Small forests and few folds, to keep the tests quick.
const PIPELINE: &str = r#"
[[benchmark]]
metadata = "metadata.csv"

[[results]]
outcomes = "outcomes.csv"

[selection]
method = "fixed"
features = ["a", "b", "c"]

[training]
folds = 4
random_forest = { trees = 25 }
cost = { trees = 10 }
planner = { trees = 25 }
"#;

pub struct Study {
    pub sandbox: Sandbox,
}

/// A number in `[0, 1)` that depends on its arguments alone.
pub fn noise(bug: usize, stream: &str) -> f64 {
    let hash = blake3::hash(format!("{bug} {stream}").as_bytes());
    f64::from(u16::from_le_bytes([hash.as_bytes()[0], hash.as_bytes()[1]])) / 65536.0
}

impl Study {
    /// Bugs with the features `a`, `b` and `c`, of 12 projects and two benchmarks. `attempt` gives a
    /// tool's `status,seconds` on a bug, or nothing if it was not tried.
    pub fn new(bugs: usize, tools: &[&str], attempt: impl Fn(usize, &str) -> Option<String>) -> Self {
        let mut metadata = "instances,source,project,feature_a,feature_b,feature_c\n".to_owned();
        let mut outcomes = "bug,tool,status,seconds\n".to_owned();
        for bug in 0..bugs {
            let [a, b, c] = ["a", "b", "c"].map(|feature| noise(bug, feature));
            writeln!(metadata, "bug{bug},suite{},project{},{a},{b},{c}", bug % 2, bug % 12).unwrap();
            for tool in tools {
                outcomes.extend(attempt(bug, tool).map(|cells| format!("bug{bug},{tool},{cells}\n")));
            }
        }
        let sandbox = Sandbox::new();
        sandbox.write("eapr.toml", PIPELINE);
        sandbox.write("metadata.csv", metadata);
        sandbox.write("outcomes.csv", outcomes);
        Self { sandbox }
    }

    /// `Low` patches where `a` is low and `High` where it is high. `Slow` patches at random, and takes
    /// far longer where `b` is high.
    pub fn learnable() -> Self {
        Self::new(240, &["High", "Low", "Slow"], |bug, tool| {
            let (patches, seconds) = match tool {
                "Low" => (noise(bug, "a") < 0.2, 100),
                "High" => (noise(bug, "a") > 0.8, 100),
                _ => (noise(bug, "luck") < 0.1, if noise(bug, "b") > 0.5 { 3000 } else { 30 }),
            };
            Some(format!("{},{seconds}", status(patches)))
        })
    }

    pub fn try_run(&self, settings: &[&str]) -> Ran {
        let sets = settings.iter().flat_map(|setting| ["--set", setting]);
        self.sandbox.eapr(&["run", "--out", "out", "--json"].into_iter().chain(sets).collect::<Vec<_>>())
    }

    pub fn run(&self, settings: &[&str]) -> Ran {
        self.try_run(settings).exits(0)
    }

    /// The rows of an output table that have all these cells.
    pub fn rows(&self, table: &str, cells: &[(&str, &str)]) -> Vec<Row> {
        let mut rows = parse_csv(&self.sandbox.read(&format!("out/{table}.csv")));
        rows.retain(|row| cells.iter().all(|&(column, value)| row[column] == value));
        rows
    }

    /// A number in the one row that has all these cells.
    #[track_caller]
    pub fn figure(&self, table: &str, cells: &[(&str, &str)], column: &str) -> f64 {
        let rows = self.rows(table, cells);
        assert_eq!(rows.len(), 1, "{table}: {cells:?}");
        number(&rows[0], column)
    }
}

pub fn status(patches: bool) -> &'static str {
    if patches { "patched" } else { "no-patch" }
}

#[track_caller]
pub fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap_or_else(|_| panic!("{column} is no number in {row:?}"))
}

pub const HONEST: [&str; 3] = ["k-fold", "leave-project-out", "leave-benchmark-out"];
