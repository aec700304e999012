//! A table for a terminal.

use std::ops::Range;

use comfy_table::{CellAlignment, Table, presets};

/// Lines that start with `indent` spaces. The columns of `names`, and any with no heading, are aligned to the left.
pub fn aligned(
    header: &[impl AsRef<str>],
    rows: impl IntoIterator<Item = Vec<String>>,
    names: Range<usize>,
    indent: usize,
) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header.iter().map(AsRef::as_ref)).add_rows(rows);
    for (column, heading) in table.column_iter_mut().zip(header) {
        column.set_padding((0, 2));
        if !names.contains(&column.index) && !heading.as_ref().is_empty() {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.lines().map(|line| format!("{:indent$}{}\n", "", line.trim_end())).collect()
}
