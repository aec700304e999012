//! How to run a project.

use std::path::PathBuf;
use std::time::Duration;

use eapr_base::Result;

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
}

impl Default for Options {
    fn default() -> Self {
        let test_timeout = Duration::from_secs(10);
        Self { jdk: None, classpath: Vec::new(), jvm_args: Vec::new(), tests: Vec::new(), test_timeout, offline: false }
    }
}

impl Options {
    /// Fails at once if there is no JDK, before a long run would fail at each bug.
    pub fn check_jdk(&self) -> Result<()> {
        Jdk::find(self.jdk.as_deref()).map(drop)
    }
}
