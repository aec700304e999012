//! The catalogue of features, and how each family is measured.

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ExtractionParams {}

impl ExtractionParams {
    pub fn check(&self) -> Result<(), crate::error::BadParameter> {
        Ok(())
    }
}

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AggregationParams {}

impl AggregationParams {
    pub fn check(&self) -> Result<(), crate::error::BadParameter> {
        Ok(())
    }
}
