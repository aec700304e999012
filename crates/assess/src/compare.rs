//! Running each test before and after some patches of the same members.
//!
//! The method runs each test alone, but loading a large program costs more than most of its tests. Of the
//! passing tests only the most changed one counts, so they are screened in batches and that one is run alone.
//! Only distances are kept, so memory does not grow with the suite.

use std::collections::BTreeMap;
use std::slice;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use eapr_base::{Result, map_in_order};
use eapr_jvm::{Build, Runner, TestLimits, TestRun, TestSelection, Verdict};

use super::distance::{Step, distance, nearer};
use super::generate::Generated;
use super::paths::{NEW_LINE, PatchedBuild, TracedRun, Tracer};
use super::rule::{ComparedTest, Ending, Label, PathSummary, label};
use super::settings::Settings;
use super::verdict::Evidence;

const BATCH_TESTS: usize = 256;
const BATCH_STEPS: u64 = 16_000_000;
/// An endless test is stopped after this many calls and loop rounds for each step that its path may hold.
const WORK_A_STEP: u64 = 2;

static NO_TESTS: Build = Build { classes: BTreeMap::new(), files: BTreeMap::new(), suite: 0, copy: None };

pub struct Comparison<'a> {
    pub tracer: &'a Tracer<'a>,
    pub patches: &'a [PatchedBuild],
    pub settings: &'a Settings,
    pub spent: &'a PatchRuns,
}

/// What the runs of patched programs have cost, and the distances to them.
#[derive(Default)]
pub struct PatchRuns {
    pub steps: AtomicU64,
    pub recording_micros: AtomicU64,
    pub comparing_micros: AtomicU64,
}

/// One test under one patch.
#[derive(Clone)]
struct PatchedRun {
    compared: ComparedTest,
    is_stable: bool,
    /// The test, while it has run only in a batch.
    to_confirm: Option<TestSelection>,
}

struct Screened {
    /// By test, then by patch.
    rows: Vec<Vec<PatchedRun>>,
    /// By generated test.
    nearest: Vec<Option<f64>>,
}

struct ComparableTest<'a> {
    selection: TestSelection,
    /// What it may spend on a patched program.
    patched_limits: TestLimits,
    build: &'a Build,
    label: Label,
    generated: Option<&'a Generated>,
}

impl Comparison<'_> {
    pub fn run(&self, originals: &[&TestRun], generated: &[Generated]) -> Result<Vec<Evidence>> {
        let method_paths: Vec<_> = generated.iter().map(|test| self.tracer.method_path(&test.path)).collect();
        let (failing, passing): (Vec<&TestRun>, Vec<_>) = originals.iter().partition(|run| run.verdict.is_failure());
        let batches = batches(&passing, self.settings.max_steps);
        let screened = map_in_order(&batches, self.settings.jobs, |_, batch| self.screen(batch, &method_paths))?;

        let mut runner = self.tracer.project.runner();
        let mut evidence: Vec<Vec<PatchedRun>> = vec![Vec::new(); self.patches.len()];
        let mut add = |row: Vec<PatchedRun>| evidence.iter_mut().zip(row).for_each(|(all, one)| all.push(one));
        let mut to_failing = Nearest::to(&method_paths);
        for original in failing {
            let subject = self.original(original);
            if let Some(before) = self.before(&mut runner, &subject)? {
                to_failing.meet(&self.tracer.method_path(&before));
                add(self.alone(&mut runner, &subject, &before, self.patches)?);
            }
        }
        let to_passing = |test: usize| screened.iter().filter_map(|batch| batch.nearest[test]).reduce(f64::min);
        let labels: Vec<_> =
            (0..generated.len()).map(|test| label(to_passing(test), to_failing.least[test].unwrap_or(1.0))).collect();
        screened.into_iter().flat_map(|batch| batch.rows).for_each(&mut add);
        for (test, label) in generated.iter().zip(labels) {
            add(self.alone(&mut runner, &self.generated(test, label), &test.path, self.patches)?);
        }
        let judged = |(patched, mut evidence): (&PatchedBuild, Vec<PatchedRun>)| {
            self.confirm(&mut runner, patched, &mut evidence)?;
            Ok(summed_up(evidence))
        };
        self.patches.iter().zip(evidence).map(judged).collect()
    }

    /// Runs passing tests in one class loader for each program.
    fn screen(&self, batch: &[&TestRun], method_paths: &[Vec<Step>]) -> Result<Screened> {
        let mut runner = self.tracer.project.runner();
        let subjects: Vec<_> = batch.iter().map(|original| self.original(original)).collect();
        let selections: Vec<_> = subjects.iter().map(|subject| subject.selection.clone()).collect();
        let mut trace = |patched| self.tracer.trace_each(&mut runner, &selections, &NO_TESTS, patched);
        // A test that needs another to run first says nothing without it.
        let befores: Vec<_> =
            trace(None)?.into_iter().map(|before| before.filter(|before| !before.run.verdict.is_failure())).collect();
        let mut nearest = Nearest::to(method_paths);
        befores.iter().flatten().for_each(|before| nearest.meet(&self.tracer.method_path(&before.path)));
        let mut rows = vec![Vec::new(); batch.len()];
        for patched in self.patches {
            let afters = timed(&self.spent.recording_micros, || trace(Some(patched)))?;
            for (index, after) in afters.into_iter().enumerate() {
                let Some(before) = &befores[index] else { continue };
                let measured = self.measure(&subjects[index], &before.path, after, patched);
                rows[index].push(PatchedRun { to_confirm: Some(selections[index].clone()), ..measured });
            }
        }
        Ok(Screened { rows, nearest: nearest.least })
    }

    /// Runs alone each screened test that would decide the verdict, until the one that does has been.
    fn confirm(&self, runner: &mut Runner, patched: &PatchedBuild, evidence: &mut Vec<PatchedRun>) -> Result<()> {
        while let Some(index) = decisive(evidence) {
            let Some(selection) = evidence[index].to_confirm.take() else { break };
            let subject = self.subject(selection, Label::Passing);
            match self.before(runner, &subject)? {
                Some(before) => {
                    evidence[index] = self.alone(runner, &subject, &before, slice::from_ref(patched))?.remove(0);
                }
                None => _ = evidence.remove(index),
            }
        }
        Ok(())
    }

    /// One of the project's tests alone on the buggy program, unless it cannot run so.
    fn before(&self, runner: &mut Runner, subject: &ComparableTest) -> Result<Option<Vec<Step>>> {
        let before = self.tracer.trace_alone(runner, &subject.selection, subject.build, None)?;
        let is_usable = |before: &TracedRun| subject.label == Label::Failing || !before.run.verdict.is_failure();
        Ok(before.filter(is_usable).map(|before| before.path))
    }

    /// One test in a class loader of its own, under each of `patches`.
    fn alone(
        &self,
        runner: &mut Runner,
        subject: &ComparableTest,
        before: &[Step],
        patches: &[PatchedBuild],
    ) -> Result<Vec<PatchedRun>> {
        let ComparableTest { selection, build, .. } = subject;
        let on_patch = TestSelection { test: selection.test.clone(), limits: subject.patched_limits };
        let mut row = Vec::new();
        for patched in patches {
            let trace = || self.tracer.trace_alone(runner, &on_patch, build, Some(patched));
            row.push(self.measure(subject, before, timed(&self.spent.recording_micros, trace)?, patched));
        }
        // A test with random input would blame the patch. The project's failing tests are too few to leave out.
        let may_go = subject.label == Label::Passing || subject.generated.is_some();
        if may_go && row.iter().any(|measured| measured.compared.distance > 0.0) {
            let repeats = self.tracer.trace_alone(runner, selection, build, None)?.is_some_and(|it| it.path == before);
            row.iter_mut().for_each(|measured| measured.is_stable &= repeats || measured.compared.distance == 0.0);
        }
        Ok(row)
    }

    fn measure(
        &self,
        subject: &ComparableTest,
        before: &[Step],
        after: Option<TracedRun>,
        patched: &PatchedBuild,
    ) -> PatchedRun {
        let test = subject.selection.test.to_string();
        // The patch passed the whole suite, so a test that now fails has met the tracing, or misses the others.
        let is_stable =
            subject.generated.is_some() || after.as_ref().is_some_and(|after| !after.run.verdict.is_failure());
        let endings = subject.generated.zip(after.as_ref()).map(|(test, after)| [test.ending, Ending::of(&after.run)]);
        let after = after.map(|after| after.path).unwrap_or_default();
        self.spent.steps.fetch_add(after.len() as u64, Ordering::Relaxed);
        let compared = ComparedTest {
            test,
            label: subject.label,
            distance: timed(&self.spent.comparing_micros, || distance(before, &after)),
            steps_before: before.len(),
            steps_after: after.len(),
            diverges: diverges(before, &after, self.tracer, patched),
            generated: subject.generated.map(|test| test.code.clone()),
            endings,
        };
        PatchedRun { compared, is_stable, to_confirm: None }
    }

    fn original(&self, run: &TestRun) -> ComparableTest<'static> {
        let mut limits = self.tracer.project.full_limits();
        if run.verdict == Verdict::TimedOut {
            limits.steps = WORK_A_STEP * u64::from(self.settings.max_steps);
        }
        let label = if run.verdict.is_failure() { Label::Failing } else { Label::Passing };
        self.subject(TestSelection { test: run.test.clone(), limits }, label)
    }

    fn generated<'a>(&self, test: &'a Generated, label: Label) -> ComparableTest<'a> {
        let mut subject = self.subject(TestSelection { test: test.test.clone(), limits: test.limits }, label);
        subject.patched_limits.steps = test.limits.steps;
        ComparableTest { build: &test.build, generated: Some(test), ..subject }
    }

    fn subject(&self, selection: TestSelection, label: Label) -> ComparableTest<'static> {
        ComparableTest {
            selection,
            patched_limits: self.tracer.project.full_limits(),
            build: &NO_TESTS,
            label,
            generated: None,
        }
    }
}

/// Each generated test's least distance to the paths that it has met.
struct Nearest<'a> {
    generated: &'a [Vec<Step>],
    least: Vec<Option<f64>>,
}

impl<'a> Nearest<'a> {
    fn to(generated: &'a [Vec<Step>]) -> Self {
        Self { generated, least: vec![None; generated.len()] }
    }

    fn meet(&mut self, path: &[Step]) {
        for (least, generated) in self.least.iter_mut().zip(self.generated) {
            *least = Some(nearer(least.unwrap_or(1.0), generated, path));
        }
    }
}

/// Runs of tests whose paths are likely to fit in memory together.
fn batches<'a>(tests: &[&'a TestRun], max_steps: u32) -> Vec<Vec<&'a TestRun>> {
    let mut batches: Vec<Vec<&TestRun>> = Vec::new();
    let steps = |batch: &[&TestRun]| batch.iter().map(|run| run.steps.min(max_steps.into())).sum::<u64>();
    for &test in tests {
        match batches.last_mut() {
            Some(batch) if batch.len() < BATCH_TESTS && steps(batch) < BATCH_STEPS => batch.push(test),
            _ => batches.push(vec![test]),
        }
    }
    batches
}

/// The first of the project's passing tests that the patch changes most.
fn decisive(evidence: &[PatchedRun]) -> Option<usize> {
    let stable = || evidence.iter().enumerate().filter(|(_, measured)| measured.is_stable);
    let changed = stable().filter(|(_, PatchedRun { compared, .. })| {
        compared.label == Label::Passing && compared.generated.is_none() && compared.distance > 0.0
    });
    let most_changed = changed.min_by(|(_, a), (_, b)| b.compared.distance.total_cmp(&a.compared.distance));
    most_changed.map(|(index, _)| index)
}

fn timed<T>(micros: &AtomicU64, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    micros.fetch_add(start.elapsed().as_micros() as u64, Ordering::Relaxed);
    result
}

fn diverges(before: &[Step], after: &[Step], tracer: &Tracer, patched: &PatchedBuild) -> bool {
    let kept = tracer.kept_steps(patched);
    let is_kept = |step: &&Step| kept.get(**step as usize) == Some(&true);
    !before.iter().filter(is_kept).eq(after.iter().filter(|&&step| step != NEW_LINE))
}

fn summed_up(evidence: Vec<PatchedRun>) -> Evidence {
    let (stable, unstable): (Vec<_>, Vec<_>) = evidence.into_iter().partition(|measured| measured.is_stable);
    let mut tests = Vec::from_iter(stable.into_iter().map(|measured| measured.compared));
    tests.retain(|test| test.label != Label::Unknown || test.crashes_anew());
    let unstable = unstable.into_iter().map(|measured| measured.compared.test).collect();
    Evidence { chance: None, paths: PathSummary::of(&tests), tests, unstable }
}
