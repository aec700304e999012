//! Trying a candidate, once: it must stay in its place, compile, pass the tests that reach it, and then the suite.

use std::collections::HashMap;

use eapr_assess::{Patch, Validity, validate};
use eapr_base::error::Result;
use eapr_java::lexer::canonical;
use eapr_jvm::{Build, CompileError, Limits, Plan, Selection, TestRun, Verdict};
use serde::Serialize;

use super::session::Session;
use super::site::Site;
use super::{prompts, reading};
use crate::code::MethodId;

/// A wrong patch often loops for ever, so a test may take only this many times its steps on the bug.
const HEADROOM: u64 = 20;
const PASSING_STEPS: u64 = 2_000_000;
/// A failing test may have ended early.
const FAILING_STEPS: u64 = 50_000_000;

#[derive(Default)]
pub struct Trials {
    /// By the file and the tokens of the patched method.
    outcomes: HashMap<(usize, String), Outcome>,
    pub plausible: Vec<Plausible>,
    /// With the number of tests that it passed before one failed.
    pub closest: Option<(usize, Patch)>,
    /// What a person's patch was, and how it failed.
    pub given: Option<(String, String)>,
    pub counts: Counts,
}

pub struct Plausible {
    pub patch: Patch,
    /// Where the model wrote what. `None` for a person's patch.
    pub written: Option<(Site, String)>,
    pub with_specification: bool,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Counts {
    pub candidates: usize,
    /// Those that were the same as an earlier one or as the bug, and were not tried.
    pub duplicates: usize,
    pub not_compiling: usize,
    pub test_runs: usize,
}

/// A failure holds a sentence for the model.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Plausible,
    Fails(String),
    /// It changes nothing, does not compile or is not allowed.
    Unusable(String),
}

impl Session<'_> {
    pub fn try_code(&mut self, site: &Site, code: &str, with_specification: bool) -> Result<Outcome> {
        let (before, after) = site.surroundings(self.index);
        let key = |code: &str| (site.method.file, canonical(&format!("{before}{code}\n{after}")));
        let unchanged = || Outcome::Unusable("That is the same as the buggy code.".into());
        self.trials.outcomes.entry(key(site.old(self.index))).or_insert_with(unchanged);
        if let Some(outcome) = self.trials.outcomes.get(&key(code)) {
            self.trials.counts.duplicates += 1;
            return Ok(outcome.clone());
        }
        let patch = site.patch(self.index, code);
        let outcome = if reading::starts_a_program(code, self.index.documented(site.method)) {
            Outcome::Unusable("A patch may not start another program.".into())
        } else {
            self.try_patch(&patch, Some(site.method))?
        };
        if outcome == Outcome::Plausible {
            self.trials.plausible.push(Plausible {
                patch,
                written: Some((site.clone(), code.to_owned())),
                with_specification,
            });
        }
        self.trials.outcomes.insert(key(code), outcome.clone());
        Ok(outcome)
    }

    /// Whether a person's patch is plausible. One that is not is shown to the model as an earlier try.
    pub fn take_given_patch(&mut self) -> Result<bool> {
        let Some(patch) = &self.task.guidance.patch else { return Ok(false) };
        match self.try_patch(patch, None)? {
            Outcome::Plausible => {
                self.note("the given patch passes every test");
                self.trials.plausible.push(Plausible {
                    patch: patch.clone(),
                    written: None,
                    with_specification: false,
                });
            }
            Outcome::Fails(why) | Outcome::Unusable(why) => {
                self.note(format!("the model is shown the given patch, and this: {why}"));
                self.trials.given = Some((String::from_utf8_lossy(&patch.diff(self.task.project)).into_owned(), why));
            }
        }
        Ok(self.trials.given.is_none())
    }

    /// `within` is the method that the model rewrote.
    fn try_patch(&mut self, patch: &Patch, within: Option<MethodId>) -> Result<Outcome> {
        self.trials.counts.candidates += 1;
        if let Some(method) = within {
            let build = match self.runner.compile(&[(&patch.files[0].path, &patch.files[0].text)])? {
                Ok(build) => build,
                Err(errors) => return Ok(self.does_not_compile(&errors)),
            };
            if !self.stays_in_its_file(&build, method.file) {
                return Ok(Outcome::Unusable("A patch may not declare a top-level class.".into()));
            }
            if let Some(outcome) = self.screen(patch, &build, method)? {
                return Ok(outcome);
            }
        }
        let validated = validate(patch, self.task.project, self.task.spectrum, &mut self.runner)?;
        self.trials.counts.test_runs += validated.test_runs;
        Ok(match validated.validity {
            Validity::Plausible => Outcome::Plausible,
            Validity::DoesNotCompile(errors) => self.does_not_compile(&errors),
            Validity::Fails { test, reason } => {
                self.keep_if_closest(usize::MAX, patch);
                Outcome::Fails(format!("The test {test} fails: {}", prompts::repeatable(&reason, self.task.project)))
            }
        })
    }

    fn does_not_compile(&mut self, errors: &[CompileError]) -> Outcome {
        self.trials.counts.not_compiling += 1;
        Outcome::Unusable(prompts::compiler_errors(errors))
    }

    /// A new top-level class could stand in for a test, or for a class that a test imports.
    fn stays_in_its_file(&self, build: &Build, file: usize) -> bool {
        let is_own = |class: &str| self.task.project.file_of(class) == Some(file);
        let is_inside_own = |class: &str| class.match_indices('$').any(|(at, _)| is_own(&class[..at]));
        build.classes.keys().all(|class| is_own(class) || is_inside_own(class))
    }

    /// Runs the failing tests, then the others that reach the method. `None` if they all pass.
    fn screen(&mut self, patch: &Patch, build: &Build, method: MethodId) -> Result<Option<Outcome>> {
        let passing = self.tests_of(method).into_iter().filter(|run| !run.verdict.is_failure());
        let selections = self.task.spectrum.failing().chain(passing).map(|run| self.selection(run)).collect();
        let runs = self.runner.run(build, &Plan { selections, stop_at_failure: true, ..Plan::default() })?;
        self.trials.counts.test_runs += runs.len();
        let Some(failed) = runs.iter().find(|run| run.verdict.is_failure()) else { return Ok(None) };
        self.keep_if_closest(runs.len() - 1, patch);
        let reason = prompts::reason(failed, self.task.project);
        let is_as_before =
            |before: &TestRun| before.test == failed.test && prompts::reason(before, self.task.project) == reason;
        let verb = if self.task.spectrum.failing().any(is_as_before) { "still fails" } else { "fails" };
        Ok(Some(Outcome::Fails(format!("The test {} {verb}: {reason}", failed.test))))
    }

    fn selection(&self, before: &TestRun) -> Selection {
        let steps = match before.verdict {
            Verdict::TimedOut => FAILING_STEPS,
            Verdict::Passed => before.steps.saturating_mul(HEADROOM).max(PASSING_STEPS),
            _ => before.steps.saturating_mul(HEADROOM).max(FAILING_STEPS),
        };
        Selection { test: before.test.clone(), limits: Limits { steps, ..self.task.project.full_limits() } }
    }

    fn keep_if_closest(&mut self, passed: usize, patch: &Patch) {
        if self.trials.closest.as_ref().is_none_or(|(most, _)| passed > *most) {
            self.trials.closest = Some((passed, patch.clone()));
        }
    }
}
