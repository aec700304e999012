//! Labels, and their width in DejaVu Sans, which is as wide as any font that may stand in for it.

use std::sync::LazyLock;

use ttf_parser::Face;

use super::colour::{Colour, INK, MUTED};

#[derive(Clone)]
pub struct Text {
    pub(super) content: String,
    pub(super) size: u32,
    pub(super) anchor: TextAnchor,
    pub(super) colour: Colour,
    pub(super) bold: bool,
    pub(super) degrees: i32,
}

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum TextAnchor {
    Start,
    Middle,
    End,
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

    pub fn width(&self) -> f64 {
        self.content.chars().map(|letter| advance(letter, self.bold)).sum::<f64>() * f64::from(self.size)
    }

    /// Where it starts, to the right of its position.
    pub(super) fn left(&self) -> f64 {
        -0.5 * f64::from(self.anchor as u8) * self.width()
    }

    /// How far its letters stand below its position.
    pub(super) fn baseline(&self) -> f64 {
        (0.35 * f64::from(self.size)).round()
    }

    pub fn widest<'a>(texts: impl IntoIterator<Item = &'a Self>) -> f64 {
        texts.into_iter().map(Self::width).fold(0.0, f64::max)
    }
}

pub(super) fn face(bold: bool) -> &'static Face<'static> {
    static FACES: LazyLock<[Face; 2]> = LazyLock::new(|| {
        [dejavu::sans::regular(), dejavu::sans::bold()].map(|font| Face::parse(font, 0).expect("the font is sound"))
    });
    &FACES[usize::from(bold)]
}

/// A letter's width in ems. One that the font lacks is taken to be square.
pub(super) fn advance(letter: char, bold: bool) -> f64 {
    let face = face(bold);
    let units = face.glyph_index(letter).and_then(|glyph| face.glyph_hor_advance(glyph));
    units.map_or(1.0, |units| f64::from(units) / f64::from(face.units_per_em()))
}
