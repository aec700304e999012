//! Takes off what a terminal, a JSON log, a web page or syslog put on a trace.

use std::sync::LazyLock;

use regex::{Captures, Regex};

pub(super) fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// The text with plain line ends and spaces, and with no escapes or colour codes.
pub fn unwrap(text: &str) -> String {
    // Backslashes are escapes only where one stands beside a frame. Elsewhere they are a Windows path's.
    static ESCAPED_FRAME: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\\(?:[nt]|u000[9aA])[ \t]*at |(?:[0-9]|Source)\)\\+[rn]"));
    static BACKSLASH: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\\+(u[0-9a-fA-F]{4}|[nrt"/])"#));
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"&(?:amp;)*(lt|gt|quot|apos|nbsp|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});|<br ?/?>|#01[125]")
    });
    static COLOUR: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:\x1b|␛|\^\[|#033)\[[0-9;]*[A-Za-z]"));

    let text = if ESCAPED_FRAME.is_match(text) { BACKSLASH.replace_all(text, backslash) } else { text.into() };
    let text = MARKUP.replace_all(&text, markup);
    let text = COLOUR.replace_all(&text, "").replace("\r\n", "\n");
    let plain = |character: char| match character {
        '\r' | '\n' | '\u{2028}' => Some('\n'),
        '\u{200b}' | '\u{feff}' => None,
        '\t' => Some('\t'),
        _ if character.is_whitespace() => Some(' '),
        _ => Some(character),
    };
    text.chars().filter_map(plain).collect()
}

fn backslash(found: &Captures) -> String {
    match &found[1] {
        "n" => "\n".into(),
        "r" => "\r".into(),
        "t" => "\t".into(),
        other => other.strip_prefix('u').map_or_else(|| other.into(), |code| character(code, 16)),
    }
}

fn markup(found: &Captures) -> String {
    match found.get(1).map(|name| name.as_str()) {
        None => found[0].strip_prefix('#').map_or_else(|| "\n".into(), |code| character(code, 8)),
        Some("lt") => "<".into(),
        Some("gt") => ">".into(),
        Some("quot") => "\"".into(),
        Some("apos") => "'".into(),
        Some("nbsp") => " ".into(),
        Some(code) => match code[1..].strip_prefix(['x', 'X']) {
            Some(hex) => character(hex, 16),
            None => character(&code[1..], 10),
        },
    }
}

fn character(code: &str, radix: u32) -> String {
    u32::from_str_radix(code, radix).ok().and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER).into()
}
