//! The edge of the possible space (CLOISTER): where a bug could lie if each feature may take any value in its known
//! range, but strongly correlated features move together. Empty ground inside it is bugs that no benchmark has.

use crate::space::statistics::correlation;
use crate::space::{Point, Polygons};

const STRONG: f64 = 0.7;
/// The |r| at which p = 0.05, for 3 to 8 bugs. With more bugs, a strong correlation is always significant.
const SIGNIFICANT: [f64; 6] = [0.997, 0.950, 0.878, 0.811, 0.754, 0.707];

/// The hull of the allowed corners of the scaled `features`, and of the bugs, whom the correlations bind only loosely.
///
/// Correlated features form groups with two allowed corners each. So the 2^f corners need no listing: their hull is the
/// sum of one segment a group.
pub fn edge(features: &[Vec<f64>], loadings: &[Vec<f64>; 2], bugs: &[Point]) -> Polygons {
    let end = |feature: usize, high: bool| {
        let value = features[feature].iter().copied().fold(0.0, if high { f64::max } else { f64::min });
        [value * loadings[0][feature], value * loadings[1][feature]]
    };
    let corners_of = |groups: Vec<Group>| {
        let segment = |group: &Group| {
            [false, true]
                .map(|flip| group.iter().map(|&(feature, high)| end(feature, high != flip)).fold([0.0; 2], add))
        };
        groups.iter().map(segment).fold(vec![[0.0; 2]], sweep)
    };
    let all_corners = || corners_of((0..features.len()).map(|feature| vec![(feature, true)]).collect());
    let allowed = groups(features).map(corners_of).filter(|corners| !Polygons::hull(corners).is_empty());
    Polygons::hull(&[&allowed.unwrap_or_else(all_corners), bugs].concat())
}

/// Features that move together, each with whether it is high when the first is.
type Group = Vec<(usize, bool)>;

/// `None` when the correlations contradict each other and so allow no corner.
fn groups(features: &[Vec<f64>]) -> Option<Vec<Group>> {
    let bugs = features.first().map_or(0, Vec::len);
    let threshold = bugs.checked_sub(3).map_or(f64::INFINITY, |row| *SIGNIFICANT.get(row).unwrap_or(&STRONG));
    let mut sides: Vec<Option<bool>> = vec![None; features.len()];
    let mut groups = Vec::new();
    while let Some(first) = sides.iter().position(Option::is_none) {
        sides[first] = Some(true);
        let (mut group, mut next) = (vec![(first, true)], 0);
        while let Some(&(feature, high)) = group.get(next) {
            for (other, side) in sides.iter_mut().enumerate() {
                let r = correlation(&features[feature], &features[other]);
                if r.abs() <= threshold {
                    continue;
                }
                let wanted = high == (r > 0.0);
                match side.replace(wanted) {
                    None => group.push((other, wanted)),
                    Some(earlier) if earlier != wanted => return None,
                    Some(_) => {}
                }
            }
            next += 1;
        }
        groups.push(group);
    }
    Some(groups)
}

/// The corners of a convex shape dragged along a segment.
fn sweep(corners: Vec<Point>, segment: [Point; 2]) -> Vec<Point> {
    let moved: Vec<Point> = corners.iter().flat_map(|&corner| segment.map(|end| add(corner, end))).collect();
    match Polygons::hull(&moved).pieces.pop() {
        Some(hull) => hull.outline,
        None => {
            // Everything is still on one line, whose two ends are enough.
            let farthest = |from: Point| {
                let distance = |to: &Point| libm::hypot(to[0] - from[0], to[1] - from[1]);
                moved.iter().copied().max_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(from)
            };
            let end = farthest(moved[0]);
            vec![end, farthest(end)]
        }
    }
}

fn add(a: Point, b: Point) -> Point {
    [a[0] + b[0], a[1] + b[1]]
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sixteen values of 1 and -1. Different periods are uncorrelated.
    fn wave(period: usize) -> Vec<f64> {
        (0..16).map(|row| if (row / period).is_multiple_of(2) { 1.0 } else { -1.0 }).collect()
    }

    #[test]
    fn independent_features_reach_every_corner() {
        let loadings = [vec![1.0, 0.0, 1.0], vec![0.0, 1.0, 1.0]];
        assert_eq!(edge(&[wave(1), wave(2), wave(4)], &loadings, &[]).area(), 12.0);
    }

    #[test]
    fn correlated_features_lose_the_corners_where_they_disagree() {
        let loadings = [vec![1.0, 0.0, 1.0], vec![0.0, 1.0, 2.0]];
        let opposite: Vec<f64> = wave(2).iter().map(|value| -value).collect();
        assert_eq!(edge(&[wave(1), wave(2), wave(2)], &loadings, &[]).area(), 12.0);
        assert_eq!(edge(&[wave(1), wave(2), opposite], &loadings, &[]).area(), 4.0);
    }

    #[test]
    fn corners_on_a_line_give_way_to_all_corners() {
        assert_eq!(edge(&[wave(1), wave(1)], &[vec![1.0, 0.0], vec![0.0, 1.0]], &[]).area(), 4.0);
    }
}
