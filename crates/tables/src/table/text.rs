//! Users' text as an id, a column's name or part of a message.

use std::borrow::Cow;

/// `text` as an id, or else what is wrong with it and the remedy.
pub fn as_id(text: &str) -> Result<Cow<'_, str>, (&'static str, &'static str)> {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        Ok(Cow::Borrowed(text))
    } else if text.contains(char::REPLACEMENT_CHARACTER) {
        Err(("has bytes that are not UTF-8", "save the file as UTF-8 (in Excel, \"CSV UTF-8\") or as xlsx"))
    } else if text.contains(char::is_control) {
        Err(("holds a line break, tab or other control character", "remove that character"))
    } else {
        // macOS stores an accent as a character of its own, and the two spellings must join.
        Ok(gix_utils::str::precompose(Cow::Borrowed(text)))
    }
}

/// A user's text in backticks, on one line and cut short, for a message.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 200;
    let mut shown = String::from("`");
    for character in text.chars().take(LONGEST) {
        if character.is_control() {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown + if text.chars().nth(LONGEST).is_some() { "…`" } else { "`" }
}

/// A heading without its case and punctuation: `Time (s)` is `time_s`.
pub fn snake_case(heading: &str) -> String {
    let words = heading.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").chars().map(narrow).flat_map(char::to_lowercase).collect()
}

/// The ASCII twin of a full-width character, which East Asian keyboards type.
pub fn narrow(character: char) -> char {
    match character {
        '！'..='～' => char::from_u32(character as u32 - 0xFEE0).unwrap_or(character),
        _ => character,
    }
}
