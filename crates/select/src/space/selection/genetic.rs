//! A genetic search over small sets of features. It knows nothing of bugs: only a function that scores a set.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use rand::RngExt;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::SelectionParams;

/// The best sets pass to the next generation unchanged.
const ELITE: usize = 2;
const TOURNAMENT: usize = 3;
const MUTATION_CHANCE: f64 = 0.7;

/// Features by their place among the candidates, ascending.
type Subset = Vec<usize>;

/// The best sets that a search met.
pub struct BestSubsets {
    /// The last generation, with each set's fitness, the best first.
    pub ranked: Vec<(Subset, f64)>,
    pub generations: usize,
    pub evaluations: usize,
}

/// Searches sets of the first `candidates` numbers. No set is scored twice.
pub fn evolve(
    candidates: usize,
    params: &SelectionParams,
    rng: &mut ChaCha8Rng,
    mut score: impl FnMut(&[usize]) -> f64,
) -> BestSubsets {
    let sizes = params.min_features.min(candidates)..=params.max_features.min(candidates);
    let mut breeder = GeneticOperators { candidates, sizes, rng };
    let mut known: BTreeMap<Subset, f64> = BTreeMap::new();
    let mut rank = |subsets: Vec<Subset>| {
        let mut ranked: Vec<(Subset, f64)> = (subsets.into_iter())
            .map(|subset| (subset.clone(), *known.entry(subset).or_insert_with_key(|subset| score(subset))))
            .collect();
        // Of two sets that score alike, the smaller is easier to read.
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.len().cmp(&b.0.len())).then(a.0.cmp(&b.0)));
        ranked.dedup();
        ranked
    };
    let mut ranked = rank((0..params.population).map(|_| breeder.random()).collect());
    let (mut generations, mut stalled) = (1, 0);
    while generations < params.generations && stalled < params.patience {
        let best = ranked[0].1;
        let mut next: Vec<Subset> = ranked.iter().take(ELITE).map(|(subset, _)| subset.clone()).collect();
        next.resize_with(params.population, || breeder.child(&ranked));
        ranked = rank(next);
        generations += 1;
        stalled = if ranked[0].1 > best { 0 } else { stalled + 1 };
    }
    BestSubsets { ranked, generations, evaluations: known.len() }
}

struct GeneticOperators<'a> {
    candidates: usize,
    sizes: RangeInclusive<usize>,
    rng: &'a mut ChaCha8Rng,
}

impl GeneticOperators<'_> {
    fn random(&mut self) -> Subset {
        let size = self.rng.random_range(self.sizes.clone());
        self.resize(Vec::new(), size)
    }

    /// Keeps what two parents share and half of the rest, then may add, drop or swap one feature.
    fn child(&mut self, ranked: &[(Subset, f64)]) -> Subset {
        let (mother, father) = (&ranked[self.tournament(ranked.len())].0, &ranked[self.tournament(ranked.len())].0);
        let mut child: Subset = (mother.iter().chain(father.iter().filter(|feature| !mother.contains(feature))))
            .filter(|feature| (mother.contains(feature) && father.contains(feature)) || self.rng.random_bool(0.5))
            .copied()
            .collect();
        let mut size = child.len();
        if self.rng.random_bool(MUTATION_CHANCE) {
            match self.rng.random_range(0..4) {
                0 => size += 1,
                1 => size = size.saturating_sub(1),
                _ => child = self.resize(child, size.saturating_sub(1)),
            }
        }
        self.resize(child, size.clamp(*self.sizes.start(), *self.sizes.end()))
    }

    /// The best of a few random places in the ranking.
    fn tournament(&mut self, count: usize) -> usize {
        (0..TOURNAMENT).map(|_| self.rng.random_range(0..count)).fold(count, usize::min)
    }

    /// Drops or adds features at random.
    fn resize(&mut self, mut subset: Subset, size: usize) -> Subset {
        subset.shuffle(self.rng);
        subset.truncate(size);
        while subset.len() < size {
            let feature = self.rng.random_range(0..self.candidates);
            if !subset.contains(&feature) {
                subset.push(feature);
            }
        }
        subset.sort_unstable();
        subset
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn finds_five_planted_features_among_a_hundred_without_scoring_a_set_twice() {
        let planted = [3, 21, 40, 77, 99];
        let params = SelectionParams { patience: 30, ..Default::default() };
        let mut scored = Vec::new();
        let winner = evolve(100, &params, &mut ChaCha8Rng::seed_from_u64(1), |subset| {
            assert!((params.min_features..=params.max_features).contains(&subset.len()));
            assert!(!scored.contains(&subset.to_vec()));
            scored.push(subset.to_vec());
            subset.iter().filter(|feature| planted.contains(feature)).count() as f64
        });
        assert_eq!(winner.ranked[0].0, planted);
    }

    #[test]
    fn fewer_candidates_than_the_least_size_are_all_taken() {
        let winner = evolve(2, &SelectionParams::default(), &mut ChaCha8Rng::seed_from_u64(1), |_| 0.5);
        assert_eq!((winner.ranked[0].0.clone(), winner.evaluations), (vec![0, 1], 1));
    }
}
