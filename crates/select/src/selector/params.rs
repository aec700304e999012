//! `[training]`, and the table of learners.

use eapr_base::error::{BadParameter, Error, Result, nearest};
use eapr_learn::mlsmote::MlsmoteParams;
use eapr_learn::{
    BayesParams, BoostingParams, C45Params, CostParams, ForestParams, KStarParams, Learner, Method, MlpParams,
    SmoParams, SvmParams, TreeParams, check,
};
use serde::{Deserialize, Serialize};

use super::{PlannerParams, Protocol};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TrainingParams {
    /// The first makes the queue and the saved model.
    pub learners: Vec<LearnerName>,
    pub protocols: Vec<Protocol>,
    pub folds: usize,
    /// Trains for one kind of input, on the bugs and features that it has.
    pub input: Input,
    pub features: FeatureChoice,
    /// Features, or families of them, that the learners do not see.
    pub without: Vec<String>,
    pub imbalance: Imbalance,
    pub tune: bool,
    pub calibrate: bool,
    pub inner_folds: usize,
    pub random_forest: ForestParams,
    pub decision_tree: TreeParams,
    pub svm: SvmParams,
    pub mlp: MlpParams,
    pub gradient_boosting: BoostingParams,
    // These four are hashed only once they are set, so that they stale no other learner's saved model.
    #[serde(skip_serializing_if = "is_default")]
    pub naive_bayes: BayesParams,
    #[serde(skip_serializing_if = "is_default")]
    pub c45: C45Params,
    #[serde(skip_serializing_if = "is_default")]
    pub smo: SmoParams,
    #[serde(skip_serializing_if = "is_default")]
    pub kstar: KStarParams,
    pub cost: CostParams,
    pub planner: PlannerParams,
    pub mlsmote: MlsmoteParams,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LearnerName {
    RandomForest,
    DecisionTree,
    Svm,
    Mlp,
    GradientBoosting,
    NaiveBayes,
    C45,
    Smo,
    Kstar,
}

impl LearnerName {
    /// The table of learners: each one's name, and its parameters.
    fn entry(self, params: &TrainingParams) -> (&'static str, &dyn Learner) {
        match self {
            Self::RandomForest => ("random-forest", &params.random_forest),
            Self::DecisionTree => ("decision-tree", &params.decision_tree),
            Self::Svm => ("svm", &params.svm),
            Self::Mlp => ("mlp", &params.mlp),
            Self::GradientBoosting => ("gradient-boosting", &params.gradient_boosting),
            Self::NaiveBayes => ("naive-bayes", &params.naive_bayes),
            Self::C45 => ("c45", &params.c45),
            Self::Smo => ("smo", &params.smo),
            Self::Kstar => ("kstar", &params.kstar),
        }
    }

    pub const ALL: [Self; 9] = [
        Self::RandomForest,
        Self::DecisionTree,
        Self::Svm,
        Self::Mlp,
        Self::GradientBoosting,
        Self::NaiveBayes,
        Self::C45,
        Self::Smo,
        Self::Kstar,
    ];

    pub fn name(self) -> &'static str {
        self.entry(&TrainingParams::default()).0
    }

    /// The name of its table of parameters, under `[training]`.
    pub fn table(self) -> String {
        self.name().replace('-', "_")
    }
}

/// What is known of a bug when a tool is chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Input {
    /// Whatever each bug has.
    Best,
    Source,
    Failures,
    Ranking,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FeatureChoice {
    All,
    /// Those that `[selection]` picks, run again inside each fold.
    Selected,
}

/// What is done about good outcomes being rare.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Imbalance {
    ClassWeights,
    Mlsmote,
    None,
}

impl Default for TrainingParams {
    fn default() -> Self {
        Self {
            learners: vec![LearnerName::RandomForest],
            protocols: vec![Protocol::KFold, Protocol::LeaveProjectOut, Protocol::LeaveBenchmarkOut],
            folds: 10,
            input: Input::Best,
            features: FeatureChoice::All,
            without: Vec::new(),
            imbalance: Imbalance::ClassWeights,
            tune: false,
            calibrate: true,
            inner_folds: 3,
            random_forest: ForestParams::default(),
            decision_tree: TreeParams::default(),
            svm: SvmParams::default(),
            mlp: MlpParams::default(),
            gradient_boosting: BoostingParams::default(),
            naive_bayes: BayesParams::default(),
            c45: C45Params::default(),
            smo: SmoParams::default(),
            kstar: KStarParams::default(),
            cost: CostParams::default(),
            planner: PlannerParams::default(),
            mlsmote: MlsmoteParams::default(),
        }
    }
}

impl TrainingParams {
    pub fn check(&self) -> Result<(), BadParameter> {
        if self.learners.is_empty() {
            return Err(BadParameter::new("learners", "no learner is named", r#"name one, such as ["random-forest"]"#));
        }
        no_repeats("learners", self.learners.iter().map(|learner| learner.name()).collect())?;
        no_repeats("protocols", self.protocols.iter().map(|protocol| protocol.name()).collect())?;
        check::between("folds", self.folds, 2, 10_000)?;
        check::between("inner_folds", self.inner_folds, 2, 100)?;
        let within = |table: &str, bad: BadParameter| BadParameter { key: format!("{table}.{}", bad.key), ..bad };
        for learner in LearnerName::ALL {
            self.method(learner).learner.check().map_err(|bad| within(&learner.table(), bad))?;
        }
        self.cost.check().map_err(|bad| within("cost", bad))?;
        self.planner.check().map_err(|bad| within("planner", bad))?;
        self.mlsmote.check().map_err(|bad| within("mlsmote", bad))
    }

    /// These parameters with all that `learner`'s nodes do not read at its default, for their keys.
    pub fn only_for(&self, learner: LearnerName) -> Self {
        let Self { imbalance, tune, calibrate, inner_folds, .. } = *self;
        let kept = Self { learners: vec![learner], imbalance, tune, calibrate, inner_folds, ..Self::default() };
        let as_json = |params: &Self| serde_json::to_value(params).expect("parameters have text keys");
        let mut kept = as_json(&kept);
        if let Some(own) = as_json(self).get_mut(learner.table()) {
            kept[learner.table()] = own.take();
        }
        serde_json::from_value(kept).expect("checked parameters read back")
    }

    /// The columns that the learners may see, of a table that has these `features`.
    pub fn columns(&self, features: &[String], family_of: fn(&str) -> Option<&'static str>) -> Result<Vec<usize>> {
        let names: Vec<[&str; 2]> = features.iter().map(|name| [name, family_of(name).unwrap_or(name)]).collect();
        if let Some(unknown) = self.without.iter().find(|word| !names.as_flattened().contains(&word.as_str())) {
            let help = match nearest(unknown, names.as_flattened().iter().copied()) {
                Some(name) => format!("did you mean `{name}`?"),
                None => "name a column of features.csv, or a family that `eapr features --list` shows".to_owned(),
            };
            return Err(Error::new(format!("`training.without` names `{unknown}`, which the study lacks")).help(help));
        }
        let is_seen = |&column: &usize| !self.without.iter().any(|word| names[column].contains(&word.as_str()));
        Ok((0..features.len()).filter(is_seen).collect())
    }

    /// All that decides how `learner` fits one tool's rows.
    pub fn method(&self, learner: LearnerName) -> Method<'_> {
        Method {
            learner: learner.entry(self).1,
            class_weights: self.imbalance == Imbalance::ClassWeights,
            tune: self.tune,
            calibrate: self.calibrate,
            inner_folds: self.inner_folds,
        }
    }
}

fn is_default<T: Default + PartialEq>(params: &T) -> bool {
    *params == T::default()
}

fn no_repeats(key: &str, names: Vec<&str>) -> Result<(), BadParameter> {
    match names.iter().enumerate().find(|&(place, name)| names[..place].contains(name)) {
        Some((_, name)) => Err(BadParameter::new(key, format!("`{name}` is listed twice"), "list it once")),
        None => Ok(()),
    }
}
