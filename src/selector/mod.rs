//! Protocols, the saved model, and recommending.

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TrainingParams {}

impl TrainingParams {
    pub fn check(&self) -> Result<(), crate::error::BadParameter> {
        Ok(())
    }
}
