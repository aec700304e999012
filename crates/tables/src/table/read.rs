//! A header, the rows below it, and their cells.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::Read;

use eapr_base::{Error, Result};

use super::grid::Grid;
use super::number::{is_missing, plain_number};
use super::shape::TableShape;
use super::text::{as_id, quoted, snake_case};
use super::{delimited, workbook};
use crate::{InputFile, limits};

/// A header and the rows of data below it.
pub struct Table {
    name: String,
    shape: &'static TableShape,
    pub(super) grid: Grid,
    header: usize,
    rows: Vec<usize>,
    /// What was passed over, for the user to see.
    pub warnings: Vec<String>,
}

/// A column of one [`Table`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Column(usize);

/// A row of data.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    table: &'a Table,
    index: usize,
}

impl Table {
    /// Reads `file` as a table of the given shape, whatever its name or extension.
    pub fn read(file: &InputFile, shape: &'static TableShape) -> Result<Table> {
        Table::parse(&file.name, &file.bytes, shape)
    }

    /// Reads `bytes`; `name` is for messages.
    pub fn parse(name: &str, bytes: &[u8], shape: &'static TableShape) -> Result<Table> {
        let bytes = unpack(name, bytes)?;
        let (grid, header) = if workbook::is_workbook(&bytes) {
            workbook::read(name, &bytes, shape)?
        } else {
            delimited::read(name, &bytes, shape)?
        };
        let mut table = Table { name: name.to_owned(), shape, grid, header, rows: Vec::new(), warnings: Vec::new() };
        table.keep_data_rows()?;
        Ok(table)
    }

    /// The file's name, as messages give it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The rows of data, in the file's order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        self.rows.iter().map(|&index| Row { table: self, index })
    }

    /// Every column that has a name, with that name as the file spells it.
    pub fn columns(&self) -> impl Iterator<Item = (Column, &str)> {
        let names = self.grid.cells(self.header).enumerate();
        names.filter(|(_, name)| !name.is_empty()).map(|(index, name)| (Column(index), name))
    }

    /// A column's name as the file spells it.
    pub fn heading(&self, column: Column) -> &str {
        self.grid.cell(self.header, column.0)
    }

    /// The column with the earliest of `names` that the header has. Names are given in `snake_case`.
    pub fn column(&self, names: &[&str]) -> Result<Option<Column>> {
        for name in names {
            let mut found = self.columns().filter(|(_, heading)| snake_case(heading) == *name);
            match (found.next(), found.next()) {
                (Some((first, heading)), Some((second, _))) => return Err(self.repeated(heading, first, second)),
                (Some((column, _)), None) => return Ok(Some(column)),
                (None, _) => {}
            }
        }
        Ok(None)
    }

    /// Like [`Table::column`], for a column that the table cannot do without.
    pub fn required(&self, names: &[&str]) -> Result<Column> {
        self.column(names)?.ok_or_else(|| self.lacks(&format!("`{}` column", names[0])))
    }

    /// The columns whose names start with `prefix`, in any letter case, by the rest of their names and sorted by it.
    pub fn prefixed(&self, prefix: &str) -> Result<Vec<(String, Column)>> {
        let mut found = Vec::new();
        for (column, heading) in self.columns() {
            let Some((start, name)) = heading.split_at_checked(prefix.len()) else { continue };
            if start.replace([' ', '-'], "_").eq_ignore_ascii_case(prefix) && !name.is_empty() {
                let name = as_id(name.trim()).map_err(|(problem, help)| {
                    let line = self.grid.line(self.header);
                    Error::new(format!("{}:{line}: the heading {} {problem}", self.name, quoted(heading))).help(help)
                })?;
                found.push((name.into_owned(), column));
            }
        }
        found.sort_by_cached_key(|(name, _)| name.to_lowercase());
        match found.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => Err(self.repeated(self.heading(pair[0].1), pair[0].1, pair[1].1)),
            None => Ok(found),
        }
    }

    /// The error for a header that lacks `what`.
    pub fn lacks(&self, what: &str) -> Error {
        let TableShape { kind, example, .. } = self.shape;
        Error::new(format!("{}:{}: the header has no {what}", self.name, self.grid.line(self.header)))
            .help(format!("{kind} has a header such as `{example}`"))
    }

    fn repeated(&self, heading: &str, first: Column, second: Column) -> Error {
        let (line, first, second) = (self.grid.line(self.header), first.0 + 1, second.0 + 1);
        Error::new(format!("{}:{line}: columns {first} and {second} are both named {}", self.name, quoted(heading)))
            .help("remove or rename one of them")
    }

    /// Leaves out what people put among the data, and refuses a row whose cells have slipped sideways.
    fn keep_data_rows(&mut self) -> Result<()> {
        let grid = &self.grid;
        let named = self.columns().last().map_or(0, |(column, _)| column.0 + 1);
        for row in self.header + 1..grid.rows() {
            // Joining files with `cat` repeats the header.
            if is_remark(grid, row) || grid.cells(row).eq(grid.cells(self.header)) {
                continue;
            }
            let (width, expected) = (grid.width(row), grid.width(self.header));
            if grid.separator.is_some() && width > expected && grid.cells(row).skip(named).any(|cell| !cell.is_empty())
            {
                let line = grid.line(row);
                return Err(Error::new(format!("{}:{line}: the row has {width} cells, but the header has {expected}", self.name))
                    .help("put double quotes around a value that holds the separator, such as a decimal comma, or name every column"));
            }
            self.rows.push(row);
        }
        while let Some(&last) = self.rows.last()
            && let Some(label) = summary_label(grid, last)
        {
            let line = grid.line(last);
            self.warnings.push(format!("{}:{line}: the closing row {} is left out", self.name, quoted(label)));
            self.rows.pop();
        }
        Ok(())
    }
}

impl<'a> Row<'a> {
    /// The row's number in the file, counted from 1 as an editor or a spreadsheet does.
    pub fn line(self) -> u32 {
        self.table.grid.line(self.index)
    }

    /// A cell without its padding. A row that ends early has empty cells.
    pub fn text(self, column: Column) -> &'a str {
        self.table.grid.cell(self.index, column.0)
    }

    /// A cell's text, unless the column is absent or the cell is empty or spells a missing value.
    pub fn value(self, column: Option<Column>) -> Option<&'a str> {
        column.map(|column| self.text(column)).filter(|text| !is_missing(text))
    }

    /// A cell that names something, and that other tables join on.
    pub fn id(self, column: Column) -> Result<Cow<'a, str>> {
        let text = self.text(column);
        if text.is_empty() {
            return Err(self
                .error(column, "the cell is empty")
                .help("fill it in, or remove the row if it holds units, totals or a note"));
        }
        as_id(text).map_err(|(problem, help)| self.error(column, format!("{} {problem}", quoted(text))).help(help))
    }

    /// Like [`Row::id`], for a column or a cell that may be absent.
    pub fn optional_id(self, column: Option<Column>) -> Result<Option<String>> {
        column.filter(|_| self.value(column).is_some()).map(|column| self.id(column).map(String::from)).transpose()
    }

    /// An error that names this row and `column`. The caller adds the remedy.
    pub fn error(self, column: Column, problem: impl Display) -> Error {
        let table = self.table;
        Error::new(format!("{}:{}, column {}: {problem}", table.name, self.line(), quoted(table.heading(column))))
    }
}

/// `bytes`, unpacked if they are gzip, and refused if they pass the limit on a table's size.
pub fn unpack<'a>(name: &str, bytes: &'a [u8]) -> Result<Cow<'a, [u8]>> {
    let mut bytes = Cow::Borrowed(bytes);
    if is_gzip(&bytes) {
        let mut plain = Vec::new();
        flate2::read::MultiGzDecoder::new(&*bytes).take(limits::TABLE_BYTES + 1).read_to_end(&mut plain).map_err(
            |cause| Error::new(format!("{name} is a damaged gzip file: {cause}")).help("download or compress it again"),
        )?;
        bytes = Cow::Owned(plain);
    }
    if bytes.len() as u64 > limits::TABLE_BYTES {
        return Err(limits::too_large(name));
    }
    Ok(bytes)
}

/// Whether `bytes` start as a gzip file does.
pub fn is_gzip(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0x1f, 0x8b])
}

/// Whether a row is a comment or a Markdown fence.
fn is_remark(grid: &Grid, row: usize) -> bool {
    let first = grid.cell(row, 0);
    (first.starts_with("# ") || first.starts_with("```")) && grid.cells(row).skip(1).all(str::is_empty)
}

/// The label of a row that sums up the others: one such word, and otherwise only numbers.
fn summary_label(grid: &Grid, row: usize) -> Option<&str> {
    const LABELS: [&str; 4] = ["total", "totals", "grand_total", "subtotal"];
    let mut words = grid.cells(row).filter(|cell| cell.contains(char::is_alphabetic) && plain_number(cell).is_none());
    words.next().filter(|label| words.next().is_none() && LABELS.contains(&snake_case(label).as_str()))
}
