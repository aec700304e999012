//! The one way to try a patch, whoever made it.
//!
//! [`Validator::compile`] takes a candidate in, and [`Validator::screen`] runs the tests likeliest to reject it.
//! Only [`Validator::confirm`], which runs the whole suite, can call it plausible.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use eapr_base::{Error, Result};
use serde::{Deserialize, Serialize};

use super::assembly::copies_of;
use super::jars::provider;
use super::java_file::{ChangedFile, JavaFile};
use super::patch::Patch;
use super::plan::{LineRecording, TestId, TestLimits, TestPlan, TestRun, TestSelection, Verdict};
use super::project::Project;
use super::runner::{Build, CompileError, Runner};
use super::spectrum::Spectrum;

/// A wrong patch often loops for ever. So a screening test may take only this many times what it took on the
/// buggy program, on top of these floors, and all of that times the [`Allowance`].
const HEADROOM: u64 = 10;
const PASSING_STEPS: u64 = 100_000;
const FAILING_STEPS: u64 = 1_000_000;
const MILLIS: u64 = 250;

/// How much more work than the buggy program a candidate may need.
#[derive(Clone, Copy)]
pub enum Allowance {
    OneEdit = 1,
    /// New code, which may use another algorithm.
    Rewrite = 50,
}

pub struct Validator<'a> {
    pub project: &'a Project,
    pub spectrum: &'a Spectrum,
    pub runner: Runner<'a>,
    pub counts: Counts,
    /// By test class: the most steps and milliseconds of any test that ended.
    longest: BTreeMap<&'a str, (u64, u64)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    pub candidates: usize,
    /// Those that were the same as an earlier one or as the bug, and were not tried.
    pub duplicates: usize,
    pub not_compiling: usize,
    /// Runs of javac.
    pub compilations: usize,
    pub test_runs: usize,
}

/// Why a patch is not plausible.
#[derive(Debug)]
pub enum Rejection {
    DoesNotCompile(Vec<CompileError>),
    /// It would take the place of this class: a test, or one that the tests take from elsewhere.
    ReplacesTest(String),
    Fails {
        test: TestId,
        reason: String,
    },
}

impl<'a> Validator<'a> {
    pub fn new(project: &'a Project, spectrum: &'a Spectrum) -> Self {
        let mut longest = BTreeMap::new();
        for run in spectrum.tests.iter().filter(|run| run.verdict != Verdict::TimedOut) {
            let (steps, millis) = longest.entry(&*run.test.holder).or_insert((0, 0));
            (*steps, *millis) = (run.steps.max(*steps), run.millis.max(*millis));
        }
        Self { project, spectrum, runner: project.runner(), counts: Counts::default(), longest }
    }

    /// Compiles and confirms a patch that needs no screening.
    pub fn validate(&mut self, patch: &Patch) -> Result<Result<(), Rejection>> {
        self.compile(patch)?.map_or_else(|rejection| Ok(Err(rejection)), |_| self.confirm(patch))
    }

    /// Counts a candidate, and compiles its changed files alone.
    pub fn compile(&mut self, patch: &Patch) -> Result<Result<Build, Rejection>> {
        let built = self.build(patch, &[])?;
        self.counts.add_candidate(!matches!(built, Err(Rejection::DoesNotCompile(_))));
        Ok(built)
    }

    /// Compiles the files that name a changed one too: they may hold a changed constant or signature.
    pub fn compile_with_users(&mut self, patch: &Patch) -> Result<Result<Build, Rejection>> {
        let names: Vec<_> = patch.files.iter().filter_map(|file| Path::new(&file.path).file_stem()?.to_str()).collect();
        let unchanged = self.project.files.iter().filter(|file| patch.files.iter().all(|new| new.path != file.path));
        self.build(patch, &Vec::from_iter(unchanged.filter(|file| names.iter().any(|name| file.text.contains(name)))))
    }

    /// Runs `tests`, which are the spectrum's, in their order and under tight limits.
    pub fn screen(
        &mut self,
        build: &Build,
        tests: impl IntoIterator<Item = &'a TestRun>,
        allowance: Allowance,
        stop_at_failure: bool,
    ) -> Result<Vec<TestRun>> {
        let selections = tests.into_iter().map(|before| self.select(before, allowance)).collect();
        self.run(build, &TestPlan { selections, stop_at_failure, ..TestPlan::default() })
    }

    /// The classes of the main source that the failing tests run, as they first meet them.
    pub fn classes_met(&mut self) -> Result<Vec<String>> {
        let selections = self.spectrum.failing().map(|before| self.select(before, Allowance::OneEdit)).collect();
        let plan = TestPlan { selections, record: LineRecording::Coverage, ..TestPlan::default() };
        let runs = self.runner.run(&Build::default(), &plan)?;
        Ok(self.runner.classes_in(&runs))
    }

    /// Whether the last of `tests`, which has just rejected a candidate, would reject the buggy program too though it
    /// passed in its suite: alone, or after the others. `buggy` is that program, built as the candidate was.
    pub fn is_false_alarm(&mut self, buggy: &Build, tests: &[&'a TestRun], allowance: Allowance) -> Result<bool> {
        let Some(&last) = tests.last().filter(|last| !last.verdict.is_failure()) else { return Ok(false) };
        let mut fails_in = |tests: &[&'a TestRun]| {
            let runs = self.screen(buggy, tests.iter().copied(), allowance, false)?;
            Ok::<_, Error>(runs.iter().any(|run| run.test == last.test && run.verdict.is_failure()))
        };
        Ok(fails_in(&[last])? || tests.len() > 1 && fails_in(tests)?)
    }

    /// Runs a test class that `build` adds. It is not the project's, so its runs are not counted.
    pub fn run_new_class(&mut self, build: &Build, class: &str) -> Result<Vec<TestRun>> {
        let limits = TestLimits { steps: FAILING_STEPS * Allowance::Rewrite as u64, ..self.project.full_limits() };
        let selections = vec![TestSelection { test: TestId::whole(class), limits }];
        self.runner.run(build, &TestPlan { selections, ..TestPlan::default() })
    }

    /// Every test must run and pass in a new JVM, but for any that now proves flaky on the buggy program. No deadline cuts this short.
    pub fn confirm(&mut self, patch: &Patch) -> Result<Result<(), Rejection>> {
        let deadline = self.runner.deadline.take();
        let confirmed = self.confirm_in_time(patch);
        self.runner.deadline = deadline;
        Ok(confirmed?.map(drop))
    }

    /// The same until the runner's deadline. It gives the tests for which that left no time.
    pub fn confirm_in_time(&mut self, patch: &Patch) -> Result<Result<Vec<TestId>, Rejection>> {
        self.compile_with_users(patch)?.map_or_else(|rejection| Ok(Err(rejection)), |build| self.run_suite(&build))
    }

    fn build(&mut self, patch: &Patch, users: &[&JavaFile]) -> Result<Result<Build, Rejection>> {
        let (java, others): (Vec<_>, Vec<_>) = patch.files.iter().partition(|file| file.path.ends_with(".java"));
        let Project { pool, resource_folders, .. } = self.project;
        let copies = |file: &&ChangedFile| {
            let bytes: Arc<[u8]> = file.text.as_bytes().into();
            copies_of(&file.path, &pool.prefix, resource_folders).into_iter().map(move |path| (path, bytes.clone()))
        };
        let files = others.iter().flat_map(copies).collect();
        let changed = java.iter().map(|file| (&*file.path, &*file.text));
        let sources: Vec<_> = changed.chain(users.iter().map(|file| (&*file.path, &*file.text))).collect();
        self.counts.compilations += 1;
        Ok(self.runner.compile_classes(&sources)?.map_err(Rejection::DoesNotCompile).and_then(|classes| match classes
            .iter()
            .find(|class| class.source.is_none_or(|source| source < java.len()) && self.replaces_test(&class.name))
        {
            Some(class) => Err(Rejection::ReplacesTest(class.name.clone())),
            None => Ok(Build { files, ..Build::of(classes) }),
        }))
    }

    /// Any file can declare any class, so a patch is judged by its classes and not by its paths.
    fn replaces_test(&self, class: &str) -> bool {
        let Project { files, .. } = self.project;
        let mut with_outer = [class].into_iter().chain(class.rmatch_indices('$').map(|(at, _)| &class[..at]));
        if let Some(file) = with_outer.find_map(|name| self.project.file_of(name)) {
            return files[file].is_test;
        }
        if self.project.classes_folder().join(class.replace('.', "/") + ".class").exists() {
            // It is generated, and the patch makes it again.
            return false;
        }
        // The tests compiled without this class, so one that names it meant another.
        let (package, simple) = class.rsplit_once('.').unwrap_or(("", class));
        let has_name = |text: &str| text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == simple);
        files.iter().any(|file| file.is_test && file.text.contains(package) && has_name(&file.text))
            || provider(self.project.libraries(), &(class.replace('.', "/") + ".class")).is_some()
    }

    pub(super) fn select(&self, before: &TestRun, allowance: Allowance) -> TestSelection {
        // A failing test may have stopped early, so it gets the room of the longest in its class.
        let (floor, (steps, millis)) = if before.verdict.is_failure() {
            (FAILING_STEPS, self.longest.get(&*before.test.holder).copied().unwrap_or_default())
        } else {
            (PASSING_STEPS, (before.steps, before.millis))
        };
        let room = |floor: u64, taken: u64| (floor + HEADROOM * taken).saturating_mul(allowance as u64);
        let millis = room(MILLIS, millis).min(self.project.full_limits().millis);
        TestSelection { test: before.test.clone(), limits: TestLimits { steps: room(floor, steps), millis } }
    }

    /// What [`Self::confirm_in_time`] does with a patch that is compiled with all that it affects.
    pub fn run_suite(&mut self, build: &Build) -> Result<Result<Vec<TestId>, Rejection>> {
        let Self { project, spectrum, .. } = *self;
        let mut left_out: BTreeSet<_> = spectrum.left_out().map(|(test, _)| test.clone()).collect();
        let mut is_reordered = true;
        loop {
            // The classes of the failing tests go first, as the likeliest to fail, unless another class is seen to mind.
            let mut selections = project.whole_suite();
            selections.retain(|selection| !left_out.contains(&selection.test));
            let in_first_order = selections.clone();
            selections.sort_by_cached_key(|class| {
                is_reordered && !spectrum.failing().any(|run| run.test.holder == class.test.holder)
            });
            let has_moved = selections.iter().zip(&in_first_order).any(|(now, first)| now.test != first.test);
            let skip = left_out.iter().map(|test| test.name.clone()).collect();
            let runs = self.run(
                build,
                &TestPlan { selections, stop_at_failure: true, skip, in_new_jvm: true, ..TestPlan::default() },
            )?;
            let Some(failed) = runs.iter().find(|run| run.verdict.is_failure()) else {
                // A patch must not pass by making a test skip itself.
                let unrun = not_passed(spectrum, &runs, &left_out);
                let is_skipped = |test: &&TestId| !self.runner.is_late() || runs.iter().any(|run| run.test == **test);
                return Ok(match unrun.iter().find(is_skipped) {
                    Some(test) => Err(Rejection::Fails { test: test.clone(), reason: "it no longer runs".into() }),
                    None => Ok(unrun),
                });
            };
            if has_moved
                && !self.runner.is_late()
                && !spectrum.failing().any(|run| run.test.holder == failed.test.holder)
            {
                is_reordered = false;
                continue;
            }
            if !(self.is_flaky(&failed.test)? && left_out.insert(failed.test.clone())) {
                return Ok(Err(Rejection::Fails { test: failed.test.clone(), reason: failed.reason() }));
            }
            project.unsteady(std::slice::from_ref(&failed.test));
        }
    }

    /// Whether the buggy program, which once passed `test`, now fails it by chance.
    fn is_flaky(&mut self, test: &TestId) -> Result<bool> {
        let (spectrum, mut up_to_it) = (self.spectrum, self.project.whole_suite());
        up_to_it.retain(|class| class.test.holder <= test.holder);
        let its_class = &up_to_it[up_to_it.len().saturating_sub(1)..];
        let mut fails_in = |classes: &[TestSelection]| {
            let plan = TestPlan { selections: classes.to_vec(), in_new_jvm: true, ..TestPlan::default() };
            let runs = self.run(&Build::default(), &plan)?;
            Ok::<_, Error>(runs.iter().any(|run| run.test == *test && run.verdict.is_failure()))
        };
        // One that always fails alone, and never in its place, only needs the classes before it.
        Ok(spectrum.tests.iter().any(|run| run.test == *test && run.verdict == Verdict::Passed)
            && fails_in(its_class)?
            && (!fails_in(its_class)? || fails_in(&up_to_it)?))
    }

    pub(super) fn run(&mut self, build: &Build, plan: &TestPlan) -> Result<Vec<TestRun>> {
        self.runner.run(build, plan).inspect(|runs| self.counts.test_runs += runs.len())
    }
}

fn not_passed(spectrum: &Spectrum, runs: &[TestRun], left_out: &BTreeSet<TestId>) -> Vec<TestId> {
    let passed: BTreeSet<_> = runs.iter().filter(|run| run.verdict == Verdict::Passed).map(|run| &run.test).collect();
    let expected = spectrum.tests.iter().map(|run| &run.test);
    let expected = expected.filter(|test| {
        !test.name.is_empty() && !left_out.contains(test) && !left_out.contains(&TestId::whole(&test.holder))
    });
    expected.filter(|test| !passed.contains(test)).cloned().collect()
}

impl Counts {
    pub fn add_candidate(&mut self, compiles: bool) {
        self.candidates += 1;
        self.not_compiling += usize::from(!compiles);
    }

    pub fn add(&mut self, more: &Self) {
        self.candidates += more.candidates;
        self.duplicates += more.duplicates;
        self.not_compiling += more.not_compiling;
        self.compilations += more.compilations;
        self.test_runs += more.test_runs;
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DoesNotCompile(errors) => write!(f, "it does not compile: {}", errors[0]),
            Self::ReplacesTest(class) => write!(f, "it replaces {class}, which is a test or is used by one"),
            Self::Fails { test, reason } => write!(f, "{test} fails: {reason}"),
        }
    }
}
