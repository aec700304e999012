//! The study that ships in the binary.

use super::fixture::computed;
use crate::sandbox::{Sandbox, parse_csv};

/// If this fails, a measuring stage's version or an input has changed: run `just regenerate SOURCES`.
#[test]
fn every_shipped_row_is_current_and_needs_no_source() {
    let empty = Sandbox::new();
    assert!(computed(&empty, &["--until", "aggregation"]).is_empty());
    let bugs = parse_csv(&empty.read("eapr-results/measurements.csv"));
    assert_eq!(bugs.iter().filter(|bug| bug["unmeasured"].is_empty() && !bug["origin"].is_empty()).count(), 2141);
    assert!(!empty.path("cache").exists());
}

#[test]
fn other_measuring_parameters_say_to_fetch() {
    Sandbox::new().eapr(&["run", "--set", "localisation.top=10"]).exits(2).says("eapr fetch");
}
