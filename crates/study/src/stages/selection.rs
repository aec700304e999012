//! Selection: a node for each seed's search, and one that takes the best.

use std::sync::{Arc, OnceLock};

use eapr_base::{Result, Unkeyed};
use eapr_select::space::{
    self, ProjectionMethod, ProjectionParams, SearchResult, Selection, SelectionMethod, SelectionParams,
    SelectionProblem,
};
use eapr_tables::{Ending, FeatureTable, Groups, Outcomes};
use serde::Serialize;

use super::inputs::{StageInputs, StudyData};
use crate::nodes::{Database, Halt, Query, Stored};

pub fn run(db: &Database, inputs: &StageInputs) -> Result<Stored<Selection>, Halt> {
    match &inputs.frozen {
        Some(frozen) => Ok(Stored::new(frozen.selection.clone())),
        None => select(db, &inputs.data, inputs.params(), inputs.params()),
    }
}

pub fn select(
    db: &Database,
    data: &StudyData,
    params: &SelectionParams,
    projection: &ProjectionParams,
) -> Result<Stored<Selection>, Halt> {
    if params.method == SelectionMethod::Fixed {
        let known = Stored::new(data.table.features.clone());
        return db.get("the fixed list", FixedList { known, wanted: params.features.clone() });
    }
    let inputs = SearchInputs {
        table: data.table.clone(),
        outcomes: verdicts_only(data),
        groups: data.groups.clone(),
        // A search does not read how many others there are, so more seeds reuse the earlier ones.
        params: SelectionParams { seeds: 0, features: Vec::new(), ..params.clone() },
        scaling: ProjectionParams { method: ProjectionMethod::Pca, ..projection.clone() },
        seed: data.seed,
        problem: Unkeyed(Arc::default()),
    };
    let searches = db.fan_out("selection", &Vec::from_iter(0..params.seeds), |&number| {
        db.get(format!("search {}", number + 1), OneSearch { inputs: inputs.clone(), number })
    })?;
    let searches = Stored::new(searches.iter().filter_map(|search| Option::clone(search)).collect());
    db.get("the best search", BestSearch { inputs, searches })
}

/// The outcomes without their costs and endings, which the search does not read.
fn verdicts_only(data: &StudyData) -> Stored<Outcomes> {
    let mut tools = data.outcomes.tools.clone();
    for attempt in tools.iter_mut().flat_map(|tool| tool.attempts.iter_mut().flatten()) {
        (attempt.ending, attempt.value, attempt.cost) = (Ending::Finished, None, None);
    }
    Stored::new(Outcomes { tools, ..Outcomes::default() })
}

#[derive(Clone, Serialize)]
struct SearchInputs {
    #[serde(rename = "the features")]
    table: Stored<FeatureTable>,
    #[serde(rename = "the outcomes")]
    outcomes: Stored<Outcomes>,
    #[serde(rename = "the projects")]
    groups: Stored<Groups>,
    #[serde(rename = "`selection`")]
    params: SelectionParams,
    #[serde(rename = "`projection`")]
    scaling: ProjectionParams,
    #[serde(rename = "`seed`")]
    seed: u64,
    /// Made from the fields above and shared by the searches, but too large and too quick to be worth storing.
    problem: Unkeyed<Arc<OnceLock<SelectionProblem>>>,
}

impl SearchInputs {
    fn problem(&self) -> &SelectionProblem {
        self.problem.0.get_or_init(|| {
            SelectionProblem::new(&self.table, &self.outcomes, &self.groups.projects, &self.params, &self.scaling)
        })
    }
}

#[derive(Serialize)]
struct OneSearch {
    inputs: SearchInputs,
    number: usize,
}

impl Query for OneSearch {
    type Output = Option<SearchResult>;

    fn compute(&self) -> Result<Option<SearchResult>> {
        Ok(self.inputs.problem().search(self.inputs.seed, self.number))
    }
}

#[derive(Serialize)]
struct BestSearch {
    inputs: SearchInputs,
    #[serde(rename = "the searches")]
    searches: Stored<Vec<SearchResult>>,
}

impl Query for BestSearch {
    type Output = Selection;

    fn compute(&self) -> Result<Selection> {
        Ok(self.inputs.problem().conclude(self.inputs.seed, self.searches.to_vec()))
    }
}

#[derive(Serialize)]
struct FixedList {
    #[serde(rename = "the features' names")]
    known: Stored<Vec<String>>,
    #[serde(rename = "`selection.features`")]
    wanted: Vec<String>,
}

impl Query for FixedList {
    type Output = Selection;

    fn compute(&self) -> Result<Selection> {
        space::fixed(&self.known, &self.wanted)
    }
}
