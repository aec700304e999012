//! Tests of measurement, from files on disk to values.

mod awkward_trees;
mod corpus;
mod definitions;
mod invariance;
mod java25;
mod localising;
mod reuse;

use std::fs;
use std::path::{Path, PathBuf};

use eapr_testing::fixtures::folder_of as folder;

use super::extraction::{ClassRow, StatementRow};
use super::*;
use crate::localise::{LocalisationParams, Ranking};

fn fixture(path: &str) -> PathBuf {
    eapr_testing::checkout("tests/fixtures/features").join(path)
}

fn open(path: &Path) -> BuggyProgram {
    BuggyProgram::open(path, &ProgramOptions::default(), &Measurer::default()).unwrap()
}

/// A class's value of a class metric or method count.
fn metric(rows: &[ClassRow], class: &str, id: &str) -> f64 {
    let row = rows.iter().find(|row| &*row.class == class).unwrap_or_else(|| panic!("no class {class}"));
    row.values[catalogue().iter().position(|feature| feature.id == id).unwrap()]
}

fn statement_features() -> impl Iterator<Item = &'static Feature> {
    catalogue().iter().filter(|feature| feature.family == Family::Statement)
}

/// The bug's row with every statistic, as text so that missing values compare equal.
fn row(program: &BuggyProgram) -> String {
    use Statistic::*;
    let measured = program.measure(&LocalisationParams::default(), &ExtractionParams::default()).unwrap();
    let statistics = vec![Mean, WeightedMean, Median, Maximum, StandardDeviation];
    format!("{:?}", aggregate(&measured.extraction, &AggregationParams { statistics, classes: ClassSelection::All }))
}

fn read_csv(path: &Path) -> Vec<csv::StringRecord> {
    csv::Reader::from_path(path).unwrap().records().map(Result::unwrap).collect()
}
