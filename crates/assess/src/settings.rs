//! What a user may set for an assessment.

#[derive(Clone, Debug, serde::Serialize)]
pub struct Settings {
    /// How many generated tests to use.
    pub generated: usize,
    pub seed: u64,
    /// Where a path is cut.
    pub max_steps: u32,
    /// It changes no result, so it is in no cache key.
    #[serde(skip)]
    pub jobs: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self { generated: 0, seed: 1, max_steps: 1_000_000, jobs: 1 }
    }
}
