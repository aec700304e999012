//! The tables that users bring, and source trees from git or folders.

mod model;

pub use model::*;

use crate::error::BadParameter;

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct OutcomeParams {}

impl OutcomeParams {
    pub fn check(&self) -> Result<(), BadParameter> {
        Ok(())
    }
}
