//! Trying a candidate, once: it must stay in its place, compile, pass the tests that reach it, and then the suite.

use eapr_base::Result;
use eapr_java::lexer::canonical;
use eapr_jvm::{Allowance, Build, Patch, Rejection, TestRun};

use super::session::Session;
use super::site::RewriteSite;
use super::state::{Outcome, Plausible};
use super::{prompts, reading};
use crate::code::MethodId;

const NO_NEW_CLASS: &str = "A patch may not declare a top-level class.";

impl Session<'_> {
    pub fn try_code(&mut self, site: &RewriteSite, code: &str, with_specification: bool) -> Result<Outcome> {
        let (before, after) = site.surroundings(self.index);
        let key = |code: &str| (site.method.file, canonical(&format!("{before}{code}\n{after}")));
        let unchanged = || Outcome::Unusable("That is the same as the buggy code.".into());
        self.trials.outcomes.entry(key(site.old(self.index))).or_insert_with(unchanged);
        if let Some(outcome) = self.trials.outcomes.get(&key(code)) {
            self.validator.counts.duplicates += 1;
            return Ok(outcome.clone());
        }
        let patch = site.patch(self.index, code);
        let outcome = if reading::starts_a_program(code, self.index.documented(site.method)) {
            Outcome::Unusable("A patch may not start another program.".into())
        } else {
            self.try_rewrite(&patch, site.method)?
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
    pub fn take_given_patch(&mut self, patch: &Patch) -> Result<bool> {
        let validity = self.validator.validate(patch)?;
        match self.outcome(patch, validity) {
            Outcome::Plausible => {
                self.note("the given patch passes the tests");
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

    fn try_rewrite(&mut self, patch: &Patch, method: MethodId) -> Result<Outcome> {
        let validity = match self.validator.compile(patch)? {
            Ok(build) if !self.stays_in_its_file(&build, method.file) => {
                return Ok(Outcome::Unusable(NO_NEW_CLASS.into()));
            }
            Ok(build) => match self.screen(patch, &build, method)? {
                Some(outcome) => return Ok(outcome),
                None => self.validator.confirm(patch)?,
            },
            Err(rejection) => Err(rejection),
        };
        Ok(self.outcome(patch, validity))
    }

    fn outcome(&mut self, patch: &Patch, validity: Result<(), Rejection>) -> Outcome {
        match validity {
            Ok(()) => Outcome::Plausible,
            Err(Rejection::DoesNotCompile(errors)) => Outcome::Unusable(prompts::compiler_errors(&errors)),
            Err(Rejection::ReplacesTest(_)) => Outcome::Unusable(NO_NEW_CLASS.into()),
            Err(Rejection::Fails { test, reason }) => {
                self.keep_if_closest(usize::MAX, patch);
                Outcome::Fails(format!("The test {test} fails: {}", prompts::repeatable(&reason, self.task.project)))
            }
        }
    }

    /// The model was asked for one method, so a new top-level class means that it lost its place.
    fn stays_in_its_file(&self, build: &Build, file: usize) -> bool {
        let is_own = |class: &str| self.task.project.file_of(class) == Some(file);
        let is_inside_own = |class: &str| class.match_indices('$').any(|(at, _)| is_own(&class[..at]));
        build.classes.keys().all(|class| is_own(class) || is_inside_own(class))
    }

    /// Runs the failing tests, then the others that reach the method. `None` if they all pass.
    fn screen(&mut self, patch: &Patch, build: &Build, method: MethodId) -> Result<Option<Outcome>> {
        let passing = self.tests_of(method).into_iter().filter(|run| !run.verdict.is_failure());
        let tests: Vec<_> = self.task.spectrum.failing().chain(passing).collect();
        let runs = self.validator.screen(build, tests.iter().copied(), Allowance::Rewrite, true)?;
        let Some(failed) = runs.iter().find(|run| run.verdict.is_failure()) else { return Ok(None) };
        let reached = tests.iter().position(|before| before.test == failed.test).map_or(0, |place| place + 1);
        if self.validator.is_false_alarm(&eapr_jvm::Build::default(), &tests[..reached], Allowance::Rewrite)? {
            return Ok(None);
        }
        self.keep_if_closest(runs.len() - 1, patch);
        let reason = prompts::reason(failed, self.task.project);
        let is_as_before =
            |before: &TestRun| before.test == failed.test && prompts::reason(before, self.task.project) == reason;
        let verb = if self.task.spectrum.failing().any(is_as_before) { "still fails" } else { "fails" };
        Ok(Some(Outcome::Fails(format!("The test {} {verb}: {reason}", failed.test))))
    }

    fn keep_if_closest(&mut self, passed: usize, patch: &Patch) {
        if self.trials.closest.as_ref().is_none_or(|(most, _)| passed > *most) {
            self.trials.closest = Some((passed, patch.clone()));
        }
    }
}
