//! What a feature's id stands for.

/// All empty for a feature that was measured elsewhere.
#[derive(Default)]
pub struct Meaning {
    pub name: String,
    pub family: String,
    pub meaning: String,
}

impl Meaning {
    pub fn of(_feature: &str) -> Self {
        Self::default()
    }
}
