//! A search in progress: its trials and checks, and what they have shown.
//!
//! Each trial starts from the tallies that its round began with. So the patch and the counts are the same on any number
//! of threads, and a trial can be memoised, which is all that resuming takes.

use std::time::{Duration, Instant};

use eapr_assess::Ranker;
use eapr_base::{Error, Hash, Memo, Result, Unkeyed, map_in_order};
use eapr_jvm::Counts;

use super::candidate::Candidate;
use super::engine::RepairTask;
use super::finalists::{Check, CompilesAlone, Finalist, Passed};
use super::screen::{Outcome, TestTally};
use super::settings::SearchSettings;
use super::survey::{Outlook, Survey};
use super::synthesis::Condition;
use super::trial::{FirstClasses, Subject, Trial};

/// A class loader takes about a second to warm up on a large project, so a trial must hold many candidates.
const LEAST_TRIAL: usize = 1024;
const TRIALS_A_ROUND: usize = 4;
pub const LARGEST_ROUND: usize = 2 * LEAST_TRIAL * TRIALS_A_ROUND;
/// The odds beyond which the ranker has no more say.
const BEST_ODDS: f64 = 3.0;
/// What the final check is taken to need, beside the times of its tests.
const CHECK_MILLIS: u64 = 2000;
const MILLIS_A_TEST: u64 = 2;

pub struct Rounds<'a> {
    task: &'a RepairTask<'a>,
    settings: &'a SearchSettings,
    subject: Subject<'a>,
    first_classes: Vec<String>,
    tallies: Vec<TestTally>,
    ranker: Option<Ranker<'a>>,
    /// Best first.
    pub finalists: Vec<Finalist>,
    pub counts: Counts,
    /// Candidates whose verdicts came from an earlier run.
    pub reused: usize,
    /// Whether time ran out for some that were drawn.
    pub has_untried: bool,
}

impl<'a> Rounds<'a> {
    pub fn new(task: &'a RepairTask<'a>, settings: &'a SearchSettings) -> Result<Self> {
        let subject = Subject {
            project: task.project,
            spectrum_hash: Hash::of(task.spectrum),
            without: &settings.without,
            spectrum: Unkeyed(task.spectrum),
            deadline: Unkeyed(task.deadline()),
        };
        let tallies = task.spectrum.tests.iter().map(TestTally::of_first_run).collect();
        let (first_classes, ranker, finalists, counts, reused, has_untried) = Default::default();
        let rounds =
            Self { task, settings, subject, first_classes, tallies, ranker, finalists, counts, reused, has_untried };
        Ok(Self { first_classes: rounds.recall(&FirstClasses(subject), subject)?.0, ..rounds })
    }

    /// When to try no more candidates: once there is a finalist, early enough to check the best.
    pub fn last_call(&self) -> Option<Instant> {
        let (deadline, limit) = self.task.deadline().zip(self.task.limit)?;
        let millis = self.task.spectrum.tests.iter().map(|run| run.millis + MILLIS_A_TEST).sum::<u64>() + CHECK_MILLIS;
        let reserve = Duration::from_millis(millis).min(limit / 2);
        Some(if self.settings.cuts_final_check && !self.finalists.is_empty() { deadline - reserve } else { deadline })
    }

    /// The weight that a candidate needs for any hope of a place among the patches wanted.
    pub fn floor(&self) -> Option<f64> {
        self.finalists.get(self.settings.patches - 1).map(|last| last.merit / BEST_ODDS)
    }

    /// Screens `drawn`, and gives the outcome of each that there was time for.
    pub fn play(&mut self, drawn: &[Candidate]) -> Result<Vec<Option<Outcome>>> {
        let (subject, before) = (Subject { deadline: Unkeyed(self.last_call()), ..self.subject }, self.tallies.clone());
        let parts: Vec<_> = drawn.chunks(LEAST_TRIAL.max(drawn.len().div_ceil(TRIALS_A_ROUND))).collect();
        let trials = map_in_order(&parts, self.task.jobs, |_, candidates| {
            let trial = Trial { subject, candidates, tallies: &before, first_classes: &self.first_classes };
            let tried = self.recall(&trial, subject)?;
            (self.task.progress)(tried.0.counts.candidates);
            Ok::<_, Error>(tried)
        })?;
        let mut outcomes = Vec::new();
        for (trial, is_reused) in trials {
            let tallies = self.tallies.iter_mut().zip(&before).zip(&trial.tallies);
            tallies.for_each(|((tally, before), after)| tally.absorb(before, after));
            self.counts.add(&trial.counts);
            self.reused += if is_reused { trial.counts.candidates } else { 0 };
            outcomes.extend(trial.outcomes);
        }
        for (candidate, outcome) in drawn.iter().zip(&outcomes) {
            let Some(Outcome::Survives { has_met_all }) = *outcome else { continue };
            let ranker = self.ranker.get_or_insert_with(|| Ranker::of_project(subject.project));
            let chance = ranker.judge(&candidate.patch(subject.project));
            let merit = candidate.weight() * chance.as_ref().map_or(1.0, |chance| chance.odds().min(BEST_ODDS));
            let passed = if has_met_all { Passed::ItsTests } else { Passed::SomeTests };
            self.finalists.push(Finalist {
                candidate: candidate.clone(),
                chance,
                merit,
                has_compiled_alone: false,
                passed,
            });
        }
        self.has_untried |= outcomes.contains(&None);
        self.finalists.sort_by(|a, b| b.merit.total_cmp(&a.merit));
        Ok(outcomes)
    }

    /// The conditions that the values at each of `sites` suggest.
    pub fn survey(&mut self, sites: &[(usize, Outlook)]) -> Result<Vec<Vec<Condition>>> {
        let subject = Subject { deadline: Unkeyed(self.last_call()), ..self.subject };
        let results =
            map_in_order(sites, self.task.jobs, |_, (_, outlook)| self.recall(&Survey { subject, outlook }, subject))?;
        results.iter().for_each(|(result, _)| self.counts.add(&result.counts));
        Ok(results.into_iter().map(|(result, _)| result.conditions).collect())
    }

    /// Checks the best finalists until as many as are wanted have passed their own tests, or with `is_final` the suite.
    pub fn check_leaders(&mut self, is_final: bool) -> Result<()> {
        let is_cut = self.settings.cuts_final_check || !is_final;
        let subject = Subject { deadline: Unkeyed(self.subject.deadline.0.filter(|_| is_cut)), ..self.subject };
        let mut place = 0;
        while let Some(Finalist { candidate, passed, has_compiled_alone, .. }) =
            self.finalists[..].get(place).filter(|_| place < self.settings.patches)
        {
            if !has_compiled_alone {
                self.counts.compilations += 1;
                match self.recall(&CompilesAlone(subject, candidate), subject)?.0 {
                    true => self.finalists[place].has_compiled_alone = true,
                    false => _ = self.finalists.remove(place),
                }
                continue;
            }
            let is_done = match passed {
                Passed::SomeTests => false,
                Passed::ItsTests => !is_final,
                Passed::Suite(_) => true,
            };
            // With no budget of its own, the final check goes on only until it has one patch.
            if is_done || subject.is_late() || place > 0 && self.subject.is_late() {
                place += 1;
                continue;
            }
            let (checked, _) = self.recall(&Check { subject, candidate, passed, tallies: &self.tallies }, subject)?;
            subject.project.unsteady(&checked.unsteady);
            self.counts.add(&checked.counts);
            self.tallies = checked.tallies;
            let is_refused = matches!(checked.passed, Some(Passed::Suite(_)))
                && !self.task.is_verified(&candidate.patch(subject.project))?;
            match checked.passed.filter(|_| !is_refused) {
                Some(Passed::ItsTests) if subject.is_late() => {}
                Some(passed) => self.finalists[place].passed = passed,
                None => _ = self.finalists.remove(place),
            }
        }
        Ok(())
    }

    /// The result, and whether it came from the store.
    fn recall<M: Memo<Error = Error>>(&self, work: &M, subject: Subject) -> Result<(M::Output, bool)> {
        let store = self.settings.resumes.then(|| (self.task.store, work.key()));
        if let Some(known) = store.and_then(|(store, key)| store.get(key)) {
            return Ok((known, true));
        }
        let result = work.compute()?;
        if let Some((store, key)) = store.filter(|_| !subject.is_late()) {
            store.put(key, &result);
        }
        Ok((result, false))
    }
}
