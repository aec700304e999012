//! Benchmarks and tools' results as their makers publish them, turned into a study's tables.
//!
//! Benchmarks keep the developers' fixes beside the bugs. No importer opens them, and none lets them into a root.

mod branches;
mod fixed_list;
mod folders;
mod gitbug;
pub mod overlap;
mod repair_them_all;
mod repairbench;
mod single_files;

use std::path::{Path, PathBuf};

pub use branches::BranchChoice;
use eapr_base::error::{Error, Result};
use eapr_tables::repository::git_folder;
use eapr_tables::{Bug, Failure, InputFile, OutcomeRows, Source, read_manifest};
pub use fixed_list::read_ids;

/// How to read a benchmark, where its files do not say.
#[derive(Default)]
pub struct BenchmarkOptions {
    pub name: Option<String>,
    /// Each bug's tests, for a benchmark of single files; `{}` stands for the bug's name.
    pub tests: Option<String>,
    pub branches: BranchChoice,
}

/// A benchmark that was found.
pub struct Benchmark {
    pub name: String,
    /// What kind of source it was, for a sentence.
    pub kind: &'static str,
    pub bugs: Vec<Bug>,
    /// The user's own manifest, when the bugs came from one.
    pub manifest: Option<PathBuf>,
    pub notes: Vec<String>,
}

impl Benchmark {
    fn new(options: &BenchmarkOptions, default_name: &str, kind: &'static str) -> Self {
        let name = options.name.as_deref().unwrap_or(default_name).to_owned();
        Self { name, kind, bugs: Vec::new(), manifest: None, notes: Vec::new() }
    }

    fn add(&mut self, name: &str, project: &str, source: Source, failures: Vec<Failure>) {
        let (id, benchmark) = (format!("{}/{name}", self.name), self.name.clone());
        self.bugs.push(Bug { id, benchmark, project: project.to_owned(), source, failures, suspicious: None });
    }
}

/// Reads the benchmark at `paths`: one folder, repository or file of any supported kind, or a path for each bug.
pub fn benchmark(paths: &[PathBuf], options: &BenchmarkOptions) -> Result<Benchmark> {
    let paths = paths.iter().map(|path| expand(path)).collect::<Result<Vec<_>>>()?.concat();
    let has_extension = |path: &PathBuf, wanted: &[&str]| {
        path.extension().is_some_and(|extension| wanted.iter().any(|wanted| extension.eq_ignore_ascii_case(wanted)))
    };
    let mut benchmark = match &paths[..] {
        _ if paths.iter().all(|path| has_extension(path, &["java"])) => single_files::read(&paths, options)?,
        _ if paths.iter().all(|path| has_extension(path, &["json", "jsonl"])) => gitbug::read(&paths, options)?,
        [folder] if folder.is_dir() => of_folder(folder, options)?,
        [file] => of_manifest(file, options)?,
        _ => folders::read(&paths, paths[0].parent().unwrap_or(Path::new("")), options)?,
    };
    if benchmark.bugs.is_empty() {
        let cause = benchmark.notes.first().map_or(String::new(), |note| format!(": {note}"));
        return Err(Error::new(format!("found no bug in {}{cause}", paths[0].display())).help(
            "name a folder with one program a bug, .java files, a git repository with one branch a bug, \
             GitBug-Java's records, or a manifest",
        ));
    }
    if benchmark.manifest.is_none() {
        benchmark.bugs.sort_by(|a, b| a.id.cmp(&b.id));
    }
    if let Some([bug, _]) = benchmark.bugs.array_windows().find(|[a, b]| a.id == b.id) {
        return Err(Error::new(format!("two bugs would both be called `{}`", bug.id))
            .help("name only one of them, or write a manifest that gives each its own id"));
    }
    Ok(benchmark)
}

fn of_folder(folder: &Path, options: &BenchmarkOptions) -> Result<Benchmark> {
    let clone = git_folder(folder);
    if options.branches.is_given() || clone.as_deref() == Some(folder) {
        return branches::read(folder, options);
    }
    if let Some(records) = gitbug::records_in(folder) {
        return gitbug::read(&records, options);
    }
    if let Some(files) = single_files::bugs_in(folder) {
        return single_files::read(&files, options);
    }
    let programs = folders::programs_in(folder);
    if programs.len() < 2 && clone.is_some() && branches::has_several(folder) {
        return branches::read(folder, options);
    }
    folders::read(&programs, folder, options)
}

fn of_manifest(path: &Path, options: &BenchmarkOptions) -> Result<Benchmark> {
    let base = path.parent().unwrap_or(Path::new(""));
    let stem = stem(path);
    let default_name = if matches!(&*stem, "bugs" | "manifest") { name_of(base) } else { stem };
    let mut benchmark = Benchmark::new(options, &default_name, "a manifest");
    benchmark.bugs = read_manifest(&InputFile::read(path)?, base, &benchmark.name)?;
    benchmark.manifest = Some(path.to_owned());
    Ok(benchmark)
}

/// Reads a tool's results: an outcomes table, a RepairBench or RepairThemAll folder, or, given the
/// bugs that were `tried`, a list of fixed bugs. Returns what kind they were, too.
pub fn tool(path: &Path, tried: Option<&[String]>) -> Result<(OutcomeRows, &'static str)> {
    let statistics = repairbench::statistics_in(path);
    if !statistics.is_empty() {
        return Ok((repairbench::read(path, &statistics, tried)?, "RepairBench results"));
    } else if path.is_dir() {
        return Ok((repair_them_all::read(path)?, "RepairThemAll results"));
    }
    let file = InputFile::read(path)?;
    match (tried, OutcomeRows::read(&file, Some(&stem(path)))) {
        (None, Ok(rows)) => Ok((rows, "an outcomes table")),
        (Some(_), Ok(_)) => {
            Err(Error::new(format!("{} is an outcomes table, which says itself what was tried", file.name))
                .help("leave out --tried"))
        }
        (Some(tried), Err(_)) => Ok((fixed_list::read(&file, &stem(path), tried)?, "a list of fixed bugs")),
        (None, Err(_)) if fixed_list::is_one_a_line(&file) => {
            Err(Error::new(format!("{} lists fixed bugs, but not the bugs on which the tool failed", file.name))
                .help("add --tried FILE with a list of all that it tried, --tried BENCHMARK, or --tried all"))
        }
        (None, Err(error)) => Err(error),
    }
}

/// The paths that a pattern such as `buggy/*.java` matches, where the shell has not expanded it.
fn expand(path: &Path) -> Result<Vec<PathBuf>> {
    let Err(absent) = path.metadata() else { return Ok(vec![path.to_owned()]) };
    let pattern = path.to_string_lossy();
    if !pattern.contains(['*', '?', '[']) {
        return Err(Error::io(path, absent));
    }
    let matches: Vec<PathBuf> = glob::glob(&pattern).into_iter().flatten().flatten().collect();
    if matches.is_empty() {
        return Err(
            Error::new(format!("no file matches {pattern}")).help("check the pattern; `**` stands for any folders")
        );
    }
    Ok(matches)
}

/// The last part of a path, even of `.`.
fn name_of(path: &Path) -> String {
    let real = Path::new(".").join(path).canonicalize().ok();
    path.file_name()
        .or(real.as_ref().and_then(|real| real.file_name()))
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// A file's name without its extensions. `gpt-4.1.csv.gz` is `gpt-4.1`.
fn stem(path: &Path) -> String {
    let name = name_of(path);
    Path::new(name.strip_suffix(".gz").unwrap_or(&name)).file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Whether a folder or branch of this name holds a fixed program.
fn names_a_fix(name: &str) -> bool {
    let name = name.to_lowercase();
    let last_word = name.rsplit(['-', '_', ' ', '.', '/']).next().unwrap_or_default();
    matches!(last_word, "fixed" | "correct" | "patched") || name == "fix" || name.starts_with("correct_java")
}

/// The folders and files directly inside `folder` that are not hidden, in order.
fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut children: Vec<PathBuf> =
        entries.map(|entry| entry.path()).filter(|path| !name_of(path).starts_with('.')).collect();
    children.sort();
    children
}

fn is_java(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "java")
}
