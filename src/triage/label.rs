//! The true answer for a crash that has a test: how many of the test's own calls the crash depends on.

use std::collections::{BTreeMap, BTreeSet};

use eapr_base::{Error, Result};
use eapr_java::{CompilationUnit, Kind, NodeId};
use eapr_jvm::{Project, SlicedCall, Slicer, TestRun};
use eapr_measure::localise::trace::{Crash, Trace};
use eapr_source::Tree;
use serde::Serialize;

/// The most calls that an easy crash depends on.
const EASY_CALLS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Difficulty {
    Easy,
    Hard,
}

impl Difficulty {
    pub fn of(is_hard: bool) -> Self {
        if is_hard { Self::Hard } else { Self::Easy }
    }
}

pub struct CrashLabel {
    /// That of the first crashing test. Taking it from the test with the smallest slice would let the label choose
    /// the features.
    pub crash: Crash,
    /// At least one.
    pub tests: Vec<SlicedTest>,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
pub struct SlicedTest {
    pub test: String,
    /// In the order of the source.
    pub calls: Vec<KeptCall>,
}

#[derive(Serialize)]
pub struct KeptCall {
    pub file: String,
    pub line: u32,
    /// A method's name, or as in `new Cart`.
    pub name: String,
}

impl CrashLabel {
    /// Slices those of the `failing` tests that crash in the main source.
    pub fn of<'a>(project: &Project, tree: &Tree, failing: impl Iterator<Item = &'a TestRun>) -> Result<Self> {
        let mut slicer = Slicer::new(project);
        let (mut first, mut tests, mut warnings) = (None, Vec::new(), Vec::new());
        let mut thrown: Vec<_> = failing.filter_map(|run| Some((&run.test, run.thrown.as_ref()?))).collect();
        thrown.sort_by_key(|&(test, _)| test);
        for (test, thrown) in thrown.into_iter().filter(|(_, thrown)| !Trace::is_assertion(&thrown.class)) {
            let Some(slice) = slicer.slice(test, &thrown.class)? else {
                warnings
                    .push(format!("{test} is left out: when it is traced alone, no {} leaves its code", thrown.class));
                continue;
            };
            let crash = Crash::locate(Trace::parse(&format!("the trace of {test}"), &slice.trace)?, tree)?;
            if crash.in_main_source().is_some() && !crash.trace.is_failed_assertion() {
                tests.push(SlicedTest { test: test.to_string(), calls: in_source(project, &slice.calls) });
                first.get_or_insert(crash);
            }
        }
        let crash = first.ok_or_else(|| {
            let remedy = "a crash is an exception, other than a failed assertion, that passes through the main source";
            Error::new(format!("no test of {} crashes", project.folder.display()))
                .help(warnings.iter().fold(remedy.to_owned(), |help, warning| format!("{help}\n{warning}")))
        })?;
        Ok(Self { crash, tests, warnings })
    }

    /// The test that needs the fewest calls.
    pub fn simplest(&self) -> &SlicedTest {
        self.tests.iter().min_by_key(|test| test.calls.len()).expect("there is a test")
    }

    pub fn difficulty(&self) -> Difficulty {
        Difficulty::of(self.simplest().calls.len() > EASY_CALLS)
    }
}

/// The calls that somebody wrote. Boxing, concatenation, a for-each loop's iterator and the like have no call of
/// their name in their statement, and the copies of a `finally` block share one.
fn in_source(project: &Project, calls: &[SlicedCall]) -> Vec<KeptCall> {
    let mut by_file = BTreeMap::<usize, Vec<&SlicedCall>>::new();
    for call in calls {
        project.file_of(&call.line.class).into_iter().for_each(|file| by_file.entry(file).or_default().push(call));
    }
    let mut kept = Vec::new();
    for (file, calls) in by_file {
        let file = CompilationUnit::new(&project.files[file].path, &project.files[file].bytes, true);
        let written: Vec<_> = file.syntax().all().filter_map(|node| Some((node, written_name(&file, node)?))).collect();
        let mut found = BTreeSet::new();
        for call in calls {
            let has_line = |node| file.lines(node).contains(&call.line.number);
            let statement =
                |node| file.syntax().ancestors(node).find(|&outer| file.syntax()[outer].kind.is_statement());
            let free = written.iter().filter(|site| !found.contains(site) && is_call_of(&file, site, &call.callee));
            // javac may give a call any line of its statement.
            let possible = free.filter(|&&(node, _)| has_line(statement(node).unwrap_or(node)));
            let nearest = possible.min_by_key(|&&(node, _)| (!has_line(node), file.lines(node).count()));
            found.extend(nearest);
        }
        let keep = |(node, name): &(NodeId, String)| KeptCall {
            file: file.path.clone(),
            line: file.syntax().line(*node),
            name: name.clone(),
        };
        kept.extend(found.into_iter().map(keep));
    }
    kept
}

/// `None` for any node but a call or a `new`, and for an assertion.
fn written_name(file: &CompilationUnit, node: NodeId) -> Option<String> {
    let name = file.syntax()[node].name;
    match file.syntax()[node].kind {
        Kind::Call { .. } if name.starts_with("assert") || &*name == "fail" => None,
        Kind::Call { .. } => Some(name.to_string()),
        Kind::New { ty, .. } => Some(format!("new {}", file.syntax().written(ty)?.name.simple())),
        _ => None,
    }
}

fn is_call_of(file: &CompilationUnit, (node, name): &(NodeId, String), callee: &str) -> bool {
    let Some(class) = callee.strip_prefix("new ") else { return name == callee };
    match class.rsplit(['/', '$']).next().unwrap_or(class).trim_start_matches(char::is_numeric) {
        "" => file.syntax().children(*node).any(|child| file.syntax()[child].kind.is_class()),
        simple => name.strip_prefix("new ") == Some(simple),
    }
}
