//! A benchmark with one git branch a bug, such as Bears or Bugs.jar. Each is pinned to its commit's hash.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use eapr_base::{Error, Result, interrupt};
use eapr_tables::repository::git_folder;
use eapr_tables::{Location, Source};

use super::folders::programs_in;
use crate::Sources;
use crate::import::benchmark::{Benchmark, BenchmarkOptions, BranchChoice};
use crate::import::paths::{name_of, names_a_fix};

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
    open(folder).is_ok_and(|repository| tips(&repository).len() > 1)
}

fn read(folder: &Path, options: &BenchmarkOptions) -> Result<Benchmark> {
    let repository = open(folder)?;
    let path = std::path::absolute(folder).map_err(|error| Error::io(folder, error))?.to_string_lossy().into_owned();
    let name = name_of(folder);
    let mut benchmark = Benchmark::new(options, name.strip_suffix(".git").unwrap_or(&name));
    let sources = Sources::new(None);
    for (branch, tip) in tips(&repository).into_iter().filter(|(branch, _)| options.branches.takes(branch)) {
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
    gix::open_opts(folder, gix::open::Options::isolated()).map_err(|cause| {
        Error::new(format!("{} is not a git repository that eapr can read: {cause}", folder.display()))
            .help("--branches and --back are for a clone, such as `git clone --mirror` makes")
    })
}

/// Each branch's last commit. A clone that is not bare has most branches only as `origin/NAME`.
fn tips(repository: &gix::Repository) -> BTreeMap<String, gix::ObjectId> {
    let mut tips = BTreeMap::new();
    let Ok(references) = repository.references() else { return tips };
    for reference in references.all().into_iter().flatten().flatten() {
        let name = reference.name().as_bstr().to_string();
        if let Some(branch) = name.strip_prefix("refs/heads/").or(name.strip_prefix("refs/remotes/origin/"))
            && let Some(id) = reference.try_id()
        {
            tips.entry(branch.to_owned()).or_insert(id.detach());
        }
    }
    tips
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
