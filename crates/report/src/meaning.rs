//! What a feature's id stands for.

use eapr_measure::features::{describe, meaning_for_a_bug};
use eapr_study::Observations;

/// Empty for a feature that was measured elsewhere, as are its family and meaning.
pub fn name(feature: &str) -> String {
    describe(feature).map(|known| known.name).unwrap_or_default()
}

/// Its plain name, or else its id.
pub fn label(feature: &str) -> String {
    describe(feature).map_or_else(|| feature.to_owned(), |known| known.name)
}

pub fn family(feature: &str) -> Option<&'static str> {
    describe(feature).map(|known| known.family.name())
}

pub fn meaning(study: &Observations, feature: &str) -> String {
    meaning_for_a_bug(feature, &study.pipeline.aggregation).unwrap_or_default()
}
