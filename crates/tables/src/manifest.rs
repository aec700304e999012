//! The manifest: one row a bug, saying where its source lies.

use std::path::{Path, PathBuf};

use eapr_base::{Error, Result};
use rustc_hash::FxHashMap;

use super::ids::BUG_COLUMN;
use super::repository::{Repository, git_folder, is_revision};
use super::table::{Column, Row, Table, TableShape, quoted};
use super::write::CsvWriter;
use super::{Bug, Failure, InputFile, Location, Patches, Source, Suspicious, TreePatch};

const PATH: &[&str] = &["path", "folder", "directory", "dir"];
const REPOSITORY: &[&str] = &["repository", "repo"];
const REVISION: &[&str] = &["revision", "commit", "branch"];
const BENCHMARK: &[&str] = &["benchmark"];
const PROJECT: &[&str] = &["project"];
const SOURCE_ROOTS: &[&str] = &["source_roots", "source_root"];
const TEST_ROOTS: &[&str] = &["test_roots", "test_root"];
const SUSPICIOUS: &[&str] = &["suspicious"];
/// Not `patch`, under which a benchmark's table often names the fix.
const PATCHES: &[&str] = &["patches"];
const PATCH_REPOSITORY: &[&str] = &["patch_repository"];
const PATCH_REVISION: &[&str] = &["patch_revision"];
const PATCH_FOLDER: &[&str] = &["patch_folder"];
const BROKEN_TESTS: &[&str] = &["broken_tests"];

static SHAPE: TableShape = TableShape {
    kind: "a manifest",
    key: BUG_COLUMN,
    others: &[
        PATH,
        REPOSITORY,
        REVISION,
        BENCHMARK,
        PROJECT,
        SOURCE_ROOTS,
        TEST_ROOTS,
        SUSPICIOUS,
        PATCHES,
        PATCH_REPOSITORY,
        PATCH_REVISION,
        PATCH_FOLDER,
        BROKEN_TESTS,
    ],
    example: "bug,path` or `bug,repository,revision",
};

/// The bugs of a manifest, in its order, and warnings. Its paths are relative to `base`.
pub fn read_manifest(file: &InputFile, base: &Path, default_benchmark: &str) -> Result<(Vec<Bug>, Vec<String>)> {
    let table = Table::read(file, &SHAPE)?;
    let id_column = table.required(BUG_COLUMN)?;
    let (benchmark, project, suspicious) =
        (table.column(BENCHMARK)?, table.column(PROJECT)?, table.column(SUSPICIOUS)?);
    let (source_roots, test_roots) = (table.column(SOURCE_ROOTS)?, table.column(TEST_ROOTS)?);
    let broken_tests = table.column(BROKEN_TESTS)?;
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
        let (id, broken_tests) = (id.into_owned(), tests(row, broken_tests)?);
        bugs.push(Bug { id, benchmark, project, source, failures: Vec::new(), suspicious, broken_tests });
    }
    if bugs.is_empty() {
        return Err(Error::new(format!("{} lists no bug", file.name))
            .help("add a row for each bug below the header, or let `eapr add benchmark` write the manifest"));
    }
    Ok((bugs, [table.warnings.clone(), table.rivalries(&[&[BUG_COLUMN], SHAPE.others].concat())?].concat()))
}

/// A warning of the columns that a manifest does not have, if there are any.
pub fn extra_columns(file: &InputFile) -> Result<Option<String>> {
    let remedy =
        "`eapr add features` takes a table of your own columns, and a name that starts with `note` marks a remark";
    Ok(Table::read(file, &SHAPE)?.extra_columns(|_| false, remedy))
}

/// A manifest of `bugs`, where `spell` gives each path of this machine as the file should have it.
pub fn write_manifest(bugs: &[Bug], spell: impl Fn(&Path) -> String) -> String {
    let spell_repository = |repository: &str| match Repository::parse(repository) {
        Some(Repository::Local(path)) => spell(&path),
        _ => repository.to_owned(),
    };
    let spell_patch = |patch: &TreePatch| match patch {
        TreePatch::File { path, .. } => spell(path),
        TreePatch::Loaded { name: path, .. } | TreePatch::Committed { path, .. } => path.clone(),
    };
    let spell_test =
        |Failure { class, method, .. }: &Failure| method.as_ref().map_or(class.clone(), |it| format!("{class}#{it}"));
    let cells = |bug: &Bug| {
        let Source { location, source_roots, test_roots } = &bug.source;
        let revisions = location.revisions();
        let [(repository, revision), (patch_repository, patch_revision)] =
            [0, 1].map(|place| revisions.get(place).copied().unwrap_or_default());
        let patch_folder = if let Location::Git { patches, .. } = location { patches.folder.clone() } else { None };
        [
            ("bug", bug.id.clone()),
            (BENCHMARK[0], bug.benchmark.clone()),
            (PROJECT[0], bug.project.clone()),
            (PATH[0], if let Location::Folder(path) = location { spell(path) } else { String::new() }),
            (REPOSITORY[0], spell_repository(repository)),
            (REVISION[0], revision.to_owned()),
            (SOURCE_ROOTS[0], source_roots.join(";")),
            (TEST_ROOTS[0], test_roots.join(";")),
            (PATCHES[0], Vec::from_iter(location.patches().iter().map(spell_patch)).join(";")),
            (PATCH_REPOSITORY[0], spell_repository(patch_repository)),
            (PATCH_REVISION[0], patch_revision.to_owned()),
            (PATCH_FOLDER[0], patch_folder.unwrap_or_default()),
            (BROKEN_TESTS[0], Vec::from_iter(bug.broken_tests.iter().map(spell_test)).join(";")),
            (
                SUSPICIOUS[0],
                if let Some(Suspicious::Path(path)) = &bug.suspicious { spell(path) } else { String::new() },
            ),
        ]
    };
    let rows: Vec<_> = bugs.iter().map(cells).collect();
    let columns = 0..rows.first().map_or(0, |row| row.len());
    let used: Vec<usize> = columns.filter(|&column| rows.iter().any(|row| !row[column].1.is_empty())).collect();
    let mut csv = CsvWriter::new(used.iter().map(|&column| rows[0][column].0));
    for row in &rows {
        used.iter().fold(&mut csv, |csv, &column| csv.text(&row[column].1)).end_row();
    }
    csv.finish()
}

/// Reads where each row's source lies.
struct Locations<'a> {
    base: &'a Path,
    path: Option<Column>,
    repository: Option<Column>,
    revision: Option<Column>,
    patches: Option<Column>,
    patch_repository: Option<Column>,
    patch_revision: Option<Column>,
    patch_folder: Option<Column>,
    /// Each spelling of a repository, looked for on disk only once.
    repositories: FxHashMap<&'a str, String>,
}

/// A cell that is not empty.
type Filled<'a> = (Column, &'a str);

fn filled(row: Row<'_>, column: Option<Column>) -> Option<Filled<'_>> {
    column.zip(row.value(column))
}

impl<'a> Locations<'a> {
    fn new(table: &Table, base: &'a Path) -> Result<Self> {
        let (path, repository) = (table.column(PATH)?, table.column(REPOSITORY)?);
        if path.is_none() && repository.is_none() {
            return Err(table.lacks("`path` or `repository` column"));
        }
        Ok(Self {
            base,
            path,
            repository,
            revision: if path.is_some() { table.column(REVISION)? } else { Some(table.required(REVISION)?) },
            patches: table.column(PATCHES)?,
            patch_repository: table.column(PATCH_REPOSITORY)?,
            patch_revision: table.column(PATCH_REVISION)?,
            patch_folder: table.column(PATCH_FOLDER)?,
            repositories: FxHashMap::default(),
        })
    }

    fn of(&mut self, row: Row<'a>) -> Result<Location> {
        if let Some(path) = row.value(self.path) {
            if let (Some(column), Some(_), Some(_)) = (self.path, row.value(self.repository), row.value(self.revision))
            {
                return Err(row
                    .error(column, "the bug has both a path and a revision, so it has two sources")
                    .help("keep one; for a folder within the repository, use the column `source_roots`"));
            }
            if let Some((column, _)) = filled(row, self.patches) {
                return Err(row
                    .error(column, "patches apply to a revision, and the bug is a folder")
                    .help("give it a `repository` and a `revision`, or apply the patches to the folder yourself"));
            }
            return Ok(Location::Folder(resolve(self.base, path)));
        }
        let (Some(repository), Some(revision)) = (filled(row, self.repository), filled(row, self.revision)) else {
            let mut columns = [self.path, self.repository, self.revision].into_iter().flatten();
            let column = columns.find(|&column| row.value(Some(column)).is_none());
            return Err(row
                .error(column.expect("a bug with no source has an empty cell"), "the bug has no source")
                .help("give it a `path`, or a `repository` and a `revision`"));
        };
        let (repository, revision) = self.commit(row, repository, revision)?;
        let help = "give the folder of the repository that the patches' paths start from";
        let folder = filled(row, self.patch_folder).map(|(column, path)| inner_path(row, column, path, help));
        let patches = Patches { list: self.patches(row)?, folder: folder.transpose()?.filter(|folder| folder != ".") };
        Ok(Location::Git { repository, revision, patches })
    }

    fn patches(&mut self, row: Row<'a>) -> Result<Vec<TreePatch>> {
        let Some((_, list)) = filled(row, self.patches) else { return Ok(Vec::new()) };
        match (filled(row, self.patch_repository), filled(row, self.patch_revision)) {
            (None, None) => {
                let file = |written: &str| TreePatch::File {
                    path: resolve(self.base, written),
                    written: written.replace('\\', "/"),
                };
                Ok(items(list).map(file).collect())
            }
            (Some(repository), Some(revision)) => {
                let (repository, revision) = self.commit(row, repository, revision)?;
                let committed =
                    |path| TreePatch::Committed { repository: repository.clone(), revision: revision.clone(), path };
                let paths = inner_paths(row, self.patches, "give a patch's path from the top of `patch_repository`")?;
                Ok(paths.into_iter().map(committed).collect())
            }
            (Some((column, _)), None) | (None, Some((column, _))) => Err(row
                .error(column, "patches in a repository need both `patch_repository` and `patch_revision`")
                .help("give both, or neither for patches that are files beside the manifest")),
        }
    }

    /// A repository and a revision of it, checked.
    fn commit(&mut self, row: Row<'a>, repository: Filled<'a>, revision: Filled<'a>) -> Result<(String, String)> {
        let ((repository_column, repository), (revision_column, revision)) = (repository, revision);
        if !is_revision(revision) {
            return Err(row
                .error(revision_column, format!("{} is not a revision", quoted(revision)))
                .help("give a commit's hash, or the name of a branch or tag"));
        }
        if !self.repositories.contains_key(repository) {
            let found = self.find(repository).ok_or_else(|| {
                row.error(repository_column, format!("{} is not a repository", quoted(repository)))
                    .help("write `owner/name` for GitHub, a URL that ends in /owner/name, or the path of a clone")
            })?;
            self.repositories.insert(repository, found);
        }
        Ok((self.repositories[repository].clone(), revision.to_owned()))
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

fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(';').map(str::trim).filter(|item| !item.is_empty())
}

fn tests(row: Row<'_>, column: Option<Column>) -> Result<Vec<Failure>> {
    let Some((column, list)) = filled(row, column) else { return Ok(Vec::new()) };
    let unreadable = |name| {
        row.error(column, format!("{} is not a test", quoted(name)))
            .help("write `Class#method` or `Class`, with `;` between them")
    };
    items(list).map(|name| Failure::of_test(name).ok_or_else(|| unreadable(name))).collect()
}

fn roots(row: Row<'_>, column: Option<Column>) -> Result<Vec<String>> {
    inner_paths(row, column, "give a root relative to the top of the project, with no `..`, such as src/main/java")
}

fn inner_paths(row: Row<'_>, column: Option<Column>, help: &str) -> Result<Vec<String>> {
    let Some((column, list)) = filled(row, column) else { return Ok(Vec::new()) };
    items(list).map(|path| inner_path(row, column, path, help)).collect()
}

/// A path that may not leave the folder that it starts from.
fn inner_path(row: Row<'_>, column: Column, path: &str, help: &str) -> Result<String> {
    let outside = || row.error(column, format!("{} lies outside the bug's folder or repository", quoted(path)));
    clean_root(path).ok_or_else(|| outside().help(help))
}

/// A root with `/` between its parts, or `.` for the top. There is none for a path that leaves the project.
pub fn clean_root(root: &str) -> Option<String> {
    let parts: Vec<&str> = root.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    let leaves = root.starts_with(['/', '\\']) || root.get(1..2) == Some(":") || parts.contains(&"..");
    (!leaves).then(|| if parts.is_empty() { ".".to_owned() } else { parts.join("/") })
}
