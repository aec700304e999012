//! One value of a table.

use eapr_base::words;

#[derive(Clone)]
pub enum Cell {
    Text(String),
    /// The exact value, for programs, and how people read it.
    Number(f64, NumberStyle),
    /// Numbers that are written together, such as `12/30`.
    Counts(String),
    Missing,
}

#[derive(Clone, Copy)]
pub enum NumberStyle {
    Short,
    Decimals(usize),
    Percent,
    /// A difference of shares, in percentage points.
    Points,
    PValue,
}

impl Cell {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn count(count: usize) -> Self {
        Self::number(count as f64)
    }

    pub fn number(value: impl Into<Option<f64>>) -> Self {
        Self::styled(value.into(), NumberStyle::Short)
    }

    pub fn decimal(value: impl Into<Option<f64>>, places: usize) -> Self {
        Self::styled(value.into(), NumberStyle::Decimals(places))
    }

    pub fn percent(share: impl Into<Option<f64>>) -> Self {
        Self::styled(share.into(), NumberStyle::Percent)
    }

    pub fn points(difference: impl Into<Option<f64>>) -> Self {
        Self::styled(difference.into(), NumberStyle::Points)
    }

    pub fn p_value(value: impl Into<Option<f64>>) -> Self {
        Self::styled(value.into(), NumberStyle::PValue)
    }

    fn styled(value: Option<f64>, style: NumberStyle) -> Self {
        value.filter(|value| value.is_finite()).map_or(Self::Missing, |value| Self::Number(value, style))
    }

    pub fn shown(&self) -> String {
        match *self {
            Self::Text(ref text) | Self::Counts(ref text) => text.clone(),
            Self::Number(value, NumberStyle::Short) => words::number(value),
            Self::Number(value, NumberStyle::Decimals(places)) => words::decimal(value, places),
            Self::Number(value, NumberStyle::Percent) => words::percent(value),
            Self::Number(value, NumberStyle::Points) => words::decimal(100.0 * value, 1),
            Self::Number(value, NumberStyle::PValue) if value < 0.001 => "<0.001".to_owned(),
            Self::Number(value, NumberStyle::PValue) => words::decimal(value, 3),
            Self::Missing => "–".to_owned(),
        }
    }

    /// Whether no row has text in `column`.
    pub fn are_numbers(rows: &[Vec<Self>], column: usize) -> bool {
        !rows.iter().any(|row| matches!(row[column], Self::Text(_)))
    }
}
