//! The weighted share of good rows among the nearest, by smartcore's exact search. Its cover tree calls the platform's
//! `ln` and `powf`, so the search is the linear one, which is also the quicker among hundreds of columns.

use eapr_base::{Random, parameters};
use serde::{Deserialize, Serialize};
use smartcore::algorithm::neighbour::linear_search::LinearKNNSearch;
use smartcore::metrics::distance::Distance;

use crate::encoding::EncodedRow;
use crate::learner::{Examples, Fit, Learner, Predict};
use crate::maths::squared_distance;

parameters! {
    /// `[training.nearest_neighbours]`
    pub struct NeighboursParams {
        neighbours: usize = 10 => 1..=1000,
    }
}

/// The training rows themselves, as z-scores.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NearestNeighbours {
    neighbours: usize,
    points: Vec<Vec<f32>>,
    /// Each point's weight and target.
    rows: Vec<(f32, f32)>,
}

impl Learner for NeighboursParams {
    type Model = NearestNeighbours;

    fn fit(&self, examples: &Examples, _: &mut Random) -> Fit<NearestNeighbours> {
        let points: Vec<_> = examples.rows().map(|row| row.scaled.to_vec()).collect();
        let rows = examples.samples.iter().map(|sample| (sample.weight, sample.target)).collect();
        NearestNeighbours { neighbours: self.neighbours.min(points.len()), points, rows }.into()
    }

    fn candidates(&self) -> Vec<Self> {
        [self.neighbours, self.neighbours.div_ceil(3), self.neighbours * 3].map(|neighbours| Self { neighbours }).into()
    }
}

impl Predict for NearestNeighbours {
    fn predict(&self, row: EncodedRow) -> f64 {
        let points = self.points.iter().map(Vec::as_slice).collect();
        let search = LinearKNNSearch::new(points, SquaredDistance).expect("a linear search takes any points");
        let nearest = search.find(&row.scaled, self.neighbours).expect("there are at least as many points");
        let votes = || nearest.iter().map(|&(place, ..)| self.rows[place]);
        let good: f32 = votes().map(|(weight, target)| weight * target).sum();
        f64::from(good / votes().map(|(weight, _)| weight).sum::<f32>())
    }
}

#[derive(Clone)]
struct SquaredDistance;

impl Distance<&[f32]> for SquaredDistance {
    fn distance(&self, a: &&[f32], b: &&[f32]) -> f64 {
        f64::from(squared_distance(a, b))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learners::tests::chance;

    #[test]
    fn exactly_the_nearest_rows_vote_in_whatever_order_they_come() {
        let mut places: Vec<[f64; 1]> = (0..40).map(|place| [f64::from(place)]).collect();
        Random::new(1, "order").shuffle(&mut places);
        let rows: Vec<(&[f64], bool)> = places.iter().map(|row| (&row[..], row[0] % 3.0 == 0.0)).collect();
        for neighbours in 1..=50_usize {
            let voters = neighbours.min(40);
            let expected = voters.div_ceil(3) as f64 / voters as f64;
            assert!((chance(NeighboursParams { neighbours }, &rows, &[-1.0]) - expected).abs() < 1e-6, "{neighbours}");
        }
    }
}
