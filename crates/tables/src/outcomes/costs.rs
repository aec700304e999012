//! The columns of an outcomes table that say what an attempt cost.

use eapr_base::Result;

use crate::table::{Column, Numbers, Row, Table, plain_number, quoted, snake_case};

pub const TIME: &[&str] = &["time", "runtime", "walltime", "cputime", "duration", "elapsed", "seconds"];
pub const TOKENS: &[&str] = &["tokens", "total_tokens", "tokens_used", "token_count"];
pub const MONEY: &[&str] = &["money", "cost", "cost_usd", "cost_eur", "total_cost", "dollars", "usd"];

/// Words that a heading may add to one of [`TIME`], and still mean the whole attempt's.
const OF_THE_ATTEMPT: [&str; 20] = [
    "total",
    "wall",
    "clock",
    "wallclock",
    "real",
    "cpu",
    "run",
    "running",
    "execution",
    "exec",
    "repair",
    "search",
    "solve",
    "solving",
    "tool",
    "taken",
    "spent",
    "used",
    "elapsed",
    "in",
];

/// The seconds in each unit that a heading may name. A clock such as `hh_mm` goes by its last field.
const TIME_UNITS: [(&[&str], f64); 6] = [
    (&["seconds", "second", "secs", "sec", "s", "hh_mm_ss", "h_mm_ss", "h_m_s", "hms", "mm_ss", "m_ss"], 1.0),
    (&["milliseconds", "millis", "msec", "ms"], 0.001),
    (&["microseconds", "us"], 1e-6),
    (&["minutes", "minute", "mins", "min", "hh_mm", "h_mm"], 60.0),
    (&["hours", "hour", "hrs", "hr", "h"], 3600.0),
    (&["days"], 86_400.0),
];

/// What a heading says of its column.
#[derive(Clone, Copy)]
pub struct CostHeading {
    /// Its position in `UNITS`.
    unit: usize,
    /// How many of that unit its numbers count.
    size: f64,
    /// Whether it says what `1:30` means.
    is_clock: bool,
    /// Of two columns for one unit, the lower is read: the usual name, then any other, then the processor's time.
    precedence: u8,
}

impl CostHeading {
    /// `heading` is in `snake_case`.
    pub fn of(heading: &str) -> Option<Self> {
        let Some(unit) = [TOKENS, MONEY].iter().position(|names| names.contains(&heading)) else {
            return Self::of_time(heading);
        };
        let precedence = u8::from(!matches!(heading, "tokens" | "money"));
        Some(Self { unit: unit + 1, size: 1.0, is_clock: false, precedence })
    }

    fn of_time(heading: &str) -> Option<Self> {
        let ending = |name: &str| heading.strip_suffix(name).filter(|rest| rest.is_empty() || rest.ends_with('_'));
        let units = TIME_UNITS.iter().flat_map(|&(names, size)| names.iter().map(move |name| (*name, size)));
        let unit = units.filter(|(name, _)| ending(name).is_some()).max_by_key(|(name, _)| name.len());
        let (name, size) = unit.unwrap_or(("", 1.0));
        let words = || heading[..heading.len() - name.len()].split('_').filter(|word| !word.is_empty());
        // Alone, a unit of one or two letters is more likely a tool's name.
        let is_time = (words().any(|word| TIME.contains(&word)) || name.len() > 2)
            && words().all(|word| TIME.contains(&word) || OF_THE_ATTEMPT.contains(&word));
        let precedence = if heading.contains("cpu") { 2 } else { u8::from(heading != "seconds") };
        is_time.then_some(Self { unit: 0, size, is_clock: name.contains('_'), precedence })
    }
}

/// A table's column for each unit of cost.
pub struct CostColumns<'a>([Option<(Numbers<'a>, CostHeading)>; 3]);

impl<'a> CostColumns<'a> {
    /// `found` are the columns that hold one tool's costs, or all tools'. What is not read is added to `warnings`.
    pub fn new(table: &'a Table, found: &[(Column, CostHeading)], warnings: &mut Vec<String>) -> Result<Self> {
        let mut costs = [None, None, None];
        for (unit, cost) in costs.iter_mut().enumerate() {
            let has_any = |column| table.rows().any(|row| row.value(Some(column)).is_some());
            let mut columns: Vec<_> = found.iter().filter(|(column, it)| it.unit == unit && has_any(*column)).collect();
            columns.sort_by_key(|(column, heading)| (heading.precedence, table.heading(*column)));
            let Some(&&(read, heading)) = columns.first() else { continue };
            for &&(rival, other) in &columns[1..] {
                match table.first_difference(read, rival) {
                    Some(row) if other.precedence == heading.precedence && other.size == heading.size => {
                        let remedy = "call the one that is the attempt's cost `seconds`, `tokens` or `money`";
                        return Err(row.contradiction(read, rival).help(remedy));
                    }
                    Some(_) => warnings.push(table.unread(rival, read)),
                    None => {}
                }
            }
            *cost = Some((table.numbers(read), heading));
        }
        Ok(Self(costs))
    }

    /// Those of a table with a row an attempt.
    pub fn of_table(table: &'a Table, warnings: &mut Vec<String>) -> Result<Self> {
        let headed = |(column, heading)| Some((column, CostHeading::of(&snake_case(heading))?));
        let costs = Self::new(table, &Vec::from_iter(table.columns().filter_map(headed)), warnings)?;
        let is_time = |heading: &&str| snake_case(heading).split('_').any(|word| TIME.contains(&word));
        for heading in table.columns().map(|(_, heading)| heading).filter(is_time).filter(|_| costs.0[0].is_none()) {
            warnings.push(format!(
                "{}: the column {} is not read as the attempt's time; if it is that, call it `seconds`, `minutes` or `hours`",
                table.name(),
                quoted(heading)
            ));
        }
        Ok(costs)
    }

    pub fn of(&self, row: Row<'_>) -> Result<[Option<f64>; 3]> {
        let mut costs = [None; 3];
        for (numbers, heading @ CostHeading { unit, size, .. }) in self.0.iter().flatten() {
            let text = row.text(numbers.column());
            let spelt = || duration(text, heading).filter(|_| *unit == 0);
            costs[*unit] = match numbers.try_get(row)?.map(|cost| cost * size).or_else(spelt) {
                Some(cost) if cost.is_nan() => None,
                Some(cost) if cost.is_finite() && cost >= 0.0 => Some(cost),
                _ => {
                    let spellings = if *unit == 0 { "such as 90, 1:30:00 or 2h" } else { "such as 12.5" };
                    return Err(row.error(numbers.column(), format!("{} is not a cost", quoted(text))).help(format!(
                        "write an amount from 0 up, {spellings}, or leave the cell empty if it is unknown"
                    )));
                }
            };
        }
        Ok(costs)
    }
}

/// The seconds in `1:30:00`, `1-02:03:04` or `1h 30m`. `1:30` may be minutes or hours, so its heading must say.
fn duration(text: &str, heading: &CostHeading) -> Option<f64> {
    let whole = |field: &str| field.parse::<u32>().ok().map(f64::from);
    // Slurm writes `1-02`, pandas `1 days 02` and Python `1 day, 2`.
    let with_days =
        |field: &str| match ["-", " days ", " day, ", " days, "].iter().find_map(|mark| field.split_once(mark)) {
            Some((days, hours)) => Some(whole(days)? * 24.0 + whole(hours).filter(|&hours| hours < 24.0)?),
            None => whole(field),
        };
    let last = |field: &str| plain_number(field).filter(|value| (0.0..60.0).contains(value));
    match text.split(':').collect::<Vec<_>>()[..] {
        [hours, minutes, seconds] => Some((with_days(hours)? * 60.0 + whole(minutes)?) * 60.0 + last(seconds)?),
        [first, second] if heading.is_clock => Some((whole(first)? * 60.0 + last(second)?) * heading.size),
        // humantime reads a capital M as months.
        _ => humantime::parse_duration(&text.to_lowercase()).ok().map(|duration| duration.as_secs_f64()),
    }
}
