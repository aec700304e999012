//! Each tool's footprint, and how the footprints overlap.

use std::collections::HashMap;

use eapr_select::space::statistics::ratio;
use eapr_select::space::{FootprintMethod, MOST_OVERLAPPED, NamedFootprint, RangedShare, verdicts};
use eapr_study::Finished;

use super::maps::{draw_footprint, has_map, hull_legend, panel, points, range_note, share_cells};
use super::tool_groups::{self, ToolGroup};
use crate::draw::colour::{BLUE, FAINT, MUTED};
use crate::draw::{Axis, Estimate, Heat, Legend, Pen, Rows, Swatch, heat_map};
use crate::figure::Figure;
use crate::page::Section;
use crate::paper::Paper;
use crate::table::{Cell, ReportTable};
use crate::words::{count, counted, list, percent};

pub fn section(study: &Finished) -> Section {
    let mut section = Section::new("tools", "Footprints");
    if study.data.tools.is_empty() {
        return section;
    }
    section.say(match study.pipeline.footprints.method {
        FootprintMethod::Hull => {
            "A tool's footprint is the convex hull of the bugs on which it succeeds, so its area says how varied those \
             bugs are, not how many. One outlier can inflate a hull, so tools are ranked by the trimmed hull, which \
             leaves out the one bug that adds most. The TRACE3 shape keeps only the ground where successes are dense."
        }
        FootprintMethod::Trace3 => {
            "A tool's footprint is its TRACE3 shape: the triangles between the bugs on which it succeeds, shrunk until \
             enough of the bugs inside are successes."
        }
    });
    let told: Vec<&str> = study
        .data
        .tools
        .iter()
        .filter(|tool| tool.given_location == Some(true))
        .map(|tool| tool.tool.as_str())
        .collect();
    if !told.is_empty() && told.len() < study.data.tools.len() {
        section.warn(format!(
            "Only some tools are known to have been told where the fault lies, which favours them, so they are ranked \
             apart and come first: {}.",
            list(&told, 30)
        ));
    }
    if let Some(ground) = common_ground(study) {
        section
            .say(format!("The tools tried different bugs. They are ranked, and their shares are given, on {ground}."));
    }
    if has_map(study) {
        section.figure(small_multiples(study));
        section.figure(sizes(study));
        section.table(footprint_table(study));
        section.table(own_table(study));
    } else {
        section.warn("There are no footprints, since there is no map.");
    }
    if study.footprints.compared.overlaps.iter().any(|overlap| overlap.jaccard().is_some()) {
        section.figure(overlap_figure(study));
        section.table(overlap_table(study));
    }
    section
}

/// For each bug that every tool tried, how many of them succeed on it.
pub fn successes(study: &Finished) -> Vec<Option<usize>> {
    let of_bug = |(bug, &is_common): (usize, &bool)| {
        let attempts = study.data.tools.iter().filter_map(|tool| tool.attempts[bug].as_ref());
        is_common.then(|| attempts.filter(|attempt| attempt.good).count())
    };
    study.footprints.compared.in_common.iter().enumerate().map(of_bug).collect()
}

/// The tools to show, largest footprint first.
pub fn shown_by_size(study: &Finished) -> Vec<usize> {
    let shown = study.shown_tools();
    study.footprints.spread.ranked().into_iter().filter(|tool| shown.binary_search(tool).is_ok()).collect()
}

/// Each tool with its group: group by group, and largest footprint first.
fn ranked<'a>(study: &Finished, groups: &'a [ToolGroup]) -> Vec<(&'a ToolGroup, usize)> {
    let by_area = shown_by_size(study);
    let of_group =
        |group: &'a ToolGroup| by_area.iter().filter(|tool| group.tools.contains(tool)).map(move |&tool| (group, tool));
    groups.iter().flat_map(of_group).collect()
}

/// What a figure that compares tools says of the bugs that it rests on, where that is not all that they tried.
pub fn common_ground(study: &Finished) -> Option<String> {
    let compared = &study.footprints.compared;
    compared.is_uneven.then(|| format!("the {} that every tool tried", counted(compared.common_bugs(), "bug")))
}

fn small_multiples(study: &Finished) -> Figure {
    let (groups, count_shown) = (tool_groups::of(study), study.shown_tools().len());
    let draw = |(_, tool): (_, usize)| {
        let NamedFootprint { name, footprint, .. } = &*study.footprints.tools[tool];
        let verdicts = verdicts(&study.data.tools[tool]);
        let extent = match study.footprints.spread.lead(tool).value.filter(|&share| share > 0.0) {
            _ if study.footprints.compared.is_uneven => String::new(),
            Some(share) => format!(" · {}", percent(share)),
            None => " · no area".to_owned(),
        };
        let note = format!("{} of {} bugs{extent}", count(footprint.good), count(footprint.tried));
        let mut scatter = panel(study, &[name, &note], count_shown);
        scatter.bugs(points(study, |bug| verdicts[bug] == Some(false)), FAINT, 1.0);
        draw_footprint(&mut scatter, footprint, BLUE);
        scatter.bugs(points(study, |bug| verdicts[bug] == Some(true)), BLUE, 1.35);
        (format!("{name}: {note}"), scatter.finish())
    };
    let mut legend = Legend::default().with(Swatch::Dot(BLUE), "success").with(Swatch::Dot(FAINT), "no success");
    if study.pipeline.footprints.method == FootprintMethod::Hull {
        legend = hull_legend(legend, BLUE);
    }
    Figure::grid("tool-footprints", "Tool footprints", ranked(study, &groups).into_iter().map(draw).collect())
        .legend(legend.with(Swatch::Shade(BLUE), "TRACE3 shape"))
        .caption(format!(
            "The same map for each tool, with its successes{}, largest footprint{} first. A bug that the tool did not try is not drawn.",
                if study.footprints.compared.is_uneven { "" } else { " and its share of the space" },
            common_ground(study).map(|ground| format!(" on {ground}")).unwrap_or_default()
        ))
}

/// Nothing, if there is only one map.
fn sizes(study: &Finished) -> Figure {
    let (spread, groups) = (&study.footprints.spread, tool_groups::of(study));
    let tools = Vec::from_iter(ranked(study, &groups).into_iter().map(|(_, tool)| tool));
    let names = Vec::from_iter(tools.iter().map(|&tool| &study.data.tools[tool].tool));
    let axis = Axis::new("share of the space", [0.0, 1.0]).of_shares();
    let mut rows = Rows::new(None, &names, axis, Paper::of(study).whole().min(560.0));
    for (row, &tool) in tools.iter().enumerate() {
        if let RangedShare { value: Some(value), range } = spread.lead(tool) {
            let baseline = spread.tools[tool].whole.value.filter(|_| spread.leads_with_trimmed);
            rows.estimate(row, Estimate { value, interval: range, baseline }, BLUE, &percent(value));
        }
    }
    let has_range = tools.iter().any(|&tool| spread.lead(tool).range.is_some());
    let panel = has_range.then(|| ("Each tool's share, as in the table below".to_owned(), rows.finish()));
    let mut legend = Legend::default()
        .with(Swatch::Dot(BLUE), if spread.leads_with_trimmed { "trimmed hull" } else { "TRACE3 shape" })
        .with(Swatch::Line(Pen::new(BLUE, 2.0)), format!("range over {} maps", spread.maps));
    if spread.leads_with_trimmed {
        legend = legend.with(Swatch::Tick(MUTED), "whole hull");
    }
    Figure::grid("footprint-sizes", "How far the sizes depend on the map", Vec::from_iter(panel))
        .legend(legend)
        .caption(
            "Each search for features finds another map, and another seed would pick one like them. Tools whose ranges \
         overlap may change places.",
        )
}

fn footprint_table(study: &Finished) -> ReportTable {
    let (plane, in_common, groups) = (&study.map.plane, &study.footprints.compared.in_common, tool_groups::of(study));
    let row = |(group, tool): (&ToolGroup, usize)| {
        let (name, footprint) = (&study.footprints.tools[tool].name, &study.footprints.compared.footprints[tool]);
        let (region, core) = (footprint.region(), footprint.core().map(|_| &footprint.trace3));
        let verdicts = verdicts(&study.data.tools[tool]);
        let alone = (0..verdicts.len())
            .filter(|&bug| in_common[bug] && verdicts[bug] == Some(true) && group.successes(study, bug) == 1);
        let (spread, extent) = (&study.footprints.spread, study.footprints.spread.tools[tool]);
        let mut cells = vec![Cell::text(group.label.unwrap_or_default()), Cell::text(name)];
        cells.extend([footprint.tried, footprint.good, alone.count()].map(Cell::count));
        cells.extend(share_cells(spread.lead(tool)));
        cells.extend([
            Cell::percent(if spread.leads_with_trimmed { extent.whole } else { extent.trimmed }.value),
            Cell::decimal(region.area, 2),
            Cell::decimal(region.density(), 1),
            Cell::percent(region.purity()),
            Cell::percent(footprint.base_rate()),
            Cell::percent(core.and_then(|core| plane.share(core.area))),
            Cell::percent(core.and_then(|core| core.purity())),
            Cell::text(region.absence.map_or("", |absence| absence.reason())),
        ]);
        cells
    };
    let [lead, other] = if study.footprints.spread.leads_with_trimmed {
        ["Trimmed share", "Share"]
    } else {
        ["Share", "Trimmed share"]
    };
    let columns = [
        "Task",
        "Tool",
        "Tried",
        "Successes",
        "Alone",
        lead,
        "Low",
        "High",
        other,
        "Area",
        "Density",
        "Purity",
        "Base rate",
        "TRACE3 share",
        "TRACE3 purity",
        "Why no footprint",
    ];
    let caption = format!(
        "Alone counts the bugs on which no other tool{} succeeds. Shares are of the hull of all bugs, and the trimmed one \
         leaves out the bug that adds most.{} Density is bugs per unit of area. Purity is the success rate inside the footprint: it tells something only as far as it exceeds \
         the base rate, the success rate on all bugs.",
        if groups.len() > 1 { " with the same task" } else { "" },
        range_note(study),
    );
    let title =
        common_ground(study).map_or("Footprint sizes".to_owned(), |ground| format!("Footprint sizes, on {ground}"));
    let ranked = ranked(study, &groups).into_iter().filter(|_| in_common.contains(&true));
    ReportTable::new("footprints", title, &columns).caption(caption).rows(ranked.map(row)).without_blank_columns()
}

/// Empty unless the tools tried different bugs.
fn own_table(study: &Finished) -> ReportTable {
    let rows = study.shown_tools().into_iter().filter(|_| study.footprints.compared.is_uneven).map(|tool| {
        let NamedFootprint { name, footprint, .. } = &*study.footprints.tools[tool];
        let rates = [footprint.region().purity(), footprint.base_rate()].map(Cell::percent);
        [Cell::text(name), Cell::count(footprint.tried), Cell::count(footprint.good)].into_iter().chain(rates).collect()
    });
    ReportTable::new(
        "own-footprints",
        "Each tool on all the bugs that it tried",
        &["Tool", "Tried", "Successes", "Purity", "Base rate"],
    )
    .caption("In the order of their names. These rest on different bugs, so they do not rank the tools.")
    .rows(rows)
}

fn overlap_figure(study: &Finished) -> Figure {
    let (footprints, mut order) = (&study.footprints, shown_by_size(study));
    let overlapped = Vec::from_iter(footprints.compared.by_area().into_iter().take(MOST_OVERLAPPED));
    order.retain(|tool| overlapped.contains(tool));
    order.sort_by_key(|&tool| study.data.tools[tool].given_location != Some(true));
    let pairs: HashMap<_, _> =
        footprints.compared.overlaps.iter().map(|one| (one.tools.each_ref().map(String::as_str), one)).collect();
    let names: Vec<&str> = order.iter().map(|&tool| footprints.tools[tool].name.as_str()).collect();
    let cell = |row: usize, column: usize| {
        let share = if row == column {
            footprints.compared.share(order[row], &study.map.plane)?
        } else {
            let overlap = pairs.get(&[names[row], names[column]]).or(pairs.get(&[names[column], names[row]]))?;
            ratio(overlap.area, overlap.areas[usize::from(overlap.tools[1] == names[row])])?
        };
        Some(Heat { shade: (row != column).then_some(share), ..Heat::of_share(share) })
    };
    Figure::new("overlaps", "Areas and overlaps", heat_map(&names, &names, Paper::of(study).whole(), cell)).caption(
        "How much of the row's footprint lies within the column's, both drawn from the bugs that both tools tried. \
         The unshaded diagonal has each footprint's share of the space. No hull is trimmed here.",
    )
}

fn overlap_table(study: &Finished) -> ReportTable {
    let shown = Vec::from_iter(study.shown_tools().into_iter().map(|tool| &study.data.tools[tool].tool));
    let overlaps =
        study.footprints.compared.overlaps.iter().filter(|it| it.tools.iter().all(|tool| shown.contains(&tool)));
    let rows = overlaps.map(|overlap| {
        let [a, b] = overlap.tools.each_ref().map(Cell::text);
        let (tried, good) = (Cell::count(overlap.tried_by_both), Cell::count(overlap.good_for_both));
        vec![a, b, Cell::decimal(overlap.area, 2), Cell::percent(overlap.jaccard()), tried, good]
    });
    let columns = ["First tool", "Second tool", "Shared area", "Of their union", "Both tried", "Both succeed"];
    ReportTable::new("overlaps", "Overlaps, pair by pair", &columns).rows(rows).folded()
}
