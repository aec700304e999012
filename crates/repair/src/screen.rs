//! Testing one candidate against the tests likeliest to reject it, and learning which those are.

use std::cmp::Reverse;

use eapr_base::Result;
use eapr_jvm::{Allowance, Build, TestRun, Validator};
use serde::{Deserialize, Serialize};

use super::candidate::Candidate;
use super::settings::{Saving, Savings};

/// How one test has judged the candidates so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TestTally {
    passes: u64,
    failures: u64,
    /// It also rejects the buggy program that it once passed, so only the whole suite may use it.
    unreliable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Outcome {
    DoesNotCompile,
    /// A failing test fails just as it did.
    SameFailure,
    OtherFailure,
    /// The failing tests pass, and another fails.
    BreaksATest,
    /// It passes the tests that it met, which may not be all that run its site.
    Survives {
        has_met_all: bool,
    },
}

/// The most that a candidate meets of the passing tests.
#[derive(Clone, Copy)]
pub struct Depth {
    pub tests: usize,
    pub steps: u64,
}

pub struct Screen<'v, 'a> {
    pub validator: &'v mut Validator<'a>,
    pub tallies: Vec<TestTally>,
    pub without: &'v Savings,
}

/// The buggy program, built as a candidate is, and how its failing tests end there.
#[derive(Default)]
pub struct Control {
    pub build: Build,
    pub runs: Vec<TestRun>,
}

impl TestTally {
    pub fn of_first_run(run: &TestRun) -> Self {
        let failed = run.verdict.is_failure();
        Self { passes: (!failed).into(), failures: failed.into(), unreliable: false }
    }

    fn failure_rate(&self) -> f64 {
        self.failures as f64 / (self.passes + self.failures).max(1) as f64
    }

    /// Adds what a trial learnt, which started from `before`.
    pub fn absorb(&mut self, before: &Self, after: &Self) {
        self.passes += after.passes - before.passes;
        self.failures += after.failures - before.failures;
        self.unreliable |= after.unreliable;
    }
}

impl Outcome {
    pub fn mends_failing_tests(self) -> bool {
        matches!(self, Self::BreaksATest | Self::Survives { .. })
    }
}

impl Depth {
    pub const WHOLE: Self = Self { tests: usize::MAX, steps: u64::MAX };
}

impl Screen<'_, '_> {
    /// It means nothing if the runner is late by then.
    pub fn outcome(
        &mut self,
        candidate: &Candidate,
        build: &Build,
        control: &Control,
        depth: Depth,
    ) -> Result<Outcome> {
        let all = &self.validator.spectrum.tests;
        // Most candidates fall to a failing test, so the passing ones are listed only after those.
        let is_staged = !self.without.contains(&Saving::TestOrder);
        let first = match is_staged {
            true => self.sorted((0..all.len()).filter(|&test| all[test].verdict.is_failure())),
            false => self.relevant(candidate).collect(),
        };
        let (mut failure, mut has_met_all) = (self.first_failure(first, build, &control.build)?, true);
        if is_staged && (failure.is_none() || self.without.contains(&Saving::EarlyStop)) {
            let mut passing = self.sorted(self.relevant(candidate).filter(|&test| !all[test].verdict.is_failure()));
            let spent = passing.iter().scan(0, |steps, &test| Some(std::mem::replace(steps, *steps + all[test].steps)));
            let allowed = spent.take(depth.tests).take_while(|&steps| steps < depth.steps).count();
            has_met_all = allowed == passing.len();
            passing.truncate(allowed);
            failure = failure.or(self.first_failure(passing, build, &control.build)?);
        }
        Ok(match failure {
            None => Outcome::Survives { has_met_all },
            Some((test, _)) if !all[test].verdict.is_failure() => Outcome::BreaksATest,
            Some((test, run)) if control.runs.iter().chain([&all[test]]).any(|before| run.ends_as(before)) => {
                Outcome::SameFailure
            }
            Some(_) => Outcome::OtherFailure,
        })
    }

    /// A failing test that the edit does not reach will still fail, so it must have its say.
    fn relevant<'s>(&'s self, candidate: &'s Candidate) -> impl Iterator<Item = usize> + 's {
        let (all, selects) = (&self.validator.spectrum.tests, !self.without.contains(&Saving::TestSelection));
        let reaches = |test: usize| candidate.sites().any(|site| site.tests.binary_search(&test).is_ok());
        (0..all.len()).filter(move |&test| !selects || all[test].verdict.is_failure() || reaches(test))
    }

    fn sorted(&self, tests: impl Iterator<Item = usize>) -> Vec<usize> {
        let (spectrum, mut tests) = (self.validator.spectrum, Vec::from_iter(tests));
        let suspects: Vec<_> = spectrum.failing().map(|run| &run.test.holder).collect();
        tests.sort_by_cached_key(|&test| {
            let (tally, is_near) = (self.tallies[test], suspects.contains(&&spectrum.tests[test].test.holder));
            (Reverse(tally.failure_rate().to_bits()), Reverse(tally.failures), !is_near, tally.passes)
        });
        tests
    }

    fn first_failure(
        &mut self,
        mut tests: Vec<usize>,
        build: &Build,
        buggy: &Build,
    ) -> Result<Option<(usize, TestRun)>> {
        let (all, stops_early) = (&self.validator.spectrum.tests, !self.without.contains(&Saving::EarlyStop));
        loop {
            tests.retain(|&test| !self.tallies[test].unreliable);
            let (mut failure, mut place) = (None, 0);
            let in_order = tests.iter().map(|&test| &all[test]);
            for run in self.validator.screen(build, in_order, Allowance::OneEdit, stops_early)? {
                // A class that stands in for its tests reports them under their own names.
                place += tests[place..].iter().position(|&test| all[test].test == run.test).unwrap_or(0);
                let tally = &mut self.tallies[tests[place]];
                *if run.verdict.is_failure() { &mut tally.failures } else { &mut tally.passes } += 1;
                failure = failure.or(run.verdict.is_failure().then_some((place, run)));
            }
            let Some((place, run)) = failure else { return Ok(None) };
            // The first time that a passing test rejects a candidate, make sure that the edit is why.
            let (test, ran) = (tests[place], Vec::from_iter(tests[..=place].iter().map(|&test| &all[test])));
            if self.tallies[test].failures > 1 || !self.validator.is_false_alarm(buggy, &ran, Allowance::OneEdit)? {
                return Ok(Some((test, run)));
            }
            self.tallies[test].unreliable = true;
        }
    }
}
