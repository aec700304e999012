//! The type and value of a literal, which is all that any feature asks of it.

use crate::name::mix;
use crate::syntax::{Literal, LiteralSort};

/// The number that `text` starts with, and its length.
pub fn number(text: &str) -> (usize, Literal) {
    let bytes = text.as_bytes();
    let is_hex = matches!(bytes, [b'0', b'x' | b'X', ..]);
    let exponent = if is_hex { b'p' } else { b'e' };
    let continues = |at: usize| match bytes[at] {
        b'+' | b'-' => bytes[at - 1].to_ascii_lowercase() == exponent,
        byte => byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'.',
    };
    let length = (1..bytes.len()).find(|&at| !continues(at)).unwrap_or(bytes.len());
    let mut spelled = text[..length].to_ascii_lowercase();
    spelled.retain(|character| character != '_');

    let is_floating = if is_hex { spelled.contains('p') } else { spelled.contains(['.', 'e', 'f', 'd']) };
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
    (length, Literal { value: if is_zero { 0 } else { hash }, sort, is_zero_or_one: is_zero || value == Some(1.0) })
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
pub fn text(content: &[u8], sort: LiteralSort, is_block: bool) -> Literal {
    let value = hash(content.iter().copied().filter(|byte| !(is_block && byte.is_ascii_whitespace())));
    Literal { value, sort, is_zero_or_one: false }
}

fn hash(bytes: impl Iterator<Item = u8>) -> u32 {
    bytes.fold(0, |hash, byte| mix(hash, byte.into())) as u32
}
