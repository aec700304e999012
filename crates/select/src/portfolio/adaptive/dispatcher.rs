//! The adaptive queue for real attempts: some are over, some are running, and the model may not know their tools.

use super::learning::Learning;
use super::queue::{AdaptiveQueue, QueuedBug, QueuedProject};
use super::signals::{Outcome, Signals};

/// Its choices depend on what has finished and not on when, so it can be made again from records at any time.
pub struct Dispatcher {
    learning: Learning,
    tools: Vec<Option<KnownTool>>,
    /// For each project, its bugs that the model was trained on.
    known_bugs: Vec<usize>,
    bugs: Vec<WaitingBug>,
    /// By bug, and then by tool.
    is_open: Vec<Vec<bool>>,
    finished: Vec<Vec<Option<Outcome>>>,
    running: Vec<(usize, usize)>,
}

/// One of a model's tools.
#[derive(Clone, Copy)]
pub struct KnownTool {
    pub place: usize,
    /// Whether the model knows its cost, in the unit that is being spent.
    pub is_costed: bool,
}

pub struct WaitingBug {
    pub project: usize,
    pub tie_break: u64,
    /// For each of the model's tools; `None` for the usual ones.
    pub priors: Option<Vec<Signals>>,
}

impl Dispatcher {
    pub fn new(
        learning: &Learning,
        tools: Vec<Option<KnownTool>>,
        known_bugs: Vec<usize>,
        bugs: Vec<WaitingBug>,
    ) -> Self {
        let learning = learning.of_tools(&Vec::from_iter(tools.iter().map(|tool| tool.map(|tool| tool.place))));
        let (is_open, finished) =
            (vec![vec![true; tools.len()]; bugs.len()], vec![vec![None; tools.len()]; bugs.len()]);
        Self { learning, tools, known_bugs, bugs, is_open, finished, running: Vec::new() }
    }

    pub fn finish(&mut self, bug: usize, tool: usize, outcome: Outcome) {
        self.running.retain(|&pair| pair != (bug, tool));
        self.finished[bug][tool] = Some(outcome);
    }

    /// Gives up a bug that cannot be built, which says nothing of any tool.
    pub fn abandon(&mut self, bug: usize) {
        self.running.retain(|pair| pair.0 != bug);
        self.bar(bug, |_| true);
    }

    /// Makes no attempt on `bug` with a tool that `is_barred`.
    pub fn bar(&mut self, bug: usize, is_barred: impl Fn(usize) -> bool) {
        self.is_open[bug].iter_mut().enumerate().for_each(|(tool, is_open)| *is_open &= !is_barred(tool));
    }

    /// The next bug and tool, unless the finished attempts and the running ones are expected to use up `total`.
    pub fn start_next(&mut self, total: f64) -> Option<(usize, usize)> {
        let spent = self.spent();
        let next = self.with_queue(|mut queue| {
            let promised: f64 = self.running.iter().map(|&(bug, tool)| queue.forecast(bug, tool).cost()).sum();
            self.running.iter().for_each(|&(bug, tool)| queue.hold(bug, tool));
            queue.best().filter(|_| spent + promised < total)
        });
        self.running.extend(next);
        next
    }

    /// An attempt whose cost is unknown is charged its tool's usual one.
    pub fn spent(&self) -> f64 {
        let learning = self.corrected();
        let of_tool = |(tool, usual): (usize, &Signals)| {
            self.of_tool(tool).map(|it| it.cost.unwrap_or(usual.cost())).sum::<f64>()
        };
        learning.usual().iter().enumerate().map(of_tool).fold(0.0, |sum, cost| sum + cost)
    }

    pub fn patched(&self) -> usize {
        self.finished.iter().filter(|outcomes| outcomes.iter().flatten().any(|outcome| outcome.good)).count()
    }

    /// Hands `read` the queue as the finished attempts leave it.
    pub fn with_queue<T>(&self, read: impl FnOnce(AdaptiveQueue) -> T) -> T {
        let learning = self.corrected();
        let queued = |(bug, is_open): (&WaitingBug, &Vec<bool>)| {
            let prior = |(tool, usual): (&Option<KnownTool>, &Signals)| match (tool, &bug.priors) {
                (Some(KnownTool { place, is_costed }), Some(priors)) => {
                    let own = priors[*place];
                    Signals::new(own.chance(), if *is_costed { own.cost() } else { usual.cost() }, own.runs())
                }
                _ => *usual,
            };
            let priors = self.tools.iter().zip(learning.usual()).map(prior).collect();
            QueuedBug { project: bug.project, tie_break: bug.tie_break, priors, is_open: is_open.clone() }
        };
        let projects =
            Vec::from_iter(self.known_bugs.iter().map(|&known_bugs| QueuedProject { learning: &learning, known_bugs }));
        read(AdaptiveQueue::resumed(
            &projects,
            self.bugs.iter().zip(&self.is_open).map(queued).collect(),
            &self.finished,
        ))
    }

    /// What the model does not know of a tool is learnt from all projects together. Until it has run, it is taken to
    /// be as cheap as any other, so that it soon gets a turn.
    fn corrected(&self) -> Learning {
        let is_costed = |tool: usize| self.tools[tool].is_some_and(|known| known.is_costed);
        let cost_of = |tool: usize| {
            let costs = Vec::from_iter(self.of_tool(tool).filter_map(|outcome| outcome.cost));
            let mean = (!costs.is_empty()).then(|| costs.iter().sum::<f64>() / costs.len() as f64);
            if is_costed(tool) { Some(self.learning.usual()[tool].cost()) } else { mean }
        };
        let costs = Vec::from_iter((0..self.tools.len()).map(cost_of));
        let cheapest = costs.iter().flatten().copied().filter(|&cost| cost > 0.0).reduce(f64::min).unwrap_or(1.0);
        let mut learning = self.learning.clone();
        for tool in (0..self.tools.len()).filter(|&tool| !is_costed(tool)) {
            let news = self.of_tool(tool).filter(|_| self.tools[tool].is_none());
            let seen = news.map(|it| Signals::new(f64::from(it.good), 0.0, f64::from(!it.is_error)));
            learning.correct(tool, seen, costs[tool].unwrap_or(cheapest).max(1e-6 * cheapest));
        }
        learning
    }

    fn of_tool(&self, tool: usize) -> impl Iterator<Item = Outcome> {
        self.finished.iter().filter_map(move |outcomes| outcomes[tool])
    }
}
