//! Recomputes a study from nothing, and compares it with its lock file.

mod claims;
mod compare;
mod rederive;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub use claims::ClaimResult;
pub use compare::Difference;
use eapr_base::{Error, Result};
use eapr_tables::InputFile;
pub use rederive::RowCounts;
use serde::Serialize;

use super::bundle::Bundle;
use super::lock::Lock;
use crate::inputs::Inputs;
use crate::measure::{Measuring, SourceOptions};
use crate::nodes::Database;
use crate::pipeline::{Override, PipelineFile};
use crate::schedule::Study;
use crate::stages::Stage;
use crate::{coverage, lock};

/// What is to be verified.
pub enum VerifyTarget {
    Study { file: Box<PipelineFile>, out: PathBuf },
    Bundle(Box<Bundle>),
}

#[derive(Serialize)]
pub struct Verification {
    /// Nothing differs, and every claim holds.
    pub verified: bool,
    /// The eapr that wrote the lock file, and this one.
    pub locked_version: String,
    pub version: &'static str,
    pub bugs: RowCounts,
    pub outputs_compared: usize,
    /// Causes before their effects.
    pub differences: Vec<Difference>,
    pub claims: Vec<ClaimResult>,
}

impl VerifyTarget {
    fn output(&self, name: &str) -> Result<InputFile> {
        match self {
            Self::Study { out, .. } => InputFile::read(&out.join(name)),
            Self::Bundle(bundle) => bundle.result(name),
        }
    }

    fn bundle(&self) -> Option<&Bundle> {
        if let Self::Bundle(bundle) = self { Some(bundle) } else { None }
    }
}

/// The `--set` options and the `--until` of the run whose outputs are in `out`, if there was one.
pub fn last_options(out: &Path) -> Result<Option<(Vec<Override>, Option<Stage>)>> {
    let path = out.join(lock::FILE_NAME);
    let lock = path.exists().then(|| Lock::read(&InputFile::read(&path)?)).transpose()?;
    lock.map(|lock| Ok((overrides(&lock)?, lock.until))).transpose()
}

/// `db` must have an empty store. Past `budget`, bugs that have a stored row are not derived.
pub fn verify(
    db: &Database,
    target: &VerifyTarget,
    clones: Option<PathBuf>,
    budget: Option<Duration>,
) -> Result<Verification> {
    let locked = target.output(lock::FILE_NAME).map_err(|error| match target {
        VerifyTarget::Study { .. } => error.help("run the study first, or name the folder of its outputs with --out"),
        VerifyTarget::Bundle(_) => error,
    })?;
    let locked = Lock::read(&locked)?;
    let (file, inputs) = match target {
        VerifyTarget::Study { file, .. } => {
            let file = file.with(&overrides(&locked)?)?;
            let mut inputs = Inputs::load(&file)?;
            coverage::attach(&file, &mut inputs, &|declared| file.input(declared))?;
            (file, inputs)
        }
        VerifyTarget::Bundle(bundle) => {
            let file = bundle.pipeline()?.with(&overrides(&locked)?)?;
            let inputs = bundle.inputs(&file)?;
            (file, inputs)
        }
    };
    let measuring = Measuring::new(db, &file, &inputs, &SourceOptions { clones, from_source: true });
    let (measured, bugs, mut differences) =
        rederive::rows(db, &measuring, target.bundle(), budget, file.pipeline.seed)?;
    let study = Study::from_rows(db, &file, Arc::new(inputs), Arc::new(measured), locked.until)?;

    let outputs: Vec<_> = study
        .outputs()
        .into_iter()
        .flat_map(|(stage, outputs)| outputs.files.into_iter().map(move |file| (stage, file)))
        .collect();
    let fresh = study.lock(outputs.iter().map(|(_, file)| file));
    differences.extend(compare::locks(&locked, &fresh, &study, &outputs, &|name| target.output(name)));
    for record in target.bundle().map(Bundle::altered_records).unwrap_or_default() {
        differences.push(Difference::of_input(None, format!("the record {record} is not as it was packed")));
    }
    differences.sort_by_key(|difference| difference.stage);
    let claims: Vec<_> = file.pipeline.claims.iter().map(|claim| claims::check(claim, &outputs)).collect();
    Ok(Verification {
        verified: differences.is_empty() && claims.iter().all(|claim| claim.held),
        locked_version: locked.eapr,
        version: lock::EAPR_VERSION,
        bugs,
        outputs_compared: outputs.len(),
        differences,
        claims,
    })
}

fn overrides(lock: &Lock) -> Result<Vec<Override>> {
    let unreadable =
        |cause| Error::new(format!("{} has a bad override: {cause}", lock::FILE_NAME)).help("run the study again");
    lock.overrides.iter().map(|setting| setting.parse().map_err(unreadable)).collect()
}
