//! The small maps that several sections draw.

use eapr_select::space::{Footprint, Point};
use eapr_study::Finished;

use crate::draw::{Colour, Pen, Scatter};

/// How many small maps a file has in a row.
pub const PANEL_COLUMNS: usize = 4;

/// The places of the bugs that `keep` accepts, by their row.
pub fn points(study: &Finished, keep: impl Fn(usize) -> bool) -> Vec<Point> {
    study.map.plane.points.iter().enumerate().filter_map(|(bug, point)| point.filter(|_| keep(bug))).collect()
}

pub fn has_map(study: &Finished) -> bool {
    study.map.plane.points.iter().any(Option::is_some)
}

/// A small map with every bug's place in range, and no bug on it yet.
pub fn panel(study: &Finished, title: &str, note: &str) -> Scatter {
    Scatter::panel(&points(study, |_| true), title, note)
}

/// A hull is drawn as a line around its shaded TRACE3 core, so that a hull that rests on outliers looks as empty as it
/// is.
pub fn draw_footprint(scatter: &mut Scatter, footprint: &Footprint, colour: Colour) {
    scatter.outline(&footprint.region().shape, Pen::new(colour, 1.2));
    scatter.shade(&footprint.trace3.shape, colour);
}
