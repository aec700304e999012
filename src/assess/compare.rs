//! Running each test before and after some patches of the same members.
//!
//! It goes a test at a time and keeps only distances, so memory does not grow with the suite.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use rayon::prelude::*;

use super::distance::{Step, distance, nearer};
use super::generate::Generated;
use super::paths::{NEW_LINE, Patched, Traced, Tracer};
use super::rule::{ComparedTest, Label, label};
use super::{Assessment, Settings};
use crate::error::Result;
use crate::jvm::{Build, Limits, Runner, Selection, TestRun, Verdict};

/// Fewer tests than this are not worth a second JVM.
const TESTS_A_JVM: usize = 32;
/// An endless test is stopped after this many calls and loop rounds for each step that its path may hold.
const WORK_A_STEP: u64 = 2;

pub struct Comparison<'a> {
    pub tracer: &'a Tracer<'a>,
    pub patches: &'a [Patched],
    pub settings: &'a Settings,
    pub spent: &'a Spent,
}

/// What the runs of patched programs have cost, and the distances to them.
#[derive(Default)]
pub struct Spent {
    pub steps: AtomicU64,
    pub recording_micros: AtomicU64,
    pub comparing_micros: AtomicU64,
}

/// One test under every patch.
struct Row {
    test: String,
    is_stable: bool,
    /// By patch.
    compared: Vec<ComparedTest>,
    failures: Vec<Option<String>>,
}

struct Subject<'a> {
    selection: Selection,
    /// What it may spend on a patched program.
    patched_limits: Limits,
    build: &'a Build,
    label: Label,
    code: Option<&'a str>,
}

impl Comparison<'_> {
    pub fn run(&self, originals: &[&TestRun], generated: &[Generated]) -> Result<Vec<Assessment>> {
        let project = self.tracer.project;
        let method_paths: Vec<_> = generated.iter().map(|test| self.tracer.method_path(&test.path)).collect();
        let share = originals.len().div_ceil(self.settings.jobs).max(TESTS_A_JVM);
        let of_share = |originals: &[&TestRun]| self.originals(originals, &method_paths);
        let shares: Vec<_> = if originals.len() <= share {
            vec![of_share(originals)?]
        } else {
            originals.par_chunks(share).map(of_share).collect::<Result<_>>()?
        };
        let (rows, nearest): (Vec<_>, Vec<_>) = shares.into_iter().unzip();
        let mut rows: Vec<Row> = rows.into_iter().flatten().collect();

        let mut runner = project.runner();
        for (index, test) in generated.iter().enumerate() {
            let least = |label: Label| nearest.iter().filter_map(|share| share[index][label as usize]).reduce(f64::min);
            let Some(label) = label(least(Label::Passing), least(Label::Failing).unwrap_or(1.0)) else { continue };
            let subject = Subject {
                selection: Selection { test: test.test.clone(), limits: test.limits },
                patched_limits: Limits { steps: test.limits.steps, ..project.full_limits() },
                build: &test.build,
                label,
                code: Some(&test.code),
            };
            rows.push(self.row(&mut runner, &subject, &test.path, false)?);
        }
        Ok((0..self.patches.len()).map(|patch| assessment(&rows, patch)).collect())
    }

    /// Also gives each generated test's least distance to these tests, by their label.
    fn originals(&self, originals: &[&TestRun], method_paths: &[Vec<Step>]) -> Result<(Vec<Row>, Vec<Nearest>)> {
        let (mut runner, full, no_tests) =
            (self.tracer.project.runner(), self.tracer.project.full_limits(), Build::default());
        let (mut rows, mut nearest) = (Vec::new(), vec![[None; 2]; method_paths.len()]);
        for original in originals {
            let label = if original.verdict.is_failure() { Label::Failing } else { Label::Passing };
            let enough = Limits { steps: WORK_A_STEP * u64::from(self.settings.max_steps), ..full };
            let limits = if original.verdict == Verdict::TimedOut { enough } else { full };
            let selection = Selection { test: original.test.clone(), limits };
            let subject = Subject { selection, patched_limits: full, build: &no_tests, label, code: None };
            let Some(before) = self.tracer.trace_alone(&mut runner, &subject.selection, &no_tests, None)? else {
                continue;
            };
            // A test that needs another to run first says nothing when it is alone.
            if label == Label::Passing && before.run.verdict.is_failure() {
                continue;
            }
            let method_path = self.tracer.method_path(&before.path);
            for (nearest, generated) in nearest.iter_mut().zip(method_paths) {
                let least = &mut nearest[label as usize];
                *least = Some(nearer(least.unwrap_or(1.0), generated, &method_path));
            }
            rows.push(self.row(&mut runner, &subject, &before.path, true)?);
        }
        Ok((rows, nearest))
    }

    fn row(&self, runner: &mut Runner, subject: &Subject, before: &[Step], must_pass: bool) -> Result<Row> {
        let Subject { selection, build, label, .. } = subject;
        let mut row =
            Row { test: selection.test.to_string(), is_stable: true, compared: Vec::new(), failures: Vec::new() };
        let on_patch = Selection { test: selection.test.clone(), limits: subject.patched_limits };
        for patched in self.patches {
            let after = timed(&self.spent.recording_micros, || {
                self.tracer.trace_alone(runner, &on_patch, build, Some(patched))
            })?;
            row.failures.push(failure(&row.test, after.as_ref()).filter(|_| must_pass));
            let after = after.map(|after| after.path).unwrap_or_default();
            self.spent.steps.fetch_add(after.len() as u64, Ordering::Relaxed);
            row.compared.push(ComparedTest {
                test: row.test.clone(),
                label: *label,
                distance: timed(&self.spent.comparing_micros, || distance(before, &after)),
                steps_before: before.len(),
                steps_after: after.len(),
                diverges: diverges(before, &after, self.tracer, patched),
                generated: subject.code.map(str::to_owned),
            });
        }
        // A test with random input would blame the patch. The project's failing tests are too few to leave out.
        if (*label == Label::Passing || !must_pass) && row.compared.iter().any(|compared| compared.distance > 0.0) {
            row.is_stable =
                self.tracer.trace_alone(runner, selection, build, None)?.is_some_and(|again| again.path == before);
        }
        Ok(row)
    }
}

/// By [`Label`].
type Nearest = [Option<f64>; 2];

fn timed<T>(micros: &AtomicU64, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    micros.fetch_add(start.elapsed().as_micros() as u64, Ordering::Relaxed);
    result
}

fn failure(test: &str, after: Option<&Traced>) -> Option<String> {
    match after {
        Some(after) => after.run.verdict.is_failure().then(|| format!("{test} fails with it: {}", after.run.reason())),
        None => Some(format!("{test} no longer runs")),
    }
}

fn diverges(before: &[Step], after: &[Step], tracer: &Tracer, patched: &Patched) -> bool {
    let kept = tracer.kept_steps(patched);
    let is_kept = |step: &&Step| kept.get(**step as usize) == Some(&true);
    !before.iter().filter(is_kept).eq(after.iter().filter(|&&step| step != NEW_LINE))
}

fn assessment(rows: &[Row], patch: usize) -> Assessment {
    let counts = |row: &&Row| row.is_stable || row.compared[patch].distance == 0.0;
    let (stable, unstable): (Vec<_>, Vec<_>) = rows.iter().partition(counts);
    Assessment::of(
        stable.iter().map(|row| row.compared[patch].clone()).collect(),
        unstable.iter().map(|row| row.test.clone()).collect(),
        stable.iter().find_map(|row| row.failures[patch].clone()),
    )
}
