//! How figures are written in the outputs' tables.

use eapr_select::selector::BootstrapEstimate;
use eapr_tables::write::CsvWriter;

pub fn estimate(csv: &mut CsvWriter, BootstrapEstimate { value, interval }: BootstrapEstimate) {
    let (low, high) = interval.unzip();
    csv.number(rounded(value)).number(rounded(low)).number(rounded(high));
}

/// Six decimals, or NaN for an empty cell.
pub fn rounded(value: impl Into<Option<f64>>) -> f64 {
    value.into().map_or(f64::NAN, |value| (value * 1e6).round() / 1e6)
}
