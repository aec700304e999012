//! Footprints laid over each other.

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use super::{Footprint, FootprintParams};
use crate::space::statistics::ratio;
use crate::space::{Plane, Point};

/// Pairs grow with the square of the tools, so only those with the largest footprints are laid over each other.
pub const MOST_OVERLAPPED: usize = 40;

/// What a footprint is of.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum FootprintKind {
    Tool,
    Benchmark,
    Feature,
    Unsolved,
}

impl FootprintKind {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NamedFootprint {
    pub kind: FootprintKind,
    pub name: String,
    pub footprint: Footprint,
}

/// Two tools' footprints, both drawn from only the bugs that both tried, so that neither gains by having tried more.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolOverlap {
    pub tools: [String; 2],
    pub area: f64,
    /// Each tool's own area on those bugs.
    pub areas: [f64; 2],
    pub tried_by_both: usize,
    pub good_for_both: usize,
}

impl ToolOverlap {
    /// The shared area over the area that either covers.
    pub fn jaccard(&self) -> Option<f64> {
        ratio(self.area, self.areas[0] + self.areas[1] - self.area)
    }
}

/// A tool's footprint, with the verdicts that it was drawn from.
pub type ToolFootprint<'a> = (&'a NamedFootprint, &'a [Option<bool>]);

/// The tools side by side. One that tried more bugs would have a larger footprint for that alone, so all are drawn
/// from the bugs that every tool tried.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolComparison {
    /// For each bug, whether every tool tried it.
    pub in_common: Vec<bool>,
    /// Whether some tool tried a bug that another did not.
    pub is_uneven: bool,
    /// In the order of the study's tools.
    pub footprints: Vec<Footprint>,
    /// Each pair of the [`MOST_OVERLAPPED`] tools once.
    pub overlaps: Vec<ToolOverlap>,
}

impl ToolComparison {
    pub fn new(plane: &Plane, tools: &[ToolFootprint], params: &FootprintParams) -> Self {
        let is_common = |bug: usize| !tools.is_empty() && tools.iter().all(|(_, verdicts)| verdicts[bug].is_some());
        let in_common: Vec<bool> = (0..plane.points.len()).map(is_common).collect();
        let narrowed = |verdicts: &[Option<bool>]| -> Vec<_> {
            verdicts.iter().zip(&in_common).map(|(verdict, &common)| verdict.filter(|_| common)).collect()
        };
        let is_uneven = tools.iter().any(|(_, verdicts)| narrowed(verdicts) != *verdicts);
        let redrawn = |(own, verdicts): &ToolFootprint| match is_uneven {
            true => Footprint::new(plane, &narrowed(verdicts), params),
            false => own.footprint.clone(),
        };
        let footprints = tools.iter().map(redrawn).collect();
        let mut comparison = Self { in_common, is_uneven, footprints, overlaps: Vec::new() };
        let mut largest = comparison.by_area();
        largest.truncate(MOST_OVERLAPPED);
        largest.sort_unstable();
        let pairs =
            largest.iter().enumerate().flat_map(|(place, &a)| largest[place + 1..].iter().map(move |&b| [a, b]));
        comparison.overlaps = pairs.map(|pair| tool_overlap(plane, pair.map(|tool| tools[tool]), params)).collect();
        comparison
    }

    pub fn common_bugs(&self) -> usize {
        self.in_common.iter().filter(|&&common| common).count()
    }

    /// A tool's share of the space, unless the tools have no bug in common.
    pub fn share(&self, tool: usize, plane: &Plane) -> Option<f64> {
        let footprint = &self.footprints[tool];
        plane.share(footprint.region().area).filter(|_| footprint.tried > 0)
    }

    /// The tools' places in the study, largest footprint first.
    pub fn by_area(&self) -> Vec<usize> {
        let area = |tool: usize| self.footprints[tool].region().area;
        let mut order: Vec<usize> = (0..self.footprints.len()).collect();
        order.sort_by(|&a, &b| area(b).total_cmp(&area(a)));
        order
    }
}

fn tool_overlap(plane: &Plane, tools: [ToolFootprint; 2], params: &FootprintParams) -> ToolOverlap {
    let both: Vec<Option<[bool; 2]>> = (0..plane.points.len())
        .map(|bug| plane.points[bug].and(tools[0].1[bug].zip(tools[1].1[bug]).map(<[bool; 2]>::from)))
        .collect();
    let tried_by_both = both.iter().flatten().count();
    let [a, b] = [0, 1].map(|side| {
        let own = &tools[side].0.footprint;
        if own.tried == tried_by_both {
            return own.region().clone();
        }
        let verdicts: Vec<Option<bool>> = both.iter().map(|pair| pair.map(|pair| pair[side])).collect();
        Footprint::new(plane, &verdicts, params).region().clone()
    });
    ToolOverlap {
        tools: tools.map(|(tool, _)| tool.name.clone()),
        // The overlay rounds to a grid, which could leave a shape a hair larger than itself.
        area: a.shape.overlap(&b.shape).min(a.area).min(b.area),
        areas: [a.area, b.area],
        tried_by_both,
        good_for_both: both.iter().flatten().filter(|&&[a, b]| a && b).count(),
    }
}

/// How much of a benchmark's or a feature's footprint lies within another footprint.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Crossing {
    pub of: (FootprintKind, String),
    pub within: (FootprintKind, String),
    pub area: f64,
    /// The share of the first's area.
    pub share: Option<f64>,
    /// For a benchmark, the share of its bugs that lie within the other. Outliers cannot inflate this one.
    pub bug_share: Option<f64>,
}

/// Lays `group`, whose bugs are `members`, over each other footprint.
pub fn crossings<'a>(
    group: &NamedFootprint,
    members: &[Point],
    others: impl Iterator<Item = &'a NamedFootprint>,
) -> Vec<Crossing> {
    let own = group.footprint.region();
    let cross = |other: &NamedFootprint| {
        let region = other.footprint.region();
        let area = own.shape.overlap(&region.shape).min(own.area).min(region.area);
        let covers = region.shape.covers();
        Crossing {
            of: (group.kind, group.name.clone()),
            within: (other.kind, other.name.clone()),
            area,
            share: ratio(area, own.area),
            bug_share: ratio(members.iter().filter(|&&bug| covers(bug)).count() as f64, members.len() as f64),
        }
    };
    others.filter(|other| (other.kind, &other.name) != (group.kind, &group.name)).map(cross).collect()
}

#[cfg(test)]
mod tests {
    use super::super::outlines::tests::{grid, verdicts};
    use super::*;

    #[test]
    fn tools_are_compared_on_the_bugs_that_both_tried() {
        let params = FootprintParams::default();
        let (everywhere, left_only) = (verdicts(|_, _| Some(true)), verdicts(|x, _| (x < 5.0).then_some(x < 3.0)));
        let tool = |verdicts: &[Option<bool>]| NamedFootprint {
            kind: FootprintKind::Tool,
            name: String::new(),
            footprint: Footprint::new(&grid(), verdicts, &params),
        };
        let overlap =
            tool_overlap(&grid(), [(&tool(&everywhere), &everywhere), (&tool(&left_only), &left_only)], &params);
        assert_eq!((overlap.areas, overlap.tried_by_both, overlap.good_for_both), ([36.0, 18.0], 50, 30));
        assert!((overlap.jaccard().unwrap() - 0.5).abs() < 1e-7);
    }
}
