//! What the commands that run Java share: their options, and the first run of a project's tests.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use eapr_base::words::{counted, some_of};
use eapr_base::{Result, Store};
use eapr_jvm::{Options, Project, Spectrum, TestId};
use eapr_source::{Discovered, discover};
use eapr_tables::Failure;

use crate::cli::Context;
use crate::cli::values::duration;

const SHOWN: usize = 5;

#[derive(clap::Args)]
#[command(next_help_heading = "Running Java")]
pub struct JavaArgs {
    /// The JDK to use, 8 or later [default: JAVA_HOME, or the one on the PATH]
    #[arg(long, value_name = "DIR")]
    jdk: Option<PathBuf>,
    /// The tests' libraries, as for `java -cp` [default: ask Maven or Gradle]
    #[arg(long, value_name = "PATHS")]
    classpath: Vec<OsString>,
    /// Run only the test classes that match, as in '*ParserTest'; may be repeated
    #[arg(long, value_name = "PATTERN")]
    tests: Vec<glob::Pattern>,
    /// Fail a test that needs more time than this
    #[arg(long, value_name = "TIME", default_value = "10s", value_parser = duration)]
    test_timeout: Duration,
    /// Pass this to `java`, as in --jvm-arg=-Xmx4g; may be repeated
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    jvm_arg: Vec<String>,
    /// Download no jar, and keep Maven and Gradle offline
    #[arg(long, env = "EAPR_OFFLINE", value_parser = clap::builder::FalseyValueParser::new())]
    offline: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = None)]
pub struct BugArgs {
    /// A Maven, Gradle or Ant project, or a plain folder. Its tests are run, on a copy
    #[arg(value_name = "DIR")]
    pub folder: PathBuf,
    /// The tests that show the bug, as CLASS#METHOD or CLASS; other failures are ignored
    #[arg(long, value_name = "TEST", value_delimiter = ',')]
    pub failing: Vec<String>,
    #[command(flatten)]
    java: JavaArgs,
}

impl JavaArgs {
    pub fn options(&self) -> Options {
        Options {
            jdk: self.jdk.clone(),
            classpath: self.classpath.iter().flat_map(std::env::split_paths).collect(),
            jvm_args: self.jvm_arg.clone(),
            tests: self.tests.clone(),
            test_timeout: self.test_timeout,
            offline: self.offline,
        }
    }
}

impl BugArgs {
    /// Compiles the project and runs its tests, or recalls both, and says what failed.
    pub fn run_tests(&self, store: &Store, context: &Context) -> Result<(Project, Spectrum)> {
        let (project, named) = self.open(store, context)?;
        let spectrum = Self::test(&project, &named, store, context)?;
        Ok((project, spectrum))
    }

    /// The compiled project, and the tests that `--failing` names.
    pub fn open(&self, store: &Store, context: &Context) -> Result<(Project, Vec<Failure>)> {
        let Discovered { source, failures, notes } = discover(&self.folder, &self.failing)?;
        // Old test reports are passed over, since the tests are about to speak for themselves.
        notes.iter().filter(|note| !note.contains(" failing test")).for_each(|note| context.note(note));
        let project = Project::open(&source, &self.java.options(), store)?;
        project.notes().iter().for_each(|note| context.warn(note));
        Ok((project, if self.failing.is_empty() { Vec::new() } else { failures }))
    }

    pub fn test(project: &Project, named: &[Failure], store: &Store, context: &Context) -> Result<Spectrum> {
        let mut spectrum = Spectrum::of(project, store)?;
        spectrum.focus(named)?;

        let failing = spectrum.failing().count();
        context.note(format_args!("{}, {failing} failing", counted(spectrum.tests.len(), "test")));
        for run in spectrum.failing().take(SHOWN) {
            context.note(format_args!("  {}: {}", run.test, run.reason()));
        }
        if failing > SHOWN {
            context.note(format_args!("  and {} more", failing - SHOWN));
        }
        if !spectrum.flaky.is_empty() {
            context.warn(format_args!(
                "left out as flaky, since their verdicts change: {}",
                some_of(&names(&spectrum.flaky), SHOWN)
            ));
        }
        if !spectrum.ignored.is_empty() {
            context.warn(format_args!(
                "left out, since they fail but --failing does not name them: {}",
                some_of(&names(&spectrum.ignored), SHOWN)
            ));
        }
        Ok(spectrum)
    }
}

pub fn names(tests: &[TestId]) -> Vec<String> {
    tests.iter().map(TestId::to_string).collect()
}
