//! The wording that only the report has.

pub use eapr_base::words::{count, decimal, list, number, percent};

/// `1 bug`, `2,141 bugs`.
pub fn counted(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// A warning that was written for the terminal. It keeps its first letter, which may belong to a name.
pub fn note(message: &str) -> String {
    format!("Note: {message}.")
}
