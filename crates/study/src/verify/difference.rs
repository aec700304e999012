//! One place where a study parts from what it says of itself.

use serde::Serialize;

use crate::stages::Stage;

#[derive(Serialize)]
pub struct Difference {
    /// `None` for an input.
    pub stage: Option<Stage>,
    pub bug: Option<String>,
    pub detail: String,
}

impl Difference {
    pub fn of_input(bug: Option<&str>, detail: String) -> Self {
        Self { stage: None, bug: bug.map(str::to_owned), detail }
    }
}
