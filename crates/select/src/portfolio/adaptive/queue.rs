//! The attempt to make next: the one with the most expected patches for its cost, given all that has finished.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::learning::Learning;
use super::signals::{COST, Outcome, PATCH, RUN, Signals};
use super::tally::{Strength, Tally, factors};
use crate::portfolio::joint::MOST_TOOLS_IN_DETAIL;

/// The attempts that the prior of a bug's own pace is worth.
const PACE_STRENGTH: f64 = 4.0;
/// A bug's later failures repeat much of what its first one said, so each counts this much less.
const OVERLAP: f64 = 0.5;
const HIGHEST_CHANCE: f64 = 0.99;

/// Bugs whose attempts are news of each other.
#[derive(Clone, Copy)]
pub struct QueuedProject<'a> {
    pub learning: &'a Learning,
    /// Its bugs that the priors were trained on. They make the priors that much firmer.
    pub known_bugs: usize,
}

#[derive(Clone)]
pub struct QueuedBug {
    pub project: usize,
    /// The lower goes first.
    pub tie_break: u64,
    /// For each tool.
    pub priors: Vec<Signals>,
    /// For each tool, whether it may be tried.
    pub is_open: Vec<bool>,
}

#[derive(Clone)]
pub struct AdaptiveQueue<'a> {
    bugs: Vec<BugState>,
    projects: Vec<ProjectState<'a>>,
    /// Each project's best attempt.
    leaders: BTreeSet<Entry>,
}

/// Its `priors` take in the news of its own attempts.
#[derive(Clone)]
struct BugState {
    queued: QueuedBug,
    /// Raised with each change, which outdates its entries.
    version: u32,
    failures: usize,
    /// The sum of its attempts' costs, each as a multiple of what was expected, against their number.
    pace: Tally,
}

#[derive(Clone)]
struct ProjectState<'a> {
    queued: QueuedProject<'a>,
    /// The logarithm of the number of bugs that its news can serve.
    reach: f64,
    /// By signal, and then by tool.
    tallies: [Vec<Tally>; 3],
    /// For each tool, what its priors are multiplied by.
    factors: Vec<[f64; 3]>,
    /// For each tool, what its attempts' rates are multiplied by.
    boosts: Vec<f64>,
    /// For each tool. A boost moves all of a heap alike, so news of the project leaves it in order.
    heaps: Vec<BinaryHeap<Entry>>,
    leader: Option<Entry>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    /// Its bits, which are in the same order.
    rate: u64,
    tie_break: Reverse<u64>,
    tool: Reverse<usize>,
    bug: usize,
    version: u32,
}

impl<'a> AdaptiveQueue<'a> {
    pub fn new(projects: &[QueuedProject<'a>], bugs: Vec<QueuedBug>) -> Self {
        let mut sizes = vec![1.0; projects.len()];
        bugs.iter().for_each(|bug| sizes[bug.project] += 1.0);
        let project = |(&queued, size): (&QueuedProject<'a>, f64)| {
            let tools = queued.learning.usual.len();
            let (tallies, heaps) = ([(); 3].map(|()| vec![Tally::default(); tools]), vec![BinaryHeap::new(); tools]);
            let (factors, boosts, reach) = (vec![[1.0; 3]; tools], Vec::new(), libm::log(size));
            let mut state = ProjectState { queued, reach, tallies, factors, boosts, heaps, leader: None };
            state.learn();
            state
        };
        let bug = |mut queued: QueuedBug| {
            let QueuedProject { learning, known_bugs } = projects[queued.project];
            let trust = if known_bugs == 0 { learning.cost_trust } else { 1.0 };
            for (prior, &usual) in queued.priors.iter_mut().zip(&learning.usual) {
                *prior = prior.above_zero(usual).with_cost_drawn_to(usual, trust);
            }
            BugState { queued, version: 0, failures: 0, pace: Tally::default() }
        };
        let (bugs, projects) = (bugs.into_iter().map(bug).collect(), projects.iter().zip(sizes).map(project).collect());
        let mut queue = Self { bugs, projects, leaders: BTreeSet::new() };
        (0..queue.bugs.len()).for_each(|bug| queue.enter(bug));
        (0..queue.projects.len()).for_each(|project| queue.choose_leader(project));
        queue
    }

    /// A queue that has taken in attempts which `finished` in an unknown order. They count in the order in which it
    /// would have made them, so a run that was stopped goes on as if it had not been.
    pub fn resumed(projects: &[QueuedProject<'a>], bugs: Vec<QueuedBug>, finished: &[Vec<Option<Outcome>>]) -> Self {
        let only_finished = |(bug, outcomes): (&QueuedBug, &Vec<Option<Outcome>>)| QueuedBug {
            is_open: outcomes.iter().map(Option::is_some).collect(),
            ..bug.clone()
        };
        let mut past = Self::new(projects, bugs.iter().zip(finished).map(only_finished).collect());
        let (mut queue, mut left) = (Self::new(projects, bugs), finished.to_vec());
        while let Some((bug, tool)) = past.best() {
            let outcome = left[bug][tool].take().expect("only finished attempts are open");
            past.record(bug, tool, outcome);
            queue.record(bug, tool, outcome);
        }
        // Those that it would not have made, on a bug that was patched.
        for (bug, outcomes) in left.iter().enumerate() {
            (outcomes.iter().enumerate()).for_each(|(tool, it)| it.iter().for_each(|it| queue.record(bug, tool, *it)));
        }
        queue
    }

    /// The bug and the tool to try next.
    pub fn best(&self) -> Option<(usize, usize)> {
        self.leaders.last().map(|entry| (entry.bug, entry.tool.0))
    }

    /// What is now expected of an attempt.
    pub fn forecast(&self, bug: usize, tool: usize) -> Signals {
        let QueuedBug { project, priors, .. } = &self.bugs[bug].queued;
        let (prior, [patch, cost, run]) = (priors[tool], self.projects[*project].factors[tool]);
        let [chance, runs] = [prior.chance() * patch * run, prior.runs() * run].map(|it| it.min(HIGHEST_CHANCE));
        Signals([chance, prior.cost() * cost, runs])
    }

    /// Takes in a finished attempt. A patch closes its bug.
    pub fn record(&mut self, bug: usize, tool: usize, outcome: Outcome) {
        let state = &mut self.bugs[bug];
        let project = &mut self.projects[state.queued.project];
        let expected = state.queued.priors[tool].given(outcome.is_error);
        let seen = [Some(f64::from(outcome.good)), outcome.cost, Some(f64::from(!outcome.is_error))];
        for signal in [PATCH, COST, RUN] {
            seen[signal].iter().for_each(|&seen| project.tallies[signal][tool].add(seen, expected.0[signal]));
        }
        let slowness = outcome.cost.map(|cost| cost / (expected.cost() * project.factors[tool][COST]));
        project.learn();
        if outcome.good { self.close(bug) } else { self.fail(bug, tool, outcome.is_error, slowness) }
    }

    /// Notes an attempt that is still running. Its bug waits for it, and it counts as a failure of its tool meanwhile,
    /// so that the next ones are not all the same bet.
    pub fn hold(&mut self, bug: usize, tool: usize) {
        let QueuedBug { project, priors, .. } = &self.bugs[bug].queued;
        self.projects[*project].tallies[PATCH][tool].add(0.0, priors[tool].chance());
        self.projects[*project].learn();
        self.close(bug);
    }

    /// Makes no more attempts on `bug`.
    fn close(&mut self, bug: usize) {
        self.bugs[bug].queued.is_open.fill(false);
        self.choose_leader(self.bugs[bug].queued.project);
    }

    /// The attempts in the order that they have now, with each bug's later ones as they would be if its first failed.
    pub fn into_order(mut self) -> Vec<(usize, usize)> {
        let next = || self.best().inspect(|&(bug, tool)| self.fail(bug, tool, false, None));
        std::iter::from_fn(next).collect()
    }

    fn fail(&mut self, bug: usize, tool: usize, is_error: bool, slowness: Option<f64>) {
        let state = &mut self.bugs[bug];
        let project = state.queued.project;
        state.queued.is_open[tool] = false;
        // Any more would cost the square of the tools.
        if state.failures < MOST_TOOLS_IN_DETAIL {
            let before = state.pace.ratio(PACE_STRENGTH, 1.0);
            slowness.iter().for_each(|slowness| state.pace.add(slowness * before, 1.0));
            let (slower, weight) =
                (state.pace.ratio(PACE_STRENGTH, 1.0) / before, 1.0 / (1.0 + OVERLAP * state.failures as f64));
            let carry_over = &self.projects[project].queued.learning.carry_over;
            let QueuedBug { priors, is_open, .. } = &mut state.queued;
            for (next, prior) in priors.iter_mut().enumerate().filter(|(next, _)| is_open[*next]) {
                let [chance, cost] =
                    carry_over.get(tool, is_error, next).map(|it| f64::from(libm::powf(it, weight as f32)));
                prior.0[PATCH] *= chance;
                prior.0[COST] *= cost * slower;
            }
            (state.failures, state.version) = (state.failures + 1, state.version + 1);
            self.enter(bug);
        }
        self.choose_leader(project);
    }

    fn enter(&mut self, bug: usize) {
        let BugState { queued: QueuedBug { project, tie_break, priors, is_open }, version, .. } = &self.bugs[bug];
        for (tool, prior) in priors.iter().enumerate().filter(|(tool, _)| is_open[*tool]) {
            let (rate, tie_break) = ((prior.chance() / prior.cost()).to_bits(), Reverse(*tie_break));
            self.projects[*project].heaps[tool].push(Entry {
                rate,
                tie_break,
                tool: Reverse(tool),
                bug,
                version: *version,
            });
        }
    }

    fn choose_leader(&mut self, project: usize) {
        let ProjectState { heaps, boosts, leader, .. } = &mut self.projects[project];
        let is_outdated = |entry: &Entry| {
            let state = &self.bugs[entry.bug];
            entry.version != state.version || !state.queued.is_open[entry.tool.0]
        };
        let best_of = |(heap, boost): (&mut BinaryHeap<Entry>, &f64)| {
            while heap.peek().is_some_and(is_outdated) {
                heap.pop();
            }
            heap.peek().map(|entry| Entry { rate: (f64::from_bits(entry.rate) * boost).to_bits(), ..*entry })
        };
        let before = std::mem::replace(leader, heaps.iter_mut().zip(boosts.iter()).filter_map(best_of).max());
        if let Some(before) = before {
            self.leaders.remove(&before);
        }
        self.leaders.extend(*leader);
    }
}

impl ProjectState<'_> {
    fn learn(&mut self) {
        let QueuedProject { learning, known_bugs } = self.queued;
        for signal in [PATCH, COST, RUN] {
            let (Strength { project, tool }, known) = (learning.strengths[signal], known_bugs as f64);
            let strength = Strength { project: project + known * learning.usual.len() as f64, tool: tool + known };
            let usual: Vec<f64> = learning.usual.iter().map(|usual| usual.0[signal]).collect();
            for (own, factor) in self.factors.iter_mut().zip(factors(&self.tallies[signal], &usual, strength)) {
                own[signal] = factor;
            }
        }
        // No more of a tool's attempts can patch than run.
        for (own, usual) in self.factors.iter_mut().zip(&learning.usual) {
            own[PATCH] = own[PATCH].min((usual.runs() / usual.chance()).max(1.0));
        }
        // A tool whose cost here is still unsure may be far quicker than it seems, which only a try can show.
        let boost = |(([patch, cost, run], tally), usual): ((&[f64; 3], &Tally), &Signals)| {
            let attempts = tally.expected / usual.cost() + learning.strengths[COST].tool + known_bugs as f64;
            patch * run / cost * (1.0 + (self.reach / attempts).sqrt())
        };
        self.boosts = self.factors.iter().zip(&self.tallies[COST]).zip(&learning.usual).map(boost).collect();
    }
}
