//! Checks of the search's shortcuts, on samples: its equivalences, and its kept class loaders.

use std::collections::BTreeMap;

use eapr_base::{Result, map_in_order};
use eapr_jvm::{Allowance, Build, Validator};
use serde::Serialize;

use super::candidate::Candidate;
use super::engine::RepairTask;
use super::equivalence::{Representative, Skipped};
use super::sample::Sample;
use super::screen::Outcome;
use super::settings::Saving;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Audit {
    /// Skipped candidates that were tested after all, and how many got their representative's verdicts.
    checked: Skipped,
    agreed: Skipped,
    /// Tested candidates that were compiled alone and tested in a new JVM, and how many fared as before.
    checked_afresh: usize,
    agreed_afresh: usize,
}

impl Audit {
    pub fn run(
        skipped: &BTreeMap<Saving, Sample<Representative>>,
        tested: &Sample<Outcome>,
        task: &RepairTask,
    ) -> Result<Self> {
        let mut audit = Self::default();
        for (&saving, sample) in skipped {
            for (candidate, representative) in sample.members.values() {
                let Some(verdicts) = all_verdicts(Some(candidate), task)? else { continue };
                audit.checked.add(saving);
                if all_verdicts(representative.as_deref(), task)? == Some(verdicts) {
                    audit.agreed.add(saving);
                }
            }
        }
        let tested: Vec<_> = tested.members.values().collect();
        let agrees =
            map_in_order(&tested, task.jobs, |_, (candidate, outcome)| agrees_afresh(candidate, *outcome, task))?;
        Ok(Self { checked_afresh: agrees.len(), agreed_afresh: agrees.iter().filter(|&&it| it).count(), ..audit })
    }

    pub fn describe(&self) -> [String; 2] {
        let Self { checked, agreed, checked_afresh, agreed_afresh } = self;
        [
            format!(
                "audit: {} of {} skipped candidates got their representative's verdicts",
                agreed.total(),
                checked.total()
            ),
            format!("audit: {agreed_afresh} of {checked_afresh} tested candidates fared the same in a new JVM"),
        ]
    }
}

/// Which tests fail, of them all. `None` if it does not compile.
fn all_verdicts(candidate: Option<&Candidate>, task: &RepairTask) -> Result<Option<Vec<bool>>> {
    let mut validator = Validator::new(task.project, task.spectrum);
    let build = match candidate {
        Some(candidate) => validator.compile(&candidate.patch(task.project))?.ok(),
        None => Some(Build::default()),
    };
    let runs =
        build.map(|build| validator.screen(&build, &task.spectrum.tests, Allowance::OneEdit, false)).transpose()?;
    Ok(runs.map(|runs| runs.iter().map(|run| run.verdict.is_failure()).collect()))
}

/// On whether it compiles, whether it passes the failing tests, and whether it passes the others that it met.
fn agrees_afresh(candidate: &Candidate, outcome: Outcome, task: &RepairTask) -> Result<bool> {
    let mut validator = Validator::new(task.project, task.spectrum);
    let Ok(build) = validator.compile(&candidate.patch(task.project))? else {
        return Ok(outcome == Outcome::DoesNotCompile);
    };
    let mut passes = |tests: Vec<_>| {
        validator.runner.end_testers();
        let runs = validator.screen(&build, tests, Allowance::OneEdit, true);
        runs.map(|runs| runs.iter().all(|run| !run.verdict.is_failure()))
    };
    let others = candidate.sites().flat_map(|site| &site.tests).map(|&test| &task.spectrum.tests[test]);
    let mends = passes(task.spectrum.failing().collect())?;
    Ok(match outcome {
        Outcome::DoesNotCompile => false,
        Outcome::SameFailure | Outcome::OtherFailure => !mends,
        Outcome::BreaksATest => mends && !passes(others.collect())?,
        Outcome::Survives { has_met_all } => mends && (!has_met_all || passes(others.collect())?),
    })
}
