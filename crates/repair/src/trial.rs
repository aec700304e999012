//! Testing a run of candidates from one file, each against the tests likeliest to reject it first.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::time::Instant;

use eapr_base::{Error, Hash, Memo, Result, Unkeyed};
use eapr_jvm::{Allowance, Build, Counts, Project, Spectrum, TestId, TestRun, Validator};
use serde::{Deserialize, Serialize};

use super::batch;
use super::candidate::Candidate;
use super::settings::Saving;

/// How one test has judged the candidates so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TestTally {
    passes: u64,
    failures: u64,
    /// It also rejects the buggy program that it once passed, so only the whole suite may use it.
    unreliable: bool,
}

impl TestTally {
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
pub struct TrialResult {
    /// Indexes of the candidates that pass the whole suite.
    pub plausible: Vec<usize>,
    pub tallies: Vec<TestTally>,
    pub counts: Counts,
    /// The tests that had proved flaky by its end.
    pub unsteady: Vec<TestId>,
    /// False if the budget ran out first.
    pub complete: bool,
}

#[derive(Serialize)]
pub struct TrialInputs<'a> {
    pub project: &'a Project,
    /// Taken once for the whole search, since a spectrum can be large.
    pub spectrum_hash: Hash,
    pub without: &'a BTreeSet<Saving>,
    pub candidates: &'a [Candidate],
    pub tallies: &'a [TestTally],
    /// It stops once this many candidates are plausible.
    pub wanted: usize,
    pub spectrum: Unkeyed<&'a Spectrum>,
    /// A trial that either of these cuts short is not `complete`, and must not be stored.
    pub deadline: Unkeyed<Option<Instant>>,
    pub is_needless: Unkeyed<&'a dyn Fn() -> bool>,
}

impl Memo for TrialInputs<'_> {
    type Output = TrialResult;
    type Error = Error;
    const NAME: &'static str = "trial";
    const CODE: &'static str = env!("EAPR_CODE");

    fn compute(&self) -> Result<TrialResult> {
        let mut validator = Validator::new(self.project, self.spectrum.0);
        validator.runner.deadline = self.deadline.0;
        let (mut plausible, mut tallies) = (Vec::new(), self.tallies.to_vec());
        let (mut builds, mut is_cut_short) = (batch::compile(self.candidates, &mut validator)?, false);
        for (index, candidate) in self.candidates.iter().enumerate() {
            if validator.runner.is_late() || self.is_needless.0() {
                is_cut_short = true;
                break;
            }
            let build = if batch::can_share(candidate) {
                validator.counts.add_candidate(builds.contains_key(&index));
                builds.remove(&index)
            } else {
                validator.compile(&candidate.patch(self.project))?.ok()
            };
            if let Some(build) = build
                && self.survives(candidate, &build, &mut tallies, &mut validator)?
                && validator.confirm(&candidate.patch(self.project))?.is_ok()
            {
                plausible.push(index);
                if plausible.len() == self.wanted {
                    break;
                }
            }
        }
        Ok(TrialResult {
            plausible,
            tallies,
            counts: validator.counts,
            unsteady: self.project.unsteady(&[]),
            complete: !is_cut_short && !validator.runner.is_late(),
        })
    }
}

impl TrialInputs<'_> {
    fn survives(
        &self,
        candidate: &Candidate,
        build: &Build,
        tallies: &mut [TestTally],
        validator: &mut Validator,
    ) -> Result<bool> {
        let (before, stops_early) = (&validator.spectrum.tests, !self.without.contains(&Saving::EarlyStop));
        loop {
            let tests = self.tests_in_order(candidate, tallies);
            let (mut rejected_by, mut place) = (None, 0);
            for run in
                validator.screen(build, tests.iter().map(|&test| &before[test]), Allowance::OneEdit, stops_early)?
            {
                // A class that stands in for its tests reports them under their own names.
                place += tests[place..].iter().position(|&test| before[test].test == run.test).unwrap_or(0);
                let tally = &mut tallies[tests[place]];
                *if run.verdict.is_failure() { &mut tally.failures } else { &mut tally.passes } += 1;
                rejected_by = rejected_by.or(run.verdict.is_failure().then_some(tests[place]));
            }
            let Some(test) = rejected_by else { return Ok(!validator.runner.is_late()) };
            // The first time that a passing test rejects a candidate, make sure that the edit is why.
            let earlier = tests.iter().take_while(|&&other| other != test);
            let ran: Vec<_> = earlier.chain([&test]).map(|&test| &before[test]).collect();
            if tallies[test].failures > 1 || !validator.is_false_alarm(&ran, Allowance::OneEdit)? {
                return Ok(false);
            }
            tallies[test].unreliable = true;
        }
    }

    fn tests_in_order(&self, candidate: &Candidate, tallies: &[TestTally]) -> Vec<usize> {
        let mut tests = if !self.without.contains(&Saving::TestSelection) {
            // A failing test that the edit does not reach will still fail, so it must have its say.
            let failing = (0..tallies.len()).filter(|&test| self.spectrum.0.tests[test].verdict.is_failure());
            let mut tests: Vec<_> = candidate.site.tests.iter().copied().chain(failing).collect();
            tests.sort_unstable();
            tests.dedup();
            tests
        } else {
            (0..tallies.len()).collect()
        };
        tests.retain(|&test| !tallies[test].unreliable);
        if !self.without.contains(&Saving::TestOrder) {
            let ties = |test: usize| {
                (
                    Reverse(tallies[test].failures),
                    tallies[test].passes,
                    !self.spectrum.0.tests[test].verdict.is_failure(),
                )
            };
            tests.sort_by(|&a, &b| {
                tallies[b].failure_rate().total_cmp(&tallies[a].failure_rate()).then(ties(a).cmp(&ties(b)))
            });
        }
        tests
    }
}
