//! TRACE3: the Delaunay triangles of the good bugs, shrunk until most of what they cover is good. One outlier inflates
//! a hull, but here it only adds a long triangle, which is the first to go.

use spade::handles::{FaceHandle, InnerTag, PossiblyOuterTag};
use spade::{DelaunayTriangulation, Point2, PositionInTriangulation, Triangulation};

use super::region::{Absence, Region};
use crate::space::{Point, Polygons};

const FEWEST_POINTS: usize = 5;
const STEPS: u32 = 100;
/// While shrinking, a piece under this share of the shape is dropped.
const SMALLEST_PIECE: f64 = 1.0 / 20.0;

type Delaunay = DelaunayTriangulation<Point2<f64>>;

/// The largest shape at least `purity` pure. `bugs` are the tried ones, each with whether it is good.
pub fn trace(bugs: &[(Point, bool)], purity: f64, smallest_area: f64) -> Region {
    let good = bugs.iter().filter(|bug| bug.1).map(|bug| bug.0).collect();
    let mesh = match Mesh::new(good, bugs) {
        Ok(mesh) => mesh,
        Err(absence) => return Region::absent(absence),
    };
    let least = mesh.triangles.iter().map(|triangle| triangle.radius).fold(mesh.first_radius, f64::min);
    for step in 0..=STEPS {
        let radius = least + (mesh.first_radius - least) * f64::from(STEPS - step) / f64::from(STEPS);
        let radius = if step == 0 { mesh.first_radius } else { radius };
        let mut kept: Vec<bool> = mesh.triangles.iter().map(|triangle| triangle.radius <= radius).collect();
        if step > 0 {
            mesh.drop_small_pieces(&mut kept);
        }
        let area: f64 = mesh.kept(&kept).map(|triangle| triangle.area).sum();
        if area < smallest_area {
            return Region::absent(if step == 0 { Absence::TooSmall } else { Absence::Impure });
        }
        let (inside, good_inside) = mesh.count(&kept);
        if inside > 0 && good_inside as f64 / inside as f64 >= purity {
            return mesh.region(&kept, radius);
        }
    }
    Region::absent(Absence::Impure)
}

/// The ground between neighbouring bugs that are all `clear`, in triangles no wider than `radius`.
pub fn clearing(bugs: &[(Point, bool)], clear: impl Fn(Point) -> bool, radius: f64) -> Region {
    let mesh = match Mesh::new(bugs.iter().map(|bug| bug.0).collect(), bugs) {
        Ok(mesh) => mesh,
        Err(absence) => return Region::absent(absence),
    };
    let is_kept = |triangle: &Triangle| triangle.radius <= radius && triangle.corners.into_iter().all(&clear);
    let mut kept: Vec<bool> = mesh.triangles.iter().map(is_kept).collect();
    mesh.drop_small_pieces(&mut kept);
    if kept.contains(&true) { mesh.region(&kept, radius) } else { Region::absent(Absence::Impure) }
}

/// The triangulation, with every bug located once so that each step of shrinking is only a count.
struct Mesh {
    triangles: Vec<Triangle>,
    bugs: Vec<Located>,
    /// The least circumradius that leaves every corner in some triangle.
    first_radius: f64,
}

struct Triangle {
    corners: [Point; 3],
    area: f64,
    radius: f64,
    /// The triangles that share an edge with this one.
    beside: Vec<usize>,
}

struct Located {
    good: bool,
    /// One triangle, or several for a bug on an edge or a corner.
    triangles: Vec<usize>,
}

impl Mesh {
    fn new(mut corners: Vec<Point>, bugs: &[(Point, bool)]) -> Result<Self, Absence> {
        corners.sort_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
        corners.dedup();
        if corners.len() < FEWEST_POINTS {
            return Err(if corners.is_empty() { Absence::NoGoodBug } else { Absence::TooFew });
        }
        if Polygons::hull(&corners).is_empty() {
            return Err(Absence::Collinear);
        }
        // spade refuses only coordinates past 1e60, beside which every other bug is on one line.
        let delaunay =
            Delaunay::bulk_load(corners.into_iter().map(vertex).collect()).map_err(|_| Absence::Collinear)?;
        let triangles: Vec<Triangle> = delaunay.inner_faces().map(Triangle::new).collect();
        let first_radius = (delaunay.vertices())
            .map(|corner| corner.out_edges().filter_map(|edge| index(edge.face())))
            .map(|around| around.map(|triangle| triangles[triangle].radius).fold(f64::INFINITY, f64::min))
            .fold(0.0, f64::max);
        let bugs = bugs.iter().map(|&(at, good)| Located { good, triangles: locate(&delaunay, at) }).collect();
        Ok(Self { triangles, bugs, first_radius })
    }

    fn kept<'a>(&'a self, kept: &'a [bool]) -> impl Iterator<Item = &'a Triangle> {
        self.triangles.iter().zip(kept).filter_map(|(triangle, &kept)| kept.then_some(triangle))
    }

    /// How many bugs the kept triangles cover, and how many of those are good.
    fn count(&self, kept: &[bool]) -> (usize, usize) {
        let inside = self.bugs.iter().filter(|bug| bug.triangles.iter().any(|&triangle| kept[triangle]));
        inside.fold((0, 0), |(all, good), bug| (all + 1, good + usize::from(bug.good)))
    }

    fn region(&self, kept: &[bool], radius: f64) -> Region {
        let (inside, good_inside) = self.count(kept);
        let shape = Polygons::union(self.kept(kept).map(|triangle| triangle.corners));
        let area = self.kept(kept).map(|triangle| triangle.area).sum();
        Region { shape, area, inside, good_inside, radius: Some(radius), absence: None }
    }

    fn drop_small_pieces(&self, kept: &mut [bool]) {
        let total: f64 = self.kept(kept).map(|triangle| triangle.area).sum();
        let mut unvisited = kept.to_vec();
        for start in 0..kept.len() {
            if !std::mem::take(&mut unvisited[start]) {
                continue;
            }
            let (mut piece, mut next) = (vec![start], 0);
            while let Some(&triangle) = piece.get(next) {
                let beside = self.triangles[triangle].beside.iter();
                piece.extend(beside.filter(|&&other| std::mem::take(&mut unvisited[other])));
                next += 1;
            }
            if piece.iter().map(|&triangle| self.triangles[triangle].area).sum::<f64>() < total * SMALLEST_PIECE {
                piece.iter().for_each(|&triangle| kept[triangle] = false);
            }
        }
    }
}

impl Triangle {
    fn new(face: FaceHandle<InnerTag, Point2<f64>, (), (), ()>) -> Self {
        let radius = face.circumcircle().1.sqrt();
        Self {
            corners: face.positions().map(|corner| [corner.x, corner.y]),
            area: face.area(),
            // A flat triangle's circle overflows; it must stay finite to be stored.
            radius: if radius.is_finite() { radius } else { f64::MAX },
            beside: face.adjacent_edges().iter().filter_map(|edge| index(edge.rev().face())).collect(),
        }
    }
}

fn locate(delaunay: &Delaunay, point: Point) -> Vec<usize> {
    match delaunay.locate(vertex(point)) {
        PositionInTriangulation::OnFace(face) => vec![face.index() - 1],
        PositionInTriangulation::OnEdge(edge) => {
            let edge = delaunay.directed_edge(edge);
            [edge.face(), edge.rev().face()].into_iter().filter_map(index).collect()
        }
        PositionInTriangulation::OnVertex(corner) => {
            delaunay.vertex(corner).out_edges().filter_map(|edge| index(edge.face())).collect()
        }
        PositionInTriangulation::OutsideOfConvexHull(_) | PositionInTriangulation::NoTriangulation => Vec::new(),
    }
}

/// A face's place among the triangles. spade numbers the outside 0.
fn index(face: FaceHandle<PossiblyOuterTag, Point2<f64>, (), (), ()>) -> Option<usize> {
    face.fix().index().checked_sub(1)
}

fn vertex([x, y]: Point) -> Point2<f64> {
    spade::mitigate_underflow(Point2::new(x, y))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A filled 4 by 4 square of bugs.
    fn block(left: f64, good: bool) -> Vec<(Point, bool)> {
        (0..25).map(|cell| ([left + f64::from(cell % 5), f64::from(cell / 5)], good)).collect()
    }

    #[test]
    fn two_clusters_are_two_pieces() {
        let region = trace(&[block(0.0, true), block(10.0, false), block(20.0, true)].concat(), 0.6, 0.0);
        assert_eq!((region.shape.pieces.len(), region.area, region.inside, region.good_inside), (2, 32.0, 50, 50));
    }

    #[test]
    fn shrinking_cuts_off_an_outlier_and_the_failures_on_the_way_to_it() {
        let bugs = [block(0.0, true), block(6.0, false), vec![([100.0, 2.0], true)]].concat();
        assert!(trace(&bugs, 0.0, 0.0).area > 50.0);
        let region = trace(&bugs, 0.95, 0.0);
        assert_eq!((region.area, region.inside, region.good_inside), (16.0, 25, 25));
    }

    #[test]
    fn each_way_of_having_no_shape_is_named() {
        let line: Vec<(Point, bool)> = (0..9).map(|step| ([f64::from(step), 1.0], true)).collect();
        let mixed = [block(0.0, true), block(0.0, false)].concat();
        assert_eq!(trace(&block(0.0, false), 0.6, 0.0).absence, Some(Absence::NoGoodBug));
        assert_eq!(trace(&line[..4], 0.6, 0.0).absence, Some(Absence::TooFew));
        assert_eq!(trace(&line, 0.6, 0.0).absence, Some(Absence::Collinear));
        assert_eq!(trace(&mixed, 0.6, 0.0).absence, Some(Absence::Impure));
        assert_eq!(trace(&block(0.0, true), 0.6, 17.0).absence, Some(Absence::TooSmall));
    }
}
