//! Measuring every bug again whose source is at hand.

use std::time::{Duration, Instant};

use eapr_base::{ErrorKind, Random};
use eapr_tables::Bug;
use serde::Serialize;

use super::compare::first_unequal;
use super::difference::Difference;
use crate::measure::Measuring;
use crate::nodes::{Database, Halt};
use crate::stages::Stage;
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
    budget: Option<Duration>,
    seed: u64,
) -> Result<(MeasuredRows, RowCounts, Vec<Difference>), Halt> {
    measuring.sources.check_apart(&measuring.inputs.programs)?;
    let mut order = measuring.reading_order();
    if budget.is_some() {
        Random::new(seed, "verify").shuffle(&mut order);
    }
    let started = Instant::now();
    let mut rows = db.fan_out("deriving", &order, |&place| {
        let in_time = budget.is_none_or(|budget| started.elapsed() < budget);
        let mut differences = Vec::new();
        let (way, row) = row(db, measuring, &measuring.inputs.programs[place], in_time, &mut differences)?;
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
    in_time: bool,
    differences: &mut Vec<Difference>,
) -> Result<(RowSource, BugRow), Halt> {
    let mut differ =
        |detail| differences.push(Difference { stage: Some(Stage::Aggregation), bug: Some(bug.id.clone()), detail });
    let (key, pinned) = (measuring.key(bug), bug.source.pinned());
    let stored = measuring.stored(bug).filter(|(_, row)| row.values.len() == measuring.features.len());
    let is_for_this = |row: &BugRow| row.key == key && pinned.is_none_or(|revision| revision == row.source);
    // Only a bundle keeps the reason why its author could not measure a bug.
    let (stored, unmeasured) = match stored {
        Some((_, row)) if row.record.unmeasured.is_some() => {
            (None, Some(row).filter(|_| measuring.file.bundle.is_some()))
        }
        measured => (measured, None),
    };
    match (&stored, &unmeasured) {
        (Some((_, row)), _) if !in_time && is_for_this(row) => return Ok((RowSource::BeyondBudget, row.clone())),
        (_, Some(row)) if !measuring.file.is_packed(bug) => return Ok((RowSource::Unmeasured, row.clone())),
        _ => {}
    }
    match (measuring.derive(db, bug, Stage::Aggregation), stored) {
        (Ok(row), stored) => {
            let claims_the_same = stored.filter(|(_, stored)| (stored.key, stored.source) == (row.key, row.source));
            if let Some((table, stored)) = claims_the_same
                && let Some(place) = first_unequal(&stored.values, &row.values)
            {
                let (name, stored, derived) = (&measuring.features[place], stored.values[place], row.values[place]);
                differ(format!("{name} is {stored} in {table}, but its source gives {derived}"));
            }
            Ok((RowSource::Derived, row))
        }
        (Err(Halt::Failed(error)), stored) if error.kind() == ErrorKind::Input => match stored {
            Some((table, row)) if !measuring.is_at_hand(bug) => {
                if !is_for_this(&row) {
                    differ(format!("its row in {table} was measured from another revision, ranking or parameters"));
                }
                Ok((RowSource::WithoutSource, BugRow { key, source: pinned.unwrap_or(row.source), ..row }))
            }
            // If the run could measure it, the lock will differ.
            _ => Ok((RowSource::Unmeasured, unmeasured.unwrap_or_else(|| measuring.unmeasured(bug, &error)))),
        },
        (Err(halt), _) => Err(halt),
    }
}
