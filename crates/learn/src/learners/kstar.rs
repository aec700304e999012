//! KStar, which weighs each training row by the chance of turning the query into it (Cleary and Trigg, ICML 1995).

use eapr_base::{Random, parameters};
use serde::{Deserialize, Serialize};

use crate::encoding::EncodedRow;
use crate::learner::{Examples, Fit, Learner, Predict};

/// Halvings of the range in which a column's scale is sought.
const SEARCH_STEPS: usize = 24;

parameters! {
    /// `[training.kstar]`
    pub struct KStarParams {
        /// From 0, where only the nearest rows count, to 1, where all count alike.
        blend: f64 = 0.2 => 0.0..=1.0,
    }
}

/// The training rows themselves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KStar {
    blend: f64,
    columns: Vec<DistinctValues>,
    /// Each row's weight and target.
    rows: Vec<(f32, f32)>,
}

/// Rows of one value share their sums, which spares most of the work on counts and flags.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct DistinctValues {
    /// Each distinct value, with how many rows have it.
    values: Vec<(f32, u32)>,
    /// For each row, its place in `values`, unless it is missing.
    places: Vec<Option<u32>>,
}

impl Predict for KStar {
    fn predict(&self, row: EncodedRow) -> f64 {
        let mut logs = vec![0.0; self.rows.len()];
        for (column, &value) in self.columns.iter().zip(row.values) {
            if !value.is_nan() && column.values.len() > 1 {
                let (of_values, of_missing) = column.log_weights(f64::from(value), self.blend);
                for (log, place) in logs.iter_mut().zip(&column.places) {
                    *log += place.map_or(of_missing, |place| of_values[place as usize]);
                }
            }
        }
        let most = logs.iter().copied().fold(f64::MIN, f64::max);
        let (mut good, mut all) = (0.0, 0.0);
        for (log, &(weight, target)) in logs.iter().zip(&self.rows) {
            let weight = f64::from(weight) * libm::exp(log - most);
            (good, all) = (good + weight * f64::from(target), all + weight);
        }
        good / all
    }
}

impl DistinctValues {
    fn new(cells: &[f32]) -> Self {
        let mut known: Vec<f32> = cells.iter().copied().filter(|cell| !cell.is_nan()).collect();
        known.sort_unstable_by(f32::total_cmp);
        let values: Vec<_> = known.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u32)).collect();
        let place = |&cell: &f32| (!cell.is_nan()).then(|| values.partition_point(|value| value.0 < cell) as u32);
        Self { places: cells.iter().map(place).collect(), values }
    }

    /// The log of each value's weight `exp(-distance / scale)`, and of a missing value's, which is their mean.
    /// The scale gives weight, in effect, to the nearest rows and a share `blend` of the others.
    fn log_weights(&self, query: f64, blend: f64) -> (Vec<f64>, f64) {
        let mut distances: Vec<f64> = self.values.iter().map(|value| (f64::from(value.0) - query).abs()).collect();
        let least = distances.iter().copied().fold(f64::MAX, f64::min);
        distances.iter_mut().for_each(|distance| *distance -= least);
        let counted = || distances.iter().zip(&self.values).map(|(&distance, value)| (distance, f64::from(value.1)));
        let all: f64 = counted().map(|(_, rows)| rows).sum();
        let nearest: f64 = counted().filter(|&(distance, _)| distance == 0.0).map(|(_, rows)| rows).sum();
        if nearest == all {
            return (distances, 0.0);
        }
        let sums = |scale: f64| {
            counted().fold((0.0, 0.0), |(sum, squares), (distance, rows)| {
                let weight = libm::exp(-distance / scale);
                (sum + rows * weight, squares + rows * weight * weight)
            })
        };
        let apart = || distances.iter().copied().filter(|&distance| distance > 0.0);
        let (mut low, mut high) = (apart().fold(f64::MAX, f64::min) / 100.0, apart().fold(0.0, f64::max) * 1e4);
        for _ in 0..SEARCH_STEPS {
            let middle = (low * high).sqrt();
            let (sum, squares) = sums(middle);
            *if sum * sum / squares < nearest + blend * (all - nearest) { &mut low } else { &mut high } = middle;
        }
        (distances.iter().map(|distance| -distance / high).collect(), libm::log(sums(high).0 / all))
    }
}

impl Learner for KStarParams {
    type Model = KStar;

    fn fit(&self, examples: &Examples, _: &mut Random) -> Fit<KStar> {
        let cells = |column| examples.rows().map(|row| row.values[column]).collect::<Vec<f32>>();
        let columns = (0..examples.matrix.width()).map(|column| DistinctValues::new(&cells(column))).collect();
        let rows = examples.samples.iter().map(|sample| (sample.weight, sample.target)).collect();
        KStar { blend: self.blend, columns, rows }.into()
    }

    fn candidates(&self) -> Vec<Self> {
        [self.blend, self.blend / 4.0, self.blend.midpoint(1.0)].map(|blend| Self { blend }).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learners::tests::chance;

    #[test]
    fn the_blend_runs_from_the_nearest_row_to_the_base_rate() {
        let rows: [(&[f64], bool); 2] = [(&[0.0], true), (&[10.0], false)];
        // At 0.2 the far row's weight w has (1 + w)² / (1 + w²) = 1.2, so it is 5 - √24.
        for (blend, expected) in [(0.0, 1.0), (0.2, 1.0 / (6.0 - 24f64.sqrt())), (1.0, 0.5)] {
            assert!((chance(KStarParams { blend }, &rows, &[3.0]) - expected).abs() < 1e-4, "{blend}");
        }
        assert_eq!(chance(KStarParams::default(), &rows, &[f64::NAN]), 0.5);
    }
}
