//! Everything on the map that is not one tool's: benchmarks, features, the bugs that no tool solves, and how those lie
//! over each other and over the tools. A benchmark that lies within one tool's footprint flatters that tool.

use std::collections::BTreeSet;

use eapr_tables::FeatureTable;
use serde::{Deserialize, Serialize};

use super::compare::{Crossing, FootprintKind, NamedFootprint, ToolFootprint, crossings};
use super::novelty::{Novelty, novelty};
use super::unsolved::unsolved;
use super::{Footprint, FootprintParams};
use crate::space::{Plane, Point};

/// Each footprint is crossed with every other, so only this many features get one.
const MOST_FEATURES: usize = 30;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MapOverview {
    /// In the order of their names.
    pub benchmarks: Vec<NamedFootprint>,
    /// In the projection's order.
    pub features: Vec<NamedFootprint>,
    pub unsolved: NamedFootprint,
    pub crossings: Vec<Crossing>,
    /// One for each benchmark, if there are several.
    pub novelty: Vec<Novelty>,
}

impl MapOverview {
    /// `benchmarks` names each bug's benchmark, and `table` has the map's features.
    pub fn new(
        plane: &Plane,
        tools: &[ToolFootprint],
        benchmarks: &[String],
        table: &FeatureTable,
        params: &FootprintParams,
    ) -> Self {
        let points_of = |name: &str, own: bool| -> Vec<Point> {
            let bugs = plane.points.iter().zip(benchmarks);
            bugs.filter(|(_, benchmark)| (*benchmark == name) == own).filter_map(|(point, _)| *point).collect()
        };
        let benchmark = |name: &String| {
            let members: Vec<_> = benchmarks.iter().map(|benchmark| Some(benchmark == name)).collect();
            // A benchmark's footprint is all that it covers, however many others share it.
            let footprint = Footprint::seeking(plane, &members, params, |_| 0.0);
            NamedFootprint { kind: FootprintKind::Benchmark, name: name.clone(), footprint }
        };
        let feature = |(column, name): (usize, &String)| {
            let footprint = Footprint::of_feature(plane, &table.column(column).collect::<Vec<_>>(), params);
            NamedFootprint { kind: FootprintKind::Feature, name: name.clone(), footprint }
        };
        let verdicts: Vec<&[Option<bool>]> = tools.iter().map(|tool| tool.1).collect();
        let footprint = unsolved(plane, &verdicts);
        let unsolved = NamedFootprint { kind: FootprintKind::Unsolved, name: "no tool succeeds".to_owned(), footprint };
        let benchmarks: Vec<NamedFootprint> =
            benchmarks.iter().collect::<BTreeSet<_>>().into_iter().map(benchmark).collect();
        let features: Vec<NamedFootprint> =
            table.features.iter().enumerate().take(MOST_FEATURES).map(feature).collect();

        let all = || tools.iter().map(|tool| tool.0).chain(&benchmarks).chain(&features).chain([&unsolved]);
        let crossings = (benchmarks.iter().flat_map(|one| crossings(one, &points_of(&one.name, true), all())))
            .chain(features.iter().flat_map(|one| crossings(one, &[], all())))
            .collect();
        let novelty = (benchmarks.iter().filter(|_| benchmarks.len() > 1))
            .map(|one| novelty(plane, &one.name, &points_of(&one.name, true), &points_of(&one.name, false)))
            .collect();
        Self { benchmarks, features, unsolved, crossings, novelty }
    }

    pub fn regions(&self) -> impl Iterator<Item = &NamedFootprint> {
        self.benchmarks.iter().chain(&self.features).chain([&self.unsolved])
    }
}
