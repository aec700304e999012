//! Reads an outcomes table: long, with a row an attempt, or wide, with a column a tool.

use eapr_base::Result;

use super::rows::{OutcomeRow, OutcomeRows, OutcomeValue};
use super::status;
use crate::InputFile;
use crate::ids::BUG_COLUMN;
use crate::table::{Column, Numbers, Row, Table, TableShape, plain_number, quoted, snake_case};

/// What starts a tool's column in a `metadata.csv`.
pub const ALGORITHM_PREFIX: &str = "algo_";

const TOOL: &[&str] = &["tool", "algorithm", "algo", "technique", "model"];
const STATUS: &[&str] = &["status", "outcome", "result", "patched", "plausible", "fixed", "success", "correct"];
const VALUE: &[&str] = &["value", "score", "performance"];
const SUCCESSES: &[&str] = &["successes"];
const SAMPLES: &[&str] = &["samples"];
const SEED: &[&str] = &["seed", "run", "trial", "repetition", "sample"];
const GIVEN_LOCATION: &[&str] = &["given_location"];
const TIME: &[&str] = &["time", "runtime", "run_time", "duration", "elapsed"];
const TOKENS: &[&str] = &["tokens", "total_tokens"];
const MONEY: &[&str] = &["money", "cost", "cost_usd", "cost_eur", "total_cost", "dollars", "usd"];
/// Columns of a wide table that are no tool's.
const NOT_TOOLS: &[&str] =
    &["benchmark", "project", "source", "note", "notes", "comment", "comments", "total", "unnamed_0"];

/// The seconds in each unit of time that a heading may name.
const TIME_UNITS: [(&[&str], f64); 4] = [
    (&["seconds", "secs", "sec", "s"], 1.0),
    (&["milliseconds", "millis", "ms"], 0.001),
    (&["minutes", "mins", "min"], 60.0),
    (&["hours", "hrs", "h"], 3600.0),
];

static SHAPE: TableShape = TableShape {
    kind: "an outcomes table",
    key: BUG_COLUMN,
    others: &[TOOL, STATUS, VALUE, SUCCESSES, SAMPLES, SEED, TIME, TIME_UNITS[0].0, TOKENS, MONEY],
    example: "bug,tool,status,seconds` or `bug,ARJA,Nopol",
};

/// Reads an outcomes table of any number of tools.
pub fn read_outcomes(file: &InputFile) -> Result<OutcomeRows> {
    OutcomeRows::read(file, None)
}

impl OutcomeRows {
    /// Like [`read_outcomes`]; a long table with no `tool` column is `only_tool`'s.
    pub fn read(file: &InputFile, only_tool: Option<&str>) -> Result<Self> {
        let table = Table::read(file, &SHAPE)?;
        let (bug, tool) = (table.required(BUG_COLUMN)?, table.column(TOOL)?);
        let has_outcomes = table.column(&[STATUS, VALUE, SUCCESSES].concat())?.is_some();
        match (tool, only_tool) {
            (Some(column), _) => read_long(&table, bug, |row| row.id(column)),
            (None, Some(name)) if has_outcomes => read_long(&table, bug, |_| Ok(name.into())),
            (None, None) if has_outcomes => Err(table.lacks("`tool` column")),
            (None, _) => match tool_columns(&table, bug)? {
                tools if tools.is_empty() => Err(table.lacks("column of outcomes")),
                tools => read_wide_without_remarks(&table, bug, tools),
            },
        }
    }

    fn of(table: &Table) -> Self {
        Self { file: table.name().to_owned(), warnings: table.warnings.clone(), ..Self::default() }
    }

    /// A record of `row` with nothing known of its outcome yet.
    fn start(&mut self, row: Row<'_>, bug: Column, seed: Option<Column>) -> Result<OutcomeRow> {
        let line = row.line();
        Ok(OutcomeRow {
            line,
            column: 0,
            bug: self.bugs.add(&row.id(bug)?, line),
            tool: 0,
            seed: row.value(seed).map(|seed| self.seeds.add(seed, line)),
            status: None,
            value: None,
            costs: [None; 3],
            given_location: None,
        })
    }

    /// Reads a cell that may hold a status, a number, or `3/10`.
    fn read_cell(&mut self, record: &mut OutcomeRow, row: Row<'_>, cells: &Numbers<'_>) -> Result<()> {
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

fn read_long<'a>(
    table: &'a Table,
    bug: Column,
    tool: impl Fn(Row<'a>) -> Result<std::borrow::Cow<'a, str>>,
) -> Result<OutcomeRows> {
    let numbers = |names| table.column(names).map(|column| column.map(|column| table.numbers(column)));
    let (status, value, successes) = (numbers(STATUS)?, numbers(VALUE)?, numbers(SUCCESSES)?);
    let Some(outcome) = [&value, &successes, &status].into_iter().flatten().next() else {
        return Err(table.lacks("`status` column"));
    };
    let all = successes.as_ref().map(|_| table.required(SAMPLES)).transpose()?.map(|column| table.numbers(column));
    let (seed, given) = (table.column(SEED)?, table.column(GIVEN_LOCATION)?);
    let costs = CostColumns::new(table, "")?;
    let mut rows = OutcomeRows::of(table);
    let status_column = rows.columns.add(table.heading(status.as_ref().unwrap_or(outcome).column()), 0);
    rows.records.reserve(table.rows().len());
    for row in table.rows() {
        let mut record = rows.start(row, bug, seed)?;
        (record.tool, record.column) = (rows.tools.add(&tool(row)?, record.line), status_column);
        for cells in [&status, &value].into_iter().flatten() {
            rows.read_cell(&mut record, row, cells)?;
        }
        if let (Some(good), Some(all)) = (&successes, &all)
            && let (Some(good), Some(count)) = (good.whole(row)?, all.whole(row)?)
        {
            record.value = samples(row, all.column(), good, count)?;
        }
        record.costs = costs.of(row)?;
        if let (Some(column), Some(text)) = (given, row.value(given)) {
            let unclear =
                || row.error(column, format!("{} is not yes or no", quoted(text))).help("write `yes` or `no`");
            record.given_location = Some(status::yes_or_no(text).ok_or_else(unclear)?);
        }
        rows.records.push(record);
    }
    Ok(rows)
}

/// Reads one column of outcomes for each of `tools`, and its cost from a column such as `ARJA seconds`.
pub fn read_wide(table: &Table, bug: Column, tools: Vec<(String, Column)>) -> Result<OutcomeRows> {
    let mut rows = OutcomeRows::of(table);
    let seed = table.column(SEED)?;
    for (name, column) in tools {
        let (tool, heading) = (rows.tools.add(&name, 0), rows.columns.add(table.heading(column), 0));
        let (cells, costs) = (table.numbers(column), CostColumns::new(table, &(snake_case(&name) + "_"))?);
        for row in table.rows() {
            let mut record = OutcomeRow { tool, column: heading, costs: costs.of(row)?, ..rows.start(row, bug, seed)? };
            rows.read_cell(&mut record, row, &cells)?;
            rows.records.push(record);
        }
    }
    Ok(rows)
}

/// Beside columns of outcomes, one that has only other text is a description and no tool.
fn read_wide_without_remarks(table: &Table, bug: Column, columns: Vec<(String, Column)>) -> Result<OutcomeRows> {
    let is_outcome = |text: &str| status::is_known(text) || plain_number(text).is_some() || fraction(text).is_some();
    let may_be_tool = |(_, column): &(String, Column)| {
        let is_marked = snake_case(table.heading(*column)).starts_with(ALGORITHM_PREFIX);
        is_marked || table.rows().filter_map(|row| row.value(Some(*column))).any(is_outcome)
    };
    let (tools, remarks): (Vec<_>, Vec<_>) = columns.into_iter().partition(may_be_tool);
    if tools.is_empty() {
        return read_wide(table, bug, remarks);
    }
    let mut rows = read_wide(table, bug, tools)?;
    rows.warnings.extend(remarks.iter().map(|(name, _)| {
        let (file, name) = (table.name(), quoted(name));
        format!("{file}: the column {name} holds no outcome that eapr knows, so it is left out; `algo_` before each tool's name settles it")
    }));
    Ok(rows)
}

fn tool_columns(table: &Table, bug: Column) -> Result<Vec<(String, Column)>> {
    let mut tools = table.prefixed(ALGORITHM_PREFIX)?;
    if tools.is_empty() {
        tools = table.prefixed("")?;
        let names: Vec<String> = tools.iter().map(|(name, _)| snake_case(name)).collect();
        let is_cost = |name: &str| {
            let mut splits = name.match_indices('_').map(|(at, _)| (&name[..at], &name[at + 1..]));
            cost_named(name).is_some()
                || splits.any(|(tool, rest)| cost_named(rest).is_some() && names.iter().any(|name| name == tool))
        };
        tools.retain(|(name, column)| {
            let name = snake_case(name);
            *column != bug && ![NOT_TOOLS, SEED, BUG_COLUMN].concat().contains(&name.as_str()) && !is_cost(&name)
        });
    }
    Ok(tools)
}

fn fraction(text: &str) -> Option<(u32, u32)> {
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

/// The position in `UNITS` of the cost that a heading names, and how many of that unit its numbers count.
fn cost_named(heading: &str) -> Option<(usize, f64)> {
    let unit = TIME.iter().find_map(|time| heading.strip_prefix(time)).map(|rest| rest.trim_start_matches('_'));
    let unit = unit.map(|unit| unit.strip_prefix("in_").unwrap_or(unit));
    let seconds = |unit: &str| TIME_UNITS.iter().find(|(names, _)| names.contains(&unit)).map(|&(_, size)| (0, size));
    match unit {
        Some("") => Some((0, 1.0)),
        Some(unit) => seconds(unit),
        None if TOKENS.contains(&heading) => Some((1, 1.0)),
        None if MONEY.contains(&heading) => Some((2, 1.0)),
        // Alone, a unit of one or two letters is more likely a tool's name.
        None => seconds(heading).filter(|_| heading.len() > 2),
    }
}

/// A table's column for each unit of cost, with the size of what it counts.
struct CostColumns<'a>([Option<(Numbers<'a>, f64)>; 3]);

impl<'a> CostColumns<'a> {
    fn new(table: &'a Table, prefix: &str) -> Result<Self> {
        let mut costs = [None, None, None];
        let mut headings: Vec<String> = table.columns().map(|(_, heading)| snake_case(heading)).collect();
        // Of two columns for one unit, the usual name wins, and then not the one that happens to come first.
        headings.sort_by_cached_key(|heading| (!heading.ends_with("seconds"), heading.clone()));
        for heading in headings {
            if let Some((unit, size)) = heading.strip_prefix(prefix).and_then(cost_named)
                && costs[unit].is_none()
            {
                costs[unit] = Some((table.numbers(table.required(&[&heading])?), size));
            }
        }
        Ok(Self(costs))
    }

    fn of(&self, row: Row<'_>) -> Result<[Option<f64>; 3]> {
        let mut costs = [None; 3];
        for (unit, column) in self.0.iter().enumerate() {
            let Some((numbers, size)) = column else { continue };
            let text = row.text(numbers.column());
            let cost = numbers.try_get(row)?.map(|cost| cost * size).or_else(|| duration(text).filter(|_| unit == 0));
            costs[unit] = match cost {
                Some(cost) if cost.is_nan() => None,
                Some(cost) if cost.is_finite() && cost >= 0.0 => Some(cost),
                _ => {
                    let spellings = if unit == 0 { "such as 90, 1:30:00 or 2h" } else { "such as 12.5" };
                    return Err(row.error(numbers.column(), format!("{} is not a cost", quoted(text))).help(format!(
                        "write an amount from 0 up, {spellings}, or leave the cell empty if it is unknown"
                    )));
                }
            };
        }
        Ok(costs)
    }
}

/// The seconds in `1:30:00` or `1h 30m`. `1:30` is left unread, since it may be minutes or hours.
fn duration(text: &str) -> Option<f64> {
    if let [hours, minutes, seconds] = text.split(':').collect::<Vec<_>>()[..] {
        let minutes = f64::from(hours.parse::<u32>().ok()?) * 60.0 + f64::from(minutes.parse::<u8>().ok()?);
        return Some(minutes * 60.0 + plain_number(seconds).filter(|seconds| (0.0..60.0).contains(seconds))?);
    }
    // humantime reads a capital M as months.
    humantime::parse_duration(&text.to_lowercase()).ok().map(|duration| duration.as_secs_f64())
}
