//! Every feature, once. Table headers, `eapr features --list` and the manual are all made from this list.

use std::sync::LazyLock;

use super::{Feature, class, failure, probe, statement};

/// Family after family.
pub fn catalogue() -> &'static [Feature] {
    static CATALOGUE: LazyLock<Vec<Feature>> = LazyLock::new(|| {
        class::features().chain(statement::features()).chain(failure::features()).chain(probe::features()).collect()
    });
    &CATALOGUE
}
