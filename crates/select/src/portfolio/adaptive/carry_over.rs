//! What one tool's failure on a bug says of the others on it, since tools fail together.

use serde::{Deserialize, Serialize};

use super::signals::{COST, PATCH, Signals};
use super::tally::Tally;
use crate::portfolio::history::TrialTable;
use crate::portfolio::joint::MOST_TOOLS_IN_DETAIL;

/// A factor is 1 until so many patches, or the cost of so many attempts, say otherwise.
const PRIOR_PATCHES: f64 = 3.0;
const PRIOR_ATTEMPTS: f64 = 20.0;

/// The default carries nothing over.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CarryOver {
    /// By the tool that failed, by whether that was an error, and by the next tool: factors of its chance and cost.
    /// Of very many tools, one entry stands for any that failed.
    factors: Vec<[Vec<[f32; 2]>; 2]>,
}

impl CarryOver {
    pub fn fit(history: &TrialTable, priors: &[Vec<Signals>], usual: &[Signals]) -> Self {
        let entries = if history.tools <= MOST_TOOLS_IN_DETAIL { history.tools } else { 1 };
        let mut tallies = vec![[(); 2].map(|()| vec![[Tally::default(); 2]; history.tools]); entries];
        for (trials, priors) in history.bugs.iter().zip(priors) {
            let mut failures = vec![[0.0; 2]; entries];
            for (tool, trial) in trials.iter().enumerate().filter_map(|(tool, trial)| Some((tool, (*trial)?))) {
                failures[tool % entries][usize::from(trial.is_error)] += f64::from(!trial.good);
            }
            let met = tallies.iter_mut().flatten().zip(failures.as_flattened()).filter(|(_, times)| **times > 0.0);
            for (of_tools, times) in met {
                for ((tally, trial), prior) in of_tools.iter_mut().zip(trials).zip(priors) {
                    let Some(seen) = trial.map(Signals::of) else { continue };
                    for signal in [PATCH, COST] {
                        tally[signal].add(times * seen.0[signal], times * prior.0[signal]);
                    }
                }
            }
        }
        let of_tool = |([patches, cost], usual): ([Tally; 2], &Signals)| {
            [patches.ratio(PRIOR_PATCHES, 1.0) as f32, cost.ratio(PRIOR_ATTEMPTS * usual.cost(), 1.0) as f32]
        };
        let of_tools = |tallies: Vec<[Tally; 2]>| tallies.into_iter().zip(usual).map(of_tool).collect();
        Self { factors: tallies.into_iter().map(|by_ending| by_ending.map(of_tools)).collect() }
    }

    /// The same for other tools, each of which is one of these or new.
    pub fn of_tools(&self, tools: &[Option<usize>]) -> Self {
        let after = |failed: &Option<usize>| {
            [false, true].map(|is_error| {
                let factors = |next: &Option<usize>| Some(self.get((*failed)?, is_error, (*next)?));
                tools.iter().map(|next| factors(next).unwrap_or([1.0; 2])).collect()
            })
        };
        Self { factors: tools.iter().map(after).collect() }
    }

    /// The factors of `next`'s chance and cost.
    pub fn get(&self, failed: usize, is_error: bool, next: usize) -> [f32; 2] {
        failed
            .checked_rem(self.factors.len())
            .map_or([1.0; 2], |entry| self.factors[entry][usize::from(is_error)][next])
    }
}
