//! The labelled patches, each with its signs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;

use eapr_assess::{ComparedTest, Habits, PathSummary, Sign, behaviour, signs};
use eapr_base::text;
use eapr_jvm::diff;
use rayon::prelude::*;
use serde_json::Value;

type Row = BTreeMap<String, String>;

pub struct Example {
    pub bug: String,
    pub is_correct: bool,
    pub signs: BTreeSet<Sign>,
    /// `None` unless it was assessed, and passed the tests.
    pub runs: Option<Runs>,
}

#[derive(Clone)]
pub struct Runs {
    pub signs: BTreeSet<Sign>,
    pub paths: PathSummary,
}

impl Example {
    pub fn project(&self) -> &str {
        self.bug.rsplit('/').nth(1).unwrap_or_default()
    }
}

/// Those of one bug come together.
pub fn read(labels: &Path, clones: &Path, assessed: &Path) -> Vec<Example> {
    let corpus = table(&Path::new(env!("CARGO_MANIFEST_DIR")).join("datasets/corpus/bugs.csv"));
    let (labels, runs) = (table(labels), runs(assessed));
    let examples: Vec<_> = corpus.par_iter().flat_map(|bug| of_bug(bug, &labels, clones, &runs)).collect();
    println!("{} of {} patches apply", examples.len(), labels.len());
    examples
}

fn runs(assessed: &Path) -> BTreeMap<String, Runs> {
    let files = assessed.read_dir().expect("ASSESSED is a folder").flatten().map(|entry| entry.path());
    let mut runs = BTreeMap::new();
    for file in files.filter(|file| file.extension().is_some_and(|end| end == "json")) {
        let report: Value = serde_json::from_slice(&std::fs::read(file).expect("it can be read")).expect("it is JSON");
        for patch in report["patches"].as_array().into_iter().flatten().filter(|patch| patch["verdict"] != "rejected") {
            let name = Path::new(patch["patch"].as_str().unwrap_or_default()).file_stem().unwrap_or_default();
            let tests: Vec<ComparedTest> = serde_json::from_value(patch["tests"].clone()).expect("eapr wrote it");
            runs.insert(
                name.to_string_lossy().into(),
                Runs { signs: behaviour(&tests), paths: PathSummary::of(&tests) },
            );
        }
    }
    runs
}

fn table(path: &Path) -> Vec<Row> {
    csv::Reader::from_path(path).and_then(|mut reader| reader.deserialize().collect()).expect("the table can be read")
}

fn run(command: &mut Command) -> Vec<u8> {
    let output = command.output().expect("the program is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn of_bug(bug: &Row, labels: &[Row], clones: &Path, runs: &BTreeMap<String, Runs>) -> Vec<Example> {
    let labels: Vec<_> = labels.iter().filter(|label| label["bug"] == bug["bug"]).collect();
    if labels.is_empty() {
        return Vec::new();
    }
    let git = |row: &Row, arguments: &[&str]| {
        run(Command::new("git").arg("-C").arg(clones.join(&row["repository"])).args(arguments))
    };
    let folder = tempfile::tempdir().expect("a temporary folder can be made");
    let archive = folder.path().join("source.tar").display().to_string();
    git(bug, &["archive", "-o", &archive, &bug["revision"], &bug["source_roots"]]);
    run(Command::new("tar").arg("xf").arg(&archive).arg("-C").arg(folder.path()));
    let paths = walkdir::WalkDir::new(folder.path()).sort_by_file_name().into_iter().flatten().map(|it| it.into_path());
    let read = |path: &Path| text(&std::fs::read(path).expect("a source can be read")).0.into_owned();
    let files: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|it| it == "java")).map(|it| (read(&it), it)).collect();
    let habits = Habits::of(files.iter().map(|(text, _)| &**text));
    let example = |label: &Row| {
        let patch = text(&git(label, &["show", &format!("HEAD:{}", label["path"])])).0.into_owned();
        let mut changed: BTreeMap<&String, String> = BTreeMap::new();
        for part in diff::parse(&patch) {
            let names = Vec::from_iter(
                part.old_path.into_iter().chain(part.new_path).filter_map(|it| Path::new(it).file_stem()),
            );
            let namesakes = files.iter().filter(|(_, path)| path.file_stem().is_some_and(|name| names.contains(&name)));
            let applied = namesakes
                .chain(&files)
                .find_map(|(old, _)| Some((old, part.apply(changed.get(old).unwrap_or(old)).ok()?)));
            changed.extend([applied?]);
        }
        let signs = BTreeSet::from_iter(changed.iter().flat_map(|(old, new)| signs(old, new, &habits)));
        let (is_correct, runs) = (label["label"] == "correct", runs.get(&label["patch"]).cloned());
        (!signs.is_empty()).then(|| Example { bug: bug["bug"].clone(), is_correct, signs, runs })
    };
    labels.into_iter().filter_map(example).collect()
}
