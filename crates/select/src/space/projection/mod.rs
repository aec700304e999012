//! From the selected features to two coordinates.

mod edge;
mod params;
mod pilot;
mod scale;
#[cfg(test)]
mod tests;

use eapr_base::{Error, Result};
use eapr_tables::{Attempt, FeatureTable, ToolOutcomes};
use serde::{Deserialize, Serialize};

pub use self::params::{ProjectionMethod, ProjectionParams};
pub use self::scale::Scale;
use super::statistics::{RANK_TOLERANCE, combine, correlation, dot, eigenpairs, ratio};
use super::{Plane, Point, Polygons};

/// All that is needed to place a bug, old or new.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Projection {
    pub features: Vec<String>,
    /// Each axis as a weighted sum of the scaled features.
    pub loadings: [Vec<f64>; 2],
    /// The share of the scaled features' variance that each axis explains.
    pub explained_variance: [f64; 2],
    pub method: ProjectionMethod,
    /// `None` for a feature that did not vary, whose loadings are 0.
    pub scales: Vec<Option<Scale>>,
    /// The mean squared error of rebuilding the scaled features, and for PILOT the performance too, from the two axes.
    pub error: Option<f64>,
    /// How much of each feature's variance the two axes explain.
    pub feature_r_squared: Vec<Option<f64>>,
    /// The same for each tool's performance, if the method reads it.
    pub tool_r_squared: Vec<(String, f64)>,
    /// The edge of the possible space.
    pub edge: Polygons,
}

impl Projection {
    /// Fits two axes to every column of `table`. Only PILOT reads `tools`.
    pub fn fit(table: &FeatureTable, tools: &[ToolOutcomes], params: &ProjectionParams) -> Self {
        let bugs: Vec<usize> =
            (0..table.bugs.len()).filter(|&bug| table.row(bug).iter().any(|value| value.is_finite())).collect();
        let scaled = |value: &dyn Fn(usize) -> f64| {
            let values: Vec<f64> = bugs.iter().map(|&bug| value(bug)).collect();
            let scale = Scale::fit(&values, params)?;
            Some((values.iter().map(|&value| scale.apply(value)).collect::<Vec<f64>>(), scale))
        };
        let (columns, scales): (Vec<_>, Vec<_>) =
            (0..table.features.len()).map(|feature| scaled(&|bug| table.row(bug)[feature]).unzip()).unzip();
        let features: Vec<Vec<f64>> = columns.iter().flatten().cloned().collect();
        let (tool_names, performance): (Vec<String>, Vec<Vec<f64>>) = (tools.iter())
            .filter(|_| params.method.reads_outcomes())
            .filter_map(|tool| Some((tool.tool.clone(), scaled(&|bug| performance(&tool.attempts[bug]))?.0)))
            .unzip();

        let loadings = match params.method {
            _ if features.is_empty() => [Vec::new(), Vec::new()],
            ProjectionMethod::Pca => principal_axes(&features),
            ProjectionMethod::Pilot => pilot::loadings(&features, &performance),
        }
        .map(with_largest_positive);
        let axes = loadings.each_ref().map(|weights| combine(bugs.len(), weights.iter().copied().zip(&features)));
        let points: Vec<Point> = axes[0].iter().zip(&axes[1]).map(|(&across, &up)| [across, up]).collect();

        // Both methods give uncorrelated axes, so what each explains adds up.
        let r_squared = |column: &[f64], axis: &[f64]| correlation(column, axis) * correlation(column, axis);
        let explained = |column: &Vec<f64>| r_squared(column, &axes[0]) + r_squared(column, &axes[1]);
        let variance: f64 = features.iter().map(|column| dot(column, column)).sum();
        let share = |axis: &Vec<f64>| {
            ratio(features.iter().map(|column| dot(column, column) * r_squared(column, axis)).sum(), variance)
        };
        let residual = |column: &Vec<f64>| dot(column, column) * (1.0 - explained(column)).max(0.0);
        let cells = (features.len() + performance.len()) * bugs.len();
        Self {
            features: table.features.clone(),
            explained_variance: axes.each_ref().map(|axis| share(axis).unwrap_or(0.0)),
            method: params.method,
            error: ratio(features.iter().chain(&performance).map(residual).sum(), cells as f64),
            feature_r_squared: columns.iter().map(|column| column.as_ref().map(explained)).collect(),
            tool_r_squared: tool_names.into_iter().zip(performance.iter().map(explained)).collect(),
            edge: edge::edge(&features, &loadings, &points),
            loadings: loadings.map(|weights| {
                let mut weights = weights.into_iter();
                scales.iter().map(|scale| scale.as_ref().and_then(|_| weights.next()).unwrap_or(0.0)).collect()
            }),
            scales,
        }
    }

    /// Where a bug lies, given its value for each of `self.features`. `None` when it has none that counts.
    pub fn place(&self, row: &[f64]) -> Option<Point> {
        let mut point: Option<Point> = None;
        for (((value, scale), across), up) in row.iter().zip(&self.scales).zip(&self.loadings[0]).zip(&self.loadings[1])
        {
            if let Some(scale) = scale.as_ref().filter(|_| value.is_finite()) {
                let ([z1, z2], scaled) = (point.unwrap_or_default(), scale.apply(*value));
                point = Some([z1 + across * scaled, z2 + up * scaled]);
            }
        }
        point.filter(|point| point.iter().all(|z| z.is_finite()))
    }

    /// The row that [`Self::place`] takes, from a wider one whose columns are `names`.
    pub fn pick(&self, names: &[String], row: &[f64]) -> Vec<f64> {
        let value = |feature| names.iter().position(|name| name == feature).map_or(f64::NAN, |column| row[column]);
        self.features.iter().map(value).collect()
    }

    /// Places every row of a table whose columns are `self.features`.
    pub fn plane(&self, table: &FeatureTable) -> Plane {
        Plane::new((0..table.bugs.len()).map(|bug| self.place(table.row(bug))).collect())
    }

    /// The columns of `table` that are called `features`, in that order.
    pub fn columns(table: &FeatureTable, features: &[String]) -> Result<FeatureTable> {
        let column = |feature: &String| {
            table.features.iter().position(|name| name == feature).ok_or_else(|| {
                Error::new(format!("the frozen map needs the feature `{feature}`, which the study lacks"))
                    .help("restore the `[extraction]` and `[aggregation]` that it was drawn with, or remove `freeze`")
            })
        };
        let columns = features.iter().map(column).collect::<Result<Vec<_>>>()?;
        Ok(table.subset(&(0..table.bugs.len()).collect::<Vec<_>>(), &columns))
    }
}

/// The outcome as a number if it is one, and otherwise 1 for good.
fn performance(attempt: &Option<Attempt>) -> f64 {
    attempt.as_ref().map_or(f64::NAN, |attempt| attempt.value.unwrap_or(f64::from(u8::from(attempt.good))))
}

fn principal_axes(features: &[Vec<f64>]) -> [Vec<f64>; 2] {
    let pairs = eigenpairs(features.len(), |a, b| dot(&features[a], &features[b]));
    [0, 1].map(|axis| match pairs.get(axis) {
        Some(pair) if pair.value > RANK_TOLERANCE * pairs[0].value => pair.vector.clone(),
        _ => vec![0.0; features.len()],
    })
}

/// An axis has no direction of its own, so one is fixed.
fn with_largest_positive(weights: Vec<f64>) -> Vec<f64> {
    let largest = weights.iter().copied().reduce(|best, next| if next.abs() > best.abs() { next } else { best });
    let sign = largest.map_or(1.0, f64::signum);
    // Adding zero turns -0 into 0.
    weights.iter().map(|weight| sign * weight + 0.0).collect()
}
