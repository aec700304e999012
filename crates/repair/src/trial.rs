//! Testing a run of candidates from one file, each against the tests likeliest to reject it first.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use eapr_assess::{Validity, validate};
use eapr_base::error::Result;
use eapr_jvm::{Build, Limits, Plan, Project, Runner, Selection, Spectrum, TestRun, Verdict};
use serde::{Deserialize, Serialize};

use super::candidate::Candidate;
use super::{Counts, Saving, Settings, batch};

/// A candidate may take this many times what the buggy program took, on top of these floors.
const HEADROOM: u64 = 10;
const PASSING_STEPS: u64 = 100_000;
const FAILING_STEPS: u64 = 1_000_000;
const MILLIS: u64 = 250;

/// How one test has judged the candidates so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    passes: u64,
    failures: u64,
    /// It also rejects the buggy program that it once passed, so only the whole suite may use it.
    unreliable: bool,
}

impl Tally {
    pub fn of_first_run(run: &TestRun) -> Self {
        let failed = run.verdict.is_failure();
        Self { passes: (!failed).into(), failures: failed.into(), unreliable: false }
    }

    pub fn failure_rate(&self) -> f64 {
        self.failures as f64 / (self.passes + self.failures).max(1) as f64
    }

    /// Adds what a trial learnt, which started from `before`.
    pub fn absorb(&mut self, before: &Self, after: &Self) {
        self.passes += after.passes - before.passes;
        self.failures += after.failures - before.failures;
        self.unreliable |= after.unreliable;
    }
}

#[derive(Serialize, Deserialize)]
pub struct Trial {
    /// Indexes of the candidates that pass the whole suite.
    pub plausible: Vec<usize>,
    pub tallies: Vec<Tally>,
    pub counts: Counts,
    /// False if the budget ran out first.
    pub complete: bool,
}

/// What all trials of one search share.
pub struct Bench<'a> {
    pub project: &'a Project,
    pub spectrum: &'a Spectrum,
    pub settings: &'a Settings,
    limits: Vec<Limits>,
}

impl<'a> Bench<'a> {
    pub fn new(project: &'a Project, spectrum: &'a Spectrum, settings: &'a Settings) -> Self {
        // A failing test may have stopped early, so it gets the room of the longest in its class.
        let mut longest = BTreeMap::new();
        for run in spectrum.tests.iter().filter(|run| run.verdict != Verdict::TimedOut) {
            let (steps, millis) = longest.entry(&run.test.holder).or_insert((0, 0));
            (*steps, *millis) = (run.steps.max(*steps), run.millis.max(*millis));
        }
        let limits = |run: &TestRun| {
            let (floor, (steps, millis)) = if run.verdict.is_failure() {
                (FAILING_STEPS, longest.get(&run.test.holder).copied().unwrap_or_default())
            } else {
                (PASSING_STEPS, (run.steps, run.millis))
            };
            Limits {
                steps: floor + HEADROOM * steps,
                millis: project.full_limits().millis.min(MILLIS + HEADROOM * millis),
            }
        };
        Self { project, spectrum, settings, limits: spectrum.tests.iter().map(limits).collect() }
    }

    /// Stops once `wanted` candidates are plausible, or when `is_needless` says so.
    pub fn try_all(
        &self,
        candidates: &[Candidate],
        tallies: &[Tally],
        wanted: usize,
        is_needless: impl Fn() -> bool,
    ) -> Result<Trial> {
        let mut runner = self.project.runner();
        runner.deadline = self.settings.deadline;
        let mut trial =
            Trial { plausible: Vec::new(), tallies: tallies.to_vec(), counts: Counts::default(), complete: false };
        let file = &self.project.files[candidates[0].site.file];
        let mut batch = batch::compile(candidates, file, &mut runner)?;
        trial.counts.compilations += batch.compilations;
        for (index, candidate) in candidates.iter().enumerate() {
            if runner.is_late() || is_needless() {
                return Ok(trial);
            }
            let build = if batch::can_share(candidate) {
                batch.builds.remove(&index)
            } else {
                trial.counts.compilations += 1;
                batch::compile_alone(candidate, file, &mut runner)?
            };
            trial.counts.candidates += 1;
            let Some(build) = build else {
                trial.counts.not_compiling += 1;
                continue;
            };
            if self.survives(candidate, &build, &mut trial, &mut runner)?
                && self.confirm(candidate, &mut trial.counts, &mut runner)?
            {
                trial.plausible.push(index);
                if trial.plausible.len() == wanted {
                    break;
                }
            }
        }
        trial.complete = !runner.is_late();
        Ok(trial)
    }

    /// The plan that runs these tests of the spectrum under a candidate's limits.
    pub fn plan(&self, tests: impl IntoIterator<Item = usize>, stop_at_failure: bool) -> Plan {
        let select =
            |test: usize| Selection { test: self.spectrum.tests[test].test.clone(), limits: self.limits[test] };
        Plan { selections: tests.into_iter().map(select).collect(), stop_at_failure, ..Plan::default() }
    }

    fn survives(&self, candidate: &Candidate, build: &Build, trial: &mut Trial, runner: &mut Runner) -> Result<bool> {
        loop {
            let tests = self.tests_in_order(candidate, &trial.tallies);
            let runs = runner.run(build, &self.plan(tests.iter().copied(), self.settings.uses(Saving::EarlyStop)))?;
            trial.counts.test_runs += runs.len();
            let mut rejected_by = None;
            let mut place = 0;
            for run in &runs {
                // A class that stands in for its tests reports them under their own names.
                place +=
                    tests[place..].iter().position(|&test| self.spectrum.tests[test].test == run.test).unwrap_or(0);
                let tally = &mut trial.tallies[tests[place]];
                *if run.verdict.is_failure() { &mut tally.failures } else { &mut tally.passes } += 1;
                rejected_by = rejected_by.or(run.verdict.is_failure().then_some(tests[place]));
            }
            let Some(test) = rejected_by else { return Ok(!runner.is_late()) };
            // The first time that a passing test rejects a candidate, make sure that the edit is why.
            if trial.tallies[test].failures > 1 || self.spectrum.tests[test].verdict.is_failure() {
                return Ok(false);
            }
            trial.counts.test_runs += 1;
            if runner.run(&Build::default(), &self.plan([test], true))?.iter().all(|run| !run.verdict.is_failure()) {
                return Ok(false);
            }
            trial.tallies[test].unreliable = true;
        }
    }

    fn tests_in_order(&self, candidate: &Candidate, tallies: &[Tally]) -> Vec<usize> {
        let mut tests = if self.settings.uses(Saving::TestSelection) {
            // A failing test that the edit does not reach will still fail, so it must have its say.
            let failing = (0..tallies.len()).filter(|&test| self.spectrum.tests[test].verdict.is_failure());
            let mut tests: Vec<_> = candidate.site.tests.iter().copied().chain(failing).collect();
            tests.sort_unstable();
            tests.dedup();
            tests
        } else {
            (0..tallies.len()).collect()
        };
        tests.retain(|&test| !tallies[test].unreliable);
        if self.settings.uses(Saving::TestOrder) {
            let ties = |test: usize| {
                (Reverse(tallies[test].failures), tallies[test].passes, !self.spectrum.tests[test].verdict.is_failure())
            };
            tests.sort_by(|&a, &b| {
                tallies[b].failure_rate().total_cmp(&tallies[a].failure_rate()).then(ties(a).cmp(&ties(b)))
            });
        }
        tests
    }

    /// A survivor is seen through even if the budget ends meanwhile.
    fn confirm(&self, candidate: &Candidate, counts: &mut Counts, runner: &mut Runner) -> Result<bool> {
        let deadline = runner.deadline.take();
        let validated = validate(&candidate.patch(self.project), self.project, self.spectrum, runner)?;
        runner.deadline = deadline;
        counts.compilations += 1;
        counts.test_runs += validated.test_runs;
        Ok(validated.validity == Validity::Plausible)
    }
}
