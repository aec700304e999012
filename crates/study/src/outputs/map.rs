//! The map's files, and its part of the summary.

use eapr_base::Versioned;
use eapr_base::words::{self, some_of};
use eapr_select::space::{
    Extent, Footprint, MOST_OVERLAPPED, MapOverview, MapSpread, NamedFootprint, Plane, Polygons, RangedShare,
    Selection, SelectionMethod, ToolComparison, ToolOverlap,
};
use eapr_tables::write::{CsvWriter, aligned};
use serde::Serialize;

use super::{OutputFile, Outputs, SweepScore};
use crate::stages::footprints::Footprints;
use crate::stages::inputs::StudyData;
use crate::stages::projection::Map;

/// The version of the three JSON files.
const FORMAT_VERSION: u32 = 1;
/// Two axes that explain less than this may put unlike bugs side by side.
const ADEQUATE_VARIANCE: f64 = 0.5;
/// What follows the name in a table of footprints.
const FOOTPRINT_COLUMNS: [&str; 15] = [
    "area",
    "share",
    "density",
    "purity",
    "base_rate",
    "tried",
    "good",
    "inside",
    "hull_area",
    "trace3_area",
    "trace3_density",
    "trace3_purity",
    "trace3_purity_sought",
    "trace3_radius",
    "note",
];
/// What ends a table whose shares have a spread.
const SPREAD_COLUMNS: [&str; 5] = ["share_low", "share_high", "trimmed_share", "trimmed_low", "trimmed_high"];

pub fn selection(selection: &Selection) -> Outputs {
    let times = |feature: &String| selection.stability.iter().find(|chosen| &chosen.feature == feature);
    let label = |feature: &String| match times(feature) {
        Some(chosen) => format!("{feature} ({})", chosen.searches),
        None => feature.clone(),
    };
    let heading = match (selection.method, selection.fitness) {
        (SelectionMethod::Fixed, _) => "Features of the map, a fixed list".to_owned(),
        (_, None) => "Features of the map".to_owned(),
        (_, Some(fitness)) => format!(
            "Features of the map, of {} usable (how many of {} searches chose each); {} {fitness:.2}, optimistic",
            selection.candidates,
            selection.searches.len(),
            selection.measure.name(),
        ),
    };
    let list = if selection.features.is_empty() {
        vec!["none".to_owned()]
    } else {
        selection.features.iter().map(label).collect()
    };
    Outputs {
        files: vec![json("selection.json", selection)],
        summary: format!("{heading}\n  {}\n", list.join(", ")),
        warnings: selection.note.iter().cloned().collect(),
        figures: selection.fitness.map(|fitness| figure("selection_fitness", fitness)).into_iter().collect(),
    }
}

pub fn projection(data: &StudyData, map: &Map) -> Outputs {
    let mut coordinates = CsvWriter::new(["bug", "z1", "z2"]);
    for (bug, point) in data.table.bugs.iter().zip(&map.plane.points) {
        let [z1, z2] = point.unwrap_or([f64::NAN; 2]);
        coordinates.text(bug).number(z1).number(z2).end_row();
    }
    let [first, second] = map.projection.explained_variance;
    let (method, placed) = (map.projection.method.name(), map.plane.points.iter().flatten().count());
    let summary = match placed {
        0 => String::new(),
        _ => format!(
            "  {method} places {placed} bugs on two axes that explain {} of their variance ({} + {})\n",
            percent(Some(first + second)),
            percent(Some(first)),
            percent(Some(second)),
        ),
    };
    Outputs {
        files: vec![
            json("projection.json", &*map.projection),
            OutputFile::new("coordinates.csv", coordinates.finish()),
        ],
        summary,
        warnings: projection_warnings(map),
        figures: vec![figure("explained_variance", first + second)],
    }
}

/// Why the map is missing, partial or not to be trusted.
pub fn projection_warnings(map: &Map) -> Vec<String> {
    let (projection, plane) = (&map.projection, &map.plane);
    let unplaced: Vec<&str> = (map.table.bugs.iter().zip(&plane.points))
        .filter_map(|(bug, point)| point.is_none().then_some(bug.as_str()))
        .collect();
    if projection.scales.iter().all(Option::is_none) {
        return vec!["there is no map, since it needs a feature that differs between two bugs".to_owned()];
    }
    let constant: Vec<&str> = (projection.features.iter().zip(&projection.scales))
        .filter_map(|(feature, scale)| scale.is_none().then_some(feature.as_str()))
        .collect();
    let explained: f64 = projection.explained_variance.iter().sum();
    let warnings = [
        (!constant.is_empty())
            .then(|| format!("constant or missing, and so of no weight in the map: {}", some_of(&constant, 5))),
        (!unplaced.is_empty())
            .then(|| format!("not on the map, having none of its features: {}", some_of(&unplaced, 5))),
        plane.hull.is_empty().then(|| "the bugs lie on one line of the map, so no footprint has an area".to_owned()),
        (explained < ADEQUATE_VARIANCE).then(|| {
            format!(
                "the two axes explain under half of the variance ({}), so bugs that look close may differ; \
                 try fewer features",
                percent(Some(explained))
            )
        }),
    ];
    warnings.into_iter().flatten().collect()
}

pub fn footprints(_data: &StudyData, footprints: &Footprints) -> Outputs {
    let Footprints { plane, tools, compared, atlas, spread } = footprints;
    let in_common = ["common_bugs", "common_good", "common_area"];
    let mut table = CsvWriter::new(["tool"].iter().chain(&FOOTPRINT_COLUMNS).chain(&in_common).chain(&SPREAD_COLUMNS));
    for (place, (tool, common)) in tools.iter().zip(&compared.footprints).enumerate() {
        footprint_cells(table.text(&tool.name), &tool.footprint, compared.share(place, plane));
        table.count(common.tried).count(common.good).number(common.region().area);
        end_with_spread(&mut table, spread.tools[place]);
    }
    let mut regions = CsvWriter::new(["kind", "name"].iter().chain(&FOOTPRINT_COLUMNS));
    for NamedFootprint { kind, name, footprint } in atlas.regions() {
        footprint_cells(regions.text(kind.name()).text(name), footprint, plane.share(footprint.region().area));
        regions.end_row();
    }
    let shapes = Shapes {
        space_area: plane.area,
        space: &plane.hull,
        footprints: (tools.iter().map(|tool| &**tool).chain(atlas.regions()))
            .map(|named| FootprintShapes {
                kind: named.kind.name(),
                name: &named.name,
                hull: &named.footprint.hull.shape,
                trace3: &named.footprint.trace3.shape,
            })
            .collect(),
    };
    Outputs {
        files: vec![
            OutputFile::new("footprints.csv", table.finish()),
            OutputFile::new("overlaps.csv", overlap_table(&compared.overlaps)),
            OutputFile::new("regions.csv", regions.finish()),
            OutputFile::new("region-overlaps.csv", crossing_table(atlas)),
            OutputFile::new("new-ground.csv", new_ground_table(atlas, spread, plane)),
            json("shapes.json", &shapes),
        ],
        summary: footprint_summary(footprints) + &benchmark_summary(footprints),
        warnings: comparison_warnings(compared),
        ..Outputs::default()
    }
}

/// Every piece of every footprint, for those who draw their own figures.
#[derive(Serialize)]
struct Shapes<'a> {
    space_area: f64,
    space: &'a Polygons,
    footprints: Vec<FootprintShapes<'a>>,
}

#[derive(Serialize)]
struct FootprintShapes<'a> {
    kind: &'a str,
    name: &'a str,
    hull: &'a Polygons,
    trace3: &'a Polygons,
}

fn footprint_cells(row: &mut CsvWriter, footprint: &Footprint, share: Option<f64>) {
    let (region, trace3) = (footprint.region(), &footprint.trace3);
    let numbers = [
        Some(region.area),
        share,
        region.density(),
        region.purity(),
        footprint.base_rate(),
        Some(footprint.tried as f64),
        Some(footprint.good as f64),
        Some(region.inside as f64),
        Some(footprint.hull.area),
        Some(trace3.area),
        trace3.density(),
        trace3.purity(),
        Some(footprint.purity_sought),
        trace3.radius,
    ];
    for number in numbers {
        row.number(number.unwrap_or(f64::NAN));
    }
    row.text(region.absence.map_or("", |absence| absence.reason()));
}

fn end_with_spread(row: &mut CsvWriter, Extent { trimmed, whole }: Extent) {
    let ((low, high), (trimmed_low, trimmed_high)) = (whole.range.unzip(), trimmed.range.unzip());
    let numbers = [low, high, trimmed.value, trimmed_low, trimmed_high];
    numbers.into_iter().fold(row, |row, number| row.number(number.unwrap_or(f64::NAN))).end_row();
}

fn comparison_warnings(compared: &ToolComparison) -> Vec<String> {
    let uneven = compared.is_uneven.then(|| match compared.common_bugs() {
        0 => "no bug was tried by every tool, so the tools are not ranked; overlaps.csv compares them in pairs"
            .to_owned(),
        bugs => format!(
            "the tools tried different bugs, so they are compared on the {} that all tried",
            words::counted(bugs, "bug")
        ),
    });
    let many = (compared.footprints.len() > MOST_OVERLAPPED)
        .then(|| format!("overlaps are given for the {MOST_OVERLAPPED} tools with the largest footprints"));
    uneven.into_iter().chain(many).collect()
}

fn overlap_table(overlaps: &[ToolOverlap]) -> String {
    let mut table = CsvWriter::new(["a", "b", "area", "a_area", "b_area", "jaccard", "tried_by_both", "good_for_both"]);
    for overlap in overlaps {
        table.text(&overlap.tools[0]).text(&overlap.tools[1]).number(overlap.area);
        table.number(overlap.areas[0]).number(overlap.areas[1]).number(overlap.jaccard().unwrap_or(f64::NAN));
        table.count(overlap.tried_by_both).count(overlap.good_for_both).end_row();
    }
    table.finish()
}

fn crossing_table(atlas: &MapOverview) -> String {
    let mut table = CsvWriter::new(["a_kind", "a", "b_kind", "b", "area", "share_of_a", "bug_share_of_a"]);
    for crossing in &atlas.crossings {
        for (kind, name) in [&crossing.of, &crossing.within] {
            table.text(kind.name()).text(name);
        }
        table.number(crossing.area).number(crossing.share.unwrap_or(f64::NAN));
        table.number(crossing.bug_share.unwrap_or(f64::NAN)).end_row();
    }
    table.finish()
}

fn new_ground_table(atlas: &MapOverview, spread: &MapSpread, plane: &Plane) -> String {
    let columns = ["benchmark", "bugs", "new_area", "new_share", "bugs_outside", "bugs_apart"];
    let mut table = CsvWriter::new(columns.iter().chain(&SPREAD_COLUMNS));
    for (ground, &extent) in atlas.novelty.iter().zip(&spread.new_ground) {
        table.text(&ground.benchmark).count(ground.bugs);
        table.number(ground.area).number(plane.share(ground.area).unwrap_or(f64::NAN));
        end_with_spread(table.count(ground.outside).count(ground.apart), extent);
    }
    table.finish()
}

fn footprint_summary(Footprints { tools, compared, spread, .. }: &Footprints) -> String {
    let row = |tool: usize| {
        let (footprint, region) = (&compared.footprints[tool], compared.footprints[tool].region());
        vec![
            tools[tool].name.clone(),
            format!("{} of {}", footprint.good, footprint.tried),
            ranged(spread.lead(tool)),
            percent(
                if spread.leads_with_trimmed { spread.tools[tool].whole } else { spread.tools[tool].trimmed }.value,
            ),
            percent(region.purity()),
            percent(footprint.base_rate()),
            region.absence.map_or("", |absence| absence.reason()).to_owned(),
        ]
    };
    let title = match compared.common_bugs() {
        _ if !compared.is_uneven => "Footprints".to_owned(),
        0 => return String::new(),
        bugs => format!("Footprints on {} in common", words::counted(bugs, "bug")),
    };
    let [lead, other] =
        if spread.leads_with_trimmed { ["trimmed hull", "whole hull"] } else { ["TRACE3", "trimmed hull"] };
    let table = columns(
        &[&title, "good", lead, other, "purity", "base rate", ""],
        spread.ranked().into_iter().map(row).collect(),
    );
    let ranges =
        if spread.maps > 1 { format!(" Ranges are over {} searches' maps.", spread.maps) } else { String::new() };
    if table.is_empty() {
        table
    } else {
        format!("{table}  Shares of the space; trimming drops the one bug that adds most.{ranges}\n")
    }
}

fn benchmark_summary(Footprints { atlas, spread, .. }: &Footprints) -> String {
    let rows = atlas.novelty.iter().enumerate().map(|(place, ground)| {
        vec![
            ground.benchmark.clone(),
            ground.bugs.to_string(),
            ranged(spread.benchmarks[place].trimmed),
            ranged(spread.new_ground[place].trimmed),
            ground.outside.to_string(),
            ground.apart.to_string(),
        ]
    });
    columns(
        &["Benchmarks", "bugs", "trimmed hull", "its new ground", "bugs beyond the others", "far from any"],
        rows.collect(),
    )
}

fn ranged(RangedShare { value, range }: RangedShare) -> String {
    let range = range.map(|(low, high)| format!(" ({} to {})", words::percent(low), words::percent(high)));
    percent(value) + &range.unwrap_or_default()
}

/// A heading row with its rows indented below it. No rows give no text.
fn columns(heading: &[&str], mut rows: Vec<Vec<String>>) -> String {
    rows.iter_mut().for_each(|row| row[0].insert_str(0, "  "));
    if rows.is_empty() { String::new() } else { format!("\n{}", aligned(heading, rows, 0..1, 0)) }
}

fn json(name: &str, body: &impl Serialize) -> OutputFile {
    let text = serde_json::to_string_pretty(&Versioned { version: FORMAT_VERSION, body }).expect("every key is text");
    OutputFile::new(name, text + "\n")
}

fn figure(name: &str, value: f64) -> SweepScore {
    SweepScore { name: name.to_owned(), value, interval: None, higher_is_better: true }
}

fn percent(share: Option<f64>) -> String {
    share.map_or_else(|| "-".to_owned(), words::percent)
}
