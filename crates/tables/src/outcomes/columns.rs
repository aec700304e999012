//! The columns that say how an attempt ended. A table may have several, such as `plausible` and `correct`. All are
//! read, and they must agree.

use eapr_base::Result;

use super::rows::{OutcomeRow, OutcomeRows, OutcomeValue};
use super::status::{self, Grade, StatusMeaning};
use crate::model::Ending;
use crate::table::{Column, Numbers, Row, Table, quoted, snake_case};

/// Columns whose yes is a success by any standard.
const STATUS: &[&str] = &["status", "outcome", "result", "verdict", "fixed", "success", "repaired", "solved"];
/// Columns whose yes is a patch that passes the tests, and no more.
const PLAUSIBLE: &[&str] = &["patched", "plausible", "is_plausible", "plausible_patch"];
const CORRECT: &[&str] = &["correct", "is_correct", "correct_patch", "correctness"];
pub const VALUE: &[&str] = &["value", "score", "performance"];
pub const SUCCESSES: &[&str] = &["successes"];
pub const SAMPLES: &[&str] = &["samples"];
/// The usual names, by which a header is known.
pub const ANY_STATUS: &[&str] = &["status", "outcome", "result", "patched", "plausible", "fixed", "success", "correct"];

pub struct OutcomeColumns<'a> {
    /// Each with the grade that its heading asks about, if it asks about one.
    statuses: Vec<(Numbers<'a>, Option<Grade>)>,
    value: Option<Numbers<'a>>,
    successes: Option<[Numbers<'a>; 2]>,
}

/// What one cell says.
#[derive(Clone, Copy)]
struct Statement<'a> {
    column: Column,
    text: &'a str,
    meaning: Option<StatusMeaning>,
    asks: Option<Grade>,
}

impl<'a> OutcomeColumns<'a> {
    /// `None` if the table has no such column.
    pub fn find(table: &'a Table) -> Result<Option<Self>> {
        let mut statuses = Vec::new();
        for (names, grade) in [(STATUS, None), (PLAUSIBLE, Some(Grade::Plausible)), (CORRECT, Some(Grade::Correct))] {
            statuses.extend(table.columns_among(names)?.into_iter().map(|column| (table.numbers(column), grade)));
        }
        let values = table.columns_among(&[VALUE, SUCCESSES].concat())?;
        for pair in values.windows(2) {
            if let Some(row) = table.first_difference(pair[0], pair[1]) {
                return Err(row.contradiction(pair[0], pair[1]));
            }
        }
        let successes = table.column(SUCCESSES)?.map(|good| Ok([good, table.required(SAMPLES)?])).transpose()?;
        let successes = successes.map(|columns| columns.map(|column| table.numbers(column)));
        let value = table.column(VALUE)?.map(|column| table.numbers(column));
        Ok((!statuses.is_empty() || !values.is_empty()).then_some(Self { statuses, value, successes }))
    }

    /// The status first.
    pub fn columns(&self) -> impl Iterator<Item = Column> {
        let statuses = self.statuses.iter().map(|(cells, _)| cells);
        statuses.chain(&self.value).chain(self.successes.iter().flatten()).map(Numbers::column)
    }

    pub fn read(&self, rows: &mut OutcomeRows, record: &mut OutcomeRow, row: Row<'a>) -> Result<()> {
        if let Some(cells) = &self.value {
            rows.read_cell(record, row, cells)?;
        }
        if let Some([good, all]) = &self.successes
            && let (Some(good), Some(count)) = (good.whole(row)?, all.whole(row)?)
        {
            record.value = samples(row, all.column(), good, count)?;
        }
        if let ([(cells, None)], None, None) = (&self.statuses[..], &self.value, &self.successes) {
            return rows.read_cell(record, row, cells);
        }
        let mut said = Vec::new();
        for (cells, asks) in &self.statuses {
            let mut cell = OutcomeRow { status: None, value: None, ..*record };
            rows.read_cell(&mut cell, row, cells)?;
            let (column, text) = (cells.column(), row.text(cells.column()));
            let meaning = match (cell.status, cell.value) {
                (Some(_), _) => status::meaning(&status::normalise(text)),
                (None, Some(value)) => {
                    // With no other column, a count of patches or of samples can also meet a threshold.
                    let is_alone = self.columns().count() == 1 && !matches!(value, OutcomeValue::Number(0.0 | 1.0));
                    record.value = if is_alone { Some(value) } else { record.value };
                    Some(if value.number() > 0.0 { StatusMeaning::Yes } else { StatusMeaning::No(Ending::Finished) })
                }
                (None, None) => continue,
            };
            said.push(Statement { column, text, meaning, asks: *asks });
        }
        if let (Some([good, _]), Some(value)) = (&self.successes, record.value) {
            let meaning = if value.number() > 0.0 { StatusMeaning::Yes } else { StatusMeaning::No(Ending::Finished) };
            let counted = Statement { column: good.column(), text: "", meaning: Some(meaning), asks: None };
            if let Some(other) = said.iter().find(|other| other.asks != Some(Grade::Correct) && other.denies(&counted))
            {
                return Err(row.contradiction(other.column, counted.column));
            }
        }
        if let Some(word) = agreed_status(row, &said)? {
            record.status = Some(rows.statuses.add(word, row.line()));
        }
        Ok(())
    }

    /// The other columns that hold outcomes: those in words such as `no-patch`, and those of only yes and no.
    pub fn others(&self, table: &Table, known: &[&str]) -> [Vec<Column>; 2] {
        let mut others = [Vec::new(), Vec::new()];
        for (column, heading) in table.columns() {
            let cells = || table.rows().filter_map(move |row| row.value(Some(column)));
            let is_other = !known.contains(&snake_case(heading).as_str()) && self.columns().all(|own| own != column);
            if is_other && cells().next().is_some() && cells().all(status::is_known) {
                others[usize::from(cells().all(status::is_answer))].push(column);
            }
        }
        others
    }
}

impl Statement<'_> {
    /// Whether the attempt gave a patch, if this says.
    fn has_patch(&self) -> Option<bool> {
        match self.meaning? {
            StatusMeaning::Yes | StatusMeaning::Patch(_) | StatusMeaning::Wrong(_) => Some(true),
            StatusMeaning::No(_) if self.asks == Some(Grade::Correct) => None,
            StatusMeaning::No(_) | StatusMeaning::NotTried => Some(false),
        }
    }

    /// Whether its patch is right, if this says.
    fn is_correct(&self) -> Option<bool> {
        match (self.meaning?, self.asks) {
            (StatusMeaning::Patch(grade), _) if grade >= Grade::Correct => Some(true),
            (StatusMeaning::Yes, Some(Grade::Correct)) => Some(true),
            (StatusMeaning::Wrong(Grade::Correct), _) | (StatusMeaning::No(_), Some(Grade::Correct)) => Some(false),
            _ => None,
        }
    }

    fn denies(&self, other: &Self) -> bool {
        let differ = |ask: fn(&Self) -> Option<bool>| ask(self).zip(ask(other)).is_some_and(|(a, b)| a != b);
        let is_strange = self.meaning.is_none() && self.text != other.text;
        differ(Self::has_patch) || differ(Self::is_correct) || is_strange
    }
}

/// The one status that a row's cells amount to.
fn agreed_status<'a>(row: Row<'a>, said: &[Statement<'a>]) -> Result<Option<&'a str>> {
    for (a, b) in said.iter().flat_map(|a| said.iter().map(move |b| (a, b))) {
        if a.denies(b) {
            return Err(row.contradiction(a.column, b.column));
        }
    }
    // The most telling word, as the table spells it: `timeout` says more than `no`, and `matches-fix` than `correct`.
    let rank = |one: &&Statement| match one.meaning {
        Some(StatusMeaning::Patch(grade) | StatusMeaning::Wrong(grade)) => 1 + grade as u8,
        Some(StatusMeaning::Yes | StatusMeaning::No(Ending::Finished)) => 0,
        _ => 1,
    };
    let Some(best) = said.iter().rev().max_by_key(rank) else { return Ok(None) };
    let any = |ask: fn(&Statement<'a>) -> Option<bool>| said.iter().find_map(ask);
    Ok(Some(match (any(Statement::has_patch), any(Statement::is_correct)) {
        (_, Some(true)) if best.is_correct().is_none() || rank(&best) == 0 => "correct",
        (Some(true), Some(false)) => "overfitting",
        _ if rank(&best) > 0 => best.text,
        (Some(true), None) if said.iter().any(|one| one.asks.is_some()) => status::PATCHED,
        (Some(true), _) => "yes",
        _ => "no-patch",
    }))
}

impl OutcomeRows {
    /// Reads a cell that may hold a status, a number, or `3/10`.
    pub(super) fn read_cell(&mut self, record: &mut OutcomeRow, row: Row<'_>, cells: &Numbers<'_>) -> Result<()> {
        let (column, Some(text)) = (cells.column(), row.value(Some(cells.column()))) else { return Ok(()) };
        if let Some(&status) = self.statuses.positions.get(text) {
            record.status = Some(status);
        } else if let Some(number) = cells.try_get(row)? {
            record.value = Some(OutcomeValue::Number(number)).filter(|_| !number.is_nan());
        } else if let Some((good, all)) = fraction(text) {
            record.value = samples(row, column, good, all)?;
        } else if text.starts_with(|c: char| c == '#' || c.is_ascii_digit()) {
            return Err(row
                .error(column, format!("{} is neither a status nor a number", quoted(text)))
                .help("write a status such as `patched`, a number, or `3 of 10`; leave the cell empty if the tool was not tried"));
        } else {
            record.status = Some(self.statuses.add(&row.id(column)?, row.line()));
        }
        Ok(())
    }
}

pub fn fraction(text: &str) -> Option<(u32, u32)> {
    let (good, all) = ["/", "out of", "of"].iter().find_map(|word| text.split_once(word))?;
    Some((good.trim().parse().ok()?, all.trim().parse().ok()?))
}

fn samples(row: Row<'_>, column: Column, good: u32, all: u32) -> Result<Option<OutcomeValue>> {
    if good > all {
        return Err(row
            .error(column, format!("{good} successes cannot come of {all} samples"))
            .help("give the number of good samples, and then the number of all samples"));
    }
    Ok((all > 0).then_some(OutcomeValue::Samples(good, all)))
}
