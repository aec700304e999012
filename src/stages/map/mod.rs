//! The stages that draw the map: selection, projection and footprints.

use super::{Database, Db, Halt, Node, Recipe, Stage, Stored, StudyData};
use crate::space::{FootprintParams, Projection, ProjectionParams, Selection, SelectionParams};

/// A projection, and every bug's place under it.
pub struct Map {
    pub projection: Stored<Projection>,
}

pub struct Footprints {}

pub fn select(
    db: &Database,
    data: &StudyData,
    params: &SelectionParams,
    _projection: &ProjectionParams,
) -> Node<Selection> {
    let seeds = db.fan_out("selection", &[data.seed], |db, &seed| {
        search(db, data.table.clone(), Stored::new(params.clone()), seed)
    })?;
    Ok(seeds[0].clone())
}

#[salsa::tracked(returns(clone))]
fn search(
    db: &dyn Db,
    table: Stored<crate::dataset::FeatureTable>,
    params: Stored<SelectionParams>,
    seed: u64,
) -> Node<Selection> {
    Recipe::new(db, Stage::Selection, format!("seed {seed}"), 1)
        .input("the features", &table)
        .params("selection", &*params)
        .compute(|| Selection {})
}

/// Fits a projection, or places the bugs under a `frozen` one.
pub fn project(
    _db: &Database,
    _data: &StudyData,
    _selection: &Stored<Selection>,
    _params: &ProjectionParams,
    _frozen: Option<&Projection>,
) -> Result<Map, Halt> {
    Ok(Map { projection: Stored::new(Projection {}) })
}

pub fn footprints(
    _db: &Database,
    _data: &StudyData,
    _map: &Map,
    _params: &FootprintParams,
) -> Result<Footprints, Halt> {
    Ok(Footprints {})
}
