//! CSV. Users' ids end up in spreadsheets, which run a cell that starts like a formula, so such text gets a leading
//! apostrophe. eapr's table reader takes it off again.

use std::fmt::Write;

use super::cell::Cell;

const IN_MEMORY: &str = "memory takes any text";

pub fn csv(columns: &[String], rows: impl IntoIterator<Item = impl AsRef<[Cell]>>) -> String {
    let mut csv = CsvWriter::new(columns);
    for row in rows {
        for cell in row.as_ref() {
            match cell {
                Cell::Text(text) | Cell::Counts(text) => csv.text(text),
                Cell::Number(value, _) => csv.number(*value),
                Cell::Missing => csv.text(""),
            };
        }
        csv.end_row();
    }
    csv.finish()
}

/// A CSV file that is written a cell at a time.
pub struct CsvWriter {
    out: ::csv::Writer<Vec<u8>>,
    digits: String,
}

impl CsvWriter {
    pub fn new(header: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let out = ::csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
        let mut writer = Self { out, digits: String::new() };
        header.into_iter().fold(&mut writer, |writer, name| writer.text(name.as_ref())).end_row();
        writer
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        let written =
            if needs_guard(text) { self.out.write_field(format!("'{text}")) } else { self.out.write_field(text) };
        written.expect(IN_MEMORY);
        self
    }

    /// Adds a number in the fewest digits that read back the same. NaN, a missing value, is an empty cell.
    pub fn number(&mut self, value: f64) -> &mut Self {
        self.digits.clear();
        if !value.is_nan() {
            // Adding zero turns -0 into 0.
            write!(self.digits, "{}", value + 0.0).expect(IN_MEMORY);
        }
        self.out.write_field(&self.digits).expect(IN_MEMORY);
        self
    }

    /// Adds a count, a rank or a line number.
    pub fn count(&mut self, value: usize) -> &mut Self {
        self.number(value as f64)
    }

    pub fn end_row(&mut self) {
        self.out.write_record(None::<&str>).expect(IN_MEMORY);
    }

    pub fn finish(self) -> String {
        String::from_utf8(self.out.into_inner().expect(IN_MEMORY)).expect("every cell was text")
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
        csv.text("").end_row();
        csv.text("a\rb").end_row();
        assert_eq!(csv.finish(), "bug,value\n'=1+1,-0.5\n\"a \"\"b\"\", c\",\n007,0\n\"\"\n\"a\rb\"\n");
    }
}
