//! The selector: how it is trained and judged, the saved model, and what it says of a new bug.

mod advice;
mod choice;
mod comparison;
mod evaluation;
mod fold;
mod fold_plans;
mod format1;
mod limits;
mod model;
pub mod paper;
mod params;
mod planner;
mod project_history;
mod protocol;
pub mod recommendation;
mod replays;
mod skill;
pub mod wording;

pub use advice::BugForecast;
pub use choice::Choice;
pub use comparison::{
    BUDGET_SHARES, BootstrapEstimate, Cascades, OrderComparison, Strategy, StrategyResult, TOOL_LIMITS, tie_break,
};
pub use eapr_learn::learners::LearnerName;
pub use evaluation::{Predicted, Prediction, ScoreRow, Scores};
pub use fold::{Encoded, Fold};
pub use fold_plans::{FoldPlans, TestBug, TrainingBugs};
pub use limits::Limits;
pub use model::{KnownFeature, ModelOrigin, SelectorModel, ToolModel};
pub use params::{FeatureChoice, Imbalance, Input, TrainingParams};
pub use planner::{Planner, PlannerParams, ToolOrders};
pub use project_history::{Corrected, ProjectHistory};
pub use protocol::{Protocol, Split};
pub use recommendation::{MeasuredBug, Recommendation};
pub use replays::Planned;
pub use skill::{HeldOutSkill, beats_usual_rates};
