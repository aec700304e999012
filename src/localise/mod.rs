//! Which statements are suspicious.

pub mod formats;
pub mod trace;

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LocalisationParams {}

impl LocalisationParams {
    pub fn check(&self) -> Result<(), crate::error::BadParameter> {
        Ok(())
    }
}
