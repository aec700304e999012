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
mod verdict;

pub use judge::Assessor;
pub use ranker::{Chance, Habits, Ranker, Sign, WAS_RUN, behaviour, signs};
pub use rule::{ComparedTest, Label, PathSummary};
pub use settings::Settings;
pub use verdict::{Assessment, Evidence, Judgement, rank};
