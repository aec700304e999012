//! Turns TOML's and serde's complaints into errors with a line and a remedy.

use std::ops::Range;

use eapr_base::{Error, did_you_mean};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub fn in_file(error: &toml::de::Error, name: &str, text: &str) -> Error {
    let (message, help) = explain(error.message());
    let explained = Error::new(format!("{name}: {message}")).help(help);
    match error.span() {
        Some(span) => explained.at(name, text, span),
        None => explained,
    }
}

/// The fact and the remedy, in a user's words rather than Rust's.
pub fn explain(message: &str) -> (String, String) {
    let message = message.trim();
    // serde quotes the unknown word, and then each known one.
    let mut quoted = message.split('`').skip(1).step_by(2);
    for (serde_says, noun) in [("unknown field", "key"), ("unknown variant", "value")] {
        if let (true, Some(word)) = (message.starts_with(serde_says), quoted.clone().next()) {
            let known: Vec<_> = quoted.skip(1).collect();
            let help = did_you_mean(word, known.iter().copied())
                .unwrap_or(format!("the {noun}s here are {}", known.join(", ")));
            return (format!("unknown {noun} `{word}`"), help);
        }
    }
    if let (true, Some(key)) = (message.starts_with("missing field"), quoted.next()) {
        return (format!("the key `{key}` is missing"), format!("add `{key} = ...` to this table"));
    }
    let wrong_type = message.strip_prefix("invalid type: ").or(message.strip_prefix("invalid value: "));
    if let Some((found, expected)) = wrong_type.and_then(|rest| rest.rsplit_once(", expected ")) {
        let (wanted, example) = describe_type(expected, found);
        let found = found.replace("sequence", "a list").replace("map", "a table");
        return (format!("expected {wanted}, found {found}"), format!("write {wanted}{example}"));
    }
    let help = if message.contains("duplicate") {
        "keep one of the two"
    } else if message.contains("escape") || message.contains("unicode") {
        "write paths with `/`, or in single quotes"
    } else {
        "a line is `key = value` or `[table]`, with text in straight double quotes and a point in decimals"
    };
    (message.to_owned(), help.to_owned())
}

fn describe_type<'a>(expected: &'a str, found: &str) -> (&'a str, &'static str) {
    match expected {
        "u8" | "u16" | "u32" | "u64" | "usize" => {
            ("a whole number that is not negative", ", with no quotes, such as 10")
        }
        "f32" | "f64" => ("a number", ", with no quotes, such as 0.5"),
        "a boolean" => ("true or false", ", with no quotes"),
        "a string" => ("text", " in double quotes"),
        "a sequence" if found == "map" => ("a list", "; a repeated table has double brackets, as in [[benchmark]]"),
        "a sequence" => ("a list", " in square brackets, such as [\"a\", \"b\"]"),
        _ if expected.starts_with("struct ") => ("a table", " under its own [heading]"),
        _ => (expected, ""),
    }
}

/// The value of a dotted key or, where the file leaves it out, the nearest table around it.
pub fn span_of_key(text: &str, key: &str) -> Option<Range<usize>> {
    let root = DeValue::Table(DeTable::parse(text).ok()?.into_inner());
    let mut found: Option<&Spanned<DeValue<'_>>> = None;
    for part in key.split('.') {
        let holder = found.map_or(&root, Spanned::get_ref);
        let inner = part.parse::<usize>().map_or_else(|_| holder.get(part), |place| holder.get(place));
        let Some(inner) = inner else { break };
        found = Some(inner);
    }
    found.map(Spanned::span)
}

/// The first value that is the string `wanted`.
pub fn span_of_string(text: &str, wanted: &str) -> Option<Range<usize>> {
    fn search(value: &Spanned<DeValue<'_>>, wanted: &str) -> Option<Range<usize>> {
        match value.get_ref() {
            DeValue::String(string) if string == wanted => Some(value.span()),
            DeValue::Array(items) => items.iter().find_map(|item| search(item, wanted)),
            DeValue::Table(table) => table.values().find_map(|item| search(item, wanted)),
            _ => None,
        }
    }
    DeTable::parse(text).ok()?.get_ref().values().find_map(|value| search(value, wanted))
}
