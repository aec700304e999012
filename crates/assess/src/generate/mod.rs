//! New test inputs that reach the patched members. They have no assertions: only their paths matter.
//!
//! Two sources take turns, and both learn from running the buggy program: the project's own tests
//! with other literals, and sequences of calls in the manner of Randoop. The work is a fixed number
//! of rounds and not a time, so a seed always gives the same tests.

mod api;
mod drafts;
mod literals;
mod sequences;
mod variations;

use std::collections::BTreeSet;
use std::sync::Arc;

use eapr_base::{Hash, Random, Result};
use eapr_jvm::{Build, TestId, TestLimits, TestRun, TestSelection, Verdict};

use self::api::Api;
use self::drafts::{Draft, Feedback, Generator, LIMITS};
use self::sequences::Sequences;
use self::variations::Variations;
use super::Settings;
use super::calls::Calls;
use super::change::Scope;
use super::distance::Step;
use super::paths::{TracedRun, Tracer};
use super::rule::Ending;

const ROUNDS: usize = 3;
/// Where these strike depends on the JVM, so the paths would too.
const EXHAUSTION: [&str; 2] = ["java.lang.StackOverflowError", "java.lang.OutOfMemoryError"];

pub struct Generated {
    pub test: TestId,
    /// Holds its class.
    pub build: Arc<Build>,
    pub code: String,
    /// Ample for it on any program on which it runs at all alike.
    pub limits: TestLimits,
    /// When run alone on the buggy program.
    pub path: Vec<Step>,
    pub ending: Ending,
}

pub fn generate(
    tracer: &Tracer,
    scope: &Scope,
    originals: &[&TestRun],
    calls: &Calls,
    settings: &Settings,
) -> Result<Vec<Generated>> {
    let mut runner = tracer.project.runner();
    let mut random = Random::new(settings.seed, "generated tests");
    let unsafe_methods = calls.with_outside_effects();
    let mut variations = Variations::new(tracer.project, originals, calls, &unsafe_methods, &mut random);
    let mut sequences = Sequences::new(Api::new(tracer.project, scope, calls, &unsafe_methods), variations.literals());
    let mut sources: [&mut dyn Generator; 2] = [&mut variations, &mut sequences];

    let ending = originals.iter().filter(|run| run.verdict != Verdict::TimedOut);
    let limits = ample(ending.map(|run| run.steps).max().unwrap_or(0), LIMITS.steps);
    let (mut paths, mut reaching) = (BTreeSet::new(), Vec::new());
    for _ in 0..ROUNDS {
        let turns = (0..settings.generated.max(10) * 3).map(|turn| turn % sources.len());
        let drafted: Vec<_> = turns
            .collect::<Vec<_>>()
            .into_iter()
            .filter_map(|source| Some((source, sources[source].draft(&mut random)?)))
            .collect();
        let compiled = drafts::compile(drafted.iter().map(|(_, draft)| draft).collect(), &mut runner)?;
        let selections: Vec<_> =
            compiled.first_lines.keys().map(|test| TestSelection { test: test.clone(), limits }).collect();
        let build = Arc::new(compiled.build);
        for traced in tracer.trace(&mut runner, &selections, &build, None)?.into_iter().filter(ended) {
            let Some((source, draft)) = drafted.iter().find(|(_, draft)| draft.test() == traced.run.test) else {
                continue;
            };
            let reaches = !tracer.method_path(&traced.path).is_empty();
            let is_new = reaches && paths.insert(Hash::of(&traced.path));
            let threw_at = (traced.run.verdict == Verdict::Failed)
                .then(|| line_in(draft, &traced.run, compiled.first_lines[&traced.run.test]));
            sources[*source].learn(draft, &Feedback { threw_at, is_new });
            if reaches {
                reaching.push((
                    is_new,
                    Generated {
                        test: traced.run.test,
                        build: build.clone(),
                        code: draft.code.clone(),
                        limits: ample(traced.run.steps, u64::MAX),
                        path: Vec::new(),
                        ending: Ending::Returns,
                    },
                ));
            }
        }
    }

    random.shuffle(&mut reaching);
    reaching.sort_by_key(|(is_new, _)| !is_new);
    let mut drawn = Vec::new();
    for (_, generated) in reaching {
        if drawn.len() == settings.generated {
            break;
        }
        let selection = TestSelection { test: generated.test.clone(), limits: generated.limits };
        let alone = tracer.trace_alone(&mut runner, &selection, &generated.build, None)?.filter(ended);
        drawn.extend(alone.filter(|alone| !tracer.method_path(&alone.path).is_empty()).map(|alone| Generated {
            ending: Ending::of(&alone.run),
            path: alone.path,
            ..generated
        }));
    }
    Ok(drawn)
}

/// Made-up inputs often start an endless loop, which should cost little more than a test that takes `steps`.
fn ample(steps: u64, most: u64) -> TestLimits {
    TestLimits { steps: (20 * steps + 5000).min(most), ..LIMITS }
}

fn ended(traced: &TracedRun) -> bool {
    matches!(traced.run.verdict, Verdict::Passed | Verdict::Failed)
        && traced.run.thrown.as_ref().is_none_or(|thrown| !EXHAUSTION.contains(&&*thrown.class))
}

fn line_in(draft: &Draft, run: &TestRun, first_line: u32) -> usize {
    let mut frames = run.thrown.iter().flat_map(|thrown| &thrown.frames);
    let line = frames.find(|frame| frame.method == draft.method).and_then(|frame| frame.line);
    line.map_or(0, |line| line.saturating_sub(first_line) as usize)
}
