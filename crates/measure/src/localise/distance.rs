//! Ranks statements with no coverage, by how few calls lie between them and a failing test or its stack trace.

use eapr_java::{Modifiers, Name, NodeId};
use eapr_tables::{Failure, Frame};
use rustc_hash::FxHashMap;

use super::call_graph::{CALL, CallGraph};
use super::paths::top_level;
use super::ranking::{Ranking, RankingOrigin, ScoredStatement};

/// More failures than this add time and little else, so an even sample of them is used.
const MAX_FAILURES: usize = 32;
/// Where a failing test, and each routine on its stack, stands. A frame's own statement stands at 0.
const START: u32 = CALL;

/// Each failure gives a statement 1 / (1 + its distance in calls), and the score is the mean. The ranking has no
/// statements if the failures lead to none.
pub fn rank_by_distance(graph: &CallGraph<'_>, failures: &[Failure], top: usize) -> Ranking {
    let mut failures: Vec<&Failure> = failures.iter().collect();
    failures.sort_by_key(|failure| (&failure.class, &failure.method));
    let sample: Vec<&Failure> =
        failures.iter().copied().step_by(failures.len().div_ceil(MAX_FAILURES).max(1)).collect();
    let closeness = |distance: u32| f64::from(CALL) / f64::from(CALL + distance) / sample.len() as f64;

    let mut scores = vec![0.0; graph.routines.len()];
    let mut on_stack: FxHashMap<(usize, NodeId), f64> = FxHashMap::default();
    for failure in &sample {
        let mut frames: Vec<_> = failure.frames.iter().flat_map(|frame| locate(graph, frame)).collect();
        frames.sort_unstable();
        frames.dedup();
        let tested = class_under_test(graph, &failure.class);
        let starts =
            test_routines(graph, failure).into_iter().chain(frames.iter().map(|&(routine, _)| (routine, START)));
        let mut distances = graph.distances(starts);
        let is_main = |routine: usize| graph.classes[graph.routines[routine].0].file.is_some();
        if !distances.iter().enumerate().any(|(routine, distance)| distance.is_some() && is_main(routine)) {
            let all = tested.iter().flat_map(|&class| graph.routines_of(class));
            distances = graph.distances(all.map(|routine| (routine, START + CALL)));
        }
        for (routine, distance) in distances.into_iter().enumerate() {
            // The class that a test is named after counts as half as far from it.
            let is_tested = tested.contains(&graph.routines[routine].0);
            scores[routine] += distance.map_or(0.0, |far| closeness(if is_tested { START.midpoint(far) } else { far }));
        }
        for (routine, statement) in frames {
            if let Some(statement) = statement {
                *on_stack.entry((routine, statement)).or_default() += closeness(0) - closeness(START);
            }
        }
    }

    // A field's initialiser belongs to every constructor, and keeps its best score.
    let mut best: FxHashMap<(usize, NodeId), ScoredStatement<'_>> = FxHashMap::default();
    for (index, &(class, routine)) in graph.routines.iter().enumerate().filter(|&(index, _)| scores[index] > 0.0) {
        let (Some(file), name) = (graph.classes[class].file, graph.classes[class].summary.name) else { continue };
        for &(node, line) in &routine.statements {
            let score = Some(scores[index] + on_stack.get(&(index, node)).unwrap_or(&0.0));
            let known = best.entry((class, node)).or_insert(ScoredStatement { file, class: name, line, score, node });
            known.score = if score > known.score { score } else { known.score };
        }
    }
    let mut ranking = Ranking { origin: RankingOrigin::Failures, ..Ranking::default() };
    ranking.keep_best(best.into_values().collect(), top);
    ranking
}

/// The failing test, and a call further off, the code that sets it up.
fn test_routines(graph: &CallGraph<'_>, failure: &Failure) -> Vec<(usize, u32)> {
    // People leave the package out.
    let by_simple_name =
        || graph.classes.iter().position(|class| class.file.is_none() && class.summary.name.simple() == failure.class);
    let Some(class) = graph.class(Name::new(&failure.class).id()).or_else(by_simple_name) else { return Vec::new() };
    let routines: Vec<usize> = graph.lineage(class).flat_map(|class| graph.routines_of(class)).collect();
    let written = failure.method.as_deref().and_then(|method| method.split(['[', '(', ' ', '{']).next());
    let name = Name::new(written.unwrap_or_default()).id();
    let mut starts: Vec<_> = match routines.iter().find(|&&routine| graph.routines[routine].1.name == name) {
        Some(&test) => vec![(test, START)],
        None => graph.routines_of(class).map(|routine| (routine, START)).collect(),
    };
    let set_up = Name::new("setUp").id();
    starts.extend(routines.into_iter().filter_map(|index| {
        let routine = graph.routines[index].1;
        let prepares = routine.is_initialiser() || routine.name == set_up || routine.modifiers.has(Modifiers::SET_UP);
        prepares.then_some((index, START + CALL))
    }));
    starts
}

/// The routines that a frame may mean and, if it has a line, the statement there.
fn locate(graph: &CallGraph<'_>, frame: &Frame) -> Vec<(usize, Option<NodeId>)> {
    let Some(class) = graph.class(Name::new(&frame.class).id()) else { return Vec::new() };
    let name = Name::new(if frame.method.starts_with("lambda$") { "lambda$" } else { &frame.method }).id();
    let named = graph.routines_of(class).filter(|&routine| graph.routines[routine].1.name == name);
    let statements = named.clone().flat_map(|routine| {
        graph.routines[routine].1.statements.iter().map(move |&(node, line)| (line, routine, node))
    });
    let begun = statements.filter(|&(line, ..)| Some(line) <= frame.line);
    match begun.max_by_key(|&(line, _, node)| (line, std::cmp::Reverse(node))) {
        Some((_, routine, node)) => vec![(routine, Some(node))],
        None => named.map(|routine| (routine, None)).collect(),
    }
}

/// The classes whose name is the test class's without `Test`, `Tests` or the like.
fn class_under_test(graph: &CallGraph<'_>, test: &str) -> Vec<usize> {
    let simple = top_level(test).rsplit('.').next().unwrap_or(test);
    let suffixes = ["TestCase", "Tests", "Test", "_TEST", "IT"];
    let stem = suffixes.iter().find_map(|suffix| simple.strip_suffix(suffix)).or_else(|| simple.strip_prefix("Test"));
    let is_tested = |&class: &usize| {
        let class = &graph.classes[class];
        class.file.is_some() && top_level(&class.summary.name).rsplit('.').next() == stem
    };
    (0..graph.classes.len()).filter(is_tested).collect()
}
