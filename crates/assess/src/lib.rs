//! Judging a patch: whether it only overfits the tests that it passes.

mod calls;
mod change;
mod classes;
mod compare;
mod distance;
mod generate;
mod judge;
mod paths;
mod ranker;
mod rule;
mod settings;

pub use judge::Assessor;
pub use ranker::{Chance, Habits, Ranker, Sign, signs};
pub use rule::{Assessment, Judgement, Label, rank};
pub use settings::Settings;
