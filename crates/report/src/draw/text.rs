//! Labels, and an estimate of their width, since a drawing cannot ask a browser.

use kuva::render::render::{Primitive, TextAnchor, TextSpan};

use super::colour::{INK, MUTED};
use super::{Colour, Drawing, Pixel};

#[derive(Clone)]
pub struct Text {
    content: String,
    size: u32,
    anchor: TextAnchor,
    colour: Colour,
    bold: bool,
    degrees: i32,
}

impl Text {
    pub fn new(content: impl AsRef<str>) -> Self {
        // XML has no way to write these.
        let unwritable = |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
        let content = content.as_ref().replace(unwritable, " ");
        Self { content, size: 12, anchor: TextAnchor::Start, colour: INK, bold: false, degrees: 0 }
    }

    /// Small and grey, for ticks and notes.
    pub fn minor(content: impl AsRef<str>) -> Self {
        Self { size: 11, colour: MUTED, ..Self::new(content) }
    }

    pub fn bold(self) -> Self {
        Self { bold: true, ..self }
    }

    pub fn size(self, size: u32) -> Self {
        Self { size, ..self }
    }

    pub fn colour(self, colour: Colour) -> Self {
        Self { colour, ..self }
    }

    pub fn centred(self) -> Self {
        Self { anchor: TextAnchor::Middle, ..self }
    }

    /// Ends at its position instead of starting there.
    pub fn ending(self) -> Self {
        Self { anchor: TextAnchor::End, ..self }
    }

    pub fn turned(self, degrees: i32) -> Self {
        Self { degrees, ..self }
    }

    /// Shortened in the middle, since long names tend to differ at their ends.
    pub fn within(mut self, width: f64) -> Self {
        let letters: Vec<char> = self.content.chars().collect();
        let mut kept = letters.len().min(width as usize);
        while self.width() > width && kept > 2 {
            kept -= 1;
            let (head, tail) = (&letters[..kept.div_ceil(2)], &letters[letters.len() - kept / 2..]);
            self.content = head.iter().chain(&['…']).chain(tail).collect();
        }
        self
    }

    /// In DejaVu Sans, which is as wide as any font that may stand in for it.
    pub fn width(&self) -> f64 {
        let ems = |letter: char| match letter {
            'i' | 'j' | 'l' | 'I' | 'J' | '.' | ',' | ':' | ';' | '\'' | ' ' => 0.31,
            'f' | 'r' | 't' | '-' | '(' | ')' | '/' => 0.39,
            'm' | 'w' | 'M' | 'W' | '%' | '…' | '\u{2e80}'.. => 0.98,
            _ if letter.is_lowercase() => 0.61,
            _ if letter.is_uppercase() => 0.71,
            _ => 0.65,
        };
        self.content.chars().map(ems).sum::<f64>() * f64::from(self.size) * if self.bold { 1.13 } else { 1.0 }
    }

    pub fn widest<'a>(texts: impl IntoIterator<Item = &'a Self>) -> f64 {
        texts.into_iter().map(Self::width).fold(0.0, f64::max)
    }
}

impl Drawing {
    /// Writes `text` with the middle of its height `at`.
    pub fn text(&mut self, [x, y]: Pixel, text: Text) {
        let mark = Primitive::RichText {
            x: 0.0,
            y: (0.35 * f64::from(text.size)).round(),
            spans: vec![TextSpan { bold: text.bold, ..TextSpan::plain(text.content) }],
            size: text.size,
            anchor: text.anchor,
            color: Some(text.colour.into()),
        };
        let turn = if text.degrees == 0 { String::new() } else { format!(" rotate({})", text.degrees) };
        self.transformed(format!("translate({x:.1} {y:.1}){turn}"), [mark]);
    }
}
