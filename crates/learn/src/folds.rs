//! Who is held out with whom. Each function gives one fold number for each row.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use eapr_base::keyed_draw;

/// With fewer projects than this, holding one out says too little, and bugs are held out singly.
pub const FEWEST_PROJECTS: usize = 4;

/// K-fold by a hash of each id, so that adding or removing a bug moves no other.
/// With few rows some folds stay empty.
pub fn hashed<S: AsRef<str>>(ids: &[S], folds: usize, seed: u64) -> Vec<usize> {
    let fold = |id: &S| (keyed_draw(seed, id.as_ref()) % folds.max(1) as u64) as usize;
    ids.iter().map(fold).collect()
}

/// Keeps each group whole, and packs the groups, largest first, into the smallest fold.
pub fn packed<G: Ord>(groups: &[G], folds: usize) -> Vec<usize> {
    let mut sizes = BTreeMap::new();
    for group in groups {
        *sizes.entry(group).or_insert(0usize) += 1;
    }
    let mut largest_first: Vec<_> = sizes.into_iter().collect();
    largest_first.sort_by_key(|&(_, size)| Reverse(size));

    let mut loads = vec![0; folds.clamp(1, largest_first.len().max(1))];
    let mut fold_of = BTreeMap::new();
    for (group, size) in largest_first {
        let fold = (0..loads.len()).min_by_key(|&fold| loads[fold]).unwrap_or(0);
        loads[fold] += size;
        fold_of.insert(group, fold);
    }
    groups.iter().map(|group| fold_of[group]).collect()
}

/// Numbers the distinct values from 0 in sorted order, and gives each row's number and their count.
pub fn numbered<G: Ord>(values: &[G]) -> (Vec<usize>, usize) {
    let mut distinct: Vec<&G> = values.iter().collect();
    distinct.sort();
    distinct.dedup();
    let number = |value| distinct.partition_point(|&other| other < value);
    (values.iter().map(number).collect(), distinct.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_bug_moves_no_other() {
        let ids: Vec<String> = (0..1000).map(|n| format!("Lang-{n}")).collect();
        let all = hashed(&ids, 10, 1);
        assert_eq!(hashed(&ids[1..], 10, 1), all[1..]);
        assert_ne!(hashed(&ids, 10, 2), all);
        for fold in 0..10 {
            assert!((70..130).contains(&all.iter().filter(|&&f| f == fold).count()));
        }
    }

    #[test]
    fn projects_stay_whole_and_fill_the_smallest_fold() {
        let projects = ["c", "a", "a", "a", "b", "b", "d"];
        assert_eq!(packed(&projects, 2), [1, 0, 0, 0, 1, 1, 0]);
        assert_eq!(packed(&projects, 10), [2, 0, 0, 0, 1, 1, 3]);
        assert!(packed::<&str>(&[], 10).is_empty());
    }

    #[test]
    fn values_are_numbered_in_sorted_order() {
        assert_eq!(numbered(&["b", "a", "b", "c"]), (vec![1, 0, 1, 2], 3));
    }
}
