//! The instance space: selection, projection and footprints.

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SelectionParams {}

impl SelectionParams {
    pub fn check(&self) -> Result<(), crate::error::BadParameter> {
        Ok(())
    }
}

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProjectionParams {}

impl ProjectionParams {
    pub fn check(&self) -> Result<(), crate::error::BadParameter> {
        Ok(())
    }
}

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FootprintParams {}

impl FootprintParams {
    pub fn check(&self) -> Result<(), crate::error::BadParameter> {
        Ok(())
    }
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Selection {}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Projection {}
