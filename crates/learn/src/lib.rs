//! Learners, resampling, folds and scores. Nothing here knows of bugs or tools, only of rows.

mod calibration;
mod classifier;
mod cost;
mod encoding;
pub mod folds;
mod learner;
pub mod learners;
pub mod maths;
pub mod mlsmote;
mod proximity;
pub mod scores;
mod training_rows;
mod tree;

pub use classifier::{Classifier, FitMethod};
pub use cost::{CostModel, CostParams, Observed};
pub use encoding::{EncodedRow, Encoding, Matrix};
pub use learner::Learner;
pub use proximity::Proximity;
pub use training_rows::TrainingRows;
pub use tree::TreeStore;
