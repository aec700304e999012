//! What the commands that run Java share: their options, and the first run of a project's tests.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use eapr_base::words::{counted, some_of};
use eapr_base::{Result, Store};
use eapr_jvm::{LeftOut, Options, Project, Spectrum, TestId};
use eapr_source::{Discovered, discover};
use eapr_tables::Failure;
use serde_json::{Value, json};

use crate::cli::Context;
use crate::cli::values::duration;

const SHOWN: usize = 5;

#[derive(clap::Args)]
#[command(next_help_heading = "Running Java")]
pub struct JavaArgs {
    /// The tests' libraries, as for `java -cp` [default: ask Maven or Gradle]
    #[arg(long, value_name = "PATHS")]
    classpath: Vec<OsString>,
    #[command(flatten)]
    running: RunningArgs,
}

// All but the classpath, which the commands that only read Java have too.
#[derive(clap::Args)]
pub struct RunningArgs {
    /// The JDK to use, 8 or later [default: JAVA_HOME, or the one on the PATH]
    #[arg(long, value_name = "DIR")]
    jdk: Option<PathBuf>,
    /// Run only the test classes that match, as in '*ParserTest'; may be repeated
    #[arg(long, value_name = "PATTERN")]
    tests: Vec<glob::Pattern>,
    /// Fail a test that needs more time than this
    #[arg(long, value_name = "TIME", default_value = "10s", value_parser = duration)]
    test_timeout: Duration,
    /// Pass this to `java`, as in --jvm-arg=-Xmx4g; may be repeated
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    jvm_arg: Vec<String>,
    /// Run only the tests of this module, by its folder; those that it needs stay source. May be repeated
    #[arg(long, value_name = "DIR")]
    module: Vec<String>,
    /// Also compile this folder of the project as main source; may be repeated
    #[arg(long, value_name = "DIR")]
    source: Vec<String>,
    /// Compile no file whose path matches, as in '*Benchmark.java'; may be repeated
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,
    /// The encoding of the source [default: the build's, or else UTF-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// Let tests and altered code change any of your files, and reach the network
    #[arg(long, env = "EAPR_UNCONFINED", value_parser = clap::builder::FalseyValueParser::new())]
    unconfined: bool,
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
    pub java: JavaArgs,
}

impl JavaArgs {
    pub fn options(&self) -> Options {
        self.running.options(&self.classpath)
    }
}

impl RunningArgs {
    pub fn options(&self, classpath: &[OsString]) -> Options {
        Options {
            jdk: self.jdk.clone(),
            classpath: classpath.iter().flat_map(std::env::split_paths).collect(),
            jvm_args: self.jvm_arg.clone(),
            tests: self.tests.clone(),
            test_timeout: self.test_timeout,
            offline: self.offline,
            sources: self.source.clone(),
            excludes: self.exclude.clone(),
            encoding: self.encoding.clone(),
            modules: self.module.clone(),
            unconfined: self.unconfined,
            given_tests: Vec::new(),
        }
    }
}

impl BugArgs {
    /// Compiles the project and runs its tests, or recalls both, and says what failed.
    pub fn run_tests(&self, store: &Store, context: &Context) -> Result<(Project, Spectrum)> {
        let (project, named) = self.open(&self.java.options(), store, context)?;
        let spectrum = Self::test(&project, &named, store, context)?;
        Ok((project, spectrum))
    }

    /// The compiled project, and the tests that `--failing` names.
    pub fn open(&self, options: &Options, store: &Store, context: &Context) -> Result<(Project, Vec<Failure>)> {
        let Discovered { whole, failures, notes, .. } = discover(&self.folder, &self.failing)?;
        // The tests are about to speak for themselves, in every module.
        let is_of_reports = |note: &&String| note.contains(" failing test") || note.ends_with("where the tests fail");
        notes.iter().filter(|note| !is_of_reports(note)).for_each(|note| context.note(note));
        let project = Project::open(&whole, options, store)?;
        project.warnings.iter().for_each(|warning| context.warn(warning));
        Ok((project, if self.failing.is_empty() { Vec::new() } else { failures }))
    }

    pub fn test(project: &Project, named: &[Failure], store: &Store, context: &Context) -> Result<Spectrum> {
        let mut spectrum = Spectrum::of(project, store)?;
        spectrum.focus(named)?;
        let unmet = spectrum.compare_with_build(project, named);

        let failing = spectrum.failing().count();
        context.note(format_args!("{}, {failing} failing", counted(spectrum.tests.len(), "test")));
        for run in spectrum.failing().take(SHOWN) {
            context.note(format_args!("  {}: {}", run.test, run.reason()));
        }
        if failing > SHOWN {
            context.note(format_args!("  and {} more", failing - SHOWN));
        }
        tell_left_out(project, &spectrum, context);
        if !unmet.is_empty() {
            context
                .warn(format_args!("these pass here, and fail in the build's own report: {}", some_of(&unmet, SHOWN)));
        }
        Ok(spectrum)
    }
}

pub fn names(tests: &[TestId]) -> Vec<String> {
    tests.iter().map(TestId::to_string).collect()
}

/// By reason.
fn left_out(project: &Project, spectrum: &Spectrum) -> BTreeMap<LeftOut, Vec<String>> {
    let (mut all, unsteady) = (BTreeMap::<_, Vec<_>>::new(), project.unsteady(&[]));
    for (test, why) in spectrum.left_out().chain(unsteady.iter().map(|test| (test, LeftOut::Flaky))) {
        all.entry(why).or_default().push(test.to_string());
    }
    for module in &project.untested_modules {
        all.entry(LeftOut::NotRun).or_default().push(format!("{}/", if module.is_empty() { "." } else { module }));
    }
    all
}

fn tell_left_out(project: &Project, spectrum: &Spectrum, context: &Context) {
    for (why, tests) in left_out(project, spectrum) {
        let reason = match why {
            LeftOut::Flaky => " as flaky, since their verdicts change",
            LeftOut::NotNamed => ", since they fail but are not named by --failing or by Defects4J",
            LeftOut::PassesInBuild => ", since they fail here but pass in the build's own report (--failing keeps one)",
            LeftOut::Confined => ", since they need files or a network that confinement denies",
            LeftOut::NotRun if project.has_chosen_tests() => continue,
            LeftOut::NotRun => {
                context.note(format_args!(
                    "not run, since they are switched off or not chosen: {}",
                    some_of(&tests, SHOWN)
                ));
                continue;
            }
        };
        context.warn(format_args!("left out{reason}: {}", some_of(&tests, SHOWN)));
    }
}

/// For `--json`: each test, class or module that had no say, with the reason.
pub fn describe_left_out(project: &Project, spectrum: &Spectrum) -> Vec<Value> {
    let describe = |(why, tests): (LeftOut, Vec<String>)| {
        tests.into_iter().map(move |test| json!({ "test": test, "reason": why }))
    };
    left_out(project, spectrum).into_iter().flat_map(describe).collect()
}
