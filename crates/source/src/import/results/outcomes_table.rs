//! A table with a row for each attempt, or a column for each tool.

use std::path::Path;

use eapr_base::{Error, Result};
use eapr_tables::{InputFile, OutcomeRows};

use super::list_file::{is_plainly_a_list, is_table_of_ids};
use super::options::ResultOptions;
use crate::import::paths::stem;

pub fn import(path: &Path, options: &ResultOptions<'_>) -> Option<Result<OutcomeRows>> {
    let file = InputFile::read(path).ok()?;
    match OutcomeRows::read(&file, Some(&stem(path))) {
        Ok(_) if options.tried.is_some() => {
            let message = format!("{} is an outcomes table, which says itself what was tried", file.name);
            let help = "leave out --tried; if it only lists fixed bugs, keep only its columns of bugs and projects";
            Some(Err(Error::new(message).help(help)))
        }
        Ok(rows) => Some(options.refuse_grades(path).map(|()| rows)),
        Err(_) if is_table_of_ids(&file) => None,
        Err(_) if !OutcomeRows::has_header(&file) && (options.tried.is_some() || is_plainly_a_list(&file)) => None,
        Err(error) => Some(Err(error)),
    }
}
