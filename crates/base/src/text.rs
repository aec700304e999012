//! Bytes as text.

use std::borrow::Cow;

/// Bytes as text, and whether any had to be replaced.
pub fn text(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, _, replaced) = encoding_rs::UTF_8.decode(bytes);
    (text, replaced)
}

/// With `\n` for every kind of line end.
pub fn unix_lines(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}

/// A file's bytes as they were before a checkout or an editor gave them other line ends. A binary file stays as it is.
pub fn plain_line_ends(bytes: &[u8]) -> Cow<'_, [u8]> {
    if !bytes.contains(&b'\r') || bytes.contains(&0) {
        return bytes.into();
    }
    let is_old_mac = !bytes.contains(&b'\n') && bytes[..bytes.len() - 1].contains(&b'\r');
    let lines = bytes.split(|&byte| byte == if is_old_mac { b'\r' } else { b'\n' });
    let bare = lines.map(|line| &line[..line.iter().rposition(|&byte| byte != b'\r').map_or(0, |last| last + 1)]);
    bare.collect::<Vec<_>>().join(&b'\n').into()
}

/// Two digits for each byte.
pub fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Whether `text` is so many digits of a hash, as the names of packs and records are.
pub fn is_hexadecimal(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// `name`, with a mark after it if Windows keeps it for a device.
pub fn portable_name(name: &str) -> Cow<'_, str> {
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit()).to_ascii_lowercase();
    match (stem.as_str(), name.len() - stem.len()) {
        ("con" | "prn" | "aux" | "nul", 0) | ("com" | "lpt", 1) => format!("{name}_").into(),
        _ => name.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_line_ends_are_forgiven() {
        for (saved, plain) in [("a\r\nb\r\n", "a\nb\n"), ("a\rb\r", "a\nb\n"), ("a\r\r\nb\r", "a\nb"), ("a\r", "a")] {
            assert_eq!(plain_line_ends(saved.as_bytes()), plain.as_bytes());
        }
        for kept in ["1\r2\n", "\0\r\n"] {
            assert_eq!(plain_line_ends(kept.as_bytes()), kept.as_bytes());
        }
    }

    #[test]
    fn no_name_is_a_device() {
        assert_eq!(["CON", "lpt1", "com10", "cone"].map(portable_name), ["CON_", "lpt1_", "com10", "cone"]);
    }
}
