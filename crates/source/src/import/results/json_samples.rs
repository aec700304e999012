//! What the samples in a JSON record achieved. A sample is any object in it that has a field of outcomes.

use std::collections::{BTreeMap, BTreeSet};

use eapr_tables::outcomes::{Achievement, is_not_tried, yes_or_no};
use eapr_tables::table::{is_missing, snake_case};
use serde_json::{Map, Value};

use super::json_fields::{Found, JsonField, Role, find, scalar};

/// clm's words for a patch that does not pass the tests.
const FAILING: [&str; 2] = ["uncompilable", "wrong"];

/// Reads the records of one file, and remembers what only the whole file can settle.
#[derive(Default)]
pub struct Samples<'a> {
    named: &'a [JsonField],
    pub has_outcomes: bool,
    /// Whether a field of its own says of any patch that it is correct, where no match of the fix says so anyway.
    pub has_judgements: bool,
    /// The statuses that were met.
    words: BTreeSet<String>,
    /// How often each field had each value that is no answer.
    pub unclear: BTreeMap<(String, String), usize>,
}

/// A field and its value, which nothing explains.
pub struct Strange(pub String, pub String);

impl<'a> Samples<'a> {
    pub fn new(named: &'a [JsonField]) -> Self {
        Self { named, ..Self::default() }
    }

    /// The best of the samples in `value`, if it has any.
    pub fn best(&mut self, value: &Value) -> Result<Option<Achievement>, Strange> {
        let mut best_of = |values: &mut dyn Iterator<Item = &Value>| {
            let mut best = None;
            for value in values {
                best = best.max(self.best(value)?);
            }
            Ok(best)
        };
        match value {
            Value::Array(items) => best_of(&mut items.iter()),
            Value::Object(object) => {
                let inner = best_of(&mut object.values());
                self.judge(object, inner)
            }
            _ => Ok(None),
        }
    }

    /// Whether `wrong` is used with none of the words beside which it means that tests fail.
    pub fn is_wrong_ambiguous(&self) -> bool {
        let has = |word: &str| self.words.contains(word);
        has("wrong") && !has("plausible") && !has("uncompilable")
    }

    /// `inner` is the best of the samples inside this one.
    fn judge(
        &mut self,
        sample: &Map<String, Value>,
        inner: Result<Option<Achievement>, Strange>,
    ) -> Result<Option<Achievement>, Strange> {
        let (mut reached, mut is_wrong, mut is_open, mut strange) = (None, false, false, Vec::new());
        let questions = [
            (Role::Status, Achievement::Plausible),
            (Role::Plausible, Achievement::Plausible),
            (Role::Correct, Achievement::Correct),
            (Role::MatchesFix, Achievement::MatchesFix),
        ];
        let (mut has_answer, mut is_judged_right) = (false, false);
        for (role, asked) in questions {
            for Found { name, value, yes } in find(sample, role, self.named) {
                let Some(text) = scalar(value).filter(|text| !is_missing(text) && !is_not_tried(text)) else {
                    is_open |= asked == Achievement::Plausible && !value.is_array() && !value.is_object();
                    continue;
                };
                self.has_outcomes = true;
                if let Some(answer) = yes.map(|yes| yes == text).or(yes_or_no(&text)) {
                    has_answer = true;
                    is_judged_right |= answer && role == Role::Correct;
                    is_wrong |= !answer && role == Role::Correct;
                    let failure = (asked == Achievement::Plausible).then_some(Achievement::NoPatch);
                    reached = reached.max(if answer { Some(asked) } else { failure });
                } else if let Some(achievement) = self.of_word(&text) {
                    reached = reached.max(Some(achievement));
                } else {
                    strange.push(Strange(name.to_owned(), text));
                }
            }
        }
        // A failure outranks the parts, which may be single tests that pass.
        let reached = match reached {
            None => inner?,
            Some(Achievement::Plausible) => reached.max(inner.ok().flatten()),
            own => own,
        };
        // A word such as `Disagree` leaves a patch unjudged, but something must say whether there is a patch.
        if let Some(strange) = strange.pop_if(|_| reached.is_none()) {
            return Err(strange);
        }
        strange.into_iter().for_each(|Strange(name, text)| *self.unclear.entry((name, text)).or_default() += 1);
        self.has_judgements |= is_judged_right && reached == Some(Achievement::Correct);
        Ok(match reached {
            Some(Achievement::Plausible) if is_wrong => Some(Achievement::Incorrect),
            None if has_answer && !is_open => Some(Achievement::NoPatch),
            reached => reached,
        })
    }

    fn of_word(&mut self, text: &str) -> Option<Achievement> {
        let word = snake_case(text);
        let achievement =
            Achievement::of_status(text).or(FAILING.contains(&&word[..]).then_some(Achievement::NoPatch))?;
        self.words.insert(word);
        Some(achievement)
    }
}
