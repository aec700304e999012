//! What each fold may see: its rows, its columns and its synthetic rows.

use std::cell::RefCell;
use std::rc::Rc;

use eapr_learn::mlsmote::MlsmoteParams;
use eapr_select::selector::{Encoded, FeatureChoice, Fold, Imbalance, Protocol, Split, paper};
use eapr_select::space;
use eapr_select::space::{ProjectionParams, SelectionMethod, SelectionParams};
use eapr_tables::{FeatureTable, Outcomes};

use super::VERSION;
use crate::pipeline::Pipeline;
use crate::stages::{Database, Db, Halt, Node, Recipe, Stage, Stored, StudyData, map};

/// One protocol's folds, and the rows that they divide.
pub struct Design {
    pub protocol: Protocol,
    pub data: StudyData,
    pub folds: Vec<Setting>,
}

/// What every node of one fold reads.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Setting {
    pub table: Stored<FeatureTable>,
    pub fold: Stored<Fold>,
    pub seed: u64,
}

impl Setting {
    pub fn recipe<'db>(&self, db: &'db dyn Db, stage: Stage, what: &str) -> Recipe<'db> {
        Recipe::new(db, stage, format!("{what} {}", self.fold.name), VERSION)
            .input("the features", &self.table)
            .input("the fold", &self.fold)
            .value("`seed`", &self.seed)
    }

    /// A fold's nodes are taken in a row, so each thread keeps the last fold that it encoded. As a
    /// query, every fold's matrix would stay in memory until the run's end.
    pub fn encoded(&self) -> Rc<Encoded> {
        thread_local!(static LAST: RefCell<Option<(Setting, Rc<Encoded>)>> = const { RefCell::new(None) });
        LAST.with_borrow_mut(|last| {
            last.take_if(|(setting, _)| setting != self);
            last.get_or_insert_with(|| (self.clone(), Rc::new(self.fold.encode(&self.table)))).1.clone()
        })
    }
}

/// The folds of each protocol that can run, and the setting of the saved model, which trains on all bugs.
pub fn design(
    db: &Database,
    data: &StudyData,
    pipeline: &Pipeline,
    notes: &mut Vec<String>,
) -> Result<(Vec<Design>, Setting), Halt> {
    let params = &pipeline.training;
    let (bugs, columns) = (
        (0..data.table.bugs.len()).collect::<Vec<_>>(),
        params.columns(&data.table.features, |name| Some(eapr_measure::features::describe(name)?.family.name()))?,
    );
    let all_bugs = |name: &str, columns: Vec<usize>| {
        let split = Split { fold: 0, train: bugs.clone(), test: Vec::new() };
        Fold::new(name.to_owned(), split, columns, Some(&data.groups.projects))
    };
    let selected_on_all_bugs = || {
        let selection = map::select(db, data, &pipeline.selection, &pipeline.projection)?;
        Ok::<_, Halt>(named(&data.table, &columns, &selection.features))
    };

    let mut designs = Vec::new();
    for &protocol in &params.protocols {
        let mut splits = match protocol.splits(&data.table.bugs, &data.groups, params.folds, data.seed) {
            Ok(splits) => splits,
            Err(lack) => {
                notes.push(format!("there are no {} scores, since {lack}", protocol.name()));
                continue;
            }
        };
        let (mut data, mut columns) = (data.clone(), columns.clone());
        if protocol.is_optimistic() {
            columns = selected_on_all_bugs()?;
            data =
                resampled_before_the_split(db, &data, all_bugs("before the split", columns.clone()), &params.mlsmote)?;
            splits = protocol.splits(&data.table.bugs, &data.groups, params.folds, data.seed).unwrap_or(splits);
        }
        let folds = db.fan_out("folds", &splits, |db, split| {
            let projects = protocol.holds_out_projects().then_some(data.groups.projects.as_slice());
            let fold =
                Fold::new(format!("{} {}", protocol.name(), split.fold), split.clone(), columns.clone(), projects);
            if protocol.is_optimistic() {
                return Ok(setting(&data, fold));
            }
            let selected = selected_inside(db, &data, setting(&data, fold), pipeline)?;
            resampled_inside(db, &data, selected, pipeline)
        })?;
        designs.push(Design { protocol, data, folds });
    }

    let columns = if params.features == FeatureChoice::Selected { selected_on_all_bugs()? } else { columns.clone() };
    let whole = resampled_inside(db, data, setting(data, all_bugs("on all bugs", columns)), pipeline)?;
    Ok((designs, whole))
}

fn setting(data: &StudyData, fold: Fold) -> Setting {
    Setting { table: data.table.clone(), fold: Stored::new(fold), seed: data.seed }
}

/// Those of `columns` that have one of the `names`.
fn named(table: &FeatureTable, columns: &[usize], names: &[String]) -> Vec<usize> {
    columns.iter().copied().filter(|&column| names.contains(&table.features[column])).collect()
}

fn selected_inside(db: &Database, data: &StudyData, all: Setting, pipeline: &Pipeline) -> Result<Setting, Halt> {
    let names = match (pipeline.training.features, pipeline.selection.method) {
        (FeatureChoice::All, _) => return Ok(all),
        (_, SelectionMethod::Fixed) => {
            Stored::new(space::fixed(&data.table.features, &pipeline.selection.features)?.features)
        }
        _ => {
            // The map's many searches show how stable its choice is; a fold needs one.
            let one_search = Stored::new(SelectionParams { seeds: 1, ..pipeline.selection.clone() });
            search(db, all.clone(), data.outcomes.clone(), one_search, Stored::new(pipeline.projection.clone()))?
        }
    };
    let mut fold = Fold::clone(&all.fold);
    fold.columns = named(&data.table, &fold.columns, &names);
    Ok(setting(data, fold))
}

#[salsa::tracked(returns(clone))]
fn search(
    db: &dyn Db,
    setting: Setting,
    outcomes: Stored<Outcomes>,
    params: Stored<SelectionParams>,
    projection: Stored<ProjectionParams>,
) -> Node<Vec<String>> {
    let recipe = setting.recipe(db, Stage::Selection, "search in").input("the outcomes", &outcomes);
    recipe.params("selection", &*params).params("projection", &*projection).try_compute(|| {
        let (train, mut outcomes) = (&setting.fold.split.train, Outcomes::clone(&outcomes));
        for tool in &mut outcomes.tools {
            tool.attempts = train.iter().map(|&bug| tool.attempts[bug].clone()).collect();
        }
        let table = setting.table.subset(train, &setting.fold.columns);
        Ok(space::select(&table, &outcomes, &params, &projection, setting.seed)?.features)
    })
}

fn resampled_inside(db: &Database, data: &StudyData, plain: Setting, pipeline: &Pipeline) -> Result<Setting, Halt> {
    if pipeline.training.imbalance != Imbalance::Mlsmote {
        return Ok(plain);
    }
    let fold = resample(db, plain.clone(), data.outcomes.clone(), Stored::new(pipeline.training.mlsmote.clone()))?;
    Ok(Setting { fold, ..plain })
}

fn resampled_before_the_split(
    db: &Database,
    data: &StudyData,
    all_bugs: Fold,
    params: &MlsmoteParams,
) -> Result<StudyData, Halt> {
    let fold = resample(db, setting(data, all_bugs), data.outcomes.clone(), Stored::new(params.clone()))?;
    let (table, groups, outcomes) = paper::with_synthetic_bugs(&fold, &data.table, &data.groups, &data.outcomes);
    Ok(StudyData::new(table, groups, outcomes, data.seed))
}

#[salsa::tracked(returns(clone))]
fn resample(db: &dyn Db, setting: Setting, outcomes: Stored<Outcomes>, params: Stored<MlsmoteParams>) -> Node<Fold> {
    (setting
        .recipe(db, Stage::Training, "MLSMOTE")
        .input("the outcomes", &outcomes)
        .params("training.mlsmote", &*params))
    .compute(|| setting.fold.resampled(&setting.table, &outcomes, &params, setting.seed))
}
