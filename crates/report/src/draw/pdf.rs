//! A drawing as a PDF of one page, at the size for which it was drawn.

use std::collections::BTreeSet;

use pdf_writer::types::{LineCapStyle, LineJoinStyle};
use pdf_writer::{Content, Filter, Finish, Name, Pdf, Rect, Ref};

use super::drawing::{Drawing, Mark, Pen};
use super::pdf_fonts::{Fonts, deflate};
use crate::paper::POINTS_PER_PIXEL;

impl Drawing {
    pub fn pdf(&self) -> Vec<u8> {
        let [width, height, scale] = [self.width, self.height, 1.0].map(|pixels| (POINTS_PER_PIXEL * pixels) as f32);
        let mut painter = Painter { content: Content::new(), fonts: Fonts::default(), opacities: BTreeSet::new() };
        painter.content.set_fill_gray(1.0).rect(0.0, 0.0, width, height).fill_nonzero();
        // A page's y runs upwards.
        painter.content.transform([scale, 0.0, 0.0, -scale, 0.0, height]);
        painter.content.set_line_cap(LineCapStyle::RoundCap).set_line_join(LineJoinStyle::RoundJoin);
        self.marks.iter().for_each(|mark| painter.paint(mark));

        let (mut pdf, mut next) = (Pdf::new(), Ref::new(1));
        let [catalogue, pages, page, content] = std::array::from_fn(|_| next.bump());
        pdf.catalog(catalogue).pages(pages);
        pdf.pages(pages).kids([page]).count(1);
        pdf.stream(content, &deflate(&painter.content.finish())).filter(Filter::FlateDecode);
        let fonts = painter.fonts.write(&mut pdf, &mut next);
        let mut page = pdf.page(page);
        page.parent(pages).media_box(Rect::new(0.0, 0.0, width, height)).contents(content);
        let mut resources = page.resources();
        resources.fonts().pairs(fonts);
        let mut states = resources.ext_g_states();
        for percent in painter.opacities {
            let mut state = states.insert(Name(format!("O{percent}").as_bytes())).dict();
            state.pair(Name(b"ca"), f32::from(percent) / 100.0);
        }
        states.finish();
        resources.finish();
        page.finish();
        pdf.finish()
    }
}

struct Painter {
    content: Content,
    fonts: Fonts,
    /// In hundredths.
    opacities: BTreeSet<u8>,
}

impl Painter {
    fn paint(&mut self, mark: &Mark) {
        self.content.save_state();
        match mark {
            Mark::Path { lines, closed, fill, pen } => {
                if let Some((colour, opacity)) = fill {
                    let ([red, green, blue], percent) = (colour.channels(), (100.0 * opacity).round() as u8);
                    self.content.set_fill_rgb(red, green, blue).set_parameters(Name(format!("O{percent}").as_bytes()));
                    self.opacities.insert(percent);
                }
                pen.iter().for_each(|&pen| self.take(pen));
                for line in lines {
                    self.content.move_to(line[0][0] as f32, line[0][1] as f32);
                    line[1..].iter().for_each(|&[x, y]| _ = self.content.line_to(x as f32, y as f32));
                    closed.then(|| self.content.close_path());
                }
                match (fill, pen) {
                    (Some(_), Some(_)) => self.content.fill_nonzero_and_stroke(),
                    (Some(_), None) => self.content.fill_nonzero(),
                    (None, _) => self.content.stroke(),
                };
            }
            Mark::Dots(centres, pen) => {
                self.take(*pen);
                for &[x, y] in centres {
                    self.content.move_to(x as f32, y as f32).line_to((x + 0.01) as f32, y as f32);
                }
                (!centres.is_empty()).then(|| self.content.stroke());
            }
            Mark::Text([x, y], text) => {
                let ((sin, cos), [red, green, blue]) =
                    (libm::sincos(f64::from(text.degrees).to_radians()), text.colour.channels());
                self.content.transform([cos, sin, -sin, cos, *x, *y].map(|z| z as f32)).set_fill_rgb(red, green, blue);
                let upright = [1.0, 0.0, 0.0, -1.0, text.left() as f32, text.baseline() as f32];
                self.fonts.show(self.content.begin_text().set_text_matrix(upright), text);
                self.content.end_text();
            }
            Mark::Group([x, y], marks) => {
                self.content.transform([1.0, 0.0, 0.0, 1.0, *x as f32, *y as f32]);
                marks.iter().for_each(|mark| self.paint(mark));
            }
        }
        self.content.restore_state();
    }

    fn take(&mut self, pen: Pen) {
        let [red, green, blue] = pen.colour.channels();
        self.content.set_stroke_rgb(red, green, blue).set_line_width(pen.width as f32);
        pen.dashed.then(|| self.content.set_dash_pattern([4.0, 4.0], 0.0));
    }
}
