//! Ranking texts by the words that they share with a query, and joining rankings.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

const SATURATION: f64 = 1.2;
const LENGTH_WEIGHT: f64 = 0.75;
/// Reciprocal rank fusion's constant, from Cormack, Clarke and Büttcher (2009).
const FUSION: f64 = 60.0;

/// Calls `each` with every identifier in lower case, then with its parts: `parseHTTPDate`, `parse`, `http`, `date`.
fn terms(text: &str, mut each: impl FnMut(&str)) {
    let mut lower = String::new();
    let mut emit = |term: &str| {
        lower.clear();
        lower.extend(term.chars().flat_map(char::to_lowercase));
        // So that `dates` finds `date`.
        each(lower.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(&lower));
    };
    for word in text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 1) {
        emit(word);
        let (mut start, mut previous) = (0, ' ');
        for (at, c) in word.char_indices() {
            let ends_acronym = || previous.is_uppercase() && word[at + c.len_utf8()..].starts_with(char::is_lowercase);
            if at > 0 && c.is_uppercase() && (!previous.is_uppercase() || ends_acronym()) {
                emit(&word[start..at]);
                start = at;
            }
            previous = c;
        }
        if start > 0 {
            emit(&word[start..]);
        }
    }
}

/// The indexes of the documents that share a word with `query`, best first. A document is its parts together.
pub fn rank<const PARTS: usize>(query: &str, documents: &[[&str; PARTS]]) -> Vec<usize> {
    let mut wanted: FxHashMap<String, usize> = FxHashMap::default();
    terms(query, |term| {
        let next = wanted.len();
        wanted.entry(term.to_owned()).or_insert(next);
    });
    let count = |parts: &[&str; PARTS]| {
        let (mut length, mut found) = (0u32, BTreeMap::<usize, u32>::new());
        for part in parts {
            terms(part, |term| {
                length += 1;
                wanted.get(term).into_iter().for_each(|&term| *found.entry(term).or_default() += 1);
            });
        }
        (f64::from(length), found)
    };
    let counted: Vec<_> = documents.par_iter().map(count).collect();
    let mut holders = vec![0.0; wanted.len()];
    counted.iter().flat_map(|(_, found)| found.keys()).for_each(|&term| holders[term] += 1.0);
    let total = documents.len() as f64;
    let rarity: Vec<_> = holders.iter().map(|held| libm::log(1.0 + (total - held + 0.5) / (held + 0.5))).collect();
    let mean_length = counted.iter().map(|(length, _)| length).sum::<f64>() / total;
    let score = |(length, found): &(f64, BTreeMap<usize, u32>)| {
        let damping = SATURATION * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * length / mean_length);
        found.iter().map(|(&term, &count)| rarity[term] * f64::from(count) / (f64::from(count) + damping)).sum::<f64>()
    };
    best_first(counted.iter().map(score).enumerate().filter(|&(_, score)| score > 0.0).collect())
}

/// Reciprocal rank fusion of weighted rankings.
pub fn fuse<T: Copy + Ord>(rankings: &[(f64, &[T])]) -> Vec<T> {
    let (mut scores, mut places) = (Vec::new(), BTreeMap::new());
    for (weight, ranking) in rankings {
        for (rank, &item) in ranking.iter().enumerate() {
            let place = *places.entry(item).or_insert(scores.len());
            if place == scores.len() {
                scores.push((item, 0.0));
            }
            scores[place].1 += weight / (FUSION + 1.0 + rank as f64);
        }
    }
    best_first(scores)
}

/// Ties keep their order.
pub fn best_first<T>(mut scored: Vec<(T, f64)>) -> Vec<T> {
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));
    scored.into_iter().map(|(item, _)| item).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_are_split_at_their_humps() {
        let mut all = Vec::new();
        terms("parseHTTPDates(MAX_AGE, x, größeÄndern)", |term| all.push(term.to_owned()));
        assert_eq!(all, ["parsehttpdate", "parse", "http", "date", "max", "age", "größeändern", "größe", "ändern"]);
    }

    #[test]
    fn a_rare_word_outweighs_a_common_one_and_no_word_is_no_match() {
        let documents = [["get value value"], ["get leapYear"], ["get value"], ["put value"], ["close"]];
        assert_eq!(rank("the value of a leap", &documents), [1, 0, 2, 3]);
        assert_eq!(rank::<1>("anything", &[]), [0; 0]);
    }

    #[test]
    fn second_in_both_rankings_beats_first_in_one() {
        assert_eq!(fuse(&[(1.0, &['b', 'c']), (1.0, &['a', 'c'])]), ['c', 'b', 'a']);
    }
}
