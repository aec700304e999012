//! The verdict on a patch, with all that it rests on.

use eapr_jvm::Rejection;
use serde::{Deserialize, Serialize};

use super::ranker::Chance;
use super::rule::{ComparedTest, PathFinding, PathSummary};

/// Best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Judgement {
    Kept,
    Unknown,
    /// Few patches like it are right.
    Suspicious,
    /// It does not build, or fails a test.
    Rejected,
}

/// Why a patch is not even plausible.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Problem {
    FailsTest,
    DoesNotCompile,
    ReplacesTest,
    /// It may need its change to a build file.
    ChangesBuild,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Assessment {
    Plausible(Evidence),
    /// With the problem in words.
    Refused(Problem, String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    /// `None` for a patch that changes no Java code.
    pub chance: Option<Chance>,
    pub paths: PathSummary,
    pub tests: Vec<ComparedTest>,
    /// Tests that were left out because two runs of the buggy program take different paths.
    pub unstable: Vec<String>,
}

/// Indexes into `assessments`, best first. Equals keep their order.
pub fn rank(assessments: &[Assessment]) -> Vec<usize> {
    let group = |index: usize| (assessments[index].verdict(), assessments[index].evidence().is_none());
    let chance = |index: usize| assessments[index].chance().map_or(0.0, |chance| chance.value);
    let mut order: Vec<_> = (0..assessments.len()).collect();
    order.sort_by(|&a, &b| group(a).cmp(&group(b)).then(chance(b).total_cmp(&chance(a))));
    order
}

impl Assessment {
    pub fn refused(rejection: &Rejection) -> Self {
        let problem = match rejection {
            Rejection::DoesNotCompile(_) => Problem::DoesNotCompile,
            Rejection::ReplacesTest(_) => Problem::ReplacesTest,
            Rejection::Fails { .. } => Problem::FailsTest,
        };
        Self::Refused(problem, rejection.to_string())
    }

    /// For a patch that was tried without its changes to these files of the build, and may need them.
    pub fn lacking(self, build_files: &[String]) -> Self {
        match (self, build_files.first()) {
            (Self::Refused(problem, why), Some(file)) if problem != Problem::ReplacesTest => Self::Refused(
                Problem::ChangesBuild,
                format!("eapr does not run a build that a patch has changed, and without its change to {file} {why}"),
            ),
            (assessment, _) => assessment,
        }
    }

    pub fn verdict(&self) -> Judgement {
        match self {
            Self::Refused(Problem::ChangesBuild, _) => Judgement::Unknown,
            Self::Refused(..) => Judgement::Rejected,
            _ if self.chance().is_some_and(Chance::is_low) => Judgement::Suspicious,
            Self::Plausible(evidence) if evidence.paths.finding == PathFinding::NoPassingTest => Judgement::Unknown,
            Self::Plausible(_) => Judgement::Kept,
        }
    }

    pub fn evidence(&self) -> Option<&Evidence> {
        match self {
            Self::Plausible(evidence) => Some(evidence),
            Self::Refused(..) => None,
        }
    }

    pub fn chance(&self) -> Option<&Chance> {
        self.evidence()?.chance.as_ref()
    }

    /// What the tests showed, as a clause.
    pub fn explain(&self) -> String {
        match self {
            Self::Plausible(evidence) => evidence.paths.explain(&evidence.tests),
            Self::Refused(_, why) => why.clone(),
        }
    }
}

impl Evidence {
    /// The generated test that says most against the patch, if any does.
    pub fn telling_input(&self) -> Option<&ComparedTest> {
        let crashing = self.tests.iter().find(|test| test.crashes_anew());
        let witness = self.paths.witness(&self.tests).filter(|_| self.paths.finding.is_a_doubt());
        crashing.or(witness.filter(|witness| witness.generated.is_some()))
    }
}

impl std::fmt::Display for Assessment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.verdict(), self.explain())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assessed(chance: f64, finding: PathFinding) -> Assessment {
        Assessment::Plausible(Evidence {
            chance: Some(Chance { value: chance, in_favour: Vec::new(), against: Vec::new() }),
            paths: PathSummary { finding, passing: None, failing: None },
            tests: Vec::new(),
            unstable: Vec::new(),
        })
    }

    #[test]
    fn the_chance_decides_who_is_suspicious_and_orders_each_verdict() {
        let all = [
            Assessment::refused(&Rejection::ReplacesTest("ATest".into())),
            assessed(0.001, PathFinding::Similar),
            assessed(0.9, PathFinding::NoPassingTest),
            assessed(0.3, PathFinding::Similar),
            assessed(0.5, PathFinding::ChangesPassingTest),
        ];
        use Judgement::*;
        assert_eq!(all.each_ref().map(Assessment::verdict), [Rejected, Suspicious, Unknown, Kept, Kept]);
        assert_eq!(rank(&all), [4, 3, 2, 1, 0]);
    }
}
