//! Breiman's proximity: how like each training row a new row is, by the leaves that they share in a forest.
//!
//! Each tree fits its own random mix of all the targets (Joly, Geurts and Wehenkel, 2014), so rows
//! are alike when they fare alike in every way, and the one-target grower serves.

use eapr_base::Random;
use serde::{Deserialize, Serialize};

use super::encoding::{EncodedRow, Matrix};
use super::learners::random_forest::{Bootstrap, ForestParams};
use super::training_rows::TrainingRows;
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
        let limits = params.inheriting_limits(rows.matrix.width());
        let bootstrap = Bootstrap::new(&targets.iter().map(|&(row, _)| rows.groups[row]).collect::<Vec<_>>());
        let series = rows.trees.series(&rows.matrix, random, ("proximity", limits, targets, &rows.groups));
        let grow = |place| {
            let mut random = random.fork();
            let mix: Vec<f32> =
                targets.iter().take(1).flat_map(|(_, list)| list).map(|_| random.unit() as f32 - 0.5).collect();
            let mixed = |list: &[f32]| list.iter().zip(&mix).map(|(target, share)| target * share).sum();
            let sample =
                |(row, list): &(usize, Vec<f32>)| Sample { row: *row as u32, weight: 1.0, target: mixed(list) };
            let (mut bag, _) = bootstrap.draw(&Vec::from_iter(targets.iter().map(sample)), &mut random);
            bag.iter_mut().for_each(|sample| sample.weight = 1.0);
            let mut numbers = (0..).map(|number: u32| number as f32);
            let number = |_: &[Sample]| numbers.next().unwrap_or_default();
            let tree = series.tree(place, || BinnedTree::grow(&rows.matrix, &mut bag, limits, &mut random, number));
            let mut leaves: Vec<Vec<u32>> = Vec::new();
            tree.route(&rows.matrix, &mut Vec::from_iter(bag.iter().map(|sample| sample.row)), |_, members| {
                let mut members = members.to_vec();
                members.sort_unstable();
                leaves.push(members);
            });
            (tree, leaves)
        };
        Self { trees: (0..params.trees).map(grow).collect(), rows: rows.real }
    }

    /// For each training row, the mean of `values` over the rows that are like it, by the trees that did not see its
    /// group. `values` has `width` numbers for each row, and so has the result; they are NaN if every tree saw it.
    pub fn held_out_means(&self, matrix: &Matrix, values: &[f32], width: usize) -> Vec<f32> {
        let (mut sums, mut votes, mut mean) = (vec![0.0; values.len()], vec![0.0; self.rows], vec![0.0; width]);
        let add = |sums: &mut [f32], terms: &[f32], share: f32| {
            sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += share * term);
        };
        for (tree, leaves) in &self.trees {
            let mut is_seen = vec![false; self.rows];
            leaves.iter().flatten().for_each(|&row| is_seen[row as usize] = true);
            let mut unseen = Vec::from_iter((0..self.rows as u32).filter(|&row| !is_seen[row as usize]));
            tree.route(matrix, &mut unseen, |leaf, rows| {
                let members = &leaves[leaf as usize];
                mean.fill(0.0);
                for &member in members {
                    add(&mut mean, &values[member as usize * width..], 1.0 / members.len() as f32);
                }
                for &row in rows {
                    add(&mut sums[row as usize * width..], &mean, 1.0);
                    votes[row as usize] += 1.0;
                }
            });
        }
        sums.iter().enumerate().map(|(cell, sum)| sum / votes[cell / width]).collect()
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
