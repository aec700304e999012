//! Trying the switches one at a time, within limits that no clock decides.

use std::collections::{BTreeMap, BTreeSet};

use eapr_base::{Error, Result};
use eapr_tables::{AngelicSwitch, Probe, SwitchKind};

use super::failing::FailingTests;
use super::switches::{Switch, SwitchedProgram};
use crate::plan::{LineRecording, TestId, TestLimits, TestPlan, TestRun, TestSelection, Verdict};
use crate::project::Project;

const MOST_TRIALS: usize = 1000;
/// For all the trials of the failing tests.
const SEARCH_STEPS: u64 = 50_000_000;
/// A slow test still gets this many trials, within a larger sum.
const FEWEST_TRIALS: usize = 50;
const FEWEST_TRIALS_STEPS: u64 = 10 * SEARCH_STEPS;
/// For each run of passing tests' classes, and for all the trials of those tests.
const PASSING_STEPS: u64 = 12_000_000;
/// What a trial is charged if it waits in vain, or takes its JVM with it.
const MISHAP_STEPS: u64 = 5_000_000;
/// A switch often makes a loop endless. So a trial may take only this many times a test's usual steps, on top of a floor.
const HEADROOM: u64 = 5;
const FLOOR_STEPS: u64 = 200_000;
const FLOOR_MILLIS: u64 = 1000;
/// After this many trials, the program must still fail as it did with no switch on.
const TRIALS_BETWEEN_CHECKS: usize = 100;
/// Of each of conditions, deletions and values, this many angelic switches face the passing tests.
const MOST_FACING: usize = 10;
const MOST_RELATED_CLASSES: usize = 3;

pub struct Search<'a> {
    project: &'a Project,
    program: SwitchedProgram<'a>,
    /// With no switch on, and the quickest first. Their lines are switches, as are those of `passing`.
    failing: Vec<TestRun>,
    passing: Vec<TestRun>,
    /// For each switch, the places in `passing` of the tests that it would change.
    affected: BTreeMap<u32, Vec<usize>>,
    spent: u64,
}

impl<'a> Search<'a> {
    pub fn run(project: &'a Project, first: &FailingTests, mut program: SwitchedProgram<'a>) -> Result<Probe> {
        let mut failing = Vec::new();
        for run in &first.runs {
            let plan = TestPlan { record: LineRecording::Reports, ..plan([run]) };
            let again = program.run(None, &plan)?.into_iter().find(|again| again.verdict.is_failure());
            // What does not end has no usual number of steps.
            failing.extend(again.map(|it| TestRun { steps: if has_ended(run) { it.steps } else { 0 }, ..it }));
        }
        if failing.is_empty() {
            return Err(Error::new("the failing tests pass once the program's classes are initialised beforehand")
                .help("a fault in the order of initialisation cannot be probed; go on without the probe"));
        }
        failing.sort_by_key(|run| run.steps);
        let mut search = Self { project, program, failing, passing: Vec::new(), affected: BTreeMap::new(), spent: 0 };
        let own_classes = BTreeSet::from_iter(first.runs.iter().map(|run| run.test.holder.clone()));
        search.run_passing(own_classes.iter())?;

        let switches = search.switches();
        let mut probe = Probe {
            failing_tests: search.failing.len(),
            failing_steps: first.runs.iter().map(|run| run.steps).sum(),
            fails_by_null: first.fail_by_null(project),
            lines: first.lines.len(),
            switches: switches.len(),
            ..Probe::default()
        };
        let angelic = search.try_each(switches, &mut probe)?;
        search.run_passing(search.related_classes(&angelic, &own_classes).iter())?;
        probe.passing_tests = search.passing.len();
        probe.angelic = search.face_passing_tests(angelic)?;
        Ok(probe)
    }

    fn run_passing<'c>(&mut self, classes: impl Iterator<Item = &'c String>) -> Result<()> {
        let limits = TestLimits { steps: PASSING_STEPS / 5, millis: FLOOR_MILLIS };
        let plan = TestPlan {
            selections: classes.map(|class| TestSelection { test: TestId::whole(class), limits }).collect(),
            record: LineRecording::Reports,
            skip: self.failing.iter().map(|run| run.test.name.clone()).collect(),
            all_steps: Some(PASSING_STEPS),
            ..TestPlan::default()
        };
        for run in self.program.run(None, &plan)?.into_iter().filter(|run| run.verdict == Verdict::Passed) {
            for switch in run.lines.iter().filter_map(|&line| self.program.switch(line)) {
                self.affected.entry(switch.number).or_default().push(self.passing.len());
            }
            self.passing.push(run);
        }
        Ok(())
    }

    fn affected_by(&self, switch: &Switch) -> &[usize] {
        self.affected.get(&switch.number).map_or(&[], Vec::as_slice)
    }

    /// Those that would change every failing test. The likeliest is the one that would change the fewest others.
    fn switches(&self) -> Vec<Switch> {
        let of_run = |run: &TestRun| BTreeSet::from_iter(run.lines.iter().copied());
        let common = self.failing.iter().map(of_run).reduce(|all, own| &all & &own).unwrap_or_default();
        let mut switches: Vec<_> = common.into_iter().filter_map(|line| self.program.switch(line)).collect();
        let met = self.failing.iter().flat_map(|run| &run.lines).filter_map(|&line| self.program.switch(line));
        let met = BTreeSet::from_iter(met.map(|switch| switch.number));
        // To invert a condition that always goes one way is to force it. Those two switches come just before.
        switches.retain(|it| it.kind != SwitchKind::Invert || met.range(it.number - 2..it.number).count() == 2);
        switches.sort_by_key(|it| (it.kind == SwitchKind::Value, self.affected_by(it).len(), it.kind, it.number));
        switches
    }

    /// Gives the angelic ones.
    fn try_each(&mut self, switches: Vec<Switch>, probe: &mut Probe) -> Result<Vec<Switch>> {
        let (all, mut angelic) = (plan(&self.failing), Vec::new());
        for switch in switches.into_iter().take(MOST_TRIALS) {
            if self.spent > SEARCH_STEPS && (probe.tried >= FEWEST_TRIALS || self.spent > FEWEST_TRIALS_STEPS) {
                break;
            }
            probe.tried += 1;
            let mut mended = self.passes(&switch, &all)?;
            if mended == self.failing.len() || probe.tried.is_multiple_of(TRIALS_BETWEEN_CHECKS) {
                self.reload_if_spoilt()?;
            }
            if mended == self.failing.len() {
                mended = self.passes(&switch, &all)?;
            }
            probe.partial += usize::from((1..self.failing.len()).contains(&mended));
            angelic.extend((mended == self.failing.len()).then_some(switch));
        }
        Ok(angelic)
    }

    /// How many of the tests pass before one fails.
    fn passes(&mut self, switch: &Switch, plan: &TestPlan) -> Result<usize> {
        let runs = self.program.run(Some(switch.number), plan)?;
        for (run, selection) in runs.iter().zip(&plan.selections) {
            let is_mishap = !has_ended(run) && run.steps < selection.limits.steps;
            self.spent += if is_mishap { MISHAP_STEPS } else { run.steps };
        }
        Ok(runs.iter().take_while(|run| run.verdict == Verdict::Passed).count())
    }

    /// Some state is beyond what the JVM can put back.
    fn reload_if_spoilt(&mut self) -> Result<()> {
        let outcome = |run: &TestRun| (run.verdict, run.thrown.as_ref().map(|thrown| thrown.class.clone()));
        let runs = self.program.run(None, &plan(&self.failing[..1]))?;
        self.spent += runs.iter().map(|run| run.steps).sum::<u64>();
        if runs.first().map(outcome) != Some(outcome(&self.failing[0])) {
            self.program.reload();
            self.spent += MISHAP_STEPS;
        }
        Ok(())
    }

    /// The test classes that are named after a class with an angelic switch.
    fn related_classes(&self, angelic: &[Switch], known: &BTreeSet<String>) -> Vec<String> {
        let simple =
            |class: &str| class.split('$').next().and_then(|it| it.rsplit('.').next()).unwrap_or_default().to_owned();
        let tested =
            |test: &str| simple(test).replace("Tests", "").replace("Test", "").split('_').next().map(str::to_owned);
        let (suite, mut related) = (self.project.whole_suite(), Vec::new());
        for name in angelic.iter().map(|switch| simple(&switch.line.class)) {
            let holders = suite.iter().map(|class| &class.test.holder);
            let new = holders
                .filter(|it| tested(it).as_ref() == Some(&name) && !known.contains(*it) && !related.contains(*it));
            related.extend(Vec::from_iter(new.cloned()));
        }
        related.truncate(MOST_RELATED_CLASSES);
        related
    }

    fn face_passing_tests(&mut self, mut angelic: Vec<Switch>) -> Result<Vec<AngelicSwitch>> {
        angelic.sort_by_key(|switch| self.affected_by(switch).len());
        let (mut faced, mut all) = (BTreeMap::new(), Vec::new());
        self.spent = 0;
        for switch in angelic {
            let tests = plan(self.affected_by(&switch).iter().map(|&place| &self.passing[place]));
            let (affected, count) = (
                tests.selections.len(),
                faced.entry((switch.kind.is_condition(), switch.kind.is_deletion())).or_insert(0),
            );
            *count += usize::from(affected > 0);
            let may_run = *count <= MOST_FACING && self.spent < 2 * PASSING_STEPS;
            let survives = if affected == 0 {
                Some(true)
            } else {
                may_run.then(|| self.survives(&switch, tests.clone())).transpose()?
            };
            let is_separable = match survives {
                Some(false) if switch.kind.is_condition() => self.is_separable(&switch, tests)?,
                _ => None,
            };
            let Switch { kind, line, .. } = switch;
            let file =
                self.project.file_of(&line.class).map(|file| self.project.files[file].path.clone()).unwrap_or_default();
            all.push(AngelicSwitch {
                kind,
                class: line.class,
                file,
                line: line.number,
                affected,
                survives,
                is_separable,
            });
        }
        all.sort_by_key(|switch| switch.survives != Some(true));
        Ok(all)
    }

    fn survives(&mut self, switch: &Switch, mut tests: TestPlan) -> Result<bool> {
        loop {
            let passed = self.passes(switch, &tests)?;
            if passed >= tests.selections.len() {
                return Ok(true);
            }
            // A test that needs the others of its class fails with no switch on, too.
            let control = TestPlan {
                selections: Vec::from_iter(tests.selections.drain(..=passed).next_back()),
                ..TestPlan::default()
            };
            if self.program.run(None, &control)?.iter().all(|run| run.verdict == Verdict::Passed) {
                return Ok(false);
            }
        }
    }

    fn is_separable(&mut self, condition: &Switch, passing: TestPlan) -> Result<Option<bool>> {
        self.spent += passing.selections.iter().map(|it| (it.limits.steps - FLOOR_STEPS) / HEADROOM).sum::<u64>();
        let [failing, passing] = [plan(&self.failing), passing].map(|plan| TestPlan { stop_at_failure: false, ..plan });
        let seen = self.program.watch(condition, failing)?.zip(self.program.watch(condition, passing)?);
        Ok(seen.map(|(failing, passing)| {
            failing
                .iter()
                .any(|(variable, values)| passing.get(variable).is_some_and(|others| values.is_disjoint(others)))
        }))
    }
}

fn has_ended(run: &TestRun) -> bool {
    let has_no_memory = run.thrown.as_ref().is_some_and(|thrown| thrown.class == "java.lang.OutOfMemoryError");
    !matches!(run.verdict, Verdict::TimedOut | Verdict::Exited) && !has_no_memory
}

/// These tests again, until one fails.
fn plan<'r>(runs: impl IntoIterator<Item = &'r TestRun>) -> TestPlan {
    let select = |run: &TestRun| {
        let steps = FLOOR_STEPS + HEADROOM * if has_ended(run) { run.steps } else { FLOOR_STEPS };
        TestSelection {
            test: run.test.clone(),
            limits: TestLimits { steps, millis: FLOOR_MILLIS + 2 * HEADROOM * run.millis },
        }
    };
    TestPlan { selections: runs.into_iter().map(select).collect(), stop_at_failure: true, ..TestPlan::default() }
}
