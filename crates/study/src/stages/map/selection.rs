//! Selection as queries: a node for each seed's search, and one that takes the best.

use eapr_select::space;
use eapr_select::space::{
    ProjectionMethod, ProjectionParams, SearchResult, Selection, SelectionMethod, SelectionParams, SelectionProblem,
};
use eapr_tables::{Ending, FeatureTable, Outcomes};

use crate::stages::{Database, Db, Node, Recipe, Stage, Stored, StudyData};

const VERSION: u32 = 1;

pub fn select(
    db: &Database,
    data: &StudyData,
    params: &SelectionParams,
    projection: &ProjectionParams,
) -> Node<Selection> {
    if params.method == SelectionMethod::Fixed {
        return fixed(db, Stored::new(data.table.features.clone()), params.features.clone());
    }
    // A search does not read how many others there are, so more seeds reuse the earlier ones.
    let each = SelectionParams { seeds: 0, features: Vec::new(), ..params.clone() };
    let scaling = ProjectionParams { method: ProjectionMethod::Pca, ..projection.clone() };
    let inputs = Inputs {
        table: data.table.clone(),
        outcomes: verdicts_only(data),
        params: Stored::new(each),
        scaling: Stored::new(scaling),
        seed: data.seed,
    };
    let numbers: Vec<usize> = (0..params.seeds).collect();
    let searches = db.fan_out("selection", &numbers, |db, &number| search(db, inputs.clone(), number))?;
    best(db, inputs, Stored::new(searches.iter().filter_map(|search| Option::clone(search)).collect()))
}

/// The outcomes without their costs and endings, which the search does not read.
fn verdicts_only(data: &StudyData) -> Stored<Outcomes> {
    let mut tools = data.outcomes.tools.clone();
    for attempt in tools.iter_mut().flat_map(|tool| tool.attempts.iter_mut().flatten()) {
        (attempt.ending, attempt.value, attempt.cost) = (Ending::Finished, None, None);
    }
    Stored::new(Outcomes { tools, ..Outcomes::default() })
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Inputs {
    table: Stored<FeatureTable>,
    outcomes: Stored<Outcomes>,
    params: Stored<SelectionParams>,
    scaling: Stored<ProjectionParams>,
    seed: u64,
}

impl Inputs {
    fn problem(&self, db: &dyn Db) -> Stored<SelectionProblem> {
        problem(db, self.table.clone(), self.outcomes.clone(), self.params.clone(), self.scaling.clone())
    }

    fn recipe<'db>(&self, db: &'db dyn Db, label: String) -> Recipe<'db> {
        Recipe::new(db, Stage::Selection, label, VERSION)
            .input("the features", &self.table)
            .input("the outcomes", &self.outcomes)
            .params("selection", &*self.params)
            .params("projection", &*self.scaling)
            .value("`seed`", &self.seed)
    }
}

/// Shared by the searches within a process, but too large and too quick to be worth storing.
#[salsa::tracked(returns(clone))]
fn problem(
    _db: &dyn Db,
    table: Stored<FeatureTable>,
    outcomes: Stored<Outcomes>,
    params: Stored<SelectionParams>,
    scaling: Stored<ProjectionParams>,
) -> Stored<SelectionProblem> {
    Stored::new(SelectionProblem::new(&table, &outcomes, &params, &scaling))
}

#[salsa::tracked(returns(clone))]
fn search(db: &dyn Db, inputs: Inputs, number: usize) -> Node<Option<SearchResult>> {
    (inputs.recipe(db, format!("search {}", number + 1))).compute(|| inputs.problem(db).search(inputs.seed, number))
}

#[salsa::tracked(returns(clone))]
fn best(db: &dyn Db, inputs: Inputs, searches: Stored<Vec<SearchResult>>) -> Node<Selection> {
    (inputs.recipe(db, "the best search".to_owned()).input("the searches", &searches))
        .compute(|| inputs.problem(db).conclude(inputs.seed, searches.to_vec()))
}

/// It reads neither a feature's values nor an outcome.
#[salsa::tracked(returns(clone))]
fn fixed(db: &dyn Db, known: Stored<Vec<String>>, wanted: Vec<String>) -> Node<Selection> {
    Recipe::new(db, Stage::Selection, "the fixed list", VERSION)
        .input("the features' names", &known)
        .value("`selection.features`", &wanted)
        .try_compute(|| space::fixed(&known, &wanted))
}
