//! A benchmark that was measured elsewhere, in the instance-space community's `metadata.csv` form.

use std::collections::BTreeSet;

use eapr_base::{Error, Result};
use rustc_hash::FxHashMap;

use super::outcomes::{ALGORITHM_PREFIX, read_wide};
use super::table::{Table, TableShape, quoted};
use super::{FeatureTable, InputFile, OutcomeRows, limits};
use crate::limits::too_large;

const INSTANCES: &[&str] = &["instances", "instance", "bug", "id"];
const SOURCE: &[&str] = &["source", "benchmark"];
const PROJECT: &[&str] = &["project"];
/// The size of a slice, which `eapr triage` writes beside its label.
const DEPENDENCIES: &[&str] = &["dependencies"];

static SHAPE: TableShape = TableShape {
    kind: "a metadata table",
    key: INSTANCES,
    others: &[SOURCE, PROJECT, DEPENDENCIES],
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
    let mut first_lines = FxHashMap::default();
    let mut bugs = Vec::new();
    for row in table.rows() {
        let instance = row.id(id)?;
        if let Some(first) = first_lines.insert(instance.clone(), row.line()) {
            return Err(row
                .error(id, format!("{} is already on line {first}", quoted(&instance)))
                .help("list each instance once, with an id of its own"));
        }
        bugs.push(instance.into_owned());
    }
    if bugs.is_empty() {
        return Err(
            Error::new(format!("{} lists no instance", file.name)).help("add a row for each one below the header")
        );
    }
    let mut columns = [numeric_features(&table)?, categories(&table)?].concat();
    if columns.is_empty() {
        return Err(table.lacks("column whose name starts with `feature_`"));
    }
    columns.sort_by_cached_key(|(name, _)| (name.to_lowercase(), name.clone()));
    let values = (0..bugs.len()).flat_map(|bug| columns.iter().map(move |(_, values)| values[bug])).collect();
    let features = FeatureTable { bugs, features: columns.into_iter().map(|(name, _)| name).collect(), values };
    let names = |column| table.rows().map(|row| row.optional_id(column)).collect::<Result<Vec<_>>>();
    let (benchmarks, projects) = (names(table.column(SOURCE)?)?, names(table.column(PROJECT)?)?);
    let mut outcomes = read_wide(&table, id, table.prefixed(ALGORITHM_PREFIX)?)?;
    table.rivalries(&[SOURCE])?.into_iter().for_each(|warning| outcomes.warn(warning));
    let is_read =
        |name: &str| ["feature_", "category_", ALGORITHM_PREFIX].iter().any(|prefix| name.starts_with(prefix));
    let extra = table
        .extra_columns(is_read, "start a column's name with `feature_` to use it, or with `note` if it is a remark");
    extra.into_iter().for_each(|warning| outcomes.warn(warning));
    Ok(Metadata { features, benchmarks, projects, outcomes })
}

fn numeric_features(table: &Table) -> Result<Vec<(String, Vec<f64>)>> {
    let values_of = |column| {
        let numbers = table.numbers(column);
        let value = |row| match numbers.get(row)? {
            value if value.is_infinite() => Err(row
                .error(column, "a feature cannot be infinite")
                .help("give it a finite value, or leave the cell empty")),
            value => Ok(value),
        };
        table.rows().map(value).collect::<Result<_>>()
    };
    table.prefixed("feature_")?.into_iter().map(|(name, column)| Ok((name, values_of(column)?))).collect()
}

/// A 0 or 1 feature called `NAME=VALUE` for each value of each `category_NAME` column.
fn categories(table: &Table) -> Result<Vec<(String, Vec<f64>)>> {
    let mut features = Vec::new();
    for (name, column) in table.prefixed("category_")? {
        let cells = table.rows().map(|row| row.optional_id(Some(column))).collect::<Result<Vec<_>>>()?;
        let values: BTreeSet<&String> = cells.iter().flatten().collect();
        if (features.len() + values.len()).saturating_mul(cells.len()) > limits::TABLE_CELLS {
            return Err(too_large(table.name()));
        }
        for value in values {
            let flags = cells.iter().map(|cell| cell.as_ref().map_or(f64::NAN, |cell| f64::from(cell == value)));
            features.push((format!("{name}={value}"), flags.collect()));
        }
    }
    Ok(features)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_lose_their_prefixes_and_their_order() {
        let text = "algo_A,Feature_size,category_kind,Source,Instances,feature_Depth\n1,5,npe,S,007,null\n0,6,,,b,2\n0,7,io,S,c,3\n";
        let read = read_metadata(&InputFile { name: "m.csv".into(), bytes: text.as_bytes().into() }).unwrap();
        assert_eq!(read.features.bugs, ["007", "b", "c"]);
        assert_eq!(read.features.features, ["Depth", "kind=io", "kind=npe", "size"]);
        assert_eq!(
            format!("{:?}", read.features.values),
            "[NaN, 0.0, 1.0, 5.0, 2.0, NaN, NaN, 6.0, 3.0, 1.0, 0.0, 7.0]"
        );
        assert_eq!(read.benchmarks, [Some("S".into()), None, Some("S".into())]);
        assert_eq!(read.outcomes.tools().collect::<Vec<_>>(), ["A"]);
    }
}
