//! Arithmetic that gives the same bits on every machine.
//!
//! Sums run in a fixed number of lanes, which the compiler may put in vector registers of any width
//! without changing one rounding.

const LANES: usize = 16;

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
#[inline(always)]
pub fn squared_distance(a: &[f32], b: &[f32]) -> f32 {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut lanes = [0.0; LANES];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for lane in 0..LANES {
            lanes[lane] += (a[lane] - b[lane]) * (a[lane] - b[lane]);
        }
    }
    let rest: f32 = a_rest.iter().zip(b_rest).map(|(a, b)| (a - b) * (a - b)).sum();
    if a_blocks.is_empty() { rest } else { rest + lanes.iter().sum::<f32>() }
}

/// Adds to `sum` each of the `rows`, which are as long as it, times its factor.
#[inline(always)]
fn add_weighted_rows_in_blocks(sum: &mut [f32], factors: &[f32], rows: &[f32]) {
    let width = sum.len();
    let mut done = add_blocks::<64>(sum, factors, rows, 0);
    done = add_blocks::<32>(sum, factors, rows, done);
    done = add_blocks::<8>(sum, factors, rows, done);
    if done < width {
        add_blocks::<1>(sum, factors, rows, done);
    }
}

/// Does as many blocks of `N` columns as fit after `start`, each held in registers while the rows pass.
#[inline(always)]
fn add_blocks<const N: usize>(sum: &mut [f32], factors: &[f32], rows: &[f32], mut start: usize) -> usize {
    let width = sum.len();
    for block in sum[start..].as_chunks_mut::<N>().0 {
        let mut held = *block;
        for (factor, row) in factors.iter().zip(rows.chunks_exact(width)) {
            for (held, value) in held.iter_mut().zip(&row[start..start + N]) {
                *held += factor * value;
            }
        }
        *block = held;
        start += N;
    }
    start
}

/// Adds to `sum` each of the `rows`, which are as long as it, times its factor.
pub fn add_weighted_rows(sum: &mut [f32], factors: &[f32], rows: &[f32]) {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2")]
        fn with_avx2(sum: &mut [f32], factors: &[f32], rows: &[f32]) {
            add_weighted_rows_in_blocks(sum, factors, rows);
        }
        if is_x86_feature_detected!("avx2") {
            // SAFETY: the processor has AVX2, which is all that the function needs.
            return unsafe { with_avx2(sum, factors, rows) };
        }
    }
    add_weighted_rows_in_blocks(sum, factors, rows);
}

#[cfg(test)]
mod tests {
    use super::super::Random;
    use super::*;

    #[test]
    fn wide_registers_give_the_bits_of_a_plain_loop() {
        let mut random = Random::new(1, "rows");
        for width in [1, 7, 8, 33, 100, 171] {
            let mut draw = |n| (0..n).map(|_| random.unit() as f32 - 0.5).collect::<Vec<_>>();
            let (factors, rows) = (draw(13), draw(13 * width));
            let mut sum = vec![0.0; width];
            add_weighted_rows(&mut sum, &factors, &rows);
            let plain = |column| (0..13).fold(0.0, |sum, row| sum + factors[row] * rows[row * width + column]);
            assert_eq!(sum, (0..width).map(plain).collect::<Vec<f32>>());
        }
    }

    #[test]
    fn quantiles_interpolate() {
        assert_eq!([0.0, 0.5, 1.0].map(|q| quantile(&[1.0, 2.0, 4.0, 8.0], q)), [1.0, 3.0, 8.0]);
    }
}
