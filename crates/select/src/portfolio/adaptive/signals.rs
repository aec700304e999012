//! The three things that an attempt shows.

use serde::{Deserialize, Serialize};

use crate::portfolio::history::ToolTrial;

pub(super) const PATCH: usize = 0;
pub(super) const COST: usize = 1;
pub(super) const RUN: usize = 2;

/// An attempt's chance of a patch, its cost, and its chance of ending without an error.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signals(pub(super) [f64; 3]);

/// How an attempt ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outcome {
    pub good: bool,
    /// The tool failed to run, which is news of the build and not of the bug.
    pub is_error: bool,
    pub cost: Option<f64>,
}

impl Signals {
    pub fn new(chance: f64, cost: f64, runs: f64) -> Self {
        Self([chance, cost, runs])
    }

    /// What a recorded attempt showed.
    pub fn of(trial: ToolTrial) -> Self {
        Self([f64::from(trial.good), trial.cost, f64::from(!trial.is_error)])
    }

    /// NaN if there are none.
    pub fn mean(all: impl Iterator<Item = Self>) -> Self {
        let add =
            |(sums, count): ([f64; 3], f64), one: Self| (std::array::from_fn(|at| sums[at] + one.0[at]), count + 1.0);
        let (sums, count) = all.fold(([0.0; 3], 0.0), add);
        Self(sums.map(|sum| sum / count))
    }

    pub fn chance(self) -> f64 {
        self.0[PATCH]
    }

    pub fn cost(self) -> f64 {
        self.0[COST]
    }

    pub fn runs(self) -> f64 {
        self.0[RUN]
    }

    /// No forecast is so sure that one surprise could overturn all the others.
    pub(super) fn above_zero(self, usual: Self) -> Self {
        Self(std::array::from_fn(|signal| self.0[signal].max(1e-3 * usual.0[signal])))
    }

    /// A geometric mean of the two costs, in which its own has the share `trust`.
    pub(super) fn with_cost_drawn_to(self, usual: Self, trust: f64) -> Self {
        Self([self.chance(), usual.cost() * libm::pow(self.cost() / usual.cost(), trust), self.runs()])
    }

    /// What was expected of an attempt, once it is known whether it ran: an error says nothing of a patch.
    pub(super) fn given(self, is_error: bool) -> Self {
        Self([if is_error { 0.0 } else { self.chance() / self.runs() }, self.cost(), self.runs()])
    }
}

impl From<ToolTrial> for Outcome {
    fn from(ToolTrial { good, is_error, cost }: ToolTrial) -> Self {
        Self { good, is_error, cost: Some(cost) }
    }
}
