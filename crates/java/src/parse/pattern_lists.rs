//! Several patterns in one `case`, which the grammar lacks. They are wrapped as the components of a record pattern.

use crate::lexer::{Token, TokenKind};

/// The name of that record, which no program gives to its own.
pub const WRAPPER: &str = "$patterns$";

/// Where the label that starts at `from` ends, if it lists several patterns.
pub fn end_of_list(source: &str, from: usize) -> Option<usize> {
    let all = std::iter::successors(Token::at(source, from), |token| Token::at(source, token.end()));
    let (mut last, mut depth) = (None::<Token>, 0_u32);
    // Such patterns declare no variable, so each ends with `_` or with its record's `)`. No constant does.
    let (mut has_record, mut is_list) = (false, false);
    for token in all.filter(|token| token.is_code()) {
        let follows_pattern = depth == 0 && last.is_some_and(|it| it.text == "_" || has_record && it.text == ")");
        match token.text {
            "->" | ":" | "when" if follows_pattern => return last.filter(|_| is_list).map(Token::end),
            "->" | ":" | ";" | "{" | "}" | "case" => return None,
            "," => is_list |= follows_pattern,
            "(" => {
                has_record |= last.is_some_and(|it| it.kind == TokenKind::Word || it.text.ends_with('>'));
                depth += 1;
            }
            ")" => depth = depth.checked_sub(1)?,
            _ => {}
        }
        last = Some(token);
    }
    None
}
