//! Compiling in one JVM, and testing in others, each of which is replaced whenever a test spoils it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use eapr_base::{Error, Result};
use eapr_tables::Frame;
use serde::{Deserialize, Serialize};

use super::batch::Batch;
use super::copies::{ChosenCopy, Copies};
use super::launch::TestSuite;
use super::plan::{Line, LineRecording, TestId, TestPlan, TestRun, TestSelection, Thrown, Verdict};
use super::pool::{JavacRun, JvmPool, Tester, Worker};
use super::process::{JvmEvent, JvmProcess};
use super::wire::{Reply, Request, garbled, reply, request};

/// The JVM keeps its own limits. This much silence beyond them means that it is frozen.
const PATIENCE: Duration = Duration::from_secs(300);

/// What altered source may use of the runner, which is not on a project's classpath.
const SIGNATURES: [(&str, &str); 2] = [
    ("eapr$/Candidates.java", "package eapr.runner; public class Candidates { public static int number; }"),
    (
        "eapr$/Values.java",
        "package eapr.runner; public class Values {
            public static native StringBuffer begin(); public static native void end(StringBuffer row); }",
    ),
];

/// Classes that take the place of the project's own, or add to them. The default changes nothing.
#[derive(Clone, Debug, Default)]
pub struct Build {
    pub classes: BTreeMap<String, Arc<[u8]>>,
    /// Other files, by their paths from the top of the build.
    pub files: BTreeMap<String, Arc<[u8]>>,
    /// For a test class that it adds, the suite that can see what it was compiled with.
    pub suite: usize,
    /// Takes the place of `classes`.
    pub copy: Option<ChosenCopy>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CompileError {
    /// Empty if javac named no file.
    pub path: String,
    pub line: u32,
    pub message: String,
}

#[derive(Serialize, Deserialize)]
pub struct CompiledClass {
    pub name: String,
    /// An index into the sources that were given. `None` if a processor wrote its source.
    pub source: Option<usize>,
    pub bytes: Arc<[u8]>,
}

/// What one run of javac gives.
#[derive(Default, Serialize, Deserialize)]
pub struct JavacOutput {
    pub classes: Vec<CompiledClass>,
    /// What processors wrote beside them.
    pub resources: Vec<(String, Vec<u8>)>,
}

pub type Compiled<T> = Result<T, Vec<CompileError>>;

impl Build {
    /// The program with the candidate of this number on. With none, it behaves as the buggy one.
    pub fn of_copy(copies: &Arc<Copies>, number: Option<usize>) -> Self {
        let chosen = ChosenCopy { copies: copies.clone(), number };
        Self { copy: Some(chosen), ..Self::default() }
    }

    pub(super) fn of(classes: Vec<CompiledClass>) -> Self {
        Self { classes: classes.into_iter().map(|class| (class.name, class.bytes)).collect(), ..Self::default() }
    }
}

impl std::fmt::Display for CompileError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if !self.path.is_empty() {
            write!(f, "{}:{}: ", self.path, self.line)?;
        }
        f.write_str(&self.message.split_whitespace().collect::<Vec<_>>().join(" "))
    }
}

/// JVMs that are lent by a project to one thread.
pub struct Runner<'a> {
    pool: &'a JvmPool,
    worker: Worker,
    /// When to abandon a run.
    pub deadline: Option<Instant>,
    /// Whether the deadline ends a compilation too, which then gives no error and no class.
    pub cuts_compiling: bool,
    /// A request with no reply, which goes before each run.
    pub(super) preface: Option<Request>,
}

impl Drop for Runner<'_> {
    fn drop(&mut self) {
        self.pool.take_back(std::mem::take(&mut self.worker));
    }
}

impl<'a> Runner<'a> {
    pub(super) fn new(pool: &'a JvmPool) -> Self {
        Self { pool, worker: pool.lend(), deadline: None, cuts_compiling: false, preface: None }
    }

    /// The lines that [`TestRun::lines`] index.
    pub fn lines(&self) -> &[Line] {
        &self.worker.lines
    }

    /// The classes whose lines `runs` recorded, each where it first comes.
    pub(super) fn classes_in(&self, runs: &[TestRun]) -> Vec<String> {
        let mut met = BTreeSet::new();
        let classes = runs.iter().flat_map(|run| &run.lines).map(|&index| &self.lines()[index as usize].class);
        classes.filter(|class| met.insert(*class)).cloned().collect()
    }

    /// Once this is true, [`Self::run`] may have left tests out.
    pub fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// Compiles `(path, text)` sources, changed or new, against the project's classes.
    pub fn compile(&mut self, sources: &[(&str, &str)]) -> Result<Compiled<Build>> {
        let sees = |suite: &TestSuite, unit: usize| suite.declared.outputs.contains(&self.pool.units[unit].outputs[1]);
        let units = self.units_of(sources);
        let suite = self.pool.suites.iter().position(|suite| units.iter().any(|&unit| sees(suite, unit))).unwrap_or(0);
        Ok(self.compile_classes(sources)?.map(|classes| Build { suite, ..Build::of(classes) }))
    }

    /// The same, for sources that call the runner.
    pub fn compile_with_runner(&mut self, sources: &[(&str, &str)]) -> Result<Compiled<Build>> {
        let mut compiled = self.compile(&[sources, &SIGNATURES].concat())?;
        compiled.iter_mut().for_each(|build| build.classes.retain(|name, _| !name.starts_with("eapr.runner.")));
        Ok(compiled)
    }

    /// Unit by unit, each against what the earlier ones have become.
    pub(super) fn compile_classes(&mut self, sources: &[(&str, &str)]) -> Result<Compiled<Vec<CompiledClass>>> {
        let (units, mut all) = (self.units_of(sources), Vec::<CompiledClass>::new());
        for unit in BTreeSet::from_iter(units.iter().copied()) {
            let places: Vec<usize> = (0..sources.len()).filter(|&place| units[place] == unit).collect();
            let earlier = all.iter().map(|class| (class.name.clone(), class.bytes.clone())).collect();
            let own = Vec::from_iter(places.iter().map(|&place| sources[place]));
            match self.javac(&self.pool.units[unit], &earlier, &own)? {
                Ok(output) => all.extend(
                    output.classes.into_iter().map(|it| CompiledClass { source: it.source.map(|at| places[at]), ..it }),
                ),
                Err(errors) => return Ok(Err(errors)),
            }
        }
        Ok(Ok(all))
    }

    /// A new file goes with the known one whose folder is most like its own, or else with the earliest unit.
    fn units_of(&self, sources: &[(&str, &str)]) -> Vec<usize> {
        let nearest = |path: &str| {
            let shared = |known: &str| known.split('/').zip(path.split('/')).take_while(|(a, b)| a == b).count();
            let best = self.pool.unit_of.iter().rev().max_by_key(|(known, _)| shared(known));
            best.filter(|(known, _)| shared(known) > 0).map(|(_, unit)| unit)
        };
        let units: Vec<_> =
            sources.iter().map(|(path, _)| self.pool.unit_of.get(*path).or_else(|| nearest(path))).collect();
        let usual = units.iter().flatten().min().map_or(self.pool.units.len() - 1, |unit| **unit);
        units.iter().map(|unit| unit.map_or(usual, |unit| *unit)).collect()
    }

    pub(super) fn javac(
        &mut self,
        run: &JavacRun,
        earlier: &BTreeMap<String, Arc<[u8]>>,
        sources: &[(&str, &str)],
    ) -> Result<Compiled<JavacOutput>> {
        let JvmPool { launcher, suites, prefix, .. } = self.pool;
        let mut message = Request::new(request::COMPILE);
        message
            .strings(&run.options)
            .strings(&run.classpath)
            .strings(&run.processors)
            .contents(earlier)
            .count(sources.len());
        for (path, text) in sources {
            message.bytes(&*launcher.root().join(prefix).join(path).to_string_lossy()).bytes(text);
        }
        // Taken out of the worker, so that any error ends a JVM that is in the middle of a reply.
        let mut jvm = self.worker.compiler.take().map_or_else(|| launcher.compiler(&suites[0].runner), Ok)?;
        jvm.send(&mut message);
        let time_left = self.time_left().filter(|_| self.cuts_compiling);
        let mut reply = match jvm.listen(time_left.unwrap_or(Duration::MAX).min(4 * PATIENCE))? {
            JvmEvent::Reply(reply::COMPILED, reply) => reply,
            JvmEvent::Reply(..) => return Err(garbled()),
            JvmEvent::Died(printed) => return Err(died(&printed)),
            JvmEvent::Silence if self.cuts_compiling && self.is_late() => return Ok(Ok(JavacOutput::default())),
            JvmEvent::Silence => return Err(died("javac did not finish")),
        };
        self.worker.compiler = Some(jvm);
        let errors = reply.list(|reply| {
            let path = reply.index()?.and_then(|source| sources.get(source)).map_or("", |source| source.0).to_owned();
            Ok(CompileError { path, line: reply.count()? as u32, message: reply.string()? })
        })?;
        let mut classes = Vec::new();
        while reply.flag()? {
            classes.push(CompiledClass { source: reply.index()?, name: reply.string()?, bytes: reply.bytes()?.into() });
        }
        let resources = reply.list(|reply| Ok((reply.string()?, reply.bytes()?.to_vec())))?;
        Ok(if errors.is_empty() { Ok(JavacOutput { classes, resources }) } else { Err(errors) })
    }

    /// Runs `plan` on the project as `build` changes it. A test that ends the JVM, or has to be
    /// ended with it, fails; the rest go on in a new one.
    pub fn run(&mut self, build: &Build, plan: &TestPlan) -> Result<Vec<TestRun>> {
        if let Some(refusal) = self
            .pool
            .refusal
            .as_ref()
            .filter(|_| !(build.classes.is_empty() && build.files.is_empty() && build.copy.is_none()))
        {
            return Err(refusal.clone());
        }
        let mut runs: Vec<TestRun> = Vec::new();
        for batch in Batch::all(self.pool, plan, build.suite) {
            let mut more = self.run_batch(build, plan, &batch)?;
            more.retain(|run| batch.was_asked_for(&run.test));
            let has_failed = more.iter().any(|run| run.verdict.is_failure());
            runs.extend(more);
            if has_failed && plan.stop_at_failure {
                break;
            }
        }
        Ok(runs)
    }

    fn run_batch(&mut self, build: &Build, plan: &TestPlan, batch: &Batch) -> Result<Vec<TestRun>> {
        let mut runs: Vec<TestRun> = Vec::new();
        let mut left = &batch.selections[..];
        while !left.is_empty() && !self.is_late() {
            let tester = self.pool.tester(&mut self.worker, batch.suite, batch.in_new_jvm)?;
            let Some(stopped_in) = self.run_until_death(tester, build, plan, left, &mut runs)? else { break };
            if plan.stop_at_failure {
                break;
            }
            // The rest of a class can still run, unless it was the class's own set-up that died.
            let in_a_test = runs.last().is_some_and(|run| !run.test.name.is_empty());
            left = &left[stopped_in + usize::from(!(in_a_test && left[stopped_in].test.name.is_empty()))..];
        }
        Ok(runs)
    }

    /// Returns the index of the selection in which the JVM died, if it did.
    fn run_until_death(
        &mut self,
        mut tester: Tester,
        build: &Build,
        plan: &TestPlan,
        selections: &[TestSelection],
        runs: &mut Vec<TestRun>,
    ) -> Result<Option<usize>> {
        tester.is_used = true;
        self.preface.iter_mut().for_each(|request| tester.jvm.send(request));
        build.copy.iter().for_each(|copy| tester.jvm.send(&mut copy.request(&mut tester.copies)));
        let jvm = &mut tester.jvm;
        jvm.send(&mut self.run_request(build, &tester.root, plan, selections, runs));
        let longest = selections.iter().map(|selection| selection.limits.millis).max().unwrap_or(0);
        let patience = PATIENCE + Duration::from_millis(longest.saturating_mul(10));
        let mut running: Option<(usize, TestId)> = None;
        let verdict = loop {
            match jvm.listen(patience.min(self.time_left().unwrap_or(patience)))? {
                JvmEvent::Reply(reply::DONE, mut reply) => {
                    let spoilt = reply.flag()?;
                    self.worker.testers.extend((!spoilt).then_some(tester));
                    return Ok(None);
                }
                _ if self.is_late() => return Ok(None),
                JvmEvent::Reply(kind @ (reply::STARTED | reply::FINISHED), mut reply) => {
                    let (index, name) = (reply.count()?, reply.string()?);
                    let asked = &selections.get(index).ok_or_else(garbled)?.test;
                    let test = TestId { holder: asked.holder.clone(), name };
                    if kind == reply::FINISHED {
                        runs.push(self.worker.read_run(test, &mut reply, jvm)?);
                    } else {
                        running = Some((index, if asked.name.is_empty() { test } else { asked.clone() }));
                    }
                }
                JvmEvent::Reply(..) => return Err(garbled()),
                JvmEvent::Died(printed) if running.is_none() => return Err(died(&printed)),
                JvmEvent::Died(_) => break Verdict::Exited,
                JvmEvent::Silence => break Verdict::TimedOut,
            }
        };
        let (index, test) = running.ok_or_else(|| died("it did not answer"))?;
        let (earlier, last) = runs.split_at(runs.len().saturating_sub(1));
        // A test that cannot be left out would end every new JVM, so its class is given up.
        let test = if earlier.iter().any(|run| run.test == test) { TestId::whole(&test.holder) } else { test };
        if last.iter().all(|run| run.test != test) {
            runs.push(TestRun { test, verdict, thrown: None, steps: 0, millis: 0, lines: Vec::new() });
        } else if verdict == Verdict::Exited && last[0].verdict == Verdict::Exited {
            runs.push(TestRun { test: TestId::whole(&test.holder), ..last[0].clone() });
        }
        Ok(Some(index))
    }

    fn run_request(
        &self,
        build: &Build,
        root: &Path,
        plan: &TestPlan,
        selections: &[TestSelection],
        done: &[TestRun],
    ) -> Request {
        let mut message = Request::new(request::RUN);
        let files =
            build.files.iter().map(|(path, bytes)| (root.join(path).to_string_lossy().into_owned(), bytes.clone()));
        message.contents(&build.classes).contents(&files.collect());
        match &plan.record {
            LineRecording::Nothing => message.count(0).count(0).count(0),
            LineRecording::Coverage => message.count(1).strings(&self.pool.main_classes).count(0),
            LineRecording::Reports => message.count(1).count(0).count(0),
            LineRecording::Path { classes, max_steps } => message.count(2).strings(classes).count(*max_steps as usize),
        };
        let done: Vec<_> = done.iter().map(|run| &run.test.name).chain(&plan.skip).collect();
        message
            .count(plan.stop_at_failure.into())
            .strings(&done)
            .number(plan.all_steps.unwrap_or(u64::MAX))
            .count(selections.len());
        for TestSelection { test, limits } in selections {
            message
                .bytes(&test.holder)
                .bytes(&test.name)
                .number(limits.millis.min(u32::MAX.into()))
                .number(limits.steps);
        }
        message
    }

    /// The next run starts a new JVM.
    pub fn end_testers(&mut self) {
        self.worker.testers.clear();
    }
}

impl Worker {
    fn read_run(&mut self, test: TestId, reply: &mut Reply, jvm: &mut JvmProcess) -> Result<TestRun> {
        use Verdict::{Exited, Failed, Passed, Skipped, TimedOut};
        let verdict = *[Passed, Failed, TimedOut, Exited, Skipped].get(reply.count()?).ok_or_else(garbled)?;
        let (steps, millis) = (reply.number()?, reply.number()?);
        let thrown = reply.flag()?.then(|| read_thrown(reply)).transpose()?;
        for line in reply.list(|reply| Ok(Line { class: reply.string()?, number: reply.count()? as u32 }))? {
            let index = self.indexes.entry(line).or_insert_with_key(|line| {
                self.lines.push(line.clone());
                self.lines.len() as u32 - 1
            });
            jvm.line_indexes.push(*index);
        }
        let lines = reply.list(|reply| jvm.line_indexes.get(reply.count()?).copied().ok_or_else(garbled))?;
        Ok(TestRun { test, verdict, thrown, steps, millis, lines })
    }
}

fn read_thrown(reply: &mut Reply) -> Result<Thrown> {
    let frame = |reply: &mut Reply| {
        let (class, method, line) = (reply.string()?, reply.string()?, reply.count()? as u32);
        Ok(Frame { class, method, line: (line > 0).then_some(line) })
    };
    Ok(Thrown { class: reply.string()?, message: reply.string()?, cause: reply.string()?, frames: reply.list(frame)? })
}

fn died(printed: &str) -> Error {
    Error::environment(format!("the JVM stopped: {printed:.1500}"))
        .help("check any --jvm-arg; a large project may need more memory, as with --jvm-arg=-Xmx4g")
}
