//! A plot's frame, and the way from values to pixels.

use super::colour::{FAINT, GRID};
use super::{Drawing, Pen, Pixel, Text};
use crate::words;

#[derive(Clone)]
pub struct Axis {
    pub label: String,
    pub range: [f64; 2],
    values: AxisValues,
}

#[derive(Clone, Copy, PartialEq)]
enum AxisValues {
    Any,
    /// Written as percentages.
    Shares,
    /// Ticked only at whole numbers.
    Counts,
}

impl Axis {
    pub fn new(label: impl Into<String>, [low, high]: [f64; 2]) -> Self {
        let range = match high - low {
            span if span > 1e-9 => [low, high],
            span if span >= 0.0 => [low, low + 1.0],
            _ => [0.0, 1.0],
        };
        Self { label: label.into(), range, values: AxisValues::Any }
    }

    /// An axis that holds `values`, with a margin.
    pub fn around(label: impl Into<String>, values: impl Iterator<Item = f64>) -> Self {
        let [low, high] = values.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], z| [low.min(z), high.max(z)]);
        let margin = if high - low > 1e-9 { 0.04 * (high - low) } else { 1.0 };
        Self::new(label, [low - margin, high + margin])
    }

    pub fn of_shares(self) -> Self {
        Self { values: AxisValues::Shares, ..self }
    }

    pub fn of_counts(self) -> Self {
        Self { values: AxisValues::Counts, ..self }
    }

    /// Where `value` lies, from 0 at the low end to 1 at the high one.
    pub fn along(&self, value: f64) -> f64 {
        (value - self.range[0]) / (self.range[1] - self.range[0])
    }

    /// Round values with their labels, about `spacing` pixels apart on an axis of `length`.
    pub fn ticks(&self, length: f64, spacing: f64) -> Vec<(f64, Text)> {
        let about = |count: f64| round_values(self.range, count);
        let few = Some(about(2.0)).filter(|ticks| length < 3.0 * spacing && ticks.len() > 2);
        let mut ticks = few.unwrap_or_else(|| about((length / spacing).floor().max(3.0)));
        ticks.retain(|tick| self.values != AxisValues::Counts || tick.fract() == 0.0);
        let shares = self.values == AxisValues::Shares;
        let shown = |tick: f64| if shares { 100.0 * tick } else { tick };
        let is_whole = |value: f64| (value - value.round()).abs() < 1e-6;
        let exact = |places: &i32| ticks.iter().all(|&tick| is_whole(shown(tick) * libm::exp10(f64::from(*places))));
        let label = |tick: f64| match (0..6).find(exact) {
            Some(0) => words::number(shown(tick).round()),
            places => words::decimal(shown(tick), places.unwrap_or(6) as usize),
        };
        ticks.iter().map(|&tick| (tick, Text::minor(label(tick) + if shares { "%" } else { "" }))).collect()
    }
}

/// About `count` multiples of a round step.
fn round_values([low, high]: [f64; 2], count: f64) -> Vec<f64> {
    let power = libm::floor(libm::log10((high - low) / count));
    let scaled = |value: f64| if power < 0.0 { value / libm::exp10(-power) } else { value * libm::exp10(power) };
    let steps = [(1.0, 1.5), (2.0, 2.25), (2.5, 3.5), (5.0, 7.5)];
    let step = steps.iter().find(|&&(_, below)| (high - low) / count < scaled(below)).map_or(10.0, |step| step.0);
    let first = (low / scaled(step) - 1e-9).ceil();
    let values = (0..2 * count as u32 + 2).map(|place| scaled((first + f64::from(place)) * step));
    values.take_while(|&value| value <= high + 1e-9 * scaled(step)).collect()
}

/// A drawing with two axes.
#[derive(Clone)]
pub struct Axes {
    pub drawing: Drawing,
    x: Axis,
    y: Axis,
    /// The frame's top left and bottom right corners.
    pub frame: [Pixel; 2],
}

impl Axes {
    /// `heading` has the lines above the frame: a title, then notes.
    pub fn new([width, height]: Pixel, heading: &[&str], x: Axis, y: Axis) -> Self {
        let (top, bottom) = (8.0 + 16.0 * heading.len() as f64, height - 36.0);
        let y_ticks = y.ticks(bottom - top, 45.0);
        let (left, right) = (24.0 + Text::widest(y_ticks.iter().map(|tick| &tick.1)), width - 14.0);
        let x_ticks = x.ticks(right - left, 60.0);
        let mut axes = Self { drawing: Drawing::new(width, height), x, y, frame: [[left, top], [right, bottom]] };
        for (line, words) in heading.iter().enumerate() {
            let text = if line == 0 { Text::new(words).bold() } else { Text::minor(words) };
            let text = text.within(width - 4.0);
            axes.drawing.text([left.min(width - 2.0 - text.width()), 10.0 + 16.0 * line as f64], text);
        }
        for (tick, label) in x_ticks {
            let [across, _] = axes.pixel([tick, 0.0]);
            axes.drawing.line(&[[across, top], [across, bottom]], Pen::new(GRID, 0.7));
            axes.drawing.text([across.min(width - label.width() / 2.0), bottom + 11.0], label.centred());
        }
        for (tick, label) in y_ticks {
            let [_, down] = axes.pixel([0.0, tick]);
            axes.drawing.line(&[[left, down], [right, down]], Pen::new(GRID, 0.7));
            axes.drawing.text([left - 5.0, down], label.ending());
        }
        axes.drawing.line(&[[left, top], [left, bottom], [right, bottom]], Pen::new(FAINT, 1.0));
        axes.drawing.text([(left + right) / 2.0, height - 9.0], Text::minor(&axes.x.label).centred());
        axes.drawing.text([8.0, (top + bottom) / 2.0], Text::minor(&axes.y.label).centred().turned(-90));
        axes
    }

    pub fn pixel(&self, [x, y]: [f64; 2]) -> Pixel {
        let [[left, top], [right, bottom]] = self.frame;
        [left + (right - left) * self.x.along(x), bottom - (bottom - top) * self.y.along(y)]
    }

    pub fn pixels(&self, points: impl IntoIterator<Item = [f64; 2]>) -> Vec<Pixel> {
        points.into_iter().map(|point| self.pixel(point)).collect()
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = [f64; 2]>, pen: Pen) {
        self.drawing.line(&self.pixels(points), pen);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_reach_both_ends() {
        assert_eq!(round_values([0.0, 1.0], 4.0), [0.0, 0.25, 0.5, 0.75, 1.0]);
        assert_eq!(round_values([-0.13, 0.3], 4.0), [-0.1, 0.0, 0.1, 0.2, 0.3]);
        assert_eq!(round_values([3.0, 2141.0], 4.0), [500.0, 1000.0, 1500.0, 2000.0]);
    }
}
