//! A finished study as HTML, SVG and tables.

use crate::error::Result;
use crate::study::Finished;
use crate::study::outputs::OutputFile;

/// Rendered files are memoised under this, so raise it whenever they change.
pub const VERSION: u32 = 1;

/// `report.html`, `figures/` and `tables/`.
pub fn render(_study: &Finished) -> Result<Vec<OutputFile>> {
    Ok(Vec::new())
}
