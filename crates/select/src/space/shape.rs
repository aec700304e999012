//! Areas of the plane, in a form that can be stored. This is the only file that speaks to `geo`.

use geo::{Area, BooleanOps, ConvexHull, Intersects};
use serde::{Deserialize, Serialize};

/// A place on the map: z1, then z2.
pub type Point = [f64; 2];

/// Points that lie on a line up to rounding have a hull this thin, as its area over its squared extent.
const SLIVER: f64 = 1e-12;

/// Any number of separate pieces. With none, the shape is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Polygons {
    pub pieces: Vec<Piece>,
}

/// One polygon. Each ring ends on its first point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Piece {
    pub outline: Vec<Point>,
    pub holes: Vec<Vec<Point>>,
}

impl Polygons {
    /// The convex hull, which is empty for fewer than three points or points on a line.
    pub fn hull(points: &[Point]) -> Self {
        let cloud: geo::MultiPoint = points.iter().copied().collect();
        let hull = cloud.convex_hull();
        let extent = extent(points);
        if hull.unsigned_area() > SLIVER * extent * extent { Self::from_geo(&hull.into()) } else { Self::default() }
    }

    /// The union of triangles whose corners run counter-clockwise.
    pub fn union(triangles: impl Iterator<Item = [Point; 3]>) -> Self {
        let polygons: Vec<geo::Polygon> =
            triangles.map(|corners| geo::Polygon::new(corners.to_vec().into(), Vec::new())).collect();
        Self::from_geo(&geo::unary_union(&polygons))
    }

    pub fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    pub fn area(&self) -> f64 {
        self.to_geo().unsigned_area()
    }

    /// The area that both shapes cover.
    pub fn overlap(&self, other: &Self) -> f64 {
        if self.is_empty() || other.is_empty() {
            return 0.0;
        }
        self.to_geo().intersection(&other.to_geo()).unsigned_area()
    }

    /// A test of whether a point is in the shape or on its border.
    pub fn covers(&self) -> impl Fn(Point) -> bool + use<> {
        let polygons = self.to_geo();
        move |point| polygons.intersects(&geo::Coord::from(point))
    }

    /// Every outline and hole.
    pub fn rings(&self) -> impl Iterator<Item = &[Point]> {
        self.pieces.iter().flat_map(|piece| std::iter::once(&piece.outline).chain(&piece.holes)).map(Vec::as_slice)
    }

    fn to_geo(&self) -> geo::MultiPolygon {
        let ring = |points: &Vec<Point>| geo::LineString::from(points.clone());
        (self.pieces.iter())
            .map(|piece| geo::Polygon::new(ring(&piece.outline), piece.holes.iter().map(ring).collect()))
            .collect()
    }

    fn from_geo(polygons: &geo::MultiPolygon) -> Self {
        let ring = |line: &geo::LineString| line.coords().map(|at| [at.x, at.y]).collect();
        let piece = |polygon: &geo::Polygon| Piece {
            outline: ring(polygon.exterior()),
            holes: polygon.interiors().iter().map(ring).collect(),
        };
        Self { pieces: polygons.iter().map(piece).collect() }
    }
}

/// The longer side of the points' bounding box.
fn extent(points: &[Point]) -> f64 {
    let side = |axis: usize| {
        let along = points.iter().map(|point| point[axis]);
        along.clone().fold(f64::NEG_INFINITY, f64::max) - along.fold(f64::INFINITY, f64::min)
    };
    side(0).max(side(1)).max(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn square(left: f64, side: f64) -> Polygons {
        Polygons::hull(&[[left, 0.0], [left + side, 0.0], [left + side, side], [left, side], [left + 0.1, 0.1]])
    }

    #[test]
    fn too_few_points_and_points_on_a_line_have_no_hull() {
        let line: Vec<Point> = (0..9).map(|step| [0.1 * f64::from(step), 0.3 * f64::from(step)]).collect();
        for points in [&[][..], &[[1.0, 1.0]], &[[1.0, 1.0]; 4], &line[..2], &line] {
            assert!(Polygons::hull(points).is_empty(), "{points:?}");
        }
    }

    #[test]
    fn overlap_is_the_shared_area_and_the_border_is_inside() {
        assert_eq!(square(0.0, 2.0).area(), 4.0);
        assert!((square(0.0, 2.0).overlap(&square(1.5, 1.0)) - 0.5).abs() < 1e-7);
        assert_eq!(square(0.0, 1.0).overlap(&square(3.0, 1.0)), 0.0);
        let covers = square(0.0, 2.0).covers();
        assert!(covers([2.0, 1.0]) && !covers([2.001, 1.0]));
    }

    #[test]
    fn a_union_keeps_every_piece() {
        let triangle = |left: f64| [[left, 0.0], [left + 1.0, 0.0], [left, 1.0]];
        let shape = Polygons::union([triangle(0.0), triangle(5.0)].into_iter());
        assert_eq!(shape.pieces.len(), 2);
        assert!((shape.area() - 1.0).abs() < 1e-7);
    }
}
