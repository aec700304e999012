//! Whether a crash will be easy or hard to reproduce, from its stack trace and the source (Gu, Xuan and Qian).
//!
//! `features` measures a crash, `label` finds the true answer for one that has a test, `table` holds labelled crashes,
//! and `judge` learns from them and says how well it does.

mod features;
mod judge;
mod label;
mod table;

pub use features::CrashFeatures;
pub use judge::{Accuracy, Contribution, CrashClassifier, CrashPrediction};
pub use label::{CrashLabel, Difficulty};
pub use table::{Crashes, NewRow};
