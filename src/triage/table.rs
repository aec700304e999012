//! Labelled crashes. Their table is a `metadata.csv`, so that a pipeline can study it too.

use std::path::Path;

use eapr_base::{Error, Result, guard, text};
use eapr_tables::write::CsvWriter;
use eapr_tables::{FeatureTable, Good, Groups, InputFile, OutcomeParams, ToolOutcomes, join_outcomes, read_metadata};

use super::features::{CrashFeature, EXCEPTION, FEATURES};
use super::{CrashFeatures, Difficulty};

const BUILT_IN: &[u8] = include_bytes!("../../datasets/crashes/crashes.csv");
const LABEL: &str = "hard";
const FEWEST_CRASHES: usize = 2;

pub struct Crashes {
    pub name: String,
    /// The exception is a column of 0 and 1 for each name, such as `FT1=NullPointerException`.
    pub(super) table: FeatureTable,
    pub(super) groups: Groups,
    pub(super) labels: ToolOutcomes,
    pub warnings: Vec<String>,
}

impl Crashes {
    /// The table at `path`, or else the built-in one.
    pub fn read(path: Option<&Path>) -> Result<Self> {
        let built_in = || Ok(InputFile { name: "the built-in table".to_owned(), bytes: BUILT_IN.into() });
        let file = path.map_or_else(built_in, InputFile::read)?;
        let unfit = |problem: String| {
            Error::new(format!("{} {problem}", file.name)).help("make its rows with `eapr triage label`")
        };
        let metadata = read_metadata(&file)?;
        let table = metadata.features;
        if let Some(unknown) = table.features.iter().find(|column| feature_of(column).is_none()) {
            return Err(unfit(format!("has the feature `{unknown}`, which is none of a crash's")));
        }
        let params = OutcomeParams { good: Good::Text("== 1".to_owned()), ..OutcomeParams::default() };
        let (outcomes, warnings) = join_outcomes(&table.bugs, &[metadata.outcomes], &params)?;
        let labels = outcomes.tools.into_iter().find(|tool| tool.tool == LABEL);
        let labels = labels.ok_or_else(|| unfit(format!("has no labels in a column `algo_{LABEL}`")))?;
        let is_label = |value: Option<f64>| value.is_none_or(|value| value == 0.0 || value == 1.0);
        if let Some(row) =
            labels.attempts.iter().position(|label| label.as_ref().is_some_and(|label| !is_label(label.value)))
        {
            return Err(unfit(format!("gives {} an `algo_{LABEL}` that is neither 0 nor 1", table.bugs[row])));
        }
        if labels.attempts.iter().flatten().count() < FEWEST_CRASHES {
            return Err(unfit(format!("has fewer than {FEWEST_CRASHES} labelled crashes")));
        }
        let groups =
            Groups::new(metadata.benchmarks.into_iter().map(Option::unwrap_or_default).collect(), metadata.projects);
        Ok(Self { name: file.name, table, groups, labels, warnings })
    }

    /// A crash in this table's columns.
    pub(super) fn row_of(&self, features: &CrashFeatures) -> Vec<f64> {
        let value = |column: &String| match column.split_once('=') {
            Some((_, exception)) => f64::from(exception == features.exception),
            None => features
                .counts()
                .find(|(feature, _)| feature.id == column)
                .and_then(|(_, count)| count)
                .map_or(f64::NAN, |count| count as f64),
        };
        self.table.features.iter().map(value).collect()
    }
}

pub(super) fn feature_of(column: &str) -> Option<&'static CrashFeature> {
    let id = column.split_once('=').map_or(column, |(id, _)| id);
    FEATURES.iter().find(|feature| feature.id == id && (id == EXCEPTION.id) == column.contains('='))
}

/// One labelled crash, on its way into a table.
pub struct NewRow<'a> {
    pub id: &'a str,
    pub project: &'a str,
    pub dependencies: usize,
    pub difficulty: Difficulty,
    pub features: &'a CrashFeatures,
}

impl NewRow<'_> {
    /// The header and this row.
    pub fn csv(&self) -> String {
        let heading = |feature: &CrashFeature| {
            format!("{}_{}", if feature.id == EXCEPTION.id { "category" } else { "feature" }, feature.id)
        };
        let keys =
            ["instances", "project", "dependencies"].map(String::from).into_iter().chain([format!("algo_{LABEL}")]);
        let mut csv = CsvWriter::new(keys.chain(FEATURES.iter().map(heading)));
        csv.text(self.id)
            .text(self.project)
            .count(self.dependencies)
            .count((self.difficulty == Difficulty::Hard).into());
        for (_, count) in self.features.counts() {
            match count {
                Some(count) => csv.count(count),
                None => csv.text(&self.features.exception),
            };
        }
        csv.end_row();
        csv.finish()
    }

    /// Adds it to the table at `path`, which is made if there is none. No byte that is there changes.
    pub fn append(&self, path: &Path) -> Result<()> {
        let csv = self.csv();
        let (header, row) = csv.split_once('\n').unwrap_or_default();
        if !path.exists() {
            return guard::create(path, csv.as_bytes());
        }
        let file = InputFile::read(path)?;
        let (old, name) = (text(&file.bytes).0, &file.name);
        if !file.bytes.is_empty() && (old.lines().next() != Some(header) || !file.bytes.ends_with(old.as_bytes())) {
            return Err(Error::new(format!("{name} does not have the header and encoding that eapr writes"))
                .help("leave out --append, and paste the printed row into it"));
        }
        if old.trim_end().len() > header.len() && read_metadata(&file)?.features.bugs.iter().any(|id| id == self.id) {
            return Err(Error::new(format!("{name} already has the crash {}", self.id))
                .help("give this one another name with --id, or delete the old row"));
        }
        let addition = match old.chars().next_back() {
            None => csv.clone(),
            Some('\n') => row.to_owned(),
            Some(_) => format!("\n{row}"),
        };
        guard::edit(path, &file.bytes, &[&file.bytes, addition.as_bytes()].concat())
    }
}
