//! Training, and the scores and portfolio that follow it.
//!
//! `folds` decides what each fold may see, `tools` fits one tool's models in one fold, and
//! `portfolio` holds the nodes that read every tool.

mod folds;
mod portfolio;
mod skill;
mod tools;

use eapr_base::{Error, Result};
use eapr_measure::features::{self, AggregationParams, ClassSelection, Family, Feature, probe};
use eapr_measure::localise::{Evidence, LocalisationParams, RankingOrigin};
use eapr_select::selector::{self, Input, OrderComparison, Predicted, Protocol, Scores, TrainingParams};
use eapr_tables::{Groups, Outcomes};
use folds::FoldInputs;
pub use portfolio::MODEL_VERSION;
use portfolio::{PlannerInputs, SaveModel};
use serde::Serialize;

use super::inputs::{StageInputs, StudyData};
use super::projection::Map;
use crate::nodes::{Database, Halt, Query, Stored};

/// Stands for the learner that each fold chose.
const CHOSEN: &str = "chosen";
/// With fewer of its bugs probed than this, a study that takes whatever each bug has leaves the probes out.
const LEAST_PROBED_SHARE: f64 = 0.8;

#[derive(Clone)]
pub struct Trained {
    /// The bugs and features that were trained on.
    pub data: StudyData,
    /// For each protocol that could run, each learner; both in the pipeline's order.
    pub evaluations: Vec<Evaluation>,
    /// The first learner's replay under each honest protocol that could run.
    pub contests: Vec<(Protocol, Stored<OrderComparison>)>,
    /// What each fold chose, if they were to choose: its name, its families and its learner.
    pub choices: Vec<[String; 3]>,
    /// The bytes of `model.eapr`, unless no tool has an outcome.
    pub model: Option<Stored<Vec<u8>>>,
    /// Why a part of the result is absent.
    pub notes: Vec<String>,
}

impl Trained {
    /// The replay with projects held out, or else the first.
    pub fn contest_on_new_projects(&self) -> Option<&(Protocol, Stored<OrderComparison>)> {
        self.contests.iter().find(|(protocol, _)| *protocol == Protocol::LeaveProjectOut).or(self.contests.first())
    }

    pub fn order_in_words(&self, tools: &[usize]) -> String {
        Vec::from_iter(tools.iter().map(|&tool| self.data.tools[tool].tool.as_str())).join(", then ")
    }
}

/// One learner under one protocol.
#[derive(Clone)]
pub struct Evaluation {
    pub protocol: Protocol,
    /// Its name, or [`CHOSEN`].
    pub learner: &'static str,
    /// The rows that `predicted` speaks of. Under the paper's protocol, synthetic ones follow the bugs.
    pub data: StudyData,
    pub predicted: Stored<Vec<Predicted>>,
    pub scores: Stored<Scores>,
}

pub fn run(db: &Database, inputs: &StageInputs) -> Result<Trained, Halt> {
    let (map, params) = (inputs.result::<Map>()?, inputs.params::<TrainingParams>());
    refuse_traces_of_failures(inputs)?;
    let data = &narrow(inputs);
    let mut trained = Trained {
        data: data.clone(),
        evaluations: Vec::new(),
        contests: Vec::new(),
        choices: Vec::new(),
        model: None,
        notes: notes(data),
    };
    trained.notes.extend(note_on_probes(&inputs.data, data));
    if data.tools.iter().all(|tool| tool.attempts.iter().all(Option::is_none)) {
        trained.notes = vec!["no selector was trained, since no bug has an outcome".to_owned()];
        return Ok(trained);
    }

    let (validations, whole) = folds::split(db, data, inputs, &mut trained.notes)?;
    let choice = |FoldInputs { fold, table, .. }: &FoldInputs| {
        let mut families: Vec<_> =
            fold.columns.iter().map(|&column| folds::family_of(&table.features[column])).collect();
        families.dedup();
        Some([fold.name.clone(), families.join(" "), fold.learner?.name().to_owned()])
    };
    trained.choices = validations.iter().flat_map(|it| &it.folds).chain([&whole]).filter_map(choice).collect();
    let fitted = tools::fit(db, data, &validations, &whole, params)?;
    let learners =
        Vec::from_iter(params.choose.then_some(CHOSEN).into_iter().chain(params.learners.iter().map(|it| it.name())));
    let mut predictions = Vec::new();
    for (validation, by_learner) in validations.iter().zip(fitted.predicted) {
        predictions
            .extend(learners.iter().zip(by_learner).map(|(&learner, predicted)| (validation, learner, predicted)));
    }

    let evaluations = db.fan_out("scores", &predictions, |&(validation, learner, ref predicted)| {
        let (protocol, data, predicted) = (validation.protocol, validation.data.clone(), predicted.clone());
        let StudyData { outcomes, groups, seed, .. } = data.clone();
        let query = ScorePredictions { predicted: predicted.clone(), outcomes, groups, seed };
        let scores = db.within("scores").get(format!("{} {}", learner, protocol.name()), query)?;
        Ok(Evaluation { protocol, learner, data, predicted, scores })
    });
    let honest: Vec<_> = (predictions.iter())
        .filter(|(validation, learner, _)| *learner == learners[0] && !validation.protocol.is_optimistic())
        .map(|(validation, _, predicted)| (*validation, predicted))
        .collect();
    // All three are asked for before any can end the run, so that `status` sees every stale node.
    let db = &db.within("portfolio");
    let contests = portfolio::contests(db, &honest, params);
    let (planning, origin) = (PlannerInputs::new(data, params), Stored::new(portfolio::origin(data, inputs)));
    let skill = Stored::new(skill::judge(db, &honest, inputs)?);
    let model = db.get(
        whole.label("the model"),
        SaveModel { setting: whole, planning, fits: fitted.whole, projection: map.projection.clone(), origin, skill },
    );
    Ok(Trained { evaluations: evaluations?, contests: contests?, model: Some(model?), ..trained })
}

/// What the model of these inputs would record of how it came about.
pub fn origin(inputs: &StageInputs) -> selector::ModelOrigin {
    portfolio::origin(&narrow(inputs), inputs)
}

#[derive(Serialize)]
struct ScorePredictions {
    #[serde(rename = "the predictions")]
    predicted: Stored<Vec<Predicted>>,
    #[serde(rename = "the outcomes")]
    outcomes: Stored<Outcomes>,
    #[serde(rename = "the projects")]
    groups: Stored<Groups>,
    #[serde(rename = "`seed`")]
    seed: u64,
}

impl Query for ScorePredictions {
    type Output = Scores;

    fn compute(&self) -> Result<Scores> {
        Ok(Scores::new(&self.predicted, &self.outcomes, &self.groups.units(), self.seed))
    }
}

/// Keeps the bugs and features that a user with this kind of input would have.
fn narrow(inputs @ StageInputs { data, records, .. }: &StageInputs) -> StudyData {
    let mut bugs: Vec<_> = (0..records.len()).collect();
    let mut columns: Vec<_> = (0..data.table.features.len()).collect();
    // No learner meets a bug with a probe beside one without, so "was it probed" is never a feature.
    let (input, probed) = (inputs.params::<TrainingParams>().input, probed_bugs(data));
    if input == Input::Probe || input == Input::Best && probed.len() as f64 >= LEAST_PROBED_SHARE * bugs.len() as f64 {
        bugs = probed;
    } else {
        columns.retain(|&column| !probe::is_column(&data.table.features[column]));
    }
    match input {
        Input::Best if (bugs.len(), columns.len()) == (records.len(), data.table.features.len()) => {
            return data.clone();
        }
        Input::Best | Input::Probe => {}
        Input::Ranking => bugs.retain(|&bug| records[bug].origin == RankingOrigin::Ranking.name()),
        Input::Failures => bugs.retain(|&bug| records[bug].origin != RankingOrigin::Ranking.name()),
        Input::Source => {
            let whole_program = inputs.params::<LocalisationParams>().evidence == Evidence::Source;
            // The weights of a weighted mean are the statements' suspiciousness.
            let follows_ranking = |it: &Feature| it.family == Family::Statement || features::is_weighted(&it.id);
            let is_known = |it: Feature| !it.needs_evidence && (whole_program || !follows_ranking(&it));
            columns.retain(|&column| features::describe(&data.table.features[column]).is_none_or(is_known));
        }
    }
    let keep = |names: &[String]| bugs.iter().map(|&bug| names[bug].clone()).collect();
    let groups = Groups { benchmarks: keep(&data.groups.benchmarks), projects: keep(&data.groups.projects) };
    StudyData::new(data.table.subset(&bugs, &columns), groups, data.outcomes.subset(&bugs), data.seed)
}

fn probed_bugs(StudyData { table, .. }: &StudyData) -> Vec<usize> {
    let column = table.features.iter().position(|name| probe::is_column(name));
    (0..table.bugs.len()).filter(|&bug| column.is_some_and(|column| table.row(bug)[column].is_finite())).collect()
}

fn note_on_probes(all: &StudyData, trained_on: &StudyData) -> Option<String> {
    let (probed, bugs) = (probed_bugs(all).len(), all.table.bugs.len());
    let fact = format!("{probed} of {bugs} bugs have a probe");
    (0 < probed && probed < bugs).then(|| match probed_bugs(trained_on).len() {
        0 => {
            format!("{fact}, so the selector does not use them; training.input = \"probe\" trains on those bugs alone")
        }
        _ => format!("{fact}, and the selector is trained and scored on those alone"),
    })
}

/// Which classes are suspicious depends on the failures, so a model of the source alone could keep no column.
fn refuse_traces_of_failures(inputs: &StageInputs) -> Result<()> {
    if inputs.params::<TrainingParams>().input == Input::Source
        && inputs.params::<LocalisationParams>().evidence != Evidence::Source
        && inputs.params::<AggregationParams>().classes == ClassSelection::Suspicious
    {
        return Err(Error::new(
            "a model of the source alone cannot be trained on the suspicious classes, which the failures choose",
        )
        .help("set localisation.evidence = \"source\", or aggregation.classes = \"all\""));
    }
    Ok(())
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
    if let Some(unit) = data.outcomes.cost_unit {
        let (unit, untimed) = (selector::wording::unit_name(unit), data.tools.iter().filter(|tool| !tool.has_costs()));
        notes.extend(
            untimed.map(|tool| {
                format!("{} has no recorded {unit}, so it is left out of the queue and its costs", tool.tool)
            }),
        );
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
