//! `eapr triage`, and `--trace`.

mod labels;
mod model;
mod traces;

use crate::sandbox::checkout;

fn fixture(path: &str) -> String {
    checkout("tests/fixtures/triage").join(path).to_str().unwrap().to_owned()
}
