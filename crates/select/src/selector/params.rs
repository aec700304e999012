//! The pipeline's `[training]`, which has a table for each learner.

use eapr_base::{BadParameter, Error, Parameters, Result, did_you_mean, parameters};
use eapr_learn::learners::{self, LearnerName, LearnerParams};
use eapr_learn::mlsmote::MlsmoteParams;
use eapr_learn::{CostParams, FitMethod};
use serde::{Deserialize, Serialize};

use super::{PlannerParams, Protocol};

// Plain fields, since serde's `flatten` would lose the place of a mistake in the file.
macro_rules! training_params {
    ($($name:ident $table:ident::$params:ident $border:ident $unwritten:literal;)*) => {
        parameters! {
            pub struct TrainingParams {
                /// The first makes the queue and the saved model.
                learners: Vec<LearnerName> = vec![LearnerName::RandomForest],
                protocols: Vec<Protocol> = vec![Protocol::KFold, Protocol::LeaveProjectOut, Protocol::LeaveBenchmarkOut],
                folds: usize = 10 => 2..=10_000,
                /// Trains for one kind of input, on the bugs and features that it has.
                input: Input = Input::Best,
                features: FeatureChoice = FeatureChoice::All,
                /// Each fold takes the families and the learner that score best on its own held-out projects.
                #[serde(skip_serializing_if = "is_default")]
                choose: bool = false,
                /// Features, or families of them, that the learners do not see.
                without: Vec<String> = Vec::new(),
                imbalance: Imbalance = Imbalance::ClassWeights,
                tune: bool = false,
                calibrate: bool = true,
                inner_folds: usize = 3 => 2..=100,
                $(#[serde(skip_serializing_if = $unwritten)] $table: learners::$params = Default::default(),)*
                cost: CostParams = CostParams::default(),
                planner: PlannerParams = PlannerParams::default(),
                mlsmote: MlsmoteParams = MlsmoteParams::default(),
            } also Self::check_lists_and_tables
        }

        impl TrainingParams {
            /// These parameters with all that `learner`'s nodes do not read at its default, for their keys.
            pub fn only_for(&self, learner: LearnerName) -> Self {
                let Self { imbalance, tune, calibrate, inner_folds, .. } = *self;
                let kept = Self { learners: vec![learner], imbalance, tune, calibrate, inner_folds, ..Self::default() };
                match learner {
                    $(LearnerName::$name => Self { $table: self.$table.clone(), ..kept },)*
                }
            }

            /// A learner's table: its name, and what it holds.
            fn table(&self, learner: LearnerName) -> (&'static str, LearnerParams) {
                match learner {
                    $(LearnerName::$name => (stringify!($table), LearnerParams::$name(self.$table.clone())),)*
                }
            }
        }
    };
}
eapr_learn::with_learners!(training_params);

/// What is known of a bug when a tool is chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Input {
    /// Whatever each bug has.
    Best,
    Source,
    Failures,
    Ranking,
    Probe,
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

impl TrainingParams {
    fn check_lists_and_tables(&self) -> Result<(), BadParameter> {
        if self.learners.is_empty() {
            return Err(BadParameter::new("learners", "no learner is named", r#"name one, such as ["random-forest"]"#));
        }
        no_repeats("learners", self.learners.iter().map(|learner| learner.name()).collect())?;
        no_repeats("protocols", self.protocols.iter().map(|protocol| protocol.name()).collect())?;

        for (table, learner) in LearnerName::ALL.map(|learner| self.table(learner)) {
            learner.check().map_err(|bad| bad.within(table))?;
        }
        self.cost.check().map_err(|bad| bad.within("cost"))?;
        self.planner.check().map_err(|bad| bad.within("planner"))?;
        self.mlsmote.check().map_err(|bad| bad.within("mlsmote"))
    }

    /// The columns that the learners may see, of a table that has these `features`.
    pub fn columns(&self, features: &[String], family_of: fn(&str) -> Option<&'static str>) -> Result<Vec<usize>> {
        let names: Vec<[&str; 2]> = features.iter().map(|name| [name, family_of(name).unwrap_or(name)]).collect();
        if let Some(unknown) = self.without.iter().find(|word| !names.as_flattened().contains(&word.as_str())) {
            let help = did_you_mean(unknown, names.as_flattened().iter().copied())
                .unwrap_or("name a column of features.csv, or a family that `eapr features --list` shows".into());
            return Err(Error::new(format!("`training.without` names `{unknown}`, which the study lacks")).help(help));
        }
        let is_seen = |&column: &usize| !self.without.iter().any(|word| names[column].contains(&word.as_str()));
        Ok((0..features.len()).filter(is_seen).collect())
    }

    /// All that decides how `learner` fits one tool's rows.
    pub fn method(&self, learner: LearnerName) -> FitMethod {
        FitMethod {
            learner: self.table(learner).1,
            class_weights: self.imbalance == Imbalance::ClassWeights,
            tune: self.tune,
            calibrate: self.calibrate,
            inner_folds: self.inner_folds,
        }
    }
}

fn never<T>(_: &T) -> bool {
    false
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

#[cfg(test)]
mod tests {
    use super::*;

    /// The lock holds them, so a new learner must add none.
    #[test]
    fn the_keys_that_are_written_by_default_stay() {
        let written = serde_json::to_value(TrainingParams::default()).unwrap();
        let keys: Vec<&str> = written.as_object().unwrap().keys().map(String::as_str).collect();
        let expected = "learners protocols folds input features without imbalance tune calibrate inner_folds \
            random_forest decision_tree svm mlp gradient_boosting cost planner mlsmote";
        assert_eq!(keys.join(" "), expected);
    }

    #[test]
    fn a_learner_has_one_name_in_a_pipeline_and_in_its_table() {
        for learner in LearnerName::ALL {
            assert_eq!(serde_json::to_value(learner).unwrap(), learner.name());
            assert_eq!(TrainingParams::default().table(learner).0, learner.name().replace('-', "_"));
        }
    }
}
