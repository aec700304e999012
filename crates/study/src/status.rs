//! What a run would compute, and why. It is a run that only looks in the store.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use eapr_base::{Hash, Result};
use serde::Serialize;

use super::history::{LastRun, RunHistory};
use crate::measure::{Measuring, SourceOptions};
use crate::nodes::{Database, Halt, Visit};
use crate::pipeline::PipelineFile;
use crate::schedule::{Study, prepare};
use crate::stages::Stage;

#[derive(Serialize)]
pub struct StudyStatus {
    pub up_to_date: bool,
    /// The parameters, files and tools that differ from the last run's.
    pub changed: Vec<String>,
    pub stages: BTreeMap<Stage, StageStatus>,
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
pub fn status(db: &Database, file: &PipelineFile, options: &SourceOptions) -> Result<StudyStatus> {
    let inputs = Arc::new(prepare(db, file, options)?);
    let measured = Measuring::new(db, file, &inputs, options).all(db, Stage::Aggregation);
    let ended = measured.and_then(|measured| Study::from_rows(db, file, inputs.clone(), Arc::new(measured), None));
    let up_to_date = match ended {
        Ok(_) => true,
        Err(Halt::Pending) => false,
        Err(Halt::Failed(error)) => return Err(error),
    };
    let last: Option<LastRun> = RunHistory::of(file, db.settings.store.folder()).read(LastRun::TOPIC);
    let earlier: HashMap<_, _> =
        last.iter().flat_map(|last| &last.visits).map(|visit| ((&*visit.stage, &visit.label), visit)).collect();
    let visits = db.log.take();

    let mut stages = BTreeMap::<Stage, StageStatus>::new();
    for stage in Stage::all() {
        let (current, stale): (Vec<_>, Vec<_>) =
            visits.iter().filter(|visit| visit.stage == stage.name()).partition(|visit| visit.reused);
        let waits = stage.reads().iter().any(|read| stages[read].state != StageState::Current);
        // A stage that was never reached waits for some stale stage, if only for its turn.
        let unreached = current.is_empty() && stages.values().any(|earlier| earlier.state != StageState::Current);
        let state = match (stale.is_empty(), waits || unreached) {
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
    let changed = last.map(|last| differing(&last.inputs, &LastRun::named_inputs(file, &inputs))).unwrap_or_default();
    Ok(StudyStatus { up_to_date, changed, stages })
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

/// The names that only one side has, or whose hashes differ.
pub(super) fn differing(before: &BTreeMap<String, Hash>, after: &BTreeMap<String, Hash>) -> Vec<String> {
    let removed = before.keys().filter(|name| !after.contains_key(*name));
    let changed = after.keys().filter(|name| before.get(*name) != after.get(*name));
    changed.chain(removed).cloned().collect()
}
