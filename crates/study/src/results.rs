//! All that a run hands to the user, still in memory. `publish` writes it, and `verify` compares it.

use eapr_base::{Hash, Result};
use serde::{Deserialize, Serialize};

use crate::claims::{self, ClaimResult};
use crate::finished::Finished;
use crate::lock::{Lock, Rendered};
use crate::outputs::OutputFile;
use crate::schedule::Study;
use crate::stages::Stage;

/// Makes the report's files.
pub type Render = fn(&Finished) -> Result<Vec<OutputFile>>;

pub struct Results {
    /// The stages' files, then the report's.
    pub files: Vec<OutputFile>,
    /// For each of the stages' files, the stage that made it.
    pub stages: Vec<Stage>,
    pub lock: Lock,
    pub summary: Vec<String>,
    pub warnings: Vec<String>,
    pub claims: Vec<ClaimResult>,
}

/// What a run has left in its folder, and has to say.
#[derive(Serialize, Deserialize)]
pub struct Published {
    pub files: Vec<(String, Hash)>,
    /// A paragraph for each stage.
    pub summary: Vec<String>,
    pub warnings: Vec<String>,
    pub claims: Vec<ClaimResult>,
    /// What became of earlier files in the folder.
    #[serde(skip)]
    pub notes: Vec<String>,
}

impl Results {
    /// `eapr_version` is the one that the report and the lock name.
    pub fn of(study: &Study, render: Render, eapr_version: &str) -> Result<Self> {
        let (mut files, mut stages, mut summary) = (Vec::new(), Vec::new(), Vec::new());
        let mut warnings = study.inputs.warnings.clone();
        for (stage, outputs) in study.outputs() {
            stages.extend(outputs.files.iter().map(|_| stage));
            files.extend(outputs.files);
            summary.push(outputs.summary);
            warnings.extend(outputs.warnings);
        }
        let mut lock = Lock { eapr: eapr_version.to_owned(), outputs: hashes(&files).collect(), ..study.lock() };
        if let Some(finished) = finish(study, &lock, &warnings) {
            let rendered = render(&finished)?;
            lock.rendered = Rendered::Hashed(hashes(&rendered).collect());
            files.extend(rendered);
        }
        let claims = study.file.pipeline.claims.iter().map(|claim| claims::check(claim, &files)).collect();
        Ok(Self { files, stages, lock, summary, warnings, claims })
    }
}

pub fn hashes(files: &[OutputFile]) -> impl Iterator<Item = (String, Hash)> {
    files.iter().map(|file| (file.name.clone(), Hash::of_content(&file.bytes)))
}

fn finish(study: &Study, lock: &Lock, warnings: &[String]) -> Option<Finished> {
    Some(Finished {
        bugs: study.results.as_ref()?.records.to_vec(),
        descriptions: study.descriptions.clone(),
        selection: study.result().cloned()?,
        map: study.result().cloned()?,
        footprints: study.result().cloned()?,
        trained: study.result().cloned(),
        observed: study.observations()?,
        provenance: lock.provenance(),
        warnings: warnings.to_vec(),
    })
}
