//! Orders of tools for one bug.

use super::joint::{MOST_TOOLS_IN_DETAIL, WeightedCase};
use super::{JointForecast, PlannedAttempt};

/// Keeps the rate of a free attempt finite.
const LEAST_COST: f64 = 1e-9;

impl JointForecast<'_> {
    /// Each next tool has the most patches for its cost, given that those before it failed.
    pub fn by_rate(&self, tools: &[usize]) -> Vec<PlannedAttempt> {
        greedy(self.cases.iter().collect(), tools, rate)
    }

    /// Each next tool has the best chance, given that those before it failed.
    pub fn by_chance(&self, tools: &[usize]) -> Vec<PlannedAttempt> {
        greedy(self.cases.iter().collect(), tools, |chance, _| chance)
    }

    /// The order with the least expected cost until a patch: exact for up to `exact_up_to` tools, and
    /// greedy beyond. A bug that none patches costs the same in any order, so only the others count.
    pub fn quickest(&self, tools: &[usize], exact_up_to: usize) -> Vec<usize> {
        let patched = self.cases.iter().filter(|case| tools.iter().any(|&tool| case.patches[tool])).collect();
        if tools.len() <= exact_up_to {
            exact(patched, tools)
        } else {
            greedy(patched, tools, rate).iter().map(|step| step.tool).collect()
        }
    }

    /// Each tool's chance and cost when they are tried in `order`.
    pub fn follow(&self, order: &[usize]) -> Vec<PlannedAttempt> {
        let mut open: Vec<&WeightedCase> = self.cases.iter().collect();
        let mut steps = Vec::with_capacity(order.len());
        order.iter().for_each(|&tool| take(step(&open, tool, rate), &mut steps, &mut open));
        steps
    }
}

fn rate(chance: f64, cost: f64) -> f64 {
    chance / cost.max(LEAST_COST)
}

/// `tool`'s chance and cost in the cases that are still `open`.
fn step(open: &[&WeightedCase], tool: usize, merit: fn(f64, f64) -> f64) -> PlannedAttempt {
    let (mut reached, mut chance, mut cost) = (f64::MIN_POSITIVE, 0.0, 0.0);
    for case in open {
        reached += case.weight;
        chance += case.weight * f64::from(case.patches[tool]);
        cost += case.weight * case.costs[tool];
    }
    let (chance, cost) = (chance / reached, cost / reached);
    PlannedAttempt { tool, reached, chance, cost, rate: merit(chance, cost) }
}

fn greedy(mut open: Vec<&WeightedCase>, tools: &[usize], merit: fn(f64, f64) -> f64) -> Vec<PlannedAttempt> {
    let mut left = tools.to_vec();
    let mut steps: Vec<PlannedAttempt> = Vec::with_capacity(tools.len());
    let better = |best: PlannedAttempt, other: PlannedAttempt| if other.rate > best.rate { other } else { best };
    while steps.len() < MOST_TOOLS_IN_DETAIL
        && let Some(best) = left.iter().map(|&tool| step(&open, tool, merit)).reduce(better)
    {
        left.retain(|&tool| tool != best.tool);
        take(best, &mut steps, &mut open);
    }
    let mut rest: Vec<PlannedAttempt> = left.iter().map(|&tool| step(&open, tool, merit)).collect();
    rest.sort_by(|a, b| b.rate.total_cmp(&a.rate));
    rest.iter().for_each(|next| take(step(&open, next.tool, merit), &mut steps, &mut open));
    steps
}

fn take(mut next: PlannedAttempt, steps: &mut Vec<PlannedAttempt>, open: &mut Vec<&WeightedCase>) {
    // A step cannot be taken before the one ahead of it, so it must not outrank it in a queue.
    next.rate = next.rate.min(steps.last().map_or(f64::INFINITY, |last| last.rate));
    open.retain(|case| !case.patches[next.tool]);
    steps.push(next);
}

/// Dynamic programming over the sets of tools that are still untried.
fn exact(cases: Vec<&WeightedCase>, tools: &[usize]) -> Vec<usize> {
    let (count, sets) = (tools.len(), 1usize << tools.len());
    // `spent[set][tool]`: the tool's expected cost over the cases that only tools in `set` patch.
    let mut spent = vec![0.0; sets * count];
    for case in cases {
        let set: usize = (0..count).map(|bit| usize::from(case.patches[tools[bit]]) << bit).sum();
        for (sum, &tool) in spent[set * count..].iter_mut().zip(tools) {
            *sum += case.weight * case.costs[tool];
        }
    }
    for bit in 0..count {
        for block in spent.chunks_exact_mut(count << (bit + 1)) {
            let (without, with) = block.split_at_mut(count << bit);
            with.iter_mut().zip(without).for_each(|(sum, subset)| *sum += *subset);
        }
    }

    // For each set of untried tools: the least cost from there on, and the tool to try next.
    let mut best = vec![(0.0, 0); sets];
    for set in 1..sets {
        let (mut choices, mut least, mut first) = (set, f64::INFINITY, set.trailing_zeros() as usize);
        while choices != 0 {
            let bit = choices.trailing_zeros() as usize;
            let cost = spent[set * count + bit] + best[set ^ 1 << bit].0;
            first = std::hint::select_unpredictable(cost < least, bit, first);
            (least, choices) = (least.min(cost), choices & (choices - 1));
        }
        best[set] = (least, first);
    }
    let mut untried = sets - 1;
    let next = |_| {
        let bit = best[untried].1;
        untried ^= 1 << bit;
        tools[bit]
    };
    (0..count).map(next).collect()
}
