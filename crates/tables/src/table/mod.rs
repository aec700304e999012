//! The one reader of users' tables, so that every table tolerates the same things: any usual separator,
//! line end or byte-order mark, titles above the header, empty rows, padding, gzip and xlsx.
//!
//! Cells stay text until a caller asks for numbers, so an id such as `007` is never changed.

mod delimited;
mod grid;
mod number;
#[cfg(test)]
mod tests;
mod workbook;

use std::borrow::Cow;
use std::fmt::Display;
use std::io::Read;

use eapr_base::error::{Error, Result};
use grid::Grid;
pub use number::{Numbers, is_missing, plain_number};
pub use workbook::is_workbook;

use super::{InputFile, limits};

/// What a kind of table looks like. It is how the header is told from the titles above it.
pub struct Shape {
    /// The kind of table, with its article: `an outcomes table`.
    pub kind: &'static str,
    /// The names of the column that the header must have, the usual one first.
    pub key: &'static [&'static str],
    /// The names of other columns that it may have.
    pub others: &'static [&'static [&'static str]],
    /// A header to show in messages.
    pub example: &'static str,
}

/// A header and the rows of data below it.
pub struct Table {
    name: String,
    shape: &'static Shape,
    grid: Grid,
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
    pub fn read(file: &InputFile, shape: &'static Shape) -> Result<Table> {
        Table::parse(&file.name, &file.bytes, shape)
    }

    /// Reads `bytes`; `name` is for messages.
    pub fn parse(name: &str, bytes: &[u8], shape: &'static Shape) -> Result<Table> {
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
        let Shape { kind, example, .. } = self.shape;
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

/// `text` as an id, or else what is wrong with it and the remedy.
fn as_id(text: &str) -> Result<Cow<'_, str>, (&'static str, &'static str)> {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        Ok(Cow::Borrowed(text))
    } else if text.contains(char::REPLACEMENT_CHARACTER) {
        Err(("has bytes that are not UTF-8", "save the file as UTF-8 (in Excel, \"CSV UTF-8\") or as xlsx"))
    } else if text.contains(char::is_control) {
        Err(("holds a line break, tab or other control character", "remove that character"))
    } else {
        // macOS stores an accent as a character of its own, and the two spellings must join.
        Ok(gix_utils::str::precompose(Cow::Borrowed(text)))
    }
}

/// A user's text in backticks, on one line and cut short, for a message.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 200;
    let mut shown = String::from("`");
    for character in text.chars().take(LONGEST) {
        if character.is_control() {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown + if text.chars().nth(LONGEST).is_some() { "…`" } else { "`" }
}

/// A heading without its case and punctuation: `Time (s)` is `time_s`.
pub fn snake_case(heading: &str) -> String {
    let words = heading.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").chars().map(narrow).flat_map(char::to_lowercase).collect()
}

/// The ASCII twin of a full-width character, which East Asian keyboards type.
pub fn narrow(character: char) -> char {
    match character {
        '！'..='～' => char::from_u32(character as u32 - 0xFEE0).unwrap_or(character),
        _ => character,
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
        return Err(too_large(name));
    }
    Ok(bytes)
}

/// Whether `bytes` start as a gzip file does.
pub fn is_gzip(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0x1f, 0x8b])
}

/// The refusal of a table that passes a limit.
pub fn too_large(name: &str) -> Error {
    let (size, cells) = (limits::mebibytes(limits::TABLE_BYTES), limits::TABLE_CELLS / 1_000_000);
    Error::new(format!("{name} is too large: the limit is {size} unpacked, and {cells} million cells"))
        .help("remove the columns and rows that eapr does not need, or split the file")
}

impl Shape {
    /// The row of `grid` that looks most like this shape's header, and how many known names it has.
    fn header_in(&self, grid: &Grid) -> Option<(usize, usize)> {
        let known = |row: usize| {
            let names: Vec<String> = grid.cells(row).map(snake_case).collect();
            let has = |group: &[&str]| names.iter().any(|name| group.contains(&name.as_str()));
            // Of two rows with only the key's name, a title has one cell and a wide table's header has more.
            let is_wide = names.iter().filter(|name| !name.is_empty()).count() > 1;
            has(self.key).then(|| (row, usize::from(is_wide) + self.others.iter().filter(|group| has(group)).count()))
        };
        let rows = 0..grid.rows().min(limits::TITLE_ROWS + 1);
        rows.rev().filter_map(known).max_by_key(|&(_, names)| names)
    }

    fn no_header(&self, name: &str, first_line: Option<&str>) -> Error {
        let message = match first_line {
            Some(line) => {
                format!("{name} has no header with a `{}` column; it starts with {}", self.key[0], quoted(line))
            }
            None => format!("{name} is empty"),
        };
        Error::new(message).help(format!(
            "{} has a header such as `{}`, with commas, semicolons or tabs between the columns",
            self.kind, self.example
        ))
    }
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
