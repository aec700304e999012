//! A benchmark with one Java file a bug, such as HumanEval-Java. A bug's root is its file alone, so the
//! correct programs that lie beside it are never read.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use eapr_base::{Error, Result};
use eapr_tables::{Location, Source};
use walkdir::WalkDir;

use super::folders::is_project;
use crate::import::benchmark::{Benchmark, BenchmarkOptions};
use crate::import::paths::{all_end_in, children, is_java, name_of, names_a_fix, stem};
use crate::sources::folder::relative;

/// The usual names of the test of a class `{}`.
const TEST_NAMES: [&str; 6] = ["{}Test", "TEST_{}", "{}_TEST", "Test{}", "{}Tests", "{}_Test"];

pub fn import(paths: &[PathBuf], options: &BenchmarkOptions) -> Option<Result<Benchmark>> {
    let files = if all_end_in(paths, &["java"]) { paths.to_vec() } else { bugs_in(options.plain_folder(paths)?)? };
    Some(read(&files, options))
}

/// The bugs of a project that keeps them in a `buggy` package, or of a folder that has only Java files.
fn bugs_in(folder: &Path) -> Option<Vec<PathBuf>> {
    let java_in = |folder: &Path| children(folder).into_iter().filter(|path| is_java(path)).collect::<Vec<_>>();
    let packages = WalkDir::new(folder.join("src/main/java")).sort_by_file_name().into_iter().flatten();
    let buggy = packages.map(walkdir::DirEntry::into_path).chain([folder.join("buggy")]);
    let files =
        match buggy.filter(|path| path.ends_with("buggy")).map(|path| java_in(&path)).find(|files| !files.is_empty()) {
            Some(files) => files,
            None if !is_project(folder) && children(folder).iter().all(|child| child.is_file()) => java_in(folder),
            None => Vec::new(),
        };
    (!files.is_empty()).then_some(files)
}

fn read(files: &[PathBuf], options: &BenchmarkOptions) -> Result<Benchmark> {
    let files = files
        .iter()
        .map(|file| dunce::canonicalize(file).map_err(|error| Error::io(file, error)))
        .collect::<Result<Vec<_>>>()?;
    let top = top_of(&files);
    let mut benchmark = Benchmark::new(options, &name_of(&top));
    let from_top = |file: &Path| relative(file.strip_prefix(&top).unwrap_or(file));
    let is_fix = |path: &String| path.split('/').rev().skip(1).any(names_a_fix);
    let (fixes, files): (Vec<String>, Vec<String>) = files.iter().map(|file| from_top(file)).partition(is_fix);
    if let Some(first) = fixes.first() {
        benchmark
            .notes
            .push(format!("{} files such as {first} are left out, since they are fixed programs", fixes.len()));
    }

    let mut by_name = BTreeMap::<String, Vec<String>>::new();
    for entry in WalkDir::new(&top).sort_by_file_name().into_iter().flatten().filter(|entry| is_java(entry.path())) {
        by_name
            .entry(stem(entry.path()))
            .or_default()
            .extend(Some(from_top(entry.path())).filter(|path| !is_fix(path)));
    }
    let tests_of = |name: &str| match &options.tests {
        Some(pattern) => Some(pattern.replace("{}", name)).filter(|path| top.join(path).exists()).into_iter().collect(),
        None => TEST_NAMES
            .iter()
            .filter_map(|test| by_name.get(&test.replace("{}", name))?.first().cloned())
            .collect::<Vec<_>>(),
    };
    let bugs: Vec<(String, &String, Vec<String>)> = files
        .iter()
        .map(|file| (stem(Path::new(file)), file))
        .map(|(name, file)| (name.clone(), file, tests_of(&name)))
        .collect();
    let project = benchmark.name.clone();
    for (name, file, tests) in bugs.iter().filter(|(_, file, _)| !bugs.iter().any(|(.., tests)| tests.contains(file))) {
        let source = Source {
            location: Location::Folder(top.clone()),
            source_roots: vec![(*file).clone()],
            test_roots: tests.clone(),
        };
        benchmark.add(name, &project, source, Vec::new());
    }
    let untested = benchmark.bugs.iter().filter(|bug| bug.source.test_roots.is_empty()).count();
    if untested > 0 {
        let top = top.display();
        benchmark.notes.push(format!("found no tests for {untested} of the bugs; --tests gives their path from {top}"));
    }
    Ok(benchmark)
}

/// The project that holds all of `files`, or else the folder that does.
fn top_of(files: &[PathBuf]) -> PathBuf {
    let common = files[0].ancestors().skip(1).find(|folder| files.iter().all(|file| file.starts_with(folder)));
    let common = common.unwrap_or(Path::new("/"));
    let project = common.ancestors().find(|folder| common.starts_with(folder.join("src")) && is_project(folder));
    // `buggy` and QuixBugs' `java_programs` have their tests in a folder beside them.
    let parent = common.parent().filter(|_| common.ends_with("buggy") || common.ends_with("java_programs"));
    let is_near = |project: &&Path| common.starts_with(project.join("src/main")) || common.parent() == Some(project);
    project.filter(is_near).or(parent).unwrap_or(common).to_owned()
}
