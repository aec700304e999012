//! What the user says of a tool's results that they do not say themselves.

use std::path::Path;
use std::time::Duration;

use eapr_base::{Error, Result};

use super::json_fields::JsonField;

pub struct ResultOptions<'a> {
    /// The study's bugs.
    pub bugs: &'a [String],
    pub tried: Option<&'a [String]>,
    /// The status of a bug that is listed with none.
    pub status: Option<&'a str>,
    /// A second list, of the bugs whose patches were judged correct.
    pub correct: Option<&'a Path>,
    pub fields: &'a [JsonField],
    /// Whether a list may name bugs that the study lacks.
    pub skip_unknown: bool,
    /// What RepairThemAll gave each attempt.
    pub time_limit: Option<Duration>,
}

impl ResultOptions<'_> {
    /// For a format that gives every status itself.
    pub(super) fn refuse_grades(&self, path: &Path) -> Result<()> {
        self.refuse_fields(path)?;
        match self.status.map(|_| "--status").or(self.correct.map(|_| "--correct")) {
            Some(option) => {
                Err(Error::new(format!("{} gives each status itself", path.display()))
                    .help(format!("leave out {option}")))
            }
            None => Ok(()),
        }
    }

    pub(super) fn refuse_fields(&self, path: &Path) -> Result<()> {
        if self.fields.is_empty() {
            return Ok(());
        }
        Err(Error::new(format!("{} is not read as JSON records", path.display())).help("leave out --field"))
    }
}
