//! How far the map's figures depend on the map. Searches that differ only in their seed choose other features, and
//! their maps give other shares.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::trimming::trimmed_hull;
use super::{Footprint, FootprintMethod, FootprintParams};
use crate::space::{Plane, Point, Polygons};

/// A share of the space on the study's map, and its least and greatest value over all the maps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RangedShare {
    pub value: Option<f64>,
    /// `None` if there is no other map.
    pub range: Option<(f64, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extent {
    /// Of the hull without the one bug that adds most to it.
    pub trimmed: RangedShare,
    /// Of the footprint that `footprints.method` names, or of the whole hull.
    pub whole: RangedShare,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MapSpread {
    /// How many maps the ranges are of, with the study's own.
    pub maps: usize,
    /// Whether a tool's trimmed hull stands for it, and not a shape that the study asked for.
    pub leads_with_trimmed: bool,
    /// In the order of the study's tools, on the bugs that they all tried.
    pub tools: Vec<Extent>,
    /// In the order of the benchmarks' names: what each covers, and what the space would lose without it.
    pub benchmarks: Vec<Extent>,
    pub new_ground: Vec<Extent>,
}

impl MapSpread {
    /// `planes` has the study's own map first. `tools` has each tool's verdicts, and `benchmarks` each bug's benchmark.
    pub fn new(planes: &[&Plane], tools: &[&[Option<bool>]], benchmarks: &[String], params: &FootprintParams) -> Self {
        let is_common = Vec::from_iter((0..benchmarks.len()).map(|bug| tools.iter().all(|tool| tool[bug].is_some())));
        let points = |plane: &Plane, keep: &dyn Fn(usize) -> bool| -> Vec<Point> {
            plane.points.iter().enumerate().filter_map(|(bug, point)| point.filter(|_| keep(bug))).collect()
        };
        let hulls = |points: Vec<Point>| [trimmed_hull(&points, |_| true).area(), Polygons::hull(&points).area()];
        let of_tool = |verdicts: &&[Option<bool>]| {
            let common = Vec::from_iter(verdicts.iter().zip(&is_common).map(|(it, &common)| it.filter(|_| common)));
            Extent::over(planes, |plane| {
                points(plane, &|bug| is_common[bug]).first()?;
                let [trimmed, hull] = hulls(points(plane, &|bug| common[bug] == Some(true)));
                let is_hull = params.method == FootprintMethod::Hull;
                Some([trimmed, if is_hull { hull } else { Footprint::new(plane, &common, params).region().area }])
            })
        };
        let of_benchmark =
            |name: &&String| Extent::over(planes, |plane| Some(hulls(points(plane, &|bug| benchmarks[bug] == **name))));
        let new_ground = |name: &&String| {
            Extent::over(planes, |plane| {
                let others = points(plane, &|bug| benchmarks[bug] != **name);
                let trimmed = trimmed_hull(&points(plane, &|_| true), |corner| !others.contains(&corner));
                let of_others = Polygons::hull(&others).area();
                Some([trimmed.area(), plane.area].map(|area| (area - of_others).max(0.0)))
            })
        };
        let names = BTreeSet::from_iter(benchmarks);
        Self {
            maps: planes.len(),
            leads_with_trimmed: params.method == FootprintMethod::Hull,
            tools: tools.iter().map(of_tool).collect(),
            benchmarks: names.iter().map(of_benchmark).collect(),
            new_ground: names.iter().filter(|_| names.len() > 1).map(new_ground).collect(),
        }
    }

    /// The share by which a tool is ranked.
    pub fn lead(&self, tool: usize) -> RangedShare {
        if self.leads_with_trimmed { self.tools[tool].trimmed } else { self.tools[tool].whole }
    }

    /// The tools' places in the study, the largest first.
    pub fn ranked(&self) -> Vec<usize> {
        let share = |tool: usize| self.lead(tool).value.unwrap_or(0.0);
        let mut order = Vec::from_iter(0..self.tools.len());
        order.sort_by(|&a, &b| share(b).total_cmp(&share(a)));
        order
    }
}

impl Extent {
    /// `areas` gives the trimmed and the whole area on one map.
    fn over(planes: &[&Plane], areas: impl Fn(&Plane) -> Option<[f64; 2]>) -> Self {
        let areas = Vec::from_iter(planes.iter().map(|plane| areas(plane)));
        let [trimmed, whole] = [0, 1].map(|kind| {
            let shares = Vec::from_iter(planes.iter().zip(&areas).map(|(plane, areas)| plane.share((*areas)?[kind])));
            let known = || shares.iter().flatten().copied();
            let range = known().reduce(f64::min).zip(known().reduce(f64::max));
            RangedShare { value: shares[0], range: range.filter(|_| shares[0].is_some() && known().count() > 1) }
        });
        Self { trimmed, whole }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_far_bug_is_no_new_ground_and_another_map_gives_the_range() {
        let square = [[0.0, 0.0], [10.0, 0.0], [10.0, 10.0], [0.0, 10.0]];
        let plane = |far: f64| Plane::new(square.into_iter().chain([[5.0, 5.0], [5.0, far]]).map(Some).collect());
        let benchmarks = ["old", "old", "old", "old", "new", "new"].map(str::to_owned);
        let tool = [true, true, false, false, true, true].map(Some);
        let spread = MapSpread::new(&[&plane(30.0), &plane(15.0)], &[&tool], &benchmarks, &FootprintParams::default());

        let Extent { trimmed, whole } = spread.new_ground[0];
        assert_eq!((trimmed.value, whole.value, whole.range), (Some(0.0), Some(0.5), Some((0.2, 0.5))));
        assert_eq!(spread.tools[0].whole.value, Some(0.75));
        assert_eq!(spread.lead(0), RangedShare { value: Some(0.125), range: Some((0.125, 0.2)) });
    }
}
