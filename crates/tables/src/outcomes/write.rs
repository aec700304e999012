//! Outcomes from any tool's own results, written as the one long table that a study keeps.

use eapr_base::{Error, Result};

use super::join::unit_name;
use super::rows::{Names, OutcomeRow, OutcomeRows, OutcomeValue, UNITS};
use crate::ids::BugIndex;
use crate::table::quoted;
use crate::write::CsvWriter;

/// One run that an importer found.
#[derive(Default)]
pub struct Imported<'a> {
    pub bug: &'a str,
    pub tool: &'a str,
    pub seed: Option<&'a str>,
    pub status: &'a str,
    pub seconds: Option<f64>,
    pub tokens: Option<f64>,
    pub money: Option<f64>,
    pub given_location: Option<bool>,
}

impl OutcomeRows {
    /// No outcomes yet, from the file or folder called `name`.
    pub fn named(name: String) -> Self {
        let mut rows = Self { file: name, ..Self::default() };
        rows.columns.add("status", 0);
        rows
    }

    pub fn push(&mut self, run: &Imported<'_>) {
        let bug = self.add_bug(run.bug, None, 0);
        self.records.push(OutcomeRow {
            line: 0,
            column: 0,
            bug,
            tool: self.tools.add(run.tool, 0),
            seed: run.seed.map(|seed| self.seeds.add(seed, 0)),
            status: Some(self.statuses.add(run.status, 0)),
            value: None,
            costs: [run.seconds, run.tokens, run.money],
            given_location: run.given_location,
        });
    }

    pub fn warn(&mut self, warning: String) {
        self.warnings.push(warning);
    }

    /// The tools' names, in the order in which they were met.
    pub fn tools(&self) -> impl Iterator<Item = &str> {
        self.tools.list.iter().map(|(name, _)| name.as_str())
    }

    /// Gives the only tool another name.
    pub fn rename_tool(&mut self, name: &str) -> Result<()> {
        if let [(first, _), (second, _), ..] = &self.tools.list[..] {
            return Err(Error::new(format!(
                "{} has several tools, such as {} and {}",
                self.file,
                quoted(first),
                quoted(second)
            ))
            .help("leave out --name, and each keeps its own"));
        }
        self.tools = Names::default();
        self.tools.add(name, 0);
        Ok(())
    }

    /// Records that every tool was told where the fault lies.
    pub fn give_location(&mut self) {
        self.records.iter_mut().for_each(|record| record.given_location = Some(true));
    }

    /// The table again without the rows of `tools`, unless that leaves none.
    pub fn to_csv_without(&self, tools: &[&str]) -> Result<Option<String>> {
        let mut rest = self.clone();
        rest.keep_tools(|tool| !tools.contains(&tool));
        let own_ids: Vec<String> = self.bugs().map(|(id, _)| id).collect();
        (!rest.records.is_empty()).then(|| rest.to_csv(&own_ids)).transpose()
    }

    /// A long table of the rows that are about `bugs`, under those bugs' own ids.
    pub fn to_csv(&self, bugs: &[String]) -> Result<String> {
        let index = BugIndex::new(bugs.iter().map(String::as_str));
        let mut join = index.join(&self.file);
        let positions = self.find_bugs(&mut join)?;
        let tried = self.records.iter().filter(|record| record.status.is_some() || record.value.is_some());
        let mut records: Vec<(usize, &OutcomeRow)> =
            tried.filter_map(|record| Some((positions[record.bug]?, record))).collect();
        records.sort_by_key(|&(bug, record)| (bug, &self.tools[record.tool]));

        let any = |has: &dyn Fn(&OutcomeRow) -> bool| records.iter().any(|(_, record)| has(record));
        let (has_seeds, has_statuses) = (any(&|record| record.seed.is_some()), any(&|record| record.status.is_some()));
        let (has_values, has_given) =
            (any(&|record| record.value.is_some()), any(&|record| record.given_location.is_some()));
        let units: Vec<usize> = (0..UNITS.len()).filter(|&unit| any(&|record| record.costs[unit].is_some())).collect();
        let optional =
            [("seed", has_seeds), ("status", has_statuses), ("value", has_values), ("given_location", has_given)];
        let optional = optional.into_iter().filter(|&(_, is_used)| is_used).map(|(name, _)| name);
        let mut csv = CsvWriter::new(
            ["bug", "tool"].into_iter().chain(optional).chain(units.iter().map(|&unit| unit_name(UNITS[unit]))),
        );
        for (bug, record) in records {
            csv.text(&bugs[bug]).text(&self.tools[record.tool]);
            if has_seeds {
                csv.text(record.seed.map_or("", |seed| &self.seeds[seed]));
            }
            if has_statuses {
                csv.text(record.status.map_or("", |status| &self.statuses[status]));
            }
            match record.value {
                Some(OutcomeValue::Number(number)) => csv.number(number),
                // A spreadsheet would turn `3/10` into a date.
                Some(OutcomeValue::Samples(good, all)) => csv.text(&format!("{good} of {all}")),
                None if has_values => csv.text(""),
                None => &mut csv,
            };
            if has_given {
                csv.text(record.given_location.map_or("", |given| if given { "yes" } else { "no" }));
            }
            units.iter().fold(&mut csv, |csv, &unit| csv.number(record.costs[unit].unwrap_or(f64::NAN))).end_row();
        }
        Ok(csv.finish())
    }
}
