//! GitBug-Java's records: JSON Lines, one bug a line. Of the fix, only whether it changes code is kept.

use std::path::{Path, PathBuf};

use eapr_base::{Error, Result, text};
use eapr_tables::failures::exception_name;
use eapr_tables::repository::{Repository, is_full_hash};
use eapr_tables::{Failure, InputFile, Location, Patches, Source, TreePatch};
use serde::{Deserialize, Deserializer};

use crate::import::benchmark::{Benchmark, BenchmarkOptions};
use crate::import::paths::{all_end_in, children};

pub fn import(paths: &[PathBuf], options: &BenchmarkOptions) -> Option<Result<Benchmark>> {
    let are_records = all_end_in(paths, &["json", "jsonl"]);
    Some(read(&if are_records { paths.to_vec() } else { records_in(options.plain_folder(paths)?)? }, options))
}

#[derive(Deserialize)]
struct GitBugRecord {
    repository: String,
    clone_url: Option<String>,
    /// The fixing commit. It is only part of the bug's published id.
    commit_hash: String,
    previous_commit_hash: String,
    /// The tests that came with the fix, and its changes to files that are not code.
    #[serde(default)]
    test_patch: String,
    #[serde(default)]
    non_code_patch: String,
    #[serde(default, rename = "bug_patch", deserialize_with = "is_not_empty")]
    changes_code: bool,
    #[serde(default)]
    strategy: String,
    /// The runs before the fix, with the new tests, and after the fix.
    #[serde(default)]
    actions_runs: Vec<Option<Vec<GitBugRun>>>,
}

fn is_not_empty<'de, D: Deserializer<'de>>(text: D) -> Result<bool, D::Error> {
    Ok(!String::deserialize(text)?.is_empty())
}

#[derive(Deserialize)]
struct GitBugRun {
    tests: Vec<Test>,
}

#[derive(Deserialize)]
struct Test {
    classname: Option<String>,
    name: Option<String>,
    results: Vec<TestResult>,
}

#[derive(Deserialize)]
struct TestResult {
    result: String,
    #[serde(rename = "type")]
    exception: Option<String>,
}

/// The records of a GitBug-Java checkout, or of a folder that holds nothing else.
fn records_in(folder: &Path) -> Option<Vec<PathBuf>> {
    let are_records = |files: &Vec<PathBuf>| {
        !files.is_empty()
            && files
                .iter()
                .all(|file| file.extension().is_some_and(|extension| extension == "json" || extension == "jsonl"))
    };
    ["data/bugs", "bugs", ""].iter().map(|inner| children(&folder.join(inner))).find(are_records)
}

fn read(files: &[PathBuf], options: &BenchmarkOptions) -> Result<Benchmark> {
    let mut benchmark = Benchmark::new(options, "GitBug-Java");
    for path in files {
        let file = InputFile::read(path)?;
        let unreadable = |cause: String| {
            Error::new(format!("{} is not a file of GitBug-Java's records: {cause}", file.name))
                .help("name the gitbug-java checkout, or files of its data/bugs folder")
        };
        for record in serde_json::Deserializer::from_str(&text(&file.bytes).0).into_iter::<GitBugRecord>() {
            let record = record.map_err(|cause| unreadable(cause.to_string()))?;
            let on_github = format!("https://github.com/{}.git", record.repository);
            let repository =
                record.clone_url.clone().filter(|url| *url != on_github).unwrap_or(record.repository.clone());
            let is_remote = matches!(Repository::parse(&repository), Some(Repository::Remote { .. }));
            if !(is_remote && is_full_hash(&record.commit_hash) && is_full_hash(&record.previous_commit_hash)) {
                return Err(unreadable(format!("a record of {repository} has no usable address or hashes")));
            }
            let project = record.repository.replace('/', "-");
            let name = format!("{project}-{}", &record.commit_hash[..12]);
            let (revision, patches) =
                (record.previous_commit_hash.clone(), Patches { list: record.patches(), folder: None });
            let location = Location::Git { repository, revision, patches };
            let source = Source { location, source_roots: Vec::new(), test_roots: Vec::new() };
            benchmark.add(&name, &project, source, record.failures());
        }
    }
    Ok(benchmark)
}

impl GitBugRecord {
    /// What GitBug-Java applies to the commit before the fix.
    fn patches(&self) -> Vec<TreePatch> {
        // Where no code changes, the other files' changes are the fix.
        let non_code = if self.changes_code { &self.non_code_patch } else { "" };
        let patch = |(kind, diff): (&str, &str)| TreePatch::Loaded {
            name: format!("patches/{}.{kind}.patch", self.commit_hash),
            bytes: diff.as_bytes().into(),
        };
        [("non-code", non_code), ("test", &self.test_patch)]
            .into_iter()
            .filter(|it| !it.1.is_empty())
            .map(patch)
            .collect()
    }

    fn failures(&self) -> Vec<Failure> {
        let run =
            self.actions_runs.get(usize::from(self.strategy != "FAIL_PASS")).and_then(|runs| runs.as_ref()?.first());
        let failure_of = |test: &Test| {
            let result = test.results.first().filter(|result| matches!(&*result.result, "Failure" | "Error"))?;
            let failure =
                Failure::of_test(&format!("{}#{}", test.classname.as_ref()?, test.name.as_deref().unwrap_or("")))?;
            Some(Failure { exception: result.exception.as_deref().and_then(exception_name), ..failure })
        };
        let mut failures: Vec<Failure> = run.into_iter().flat_map(|run| &run.tests).filter_map(failure_of).collect();
        failures.dedup();
        failures
    }
}
