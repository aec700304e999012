//! The table of outcomes that `eapr attempt` keeps. A run changes only the rows of its own attempts, and never one
//! that a person has edited.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use eapr_base::guard::{self, OutputFile, OutputFolder, Owner};
use eapr_base::{Error, Result, text};
use eapr_repair::{AttemptRecord, AttemptStatus, BugAttempts, Campaign, RepairTool};
use eapr_source::Sources;
use eapr_tables::write::{CsvWriter, unguard};
use eapr_tables::{Bug, InputFile};

use crate::cli::engines::has_prices;

pub const TABLE: &str = "outcomes.csv";
const SET: &str = "attempts";
const COLUMNS: [&str; 6] = ["bug", "tool", "status", "seconds", "tokens", "note"];
const STATUS: usize = 2;
const SECONDS: usize = 3;
/// This column is added once a tool reports a price.
const MONEY: &str = "money";

/// A bug and a tool.
type Pair = (String, String);

pub struct AttemptTable<'a> {
    folder: OutputFolder,
    campaign: &'a Campaign<'a>,
    tools: &'a [RepairTool],
    /// The file's bytes, if a person may have edited it.
    edited_file: Option<Vec<u8>>,
    /// With any columns that a person has added.
    header: Vec<String>,
    rows: BTreeMap<Pair, Vec<String>>,
    /// The rows of these tools that no record accounts for.
    edited: BTreeSet<Pair>,
}

impl<'a> AttemptTable<'a> {
    pub fn read(folder: &Path, campaign: &'a Campaign<'a>, tools: &'a [RepairTool]) -> Result<Self> {
        let (folder, header) = (OutputFolder::open(folder, &[])?, COLUMNS.map(String::from).into());
        let mut table =
            Self { folder, campaign, tools, edited_file: None, header, rows: BTreeMap::new(), edited: BTreeSet::new() };
        let owner = table.folder.owner(SET, TABLE);
        if owner == Owner::Nobody {
            return Ok(table);
        }
        let file = InputFile::read(&table.path())?;
        let refuse = |fact: String| {
            Error::new(format!("{} {fact}, so attempts cannot be added to it", file.name)).help(
                "move it away, or choose another folder with --out; the records beside it rebuild eapr's own rows",
            )
        };
        let (content, has_other_bytes) = text(&file.bytes);
        let mut lines = csv::ReaderBuilder::new().has_headers(false).from_reader(content.as_bytes()).into_deserialize();
        let mut next = || lines.next().transpose().map_err(|cause| refuse(format!("cannot be read ({cause})")));
        table.header = next()?.unwrap_or_default();
        if has_other_bytes || !table.header.starts_with(&COLUMNS.map(String::from)) {
            return Err(refuse("is not a table as `eapr attempt` writes it".to_owned()));
        }
        while let Some(row) = next()? {
            let row: Vec<String> = Vec::into_iter(row).map(|cell: String| unguard(&cell).to_owned()).collect();
            if let Some(twice) = table.rows.insert((row[0].clone(), row[1].clone()), row) {
                return Err(refuse(format!("has two rows for {} on {}", twice[1], twice[0])));
            }
        }
        if owner != Owner::Eapr {
            table.edited_file = Some(file.bytes.to_vec());
            table.find_edits()?;
        }
        Ok(table)
    }

    /// Refuses to make an attempt whose row a person has edited.
    pub fn check(&self, pending: &[&BugAttempts]) -> Result<()> {
        let missing = pending.iter().flat_map(|attempts| {
            let tools = attempts.records().zip(self.tools).filter(|(record, _)| record.is_none());
            tools.map(|(_, tool)| (attempts.bug.id.clone(), tool.declared.name.clone()))
        });
        let Some((bug, tool)) = missing.into_iter().find(|pair| self.edited.contains(pair)) else { return Ok(()) };
        Err(Error::new(format!(
            "{}: the row of {tool} on {bug} was edited, and a new attempt would replace it",
            self.path().display()
        ))
        .help("delete that row, or leave the bug out with --bugs"))
    }

    /// Takes in this run's `attempts`, and the recorded ones on other `bugs` that have no row. Gives the table's path.
    pub fn update(mut self, attempts: &[AttemptRecord], bugs: &[Bug], sources: &Sources) -> Result<PathBuf> {
        let sources_of: BTreeMap<_, _> = bugs.iter().map(|bug| (&bug.id, &bug.source)).collect();
        for attempt in attempts {
            // While a bug's source is away, nothing says that its last outcome no longer holds.
            let is_away = attempt.status == AttemptStatus::NotTried && !sources.is_at_hand(sources_of[&attempt.bug]);
            self.put(attempt, !is_away);
        }
        for bug in bugs {
            if self.tools.iter().any(|tool| !self.rows.contains_key(&(bug.id.clone(), tool.declared.name.clone()))) {
                self.campaign.recorded(bug)?.records().flatten().for_each(|record| self.put(record, false));
            }
        }
        let mut csv = CsvWriter::new(&self.header);
        for row in self.rows.values() {
            row.iter().fold(&mut csv, |csv, cell| csv.text(cell)).end_row();
        }
        match &self.edited_file {
            Some(before) => guard::edit(&self.path(), before, csv.finish().as_bytes())?,
            None => self.folder.replace(SET, &[OutputFile::new(TABLE, csv.finish())], serde_json::Value::Null)?,
        }
        Ok(self.path())
    }

    fn put(&mut self, attempt: &AttemptRecord, replaces: bool) {
        let pair = (attempt.bug.clone(), attempt.tool.clone());
        if !self.edited.contains(&pair) && (replaces || !self.rows.contains_key(&pair)) {
            if attempt.money.is_some() && !self.header.iter().any(|heading| heading == MONEY) {
                self.header.push(MONEY.to_owned());
                self.rows.values_mut().for_each(|row| row.push(String::new()));
            }
            let row = self.rows.entry(pair).or_insert_with(|| vec![String::new(); self.header.len()]);
            row[..COLUMNS.len()].clone_from_slice(&cells(attempt));
            let mut tool = self.tools.iter().map(|tool| &tool.declared).filter(|tool| tool.name == attempt.tool);
            let is_priced =
                attempt.money.is_some() || tool.any(|tool| tool.money_pattern.is_some() || has_prices(tool));
            if let Some(column) = self.header.iter().position(|heading| heading == MONEY).filter(|_| is_priced) {
                row[column] = attempt.money.map(|money| money.to_string()).unwrap_or_default();
            }
        }
    }

    fn find_edits(&mut self) -> Result<()> {
        let money = self.header.iter().position(|heading| heading == MONEY);
        for (pair @ (bug, tool), row) in &mut self.rows {
            // Version 0.1.0 wrote this for a bug that could not be built.
            if row[STATUS] == "error" && row[SECONDS].is_empty() {
                row[STATUS] = <&str>::from(AttemptStatus::NotTried).to_owned();
            }
            let is_own = |record: &AttemptRecord| {
                let own = cells(record);
                own[SECONDS..] == row[SECONDS..COLUMNS.len()]
                    && record.money.zip(money).is_none_or(|(own, column)| row[column] == own.to_string())
                    && [&*own[STATUS], record.status.into()].contains(&&*row[STATUS])
            };
            let Some(place) = self.tools.iter().position(|known| known.declared.name == *tool) else { continue };
            if row[STATUS] != <&str>::from(AttemptStatus::NotTried)
                && !self.campaign.history(place, bug)?.iter().any(is_own)
            {
                self.edited.insert(pair.clone());
            }
        }
        Ok(())
    }

    fn path(&self) -> PathBuf {
        self.folder.path().join(TABLE)
    }
}

fn cells(record: &AttemptRecord) -> [String; COLUMNS.len()] {
    let seconds = record.seconds.map(|seconds| seconds.to_string()).unwrap_or_default();
    let tokens = record.tokens.map(|tokens| tokens.to_string()).unwrap_or_default();
    [record.bug.clone(), record.tool.clone(), record.outcome().to_owned(), seconds, tokens, record.note.clone()]
}
