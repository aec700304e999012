//! How to run a project.

use std::path::PathBuf;
use std::time::Duration;

use eapr_base::{Error, Result};

use super::confinement::Confinement;
use super::java_file::ChangedFile;
use super::jdk::Jdk;

#[derive(Clone, Debug)]
pub struct Options {
    pub jdk: Option<PathBuf>,
    /// Takes the place of the build tool's classpath.
    pub classpath: Vec<PathBuf>,
    pub jvm_args: Vec<String>,
    /// Patterns for the test classes to run, by their full or simple names. None means all.
    pub tests: Vec<glob::Pattern>,
    pub test_timeout: Duration,
    /// Downloads nothing.
    pub offline: bool,
    /// More folders of main source, from the project's folder.
    pub sources: Vec<String>,
    /// Patterns for the paths of source that is not compiled.
    pub excludes: Vec<String>,
    pub encoding: Option<String>,
    /// The modules whose tests are run, by their folders. None means all.
    pub modules: Vec<String>,
    pub unconfined: bool,
    /// Tests that a pull request brings, compiled in the place of the project's own.
    pub given_tests: Vec<ChangedFile>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            jdk: None,
            classpath: Vec::new(),
            jvm_args: Vec::new(),
            tests: Vec::new(),
            test_timeout: Duration::from_secs(10),
            offline: false,
            sources: Vec::new(),
            excludes: Vec::new(),
            encoding: None,
            modules: Vec::new(),
            unconfined: false,
            given_tests: Vec::new(),
        }
    }
}

impl Options {
    /// Fails at once if there is no JDK, before a long run would fail at each bug.
    pub fn check_jdk(&self) -> Result<()> {
        Jdk::find(self.jdk.as_deref()).map(drop)
    }

    /// Fails if altered code may not run here.
    pub fn check_confinement(&self) -> Result<()> {
        if self.unconfined || Confinement::best() != Confinement::None {
            return Ok(());
        }
        Err(Error::environment("altered code could harm your files, and this machine has no means to confine it")
            .help("run eapr in a container or a virtual machine that you can throw away, and add --unconfined or EAPR_UNCONFINED=1"))
    }

    pub(crate) fn confinement(&self) -> Confinement {
        if self.unconfined { Confinement::None } else { Confinement::best() }
    }
}
