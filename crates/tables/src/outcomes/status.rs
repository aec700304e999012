//! The words in which tables record an attempt.

use crate::Ending;
use crate::table::narrow;

pub const PATCHED: &str = "patched";

/// How good a patch is. One of a higher grade also meets every lower standard.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    Plausible,
    Assessed,
    Correct,
    MatchesFix,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StatusMeaning {
    /// Success by whatever standard the study has.
    Yes,
    /// A patch that reaches this grade, and may reach a higher one.
    Patch(Grade),
    /// A patch that passes the tests, and was found to fall short of this grade.
    Wrong(Grade),
    No(Ending),
    NotTried,
}

/// Each meaning's words, as [`normalise`] leaves them.
const WORDS: [(StatusMeaning, &[&str]); 11] = [
    (StatusMeaning::Yes, &["yes", "y", "true", "t", "1", "✓", "✔", "✅", "☑", "√"]),
    (
        StatusMeaning::Patch(Grade::Plausible),
        &["patched", "plausible", "fixed", "repaired", "success", "pass", "passed"],
    ),
    (StatusMeaning::Patch(Grade::Assessed), &["passesassessment"]),
    (StatusMeaning::Patch(Grade::Correct), &["correct"]),
    (StatusMeaning::Patch(Grade::MatchesFix), &["matchesfix"]),
    (StatusMeaning::Wrong(Grade::Assessed), &["failsassessment"]),
    (StatusMeaning::Wrong(Grade::Correct), &["overfitting", "overfit", "incorrect"]),
    (
        StatusMeaning::No(Ending::Finished),
        &[
            "no",
            "n",
            "false",
            "f",
            "0",
            "✗",
            "✘",
            "✕",
            "×",
            "❌",
            "nopatch",
            "unpatched",
            "notpatched",
            "nofix",
            "unfixed",
            "notfixed",
            "fail",
            "failed",
            "failure",
        ],
    ),
    (StatusMeaning::No(Ending::Timeout), &["timeout", "timedout", "killed"]),
    (StatusMeaning::No(Ending::Error), &["error", "crash", "crashed"]),
    (StatusMeaning::NotTried, &["nottried", "untried", "notrun", "skipped", "missing"]),
];

/// The words that, listed as good, bring in every patch of their grade and above.
pub const STANDARDS: [(&str, Grade); 8] = [
    ("patched", Grade::Plausible),
    ("plausible", Grade::Plausible),
    ("yes", Grade::Plausible),
    ("true", Grade::Plausible),
    ("1", Grade::Plausible),
    ("passesassessment", Grade::Assessed),
    ("correct", Grade::Correct),
    ("matchesfix", Grade::MatchesFix),
];

/// Whether `status` has a meaning in every study.
pub fn is_known(status: &str) -> bool {
    meaning(&normalise(status)).is_some()
}

/// Whether `text` answers a question, and says nothing of patches.
pub fn is_answer(text: &str) -> bool {
    yes_or_no(text).is_some() && !["patch", "fix"].iter().any(|word| normalise(text).contains(word))
}

/// A plain yes or no, in any of its spellings.
pub fn yes_or_no(text: &str) -> Option<bool> {
    match meaning(&normalise(text))? {
        StatusMeaning::Yes => Some(true),
        StatusMeaning::No(Ending::Finished) => Some(false),
        _ => None,
    }
}

/// `No patch.`, `no-patch` and `NO_PATCH` are one word.
pub fn normalise(status: &str) -> String {
    let is_ignored = |c: char| c.is_whitespace() || matches!(c, '-' | '_' | '.' | '\u{fe0f}');
    let status = gix_utils::str::precompose(status.into());
    status.chars().map(narrow).filter(|&c| !is_ignored(c)).flat_map(char::to_lowercase).collect()
}

pub fn meaning(word: &str) -> Option<StatusMeaning> {
    WORDS.iter().find(|(_, words)| words.contains(&word)).map(|&(meaning, _)| meaning)
}

/// Whether two words are the same, or both spell one way to fail, as `error` and `crash` do.
pub fn is_same(a: &str, b: &str) -> bool {
    a == b || (matches!(meaning(a), Some(StatusMeaning::No(_))) && meaning(a) == meaning(b))
}
