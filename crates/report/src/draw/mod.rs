//! Vector drawings. One drawing becomes the page's inline SVG, an SVG file and a PDF, so the three cannot disagree.
//! kuva writes those formats and chooses ticks; its ready-made plots have no polygons, and read `$` in a name as maths.

mod axes;
mod bars;
pub mod colour;
mod heat;
mod legend;
mod scatter;
mod text;

use std::collections::BTreeSet;

use eapr_base::error::{Error, Result};
use kuva::backend::svg::SvgBackend;
use kuva::render::color::Color;
use kuva::render::render::{PathData, Primitive, Scene};

pub use self::axes::{Axes, Axis};
pub use self::bars::{Estimate, Rows};
pub use self::colour::Colour;
pub use self::heat::{Heat, heat_map};
pub use self::legend::{Legend, Swatch};
pub use self::scatter::Scatter;
pub use self::text::Text;

/// A position in a drawing, in pixels from its top left.
pub type Pixel = [f64; 2];

#[derive(Clone)]
pub struct Drawing {
    pub width: f64,
    pub height: f64,
    marks: Vec<Primitive>,
}

/// How a line is drawn.
#[derive(Clone, Copy)]
pub struct Pen {
    pub colour: Colour,
    pub width: f64,
    pub dashes: Option<&'static str>,
}

impl Pen {
    pub fn new(colour: Colour, width: f64) -> Self {
        Self { colour, width, dashes: None }
    }

    pub fn dashed(self) -> Self {
        Self { dashes: Some("4 4"), ..self }
    }
}

impl Drawing {
    pub fn new(width: f64, height: f64) -> Self {
        Self { width: width.ceil(), height: height.ceil(), marks: Vec::new() }
    }

    pub fn line(&mut self, points: &[Pixel], pen: Pen) {
        self.path(polyline(points), None, Some(pen));
    }

    /// A polygon from its outlines and holes. `fill` is a colour and its opacity.
    pub fn area(&mut self, rings: &[Vec<Pixel>], fill: Option<(Colour, f64)>, pen: Option<Pen>) {
        self.path(rings.iter().map(|ring| polyline(ring) + "Z").collect(), fill, pen);
    }

    pub fn rectangle(&mut self, [left, top]: Pixel, [width, height]: Pixel, fill: (Colour, f64)) {
        let (right, bottom) = (left + width, top + height);
        self.area(&[vec![[left, top], [right, top], [right, bottom], [left, bottom]]], Some(fill), None);
    }

    /// Dots are the round ends of one path, and those that would coincide are drawn once: a figure of 20,000 bugs
    /// stays small.
    pub fn dots(&mut self, centres: impl IntoIterator<Item = Pixel>, diameter: f64, colour: Colour) {
        let cells: BTreeSet<[i64; 2]> = centres.into_iter().map(|at| at.map(|z| (2.0 * z).round() as i64)).collect();
        let path = cells.iter().map(|&[x, y]| format!("M{} {}h.01", x as f64 / 2.0, y as f64 / 2.0)).collect();
        self.path(path, None, Some(Pen::new(colour, diameter)));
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
    pub fn place(&mut self, other: &Self, [x, y]: Pixel) {
        self.transformed(format!("translate({x:.1} {y:.1})"), other.marks.iter().cloned());
    }

    /// With no background, for a page that has its own.
    pub fn inline_svg(&self) -> String {
        self.svg_on(None)
    }

    pub fn svg(&self) -> String {
        self.svg_on(Some("white"))
    }

    pub fn pdf(&self) -> Result<Vec<u8>> {
        let pdf = kuva::PdfBackend::new().render_scene(&self.scene(Some("white")));
        pdf.map_err(|cause| Error::new(format!("cannot draw a figure as PDF: {cause}")))
    }

    fn svg_on(&self, background: Option<&str>) -> String {
        let scalable = format!(r#"<svg viewBox="0 0 {} {}" "#, self.width, self.height);
        SvgBackend::new().render_scene(&self.scene(background)).replacen("<svg ", &scalable, 1)
    }

    fn scene(&self, background: Option<&str>) -> Scene {
        let mut scene = Scene::new(self.width, self.height).with_background(background);
        scene.font_family = Some("DejaVu Sans, Verdana, sans-serif".to_owned());
        let rounded = r#"stroke-linecap="round" stroke-linejoin="round""#.to_owned();
        scene.elements.push(Primitive::GroupStart { transform: None, title: None, extra_attrs: Some(rounded) });
        scene.elements.extend(self.marks.iter().cloned().chain([Primitive::GroupEnd]));
        scene
    }

    fn transformed(&mut self, transform: String, marks: impl IntoIterator<Item = Primitive>) {
        self.marks.push(Primitive::GroupStart { transform: Some(transform), title: None, extra_attrs: None });
        self.marks.extend(marks.into_iter().chain([Primitive::GroupEnd]));
    }

    fn path(&mut self, d: String, fill: Option<(Colour, f64)>, pen: Option<Pen>) {
        if d.is_empty() {
            return;
        }
        self.marks.push(Primitive::Path(Box::new(PathData {
            d,
            fill: fill.map(|(colour, _)| colour.into()),
            opacity: fill.map(|(_, opacity)| opacity),
            stroke: pen.map_or(Color::None, |pen| pen.colour.into()),
            stroke_width: pen.map_or(0.0, |pen| pen.width),
            stroke_dasharray: pen.and_then(|pen| pen.dashes).map(str::to_owned),
        })));
    }
}

fn polyline(points: &[Pixel]) -> String {
    let mut steps: Vec<String> = points.iter().map(|[x, y]| format!("{x:.1} {y:.1}")).collect();
    steps.dedup();
    if steps.is_empty() { String::new() } else { format!("M{}", steps.join("L")) }
}
