//! Turns measured rows into what learners read: quantile bins for trees, z-scores for the rest.
//! An encoding is fitted on training rows alone, reads no outcome, and so serves every tool.

use eapr_base::Hash;
use serde::{Deserialize, Serialize};

/// Bins a column has, the one for missing values included. A set of bins fits one `u64`.
pub const BINS: usize = 64;
/// The bin of a missing value.
pub const MISSING: u8 = BINS as u8 - 1;
/// Counts in code have long tails, and one giant class must not decide every distance.
const LARGEST_Z_SCORE: f64 = 6.0;

/// The bins and scales of the columns that vary in the training rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Encoding {
    columns: Vec<ColumnEncoding>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct ColumnEncoding {
    /// Its place in a measured row.
    source: usize,
    /// A value's bin is the number of edges below it.
    edges: Vec<f32>,
    mean: f64,
    deviation: f64,
}

/// Encoded rows.
#[derive(Clone, Debug)]
pub struct Matrix {
    height: usize,
    width: usize,
    bins_by_row: Vec<u8>,
    bins_by_column: Vec<u8>,
    scaled: Vec<f32>,
    values: Vec<f32>,
}

/// One encoded row.
#[derive(Clone, Copy, Debug)]
pub struct EncodedRow<'a> {
    pub bins: &'a [u8],
    /// Z-scores, where a missing value stands at the mean.
    pub scaled: &'a [f32],
    /// As measured, where a missing value is NaN.
    pub values: &'a [f32],
}

impl Encoding {
    /// Fits the `wanted` columns of `rows`, in which a missing value is NaN.
    pub fn fit(rows: &[&[f64]], wanted: &[usize]) -> Self {
        let columns = wanted.iter().filter_map(|&source| ColumnEncoding::fit(rows, source));
        Self { columns: columns.collect() }
    }

    /// For each encoded column, its place in a measured row.
    pub fn sources(&self) -> impl Iterator<Item = usize> {
        self.columns.iter().map(|column| column.source)
    }

    /// Encodes rows that have the columns of the training rows.
    pub fn encode(&self, rows: &[&[f64]]) -> Matrix {
        let (height, width) = (rows.len(), self.columns.len());
        let mut bins_by_row = Vec::with_capacity(height * width);
        let mut scaled = Vec::with_capacity(height * width);
        let mut values = Vec::with_capacity(height * width);
        for row in rows {
            values.extend(self.columns.iter().map(|column| (row[column.source] as f32).clamp(f32::MIN, f32::MAX)));
            bins_by_row.extend(self.columns.iter().map(|column| column.bin(row[column.source])));
            scaled.extend(self.columns.iter().map(|column| column.scale(row[column.source])));
        }
        let mut bins_by_column = Vec::with_capacity(height * width);
        for column in 0..width {
            bins_by_column.extend(bins_by_row.iter().skip(column).step_by(width));
        }
        Matrix { height, width, bins_by_row, bins_by_column, scaled, values }
    }
}

impl ColumnEncoding {
    /// `None` if the column cannot tell any two rows apart.
    fn fit(rows: &[&[f64]], source: usize) -> Option<Self> {
        let known = rows.iter().map(|row| row[source]).filter(|value| value.is_finite());
        // Held to f32's range, so that no square overflows.
        let mut values: Vec<f32> = known.map(|value| (value as f32).clamp(f32::MIN, f32::MAX)).collect();
        values.sort_unstable_by(f32::total_cmp);
        let edges = edges(&values);
        if values.is_empty() || (edges.is_empty() && values.len() == rows.len()) {
            return None;
        }
        let count = values.len() as f64;
        let mean = values.iter().map(|&value| f64::from(value)).sum::<f64>() / count;
        let square = |&value: &f32| (f64::from(value) - mean) * (f64::from(value) - mean);
        let spread = (values.iter().map(square).sum::<f64>() / count).sqrt();
        let deviation = if edges.is_empty() { f64::MAX } else { spread };
        Some(Self { source, edges, mean, deviation })
    }

    fn bin(&self, value: f64) -> u8 {
        if !value.is_finite() {
            return MISSING;
        }
        self.edges.partition_point(|&edge| edge < value as f32) as u8
    }

    fn scale(&self, value: f64) -> f32 {
        if !value.is_finite() {
            return 0.0;
        }
        ((value - self.mean) / self.deviation).clamp(-LARGEST_Z_SCORE, LARGEST_Z_SCORE) as f32
    }
}

/// Cuts sorted values into bins of about equal size. A value that fills many bins' share, as 0 often
/// does, takes one bin and leaves the rest to the other values.
fn edges(sorted: &[f32]) -> Vec<f32> {
    let runs: Vec<&[f32]> = sorted.chunk_by(|a, b| a == b).collect();
    let mut edges = Vec::new();
    let (mut unbinned, mut in_bin) = (sorted.len(), 0);
    for (done, pair) in runs.windows(2).enumerate() {
        let bins_left = usize::from(MISSING) - edges.len();
        in_bin += pair[0].len();
        let is_full = in_bin.max(pair[1].len()) * bins_left >= unbinned;
        if bins_left > 1 && (is_full || runs.len() - done <= bins_left) {
            let (below, above) = (pair[0][0], pair[1][0]);
            let middle = below.midpoint(above);
            edges.push(if middle < above { middle } else { below });
            unbinned -= in_bin;
            in_bin = 0;
        }
    }
    edges
}

impl Matrix {
    pub fn height(&self) -> usize {
        self.height
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn row(&self, row: usize) -> EncodedRow<'_> {
        let cells = row * self.width..(row + 1) * self.width;
        EncodedRow {
            bins: &self.bins_by_row[cells.clone()],
            scaled: &self.scaled[cells.clone()],
            values: &self.values[cells],
        }
    }

    /// Some of the rows.
    pub fn only(&self, rows: &[usize]) -> Self {
        fn pick<T: Copy>(cells: &[T], width: usize, rows: &[usize]) -> Vec<T> {
            rows.iter().flat_map(|row| &cells[row * width..][..width]).copied().collect()
        }
        Self {
            height: rows.len(),
            width: self.width,
            bins_by_row: pick(&self.bins_by_row, self.width, rows),
            bins_by_column: self.bins_by_column.chunks(self.height).flat_map(|column| pick(column, 1, rows)).collect(),
            scaled: pick(&self.scaled, self.width, rows),
            values: pick(&self.values, self.width, rows),
        }
    }

    /// Of all that a tree reads.
    pub(crate) fn hash_of_bins(&self) -> Hash {
        Hash::of(&(self.width, Hash::of_content(&self.bins_by_row)))
    }

    /// Every row's bin in one column.
    pub fn column(&self, column: usize) -> &[u8] {
        &self.bins_by_column[column * self.height..][..self.height]
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn encode_column(values: &[f64]) -> Matrix {
        let rows: Vec<&[f64]> = values.chunks(1).collect();
        Encoding::fit(&rows, &[0]).encode(&rows)
    }

    #[test]
    fn a_column_that_tells_no_rows_apart_is_dropped() {
        assert_eq!(encode_column(&[3.0, 3.0]).width(), 0);
        assert_eq!(encode_column(&[f64::NAN, f64::NAN]).width(), 0);
        assert_eq!(encode_column(&[3.0, f64::NAN]).column(0), [0, MISSING]);
    }

    #[test]
    fn some_rows_are_as_if_they_alone_were_encoded() {
        let rows: [&[f64]; 3] = [&[1.0, 9.0], &[2.0, 7.0], &[3.0, 8.0]];
        let encoding = Encoding::fit(&rows, &[0, 1]);
        let some = encoding.encode(&rows).only(&[0, 2]);
        assert_eq!(format!("{some:?}"), format!("{:?}", encoding.encode(&[rows[0], rows[2]])));
    }

    #[test]
    fn a_sparse_column_spends_its_bins_on_the_rare_values() {
        let values: Vec<f64> = (0..2000).map(|n| f64::from((n - 1949).max(0))).collect();
        assert_eq!(encode_column(&values).column(0)[1999], 50);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default()
        })]
        #[test]
        fn bins_keep_the_order_of_values(mut values in prop::collection::vec(prop::num::f64::NORMAL, 2..300)) {
            values.extend([0.0, 1.0]);
            values.sort_by(f64::total_cmp);
            let matrix = encode_column(&values);
            prop_assert!(matrix.column(0).is_sorted());
            prop_assert!(matrix.column(0).iter().all(|&bin| bin < MISSING));
            prop_assert!((0..values.len()).all(|row| matrix.row(row).scaled[0].is_finite()));
        }
    }
}
