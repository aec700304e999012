//! A benchmark with one git branch a bug, such as Bears or Bugs.jar. Each is pinned to its commit's hash.

use std::path::{Path, PathBuf};

use eapr_base::{Error, Result, interrupt};
use eapr_tables::repository::git_folder;
use eapr_tables::{Location, Source};

use super::folders::programs_in;
use crate::import::benchmark::{Benchmark, BenchmarkOptions, BranchChoice};
use crate::import::paths::{name_of, names_a_fix};
use crate::{Sources, clone};

/// Branches that hold a repository's README or site, and no bug.
const NOT_BUGS: [&str; 6] = ["HEAD", "main", "master", "trunk", "develop", "gh-pages"];

pub fn import(paths: &[PathBuf], options: &BenchmarkOptions) -> Option<Result<Benchmark>> {
    let [folder] = paths else { return None };
    let clone = git_folder(folder);
    let is_asked_for = folder.is_dir() && options.plain_folder(paths).is_none();
    let has_only_branches = || clone.is_some() && programs_in(folder).len() < 2 && has_several(folder);
    (is_asked_for || clone.as_ref() == Some(folder) || has_only_branches()).then(|| read(folder, options))
}

impl BranchChoice {
    fn takes(&self, branch: &str) -> bool {
        let is_bug = || !NOT_BUGS.contains(&branch) && !names_a_fix(branch);
        self.pattern.as_ref().map_or_else(is_bug, |pattern| branch != "HEAD" && pattern.matches(branch))
    }
}

fn has_several(folder: &Path) -> bool {
    open(folder).and_then(|repository| clone::branches(&repository)).is_ok_and(|branches| branches.len() > 1)
}

fn read(folder: &Path, options: &BenchmarkOptions) -> Result<Benchmark> {
    let repository = open(folder)?;
    let path = std::path::absolute(folder).map_err(|error| Error::io(folder, error))?.to_string_lossy().into_owned();
    let name = name_of(folder);
    let mut benchmark = Benchmark::new(options, name.strip_suffix(".git").unwrap_or(&name));
    let sources = Sources::new(None);
    for (branch, tip) in clone::branches(&repository)?.into_iter().filter(|(branch, _)| options.branches.takes(branch))
    {
        interrupt::check()?;
        let Some(commit) = buggy_commit(&repository, tip, options.branches.back) else {
            benchmark.notes.push(format!("the branch {branch} is left out, since its history is too short"));
            continue;
        };
        let location = Location::of_revision(&path, commit.to_string());
        let unknown = Source { location, source_roots: Vec::new(), test_roots: Vec::new() };
        match sources.open(&unknown).and_then(|tree| tree.source()) {
            Ok(source) => benchmark.add(&branch, project_of(&branch), source, Vec::new()),
            Err(error) => benchmark.notes.push(format!("the branch {branch} is left out: {error}")),
        }
    }
    Ok(benchmark)
}

fn open(folder: &Path) -> Result<gix::Repository> {
    clone::check_format(folder)?;
    let help = "--branches and --back are for a clone, such as `git clone --mirror` makes";
    Ok(clone::open(folder).map_err(|error| error.help(help))?.to_thread_local())
}

/// The commit `back` below `tip`. By default that is the tip, or what comes before Bears' "Human patch".
fn buggy_commit(repository: &gix::Repository, tip: gix::ObjectId, back: Option<usize>) -> Option<gix::ObjectId> {
    let history = || {
        let parent = |commit: &gix::Commit<'_>| repository.find_commit(commit.parent_ids().next()?).ok();
        std::iter::successors(repository.find_commit(tip).ok(), parent)
    };
    let is_fix = |commit: gix::Commit<'_>| commit.message_raw_sloppy().starts_with(b"Human patch");
    let back = back.unwrap_or_else(|| history().take(3).position(is_fix).map_or(0, |fix| fix + 1));
    history().nth(back).map(|commit| commit.id)
}

/// A branch's name up to its first number: `Lang` of `Lang-12`.
fn project_of(branch: &str) -> &str {
    let is_separator = |c: char| matches!(c, '-' | '_' | '/');
    let numbered =
        branch.match_indices(is_separator).find(|(at, _)| branch[at + 1..].starts_with(|c: char| c.is_ascii_digit()));
    match numbered.map_or(branch.trim_end_matches(|c: char| c.is_ascii_digit()), |(at, _)| &branch[..at]) {
        "" => branch,
        project => project,
    }
}
