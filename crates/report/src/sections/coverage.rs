//! What is missing from the data, and why.

use std::collections::BTreeMap;

use eapr_select::space::DropReason;
use eapr_select::space::statistics::ratio;
use eapr_study::Finished;
use eapr_tables::{Attempt, Ending};

use crate::draw::colour::{BLUE, FAINT, GRID, ORANGE, PURPLE};
use crate::draw::{Axis, Colour, Heat, Legend, Rows, Swatch, heat_map};
use crate::figure::Figure;
use crate::meaning;
use crate::page::Section;
use crate::paper::Paper;
use crate::table::{Cell, ReportTable};
use crate::words::{count, counted, percent};

const ENDINGS: [(&str, Colour); 5] =
    [("success", BLUE), ("no success", FAINT), ("time-out", ORANGE), ("error", PURPLE), ("not tried", GRID)];

pub fn section(study: &Finished) -> Section {
    let (table, mut section) = (&study.data.table, Section::new("coverage", "Coverage"));
    let missing = table.values.iter().filter(|value| !value.is_finite()).count();
    section.say(format!(
        "{} of {} could be measured, and {} of the feature values are missing. A missing value is never counted as 0, \
         and an attempt that was never made is never counted as a failure.",
        count(study.bugs.iter().filter(|bug| bug.unmeasured.is_none()).count()),
        counted(table.bugs.len(), "bug"),
        percent(ratio(missing as f64, table.values.len() as f64).unwrap_or(0.0)),
    ));
    let mut benchmarks: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (bug, benchmark) in study.data.groups.benchmarks.iter().enumerate() {
        benchmarks.entry(benchmark).or_default().push(bug);
    }
    section.table(coverage_table(study, &benchmarks));
    if missing > 0 {
        section.figure(missing_values(study, &benchmarks));
    }
    if !study.data.tools.is_empty() {
        section.figure(endings(study));
    }
    section.table(problem_table(study));
    section.table(dropped_table(study));
    section
}

fn coverage_table(study: &Finished, benchmarks: &BTreeMap<&str, Vec<usize>>) -> ReportTable {
    let row = |(name, bugs): (&&str, &Vec<usize>)| {
        let counting = |keep: &dyn Fn(usize) -> bool| Cell::count(bugs.iter().filter(|&&bug| keep(bug)).count());
        let mut origins: BTreeMap<&str, usize> = BTreeMap::new();
        for origin in bugs.iter().map(|&bug| study.bugs[bug].origin.as_str()).filter(|origin| !origin.is_empty()) {
            *origins.entry(origin).or_default() += 1;
        }
        let origins: Vec<String> =
            origins.iter().map(|(origin, &bugs)| format!("{origin} ({})", count(bugs))).collect();
        vec![
            Cell::text(*name),
            Cell::count(bugs.len()),
            counting(&|bug| study.bugs[bug].unmeasured.is_none()),
            counting(&|bug| !study.bugs[bug].problems.is_empty()),
            counting(&|bug| study.map.plane.points[bug].is_some()),
            counting(&|bug| study.data.tools.iter().any(|tool| tool.attempts[bug].is_some())),
            Cell::text(origins.join(", ")),
        ]
    };
    let columns =
        ["Benchmark", "Bugs", "Measured", "With a problem", "On the map", "With an outcome", "Suspicious lines from"];
    ReportTable::new("coverage", "Bugs, by what is known of them", &columns)
        .rows(benchmarks.iter().map(row))
        .without_blank_columns()
}

fn missing_values(study: &Finished, benchmarks: &BTreeMap<&str, Vec<usize>>) -> Figure {
    let table = &study.data.table;
    let mut families: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (column, feature) in table.features.iter().enumerate() {
        families.entry(meaning::family(feature).unwrap_or("given")).or_default().push(column);
    }
    let (rows, bugs): (Vec<&str>, Vec<&Vec<usize>>) = benchmarks.iter().map(|(name, bugs)| (*name, bugs)).unzip();
    let (columns, features): (Vec<&str>, Vec<&Vec<usize>>) =
        families.iter().map(|(name, members)| (*name, members)).unzip();
    let cell = |row: usize, column: usize| {
        let values = table.subset(bugs[row], features[column]).values;
        ratio(values.iter().filter(|value| !value.is_finite()).count() as f64, values.len() as f64).map(Heat::of_share)
    };
    Figure::new(
        "missing-values",
        "Missing values, by family of features",
        heat_map(&rows, &columns, Paper::of(study).whole(), cell),
    )
    .caption(
        "A value is missing when its evidence is, such as a stack trace or a ranking. Where that follows the \
         benchmark, a learner can tell the benchmark from it.",
    )
}

/// An attempt's place in [`ENDINGS`].
fn ending(attempt: &Option<Attempt>) -> usize {
    match attempt {
        Some(Attempt { good: true, .. }) => 0,
        Some(Attempt { ending: Ending::Finished, .. }) => 1,
        Some(Attempt { ending: Ending::Timeout, .. }) => 2,
        Some(Attempt { ending: Ending::Error, .. }) => 3,
        None => 4,
    }
}

fn endings(study: &Finished) -> Figure {
    let tools = Vec::from_iter(study.shown_tools().into_iter().map(|tool| &study.data.tools[tool]));
    let bugs = study.data.table.bugs.len() as f64;
    let names: Vec<&str> = tools.iter().map(|tool| tool.tool.as_str()).collect();
    let mut rows =
        Rows::new(None, &names, Axis::new("share of the bugs", [0.0, 1.0]).of_shares(), Paper::of(study).whole());
    let mut seen = [false; ENDINGS.len()];
    for (row, tool) in tools.iter().enumerate() {
        let mut parts = ENDINGS.map(|(_, colour)| (0.0, colour));
        for place in tool.attempts.iter().map(ending) {
            (parts[place].0, seen[place]) = (parts[place].0 + 1.0 / bugs, true);
        }
        rows.bars(row, &parts, "");
    }
    let legend = ENDINGS
        .iter()
        .zip(seen)
        .filter(|(_, seen)| *seen)
        .map(|(&(name, colour), _)| (Swatch::Block(colour), name.to_owned()));
    let errors = "An error counts as a failure, though it may come from the build and not the bug; the scores are also \
                  given without errors.";
    Figure::new("attempts", "How the attempts ended", rows.finish())
        .legend(Legend(legend.collect()))
        .caption(if seen[3] { errors } else { "" })
}

fn problem_table(study: &Finished) -> ReportTable {
    let rows = study.data.table.bugs.iter().zip(&study.bugs).flat_map(|(bug, record)| {
        let problems = record
            .unmeasured
            .iter()
            .map(|cause| ("no", cause))
            .chain(record.problems.iter().map(|cause| ("yes", cause)));
        problems.map(move |(measured, cause)| vec![Cell::text(bug), Cell::text(measured), Cell::text(cause)])
    });
    ReportTable::new("problems", "Problems met while measuring", &["Bug", "Measured", "Problem"]).rows(rows).folded()
}

fn dropped_table(study: &Finished) -> ReportTable {
    let rows = study.selection.dropped.iter().map(|dropped| {
        let reason = match dropped.reason {
            DropReason::Missing => "missing for too many bugs".to_owned(),
            DropReason::Constant => "the same for every bug".to_owned(),
            DropReason::NearDuplicate => format!("nearly a copy of {}", dropped.like.as_deref().unwrap_or("another")),
        };
        vec![Cell::text(&dropped.feature), Cell::text(meaning::name(&dropped.feature)), Cell::text(reason)]
    });
    ReportTable::new("dropped-features", "Features left out of the search", &["Feature", "Name", "Why"])
        .rows(rows)
        .without_blank_columns()
        .folded()
}
