//! The words in which tables record an attempt, and what each means under the study's choice of good.

use super::OutcomeParams;
use crate::Ending;
use crate::table::narrow;

pub const PATCHED: &str = "patched";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Meaning {
    /// Success by whatever standard the study has.
    Yes,
    /// A patch. One of a higher grade also meets every lower standard.
    Patch(u8),
    No(Ending),
    NotTried,
}

/// Each meaning's words, as [`normalise`] leaves them.
const WORDS: [(Meaning, &[&str]); 9] = [
    (Meaning::Yes, &["yes", "y", "true", "t", "1", "✓", "✔", "✅", "☑", "√"]),
    (Meaning::Patch(0), &["patched", "plausible", "fixed", "repaired", "success", "pass", "passed", "overfitting"]),
    (Meaning::Patch(1), &["passesassessment"]),
    (Meaning::Patch(2), &["correct"]),
    (Meaning::Patch(3), &["matchesfix"]),
    (
        Meaning::No(Ending::Finished),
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
    (Meaning::No(Ending::Timeout), &["timeout", "timedout", "killed"]),
    (Meaning::No(Ending::Error), &["error", "crash", "crashed"]),
    (Meaning::NotTried, &["nottried", "untried", "notrun", "skipped", "missing"]),
];

/// The words that, listed as good, bring in every patch of their grade and above.
const STANDARDS: [(&str, u8); 8] = [
    ("patched", 0),
    ("plausible", 0),
    ("yes", 0),
    ("true", 0),
    ("1", 0),
    ("passesassessment", 1),
    ("correct", 2),
    ("matchesfix", 3),
];

/// What a status comes to in one study.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Tried { good: bool, ending: Ending },
    NotTried,
    Unknown,
}

pub fn judge(status: &str, params: &OutcomeParams) -> Verdict {
    let word = normalise(status);
    let good: Vec<String> = params.good_statuses().into_iter().map(normalise).collect();
    let is_among = |words: &[String]| words.iter().any(|other| is_same(&normalise(other), &word));
    let ending = if let Some(Meaning::No(ending)) = meaning(&word) { ending } else { Ending::Finished };
    let tried = |good| Verdict::Tried { good, ending };
    if is_among(&params.missing) {
        return Verdict::NotTried;
    } else if is_among(&params.bad) {
        return tried(false);
    } else if is_among(&good) {
        return tried(true);
    }
    let standard =
        STANDARDS.iter().filter(|(name, _)| good.iter().any(|word| word == name)).map(|&(_, grade)| grade).min();
    match meaning(&word) {
        Some(Meaning::Yes) => tried(!good.iter().any(|word| matches!(meaning(word), Some(Meaning::No(_))))),
        Some(Meaning::Patch(grade)) => tried(standard.is_some_and(|standard| grade >= standard)),
        Some(Meaning::No(_)) => tried(false),
        Some(Meaning::NotTried) => Verdict::NotTried,
        None => Verdict::Unknown,
    }
}

/// Whether the study names its good statuses in words of its own, so that other strange words are no surprise.
pub fn has_own_words(params: &OutcomeParams) -> bool {
    params.good_statuses().into_iter().any(|word| meaning(&normalise(word)).is_none())
}

/// Whether `status` has a meaning in every study.
pub fn is_known(status: &str) -> bool {
    meaning(&normalise(status)).is_some()
}

/// A plain yes or no, in any of its spellings.
pub fn yes_or_no(text: &str) -> Option<bool> {
    match meaning(&normalise(text))? {
        Meaning::Yes => Some(true),
        Meaning::No(Ending::Finished) => Some(false),
        _ => None,
    }
}

/// `No patch.`, `no-patch` and `NO_PATCH` are one word.
pub fn normalise(status: &str) -> String {
    let is_ignored = |c: char| c.is_whitespace() || matches!(c, '-' | '_' | '.' | '\u{fe0f}');
    let status = gix_utils::str::precompose(status.into());
    status.chars().map(narrow).filter(|&c| !is_ignored(c)).flat_map(char::to_lowercase).collect()
}

fn meaning(word: &str) -> Option<Meaning> {
    WORDS.iter().find(|(_, words)| words.contains(&word)).map(|&(meaning, _)| meaning)
}

/// Whether two words are the same, or both spell one way to fail, as `error` and `crash` do.
fn is_same(a: &str, b: &str) -> bool {
    a == b || (matches!(meaning(a), Some(Meaning::No(_))) && meaning(a) == meaning(b))
}
