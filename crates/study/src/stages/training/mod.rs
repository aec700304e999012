//! Training, and the scores and portfolio that follow it.
//!
//! `folds` decides what each fold may see, `tools` fits one tool's models in one fold, and
//! `portfolio` holds the nodes that read every tool.

mod folds;
mod portfolio;
mod tools;

use eapr_select::selector::{LearnerName, OrderComparison, Predicted, Protocol, Scores};
use eapr_tables::{Groups, Outcomes};
use folds::Design;
pub use portfolio::origin;

use super::map::Map;
use super::{Database, Db, Halt, Node, Recipe, Stage, Stored, StudyData};
use crate::pipeline::Pipeline;

/// Of every node here, and of the code in `learn`, `portfolio` and `selector` that they call.
pub const VERSION: u32 = 1;

pub struct Trained {
    /// The bugs and features that were trained on.
    pub data: StudyData,
    /// For each protocol that could run, each learner; both in the pipeline's order.
    pub evaluations: Vec<Evaluation>,
    /// The first learner's replay under each honest protocol that could run.
    pub contests: Vec<(Protocol, Stored<OrderComparison>)>,
    /// The bytes of `model.eapr`, unless no tool has an outcome.
    pub model: Option<Stored<Vec<u8>>>,
    /// Why a part of the result is absent.
    pub notes: Vec<String>,
}

/// One learner under one protocol.
pub struct Evaluation {
    pub protocol: Protocol,
    pub learner: LearnerName,
    /// The rows that `predicted` speaks of. Under the paper's protocol, synthetic ones follow the bugs.
    pub data: StudyData,
    pub predicted: Stored<Vec<Predicted>>,
    pub scores: Stored<Scores>,
}

/// `data` is already narrowed to the bugs and columns of `training.input`; `map` is of the whole study.
pub fn run(db: &Database, data: &StudyData, map: &Map, pipeline: &Pipeline) -> Result<Trained, Halt> {
    let mut trained =
        Trained { data: data.clone(), evaluations: Vec::new(), contests: Vec::new(), model: None, notes: notes(data) };
    if data.tools.iter().all(|tool| tool.attempts.iter().all(Option::is_none)) {
        trained.notes = vec!["no selector was trained, since no bug has an outcome".to_owned()];
        return Ok(trained);
    }

    let (designs, whole) = folds::design(db, data, pipeline, &mut trained.notes)?;
    let fitted = tools::fit(db, data, &designs, &whole, &pipeline.training)?;
    let learners = &pipeline.training.learners;
    let mut predictions = Vec::new();
    for (design, by_learner) in designs.iter().zip(fitted.predicted) {
        predictions.extend(learners.iter().zip(by_learner).map(|(&learner, predicted)| (design, learner, predicted)));
    }

    let evaluations = db.fan_out("scores", &predictions, |db, (design, learner, predicted)| {
        let Design { protocol, data, .. } = design;
        let label = format!("{} {}", learner.name(), protocol.name());
        let scores = scores(db, label, predicted.clone(), data.outcomes.clone(), data.groups.clone(), data.seed)?;
        Ok(Evaluation {
            protocol: *protocol,
            learner: *learner,
            data: data.clone(),
            predicted: predicted.clone(),
            scores,
        })
    });
    let honest: Vec<_> = (predictions.iter())
        .filter(|(design, learner, _)| *learner == learners[0] && !design.protocol.is_optimistic())
        .map(|(design, _, predicted)| (*design, predicted))
        .collect();
    // All three are asked for before any can end the run, so that `status` sees every stale node.
    let contests = portfolio::contests(db, &honest, &pipeline.training);
    let model = portfolio::model(db, data, &whole, fitted.whole, map, pipeline);
    Ok(Trained { evaluations: evaluations?, contests: contests?, model: Some(model?), ..trained })
}

#[salsa::tracked(returns(clone))]
fn scores(
    db: &dyn Db,
    label: String,
    predicted: Stored<Vec<Predicted>>,
    outcomes: Stored<Outcomes>,
    groups: Stored<Groups>,
    seed: u64,
) -> Node<Scores> {
    Recipe::new(db, Stage::Scores, label, VERSION)
        .input("the predictions", &predicted)
        .input("the outcomes", &outcomes)
        .input("the projects", &groups)
        .value("`seed`", &seed)
        .compute(|| Scores::new(&predicted, &outcomes, &groups.projects, seed))
}

/// What the models cannot learn from these tables.
fn notes(data: &StudyData) -> Vec<String> {
    let mut notes = Vec::new();
    for tool in &data.tools {
        let tried = tool.attempts.iter().flatten().count();
        let (name, good) = (&tool.tool, tool.attempts.iter().flatten().filter(|attempt| attempt.good).count());
        if tried == 0 {
            notes.push(format!("{name} has no outcome, so it has no model"));
        } else if good == 0 || good == tried {
            let verb = if good == 0 { "fails" } else { "succeeds" };
            notes.push(format!("{name} {verb} on every bug that it tried, so its chance does not depend on the bug"));
        }
    }
    let varies = |feature| {
        let mut values = data.table.column(feature).map(|value| value.is_finite().then_some(value));
        values.next().is_some_and(|first| values.any(|value| value != first))
    };
    if !(0..data.table.features.len()).any(varies) {
        notes.push("no feature tells any two bugs apart, so each tool's chance is its base rate".to_owned());
    }
    notes
}
