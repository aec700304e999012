//! The backward slice of a crashing test: which of the calls in its own code the crash depends on.
//! `runner/eapr/runner/slice` is the JVM's half.

use std::fs;

use eapr_base::{Error, Result, text};

use super::wire::{Request, request};
use super::{Build, Line, Project, Runner, TestId, TestLimits, TestPlan, TestSelection};

/// A traced test gets this many times its usual limit.
const SLOWDOWN: u64 = 10;

pub struct Slice {
    /// Calls that the compiler wrote are among them, and so is each copy that it made of a `finally` block's.
    pub calls: Vec<SlicedCall>,
    /// The exception's stack trace, as Java prints it.
    pub trace: String,
}

/// One call instruction of the test source.
pub struct SlicedCall {
    pub line: Line,
    /// A method's name, `<init>` for `this(..)` and `super(..)`, or as in `new java/util/ArrayList`.
    pub callee: String,
}

/// A JVM that traces whatever it runs, and so is never given back to the project.
pub struct Slicer<'a> {
    project: &'a Project,
    runner: Runner<'a>,
}

impl Drop for Slicer<'_> {
    fn drop(&mut self) {
        self.runner.end_testers();
    }
}

impl<'a> Slicer<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, runner: project.runner() }
    }

    /// Runs one test alone. It has a slice if it fails by `exception` again, and an exception leaves its code.
    pub fn slice(&mut self, test: &TestId, exception: &str) -> Result<Option<Slice>> {
        let report = tempfile::NamedTempFile::new_in(self.project.pool.launcher.shared()).map_err(Error::temporary)?;
        let mut message = Request::new(request::SLICE);
        message.bytes(&*self.project.classes_folder().to_string_lossy());
        message.bytes(&*report.path().to_string_lossy()).strings(&self.project.main_classes());
        self.runner.preface = Some(message);

        let usual = self.project.full_limits();
        let limits = TestLimits { millis: usual.millis.saturating_mul(SLOWDOWN), ..usual };
        let plan = TestPlan { selections: vec![TestSelection { test: test.clone(), limits }], ..TestPlan::default() };
        let runs = self.runner.run(&Build::default(), &plan)?;
        let is_same = runs.iter().filter_map(|run| run.thrown.as_ref()).any(|thrown| thrown.class == exception);
        let written = fs::read(report.path()).map_err(|error| Error::io(report.path(), error))?;
        Ok(slice_of(&text(&written).0, exception).filter(|_| is_same))
    }
}

/// The report has an entry for each exception that left the test's code: its class, the calls, and its trace.
/// The framework may have wrapped the one that failed the test, as when it expected another.
fn slice_of(report: &str, exception: &str) -> Option<Slice> {
    let entries: Vec<_> = report.split('\0').filter_map(|entry| entry.split_once("\n\n")).collect();
    let (head, trace) = entries.iter().find(|(head, _)| head.lines().next() == Some(exception)).or(entries.first())?;
    let call = |row: &str| {
        let [class, number, callee] = row.split('\t').collect::<Vec<_>>().try_into().ok()?;
        Some(SlicedCall {
            line: Line { class: class.to_owned(), number: number.parse().ok()? },
            callee: callee.to_owned(),
        })
    };
    Some(Slice { calls: head.lines().skip(1).map(call).collect::<Option<_>>()?, trace: (*trace).to_owned() })
}
