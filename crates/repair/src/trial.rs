//! Screening a run of candidates, as many as can in one class loader.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use eapr_base::{Error, Hash, Memo, Result, Unkeyed};
use eapr_jvm::{Allowance, Build, Counts, Project, Spectrum, TestRun, Validator};
use serde::{Deserialize, Serialize};

use super::batch::{Batch, Batches};
use super::candidate::Candidate;
use super::screen::{Control, Depth, Outcome, Screen, TestTally};
use super::settings::{Saving, Savings};

/// Only the best survivors need to meet every test, and they do so later.
const USUAL_DEPTH: Depth = Depth { tests: 200, steps: 20_000_000 };
/// For a site that has this many survivors in the trial already.
const CROWD: usize = 3;
const CROWDED_DEPTH: Depth = Depth { tests: 10, steps: 1_000_000 };

/// What all trials of a search share.
#[derive(Clone, Copy, Serialize)]
pub struct Subject<'a> {
    pub project: &'a Project,
    /// Taken once for the whole search, since a spectrum can be large.
    pub spectrum_hash: Hash,
    pub without: &'a Savings,
    pub spectrum: Unkeyed<&'a Spectrum>,
    /// What it cuts short must not be stored.
    pub deadline: Unkeyed<Option<Instant>>,
}

#[derive(Serialize, Deserialize)]
pub struct TrialResult {
    /// `None` for a candidate that the budget left no time for.
    pub outcomes: Vec<Option<Outcome>>,
    pub tallies: Vec<TestTally>,
    pub counts: Counts,
}

#[derive(Serialize)]
pub struct Trial<'a> {
    pub subject: Subject<'a>,
    pub candidates: &'a [Candidate],
    pub tallies: &'a [TestTally],
    pub first_classes: &'a [String],
}

/// The classes that a kept loader initialises before any test.
#[derive(Serialize)]
pub struct FirstClasses<'a>(pub Subject<'a>);

impl<'a> Subject<'a> {
    pub fn validator(&self) -> Validator<'a> {
        let mut validator = Validator::new(self.project, self.spectrum.0);
        validator.runner.deadline = self.deadline.0;
        validator
    }

    pub fn is_late(&self) -> bool {
        self.deadline.0.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

impl Memo for FirstClasses<'_> {
    type Output = Vec<String>;
    type Error = Error;
    const NAME: &'static str = "first classes";
    const CODE: &'static str = env!("EAPR_CODE");

    fn compute(&self) -> Result<Vec<String>> {
        self.0.validator().classes_met()
    }
}

impl Memo for Trial<'_> {
    type Output = TrialResult;
    type Error = Error;
    const NAME: &'static str = "trial";
    const CODE: &'static str = env!("EAPR_CODE");

    fn compute(&self) -> Result<TrialResult> {
        let (Subject { project, without, .. }, validator) = (self.subject, &mut self.subject.validator());
        validator.runner.cuts_compiling = true;
        let Batches { shared, mut alone } = match without.contains(&Saving::KeptLoader) {
            true => Batches { alone: (0..self.candidates.len()).collect(), ..Batches::default() },
            false => Batches::compile(self.candidates, self.first_classes, validator)?,
        };
        let mut outcomes = vec![(!self.subject.is_late()).then_some(Outcome::DoesNotCompile); self.candidates.len()];
        shared.iter().flat_map(|batch| &batch.members).chain(&alone).for_each(|&number| outcomes[number] = None);
        let mut screen = Screen { validator, tallies: self.tallies.to_vec(), without };
        let mut survivors = HashMap::new();
        let mut judge = |screen: &mut Screen, candidate: &Candidate, build: &_, control: &_| {
            let crowd = survivors.entry(Arc::as_ptr(&candidate.site)).or_insert(0);
            let outcome =
                screen.outcome(candidate, build, control, if *crowd < CROWD { USUAL_DEPTH } else { CROWDED_DEPTH })?;
            *crowd += usize::from(matches!(outcome, Outcome::Survives { .. }));
            Ok::<_, Error>((!self.subject.is_late()).then_some(outcome))
        };
        for batch in shared {
            let Some(control) = control(&batch, screen.validator)? else {
                alone.extend(batch.members);
                continue;
            };
            for &number in batch.members.iter().take_while(|_| !self.subject.is_late()) {
                outcomes[number] = judge(
                    &mut screen,
                    &self.candidates[number],
                    &Build::of_copy(&batch.copies, Some(number)),
                    &control,
                )?;
            }
        }
        alone.sort_unstable();
        for &number in alone.iter().take_while(|_| !self.subject.is_late()) {
            let candidate = &self.candidates[number];
            outcomes[number] = match screen.validator.compile(&candidate.patch(project))? {
                Ok(build) => judge(&mut screen, candidate, &build, &Control::default())?,
                Err(_) => Some(Outcome::DoesNotCompile),
            };
        }
        let candidates = outcomes.iter().flatten().count();
        let not_compiling = outcomes.iter().filter(|&&outcome| outcome == Some(Outcome::DoesNotCompile)).count();
        let counts = Counts { candidates, not_compiling, ..screen.validator.counts };
        Ok(TrialResult { outcomes, tallies: screen.tallies, counts })
    }
}

/// `None` unless the failing tests fail in a kept class loader as they did at first, and then again.
fn control(batch: &Batch, validator: &mut Validator) -> Result<Option<Control>> {
    let (Validator { project, spectrum, counts, .. }, build) = (&*validator, Build::of_copy(&batch.copies, None));
    let (project, spectrum, counts) = (*project, *spectrum, *counts);
    // The copies move the lines of the main source, and a message may hold a time or an address.
    let place = |run: &TestRun| {
        let in_tests = |class: &str| project.file_of(class).is_some_and(|file| project.files[file].is_test);
        let mut frames = run.thrown.iter().flat_map(|thrown| &thrown.frames);
        let class = run.thrown.as_ref().map(|thrown| thrown.class.clone());
        (run.test.clone(), class, frames.find(|frame| in_tests(&frame.class)).map(|frame| frame.line))
    };
    let mut runs = Vec::new();
    for _ in 0..2 {
        runs = validator.screen(&build, spectrum.failing(), Allowance::OneEdit, false)?;
        // A test that is stopped has no place, and the limits are tighter here than at first.
        let is_alike = |first: &TestRun, run: &TestRun| {
            run.test == first.test
                && run.verdict.is_failure()
                && (run.thrown.is_none() || first.thrown.is_none() || place(run) == place(first))
        };
        if !spectrum.failing().all(|first| runs.iter().any(|run| is_alike(first, run))) {
            return Ok(None);
        }
    }
    validator.counts = counts;
    Ok(Some(Control { build, runs }))
}
