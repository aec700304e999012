//! Finds which exception a run of frames belongs to. Loggers, prose and messages name classes too.

use std::sync::LazyLock;

use regex::Regex;

use super::unwrap::pattern;

/// How far above its frames an exception's name may stand.
const MESSAGE_LINES: usize = 500;
const ENDINGS: [&str; 5] = ["Exception", "Error", "Throwable", "Failure", "Fault"];

static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\p{L}_$][\w$]*(?:\.[\p{L}_$][\w$]*)*"));

#[derive(Clone, Copy)]
pub struct ExceptionHeader<'a> {
    pub class: &'a str,
    /// From the name to the end of the text.
    pub message: &'a str,
    /// The JVM's own words stand before it.
    is_announced: bool,
    opens_line: bool,
}

impl ExceptionHeader<'_> {
    fn is_named_like_one(&self) -> bool {
        ENDINGS.iter().any(|ending| self.class.ends_with(ending))
    }

    /// Whether it is more than a logger's name on a line that fell among the frames.
    pub fn is_sure(&self) -> bool {
        self.is_announced || self.opens_line || self.is_named_like_one()
    }
}

/// The exception that `text` names last, for the frames that follow it.
pub fn before_frames(text: &str) -> Option<ExceptionHeader<'_>> {
    let mut best: Option<ExceptionHeader> = None;
    let (mut end, mut in_paragraph) = (text.len(), true);
    for line in text.rsplit('\n').take(MESSAGE_LINES) {
        let start = end - line.len();
        end = start.saturating_sub(1);
        in_paragraph &= best.is_none() || line.contains(char::is_alphanumeric) && !line.starts_with("```");
        let Some(earlier) = on_line(&text[start..], line.len()) else { continue };
        // A later line may be part of this one's message. Ant, though, prints the message above the trace as well.
        let holds = |later: ExceptionHeader| {
            let is_surer = earlier.is_announced || earlier.is_sure() && !later.is_sure();
            let opens_message = earlier.opens_line && earlier.is_named_like_one() && earlier.message.starts_with(':');
            !later.is_announced && (is_surer || opens_message) && !later.message.contains(earlier.class)
        };
        if best.is_none_or(|later| in_paragraph && holds(later)) {
            best = Some(earlier);
        }
    }
    best
}

/// The exception that `text` opens with, after a marker such as `Caused by:`. Gradle puts it on the next line.
pub fn after_marker(text: &str) -> Option<ExceptionHeader<'_>> {
    let (line, next) = text.split_once('\n').unwrap_or((text, ""));
    if !line.contains(char::is_alphabetic) {
        return on_line(next, next.find('\n').unwrap_or(next.len()));
    }
    names(text, line.len()).next().filter(|header| header.opens_line && is_class(header.class))
}

/// The likeliest header on the line that is the first `length` bytes of `text`.
fn on_line(text: &str, length: usize) -> Option<ExceptionHeader<'_>> {
    let is_possible = |header: &ExceptionHeader| {
        header.is_announced
            || is_class(header.class)
                && (header.class.contains('.') || header.is_named_like_one() && !ENDINGS.contains(&header.class))
    };
    let rank = |header: &ExceptionHeader| (!header.is_announced, !header.opens_line, !header.is_named_like_one());
    names(text, length).filter(is_possible).min_by_key(rank)
}

/// The names on a line that a colon or the line's end follows.
fn names(text: &str, length: usize) -> impl Iterator<Item = ExceptionHeader<'_>> {
    let line = text[..length].trim_end();
    let first_word = line.find(char::is_alphanumeric);
    let thread = line.find("Exception in thread \"");
    let after_thread = thread.and_then(|start| Some(start + line[start..].find("\" ")? + 2));
    NAME.find_iter(line).filter_map(move |name| {
        let rest = &line[name.end()..];
        // `Cart.java:12` and a logger's `shop.Cart:12` are places.
        let is_place = rest.get(1..).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        (rest.is_empty() || rest.starts_with(':') && !is_place).then(|| ExceptionHeader {
            class: name.as_str(),
            message: &text[name.end()..],
            is_announced: after_thread == Some(name.start()),
            opens_line: first_word == Some(name.start()),
        })
    })
}

fn is_class(name: &str) -> bool {
    name.rsplit('.').next().is_some_and(|simple| !simple.starts_with(char::is_lowercase))
}
