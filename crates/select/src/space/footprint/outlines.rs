//! A footprint: the hull and the TRACE3 shape around the good bugs, and the `[footprints]` that rules them.

use eapr_base::{BadParameter, parameters};
use eapr_learn::maths::quantile;
use serde::{Deserialize, Serialize};

use super::region::{Region, hull};
use super::trace;
use super::trimming::trimmed_hull;
use crate::space::statistics::{ratio, sorted};
use crate::space::{Plane, Point, Polygons};

/// The purity that instance space analysis usually asks of a footprint.
const USUAL_PURITY: f64 = 0.6;
/// A rare success cannot reach the usual purity anywhere, so it need only be this many times its base rate.
const LIFT: f64 = 3.0;

parameters! {
    /// The pipeline's `[footprints]`.
    pub struct FootprintParams {
        /// The shape that is reported and overlapped. The other stands beside it.
        method: FootprintMethod = FootprintMethod::default(),
        /// The least share of good bugs in a TRACE3 shape. By default it follows the base rate.
        purity: Option<f64> = None,
        /// A TRACE3 shape under this share of the space counts as none.
        min_share: f64 = 0.01 => 0.0..=1.0,
    } also check_purity
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FootprintMethod {
    #[default]
    Hull,
    Trace3,
}

fn check_purity(params: &FootprintParams) -> Result<(), BadParameter> {
    params.purity.map_or(Ok(()), |purity| eapr_base::check_range("purity", purity, 0.0..=1.0))
}

/// Both shapes around the good bugs, and the counts that they rest on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Footprint {
    pub method: FootprintMethod,
    /// Bugs on the map that have an outcome.
    pub tried: usize,
    pub good: usize,
    pub hull: Region,
    /// The hull without the one good bug that adds most to it.
    pub trimmed: Polygons,
    pub trace3: Region,
    /// The purity that TRACE3 had to reach.
    pub purity_sought: f64,
}

impl Footprint {
    /// The footprint of the bugs whose verdict is good. `verdicts` has one entry a bug, `None` if it was not tried.
    pub fn new(plane: &Plane, verdicts: &[Option<bool>], params: &FootprintParams) -> Self {
        Self::seeking(plane, verdicts, params, |base| params.purity.unwrap_or((LIFT * base).min(USUAL_PURITY)))
    }

    /// Where a feature is in its top quarter. A sparse count is high wherever it is above its least value.
    pub fn of_feature(plane: &Plane, values: &[f64], params: &FootprintParams) -> Self {
        let known = sorted(values);
        let is_high = |value: f64| value >= quantile(&known, 0.75) && value > known[0];
        let verdicts: Vec<_> = values.iter().map(|&value| value.is_finite().then(|| is_high(value))).collect();
        Self::new(plane, &verdicts, params)
    }

    pub(super) fn seeking(
        plane: &Plane,
        verdicts: &[Option<bool>],
        params: &FootprintParams,
        purity: impl Fn(f64) -> f64,
    ) -> Self {
        let bugs: Vec<(Point, bool)> =
            plane.points.iter().zip(verdicts).filter_map(|(point, verdict)| point.zip(*verdict)).collect();
        let good_points = Vec::from_iter(bugs.iter().filter(|bug| bug.1).map(|bug| bug.0));
        let (good, trimmed) = (good_points.len(), trimmed_hull(&good_points, |_| true));
        let purity_sought = purity(ratio(good as f64, bugs.len() as f64).unwrap_or(0.0));
        let trace3 = trace::trace(&bugs, purity_sought, params.min_share * plane.area);
        Self { method: params.method, tried: bugs.len(), good, hull: hull(&bugs), trimmed, trace3, purity_sought }
    }

    /// The region that the study's method names.
    pub fn region(&self) -> &Region {
        match self.method {
            FootprintMethod::Hull => &self.hull,
            FootprintMethod::Trace3 => &self.trace3,
        }
    }

    /// The TRACE3 shape, where it stands beside the footprint and is not the footprint itself.
    pub fn core(&self) -> Option<&Polygons> {
        (self.method != FootprintMethod::Trace3).then_some(&self.trace3.shape)
    }

    /// The share of the tried bugs that are good: the purity of the whole space.
    pub fn base_rate(&self) -> Option<f64> {
        ratio(self.good as f64, self.tried as f64)
    }
}

#[cfg(test)]
pub mod tests {
    use super::super::region::Absence;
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
