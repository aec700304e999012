//! Where on the map something holds: a tool succeeds, a benchmark lies, a feature is high.

mod atlas;
mod compare;
mod ground;
mod trace;
mod unsolved;

pub use atlas::Atlas;
pub use compare::{Kind, Named, Tool, ToolOverlap, tool_overlaps};
use eapr_base::error::BadParameter;
use serde::{Deserialize, Serialize};

use super::statistics::{quantile, ratio, sorted};
use super::{Plane, Point, Shape};

/// The purity that instance space analysis usually asks of a footprint.
const USUAL_PURITY: f64 = 0.6;
/// A rare success cannot reach the usual purity anywhere, so it need only be this many times its base rate.
const LIFT: f64 = 3.0;

/// The pipeline's `[footprints]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FootprintParams {
    /// The shape that is reported and overlapped. The other stands beside it.
    pub method: FootprintMethod,
    /// The least share of good bugs in a TRACE3 shape. By default it follows the base rate.
    pub purity: Option<f64>,
    /// A TRACE3 shape under this share of the space counts as none.
    pub min_share: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FootprintMethod {
    #[default]
    Hull,
    Trace3,
}

impl Default for FootprintParams {
    fn default() -> Self {
        Self { method: FootprintMethod::default(), purity: None, min_share: 0.01 }
    }
}

impl FootprintParams {
    pub fn check(&self) -> Result<(), BadParameter> {
        super::check_share("purity", self.purity.unwrap_or(USUAL_PURITY))?;
        super::check_share("min_share", self.min_share)
    }
}

/// Both shapes around the good bugs, and the counts that they rest on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Footprint {
    pub method: FootprintMethod,
    /// Bugs on the map that have an outcome.
    pub tried: usize,
    pub good: usize,
    pub hull: Region,
    pub trace3: Region,
    /// The purity that TRACE3 had to reach.
    pub purity_sought: f64,
}

/// One shape and what lies in it. Bugs that were not tried count neither for nor against it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Region {
    pub shape: Shape,
    pub area: f64,
    pub inside: usize,
    pub good_inside: usize,
    /// The largest circumradius that TRACE3 kept.
    pub radius: Option<f64>,
    pub absence: Option<Absence>,
}

/// Why there is no shape. Each is an ordinary result.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Absence {
    NoGoodBug,
    TooFew,
    Collinear,
    TooSmall,
    Impure,
}

impl Absence {
    pub fn reason(self) -> &'static str {
        match self {
            Self::NoGoodBug => "no bug to enclose",
            Self::TooFew => "too few distinct points",
            Self::Collinear => "the points lie on a line",
            Self::TooSmall => "too small a share of the space",
            Self::Impure => "no area is pure enough",
        }
    }
}

impl Footprint {
    /// The footprint of the bugs whose verdict is good. `verdicts` has one entry a bug, `None` if it was not tried.
    pub fn new(plane: &Plane, verdicts: &[Option<bool>], params: &FootprintParams) -> Self {
        Self::seeking(plane, verdicts, params, |base| params.purity.unwrap_or((LIFT * base).min(USUAL_PURITY)))
    }

    /// Where a feature is in its top quarter. A sparse count is high wherever it is above its least value.
    pub fn of_feature(plane: &Plane, values: &[f64], params: &FootprintParams) -> Self {
        let known = sorted(values);
        let is_high = |value: f64| quantile(&known, 0.75).is_some_and(|cut| value >= cut && value > known[0]);
        let verdicts: Vec<_> = values.iter().map(|&value| value.is_finite().then(|| is_high(value))).collect();
        Self::new(plane, &verdicts, params)
    }

    fn seeking(
        plane: &Plane,
        verdicts: &[Option<bool>],
        params: &FootprintParams,
        purity: impl Fn(f64) -> f64,
    ) -> Self {
        let bugs: Vec<(Point, bool)> =
            plane.points.iter().zip(verdicts).filter_map(|(point, verdict)| point.zip(*verdict)).collect();
        let good = bugs.iter().filter(|bug| bug.1).count();
        let purity_sought = purity(ratio(good as f64, bugs.len() as f64).unwrap_or(0.0));
        let trace3 = trace::trace(&bugs, purity_sought, params.min_share * plane.area);
        Self { method: params.method, tried: bugs.len(), good, hull: hull(&bugs), trace3, purity_sought }
    }

    /// The region that the study's method names.
    pub fn region(&self) -> &Region {
        match self.method {
            FootprintMethod::Hull => &self.hull,
            FootprintMethod::Trace3 => &self.trace3,
        }
    }

    /// The TRACE3 shape, where it stands beside the footprint and is not the footprint itself.
    pub fn core(&self) -> Option<&Shape> {
        (self.method != FootprintMethod::Trace3).then_some(&self.trace3.shape)
    }

    /// The share of the tried bugs that are good: the purity of the whole space.
    pub fn base_rate(&self) -> Option<f64> {
        ratio(self.good as f64, self.tried as f64)
    }
}

impl Region {
    fn absent(absence: Absence) -> Self {
        Self { absence: Some(absence), ..Self::default() }
    }

    pub fn density(&self) -> Option<f64> {
        ratio(self.inside as f64, self.area)
    }

    pub fn purity(&self) -> Option<f64> {
        ratio(self.good_inside as f64, self.inside as f64)
    }
}

fn hull(bugs: &[(Point, bool)]) -> Region {
    let mut good: Vec<Point> = bugs.iter().filter(|bug| bug.1).map(|bug| bug.0).collect();
    let (shape, good_inside) = (Shape::hull(&good), good.len());
    if shape.is_empty() {
        good.sort_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
        good.dedup();
        return Region::absent(match good.len() {
            0 => Absence::NoGoodBug,
            1 | 2 => Absence::TooFew,
            _ => Absence::Collinear,
        });
    }
    let covers = shape.covers();
    let inside = good_inside + bugs.iter().filter(|&&(point, good)| !good && covers(point)).count();
    Region { area: shape.area(), shape, inside, good_inside, radius: None, absence: None }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Bugs at the whole coordinates from 0 to 9.
    pub fn grid() -> Plane {
        Plane::new((0..100).map(|cell| Some([f64::from(cell % 10), f64::from(cell / 10)])).collect())
    }

    pub fn verdicts(judge: impl Fn(f64, f64) -> Option<bool>) -> Vec<Option<bool>> {
        grid().points.iter().flatten().map(|&[x, y]| judge(x, y)).collect()
    }

    #[test]
    fn a_bug_that_was_not_tried_is_no_failure() {
        let tried_at_the_sides = verdicts(|x, _| (x == 0.0 || x == 9.0).then_some(true));
        let footprint = Footprint::new(&grid(), &tried_at_the_sides, &FootprintParams::default());
        assert_eq!((footprint.hull.area, footprint.hull.inside, footprint.hull.purity()), (81.0, 20, Some(1.0)));
    }

    #[test]
    fn a_tool_with_no_success_has_no_purity() {
        let footprint = Footprint::new(&grid(), &verdicts(|_, _| Some(false)), &FootprintParams::default());
        assert_eq!(footprint.region().absence, Some(Absence::NoGoodBug));
        assert_eq!((footprint.region().purity(), footprint.base_rate()), (None, Some(0.0)));
    }

    #[test]
    fn a_feature_is_high_in_its_top_quarter() {
        let across: Vec<f64> = grid().points.iter().flatten().map(|point| point[0]).collect();
        assert_eq!(Footprint::of_feature(&grid(), &across, &FootprintParams::default()).hull.area, 18.0);
    }
}
