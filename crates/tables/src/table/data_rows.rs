//! Which rows of a file are its data. People put titles above it, and remarks and totals among it. A row that may be
//! data is never passed over in silence.

use eapr_base::{Error, Result};

use super::grid::Grid;
use super::number::{is_missing, plain_number};
use super::shape::TableShape;
use super::text::{quoted, snake_case};

/// Labels of a row that sums up the others.
const SUMMARIES: [&str; 14] = [
    "total",
    "totals",
    "grand_total",
    "subtotal",
    "mean",
    "average",
    "avg",
    "geomean",
    "sd",
    "std",
    "stdev",
    "stddev",
    "std_dev",
    "standard_deviation",
];
/// Those that are also the names of programs.
const MAYBE_SUMMARIES: [&str; 9] = ["sum", "median", "min", "max", "minimum", "maximum", "count", "all", "overall"];

pub struct RawTable<'a> {
    pub name: &'a str,
    pub shape: &'a TableShape,
    pub grid: &'a Grid,
    pub header: usize,
}

impl RawTable<'_> {
    /// The rows of data. What is left out is added to `warnings`.
    pub fn data_rows(&self, warnings: &mut Vec<String>) -> Result<Vec<usize>> {
        let Self { grid, header, .. } = *self;
        let mut rows = Vec::new();
        for row in (header + 1..grid.rows()).filter(|&row| !self.is_remark(row)) {
            if grid.cells(row).any(|cell| self.shape.names_the_key(cell)) {
                // Joining files with `cat` repeats the header.
                if self.headings(row) == self.headings(header) {
                    continue;
                }
                if self.is_another_header(row) {
                    return Err(self.two_headers(header, row));
                }
            }
            self.check_width(row)?;
            rows.push(row);
        }
        self.check_titles(&rows)?;
        self.without_summaries(rows, warnings)
    }

    fn headings(&self, row: usize) -> Vec<String> {
        let mut names: Vec<_> = self.grid.cells(row).map(snake_case).collect();
        names.truncate(names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1));
        names
    }

    /// The key's name where the header has it, or beside another known name, and no number.
    fn is_another_header(&self, row: usize) -> bool {
        let is_in_place = self.shape.names_the_key(self.grid.cell(row, self.key_column()));
        self.shape.known_names(self.grid, row).is_some_and(|names| names > usize::from(!is_in_place))
            && !self.grid.cells(row).any(|cell| plain_number(cell).is_some())
    }

    fn key_column(&self) -> usize {
        let headings = self.headings(self.header);
        self.shape.key.iter().find_map(|name| headings.iter().position(|heading| heading == name)).unwrap_or(0)
    }

    fn two_headers(&self, first: usize, second: usize) -> Error {
        let (name, first, second) = (self.name, self.grid.line(first), self.grid.line(second));
        Error::new(format!("{name}: lines {first} and {second} are both headers, with different columns"))
            .help("keep each table in a file of its own, or give them the same columns in the same order")
    }

    /// Refuses a row whose cells have slipped sideways.
    fn check_width(&self, row: usize) -> Result<()> {
        let Self { name, grid, header, .. } = *self;
        let (width, expected) = (grid.width(row), grid.width(header));
        let is_unnamed = || grid.cells(row).skip(self.headings(header).len()).any(|cell| !cell.is_empty());
        if grid.separator.is_some() && width > expected && is_unnamed() {
            let line = grid.line(row);
            return Err(Error::new(format!("{name}:{line}: the row has {width} cells, but the header has {expected}"))
                .help("put double quotes around a value that holds the separator, such as a decimal comma, or name every column"));
        }
        Ok(())
    }

    /// Refuses another table above the header, or rows that sorting has moved there.
    fn check_titles(&self, data: &[usize]) -> Result<()> {
        let Self { name, grid, header, .. } = *self;
        let width = self.headings(header).len();
        let is_number = |row, column| plain_number(grid.cell(row, column)).is_some();
        let is_like_data = |row: usize| {
            let is_usual = |column| data.iter().any(|&other| is_number(other, column) == is_number(row, column));
            let recurs = |column| data.iter().any(|&other| grid.cell(other, column) == grid.cell(row, column));
            let filled: Vec<usize> = (0..width).filter(|&column| !grid.cell(row, column).is_empty()).collect();
            filled.len() >= 2
                && filled.contains(&self.key_column())
                && filled.iter().all(|&column| is_usual(column))
                && (filled.iter().any(|&column| recurs(column))
                    || filled.len() == width && filled.iter().any(|&column| is_number(row, column)))
        };
        for row in (0..header).filter(|&row| !grid.cell(row, 0).starts_with('#')) {
            if row + 1 < header && self.is_another_header(row) && !self.headings(row + 1).is_empty() {
                return Err(self.two_headers(row, header));
            }
            if is_like_data(row) {
                let (line, header) = (grid.line(row), grid.line(header));
                return Err(Error::new(format!(
                    "{name}:{line} looks like data, but the header is below it, on line {header}"
                ))
                .help("move the header to the top; if that line is a title, start it with `# `"));
            }
        }
        Ok(())
    }

    fn without_summaries(&self, mut rows: Vec<usize>, warnings: &mut Vec<String>) -> Result<Vec<usize>> {
        let key = self.key_column();
        let is_among = |labels: &[&str], row| {
            self.lone_label(row, key).is_some_and(|label| labels.contains(&snake_case(label).as_str()))
        };
        let is_closing = |&&row: &&usize| is_among(&SUMMARIES, row) || is_among(&MAYBE_SUMMARIES, row);
        let closing = &rows[rows.len() - rows.iter().rev().take_while(is_closing).count()..];
        let place = |row| (self.name, self.grid.line(row), quoted(self.lone_label(row, key).unwrap_or_default()));
        if let Some(&last) = closing.last()
            && !closing.iter().any(|&row| is_among(&SUMMARIES, row))
            && self.grid.cells(last).any(|cell| plain_number(cell).is_some())
        {
            let (name, line, label) = place(last);
            return Err(Error::new(format!(
                "{name}:{line}: the closing row {label} may be a bug, or sum up the others"
            ))
            .help("remove it if it sums them up; if it is a bug, move it above another row"));
        }
        let first_closing = closing.first().copied().unwrap_or(usize::MAX);
        for row in rows.extract_if(.., |&mut row| row >= first_closing || is_among(&SUMMARIES, row)) {
            let (name, line, label) = place(row);
            warnings.push(format!("{name}:{line}: the row {label} sums up the others, so it is left out"));
        }
        Ok(rows)
    }

    /// The one word of a row that has otherwise only numbers, where it stands for the row's key.
    fn lone_label(&self, row: usize, key: usize) -> Option<&str> {
        let is_word =
            |cell: &&str| cell.contains(char::is_alphabetic) && !is_missing(cell) && plain_number(cell).is_none();
        let id = self.grid.cell(row, key);
        if id.len() > 20 || id.contains(|letter: char| letter.is_ascii_digit()) {
            return None;
        }
        let mut words = self.grid.cells(row).filter(is_word);
        words.next().filter(|&label| words.next().is_none() && (id == label || id.is_empty()))
    }

    /// Whether a row is a comment or a Markdown fence.
    fn is_remark(&self, row: usize) -> bool {
        let first = self.grid.cell(row, 0);
        (first.starts_with("# ") || first.starts_with("```")) && self.grid.cells(row).skip(1).all(str::is_empty)
    }
}
