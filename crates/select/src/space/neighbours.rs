//! Nearest neighbours in the plane. The genetic search spends most of its time here, building a tree for each fold of
//! each subset, so the tree is one reordered array and a search allocates nothing.

use super::Point;

/// Runs of this many points are scanned instead of being split again.
const LEAF: usize = 12;

/// A k-d tree over points that each carry a number.
pub struct KdTree {
    points: Vec<(Point, u32)>,
    /// How each inner node divides its run in half, with a node's children at `2n + 1` and `2n + 2`.
    splits: Vec<Partition>,
}

#[derive(Clone, Copy, Default)]
struct Partition {
    axis: usize,
    at: f64,
}

/// A point that a search found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NearPoint {
    pub id: u32,
    pub squared_distance: f64,
}

impl NearPoint {
    /// A place that no point has filled.
    pub const NONE: Self = Self { id: u32::MAX, squared_distance: f64::INFINITY };
}

impl KdTree {
    pub fn new(mut points: Vec<(Point, u32)>) -> Self {
        let mut splits = vec![Partition::default(); points.len().div_ceil(LEAF).next_power_of_two()];
        divide(&mut points, &mut splits, 0);
        Self { points, splits }
    }

    /// Fills `nearest`, which must not be empty, with the points closest to `query`, closest first.
    pub fn search(&self, query: Point, nearest: &mut [NearPoint]) {
        nearest.fill(NearPoint::NONE);
        self.visit(0, &self.points, query, nearest);
    }

    fn visit(&self, node: usize, points: &[(Point, u32)], query: Point, nearest: &mut [NearPoint]) {
        if points.len() <= LEAF {
            return scan(points, query, nearest);
        }
        let Partition { axis, at } = self.splits[node];
        let (below, above) = points.split_at(points.len() / 2);
        let (low, high) = ((2 * node + 1, below), (2 * node + 2, above));
        let gap = query[axis] - at;
        let (near, far) = if gap < 0.0 { (low, high) } else { (high, low) };
        self.visit(near.0, near.1, query, nearest);
        if gap * gap < nearest[nearest.len() - 1].squared_distance {
            self.visit(far.0, far.1, query, nearest);
        }
    }
}

fn scan(points: &[(Point, u32)], query: Point, nearest: &mut [NearPoint]) {
    let last = nearest.len() - 1;
    for &([x, y], id) in points {
        let squared_distance = (x - query[0]) * (x - query[0]) + (y - query[1]) * (y - query[1]);
        if squared_distance < nearest[last].squared_distance {
            let mut place = last;
            while place > 0 && nearest[place - 1].squared_distance > squared_distance {
                nearest[place] = nearest[place - 1];
                place -= 1;
            }
            nearest[place] = NearPoint { id, squared_distance };
        }
    }
}

fn divide(points: &mut [(Point, u32)], splits: &mut [Partition], node: usize) {
    if points.len() <= LEAF {
        return;
    }
    let (axis, middle) = (wider_axis(points), points.len() / 2);
    if axis == 0 {
        points.select_nth_unstable_by(middle, |a, b| a.0[0].total_cmp(&b.0[0]));
    } else {
        points.select_nth_unstable_by(middle, |a, b| a.0[1].total_cmp(&b.0[1]));
    }
    splits[node] = Partition { axis, at: points[middle].0[axis] };
    let (below, above) = points.split_at_mut(middle);
    divide(below, splits, 2 * node + 1);
    divide(above, splits, 2 * node + 2);
}

/// Judged on a few of the points: a poor choice only slows a search.
fn wider_axis(points: &[(Point, u32)]) -> usize {
    let (mut low, mut high) = (points[0].0, points[0].0);
    for ([x, y], _) in points.iter().step_by(points.len() / 8) {
        low = [low[0].min(*x), low[1].min(*y)];
        high = [high[0].max(*x), high[1].max(*y)];
    }
    usize::from(high[1] - low[1] > high[0] - low[0])
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn finds_what_comparing_every_pair_finds() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for count in (0..60).chain([97, 193, 500]) {
            // Whole coordinates, so that many points coincide.
            let mut point = || [f64::from(rng.random_range(0..20u8)), f64::from(rng.random_range(0..5u8))];
            let points: Vec<(Point, u32)> = (0..count).map(|id| (point(), id)).collect();
            let tree = KdTree::new(points.clone());
            for _ in 0..20 {
                let query = point();
                let mut expected: Vec<f64> =
                    points.iter().map(|([x, y], _)| (x - query[0]).powi(2) + (y - query[1]).powi(2)).collect();
                expected.sort_by(f64::total_cmp);
                expected.resize(5, f64::INFINITY);
                let mut nearest = [NearPoint::NONE; 5];
                tree.search(query, &mut nearest);
                assert_eq!(nearest.map(|found| found.squared_distance).to_vec(), expected);
            }
        }
    }
}
