//! How far an attempt got, in the grades by which papers count, whatever a study takes as good.

use eapr_base::Result;

use super::OutcomeParams;
use super::rows::OutcomeRows;
use super::status::{Grade, STANDARDS, StatusMeaning, meaning, normalise};
use crate::Ending;
use crate::ids::BugIndex;

/// In rising order, so that the best of several samples is their maximum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Achievement {
    Error,
    Timeout,
    NoPatch,
    /// A patch that passes the tests, and was judged wrong.
    Incorrect,
    /// A patch that passes the tests, and may be right.
    Plausible,
    Correct,
    MatchesFix,
}

/// One row of a table that records an attempt.
pub struct Achieved<'a> {
    pub tool: &'a str,
    /// The bug's position in the study, or its id if the study lacks it.
    pub bug: Result<usize, String>,
    /// `None` for a number, a plain yes or a word of the user's own.
    pub achievement: Option<Achievement>,
}

impl Achievement {
    /// `None` for a word that names no grade, such as `yes`.
    pub fn of_status(status: &str) -> Option<Self> {
        Some(match meaning(&normalise(status))? {
            StatusMeaning::Yes | StatusMeaning::NotTried => return None,
            StatusMeaning::No(Ending::Error) => Self::Error,
            StatusMeaning::No(Ending::Timeout) => Self::Timeout,
            StatusMeaning::No(Ending::Finished) => Self::NoPatch,
            StatusMeaning::Wrong(Grade::Correct) => Self::Incorrect,
            StatusMeaning::Patch(Grade::Correct) => Self::Correct,
            StatusMeaning::Patch(Grade::MatchesFix) => Self::MatchesFix,
            StatusMeaning::Patch(_) | StatusMeaning::Wrong(_) => Self::Plausible,
        })
    }

    pub fn status(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Timeout => "timeout",
            Self::NoPatch => "no-patch",
            Self::Incorrect => "incorrect",
            Self::Plausible => "patched",
            Self::Correct => "correct",
            Self::MatchesFix => "matches-fix",
        }
    }

    pub fn passes_tests(self) -> bool {
        self > Self::NoPatch
    }
}

/// Whether `status` says that there was no attempt.
pub fn is_not_tried(status: &str) -> bool {
    meaning(&normalise(status)) == Some(StatusMeaning::NotTried)
}

impl OutcomeParams {
    /// Whether a patch can be good without being correct.
    pub fn accepts_incorrect(&self) -> bool {
        let is_weak = |word: &str| STANDARDS.iter().any(|&(name, grade)| name == word && grade < Grade::Correct);
        self.good_statuses().into_iter().any(|word| is_weak(&normalise(word)))
    }
}

impl OutcomeRows {
    /// Every attempt, judged or not, on `bugs` and on any others.
    pub fn achievements(&self, bugs: &[String]) -> Result<Vec<Achieved<'_>>> {
        let index = BugIndex::new(bugs.iter().map(String::as_str));
        let positions = self.find_bugs(&mut index.join(&self.file))?;
        let ids: Vec<String> = self.bugs().map(|(id, _)| id).collect();
        let achieved = self.records.iter().filter_map(|record| {
            let status = record.status.map(|status| &self.statuses[status]);
            status.map_or(record.value.is_some(), |status| !is_not_tried(status)).then(|| Achieved {
                tool: &self.tools[record.tool],
                bug: positions[record.bug].ok_or_else(|| ids[record.bug].clone()),
                achievement: status.and_then(Achievement::of_status),
            })
        });
        Ok(achieved.collect())
    }
}
