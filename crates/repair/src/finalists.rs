//! The candidates that no test has rejected yet, best first, and the longer checks that only the best get.

use eapr_assess::Chance;
use eapr_base::{Error, Memo, Result};
use eapr_jvm::{Counts, TestId};
use serde::{Deserialize, Serialize};

use super::candidate::Candidate;
use super::screen::{Control, Depth, Outcome, Screen, TestTally};
use super::trial::Subject;

/// What a candidate has passed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Passed {
    SomeTests,
    /// The failing tests, and all that run its sites.
    ItsTests,
    /// In a new JVM, but for these tests, for which the budget left no time.
    Suite(Vec<TestId>),
}

pub struct Finalist {
    pub candidate: Candidate,
    pub chance: Option<Chance>,
    /// Its weight, times the odds of its chance.
    pub merit: f64,
    /// In a shared copy, javac lets a few faults pass.
    pub has_compiled_alone: bool,
    pub passed: Passed,
}

#[derive(Serialize)]
pub struct CompilesAlone<'a>(pub Subject<'a>, pub &'a Candidate);

/// Takes a finalist one step further.
#[derive(Serialize)]
pub struct Check<'a> {
    pub subject: Subject<'a>,
    pub candidate: &'a Candidate,
    pub passed: &'a Passed,
    pub tallies: &'a [TestTally],
}

#[derive(Serialize, Deserialize)]
pub struct CheckResult {
    /// `None` if it is rejected.
    pub passed: Option<Passed>,
    pub tallies: Vec<TestTally>,
    pub counts: Counts,
    /// The tests that had proved flaky by its end.
    pub unsteady: Vec<TestId>,
}

impl Memo for CompilesAlone<'_> {
    type Output = bool;
    type Error = Error;
    const NAME: &'static str = "compiles alone";
    const CODE: &'static str = env!("EAPR_CODE");

    fn compute(&self) -> Result<bool> {
        Ok(self.0.validator().compile(&self.1.patch(self.0.project))?.is_ok())
    }
}

impl Memo for Check<'_> {
    type Output = CheckResult;
    type Error = Error;
    const NAME: &'static str = "check";
    const CODE: &'static str = env!("EAPR_CODE");

    fn compute(&self) -> Result<CheckResult> {
        let (Subject { project, without, .. }, validator) = (self.subject, &mut self.subject.validator());
        let (mut screen, patch) =
            (Screen { validator, tallies: self.tallies.to_vec(), without }, self.candidate.patch(project));
        let passed = if *self.passed != Passed::SomeTests {
            screen.validator.confirm_in_time(&patch)?.ok().map(Passed::Suite)
        } else if let Ok(build) = screen.validator.compile(&patch)? {
            let outcome = screen.outcome(self.candidate, &build, &Control::default(), Depth::WHOLE)?;
            matches!(outcome, Outcome::Survives { .. }).then_some(Passed::ItsTests)
        } else {
            None
        };
        let counts = Counts { candidates: 0, not_compiling: 0, ..screen.validator.counts };
        Ok(CheckResult { passed, tallies: screen.tallies, counts, unsteady: project.unsteady(&[]) })
    }
}
