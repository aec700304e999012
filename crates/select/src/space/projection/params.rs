//! The pipeline's `[projection]`.

use eapr_base::parameters;
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

parameters! {
    pub struct ProjectionParams {
        method: ProjectionMethod = ProjectionMethod::Pca,
        /// Holds each feature within five interquartile ranges of its median.
        clip: bool = false,
        /// Makes each feature as near to normal as a power can.
        box_cox: bool = false,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "UPPERCASE")]
pub enum ProjectionMethod {
    #[default]
    Pca,
    Pilot,
}

impl ProjectionMethod {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn reads_outcomes(self) -> bool {
        self == Self::Pilot
    }
}
