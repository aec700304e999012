//! Whether a crash will be easy or hard to reproduce, from its stack trace and the source (Gu, Xuan and Qian).
//!
//! `features` measures a crash, `label` finds the true answer for one that has a test, `table` holds labelled crashes,
//! and `judge` learns from them and says how well it does.

mod features;
mod judge;
mod label;
mod table;

pub use features::Features;
pub use judge::{Accuracy, Judge, Reason, Verdict};
pub use label::{Difficulty, Labelled};
pub use table::{Crashes, NewRow};
