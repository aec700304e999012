//! Costs and feature values as a person would say them.

use eapr_tables::CostUnit;

/// `12 min`, or `3400 tokens`.
pub fn cost(amount: f64, unit: CostUnit) -> String {
    match unit {
        CostUnit::Seconds if amount < 99.5 => format!("{amount:.0} s"),
        CostUnit::Seconds if amount < 99.5 * 60.0 => format!("{:.0} min", amount / 60.0),
        CostUnit::Seconds => format!("{:.1} h", amount / 3600.0),
        CostUnit::Tokens => format!("{amount:.0} tokens"),
        CostUnit::Money => number(amount),
    }
}

/// Three significant digits, and all of those before the point.
pub fn number(value: f64) -> String {
    let decimals = (2.0 - libm::log10(value.abs()).floor()).clamp(0.0, 9.0) as usize;
    let text = format!("{value:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').to_owned() }
}

/// The name of the column or field that holds costs in this unit.
pub fn unit_name(unit: CostUnit) -> &'static str {
    match unit {
        CostUnit::Seconds => "seconds",
        CostUnit::Tokens => "tokens",
        CostUnit::Money => "money",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_short() {
        assert_eq!([0.0, 0.012345, -2.5, 100.0, 12345.6].map(number), ["0", "0.0123", "-2.5", "100", "12346"]);
        assert_eq!([12.3, 720.0, 7200.0].map(|seconds| cost(seconds, CostUnit::Seconds)), ["12 s", "12 min", "2.0 h"]);
    }
}
