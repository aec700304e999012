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

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Audit {
    /// Skipped candidates that were tested after all, and how many got their representative's verdicts.
    checked: Skipped,
    agreed: Skipped,
    /// Tested candidates that were compiled alone and tested in a new JVM, and how many fared as before.
    checked_afresh: usize,
    agreed_afresh: usize,
    /// Each of the others, in a line.
    differed_afresh: Vec<String>,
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
        let differences = map_in_order(&tested, task.jobs, |_, (candidate, outcome)| {
            let (Candidate { site, edit, .. }, files) = (candidate, &task.project.files);
            let text = Vec::from_iter(edit.text.split_whitespace()).join(" ");
            let told = |why| format!("{}:{}: with `{text:.100}`, {why}", files[site.file].path, site.line);
            difference_afresh(candidate, *outcome, task).map(|why| why.map(told))
        })?;
        let differed_afresh = Vec::from_iter(differences.into_iter().flatten());
        Ok(Self {
            checked_afresh: tested.len(),
            agreed_afresh: tested.len() - differed_afresh.len(),
            differed_afresh,
            ..audit
        })
    }

    pub fn describe(&self) -> Vec<String> {
        let Self { checked, agreed, checked_afresh, agreed_afresh, differed_afresh } = self;
        let counts = [
            format!(
                "audit: {} of {} skipped candidates got their representative's verdicts",
                agreed.total(),
                checked.total()
            ),
            format!("audit: {agreed_afresh} of {checked_afresh} tested candidates fared the same in a new JVM"),
        ];
        counts.into_iter().chain(differed_afresh.iter().map(|line| format!("  {line}"))).collect()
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

/// In whether it compiles, whether it passes the failing tests, and whether it passes the others that it met.
fn difference_afresh(candidate: &Candidate, outcome: Outcome, task: &RepairTask) -> Result<Option<String>> {
    let mut validator = Validator::new(task.project, task.spectrum);
    let build = match validator.compile(&candidate.patch(task.project))? {
        Ok(build) => build,
        Err(rejection) => return Ok((outcome != Outcome::DoesNotCompile).then(|| format!("alone {rejection}"))),
    };
    let mut passes = |tests: Vec<_>| {
        validator.runner.end_testers();
        let runs = validator.screen(&build, tests, Allowance::OneEdit, true);
        runs.map(|runs| runs.iter().all(|run| !run.verdict.is_failure()))
    };
    let others = candidate.sites().flat_map(|site| &site.tests).map(|&test| &task.spectrum.tests[test]);
    let mends = passes(task.spectrum.failing().collect())?;
    let agrees = match outcome {
        Outcome::DoesNotCompile => false,
        Outcome::SameFailure | Outcome::OtherFailure => !mends,
        Outcome::BreaksATest => mends && !passes(others.collect())?,
        Outcome::Survives { has_met_all } => mends && (!has_met_all || passes(others.collect())?),
    };
    Ok((!agrees).then(|| {
        format!("the failing tests {} afresh, and its outcome was {outcome:?}", if mends { "pass" } else { "fail" })
    }))
}
