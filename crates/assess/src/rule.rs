//! The two rules of Xiong, Liu, Zeng, Zhang and Huang (ICSE 2018), with their thresholds.
//!
//! TEST-SIM: a new test that runs like a passing one probably passes. PATCH-SIM: a correct patch
//! barely changes how passing tests run, and changes failing ones more.

use std::cmp::Ordering;

use eapr_jvm::{TestRun, Verdict};
use serde::{Deserialize, Serialize};

use super::distance::rounded;

/// A passing test that moves this far speaks against a patch.
pub const PASSING_LIMIT: f64 = 0.25;
/// With no passing test to compare with, a new test passes if it is this far from every failing one.
const UNLIKE_FAILING: f64 = 0.4;

/// The JVM throws these by itself, so no program means to.
const CRASHES: [&str; 8] = [
    "ArithmeticException",
    "ArrayIndexOutOfBoundsException",
    "ClassCastException",
    "NegativeArraySizeException",
    "NullPointerException",
    "OutOfMemoryError",
    "StackOverflowError",
    "StringIndexOutOfBoundsException",
];

/// PATCH-SIM doubts a patch for either of the last two.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PathFinding {
    Similar,
    NoPassingTest,
    ChangesPassingTest,
    ChangesPassingMoreThanFailing,
}

/// How a test fares on the buggy program. For a generated one, it is TEST-SIM's guess.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Label {
    Passing,
    Failing,
    /// Its path says nothing, but a crash still does.
    Unknown,
}

/// Of a test with no assertion.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    Returns,
    Throws,
    /// Or does not end.
    Crashes,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ComparedTest {
    pub test: String,
    pub label: Label,
    /// Between its paths before and after the patch.
    pub distance: f64,
    pub steps_before: usize,
    pub steps_after: usize,
    /// Whether the paths differ in more than the edited lines.
    pub diverges: bool,
    /// The Java of a generated test.
    pub generated: Option<String>,
    /// Of a generated test, before and after the patch.
    pub endings: Option<[Ending; 2]>,
}

/// PATCH-SIM, for a patch that passes the tests.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PathSummary {
    pub finding: PathFinding,
    /// The largest distance among passing tests, `Ap`.
    pub passing: Option<f64>,
    /// The mean among failing tests, `Af`.
    pub failing: Option<f64>,
}

/// TEST-SIM, from a new test's least distances to the original tests.
pub fn label(to_passing: Option<f64>, to_failing: f64) -> Label {
    match to_passing.map(|to_passing| to_passing.total_cmp(&to_failing)) {
        Some(Ordering::Less) => Label::Passing,
        Some(Ordering::Greater) => Label::Failing,
        None if to_failing >= UNLIKE_FAILING => Label::Passing,
        Some(Ordering::Equal) | None => Label::Unknown,
    }
}

impl Ending {
    pub(super) fn of(run: &TestRun) -> Self {
        match (run.verdict, &run.thrown) {
            (Verdict::Passed | Verdict::Skipped, _) => Self::Returns,
            (_, Some(thrown)) if !CRASHES.contains(&thrown.class.trim_start_matches("java.lang.")) => Self::Throws,
            _ => Self::Crashes,
        }
    }
}

impl ComparedTest {
    pub fn crashes_anew(&self) -> bool {
        matches!(self.endings, Some([Ending::Returns | Ending::Throws, Ending::Crashes]))
    }

    /// Here eapr departs from the paper. A generated test can be so short that running the edit
    /// once is a quarter of its path, which says nothing against the edit.
    fn evidence(&self) -> Option<f64> {
        (self.generated.is_none() || self.diverges).then_some(self.distance)
    }
}

impl PathFinding {
    pub fn is_a_doubt(self) -> bool {
        matches!(self, Self::ChangesPassingTest | Self::ChangesPassingMoreThanFailing)
    }
}

impl PathSummary {
    pub fn of(tests: &[ComparedTest]) -> Self {
        let evidence = |label| tests.iter().filter(move |test| test.label == label).map(ComparedTest::evidence);
        let passing = evidence(Label::Passing).map(|distance| distance.unwrap_or(0.0)).reduce(f64::max);
        let failing: Vec<_> = evidence(Label::Failing).flatten().collect();
        let failing = (!failing.is_empty()).then(|| rounded(failing.iter().sum::<f64>() / failing.len() as f64));
        let finding = match passing {
            None => PathFinding::NoPassingTest,
            Some(passing) if passing >= PASSING_LIMIT => PathFinding::ChangesPassingTest,
            Some(passing) if passing > failing.unwrap_or(0.0) => PathFinding::ChangesPassingMoreThanFailing,
            Some(_) => PathFinding::Similar,
        };
        Self { finding, passing, failing }
    }

    /// Higher is better.
    pub fn score(&self) -> Option<f64> {
        self.passing.map(|passing| rounded(self.failing.unwrap_or(0.0).min(PASSING_LIMIT) - passing))
    }

    /// The passing test that the patch changes most, if it changes any. The project's own come first.
    pub fn witness<'a>(&self, tests: &'a [ComparedTest]) -> Option<&'a ComparedTest> {
        let largest = self.passing.filter(|&distance| distance > 0.0)?;
        tests.iter().find(|test| test.label == Label::Passing && test.evidence() == Some(largest))
    }

    /// As a clause.
    pub fn explain(&self, tests: &[ComparedTest]) -> String {
        let (passing, failing) = (self.passing.unwrap_or(0.0), self.failing.unwrap_or(0.0));
        let witness = self.witness(tests).map_or(String::new(), |witness| match witness.generated {
            Some(_) => format!("the generated test {}, which runs like a passing one,", witness.test),
            None => format!("the passing test {}", witness.test),
        });
        match self.finding {
            PathFinding::Similar if passing == 0.0 => {
                format!("it changes no passing test's path, and the failing ones' by {failing:.3}")
            }
            PathFinding::Similar => format!(
                "it changes passing tests' paths by at most {passing:.3}, and the failing ones' by {failing:.3}"
            ),
            PathFinding::NoPassingTest => {
                "no passing test runs the patched code, so there is nothing to compare with".into()
            }
            PathFinding::ChangesPassingTest => {
                format!("it changes the path of {witness} by {passing:.3}; PATCH-SIM's limit is {PASSING_LIMIT}")
            }
            PathFinding::ChangesPassingMoreThanFailing => {
                format!("it changes the path of {witness} by {passing:.3}, and the failing ones' by only {failing:.3}")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tests(passing: &[f64], failing: &[f64]) -> Vec<ComparedTest> {
        let test = |label, &distance: &f64| ComparedTest {
            test: "T#t".into(),
            label,
            distance,
            steps_before: 1,
            steps_after: 1,
            diverges: true,
            generated: None,
            endings: None,
        };
        let passing = passing.iter().map(|distance| test(Label::Passing, distance));
        passing.chain(failing.iter().map(|distance| test(Label::Failing, distance))).collect()
    }

    #[test]
    fn the_largest_passing_distance_meets_the_limit_and_the_failing_mean() {
        let finding = |passing: &[f64], failing: &[f64]| PathSummary::of(&tests(passing, failing)).finding;
        assert_eq!(finding(&[0.0, 0.25], &[0.9]), PathFinding::ChangesPassingTest);
        assert_eq!(finding(&[0.0, 0.24], &[0.9]), PathFinding::Similar);
        assert_eq!(finding(&[0.2], &[0.0, 0.3]), PathFinding::ChangesPassingMoreThanFailing);
        assert_eq!(finding(&[0.173913], &[0.173913; 7]), PathFinding::Similar);
        assert_eq!(finding(&[], &[0.5]), PathFinding::NoPassingTest);
    }

    #[test]
    fn a_generated_test_that_only_runs_the_edit_is_no_evidence_against_it() {
        let mut tests = tests(&[0.5], &[0.1, 0.3]);
        tests[..2].iter_mut().for_each(|test| (test.generated, test.diverges) = (Some(String::new()), false));
        let expected = PathSummary { finding: PathFinding::Similar, passing: Some(0.0), failing: Some(0.3) };
        assert_eq!(PathSummary::of(&tests), expected);
    }

    #[test]
    fn a_new_test_takes_the_label_of_its_nearest() {
        assert_eq!([label(Some(0.1), 0.2), label(Some(0.2), 0.1)], [Label::Passing, Label::Failing]);
        assert_eq!(
            [label(Some(0.1), 0.1), label(None, 0.39), label(None, 0.4)],
            [Label::Unknown, Label::Unknown, Label::Passing]
        );
    }
}
