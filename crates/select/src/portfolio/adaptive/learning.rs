//! How far a finished attempt moves the queue's forecasts, as fitted to training bugs.

use std::collections::BTreeMap;

use eapr_base::Random;
use serde::{Deserialize, Serialize};

use super::carry_over::CarryOver;
use super::signals::{COST, PATCH, RUN, Signals};
use super::tally::{Strength, Tally, factors};
use crate::portfolio::history::TrialTable;

/// Where a fit starts, and what serves when there is nothing to fit to.
const FIRST_GUESS: [Strength; 3] = [
    Strength { project: 32.0, tool: 16.0 },
    Strength { project: 16.0, tool: 2.0 },
    Strength { project: 32.0, tool: 2.0 },
];
/// A strength is a power of two, from 2 attempts to so many that nothing is learnt.
const DOUBLINGS: u32 = 12;
/// What a tool that nobody has seen is taken to do, until it has run.
const NEW_TOOL: Signals = Signals([0.2, 1.0, 0.8]);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Learning {
    /// Each tool's means, all above 0.
    pub(super) usual: Vec<Signals>,
    /// For each signal.
    pub(super) strengths: [Strength; 3],
    pub(super) carry_over: CarryOver,
    /// How far a new project's costs follow their forecasts, and not the tools' usual ones: from 0 to 1.
    pub(super) cost_trust: f64,
}

/// For each of a project's batches of bugs, each tool's tally.
type Batches = Vec<Vec<Tally>>;

impl Learning {
    /// `priors` has each tool's forecast for each bug, made without that bug's group, and NaN where there is none.
    /// Each strength is the one under which a project's earlier bugs best foretell its later ones.
    pub fn fit(history: &TrialTable, mut priors: Vec<Vec<Signals>>, projects: &[usize]) -> Self {
        let usual = Self::usual_of(history);
        for (prior, usual) in priors.iter_mut().flat_map(|priors| priors.iter_mut().zip(&usual)) {
            *prior = if prior.cost().is_nan() { *usual } else { prior.above_zero(*usual) };
        }
        let cost_trust = best_trust(history, &priors, &usual);
        for (prior, usual) in priors.iter_mut().flat_map(|priors| priors.iter_mut().zip(&usual)) {
            *prior = prior.with_cost_drawn_to(*usual, cost_trust);
        }
        let mut bugs: Vec<usize> = (0..history.bugs.len()).filter(|&bug| history.is_tried(bug)).collect();
        Random::new(0, "learning").shuffle(&mut bugs);
        let mut by_project: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        bugs.into_iter().for_each(|bug| by_project.entry(projects[bug]).or_default().push(bug));
        by_project.retain(|_, bugs| bugs.len() > 1);

        let strengths = [PATCH, COST, RUN].map(|signal| {
            let batches = Vec::from_iter(by_project.values().map(|bugs| batches(bugs, history, &priors, signal)));
            best_strength(&batches, &Vec::from_iter(usual.iter().map(|usual| usual.0[signal])), FIRST_GUESS[signal])
        });
        Self { carry_over: CarryOver::fit(history, &priors, &usual), usual, strengths, cost_trust }
    }

    /// For tools of which only the `usual` figures are known.
    pub fn unfitted(usual: impl Iterator<Item = Option<(f64, f64)>>) -> Self {
        let signals = |(chance, cost): (f64, f64)| Signals([chance.max(1e-3), cost, NEW_TOOL.runs()]);
        let usual = fill_in(usual.map(|usual| usual.map(signals)).collect());
        Self { usual, strengths: FIRST_GUESS, carry_over: CarryOver::default(), cost_trust: 1.0 }
    }

    /// Half an attempt of each kind is imagined, since a few attempts prove no certainty.
    fn usual_of(history: &TrialTable) -> Vec<Signals> {
        let of_tool = |tool: usize| {
            let trials = || history.bugs.iter().filter_map(|trials| trials[tool]);
            let (Signals([chance, cost, runs]), count) =
                (Signals::mean(trials().map(Signals::of)), trials().count() as f64);
            let [chance, runs] = [chance, runs].map(|share| (share * count + 0.5) / (count + 1.0));
            (count > 0.0).then_some(Signals([chance, cost, runs]))
        };
        fill_in((0..history.tools).map(of_tool).collect())
    }

    pub fn usual(&self) -> &[Signals] {
        &self.usual
    }

    /// The same for other tools, each of which is one of these or new.
    pub(super) fn of_tools(&self, tools: &[Option<usize>]) -> Self {
        let usual = fill_in(tools.iter().map(|tool| tool.map(|tool| self.usual[tool])).collect());
        Self {
            usual,
            strengths: self.strengths,
            carry_over: self.carry_over.of_tools(tools),
            cost_trust: self.cost_trust,
        }
    }

    /// Corrects a tool's usual rates by its attempts in any project, and replaces its cost.
    pub(super) fn correct(&mut self, tool: usize, seen: impl Iterator<Item = Signals>, cost: f64) {
        const WORTH: usize = 2;
        let mean = Signals::mean(std::iter::repeat_n(self.usual[tool], WORTH).chain(seen));
        self.usual[tool] = Signals([mean.chance(), cost, mean.runs()]);
    }
}

/// An unknown tool costs what the others do, and a free one next to nothing.
fn fill_in(usual: Vec<Option<Signals>>) -> Vec<Signals> {
    let mean = Signals::mean(usual.iter().flatten().copied()).cost();
    let mean = if mean > 0.0 { mean } else { NEW_TOOL.cost() };
    let filled = usual.into_iter().map(|usual| usual.unwrap_or(Signals([NEW_TOOL.chance(), mean, NEW_TOOL.runs()])));
    filled.map(|Signals([chance, cost, runs])| Signals([chance, cost.max(1e-6 * mean), runs])).collect()
}

/// The trust under which the forecasts, whatever their level, best share out what was spent.
fn best_trust(history: &TrialTable, priors: &[Vec<Signals>], usual: &[Signals]) -> f64 {
    let likelihood = |trust: f64| {
        let (mut fit, mut all) = (0.0, Tally::default());
        for (trials, priors) in history.bugs.iter().zip(priors) {
            for ((trial, prior), usual) in trials.iter().zip(priors).zip(usual) {
                let Some(trial) = trial else { continue };
                let log_ratio = trust * libm::log(prior.cost() / usual.cost());
                fit += trial.cost * log_ratio;
                all.add(trial.cost, usual.cost() * libm::exp(log_ratio));
            }
        }
        (trust, fit - all.seen * libm::log(all.expected))
    };
    [0.75, 0.5, 0.25, 0.0]
        .map(likelihood)
        .into_iter()
        .fold(likelihood(1.0), |best, next| if next.1 > best.1 { next } else { best })
        .0
}

/// Each batch is as large as all before it, so that a fit costs little and weighs the first attempts well.
fn batches(bugs: &[usize], history: &TrialTable, priors: &[Vec<Signals>], signal: usize) -> Batches {
    let mut batches = vec![vec![Tally::default(); history.tools]; bugs.len().next_power_of_two().ilog2() as usize + 1];
    for (place, &bug) in bugs.iter().enumerate() {
        let batch = &mut batches[(place + 1).next_power_of_two().ilog2() as usize];
        for ((tally, trial), prior) in batch.iter_mut().zip(&history.bugs[bug]).zip(&priors[bug]) {
            let Some(trial) = *trial else { continue };
            tally.add(Signals::of(trial).0[signal], prior.given(trial.is_error).0[signal]);
        }
    }
    batches
}

fn best_strength(projects: &[Batches], usual: &[f64], mut best: Strength) -> Strength {
    let mut least = deviance(projects, usual, best);
    for is_of_tool in [false, true, false, true] {
        for attempts in (1..=DOUBLINGS).map(|doublings| f64::from(1 << doublings)) {
            let other =
                if is_of_tool { Strength { tool: attempts, ..best } } else { Strength { project: attempts, ..best } };
            let loss = deviance(projects, usual, other);
            if loss < least {
                (best, least) = (other, loss);
            }
        }
    }
    best
}

/// Poisson's, less a constant, of each batch as it is foretold by those before it. It suits any amount from 0 up.
fn deviance(projects: &[Batches], usual: &[f64], strength: Strength) -> f64 {
    let mut loss = 0.0;
    for batches in projects {
        let mut before = batches[0].clone();
        for batch in &batches[1..] {
            for (tally, factor) in batch.iter().zip(factors(&before, usual, strength)) {
                loss += tally.expected * factor - if tally.seen > 0.0 { tally.seen * libm::log(factor) } else { 0.0 };
            }
            before.iter_mut().zip(batch).for_each(|(sum, tally)| sum.add(tally.seen, tally.expected));
        }
    }
    loss
}
