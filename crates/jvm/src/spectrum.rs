//! Which lines each test runs, and the ranking that follows from it.

use std::collections::{BTreeMap, BTreeSet};

use eapr_base::{Error, Memo, Result, Store, nearest};
use eapr_source::Sources;
use eapr_tables::{Bug, Failure, Formula, RankedLine, Unit};
use serde::{Deserialize, Serialize};

use super::{
    Build, Checkout, Line, LineRecording, Options, Project, Runner, TestId, TestPlan, TestRun, TestSelection, Verdict,
};

const RERUNS: usize = 2;
/// A suite within both of these is run again whole. Of a larger one, only the failures are.
const SMALL_SUITE_TESTS: usize = 200;
const SMALL_SUITE_MILLIS: u64 = 500;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spectrum {
    /// The lines that some test runs, sorted.
    pub lines: Vec<Line>,
    /// The tests that passed or failed, in the order run. Their `lines` index the list above.
    pub tests: Vec<TestRun>,
    /// Lines that a failing test needs but an earlier test ran for it, as in a static initialiser.
    /// They count as run by every test.
    pub shared: BTreeSet<u32>,
    /// Tests whose verdict changed from one run to the next. They are in no other list.
    pub flaky: Vec<TestId>,
    /// Failing tests that [`Self::focus`] set aside.
    pub ignored: Vec<TestId>,
}

pub struct RankedSourceLine<'a> {
    pub line: &'a Line,
    pub score: f64,
    /// How many failing and passing tests run it.
    pub failing: u32,
    pub passing: u32,
}

#[derive(Serialize)]
struct SuiteRun<'a>(&'a Project);

impl Memo for SuiteRun<'_> {
    type Output = Spectrum;
    type Error = Error;
    const NAME: &'static str = "spectrum";
    const CODE: &'static str = env!("EAPR_CODE");

    fn compute(&self) -> Result<Spectrum> {
        Spectrum::measure(self.0)
    }
}

impl Spectrum {
    /// Runs the whole suite, unless `store` has seen this project.
    pub fn of(project: &Project, store: &Store) -> Result<Self> {
        store.memo(&SuiteRun(project))
    }

    /// The same for a benchmark's bug, with the failing tests that the benchmark names, if any.
    pub fn of_bug(bug: &Bug, sources: &Sources, options: &Options, store: &Store) -> Result<Self> {
        let checkout = Checkout::of(&bug.source, sources)?;
        let mut spectrum = Self::of(&Project::open(&checkout.source, options, store)?, store)?;
        spectrum.focus(&bug.failures).map(|()| spectrum)
    }

    fn measure(project: &Project) -> Result<Self> {
        let mut runner = project.runner();
        let plan =
            TestPlan { selections: project.whole_suite(), record: LineRecording::Coverage, ..TestPlan::default() };
        let mut tests = merge_namesakes(runner.run(&Build::default(), &plan)?);
        tests.retain(|run| run.verdict != Verdict::Skipped);
        if tests.is_empty() {
            return Err(Error::new("none of the project's tests ran")
                .help("eapr runs JUnit 3, 4 and 5 tests; check any --tests pattern"));
        }
        let (flaky, shared) = rerun(project, &mut runner, &tests)?;
        tests.retain(|run| !flaky.contains(&run.test));

        let known = runner.lines();
        let used: BTreeSet<_> = tests.iter().flat_map(|run| &run.lines).chain(&shared).copied().collect();
        let mut used: Vec<_> = used.into_iter().map(|index| index as usize).collect();
        used.sort_by_key(|&index| &known[index]);
        let mut renumbered = vec![0; known.len()];
        for (new, &old) in used.iter().enumerate() {
            renumbered[old] = new as u32;
        }
        for run in &mut tests {
            run.lines.iter_mut().for_each(|line| *line = renumbered[*line as usize]);
            run.lines.sort_unstable();
            run.lines.dedup();
        }
        let shared = shared.into_iter().map(|line| renumbered[line as usize]).collect();
        let lines = used.into_iter().map(|index| known[index].clone()).collect();
        Ok(Self { lines, tests, shared, flaky: flaky.into_iter().collect(), ignored: Vec::new() })
    }

    pub fn failing(&self) -> impl Iterator<Item = &TestRun> {
        self.tests.iter().filter(|run| run.verdict.is_failure())
    }

    /// Sets aside the failing tests that `named` does not list, unless it lists none.
    pub fn focus(&mut self, named: &[Failure]) -> Result<()> {
        let is_named = |test: &TestId| named.iter().any(|failure| names(failure, test));
        if let Some(first) = named.first().filter(|_| !self.failing().any(|run| is_named(&run.test))) {
            let wanted =
                first.method.as_ref().map_or(first.class.clone(), |method| format!("{}#{method}", first.class));
            let failing: Vec<_> = self.failing().map(|run| run.test.to_string()).collect();
            let help =
                match nearest(&wanted, failing.iter().map(String::as_str)).or(failing.first().map(String::as_str)) {
                    Some(test) => format!("name a test that fails, such as {test}"),
                    None => "no test fails; check the revision and the JDK".into(),
                };
            let fact = if self.tests.iter().any(|run| names(first, &run.test)) {
                "passes"
            } else {
                "was not among the tests that ran"
            };
            return Err(Error::new(format!("{wanted} should fail, but {fact}")).help(help));
        }
        let others =
            self.tests.extract_if(.., |run| !named.is_empty() && run.verdict.is_failure() && !is_named(&run.test));
        self.ignored.extend(others.map(|run| run.test));
        Ok(())
    }

    /// Every line, best first; ties go by class, then line.
    pub fn ranking(&self, formula: Formula) -> Vec<RankedSourceLine<'_>> {
        let mut ranking: Vec<_> =
            self.lines.iter().map(|line| RankedSourceLine { line, score: 0.0, failing: 0, passing: 0 }).collect();
        for run in &self.tests {
            for &line in &run.lines {
                let ranked = &mut ranking[line as usize];
                *if run.verdict.is_failure() { &mut ranked.failing } else { &mut ranked.passing } += 1;
            }
        }
        let failed = self.failing().count() as u32;
        for &line in &self.shared {
            let ranked = &mut ranking[line as usize];
            (ranked.failing, ranked.passing) = (failed, self.tests.len() as u32 - failed);
        }
        for ranked in &mut ranking {
            ranked.score = formula.score(ranked.failing, ranked.passing, failed, self.tests.len() as u32 - failed);
        }
        ranking.sort_by(|a, b| b.score.total_cmp(&a.score));
        ranking
    }

    /// The lines that a failing test runs, as any other fault-localisation tool would give them.
    pub fn ranked_lines(&self, formula: Formula) -> Vec<RankedLine> {
        let suspects = self.ranking(formula).into_iter().filter(|ranked| ranked.failing > 0);
        suspects
            .map(|ranked| RankedLine {
                unit: Unit::Class(ranked.line.class.clone()),
                line: ranked.line.number,
                score: Some(ranked.score),
            })
            .collect()
    }

    /// The failing tests, as a `failures` table would give them.
    pub fn failures(&self) -> Vec<Failure> {
        const MAX_FRAMES: usize = 10;
        const NOT_THE_PROJECTS: [&str; 9] =
            ["java.", "javax.", "jdk.", "sun.", "junit.", "org.junit.", "org.hamcrest.", "org.opentest4j.", "eapr."];
        let failure = |run: &TestRun| {
            let frames = run.thrown.iter().flat_map(|thrown| &thrown.frames);
            let frames = frames.filter(|frame| !NOT_THE_PROJECTS.iter().any(|prefix| frame.class.starts_with(prefix)));
            Failure {
                class: run.test.class().to_owned(),
                method: run.test.method().map(str::to_owned),
                exception: run.thrown.as_ref().map(|thrown| thrown.class.clone()),
                frames: frames.take(MAX_FRAMES).cloned().collect(),
            }
        };
        self.failing().map(failure).collect()
    }
}

fn names(failure: &Failure, test: &TestId) -> bool {
    let is_class =
        |class: &str| class.strip_suffix(&failure.class).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    let method = failure.method.as_deref().and_then(|method| method.split(['[', '(']).next());
    (is_class(test.class()) || is_class(&test.holder))
        && (method.is_none() || test.name.is_empty() || method == test.method())
}

/// Tests that share a name can only be run together, so they count as one.
fn merge_namesakes(runs: Vec<TestRun>) -> Vec<TestRun> {
    let mut merged: Vec<TestRun> = Vec::new();
    let mut places = BTreeMap::new();
    for mut run in runs {
        let place = *places.entry(run.test.clone()).or_insert(merged.len());
        let Some(first) = merged.get_mut(place) else {
            merged.push(run);
            continue;
        };
        if run.verdict.is_failure() || first.verdict == Verdict::Skipped {
            std::mem::swap(first, &mut run);
        }
        first.steps = first.steps.max(run.steps);
        first.lines.extend(run.lines);
    }
    merged
}

/// Runs tests again, each failing one alone. One that timed out would cost too much.
/// Returns the flaky tests, and the lines that a failing test runs only when it is alone.
fn rerun(project: &Project, runner: &mut Runner, tests: &[TestRun]) -> Result<(BTreeSet<TestId>, BTreeSet<u32>)> {
    let select = |run: &TestRun| TestSelection { test: run.test.clone(), limits: project.full_limits() };
    let passing: Vec<_> = tests.iter().filter(|run| run.verdict == Verdict::Passed).collect();
    let is_small =
        passing.len() <= SMALL_SUITE_TESTS && passing.iter().map(|run| run.millis).sum::<u64>() <= SMALL_SUITE_MILLIS;
    let again =
        TestPlan { selections: passing.into_iter().filter(|_| is_small).map(select).collect(), ..TestPlan::default() };
    let (mut flaky, mut shared) = (BTreeSet::new(), BTreeSet::new());
    for _ in 0..RERUNS {
        let runs = runner.run(&Build::default(), &again)?;
        flaky.extend(runs.into_iter().filter(|run| run.verdict.is_failure()).map(|run| run.test));
        for run in tests.iter().filter(|run| run.verdict == Verdict::Failed) {
            let alone =
                TestPlan { selections: vec![select(run)], record: LineRecording::Coverage, ..TestPlan::default() };
            let reruns = runner.run(&Build::default(), &alone)?;
            if reruns.iter().all(|rerun| rerun.verdict == Verdict::Passed) {
                flaky.insert(run.test.clone());
            }
            shared.extend(reruns.into_iter().flat_map(|rerun| rerun.lines));
        }
    }
    for line in tests.iter().filter(|run| run.verdict.is_failure()).flat_map(|run| &run.lines) {
        shared.remove(line);
    }
    Ok((flaky, shared))
}
