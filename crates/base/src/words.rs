//! Counts as messages write them.

/// `1 bug`, `2 bugs`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
