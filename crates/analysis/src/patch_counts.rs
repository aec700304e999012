//! Plausible and correct patches, counted as papers count them, whatever the study takes as a success.

use eapr_tables::ToolOutcomes;
use eapr_tables::outcomes::Achievement;
use serde::Serialize;

/// One tool on some bugs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct PatchCounts {
    pub tried: usize,
    /// By the study's own standard.
    pub successes: usize,
    /// `None` if the tool's outcomes are a plain yes or no, or list only its correct patches.
    pub plausible: Option<usize>,
    /// `None` if none of the tool's patches was judged.
    pub correct: Option<usize>,
    /// Plausible patches that nobody has judged, any of which may be correct.
    pub unjudged: Option<usize>,
}

pub struct PatchCounter<'a> {
    tool: &'a ToolOutcomes,
    achievements: &'a [Option<Achievement>],
    is_graded: bool,
    is_judged: bool,
    lists_only_correct: bool,
    /// Papers list patches as correct or as merely plausible, which is then their word for a wrong one.
    is_plausible_a_verdict: bool,
}

impl<'a> PatchCounter<'a> {
    /// `achievements` has one entry for each bug.
    pub fn new(tool: &'a ToolOutcomes, achievements: &'a [Option<Achievement>]) -> Self {
        let has = |wanted: Achievement| achievements.contains(&Some(wanted));
        let lacks_grade =
            |bug: usize| achievements[bug].is_none() && tool.attempts[bug].as_ref().is_some_and(|it| it.good);
        let is_graded = achievements.iter().any(Option::is_some) && !(0..achievements.len()).any(lacks_grade);
        let has_correct = has(Achievement::Correct) || has(Achievement::MatchesFix);
        Self {
            tool,
            achievements,
            is_graded,
            is_judged: is_graded && (has_correct || has(Achievement::Incorrect)),
            lists_only_correct: has_correct && !has(Achievement::Plausible) && !has(Achievement::Incorrect),
            is_plausible_a_verdict: has(Achievement::Correct) && !has(Achievement::Incorrect),
        }
    }

    /// A patch that nobody judged is no outcome of a study of correct patches, but it was an attempt.
    pub fn has_tried(&self, bug: usize) -> bool {
        self.tool.attempts[bug].is_some() || self.achievements[bug].is_some()
    }

    pub fn count(&self, bugs: &[usize]) -> PatchCounts {
        let with = |is_counted: fn(Achievement) -> bool| {
            bugs.iter().filter(|&&bug| self.achievements[bug].is_some_and(is_counted)).count()
        };
        let tried = bugs.iter().filter(|&&bug| self.has_tried(bug)).count();
        let unjudged = if self.is_plausible_a_verdict { 0 } else { with(|grade| grade == Achievement::Plausible) };
        PatchCounts {
            tried,
            successes: bugs.iter().filter(|&&bug| self.tool.attempts[bug].as_ref().is_some_and(|it| it.good)).count(),
            plausible: (self.is_graded && !self.lists_only_correct && tried > 0)
                .then(|| with(Achievement::passes_tests)),
            correct: (self.is_judged && tried > 0).then(|| with(|grade| grade >= Achievement::Correct)),
            unjudged: (self.is_graded && tried > 0).then_some(unjudged),
        }
    }
}
