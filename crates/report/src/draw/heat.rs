//! A table of numbers, shaded by size. Each cell also holds its number, so colour is never the only cue.

use super::colour::{BLUE, INK, PAPER};
use super::{Drawing, Text};
use crate::words::percent;

const LONGEST_LABEL: f64 = 200.0;
const ROW_HEIGHT: f64 = 26.0;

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

/// `cell` takes a row and a column, and gives `None` where nothing was measured.
pub fn heat_map(rows: &[&str], columns: &[&str], cell: impl Fn(usize, usize) -> Option<Heat>) -> Drawing {
    let labels = |names: &[&str]| names.iter().map(|name| Text::new(name).within(LONGEST_LABEL)).collect::<Vec<_>>();
    let (row_labels, column_labels) = (labels(rows), labels(columns));
    let (left, widest) = (Text::widest(&row_labels) + 10.0, Text::widest(&column_labels));
    let upright = (widest + 10.0) * columns.len() as f64 <= 720.0;
    let width = if upright { (widest + 10.0).max(56.0) } else { (720.0 / columns.len() as f64).clamp(38.0, 56.0) };
    let slanted = widest * std::f64::consts::FRAC_1_SQRT_2;
    let (top, overhang) = if upright { (24.0, 0.0) } else { (slanted + 18.0, slanted) };
    let mut drawing =
        Drawing::new(left + width * columns.len() as f64 + overhang, top + ROW_HEIGHT * rows.len() as f64);
    for (column, label) in column_labels.into_iter().enumerate() {
        let label = if upright { label.centred() } else { label.turned(-45) };
        drawing.text([left + width * (column as f64 + 0.5), top - 10.0], label);
    }
    for (row, label) in row_labels.into_iter().enumerate() {
        let y = top + ROW_HEIGHT * row as f64;
        drawing.text([left - 8.0, y + ROW_HEIGHT / 2.0], label.ending());
        for column in 0..columns.len() {
            let x = left + width * column as f64;
            let centre = [x + width / 2.0, y + ROW_HEIGHT / 2.0];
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
