//! How to speak of a study's costs.

use eapr_study::Observations;
use eapr_tables::CostUnit;

pub struct CostWording {
    /// As in "5% of all machine time".
    pub name: &'static str,
    pub unit: &'static str,
    /// How many of the recorded units make one that is shown.
    pub per_unit: f64,
}

impl CostWording {
    pub fn of(study: &Observations) -> Self {
        let (name, unit, per_unit) = match study.data.outcomes.cost_unit {
            Some(CostUnit::Seconds) => ("machine time", "machine-hours", 3600.0),
            Some(CostUnit::Tokens) => ("tokens", "tokens", 1.0),
            Some(CostUnit::Money) => ("spending", "units of money", 1.0),
            None => ("attempts", "attempts", 1.0),
        };
        Self { name, unit, per_unit }
    }
}
