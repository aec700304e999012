//! Which tests to run, and what came of each.

use std::fmt;
use std::sync::LazyLock;

use eapr_tables::Frame;
use regex::Regex;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TestId {
    /// The class that the framework is given.
    pub holder: String,
    /// `class#method`, then any row's number in square brackets. Empty for the whole of `holder`,
    /// and for a failure of its set-up or tear-down.
    pub name: String,
}

impl TestId {
    pub fn whole(holder: &str) -> Self {
        Self { holder: holder.to_owned(), name: String::new() }
    }

    pub fn class(&self) -> &str {
        self.name.split_once('#').map_or(&self.holder, |(class, _)| class)
    }

    /// The method, without parameters.
    pub fn method(&self) -> Option<&str> {
        self.name.split_once('#').and_then(|(_, method)| method.split('[').next())
    }
}

impl fmt::Display for TestId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if self.name.is_empty() { &self.holder } else { &self.name })
    }
}

/// What the tests of a class need, beyond a class loader that has run nothing else.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Needs {
    /// Each runs only after those before it in its class.
    pub whole_class: bool,
    /// They do what can be done only once in a JVM.
    pub new_jvm: bool,
    /// One of them passes, but not within the usual limit.
    pub more_time: bool,
}

/// Why a test has no say in a ranking or in a patch's check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LeftOut {
    Flaky,
    /// It fails, and the user named others.
    NotNamed,
    /// It fails here, and the build's own report says that it passes.
    PassesInBuild,
    /// It failed at what confinement denies.
    Confined,

    /// The build does not run it, or the user chose others.
    NotRun,
}

/// What one test may spend. Neither measure grows when the machine is busy.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestLimits {
    /// Method calls and loop rounds, in the project and its tests.
    pub steps: u64,
    /// CPU time and time spent waiting.
    pub millis: u64,
}

#[derive(Clone, Debug)]
pub struct TestSelection {
    pub test: TestId,
    pub limits: TestLimits,
}

/// Tests that run in order, in one fresh class loader.
#[derive(Clone, Debug, Default)]
pub struct TestPlan {
    pub selections: Vec<TestSelection>,
    pub record: LineRecording,
    /// Starts no further selection once a test has failed.
    pub stop_at_failure: bool,
    /// Names of tests to leave out of whole classes.
    pub skip: Vec<String>,
    /// Runs them in JVMs that have run nothing else, as the build would.
    pub in_new_jvm: bool,
    /// Of all the tests that share a JVM. Once it is spent, each further one runs out of time at once.
    pub all_steps: Option<u64>,
}

#[derive(Clone, Debug, Default)]
pub enum LineRecording {
    #[default]
    Nothing,
    /// Each line of the main source that a test runs, once.
    Coverage,
    /// What the build's own calls of the runner report in the place of lines: a probe's switches, or values.
    Reports,
    /// The lines of these classes, by binary name, in the order run and cut at `max_steps`.
    Path { classes: Vec<String>, max_steps: u32 },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestRun {
    pub test: TestId,
    pub verdict: Verdict,
    pub thrown: Option<Thrown>,
    pub steps: u64,
    /// To the nearest 10.
    pub millis: u64,
    /// What the plan recorded, as indexes into `Runner::lines`.
    pub lines: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Passed,
    Failed,
    /// It went over its [`TestLimits`].
    TimedOut,
    /// It called `System.exit`, or the JVM died.
    Exited,
    /// An assumption did not hold, or there is no such test.
    Skipped,
}

impl Verdict {
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Passed | Self::Skipped)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Thrown {
    pub class: String,
    pub message: String,
    /// The class and message of the innermost exception that caused it, if any did.
    #[serde(default)]
    pub cause: String,
    /// Innermost first.
    pub frames: Vec<Frame>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Line {
    /// A binary name.
    pub class: String,
    pub number: u32,
}

impl TestRun {
    /// Whether `other` is the same test with the same verdict, for the same reason.
    pub fn ends_as(&self, other: &Self) -> bool {
        static VARYING: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"@[0-9a-f]+|[0-9]{6,}").expect("the pattern is valid"));
        let outcome = |run: &Self| (run.verdict, VARYING.replace_all(&run.reason(), "").into_owned());
        self.test == other.test && outcome(self) == outcome(other)
    }

    /// Why it failed, in a few words.
    pub fn reason(&self) -> String {
        match (&self.thrown, self.verdict) {
            (Some(thrown), _) => match thrown.message.lines().next() {
                Some(message) => format!("{}: {message:.200}", thrown.class),
                None => thrown.class.clone(),
            },
            (None, Verdict::TimedOut) => "it does not end within its time limit".into(),
            (None, Verdict::Exited) => "it ends the JVM".into(),
            (None, Verdict::Skipped) => "it is skipped".into(),
            (None, Verdict::Passed | Verdict::Failed) => "it gave no reason".into(),
        }
    }
}
