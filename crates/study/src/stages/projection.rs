//! Projection. Placing the bugs is no node, since it costs less than reading it back would.

use eapr_base::Result;
use eapr_select::space::{Plane, Projection, ProjectionParams, Selection};
use eapr_tables::{FeatureTable, Outcomes};
use serde::Serialize;

use super::inputs::StageInputs;
use crate::nodes::{Database, Halt, Query, Stored};

/// A projection, and every bug's place under it.
#[derive(Clone)]
pub struct Map {
    pub projection: Stored<Projection>,
    /// The study's bugs with only the projection's features.
    pub table: Stored<FeatureTable>,
    pub plane: Stored<Plane>,
}

/// Fits a projection, or places the bugs under a frozen one.
pub fn run(db: &Database, inputs: &StageInputs) -> Result<Map, Halt> {
    let (selection, params) = (inputs.result::<Stored<Selection>>()?, inputs.params::<ProjectionParams>().clone());
    let features = inputs.frozen.as_ref().map_or(&selection.features, |frozen| &frozen.projection.features);
    let table = Stored::new(Projection::columns(&inputs.data.table, features)?);
    let outcomes = params.method.reads_outcomes().then(|| inputs.data.outcomes.clone());
    let projection = match &inputs.frozen {
        Some(frozen) => Stored::new(frozen.projection.clone()),
        None => db.get("the projection", FitProjection { table: table.clone(), outcomes, params })?,
    };
    Ok(Map { plane: Stored::new(projection.plane(&table)), projection, table })
}

#[derive(Serialize)]
struct FitProjection {
    #[serde(rename = "the selected features")]
    table: Stored<FeatureTable>,
    #[serde(rename = "the outcomes")]
    outcomes: Option<Stored<Outcomes>>,
    #[serde(rename = "`projection`")]
    params: ProjectionParams,
}

impl Query for FitProjection {
    type Output = Projection;

    fn compute(&self) -> Result<Projection> {
        Ok(Projection::fit(&self.table, self.outcomes.as_ref().map_or(&[], |all| &all.tools), &self.params))
    }
}
