//! Projection as a query. Placing the bugs is no node, since it costs less than reading it back would.

use eapr_select::space::{Plane, Projection, ProjectionParams, Selection};
use eapr_tables::{FeatureTable, Outcomes};

use crate::stages::{Database, Db, Halt, Node, Recipe, Stage, Stored, StudyData};

const VERSION: u32 = 1;

/// A projection, and every bug's place under it.
pub struct Map {
    pub projection: Stored<Projection>,
    /// The study's bugs with only the projection's features.
    pub table: Stored<FeatureTable>,
    pub plane: Stored<Plane>,
}

/// Fits a projection, or places the bugs under a `frozen` one.
pub fn project(
    db: &Database,
    data: &StudyData,
    selection: &Stored<Selection>,
    params: &ProjectionParams,
    frozen: Option<&Projection>,
) -> Result<Map, Halt> {
    let features = frozen.map_or(&selection.features, |projection| &projection.features);
    let table = Stored::new(Projection::columns(&data.table, features)?);
    let projection = match frozen {
        Some(projection) => Stored::new(projection.clone()),
        None => {
            let outcomes = params.method.reads_outcomes().then(|| data.outcomes.clone());
            fit(db, table.clone(), outcomes, Stored::new(params.clone()))?
        }
    };
    Ok(Map { plane: Stored::new(projection.plane(&table)), projection, table })
}

#[salsa::tracked(returns(clone))]
fn fit(
    db: &dyn Db,
    table: Stored<FeatureTable>,
    outcomes: Option<Stored<Outcomes>>,
    params: Stored<ProjectionParams>,
) -> Node<Projection> {
    let tools = outcomes.as_ref().map_or(&[][..], |outcomes| &outcomes.tools);
    Recipe::new(db, Stage::Projection, "the projection", VERSION)
        .input("the selected features", &table)
        .value("the outcomes", &outcomes.as_ref().map(Stored::hash))
        .params("projection", &*params)
        .compute(|| Projection::fit(&table, tools, &params))
}
