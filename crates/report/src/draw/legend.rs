//! What a figure's marks mean.

use super::scatter::SHADE;
use super::{Colour, Drawing, Pen, Text};

const SWATCH_WIDTH: f64 = 22.0;
const ROW_HEIGHT: f64 = 20.0;

#[derive(Clone, Default)]
pub struct Legend(pub Vec<(Swatch, String)>);

#[derive(Clone, Copy)]
pub enum Swatch {
    Dot(Colour),
    Line(Pen),
    Shade(Colour),
    Tick(Colour),
    Block(Colour),
}

impl Legend {
    pub fn with(mut self, swatch: Swatch, meaning: impl Into<String>) -> Self {
        self.0.push((swatch, meaning.into()));
        self
    }

    /// The entries, in as many rows as `width` needs. One alone may reach to `limit`.
    pub fn draw(&self, width: f64, limit: f64) -> Drawing {
        let mut drawing = Drawing::new(width, 0.0);
        let (mut left, mut top) = (0.0, 0.0);
        for (swatch, meaning) in &self.0 {
            let label = Text::new(meaning).within(limit - SWATCH_WIDTH - 6.0);
            let length = SWATCH_WIDTH + 5.0 + label.width();
            if left > 0.0 && left + length > width {
                (left, top) = (0.0, top + ROW_HEIGHT);
            }
            drawing.place(&swatch.draw(), [left, top]);
            drawing.text([left + SWATCH_WIDTH + 5.0, top + 7.0], label);
            (drawing.width, drawing.height) = (drawing.width.max(left + length).ceil(), top + ROW_HEIGHT + 4.0);
            left += length + 16.0;
        }
        drawing
    }
}

impl Swatch {
    pub fn draw(self) -> Drawing {
        let mut drawing = Drawing::new(SWATCH_WIDTH, 14.0);
        match self {
            Self::Dot(colour) => drawing.dots([[15.0, 7.0]], 8.0, colour),
            Self::Line(pen) => drawing.line(&[[1.0, 7.0], [21.0, 7.0]], pen),
            Self::Block(colour) => drawing.rectangle([9.0, 1.0], [12.0, 12.0], (colour, 1.0)),
            Self::Shade(colour) => drawing.rectangle([5.0, 1.0], [16.0, 12.0], (colour, SHADE)),
            Self::Tick(colour) => drawing.line(&[[15.0, 1.0], [15.0, 13.0]], Pen::new(colour, 1.5)),
        }
        drawing
    }
}
