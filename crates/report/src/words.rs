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

/// `p = 0.031`, or `p < 0.001`.
pub fn p_value(p: f64) -> String {
    if p < 0.001 { "p < 0.001".to_owned() } else { format!("p = {}", decimal(p, 3)) }
}

/// A difference of two shares, in percentage points.
pub fn points(difference: f64) -> String {
    decimal(100.0 * difference, 1)
}

pub fn points_interval((low, high): (f64, f64)) -> String {
    format!("{} to {}", points(low), points(high))
}

/// As [`list`], of names that had to be made.
pub fn listed(names: impl IntoIterator<Item = String>, most: usize) -> String {
    list(&Vec::from_iter(Vec::from_iter(names).iter().map(String::as_str)), most)
}
