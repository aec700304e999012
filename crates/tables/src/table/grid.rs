//! Cells in rows, packed into one string so that a large table costs few allocations.

use eapr_base::Result;

use crate::limits;

/// The rows of a file that are not empty, before any of them is known to be the header.
#[derive(Default)]
pub struct Grid {
    /// What stood between the cells; nothing in a workbook.
    pub separator: Option<u8>,
    text: String,
    /// Where each cell ends in `text`.
    cell_ends: Vec<u32>,
    /// Where each row ends in `cell_ends`.
    row_ends: Vec<u32>,
    lines: Vec<u32>,
    has_commas: bool,
}

impl Grid {
    pub fn new(separator: Option<u8>) -> Grid {
        Grid { separator, ..Grid::default() }
    }

    /// Adds the row at `line` of the file `name`, unless all its cells are empty.
    pub fn push<'a>(&mut self, name: &str, line: u32, cells: impl Iterator<Item = &'a str>) -> Result<()> {
        let (bytes_before, cells_before) = (self.text.len(), self.cell_ends.len());
        for cell in cells {
            self.text.push_str(cell.trim_matches(is_padding));
            if self.cell_ends.len() >= limits::TABLE_CELLS || self.text.len() as u64 > limits::TABLE_BYTES {
                return Err(limits::too_large(name));
            }
            self.cell_ends.push(self.text.len() as u32);
        }
        self.has_commas |= self.text[bytes_before..].contains(',');
        if self.text.len() == bytes_before {
            self.cell_ends.truncate(cells_before);
        } else {
            self.row_ends.push(self.cell_ends.len() as u32);
            self.lines.push(line);
        }
        Ok(())
    }

    /// Whether anything suggests that `1.234` could be a whole number here.
    pub fn may_group_with_points(&self) -> bool {
        self.has_commas || self.separator == Some(b';')
    }

    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    pub fn line(&self, row: usize) -> u32 {
        self.lines[row]
    }

    pub fn width(&self, row: usize) -> usize {
        span(&self.row_ends, row).len()
    }

    pub fn cells(&self, row: usize) -> impl Iterator<Item = &str> {
        span(&self.row_ends, row).map(|cell| &self.text[span(&self.cell_ends, cell)])
    }

    pub fn cell(&self, row: usize, column: usize) -> &str {
        span(&self.row_ends, row).nth(column).map_or("", |cell| &self.text[span(&self.cell_ends, cell)])
    }
}

fn span(ends: &[u32], index: usize) -> std::ops::Range<usize> {
    index.checked_sub(1).map_or(0, |before| ends[before] as usize)..ends[index] as usize
}

/// Space, and the invisible characters that pasting, joining files and fixed-width exports leave.
fn is_padding(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\0' | '\x1a' | '\u{200b}' | '\u{feff}')
}
