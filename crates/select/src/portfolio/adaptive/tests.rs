use eapr_base::Random;

use super::*;
use crate::portfolio::{ToolTrial, TrialTable, replay};

const TOOLS: usize = 3;
const BUGS_A_PROJECT: usize = 30;

fn project_of(bug: usize) -> usize {
    bug / BUGS_A_PROJECT
}

/// With `differ`, each project suits one tool, which is also quick there.
fn history(projects: usize, differ: bool, seed: u64) -> TrialTable {
    let mut random = Random::new(seed, "history");
    let mut trial = |bug: usize, tool: usize| {
        let suits = if differ { project_of(bug) % TOOLS == tool } else { random.below(TOOLS) == 0 };
        let good = random.unit() < if suits { 0.6 } else { 0.02 };
        let cost = (0.5 + random.unit()) * if suits { 10.0 } else { 100.0 };
        Some(ToolTrial { good, is_error: !good && random.unit() < 0.1, cost })
    };
    let bugs = (0..projects * BUGS_A_PROJECT).map(|bug| (0..TOOLS).map(|tool| trial(bug, tool)).collect());
    TrialTable { tools: TOOLS, bugs: bugs.collect() }
}

fn fitted(history: &TrialTable) -> Learning {
    let no_priors = vec![vec![Signals::new(f64::NAN, f64::NAN, f64::NAN); TOOLS]; history.bugs.len()];
    Learning::fit(history, no_priors, &Vec::from_iter((0..history.bugs.len()).map(project_of)))
}

fn parts(learning: &Learning, bugs: usize) -> (Vec<QueuedProject<'_>>, Vec<QueuedBug>) {
    let bug = |bug: usize| QueuedBug {
        project: project_of(bug),
        tie_break: bug as u64,
        priors: learning.usual().to_vec(),
        is_open: vec![true; TOOLS],
    };
    (vec![QueuedProject { learning, known_bugs: 0 }; bugs.div_ceil(BUGS_A_PROJECT)], (0..bugs).map(bug).collect())
}

fn queue(learning: &Learning, bugs: usize) -> AdaptiveQueue<'_> {
    let (projects, bugs) = parts(learning, bugs);
    AdaptiveQueue::new(&projects, bugs)
}

#[test]
fn the_prior_is_weak_only_where_projects_differ() {
    for seed in 0..5 {
        let [weak, firm] = [true, false].map(|differ| fitted(&history(12, differ, seed)).strengths);
        assert!(
            weak[..2].iter().all(|it| it.tool <= 8.0) && firm[..2].iter().all(|it| it.tool >= 32.0),
            "{weak:?} {firm:?}"
        );
    }
}

#[test]
fn it_finds_the_tool_that_suits_each_project() {
    let (learning, test) = (fitted(&history(12, true, 1)), history(6, true, 2));
    let made = replay::adapt(&test, queue(&learning, test.bugs.len()));
    let suited = made[..120].iter().filter(|&&(bug, tool)| project_of(bug) % TOOLS == tool).count();
    assert!(suited >= 100, "{suited}");
    let patched = |made: &[replay::Replayed]| made.iter().filter(|it| it.trial.good).count();
    assert_eq!(patched(&replay::follow(&test, made)), (0..test.bugs.len()).filter(|&bug| test.is_patched(bug)).count());
}

#[test]
fn a_queue_that_is_resumed_at_any_point_goes_on_as_it_would_have() {
    for seed in 0..5 {
        let (learning, test) = (fitted(&history(6, true, seed)), history(2, true, seed + 10));
        let (projects, bugs) = parts(&learning, test.bugs.len());
        let mut finished = vec![vec![None; TOOLS]; bugs.len()];
        for (bug, tool) in replay::adapt(&test, queue(&learning, bugs.len())) {
            assert_eq!(AdaptiveQueue::resumed(&projects, bugs.clone(), &finished).best(), Some((bug, tool)));
            finished[bug][tool] = test.bugs[bug][tool].map(Outcome::from);
        }
    }
}

#[test]
fn an_error_warns_off_a_tool_more_than_a_failure_does_and_no_other_project_hears_of_it() {
    let learning = Learning::unfitted([Some((0.05, 10.0)); TOOLS].into_iter());
    let after = |is_error| {
        let mut queue = queue(&learning, 2 * BUGS_A_PROJECT);
        (0..3).for_each(|bug| queue.record(bug, 0, Outcome { good: false, is_error, cost: Some(10.0) }));
        assert_eq!(queue.forecast(BUGS_A_PROJECT, 0), learning.usual()[0]);
        queue.forecast(5, 0).chance()
    };
    assert!(after(true) < 0.5 * after(false) && after(false) < 0.05);
}

fn dispatcher(learning: &Learning, tools: Vec<Option<KnownTool>>, bugs: usize) -> Dispatcher {
    let waiting = (0..bugs).map(|bug| WaitingBug { project: bug % 2, tie_break: bug as u64, priors: None });
    Dispatcher::new(learning, tools, vec![0, 0], waiting.collect())
}

#[test]
fn attempts_that_run_at_once_take_other_bugs_and_count_against_the_total() {
    let learning = Learning::unfitted([Some((0.5, 10.0)), Some((0.1, 10.0))].into_iter());
    let mut dispatcher =
        dispatcher(&learning, (0..2).map(|place| Some(KnownTool { place, is_costed: true })).collect(), 9);
    assert_eq!(Vec::from_iter(std::iter::from_fn(|| dispatcher.start_next(25.0))), [(0, 0), (1, 0), (2, 0)]);
    dispatcher.finish(0, 0, Outcome { good: true, is_error: false, cost: Some(1.0) });
    dispatcher.finish(1, 0, Outcome { good: false, is_error: false, cost: None });
    assert_eq!((dispatcher.spent(), dispatcher.patched()), (11.0, 1));
    assert_eq!(dispatcher.start_next(25.0), Some((4, 0)));
}

#[test]
fn tools_that_the_model_has_never_seen_are_learnt_in_any_unit() {
    let learning = Learning::unfitted([Some((0.05, 1000.0))].into_iter());
    for scale in [1e-3, 1e5] {
        let (mut dispatcher, mut turns) = (dispatcher(&learning, vec![None; 2], 40), [0; 2]);
        while let Some((bug, tool)) = dispatcher.start_next(60.0 * scale) {
            turns[tool] += 1;
            dispatcher.finish(
                bug,
                tool,
                Outcome { good: tool == 1 && bug % 4 < 2, is_error: false, cost: Some([20.0, 1.0][tool] * scale) },
            );
        }
        assert_eq!(turns, [1, 40]);
    }
}
