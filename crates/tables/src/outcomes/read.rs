//! Reads an outcomes table: long, with a row an attempt, or wide, with a column a tool.

use std::borrow::Cow;
use std::collections::BTreeSet;

use eapr_base::{Error, Result};
use rustc_hash::FxHashMap;

use super::columns::{ANY_STATUS, OutcomeColumns, SAMPLES, SUCCESSES, VALUE, fraction};
use super::costs::{CostColumns, CostHeading, MONEY, TIME, TOKENS};
use super::rows::{OutcomeRow, OutcomeRows};
use super::status;
use crate::InputFile;
use crate::ids::{BUG_COLUMN, PROJECT_COLUMN};
use crate::table::{Column, Row, Table, TableShape, plain_number, quoted, snake_case};

/// What starts a tool's column in a `metadata.csv`.
pub const ALGORITHM_PREFIX: &str = "algo_";

const TOOL: &[&str] = &["tool", "algorithm", "algo", "technique", "model"];

const SEED: &[&str] = &["seed", "run", "trial", "repetition", "sample"];
const GIVEN_LOCATION: &[&str] = &["given_location"];

/// Columns of a wide table that are no tool's.
const NOT_TOOLS: &[&str] = &["benchmark", "source", "note", "notes", "comment", "comments", "total", "unnamed_0"];

static SHAPE: TableShape = TableShape {
    kind: "an outcomes table",
    key: BUG_COLUMN,
    others: &[TOOL, ANY_STATUS, VALUE, SUCCESSES, SAMPLES, SEED, TIME, TOKENS, MONEY],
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
        let bug = table.required(BUG_COLUMN)?;
        let is_marked_wide = table.column(TOOL)?.is_none() && !table.prefixed(ALGORITHM_PREFIX)?.is_empty();
        let outcomes = if is_marked_wide { None } else { OutcomeColumns::find(&table)? };
        match (tool_column(&table)?, outcomes, only_tool) {
            (Some(column), Some(outcomes), _) => read_long(&table, bug, &outcomes, |row| row.id(column)),
            (Some(_), None, _) => Err(table.lacks("`status` column")),
            (None, Some(outcomes), Some(name)) => read_long(&table, bug, &outcomes, |_| Ok(name.into())),
            (None, Some(_), None) => Err(table.lacks("`tool` column")),
            (None, None, _) => match tool_columns(&table, bug)? {
                tools if tools.is_empty() => Err(table.lacks("column of outcomes")),
                tools => read_wide_without_remarks(&table, bug, tools),
            },
        }
    }

    /// Whether `file` has the header of a table with several columns, whatever else is wrong with it.
    pub fn has_header(file: &InputFile) -> bool {
        Table::read(file, &SHAPE).is_ok_and(|table| table.columns().count() > 1)
    }

    fn of(table: &Table) -> Result<Self> {
        let warnings = [table.warnings.clone(), table.rivalries(&[BUG_COLUMN])?].concat();
        Ok(Self { file: table.name().to_owned(), warnings, ..Self::default() })
    }
}

/// The columns that say which run of which bug a row is about.
struct RunColumns {
    bug: Column,
    project: Option<Column>,
    /// A seed and a sample's number tell runs apart only together.
    seeds: Vec<Column>,
}

impl RunColumns {
    fn new(table: &Table, bug: Column) -> Result<Self> {
        Ok(Self { bug, project: table.column(PROJECT_COLUMN)?, seeds: table.columns_among(SEED)? })
    }

    /// A record of `row` with nothing known of its outcome yet.
    fn start(&self, rows: &mut OutcomeRows, row: Row<'_>) -> Result<OutcomeRow> {
        let (line, id) = (row.line(), row.id(self.bug)?);
        let seeds: Vec<&str> = self.seeds.iter().filter_map(|&seed| row.value(Some(seed))).collect();
        Ok(OutcomeRow {
            line,
            column: 0,
            bug: rows.add_bug(&id, row.value(self.project), line),
            tool: 0,
            seed: (!seeds.is_empty()).then(|| rows.seeds.add(&seeds.join(" "), line)),
            status: None,
            value: None,
            costs: [None; 3],
            given_location: None,
        })
    }
}

/// The column of tools. Another, such as `model`, may only describe each tool further.
fn tool_column(table: &Table) -> Result<Option<Column>> {
    let columns = table.columns_among(TOOL)?;
    for &other in columns.iter().skip(1) {
        let mut first_rows = FxHashMap::default();
        for row in table.rows() {
            let first: Row<'_> = *first_rows.entry(row.text(columns[0])).or_insert(row);
            if first.text(other) != row.text(other) {
                let (tool, before) = (quoted(row.text(columns[0])), quoted(first.text(other)));
                return Err(row
                    .error(
                        other,
                        format!("{tool} has {} here, and {before} on line {}", quoted(row.text(other)), first.line()),
                    )
                    .help(
                        "if these are two tools, give each its own name; if they are one, remove or rename this column",
                    ));
            }
        }
    }
    Ok(columns.first().copied())
}

fn read_long<'a>(
    table: &'a Table,
    bug: Column,
    outcomes: &OutcomeColumns<'a>,
    tool: impl Fn(Row<'a>) -> Result<Cow<'a, str>>,
) -> Result<OutcomeRows> {
    let (mut rows, runs, given) =
        (OutcomeRows::of(table)?, RunColumns::new(table, bug)?, table.column(GIVEN_LOCATION)?);
    let costs = CostColumns::of_table(table, &mut rows.warnings)?;
    let first = outcomes.columns().next().expect("there is a column of outcomes");
    let [in_words, in_answers] =
        outcomes.others(table, &[BUG_COLUMN, PROJECT_COLUMN, TOOL, SEED, GIVEN_LOCATION].concat());
    if let (Some(&other), None) = (in_words.first(), table.column(TOOL)?) {
        let [first, other] = [first, other].map(|column| quoted(table.heading(column)));
        return Err(Error::new(format!("{}: both {first} and {other} hold outcomes", table.name()))
            .help("if each column is a tool's, put `algo_` before their names; if not, remove or rename one"));
    }
    let unread = in_words
        .iter()
        .chain(&in_answers)
        .filter(|&&column| CostHeading::of(&snake_case(table.heading(column))).is_none());
    rows.warnings.extend(unread.map(|&column| table.unread(column, first)));

    let column = rows.columns.add(table.heading(first), 0);
    rows.records.reserve(table.rows().len());
    for row in table.rows() {
        let mut record = runs.start(&mut rows, row)?;
        (record.tool, record.column) = (rows.tools.add(&tool(row)?, record.line), column);
        outcomes.read(&mut rows, &mut record, row)?;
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

/// Each way to read `heading` as a tool's name and then a cost.
fn costs_of_tools(heading: &str) -> impl Iterator<Item = (&str, CostHeading)> {
    heading.match_indices('_').filter_map(|(at, _)| Some((&heading[..at], CostHeading::of(&heading[at + 1..])?)))
}

/// Reads one column of outcomes for each of `tools`, and its cost from a column such as `ARJA seconds`.
pub fn read_wide(table: &Table, bug: Column, tools: Vec<(String, Column)>) -> Result<OutcomeRows> {
    let (mut rows, runs) = (OutcomeRows::of(table)?, RunColumns::new(table, bug)?);
    let mut cost_columns = FxHashMap::<String, Vec<_>>::default();
    for (column, heading) in table.columns() {
        let name = snake_case(heading);
        costs_of_tools(&name)
            .for_each(|(tool, cost)| cost_columns.entry(tool.to_owned()).or_default().push((column, cost)));
        if CostHeading::of(&name).is_some() && !tools.is_empty() {
            let (file, heading) = (table.name(), quoted(heading));
            rows.warn(format!(
                "{file}: the column {heading} is no one tool's cost, so it is left out; put the tool's name before it"
            ));
        }
    }
    for (name, column) in tools {
        let (tool, heading) = (rows.tools.add(&name, 0), rows.columns.add(table.heading(column), 0));
        let own_costs = cost_columns.get(&snake_case(&name)).map_or(&[][..], Vec::as_slice);
        let (cells, costs) = (table.numbers(column), CostColumns::new(table, own_costs, &mut rows.warnings)?);
        for row in table.rows() {
            let mut record = OutcomeRow { tool, column: heading, costs: costs.of(row)?, ..runs.start(&mut rows, row)? };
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
        let names: BTreeSet<String> = tools.iter().map(|(name, _)| snake_case(name)).collect();
        let is_cost =
            |name: &str| CostHeading::of(name).is_some() || costs_of_tools(name).any(|(tool, _)| names.contains(tool));
        tools.retain(|(name, column)| {
            let name = snake_case(name);
            *column != bug
                && ![NOT_TOOLS, SEED, BUG_COLUMN, PROJECT_COLUMN].concat().contains(&name.as_str())
                && !is_cost(&name)
        });
    }
    Ok(tools)
}
