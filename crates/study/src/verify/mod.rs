//! Recomputes a study from nothing, and compares it with its lock file and with every file that a reviewer reads.

mod compare;
mod difference;
mod files;
mod rederive;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use difference::Difference;
use eapr_base::Result;
use eapr_base::words::{counted, some_of};
use files::GivenResults;
pub use rederive::RowCounts;
use serde::Serialize;

use crate::claims::ClaimResult;
use crate::inputs::Inputs;
use crate::lock::{self, Lock};
use crate::measure::{Measuring, SourceOptions};
use crate::nodes::Database;
use crate::own::given::GivenOutputs;
use crate::pipeline::PipelineFile;
use crate::results::{Render, Results};
use crate::schedule::Study;
use crate::stages::Stage;
use crate::test_runs;

pub struct VerifyOptions {
    /// The folder of outputs. With none, they are the bundle's own, or those beside the pipeline file.
    pub out: Option<PathBuf>,
    pub clones: Option<PathBuf>,
    /// Past this, bugs that have a stored row are not derived.
    pub budget: Option<Duration>,
    /// Runs the study's own commands, in place of trusting their outputs.
    pub runs_steps: bool,
}

#[derive(Serialize)]
pub struct Verification {
    /// Nothing differs, and every claim holds.
    pub verified: bool,
    /// The eapr that wrote the lock file, and this one.
    pub locked_version: String,
    pub version: &'static str,
    /// The run's `--set` options, which take the place of what the pipeline file says.
    pub overrides: Vec<String>,
    pub until: Option<Stage>,
    pub bugs: RowCounts,
    /// What was not recomputed, beside the rows that `bugs` counts.
    pub trusted: Vec<String>,
    pub outputs_compared: usize,
    /// Causes before their effects.
    pub differences: Vec<Difference>,
    pub claims: Vec<ClaimResult>,
    pub warnings: Vec<String>,
}

/// `db` must have an empty store.
pub fn verify(db: &Database, mut file: PipelineFile, options: VerifyOptions, render: Render) -> Result<Verification> {
    let bundle = file.bundle.clone().filter(|_| options.out.is_none());
    file.is_sealed |= bundle.is_some();
    let given = match &bundle {
        Some(bundle) => GivenResults::Bundle(bundle),
        None => GivenResults::Folder(options.out.unwrap_or_else(|| file.results_folder())),
    };
    let lock_file = given.read(lock::FILE_NAME).map_err(|error| match given {
        GivenResults::Folder(_) => error.help("run the study first, or name the folder of its outputs with --out"),
        GivenResults::Bundle(_) => error,
    })?;
    let locked = Lock::read(&lock_file)?;
    let file = file.with(&locked.overrides()?)?;
    let mut inputs = Inputs::load(&file)?;
    inputs.clones.clone_from(&options.clones);
    inputs.given =
        (!options.runs_steps).then(|| GivenOutputs::new(&file.pipeline, locked.clone(), |name| given.read(name)));
    test_runs::attach(&file, &mut inputs, &|record| locked.inputs.contains_key(record))?;

    let measuring = Measuring::new(db, &file, &inputs, &SourceOptions { clones: options.clones, from_source: true });
    let (measured, bugs, mut differences) = rederive::rows(db, &measuring, options.budget, file.pipeline.seed)?;
    let study = Study::from_rows(db, &file, Arc::new(inputs), Arc::new(measured), locked.until)?;
    let results = Results::of(&study, render, &locked.eapr)?;

    differences.extend(compare::inputs(&locked, &results.lock, &study, &given));
    differences.extend(files::compare(&locked, &results, &given));
    let (extra, unchecked) = files::others(&locked, &results, &given, &study)?;
    differences.extend(extra);
    if differences.is_empty() {
        differences.extend(compare::lock_itself(&lock_file, &locked, &results.lock));
    }
    differences
        .extend(bundle.iter().flat_map(|bundle| bundle.damage()).map(|detail| Difference::of_input(None, detail)));
    differences.sort_by_key(|difference| difference.stage);
    Ok(Verification {
        verified: differences.is_empty() && results.claims.iter().all(|claim| claim.held),
        locked_version: locked.eapr,
        version: lock::EAPR_VERSION,
        overrides: locked.overrides,
        until: locked.until,
        bugs,
        trusted: trusted(&study, &unchecked),
        outputs_compared: results.files.len(),
        differences,
        claims: results.claims,
        warnings: results.warnings,
    })
}

fn trusted(Study { file, inputs, .. }: &Study, unchecked: &[String]) -> Vec<String> {
    let programs = |keep: &dyn Fn(&eapr_tables::Bug) -> bool| inputs.programs.iter().filter(|bug| keep(bug)).count();
    let is_covered = |id: &String| inputs.to_cover.contains(id);
    let is_packed_revision = |bug: &_| crate::measure::repository(bug).is_some() && file.is_packed(bug);
    let counts = [
        (inputs.outcomes.tools.len(), "the outcomes of ", "tool", ", as their tables give them"),
        (programs(&|bug| !bug.failures.is_empty() && !is_covered(&bug.id)), "the failing tests of ", "bug", ""),
        (programs(&|bug| bug.suspicious.is_some() && !is_covered(&bug.id)), "the rankings of ", "bug", ""),
        (programs(&|bug| bug.suspicious.is_some() && is_covered(&bug.id)), "the recorded coverage of ", "bug", ""),
        (inputs.probes.len(), "the recorded probes of ", "bug", ""),
        (programs(&is_packed_revision), "that the packed source of ", "bug", " is that of the revision named"),
        (file.bundle.as_ref().map_or(0, |bundle| bundle.records()), "", "file", " of attempts and models' replies"),
    ];
    let counts = counts.into_iter().filter(|(count, ..)| *count > 0);
    let frozen =
        file.pipeline.freeze.iter().map(|lock| format!("the map, which is frozen from {lock} and was not drawn again"));
    let unchecked = (!unchecked.is_empty()).then(|| format!("what lies beside the outputs: {}", some_of(unchecked, 5)));
    let counted = counts.map(|(count, before, noun, after)| format!("{before}{}{after}", counted(count, noun)));
    let own_tables = inputs.own_columns.keys().map(|table| format!("the columns of {table}"));
    let of_features = file.pipeline.feature_commands().map(|it| format!("the features of {}", it.name));
    let commands =
        of_features.chain(file.pipeline.steps.iter().map(|step| format!("the outputs of the step {}", step.name)));
    let unrun = commands
        .filter(|_| inputs.given.is_some())
        .map(|what| format!("{what}, since only --run-steps runs its command"));
    frozen.chain(counted).chain(own_tables).chain(unrun).chain(unchecked).collect()
}
