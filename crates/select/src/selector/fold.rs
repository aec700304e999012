//! One fold's rows as the learners read them, and the models that are fitted to them.
//!
//! Everything that is fitted, from bins to thresholds, is fitted here from the training rows.

use eapr_base::Random;
use eapr_learn::folds::{FEWEST_PROJECTS, numbered};
use eapr_learn::learners::LearnerName;
use eapr_learn::mlsmote::{MlsmoteParams, Synthetic};
use eapr_learn::{Classifier, CostModel, CostParams, Encoding, FitMethod, Matrix, TrainingRows, mlsmote};
use eapr_tables::{Attempt, FeatureTable, Outcomes, ToolOutcomes};
use serde::{Deserialize, Serialize};

use super::Split;
use crate::portfolio::observed_costs;

/// What a fold's models may see.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fold {
    /// Such as `k-fold 3`. It also names the fold's random streams.
    pub name: String,
    pub split: Split,
    pub columns: Vec<usize>,
    /// The one that it chose, if it was to choose.
    pub learner: Option<LearnerName>,
    /// For each training row: those of one group are held out together when a model judges itself.
    groups: Vec<usize>,
    /// Each new row, with its label for each of the `resampled_tools`.
    synthetic: Vec<Synthetic>,
    resampled_tools: Vec<String>,
}

impl Fold {
    /// With `projects`, the models are made for bugs of new projects.
    pub fn new(name: String, split: Split, columns: Vec<usize>, projects: Option<&[String]>) -> Self {
        let by_project =
            projects.map(|projects| numbered(&split.train.iter().map(|&row| &projects[row]).collect::<Vec<_>>()));
        let groups = match by_project {
            Some((groups, count)) if count >= FEWEST_PROJECTS => groups,
            _ => (0..split.train.len()).collect(),
        };
        Self { name, split, columns, learner: None, groups, synthetic: Vec::new(), resampled_tools: Vec::new() }
    }

    /// The fold with MLSMOTE's rows added to its training rows.
    pub fn resampled(&self, table: &FeatureTable, outcomes: &Outcomes, params: &MlsmoteParams, seed: u64) -> Self {
        let labels: Vec<_> = outcomes.tools.iter().map(|tool| self.labels(tool)).collect();
        let mut random = Random::new(seed, &format!("mlsmote {}", self.name));
        let synthetic = mlsmote::synthesise(params, &self.encode(table).train.matrix, &labels, &mut random);
        Self {
            synthetic,
            resampled_tools: outcomes.tools.iter().map(|tool| tool.tool.clone()).collect(),
            ..self.clone()
        }
    }

    pub fn synthetic(&self) -> &[Synthetic] {
        &self.synthetic
    }

    pub fn encode(&self, table: &FeatureTable) -> Encoded {
        let rows = |bugs: &[usize]| bugs.iter().map(|&bug| table.row(bug)).collect::<Vec<_>>();
        let mut train = rows(&self.split.train);
        let encoding = Encoding::fit(&train, &self.columns);

        let new_rows: Vec<Vec<f64>> = self.synthetic.iter().map(|new| new.values(&train)).collect();
        let real = train.len();
        train.extend(new_rows.iter().map(Vec::as_slice));
        let groups =
            self.groups.iter().copied().chain(self.synthetic.iter().map(|new| self.groups[new.from])).collect();
        let train = TrainingRows { groups, real, ..TrainingRows::new(encoding.encode(&train)) };
        Encoded { train, test: encoding.encode(&rows(&self.split.test)), encoding }
    }

    /// `None` if the tool tried no training bug.
    pub fn classifier(
        &self,
        rows: &TrainingRows,
        tool: &ToolOutcomes,
        method: &FitMethod,
        seed: u64,
    ) -> Option<Classifier> {
        let labels = self.labels(tool);
        let random = Random::new(seed, &format!("chance {} {}", tool.tool, self.name));
        labels.iter().any(Option::is_some).then(|| Classifier::fit(method, rows, &labels, &random))
    }

    /// `None` if no training attempt of the tool has a cost.
    pub fn cost_model(
        &self,
        rows: &TrainingRows,
        tool: &ToolOutcomes,
        params: &CostParams,
        in_seconds: bool,
        seed: u64,
    ) -> Option<CostModel> {
        let costs = observed_costs(&self.attempts(tool).collect::<Vec<_>>(), in_seconds.then_some(params.time_limit));
        CostModel::fit(params, rows, &costs, &Random::new(seed, &format!("cost {} {}", tool.tool, self.name)))
    }

    fn attempts<'a>(&self, tool: &'a ToolOutcomes) -> impl Iterator<Item = Option<&'a Attempt>> {
        self.split.train.iter().map(|&row| tool.attempts[row].as_ref())
    }

    fn labels(&self, tool: &ToolOutcomes) -> Vec<Option<bool>> {
        let place = self.resampled_tools.iter().position(|name| *name == tool.tool);
        let real = self.attempts(tool).map(|attempt| attempt.map(|attempt| attempt.good));
        real.chain(self.synthetic.iter().map(|new| new.labels[place?])).collect()
    }
}

/// A fold's rows, under the encoding of its training rows. All tools share it.
pub struct Encoded {
    pub encoding: Encoding,
    pub train: TrainingRows,
    pub test: Matrix,
}
