//! The pipeline's `[extraction]` and `[aggregation]` tables.

use eapr_base::{BadParameter, parameters};
use serde::{Deserialize, Serialize};

use super::Family;

parameters! {
    pub struct ExtractionParams {
        families: Vec<Family> = vec![Family::Class, Family::Method, Family::Statement, Family::Failure],
    } also Self::check_families
}

parameters! {
    pub struct AggregationParams {
        statistics: Vec<Statistic> = vec![Statistic::Mean],
        /// Which classes the class metrics and method counts are taken over.
        classes: ClassSelection = ClassSelection::default(),
    } also Self::check_statistics
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Statistic {
    Mean,
    /// By suspiciousness. A class weighs as much as its most suspicious statement.
    #[serde(alias = "weighted")]
    WeightedMean,
    Median,
    #[serde(alias = "max")]
    Maximum,
    #[serde(alias = "sd", alias = "std")]
    StandardDeviation,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ClassSelection {
    #[default]
    All,
    /// Those that declare a suspicious statement.
    Suspicious,
}

impl ExtractionParams {
    fn check_families(&self) -> Result<(), BadParameter> {
        if self.has(Family::Probe) {
            let help = "take it out, and set `probes = true` on a benchmark";
            return Err(BadParameter::new("families", "the `probe` family is not measured from source", help));
        }
        listed("families", &self.families, r#"list any of "class", "method", "statement" and "failure", each once"#)
    }

    pub(super) fn has(&self, family: Family) -> bool {
        self.families.contains(&family)
    }
}

impl AggregationParams {
    fn check_statistics(&self) -> Result<(), BadParameter> {
        let help = r#"list any of "mean", "weighted-mean", "median", "maximum" and "standard-deviation", each once"#;
        listed("statistics", &self.statistics, help)
    }
}

fn listed<T: PartialEq>(key: &str, values: &[T], help: &str) -> Result<(), BadParameter> {
    if values.is_empty() {
        Err(BadParameter::new(key, format!("`{key}` is empty, which leaves no feature"), help))
    } else if values.iter().enumerate().any(|(index, value)| values[..index].contains(value)) {
        Err(BadParameter::new(key, format!("`{key}` lists a value twice"), help))
    } else {
        Ok(())
    }
}
