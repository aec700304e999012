//! The pipeline's `[projection]`.

use eapr_base::error::BadParameter;
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProjectionParams {
    pub method: ProjectionMethod,
    /// Holds each feature within five interquartile ranges of its median.
    pub clip: bool,
    /// Makes each feature as near to normal as a power can.
    pub box_cox: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "UPPERCASE")]
pub enum ProjectionMethod {
    #[default]
    Pca,
    Pilot,
}

impl ProjectionParams {
    /// Every value of the right type can be used.
    pub fn check(&self) -> Result<(), BadParameter> {
        Ok(())
    }
}

impl ProjectionMethod {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn reads_outcomes(self) -> bool {
        self == Self::Pilot
    }
}
