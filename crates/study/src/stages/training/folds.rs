//! What each fold may see: its rows, its columns and its synthetic rows.

use std::cell::RefCell;
use std::rc::Rc;

use eapr_base::{Result, Unkeyed};
use eapr_learn::TreeStore;
use eapr_learn::mlsmote::MlsmoteParams;
use eapr_select::selector::{Choice, Encoded, FeatureChoice, Fold, Imbalance, Protocol, Split, TrainingParams, paper};
use eapr_select::space::{self, ProjectionParams, SelectionMethod, SelectionParams};
use eapr_tables::{FeatureTable, Groups, Outcomes};
use serde::Serialize;

use crate::nodes::{Database, Halt, Query, Stored};
use crate::stages::inputs::{StageInputs, StudyData};
use crate::stages::selection::select;

/// One protocol's folds, and the rows that they divide.
pub struct CrossValidation {
    pub protocol: Protocol,
    pub data: StudyData,
    pub folds: Vec<FoldInputs>,
}

/// What every node of one fold reads.
#[derive(Clone, Serialize)]
pub struct FoldInputs {
    #[serde(rename = "the features")]
    pub table: Stored<FeatureTable>,
    #[serde(rename = "the fold")]
    pub fold: Stored<Fold>,
    #[serde(rename = "`seed`")]
    pub seed: u64,
    trees: Unkeyed<TreeStore>,
}

impl FoldInputs {
    pub fn label(&self, what: &str) -> String {
        format!("{what} {}", self.fold.name)
    }

    /// A fold's nodes are taken in a row, so each thread keeps the last fold that it encoded. As a
    /// node, every fold's matrix would stay in memory until the run's end.
    pub fn encoded(&self) -> Rc<Encoded> {
        thread_local!(static LAST: RefCell<Option<(FoldInputs, Rc<Encoded>)>> = const { RefCell::new(None) });
        LAST.with_borrow_mut(|last| {
            last.take_if(|(setting, _)| {
                (&setting.table, &setting.fold) != (&self.table, &self.fold) || setting.trees.0 != self.trees.0
            });
            let encode = || {
                let mut encoded = self.fold.encode(&self.table);
                encoded.train.trees = self.trees.0.clone();
                (self.clone(), Rc::new(encoded))
            };
            last.get_or_insert_with(encode).1.clone()
        })
    }
}

/// The folds of each protocol that can run, and the setting of the saved model, which trains on all bugs.
pub fn split(
    db: &Database,
    data: &StudyData,
    inputs: &StageInputs,
    notes: &mut Vec<String>,
) -> Result<(Vec<CrossValidation>, FoldInputs), Halt> {
    let params: &TrainingParams = inputs.params();
    let (bugs, columns) = (
        (0..data.table.bugs.len()).collect::<Vec<_>>(),
        params.columns(&data.table.features, |name| Some(eapr_measure::features::describe(name)?.family.name()))?,
    );
    let all_bugs = |name: &str, columns: Vec<usize>| {
        let split = Split { fold: 0, train: bugs.clone(), test: Vec::new() };
        Fold::new(name.to_owned(), split, columns, Some(&data.groups.units()))
    };
    let selected_on_all_bugs = || {
        let selection = select(&db.within("selection"), data, inputs.params(), inputs.params())?;
        Ok::<_, Halt>(named(&data.table, &columns, &selection.features))
    };

    let mut validations = Vec::new();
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
            let fold = resample(db, &data, setting(db, &data, all_bugs("before the split", columns.clone())), params)?;
            let (table, groups, outcomes) =
                paper::with_synthetic_bugs(&fold, &data.table, &data.groups, &data.outcomes);
            data = StudyData::new(table, groups, outcomes, data.seed);
            splits = protocol.splits(&data.table.bugs, &data.groups, params.folds, data.seed).unwrap_or(splits);
        }
        let units = data.groups.units();
        let folds = db.fan_out("folds", &splits, |split| {
            let projects = protocol.holds_out_projects().then_some(units.as_slice());
            let fold =
                Fold::new(format!("{} {}", protocol.name(), split.fold), split.clone(), columns.clone(), projects);
            if protocol.is_optimistic() {
                return Ok(setting(db, &data, fold));
            }
            let selected = selected_inside(db, &data, setting(db, &data, fold), inputs)?;
            resampled_inside(db, &data, chosen_inside(db, &data, selected, params)?, params)
        })?;
        validations.push(CrossValidation { protocol, data, folds });
    }

    let columns = if params.features == FeatureChoice::Selected { selected_on_all_bugs()? } else { columns.clone() };
    let whole = resampled_inside(
        db,
        data,
        chosen_inside(db, data, setting(db, data, all_bugs("on all bugs", columns)), params)?,
        params,
    )?;
    Ok((validations, whole))
}

fn setting(db: &Database, data: &StudyData, fold: Fold) -> FoldInputs {
    FoldInputs { table: data.table.clone(), fold: Stored::new(fold), seed: data.seed, trees: Unkeyed(db.trees.clone()) }
}

/// Those of `columns` that have one of the `names`.
fn named(table: &FeatureTable, columns: &[usize], names: &[String]) -> Vec<usize> {
    columns.iter().copied().filter(|&column| names.contains(&table.features[column])).collect()
}

fn selected_inside(db: &Database, data: &StudyData, all: FoldInputs, inputs: &StageInputs) -> Result<FoldInputs, Halt> {
    let params: &SelectionParams = inputs.params();
    let names = match (inputs.params::<TrainingParams>().features, params.method) {
        (FeatureChoice::All, _) => return Ok(all),
        (_, SelectionMethod::Fixed) => Stored::new(space::fixed(&data.table.features, &params.features)?.features),
        _ => {
            let search = SearchInFold {
                setting: all.clone(),
                outcomes: data.outcomes.clone(),
                groups: data.groups.clone(),
                // The map's many searches show how stable its choice is; a fold needs one.
                params: SelectionParams { seeds: 1, ..params.clone() },
                projection: inputs.params::<ProjectionParams>().clone(),
            };
            db.within("selection").get(all.label("search in"), search)?
        }
    };
    let mut fold = Fold::clone(&all.fold);
    fold.columns = named(&data.table, &fold.columns, &names);
    Ok(setting(db, data, fold))
}

#[derive(Serialize)]
struct SearchInFold {
    setting: FoldInputs,
    #[serde(rename = "the outcomes")]
    outcomes: Stored<Outcomes>,
    #[serde(rename = "the projects")]
    groups: Stored<Groups>,
    #[serde(rename = "`selection`")]
    params: SelectionParams,
    #[serde(rename = "`projection`")]
    projection: ProjectionParams,
}

impl Query for SearchInFold {
    type Output = Vec<String>;

    fn compute(&self) -> Result<Vec<String>> {
        let FoldInputs { table, fold, seed, .. } = &self.setting;
        let (train, mut outcomes) = (&fold.split.train, Outcomes::clone(&self.outcomes));
        for tool in &mut outcomes.tools {
            tool.attempts = train.iter().map(|&bug| tool.attempts[bug].clone()).collect();
        }
        let table = table.subset(train, &fold.columns);
        let projects: Vec<_> = train.iter().map(|&bug| self.groups.projects[bug].clone()).collect();
        Ok(space::select(&table, &outcomes, &projects, &self.params, &self.projection, *seed)?.features)
    }
}

fn chosen_inside(
    db: &Database,
    data: &StudyData,
    all: FoldInputs,
    params: &TrainingParams,
) -> Result<FoldInputs, Halt> {
    if !params.choose {
        return Ok(all);
    }
    let (outcomes, groups, params) = (data.outcomes.clone(), data.groups.clone(), params.clone());
    let fold = db.get(all.label("the choice of"), ChooseInFold { setting: all.clone(), outcomes, groups, params })?;
    Ok(FoldInputs { fold, ..all })
}

/// A column that eapr did not measure is of the family `other`.
pub fn family_of(column: &str) -> &'static str {
    eapr_measure::features::describe(column).map_or("other", |feature| feature.family.name())
}

#[derive(Serialize)]
struct ChooseInFold {
    setting: FoldInputs,
    #[serde(rename = "the outcomes")]
    outcomes: Stored<Outcomes>,
    #[serde(rename = "the projects")]
    groups: Stored<Groups>,
    #[serde(rename = "`training`")]
    params: TrainingParams,
}

impl Query for ChooseInFold {
    type Output = Fold;

    fn compute(&self) -> Result<Fold> {
        let Self { setting: FoldInputs { table, fold, seed, .. }, outcomes, groups, params } = self;
        let families: Vec<_> = table.features.iter().map(|column| family_of(column).to_owned()).collect();
        Ok(Choice { table, outcomes, units: &groups.units(), families: &families, params, seed: *seed }.make(fold))
    }
}

fn resampled_inside(
    db: &Database,
    data: &StudyData,
    plain: FoldInputs,
    params: &TrainingParams,
) -> Result<FoldInputs, Halt> {
    if params.imbalance != Imbalance::Mlsmote {
        return Ok(plain);
    }
    Ok(FoldInputs { fold: resample(db, data, plain.clone(), params)?, ..plain })
}

fn resample(
    db: &Database,
    data: &StudyData,
    setting: FoldInputs,
    params: &TrainingParams,
) -> Result<Stored<Fold>, Halt> {
    let (outcomes, params) = (data.outcomes.clone(), params.mlsmote.clone());
    db.get(setting.label("MLSMOTE"), Resample { setting, outcomes, params })
}

#[derive(Serialize)]
struct Resample {
    setting: FoldInputs,
    #[serde(rename = "the outcomes")]
    outcomes: Stored<Outcomes>,
    #[serde(rename = "`training.mlsmote`")]
    params: MlsmoteParams,
}

impl Query for Resample {
    type Output = Fold;

    fn compute(&self) -> Result<Fold> {
        let FoldInputs { table, fold, seed, .. } = &self.setting;
        Ok(fold.resampled(table, &self.outcomes, &self.params, *seed))
    }
}
