//! Tools side by side, on the bugs that they all tried.

use std::collections::BTreeMap;

use eapr_learn::folds::numbered;
use eapr_tables::{Groups, ToolOutcomes};

use crate::inference::{Estimate, clustered_mean, holm, mcnemar};

/// Two tools on the bugs that both tried. Every pair of values has the first tool's first.
pub struct PairComparison {
    pub tools: [usize; 2],
    pub shared: usize,
    /// The bugs on which both succeed, and those on which only the one does.
    pub both: Vec<usize>,
    pub only: [Vec<usize>; 2],
    /// Of McNemar's exact test: as it is, and corrected for all the pairs that were compared. `None` with no bug.
    pub p_value: Option<f64>,
    pub corrected: Option<f64>,
    /// The first tool's rate of success less the second's, with its interval by project.
    pub difference: Option<Estimate>,
    /// How many projects the shared bugs are of, and in how many each tool has more successes.
    pub projects: usize,
    pub projects_led: [usize; 2],
    /// The attempts in which each tool failed to run.
    pub errors: [usize; 2],
    pub costs: Option<PairCosts>,
}

/// Of the shared bugs on which both tools have a cost.
#[derive(Clone, Copy, Default)]
pub struct PairCosts {
    pub bugs: usize,
    pub spent: [f64; 2],
    pub successes: [usize; 2],
}

/// Which tools succeed together: what an UpSet figure shows.
pub struct Intersections {
    /// The bugs that every tool tried.
    pub shared: usize,
    /// Each set of tools, with the number of bugs on which just those succeed. The largest comes first.
    pub sets: Vec<(Vec<usize>, usize)>,
}

/// Compares each of `pairs`, which are places in `tools`.
pub fn compare(tools: &[ToolOutcomes], groups: &Groups, pairs: &[[usize; 2]]) -> Vec<PairComparison> {
    let (project_of, projects) = numbered(&groups.units());
    let mut compared = Vec::from_iter(pairs.iter().map(|&pair| one_pair(tools, pair, &project_of, projects)));
    let corrected = holm(&Vec::from_iter(compared.iter().filter_map(|pair| pair.p_value)));
    let tested = compared.iter_mut().filter(|pair| pair.p_value.is_some());
    tested.zip(corrected).for_each(|(pair, corrected)| pair.corrected = Some(corrected));
    compared
}

fn one_pair(all: &[ToolOutcomes], tools: [usize; 2], project_of: &[usize], projects: usize) -> PairComparison {
    let (mut both, mut only, mut errors) = (Vec::new(), [Vec::new(), Vec::new()], [0; 2]);
    let (mut leads, mut costs) = (vec![(0, 0.0); projects], PairCosts::default());
    for (bug, &project) in project_of.iter().enumerate() {
        let [Some(a), Some(b)] = tools.map(|tool| all[tool].attempts[bug].as_ref()) else { continue };
        match (a.good, b.good) {
            (true, true) => both.push(bug),
            (false, false) => {}
            _ => only[usize::from(b.good)].push(bug),
        }
        leads[project] = (leads[project].0 + 1, leads[project].1 + f64::from(a.good) - f64::from(b.good));
        errors = [errors[0] + usize::from(a.is_error()), errors[1] + usize::from(b.is_error())];
        if let Some((of_a, of_b)) = a.cost.zip(b.cost) {
            costs.bugs += 1;
            costs.spent = [costs.spent[0] + of_a, costs.spent[1] + of_b];
            costs.successes = [costs.successes[0] + usize::from(a.good), costs.successes[1] + usize::from(b.good)];
        }
    }
    leads.retain(|(bugs, _)| *bugs > 0);
    PairComparison {
        tools,
        shared: leads.iter().map(|(bugs, _)| bugs).sum(),
        p_value: (!leads.is_empty()).then(|| mcnemar(only[0].len(), only[1].len())),
        corrected: None,
        both,
        only,
        difference: clustered_mean(&leads),
        projects: leads.len(),
        projects_led: [1.0, -1.0].map(|side| leads.iter().filter(|(_, lead)| side * lead > 0.0).count()),
        errors,
        costs: (costs.bugs > 0).then_some(costs),
    }
}

impl PairComparison {
    /// Each tool's successes on the shared bugs.
    pub fn successes(&self) -> [usize; 2] {
        self.only.each_ref().map(|only| only.len() + self.both.len())
    }
}

impl Intersections {
    /// Of the `chosen` places in `tools`.
    pub fn new(tools: &[ToolOutcomes], chosen: &[usize]) -> Self {
        let (mut shared, mut sizes) = (0, BTreeMap::<Vec<usize>, usize>::new());
        for bug in tried_by_all(tools, chosen) {
            let is_good = |tool: &usize| tools[*tool].attempts[bug].as_ref().is_some_and(|attempt| attempt.good);
            *sizes.entry(chosen.iter().copied().filter(is_good).collect()).or_default() += 1;
            shared += 1;
        }
        let mut sets = Vec::from_iter(sizes.into_iter().filter(|(set, _)| !set.is_empty()));
        sets.sort_by_key(|(set, bugs)| (std::cmp::Reverse(*bugs), set.len()));
        Self { shared, sets }
    }

    pub fn successes(&self, tool: usize) -> usize {
        self.sets.iter().filter(|(set, _)| set.contains(&tool)).map(|(_, bugs)| bugs).sum()
    }
}

pub fn tried_by_all(tools: &[ToolOutcomes], chosen: &[usize]) -> Vec<usize> {
    let bugs = tools.first().map_or(0, |tool| tool.attempts.len());
    (0..bugs).filter(|&bug| chosen.iter().all(|&tool| tools[tool].attempts[bug].is_some())).collect()
}
