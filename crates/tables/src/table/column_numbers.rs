//! The numbers of one column. `1,234` can be read two ways, so the rest of its column decides, or else the rest of the
//! file. Where nothing does, it is an error.

use eapr_base::Result;

use super::number::{Reading, is_missing, read};
use super::read::{Column, Row, Table};
use super::text::quoted;

/// Reads the numbers of one column.
pub struct Numbers<'a> {
    table: &'a Table,
    column: Column,

    decimal_mark: std::cell::OnceCell<Option<char>>,
}

/// How one column writes its numbers.
#[derive(Default)]
struct Spellings {
    /// Whether some number surely has a decimal point, and whether some has a decimal comma.
    marks: [bool; 2],
    has_comma: bool,
    has_whole: bool,
    has_text: bool,
}

impl Table {
    /// A reader for the numbers in `column`.
    pub fn numbers(&self, column: Column) -> Numbers<'_> {
        Numbers { table: self, column, decimal_mark: std::cell::OnceCell::new() }
    }

    /// Only a column that has nothing but numbers counts, since an id or a remark may look like one.
    fn decimal_marks(&self) -> [bool; 2] {
        *self.decimal_marks.get_or_init(|| {
            let columns = self.columns().map(|(column, _)| column).filter(|&column| !self.is_key(column));
            let numeric = columns.map(|column| self.spellings(column)).filter(|column| !column.has_text);
            numeric.fold([false; 2], |[point, comma], column| [point || column.marks[0], comma || column.marks[1]])
        })
    }

    fn spellings(&self, column: Column) -> Spellings {
        let mut found = Spellings::default();
        for text in self.rows().filter_map(|row| row.value(Some(column))) {
            found.has_comma |= text.contains(',');
            match read(text) {
                Some(Reading::Sure(_, Some(mark))) => found.marks[usize::from(mark != '.')] = true,
                Some(Reading::Sure(value, None)) => found.has_whole |= value.abs() >= 1.0,
                Some(Reading::Either { .. }) => {}
                None => found.has_text = true,
            }
        }
        found
    }
}

impl Numbers<'_> {
    /// The column that this reads.
    pub fn column(&self) -> Column {
        self.column
    }

    /// The row's number, NaN if it is missing, or `None` if the cell holds something else.
    pub fn try_get(&self, row: Row<'_>) -> Result<Option<f64>> {
        let text = row.text(self.column);
        if is_missing(text) {
            return Ok(Some(f64::NAN));
        }
        let may_be_grouped = text.len() > 4 && text.as_bytes()[text.len() - 4] == b'.';
        if !(may_be_grouped && self.table.grid.may_group_with_points())
            && let Ok(value) = text.parse()
        {
            return Ok(Some(value));
        }
        match read(text) {
            None => Ok(None),
            Some(Reading::Sure(value, _)) => Ok(Some(value)),
            Some(Reading::Either { mark, decimal, grouped }) => {
                match *self.decimal_mark.get_or_init(|| self.find_decimal_mark()) {
                    Some(decimal_mark) => Ok(Some(if mark == decimal_mark { decimal } else { grouped })),
                    None => Err(row
                        .error(self.column, format!("{} may mean {decimal} or {grouped}", quoted(text)))
                        .help(format!("write it as {decimal}0 or {grouped}, and the column's other numbers likewise"))),
                }
            }
        }
    }

    /// The row's number, or NaN if it is missing.
    pub fn get(&self, row: Row<'_>) -> Result<f64> {
        self.try_get(row)?.ok_or_else(|| {
            row.error(self.column, format!("{} is not a number", quoted(row.text(self.column))))
                .help("write a number such as 12.5, or leave the cell empty if there is none")
        })
    }

    /// The row's whole number from 0 up, such as a count or a line, unless it is missing.
    pub fn whole(&self, row: Row<'_>) -> Result<Option<u32>> {
        let not_whole = || {
            row.error(self.column, format!("{} is not a whole number", quoted(row.text(self.column))))
                .help("write one such as 12")
        };
        match self.try_get(row)?.ok_or_else(not_whole)? {
            value if value.is_nan() => Ok(None),
            value if f64::from(value as u32) == value => Ok(Some(value as u32)),
            _ => Err(not_whole()),
        }
    }

    fn find_decimal_mark(&self) -> Option<char> {
        let (own, separator) = (self.table.spellings(self.column), self.table.grid.separator);
        // A workbook's true numbers always have a point, whatever its cells of text have.
        let has_say = own.marks == [false; 2] && (separator.is_some() || own.has_comma);
        match if has_say { self.table.decimal_marks() } else { own.marks } {
            [true, false] => Some('.'),
            [false, true] => Some(','),
            // Semicolons come from places that write 950 and 1.234 for whole numbers.
            [false, false] if !own.has_comma && (separator != Some(b';') || !own.has_whole) => Some('.'),
            _ => None,
        }
    }
}
