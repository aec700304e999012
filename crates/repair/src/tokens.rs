//! Java text without its spacing and comments, for telling whether two edits print alike.

/// Words, literals and runs of operator characters. Text that differs only in spacing may still give
/// different tokens, as `a=-b` and `a = -b` do; text that means something else never gives the same.
pub fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let is_operator = |c: char| "+-<>=&|!".contains(c);
    std::iter::from_fn(move || {
        loop {
            text = text.trim_start();
            let first = text.chars().next()?;
            let through =
                |start: usize, end: &str| text[start..].find(end).map_or(text.len(), |at| start + at + end.len());
            let is_comment = text.starts_with("//") || text.starts_with("/*");
            let length = match first {
                '/' if text.starts_with("//") => text.find(['\n', '\r']).unwrap_or(text.len()),
                '/' if text.starts_with("/*") => through(2, "*/"),
                '"' if text.starts_with("\"\"\"") => literal_length(text, "\"\"\""),
                '"' => literal_length(text, "\""),
                '\'' => literal_length(text, "'"),
                _ if is_word(first) => text.find(|c| !is_word(c)).unwrap_or(text.len()),
                _ if is_operator(first) => text.find(|c| !is_operator(c)).unwrap_or(text.len()),
                _ => first.len_utf8(),
            };
            let token;
            (token, text) = text.split_at(length);
            if !is_comment {
                return Some(token);
            }
        }
    })
}

fn literal_length(text: &str, quote: &str) -> usize {
    let mut chars = text.char_indices().skip(quote.len());
    while let Some((at, c)) = chars.next() {
        if c == '\\' {
            chars.next();
        } else if text[at..].starts_with(quote) {
            return at + quote.len();
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::tokens;

    #[test]
    fn spacing_and_comments_count_only_inside_literals() {
        assert!(tokens("f( a /* ' */, 'x' ) ; // \"").eq(tokens("f(a,'x');")));
        for (a, b) in
            [("\"a b\"", "\"a  b\""), ("\"\\\" // a\"", "\"\\\" // b\""), ("a + ++b", "a++ + b"), ("int a", "inta")]
        {
            assert!(tokens(a).ne(tokens(b)), "{a}");
        }
    }
}
