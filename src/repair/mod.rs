//! From a failing test to a patch.

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DeclaredTool {}

impl DeclaredTool {
    pub fn check(&self) -> Result<(), crate::error::BadParameter> {
        Ok(())
    }
}
