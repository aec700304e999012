//! A table of numbers, shaded by size. Each cell also holds its number, so colour is never the only cue.

use super::colour::{BLUE, INK, PAPER};
use super::{Drawing, Text};
use crate::words::percent;

const LONGEST_HEADING: f64 = 130.0;
const ROW_HEIGHT: f64 = 22.0;
/// A cell holds "99.9%", and is no wider than it need be.
const CELL_WIDTHS: [f64; 2] = [40.0, 56.0];

pub struct Heat {
    /// From 0 to 1, or `None` for a cell that is not on the scale.
    pub shade: Option<f64>,
    pub text: String,
}

impl Heat {
    pub fn of_share(share: f64) -> Self {
        Self { shade: Some(share), text: percent(share) }
    }
}

/// `cell` takes a row and a column, and gives `None` where nothing was measured. Columns that do not fit in `room` go
/// on below.
pub fn heat_map(rows: &[&str], columns: &[&str], room: f64, cell: impl Fn(usize, usize) -> Option<Heat>) -> Drawing {
    let labels = |names: &[&str], most: f64| Vec::from_iter(names.iter().map(|name| Text::new(name).within(most)));
    let (row_labels, headings) = (labels(rows, 0.3 * room), labels(columns, LONGEST_HEADING));
    let (left, widest) = (Text::widest(&row_labels) + 10.0, Text::widest(&headings));
    let upright_width = (widest + 10.0).max(CELL_WIDTHS[1]);
    let is_upright = left + upright_width * columns.len() as f64 <= room;
    let slanted = widest * std::f64::consts::FRAC_1_SQRT_2;
    let (top, overhang) = if is_upright { (24.0, 0.0) } else { (slanted + 18.0, (slanted - 12.0).max(0.0)) };
    let across = room - left - overhang;
    let bands = columns.len().div_ceil(((across / CELL_WIDTHS[0]) as usize).max(1)).max(1);
    let in_band = columns.len().div_ceil(bands).max(1);
    let width = if is_upright { upright_width } else { (across / in_band as f64).min(CELL_WIDTHS[1]) };
    let height = top + ROW_HEIGHT * rows.len() as f64;
    let mut drawing = Drawing::new((left + width * in_band as f64 + overhang).floor(), height * bands as f64);
    let corner = |column: usize| [left + width * (column % in_band) as f64, top + height * (column / in_band) as f64];
    for (column, heading) in headings.into_iter().enumerate() {
        let [x, y] = corner(column);
        drawing.text([x + width / 2.0, y - 10.0], if is_upright { heading.centred() } else { heading.turned(-45) });
    }
    for (row, label) in row_labels.into_iter().enumerate() {
        for column in 0..columns.len() {
            let [x, y] = [corner(column)[0], corner(column)[1] + ROW_HEIGHT * row as f64];
            let centre = [x + width / 2.0, y + ROW_HEIGHT / 2.0];
            if column % in_band == 0 {
                drawing.text([left - 8.0, centre[1]], label.clone().ending());
            }
            let Some(Heat { shade, text }) = cell(row, column) else {
                drawing.text(centre, Text::minor("–").centred());
                continue;
            };
            let Some(shade) = shade else {
                drawing.text(centre, Text::minor(text).bold().colour(INK).centred());
                continue;
            };
            drawing.rectangle([x + 1.0, y + 1.0], [width - 2.0, ROW_HEIGHT - 2.0], (BLUE, 0.05 + 0.95 * shade));
            drawing.text(centre, Text::minor(text).colour(if shade > 0.7 { PAPER } else { INK }).centred());
        }
    }
    drawing
}
