//! What a status means under the study's choice of good.

use super::params::OutcomeParams;
use super::status::{STANDARDS, StatusMeaning, is_same, meaning, normalise};
use crate::Ending;

/// What a status comes to in one study.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StatusVerdict {
    Tried { good: bool, ending: Ending },
    NotTried,
    Unknown,
}

pub fn judge(status: &str, params: &OutcomeParams) -> StatusVerdict {
    let word = normalise(status);
    let good: Vec<String> = params.good_statuses().into_iter().map(normalise).collect();
    let is_among = |words: &[String]| words.iter().any(|other| is_same(&normalise(other), &word));
    let ending = if let Some(StatusMeaning::No(ending)) = meaning(&word) { ending } else { Ending::Finished };
    let tried = |good| StatusVerdict::Tried { good, ending };
    if is_among(&params.missing) {
        return StatusVerdict::NotTried;
    } else if is_among(&params.bad) {
        return tried(false);
    } else if is_among(&good) {
        return tried(true);
    }
    let standard =
        STANDARDS.iter().filter(|(name, _)| good.iter().any(|word| word == name)).map(|&(_, grade)| grade).min();
    match meaning(&word) {
        Some(StatusMeaning::Yes) => tried(!good.iter().any(|word| matches!(meaning(word), Some(StatusMeaning::No(_))))),
        Some(StatusMeaning::Patch(grade)) => tried(standard.is_some_and(|standard| grade >= standard)),
        Some(StatusMeaning::No(_)) => tried(false),
        Some(StatusMeaning::NotTried) => StatusVerdict::NotTried,
        None => StatusVerdict::Unknown,
    }
}

/// Whether the study names its good statuses in words of its own, so that other strange words are no surprise.
pub fn has_own_words(params: &OutcomeParams) -> bool {
    params.good_statuses().into_iter().any(|word| meaning(&normalise(word)).is_none())
}
