//! A cascade: a few tools in one order, cheap ones first, that patches as many bugs as the best single tool.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::history::{ToolTrial, TrialTable};
use super::replay;

/// The attempts that a search may look at before it settles for the best that it has met.
const MOST_LOOKS: usize = 5_000_000;

/// What an order gets on some bugs, when each stops at its first patch.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Yield {
    pub patched: usize,
    pub cost: f64,
}

impl Yield {
    /// Adds what `order` gets on one more bug.
    pub fn add(&mut self, trials: &[Option<ToolTrial>], order: &[usize]) {
        self.patched += usize::from(replay::tools_until_patch(trials, order).is_some());
        self.cost += replay::cost_until_patch(trials, order);
    }
}

/// The tool that patches most, and of those the cheapest.
pub fn best_single(history: &TrialTable) -> Option<(usize, Yield)> {
    let all: Vec<usize> = (0..history.bugs.len()).collect();
    let yields = (0..history.tools).map(|tool| (tool, next(history, &all, tool))).filter(|(_, it)| it.patched > 0);
    yields.min_by(|(_, a), (_, b)| b.patched.cmp(&a.patched).then(a.cost.total_cmp(&b.cost)))
}

/// The cheapest order that matches [`best_single`], as far as a bounded search can tell. It is empty if no tool patches
/// anything.
pub fn cheapest(history: &TrialTable) -> Vec<usize> {
    let Some((single, wanted)) = best_single(history) else { return Vec::new() };
    let mut best =
        greedy(history, wanted.patched).filter(|(cost, _)| *cost < wanted.cost).unwrap_or((wanted.cost, vec![single]));
    // Dijkstra's search: the bugs that a set of tools leaves do not depend on their order.
    let (mut pending, mut met, mut looks) = (BinaryHeap::from([Reverse((0, Vec::new()))]), BTreeSet::new(), 0);
    while let Some(Reverse((bits, order))) = pending.pop().filter(|_| looks < MOST_LOOKS) {
        let spent = f64::from_bits(bits);
        if spent >= best.0 || !met.insert(BTreeSet::from_iter(order.iter().copied())) {
            continue;
        }
        let open = left_by(history, &order);
        looks += history.bugs.len() * history.tools;
        for tool in (0..history.tools).filter(|tool| !order.contains(tool)) {
            let Yield { patched, cost } = next(history, &open, tool);
            let (cost, longer) = (spent + cost, [&order[..], &[tool]].concat());
            if patched == 0 || cost >= best.0 {
                continue;
            } else if history.bugs.len() - open.len() + patched >= wanted.patched {
                best = (cost, longer);
            } else {
                pending.push(Reverse((cost.to_bits(), longer)));
            }
        }
    }
    best.1
}

/// Each next tool has the most new patches for its cost. Patches beyond those wanted do not count, or a dear tool that
/// overshoots would come before the cheap ones that suffice.
fn greedy(history: &TrialTable, wanted: usize) -> Option<(f64, Vec<usize>)> {
    let (mut order, mut total) = (Vec::new(), Yield::default());
    while total.patched < wanted && order.len() < super::joint::MOST_TOOLS_IN_DETAIL {
        let open = left_by(history, &order);
        let useful = (0..history.tools).map(|tool| (tool, next(history, &open, tool))).filter(|(_, it)| it.patched > 0);
        let price = |of: &Yield| of.cost / of.patched.min(wanted - total.patched) as f64;
        let (tool, gain) = useful.min_by(|(_, a), (_, b)| price(a).total_cmp(&price(b)))?;
        order.push(tool);
        total = Yield { patched: total.patched + gain.patched, cost: total.cost + gain.cost };
    }
    (total.patched >= wanted).then_some((total.cost, order))
}

fn left_by(history: &TrialTable, order: &[usize]) -> Vec<usize> {
    let is_left = |&bug: &usize| !order.iter().any(|&tool| history.bugs[bug][tool].is_some_and(|trial| trial.good));
    (0..history.bugs.len()).filter(is_left).collect()
}

fn next(history: &TrialTable, open: &[usize], tool: usize) -> Yield {
    let trials = open.iter().filter_map(|&bug| history.bugs[bug][tool]);
    trials.fold(Yield::default(), |sum, trial| Yield {
        patched: sum.patched + usize::from(trial.good),
        cost: sum.cost + trial.cost,
    })
}
