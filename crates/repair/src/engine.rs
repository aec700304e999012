//! What every repair engine is given, and what it gives back.

use std::time::{Duration, Instant};

use eapr_assess::{Assessment, Assessor, Chance};
use eapr_base::{Result, Store};
use eapr_jvm::{Counts, Patch, Project, Spectrum};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::verifier::Verifier;

pub trait Engine: Sync {
    /// Every patch must have passed an [`eapr_jvm::Validator`]. An error means that the engine could not be tried.
    fn repair(&self, task: &RepairTask) -> Result<Repair>;
}

/// A bug that is ready to be repaired.
#[derive(Clone, Copy)]
pub struct RepairTask<'a> {
    pub bug: &'a str,
    pub project: &'a Project,
    pub spectrum: &'a Spectrum,
    pub store: &'a Store,
    pub jobs: usize,
    pub start: Instant,
    /// Counted from `start`.
    pub limit: Option<Duration>,
    /// An engine that can offer another patch in the place of a refused one asks it early.
    pub verifier: Option<&'a Verifier>,
    /// Hears of each step, in a sentence.
    pub note: &'a (dyn Fn(&str) + Sync),
    /// Hears how many more candidates were tried.
    pub progress: &'a (dyn Fn(usize) + Sync),
}

#[derive(Default)]
pub struct Repair {
    /// Best first.
    pub patches: Vec<PlausiblePatch>,
    pub stop: StopReason,
    pub counts: Counts,
    /// The tool's own time.
    pub seconds: f64,
    /// Of a language model's prompts and replies.
    pub tokens: Option<u64>,
    /// What the tool says that it cost.
    pub money: Option<f64>,
    /// A few words for the attempt's record.
    pub note: String,
    pub log: String,
    /// Lines that tell a person what was done.
    pub summary: Vec<String>,
    /// What a person is told if there is no patch.
    pub advice: &'static str,
    /// The engine's own fields of `--json`, as an object.
    pub details: Value,
    pub files: Vec<SideFile>,
}

#[derive(Clone)]
pub struct PlausiblePatch {
    pub patch: Patch,
    /// What follows the words "plausible patch".
    pub description: String,
    /// Its own fields of `--json`, as an object.
    pub details: Value,
    pub assessment: Option<Assessment>,
    /// That it is right, if the engine has asked.
    pub chance: Option<Chance>,
    /// How many tests the budget left no time for, in its final check.
    pub unchecked: usize,
}

impl PlausiblePatch {
    pub fn new(patch: Patch, description: String, details: Value) -> Self {
        Self { patch, description, details, assessment: None, chance: None, unchecked: 0 }
    }
}

/// A file that `--out` gets beside the patches.
pub struct SideFile {
    pub name: String,
    pub bytes: Vec<u8>,
    /// The option by which a person may give it back, edited.
    pub flag: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum StopReason {
    /// It found what was wanted, or had nothing left to try.
    #[default]
    Finished,
    OutOfTokens,
    /// Or out of candidates.
    OutOfTime,
    Crashed,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr, strum::VariantArray)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum AttemptStatus {
    Patched,
    NoPatch,
    Timeout,
    Error,
    /// The bug could not be built, which says nothing of the tool.
    NotTried,
}

impl<'a> RepairTask<'a> {
    /// It starts now, on one thread, with no limit and nobody listening.
    pub fn new(bug: &'a str, project: &'a Project, spectrum: &'a Spectrum, store: &'a Store) -> Self {
        Self {
            bug,
            project,
            spectrum,
            store,
            jobs: 1,
            start: Instant::now(),
            limit: None,
            verifier: None,
            note: &|_| {},
            progress: &|_| {},
        }
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.limit.map(|limit| self.start + limit)
    }

    pub fn is_verified(&self, patch: &Patch) -> Result<bool> {
        self.verifier.map_or(Ok(true), |verifier| verifier.accepts(patch, self.project, self.store, self.note))
    }

    pub fn assess(&self, patches: &mut [PlausiblePatch]) -> Result<Vec<Assessment>> {
        let bare: Vec<_> = patches.iter().map(|plausible| plausible.patch.clone()).collect();
        let settings = eapr_assess::Settings { jobs: self.jobs, ..Default::default() };
        let assessments = Assessor::default().assess(&bare, self.project, self.spectrum, &settings, self.store)?;
        for (patch, assessment) in patches.iter_mut().zip(&assessments) {
            (patch.chance, patch.assessment) = (assessment.chance().cloned(), Some(assessment.clone()));
        }
        Ok(assessments)
    }

    /// Assesses `patches`, and puts the best first.
    pub fn rank(&self, patches: &mut Vec<PlausiblePatch>) -> Result<()> {
        let order = eapr_assess::rank(&self.assess(patches)?);
        *patches = order.into_iter().map(|at| patches[at].clone()).collect();
        Ok(())
    }
}

impl Repair {
    pub fn status(&self) -> AttemptStatus {
        match self.stop {
            _ if !self.patches.is_empty() => AttemptStatus::Patched,
            StopReason::Finished | StopReason::OutOfTokens => AttemptStatus::NoPatch,
            StopReason::OutOfTime => AttemptStatus::Timeout,
            StopReason::Crashed => AttemptStatus::Error,
        }
    }
}
