//! The small maps that several sections draw.

use eapr_select::space::{Footprint, FootprintMethod, Point, RangedShare};
use eapr_study::Finished;

use crate::draw::{Colour, Legend, Pen, Scatter, Swatch};
use crate::paper::Paper;
use crate::table::Cell;

/// The places of the bugs that `keep` accepts, by their row.
pub fn points(study: &Finished, keep: impl Fn(usize) -> bool) -> Vec<Point> {
    study.map.plane.points.iter().enumerate().filter_map(|(bug, point)| point.filter(|_| keep(bug))).collect()
}

pub fn has_map(study: &Finished) -> bool {
    study.map.plane.points.iter().any(Option::is_some)
}

/// A small map with every bug's place in range, and no bug on it yet.
pub fn panel(study: &Finished, heading: &[&str], of_count: usize) -> Scatter {
    Scatter::panel(&points(study, |_| true), heading, Paper::of(study).small_map(of_count))
}

/// A hull is drawn trimmed, with what its furthest bug would add in dashes. The shaded TRACE3 core within it makes a
/// hull that rests on outliers look as empty as it is.
pub fn draw_footprint(scatter: &mut Scatter, footprint: &Footprint, colour: Colour) {
    match footprint.method {
        FootprintMethod::Hull => draw_hulls(scatter, footprint, colour),
        FootprintMethod::Trace3 => scatter.outline(&footprint.trace3.shape, Pen::new(colour, 1.2)),
    }
    scatter.shade(&footprint.trace3.shape, colour);
}

pub fn draw_hulls(scatter: &mut Scatter, footprint: &Footprint, colour: Colour) {
    scatter.outline(&footprint.hull.shape, Pen::new(colour, 0.7).dashed());
    scatter.outline(&footprint.trimmed, Pen::new(colour, 1.4));
}

pub fn hull_legend(legend: Legend, colour: Colour) -> Legend {
    let legend = legend.with(Swatch::Line(Pen::new(colour, 1.4)), "trimmed hull");
    legend.with(Swatch::Line(Pen::new(colour, 0.7).dashed()), "whole hull")
}

/// The share, then the two ends of its range.
pub fn share_cells(RangedShare { value, range }: RangedShare) -> [Cell; 3] {
    let (low, high) = range.unzip();
    [value, low, high].map(Cell::percent)
}

/// What a table's ranges are, after a space, or nothing if it has none.
pub fn range_note(study: &Finished) -> String {
    match study.footprints.spread.maps {
        1 => String::new(),
        maps => format!(" Low and high are the least and the greatest on the {maps} maps that the searches found."),
    }
}
