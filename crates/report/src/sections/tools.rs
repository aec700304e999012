//! Each tool's footprint, and how the footprints overlap.

use eapr_select::space::statistics::ratio;
use eapr_select::space::{FootprintMethod, NamedFootprint, verdicts};
use eapr_study::{Finished, StudyData};

use super::maps::{PANEL_COLUMNS, draw_footprint, has_map, panel, points};
use crate::draw::colour::{BLUE, FAINT};
use crate::draw::{Heat, Legend, Pen, Swatch, heat_map};
use crate::figure::Figure;
use crate::page::Section;
use crate::table::{Cell, ReportTable};
use crate::words::{count, list, percent};

pub fn section(study: &Finished) -> Section {
    let mut section = Section::new("tools", "Tools");
    if study.data.tools.is_empty() {
        return section;
    }
    section.say(match study.pipeline.footprints.method {
        FootprintMethod::Hull => {
            "A tool's footprint is the convex hull of the bugs on which it succeeds, so its area says how varied those \
             bugs are, not how many. One outlier can inflate a hull; the TRACE3 shape within it keeps only the ground \
             where successes are dense."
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
            "Only some tools are known to have been told where the fault lies, which favours them: {}.",
            list(&told, 30)
        ));
    }
    if has_map(study) {
        section.figure(small_multiples(study));
        section.table(footprint_table(study));
    } else {
        section.warn("There are no footprints, since there is no map.");
    }
    if study.footprints.overlaps.iter().any(|overlap| overlap.jaccard().is_some()) {
        section.figure(overlap_figure(study));
        section.table(overlap_table(study));
    }
    section
}

/// For each bug, how many tools succeed on it, or `None` if none was tried.
pub fn successes(data: &StudyData) -> Vec<Option<usize>> {
    let of_bug = |bug: usize| {
        let attempts = data.tools.iter().filter_map(|tool| tool.attempts[bug].as_ref());
        attempts.map(|attempt| usize::from(attempt.good)).reduce(|a, b| a + b)
    };
    (0..data.table.bugs.len()).map(of_bug).collect()
}

/// The tools' places in the study, largest footprint first.
pub fn by_area(study: &Finished) -> Vec<usize> {
    let area = |tool: usize| study.footprints.tools[tool].footprint.region().area;
    let mut order: Vec<usize> = (0..study.footprints.tools.len()).collect();
    order.sort_by(|&a, &b| area(b).total_cmp(&area(a)));
    order
}

fn small_multiples(study: &Finished) -> Figure {
    let draw = |tool: usize| {
        let NamedFootprint { name, footprint, .. } = &*study.footprints.tools[tool];
        let verdicts = verdicts(&study.data.tools[tool]);
        let extent = match study.map.plane.share(footprint.region().area).filter(|&share| share > 0.0) {
            Some(share) => format!("{} of the space", percent(share)),
            None => "no footprint".to_owned(),
        };
        let note = format!("{} of {} bugs · {extent}", count(footprint.good), count(footprint.tried));
        let mut scatter = panel(study, name, &note);
        scatter.bugs(points(study, |bug| verdicts[bug] == Some(false)), FAINT, 1.0);
        draw_footprint(&mut scatter, footprint, BLUE);
        scatter.bugs(points(study, |bug| verdicts[bug] == Some(true)), BLUE, 1.35);
        (format!("{name}: {note}"), scatter.finish())
    };
    let mut legend = Legend::default().with(Swatch::Dot(BLUE), "success").with(Swatch::Dot(FAINT), "no success");
    if study.pipeline.footprints.method == FootprintMethod::Hull {
        legend = legend.with(Swatch::Line(Pen::new(BLUE, 1.2)), "convex hull");
    }
    Figure::grid("tool-footprints", "Tool footprints", PANEL_COLUMNS, by_area(study).into_iter().map(draw).collect())
        .legend(legend.with(Swatch::Shade(BLUE), "TRACE3 shape"))
        .caption("The same map for each tool, largest footprint first. A bug that the tool did not try is not drawn.")
}

fn footprint_table(study: &Finished) -> ReportTable {
    let (plane, successes) = (&study.map.plane, successes(&study.data));
    let row = |tool: usize| {
        let NamedFootprint { name, footprint, .. } = &*study.footprints.tools[tool];
        let (region, core) = (footprint.region(), footprint.core().map(|_| &footprint.trace3));
        let verdicts = verdicts(&study.data.tools[tool]);
        let alone = verdicts.iter().zip(&successes).filter(|&(&good, &tools)| good == Some(true) && tools == Some(1));
        vec![
            Cell::text(name),
            Cell::count(footprint.tried),
            Cell::count(footprint.good),
            Cell::count(alone.count()),
            Cell::decimal(region.area, 2),
            Cell::percent(plane.share(region.area)),
            Cell::decimal(region.density(), 1),
            Cell::percent(region.purity()),
            Cell::percent(footprint.base_rate()),
            Cell::percent(core.and_then(|core| plane.share(core.area))),
            Cell::percent(core.and_then(|core| core.purity())),
            Cell::text(region.absence.map_or("", |absence| absence.reason())),
        ]
    };
    let columns = [
        "Tool",
        "Tried",
        "Successes",
        "Alone",
        "Area",
        "Share",
        "Density",
        "Purity",
        "Base rate",
        "TRACE3 share",
        "TRACE3 purity",
        "Why no footprint",
    ];
    let caption = "Alone counts the bugs on which no other tool succeeds. Share is of the hull of all bugs; density is \
                   bugs per unit of area. Purity is the success rate inside the footprint: it tells something only as \
                   far as it exceeds the base rate, the success rate on all bugs.";
    ReportTable::new("footprints", "Footprint sizes", &columns)
        .caption(caption)
        .rows(by_area(study).into_iter().map(row))
        .without_blank_columns()
}

fn overlap_figure(study: &Finished) -> Figure {
    let (order, Finished { footprints, .. }) = (by_area(study), study);
    let names: Vec<&str> = order.iter().map(|&tool| footprints.tools[tool].name.as_str()).collect();
    let cell = |row: usize, column: usize| {
        let share = if row == column {
            study.map.plane.share(footprints.tools[order[row]].footprint.region().area)?
        } else {
            let has = |pair: &[String; 2], tool: usize| pair.iter().any(|name| name == names[tool]);
            let overlap = footprints.overlaps.iter().find(|one| has(&one.tools, row) && has(&one.tools, column))?;
            ratio(overlap.area, overlap.areas[usize::from(overlap.tools[1] == names[row])])?
        };
        Some(Heat { shade: (row != column).then_some(share), ..Heat::of_share(share) })
    };
    Figure::new("overlaps", "Areas and overlaps", heat_map(&names, &names, cell)).caption(
        "How much of the row's footprint lies within the column's, both drawn from the bugs that both tools tried. \
         The unshaded diagonal has each footprint's share of the space.",
    )
}

fn overlap_table(study: &Finished) -> ReportTable {
    let rows = study.footprints.overlaps.iter().map(|overlap| {
        let [a, b] = overlap.tools.each_ref().map(Cell::text);
        let (tried, good) = (Cell::count(overlap.tried_by_both), Cell::count(overlap.good_for_both));
        vec![a, b, Cell::decimal(overlap.area, 2), Cell::percent(overlap.jaccard()), tried, good]
    });
    let columns = ["First tool", "Second tool", "Shared area", "Of their union", "Both tried", "Both succeed"];
    ReportTable::new("overlaps", "Overlaps, pair by pair", &columns).rows(rows).folded()
}
