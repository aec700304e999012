//! The map as a drawing: bugs, footprints and feature arrows.

use eapr_select::space::{Point, Polygons, Projection};

use super::colour::{INK, MUTED, PAPER};
use super::{Axes, Axis, Colour, Drawing, Pen, Pixel, Text};
use crate::meaning;
use crate::words::percent;

/// More arrows than this would hide the bugs, so the shortest are left out.
const MOST_ARROWS: usize = 12;
/// The opacity of a dense shape.
pub const SHADE: f64 = 0.28;
/// Groups of bugs are drawn in this many turns, so that none lies wholly on top.
const TURNS: usize = 6;

pub struct Scatter {
    axes: Axes,
    /// The width of an ordinary dot, which shrinks as the map fills.
    dot: f64,
}

impl Scatter {
    /// One of several maps. Given the same `extent`, they have the same axes. `heading` has a title, then notes.
    pub fn panel(extent: &[Point], heading: &[&str], width: f64) -> Self {
        let height = (0.85 * width).min(170.0).max(0.62 * width) + 30.0 + 16.0 * heading.len() as f64;
        Self::new([width, height], heading, extent, ["z1", "z2"].map(str::to_owned))
    }

    /// A map that stands alone.
    pub fn whole(extent: &[Point], projection: &Projection, width: f64) -> Self {
        let label =
            |axis: usize| format!("z{} ({} of the variance)", axis + 1, percent(projection.explained_variance[axis]));
        Self::new([width, (0.66 * width).max(300.0)], &[], extent, [0, 1].map(label))
    }

    fn new(size: Pixel, heading: &[&str], extent: &[Point], labels: [String; 2]) -> Self {
        let [x, y] = [0, 1].map(|axis| Axis::around(&labels[axis], extent.iter().map(|point| point[axis])));
        let dot = (0.4 * size[0] / (extent.len() as f64).sqrt()).clamp(2.0, size[0].sqrt() / 3.0);
        Self { axes: Axes::new(size, heading, x, y), dot: (2.0 * dot).round() / 2.0 }
    }

    /// `emphasis` scales the dots.
    pub fn bugs(&mut self, points: impl IntoIterator<Item = Point>, colour: Colour, emphasis: f64) {
        self.axes.drawing.dots(self.axes.pixels(points), self.dot * emphasis, colour);
    }

    /// Several groups of equal standing.
    pub fn mingle(&mut self, groups: &[(Vec<Point>, Colour)], emphasis: f64) {
        for turn in 0..TURNS {
            for (points, colour) in groups {
                self.bugs(points.iter().copied().skip(turn).step_by(TURNS), *colour, emphasis);
            }
        }
    }

    pub fn shade(&mut self, shape: &Polygons, colour: Colour) {
        self.axes.drawing.area(&self.rings(shape), Some((colour, SHADE)), None);
    }

    pub fn outline(&mut self, shape: &Polygons, pen: Pen) {
        self.axes.drawing.area(&self.rings(shape), None, Some(pen));
    }

    /// Rings one bug, and may name it.
    pub fn pin(&mut self, point: Point, name: Option<&str>, colour: Colour) {
        let at = self.axes.pixel(point);
        for (diameter, colour) in [(19.0, INK), (16.0, PAPER), (11.0, colour)] {
            self.axes.drawing.dots([at], diameter, colour);
        }
        let Some(name) = name else { return };
        let text = Text::new(name).bold().within(240.0);
        let reach = 18.0 + text.width() / 2.0;
        let side = if at[0] + 2.0 * reach < self.axes.frame[1][0] { reach } else { -reach };
        self.label([at[0] + side, at[1]], text);
    }

    /// An arrow for each feature, from the average bug towards those that have more of it.
    pub fn arrows(&mut self, projection: &Projection) {
        let origin = self.axes.pixel([0.0; 2]);
        let tips =
            projection.loadings[0].iter().zip(&projection.loadings[1]).map(|(&z1, &z2)| self.axes.pixel([z1, z2]));
        let steps = tips.map(|tip| [tip[0] - origin[0], tip[1] - origin[1]]);
        let mut arrows: Vec<(&String, Pixel)> = projection.features.iter().zip(steps).collect();
        arrows.retain(|(_, step)| *step != [0.0; 2]);
        arrows.sort_by(|a, b| libm::hypot(b.1[0], b.1[1]).total_cmp(&libm::hypot(a.1[0], a.1[1])));
        arrows.truncate(MOST_ARROWS);
        let [low, high] = self.axes.frame;
        let room = |step: Pixel, axis: usize| {
            ((if step[axis] < 0.0 { low[axis] } else { high[axis] } - origin[axis]) / step[axis]).abs()
        };
        let stretch = 0.8 * arrows.iter().map(|&(_, step)| room(step, 0).min(room(step, 1))).fold(f64::MAX, f64::min);
        let mut labels: Vec<(Pixel, Text)> = Vec::new();
        for (name, step) in arrows {
            let tip = [0, 1].map(|axis| origin[axis] + stretch * step[axis]);
            let (text, length) = (Text::new(meaning::label(name)).within(200.0), libm::hypot(step[0], step[1]));
            let beyond = [tip[0] + (text.width() / 2.0 + 9.0) * step[0] / length, tip[1] + 14.0 * step[1] / length];
            let at = self.free_place(beyond, &text, &labels);
            self.axes.drawing.arrow(origin, tip, Pen::new(INK, 1.2));
            self.axes.drawing.line(&[tip, at], Pen::new(MUTED, 0.5));
            labels.push((at, text));
        }
        labels.into_iter().for_each(|(at, text)| self.label(at, text));
    }

    /// The place in the frame nearest to `wanted`, upwards or downwards, where `text` covers none of `others`.
    fn free_place(&self, wanted: Pixel, text: &Text, others: &[(Pixel, Text)]) -> Pixel {
        let ([low, high], half) = (self.axes.frame, [text.width() / 2.0 + 3.0, 9.0]);
        let inside = |at: Pixel| [0, 1].map(|axis| at[axis].max(low[axis] + half[axis]).min(high[axis] - half[axis]));
        let covers = |[x, y]: Pixel, (at, other): &(Pixel, Text)| {
            (x - at[0]).abs() < half[0] + other.width() / 2.0 + 3.0 && (y - at[1]).abs() < 2.0 * half[1]
        };
        let shifts = (0..80).flat_map(|step| [-3.0, 3.0].map(|pixels| pixels * f64::from(step)));
        let mut places = shifts.map(|shift| inside([wanted[0], wanted[1] + shift]));
        places.find(|&at| !others.iter().any(|other| covers(at, other))).unwrap_or(inside(wanted))
    }

    pub fn finish(self) -> Drawing {
        self.axes.drawing
    }

    /// Text on a plate, so that it can be read over dots.
    fn label(&mut self, [x, y]: Pixel, text: Text) {
        let width = text.width() + 4.0;
        self.axes.drawing.rectangle([x - width / 2.0, y - 8.0], [width, 16.0], (PAPER, 0.85));
        self.axes.drawing.text([x, y], text.centred());
    }

    fn rings(&self, shape: &Polygons) -> Vec<Vec<Pixel>> {
        shape.rings().map(|ring| self.axes.pixels(ring.iter().copied())).collect()
    }
}
