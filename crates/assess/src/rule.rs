//! The two rules of Xiong, Liu, Zeng, Zhang and Huang (ICSE 2018), with their thresholds.
//!
//! TEST-SIM: a new test that runs like a passing one probably passes. PATCH-SIM: a correct patch
//! barely changes how passing tests run, and changes failing ones more.

use std::cmp::Ordering;

use eapr_jvm::Rejection;
use serde::{Deserialize, Serialize};

use super::distance::rounded;

/// A passing test that moves this far makes a patch suspicious.
pub const PASSING_LIMIT: f64 = 0.25;
/// With no passing test to compare with, a new test passes if it is this far from every failing one.
const UNLIKE_FAILING: f64 = 0.4;

/// Best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Judgement {
    Kept,
    Unknown,
    /// A heuristic doubts it.
    Suspicious,
    /// It does not build, or fails a test.
    Rejected,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LabelReason {
    Similar,
    NoPassingTest,
    ChangesPassingTest,
    ChangesPassingMoreThanFailing,
    FailsTest,
    DoesNotCompile,
    ReplacesTest,
    ChangesBuild,
}

/// How a test fares on the buggy program. For a generated one, it is TEST-SIM's guess.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Label {
    Passing,
    Failing,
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
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assessment {
    pub verdict: Judgement,
    pub reason: LabelReason,
    /// `min(0.25, failing_distance) - passing_distance`; higher is better.
    pub score: Option<f64>,
    /// The largest among passing tests, `Ap`.
    pub passing_distance: Option<f64>,
    /// The mean among failing tests, `Af`.
    pub failing_distance: Option<f64>,
    /// Why it is not even plausible.
    pub problem: Option<String>,
    pub tests: Vec<ComparedTest>,
    /// Tests that were left out because two runs of the buggy program take different paths.
    pub unstable: Vec<String>,
}

/// TEST-SIM, from a new test's least distances to the original tests. `None` drops it.
pub fn label(to_passing: Option<f64>, to_failing: f64) -> Option<Label> {
    match to_passing.map(|to_passing| to_passing.total_cmp(&to_failing)) {
        Some(Ordering::Less) => Some(Label::Passing),
        Some(Ordering::Greater) => Some(Label::Failing),
        Some(Ordering::Equal) => None,
        None => (to_failing >= UNLIKE_FAILING).then_some(Label::Passing),
    }
}

/// Indexes into `assessments`, best first. Equals keep their order.
pub fn rank(assessments: &[Assessment]) -> Vec<usize> {
    let group = |index: usize| (assessments[index].verdict, assessments[index].problem.is_some());
    let score = |index: usize| assessments[index].score.unwrap_or(f64::NEG_INFINITY);
    let mut order: Vec<_> = (0..assessments.len()).collect();
    order.sort_by(|&a, &b| group(a).cmp(&group(b)).then(score(b).total_cmp(&score(a))));
    order
}

impl ComparedTest {
    /// Here eapr departs from the paper. A generated test can be so short that running the edit
    /// once is a quarter of its path, which says nothing against the edit.
    fn evidence(&self) -> Option<f64> {
        (self.generated.is_none() || self.diverges).then_some(self.distance)
    }
}

impl Assessment {
    /// PATCH-SIM, for a patch that passes the tests.
    pub(super) fn of(tests: Vec<ComparedTest>, unstable: Vec<String>) -> Self {
        let evidence = |label| tests.iter().filter(move |test| test.label == label).map(ComparedTest::evidence);
        let passing = evidence(Label::Passing).map(|distance| distance.unwrap_or(0.0)).reduce(f64::max);
        let failing: Vec<_> = evidence(Label::Failing).flatten().collect();
        let failing = (!failing.is_empty()).then(|| rounded(failing.iter().sum::<f64>() / failing.len() as f64));
        let (verdict, reason) = match passing {
            None => (Judgement::Unknown, LabelReason::NoPassingTest),
            Some(passing) if passing >= PASSING_LIMIT => (Judgement::Suspicious, LabelReason::ChangesPassingTest),
            Some(passing) if passing > failing.unwrap_or(0.0) => {
                (Judgement::Suspicious, LabelReason::ChangesPassingMoreThanFailing)
            }
            Some(_) => (Judgement::Kept, LabelReason::Similar),
        };
        let score = passing.map(|passing| rounded(failing.unwrap_or(0.0).min(PASSING_LIMIT) - passing));
        Self {
            verdict,
            reason,
            score,
            passing_distance: passing,
            failing_distance: failing,
            problem: None,
            tests,
            unstable,
        }
    }

    pub fn refused(rejection: &Rejection) -> Self {
        let reason = match rejection {
            Rejection::DoesNotCompile(_) => LabelReason::DoesNotCompile,
            Rejection::ReplacesTest(_) => LabelReason::ReplacesTest,
            Rejection::Fails { .. } => LabelReason::FailsTest,
        };
        Self {
            verdict: Judgement::Rejected,
            reason,
            problem: Some(rejection.to_string()),
            ..Self::of(Vec::new(), Vec::new())
        }
    }

    /// For a patch that was tried without its changes to these files of the build, and may need them.
    pub fn lacking(self, build_files: &[String]) -> Self {
        match (&self.problem, build_files.first()) {
            (Some(problem), Some(file)) if self.reason != LabelReason::ReplacesTest => {
                let problem = Some(format!(
                    "eapr does not run a build that a patch has changed, and without its change to {file} {problem}"
                ));
                Self { verdict: Judgement::Unknown, reason: LabelReason::ChangesBuild, problem, ..self }
            }
            _ => self,
        }
    }

    /// The passing test that the patch changes most, if it changes any. The project's own come first.
    pub fn witness(&self) -> Option<&ComparedTest> {
        let largest = self.passing_distance.filter(|&distance| distance > 0.0 && self.problem.is_none())?;
        self.tests.iter().find(|test| test.label == Label::Passing && test.evidence() == Some(largest))
    }

    /// Whether it is a generated test that doubts the patch.
    pub fn rests_on_a_guess(&self) -> bool {
        self.verdict == Judgement::Suspicious && self.witness().is_some_and(|witness| witness.generated.is_some())
    }

    /// The reason for the verdict, as a clause.
    pub fn explain(&self) -> String {
        let (passing, failing) = (self.passing_distance.unwrap_or(0.0), self.failing_distance.unwrap_or(0.0));
        let problem = self.problem.as_deref().unwrap_or_default();
        let witness = self.witness().map_or(String::new(), |witness| match witness.generated {
            Some(_) => format!("the generated test {}, which runs like a passing one,", witness.test),
            None => format!("the passing test {}", witness.test),
        });
        match self.reason {
            LabelReason::Similar if passing == 0.0 => {
                format!("it changes no passing test's path, and the failing ones' by {failing:.3}")
            }
            LabelReason::Similar => format!(
                "it changes passing tests' paths by at most {passing:.3}, and the failing ones' by {failing:.3}"
            ),
            LabelReason::NoPassingTest => {
                "no passing test runs the patched code, so there is nothing to compare with".into()
            }
            LabelReason::ChangesPassingTest => {
                format!("it changes the path of {witness} by {passing:.3}; the limit is {PASSING_LIMIT}")
            }
            LabelReason::ChangesPassingMoreThanFailing => {
                format!("it changes the path of {witness} by {passing:.3}, and the failing ones' by only {failing:.3}")
            }
            LabelReason::FailsTest
            | LabelReason::DoesNotCompile
            | LabelReason::ReplacesTest
            | LabelReason::ChangesBuild => problem.into(),
        }
    }
}

impl std::fmt::Display for Assessment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.verdict, self.explain())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assessed(passing: &[f64], failing: &[f64]) -> Assessment {
        let test = |label, &distance: &f64| ComparedTest {
            test: "T#t".into(),
            label,
            distance,
            steps_before: 1,
            steps_after: 1,
            diverges: true,
            generated: None,
        };
        let passing = passing.iter().map(|distance| test(Label::Passing, distance));
        Assessment::of(
            passing.chain(failing.iter().map(|distance| test(Label::Failing, distance))).collect(),
            Vec::new(),
        )
    }

    #[test]
    fn the_largest_passing_distance_meets_the_limit_and_the_failing_mean() {
        assert_eq!(assessed(&[0.0, 0.25], &[0.9]).reason, LabelReason::ChangesPassingTest);
        assert_eq!(assessed(&[0.0, 0.24], &[0.9]).reason, LabelReason::Similar);
        assert_eq!(assessed(&[0.2], &[0.0, 0.3]).reason, LabelReason::ChangesPassingMoreThanFailing);
        assert_eq!(assessed(&[0.173913], &[0.173913; 7]).reason, LabelReason::Similar);
        assert_eq!(assessed(&[], &[0.5]).verdict, Judgement::Unknown);
    }

    #[test]
    fn a_generated_test_that_only_runs_the_edit_is_no_evidence_against_it() {
        let mut tests = assessed(&[0.5], &[0.1, 0.3]).tests;
        tests[..2].iter_mut().for_each(|test| (test.generated, test.diverges) = (Some(String::new()), false));
        let Assessment { verdict, passing_distance, failing_distance, .. } = Assessment::of(tests, Vec::new());
        assert_eq!((verdict, passing_distance, failing_distance), (Judgement::Kept, Some(0.0), Some(0.3)));
    }

    #[test]
    fn a_new_test_takes_the_label_of_its_nearest() {
        assert_eq!([label(Some(0.1), 0.2), label(Some(0.2), 0.1)], [Some(Label::Passing), Some(Label::Failing)]);
        assert_eq!([label(Some(0.1), 0.1), label(None, 0.39), label(None, 0.4)], [None, None, Some(Label::Passing)]);
    }

    #[test]
    fn unknown_patches_rank_between_kept_and_rejected_ones() {
        let broken = Assessment::refused(&Rejection::ReplacesTest("ATest".into()));
        let all = [
            broken,
            assessed(&[0.9], &[1.0]),
            assessed(&[], &[1.0]),
            assessed(&[0.1], &[1.0]),
            assessed(&[0.0], &[0.2]),
        ];
        assert_eq!(rank(&all), [4, 3, 2, 1, 0]);
    }
}
