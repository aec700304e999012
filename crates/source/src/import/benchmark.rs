//! A benchmark as an importer finds it.

use std::path::{Path, PathBuf};

use eapr_tables::{Bug, Failure, Source};

/// How to read a benchmark, where its files do not say.
#[derive(Default)]
pub struct BenchmarkOptions {
    pub name: Option<String>,
    /// Each bug's tests, for a benchmark of single files; `{}` stands for the bug's name.
    pub tests: Option<String>,
    pub branches: BranchChoice,
    /// Bugs whose trees are known, for a benchmark that keeps some of its own where git cannot read them.
    pub known: Vec<Bug>,
}

/// Which commits of a repository are bugs.
#[derive(Default)]
pub struct BranchChoice {
    pub pattern: Option<glob::Pattern>,
    /// How many commits below each branch's tip its bug lies.
    pub back: Option<usize>,
}

impl BenchmarkOptions {
    /// The one folder that `paths` name, unless its branches are asked for and not its files.
    pub(super) fn plain_folder<'a>(&self, paths: &'a [PathBuf]) -> Option<&'a Path> {
        let of_branches = self.branches.pattern.is_some() || self.branches.back.is_some();
        if let [folder] = paths
            && folder.is_dir()
            && !of_branches
        {
            Some(folder)
        } else {
            None
        }
    }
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
    pub(super) fn new(options: &BenchmarkOptions, default_name: &str) -> Self {
        let name = options.name.as_deref().unwrap_or(default_name).to_owned();
        Self { name, kind: "", bugs: Vec::new(), manifest: None, notes: Vec::new() }
    }

    pub(super) fn add(&mut self, name: &str, project: &str, source: Source, failures: Vec<Failure>) {
        let (id, benchmark, project) = (format!("{}/{name}", self.name), self.name.clone(), project.to_owned());
        self.bugs.push(Bug { id, benchmark, project, source, failures, suspicious: None, broken_tests: Vec::new() });
    }
}
