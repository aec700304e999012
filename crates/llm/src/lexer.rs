//! Tokens of Java and JML, for text that may not parse: replies and specifications.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let comments = r"//[^\r\n]*|/\*(?s:.*?)\*/";
    let literals = r#""""(?s:\\.|.)*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'|\.?[0-9](?:[eE][-+]|[\w.])*"#;
    let operators = r"<=!=>|<==>|==>|<==|>>>=?|<<=?|>>=?|&&|\|\||->|::|\+\+|--|\.\.\.|[-+*/%&|^<>=!]=";
    Regex::new(&format!(r"{comments}|{literals}|\\?[\w$]+|{operators}|\S")).expect("the pattern is valid")
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn end(self) -> usize {
        self.start + self.text.len()
    }

    pub fn is_name(self) -> bool {
        self.text.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '$')
    }
}

/// Without comments.
pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let all = TOKEN.find_iter(text).map(|found| Token { text: found.as_str(), start: found.start() });
    all.filter(|token| !token.text.starts_with("//") && !token.text.starts_with("/*")).collect()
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
    fn a_line_ends_in_any_of_three_ways() {
        assert_eq!(line_spans("a\r\nb\rc\n\nd"), [0..1, 3..4, 5..6, 7..7, 8..9]);
    }
}
