//! Features as ranks, so that neither a unit nor one huge value sways a distance.

/// Each value's place among those that are known, from −½ to ½. Equal values share their mean place, and a missing one
/// stays NaN.
pub fn centred_ranks(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).filter(|&bug| values[bug].is_finite()).collect();
    order.sort_unstable_by(|&a, &b| values[a].total_cmp(&values[b]));
    let (mut ranks, mut below) = (vec![f64::NAN; values.len()], 0);
    for equal in order.chunk_by(|&a, &b| values[a] == values[b]) {
        let rank = (below as f64 + equal.len() as f64 / 2.0) / order.len() as f64 - 0.5;
        equal.iter().for_each(|&bug| ranks[bug] = rank);
        below += equal.len();
    }
    ranks
}
