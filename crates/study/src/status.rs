//! What a run would compute, and why. It is a run that only looks in the store.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use eapr_base::words::some_of;
use eapr_base::{Hash, Result};
use serde::Serialize;

use super::history::{LastRun, RunHistory};
use crate::lock::{Lock, differing};
use crate::measure::{Measuring, NO_SOURCE, SourceOptions};
use crate::nodes::{Database, Halt, Visit};
use crate::pipeline::PipelineFile;
use crate::schedule::{Study, lock_of_inputs, prepare};
use crate::stages::Stage;

#[derive(Serialize)]
pub struct StudyStatus {
    /// Whether nothing is left to compute, and no results on disk are of anything else.
    pub up_to_date: bool,
    pub results: ResultsStatus,
    /// The parameters, files and tools that differ from the last run's.
    pub changed: Vec<String>,
    pub stages: BTreeMap<Stage, StageStatus>,
}

/// How the outputs on disk stand to what a run would write.
#[derive(Serialize)]
pub struct ResultsStatus {
    pub folder: String,
    pub state: ResultsState,
    pub because: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ResultsState {
    Current,
    Absent,
    Stale,
}

#[derive(Serialize)]
pub struct StageStatus {
    pub state: StageState,
    pub current: usize,
    pub stale: Vec<StaleNode>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum StageState {
    Current,
    WillRecompute,
    /// It reads a stale stage, whose new result may or may not differ.
    MayRecompute,
}

#[derive(Serialize)]
pub struct StaleNode {
    pub node: String,
    pub because: String,
}

/// `db` must be one that only looks.
pub fn status(db: &Database, file: &PipelineFile, options: &SourceOptions, out: &Path) -> Result<StudyStatus> {
    let inputs = Arc::new(prepare(db, file, options)?);
    let measuring = Measuring::new(db, file, &inputs, options);
    let measured = measuring.all(db, Stage::Aggregation);
    let study = match measured.and_then(|rows| Study::from_rows(db, file, inputs.clone(), Arc::new(rows), None)) {
        Ok(study) => Some(study),
        Err(Halt::Pending) => None,
        Err(Halt::Failed(error)) => return Err(error),
    };
    let rows = inputs.programs.iter().map(|bug| measuring.hashes(bug)).collect::<Result<Vec<_>>>()?;
    let now = lock_of_inputs(file, &inputs, rows.into_iter());
    let results = results_status(out, now.clone(), study.as_ref())?;
    let up_to_date = study.is_some() && results.state != ResultsState::Stale;
    let last: Option<LastRun> = RunHistory::of(file, db.settings.store.folder()).read(LastRun::TOPIC);
    let earlier: HashMap<_, _> =
        last.iter().flat_map(|last| &last.visits).map(|visit| ((&*visit.stage, &visit.label), visit)).collect();
    let visits = db.log.take();

    let is_used = |stage| match stage {
        Stage::Features => file.pipeline.feature_commands().next().is_some(),
        Stage::Steps => !file.pipeline.steps.is_empty(),
        _ => true,
    };
    let mut stages = BTreeMap::<Stage, StageStatus>::new();
    for stage in Stage::all() {
        let (current, stale): (Vec<_>, Vec<_>) =
            visits.iter().filter(|visit| visit.stage == stage.name()).partition(|visit| visit.reused);
        let waits = stage.reads().iter().any(|read| stages[read].state != StageState::Current);
        // A stage that was never reached waits for some stale stage, if only for its turn.
        let unreached = current.is_empty() && stages.values().any(|earlier| earlier.state != StageState::Current);
        let state = match (stale.is_empty(), is_used(stage) && (waits || unreached)) {
            (false, _) => StageState::WillRecompute,
            (true, true) => StageState::MayRecompute,
            (true, false) => StageState::Current,
        };
        let explain = |visit: &Visit| StaleNode {
            node: visit.label.clone(),
            because: reason(visit, earlier.get(&(stage.name(), &visit.label)).copied()),
        };
        let stale = stale.into_iter().map(explain).collect();
        stages.insert(stage, StageStatus { state, current: current.len(), stale });
    }
    stages.retain(|&stage, _| is_used(stage));
    let changed = last.map(|last| differing(&last.inputs, &now.givens())).unwrap_or_default();
    Ok(StudyStatus { up_to_date, results, changed, stages })
}

/// `study` is given if the cache holds all of it.
fn results_status(out: &Path, mut now: Lock, study: Option<&Study>) -> Result<ResultsStatus> {
    let folder = out.display().to_string();
    let Some((locked, _)) = Lock::in_folder(out)? else {
        return Ok(ResultsStatus { folder, state: ResultsState::Absent, because: Vec::new() });
    };
    // Only measuring a source shows that it cannot be measured.
    for (id, bug) in locked.bugs.iter().filter(|(_, bug)| bug.source == Some(NO_SOURCE)) {
        now.bugs.entry(id.clone()).and_modify(|now| now.source = bug.source);
    }
    let changes = locked.changes(&study.map_or(now, Study::lock));
    let mut because = Vec::from_iter((!changes.is_empty()).then(|| format!("they differ in {}", some_of(&changes, 4))));
    because.extend(locked.until.map(|last| format!("their run stopped after {}", last.name())));
    let mut fresh = study.into_iter().flat_map(Study::outputs).flat_map(|(_, outputs)| outputs.files);
    if because.is_empty() && fresh.any(|file| locked.outputs.get(&file.name) != Some(&Hash::of_content(&file.bytes))) {
        because.push("a run would now write other outputs".to_owned());
    }
    for (name, hash) in locked.files() {
        match std::fs::read(out.join(&name)) {
            Ok(bytes) if Hash::of_content(&bytes) == hash => {}
            read => because.push(format!("{name} {}", if read.is_ok() { "was edited" } else { "is missing" })),
        }
    }
    Ok(ResultsStatus {
        folder,
        state: if because.is_empty() { ResultsState::Current } else { ResultsState::Stale },
        because,
    })
}

fn reason(visit: &Visit, earlier: Option<&Visit>) -> String {
    let Some(earlier) = earlier else { return "it is new".to_owned() };
    if earlier.parts.is_empty() {
        return "its stored row no longer serves".to_owned();
    }
    let parts = |visit: &Visit| visit.parts.iter().cloned().collect();
    match differing(&parts(earlier), &parts(visit)) {
        changed if changed.is_empty() => "it is no longer in the cache".to_owned(),
        changed => format!("{} changed", changed.join(" and ")),
    }
}
