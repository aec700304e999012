//! Defects4J's own repository. A bug is its fixed revision with the patch that brings the fault back; the revision that
//! Defects4J calls buggy mostly differs by more than the fault. The patches are named here, and not opened.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use eapr_base::words::{counted, some_of};
use eapr_base::{Error, Result, interrupt, text};
use eapr_tables::manifest::clean_root;
use eapr_tables::repository::{git_folder, is_full_hash};
use eapr_tables::table::{Table, TableShape};
use eapr_tables::{Failure, InputFile, Location, Patches, Source, TreePatch};

use crate::Sources;
use crate::clone;
use crate::import::benchmark::{Benchmark, BenchmarkOptions};
use crate::import::paths::{children, name_of};
use crate::project::reports::failing_tests;
use crate::sources::git::Commit;

const NAME: &str = "Defects4J";
const PROJECTS: &str = "framework/projects";
const ACTIVE_BUGS: &str = "active-bugs.csv";
const BUG_ID: &[&str] = &["bug_id"];
const FIXED_REVISION: &[&str] = &["revision_id_fixed"];

/// Where each project's revisions are public. Defects4J itself downloads one archive of them all.
const REPOSITORIES: [(&str, &str); 16] = [
    ("Cli", "apache/commons-cli"),
    ("Closure", "google/closure-compiler"),
    ("Codec", "apache/commons-codec"),
    ("Collections", "apache/commons-collections"),
    ("Compress", "apache/commons-compress"),
    ("Csv", "apache/commons-csv"),
    ("Gson", "google/gson"),
    ("JacksonCore", "FasterXML/jackson-core"),
    ("JacksonDatabind", "FasterXML/jackson-databind"),
    ("JacksonXml", "FasterXML/jackson-dataformat-xml"),
    ("Jsoup", "jhy/jsoup"),
    ("JxPath", "apache/commons-jxpath"),
    ("Lang", "apache/commons-lang"),
    ("Math", "apache/commons-math"),
    ("Mockito", "mockito/mockito"),
    ("Time", "JodaOrg/joda-time"),
];

static SHAPE: TableShape = TableShape {
    kind: "Defects4J's list of active bugs",
    key: BUG_ID,
    others: &[FIXED_REVISION],
    example: "bug.id,revision.id.buggy,revision.id.fixed",
};

pub fn import(paths: &[PathBuf], options: &BenchmarkOptions) -> Option<Result<Benchmark>> {
    let framework = Framework::at(options.plain_folder(paths)?)?;
    let mut projects = framework.projects();
    projects.retain(|project| framework.has(&format!("{PROJECTS}/{project}/{ACTIVE_BUGS}")));
    (!projects.is_empty()).then(|| read(&framework, &projects, options))
}

/// Defects4J's files: those of a clone's current commit, or those of an unpacked archive.
enum Framework {
    Clone { commit: Commit, repository: String, revision: String },
    Folder(PathBuf),
}

impl Framework {
    fn at(folder: &Path) -> Option<Self> {
        if git_folder(folder).is_none() {
            return Some(Self::Folder(folder.to_owned()));
        }
        let repository = std::path::absolute(folder).ok()?.to_str()?.to_owned();
        let revision = clone::resolve(&clone::open(folder).ok()?.to_thread_local(), "HEAD").ok()??.to_string();
        Some(Self::Clone { commit: Sources::new(None).commit(&repository, &revision).ok()?, repository, revision })
    }

    fn projects(&self) -> Vec<String> {
        match self {
            Self::Clone { commit, .. } => commit.folders_in(PROJECTS).unwrap_or_default(),
            Self::Folder(top) => children(&top.join(PROJECTS)).iter().map(|child| name_of(child)).collect(),
        }
    }

    fn has(&self, path: &str) -> bool {
        match self {
            Self::Clone { commit, .. } => commit.file_id(path).is_ok_and(|id| id.is_some()),
            Self::Folder(top) => top.join(path).is_file(),
        }
    }

    fn read(&self, path: &str) -> Result<InputFile> {
        match self {
            Self::Clone { commit, .. } => {
                let absent = || Error::new(format!("{commit} has no {path}")).help("check out Defects4J 2.0 or later");
                Ok(InputFile { name: path.to_owned(), bytes: commit.file(path)?.ok_or_else(absent)?.into() })
            }
            Self::Folder(top) => InputFile::read(&top.join(path)),
        }
    }

    fn patch(&self, path: String) -> TreePatch {
        match self {
            Self::Clone { repository, revision, .. } => {
                TreePatch::Committed { repository: repository.clone(), revision: revision.clone(), path }
            }
            Self::Folder(top) => TreePatch::File { path: top.join(&path), written: path },
        }
    }
}

fn read(framework: &Framework, projects: &[String], options: &BenchmarkOptions) -> Result<Benchmark> {
    let (mut benchmark, mut left_out) = (Benchmark::new(options, NAME), Vec::new());
    for project in projects {
        interrupt::check()?;
        let folder = format!("{PROJECTS}/{project}");
        let table = Table::read(&framework.read(&format!("{folder}/{ACTIVE_BUGS}"))?, &SHAPE)?;
        let (id_column, revision_column) = (table.required(BUG_ID)?, table.required(FIXED_REVISION)?);
        let layouts = layouts(&framework.read(&format!("{folder}/dir-layout.csv"))?);
        let repository = REPOSITORIES.iter().find(|(name, _)| name == project).map(|(_, repository)| *repository);
        for row in table.rows() {
            let (number, revision) = (row.text(id_column), row.text(revision_column));
            let Ok(number) = number.parse::<u32>() else {
                return Err(row.error(id_column, "this is not a bug's number").help("restore Defects4J's own file"));
            };
            let name = format!("{project}/{number}");
            let source = match repository.filter(|_| is_full_hash(revision)) {
                Some(repository) => {
                    let inner = inner_folder(project, number);
                    let list = vec![framework.patch(format!("{folder}/patches/{number}.src.patch"))];
                    let patches = Patches { list, folder: inner.map(String::from) };
                    let location = Location::Git { repository: repository.into(), revision: revision.into(), patches };
                    let from_top = |root: &String| vec![inner.map_or(root.clone(), |inner| format!("{inner}/{root}"))];
                    let [source_roots, test_roots] =
                        layouts.get(revision).map(|roots| roots.each_ref().map(from_top)).unwrap_or_default();
                    Some(Source { location, source_roots, test_roots })
                }
                // Chart's revisions are Subversion's.
                None => {
                    options.known.iter().find(|bug| bug.id == format!("{NAME}/{name}")).map(|bug| bug.source.clone())
                }
            };
            match source {
                Some(source) => {
                    let failures = tests_in(&framework.read(&format!("{folder}/trigger_tests/{number}"))?);
                    benchmark.add(&name, project, source, failures);
                    let broken = format!("{folder}/failing_tests/{revision}");
                    if let Some(bug) = benchmark.bugs.last_mut().filter(|_| framework.has(&broken)) {
                        let bare = |test| Failure { exception: None, frames: Vec::new(), ..test };
                        bug.broken_tests = tests_in(&framework.read(&broken)?).into_iter().map(bare).collect();
                    }
                }
                None => left_out.push(name),
            }
        }
    }
    let rootless =
        Vec::from_iter(benchmark.bugs.iter().filter(|bug| bug.source.source_roots.is_empty()).map(|bug| &bug.id));
    if !rootless.is_empty() {
        let note = format!("dir-layout.csv gives no roots for {}, so they will be sought", some_of(&rootless, 3));
        benchmark.notes.push(note);
    }
    if !left_out.is_empty() {
        benchmark.notes.push(format!(
            "eapr knows no git repository for {}, which a manifest of your own can add: {}",
            counted(left_out.len(), "bug"),
            some_of(&left_out, 3)
        ));
    }
    Ok(benchmark)
}

/// The folder that Defects4J moves to the top of its checkout, and from which its patches and roots start.
fn inner_folder(project: &str, number: u32) -> Option<&'static str> {
    (project == "Time" && (22..=27).contains(&number)).then_some("JodaTime")
}

/// The source root and test root of each revision. The file has no header.
fn layouts(file: &InputFile) -> BTreeMap<String, [String; 2]> {
    let layout = |line: &str| {
        let [revision, main, test] = Vec::from_iter(line.split(',').map(str::trim))[..] else { return None };
        Some((revision.to_owned(), [clean_root(main)?, clean_root(test)?]))
    };
    text(&file.bytes).0.lines().filter_map(layout).collect()
}

/// The failures in one of Defects4J's logs, each test once.
fn tests_in(log: &InputFile) -> Vec<Failure> {
    let mut failures = failing_tests(&text(&log.bytes).0);
    failures.sort_by(|a, b| (&a.class, &a.method).cmp(&(&b.class, &b.method)));
    failures.dedup_by(|a, b| (&a.class, &a.method) == (&b.class, &b.method));
    failures
}
