//! A few bugs that stand for the study, and how well they do.

use std::collections::BTreeSet;

use eapr_analysis::subset::{BesideRandom, FeatureSpace, RANDOM_SUBSETS, Subset};
use eapr_base::{Error, Result};
use eapr_study::Observations;
use rayon::prelude::*;
use serde_json::json;

use super::excerpt::Excerpt;
use crate::block::Block;
use crate::table::{Cell, ReportTable};
use crate::words::{count, counted, decimal, percent};

/// The ids of `size` bugs, and what there is to say of them.
pub fn choose(study: &Observations, size: usize) -> Result<(Vec<&str>, Excerpt)> {
    let space = FeatureSpace::new(&study.data.table);
    if !(1..=space.bugs()).contains(&size) {
        let help = match space.bugs() {
            0 => "a subset is chosen by features, so give the benchmark its `bugs` or a `metadata` table".to_owned(),
            most => format!("ask for 1 to {most}"),
        };
        return Err(Error::new(format!("cannot choose {size} of the {} with features", counted(space.bugs(), "bug")))
            .help(help));
    }
    let subset = space.subset(size, &study.data.outcomes.tools, study.pipeline.seed);
    let ids = Vec::from_iter(subset.bugs.iter().map(|&bug| study.data.table.bugs[bug].as_str()));
    let json = json!({ "bugs": ids, "projects": projects(study, &subset.bugs), "order": subset.order, "distance": subset.distance });
    let groups = &study.data.groups;
    let row = |&bug: &usize| {
        [&study.data.table.bugs, &groups.benchmarks, &groups.projects].map(|of| Cell::text(&of[bug])).into()
    };
    let bugs =
        ReportTable::new("bugs", "The chosen bugs", &["Bug", "Benchmark", "Project"]).rows(subset.bugs.iter().map(row));
    let blocks = vec![
        Block::Paragraph(summary(study, &subset)),
        Block::Table(bugs.without_blank_columns().folded()),
        Block::Table(table(study, &[subset]).folded()),
    ];
    Ok((ids, Excerpt { json, blocks }))
}

/// Of the sizes in `report.subsets` that leave some bugs out.
pub(crate) fn sizes_table(study: &Observations) -> ReportTable {
    let space = FeatureSpace::new(&study.data.table);
    let sizes =
        BTreeSet::from_iter(study.pipeline.report.subsets.iter().filter(|size| (1..space.bugs()).contains(size)));
    let subset = |size: &usize| space.subset(*size, &study.data.outcomes.tools, study.pipeline.seed);
    table(study, &sizes.into_par_iter().map(subset).collect::<Vec<_>>())
}

fn summary(study: &Observations, subset: &Subset) -> String {
    let all = projects(study, &Vec::from_iter(0..study.data.table.bugs.len()));
    let spread = projects(study, &subset.bugs)
        .zip(all)
        .map(|(own, all)| format!(", of {own} of the {}", counted(all, "project")));
    let beside = |figure: BesideRandom| {
        let [value, median, low, high] =
            [figure.value, figure.random_median, figure.random_range.0, figure.random_range.1].map(|it| decimal(it, 2));
        format!(
            "{value}. Random subsets get {median} ({low} to {high} for nine in ten), and this one beats {} of them.",
            percent(figure.beats)
        )
    };
    let sentences = [
        Some(format!(
            "Chose {}{}, by their features alone.",
            counted(subset.bugs.len(), "bug"),
            spread.unwrap_or_default()
        )),
        subset.distance.map(|it| format!("The mean distance from a bug to the nearest of them is {}", beside(it))),
        Some(
            subset.order.map_or("The tools have no order to keep, on the bugs that they all tried.".to_owned(), |it| {
                format!("They keep the tools' order with a Kendall's tau of {}", beside(it))
            }),
        ),
    ];
    Vec::from_iter(sentences.into_iter().flatten()).join("\n")
}

fn table(study: &Observations, subsets: &[Subset]) -> ReportTable {
    let row = |Subset { bugs, distance, order }: &Subset| {
        let mut cells = vec![Cell::count(bugs.len()), projects(study, bugs).map_or(Cell::Missing, Cell::count)];
        let (low, high) = order.map(|it| it.random_range).unzip();
        cells.extend(
            [order.map(|it| it.value), order.map(|it| it.random_median), low, high].map(|it| Cell::decimal(it, 2)),
        );
        cells.push(Cell::percent(order.map(|it| it.beats)));
        cells.extend([distance.map(|it| it.value), distance.map(|it| it.random_median)].map(|it| Cell::decimal(it, 2)));
        cells
    };
    let columns =
        ["Bugs", "Projects", "Order kept", "At random", "Low", "High", "Beats", "Distance", "Distance at random"];
    let caption = format!(
        "“eapr subset” picks these without reading outcomes. Order kept is Kendall's tau between the tools' successes on \
         the subset and on all bugs, beside the median and the middle 90% of {} random subsets. Distance is from a bug \
         to the nearest one that was picked.",
        count(RANDOM_SUBSETS)
    );
    let table = ReportTable::new("subsets", "Subsets that stand for the study", &columns);
    table.caption(caption).rows(subsets.iter().map(row)).without_blank_columns()
}

fn projects(study: &Observations, bugs: &[usize]) -> Option<usize> {
    let groups = &study.data.groups;
    groups.has_projects().then(|| BTreeSet::from_iter(bugs.iter().map(|&bug| &groups.projects[bug])).len())
}
