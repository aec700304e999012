//! The nodes that read every tool: each fold's plans, each protocol's replay, and the saved model.

use eapr_base::{Hash, Random, Result};
use eapr_learn::folds::numbered;
use eapr_measure::MeasureParams;
use eapr_measure::features::{AggregationParams, ExtractionParams};
use eapr_measure::localise::LocalisationParams;
use eapr_select::portfolio::TrialTable;
use eapr_select::selector::{
    FoldPlans, HeldOutSkill, KnownFeature, ModelOrigin, OrderComparison, Planned, Planner, PlannerParams, Predicted,
    Protocol, SelectorModel, TestBug, ToolModel, TrainingBugs, TrainingParams,
};
use eapr_select::space::{Plane, Projection};
use eapr_tables::{Groups, Outcomes};
use serde::Serialize;

use super::folds::{CrossValidation, FoldInputs};
use super::tools::ToolFit;
use crate::nodes::{Database, Halt, Query, Stored};
use crate::stages::inputs::{StageInputs, StudyData};

/// Goes into each model. It is raised by hand when the same study would train another model.
pub const MODEL_VERSION: u32 = 4;

/// What planning reads, beside a fold.
#[derive(Clone, Serialize)]
pub struct PlannerInputs {
    #[serde(rename = "the outcomes")]
    outcomes: Stored<Outcomes>,
    #[serde(rename = "the projects")]
    groups: Stored<Groups>,
    #[serde(rename = "`training.planner`")]
    params: PlannerParams,
    #[serde(rename = "`training.cost.time_limit`")]
    time_limit: f64,
}

impl PlannerInputs {
    pub fn new(data: &StudyData, params: &TrainingParams) -> Self {
        Self {
            outcomes: data.outcomes.clone(),
            groups: data.groups.clone(),
            params: params.planner.clone(),
            time_limit: params.cost.time_limit,
        }
    }

    /// As [`Self::new`], with a tool that has no recorded cost as if it had not been tried.
    fn of_costed_tools(data: &StudyData, params: &TrainingParams) -> Self {
        let mut outcomes = Outcomes::clone(&data.outcomes);
        for tool in outcomes.tools.iter_mut().filter(|tool| outcomes.cost_unit.is_some() && !tool.has_costs()) {
            tool.attempts.fill(None);
        }
        Self { outcomes: Stored::new(outcomes), ..Self::new(data, params) }
    }

    fn history(&self, rows: &[usize]) -> TrialTable {
        TrialTable::new(&self.outcomes, rows, self.time_limit)
    }

    fn training_bugs(&self, setting: &FoldInputs) -> TrainingBugs<'_> {
        let rows = &setting.fold.split.train;
        TrainingBugs {
            history: self.history(rows),
            projects: rows.iter().map(|&row| self.groups.project_or_benchmark(row)).collect(),
        }
    }
}

fn planner_stream(setting: &FoldInputs) -> Random {
    Random::new(setting.seed, &format!("planner {}", setting.fold.name))
}

pub fn contests(
    db: &Database,
    validations: &[(&CrossValidation, &Stored<Vec<Predicted>>)],
    params: &TrainingParams,
) -> Result<Vec<(Protocol, Stored<OrderComparison>)>, Halt> {
    let Some((first, _)) = validations.first() else { return Ok(Vec::new()) };
    let planning = PlannerInputs::of_costed_tools(&first.data, params);
    let jobs: Vec<_> = validations
        .iter()
        .flat_map(|&(validation, predicted)| validation.folds.iter().map(move |fold| (fold, predicted)))
        .collect();
    let planned = db.fan_out("portfolio", &jobs, |&(setting, predicted)| {
        let planning = planning.clone();
        db.get(setting.label("plans"), PlanFold { setting: setting.clone(), planning, predicted: predicted.clone() })
    })?;

    let mut planned = planned.into_iter();
    let by_validation: Vec<_> = validations
        .iter()
        .map(|&(validation, _)| (validation, planned.by_ref().take(validation.folds.len()).collect::<Vec<_>>()))
        .collect();
    db.fan_out("replay", &by_validation, |(CrossValidation { protocol, data, .. }, plans)| {
        let replay = ReplayPlans {
            planning: planning.clone(),
            plans: plans.clone(),
            bugs: Stored::new(data.table.bugs.clone()),
            seed: data.seed,
        };
        Ok((*protocol, db.get(format!("replay {}", protocol.name()), replay)?))
    })
}

#[derive(Serialize)]
struct PlanFold {
    setting: FoldInputs,
    planning: PlannerInputs,
    #[serde(rename = "the predictions")]
    predicted: Stored<Vec<Predicted>>,
}

impl Query for PlanFold {
    type Output = Option<FoldPlans>;

    fn compute(&self) -> Result<Option<FoldPlans>> {
        let Self { setting, planning, predicted } = self;
        let (tools, is_priced) = (&planning.outcomes.tools, planning.outcomes.is_priced());
        let test_bug = |(place, &row): (usize, &usize)| TestBug {
            row,
            place,
            project: planning.groups.project_or_benchmark(row),
            predictions: &predicted[predicted.partition_point(|other| other.bug < row)].tools,
        };
        let tested = setting.fold.split.test.iter().enumerate();
        let tried = tested.filter(|&(_, &bug)| tools.iter().any(|tool| tool.attempts[bug].is_some()));
        let (train, test) = (planning.training_bugs(setting), Vec::from_iter(tried.map(test_bug)));
        Ok(FoldPlans::new(&planning.params, &setting.encoded(), &train, &test, is_priced, &mut planner_stream(setting)))
    }
}

#[derive(Serialize)]
struct ReplayPlans {
    planning: PlannerInputs,
    #[serde(rename = "the plans")]
    plans: Vec<Stored<Option<FoldPlans>>>,
    #[serde(rename = "the bugs")]
    bugs: Stored<Vec<String>>,
    #[serde(rename = "`seed`")]
    seed: u64,
}

impl Query for ReplayPlans {
    type Output = OrderComparison;

    fn compute(&self) -> Result<OrderComparison> {
        let groups = &self.planning.groups;
        let (mut planned, units) = (Vec::new(), groups.units());
        for fold in self.plans.iter().filter_map(|plans| Option::as_ref(plans)).enumerate() {
            for own in &fold.1.bugs {
                let (id, project, unit) = (&self.bugs[own.row], groups.project_or_benchmark(own.row), &units[own.row]);
                planned.push(Planned { id, project, unit, own, fold });
            }
        }
        planned.sort_by_key(|bug| bug.own.row);
        let rows: Vec<usize> = planned.iter().map(|bug| bug.own.row).collect();
        Ok(OrderComparison::new(&planned, &self.planning.history(&rows), self.seed))
    }
}

/// What a model of this study records of how it came about.
pub fn origin(data: &StudyData, inputs: &StageInputs) -> ModelOrigin {
    let measuring = MeasureParams {
        localisation: inputs.params::<LocalisationParams>().clone(),
        extraction: inputs.params::<ExtractionParams>().clone(),
        aggregation: inputs.params::<AggregationParams>().clone(),
        versions: MeasureParams::VERSIONS,
    };
    let training: &TrainingParams = inputs.params();
    let learner = training.learners[0];
    // Only its learners' own settings, so that adding another to the table leaves shipped models fresh.
    let used = &training.learners[..if training.choose { training.learners.len() } else { 1 }];
    let method: String = used.iter().map(|&learner| format!("{:?}", training.method(learner))).collect();
    let method = method + if training.choose { " chosen" } else { "" };
    let params = (method, training.imbalance, &training.cost, &training.planner, training.features, &training.without);
    ModelOrigin {
        learner: learner.name().to_owned(),
        input: training.input,
        measuring: serde_json::to_string(&measuring).expect("parameters have text keys"),
        version: MODEL_VERSION,
        inputs: Hash::of(&(data.table.hash(), data.groups.hash(), data.outcomes.hash(), data.seed, params)),
    }
}

#[derive(Serialize)]
pub struct SaveModel {
    pub setting: FoldInputs,
    pub planning: PlannerInputs,
    #[serde(rename = "the tools' models")]
    pub fits: Vec<ToolFit>,
    #[serde(rename = "the map")]
    pub projection: Stored<Projection>,
    #[serde(rename = "how bugs are measured")]
    pub origin: Stored<ModelOrigin>,
    #[serde(rename = "its held-out skill")]
    pub skill: Stored<HeldOutSkill>,
}

impl Query for SaveModel {
    type Output = Vec<u8>;

    fn compute(&self) -> Result<Vec<u8>> {
        let Self { setting, planning, fits, projection, origin, skill } = self;
        let table = &setting.table;
        let tools = planning.outcomes.tools.iter().zip(fits).map(|(tool, fit)| ToolModel {
            name: tool.tool.clone(),
            classifier: fit.chance.model(),
            cost: fit.cost.as_ref().and_then(|cost| cost.model()),
            given_location: tool.given_location,
        });
        let place = |bug| projection.place(&projection.pick(&table.features, table.row(bug)));
        let TrainingBugs { history, projects } = planning.training_bugs(setting);
        let (rows, random) = (setting.encoded(), &mut planner_stream(setting));
        let planner = Planner::fit(&planning.params, &rows.train, &history, &numbered(&projects).0, random);
        let model = SelectorModel {
            origin: ModelOrigin {
                learner: setting.fold.learner.map_or(origin.learner.clone(), |it| it.name().into()),
                ..ModelOrigin::clone(origin)
            },
            skill: HeldOutSkill::clone(skill),
            features: KnownFeature::of_table(table),
            tools: tools.collect(),
            cost_unit: planning.outcomes.cost_unit,
            bugs: table.bugs.clone(),
            plane: Plane::new((0..table.bugs.len()).map(place).collect()),
            projection: Projection::clone(projection),
            encoding: rows.encoding.clone(),
            planner: planner.expect("a study is trained only if some bug was tried"),
        };
        Ok(model.to_bytes())
    }
}
