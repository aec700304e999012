//! A table with a row for each attempt, or a column for each tool.

use std::path::Path;

use eapr_base::{Error, Result};
use eapr_tables::{InputFile, OutcomeRows};

use super::fixed_list::is_one_a_line;
use crate::import::paths::stem;

pub fn import(path: &Path, tried: Option<&[String]>) -> Option<Result<OutcomeRows>> {
    let file = InputFile::read(path).ok()?;
    match OutcomeRows::read(&file, Some(&stem(path))) {
        Ok(_) if tried.is_some() => {
            let message = format!("{} is an outcomes table, which says itself what was tried", file.name);
            Some(Err(Error::new(message).help("leave out --tried")))
        }
        Err(_) if !OutcomeRows::has_header(&file) && (tried.is_some() || is_one_a_line(&file)) => None,
        rows => Some(rows),
    }
}
