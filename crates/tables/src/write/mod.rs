//! The one writer of tables: as CSV, as LaTeX and as columns for a terminal.

mod cell;
mod csv;
mod latex;
mod latex_text;
mod terminal;

pub use self::cell::{Cell, NumberStyle};
pub use self::csv::{CsvWriter, csv, unguard};
pub use self::latex::latex;
pub use self::terminal::aligned;
