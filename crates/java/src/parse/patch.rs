//! Second thoughts for a file that did not parse: valid Java that the grammar lacks, and braces left open.
//! Every patch keeps the text's length, so names are still read from the text as it was.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

fn regex(pattern: &str) -> Regex {
    Regex::new(&format!("(?-u){}", pattern.replace("NAME", r"[\w$\x80-\xff]+"))).expect("the pattern is valid")
}

static WORD: LazyLock<Regex> = LazyLock::new(|| regex("NAME"));
static ENUM_DECLARATION: LazyLock<Regex> = LazyLock::new(|| regex(r"^enum\s+NAME\s*(\{|implements\b)"));
/// `assert` as Java 1.3 has it: declared, selected, assigned or called with two arguments.
static ASSERT_AS_NAME: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"(\.|\bvoid\s|\bboolean\s)\s*assert\b|\bassert\s*([=;.,)]|\(([^(),;]|\(([^();]|\([^();]*\))*\))*,)")
});
static RECORD_PATTERN: LazyLock<Regex> =
    LazyLock::new(|| regex(r"\b(case|instanceof)\s+(final\s+)?NAME(\.NAME)*\s*(<[^(){};]*>)?\s*\("));
static QUALIFIED_RECORD: LazyLock<Regex> = LazyLock::new(|| regex(r"NAME(\.NAME)+\s*\("));
static CASE_PATTERN: LazyLock<Regex> = LazyLock::new(|| regex(r"^\s*case\s(?s:.*)(\)|[\w$>\]]\s+NAME)\s*$"));
static CASE_FINAL: LazyLock<Regex> = LazyLock::new(|| regex(r"\bcase\s+final\b"));
static MODULE_IMPORT: LazyLock<Regex> = LazyLock::new(|| regex(r"\bimport\s+(module)\s+NAME"));
/// `this(..)` or `super(..)` after a statement.
static LATE_DELEGATION: LazyLock<Regex> = LazyLock::new(|| regex(r"(?:[;}]\s*(<[^;{}()]*>)?|\.)\s*(this|super)\s*\("));
static ANNOTATED_VARARGS: LazyLock<Regex> = LazyLock::new(|| regex(r"(@NAME(\.NAME)*\s*(\([^()]*\))?\s*)+\.\.\."));

/// The patched text, if there is anything to patch.
pub fn patch(text: &str) -> Option<String> {
    let old = text.as_bytes();
    let mut new = old.to_vec();
    let assert_is_name = ASSERT_AS_NAME.is_match(old);
    for word in WORD.find_iter(old) {
        match word.as_bytes() {
            b"enum" if !ENUM_DECLARATION.is_match(&old[word.start()..]) => new[word.start()] = b'$',
            b"when" if !is_guard(&old[..word.start()]) => new[word.start()] = b'$',
            b"assert" if assert_is_name => new[word.start()] = b'$',
            _ => {}
        }
    }
    for found in CASE_FINAL.find_iter(old) {
        new[found.end() - "final".len()..found.end()].fill(b' ');
    }
    for found in ANNOTATED_VARARGS.find_iter(old) {
        new[found.start()..found.end() - "...".len()].fill(b' ');
    }
    for keyword in MODULE_IMPORT.captures_iter(old).filter_map(|found| found.get(1)) {
        new[keyword.range()].fill(b' ');
    }
    for found in LATE_DELEGATION.captures_iter(old) {
        found.get(1).into_iter().for_each(|type_arguments| new[type_arguments.range()].fill(b' '));
        found.get(2).into_iter().for_each(|keyword| new[keyword.start()] = b'$');
    }
    let mut next = 0;
    while let Some(found) = RECORD_PATTERN.find_at(old, next) {
        next = closing(old, found.end());
        simplify_pattern(old, &mut new, found.start()..next);
    }
    let count = |brace| old.iter().filter(|&&byte| byte == brace).count();
    new.resize(new.len() + count(b'{').saturating_sub(count(b'}')), b'}');
    String::from_utf8(new).ok().filter(|new| new != text)
}

/// Whether a `when` that follows this text begins a case's guard. Anywhere else it is a name.
fn is_guard(before: &[u8]) -> bool {
    let start = before.iter().rposition(|byte| b";{}:-".contains(byte)).map_or(0, |at| at + 1);
    CASE_PATTERN.is_match(&before[start..])
}

/// Where the parenthesis that opens just before `from` closes.
fn closing(text: &[u8], from: usize) -> usize {
    let mut open = 1;
    let length = text[from..].iter().position(|&byte| {
        open += i32::from(byte == b'(') - i32::from(byte == b')');
        open == 0
    });
    length.map_or(text.len(), |length| from + length)
}

/// Drops `final` from a record pattern, and makes one word of each qualified record name.
fn simplify_pattern(old: &[u8], new: &mut [u8], pattern: Range<usize>) {
    let (old, new) = (&old[pattern.clone()], &mut new[pattern]);
    for word in WORD.find_iter(old).filter(|word| word.as_bytes() == b"final") {
        new[word.range()].fill(b' ');
    }
    for name in QUALIFIED_RECORD.find_iter(old) {
        new[name.range()].iter_mut().filter(|byte| **byte == b'.').for_each(|dot| *dot = b'$');
    }
}
