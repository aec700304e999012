//! The ways to hold bugs out, so that a model is scored on bugs that it has not seen.

use std::collections::BTreeSet;

use eapr_learn::folds;
use eapr_tables::Groups;
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Protocol {
    /// A new bug of a known project.
    KFold,
    /// A bug of a new project.
    LeaveProjectOut,
    /// A bug of a new benchmark, none of whose projects is known.
    LeaveBenchmarkOut,
    /// K-fold after selecting and resampling the whole table, so that test rows shape the training rows.
    Paper,
}

/// The rows that one fold trains on, and those that it predicts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Split {
    pub fold: usize,
    pub train: Vec<usize>,
    pub test: Vec<usize>,
}

impl Protocol {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Its scores overstate what a new bug would get.
    pub fn is_optimistic(self) -> bool {
        self == Self::Paper
    }

    /// Its name for a reader, with the warning that it needs.
    pub fn title(self) -> String {
        if self.is_optimistic() { format!("{} (optimistic)", self.name()) } else { self.name().to_owned() }
    }

    /// Whether its test bugs come from projects that training has not seen.
    pub fn holds_out_projects(self) -> bool {
        matches!(self, Self::LeaveProjectOut | Self::LeaveBenchmarkOut)
    }

    /// Its folds, or why it has none. A fold with nothing to train on or to predict is left out.
    pub fn splits(self, bugs: &[String], groups: &Groups, folds: usize, seed: u64) -> Result<Vec<Split>, &'static str> {
        let (fold_of, lack) = match self {
            Self::KFold | Self::Paper => {
                let hashed = folds::hashed(bugs, folds, seed);
                // A handful of bugs can all hash to one fold.
                let is_split = hashed.iter().any(|&fold| fold != hashed[0]);
                (if is_split { hashed } else { folds::packed(bugs, folds) }, "there is only one bug")
            }
            Self::LeaveProjectOut if !groups.has_projects() => return Err("no bug has a project"),
            Self::LeaveProjectOut => (folds::packed(&groups.projects, folds), "all the bugs are of one project"),
            Self::LeaveBenchmarkOut => {
                (folds::numbered(&groups.benchmarks).0, "no benchmark has a project that another lacks")
            }
        };
        let lack = match self {
            Self::LeaveBenchmarkOut if fold_of.iter().all(|&fold| fold == 0) => "there is only one benchmark",
            _ => lack,
        };
        let split = |&fold: &usize| {
            let (test, mut train): (Vec<usize>, Vec<usize>) = (0..bugs.len()).partition(|&bug| fold_of[bug] == fold);
            if self.holds_out_projects() && groups.has_projects() {
                let tested: BTreeSet<&String> = test.iter().map(|&bug| &groups.projects[bug]).collect();
                train.retain(|&bug| !tested.contains(&groups.projects[bug]));
            }
            (!train.is_empty()).then_some(Split { fold, train, test })
        };
        let splits: Vec<Split> = fold_of.iter().collect::<BTreeSet<_>>().into_iter().filter_map(split).collect();
        if splits.is_empty() { Err(lack) } else { Ok(splits) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn splits(protocol: Protocol, rows: &[(&str, &str)], seed: u64) -> Result<Vec<Split>, &'static str> {
        let bugs: Vec<String> = (0..rows.len()).map(|bug| bug.to_string()).collect();
        let (benchmarks, projects) =
            rows.iter().map(|&(benchmark, project)| (benchmark.into(), project.into())).unzip();
        protocol.splits(&bugs, &Groups { benchmarks, projects }, 10, seed)
    }

    #[test]
    fn a_project_that_two_benchmarks_share_is_kept_out_of_training() {
        let rows = [("A", "math"), ("A", "lang"), ("B", "math"), ("B", "camel")];
        let expected =
            [Split { fold: 0, train: vec![3], test: vec![0, 1] }, Split { fold: 1, train: vec![1], test: vec![2, 3] }];
        assert_eq!(splits(Protocol::LeaveBenchmarkOut, &rows, 1).unwrap(), expected);
    }

    #[test]
    fn two_bugs_make_two_folds_under_any_seed() {
        for seed in 0..50 {
            assert_eq!(splits(Protocol::KFold, &[("A", "math"); 2], seed).unwrap().len(), 2);
        }
    }

    #[test]
    fn a_protocol_with_nothing_to_hold_out_says_why() {
        assert_eq!(splits(Protocol::KFold, &[("A", "math")], 1), Err("there is only one bug"));
        assert_eq!(splits(Protocol::LeaveProjectOut, &[("A", "math"); 5], 1), Err("all the bugs are of one project"));
        assert_eq!(
            splits(Protocol::LeaveBenchmarkOut, &[("A", "a"), ("A", "b")], 1),
            Err("there is only one benchmark")
        );
    }
}
