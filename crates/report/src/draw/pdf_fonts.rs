//! A PDF's fonts. It embeds the letters of DejaVu Sans that it uses, and reads no font of the system, so its bytes are
//! the same everywhere. For Chinese, Japanese and Korean it names standard fonts, which the reader supplies.

use std::collections::BTreeMap;
use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use pdf_writer::types::{CidFontType, FontFlags, SystemInfo, UnicodeCmap};
use pdf_writer::{Content, Filter, Finish, Name, Pdf, Rect, Ref, Str};
use subsetter::GlyphRemapper;

use super::text::{self, Text};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Font {
    DejaVu { bold: bool },
    Chinese,
    Korean,
}

/// For each font in use, its letters in the order of their first use.
#[derive(Default)]
pub struct Fonts(BTreeMap<Font, Vec<char>>);

impl Fonts {
    pub fn show(&mut self, content: &mut Content, text: &Text) {
        let letters: Vec<_> = text.content.chars().map(|letter| (Font::of(letter, text.bold), letter)).collect();
        for run in letters.chunk_by(|a, b| a.0 == b.0) {
            let font = run[0].0;
            let used = self.0.entry(font).or_default();
            let mut code = |letter: char| match (font, used.iter().position(|&other| other == letter)) {
                (Font::Chinese | Font::Korean, _) => letter as u16,
                (_, Some(place)) => place as u16 + 1,
                (_, None) => {
                    used.push(letter);
                    used.len() as u16
                }
            };
            let codes: Vec<u8> = run.iter().flat_map(|&(_, letter)| code(letter).to_be_bytes()).collect();
            content.set_font(font.names().0, text.size as f32).show(Str(&codes));
        }
    }

    /// Writes the fonts, and gives the name and the object of each.
    pub fn write(self, pdf: &mut Pdf, next: &mut Ref) -> Vec<(Name<'static>, Ref)> {
        self.0.into_iter().map(|(font, letters)| (font.names().0, font.write(&letters, pdf, next))).collect()
    }
}

impl Font {
    fn of(letter: char, bold: bool) -> Self {
        match letter {
            '\u{ac00}'..='\u{d7a3}' => Self::Korean,
            '\u{2e80}'..='\u{9fff}' | '\u{ff00}'..='\u{ffef}' => Self::Chinese,
            _ => Self::DejaVu { bold },
        }
    }

    /// Its name, its encoding and its collection of characters.
    fn names(self) -> (Name<'static>, Name<'static>, Str<'static>) {
        match self {
            Self::DejaVu { bold: false } => (Name(b"EAPRAA+DejaVuSans"), Name(b"Identity-H"), Str(b"Identity")),
            Self::DejaVu { bold: true } => (Name(b"EAPRAB+DejaVuSans-Bold"), Name(b"Identity-H"), Str(b"Identity")),
            Self::Chinese => (Name(b"STSong-Light"), Name(b"UniGB-UCS2-H"), Str(b"GB1")),
            Self::Korean => (Name(b"HYGoThic-Medium"), Name(b"UniKS-UCS2-H"), Str(b"Korea1")),
        }
    }

    fn write(self, letters: &[char], pdf: &mut Pdf, next: &mut Ref) -> Ref {
        let (name, encoding, ordering) = self.names();
        let info = SystemInfo { registry: Str(b"Adobe"), ordering, supplement: 0 };
        let [id, glyphs, metrics] = std::array::from_fn(|_| next.bump());
        let mut parts = pdf_writer::Chunk::new();
        let mut descriptor = parts.font_descriptor(metrics);
        descriptor.name(name).flags(FontFlags::SYMBOLIC).bbox(Rect::new(-1070.0, -463.0, 1976.0, 1233.0));
        descriptor.italic_angle(0.0).ascent(760.0).descent(-240.0).cap_height(729.0).stem_v(80.0);
        let Self::DejaVu { bold } = self else {
            pdf.type0_font(id).base_font(name).encoding_predefined(encoding).descendant_font(glyphs);
            pdf.cid_font(glyphs).subtype(CidFontType::Type0).base_font(name).system_info(info).font_descriptor(metrics);
            descriptor.finish();
            pdf.extend(&parts);
            return id;
        };
        let [file, to_glyph, to_unicode] = std::array::from_fn(|_| next.bump());
        descriptor.font_file2(file);
        descriptor.finish();
        pdf.extend(&parts);
        pdf.type0_font(id).base_font(name).encoding_predefined(encoding).descendant_font(glyphs).to_unicode(to_unicode);
        let mut font = pdf.cid_font(glyphs);
        font.subtype(CidFontType::Type2).base_font(name).system_info(info).font_descriptor(metrics);
        let widths = letters.iter().map(|&letter| (1000.0 * text::advance(letter, bold)) as f32);
        font.cid_to_gid_map_stream(to_glyph).widths().consecutive(1, widths);
        font.finish();

        // A letter that the font lacks is drawn as a box, and can still be copied and found.
        let (face, mut kept) = (text::face(bold), GlyphRemapper::new());
        let glyph = |&letter: &char| kept.remap(face.glyph_index(letter).unwrap_or_default().0);
        let table: Vec<u8> = [0].into_iter().chain(letters.iter().map(glyph)).flat_map(u16::to_be_bytes).collect();
        pdf.stream(to_glyph, &table);
        let subset = subsetter::subset(face.raw_face().data, 0, &kept).expect("the embedded font is sound");
        pdf.stream(file, &deflate(&subset)).filter(Filter::FlateDecode).pair(Name(b"Length1"), subset.len() as i32);
        let mut unicode = UnicodeCmap::new(Name(b"Letters"), info);
        letters.iter().zip(1u16..).for_each(|(&letter, code)| unicode.pair(code, letter));
        pdf.cmap(to_unicode, &unicode.finish());
        id
    }
}

pub fn deflate(bytes: &[u8]) -> Vec<u8> {
    let mut packed = ZlibEncoder::new(Vec::new(), Compression::default());
    packed.write_all(bytes).and_then(|()| packed.finish()).expect("memory takes any bytes")
}
