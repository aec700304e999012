use eapr_base::Random;
use eapr_tables::{Attempt, CostUnit, Ending, Outcomes, ToolOutcomes};

use super::*;

fn history(bugs: &[&[Option<(bool, f64)>]]) -> TrialTable {
    let trials = |bug: &&[Option<(bool, f64)>]| {
        bug.iter().map(|trial| trial.map(|(good, cost)| ToolTrial { good, is_error: false, cost })).collect()
    };
    TrialTable { tools: bugs[0].len(), bugs: bugs.iter().map(trials).collect() }
}

fn total_cost(history: &TrialTable, order: &[usize]) -> f64 {
    history.bugs.iter().map(|trials| replay::cost_until_patch(trials, order)).sum()
}

fn tools_of(steps: &[PlannedAttempt]) -> Vec<usize> {
    steps.iter().map(|step| step.tool).collect()
}

fn orders(tools: usize) -> Vec<Vec<usize>> {
    (0..tools).fold(vec![Vec::new()], |shorter, tool| {
        let with_tool = |order: Vec<usize>| (0..=tool).map(move |at| [&order[..at], &[tool], &order[at..]].concat());
        shorter.into_iter().flat_map(with_tool).collect()
    })
}

#[test]
fn the_exact_order_is_the_best_of_all_orders() {
    for seed in 0..30 {
        let mut random = Random::new(seed, "history");
        let mut bug = |_| {
            (0..5)
                .map(|_| Some(ToolTrial { good: random.unit() < 0.3, is_error: false, cost: 100.0 * random.unit() }))
                .collect()
        };
        let history = TrialTable { tools: 5, bugs: (0..25).map(&mut bug).collect() };
        let best = orders(5).iter().map(|order| total_cost(&history, order)).fold(f64::INFINITY, f64::min);
        let found = TrainingOutcomes::new(&history).joint_forecast().quickest(&[0, 1, 2, 3, 4], 16);
        assert!(total_cost(&history, &found) < best * (1.0 + 1e-4), "seed {seed}");
    }
}

#[test]
fn a_twin_of_a_tool_that_failed_goes_last() {
    let (yes, no) = (Some((true, 1.0)), Some((false, 1.0)));
    let outcomes = TrainingOutcomes::new(&history(&[&[yes, yes, no], &[yes, yes, no], &[no, no, yes], &[no, no, no]]));
    let forecasts = [0.5, 0.49, 0.1].map(|chance| Forecast { chance, cost: Some(1.0) });
    let joint = outcomes.joint_forecast().agreeing_with(&forecasts);
    assert!((joint.chance(2) - 0.1).abs() < 1e-3);
    assert_eq!(tools_of(&joint.by_rate(&[0, 1, 2])), [0, 2, 1]);
    assert_eq!(joint.quickest(&[0, 1, 2], 0), [0, 2, 1]);
    assert_eq!(tools_of(&joint.by_rate(&[1, 2])), [1, 2]);
}

#[test]
fn a_pair_never_tried_is_no_failure() {
    let (yes, no) = (Some((true, 1.0)), Some((false, 1.0)));
    let outcomes = TrainingOutcomes::new(&history(&[&[yes, yes], &[yes, None], &[no, None], &[no, None], &[no, None]]));
    assert_eq!(tools_of(&outcomes.joint_forecast().by_chance(&[0, 1])), [1, 0]);
}

/// The chance that some tool patches.
fn chance_of_any(outcomes: &TrainingOutcomes) -> f64 {
    let cases = outcomes.joint_forecast().cases;
    cases.iter().filter(|case| case.patches.contains(&true)).map(|case| case.weight).sum()
}

#[test]
fn which_bugs_a_tool_tried_says_nothing_of_how_tools_fail_together() {
    let (yes, no) = (Some((true, 1.0)), Some((false, 1.0)));
    // The second tool patches half of its bugs, however the first fares. It tried few on which the first fails.
    let both: [&[_]; 4] = [&[yes, yes], &[yes, no], &[no, yes], &[no, no]];
    let (patched, unpatched): (&[_], &[_]) = (&[yes, None], &[no, None]);
    for (with_a_patch, without) in [(0, 600), (600, 0), (100, 500)] {
        let bugs = [both.repeat(100), vec![patched; with_a_patch], vec![unpatched; without]].concat();
        let outcomes = TrainingOutcomes::new(&history(&bugs));
        let first_fails = (200 + without) as f64 / 1000.0;
        assert!((chance_of_any(&outcomes) - (1.0 - first_fails / 2.0)).abs() < 0.02, "{with_a_patch}");
        assert!((outcomes.joint_forecast().chance(1) - 0.5).abs() < 1e-3);
        assert!((400..1000).all(|bug| !outcomes.patches(bug)[1]));
    }
}

#[test]
fn twins_stay_twins_on_the_bugs_that_neither_tried() {
    let (yes, no) = (Some((true, 1.0)), Some((false, 1.0)));
    let all: [&[_]; 2] = [&[no, yes, yes], &[no, no, no]];
    let neither: &[_] = &[no, None, None];
    let bugs = [all.repeat(10), vec![neither; 200]].concat();
    assert!((chance_of_any(&TrainingOutcomes::new(&history(&bugs))) - 0.5).abs() < 0.01);
}

#[test]
fn a_queue_skips_patched_bugs_and_stops_at_the_first_overrun() {
    let history = history(&[
        &[Some((true, 2.0)), Some((true, 50.0))],
        &[Some((false, 3.0)), Some((true, 10.0))],
        &[None, Some((true, 1.0))],
    ]);
    let plan = |rates: [f64; 2]| {
        [0, 1].map(|tool| PlannedAttempt { tool, reached: 1.0, chance: 0.0, cost: 0.0, rate: rates[tool] })
    };
    let plans = [plan([9.0, 5.0]), plan([5.0, 4.0]), plan([5.0, 1.0])];
    let entries = queue(plans.iter().map(|plan| plan.as_slice()), &[0, 2, 1]);
    let attempts: Vec<_> = entries.iter().map(|entry| (entry.bug, entry.step.tool)).collect();
    assert_eq!(attempts, [(0, 0), (2, 0), (1, 0), (0, 1), (1, 1), (2, 1)]);
    let made = replay::follow(&history, attempts);
    assert_eq!(
        [1.0, 14.0, 15.0, 16.0].map(|budget| replay::patched_within(&made, budget, |_| 1.0)),
        [0.0, 1.0, 2.0, 3.0]
    );
}

/// The recorded attempts of the built-in study, in which each tool's rows are in one order of bugs.
fn corpus() -> (Vec<String>, TrialTable) {
    let path = eapr_testing::checkout("datasets/corpus/outcomes.csv");
    let mut tools = std::collections::BTreeMap::<String, Vec<_>>::new();
    for row in csv::Reader::from_path(path).unwrap().deserialize() {
        let (_, tool, status, cost): (String, String, String, Option<f64>) = row.unwrap();
        let ending = match status.as_str() {
            "timeout" => Ending::Timeout,
            "error" => Ending::Error,
            _ => Ending::Finished,
        };
        tools.entry(tool).or_default().push(Some(Attempt { good: status == "patched", ending, value: None, cost }));
    }
    let names = tools.keys().cloned().collect();
    let tools =
        tools.into_iter().map(|(tool, attempts)| ToolOutcomes { tool, attempts, ..Default::default() }).collect();
    (names, TrialTable::new(&Outcomes { tools, cost_unit: Some(CostUnit::Seconds) }, &Vec::from_iter(0..2141), 7200.0))
}

#[test]
fn the_corpus_replays_to_its_known_hours() {
    let (names, history) = corpus();
    let hours = |cost: &dyn Fn(&[Option<ToolTrial>]) -> f64| {
        let patched = (0..history.bugs.len()).filter(|&bug| history.is_patched(bug));
        format!("{:.1}", patched.map(|bug| cost(&history.bugs[bug])).sum::<f64>() / 3600.0)
    };
    assert_eq!(format!("{:.1}", (0..2141).map(|bug| history.full_cost(bug)).sum::<f64>() / 3600.0), "7696.8");
    assert_eq!(hours(&|trials| replay::oracle(trials).unwrap().1), "59.8");

    let order = TrainingOutcomes::new(&history).joint_forecast().quickest(&Vec::from_iter(0..11), 16);
    assert_eq!(hours(&|trials| replay::cost_until_patch(trials, &order)), "199.5");
    assert_eq!(
        order[..3].iter().map(|&tool| names[tool].as_str()).collect::<Vec<_>>(),
        ["DynaMoth", "Kali-A", "Nopol"]
    );
}

#[test]
fn a_plan_for_very_many_tools_has_each_once_and_the_likeliest_first() {
    let mut random = Random::new(1, "history");
    let mut trial = |tool| {
        Some(ToolTrial { good: random.unit() < if tool == 70 { 0.6 } else { 0.02 }, is_error: false, cost: 1.0 })
    };
    let history = TrialTable { tools: 100, bugs: (0..200).map(|_| (0..100).map(&mut trial).collect()).collect() };
    let tools: Vec<usize> = (0..100).collect();
    let steps = TrainingOutcomes::new(&history).joint_forecast().by_rate(&tools);
    assert!(steps.is_sorted_by(|a, b| a.rate >= b.rate));
    let mut order = tools_of(&steps);
    assert_eq!(order[0], 70);
    order.sort_unstable();
    assert_eq!(order, tools);
}

#[test]
fn no_order_matches_the_best_tool_for_less_than_the_cascade() {
    for seed in 0..30 {
        let mut random = Random::new(seed, "cascade");
        let mut trial = |tool: usize| {
            let (good, cost) = (random.unit() < 0.2 + 0.1 * tool as f64, random.unit() * f64::from(1 << tool));
            Some(ToolTrial { good, is_error: false, cost })
        };
        let history = TrialTable { tools: 5, bugs: (0..40).map(|_| (0..5).map(&mut trial).collect()).collect() };
        let patched =
            |order: &[usize]| history.bugs.iter().filter_map(|bug| replay::tools_until_patch(bug, order)).count();
        let wanted = (0..5).map(|tool| patched(&[tool])).max().unwrap();
        let starts = orders(5).into_iter().flat_map(|order| (1..=5).map(move |length| order[..length].to_vec()));
        let least =
            starts.filter(|it| patched(it) >= wanted).map(|it| total_cost(&history, &it)).fold(f64::MAX, f64::min);
        let found = cascade::cheapest(&history);
        assert!(patched(&found) >= wanted && total_cost(&history, &found) < least + 1e-9, "seed {seed}");
    }
}

#[test]
fn a_cascade_of_many_cheap_tools_is_found_where_the_sets_of_tools_are_too_many_to_try() {
    // Tool 1 falls ten bugs short of tool 0. Ten more tools make that up for less, though at a higher price a patch.
    let trial = |bug: usize, tool: usize| {
        let (good, cost) = match tool {
            0 => (bug < 500, 1.0),
            1 => (bug >= 510, 0.01),
            _ => (bug == tool, 0.02),
        };
        Some(ToolTrial { good, is_error: false, cost })
    };
    let bugs = (0..1000).map(|bug| (0..30).map(|tool| trial(bug, tool)).collect()).collect();
    let found = cascade::cheapest(&TrialTable { tools: 30, bugs });
    assert_eq!((found[0], found.len(), found.contains(&0)), (1, 11, false));
}

#[test]
fn a_group_stops_at_the_first_attempt_that_overruns_its_own_budget() {
    let recorded = history(&[&[Some((true, 4.0))], &[Some((true, 2.0))], &[Some((true, 0.5))], &[Some((true, 9.0))]]);
    let made = replay::follow(&recorded, (0..4).map(|bug| (bug, 0)));
    assert_eq!(replay::patched_within_each(&made, &[0, 0, 0, 1], vec![5.0, 9.0]), [1.0, 1.0]);
}
