//! The table of learners. A new one is a file here that implements [`Learner`], and a line in the table.

mod c45;
mod decision_tree;
mod gradient_boosting;
mod kstar;
mod logistic;
mod mlp;
mod naive_bayes;
mod nearest_neighbours;
pub(crate) mod random_forest;
mod ridge;
mod smo;
mod svm;
#[cfg(test)]
mod tests;

use std::fmt;

use eapr_base::{BadParameter, Parameters, Random};
use serde::{Deserialize, Serialize};
use strum::{EnumCount, IntoStaticStr};

use crate::encoding::EncodedRow;
use crate::learner::{Examples, Fit, Learner, Predict};

/// Hands the table to the macro `$then`. Each line gives:
///
/// 1. The name, which pipelines and saved models write in kebab case.
/// 2. The file, which also names the table under `[training]`, and the type of that table.
/// 3. Whether it can learn a `curved` border. The contract asks that of none whose border is `straight`.
/// 4. When the table is left out of the lock: `"is_default"` for a new learner, so that no earlier study goes stale.
#[macro_export]
macro_rules! with_learners {
    ($then:ident) => {
        $then! {
            RandomForest       random_forest::ForestParams            curved    "never";
            DecisionTree       decision_tree::TreeParams              curved    "never";
            Svm                svm::SvmParams                         curved    "never";
            Mlp                mlp::MlpParams                         curved    "never";
            GradientBoosting   gradient_boosting::BoostingParams      curved    "never";
            NaiveBayes         naive_bayes::BayesParams               straight  "is_default";
            C45                c45::C45Params                         curved    "is_default";
            Smo                smo::SmoParams                         straight  "is_default";
            Kstar              kstar::KStarParams                     curved    "is_default";
            NearestNeighbours  nearest_neighbours::NeighboursParams   curved    "is_default";
            Ridge              ridge::RidgeParams                     straight  "is_default";
            Logistic           logistic::LogisticParams               straight  "is_default";
        }
    };
}

macro_rules! declare {
    ($($name:ident $file:ident::$params:ident $border:ident $unwritten:literal;)*) => {
        $(pub use $file::$params;)*

        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, EnumCount, IntoStaticStr)]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        pub enum LearnerName {
            $($name,)*
        }

        impl LearnerName {
            pub const ALL: [Self; Self::COUNT] = [$(Self::$name,)*];

            pub fn name(self) -> &'static str {
                self.into()
            }
        }

        /// Any one learner, with its parameters.
        #[derive(Clone)]
        pub enum LearnerParams {
            $($name($params),)*
        }

        impl fmt::Debug for LearnerParams {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self {
                    $(Self::$name(params) => params.fmt(f),)*
                }
            }
        }

        impl Parameters for LearnerParams {
            fn check(&self) -> Result<(), BadParameter> {
                match self { $(Self::$name(params) => params.check(),)* }
            }
        }

        impl Learner for LearnerParams {
            type Model = Predictor;

            fn fit(&self, examples: &Examples, random: &mut Random) -> Fit<Predictor> {
                match self {
                    $(Self::$name(params) => {
                        let Fit { model, held_out } = params.fit(examples, random);
                        Fit { model: Predictor::$name(model), held_out }
                    })*
                }
            }

            fn candidates(&self) -> Vec<Self> {
                match self {
                    $(Self::$name(params) => params.candidates().into_iter().map(Self::$name).collect(),)*
                }
            }
        }

        /// Any one learner's model, which is saved under the learner's name.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum Predictor {
            /// Where the rows are all of one class, or all alike.
            Constant(f64),
            $($name(<$params as Learner>::Model),)*
        }

        impl Predict for Predictor {
            fn predict(&self, row: EncodedRow) -> f64 {
                match self {
                    Self::Constant(chance) => *chance,
                    $(Self::$name(model) => model.predict(row),)*
                }
            }
        }
    };
}

with_learners!(declare);
