//! Java text without its spacing and comments, for telling whether two edits print alike.

use eapr_java::lexer::{self, Token};

const JOINING: [char; 8] = ['+', '-', '<', '>', '=', '&', '|', '!'];

/// The lexer's tokens, with operators that touch taken as one, so `a=-b` differs from `a = -b`. This decides which
/// candidates are skipped, so the search's version must rise if it changes.
pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let touch = |a: &Token, b: &Token| a.end() == b.start && a.text.ends_with(JOINING) && b.text.starts_with(JOINING);
    let all = lexer::tokens(text);
    all.chunk_by(touch).map(|run| &text[run[0].start..run[run.len() - 1].end()]).collect::<Vec<_>>().into_iter()
}

#[cfg(test)]
mod tests {
    use super::tokens;

    #[test]
    fn spacing_and_comments_count_only_inside_literals() {
        assert!(tokens("f( a /* ' */, 'x' ) ; // \"").eq(tokens("f(a,'x');")));
        for (a, b) in [
            ("\"a b\"", "\"a  b\""),
            ("\"\\\" // a\"", "\"\\\" // b\""),
            ("a + ++b", "a++ + b"),
            ("int a", "inta"),
            ("a=-b", "a= -b"),
        ] {
            assert!(tokens(a).ne(tokens(b)), "{a}");
        }
    }
}
