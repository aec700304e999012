//! Numbers and lists as sentences write them.

/// `1 bug`, `2 bugs`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `2,141`.
pub fn count(number: usize) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// A share, with a decimal where rounding would pass it off as none or all.
pub fn percent(share: f64) -> String {
    let fine = (share > 0.0 && share < 0.0995) || (share > 0.99 && share < 0.9999);
    let is_whole = (100.0 * share - (100.0 * share).round()).abs() < 1e-6;
    decimal(if fine { (100.0 * share).min(99.9) } else { 100.0 * share }, usize::from(fine && !is_whole)) + "%"
}

/// About three significant digits.
pub fn number(value: f64) -> String {
    let text = match value.abs() {
        size if size >= 1e9 || (size > 0.0 && size < 1e-3) => format!("{size:.1e}"),
        size if size >= 100.0 || size.fract() == 0.0 => count(size.round() as usize),
        size if size >= 10.0 => format!("{size:.1}"),
        size if size >= 0.1 => format!("{size:.2}"),
        size => format!("{size:.3}"),
    };
    signed(value, text)
}

/// A fixed number of decimals.
pub fn decimal(value: f64, places: usize) -> String {
    signed(value, format!("{:.places$}", value.abs()))
}

fn signed(value: f64, text: String) -> String {
    let is_zero = text.chars().all(|digit| matches!(digit, '0' | '.'));
    if value < 0.0 && !is_zero { format!("−{text}") } else { text }
}

/// `a, b and c`, or past `most` names `a, b and 7 more`.
pub fn list(names: &[&str], most: usize) -> String {
    match names {
        [] => String::new(),
        [only] => (*only).to_owned(),
        _ if names.len() > most => some_of(names, most),
        [first @ .., last] => format!("{} and {last}", first.join(", ")),
    }
}

/// `a, b, c`, or past `most` names `a, b and 7 more`.
pub fn some_of(names: &[impl AsRef<str>], most: usize) -> String {
    let shown = names.iter().take(most).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    if names.len() > most { format!("{shown} and {} more", names.len() - most) } else { shown }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_never_passes_a_little_off_as_nothing() {
        assert_eq!([0.0, 0.004, 0.5, 0.997, 0.9997, 1.0].map(percent), ["0%", "0.4%", "50%", "99.7%", "99.9%", "100%"]);
        assert_eq!([-0.25, 7696.8, 3.0, 0.00004].map(number), ["−0.25", "7,697", "3", "4.0e-5"]);
        assert_eq!(decimal(-0.001, 2), "0.00");
    }
}
