//! What each tool achieved on each bug. Tables are read as they are written; what counts as good is the
//! study's choice, and is applied when they are joined to its bugs.

mod join;
mod params;
mod read;
mod status;
#[cfg(test)]
mod tests;
mod write;

pub use join::join_outcomes;
pub use params::{Good, OutcomeParams};
pub use read::read_outcomes;
pub(super) use read::{ALGORITHM_PREFIX, read_wide};
pub use write::Imported;

use super::CostUnit;

/// The units of cost, in the order in which a study prefers them.
const UNITS: [CostUnit; 3] = [CostUnit::Seconds, CostUnit::Tokens, CostUnit::Money];

/// One table's attempts, before anything is judged or joined.
#[derive(Clone, Debug, Default)]
pub struct OutcomeRows {
    file: String,
    bugs: Names,
    tools: Names,
    statuses: Names,
    seeds: Names,
    /// The headings of the columns that hold outcomes, for messages.
    columns: Names,
    records: Vec<Record>,
    warnings: Vec<String>,
}

/// One run of one tool on one bug. Its `usize`s are positions in the table's [`Names`].
#[derive(Clone, Debug)]
struct Record {
    line: u32,
    column: usize,
    bug: usize,
    tool: usize,
    seed: Option<usize>,
    status: Option<usize>,
    value: Option<Value>,
    /// One for each of [`UNITS`].
    costs: [Option<f64>; 3],
    given_location: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Value {
    Number(f64),
    /// So many good samples out of so many.
    Samples(u32, u32),
}

/// Distinct texts in the order in which they were met, each with the line where that was.
#[derive(Clone, Debug, Default)]
struct Names {
    list: Vec<(String, u32)>,
    positions: rustc_hash::FxHashMap<String, usize>,
}

impl Names {
    fn add(&mut self, name: &str, line: u32) -> usize {
        self.positions.get(name).copied().unwrap_or_else(|| {
            self.positions.insert(name.to_owned(), self.list.len());
            self.list.push((name.to_owned(), line));
            self.list.len() - 1
        })
    }
}

impl std::ops::Index<usize> for Names {
    type Output = str;

    fn index(&self, position: usize) -> &str {
        &self.list[position].0
    }
}
