//! The first runs of a project's tests: each one's verdict and lines, what it needs, and which cannot be trusted.

use std::collections::{BTreeMap, BTreeSet};

use eapr_base::{Cause, Error, Result};

use super::first_use::FirstUses;
use super::plan::{LeftOut, LineRecording, Needs, TestId, TestPlan, TestRun, TestSelection, Thrown, Verdict};
use super::project::Project;
use super::runner::{Build, Runner};

const RERUNS: usize = 2;
/// A suite within both of these is run again whole. Of a larger one, only the failures are.
const SMALL_SUITE_TESTS: usize = 200;
const SMALL_SUITE_MILLIS: u64 = 500;
/// Once this many classes do not end even with more time, the bug is that the program does not end.
const MOST_ENDLESS: usize = 2;
/// Words by which a class says that its tests follow each other.
const DECLARES_ORDER: [&str; 6] =
    ["TestMethodOrder", "FixMethodOrder", "PER_CLASS", "dependsOnMethods", "dependsOnGroups", "@Test(priority"];
/// From the cheapest.
const REMEDIES: [Needs; 3] = [
    Needs { whole_class: true, new_jvm: false, more_time: false },
    Needs { whole_class: false, new_jvm: true, more_time: false },
    Needs { whole_class: true, new_jvm: true, more_time: false },
];

pub struct Baseline {
    /// Those that passed or failed. Their lines are the runner's.
    pub tests: Vec<TestRun>,
    pub left_out: BTreeMap<TestId, LeftOut>,
}

struct Examiner<'r, 'p> {
    project: &'p Project,
    runner: &'r mut Runner<'p>,
    left_out: BTreeMap<TestId, LeftOut>,
    /// The classes whose needs have been sought.
    examined: BTreeSet<String>,
    /// The names of the tests that never reached their end, and are too costly to run again beside another.
    unfinished: Vec<String>,
}

impl Baseline {
    /// The project learns what each test class needs.
    pub fn measure<'p>(project: &'p Project, runner: &mut Runner<'p>) -> Result<Self> {
        project.pool.needs().clear();
        let plan = TestPlan {
            selections: project.whole_suite(),
            record: LineRecording::Coverage,
            in_new_jvm: true,
            ..TestPlan::default()
        };
        let mut tests = merge_namesakes(runner.run(&Build::default(), &plan)?);
        let met: BTreeSet<&str> = tests.iter().flat_map(|run| [run.test.class(), &run.test.holder]).collect();
        let unmet = project.test_classes.iter().filter(|class| !met.contains(class.as_str()));
        let left_out = unmet.map(|class| (TestId::whole(class), LeftOut::NotRun)).collect();
        tests.retain(|run| run.verdict != Verdict::Skipped);
        if tests.is_empty() {
            return Err(Error::new("none of the project's tests ran")
                .because(Cause::NoTests)
                .help("eapr runs the JUnit and TestNG tests that the build does; name other classes with --tests"));
        }
        let is_ordered = |holder: &&String| {
            project
                .file_of(holder)
                .is_some_and(|file| DECLARES_ORDER.iter().any(|word| project.files[file].text.contains(word)))
        };
        // Alone, such a test may fail as it did in its class, but for another reason.
        let failed = tests.iter().filter(|run| run.verdict == Verdict::Failed);
        let ordered = BTreeSet::from_iter(failed.map(|run| &run.test.holder)).into_iter().filter(is_ordered);
        project.pool.needs().extend(ordered.map(|holder| (holder.clone(), REMEDIES[0])));
        retry_slow_tests(&mut tests, project, runner)?;

        let unfinished = tests.iter().filter(|run| matches!(run.verdict, Verdict::TimedOut | Verdict::Exited));
        let unfinished = unfinished.map(|run| run.test.name.clone()).collect();
        let mut examiner = Examiner { project, runner, left_out, examined: BTreeSet::new(), unfinished };
        examiner.excuse_confined(&tests);
        examiner.repeat_passing(&tests)?;
        let mut first_uses = FirstUses::default();
        for run in tests.iter_mut().filter(|run| run.verdict == Verdict::Failed) {
            examiner.repeat_failing(run, &mut first_uses)?;
        }
        let Examiner { runner, left_out, .. } = examiner;
        tests.retain(|run| !left_out.contains_key(&run.test));
        first_uses.share_out(&mut tests, runner.lines());
        Ok(Self { tests, left_out })
    }
}

impl Examiner<'_, '_> {
    fn run<'t>(&mut self, tests: impl IntoIterator<Item = &'t TestId>, record: LineRecording) -> Result<Vec<TestRun>> {
        let select = |test: &TestId| TestSelection { test: test.clone(), limits: self.project.full_limits() };
        let (selections, skip) = (tests.into_iter().map(select).collect(), self.unfinished.clone());
        self.runner.run(&Build::default(), &TestPlan { selections, record, skip, ..TestPlan::default() })
    }

    fn excuse_confined(&mut self, tests: &[TestRun]) {
        let confinement = self.project.pool.launcher.confinement;
        let is_refused = |it: &Thrown| confinement.refused(&format!("{}: {} {}", it.class, it.message, it.cause));
        let refused = tests.iter().filter(|run| run.thrown.as_ref().is_some_and(is_refused));
        self.left_out.extend(refused.map(|run| (run.test.clone(), LeftOut::Confined)));
    }

    fn repeat_passing(&mut self, tests: &[TestRun]) -> Result<()> {
        let passing: Vec<_> = tests.iter().filter(|run| run.verdict == Verdict::Passed).collect();
        if passing.len() > SMALL_SUITE_TESTS || passing.iter().map(|run| run.millis).sum::<u64>() > SMALL_SUITE_MILLIS {
            return Ok(());
        }
        let mut steady_rounds = 0;
        while steady_rounds < RERUNS {
            let wanted: Vec<_> =
                passing.iter().map(|run| &run.test).filter(|test| !self.left_out.contains_key(test)).collect();
            let failed = self.run(wanted, LineRecording::Nothing)?.into_iter().filter(|run| run.verdict.is_failure());
            let failed: Vec<_> = failed.filter_map(|run| passing.iter().find(|first| first.test == run.test)).collect();
            steady_rounds += 1;
            for first in failed {
                if self.find_needs(first)? {
                    steady_rounds = 0;
                    break;
                }
                self.left_out.insert(first.test.clone(), LeftOut::Flaky);
            }
        }
        Ok(())
    }

    /// Runs it alone, and gives it the lines that it runs then.
    fn repeat_failing(&mut self, first: &mut TestRun, first_uses: &mut FirstUses) -> Result<()> {
        if self.left_out.contains_key(&first.test) {
            return Ok(());
        }
        let passes = |runs: &[TestRun]| runs.iter().all(|run| run.verdict == Verdict::Passed);
        let mut alone = self.run([&first.test], LineRecording::Nothing)?;
        if !passes(&alone) && !is_repeated(first, &alone) && self.find_needs(first)? {
            alone = self.run([&first.test], LineRecording::Nothing)?;
        }
        // The second time, all that is done once for a class loader has been done.
        let twice = self.run([&first.test; 2], LineRecording::Coverage)?;
        if passes(&alone) || passes(&twice[..twice.len().min(1)]) {
            self.left_out.insert(first.test.clone(), LeftOut::Flaky);
        } else if let Some(cold) = twice.first().filter(|cold| cold.test == first.test && cold.verdict.is_failure()) {
            let warm = twice.get(1).filter(|warm| twice.len() == 2 && is_repeated(cold, std::slice::from_ref(warm)));
            match warm {
                Some(warm) => first_uses.add(&cold.lines, &warm.lines, self.runner.lines()),
                None if !first.test.name.is_empty() => {
                    first_uses.add(&cold.lines, &self.steady_lines(first)?, self.runner.lines())
                }
                None => {}
            }
            first.lines.extend(&cold.lines);
        }
        Ok(())
    }

    /// For a test that needs its class, or spoils its own second run: what it runs when its whole class has run before.
    fn steady_lines(&mut self, first: &TestRun) -> Result<Vec<u32>> {
        let whole = TestId::whole(&first.test.holder);
        let runs = self.run([&whole; 2], LineRecording::Coverage)?;
        let last = runs
            .into_iter()
            .rfind(|run| run.test == first.test)
            .filter(|last| is_repeated(first, std::slice::from_ref(last)));
        Ok(last.map_or(first.lines.clone(), |last| last.lines))
    }

    /// Gives the test's class the least with which the test ends as it first did, time after time.
    fn find_needs(&mut self, first: &TestRun) -> Result<bool> {
        let holder = &first.test.holder;
        if !self.examined.insert(holder.clone()) {
            return Ok(false);
        }
        let usual = self.project.pool.needs().get(holder).copied().unwrap_or_default();
        let mut ends_alike = |needs: Needs| {
            self.project.pool.needs().insert(holder.clone(), needs);
            Ok::<_, Error>(is_repeated(first, &self.run([&first.test], LineRecording::Nothing)?))
        };
        let remedies = REMEDIES.into_iter().map(|needs| Needs { more_time: usual.more_time, ..needs });
        for needs in remedies.filter(|needs| *needs != usual && needs.whole_class >= usual.whole_class) {
            // A test that ends either way by chance needs nothing.
            if ends_alike(needs)? && !ends_alike(usual)? && ends_alike(needs)? && ends_alike(needs)? {
                return Ok(true);
            }
        }
        ends_alike(usual).map(|_| false)
    }
}

/// A build sets no limit, so a test that ran out of time gets more. If it then ends, its class keeps the longer limit.
fn retry_slow_tests(tests: &mut [TestRun], project: &Project, runner: &mut Runner) -> Result<()> {
    let mut endless = BTreeSet::new();
    for run in tests.iter_mut().filter(|run| run.verdict == Verdict::TimedOut && !run.test.name.is_empty()) {
        let holder = run.test.holder.clone();
        if endless.len() == MOST_ENDLESS || endless.contains(&holder) {
            continue;
        }
        let usual = project.pool.needs().get(&holder).copied().unwrap_or_default();
        project.pool.needs().insert(holder.clone(), Needs { more_time: true, ..usual });
        let selections = vec![TestSelection { test: run.test.clone(), limits: project.full_limits() }];
        let plan = TestPlan { selections, record: LineRecording::Coverage, ..TestPlan::default() };
        let has_ended = |again: &TestRun| again.test == run.test && again.verdict == Verdict::Passed;
        match runner.run(&Build::default(), &plan)?.into_iter().find(has_ended) {
            Some(again) => *run = again,
            None => {
                project.pool.needs().insert(holder.clone(), usual);
                endless.insert(holder);
            }
        }
    }
    Ok(())
}

/// Whether `runs` have `first` with the same verdict, for the same reason.
fn is_repeated(first: &TestRun, runs: &[TestRun]) -> bool {
    runs.iter().any(|run| run.ends_as(first))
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
