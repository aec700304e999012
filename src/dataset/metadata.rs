//! A benchmark that was measured elsewhere, in the instance-space community's `metadata.csv` form.

use rustc_hash::FxHashMap;

use super::outcomes::{ALGORITHM_PREFIX, read_wide};
use super::table::{Shape, Table, quoted};
use super::{FeatureTable, InputFile, OutcomeRows};
use crate::error::{Error, Result};

const INSTANCES: &[&str] = &["instances", "instance", "bug", "id"];
const SOURCE: &[&str] = &["source", "benchmark"];
const PROJECT: &[&str] = &["project"];

static SHAPE: Shape = Shape {
    kind: "a metadata table",
    key: INSTANCES,
    others: &[SOURCE, PROJECT],
    example: "instances,feature_size,feature_depth,algo_ARJA",
};

/// What a `metadata.csv` holds, without the prefixes of its columns.
pub struct Metadata {
    /// The features are in the order of their names, so that the order of the file's columns changes nothing.
    pub features: FeatureTable,
    /// Each row's benchmark, where the table has a `source` column.
    pub benchmarks: Vec<Option<String>>,
    /// Each row's project, where the table has a `project` column.
    pub projects: Vec<Option<String>>,
    /// The `algo_` columns, for `join_outcomes`, which also gives the table's warnings.
    pub outcomes: OutcomeRows,
}

/// Reads a table of `instances`, `feature_*` and `algo_*` columns. With no `algo_` column it has no outcomes yet.
pub fn read_metadata(file: &InputFile) -> Result<Metadata> {
    let table = Table::read(file, &SHAPE)?;
    let id = table.required(INSTANCES)?;
    let columns = table.prefixed("feature_")?;
    if columns.is_empty() {
        return Err(table.lacks("column whose name starts with `feature_`"));
    }
    let numbers: Vec<_> = columns.iter().map(|(_, column)| table.numbers(*column)).collect();
    let mut features =
        FeatureTable { features: columns.into_iter().map(|(name, _)| name).collect(), ..Default::default() };
    let mut first_lines = FxHashMap::default();
    for row in table.rows() {
        let instance = row.id(id)?;
        if let Some(first) = first_lines.insert(instance.clone(), row.line()) {
            return Err(row
                .error(id, format!("{} is already on line {first}", quoted(&instance)))
                .help("list each instance once, with an id of its own"));
        }
        features.bugs.push(instance.into_owned());
        for feature in &numbers {
            let value = feature.get(row)?;
            if value.is_infinite() {
                return Err(row
                    .error(feature.column(), "a feature cannot be infinite")
                    .help("give it a finite value, or leave the cell empty"));
            }
            features.values.push(value);
        }
    }
    if features.bugs.is_empty() {
        return Err(
            Error::new(format!("{} lists no instance", file.name)).help("add a row for each one below the header")
        );
    }
    let names = |column| table.rows().map(|row| row.optional_id(column)).collect::<Result<Vec<_>>>();
    let (benchmarks, projects) = (names(table.column(SOURCE)?)?, names(table.column(PROJECT)?)?);
    let outcomes = read_wide(&table, id, table.prefixed(ALGORITHM_PREFIX)?)?;
    Ok(Metadata { features, benchmarks, projects, outcomes })
}
