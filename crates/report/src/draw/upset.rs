//! An UpSet figure: a bar for each set of things that occur together, over a grid of dots that names the set.

use super::colour::{BLUE, FAINT, GRID, INK};
use super::{Drawing, Pen, Text};
use crate::words::count;

const BAR_HEIGHT: f64 = 110.0;
const ROW_HEIGHT: f64 = 17.0;
const WIDEST_COLUMN: f64 = 44.0;

/// `members` has each row's name and total, and `sets` the rows of each set with its size. Gives the drawing, and how
/// many of the first sets fit in `width`.
pub fn upset(members: &[(&str, usize)], sets: &[(Vec<usize>, usize)], width: f64) -> (Drawing, usize) {
    let names = Vec::from_iter(members.iter().map(|(name, _)| Text::new(name).within(0.35 * width)));
    let totals = Vec::from_iter(members.iter().map(|(_, total)| Text::minor(count(*total))));
    let left = Text::widest(&names) + Text::widest(&totals) + 20.0;
    let tallest = sets.iter().map(|(_, size)| *size).max().unwrap_or(1);
    let least = Text::minor(count(tallest)).width().max(14.0) + 6.0;
    let sets = &sets[..sets.len().min(((width - left) / least) as usize)];
    let step = ((width - left) / sets.len() as f64).min(WIDEST_COLUMN);
    let (floor, right) = (18.0 + BAR_HEIGHT, (left + step * sets.len() as f64).floor());
    let middle = |row: usize| floor + 6.0 + ROW_HEIGHT * (row as f64 + 0.5);
    let mut drawing = Drawing::new(right, middle(members.len()) - ROW_HEIGHT / 2.0);
    for (row, (name, total)) in names.into_iter().zip(totals).enumerate() {
        if row % 2 == 0 {
            drawing.rectangle([0.0, middle(row) - ROW_HEIGHT / 2.0], [right, ROW_HEIGHT], (GRID, 0.6));
        }
        drawing.text([3.0, middle(row)], name);
        drawing.text([left - 6.0, middle(row)], total.ending());
    }
    for (column, (rows, size)) in sets.iter().enumerate() {
        let (x, height) = (left + step * (column as f64 + 0.5), BAR_HEIGHT * *size as f64 / tallest as f64);
        drawing.rectangle([x - 0.35 * step, floor - height], [0.7 * step, height], (BLUE, 1.0));
        drawing.text([x, floor - height - 8.0], Text::minor(count(*size)).colour(INK).centred());
        drawing.dots((0..members.len()).map(|row| [x, middle(row)]), 7.0, FAINT);
        let marked = Vec::from_iter(rows.iter().map(|&row| [x, middle(row)]));
        drawing.line(&marked, Pen::new(INK, 1.5));
        drawing.dots(marked, 9.0, INK);
    }
    (drawing, sets.len())
}
