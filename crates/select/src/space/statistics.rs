//! The few sums that the map rests on, written as plain loops in a fixed order so that every machine gets the same
//! bits.

pub use eapr_learn::scores::ratio;
use nalgebra::DMatrix;

/// An eigenvalue under this share of the largest is rounding error.
pub const RANK_TOLERANCE: f64 = 1e-10;

/// The mean and population standard deviation of the values that are present, or `None` when they do not vary.
pub fn spread(values: impl Iterator<Item = f64> + Clone) -> Option<(f64, f64)> {
    let present = values.filter(|value| value.is_finite());
    let first = present.clone().next()?;
    if present.clone().all(|value| value == first) {
        return None;
    }
    let count = present.clone().count() as f64;
    let mean = present.clone().sum::<f64>() / count;
    let variance = present.map(|value| (value - mean) * (value - mean)).sum::<f64>() / count;
    (variance > 0.0 && variance.is_finite()).then(|| (mean, variance.sqrt()))
}

/// A z-score. A missing value is put at the mean, where it pulls the bug in no direction.
pub fn z_score(value: f64, (mean, sd): (f64, f64)) -> f64 {
    if value.is_finite() { (value - mean) / sd } else { 0.0 }
}

/// The values that are present, in ascending order.
pub fn sorted(values: &[f64]) -> Vec<f64> {
    let mut present: Vec<f64> = values.iter().copied().filter(|value| value.is_finite()).collect();
    present.sort_by(f64::total_cmp);
    present
}

/// The dot product. Four running sums let the compiler vectorise it without reordering anything.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (x, y) in a_blocks.iter().zip(b_blocks) {
        sums = [sums[0] + x[0] * y[0], sums[1] + x[1] * y[1], sums[2] + x[2] * y[2], sums[3] + x[3] * y[3]];
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(x, y)| x * y).sum::<f64>()
}

/// Pearson's r of two centred columns, and 0 when either is constant.
pub fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let norm = (dot(a, a) * dot(b, b)).sqrt();
    if norm > 0.0 { dot(a, b) / norm } else { 0.0 }
}

/// A weighted sum of vectors.
pub fn combine<'a>(length: usize, terms: impl Iterator<Item = (f64, &'a Vec<f64>)>) -> Vec<f64> {
    let mut sum = vec![0.0; length];
    for (weight, vector) in terms {
        sum.iter_mut().zip(vector).for_each(|(total, value)| *total += weight * value);
    }
    sum
}

/// An eigenvalue and its unit eigenvector.
#[derive(Clone, Debug)]
pub struct Eigenpair {
    pub value: f64,
    pub vector: Vec<f64>,
}

/// The eigenpairs of the symmetric matrix whose cells `cell` gives, largest eigenvalue first.
pub fn eigenpairs(size: usize, mut cell: impl FnMut(usize, usize) -> f64) -> Vec<Eigenpair> {
    // nalgebra reads only the lower triangle.
    let matrix = DMatrix::from_fn(size, size, |row, column| if row >= column { cell(row, column) } else { 0.0 });
    let eigen = matrix.symmetric_eigen();
    let mut pairs: Vec<Eigenpair> = (eigen.eigenvalues.iter().zip(eigen.eigenvectors.column_iter()))
        .map(|(&value, vector)| Eigenpair { value, vector: vector.iter().copied().collect() })
        .collect();
    pairs.sort_by(|a, b| b.value.total_cmp(&a.value));
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_fraction_is_constant_although_its_mean_rounds() {
        assert_eq!(spread([0.1; 7].into_iter()), None);
        assert_eq!(spread([f64::NAN, f64::NAN].into_iter()), None);
        assert_eq!(spread([1.0, f64::NAN, 3.0].into_iter()), Some((2.0, 1.0)));
    }

    #[test]
    fn eigenpairs_come_largest_first() {
        let pairs = eigenpairs(2, |row, column| if row == column { 2.0 } else { -1.0 });
        assert!((pairs[0].value - 3.0).abs() < 1e-12 && (pairs[1].value - 1.0).abs() < 1e-12);
        assert!((pairs[0].vector[0] + pairs[0].vector[1]).abs() < 1e-12);
    }
}
