//! Tests that drive the real program: selection, projection and footprints.

mod reference;
mod studies;

use serde_json::Value;

use crate::sandbox::{Ran, Row, Sandbox, parse_csv};

/// Runs the study in the sandbox as far as its footprints, with each of `settings` as a `--set`.
fn draw(sandbox: &Sandbox, settings: &[&str]) -> Ran {
    let mut args = vec!["run", "eapr.toml", "--until", "footprints", "--out", "out", "--json"];
    args.extend(settings.iter().flat_map(|setting| ["--set", setting]));
    sandbox.eapr(&args)
}

fn json(sandbox: &Sandbox, name: &str) -> Value {
    serde_json::from_str(&sandbox.read(&format!("out/{name}"))).unwrap()
}

fn table(sandbox: &Sandbox, name: &str) -> Vec<Row> {
    parse_csv(&sandbox.read(&format!("out/{name}")))
}

fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap_or_else(|_| panic!("{column} is no number in {row:?}"))
}
