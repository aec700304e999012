//! What a feature's id stands for.

use eapr_measure::features::describe;

/// All empty for a feature that was measured elsewhere.
#[derive(Default)]
pub struct FeatureMeaning {
    pub name: String,
    pub family: String,
    pub meaning: String,
}

impl FeatureMeaning {
    pub fn of(feature: &str) -> Self {
        describe(feature).map_or_else(Self::default, |known| Self {
            name: known.name,
            family: known.family.name().to_owned(),
            meaning: known.meaning.replace('`', ""),
        })
    }
}
