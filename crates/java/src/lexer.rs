//! The one scanner of Java text. It takes any text, since a model's reply and a specification need not parse.

use std::ops::Range;

/// Longest first. JML's four are no valid Java, so they can take nothing from it.
const OPERATORS: [&str; 29] = [
    "<=!=>", "<==>", ">>>=", "==>", "<==", ">>>", "<<=", ">>=", "...", "<<", ">>", "&&", "||", "->", "::", "++", "--",
    "-=", "+=", "*=", "/=", "%=", "&=", "|=", "^=", "<=", ">=", "!=", "==",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenKind {
    Space,
    Comment,
    /// A name or a keyword. JML's keywords and Unicode escapes begin with a backslash.
    Word,
    Number,
    /// A character, a string or a text block, with its quotes.
    Quoted,
    Symbol,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub start: usize,
    /// False for a comment or text block that runs to the end of the text, and a literal that runs to that of its line.
    pub(crate) is_closed: bool,
}

impl<'a> Token<'a> {
    /// The token that begins at `start`, unless the text ends there.
    #[inline]
    pub(crate) fn at(text: &'a str, start: usize) -> Option<Self> {
        let rest = &text[start..];
        let closed = |length| (length, true);
        let (kind, (length, is_closed)) = match rest.as_bytes() {
            [] => return None,
            [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$', ..] | [b'\\', b'a'..=b'z' | b'A'..=b'Z', ..] => {
                (TokenKind::Word, closed(word_end(rest, 1)))
            }
            [0..=b' ', ..] => (TokenKind::Space, closed(run(rest, |byte| byte <= b' '))),
            [b'/', b'/', ..] => (TokenKind::Comment, closed(run(rest, |byte| !matches!(byte, b'\n' | b'\r')))),
            [b'/', b'*', ..] => (TokenKind::Comment, block_comment(rest)),
            [b'"' | b'\'', ..] => (TokenKind::Quoted, quoted(rest)),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (TokenKind::Number, closed(number(rest.as_bytes()))),
            // Outside comments and literals, such a character is space, is part of a name or is stray.
            [128..=255, ..] => match rest.chars().next()? {
                first if first.is_whitespace() || first == '\u{feff}' => (TokenKind::Space, closed(first.len_utf8())),
                first => (TokenKind::Word, closed(word_end(rest, first.len_utf8()))),
            },
            [_, b'=' | b'<' | b'>' | b'&' | b'|' | b'+' | b'-' | b':' | b'.', ..] if !rest.starts_with(['(', ')']) => {
                let operator = OPERATORS.iter().find(|&operator| rest.starts_with(operator));
                (TokenKind::Symbol, closed(operator.map_or(1, |operator| operator.len())))
            }
            _ => (TokenKind::Symbol, closed(1)),
        };
        Some(Self { kind, text: &rest[..length], start, is_closed })
    }

    pub fn end(self) -> usize {
        self.start + self.text.len()
    }

    pub fn is_name(self) -> bool {
        self.text.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$')
    }

    pub(crate) fn is_code(self) -> bool {
        !matches!(self.kind, TokenKind::Space | TokenKind::Comment)
    }
}

/// Every token, so that together they are the text.
///
/// In prose an apostrophe opens no literal, so the mark of a literal or comment that never closes is only a symbol.
pub fn scan(text: &str) -> impl Iterator<Item = Token<'_>> {
    let at = move |start| {
        let token = Token::at(text, start)?;
        Some(if token.is_closed { token } else { Token { kind: TokenKind::Symbol, text: &token.text[..1], ..token } })
    };
    std::iter::successors(at(0), move |token| at(token.end()))
}

/// Without space and comments.
pub fn tokens(text: &str) -> Vec<Token<'_>> {
    scan(text).filter(|token| token.is_code()).collect()
}

/// The same for all code that differs only in spacing and comments.
pub fn canonical(text: &str) -> String {
    joined(&tokens(text))
}

pub fn joined(tokens: &[Token]) -> String {
    tokens.iter().map(|token| token.text).collect::<Vec<_>>().join(" ")
}

/// How a token changes the depth of brackets.
pub fn nesting(token: Token) -> i32 {
    match token.text {
        "(" | "[" | "{" => 1,
        ")" | "]" | "}" => -1,
        _ => 0,
    }
}

/// The index of the bracket that closes the one at `open`.
pub fn closing(tokens: &[Token], open: usize) -> Option<usize> {
    let mut depth = 0;
    (open..tokens.len()).find(|&at| {
        depth += nesting(tokens[at]);
        depth == 0
    })
}

/// The indexes of the tokens that no bracket encloses. An outermost opening bracket is one of them.
pub fn outermost<'t>(tokens: &'t [Token]) -> impl Iterator<Item = usize> + 't {
    let mut depth = 0;
    (0..tokens.len()).filter(move |&at| {
        let before = depth;
        depth += nesting(tokens[at]);
        before == 0
    })
}

/// The bytes of each line, without its ending.
pub fn line_spans(text: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let mut start = 0;
    for (at, ending) in text.match_indices(['\r', '\n']) {
        if ending == "\r" || !text[..at].ends_with('\r') {
            spans.push(start..at);
        }
        start = at + 1;
    }
    spans.push(start..text.len());
    spans
}

fn run(text: &str, holds: impl Fn(u8) -> bool) -> usize {
    text.bytes().position(|byte| !holds(byte)).unwrap_or(text.len())
}

fn word_end(text: &str, from: usize) -> usize {
    text[from..].find(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').map_or(text.len(), |at| from + at)
}

/// Slashes are rarer in comments than stars.
fn block_comment(text: &str) -> (usize, bool) {
    let close = text.match_indices('/').find(|&(at, _)| at > 2 && text.as_bytes()[at - 1] == b'*');
    close.map_or((text.len(), false), |(at, _)| (at + 1, true))
}

/// What opens and closes the literal that `text` starts with.
pub(crate) fn quote(text: &str) -> &[u8] {
    &text.as_bytes()[..if text.starts_with("\"\"\"") { 3 } else { 1 }]
}

fn quoted(text: &str) -> (usize, bool) {
    let (bytes, quote) = (text.as_bytes(), quote(text));
    let mut end = quote.len();
    loop {
        end += match &bytes[end..] {
            [] => return (end, false),
            [b'\n' | b'\r', ..] if quote.len() == 1 => return (end, false),
            [b'\\', b'\\' | b'"' | b'\'', ..] => 2,
            rest @ [b'"' | b'\'', ..] if rest.starts_with(quote) => return (end + quote.len(), true),
            _ => 1,
        };
    }
}

fn number(bytes: &[u8]) -> usize {
    let exponent = if matches!(bytes, [b'0', b'x' | b'X', ..]) { b'p' } else { b'e' };
    let continues = |at: usize| match bytes[at] {
        b'+' | b'-' => bytes[at - 1].to_ascii_lowercase() == exponent,
        byte => byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'.',
    };
    (1..bytes.len()).find(|&at| !continues(at)).unwrap_or(bytes.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spacing_and_comments_count_only_inside_literals() {
        assert_eq!(canonical("f( a /* ' */, '\\'' ) ; // \""), "f ( a , '\\'' ) ;");
        assert_eq!(canonical(r"\result==>-1e-3<==>!x"), r"\result ==> - 1e-3 <==> ! x");
        assert_ne!(canonical("\"a // b\""), canonical("\"a // c\""));
        assert_ne!(canonical("a + ++b"), canonical("a++ + b"));
    }

    #[test]
    fn a_mark_that_never_closes_hides_nothing() {
        assert_eq!(canonical("Here's f() {\n\"é /* Runtime"), "Here ' s f ( ) { \" é / * Runtime");
        assert_eq!(
            canonical("/*/ a */ größe>>>=0xE+.5f\"\"\"\n\"\\\"\"\"\"\"\""),
            "größe >>>= 0xE + .5f \"\"\"\n\"\\\"\"\"\" \"\""
        );
    }

    #[test]
    fn a_line_ends_in_any_of_three_ways() {
        assert_eq!(line_spans("a\r\nb\rc\n\nd"), [0..1, 3..4, 5..6, 7..7, 8..9]);
    }
}
