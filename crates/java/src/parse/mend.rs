//! Rewrites a file as the bare tokens that the grammar needs. Comments and indentation go, and each literal becomes a
//! placeholder. That halves the parser's work, and removes most of the valid Java that it would reject.

use std::borrow::Cow;

use super::literal;
use super::positions::{Positions, Shifts, line_starts};
use crate::syntax::{Literal, LiteralSort};

pub struct Mended {
    pub text: String,
    pub positions: Positions,
    /// What each placeholder stands for, by its offset.
    pub literals: Vec<(u32, Literal)>,
    pub tokens: usize,
    /// The offset of the first comment or literal that never closes.
    pub unclosed: Option<u32>,
}

pub fn mend(original: &str) -> Mended {
    let (source, unescaping) = unescape(original);
    let positions = Positions { unescaping, line_starts: line_starts(original), ..Positions::default() };
    let text = String::with_capacity(source.len() / 2);
    let mut mended = Mended { text, positions, literals: Vec::new(), tokens: 0, unclosed: None };
    let mut at = 0;
    while at < source.len() {
        at += mended.take(&source[at..]);
        mended.positions.mending.push(mended.text.len(), at);
    }
    mended.positions.mended_length = mended.text.len() as u32;
    mended
}

impl Mended {
    /// Copies or replaces the start of `rest`, and says how many bytes that was.
    fn take(&mut self, rest: &str) -> usize {
        let bytes = rest.as_bytes();
        match bytes {
            [b'/', b'/' | b'*', ..] | [0..=b' ', ..] => self.space(rest),
            [b'"', b'"', b'"', ..] => self.quoted(rest, "\"\"\"", LiteralSort::String),
            [b'"', ..] => self.quoted(rest, "\"", LiteralSort::String),
            [b'\'', ..] => self.quoted(rest, "'", LiteralSort::Char),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
                let (length, number) = literal::number(rest);
                self.placeholder("0", number);
                length
            }
            [128..=255, ..] => self.beyond_ascii(rest),
            _ => {
                let length = bytes.iter().position(|&byte| !is_word(byte)).unwrap_or(bytes.len()).max(1);
                self.text.push_str(&rest[..length]);
                self.tokens += 1;
                length
            }
        }
    }

    fn space(&mut self, rest: &str) -> usize {
        let bytes = rest.as_bytes();
        let mut length = 0;
        loop {
            length += match &bytes[length..] {
                [0..=b' ', ..] => 1,
                [b'/', b'/', tail @ ..] => {
                    2 + tail.iter().position(|b| matches!(b, b'\n' | b'\r')).unwrap_or(tail.len())
                }
                [b'/', b'*', tail @ ..] => match comment_length(&rest[length + 2..]) {
                    Some(inner) => 2 + inner,
                    None => {
                        self.unclosed.get_or_insert(self.text.len() as u32);
                        2 + tail.len()
                    }
                },
                _ => break,
            };
        }
        if length == 1 && bytes[0] == b' ' {
            self.text.push(' ');
        } else {
            self.positions.breaks.push(self.text.len() as u32);
            self.text.push('\n');
        }
        length
    }

    fn quoted(&mut self, rest: &str, quote: &str, sort: LiteralSort) -> usize {
        let bytes = rest.as_bytes();
        let is_block = quote.len() > 1;
        let mut end = quote.len();
        while end < bytes.len() && !bytes[end..].starts_with(quote.as_bytes()) {
            match bytes[end] {
                b'\n' | b'\r' if !is_block => break,
                b'\\' if matches!(bytes.get(end + 1), Some(b'\\' | b'"' | b'\'')) => end += 2,
                _ => end += 1,
            }
        }
        let is_closed = bytes[end..].starts_with(quote.as_bytes());
        if !is_closed {
            self.unclosed.get_or_insert(self.text.len() as u32);
        }
        // One token to the grammar, where a string is three.
        self.placeholder("'x'", literal::text(&bytes[quote.len()..end], sort, is_block));
        if is_closed { end + quote.len() } else { end }
    }

    fn placeholder(&mut self, text: &str, literal: Literal) {
        self.literals.push((self.text.len() as u32, literal));
        self.text.push_str(text);
        self.tokens += 1;
    }

    /// Outside comments and literals, such a character is part of a name or is stray.
    fn beyond_ascii(&mut self, rest: &str) -> usize {
        let Some(character) = rest.chars().next() else { return rest.len() };
        self.text.push(match character {
            '\u{feff}' => ' ',
            '\u{300}'..='\u{36f}' => character,
            _ if character.is_whitespace() => ' ',
            _ if character.is_alphabetic() => character,
            _ => '_',
        });
        // The rest of the name, whose digits are no number.
        let tail = &rest[character.len_utf8()..];
        let word = tail.bytes().take_while(|&byte| is_word(byte) && !self.text.ends_with(' ')).count();
        self.text.push_str(&tail[..word]);
        character.len_utf8() + word
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

/// The length of a block comment's text with its `*/`. Slashes are rarer in comments than stars.
fn comment_length(text: &str) -> Option<usize> {
    text.match_indices('/').find(|&(at, _)| at > 0 && text.as_bytes()[at - 1] == b'*').map(|(at, _)| at + 1)
}

/// Translates Unicode escapes, which Java does before anything else.
fn unescape(text: &str) -> (Cow<'_, str>, Shifts) {
    let mut shifts = Shifts::default();
    let mut translated = String::new();
    let (mut copied, mut next) = (0, 0);
    while let Some(found) = text[next..].find('\\') {
        let at = next + found;
        let tail = &text[at + 1..];
        next = at + 1 + usize::from(tail.starts_with('\\'));
        let digits = tail.trim_start_matches('u');
        let Some(code) = digits.get(..4).and_then(|hex| u32::from_str_radix(hex, 16).ok()) else { continue };
        if digits.len() == tail.len() {
            continue;
        }
        translated.push_str(&text[copied..at]);
        // A surrogate is no `char`; a private-use one keeps distinct values distinct.
        translated.extend(char::from_u32(code).or(char::from_u32(code + 0xf_0000)));
        copied = text.len() - digits.len() + 4;
        next = copied;
        shifts.push(translated.len(), copied);
    }
    if copied == 0 {
        return (Cow::Borrowed(text), shifts);
    }
    translated.push_str(&text[copied..]);
    (Cow::Owned(translated), shifts)
}
