//! A drawing as a list of marks.

use std::collections::BTreeSet;

use super::colour::Colour;
use super::text::Text;

/// A position in a drawing, in pixels from its top left.
pub type Pixel = [f64; 2];

#[derive(Clone)]
pub struct Drawing {
    pub width: f64,
    pub height: f64,
    pub(super) marks: Vec<Mark>,
}

#[derive(Clone)]
pub(super) enum Mark {
    Path {
        lines: Vec<Vec<Pixel>>,
        closed: bool,
        fill: Option<(Colour, f64)>,
        pen: Option<Pen>,
    },
    /// Dots as wide as the pen.
    Dots(Vec<Pixel>, Pen),
    Text(Pixel, Text),
    /// Marks that are moved by an offset.
    Group(Pixel, Vec<Mark>),
}

/// How a line is drawn.
#[derive(Clone, Copy)]
pub struct Pen {
    pub colour: Colour,
    pub width: f64,
    pub dashed: bool,
}

impl Pen {
    pub fn new(colour: Colour, width: f64) -> Self {
        Self { colour, width, dashed: false }
    }

    pub fn dashed(self) -> Self {
        Self { dashed: true, ..self }
    }
}

impl Drawing {
    pub fn new(width: f64, height: f64) -> Self {
        Self { width: width.ceil(), height: height.ceil(), marks: Vec::new() }
    }

    pub fn line(&mut self, points: &[Pixel], pen: Pen) {
        self.path(vec![points.to_vec()], false, None, Some(pen));
    }

    /// A polygon from its outlines and holes. `fill` is a colour and its opacity.
    pub fn area(&mut self, rings: &[Vec<Pixel>], fill: Option<(Colour, f64)>, pen: Option<Pen>) {
        self.path(rings.to_vec(), true, fill, pen);
    }

    pub fn rectangle(&mut self, [left, top]: Pixel, [width, height]: Pixel, fill: (Colour, f64)) {
        let (right, bottom) = (left + width, top + height);
        self.area(&[vec![[left, top], [right, top], [right, bottom], [left, bottom]]], Some(fill), None);
    }

    /// Dots that would coincide are drawn once, so that a figure of 20,000 bugs stays small.
    pub fn dots(&mut self, centres: impl IntoIterator<Item = Pixel>, diameter: f64, colour: Colour) {
        let cells: BTreeSet<[i64; 2]> = centres.into_iter().map(|at| at.map(|z| (2.0 * z).round() as i64)).collect();
        let centres = cells.iter().map(|cell| cell.map(|z| z as f64 / 2.0)).collect();
        self.marks.push(Mark::Dots(centres, Pen::new(colour, diameter)));
    }

    pub fn arrow(&mut self, from: Pixel, to: Pixel, pen: Pen) {
        let length = libm::hypot(to[0] - from[0], to[1] - from[1]);
        if length > 0.0 {
            let [x, y] = [0, 1].map(|axis| 7.0 * (from[axis] - to[axis]) / length);
            self.line(&[from, to], pen);
            self.line(
                &[[to[0] + x - y / 2.5, to[1] + y + x / 2.5], to, [to[0] + x + y / 2.5, to[1] + y - x / 2.5]],
                pen,
            );
        }
    }

    /// Copies `other` in, with its top left corner `at`.
    pub fn place(&mut self, other: &Self, at: Pixel) {
        self.marks.push(Mark::Group(at, other.marks.clone()));
    }

    /// Writes `text` with the middle of its height `at`.
    pub fn text(&mut self, at: Pixel, text: Text) {
        self.marks.push(Mark::Text(at, text));
    }

    fn path(&mut self, mut lines: Vec<Vec<Pixel>>, closed: bool, fill: Option<(Colour, f64)>, pen: Option<Pen>) {
        for line in &mut lines {
            line.iter_mut().for_each(|point| *point = point.map(|z| (10.0 * z).round() / 10.0));
            line.dedup();
        }
        lines.retain(|line| !line.is_empty());
        if !lines.is_empty() {
            self.marks.push(Mark::Path { lines, closed, fill, pen });
        }
    }
}
