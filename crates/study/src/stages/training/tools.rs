//! The nodes that read one tool's outcomes: its chance by each learner, and its cost, in each fold.
//! A fold's node keeps only its predictions; the nodes on all bugs keep their models.

use eapr_learn::{Classifier, CostModel, CostParams};
use eapr_select::selector::{LearnerName, Predicted, Prediction, TrainingParams};
use eapr_tables::{CostUnit, ToolOutcomes};
use serde::{Deserialize, Serialize};

use super::folds::{Design, Setting};
use crate::stages::{Database, Db, Halt, Node, Stage, Stored, StudyData};

pub struct Fitted {
    /// For each design and then each learner, in the order of the bugs.
    pub predicted: Vec<Vec<Stored<Vec<Predicted>>>>,
    /// For each tool, on all bugs and by the first learner.
    pub whole: Vec<ToolFit>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ToolFit {
    /// A prediction is a chance and its threshold.
    pub chance: Stored<Kept<Classifier, (f64, f64)>>,
    pub cost: Option<Stored<Kept<CostModel, f64>>>,
}

/// What a node keeps of a model.
#[derive(Serialize, Deserialize)]
pub enum Kept<M, P> {
    /// There was nothing to learn from.
    Nothing,
    /// One for each of the fold's test rows.
    Predictions(Vec<P>),
    Model(M),
}

impl<M: Clone, P: Copy> Kept<M, P> {
    fn new(model: Option<M>, test_rows: usize, predict: impl Fn(&M, usize) -> P) -> Self {
        match model {
            None => Self::Nothing,
            Some(model) if test_rows == 0 => Self::Model(model),
            Some(model) => Self::Predictions((0..test_rows).map(|row| predict(&model, row)).collect()),
        }
    }

    fn prediction(&self, row: usize) -> Option<P> {
        if let Self::Predictions(predictions) = self { Some(predictions[row]) } else { None }
    }

    pub fn model(&self) -> Option<M> {
        if let Self::Model(model) = self { Some(model.clone()) } else { None }
    }
}

/// One tool in one fold.
struct Job<'a> {
    setting: &'a Setting,
    tool: &'a Stored<ToolOutcomes>,
    learners: &'a [LearnerName],
    cost_unit: Option<CostUnit>,
}

pub fn fit(
    db: &Database,
    data: &StudyData,
    designs: &[Design],
    whole: &Setting,
    params: &TrainingParams,
) -> Result<Fitted, Halt> {
    let mut jobs = Vec::new();
    for Design { protocol, data, folds } in designs {
        // Synthetic rows have no costs, so the paper's protocol predicts none.
        let cost_unit = data.outcomes.cost_unit.filter(|_| !protocol.is_optimistic());
        for setting in folds {
            jobs.extend(data.tools.iter().map(|tool| Job { setting, tool, learners: &params.learners, cost_unit }));
        }
    }
    let (learners, cost_unit) = (&params.learners[..1], data.outcomes.cost_unit);
    jobs.extend(data.tools.iter().map(|tool| Job { setting: whole, tool, learners, cost_unit }));

    let cost_params = Stored::new(params.cost.clone());
    let only_for = |&learner: &LearnerName| Stored::new(params.only_for(learner));
    let methods: Vec<_> = params.learners.iter().map(only_for).collect();
    let done = db.fan_out("training", &jobs, |db, &Job { setting, tool, learners, cost_unit }| {
        let chances: Vec<_> = methods[..learners.len()]
            .iter()
            .map(|method| chance(db, setting.clone(), tool.clone(), method.clone()))
            .collect();
        let cost =
            cost_unit.map(|unit| cost(db, setting.clone(), tool.clone(), cost_params.clone(), unit)).transpose()?;
        chances
            .into_iter()
            .map(|chance| Ok(ToolFit { chance: chance?, cost: cost.clone() }))
            .collect::<Result<Vec<_>, Halt>>()
    })?;

    let mut by_fold = done.chunks(data.tools.len());
    let gather = |design: &Design| {
        let fits: Vec<_> = by_fold.by_ref().take(design.folds.len()).collect();
        (0..params.learners.len()).map(|learner| Stored::new(out_of_fold(&design.folds, &fits, learner))).collect()
    };
    let predicted = designs.iter().map(gather).collect();
    Ok(Fitted { predicted, whole: by_fold.flatten().map(|fits| fits[0].clone()).collect() })
}

/// `fits` goes by fold, tool and learner.
fn out_of_fold(folds: &[Setting], fits: &[&[Vec<ToolFit>]], learner: usize) -> Vec<Predicted> {
    let mut predicted = Vec::new();
    for (Setting { fold, .. }, tools) in folds.iter().zip(fits) {
        for (row, &bug) in fold.split.test.iter().enumerate() {
            let prediction = |fits: &Vec<ToolFit>| {
                let ToolFit { chance, cost } = &fits[learner];
                let (chance, threshold) = chance.prediction(row)?;
                Some(Prediction { chance, threshold, cost: cost.as_ref().and_then(|cost| cost.prediction(row)) })
            };
            predicted.push(Predicted { bug, fold: fold.split.fold, tools: tools.iter().map(prediction).collect() });
        }
    }
    predicted.sort_by_key(|row| row.bug);
    predicted
}

/// `params` are those of one learner.
#[salsa::tracked(returns(clone))]
fn chance(
    db: &dyn Db,
    setting: Setting,
    tool: Stored<ToolOutcomes>,
    params: Stored<TrainingParams>,
) -> Node<Kept<Classifier, (f64, f64)>> {
    let learner = params.learners[0];
    let recipe = setting.recipe(db, Stage::Training, &format!("{} {}", learner.name(), tool.tool));
    recipe.input(format!("the outcomes of {}", tool.tool), &tool).params("training", &*params).compute(|| {
        let rows = setting.encoded();
        let classifier = setting.fold.classifier(&rows.train, &tool, &params.method(learner), setting.seed);
        Kept::new(classifier, rows.test.height(), |classifier, row| {
            (classifier.chance(rows.test.row(row)), classifier.threshold())
        })
    })
}

#[salsa::tracked(returns(clone))]
fn cost(
    db: &dyn Db,
    setting: Setting,
    tool: Stored<ToolOutcomes>,
    params: Stored<CostParams>,
    unit: CostUnit,
) -> Node<Kept<CostModel, f64>> {
    (setting.recipe(db, Stage::Training, &format!("cost {}", tool.tool)))
        .input(format!("the outcomes of {}", tool.tool), &tool)
        .value("the unit of cost", &unit)
        .params("training.cost", &*params)
        .compute(|| {
            let rows = setting.encoded();
            let model = setting.fold.cost_model(&rows.train, &tool, &params, unit == CostUnit::Seconds, setting.seed);
            Kept::new(model, rows.test.height(), |model, row| model.expected(rows.test.row(row)))
        })
}
