//! The nodes that read every tool: each fold's plans, each protocol's replay, and the saved model.

use eapr_base::random::Random;
use eapr_base::store::Hash;
use eapr_measure::MeasureParams;
use eapr_select::portfolio::{Forecast, TrialTable};
use eapr_select::selector::{
    KnownFeature, ModelOrigin, OrderComparison, Planned, Planner, PlannerParams, Predicted, Protocol, SelectorModel,
    ToolModel, ToolOrders, TrainingParams,
};
use eapr_select::space::{Plane, Projection};
use eapr_tables::{FeatureTable, Groups, Outcomes};
use serde::{Deserialize, Serialize};

use super::VERSION;
use super::folds::{Design, Setting};
use super::tools::ToolFit;
use crate::pipeline::Pipeline;
use crate::stages::map::Map;
use crate::stages::{Database, Db, Halt, Node, Recipe, Stage, Stored, StudyData};

/// What planning reads, beside a fold.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Planning {
    outcomes: Stored<Outcomes>,
    params: Stored<PlannerParams>,
    time_limit: Stored<f64>,
}

impl Planning {
    fn new(data: &StudyData, params: &TrainingParams) -> Self {
        let (params, time_limit) = (Stored::new(params.planner.clone()), Stored::new(params.cost.time_limit));
        Self { outcomes: data.outcomes.clone(), params, time_limit }
    }

    fn reads<'db>(&self, recipe: Recipe<'db>) -> Recipe<'db> {
        (recipe.input("the outcomes", &self.outcomes).params("training.planner", &*self.params))
            .input("`training.cost.time_limit`", &self.time_limit)
    }

    fn history(&self, rows: &[usize]) -> TrialTable {
        TrialTable::new(&self.outcomes, rows, *self.time_limit)
    }

    /// `None` if no training bug was tried.
    fn planner(&self, setting: &Setting) -> Option<Planner> {
        let mut random = Random::new(setting.seed, &format!("planner {}", setting.fold.name));
        Planner::fit(&self.params, &setting.encoded().train, &self.history(&setting.fold.split.train), &mut random)
    }
}

/// One fold's plans.
#[derive(Serialize, Deserialize)]
struct Plans {
    fixed: ToolOrders,
    /// For each test bug that was tried, its row and its plan.
    bugs: Vec<(usize, ToolOrders)>,
}

pub fn contests(
    db: &Database,
    designs: &[(&Design, &Stored<Vec<Predicted>>)],
    params: &TrainingParams,
) -> Result<Vec<(Protocol, Stored<OrderComparison>)>, Halt> {
    let jobs: Vec<_> = designs
        .iter()
        .flat_map(|&(design, predicted)| design.folds.iter().map(move |fold| (design, fold, predicted)))
        .collect();
    let planned = db.fan_out("portfolio", &jobs, |db, &(design, setting, predicted)| {
        plans(db, setting.clone(), Planning::new(&design.data, params), predicted.clone())
    })?;

    let mut planned = planned.into_iter();
    let by_design: Vec<_> = designs
        .iter()
        .map(|&(design, _)| (design, planned.by_ref().take(design.folds.len()).collect::<Vec<_>>()))
        .collect();
    db.fan_out("replay", &by_design, |db, (Design { protocol, data, .. }, plans)| {
        let planning = Planning::new(data, params);
        let contest =
            contest(db, *protocol, plans.clone(), planning, data.table.clone(), data.groups.clone(), data.seed)?;
        Ok((*protocol, contest))
    })
}

#[salsa::tracked(returns(clone))]
fn plans(db: &dyn Db, setting: Setting, planning: Planning, predicted: Stored<Vec<Predicted>>) -> Node<Option<Plans>> {
    planning.reads(setting.recipe(db, Stage::Portfolio, "plans")).input("the predictions", &predicted).compute(|| {
        let (planner, encoded, tools) = (planning.planner(&setting)?, setting.encoded(), &planning.outcomes.tools);
        let all_tools: Vec<usize> = (0..tools.len()).collect();
        let plan = |(row, &bug): (usize, &usize)| {
            let predictions = &predicted[predicted.partition_point(|other| other.bug < bug)].tools;
            let forecasts: Vec<_> =
                predictions.iter().map(|one| one.map(|one| Forecast { chance: one.chance, cost: one.cost })).collect();
            (bug, ToolOrders::for_a_bug(&planner.joint_forecast(encoded.test.row(row), &forecasts), &all_tools))
        };
        let tried = setting
            .fold
            .split
            .test
            .iter()
            .enumerate()
            .filter(|&(_, &bug)| tools.iter().any(|tool| tool.attempts[bug].is_some()));
        Some(Plans { fixed: ToolOrders::fixed(planner.outcomes()), bugs: tried.map(plan).collect() })
    })
}

#[salsa::tracked(returns(clone))]
fn contest(
    db: &dyn Db,
    protocol: Protocol,
    plans: Vec<Stored<Option<Plans>>>,
    planning: Planning,
    table: Stored<FeatureTable>,
    groups: Stored<Groups>,
    seed: u64,
) -> Node<OrderComparison> {
    (planning.reads(Recipe::new(db, Stage::Portfolio, format!("replay {}", protocol.name()), VERSION)))
        .value("the plans", &plans.iter().map(Stored::hash).collect::<Vec<_>>())
        .value("the bugs", &table.bugs)
        .input("the projects", &groups)
        .value("`seed`", &seed)
        .compute(|| {
            let mut planned = Vec::new();
            for Plans { fixed, bugs } in plans.iter().filter_map(|plans| Option::as_ref(plans)) {
                for &(row, ref selector) in bugs {
                    planned.push(Planned {
                        row,
                        id: &table.bugs[row],
                        project: &groups.projects[row],
                        selector,
                        fixed,
                    });
                }
            }
            planned.sort_by_key(|bug| bug.row);
            let rows: Vec<usize> = planned.iter().map(|bug| bug.row).collect();
            OrderComparison::new(&planned, &planning.history(&rows), seed)
        })
}

/// What a model of this study records of how it came about.
pub fn origin(data: &StudyData, pipeline: &Pipeline) -> ModelOrigin {
    let Pipeline { localisation, extraction, aggregation, training, .. } = pipeline.clone();
    let measuring = MeasureParams { localisation, extraction, aggregation, versions: MeasureParams::VERSIONS };
    let learner = training.learners[0];
    // Only this learner's own settings, so that adding another to the table leaves shipped models fresh.
    let method = format!("{:?}", training.method(learner));
    let params = (method, training.imbalance, &training.cost, &training.planner, training.features, &training.without);
    ModelOrigin {
        learner: learner.name().to_owned(),
        input: training.input,
        measuring: serde_json::to_string(&measuring).expect("parameters have text keys"),
        version: VERSION,
        inputs: Hash::of(&(data.table.hash(), data.groups.hash(), data.outcomes.hash(), data.seed, params)),
    }
}

pub fn model(
    db: &Database,
    data: &StudyData,
    whole: &Setting,
    fits: Vec<ToolFit>,
    map: &Map,
    pipeline: &Pipeline,
) -> Node<Vec<u8>> {
    let (planning, origin) = (Planning::new(data, &pipeline.training), Stored::new(origin(data, pipeline)));
    saved(db, whole.clone(), planning, fits, map.projection.clone(), origin)
}

#[salsa::tracked(returns(clone))]
fn saved(
    db: &dyn Db,
    setting: Setting,
    planning: Planning,
    fits: Vec<ToolFit>,
    projection: Stored<Projection>,
    origin: Stored<ModelOrigin>,
) -> Node<Vec<u8>> {
    let hashes: Vec<_> = fits.iter().map(|fit| (fit.chance.hash(), fit.cost.as_ref().map(Stored::hash))).collect();
    (planning.reads(setting.recipe(db, Stage::Portfolio, "the model")))
        .value("the tools' models", &hashes)
        .input("the map", &projection)
        .input("how bugs are measured", &origin)
        .compute(|| {
            let table = &setting.table;
            let tools = planning.outcomes.tools.iter().zip(&fits).map(|(tool, fit)| ToolModel {
                name: tool.tool.clone(),
                classifier: fit.chance.model(),
                cost: fit.cost.as_ref().and_then(|cost| cost.model()),
                given_location: tool.given_location,
            });
            let place = |bug| projection.place(&projection.pick(&table.features, table.row(bug)));
            let model = SelectorModel {
                origin: ModelOrigin::clone(&origin),
                features: KnownFeature::of_table(table),
                tools: tools.collect(),
                cost_unit: planning.outcomes.cost_unit,
                bugs: table.bugs.clone(),
                plane: Plane::new((0..table.bugs.len()).map(place).collect()),
                projection: Projection::clone(&projection),
                encoding: setting.encoded().encoding.clone(),
                planner: planning.planner(&setting).expect("a study is trained only if some bug was tried"),
            };
            model.to_bytes()
        })
}
