//! One signal in one project: what was seen against what was expected, and the factor that follows.
//!
//! The factor is the posterior mean of a gamma-Poisson model. A tool's shrinks towards that of the project's other
//! tools, and theirs towards 1.

use serde::{Deserialize, Serialize};

/// The attempts that the prior is worth.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Strength {
    /// Against those of all tools in a project.
    pub project: f64,
    /// Against one tool's.
    pub tool: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub seen: f64,
    pub expected: f64,
}

impl Tally {
    pub fn add(&mut self, seen: f64, expected: f64) {
        *self = Self { seen: self.seen + seen, expected: self.expected + expected };
    }

    /// Seen over expected, with `weight` more expected that came true `prior` times over.
    pub fn ratio(self, weight: f64, prior: f64) -> f64 {
        (self.seen + weight * prior) / (self.expected + weight)
    }
}

/// Each tool's factor, from its tally and its `usual` value.
pub fn factors<'a>(tallies: &'a [Tally], usual: &'a [f64], strength: Strength) -> impl Iterator<Item = f64> + 'a {
    let mut all = Tally::default();
    tallies.iter().for_each(|tally| all.add(tally.seen, tally.expected));
    let project_weight = strength.project * usual.iter().sum::<f64>() / usual.len() as f64;
    tallies.iter().zip(usual).map(move |(own, usual)| {
        let others = Tally { seen: all.seen - own.seen, expected: all.expected - own.expected };
        own.ratio(strength.tool * usual, others.ratio(project_weight, 1.0))
    })
}
