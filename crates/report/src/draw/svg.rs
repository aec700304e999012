//! A drawing as SVG. style.css finds the colours by their `fill` and `stroke` attributes.

use std::fmt::{self, Write};

use super::drawing::{Drawing, Mark, Pen};

impl Drawing {
    /// With no background, for a page that has its own.
    pub fn inline_svg(&self) -> String {
        self.svg_on("")
    }

    pub fn svg(&self) -> String {
        self.svg_on(r#"<rect width="100%" height="100%" fill="white"/>"#)
    }

    fn svg_on(&self, background: &str) -> String {
        let Self { width, height, marks } = self;
        let mut svg = format!(
            "<svg viewBox=\"0 0 {width} {height}\" xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" \
             height=\"{height}\" font-family=\"DejaVu Sans, Verdana, sans-serif\" stroke-linecap=\"round\" \
             stroke-linejoin=\"round\">{background}"
        );
        marks.iter().try_for_each(|mark| write_mark(&mut svg, mark)).expect("a string takes any text");
        svg + "</svg>\n"
    }
}

fn write_mark(svg: &mut String, mark: &Mark) -> fmt::Result {
    match mark {
        Mark::Path { lines, closed, fill, pen } => {
            svg.push_str("<path d=\"");
            for line in lines {
                for (place, [x, y]) in line.iter().enumerate() {
                    write!(svg, "{}{x} {y}", if place == 0 { 'M' } else { 'L' })?;
                }
                svg.extend(closed.then_some('Z'));
            }
            match fill {
                Some((colour, opacity)) => write!(svg, r#"" fill="{colour}" fill-opacity="{opacity:.2}""#)?,
                None => svg.push_str(r#"" fill="none""#),
            }
            write!(svg, "{}/>", pen.map(stroke).unwrap_or_default())
        }
        // Dots are the round ends of one path, which is far shorter than a circle for each.
        Mark::Dots(centres, pen) => {
            svg.push_str("<path d=\"");
            centres.iter().try_for_each(|[x, y]| write!(svg, "M{x} {y}h.01"))?;
            write!(svg, r#"" fill="none"{}/>"#, stroke(*pen))
        }
        Mark::Text([x, y], text) => {
            let turn = if text.degrees == 0 { String::new() } else { format!(" rotate({})", text.degrees) };
            write!(svg, r#"<text transform="translate({x:.1} {y:.1}){turn}" y="{}""#, text.baseline())?;
            write!(svg, r#" font-size="{}" text-anchor="{}" fill="{}""#, text.size, text.anchor, text.colour)?;
            let weight = if text.bold { r#" font-weight="bold""# } else { "" };
            let content = text.content.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
            write!(svg, "{weight}>{content}</text>")
        }
        Mark::Group([x, y], marks) => {
            write!(svg, r#"<g transform="translate({x:.1} {y:.1})">"#)?;
            marks.iter().try_for_each(|mark| write_mark(svg, mark))?;
            svg.write_str("</g>")
        }
    }
}

fn stroke(Pen { colour, width, dashed }: Pen) -> String {
    format!(r#" stroke="{colour}" stroke-width="{width}"{}"#, if dashed { r#" stroke-dasharray="4 4""# } else { "" })
}
