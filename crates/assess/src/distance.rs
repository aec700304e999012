//! How unlike two execution paths are, by their longest common subsequence (LCS).
//!
//! Paths run to millions of steps, so the table of the textbook algorithm is out of the question.
//! This is the bit-parallel algorithm of Allison and Dix, kept to a band around the diagonal that
//! widens until the result is certain, as in Ukkonen's. It is exact, near-equal paths take linear
//! time, and memory is linear in all cases.

/// A line of source. Steps are small numbers, since tables are indexed by them.
pub type Step = u32;

/// Columns are taken a strip at a time, so the match masks are small whatever the paths' lengths.
const STRIP_WORDS: usize = 8;
const STRIP: usize = 64 * STRIP_WORDS;
const FIRST_SLACK: usize = 64;

/// `1 - |LCS| / max(|a|, |b|)`, to six decimals. Two empty paths are at distance 0.
pub fn distance(a: &[Step], b: &[Step]) -> f64 {
    unshared(common_length(a, b), a, b)
}

/// The lesser of `best` and the distance, which is not computed where counts of steps rule it out.
pub fn nearer(best: f64, a: &[Step], b: &[Step]) -> f64 {
    if unshared(a.len().min(b.len()), a, b) >= best {
        return best;
    }
    let most_in_common = counts(a).iter().zip(counts(b)).map(|(&a, b)| a.min(b)).sum();
    if unshared(most_in_common, a, b) >= best { best } else { best.min(distance(a, b)) }
}

/// So that equal distances stay equal to their mean, and what is printed is what was compared.
pub fn rounded(value: f64) -> f64 {
    (value * 1e6).round() / 1e6
}

fn unshared(common: usize, a: &[Step], b: &[Step]) -> f64 {
    let longest = a.len().max(b.len());
    if longest == 0 { 0.0 } else { rounded(1.0 - common as f64 / longest as f64) }
}

fn common_length(a: &[Step], b: &[Step]) -> usize {
    let (ends, a, b) = trimmed(a, b);
    // An edited line matches nothing. Without such steps, the paths are often the same.
    let (a, b) = (also_in(a, b), also_in(b, a));
    let (inner_ends, a, b) = trimmed(&a, &b);
    let (long, short) = if a.len() < b.len() { (b, a) } else { (a, b) };
    ends + inner_ends + if is_subsequence(short, long) { short.len() } else { widening(long, short) }
}

/// How many steps the paths share at their ends, and what lies between.
fn trimmed<'a>(a: &'a [Step], b: &'a [Step]) -> (usize, &'a [Step], &'a [Step]) {
    let start = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let (a, b) = (&a[start..], &b[start..]);
    let end = a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count();
    (start + end, &a[..a.len() - end], &b[..b.len() - end])
}

fn counts(path: &[Step]) -> Vec<usize> {
    let mut counts = vec![0; alphabet(path)];
    path.iter().for_each(|&step| counts[step as usize] += 1);
    counts
}

fn alphabet(path: &[Step]) -> usize {
    path.iter().max().map_or(0, |&largest| largest as usize + 1)
}

fn also_in(path: &[Step], other: &[Step]) -> Vec<Step> {
    let counts = counts(other);
    path.iter().copied().filter(|&step| counts.get(step as usize).is_some_and(|&count| count > 0)).collect()
}

fn is_subsequence(short: &[Step], long: &[Step]) -> bool {
    let mut rest = long.iter();
    short.iter().all(|step| rest.any(|other| other == step))
}

/// An alignment that skips `n` steps of `short` strays at most `n` from the diagonals, which proves the band enough.
fn widening(long: &[Step], short: &[Step]) -> usize {
    let mut slack = FIRST_SLACK;
    loop {
        let found = within_band(long, short, slack);
        let skipped = short.len() - found;
        if skipped <= slack {
            return found;
        }
        // A band narrower than the difference in length costs no less than one as wide.
        slack = skipped.min((4 * slack).max(long.len() - short.len()));
    }
}

/// The length of a common subsequence that is no shorter than any within `slack` of the diagonals.
fn within_band(columns: &[Step], rows: &[Step], slack: usize) -> usize {
    let mut masks = vec![[0u64; STRIP_WORDS]; alphabet(columns).max(alphabet(rows))];
    let mut carries = vec![false; rows.len()];
    let mut length = 0;
    for (number, strip) in columns.chunks(STRIP).enumerate() {
        for (column, &step) in strip.iter().enumerate() {
            masks[step as usize][column / 64] |= 1 << (column % 64);
        }
        let first_row = (number * STRIP).saturating_sub(columns.len() - rows.len() + slack);
        let band = first_row..rows.len().min((number + 1) * STRIP + slack);
        // A zero marks a column at which the LCS so far grows by one.
        let mut flat = [u64::MAX; STRIP_WORDS];
        for (&step, carry) in rows[band.clone()].iter().zip(&mut carries[band]) {
            let (mask, mut carried) = (&masks[step as usize], *carry);
            for word in 0..STRIP_WORDS {
                let sum;
                (sum, carried) = flat[word].carrying_add(flat[word] & mask[word], carried);
                flat[word] = sum | (flat[word] & !mask[word]);
            }
            *carry = carried;
        }
        length += flat.iter().map(|word| word.count_zeros() as usize).sum::<usize>();
        strip.iter().for_each(|&step| masks[step as usize] = [0; STRIP_WORDS]);
    }
    length
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    fn by_table(a: &[Step], b: &[Step]) -> usize {
        let mut above = vec![0; b.len() + 1];
        for x in a {
            let mut row = vec![0];
            for (j, y) in b.iter().enumerate() {
                row.push(if x == y { above[j] + 1 } else { row[j].max(above[j + 1]) });
            }
            above = row;
        }
        above[b.len()]
    }

    #[test]
    fn the_distance_is_the_share_of_the_longer_path_that_is_not_in_common() {
        assert_eq!(distance(&[1, 2, 3, 4], &[1, 3, 4]), 0.25);
        assert_eq!(distance(&[1, 2], &[2, 1]), 0.5);
        assert_eq!((distance(&[], &[]), distance(&[], &[1])), (0.0, 1.0));
    }

    #[test]
    fn near_equal_paths_of_millions_of_steps_compare_exactly() {
        let a: Vec<Step> = (0..2_000_000).map(|step| step % 7).collect();
        let mut b = a.clone();
        (1..40).for_each(|place| b.swap(place * 50_000, place * 50_000 + 1));
        assert_eq!(common_length(&a, &b), a.len() - 39);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 32, ..ProptestConfig::default() })]

        #[test]
        fn short_paths_agree_with_the_table(a in vec(0..4u32, 0..12), b in vec(1..6u32, 0..12), best in 0.0..1.0) {
            prop_assert_eq!(common_length(&a, &b), by_table(&a, &b));
            prop_assert_eq!(nearer(best, &a, &b), best.min(distance(&a, &b)));
        }

        #[test]
        fn unrelated_paths_agree_with_the_table(a in vec(0..9u32, 0..1600), b in vec(0..9u32, 0..1600)) {
            prop_assert_eq!(common_length(&a, &b), by_table(&a, &b));
        }

        /// Moving a block takes the best alignment far from the diagonal, where a narrow band misses it.
        #[test]
        fn paths_with_moved_blocks_agree_with_the_table(
            a in vec(0..300u32, 1500..2500),
            moves in vec((0..1500usize, 0..900usize), 1..4),
            cut in 0..200usize,
        ) {
            let mut b = a.clone();
            moves.iter().for_each(|&(start, length)| b[start.min(1500 - length)..].rotate_left(length));
            prop_assert_eq!(common_length(&a, &b[cut..]), by_table(&a, &b[cut..]));
        }
    }
}
