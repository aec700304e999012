//! GitBug-Java's records: JSON Lines, one bug a line. The fields that hold the fix are never decoded.

use std::path::{Path, PathBuf};

use eapr_base::{Error, Result, text};
use eapr_tables::failures::exception_name;
use eapr_tables::repository::{Repository, is_full_hash};
use eapr_tables::{Failure, InputFile, Location, Source};
use serde::Deserialize;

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
    #[serde(default)]
    strategy: String,
    /// The runs before the fix, with the new tests, and after the fix.
    #[serde(default)]
    actions_runs: Vec<Option<Vec<GitBugRun>>>,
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
            let location = Location::Git { repository, revision: record.previous_commit_hash.clone() };
            let source = Source { location, source_roots: Vec::new(), test_roots: Vec::new() };
            benchmark.add(&format!("{project}-{}", &record.commit_hash[..12]), &project, source, record.failures());
        }
    }
    benchmark.notes.push(
        "each bug is the commit before its fix; the tests that came with the fix are named, but not applied".to_owned(),
    );
    Ok(benchmark)
}

impl GitBugRecord {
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
