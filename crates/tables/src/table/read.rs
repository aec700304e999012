//! A header, the rows below it, and their cells.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::Read;
use std::sync::OnceLock;

use eapr_base::{Error, Result};

use super::data_rows::RawTable;
use super::grid::Grid;
use super::number::is_missing;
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
    /// Whether any number of the file surely has a decimal point, and whether any has a decimal comma.
    pub(super) decimal_marks: OnceLock<[bool; 2]>,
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
        let mut warnings = Vec::new();
        let (grid, header) = if workbook::is_workbook(&bytes) {
            workbook::read(name, &bytes, shape, &mut warnings)?
        } else {
            delimited::read(name, &bytes, shape)?
        };
        let rows = RawTable { name, shape, grid: &grid, header }.data_rows(&mut warnings)?;
        Ok(Table { name: name.to_owned(), shape, grid, header, rows, warnings, decimal_marks: OnceLock::new() })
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

    /// Every column that has one of `names`, in their order.
    pub fn columns_among(&self, names: &[&str]) -> Result<Vec<Column>> {
        names.iter().filter_map(|name| self.column(&[name]).transpose()).collect()
    }

    /// For each group of names that two columns with different cells answer to, a warning that says which is read.
    pub fn rivalries(&self, groups: &[&[&str]]) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        for names in groups {
            if let [read, rivals @ ..] = &self.columns_among(names)?[..] {
                let differing = rivals.iter().filter(|&&rival| self.first_difference(*read, rival).is_some());
                warnings.extend(differing.map(|&rival| self.unread(rival, *read)));
            }
        }
        Ok(warnings)
    }

    /// The first row in which two columns differ.
    pub fn first_difference(&self, a: Column, b: Column) -> Option<Row<'_>> {
        self.rows().find(|row| row.value(Some(a)) != row.value(Some(b)))
    }

    /// The warning that `rival` is passed over for `read`.
    pub fn unread(&self, rival: Column, read: Column) -> String {
        let [rival, read] = [rival, read].map(|column| quoted(self.heading(column)));
        format!("{}: the column {read} is read, and not {rival}; to read that one, remove or rename {read}", self.name)
    }

    /// Whether the column has the name of the table's key.
    pub(super) fn is_key(&self, column: Column) -> bool {
        self.shape.names_the_key(self.heading(column))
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

    /// A warning of the columns that its kind of table does not have, unless they hold remarks or `is_read` says so.
    pub fn extra_columns(&self, is_read: impl Fn(&str) -> bool, remedy: &str) -> Option<String> {
        const REMARKS: [&str; 3] = ["note", "comment", "source"];
        let is_known = |name: &str| {
            self.shape.others.iter().chain([&self.shape.key]).any(|names| names.contains(&name))
                || REMARKS.iter().any(|remark| name.starts_with(remark))
                || name.starts_with("unnamed")
                || is_read(name)
        };
        let extra = self.columns().filter(|(_, heading)| !is_known(&snake_case(heading)));
        let extra = Vec::from_iter(extra.map(|(_, heading)| quoted(heading)));
        (!extra.is_empty())
            .then(|| format!("{}: nothing reads {}; {remedy}", self.name, eapr_base::words::some_of(&extra, 5)))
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

    /// The error for two cells of this row that cannot both be right.
    pub fn contradiction(self, a: Column, b: Column) -> Error {
        let (other, [a_text, b_text]) = (quoted(self.table.heading(b)), [a, b].map(|column| quoted(self.text(column))));
        self.error(a, format!("{a_text} disagrees with {b_text} in the column {other}"))
            .help("correct the row, or remove or rename the column that eapr should not read")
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
