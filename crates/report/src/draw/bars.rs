//! Charts with a named row for each thing and one axis across: bars, and estimates with their intervals.

use super::colour::{GRID, MUTED};
use super::{Axis, Colour, Drawing, Pen, Text};

const ROW_HEIGHT: f64 = 20.0;
/// Room after the axis for a row's number.
const RIGHT_MARGIN: f64 = 44.0;

pub struct Rows {
    drawing: Drawing,
    axis: Axis,
    left: f64,
    top: f64,
    length: f64,
}

pub struct Estimate {
    pub value: f64,
    pub interval: Option<(f64, f64)>,
    /// What it has to beat.
    pub baseline: Option<f64>,
}

impl Rows {
    /// A name may take half of `width`.
    pub fn new(title: Option<&str>, names: &[impl AsRef<str>], axis: Axis, width: f64) -> Self {
        let labels: Vec<Text> = names.iter().map(|name| Text::new(name).within(width / 2.0)).collect();
        let (left, top) = (Text::widest(&labels) + 14.0, if title.is_some() { 24.0 } else { 4.0 });
        let bottom = top + ROW_HEIGHT * names.len() as f64;
        let (mut drawing, length) = (Drawing::new(width, bottom + 36.0), width - left - RIGHT_MARGIN);
        if let Some(title) = title.map(|title| Text::new(title).bold().within(width - 4.0)) {
            drawing.text([left.min(width - 2.0 - title.width()), 10.0], title);
        }
        for (tick, label) in axis.ticks(length, 60.0) {
            let x = left + length * axis.along(tick);
            drawing.line(&[[x, top], [x, bottom]], Pen::new(GRID, 0.7));
            drawing.text([x, bottom + 11.0], label.centred());
        }
        let label = Text::minor(&axis.label).within(width - 4.0);
        drawing.text([(left + length / 2.0).min(width - 2.0 - label.width() / 2.0), bottom + 27.0], label.centred());
        let mut rows = Self { drawing, axis, left, top, length };
        for (row, label) in labels.into_iter().enumerate() {
            rows.drawing.text([left - 10.0, rows.middle(row)], label.ending());
        }
        rows
    }

    /// Bars laid end to end from 0.
    pub fn bars(&mut self, row: usize, parts: &[(f64, Colour)], note: &str) {
        let mut start = 0.0;
        for &(size, colour) in parts.iter().filter(|part| part.0 > 0.0) {
            let (from, to) = (self.across(start), self.across(start + size));
            self.drawing.rectangle([from, self.middle(row) - 7.0], [to - from, 14.0], (colour, 1.0));
            start += size;
        }
        self.drawing.text([self.across(start) + 6.0, self.middle(row)], Text::minor(note));
    }

    pub fn estimate(
        &mut self,
        row: usize,
        Estimate { value, interval, baseline }: Estimate,
        colour: Colour,
        note: &str,
    ) {
        let y = self.middle(row);
        if let Some((low, high)) = interval {
            self.drawing.line(&[[self.across(low), y], [self.across(high), y]], Pen::new(colour, 2.0));
        }
        if let Some(x) = baseline.map(|baseline| self.across(baseline)) {
            self.drawing.line(&[[x, y - 6.0], [x, y + 6.0]], Pen::new(MUTED, 1.5));
        }
        self.drawing.dots([[self.across(value), y]], 9.0, colour);
        let end = interval.map(|(_, high)| high).into_iter().chain(baseline).fold(value, f64::max);
        self.drawing.text([self.across(end) + 9.0, y], Text::minor(note));
    }

    /// Dots along one row.
    pub fn strip(&mut self, row: usize, values: &[f64], diameter: f64, colour: Colour) {
        let centres: Vec<_> = values.iter().map(|&value| [self.across(value), self.middle(row)]).collect();
        self.drawing.dots(centres, diameter, colour);
    }

    pub fn finish(self) -> Drawing {
        self.drawing
    }

    fn across(&self, value: f64) -> f64 {
        self.left + self.length * self.axis.along(value)
    }

    fn middle(&self, row: usize) -> f64 {
        self.top + ROW_HEIGHT * (row as f64 + 0.5)
    }
}
