//! Learners, resampling, folds and scores. Nothing here knows of bugs or tools, only of rows.
//!
//! A new learner is a type of parameters that implements [`Learner`], a variant of [`Predictor`] if
//! it needs one, and a line in the table of `selector::params`.

mod bayes;
mod boosting;
mod c45;
mod calibration;
pub mod check;
mod classifier;
#[cfg(test)]
mod contract;
mod cost;
mod encoding;
pub mod folds;
mod forest;
mod kstar;
mod likeness;
pub mod maths;
mod mlp;
pub mod mlsmote;
pub mod scores;
mod smo;
mod svm;
mod tree;

pub use bayes::BayesParams;
pub use boosting::BoostingParams;
pub use c45::C45Params;
pub use classifier::{Classifier, Method, TrainingRows};
pub use cost::{CostModel, CostParams, Observed};
use eapr_base::error::BadParameter;
use eapr_base::random::Random;
pub use encoding::{Encoding, Matrix, Row};
pub use forest::{ForestParams, TreeParams};
pub use kstar::KStarParams;
pub use likeness::Likeness;
pub use mlp::MlpParams;
use serde::{Deserialize, Serialize};
pub use smo::SmoParams;
pub use svm::SvmParams;
use tree::Sample;

/// A way to learn a chance from rows. Its `Debug` form names it and all its parameters.
pub trait Learner: std::fmt::Debug + Sync {
    fn check(&self) -> Result<(), BadParameter>;

    /// The same examples and random stream give the same bytes.
    fn fit(&self, examples: &Examples, random: &mut Random) -> Fit;

    /// The settings that tuning compares, this one first.
    fn candidates(&self) -> Vec<Box<dyn Learner>>;
}

/// Weighted rows with targets of 0 and 1. Both occur, and the matrix has a column.
pub struct Examples<'a> {
    matrix: &'a Matrix,
    /// For each row of the matrix: rows of one group are held out together.
    groups: &'a [usize],
    samples: Vec<Sample>,
}

impl Examples<'_> {
    /// The share of the weight that good rows have.
    fn good_share(&self) -> f64 {
        let weight = |sample: &Sample| f64::from(sample.weight);
        let good: f64 = self.samples.iter().filter(|sample| sample.target > 0.0).map(weight).sum();
        good / self.samples.iter().map(weight).sum::<f64>()
    }
}

/// What a learner returns.
pub struct Fit {
    predictor: Predictor,
    /// Each example's score by a model that did not see its group, where that comes free.
    held_out: Option<Vec<f64>>,
}

impl From<Predictor> for Fit {
    fn from(predictor: Predictor) -> Self {
        Self { predictor, held_out: None }
    }
}

/// Any fitted learner, before calibration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Predictor {
    Constant(f64),
    Forest(forest::Forest),
    Boosted(boosting::Boosted),
    Svm(svm::Svm),
    Mlp(mlp::Mlp),
    Bayes(bayes::Bayes),
    C45(c45::C45),
    Smo(smo::Smo),
    KStar(kstar::KStar),
}

impl Predictor {
    /// From 0 to 1.
    fn score(&self, row: Row) -> f64 {
        match self {
            Self::Constant(chance) => *chance,
            Self::Forest(forest) => forest.predict(row.bins),
            Self::Boosted(boosted) => boosted.predict(row.bins),
            Self::Svm(svm) => svm.predict(row.scaled),
            Self::Mlp(mlp) => mlp.predict(row.scaled),
            Self::Bayes(bayes) => bayes.predict(row.values),
            Self::C45(tree) => tree.predict(row.values),
            Self::Smo(smo) => smo.predict(row.values),
            Self::KStar(kstar) => kstar.predict(row.values),
        }
    }
}
