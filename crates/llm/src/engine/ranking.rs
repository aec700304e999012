//! The order in which a person should read the plausible patches.

use eapr_assess::{Assessment, Assessor, Patch};
use eapr_base::error::Result;

use super::Task;
use super::session::Session;

#[derive(Clone)]
pub struct Ranked {
    pub patch: Patch,
    /// `given`, `plain` or `specified`.
    pub origin: &'static str,
    pub generated_tests_passed: Option<usize>,
    /// `None` if it is the only patch.
    pub assessment: Option<Assessment>,
}

impl Session<'_> {
    pub fn ranked(&mut self) -> Result<Vec<Ranked>> {
        let mut ranked = Vec::new();
        for plausible in std::mem::take(&mut self.trials.plausible) {
            let origin = match (plausible.written, plausible.with_specification) {
                (None, _) => "given",
                (Some(_), false) => "plain",
                (Some(_), true) => "specified",
            };
            ranked.push(Ranked {
                generated_tests_passed: self.generated_tests_passed(&plausible.patch)?,
                patch: plausible.patch,
                origin,
                assessment: None,
            });
        }
        if ranked.len() > 1 {
            let Task { project, spectrum, store, .. } = self.task;
            let patches: Vec<_> = ranked.iter().map(|ranked| ranked.patch.clone()).collect();
            let assessments =
                Assessor::default().assess(&patches, project, spectrum, &eapr_assess::Settings::default(), store)?;
            let assessed = |at: usize| Ranked { assessment: Some(assessments[at].clone()), ..ranked[at].clone() };
            ranked = eapr_assess::rank(&assessments).into_iter().map(assessed).collect();
        }
        ranked.sort_by_key(|ranked| std::cmp::Reverse(ranked.generated_tests_passed));
        Ok(ranked)
    }
}
