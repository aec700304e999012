//! A folder of Java source, made ready to run as its build would: its JDK, its libraries and its classes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use eapr_base::{Hash, Result, Store};
use eapr_tables::Source;
use serde::{Serialize, Serializer};

use super::assembly::Assembly;
use super::java_file::JavaFile;
use super::options::Options;
use super::plan::{TestId, TestLimits, TestSelection};
use super::pool::JvmPool;
use super::runner::Runner;

pub struct Project {
    /// The one that was named, or the top of its build if its tests need the source of other modules.
    pub folder: PathBuf,
    pub source: Source,
    /// The main source, then the tests. What the build generates is not among them.
    pub files: Vec<JavaFile>,
    /// What went wrong while it was opened, short of an error.
    pub warnings: Vec<String>,
    /// The folders of the modules whose tests were not chosen.
    pub untested_modules: Vec<String>,
    /// Of all that can change a test's verdict, and of no path. It stands for the project in a cache key.
    fingerprint: Hash,
    pub(crate) pool: JvmPool,
    options: Options,
    /// Each class's index in `files`.
    classes: BTreeMap<String, usize>,
    /// The classes that declare tests, whether or not any suite runs them.
    pub(crate) test_classes: Vec<String>,
    /// Where the build copies each resource to, from the top of the build.
    pub(crate) resource_folders: Vec<(String, String)>,
    libraries: Vec<PathBuf>,
    /// The only test classes to run, if some were chosen after it was opened.
    chosen: Option<BTreeSet<String>>,
    /// Tests that passed at first, and have since failed on the buggy program.
    unsteady: Mutex<BTreeSet<TestId>>,
}

impl Serialize for Project {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.fingerprint, &self.chosen).serialize(serializer)
    }
}

impl Project {
    /// Compiles the project, which must be a folder, or takes its classes from `store`.
    pub fn open(source: &Source, options: &Options, store: &Store) -> Result<Self> {
        let Assembly {
            folder,
            source,
            files,
            warnings,
            untested_modules,
            fingerprint,
            pool,
            classes,
            test_classes,
            resource_folders,
            libraries,
        } = Assembly::of(source, options, store)?;
        let (options, chosen, unsteady) = (options.clone(), None, Mutex::default());
        Ok(Self {
            folder,
            source,
            files,
            warnings,
            untested_modules,
            fingerprint,
            pool,
            options,
            classes,
            test_classes,
            resource_folders,
            libraries,
            chosen,
            unsteady,
        })
    }

    /// JVMs for this thread. They are kept warm for the next caller when it is dropped.
    pub fn runner(&self) -> Runner<'_> {
        Runner::new(&self.pool)
    }

    pub fn libraries(&self) -> &[PathBuf] {
        &self.libraries
    }

    pub fn jdk_home(&self) -> &Path {
        &self.pool.launcher.jdk.home
    }

    /// The main and test classes of every module, with their resources. It lies in the project's scratch folder.
    pub fn classes_folder(&self) -> PathBuf {
        self.pool.launcher.scratch.join(super::assembly::ALL_CLASSES)
    }

    /// The index in `files` of the source of a class, given by its binary name.
    pub fn file_of(&self, class: &str) -> Option<usize> {
        self.classes.get(class).copied()
    }

    /// The binary name of a class of the tests, from its full or simple name.
    pub(crate) fn test_class(&self, name: &str) -> Option<&str> {
        let is_named = |class: &&String| class.strip_suffix(name).is_some_and(|package| package.ends_with('.'));
        let tests = self.classes.iter().filter(|(_, file)| self.files[**file].is_test).map(|(class, _)| class);
        self.classes
            .get_key_value(name)
            .map(|(class, _)| class)
            .or_else(|| tests.into_iter().find(is_named))
            .map(String::as_str)
    }

    pub fn main_classes(&self) -> Vec<&str> {
        self.pool.main_classes.iter().map(String::as_str).collect()
    }

    /// The limits of a test whose needs are not known.
    pub fn full_limits(&self) -> TestLimits {
        TestLimits { steps: u64::MAX, millis: self.options.test_timeout.as_millis() as u64 }
    }

    /// Every class that is given to the test frameworks.
    pub fn whole_suite(&self) -> Vec<TestSelection> {
        let holders =
            self.pool.suites_of.keys().filter(|name| self.chosen.as_ref().is_none_or(|chosen| chosen.contains(*name)));
        holders.map(|name| TestSelection { test: TestId::whole(name), limits: self.full_limits() }).collect()
    }

    pub fn has_chosen_tests(&self) -> bool {
        !self.options.tests.is_empty() || self.chosen.is_some()
    }

    /// Makes these classes the whole suite. None means all.
    pub fn choose_tests(&mut self, classes: &[String]) {
        self.chosen = (!classes.is_empty()).then(|| classes.iter().cloned().collect());
    }

    /// Adds `more` to the tests that have proved flaky since the first run, and gives them all.
    pub fn unsteady(&self, more: &[TestId]) -> Vec<TestId> {
        let mut all = self.unsteady.lock().unwrap_or_else(PoisonError::into_inner);
        all.extend(more.iter().cloned());
        all.iter().cloned().collect()
    }
}
