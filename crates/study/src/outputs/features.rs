//! The feature table, how each row came about, and their part of the summary.

use std::collections::BTreeSet;

use eapr_base::words::counted;
use eapr_tables::FeatureTable;
use eapr_tables::write::CsvWriter;

use super::{OutputFile, Outputs};
use crate::stages::bugs::BugRecord;
use crate::stages::inputs::StudyData;

pub const FEATURES_FILE: &str = "features.csv";
const MEASUREMENTS_FILE: &str = "measurements.csv";
/// Bugs that a warning names before it only counts.
const NAMED_BUGS: usize = 5;

pub fn features(data: &StudyData, records: &[BugRecord]) -> Outputs {
    let table = &data.table;
    let mut measurements = CsvWriter::new(["bug", "benchmark", "project", "origin", "unmeasured", "problems"]);
    for (bug, record) in records.iter().enumerate() {
        measurements.text(&table.bugs[bug]).text(&data.groups.benchmarks[bug]).text(&data.groups.projects[bug]);
        measurements.text(&record.origin).text(record.unmeasured.as_deref().unwrap_or_default());
        measurements.text(&record.problems.join(" | ")).end_row();
    }
    let files =
        vec![OutputFile::new(FEATURES_FILE, as_csv(table)), OutputFile::new(MEASUREMENTS_FILE, measurements.finish())];
    Outputs { files, summary: summary(data, records), warnings: warnings(&table.bugs, records), figures: Vec::new() }
}

pub fn as_csv(table: &FeatureTable) -> String {
    let mut csv = CsvWriter::new(["bug"].into_iter().chain(table.features.iter().map(String::as_str)));
    for (bug, id) in table.bugs.iter().enumerate() {
        table.row(bug).iter().fold(csv.text(id), |csv, &value| csv.number(value)).end_row();
    }
    csv.finish()
}

fn summary(data: &StudyData, records: &[BugRecord]) -> String {
    let measured = records.iter().filter(|record| record.unmeasured.is_none()).count();
    let but =
        if measured < records.len() { format!(" ({} unmeasured)", records.len() - measured) } else { String::new() };
    format!(
        "{}{but} of {}, {}, {}\n",
        counted(records.len(), "bug"),
        counted(data.groups.benchmarks.iter().collect::<BTreeSet<_>>().len(), "benchmark"),
        counted(data.table.features.len(), "feature"),
        counted(data.tools.len(), "tool"),
    )
}

fn warnings(bugs: &[String], records: &[BugRecord]) -> Vec<String> {
    let all = || bugs.iter().zip(records);
    let unmeasured: Vec<_> = all().filter_map(|(bug, record)| Some((bug, record.unmeasured.as_ref()?))).collect();
    let mut warnings: Vec<_> = unmeasured
        .iter()
        .take(NAMED_BUGS)
        .map(|(bug, cause)| format!("{bug} is not measured, so its values are missing: {cause}"))
        .collect();
    if unmeasured.len() > NAMED_BUGS {
        warnings
            .push(format!("{} bugs in all are not measured; {MEASUREMENTS_FILE} gives each cause", unmeasured.len()));
    }
    let troubled: Vec<_> = all().filter(|(_, record)| !record.problems.is_empty()).collect();
    if troubled.len() > NAMED_BUGS {
        warnings.push(format!(
            "{} bugs were measured despite some problem, which {MEASUREMENTS_FILE} names",
            troubled.len()
        ));
    } else {
        warnings.extend(troubled.iter().map(|(bug, record)| format!("{bug}: {}", record.problems.join("; "))));
    }
    warnings
}
