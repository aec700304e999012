//! Takes a study through the table of stages.

use std::any::Any;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use eapr_base::{Hash, Result};
use eapr_measure::features::probe;
use eapr_select::selector::ModelOrigin;
use eapr_select::space::Selection;
use eapr_source::Sources;
use eapr_tables::FeatureTable;

use crate::inputs::Inputs;
use crate::lock::{self, Lock, LockedBug, MapText, Rendered};
use crate::measure::{Measuring, SourceOptions};
use crate::nodes::{Database, Halt, Stored};
use crate::observations::Observations;
use crate::outputs::{Outputs, outcomes};
use crate::pipeline::{Pipeline, PipelineFile};
use crate::stages::bugs::BugRecord;
use crate::stages::inputs::{MakeOutputs, StageInputs, StudyData};
use crate::stages::projection::Map;
use crate::stages::{Stage, training};
use crate::stored_rows::MeasuredRows;
use crate::{own, stored_rows, test_runs};

/// A study, as far as it has run.
pub struct Study {
    pub file: PipelineFile,
    pub inputs: Arc<Inputs>,
    pub(super) measured: Arc<MeasuredRows>,
    /// The last stage that was asked for, if not all of them.
    pub until: Option<Stage>,
    /// `None` before aggregation.
    pub(super) results: Option<StageInputs>,
    outputs: Vec<(Stage, MakeOutputs)>,
    /// The user's columns that no learner sees.
    pub(super) descriptions: FeatureTable,
    /// Of the user's own features and steps.
    own_outputs: Vec<(Stage, Outputs)>,
}

/// Runs what is stale, up to and including `until`.
pub fn run(db: &Database, file: &PipelineFile, options: &SourceOptions, until: Option<Stage>) -> Result<Study, Halt> {
    let inputs = prepare(db, file, options)?;
    let measured = Measuring::new(db, file, &inputs, options).all(db, until.unwrap_or(Stage::Aggregation))?;
    Study::from_rows(db, file, Arc::new(inputs), Arc::new(measured), until)
}

/// Measures the bugs, and goes no further.
pub fn observe(db: &Database, file: &PipelineFile, options: &SourceOptions) -> Result<Observations> {
    let mut file = file.clone();
    file.pipeline.steps.clear();
    Ok(run(db, &file, options, Some(Stage::Aggregation))?.observations().expect("the bugs were aggregated"))
}

/// Loads the inputs, running the tests of benchmarks that ask for it unless `db` only looks.
pub fn prepare(db: &Database, file: &PipelineFile, options: &SourceOptions) -> Result<Inputs> {
    let mut inputs = Inputs::load(file)?;
    inputs.clones.clone_from(&options.clones);
    test_runs::update(file, &mut inputs, &Sources::new(options.clones.clone()), &db.settings)?;
    Ok(inputs)
}

impl Study {
    /// Runs the stages that follow aggregation.
    pub(super) fn from_rows(
        db: &Database,
        file: &PipelineFile,
        inputs: Arc<Inputs>,
        measured: Arc<MeasuredRows>,
        until: Option<Stage>,
    ) -> Result<Self, Halt> {
        let until = until.filter(|&last| Some(last) != Stage::stops().next_back());
        let wants = |stage: &Stage| until.is_none_or(|last| *stage <= last);
        let (mut results, mut descriptions, mut own_outputs) = (None, FeatureTable::default(), Vec::new());
        if wants(&Stage::Aggregation) {
            let (mut table, records) = gather(&inputs, &measured);
            let of_features;
            (descriptions, of_features) = own::features::join(db, file, &inputs, &measured, &mut table)?;
            own_outputs.push((Stage::Features, of_features));
            let data = StudyData::new(table, inputs.groups.clone(), inputs.outcomes.clone(), file.pipeline.seed);
            let (frozen, values) = (inputs.frozen.clone(), file.pipeline.stage_params());
            results = Some(StageInputs { data, records: records.into(), frozen, values });
        }
        let (mut outputs, mut ended) = (Vec::new(), Ok(()));
        for stage in Stage::all().filter(wants) {
            match results.as_mut().map_or(Ok(None), |results| stage.run(db, results)) {
                Ok(made) => outputs.extend(made.map(|made| (stage, made))),
                // A later stage may not read this one, and `status` is to see its nodes too.
                Err(Halt::Pending) => ended = Err(Halt::Pending),
                Err(failed) => return Err(failed),
            }
        }
        ended?;
        let mut study =
            Self { file: file.clone(), inputs, measured, until, results, outputs, descriptions, own_outputs };
        if !file.pipeline.steps.is_empty() {
            let files = study.outputs().into_iter().flat_map(|(_, outputs)| outputs.files).collect();
            study.own_outputs.push((Stage::Steps, own::steps::run(db, file, &study.inputs, files, until.is_some())?));
        }
        Ok(study)
    }

    pub(super) fn data(&self) -> Option<&StudyData> {
        Some(&self.results.as_ref()?.data)
    }

    pub(super) fn observations(&self) -> Option<Observations> {
        Some(Observations::new(&self.file.pipeline, &self.inputs, self.data()?.clone()))
    }

    /// Each bug's features and record, once they are aggregated.
    pub fn rows(&self) -> Option<(&FeatureTable, &[BugRecord])> {
        self.results.as_ref().map(|results| (&*results.data.table, &*results.records))
    }

    pub(super) fn result<T: Any>(&self) -> Option<&T> {
        self.results.as_ref()?.result().ok()
    }

    /// How a model would come about that `pipeline` trained on this study's rows.
    pub fn model_origin(&self, pipeline: &Pipeline) -> Option<ModelOrigin> {
        let (data, records) = (self.data()?.clone(), self.results.as_ref()?.records.clone());
        Some(training::origin(&StageInputs { data, records, frozen: None, values: pipeline.stage_params() }))
    }

    /// What each stage that ran hands to the user, in the stages' order.
    pub fn outputs(&self) -> Vec<(Stage, Outputs)> {
        let joined = outcomes::outcomes(&self.inputs.ids, &self.inputs.outcomes, &self.inputs.written);
        let mut outputs = vec![(Stage::Localisation, Outputs { files: vec![joined], ..Outputs::default() })];
        for (stage, make) in &self.outputs {
            let Some(data) = self.data() else { break };
            // A study of outcomes alone asks for no map, so it need not hear that it has none.
            let is_idle = data.table.features.is_empty() && (Stage::Selection..Stage::Training).contains(stage);
            let made = make(data);
            outputs.push((*stage, if is_idle { Outputs { files: made.files, ..Outputs::default() } } else { made }));
        }
        outputs.extend(self.own_outputs.iter().cloned());
        outputs.sort_by_key(|(stage, _)| *stage);
        outputs
    }

    /// The table of the measured programs, as gzip if `packed`.
    pub fn stored_rows(&self, packed: bool) -> Vec<u8> {
        stored_rows::write(&self.inputs.programs, &self.measured, packed)
    }

    /// Its lock, but for the files that are written.
    pub(super) fn lock(&self) -> Lock {
        let rows = self.measured.rows.iter().map(|row| (row.source, row.key));
        let mut lock = Lock { until: self.until, ..lock_of_inputs(&self.file, &self.inputs, rows) };
        for (place, id) in self.inputs.ids.iter().enumerate() {
            let features = self.data().map(|data| Hash::of(data.table.row(place)));
            lock.bugs.entry(id.clone()).and_modify(|bug| bug.features = features);
        }
        // A run that stops short of the map keeps a frozen one, since this may be the lock that it is frozen from.
        let drawn = self.result::<Stored<Selection>>().zip(self.result::<Map>());
        let frozen = self.inputs.frozen.as_ref().map(|frozen| (&frozen.selection, &frozen.projection));
        lock.map =
            drawn.map(|(selection, map)| (&**selection, &*map.projection)).or(frozen).map(|(selection, projection)| {
                MapText {
                    selection: serde_json::to_string(selection).expect("a selection has no maps"),
                    projection: serde_json::to_string(projection).expect("a projection has no maps"),
                }
            });
        lock
    }
}

/// What a lock says of a study's inputs. `rows` has the `source` and `key` of each program.
pub(super) fn lock_of_inputs(file: &PipelineFile, inputs: &Inputs, rows: impl Iterator<Item = (Hash, Hash)>) -> Lock {
    let rows: BTreeMap<_, _> = inputs.programs.iter().map(|bug| &bug.id).zip(rows).collect();
    let locked = |(place, id): (usize, &String)| {
        let tried = inputs.outcomes.tools.iter().filter_map(|tool| Some((&tool.tool, tool.attempts[place].as_ref()?)));
        let (source, key) = rows.get(id).copied().unzip();
        (id.clone(), LockedBug { source, key, outcomes: Hash::of(&tried.collect::<Vec<_>>()), features: None })
    };
    let parameters = lock::parameters(&file.pipeline);
    Lock {
        version: lock::FORMAT_VERSION,
        eapr: lock::EAPR_VERSION.to_owned(),
        overrides: file.overrides.iter().filter(|setting| setting.key != "cache").map(ToString::to_string).collect(),
        until: None,
        parameters_hash: Hash::of(&parameters.to_string()),
        parameters,
        inputs: inputs.files.clone(),
        tools: inputs.tool_hashes(),
        outputs: BTreeMap::new(),
        rendered: Rendered::Hashed(BTreeMap::new()),
        map: None,
        bugs: inputs.ids.iter().enumerate().map(locked).collect(),
    }
}

/// One table of the measured and the ready rows. A bug is missing the features that its own table lacks.
fn gather(inputs: &Inputs, measured: &MeasuredRows) -> (FeatureTable, Vec<BugRecord>) {
    let mut features = if inputs.programs.is_empty() { Vec::new() } else { measured.features.clone() };
    let mut column_of = |name: &String| {
        features.iter().position(|known| known == name).unwrap_or_else(|| {
            features.push(name.clone());
            features.len() - 1
        })
    };
    let probed = if inputs.probes.is_empty() { Vec::new() } else { probe::columns() };
    let probe_columns: Vec<_> = probed.iter().map(&mut column_of).collect();
    let ready_columns: Vec<Vec<_>> =
        inputs.ready.iter().map(|table| table.features.iter().map(&mut column_of).collect()).collect();

    let places: HashMap<_, _> = inputs.ids.iter().zip(0..).collect();
    let width = features.len();
    let mut values = vec![f64::NAN; inputs.ids.len() * width];
    let mut records = vec![BugRecord::default(); inputs.ids.len()];
    for (bug, row) in inputs.programs.iter().zip(&measured.rows) {
        let place: usize = places[&bug.id];
        values[place * width..][..row.values.len()].copy_from_slice(&row.values);
        let probe = probe_columns.iter().zip(inputs.probes.get(&bug.id).into_iter().flatten());
        probe.for_each(|(column, &value)| values[place * width + column] = value);
        records[place] = row.record.clone();
    }
    for (table, columns) in inputs.ready.iter().zip(ready_columns) {
        for (row, id) in table.bugs.iter().enumerate() {
            columns.iter().zip(table.row(row)).for_each(|(column, &value)| values[places[id] * width + column] = value);
        }
    }
    // NaNs differ in their bits between machines and operations, and bits are what is hashed.
    values.iter_mut().for_each(|value| *value = if value.is_nan() { f64::NAN } else { *value + 0.0 });
    (FeatureTable { bugs: inputs.ids.clone(), features, values }, records)
}
