//! Where each benchmark lies, which tools it favours, and what no benchmark or tool covers.

use std::collections::HashMap;

use eapr_select::space::statistics::ratio;
use eapr_select::space::{FootprintKind, NamedFootprint};
use eapr_study::Finished;

use super::maps::{draw_footprint, draw_hulls, has_map, hull_legend, panel, points, range_note, share_cells};
use super::tools;
use crate::answers::{benchmarks, subset};
use crate::draw::colour::{BLUE, FAINT, MUTED, VERMILION, category};
use crate::draw::{Heat, Legend, Pen, Scatter, Swatch, heat_map};
use crate::figure::Figure;
use crate::page::Section;
use crate::paper::Paper;
use crate::table::{Cell, ReportTable};
use crate::words::{counted, percent};

pub fn section(study: &Finished) -> Section {
    let mut section = Section::new("benchmarks", "Benchmarks");
    if !has_map(study) {
        return section;
    }
    section.say(
        "A benchmark that lies within one tool's footprint flatters that tool, and one that lies within the other \
         benchmarks adds little to them.",
    );
    section.figure(overview(study));
    if study.footprints.atlas.benchmarks.len() > 1 {
        section.figure(small_multiples(study));
    }
    section.table(benchmark_table(study));
    if study.footprints.atlas.benchmarks.len() > 1 {
        section.extend(benchmarks::compare(study, &[]).blocks);
    }
    section.table(subset::sizes_table(study));
    if !study.map.plane.hull.is_empty() {
        section.figure(bias(study));
        section.figure(open_ground(study));
    }
    section
}

fn is_of(study: &Finished, benchmark: &NamedFootprint) -> impl Fn(usize) -> bool {
    move |bug| study.data.groups.benchmarks[bug] == benchmark.name
}

fn overview(study: &Finished) -> Figure {
    let benchmarks = &study.footprints.atlas.benchmarks;
    let mut scatter = Scatter::whole(&points(study, |_| true), &study.map.projection, Paper::of(study).whole());
    let mut legend = Legend::default();
    let mut groups = Vec::new();
    for (place, benchmark) in benchmarks.iter().enumerate() {
        groups.push((points(study, is_of(study, benchmark)), category(place)));
        legend = legend.with(Swatch::Dot(category(place)), &benchmark.name);
    }
    scatter.mingle(&groups, 0.8);
    scatter.arrows(&study.map.projection);
    Figure::new("instance-space", "The instance space", scatter.finish()).legend(legend).caption(
        "Every bug, by benchmark. An arrow points from the average bug towards those with more of its feature.",
    )
}

fn small_multiples(study: &Finished) -> Figure {
    let draw = |(place, benchmark): (usize, &NamedFootprint)| {
        let NamedFootprint { name, footprint, .. } = benchmark;
        let share = study.footprints.spread.benchmarks[place].trimmed.value;
        let extent = share.map(|share| format!(" · {}", percent(share))).unwrap_or_default();
        let note = counted(footprint.good, "bug") + &extent;
        let mut scatter = panel(study, &[name, &note], study.footprints.atlas.benchmarks.len());
        scatter.bugs(points(study, |bug| !is_of(study, benchmark)(bug)), FAINT, 1.0);
        draw_hulls(&mut scatter, footprint, category(place));
        scatter.bugs(points(study, is_of(study, benchmark)), category(place), 1.2);
        (format!("{name}: {note}"), scatter.finish())
    };
    let panels: Vec<_> = study.footprints.atlas.benchmarks.iter().enumerate().map(draw).collect();
    Figure::grid("benchmark-footprints", "Benchmark footprints", panels)
        .legend(hull_legend(Legend::default(), MUTED))
        .caption("Each has its trimmed hull's share of the space. The other benchmarks' bugs are grey.")
}

fn benchmark_table(study: &Finished) -> ReportTable {
    let (atlas, plane, successes) = (&study.footprints.atlas, &study.map.plane, tools::successes(study));
    let row = |(place, benchmark): (usize, &NamedFootprint)| {
        let bugs = || (0..successes.len()).filter(|&bug| is_of(study, benchmark)(bug));
        let tried = || bugs().filter_map(|bug| successes[bug]);
        let ground = atlas.novelty.get(place);
        let mut cells = vec![
            Cell::text(&benchmark.name),
            Cell::count(bugs().count()),
            if study.footprints.compared.is_uneven { Cell::count(tried().count()) } else { Cell::Missing },
            Cell::percent(ratio(tried().filter(|&tools| tools > 0).count() as f64, tried().count() as f64)),
        ];
        let spread = &study.footprints.spread;
        cells.extend(share_cells(spread.benchmarks[place].trimmed));
        cells.extend(share_cells(spread.new_ground.get(place).map(|it| it.trimmed).unwrap_or_default()));
        cells.extend([
            Cell::percent(plane.share(benchmark.footprint.region().area)),
            Cell::percent(ground.and_then(|ground| plane.share(ground.area))),
            ground.map_or(Cell::Missing, |ground| Cell::count(ground.outside)),
            ground.map_or(Cell::Missing, |ground| Cell::count(ground.apart)),
        ]);
        cells
    };
    let columns = [
        "Benchmark",
        "Bugs",
        "Tried by all",
        "Some tool succeeds",
        "Trimmed share",
        "Low",
        "High",
        "Trimmed new ground",
        "Low new",
        "High new",
        "Share of the space",
        "New ground",
        "Bugs outside",
        "Bugs apart",
    ];
    let new_ground = " New ground is the share of the space that would be lost without the benchmark. Its bugs are outside \
                   when they lie beyond the hull of all the others, and apart when none of those is near.";
    (ReportTable::new("benchmarks", "What each benchmark covers", &columns)
        .rows(atlas.benchmarks.iter().enumerate().map(row)))
    .caption(format!(
        "A trimmed figure leaves out the one bug that adds most to it.{}{}",
        range_note(study),
        if atlas.novelty.is_empty() { "" } else { new_ground }
    ))
    .without_blank_columns()
}

fn bias(study: &Finished) -> Figure {
    let atlas = &study.footprints.atlas;
    let names: Vec<&str> = atlas.benchmarks.iter().map(|benchmark| benchmark.name.as_str()).collect();
    let within = |kind: FootprintKind, others: &[&str]| {
        let crossings =
            atlas.crossings.iter().filter(|one| one.of.0 == FootprintKind::Benchmark && one.within.0 == kind);
        let shares: HashMap<_, _> = crossings.map(|one| ((&*one.of.1, &*one.within.1), one.bug_share)).collect();
        let cell = |row: usize, column: usize| shares.get(&(names[row], others[column]))?.map(Heat::of_share);
        (
            format!("The share of each benchmark's bugs within each {}'s footprint", kind.name()),
            heat_map(&names, others, Paper::of(study).whole(), cell),
        )
    };
    let tools: Vec<&str> =
        tools::shown_by_size(study).iter().map(|&tool| study.footprints.tools[tool].name.as_str()).collect();
    let panels = [
        (!tools.is_empty()).then(|| within(FootprintKind::Tool, &tools)),
        (names.len() > 1).then(|| within(FootprintKind::Benchmark, &names)),
    ];
    Figure::grid("benchmark-bias", "Benchmarks within footprints", panels.into_iter().flatten().collect())
        .caption("The share of the row's bugs that lie within the column's footprint.")
}

fn open_ground(study: &Finished) -> Figure {
    let (plane, projection, successes) = (&study.map.plane, &study.map.projection, tools::successes(study));
    let unsolved = &study.footprints.atlas.unsolved.footprint;
    let scatter_outcomes = |scatter: &mut Scatter| {
        scatter.bugs(points(study, |bug| successes[bug].unwrap_or(0) == 0), FAINT, 1.0);
        scatter.bugs(points(study, |bug| successes[bug].unwrap_or(0) > 0), BLUE, 1.0);
    };
    let note = match plane.share(unsolved.region().area).filter(|&share| share > 0.0) {
        Some(share) => format!("{} · {} of the space", counted(unsolved.region().inside, "bug"), percent(share)),
        None => "no such region".to_owned(),
    };
    let width = Paper::of(study).part(340.0);
    let mut hard = Scatter::panel(&points(study, |_| true), &["Where no tool succeeds", &note], width);
    scatter_outcomes(&mut hard);
    draw_footprint(&mut hard, unsolved, VERMILION);

    let mut extent = points(study, |_| true);
    extent.extend(projection.edge.rings().flatten());
    let filled = ratio(plane.hull.overlap(&projection.edge), projection.edge.area());
    let edge_note = filled.map_or_else(String::new, |share| format!("the bugs' hull fills {} of it", percent(share)));
    let mut possible = Scatter::panel(&extent, &["The possible space", &edge_note], width);
    scatter_outcomes(&mut possible);
    possible.outline(&projection.edge, Pen::new(MUTED, 1.2).dashed());

    let panels = vec![
        (format!("Where no tool succeeds: {note}"), hard.finish()),
        (format!("The possible space: {edge_note}"), possible.finish()),
    ];
    let legend = (Legend::default()
        .with(Swatch::Dot(BLUE), "some tool succeeds")
        .with(Swatch::Dot(FAINT), "none does, or not all tried"))
    .with(Swatch::Shade(VERMILION), "unsolved ground")
    .with(Swatch::Line(Pen::new(MUTED, 1.2).dashed()), "edge of the possible space");
    Figure::grid("open-ground", "Open ground", panels).legend(legend).caption(
        "New tools are needed on unsolved ground, which lies well away from every success. New benchmarks are needed \
         in the empty parts of the possible space, where a bug could lie with each feature in its known range and \
         strongly correlated features moving together.",
    )
}
