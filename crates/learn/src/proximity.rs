//! Breiman's proximity: how like each training row a new row is, by the leaves that they share in a forest.
//!
//! Each tree fits its own random mix of all the targets (Joly, Geurts and Wehenkel, 2014), so rows
//! are alike when they fare alike in every way, and the one-target grower serves.

use eapr_base::Random;
use serde::{Deserialize, Serialize};

use super::encoding::{EncodedRow, TrainingRows};
use super::learners::random_forest::{Bootstrap, ForestParams};
use super::tree::{BinnedTree, Sample};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proximity {
    /// Each tree predicts a place in its list of leaves, and a leaf lists its rows.
    trees: Vec<(BinnedTree, Vec<Vec<u32>>)>,
    rows: usize,
}

impl Proximity {
    /// `targets` gives the rows to learn from, each with its list of numbers.
    pub fn fit(params: &ForestParams, rows: &TrainingRows, targets: &[(usize, Vec<f32>)], random: &mut Random) -> Self {
        let limits = params.limits(rows.matrix.width());
        let bootstrap = Bootstrap::new(&targets.iter().map(|&(row, _)| rows.groups[row]).collect::<Vec<_>>());
        let grow = |_| {
            let mix: Vec<f32> =
                targets.iter().take(1).flat_map(|(_, list)| list).map(|_| random.unit() as f32 - 0.5).collect();
            let mixed = |list: &[f32]| list.iter().zip(&mix).map(|(target, share)| target * share).sum();
            let drawn = targets.iter().zip(bootstrap.draw(random)).filter(|&(_, times)| times > 0.0);
            let mut samples: Vec<Sample> =
                drawn.map(|((row, list), _)| Sample { row: *row as u32, weight: 1.0, target: mixed(list) }).collect();
            let mut leaves: Vec<Vec<u32>> = Vec::new();
            let tree = BinnedTree::grow(&rows.matrix, &mut samples, limits, random, |leaf| {
                let mut members: Vec<u32> = leaf.iter().map(|sample| sample.row).collect();
                members.sort_unstable();
                leaves.push(members);
                (leaves.len() - 1) as f32
            });
            (tree, leaves)
        };
        Self { trees: (0..params.trees).map(grow).collect(), rows: rows.real }
    }

    /// A weight for each training row. They add up to 1.
    pub fn weights(&self, row: EncodedRow) -> Vec<f64> {
        let mut weights = vec![0.0; self.rows];
        for (tree, leaves) in &self.trees {
            let members = &leaves[tree.value(row.bins) as usize];
            let share = 1.0 / (members.len() * self.trees.len()) as f64;
            members.iter().for_each(|&member| weights[member as usize] += share);
        }
        weights
    }
}
