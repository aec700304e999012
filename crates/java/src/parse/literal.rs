//! The type and value of a literal, which is all that any feature asks of it.

use crate::lexer::{Token, quote};
use crate::name::mix;
use crate::syntax::{Literal, LiteralSort};

pub fn number(text: &str) -> Literal {
    let mut spelled = text.to_ascii_lowercase();
    spelled.retain(|character| character != '_');

    let is_floating =
        if spelled.starts_with("0x") { spelled.contains('p') } else { spelled.contains(['.', 'e', 'f', 'd']) };
    let (sort, digits) = match (is_floating, spelled.split_at(spelled.len() - 1)) {
        (true, (digits, "f")) => (LiteralSort::Float, digits),
        (true, (digits, "d")) => (LiteralSort::Double, digits),
        (true, _) => (LiteralSort::Double, spelled.as_str()),
        (false, (digits, "l")) => (LiteralSort::Long, digits),
        (false, _) => (LiteralSort::Int, spelled.as_str()),
    };
    let value = if is_floating { digits.parse().ok() } else { integer(digits).map(|value| value as f64) };
    let hash = value.map_or_else(|| hash(digits.bytes()), |value: f64| mix(0, value.to_bits()) as u32);
    let is_zero = value == Some(0.0);
    // Zero has the hash 0, so that negating it changes nothing.
    Literal { value: if is_zero { 0 } else { hash }, sort, is_zero_or_one: is_zero || value == Some(1.0) }
}

fn integer(digits: &str) -> Option<u64> {
    match digits.as_bytes() {
        [b'0', b'x', ..] => u64::from_str_radix(&digits[2..], 16).ok(),
        [b'0', b'b', ..] => u64::from_str_radix(&digits[2..], 2).ok(),
        [b'0', ..] => u64::from_str_radix(digits, 8).ok(),
        _ => digits.parse().ok(),
    }
}

/// A string or character. A text block's indentation and line ends are no part of its value.
pub fn quoted(token: Token) -> Literal {
    let marks = quote(token.text).len();
    let content = &token.text.as_bytes()[marks..token.text.len() - if token.is_closed { marks } else { 0 }];
    let sort = if token.text.starts_with('"') { LiteralSort::String } else { LiteralSort::Char };
    let value = hash(content.iter().copied().filter(|byte| !(marks > 1 && byte.is_ascii_whitespace())));
    Literal { value, sort, is_zero_or_one: false }
}

fn hash(bytes: impl Iterator<Item = u8>) -> u32 {
    bytes.fold(0, |hash, byte| mix(hash, byte.into())) as u32
}
