//! A project's JVMs that wait for work, each with the files that it sees.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError, Weak};

use eapr_base::{Error, Result};

use super::confinement::Confinement;
use super::copies::Copies;
use super::launch::{Launcher, TestSuite};
use super::plan::{Line, Needs};
use super::process::JvmProcess;
use super::restore::{WorkingCopy, undo_layer};

/// For one thread, in a build of many modules.
const MOST_TESTERS: usize = 4;

pub struct JvmPool {
    /// Declared first, so that the JVMs end before their folders go.
    idle: Mutex<Vec<Worker>>,
    _scratch: tempfile::TempDir,
    pub launcher: Launcher,
    pub units: Vec<JavacRun>,
    pub suites: Vec<TestSuite>,
    /// The unit of each source file, by its path from the project's folder.
    pub unit_of: BTreeMap<String, usize>,
    /// The suites that run each test class.
    pub suites_of: BTreeMap<String, Vec<usize>>,
    pub main_classes: Vec<String>,
    /// The project's folder, from the top of its build.
    pub prefix: String,
    /// Why altered code may not run, if it may not.
    pub refusal: Option<Error>,
    needs: Mutex<BTreeMap<String, Needs>>,
    copies: AtomicUsize,
}

/// How one unit's files are compiled.
#[derive(Clone, Default)]
pub struct JavacRun {
    pub options: Vec<String>,
    pub classpath: Vec<String>,
    pub processors: Vec<String>,
    /// Its folders of classes, as a suite's classpath names them.
    pub outputs: [String; 2],
}

/// One thread's JVMs, and the lines that they have reported. It outlives any one process.
#[derive(Default)]
pub struct Worker {
    pub compiler: Option<JvmProcess>,
    /// The last used comes last.
    pub testers: Vec<Tester>,
    copy: Option<WorkingCopy>,
    pub lines: Vec<Line>,
    pub indexes: HashMap<Line, u32>,
}

pub struct Tester {
    pub jvm: JvmProcess,
    pub suite: usize,
    pub is_used: bool,
    /// Those that it was last sent.
    pub copies: Weak<Copies>,
    /// The top of the project, as it sees it.
    pub root: PathBuf,
}

impl JvmPool {
    pub fn new(scratch: tempfile::TempDir, launcher: Launcher, suites: Vec<TestSuite>) -> Self {
        let (idle, units, unit_of, suites_of, main_classes, prefix, refusal, needs) = Default::default();
        let copies = AtomicUsize::new(1);
        Self {
            idle,
            _scratch: scratch,
            launcher,
            units,
            suites,
            unit_of,
            suites_of,
            main_classes,
            prefix,
            refusal,
            needs,
            copies,
        }
    }

    pub fn lend(&self) -> Worker {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop().unwrap_or_default()
    }

    pub fn take_back(&self, worker: Worker) {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).push(worker);
    }

    /// By test class, as the first run of the suite found them.
    pub fn needs(&self) -> MutexGuard<'_, BTreeMap<String, Needs>> {
        self.needs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes a JVM for `suite` out of `worker`, or starts one. It sees the files as no test has touched them.
    pub fn tester(&self, worker: &mut Worker, suite: usize, must_be_new: bool) -> Result<Tester> {
        let kept =
            worker.testers.iter().position(|tester| tester.suite == suite).map(|place| worker.testers.remove(place));
        let kept = kept.filter(|tester| !tester.is_used || !must_be_new && self.undo_layers(&tester.jvm));
        let work = self.working_folder(worker, kept.is_some() && !must_be_new)?;
        if let Some(tester) = kept.filter(|tester| tester.root.starts_with(&work)) {
            return Ok(tester);
        }
        worker.testers.drain(..worker.testers.len().saturating_sub(MOST_TESTERS - 1));
        let jvm = self.launcher.tester(suite, &self.suites[suite], &work)?;
        Ok(Tester { jvm, suite, is_used: false, copies: Weak::new(), root: work.join("project") })
    }

    /// Whether that could be done.
    fn undo_layers(&self, jvm: &JvmProcess) -> bool {
        let view = Path::new("/proc").join(jvm.process.id().to_string()).join("root");
        let seen = |path: &Path| view.join(path.strip_prefix("/").unwrap_or(path));
        self.launcher.confinement != Confinement::Overlay
            || self.launcher.overlaid().iter().enumerate().all(|(place, folder)| {
                undo_layer(&seen(&self.launcher.changes_to(place)), &seen(folder), folder).is_ok()
            })
    }

    /// Between the runs of one JVM, which may be thousands, a glance at the files must do.
    fn working_folder(&self, worker: &mut Worker, goes_on: bool) -> Result<PathBuf> {
        if self.launcher.confinement == Confinement::Overlay {
            return Ok(self.launcher.original());
        }
        if worker.copy.as_mut().is_none_or(|copy| !(goes_on && copy.looks_untouched()) && copy.restore().is_err()) {
            worker.testers.clear();
            let folder = self.launcher.scratch.join(format!("work-{}", self.copies.fetch_add(1, Ordering::Relaxed)));
            worker.copy = Some(WorkingCopy::new(&self.launcher.original(), folder).map_err(Error::temporary)?);
        }
        Ok(worker.copy.iter().map(|copy| &copy.folder).collect())
    }
}
