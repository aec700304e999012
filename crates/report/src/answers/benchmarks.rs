//! Whether benchmarks differ, and in which features.

use std::collections::BTreeMap;

use eapr_analysis::benchmarks::{self, BenchmarkComparison, FeatureDifference};
use eapr_analysis::inference::LEVEL;
use eapr_study::Observations;
use serde_json::{Value, json};

use super::excerpt::Excerpt;
use crate::block::Block;
use crate::meaning;
use crate::table::{Cell, ReportTable};
use crate::words::{counted, p_value};

/// Pairs grow with the square of the benchmarks, so only the largest are all set against each other.
const MOST_PAIRED: usize = 12;
/// The report's table has this many features of each pair.
const MOST_FEATURES: usize = 5;

/// The study's benchmarks, in the order of their names.
pub fn names(study: &Observations) -> Vec<&str> {
    sizes(study).into_keys().collect()
}

/// Of the two `chosen`, of one against every other, or with none chosen of every pair.
pub fn compare(study: &Observations, chosen: &[&str]) -> Excerpt {
    let (sizes, mut all) = (sizes(study), names(study));
    let pairs: Vec<[&str; 2]> = match *chosen {
        [a, b] => vec![[a, b]],
        [one] => all.iter().filter(|&&other| other != one).map(|&other| [one, other]).collect(),
        _ => {
            all.sort_by_key(|name| std::cmp::Reverse(sizes[name]));
            all.truncate(MOST_PAIRED);
            all.sort_unstable();
            all.iter().flat_map(|&a| all.iter().map(move |&b| [a, b])).filter(|[a, b]| a < b).collect()
        }
    };
    let compared = benchmarks::compare(&study.data.table, &study.data.groups, &pairs, study.pipeline.seed);
    let (json, features) = match &compared[..] {
        [pair] if chosen.len() == 2 => (pair_json(study, pair), feature_table(study, &compared, usize::MAX)),
        _ => (
            json!({ "pairs": Vec::from_iter(compared.iter().map(|pair| pair_json(study, pair))) }),
            feature_table(study, &compared, MOST_FEATURES),
        ),
    };
    let left_out = (all.len() < sizes.len()).then(|| format!(" Only the {MOST_PAIRED} largest benchmarks are paired."));
    let summary = Block::Paragraph(summary(study, &compared) + &left_out.unwrap_or_default());
    Excerpt { json, blocks: vec![summary, Block::Table(pair_table(study, &compared)), Block::Table(features)] }
}

fn sizes(study: &Observations) -> BTreeMap<&str, usize> {
    let mut sizes = BTreeMap::new();
    study.data.groups.benchmarks.iter().for_each(|name| *sizes.entry(name.as_str()).or_default() += 1);
    sizes
}

fn summary(study: &Observations, compared: &[BenchmarkComparison]) -> String {
    let method = match study.data.groups.has_projects() {
        true => {
            "Any two projects differ, so the test deals whole projects between two benchmarks, and asks how often their \
             features then lie as far apart as they do."
        }
        false => {
            "The study names no projects, so the test deals single bugs between two benchmarks. It would take two projects for two kinds of bug."
        }
    };
    let tested = compared.iter().filter(|pair| pair.p_value.is_some()).count();
    let verdict = match compared {
        [pair] => {
            let ([a, b], p) = (&pair.benchmarks, pair.p_value.map(|p| format!(" ({})", p_value(p))));
            format!("For {a} and {b}, the answer is: {}{}.", verdict(pair, tested), p.unwrap_or_default())
        }
        _ => format!(
            "With Holm's correction, {} of {} differ at 5%.",
            compared.iter().filter(|pair| differs(pair)).count(),
            counted(tested, "pair")
        ),
    };
    format!("{method} {verdict}")
}

fn differs(pair: &BenchmarkComparison) -> bool {
    pair.corrected.is_some_and(|p| p <= LEVEL)
}

fn verdict(pair: &BenchmarkComparison, tested: usize) -> &'static str {
    match pair.p_value {
        None => "no feature in common",
        _ if differs(pair) => "they differ",
        Some(p)
            if pair.projects.contains(&1) || pair.least_p_value > LEVEL || (p <= pair.least_p_value && tested > 1) =>
        {
            "too few projects to tell"
        }
        Some(_) => "no sign of a difference",
    }
}

/// Those that hold though all the features were tried.
fn differing(pair: &BenchmarkComparison) -> impl Iterator<Item = &FeatureDifference> {
    pair.features.iter().filter(|feature| feature.p_value <= LEVEL)
}

fn pair_table(study: &Observations, compared: &[BenchmarkComparison]) -> ReportTable {
    let tested = compared.iter().filter(|pair| pair.p_value.is_some()).count();
    let row = |pair: &BenchmarkComparison| {
        let mut cells = Vec::from(pair.benchmarks.each_ref().map(Cell::text));
        cells.push(Cell::text(verdict(pair, tested)));
        cells.extend(
            pair.projects.map(|it| if study.data.groups.has_projects() { Cell::count(it) } else { Cell::Missing }),
        );
        cells.extend([pair.p_value, pair.corrected].map(Cell::p_value));
        cells.push(pair.p_value.map_or(Cell::Missing, |_| Cell::count(differing(pair).count())));
        cells
    };
    let columns = ["Benchmark", "Against", "Answer", "Projects", "Their projects", "p", "Corrected p", "Features"];
    ReportTable::new("benchmark-tests", "Whether the benchmarks differ", &columns)
        .caption("Features counts those that differ, corrected for all the features of that pair.")
        .rows(compared.iter().map(row))
        .without_blank_columns()
}

fn feature_table(study: &Observations, compared: &[BenchmarkComparison], most: usize) -> ReportTable {
    let rows = compared.iter().flat_map(|pair| {
        differing(pair).take(most).map(|FeatureDifference { feature, medians, shift, p_value }| {
            let ([a, b], id) = (&pair.benchmarks, &study.data.table.features[*feature]);
            let numbers =
                [Cell::number(medians[0]), Cell::number(medians[1]), Cell::decimal(*shift, 1), Cell::p_value(*p_value)];
            [a, b, &meaning::name(id), id].map(Cell::text).into_iter().chain(numbers).collect()
        })
    });
    let columns = ["Benchmark", "Against", "Name", "Feature", "Median", "Their median", "Shift", "Corrected p"];
    let cut = if most == MOST_FEATURES { format!("Up to {most} for each pair. ") } else { String::new() };
    ReportTable::new("benchmark-features", "The features in which they differ", &columns)
        .caption(format!(
            "{cut}The shift is how much higher the first benchmark's projects rank, in standard deviations."
        ))
        .rows(rows)
        .without_blank_columns()
        .long()
}

fn pair_json(study: &Observations, pair: &BenchmarkComparison) -> Value {
    let feature = |it: &FeatureDifference| {
        let id = &study.data.table.features[it.feature];
        json!({ "feature": id, "medians": it.medians, "shift": it.shift, "corrected_p_value": it.p_value })
    };
    json!({
        "a": pair.benchmarks[0],
        "b": pair.benchmarks[1],
        "bugs": pair.bugs,
        "projects": study.data.groups.has_projects().then_some(pair.projects),
        "p_value": pair.p_value,
        "corrected_p_value": pair.corrected,
        "least_p_value": pair.least_p_value,
        "features": Vec::from_iter(differing(pair).map(feature)),
    })
}
