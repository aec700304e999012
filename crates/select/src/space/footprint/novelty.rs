//! How much of the map a benchmark covers that the others do not.

use serde::{Deserialize, Serialize};

use crate::space::neighbours::{KdTree, NearPoint};
use crate::space::{Plane, Point, Polygons};

/// A bug is apart when no other benchmark's bug is within this share of the space's width (the root of its area).
const REACH: f64 = 0.05;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Novelty {
    pub benchmark: String,
    /// Its bugs that are on the map.
    pub bugs: usize,
    /// How much the hull of all bugs would shrink without it.
    pub area: f64,
    /// Its bugs outside the hull of the others.
    pub outside: usize,
    /// Its bugs with no other benchmark's bug near, which also counts those that fill a gap within the hull.
    pub apart: usize,
}

/// Sets the bugs of `benchmark` against all the `others`.
pub fn novelty(plane: &Plane, benchmark: &str, own: &[Point], others: &[Point]) -> Novelty {
    let hull = Polygons::hull(others);
    let covers = hull.covers();
    let tree = KdTree::new(others.iter().copied().zip(0..).collect());
    let squared_gap = |bug: Point| {
        let mut nearest = [NearPoint::NONE];
        tree.search(bug, &mut nearest);
        nearest[0].squared_distance
    };
    Novelty {
        benchmark: benchmark.to_owned(),
        bugs: own.len(),
        area: (plane.area - hull.area()).max(0.0),
        outside: own.iter().filter(|&&bug| !covers(bug) && squared_gap(bug) > 0.0).count(),
        apart: own.iter().filter(|&&bug| squared_gap(bug) > REACH * REACH * plane.area).count(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_bugs_beyond_the_others_and_bugs_in_a_gap_between_them() {
        let others = [[0.0, 0.0], [10.0, 0.0], [10.0, 10.0], [0.0, 10.0]];
        let own = [[0.1, 0.1], [5.0, 5.0], [5.0, 12.0]];
        let plane = Plane::new(others.iter().chain(&own).copied().map(Some).collect());
        let found = novelty(&plane, "new", &own, &others);
        assert_eq!((found.area, found.outside, found.apart), (10.0, 1, 2));
    }
}
