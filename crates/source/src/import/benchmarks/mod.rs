//! The formats of a benchmark.

mod branches;
mod defects4j;
mod folders;
mod gitbug;
mod manifest;
mod single_files;

use std::path::PathBuf;

use eapr_base::{Error, Result};

use super::benchmark::{Benchmark, BenchmarkOptions};
use super::paths::expand;

/// It gives `None` for paths of another format.
type Importer = fn(&[PathBuf], &BenchmarkOptions) -> Option<Result<Benchmark>>;

/// What a sentence calls each format, and its importer. The first that knows the paths reads them.
const FORMATS: &[(&str, Importer)] = &[
    ("Defects4J's own tables", defects4j::import),
    ("GitBug-Java's records", gitbug::import),
    ("one file a bug", single_files::import),
    ("one branch a bug", branches::import),
    ("a manifest", manifest::import),
    ("one folder a bug", folders::import),
];

/// Reads the benchmark at `paths`: one folder, repository or file of any supported kind, or a path for each bug.
pub fn benchmark(paths: &[PathBuf], options: &BenchmarkOptions) -> Result<Benchmark> {
    let paths = paths.iter().map(|path| expand(path)).collect::<Result<Vec<_>>>()?.concat();
    let found = FORMATS.iter().find_map(|(kind, import)| Some((*kind, import(&paths, options)?)));
    let (kind, benchmark) = found.expect("any paths can be a folder a bug");
    let mut benchmark = Benchmark { kind, ..benchmark? };
    if benchmark.bugs.is_empty() {
        let cause = benchmark.notes.first().map_or(String::new(), |note| format!(": {note}"));
        return Err(Error::new(format!("found no bug in {}{cause}", paths[0].display())).help(
            "name a folder with one program a bug, .java files, a git repository with one branch a bug, \
             a clone of Defects4J, GitBug-Java's records, or a manifest",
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
