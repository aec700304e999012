//! The selector: how it is trained and judged, the saved model, and what it says of a new bug.

mod advice;
mod contest;
mod evaluation;
mod fold;
mod model;
pub mod paper;
mod params;
mod planner;
mod protocol;
pub mod recommendation;
pub mod wording;

pub use contest::{BUDGET_SHARES, Contest, Entrant, Estimate, Planned, Strategy, TOOL_LIMITS};
pub use evaluation::{Predicted, Prediction, ScoreRow, Scores};
pub use fold::{Encoded, Fold};
pub use model::{KnownFeature, Model, Origin, ToolModel};
pub use params::{FeatureChoice, Imbalance, Input, LearnerName, TrainingParams};
pub use planner::{Plan, Planner, PlannerParams};
pub use protocol::{Protocol, Split};
pub use recommendation::{Limits, Measured, Recommendation};
