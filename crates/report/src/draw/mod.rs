//! Vector drawings. One drawing becomes the page's inline SVG, an SVG file and a PDF, so the three cannot disagree.

mod axes;
mod bars;
pub mod colour;
mod drawing;
mod heat;
mod legend;
mod pdf;
mod pdf_fonts;
mod scatter;
mod svg;
mod text;
mod upset;

pub use self::axes::{Axes, Axis};
pub use self::bars::{Estimate, Rows};
pub use self::colour::Colour;
pub use self::drawing::{Drawing, Pen, Pixel};
pub use self::heat::{Heat, heat_map};
pub use self::legend::{Legend, Swatch};
pub use self::scatter::Scatter;
pub use self::text::Text;
pub use self::upset::upset;
