//! Where no tool succeeds. Failure is usually the rule, so a shape around the unsolved bugs would cover the whole map;
//! this one keeps only the ground that lies well away from every success.

use super::region::hull;
use super::{Footprint, FootprintMethod, trace};
use crate::space::neighbours::{KdTree, NearPoint};
use crate::space::{Plane, Point, Polygons};

/// A bug is clear of success when so many of its nearest bugs are unsolved that luck would do it this rarely.
const LUCK: f64 = 0.05;
/// Nothing is known of a gap between bugs whose radius is over this share of the space's width.
const WIDEST_GAP: f64 = 0.125;

/// `tools` has a column of verdicts a tool. Only the bugs that all of them tried count.
pub fn unsolved(plane: &Plane, tools: &[&[Option<bool>]]) -> Footprint {
    let is_unsolved = |bug: usize| tools.iter().map(|tool| tool[bug].map(|good| !good)).reduce(|a, b| Some(a? & b?))?;
    let bugs: Vec<(Point, bool)> =
        plane.points.iter().enumerate().filter_map(|(bug, point)| point.zip(is_unsolved(bug))).collect();
    let good = bugs.iter().filter(|bug| bug.1).count();
    let is_telling = |run: &usize| libm::pow(good as f64 / bugs.len() as f64, *run as f64) <= LUCK;
    let run = (1..bugs.len()).find(is_telling).unwrap_or(1);

    let all = KdTree::new(bugs.iter().map(|bug| bug.0).zip(0..).collect());
    let solved = KdTree::new(bugs.iter().filter(|bug| !bug.1).map(|bug| bug.0).zip(0..).collect());
    let reach = |tree: &KdTree, point: Point, count: usize| {
        let mut nearest = vec![NearPoint::NONE; count];
        tree.search(point, &mut nearest);
        nearest[count - 1].squared_distance
    };
    let is_clear = |point: Point| reach(&solved, point, 1) > reach(&all, point, run);
    let trace3 = trace::clearing(&bugs, is_clear, WIDEST_GAP * plane.area.sqrt());
    Footprint {
        method: FootprintMethod::Trace3,
        tried: bugs.len(),
        good,
        hull: hull(&bugs),
        trimmed: Polygons::default(),
        trace3,
        purity_sought: 1.0,
    }
}
