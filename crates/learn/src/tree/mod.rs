//! The one tree grower, under the decision tree, the forests and boosting.
//!
//! It fits weighted least squares on binned columns. On 0/1 targets that is the Gini criterion, and
//! on Newton steps weighted by curvature it is boosting's.

mod binned;
mod split;
mod store;
mod sums;

pub use binned::{BinnedTree, leaf_mean};
pub use split::{Sample, TreeLimits};
pub use store::TreeStore;
