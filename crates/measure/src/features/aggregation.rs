//! One row a bug, and the names of its columns.

use std::sync::LazyLock;

use super::{AggregationParams, ClassSelection, Extraction, ExtractionParams, Family, Feature, Statistic, catalogue};

/// Each statistic's ending for a column's id, and for its name. The mean has none, so its columns are the paper's.
const STATISTICS: [(Statistic, &str, &str); 5] = [
    (Statistic::Mean, "", ""),
    (Statistic::WeightedMean, "_weighted", " (weighted mean)"),
    (Statistic::Median, "_median", " (median)"),
    (Statistic::Maximum, "_max", " (maximum)"),
    (Statistic::StandardDeviation, "_sd", " (standard deviation)"),
];

/// The catalogue as numbers: a feature that is a word becomes a 0 or 1 for each word.
static NUMBERS: LazyLock<Vec<Feature>> = LazyLock::new(|| {
    let mut numbers = Vec::new();
    for feature in catalogue() {
        numbers.extend(feature.words.is_empty().then(|| feature.clone()));
        numbers.extend(feature.words.iter().map(|word| Feature {
            id: format!("{}_{}", feature.id, word.to_uppercase()),
            name: format!("{}: {word}", feature.name),
            meaning: format!("{} Here it is `{word}`.", feature.meaning),
            words: &[],
            ..feature.clone()
        }));
    }
    numbers
});

/// The values of [`columns`], to six decimals so that they survive as text. A missing one is NaN.
pub fn aggregate(extraction: &Extraction, params: &AggregationParams) -> Vec<f64> {
    let classes = match params.classes {
        ClassSelection::All => &extraction.classes,
        ClassSelection::Suspicious => &extraction.suspicious_classes,
    };
    let distributions = || classes.iter().chain(&extraction.statements);
    let values = params.statistics.iter().flat_map(|&statistic| distributions().map(move |d| d.statistic(statistic)));
    values.chain(extraction.failure.iter().copied()).map(|value| (value * 1e6).round() / 1e6).collect()
}

/// Each statistic of each feature, then the failure features, which have one value a bug.
pub fn columns(extraction: &ExtractionParams, aggregation: &AggregationParams) -> Vec<String> {
    let wanted = NUMBERS.iter().filter(|feature| extraction.has(feature.family));
    let (single, spread): (Vec<_>, Vec<_>) = wanted.partition(|feature| feature.family == Family::Failure);
    let endings =
        aggregation.statistics.iter().flat_map(|wanted| STATISTICS.iter().filter(move |known| known.0 == *wanted));
    let spread = endings.flat_map(|(_, ending, _)| spread.iter().map(move |feature| format!("{}{ending}", feature.id)));
    spread.chain(single.iter().map(|feature| feature.id.clone())).collect()
}

/// Whether a column of [`columns`] is a mean that is weighted by suspiciousness.
pub fn is_weighted(column: &str) -> bool {
    STATISTICS.iter().any(|(statistic, ending, _)| *statistic == Statistic::WeightedMean && column.ends_with(ending))
}

/// What a column of [`columns`] measures.
pub fn describe(column: &str) -> Option<Feature> {
    let (feature, in_words) = find(column)?;
    Some(Feature { id: column.into(), name: format!("{}{in_words}", feature.name), ..feature.clone() })
}

/// What a column of [`columns`] says of a bug, in words that need no catalogue beside them.
pub fn meaning_for_a_bug(column: &str, params: &AggregationParams) -> Option<String> {
    let (feature, in_words) = find(column)?;
    let meaning = feature.meaning.replace('`', "");
    let (one, all) = match (feature.family, params.classes) {
        (Family::Failure | Family::Probe, _) => return Some(meaning),
        (Family::Statement, _) => ("statement", "suspicious statements"),
        (_, ClassSelection::All) => ("class", "program's classes"),
        (_, ClassSelection::Suspicious) => ("class", "suspicious classes"),
    };
    let statistic = if in_words.is_empty() { "mean" } else { in_words.trim_matches([' ', '(', ')']) };
    let (first, rest) = meaning.split_at(1);
    let first = first.to_lowercase();
    Some(match rest.split_once(". Here it is ") {
        Some((what, word)) if in_words.is_empty() => {
            format!("The share of the {all} for which {first}{what} is: {word}")
        }
        _ => format!("The {statistic} over the {all}. For one {one}: {first}{rest}"),
    })
}

/// A column's feature, and the ending of its name.
fn find(column: &str) -> Option<(&'static Feature, &'static str)> {
    STATISTICS.iter().find_map(|(_, ending, in_words)| {
        let id = column.strip_suffix(ending)?;
        Some((NUMBERS.iter().find(|feature| feature.id == id)?, *in_words))
    })
}
