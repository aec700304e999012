//! What a kind of table looks like, which tells its header from the titles above it.

use eapr_base::Error;

use super::grid::Grid;
use super::text::{quoted, snake_case};
use crate::limits;

pub struct TableShape {
    /// The kind of table, with its article: `an outcomes table`.
    pub kind: &'static str,
    /// The names of the column that the header must have, the usual one first.
    pub key: &'static [&'static str],
    /// The names of other columns that it may have.
    pub others: &'static [&'static [&'static str]],
    /// A header to show in messages.
    pub example: &'static str,
}

impl TableShape {
    /// The row of `grid` that looks most like this shape's header, and how many known names it has.
    pub(super) fn header_in(&self, grid: &Grid) -> Option<(usize, usize)> {
        let rows = 0..grid.rows().min(limits::TITLE_ROWS + 1);
        rows.rev().filter_map(|row| Some((row, self.known_names(grid, row)?))).max_by_key(|&(_, names)| names)
    }

    /// How much a row looks like a header: 0 for the key's name alone, 1 with any others, and 1 more for each known one.
    pub(super) fn known_names(&self, grid: &Grid, row: usize) -> Option<usize> {
        let names: Vec<String> = grid.cells(row).map(snake_case).collect();
        let has = |group: &[&str]| names.iter().any(|name| group.contains(&name.as_str()));
        // Of two rows with only the key's name, a title has one cell and a wide table's header has more.
        let is_wide = names.iter().filter(|name| !name.is_empty()).count() > 1;
        has(self.key).then(|| usize::from(is_wide) + self.others.iter().filter(|group| has(group)).count())
    }

    /// Whether `cell` is a name of the key. It is asked of every cell, and so makes no text.
    pub(super) fn names_the_key(&self, cell: &str) -> bool {
        let letters = |text| str::bytes(text).filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase());
        cell.len() < 16 && self.key.iter().any(|name| letters(name).eq(letters(cell)))
    }

    pub(super) fn no_header(&self, name: &str, first_line: Option<&str>) -> Error {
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
