//! The features that draw the map: what they mean, how firmly they were chosen, and where each is high.

use eapr_select::space::statistics::sorted;
use eapr_select::space::{Projection, Selection, SelectionMethod};
use eapr_study::Finished;
use eapr_study::outputs::map::projection_warnings;

use super::maps::{has_map, panel, points};
use crate::draw::colour::{BLUE, FAINT, INK, ramp};
use crate::draw::{Axis, Drawing, Legend, Pen, Rows, Swatch, Text};
use crate::figure::Figure;
use crate::meaning;
use crate::page::Section;
use crate::paper::Paper;
use crate::table::{Cell, ReportTable};
use crate::words::{count, counted, decimal, note, number, percent};

/// Figures show at most this many features; the table has them all.
const MOST_SHOWN: usize = 24;
const SHADES: [&str; 5] = ["lowest", "low", "middle", "high", "highest"];

pub fn section(study: &Finished) -> Section {
    let (selection, projection) = (&*study.selection, &*study.map.projection);
    let mut section = Section::new("features", "Features");
    section.say(how_chosen(study));
    selection
        .note
        .iter()
        .cloned()
        .chain(projection_warnings(&study.map))
        .for_each(|message| section.warn(note(&message)));
    section.table(feature_table(study));
    if has_map(study) {
        section.figure(equation(projection, Paper::of(study)));
        section.figure(feature_footprints(study));
    }
    if selection.searches.len() > 1 && selection.candidates > selection.features.len() {
        section.figure(stability(selection, Paper::of(study)));
    }
    section
}

fn how_chosen(study: &Finished) -> String {
    let selection = &study.selection;
    let frozen = if study.pipeline.freeze.is_some() { "The map is frozen: an earlier study drew it. " } else { "" };
    let features = counted(selection.features.len(), "feature");
    let chosen = match (selection.method, selection.fitness) {
        (SelectionMethod::Fixed, _) => format!("The map rests on a fixed list of {features}."),
        (_, None) => format!("The map rests on {features}."),
        (_, Some(fitness)) => format!(
            "A genetic search chose {features} of {} usable ones, so that bugs with the same outcomes lie close. On \
             the map, a held-out bug's nearest neighbours predict its outcomes with a mean {} of {}. That is \
             optimistic, since the search saw these bugs and a bug's neighbours are often of its own project; the \
             selector's held-out scores are the ones to quote.",
            count(selection.candidates),
            selection.measure.name(),
            decimal(fitness, 2),
        ),
    };
    format!("{frozen}{chosen}")
}

fn feature_table(study: &Finished) -> ReportTable {
    let (selection, projection) = (&study.selection, &study.map.projection);
    let weights = projection.loadings[0].iter().zip(&projection.loadings[1]).zip(&projection.feature_r_squared);
    let rows = projection.features.iter().zip(weights).map(|(feature, ((&z1, &z2), &r_squared))| {
        let (name, meaning) = (meaning::name(feature), meaning::meaning(study, feature));
        let chosen = selection.stability.iter().find(|chosen| &chosen.feature == feature);
        let searches = chosen.map_or(Cell::Missing, |chosen| Cell::count(chosen.searches));
        let (z1, z2, r_squared) = (Cell::decimal(z1, 2), Cell::decimal(z2, 2), Cell::decimal(r_squared, 2));
        vec![Cell::text(feature), Cell::text(name), Cell::text(meaning), z1, z2, r_squared, searches]
    });
    ReportTable::new("features", "The map's features", &["Feature", "Name", "Meaning", "z1", "z2", "R²", "Searches"])
        .caption("Each feature's weight on the two axes, and the share of its variance that the axes keep (R²).")
        .rows(rows)
        .without_blank_columns()
}

/// The coordinates as a matrix product, beside the variance that each explains.
fn equation(projection: &Projection, paper: Paper) -> Figure {
    const LINE: f64 = 19.0;
    /// Where the matrix of features starts.
    const NAMES: f64 = 176.0;
    let room = paper.part(350.0);
    let shown = |cells: Vec<String>| {
        let more = (cells.len() > MOST_SHOWN).then(|| "⋮".to_owned());
        cells
            .into_iter()
            .take(MOST_SHOWN)
            .chain(more)
            .map(|cell| Text::new(cell).within(room - NAMES - 16.0))
            .collect::<Vec<_>>()
    };
    let weights =
        projection.loadings.each_ref().map(|axis| shown(axis.iter().map(|&weight| decimal(weight, 2)).collect()));
    let names = shown(projection.features.iter().map(|feature| meaning::label(feature)).collect());
    let height = LINE * names.len().max(2) as f64 + 24.0;
    let mut drawing = Drawing::new(room, height);
    // Draws a matrix from `left`, and gives the top of its right bracket.
    let matrix = |drawing: &mut Drawing, left: f64, width: f64, columns: Vec<(f64, Vec<Text>)>| {
        let top = (height - LINE * columns[0].1.len() as f64) / 2.0;
        for (edge, inward) in [(left, 5.0), (left + width, -5.0)] {
            let (high, low) = (top - 2.0, height - top + 2.0);
            drawing.line(&[[edge + inward, high], [edge, high], [edge, low], [edge + inward, low]], Pen::new(INK, 1.2));
        }
        for (x, cells) in columns {
            for (row, cell) in cells.into_iter().enumerate() {
                drawing.text([left + x, top + LINE * (row as f64 + 0.5)], cell);
            }
        }
        top
    };
    let width = Text::widest(&names) + 14.0;
    let [first, second] = weights.map(|column| column.into_iter().map(Text::ending).collect());
    matrix(&mut drawing, 2.0, 28.0, vec![(7.0, shown(vec!["z1".to_owned(), "z2".to_owned()]))]);
    drawing.text([42.0, height / 2.0], Text::new("=").size(14).centred());
    let top = matrix(&mut drawing, 54.0, 102.0, vec![(45.0, first), (95.0, second)]);
    drawing.text([160.0, top], Text::new("T"));
    matrix(&mut drawing, NAMES, width, vec![(7.0, names)]);

    let [z1, z2] = projection.explained_variance;
    let mut bars =
        Rows::new(None, &["z1", "z2", "not shown"], Axis::new("share of the variance", [0.0, 1.0]).of_shares(), room);
    for (row, (share, colour)) in [(z1, BLUE), (z2, BLUE), ((1.0 - z1 - z2).max(0.0), FAINT)].into_iter().enumerate() {
        bars.bars(row, &[(share, colour)], &percent(share));
    }
    let panels = vec![
        ("The coordinates as a product of weights and features, as in the table above".to_owned(), drawing),
        (format!("z1 explains {} of the variance and z2 {}", percent(z1), percent(z2)), bars.finish()),
    ];
    let scales = || projection.scales.iter().flatten();
    let clipped = if scales().any(|scale| scale.clip.is_some()) { "clipped, " } else { "" };
    let powered = if scales().any(|scale| scale.box_cox.is_some()) { "Box-Cox transformed, " } else { "" };
    Figure::grid("projection", format!("The projection, by {}", projection.method.name()), panels).caption(format!(
        "Each feature is first {clipped}{powered}centred and scaled; a missing value counts as the mean. The two axes \
         explain {} of the variance.",
        percent(z1 + z2)
    ))
}

fn feature_footprints(study: &Finished) -> Figure {
    let table = &study.map.table;
    let shade = |step: usize| ramp(step as f64 / (SHADES.len() - 1) as f64);
    let draw = |(column, feature): (usize, &String)| {
        let values: Vec<f64> = table.column(column).collect();
        let known = sorted(&values);
        let range = format!("{} to {}", number(*known.first()?), number(*known.last()?));
        // Equal values share the rank of the first, so that a sparse count's zeros are all lowest. The greatest is
        // highest.
        let step = |value: f64| match known.partition_point(|&other| other < value) {
            below if below > 0 && known.last() == Some(&value) => SHADES.len() - 1,
            below => SHADES.len() * below / known.len(),
        };
        let name = meaning::label(feature);
        let mut scatter = panel(study, &[&name, &range], table.features.len());
        scatter.bugs(points(study, |bug| !values[bug].is_finite()), FAINT, 1.0);
        let shaded = (0..SHADES.len())
            .map(|at| (points(study, |bug| values[bug].is_finite() && step(values[bug]) == at), shade(at)));
        scatter.mingle(&shaded.collect::<Vec<_>>(), 1.2);
        Some((format!("{name} on the map, from {range}"), scatter.finish()))
    };
    let panels = table.features.iter().enumerate().filter_map(draw).take(MOST_SHOWN).collect();
    let mut legend =
        Legend(SHADES.iter().enumerate().map(|(at, name)| (Swatch::Dot(shade(at)), (*name).to_owned())).collect());
    if table.values.iter().any(|value| !value.is_finite()) {
        legend = legend.with(Swatch::Dot(FAINT), "missing");
    }
    Figure::grid("feature-footprints", "Feature footprints", panels).legend(legend).caption(
        "Bugs coloured by their rank on each feature, in fifths. Set a panel beside a tool's to see what its ground is \
         like.",
    )
}

fn stability(selection: &Selection, paper: Paper) -> Figure {
    let searches = selection.searches.len();
    let is_on_map = |feature: &String| selection.features.contains(feature);
    let mut shown: Vec<_> = selection.stability.iter().collect();
    shown.sort_by_key(|chosen| !is_on_map(&chosen.feature));
    shown.truncate(MOST_SHOWN);
    shown.sort_by_key(|chosen| std::cmp::Reverse(chosen.searches));
    let names: Vec<String> = shown.iter().map(|chosen| meaning::label(&chosen.feature)).collect();
    let mut rows = Rows::new(
        None,
        &names,
        Axis::new("share of the searches that chose it", [0.0, 1.0]).of_shares(),
        paper.whole(),
    );
    for (row, chosen) in shown.iter().enumerate() {
        let colour = if is_on_map(&chosen.feature) { BLUE } else { FAINT };
        rows.bars(row, &[(chosen.searches as f64 / searches as f64, colour)], &chosen.searches.to_string());
    }
    let settled = selection.stability.iter().filter(|chosen| 2 * chosen.searches > searches).count();
    Figure::new("selection-stability", format!("Stability over {searches} seeds"), rows.finish())
        .legend(
            Legend::default()
                .with(Swatch::Block(BLUE), "on the map")
                .with(Swatch::Block(FAINT), "chosen by other searches"),
        )
        .caption(format!(
            "The searches chose {} between them, and most agreed on {}. A feature that few chose has stand-ins: read \
             no cause into it.",
            counted(selection.stability.len(), "feature"),
            if settled == 0 { "none".to_owned() } else { count(settled) },
        ))
}
