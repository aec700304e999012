//! The numbers of one column. `1,234` can be read two ways, so the rest of its column decides, and where nothing
//! does it is an error.

use eapr_base::Result;

use super::number::{Reading, is_missing, read};
use super::read::{Column, Row, Table};
use super::text::quoted;

/// Reads the numbers of one column.
pub struct Numbers<'a> {
    table: &'a Table,
    column: Column,
    /// The column has no comma and the file no semicolons, so that a point can only be decimal.
    is_plain: bool,
    decimal_mark: std::cell::OnceCell<Option<char>>,
}

impl Table {
    /// A reader for the numbers in `column`.
    pub fn numbers(&self, column: Column) -> Numbers<'_> {
        let is_plain = self.grid.separator != Some(b';') && !self.rows().any(|row| row.text(column).contains(','));
        Numbers { table: self, column, is_plain, decimal_mark: std::cell::OnceCell::new() }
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
        if self.is_plain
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
        let (mut point, mut comma, mut has_whole, mut has_comma) = (false, false, false, false);
        for text in self.table.rows().map(|row| row.text(self.column)) {
            has_comma |= text.contains(',');
            match read(text) {
                Some(Reading::Sure(_, Some('.'))) => point = true,
                Some(Reading::Sure(_, Some(_))) => comma = true,
                Some(Reading::Sure(value, None)) => has_whole |= value.abs() >= 1.0,
                _ => {}
            }
        }
        match (point, comma) {
            (true, false) => Some('.'),
            (false, true) => Some(','),
            // Semicolons come from places that write 950 and 1.234 for whole numbers.
            (false, false) if !has_comma && (self.is_plain || !has_whole) => Some('.'),
            _ => None,
        }
    }
}
