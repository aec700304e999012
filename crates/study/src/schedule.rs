//! The order of a study's stages.

use std::collections::HashMap;
use std::sync::Arc;

use eapr_base::error::Result;
use eapr_measure::features;
use eapr_measure::features::{Family, Feature};
use eapr_measure::localise::{Evidence, Origin};
use eapr_select::selector::Input;
use eapr_select::space::Selection;
use eapr_source::Sources;
use eapr_tables::{FeatureTable, Groups};

use super::measure::Measured;
use super::outputs::Outputs;
use super::{BugRecord, Inputs, Measuring, SourceOptions, coverage, outputs};
use crate::pipeline::{Pipeline, PipelineFile};
use crate::stages::map::{Footprints, Map};
use crate::stages::training::Trained;
use crate::stages::{Database, Db, Halt, Stage, Stored, StudyData, map, training};

/// A study, as far as it has run.
pub struct Study {
    pub file: PipelineFile,
    pub inputs: Arc<Inputs>,
    pub(super) measured: Arc<Measured>,
    /// One for each bug of the table.
    pub records: Vec<BugRecord>,
    /// The last stage that was asked for, if not all of them.
    pub until: Option<Stage>,
    pub(super) data: Option<StudyData>,
    pub(super) selection: Option<Stored<Selection>>,
    pub(super) map: Option<Map>,
    pub(super) footprints: Option<Footprints>,
    pub(super) trained: Option<Trained>,
}

/// Runs what is stale, up to and including `until`.
pub fn run(db: &Database, file: &PipelineFile, options: &SourceOptions, until: Option<Stage>) -> Result<Study, Halt> {
    let inputs = Inputs::prepare(db, file, options)?;
    let measured = Measuring::new(db, file, &inputs, options).all(db, until.unwrap_or(Stage::Aggregation))?;
    Study::from_rows(db, file, Arc::new(inputs), Arc::new(measured), until)
}

impl Inputs {
    /// Loads the inputs, running the tests of benchmarks that ask for it unless `db` only looks.
    pub fn prepare(db: &Database, file: &PipelineFile, options: &SourceOptions) -> Result<Self> {
        let mut inputs = Self::load(file)?;
        if !db.settings().look_only {
            coverage::record(file, &mut inputs, &Sources::new(options.clones.clone()), &db.settings().store)?;
        }
        coverage::attach(file, &mut inputs, &|declared| file.input(declared))?;
        Ok(inputs)
    }
}

impl Study {
    /// Runs the stages that follow aggregation.
    pub(super) fn from_rows(
        db: &Database,
        file: &PipelineFile,
        inputs: Arc<Inputs>,
        measured: Arc<Measured>,
        until: Option<Stage>,
    ) -> Result<Self, Halt> {
        let pipeline = &file.pipeline;
        let wants = |stage| until.is_none_or(|last| stage <= last);
        let (table, records) = gather(&inputs, &measured);
        let mut study = Self {
            file: file.clone(),
            inputs: inputs.clone(),
            measured,
            records,
            until: until.filter(|&last| last < Stage::Training),
            data: None,
            selection: None,
            map: None,
            footprints: None,
            trained: None,
        };
        if !wants(Stage::Aggregation) {
            return Ok(study);
        }
        let data =
            &*study.data.insert(StudyData::new(table, inputs.groups.clone(), inputs.outcomes.clone(), pipeline.seed));
        if !wants(Stage::Selection) {
            return Ok(study);
        }
        let selection = study.selection.insert(match &inputs.frozen {
            Some(frozen) => Stored::new(frozen.selection.clone()),
            None => map::select(db, data, &pipeline.selection, &pipeline.projection)?,
        });
        if !wants(Stage::Projection) {
            return Ok(study);
        }
        let frozen = inputs.frozen.as_ref().map(|frozen| &frozen.projection);
        let map = &*study.map.insert(map::project(db, data, selection, &pipeline.projection, frozen)?);
        let footprints = match wants(Stage::Footprints).then(|| map::footprints(db, data, map, &pipeline.footprints)) {
            Some(Err(Halt::Failed(error))) => return Err(error.into()),
            // Training does not read them, so `status` goes on past pending ones.
            footprints => footprints.transpose(),
        };
        let train = || training::run(db, &narrow(data, &study.records, pipeline), map, pipeline);
        study.trained = wants(Stage::Training).then(train).transpose()?;
        study.footprints = footprints?;
        Ok(study)
    }

    /// How a model would come about that `pipeline` trained on this study's rows.
    pub fn model_origin(&self, pipeline: &Pipeline) -> Option<eapr_select::selector::ModelOrigin> {
        Some(training::origin(&narrow(self.data.as_ref()?, &self.records, pipeline), pipeline))
    }

    /// What each stage that ran hands to the user, in the stages' order.
    pub fn outputs(&self) -> Vec<(Stage, Outputs)> {
        let Some(data) = &self.data else { return Vec::new() };
        [
            Some((Stage::Aggregation, outputs::features::features(data, &self.records))),
            self.selection.as_ref().map(|selection| (Stage::Selection, outputs::map::selection(selection))),
            self.map.as_ref().map(|map| (Stage::Projection, outputs::map::projection(data, map))),
            self.footprints.as_ref().map(|footprints| (Stage::Footprints, outputs::map::footprints(data, footprints))),
            self.trained.as_ref().map(|trained| (Stage::Training, outputs::training::training(trained))),
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}

/// One table of the measured and the ready rows. A bug is missing the features that its own table lacks.
fn gather(inputs: &Inputs, measured: &Measured) -> (FeatureTable, Vec<BugRecord>) {
    let mut features = if inputs.programs.is_empty() { Vec::new() } else { measured.features.clone() };
    let mut column_of = |name: &String| {
        features.iter().position(|known| known == name).unwrap_or_else(|| {
            features.push(name.clone());
            features.len() - 1
        })
    };
    let ready_columns: Vec<Vec<_>> =
        inputs.ready.iter().map(|table| table.features.iter().map(&mut column_of).collect()).collect();

    let places: HashMap<_, _> = inputs.ids.iter().zip(0..).collect();
    let width = features.len();
    let mut values = vec![f64::NAN; inputs.ids.len() * width];
    let mut records = vec![BugRecord::default(); inputs.ids.len()];
    for (bug, row) in inputs.programs.iter().zip(&measured.rows) {
        let place: usize = places[&bug.id];
        values[place * width..][..row.values.len()].copy_from_slice(&row.values);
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

/// Keeps the bugs and features that a user with this kind of input would have.
fn narrow(data: &StudyData, records: &[BugRecord], pipeline: &Pipeline) -> StudyData {
    let mut bugs: Vec<_> = (0..records.len()).collect();
    let mut columns: Vec<_> = (0..data.table.features.len()).collect();
    match pipeline.training.input {
        Input::Best => return data.clone(),
        Input::Ranking => bugs.retain(|&bug| records[bug].origin == Origin::Ranking.name()),
        Input::Failures => bugs.retain(|&bug| records[bug].origin != Origin::Ranking.name()),
        Input::Source => {
            let whole_program = pipeline.localisation.evidence == Evidence::Source;
            let is_known = |it: Feature| !it.needs_evidence && (whole_program || it.family != Family::Statement);
            columns.retain(|&column| features::describe(&data.table.features[column]).is_none_or(is_known));
        }
    }
    let keep = |names: &[String]| bugs.iter().map(|&bug| names[bug].clone()).collect();
    let groups = Groups { benchmarks: keep(&data.groups.benchmarks), projects: keep(&data.groups.projects) };
    StudyData::new(data.table.subset(&bugs, &columns), groups, data.outcomes.subset(&bugs), data.seed)
}
