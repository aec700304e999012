//! Measuring every bug again whose source is at hand.

use std::time::{Duration, Instant};

use eapr_base::{Error, ErrorKind, Random};
use eapr_tables::repository::Repository;
use eapr_tables::{Bug, Location};
use serde::Serialize;

use super::compare::{Difference, first_unequal};
use crate::bundle::Bundle;
use crate::measure::{Measuring, repository};
use crate::nodes::{Database, Halt};
use crate::stages::Stage;
use crate::stages::bugs::pinned;
use crate::stored_rows::{BugRow, MeasuredRows};

/// How many bugs' rows came about in each way.
#[derive(Default, Serialize)]
pub struct RowCounts {
    pub derived: usize,
    /// Taken from a stored table, as the source is not at hand.
    pub without_source: usize,
    /// Taken from a stored table, as the budget was spent.
    pub beyond_budget: usize,
    pub unmeasured: usize,
    /// Rows of `metadata` tables, which have no source.
    pub ready: usize,
}

#[derive(PartialEq)]
enum RowSource {
    Derived,
    WithoutSource,
    BeyondBudget,
    Unmeasured,
}

pub fn rows(
    db: &Database,
    measuring: &Measuring<'_>,
    bundle: Option<&Bundle>,
    budget: Option<Duration>,
    seed: u64,
) -> Result<(MeasuredRows, RowCounts, Vec<Difference>), Halt> {
    let mut order = measuring.reading_order();
    if budget.is_some() {
        Random::new(seed, "verify").shuffle(&mut order);
    }
    let started = Instant::now();
    let mut rows = db.fan_out("deriving", &order, |&place| {
        let in_time = budget.is_none_or(|budget| started.elapsed() < budget);
        let mut differences = Vec::new();
        let (way, row) = row(db, measuring, &measuring.inputs.programs[place], bundle, in_time, &mut differences)?;
        Ok((place, way, row, differences))
    })?;
    rows.sort_by_key(|(place, ..)| *place);

    let count = |wanted| rows.iter().filter(|(_, way, ..)| *way == wanted).count();
    let coverage = RowCounts {
        derived: count(RowSource::Derived),
        without_source: count(RowSource::WithoutSource),
        beyond_budget: count(RowSource::BeyondBudget),
        unmeasured: count(RowSource::Unmeasured),
        ready: measuring.inputs.ready.iter().map(|table| table.bugs.len()).sum(),
    };
    let (rows, differences): (_, Vec<_>) = rows.into_iter().map(|(.., row, differences)| (row, differences)).unzip();
    let measured = MeasuredRows { features: measuring.features.clone(), rows };
    Ok((measured, coverage, differences.into_iter().flatten().collect()))
}

fn row(
    db: &Database,
    measuring: &Measuring<'_>,
    bug: &Bug,
    bundle: Option<&Bundle>,
    in_time: bool,
    differences: &mut Vec<Difference>,
) -> Result<(RowSource, BugRow), Halt> {
    let stored = measuring.stored(bug).filter(|(_, row)| row.values.len() == measuring.features.len());
    // Its own key and source say what it was measured from, and the lock is to be compared with today's.
    let trusted = |row: &BugRow| BugRow {
        key: measuring.key(bug),
        source: pinned(&bug.source).unwrap_or(row.source),
        ..row.clone()
    };
    if let (false, Some((_, row))) = (in_time, stored.as_ref().filter(|(_, row)| row.key == measuring.key(bug))) {
        return Ok((RowSource::BeyondBudget, trusted(row)));
    }
    let unpacked = bundle.map(|bundle| bundle.unpack(&bug.id)).transpose()?.flatten();
    let derived = match &unpacked {
        Some(unpacked) => {
            let altered = unpacked.altered.iter().map(|path| format!("its source file {path} is not as it was packed"));
            differences.extend(altered.map(|detail| Difference::of_input(Some(&bug.id), detail)));
            let derived =
                measuring.derive(db, &Bug { source: unpacked.source.clone(), ..bug.clone() }, Stage::Aggregation);
            // The bundle vouches for the tie between a revision and its files.
            let is_git = matches!(bug.source.location, Location::Git { .. });
            let source = |row: &BugRow| {
                stored.as_ref().filter(|_| is_git).map_or(row.source, |(_, stored)| trusted(stored).source)
            };
            derived.map(|row| BugRow { source: source(&row), ..row })
        }
        // A bundle may not send eapr to paths of its own choosing.
        None if bundle.is_some() && !is_a_clone(bug) => Err(Error::new("its source is not in the bundle").into()),
        None => measuring.derive(db, bug, Stage::Aggregation),
    };
    match (derived, stored) {
        (Ok(row), stored) => {
            let claims_the_same = stored.filter(|(_, stored)| (stored.key, stored.source) == (row.key, row.source));
            if let Some((table, stored)) = claims_the_same
                && let Some(place) = first_unequal(&stored.values, &row.values)
            {
                let (name, stored, derived) = (&measuring.features[place], stored.values[place], row.values[place]);
                let detail = format!("{name} is {stored} in {table}, but its source gives {derived}");
                differences.push(Difference { stage: Some(Stage::Aggregation), bug: Some(bug.id.clone()), detail });
            }
            Ok((RowSource::Derived, row))
        }
        (Err(Halt::Failed(error)), stored) if error.kind() == ErrorKind::Input => Ok(match stored {
            Some((_, row)) if row.record.unmeasured.is_some() => (RowSource::Unmeasured, trusted(&row)),
            Some((_, row)) => (RowSource::WithoutSource, trusted(&row)),
            None => (RowSource::Unmeasured, measuring.unmeasured(bug, &error)),
        }),
        (Err(halt), _) => Err(halt),
    }
}

/// Whether the bug's source lies under the user's own folder of clones.
fn is_a_clone(bug: &Bug) -> bool {
    repository(bug).and_then(Repository::parse).is_some_and(|repository| !matches!(repository, Repository::Local(_)))
}
