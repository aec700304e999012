//! The one reader of users' tables, so that every table tolerates the same things: any usual separator,
//! line end or byte-order mark, titles above the header, empty rows, padding, gzip and xlsx.
//!
//! Cells stay text until a caller asks for numbers, so an id such as `007` is never changed.

mod column_numbers;
mod data_rows;
mod delimited;
mod grid;
mod number;
mod read;
mod shape;
#[cfg(test)]
mod tests;
mod text;
mod workbook;

pub use column_numbers::Numbers;
pub use number::{is_missing, plain_number};
pub use read::{Column, Row, Table, is_gzip, unpack};
pub use shape::TableShape;
pub use text::{narrow, quoted, snake_case};
pub use workbook::is_workbook;
