//! The nodes that read one tool's outcomes: its chance by each learner, and its cost, in each fold.
//! A fold's node keeps only its predictions; the nodes on all bugs keep their models.

use std::sync::Arc;

use eapr_base::Result;
use eapr_learn::{Classifier, CostModel, CostParams};
use eapr_select::selector::{Predicted, Prediction, TrainingParams};
use eapr_tables::{CostUnit, ToolOutcomes};
use serde::{Deserialize, Serialize, Serializer};

use super::folds::{CrossValidation, FoldInputs};
use crate::nodes::{Database, Halt, Query, Stored};
use crate::stages::inputs::StudyData;

pub struct ToolFits {
    /// For each validation and then each learner, after the folds' own choice if they make one, in the order of the bugs.
    pub predicted: Vec<Vec<Stored<Vec<Predicted>>>>,
    /// For each tool, on all bugs and by the first learner.
    pub whole: Vec<ToolFit>,
}

#[derive(Clone, Serialize)]
pub struct ToolFit {
    /// A prediction is a chance and its threshold.
    pub chance: Stored<KeptOfModel<Classifier, (f64, f64)>>,
    pub cost: Option<Stored<KeptOfModel<CostModel, f64>>>,
}

/// What a node keeps of a model.
#[derive(Serialize, Deserialize)]
pub enum KeptOfModel<M, P> {
    /// There was nothing to learn from.
    Nothing,
    /// One for each of the fold's test rows.
    Predictions(Vec<P>),
    Model(M),
}

impl<M: Clone, P: Copy> KeptOfModel<M, P> {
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

pub fn fit(
    db: &Database,
    data: &StudyData,
    validations: &[CrossValidation],
    whole: &FoldInputs,
    params: &TrainingParams,
) -> Result<ToolFits, Halt> {
    let methods: Vec<_> = params.learners.iter().map(|&learner| Arc::new(params.only_for(learner))).collect();
    // Places in `methods`. `None` is the one that a fold chose.
    let wanted: Vec<_> = params.choose.then_some(None).into_iter().chain((0..methods.len()).map(Some)).collect();
    let mut jobs = Vec::new();
    for CrossValidation { protocol, data, folds } in validations {
        // Synthetic rows have no costs, so the paper's protocol predicts none.
        let unit = data.outcomes.cost_unit.filter(|_| !protocol.is_optimistic());
        for setting in folds {
            jobs.extend(data.tools.iter().map(|tool| (setting, tool, &wanted[..], unit)));
        }
    }
    jobs.extend(data.tools.iter().map(|tool| (whole, tool, &wanted[..1], data.outcomes.cost_unit)));

    let done = db.fan_out("training", &jobs, |&(setting, tool, wanted, unit)| {
        let label = |what: &str| setting.label(&format!("{what} {}", tool.tool));
        let of = || ToolInFold { setting: setting.clone(), tool: tool.clone() };
        let chosen = params.learners.iter().position(|&learner| Some(learner) == setting.fold.learner);
        let chance = |place: &Option<usize>| {
            let method = &methods[place.or(chosen).unwrap_or(0)];
            db.get(label(method.learners[0].name()), FitChance { of: of(), params: method.clone() })
        };
        let chances: Vec<_> = wanted.iter().map(chance).collect();
        let cost = unit.map(|unit| db.get(label("cost"), FitCost { of: of(), unit, params: params.cost.clone() }));
        let cost = cost.transpose()?;
        chances.into_iter().map(|chance| Ok(ToolFit { chance: chance?, cost: cost.clone() })).collect()
    })?;

    let mut by_fold = done.chunks(data.tools.len());
    let gather = |validation: &CrossValidation| {
        let fits: Vec<_> = by_fold.by_ref().take(validation.folds.len()).collect();
        (0..wanted.len()).map(|learner| Stored::new(out_of_fold(&validation.folds, &fits, learner))).collect()
    };
    let predicted = validations.iter().map(gather).collect();
    Ok(ToolFits { predicted, whole: by_fold.flatten().map(|fits| fits[0].clone()).collect() })
}

/// `fits` goes by fold, tool and learner.
fn out_of_fold(folds: &[FoldInputs], fits: &[&[Vec<ToolFit>]], learner: usize) -> Vec<Predicted> {
    let mut predicted = Vec::new();
    for (FoldInputs { fold, .. }, tools) in folds.iter().zip(fits) {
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

#[derive(Serialize)]
struct ToolInFold {
    setting: FoldInputs,
    #[serde(serialize_with = "by_name")]
    tool: Stored<ToolOutcomes>,
}

fn by_name<S: Serializer>(tool: &Stored<ToolOutcomes>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map([(format!("the outcomes of {}", tool.tool), tool)])
}

#[derive(Serialize)]
struct FitChance {
    of: ToolInFold,
    /// Those of one learner.
    #[serde(rename = "`training`")]
    params: Arc<TrainingParams>,
}

impl Query for FitChance {
    type Output = KeptOfModel<Classifier, (f64, f64)>;

    fn compute(&self) -> Result<Self::Output> {
        let Self { of: ToolInFold { setting, tool }, params } = self;
        let rows = setting.encoded();
        let classifier = setting.fold.classifier(&rows.train, tool, &params.method(params.learners[0]), setting.seed);
        Ok(KeptOfModel::new(classifier, rows.test.height(), |classifier, row| {
            (classifier.chance(rows.test.row(row)), classifier.threshold())
        }))
    }
}

#[derive(Serialize)]
struct FitCost {
    of: ToolInFold,
    #[serde(rename = "the unit of cost")]
    unit: CostUnit,
    #[serde(rename = "`training.cost`")]
    params: CostParams,
}

impl Query for FitCost {
    type Output = KeptOfModel<CostModel, f64>;

    fn compute(&self) -> Result<Self::Output> {
        let Self { of: ToolInFold { setting, tool }, unit, params } = self;
        let rows = setting.encoded();
        let model = setting.fold.cost_model(&rows.train, tool, params, *unit == CostUnit::Seconds, setting.seed);
        Ok(KeptOfModel::new(model, rows.test.height(), |model, row| model.expected(rows.test.row(row))))
    }
}
