//! The formats of a tool's results.

mod grade;
mod json_fields;
mod json_file;
mod json_samples;
mod list_file;
mod listing;
mod options;
mod outcomes_table;
mod patch_folder;
mod published;
mod repair_them_all;
mod repairbench;
mod tried;

use std::path::Path;

use eapr_base::{Error, Result};
use eapr_tables::OutcomeRows;
pub use json_fields::JsonField;
pub use list_file::read_ids;
pub use options::ResultOptions;
pub use tried::tried_bugs;

/// It gives `None` for a path of another format.
type Importer = fn(&Path, &ResultOptions<'_>) -> Option<Result<OutcomeRows>>;

/// What a sentence calls each format, and its importer. The first that knows the path reads it.
const FORMATS: &[(&str, Importer)] = &[
    ("RepairBench results", repairbench::import),
    (repair_them_all::KIND, repair_them_all::import),
    ("a folder of patches", published::import_folder),
    ("JSON records", published::import_json),
    ("an outcomes table", outcomes_table::import),
    ("a list of fixed bugs", published::import_list),
];

/// Reads a tool's results, and says what kind they were.
pub fn tool(path: &Path, options: &ResultOptions<'_>) -> Result<(OutcomeRows, &'static str)> {
    let found = FORMATS.iter().find_map(|(kind, import)| Some((*kind, import(path, options)?)));
    let (kind, rows) = found.expect("any file can be a list");
    if options.time_limit.is_some() && kind != repair_them_all::KIND {
        return Err(Error::new(format!("{} is read as {kind}, where no status goes by the time", path.display()))
            .help("leave out --time-limit"));
    }
    Ok((rows?, kind))
}
