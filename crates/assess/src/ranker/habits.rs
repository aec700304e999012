//! How natural new code is in a project: whether the project already has its runs of three tokens.

use std::hash::BuildHasher;

use eapr_java::lexer::{Token, tokens};
use rustc_hash::{FxBuildHasher, FxHashSet};

/// Tools differ in whether they print these.
const OPTIONAL: [&str; 4] = ["(", ")", "{", "}"];
const RUN: usize = 3;

pub struct Habits(FxHashSet<u64>);

impl Habits {
    pub fn of<'a>(sources: impl IntoIterator<Item = &'a str>) -> Self {
        Self(sources.into_iter().flat_map(|source| runs(&words(source))).collect())
    }

    /// The share of the runs around a change that the project does not have. `None` if nothing is written.
    pub fn novelty(&self, old: &str, new: &str) -> Option<f64> {
        let (old, new) = (words(old), words(new));
        let mut around = Vec::new();
        for operation in similar::capture_diff_slices(similar::Algorithm::Myers, &old, &new) {
            let (tag, _, written) = operation.as_tag_tuple();
            if tag != similar::DiffTag::Equal && !written.is_empty() {
                around.extend(runs(&new[written.start.saturating_sub(RUN - 1)..new.len().min(written.end + RUN - 1)]));
            }
        }
        let unknown = around.iter().filter(|run| !self.0.contains(run)).count();
        (!around.is_empty()).then(|| unknown as f64 / around.len() as f64)
    }
}

/// Of a qualified name only the last part counts, since tools differ in that too.
fn words(source: &str) -> Vec<&str> {
    let all = tokens(source);
    let is_qualifier = |at: usize, token: &Token| {
        token.text == "." || token.is_name() && all.get(at + 1).is_some_and(|next| next.text == ".")
    };
    let kept =
        all.iter().enumerate().filter(|(at, token)| !is_qualifier(*at, token) && !OPTIONAL.contains(&token.text));
    kept.map(|(_, token)| token.text).collect()
}

fn runs(words: &[&str]) -> Vec<u64> {
    words.windows(RUN).map(|run| FxBuildHasher.hash_one(run)).collect()
}
