//! The order in which a person should read the plausible patches.

use super::session::Session;
use crate::assess::Patch;
use crate::error::Result;

pub struct Ranked {
    pub patch: Patch,
    /// `given`, `plain` or `specified`.
    pub origin: &'static str,
    pub generated_tests_passed: Option<usize>,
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
            });
        }
        ranked.sort_by_key(|ranked| std::cmp::Reverse(ranked.generated_tests_passed));
        Ok(ranked)
    }
}
