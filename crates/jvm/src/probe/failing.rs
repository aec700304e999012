//! The first run of a bug's failing tests, which says where switches are worth putting.

use std::collections::BTreeSet;

use eapr_base::{Cause, Error, Result};
use eapr_tables::Failure;

use crate::plan::{Line, LineRecording, TestId, TestLimits, TestPlan, TestRun, TestSelection, Verdict};
use crate::project::Project;
use crate::runner::{Build, Runner};
use crate::spectrum::names;

/// Shared by the failing tests, down to the least for one. A test that needs more is taken not to end.
const STEPS: u64 = 200_000_000;
const LEAST_STEPS: u64 = 5_000_000;

pub struct FailingTests {
    pub runs: Vec<TestRun>,
    /// The classes of the main source that they run, as they first met them.
    pub classes: Vec<String>,
    /// The lines that each of them runs.
    pub lines: BTreeSet<Line>,
}

impl FailingTests {
    /// Those of `named` that pass here are passed over.
    pub fn run(project: &Project, named: &[Failure], runner: &mut Runner) -> Result<Self> {
        let limits =
            TestLimits { steps: (STEPS / named.len().max(1) as u64).max(LEAST_STEPS), ..project.full_limits() };
        let mut run = |test: TestId| {
            let selections = vec![TestSelection { test, limits }];
            runner.run(
                &Build::default(),
                &TestPlan { selections, record: LineRecording::Coverage, ..TestPlan::default() },
            )
        };
        let mut runs: Vec<TestRun> = Vec::new();
        // Each has a class loader of its own, so that none fills a cache for the next.
        for failure in named {
            let Some(class) = project.test_class(&failure.class) else { continue };
            let method = failure.method.as_deref().and_then(|method| method.split(['[', '(']).next());
            let alone = method.map(|method| run(TestId { holder: class.into(), name: format!("{class}#{method}") }));
            let mut found = alone.transpose()?.unwrap_or_default();
            // The rows of a parameterised test are found by running its class.
            if found.iter().all(|run| run.verdict == Verdict::Skipped) {
                found = run(TestId::whole(class.split('$').next().unwrap_or(class)))?;
            }
            found.retain(|run| run.verdict.is_failure() && names(failure, &run.test));
            found.retain(|run| runs.iter().all(|known| known.test != run.test));
            runs.extend(found);
        }
        if runs.is_empty() {
            return Err(Error::new("none of the tests that should fail does, when it is run alone")
                .because(Cause::NoTestFails)
                .help("check the revision and the JDK, or name a test that fails with --failing"));
        }
        let line = |&index: &u32| &runner.lines()[index as usize];
        let classes = runner.classes_in(&runs);
        let each = runs.iter().map(|run| BTreeSet::from_iter(run.lines.iter().map(line).cloned()));
        let lines = each.reduce(|all, own| &all & &own).unwrap_or_default();
        Ok(Self { runs, classes, lines })
    }

    pub fn fail_by_null(&self, project: &Project) -> bool {
        self.runs.iter().all(|run| {
            run.thrown.as_ref().filter(|thrown| thrown.class == "java.lang.NullPointerException").is_some_and(
                |thrown| {
                    let first_own = thrown.frames.iter().find_map(|frame| project.file_of(&frame.class));
                    first_own.is_some_and(|file| !project.files[file].is_test)
                },
            )
        })
    }
}
