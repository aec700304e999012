//! The words in which tables record an attempt.

use crate::Ending;
use crate::table::narrow;

pub const PATCHED: &str = "patched";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StatusMeaning {
    /// Success by whatever standard the study has.
    Yes,
    /// A patch. One of a higher grade also meets every lower standard.
    Patch(u8),
    No(Ending),
    NotTried,
}

/// Each meaning's words, as [`normalise`] leaves them.
const WORDS: [(StatusMeaning, &[&str]); 9] = [
    (StatusMeaning::Yes, &["yes", "y", "true", "t", "1", "✓", "✔", "✅", "☑", "√"]),
    (
        StatusMeaning::Patch(0),
        &["patched", "plausible", "fixed", "repaired", "success", "pass", "passed", "overfitting"],
    ),
    (StatusMeaning::Patch(1), &["passesassessment"]),
    (StatusMeaning::Patch(2), &["correct"]),
    (StatusMeaning::Patch(3), &["matchesfix"]),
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
pub const STANDARDS: [(&str, u8); 8] = [
    ("patched", 0),
    ("plausible", 0),
    ("yes", 0),
    ("true", 0),
    ("1", 0),
    ("passesassessment", 1),
    ("correct", 2),
    ("matchesfix", 3),
];

/// Whether `status` has a meaning in every study.
pub fn is_known(status: &str) -> bool {
    meaning(&normalise(status)).is_some()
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
