//! Footprints as queries: a node for each tool, then the nodes that read several tools or benchmarks.

use eapr_select::space;
use eapr_select::space::{Footprint, FootprintKind, FootprintParams, MapOverview, Named, Plane, ToolOverlap};
use eapr_tables::{FeatureTable, Groups};

use super::Map;
use crate::stages::{Database, Db, Halt, Node, Recipe, Stage, Stored, StudyData};

const VERSION: u32 = 2;

pub struct Footprints {
    /// The map that they lie on.
    pub plane: Stored<Plane>,
    /// In the order of the study's tools.
    pub tools: Vec<Stored<Named>>,
    /// Each pair of tools once.
    pub overlaps: Stored<Vec<ToolOverlap>>,
    pub atlas: Stored<MapOverview>,
}

/// Whether a tool was good on each bug. A footprint reads nothing else of its attempts.
type Verdicts = Stored<Vec<Option<bool>>>;

pub fn footprints(db: &Database, data: &StudyData, map: &Map, params: &FootprintParams) -> Result<Footprints, Halt> {
    let ground = Ground { plane: map.plane.clone(), params: Stored::new(params.clone()) };
    let tools: Vec<(&String, Verdicts)> =
        data.tools.iter().map(|tool| (&tool.tool, Stored::new(space::verdicts(tool)))).collect();
    let drawn = db.fan_out("footprints", &tools, |db, (tool, verdicts)| {
        Ok((footprint(db, ground.clone(), String::clone(tool), verdicts.clone())?, verdicts.clone()))
    })?;
    let overlaps = overlaps(db, ground.clone(), drawn.clone());
    let atlas = atlas(db, ground, drawn.clone(), data.groups.clone(), map.table.clone());
    Ok(Footprints {
        plane: map.plane.clone(),
        tools: drawn.into_iter().map(|(tool, _)| tool).collect(),
        overlaps: overlaps?,
        atlas: atlas?,
    })
}

/// What every node here reads.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Ground {
    plane: Stored<Plane>,
    params: Stored<FootprintParams>,
}

type Drawn = Vec<(Stored<Named>, Verdicts)>;

impl Ground {
    fn recipe<'db>(&self, db: &'db dyn Db, stage: Stage, label: &str) -> Recipe<'db> {
        Recipe::new(db, stage, label, VERSION).input("the map", &self.plane).params("footprints", &*self.params)
    }

    /// The footprints follow from the map, the parameters and the verdicts, so they need no part of their own.
    fn recipe_of_all<'db>(&self, db: &'db dyn Db, label: &str, tools: &Drawn) -> Recipe<'db> {
        tools.iter().fold(self.recipe(db, Stage::Overlaps, label), |recipe, (tool, verdicts)| {
            recipe.input(format!("outcomes of {}", tool.name), verdicts)
        })
    }
}

#[salsa::tracked(returns(clone))]
fn footprint(db: &dyn Db, ground: Ground, tool: String, verdicts: Verdicts) -> Node<Named> {
    ground.recipe(db, Stage::Footprints, &tool).input(format!("outcomes of {tool}"), &verdicts).compute(|| Named {
        kind: FootprintKind::Tool,
        footprint: Footprint::new(&ground.plane, &verdicts, &ground.params),
        name: tool,
    })
}

#[salsa::tracked(returns(clone))]
fn overlaps(db: &dyn Db, ground: Ground, tools: Drawn) -> Node<Vec<ToolOverlap>> {
    (ground.recipe_of_all(db, "the tools' overlaps", &tools))
        .compute(|| space::tool_overlaps(&ground.plane, &borrowed(&tools), &ground.params))
}

#[salsa::tracked(returns(clone))]
fn atlas(
    db: &dyn Db,
    ground: Ground,
    tools: Drawn,
    groups: Stored<Groups>,
    table: Stored<FeatureTable>,
) -> Node<MapOverview> {
    (ground.recipe_of_all(db, "benchmarks, features and unsolved bugs", &tools))
        .value("the benchmarks", &groups.benchmarks)
        .input("the selected features", &table)
        .compute(|| MapOverview::new(&ground.plane, &borrowed(&tools), &groups.benchmarks, &table, &ground.params))
}

fn borrowed(tools: &Drawn) -> Vec<space::Tool<'_>> {
    tools.iter().map(|(tool, verdicts)| (&**tool, verdicts.as_slice())).collect()
}
