//! What a run would compute, and why. It is a run that only looks in the store.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use eapr_base::error::Result;
use eapr_base::store::Hash;
use serde::Serialize;

use super::history::{History, LastRun};
use super::{Inputs, Measuring, SourceOptions, Study};
use crate::pipeline::PipelineFile;
use crate::stages::{Database, Db, Halt, Stage, Visit};

#[derive(Serialize)]
pub struct Status {
    pub up_to_date: bool,
    /// The parameters, files and tools that differ from the last run's.
    pub changed: Vec<String>,
    pub stages: BTreeMap<Stage, StageStatus>,
}

#[derive(Serialize)]
pub struct StageStatus {
    pub state: State,
    pub current: usize,
    pub stale: Vec<Stale>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Current,
    WillRecompute,
    /// It reads a stale stage, whose new result may or may not differ.
    MayRecompute,
}

#[derive(Serialize)]
pub struct Stale {
    pub node: String,
    pub because: String,
}

/// `db` must be one that only looks.
pub fn status(db: &Database, file: &PipelineFile, options: &SourceOptions) -> Result<Status> {
    let inputs = Arc::new(Inputs::prepare(db, file, options)?);
    let measured = Measuring::new(db, file, &inputs, options).all(db, Stage::Aggregation);
    let ended = measured.and_then(|measured| Study::from_rows(db, file, inputs.clone(), Arc::new(measured), None));
    let up_to_date = match ended {
        Ok(_) => true,
        Err(Halt::Pending) => false,
        Err(Halt::Failed(error)) => return Err(error),
    };
    let last: Option<LastRun> = History::of(file, db.settings().store.folder()).read(LastRun::TOPIC);
    let earlier: HashMap<_, _> =
        last.iter().flat_map(|last| &last.visits).map(|visit| ((visit.stage, &visit.label), visit)).collect();
    let visits = db.ledger().take();

    let mut stages = BTreeMap::<Stage, StageStatus>::new();
    for stage in Stage::ALL {
        let (current, stale): (Vec<_>, Vec<_>) =
            visits.iter().filter(|visit| visit.stage == stage).partition(|visit| visit.reused);
        let waits = stage.reads().iter().any(|read| stages[read].state != State::Current);
        // A stage that was never reached waits for some stale stage, if only for its turn.
        let unreached = current.is_empty() && stages.values().any(|earlier| earlier.state != State::Current);
        let state = match (stale.is_empty(), waits || unreached) {
            (false, _) => State::WillRecompute,
            (true, true) => State::MayRecompute,
            (true, false) => State::Current,
        };
        let explain = |visit: &Visit| Stale {
            node: visit.label.clone(),
            because: reason(visit, earlier.get(&(stage, &visit.label)).copied()),
        };
        stages.insert(
            stage,
            StageStatus { state, current: current.len(), stale: stale.into_iter().map(explain).collect() },
        );
    }
    let changed = last.map(|last| differing(&last.inputs, &LastRun::named_inputs(file, &inputs))).unwrap_or_default();
    Ok(Status { up_to_date, changed, stages })
}

fn reason(visit: &Visit, earlier: Option<&Visit>) -> String {
    let Some(earlier) = earlier else { return "it is new".to_owned() };
    if earlier.parts.is_empty() {
        return "its stored row no longer serves".to_owned();
    }
    let parts = |visit: &Visit| visit.parts.iter().map(|(name, hash)| (name.to_string(), *hash)).collect();
    match differing(&parts(earlier), &parts(visit)) {
        changed if changed.is_empty() => "it is no longer in the cache".to_owned(),
        changed => format!("{} changed", changed.join(" and ")),
    }
}

/// The names that only one side has, or whose hashes differ.
pub(super) fn differing(before: &BTreeMap<String, Hash>, after: &BTreeMap<String, Hash>) -> Vec<String> {
    let removed = before.keys().filter(|name| !after.contains_key(*name));
    after
        .iter()
        .filter(|(name, hash)| before.get(*name) != Some(hash))
        .map(|(name, _)| name)
        .chain(removed)
        .cloned()
        .collect()
}
