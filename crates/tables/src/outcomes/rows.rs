//! A table's attempts as they are written.

use eapr_base::Result;

use crate::CostUnit;
use crate::ids::{Join, is_number};

/// The units of cost, in the order in which a study prefers them.
pub const UNITS: [CostUnit; 3] = [CostUnit::Seconds, CostUnit::Tokens, CostUnit::Money];

/// One table's attempts, before anything is judged or joined.
#[derive(Clone, Debug, Default)]
pub struct OutcomeRows {
    pub(super) file: String,
    /// Each is told from the others by its project too, where that is known and the id is only a number.
    pub(super) bugs: Names,
    pub(super) ids: Vec<(String, Option<String>)>,
    pub(super) tools: Names,
    pub(super) statuses: Names,
    pub(super) seeds: Names,
    /// The headings of the columns that hold outcomes, for messages.
    pub(super) columns: Names,
    pub(super) records: Vec<OutcomeRow>,
    pub(super) warnings: Vec<String>,
}

/// One run of one tool on one bug. Its `usize`s are positions in the table's [`Names`].
#[derive(Clone, Copy, Debug)]
pub struct OutcomeRow {
    pub(super) line: u32,
    pub(super) column: usize,
    pub(super) bug: usize,
    pub(super) tool: usize,
    pub(super) seed: Option<usize>,
    pub(super) status: Option<usize>,
    pub(super) value: Option<OutcomeValue>,
    /// One for each of [`UNITS`].
    pub(super) costs: [Option<f64>; 3],
    pub(super) given_location: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OutcomeValue {
    Number(f64),
    /// So many good samples out of so many.
    Samples(u32, u32),
}

impl OutcomeValue {
    /// Samples count as the share of them that is good.
    pub fn number(self) -> f64 {
        match self {
            Self::Number(number) => number,
            Self::Samples(good, all) => f64::from(good) / f64::from(all),
        }
    }
}

impl OutcomeRows {
    pub(super) fn add_bug(&mut self, id: &str, project: Option<&str>, line: u32) -> usize {
        let bug = match project.filter(|_| is_number(id)) {
            Some(project) => self.bugs.add(&format!("{project}\n{id}"), line),
            None => self.bugs.add(id, line),
        };
        if bug == self.ids.len() {
            self.ids.push((id.to_owned(), project.map(str::to_owned)));
        }
        bug
    }

    /// Each bug's id, whole, with its project: the one that is named beside it, or else the id less the number that
    /// ends it.
    pub fn bugs(&self) -> impl Iterator<Item = (String, Option<&str>)> {
        self.ids.iter().map(|(id, project)| match project {
            Some(project) if is_number(id) => (format!("{project}/{id}"), Some(project.as_str())),
            Some(project) => (id.clone(), Some(project.as_str())),
            None => {
                let parts = id.rsplit_once(['/', '-', '_', '#', ' ']);
                (id.clone(), parts.filter(|(stem, number)| !stem.is_empty() && is_number(number)).map(|(stem, _)| stem))
            }
        })
    }

    /// Drops every row of the tools that are not wanted.
    pub fn keep_tools(&mut self, is_wanted: impl Fn(&str) -> bool) {
        let (all, mut kept) = (std::mem::take(&mut self.tools), Names::default());
        let places = Vec::from_iter(all.list.iter().map(|(name, line)| is_wanted(name).then(|| kept.add(name, *line))));
        self.records.retain_mut(|record| places[record.tool].map(|place| record.tool = place).is_some());
        self.tools = kept;
    }

    pub fn has_costs_in(&self, unit: CostUnit) -> bool {
        self.records
            .iter()
            .any(|record| record.costs.iter().zip(UNITS).any(|(cost, own)| cost.is_some() && own == unit))
    }

    /// The place among the study's bugs of each of this table's.
    pub(super) fn find_bugs(&self, join: &mut Join<'_>) -> Result<Vec<Option<usize>>> {
        let named = self.ids.iter().zip(&self.bugs.list);
        named
            .map(|((id, project), (_, line))| {
                join.find_in_project(id, project.as_deref().filter(|_| is_number(id)), *line)
            })
            .collect()
    }
}

/// Distinct texts in the order in which they were met, each with the line where that was.
#[derive(Clone, Debug, Default)]
pub struct Names {
    pub(super) list: Vec<(String, u32)>,
    pub(super) positions: rustc_hash::FxHashMap<String, usize>,
}

impl Names {
    pub fn add(&mut self, name: &str, line: u32) -> usize {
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
