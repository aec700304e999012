//! Numbers as spreadsheets and scripts spell them. `1,234` can be read two ways, so the rest of its
//! column decides, and where nothing does it is an error.

use eapr_base::error::Result;

use super::{Column, Row, Table, narrow, quoted};

/// Whether a cell spells a value that nobody has.
pub fn is_missing(text: &str) -> bool {
    const SPELLINGS: [&str; 10] = ["", "na", "n/a", "#n/a", "<na>", "nan", "null", "-", "–", "—"];
    text.len() <= 4 && SPELLINGS.iter().any(|spelling| spelling.eq_ignore_ascii_case(text))
}

/// The number in `text` if there is only one way to read it, taking a lone point as decimal.
pub fn plain_number(text: &str) -> Option<f64> {
    match read(text)? {
        Reading::Sure(value, _) | Reading::Either { mark: '.', decimal: value, .. } => Some(value),
        Reading::Either { .. } => None,
    }
}

/// Reads the numbers of one column.
pub struct Numbers<'a> {
    table: &'a Table,
    column: Column,
    /// The column has no comma and the file no semicolons, so that a point can only be decimal.
    is_plain: bool,
    decimal_mark: std::cell::OnceCell<Option<char>>,
}

impl Table {
    /// A reader for the numbers in `column`.
    pub fn numbers(&self, column: Column) -> Numbers<'_> {
        let is_plain = self.grid.separator != Some(b';') && !self.rows().any(|row| row.text(column).contains(','));
        Numbers { table: self, column, is_plain, decimal_mark: std::cell::OnceCell::new() }
    }
}

impl Numbers<'_> {
    /// The column that this reads.
    pub fn column(&self) -> Column {
        self.column
    }

    /// The row's number, NaN if it is missing, or `None` if the cell holds something else.
    pub fn try_get(&self, row: Row<'_>) -> Result<Option<f64>> {
        let text = row.text(self.column);
        if is_missing(text) {
            return Ok(Some(f64::NAN));
        }
        if self.is_plain
            && let Ok(value) = text.parse()
        {
            return Ok(Some(value));
        }
        match read(text) {
            None => Ok(None),
            Some(Reading::Sure(value, _)) => Ok(Some(value)),
            Some(Reading::Either { mark, decimal, grouped }) => {
                match *self.decimal_mark.get_or_init(|| self.find_decimal_mark()) {
                    Some(decimal_mark) => Ok(Some(if mark == decimal_mark { decimal } else { grouped })),
                    None => Err(row
                        .error(self.column, format!("{} may mean {decimal} or {grouped}", quoted(text)))
                        .help(format!("write it as {decimal}0 or {grouped}, and the column's other numbers likewise"))),
                }
            }
        }
    }

    /// The row's number, or NaN if it is missing.
    pub fn get(&self, row: Row<'_>) -> Result<f64> {
        self.try_get(row)?.ok_or_else(|| {
            row.error(self.column, format!("{} is not a number", quoted(row.text(self.column))))
                .help("write a number such as 12.5, or leave the cell empty if there is none")
        })
    }

    /// The row's whole number from 0 up, such as a count or a line, unless it is missing.
    pub fn whole(&self, row: Row<'_>) -> Result<Option<u32>> {
        let not_whole = || {
            row.error(self.column, format!("{} is not a whole number", quoted(row.text(self.column))))
                .help("write one such as 12")
        };
        match self.try_get(row)?.ok_or_else(not_whole)? {
            value if value.is_nan() => Ok(None),
            value if f64::from(value as u32) == value => Ok(Some(value as u32)),
            _ => Err(not_whole()),
        }
    }

    fn find_decimal_mark(&self) -> Option<char> {
        let (mut point, mut comma, mut has_whole, mut has_comma) = (false, false, false, false);
        for text in self.table.rows().map(|row| row.text(self.column)) {
            has_comma |= text.contains(',');
            match read(text) {
                Some(Reading::Sure(_, Some('.'))) => point = true,
                Some(Reading::Sure(_, Some(_))) => comma = true,
                Some(Reading::Sure(value, None)) => has_whole |= value.abs() >= 1.0,
                _ => {}
            }
        }
        match (point, comma) {
            (true, false) => Some('.'),
            (false, true) => Some(','),
            // Semicolons come from places that write 950 and 1.234 for whole numbers.
            (false, false) if !has_comma && (self.is_plain || !has_whole) => Some('.'),
            _ => None,
        }
    }
}

#[derive(Debug, PartialEq)]
enum Reading {
    /// One value, and the decimal mark that its spelling gives away.
    Sure(f64, Option<char>),
    /// Three digits follow the only `mark`.
    Either { mark: char, decimal: f64, grouped: f64 },
}

fn read(text: &str) -> Option<Reading> {
    let text: String = text.chars().map(narrow).map(|c| if c == '−' { '-' } else { c }).collect();
    let text = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '$' | '€' | '£' | '¥'));
    let (text, percent) = text.strip_suffix('%').map_or((text, false), |rest| (rest.trim_end(), true));
    let (sign, text) = text.split_at(usize::from(text.starts_with(['-', '+'])));
    if ["inf", "infinity", "∞"].iter().any(|word| word.eq_ignore_ascii_case(text)) {
        return Some(Reading::Sure(if sign == "-" { f64::NEG_INFINITY } else { f64::INFINITY }, None));
    }
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let exponent = exponent.parse::<i16>().ok()?.checked_sub(if percent { 2 } else { 0 })?;
    let with = |mark: char| {
        let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
        let is_fraction = fraction.bytes().all(|byte| byte.is_ascii_digit());
        format!("{sign}{}.{fraction}e{exponent}", ungroup(whole).filter(|_| is_fraction)?).parse::<f64>().ok()
    };
    Some(match (with('.'), with(',')) {
        (Some(value), Some(_)) if !digits.contains(['.', ',']) => Reading::Sure(value, None),
        // Nobody groups thousands before an exponent.
        (Some(point), Some(comma)) if digits.len() < text.len() => match digits.contains('.') {
            true => Reading::Sure(point, Some('.')),
            false => Reading::Sure(comma, Some(',')),
        },
        (Some(decimal), Some(grouped)) if digits.contains('.') => Reading::Either { mark: '.', decimal, grouped },
        (Some(grouped), Some(decimal)) => Reading::Either { mark: ',', decimal, grouped },
        (Some(value), None) => Reading::Sure(value, Some('.')),
        (None, Some(value)) => Reading::Sure(value, Some(',')),
        (None, None) => return None,
    })
}

/// The digits of a whole number that may be grouped in thousands.
fn ungroup(whole: &str) -> Option<String> {
    let Some(mark) = whole.chars().find(|c| !c.is_ascii_digit()) else {
        return Some(whole.to_owned());
    };
    let groups: Vec<&str> = whole.split(mark).collect();
    let is_grouped = (mark.is_whitespace() || matches!(mark, '.' | ',' | '\'' | '’'))
        && (1..=3).contains(&groups[0].len())
        && !groups[0].starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3)
        && groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()));
    is_grouped.then(|| groups.concat())
}
