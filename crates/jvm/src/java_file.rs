//! A source file's bytes as text, and back.

use std::borrow::Cow;

use eapr_base::{Error, Result};
use encoding_rs::{EncoderResult, Encoding, UTF_8, mem};
use serde::{Deserialize, Serialize};

pub struct JavaFile {
    /// Relative to the project's folder.
    pub path: String,
    pub bytes: Vec<u8>,
    pub text: String,
    pub is_test: bool,
    pub(crate) charset: Charset,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChangedFile {
    /// Relative to the project's folder.
    pub path: String,
    pub text: String,
}

/// `None` is ISO-8859-1, in which every byte is a letter. The web's standard takes that name for windows-1252.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Charset(Option<&'static Encoding>);

impl Charset {
    pub const USUAL: Self = Self(Some(UTF_8));

    /// By any of Java's names for it.
    pub fn named(name: Option<&str>) -> Result<Self> {
        let Some(name) = name else { return Ok(Self::USUAL) };
        let bare = name.to_lowercase().replace(['-', '_'], "");
        if ["iso88591", "88591", "latin1"].contains(&&*bare) {
            return Ok(Self(None));
        }
        let spellings = [
            name.to_owned(),
            name.replace('_', "-"),
            bare.replace("ms", "cp"),
            bare.replace("ms936", "gbk").replace("cp932", "sjis"),
        ];
        let known = spellings.iter().find_map(|spelling| Encoding::for_label(spelling.as_bytes()));
        known.filter(|known| known.output_encoding() == *known).map(|known| Self(Some(known))).ok_or_else(|| {
            Error::new(format!("eapr cannot read source in the encoding `{name}`"))
                .help("name one such as UTF-8, ISO-8859-1, windows-1252, Shift_JIS or GBK with --encoding")
        })
    }

    /// Bytes that are not of this charset are read as ISO-8859-1, which keeps every one of them.
    pub fn decode(self, bytes: &[u8]) -> (Cow<'_, str>, Self) {
        match self.0.map(|encoding| encoding.decode(bytes)) {
            Some((text, _, false)) => (text, self),
            _ => (mem::decode_latin1(bytes), Self(None)),
        }
    }

    /// A letter that it lacks becomes an escape, which Java reads anywhere.
    pub fn encode(self, text: &str) -> Vec<u8> {
        let mut bytes = Vec::new();
        for letter in text.chars() {
            let (mut room, mut own) = ([0; 16], [0; 4]);
            let written = self.0.map(|it| {
                it.new_encoder().encode_from_utf8_without_replacement(letter.encode_utf8(&mut own), &mut room, true)
            });
            match (written, u8::try_from(letter)) {
                (Some((EncoderResult::InputEmpty, _, length)), _) => bytes.extend(&room[..length]),
                (None, Ok(byte)) => bytes.push(byte),
                _ => bytes.extend(
                    letter.encode_utf16(&mut [0; 2]).iter().flat_map(|unit| format!("\\u{unit:04x}").into_bytes()),
                ),
            }
        }
        bytes
    }
}

impl JavaFile {
    pub fn new(path: &str, bytes: Vec<u8>, is_test: bool) -> Self {
        Self::in_charset(path, bytes, is_test, Charset::USUAL)
    }

    pub(crate) fn in_charset(path: &str, bytes: Vec<u8>, is_test: bool, declared: Charset) -> Self {
        let (text, charset) = declared.decode(&bytes);
        Self { path: path.to_owned(), text: text.into_owned(), bytes, is_test, charset }
    }

    /// The text of another version of this file.
    pub fn decode(&self, bytes: &[u8]) -> String {
        self.charset.decode(bytes).0.into_owned()
    }
}

#[test]
fn any_bytes_come_back_and_a_foreign_letter_is_escaped() {
    for (name, bytes, text) in [
        (None, &b"caf\xe9"[..], "café"),
        (Some("ISO8859_1"), b"\x80", "\u{80}"),
        (Some("Cp1252"), b"\x80", "€"),
        (Some("MS932"), b"\x95\x5c", "表"),
    ] {
        let (read, charset) = Charset::named(name).unwrap().decode(bytes);
        assert_eq!((&*read, &charset.encode(&read)[..]), (text, bytes));
    }
    assert_eq!(Charset(None).encode("é€"), b"\xe9\\u20ac");
    assert!(Charset::named(Some("EBCDIC")).is_err());
}
