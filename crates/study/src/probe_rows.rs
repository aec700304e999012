//! The `probe` family from a table, so that a study runs with no JDK and no sources.

use std::collections::HashMap;

use eapr_base::Result;
use eapr_measure::features::probe;
use eapr_tables::InputFile;
use eapr_tables::table::{Table, TableShape};

static SHAPE: TableShape = TableShape {
    kind: "a table of probes",
    key: &["bug", "instances"],
    others: &[&["p_conditions"]],
    example: "bug,P_CONDITIONS,P_DELETIONS,...",
};

/// Each probed bug's values. A row with none is of a bug that was not probed, and other columns are passed over.
pub fn read(file: &InputFile) -> Result<HashMap<String, Vec<f64>>> {
    let table = Table::read(file, &SHAPE)?;
    let (bug, mut rows) = (table.required(SHAPE.key)?, HashMap::new());
    let column = |name: &String| Ok(table.numbers(table.required(&[&name.to_lowercase()])?));
    let columns = probe::columns().iter().map(column).collect::<Result<Vec<_>>>()?;
    for row in table.rows() {
        let values = columns.iter().map(|column| column.get(row)).collect::<Result<Vec<_>>>()?;
        match values.iter().position(|value| !value.is_finite()) {
            None => {
                let earlier = rows.insert(row.id(bug)?.into_owned(), values.clone());
                if earlier.is_some_and(|earlier| earlier != values) {
                    return Err(row
                        .error(bug, "an earlier row gives this bug another probe")
                        .help("keep one of the two"));
                }
            }
            Some(_) if values.iter().all(|value| value.is_nan()) => {}
            Some(gap) => {
                let error = row.error(columns[gap].column(), "this probe lacks a value");
                return Err(error.help("take the rows from the features.csv of a run with `probes = true`"));
            }
        }
    }
    Ok(rows)
}
