//! The settings of the three stages that turn a program into a row.

use serde::{Deserialize, Serialize};

use crate::features::{self, AggregationParams, ExtractionParams};
use crate::localise::{self, LocalisationParams};

/// How a model's training bugs were measured, and so how a new bug must be.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MeasureParams {
    pub localisation: LocalisationParams,
    pub extraction: ExtractionParams,
    pub aggregation: AggregationParams,
    /// The code versions of those three stages.
    pub versions: [u32; 3],
}

impl MeasureParams {
    pub const VERSIONS: [u32; 3] = [localise::VERSION, features::EXTRACTION_VERSION, features::AGGREGATION_VERSION];
}
