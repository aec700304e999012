//! Finds frames and markers by their shape, since anything may stand around them and lines may break inside them.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::StackFrame;
use super::unwrap::pattern;

pub struct TraceToken {
    pub kind: TraceTokenKind,
    pub span: Range<usize>,
    /// The width of the space directly before it.
    pub indent: usize,
}

pub enum TraceTokenKind {
    Frame(StackFrame),
    /// `... 5 more`
    Omitted(usize),
    Marker(Marker),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Marker {
    CausedBy,
    /// logback's word when it prints the root cause first.
    WrappedBy,
    Suppressed,
}

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    // A break that a mail or a narrow page made, with the next line's quotation marks.
    let fold = r"(?:[ \t]*\n[ \t>]*)?";
    let name = r"[0-9A-Za-z_$\-[^\x00-\x7f]]+";
    let loader_and_module = r"(?:[0-9A-Za-z_.@+\-]*/){0,2}?";
    let class = format!(r"(?:{name}\.{fold})*{name}(?:/(?:0x[0-9a-f]+|[0-9]+))?");
    let file = r"[^()\s:]+\.[A-Za-z]+|Native[\s>]+Method|Unknown[\s>]+Source|<generated>|SourceFile|null";
    let place = format!(r"\({fold}(?<file>{file})?(?::{fold}(?<line>-?[0-9]+))?\)");
    let method = format!(r"(?<method>{name}|<init>|<clinit>)");
    let frame =
        format!(r"(?-u:\b)at[ \t\n][ \t\n>]*{loader_and_module}(?<class>{class})\.{fold}{method} ?{fold}{place}");
    let omitted = r"(?:\.\.\.|…) ?(?<omitted>[0-9]{1,9}) (?:more|common frames omitted)";
    pattern(&format!("{frame}|{omitted}|(?<marker>Caused by|Wrapped by|Suppressed):"))
});

pub fn tokens(text: &str) -> impl Iterator<Item = TraceToken> {
    TOKEN.captures_iter(text).map(|found| {
        let span = found.get_match().range();
        let before = text[..span.start].bytes().rev();
        let indent = before.map_while(|byte| [(b' ', 1), (b'\t', 4)].iter().find(|space| space.0 == byte));
        TraceToken { kind: kind(&found), indent: indent.map(|space| space.1).sum(), span }
    })
}

fn kind(found: &Captures) -> TraceTokenKind {
    let part = |name| found.name(name).map_or("", |part| part.as_str());
    let words = |name| part(name).split([' ', '\t', '\n', '>']).filter(|word| !word.is_empty()).collect::<Vec<_>>();
    match (part("marker"), part("omitted").parse()) {
        ("Caused by", _) => TraceTokenKind::Marker(Marker::CausedBy),
        ("Wrapped by", _) => TraceTokenKind::Marker(Marker::WrappedBy),
        ("Suppressed", _) => TraceTokenKind::Marker(Marker::Suppressed),
        (_, Ok(count)) => TraceTokenKind::Omitted(count),
        _ => TraceTokenKind::Frame(StackFrame {
            class: words("class").concat(),
            method: part("method").to_owned(),
            file: if part("file").starts_with('<') { part("file").to_owned() } else { words("file").join(" ") },
            // Android gives `Unknown Source` an offset that is no line.
            line: part("line").parse().ok().filter(|&line| line > 0 && !part("file").starts_with("Unknown")),
        }),
    }
}
