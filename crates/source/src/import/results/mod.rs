//! The formats of a tool's results.

mod fixed_list;
mod outcomes_table;
mod repair_them_all;
mod repairbench;

use std::path::Path;

use eapr_base::Result;
use eapr_tables::OutcomeRows;
pub use fixed_list::read_ids;

/// It takes the bugs that were tried, if the user named them, and gives `None` for a path of another format.
type Importer = fn(&Path, Option<&[String]>) -> Option<Result<OutcomeRows>>;

/// What a sentence calls each format, and its importer. The first that knows the path reads it.
const FORMATS: &[(&str, Importer)] = &[
    ("RepairBench results", repairbench::import),
    ("RepairThemAll results", repair_them_all::import),
    ("an outcomes table", outcomes_table::import),
    ("a list of fixed bugs", fixed_list::import),
];

/// Reads a tool's results, and says what kind they were.
pub fn tool(path: &Path, tried: Option<&[String]>) -> Result<(OutcomeRows, &'static str)> {
    let found = FORMATS.iter().find_map(|(kind, import)| Some((*kind, import(path, tried)?)));
    let (kind, rows) = found.expect("any file can be a list");
    Ok((rows?, kind))
}
