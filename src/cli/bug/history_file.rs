//! The table in which `eapr repair --portfolio` keeps a project's outcomes.

use std::path::{Path, PathBuf};

use eapr_base::{Error, Hash, Result, guard, text};
use eapr_repair::{AttemptStatus, RepairTask};
use eapr_select::selector::ProjectHistory;
use eapr_tables::write::{CsvWriter, unguard};
use eapr_tables::{CostUnit, InputFile};

const COLUMNS: [&str; 4] = ["bug", "tool", "status", "seconds"];

/// A table of outcomes like any other, so that `eapr recommend --history` reads it too.
pub struct HistoryFile {
    path: PathBuf,
    /// What the rows call this bug.
    bug: String,
}

impl HistoryFile {
    /// With no `named` file, it lies under `study`, and has the name of the project's folder.
    pub fn of(named: Option<&Path>, study: &Path, task: &RepairTask) -> Self {
        let folder = task.project.folder.canonicalize().unwrap_or_else(|_| task.project.folder.clone());
        let project = folder.file_name().map_or("project".into(), |name| name.to_string_lossy());
        let path = named.map_or_else(|| study.join("attempts/history").join(format!("{project}.csv")), Path::to_owned);
        let sources = Vec::from_iter(task.project.files.iter().map(|file| (&file.path, Hash::of_content(&file.bytes))));
        Self { path, bug: format!("{project}@{:.12}", Hash::of(&sources)) }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn bug(&self) -> &str {
        &self.bug
    }

    /// Also refuses a table that could not be added to.
    pub fn read(&self) -> Result<ProjectHistory> {
        let Some(file) = self.file()? else { return Ok(ProjectHistory::default()) };
        self.rows(&file)?;
        ProjectHistory::read(&file, Some(CostUnit::Seconds))
    }

    /// Adds a row, in place of any for the same tool on this very bug.
    pub fn add(&self, tool: &str, status: AttemptStatus, seconds: f64) -> Result<()> {
        let before = self.file()?;
        let mut rows = before.as_ref().map_or(Ok(vec![COLUMNS.map(String::from).into()]), |file| self.rows(file))?;
        let same = (1..rows.len()).find(|&row| rows[row][0] == self.bug && rows[row][1] == tool).unwrap_or(rows.len());
        rows.resize(rows.len().max(same + 1), vec![String::new(); rows[0].len()]);
        let cells = [self.bug.as_str(), tool, status.into(), &format!("{seconds:.2}")].map(String::from);
        rows[same][..COLUMNS.len()].clone_from_slice(&cells);
        let mut csv = CsvWriter::new(&rows[0]);
        rows[1..].iter().for_each(|row| row.iter().fold(&mut csv, |csv, cell| csv.text(cell)).end_row());
        match before {
            Some(before) => guard::edit(&self.path, &before.bytes, csv.finish().as_bytes()),
            None => guard::create(&self.path, csv.finish().as_bytes()),
        }
    }

    fn file(&self) -> Result<Option<InputFile>> {
        self.path.exists().then(|| InputFile::read(&self.path)).transpose()
    }

    /// The header first. A person may have added columns.
    fn rows(&self, file: &InputFile) -> Result<Vec<Vec<String>>> {
        let (content, has_other_bytes) = text(&file.bytes);
        let reader = csv::ReaderBuilder::new().has_headers(false).from_reader(content.as_bytes());
        let cells = |row: csv::StringRecord| Vec::from_iter(row.iter().map(|cell| unguard(cell).to_owned()));
        let rows: Option<Vec<_>> = reader.into_records().map(|row| row.ok().map(cells)).collect();
        let has_columns =
            |rows: &Vec<Vec<String>>| rows.first().is_some_and(|header| header.starts_with(&COLUMNS.map(String::from)));
        rows.filter(|rows| !has_other_bytes && has_columns(rows)).ok_or_else(|| {
            Error::new(format!(
                "{} is not a table that starts with `{}`, so attempts cannot be added to it",
                file.name,
                COLUMNS.join(",")
            ))
            .help("name another file with --history, or keep none with --no-history")
        })
    }
}
