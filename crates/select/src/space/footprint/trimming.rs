//! The hull that one outlier cannot inflate: that of all the points but the one that adds most to it.

use crate::space::{Point, Polygons};

/// The smallest hull that is left when one corner that `may_drop` accepts is taken out of `points`. Bugs at one spot
/// count as one.
pub fn trimmed_hull(points: &[Point], may_drop: impl Fn(Point) -> bool) -> Polygons {
    let corners = |hull: &Polygons| -> Vec<Point> { hull.rings().flat_map(|ring| &ring[1..]).copied().collect() };
    let whole = Polygons::hull(points);
    let outer = corners(&whole);
    // Only the next layer's corners can take a corner's place, unless the inner points have no hull.
    let inner = Vec::from_iter(points.iter().copied().filter(|point| !outer.contains(point)));
    let next = Some(corners(&Polygons::hull(&inner))).filter(|next| !next.is_empty()).unwrap_or(inner);
    let without = |dropped: &Point| {
        Polygons::hull(&Vec::from_iter(outer.iter().chain(&next).copied().filter(|point| point != dropped)))
    };
    let trimmed = outer.iter().filter(|&&corner| may_drop(corner)).map(without);
    trimmed.min_by(|a, b| a.area().total_cmp(&b.area())).unwrap_or(whole)
}

#[cfg(test)]
mod tests {
    use eapr_base::Random;

    use super::*;

    #[test]
    fn it_is_the_least_hull_without_one_point_and_an_outlier_adds_nothing() {
        let mut random = Random::new(1, "points");
        for count in [0, 1, 3, 4, 5, 9, 60] {
            let points = Vec::from_iter((0..count).map(|_| [random.unit(), random.unit()]));
            let without = |at: usize| Polygons::hull(&[&points[..at], &points[at + 1..]].concat()).area();
            let least = (0..count).map(without).reduce(f64::min).unwrap_or(0.0);
            assert!((trimmed_hull(&points, |_| true).area() - least).abs() < 1e-12);

            let with_outlier = [&points[..], &[[40.0, 7.0]; 2]].concat();
            assert!(trimmed_hull(&with_outlier, |_| true).area() <= Polygons::hull(&points).area() + 1e-12);
        }
    }
}
