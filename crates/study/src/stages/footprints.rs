//! Footprints: a node for each tool, then the nodes that read several tools or benchmarks.

use std::collections::BTreeSet;

use eapr_base::Result;
use eapr_select::space::{
    self, Footprint, FootprintKind, FootprintParams, MapOverview, MapSpread, NamedFootprint, Plane, Projection,
    ProjectionParams, Selection, ToolComparison,
};
use eapr_tables::{FeatureTable, Outcomes};
use serde::{Serialize, Serializer};

use super::inputs::StageInputs;
use super::projection::Map;
use crate::nodes::{Database, Halt, Query, Stored};

#[derive(Clone)]
pub struct Footprints {
    /// The map that they lie on.
    pub plane: Stored<Plane>,
    /// In the order of the study's tools.
    pub tools: Vec<Stored<NamedFootprint>>,
    pub compared: Stored<ToolComparison>,
    pub atlas: Stored<MapOverview>,
    pub spread: Stored<MapSpread>,
}

/// Whether a tool was good on each bug. A footprint reads nothing else of its attempts.
type ToolVerdicts = Stored<Vec<Option<bool>>>;

pub fn run(db: &Database, inputs: &StageInputs) -> Result<Footprints, Halt> {
    let Map { plane, table, .. } = inputs.result::<Map>()?.clone();
    let map = FootprintInputs { plane: plane.clone(), params: inputs.params::<FootprintParams>().clone() };
    let drawn = db.fan_out("footprints", &inputs.data.tools, |tool| {
        let verdicts = Stored::new(space::verdicts(tool));
        let footprint = DrawFootprint { map: map.clone(), tool: [(tool.tool.clone(), verdicts.clone())] };
        Ok((tool.tool.clone(), (db.get(&tool.tool, footprint)?, verdicts)))
    })?;
    let tools = drawn.iter().map(|(_, (footprint, _))| footprint.clone()).collect();

    let (db, all) = (db.within("overlaps"), ToolOverlaps { map, tools: drawn });
    let compared = db.get("the tools' overlaps", all.clone());
    let benchmarks = Stored::new(inputs.data.groups.benchmarks.clone());
    let spread = SpreadOverMaps { all: all.clone(), benchmarks: benchmarks.clone(), others: OtherMaps::of(inputs)? };
    let spread = db.get("the shares on other maps", spread);
    let atlas = db.get("benchmarks, features and unsolved bugs", OtherFootprints { all, benchmarks, table });
    Ok(Footprints { plane, tools, compared: compared?, atlas: atlas?, spread: spread? })
}

#[derive(Clone, Serialize)]
struct FootprintInputs {
    #[serde(rename = "the map")]
    plane: Stored<Plane>,
    #[serde(rename = "`footprints`")]
    params: FootprintParams,
}

#[derive(Serialize)]
struct DrawFootprint {
    map: FootprintInputs,
    #[serde(serialize_with = "by_tool")]
    tool: [(String, ToolVerdicts); 1],
}

impl Query for DrawFootprint {
    type Output = NamedFootprint;

    fn compute(&self) -> Result<NamedFootprint> {
        let Self { map, tool: [(name, verdicts)] } = self;
        Ok(NamedFootprint {
            kind: FootprintKind::Tool,
            footprint: Footprint::new(&map.plane, verdicts, &map.params),
            name: name.clone(),
        })
    }
}

#[derive(Clone, Serialize)]
struct ToolOverlaps {
    map: FootprintInputs,
    #[serde(serialize_with = "by_tool")]
    tools: Vec<(String, (Stored<NamedFootprint>, ToolVerdicts))>,
}

impl ToolOverlaps {
    fn tools(&self) -> Vec<space::ToolFootprint<'_>> {
        self.tools.iter().map(|(_, (tool, verdicts))| (&**tool, verdicts.as_slice())).collect()
    }
}

impl Query for ToolOverlaps {
    type Output = ToolComparison;

    fn compute(&self) -> Result<ToolComparison> {
        Ok(ToolComparison::new(&self.map.plane, &self.tools(), &self.map.params))
    }
}

#[derive(Serialize)]
struct OtherFootprints {
    all: ToolOverlaps,
    #[serde(rename = "the benchmarks")]
    benchmarks: Stored<Vec<String>>,
    #[serde(rename = "the selected features")]
    table: Stored<FeatureTable>,
}

impl Query for OtherFootprints {
    type Output = MapOverview;

    fn compute(&self) -> Result<MapOverview> {
        let Self { all, benchmarks, table } = self;
        Ok(MapOverview::new(&all.map.plane, &all.tools(), benchmarks, table, &all.map.params))
    }
}

#[derive(Serialize)]
struct SpreadOverMaps {
    all: ToolOverlaps,
    #[serde(rename = "the benchmarks")]
    benchmarks: Stored<Vec<String>>,
    others: OtherMaps,
}

/// What the searches that lost would have drawn.
#[derive(Serialize)]
struct OtherMaps {
    #[serde(rename = "the other searches' features")]
    tables: Stored<Vec<FeatureTable>>,
    #[serde(rename = "the outcomes")]
    outcomes: Option<Stored<Outcomes>>,
    #[serde(rename = "`projection`")]
    params: ProjectionParams,
}

impl OtherMaps {
    /// A frozen map has none, since it is there to stay still.
    fn of(inputs: &StageInputs) -> Result<Self, Halt> {
        let (selection, params) = (inputs.result::<Stored<Selection>>()?, inputs.params::<ProjectionParams>().clone());
        let chosen = selection.searches.iter().map(|search| &search.features);
        let others = BTreeSet::from_iter(chosen.filter(|&it| inputs.frozen.is_none() && *it != selection.features));
        let tables = others.into_iter().map(|features| Projection::columns(&inputs.data.table, features));
        let outcomes = params.method.reads_outcomes().then(|| inputs.data.outcomes.clone());
        Ok(Self { tables: Stored::new(tables.collect::<Result<_>>()?), outcomes, params })
    }
}

impl Query for SpreadOverMaps {
    type Output = MapSpread;

    fn compute(&self) -> Result<MapSpread> {
        let Self { all, benchmarks, others: OtherMaps { tables, outcomes, params } } = self;
        let tools = outcomes.as_ref().map_or(&[][..], |all| &all.tools);
        let others = Vec::from_iter(tables.iter().map(|table| Projection::fit(table, tools, params).plane(table)));
        let planes = Vec::from_iter([&*all.map.plane].into_iter().chain(&others));
        let verdicts = Vec::from_iter(all.tools().into_iter().map(|(_, verdicts)| verdicts));
        Ok(MapSpread::new(&planes, &verdicts, benchmarks, &all.map.params))
    }
}

fn by_tool<T: Serialize, S: Serializer>(tools: &[(String, T)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(tools.iter().map(|(name, tool)| (format!("outcomes of {name}"), tool)))
}
