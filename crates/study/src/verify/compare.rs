//! Where two runs of a study part ways, in a reviewer's terms.

use std::collections::{BTreeSet, HashMap};

use eapr_base::Hash;
use eapr_tables::InputFile;
use eapr_tables::write::unguard;

use super::difference::Difference;
use super::files::GivenResults;
use crate::claims::cells;
use crate::lock::{EAPR_VERSION, FILE_NAME, Lock, LockedBug, Rendered, differing};
use crate::outputs::features::FEATURES_FILE;
use crate::pipeline::flatten;
use crate::schedule::Study;
use crate::stages::Stage;

pub fn inputs(locked: &Lock, fresh: &Lock, study: &Study, given: &GivenResults) -> Vec<Difference> {
    let mut differences = parameters(locked, fresh);
    let tools = differing(&locked.tools, &fresh.tools).join(" or ");
    let ids: BTreeSet<_> = locked.bugs.keys().chain(fresh.bugs.keys()).collect();
    let mut changed_rows = BTreeSet::new();
    for id in ids {
        let pair = (locked.bugs.get(id), fresh.bugs.get(id));
        differences.extend(bug_inputs(pair, &tools).into_iter().map(|detail| Difference::of_input(Some(id), detail)));
        if let (Some(locked), Some(fresh)) = pair
            && locked.features != fresh.features
        {
            changed_rows.insert(id.as_str());
        }
    }
    differences.extend(rows(&changed_rows, study, given));
    let files = differing(&locked.inputs, &fresh.inputs).into_iter();
    differences.extend(files.map(|name| Difference::of_input(None, format!("the file {name} has changed"))));

    differences
}

/// Any part of the lock file that the recomputed study would write otherwise.
pub fn lock_itself(file: &InputFile, locked: &Lock, fresh: &Lock) -> Option<Difference> {
    let mut fresh = fresh.clone();
    if locked.eapr != EAPR_VERSION {
        fresh.parameters.retain(|key, _| locked.parameters.contains_key(key));
        fresh.parameters_hash = Hash::of(&fresh.parameters.to_string());
        if let (1, Rendered::Hashed(files)) = (locked.version, &fresh.rendered) {
            let is_same = |names: &[String]| names.iter().collect::<BTreeSet<_>>().into_iter().eq(files.keys());
            if matches!(&locked.rendered, Rendered::Named(names) if is_same(names)) {
                (fresh.version, fresh.rendered) = (1, locked.rendered.clone());
            }
        }
    }
    let leaves = |bytes: &[u8]| {
        let table: toml::Table = eapr_base::text(bytes).0.parse().expect("both were read or written as TOML");
        flatten(&table).into_iter().map(|leaf| (leaf.key, Hash::of(&leaf.value.to_string()))).collect()
    };
    let key = differing(&leaves(&file.bytes), &leaves(&fresh.to_file().bytes)).into_iter().next()?;
    Some(Difference::of_input(None, format!("{FILE_NAME} was edited after the run, at `{key}`")))
}

/// Keys that only one side has are another version's, and its defaults keep the old behaviour.
fn parameters(locked: &Lock, fresh: &Lock) -> Vec<Difference> {
    let changed = |(key, before): (&String, &toml::Value)| {
        let now = fresh.parameters.get(key).filter(|now| now.to_string() != before.to_string())?;
        Some(Difference::of_input(None, format!("`{key}` was {before}, and is {now}")))
    };
    locked.parameters.iter().filter_map(changed).collect()
}

fn bug_inputs(pair: (Option<&LockedBug>, Option<&LockedBug>), tools: &str) -> Vec<String> {
    match pair {
        (Some(locked), Some(fresh)) => [
            (locked.source != fresh.source, "its source has changed".to_owned()),
            (locked.key != fresh.key, "its failures, its ranking or the way of measuring it has changed".to_owned()),
            (locked.outcomes != fresh.outcomes, format!("the outcome of {tools} has changed")),
        ]
        .into_iter()
        .filter_map(|(differs, detail)| differs.then_some(detail))
        .collect(),
        (Some(_), None) => vec!["it is no longer in the study".to_owned()],
        (None, _) => vec!["it is not in the lock file".to_owned()],
    }
}

/// The first feature that differs for each of `bugs`.
fn rows(bugs: &BTreeSet<&str>, study: &Study, given: &GivenResults) -> Vec<Difference> {
    let Some(table) = study.data().map(|data| &data.table).filter(|_| !bugs.is_empty()) else {
        return Vec::new();
    };
    let kept = given.read(FEATURES_FILE).map(|file| cells(&file.bytes)).unwrap_or_default();
    let kept_rows: HashMap<&str, _> = kept.iter().skip(1).map(|row| (unguard(&row[0]), row)).collect();
    let describe = |(place, id): (usize, &String)| {
        let before = kept_rows.get(id.as_str()).filter(|_| kept[0][1..] == table.features);
        let before: Vec<f64> =
            before.iter().flat_map(|row| &row[1..]).map(|cell| cell.parse().unwrap_or(f64::NAN)).collect();
        let now = table.row(place);
        let detail = first_unequal(&before, now).map_or("its features differ".to_owned(), |column| {
            format!("{} was {}, and is {}", table.features[column], before[column], now[column])
        });
        Difference { stage: Some(Stage::Aggregation), bug: Some(id.clone()), detail }
    };
    table.bugs.iter().enumerate().filter(|(_, id)| bugs.contains(id.as_str())).map(describe).collect()
}

pub fn first_unequal(a: &[f64], b: &[f64]) -> Option<usize> {
    a.iter().zip(b).position(|(a, b)| a != b && !(a.is_nan() && b.is_nan()))
}
