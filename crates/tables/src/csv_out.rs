//! The one writer of CSV. Users' ids end up in spreadsheets, which run a cell that starts like a formula,
//! so such text gets a leading apostrophe. eapr's table reader takes it off again.

use std::fmt::Write;

/// A CSV file that is written a cell at a time.
///
/// ```text
/// let mut csv = CsvWriter::new(["bug", "z1"]);
/// csv.text("Chart-1").number(0.5).end_row();
/// ```
pub struct CsvWriter {
    out: String,
    cells_in_row: usize,
    row_start: usize,
}

impl CsvWriter {
    /// Starts a file with this header.
    pub fn new(header: impl IntoIterator<Item = impl AsRef<str>>) -> CsvWriter {
        let mut writer = CsvWriter { out: String::new(), cells_in_row: 0, row_start: 0 };
        for name in header {
            writer.text(name.as_ref());
        }
        writer.end_row();
        writer
    }

    /// Adds a cell of text.
    pub fn text(&mut self, text: &str) -> &mut CsvWriter {
        let guard = if needs_guard(text) { "'" } else { "" };
        let out = self.next_cell();
        if text.contains([',', '"', '\n', '\r']) {
            out.extend(["\"", guard, &text.replace('"', "\"\""), "\""]);
        } else {
            out.extend([guard, text]);
        }
        self
    }

    /// Adds a number in the fewest digits that read back the same. NaN, a missing value, is an empty cell.
    pub fn number(&mut self, value: f64) -> &mut CsvWriter {
        let out = self.next_cell();
        if !value.is_nan() {
            // Adding zero turns -0 into 0.
            write!(out, "{}", value + 0.0).expect("a string takes any text");
        }
        self
    }

    /// Adds a count, a rank or a line number.
    pub fn count(&mut self, value: usize) -> &mut CsvWriter {
        self.number(value as f64)
    }

    /// Ends the row.
    pub fn end_row(&mut self) {
        // An empty line would be no row at all.
        if self.out.len() == self.row_start {
            self.out.push_str("\"\"");
        }
        self.out.push('\n');
        (self.cells_in_row, self.row_start) = (0, self.out.len());
    }

    /// The file's text.
    pub fn finish(self) -> String {
        self.out
    }

    fn next_cell(&mut self) -> &mut String {
        if self.cells_in_row > 0 {
            self.out.push(',');
        }
        self.cells_in_row += 1;
        &mut self.out
    }
}

/// A cell without the apostrophe that [`CsvWriter::text`] put before it.
pub fn unguard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_guard(text)).unwrap_or(cell)
}

fn needs_guard(text: &str) -> bool {
    text.trim_start_matches(['\'', ' ']).starts_with(['=', '+', '-', '@', '\t', '\r'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_and_numbers_stay_numbers() {
        let mut csv = CsvWriter::new(["bug", "value"]);
        csv.text("=1+1").number(-0.5).end_row();
        csv.text("a \"b\", c").number(f64::NAN).end_row();
        csv.text("007").number(-0.0).end_row();
        assert_eq!(csv.finish(), "bug,value\n'=1+1,-0.5\n\"a \"\"b\"\", c\",\n007,0\n");
    }
}
