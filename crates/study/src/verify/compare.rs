//! Where two runs of a study part ways, in a reviewer's terms.

use std::collections::BTreeSet;

use eapr_base::{Hash, Result};
use eapr_tables::InputFile;
use eapr_tables::write::unguard;
use serde::Serialize;

use crate::lock::{Lock, LockedBug};
use crate::outputs::OutputFile;
use crate::outputs::features::FEATURES_FILE;
use crate::schedule::Study;
use crate::stages::Stage;
use crate::status::differing;

#[derive(Serialize)]
pub struct Difference {
    /// `None` for an input.
    pub stage: Option<Stage>,
    pub bug: Option<String>,
    pub detail: String,
}

/// Gives one of the outputs that came with the lock file.
type ReadOutput<'a> = &'a dyn Fn(&str) -> Result<InputFile>;

impl Difference {
    pub fn of_input(bug: Option<&str>, detail: String) -> Self {
        Self { stage: None, bug: bug.map(str::to_owned), detail }
    }
}

pub fn locks(
    locked: &Lock,
    fresh: &Lock,
    study: &Study,
    outputs: &[(Stage, OutputFile)],
    given: ReadOutput<'_>,
) -> Vec<Difference> {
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

    for (stage, file) in outputs {
        let (name, kept) = (&file.name, given(&file.name).ok());
        let is_locked = |bytes: &[u8]| locked.outputs.get(name) == Some(&Hash::of_bytes(bytes));
        let place = |kept: &InputFile| first_difference(name, &kept.bytes, &file.bytes);
        let detail = match (is_locked(&file.bytes), kept) {
            (true, Some(kept)) if !is_locked(&kept.bytes) => format!("{name} was edited after the run{}", place(&kept)),
            (true, _) => continue,
            (false, kept) => format!("{name} differs{}", kept.as_ref().map(place).unwrap_or_default()),
        };
        differences.push(Difference { stage: Some(*stage), bug: None, detail });
    }
    for name in locked.outputs.keys().filter(|name| !fresh.outputs.contains_key(*name)) {
        let (stage, detail) = (Stage::all().next_back(), format!("{name} is no longer made"));
        differences.push(Difference { stage, bug: None, detail });
    }
    differences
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
fn rows(bugs: &BTreeSet<&str>, study: &Study, given: ReadOutput<'_>) -> Vec<Difference> {
    let Some(table) = study.data().map(|data| &data.table).filter(|_| !bugs.is_empty()) else {
        return Vec::new();
    };
    let kept = given(FEATURES_FILE).map(|file| cells(&file.bytes)).unwrap_or_default();
    let describe = |(place, id): (usize, &String)| {
        let before = kept.iter().skip(1).find(|row| unguard(&row[0]) == id).filter(|_| kept[0][1..] == table.features);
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

/// The rows of a CSV file that eapr wrote, the header first.
pub fn cells(bytes: &[u8]) -> Vec<Vec<String>> {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(bytes);
    reader.records().flatten().map(|row| row.iter().map(str::to_owned).collect()).collect()
}

/// A clause that says where a kept file and a recomputed one first differ, if they are text.
fn first_difference(name: &str, kept: &[u8], fresh: &[u8]) -> String {
    let found = if name.ends_with(".csv") {
        let (kept, fresh) = (cells(kept), cells(fresh));
        kept.iter().zip(&fresh).zip(1..).find_map(|((before, now), line)| {
            let column = before.iter().zip(now).position(|(before, now)| before != now)?;
            let (heading, before, now) = (fresh[0].get(column)?, &before[column], &now[column]);
            Some(format!(
                ": in row {line} ({}), `{heading}` is `{before}`, but recomputes as `{now}`",
                fresh[line - 1][0]
            ))
        })
    } else if name.ends_with(".json") {
        let (kept, fresh) = (eapr_base::text(kept).0, eapr_base::text(fresh).0);
        let found = (1..).zip(kept.lines().zip(fresh.lines())).find(|(_, (before, now))| before != now);
        found.map(|(line, (before, now))| {
            format!(": line {line} is `{:.60}`, but recomputes as `{:.60}`", before.trim(), now.trim())
        })
    } else {
        None
    };
    found.unwrap_or_default()
}
