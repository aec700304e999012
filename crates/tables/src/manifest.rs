//! The manifest: one row a bug, saying where its source lies.

use std::path::{Path, PathBuf};

use eapr_base::{Error, Result};
use rustc_hash::FxHashMap;

use super::ids::BUG_COLUMN;
use super::repository::{Repository, git_folder, is_revision};
use super::table::{Column, Row, Table, TableShape, quoted};
use super::write::CsvWriter;
use super::{Bug, InputFile, Location, Source, Suspicious};

const PATH: &[&str] = &["path", "folder", "directory", "dir"];
const REPOSITORY: &[&str] = &["repository", "repo"];
const REVISION: &[&str] = &["revision", "commit", "branch"];
const BENCHMARK: &[&str] = &["benchmark"];
const PROJECT: &[&str] = &["project"];
const SOURCE_ROOTS: &[&str] = &["source_roots", "source_root"];
const TEST_ROOTS: &[&str] = &["test_roots", "test_root"];
const SUSPICIOUS: &[&str] = &["suspicious"];

static SHAPE: TableShape = TableShape {
    kind: "a manifest",
    key: BUG_COLUMN,
    others: &[PATH, REPOSITORY, REVISION, BENCHMARK, PROJECT, SOURCE_ROOTS, TEST_ROOTS, SUSPICIOUS],
    example: "bug,path` or `bug,repository,revision",
};

/// The bugs of a manifest, in its order, and warnings. Its paths are relative to `base`.
pub fn read_manifest(file: &InputFile, base: &Path, default_benchmark: &str) -> Result<(Vec<Bug>, Vec<String>)> {
    let table = Table::read(file, &SHAPE)?;
    let id_column = table.required(BUG_COLUMN)?;
    let (benchmark, project, suspicious) =
        (table.column(BENCHMARK)?, table.column(PROJECT)?, table.column(SUSPICIOUS)?);
    let (source_roots, test_roots) = (table.column(SOURCE_ROOTS)?, table.column(TEST_ROOTS)?);
    let mut locations = Locations::new(&table, base)?;
    let mut first_lines = FxHashMap::default();
    let mut bugs = Vec::with_capacity(table.rows().len());
    for row in table.rows() {
        let id = row.id(id_column)?;
        if let Some(first) = first_lines.insert(id.clone(), row.line()) {
            return Err(row
                .error(id_column, format!("{} is already on line {first}", quoted(&id)))
                .help("list each bug once, with an id of its own"));
        }
        let benchmark = row.optional_id(benchmark)?.unwrap_or_else(|| default_benchmark.to_owned());
        // With no project named, keeping bugs together is the guess that cannot leak across folds.
        let project = row.optional_id(project)?;
        let project = project.unwrap_or_else(|| row.value(locations.repository).unwrap_or(&benchmark).to_owned());
        let source = Source {
            location: locations.of(row)?,
            source_roots: roots(row, source_roots)?,
            test_roots: roots(row, test_roots)?,
        };
        let suspicious = row.value(suspicious).map(|path| Suspicious::Path(resolve(base, path)));
        bugs.push(Bug { id: id.into_owned(), benchmark, project, source, failures: Vec::new(), suspicious });
    }
    if bugs.is_empty() {
        return Err(Error::new(format!("{} lists no bug", file.name))
            .help("add a row for each bug below the header, or let `eapr add benchmark` write the manifest"));
    }
    Ok((bugs, [table.warnings.clone(), table.rivalries(&[&[BUG_COLUMN], SHAPE.others].concat())?].concat()))
}

/// A manifest of `bugs`, where `spell` gives each path of this machine as the file should have it.
pub fn write_manifest(bugs: &[Bug], spell: impl Fn(&Path) -> String) -> String {
    let columns =
        ["bug", "benchmark", "project", "path", "repository", "revision", "source_roots", "test_roots", "suspicious"];
    let cells = |bug: &Bug| {
        let (path, repository, revision) = match &bug.source.location {
            Location::Folder(path) => (spell(path), String::new(), String::new()),
            Location::Git { repository, revision } => match Repository::parse(repository) {
                Some(Repository::Local(path)) => (String::new(), spell(&path), revision.clone()),
                _ => (String::new(), repository.clone(), revision.clone()),
            },
        };
        let (main, test) = (bug.source.source_roots.join(";"), bug.source.test_roots.join(";"));
        let suspicious = if let Some(Suspicious::Path(path)) = &bug.suspicious { spell(path) } else { String::new() };
        [bug.id.clone(), bug.benchmark.clone(), bug.project.clone(), path, repository, revision, main, test, suspicious]
    };
    let rows: Vec<_> = bugs.iter().map(cells).collect();
    let used: Vec<usize> =
        (0..columns.len()).filter(|&column| rows.iter().any(|row| !row[column].is_empty())).collect();
    let mut csv = CsvWriter::new(used.iter().map(|&column| columns[column]));
    for row in &rows {
        used.iter().fold(&mut csv, |csv, &column| csv.text(&row[column])).end_row();
    }
    csv.finish()
}

/// Reads where each row's source lies.
struct Locations<'a> {
    base: &'a Path,
    path: Option<Column>,
    repository: Option<Column>,
    revision: Option<Column>,
    /// Each spelling of a repository, looked for on disk only once.
    repositories: FxHashMap<&'a str, String>,
}

impl<'a> Locations<'a> {
    fn new(table: &Table, base: &'a Path) -> Result<Self> {
        let (path, repository) = (table.column(PATH)?, table.column(REPOSITORY)?);
        if path.is_none() && repository.is_none() {
            return Err(table.lacks("`path` or `repository` column"));
        }
        let revision = if path.is_some() { table.column(REVISION)? } else { Some(table.required(REVISION)?) };
        Ok(Self { base, path, repository, revision, repositories: FxHashMap::default() })
    }

    fn of(&mut self, row: Row<'a>) -> Result<Location> {
        if let Some(path) = row.value(self.path) {
            if let (Some(column), Some(_), Some(_)) = (self.path, row.value(self.repository), row.value(self.revision))
            {
                return Err(row
                    .error(column, "the bug has both a path and a revision, so it has two sources")
                    .help("keep one; for a folder within the repository, use the column `source_roots`"));
            }
            return Ok(Location::Folder(resolve(self.base, path)));
        }
        let (Some(repository), Some(revision)) = (row.value(self.repository), row.value(self.revision)) else {
            let mut columns = [self.path, self.repository, self.revision].into_iter().flatten();
            let column = columns.find(|&column| row.value(Some(column)).is_none());
            return Err(row
                .error(column.expect("a bug with no source has an empty cell"), "the bug has no source")
                .help("give it a `path`, or a `repository` and a `revision`"));
        };
        if let Some(column) = self.revision.filter(|_| !is_revision(revision)) {
            return Err(row
                .error(column, format!("{} is not a revision", quoted(revision)))
                .help("give a commit's hash, or the name of a branch or tag"));
        }
        if let Some(column) = self.repository.filter(|_| !self.repositories.contains_key(repository)) {
            let found = self.find(repository).ok_or_else(|| {
                row.error(column, format!("{} is not a repository", quoted(repository)))
                    .help("write `owner/name` for GitHub, a URL that ends in /owner/name, or the path of a clone")
            })?;
            self.repositories.insert(repository, found);
        }
        Ok(Location::Git { repository: self.repositories[repository].clone(), revision: revision.to_owned() })
    }

    /// `repository` as [`Repository::parse`] reads it from any folder.
    fn find(&self, repository: &str) -> Option<String> {
        let beside = resolve(self.base, repository);
        let is_clone = git_folder(&beside).is_some();
        match Repository::parse(repository) {
            Some(Repository::Remote { .. }) if !is_clone => Some(repository.to_owned()),
            None if !is_clone => None,
            _ => Some(std::path::absolute(beside).ok()?.to_str()?.to_owned()),
        }
    }
}

/// A path as any system writes it, from `base`.
fn resolve(base: &Path, path: &str) -> PathBuf {
    base.join(path.replace('\\', "/"))
}

fn roots(row: Row<'_>, column: Option<Column>) -> Result<Vec<String>> {
    let (Some(column), Some(list)) = (column, row.value(column)) else { return Ok(Vec::new()) };
    let roots = list.split(';').map(str::trim).filter(|root| !root.is_empty());
    roots
        .map(|root| {
            clean_root(root).ok_or_else(|| {
                row.error(column, format!("{} lies outside the bug's folder or repository", quoted(root)))
                    .help("give a root relative to the top of the project, with no `..`, such as src/main/java")
            })
        })
        .collect()
}

/// A root with `/` between its parts, or `.` for the top. There is none for a path that leaves the project.
pub fn clean_root(root: &str) -> Option<String> {
    let parts: Vec<&str> = root.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    let leaves = root.starts_with(['/', '\\']) || root.get(1..2) == Some(":") || parts.contains(&"..");
    (!leaves).then(|| if parts.is_empty() { ".".to_owned() } else { parts.join("/") })
}
