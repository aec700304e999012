//! Numbers as spreadsheets and scripts spell them.

use super::text::narrow;

/// Whether a cell spells a value that nobody has.
pub fn is_missing(text: &str) -> bool {
    const SPELLINGS: [&str; 11] = ["", "?", "na", "n/a", "#n/a", "<na>", "nan", "null", "-", "–", "—"];
    text.len() <= 4 && SPELLINGS.iter().any(|spelling| spelling.eq_ignore_ascii_case(text))
}

/// The number in `text` if there is only one way to read it, taking a lone point as decimal.
pub fn plain_number(text: &str) -> Option<f64> {
    match read(text)? {
        Reading::Sure(value, _) | Reading::Either { mark: '.', decimal: value, .. } => Some(value),
        Reading::Either { .. } => None,
    }
}

#[derive(Debug, PartialEq)]
pub enum Reading {
    /// One value, and the decimal mark that its spelling gives away.
    Sure(f64, Option<char>),
    /// Three digits follow the only `mark`.
    Either { mark: char, decimal: f64, grouped: f64 },
}

pub fn read(text: &str) -> Option<Reading> {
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
