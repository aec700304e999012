//! Arithmetic that gives the same bits on every machine.
//!
//! Every sum has a fixed order, so the compiler may use vector registers of any width without changing
//! one rounding.

const LANES: usize = 8;

/// Log odds to a chance.
pub fn sigmoid(log_odds: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-log_odds))
}

/// A chance to log odds, finite even at 0 and 1.
pub fn logit(chance: f64) -> f64 {
    let chance = chance.clamp(1e-9, 1.0 - 1e-9);
    libm::log(chance / (1.0 - chance))
}

/// The value that a share `q` of the sorted, non-empty `values` lie below.
pub fn quantile(sorted: &[f64], q: f64) -> f64 {
    let place = q * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    below + (above - below) * place.fract()
}

/// The squared distance between two points.
pub fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut lanes = [0.0; LANES];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for lane in 0..LANES {
            lanes[lane] += (a[lane] - b[lane]) * (a[lane] - b[lane]);
        }
    }
    lanes.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| (a - b) * (a - b)).sum::<f32>()
}

/// The columns of `rows`, one after another.
pub fn transposed(rows: &[&[f32]]) -> Vec<f32> {
    let width = rows.first().map_or(0, |row| row.len());
    let mut columns = Vec::with_capacity(width * rows.len());
    (0..width).for_each(|column| columns.extend(rows.iter().map(|row| row[column])));
    columns
}

/// Adds the matrix product `left × right` to `sum`. Each lies row after row, and `sum` and `right` are
/// `width` wide. nalgebra's product picks its order of sums by processor, so its last bits vary.
pub fn add_product(sum: &mut [f32], left: &[f32], right: &[f32], width: usize) {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2")]
        fn with_avx2(sum: &mut [f32], left: &[f32], right: &[f32], width: usize) {
            add_product_by_tiles(sum, left, right, width);
        }
        if is_x86_feature_detected!("avx2") {
            // SAFETY: the processor has AVX2, which is all that the function needs.
            return unsafe { with_avx2(sum, left, right, width) };
        }
    }
    add_product_by_tiles(sum, left, right, width);
}

#[inline(always)]
fn add_product_by_tiles(sum: &mut [f32], left: &[f32], right: &[f32], width: usize) {
    let depth = right.len() / width;
    if depth == 0 {
        return;
    }
    let (mut sum_bands, left_bands) = (sum.chunks_exact_mut(4 * width), left.chunks_exact(4 * depth));
    let left_rest = left_bands.remainder();
    for (sum, left) in sum_bands.by_ref().zip(left_bands) {
        let done = add_tiles::<4, 16>(sum, left, right, 0);
        let done = add_tiles::<4, 4>(sum, left, right, done);
        add_tiles::<4, 1>(sum, left, right, done);
    }
    for (sum, left) in sum_bands.into_remainder().chunks_exact_mut(width).zip(left_rest.chunks_exact(depth)) {
        let done = add_tiles::<1, 64>(sum, left, right, 0);
        let done = add_tiles::<1, 8>(sum, left, right, done);
        add_tiles::<1, 1>(sum, left, right, done);
    }
}

/// For a band of `M` rows: does as many tiles of `N` columns as fit after `start`, each held in
/// registers while the rows of `right` pass. Returns where it stopped.
#[inline(always)]
fn add_tiles<const M: usize, const N: usize>(sum: &mut [f32], left: &[f32], right: &[f32], mut start: usize) -> usize {
    let (width, depth) = (sum.len() / M, left.len() / M);
    let left: [&[f32]; M] = std::array::from_fn(|row| &left[row * depth..][..depth]);
    while start + N <= width {
        let mut tile = [[0.0; N]; M];
        for (step, values) in (0..depth).zip(right.chunks_exact(width)) {
            let values = &values[start..start + N];
            for row in 0..M {
                for column in 0..N {
                    tile[row][column] += left[row][step] * values[column];
                }
            }
        }
        for (sum, part) in sum.chunks_exact_mut(width).zip(tile) {
            sum[start..start + N].iter_mut().zip(part).for_each(|(sum, part)| *sum += part);
        }
        start += N;
    }
    start
}

#[cfg(test)]
mod tests {
    use eapr_base::Random;

    use super::*;

    #[test]
    fn wide_registers_give_the_bits_of_a_plain_loop() {
        let mut random = Random::new(1, "rows");
        for width in [1, 7, 8, 33, 100, 171] {
            let mut draw = |n| (0..n).map(|_| random.unit() as f32 - 0.5).collect::<Vec<_>>();
            let (left, right) = (draw(6 * 13), draw(13 * width));
            let mut sum = vec![0.0; 6 * width];
            add_product(&mut sum, &left, &right, width);
            let term = |cell: usize, step: usize| left[cell / width * 13 + step] * right[step * width + cell % width];
            let plain = |cell| (0..13).fold(0.0, |sum, step| sum + term(cell, step));
            assert_eq!(sum, (0..6 * width).map(plain).collect::<Vec<f32>>());
        }
    }

    #[test]
    fn quantiles_interpolate() {
        assert_eq!([0.0, 0.5, 1.0].map(|q| quantile(&[1.0, 2.0, 4.0, 8.0], q)), [1.0, 3.0, 8.0]);
    }
}
