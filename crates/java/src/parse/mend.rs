//! Rewrites a file as the bare tokens that the grammar needs. Comments and indentation go, and each literal becomes a
//! placeholder. That halves the parser's work, and removes most of the valid Java that it would reject.

use std::borrow::Cow;

use super::{literal, pattern_lists};
use crate::lexer::{Token, TokenKind};
use crate::positions::{Positions, Shifts, line_starts};
use crate::syntax::Literal;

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
    let (mut at, mut end_of_patterns) = (0, None);
    while let Some(token) = Token::at(&source, at) {
        if end_of_patterns.take_if(|end| *end == at).is_some() {
            mended.insert(")", at);
        }
        at = mended.take(token, &source);
        if token.text == "case"
            && let Some(end) = pattern_lists::end_of_list(&source, at)
        {
            mended.insert(&format!(" {}(", pattern_lists::WRAPPER), at);
            end_of_patterns = Some(end);
        }
        mended.positions.mending.push(mended.text.len(), at);
    }
    mended.positions.mended_length = mended.text.len() as u32;
    mended
}

impl Mended {
    /// Copies or replaces `token`, and says where in `source` to go on.
    fn take(&mut self, token: Token, source: &str) -> usize {
        match token.kind {
            TokenKind::Space if !is_blank(token) => self.text.push(' '),
            TokenKind::Space | TokenKind::Comment => return self.blank(token, source),
            TokenKind::Number => self.placeholder("0", literal::number(token.text)),
            TokenKind::Quoted => {
                self.note_if_unclosed(token);
                // One token to the grammar, where a string is three.
                self.placeholder("'x'", literal::quoted(token));
            }
            TokenKind::Word if token.text.is_ascii() => self.text.push_str(token.text),
            TokenKind::Word => self.text.extend(token.text.chars().map(in_name)),
            TokenKind::Symbol => self.text.push_str(token.text),
        }
        self.tokens += if token.kind == TokenKind::Symbol { token.text.len() } else { 1 };
        token.end()
    }

    /// Adds text that the source does not have at `at`.
    fn insert(&mut self, text: &str, at: usize) {
        self.text.push_str(text);
        self.positions.mending.push(self.text.len(), at);
    }

    /// A run of space and comments becomes one character.
    fn blank(&mut self, first: Token, source: &str) -> usize {
        let mut last = first;
        while matches!(source.as_bytes().get(last.end()), Some(0..=b' ' | b'/'))
            && let Some(next) = Token::at(source, last.end()).filter(|&next| is_blank(next))
        {
            last = next;
        }
        self.note_if_unclosed(last);
        if &source[first.start..last.end()] == " " {
            self.text.push(' ');
        } else {
            self.positions.breaks.push(self.text.len() as u32);
            self.text.push('\n');
        }
        last.end()
    }

    fn note_if_unclosed(&mut self, token: Token) {
        if !token.is_closed {
            self.unclosed.get_or_insert(self.text.len() as u32);
        }
    }

    fn placeholder(&mut self, text: &str, literal: Literal) {
        self.literals.push((self.text.len() as u32, literal));
        self.text.push_str(text);
    }
}

/// A comment, or what Java takes for space.
fn is_blank(token: Token) -> bool {
    !token.is_code() && token.text.as_bytes()[0].is_ascii()
}

/// A character that the grammar takes in a name.
fn in_name(character: char) -> char {
    let is_taken = character.is_ascii() || character.is_alphabetic() || matches!(character, '\u{300}'..='\u{36f}');
    if is_taken { character } else { '_' }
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
