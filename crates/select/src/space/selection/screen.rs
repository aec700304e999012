//! What the search may choose from. Constant, mostly missing and near-duplicate features would only widen it.

use eapr_tables::FeatureTable;
use serde::{Deserialize, Serialize};

use super::SelectionParams;
use crate::space::statistics::{dot, spread, z_score};

/// Lets `max_correlation = 1` keep an exact copy, whose r can round to just above 1.
const ROUNDING: f64 = 1e-9;

/// The features that passed, on the bugs that were measured.
#[derive(Serialize)]
pub struct UsableFeatures {
    pub bugs: Vec<usize>,
    pub names: Vec<String>,
    pub columns: Vec<Vec<f64>>,
    pub dropped: Vec<Dropped>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dropped {
    pub feature: String,
    pub reason: DropReason,
    /// The feature that stands for a near-duplicate.
    pub like: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DropReason {
    Missing,
    Constant,
    NearDuplicate,
}

/// Of near-duplicates, the first in the table stays. No outcome is read.
pub fn screen(table: &FeatureTable, params: &SelectionParams) -> UsableFeatures {
    let bugs: Vec<usize> =
        (0..table.bugs.len()).filter(|&bug| table.row(bug).iter().any(|value| value.is_finite())).collect();
    let (mut names, mut columns, mut dropped) = (Vec::<String>::new(), Vec::new(), Vec::new());
    let mut unit_columns: Vec<Vec<f64>> = Vec::new();
    for (feature, name) in table.features.iter().enumerate() {
        let mut drop = |reason, like| dropped.push(Dropped { feature: name.clone(), reason, like });
        let column: Vec<f64> = bugs.iter().map(|&bug| table.row(bug)[feature]).collect();
        let present = column.iter().filter(|value| value.is_finite()).count();
        if present == 0 || (bugs.len() - present) as f64 > params.max_missing * bugs.len() as f64 {
            drop(DropReason::Missing, None);
            continue;
        }
        let Some(spread) = spread(column.iter().copied()) else {
            drop(DropReason::Constant, None);
            continue;
        };
        let unit: Vec<f64> = column.iter().map(|&value| z_score(value, spread) / (present as f64).sqrt()).collect();
        if let Some(twin) =
            unit_columns.iter().position(|kept| dot(kept, &unit).abs() > params.max_correlation + ROUNDING)
        {
            drop(DropReason::NearDuplicate, Some(names[twin].clone()));
            continue;
        }
        names.push(name.clone());
        columns.push(column);
        unit_columns.push(unit);
    }
    UsableFeatures { bugs, names, columns, dropped }
}
