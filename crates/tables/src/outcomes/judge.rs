//! What a table's rows come to under the study's choice of good.

use std::collections::BTreeSet;

use eapr_base::{Error, Result, nearest};

use super::params::{OutcomeParams, Threshold};
use super::rows::{OutcomeRow, OutcomeRows, OutcomeValue};
use super::status::{Grade, STANDARDS, StatusMeaning, is_same, meaning, normalise};
use crate::model::{Attempt, Ending};
use crate::table::quoted;

/// What one row comes to.
#[derive(Clone, PartialEq)]
pub enum Judged {
    Known(Attempt),
    /// The tool gave a patch, and nobody has said whether it meets the study's standard.
    Unjudged,
    NotTried,
}

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Tried { good: bool, ending: Ending },
    Unjudged,
    NotTried,
}

pub struct Judge<'a> {
    table: &'a OutcomeRows,
    threshold: Option<Threshold>,
    /// One for each of the table's statuses.
    verdicts: Vec<Verdict>,
    /// What the numbers 0 and 1 mean when there is no threshold.
    bits: [Verdict; 2],
    unit: Option<usize>,
    /// The tools that have numbers, beside which a word of success says nothing of a threshold.
    measured: BTreeSet<usize>,
    /// The tools whose `plausible` means "and no more", with each spelling of that word.
    judged_in_full: BTreeSet<(usize, usize)>,
}

impl<'a> Judge<'a> {
    /// `unit` is the position in `UNITS` of the study's cost.
    pub fn new(
        table: &'a OutcomeRows,
        params: &OutcomeParams,
        unit: Option<usize>,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        // Where the study names its good statuses in words of its own, other strange words are no surprise.
        let has_own_words = params.good_statuses().into_iter().any(|word| meaning(&normalise(word)).is_none());
        let mut verdicts = Vec::new();
        for (position, (word, line)) in table.statuses.list.iter().enumerate() {
            verdicts.push(match verdict(word, params) {
                Some(verdict) => verdict,
                None if has_own_words => {
                    warnings.push(format!("{}:{line}: the status {} counts as a failure", table.file, quoted(word)));
                    Verdict::Tried { good: false, ending: Ending::Finished }
                }
                None => return Err(unknown_status(table, position)),
            });
        }
        let bits = ["0", "1"].map(|bit| verdict(bit, params).expect("both have a meaning"));
        let measured = table.records.iter().filter(|record| record.value.is_some()).map(|record| record.tool).collect();
        let judged_in_full = judged_in_full(table, standard(params));
        Ok(Self { table, threshold: params.threshold(), verdicts, bits, unit, measured, judged_in_full })
    }

    pub fn judge(&self, record: &OutcomeRow) -> Result<Judged> {
        let mut verdict = record.status.map(|status| match self.verdicts[status] {
            Verdict::Unjudged if self.judged_in_full.contains(&(record.tool, status)) => {
                Verdict::Tried { good: false, ending: Ending::Finished }
            }
            verdict => verdict,
        });
        let mut value = record.value.map(OutcomeValue::number);
        if let (None, None, Some(OutcomeValue::Number(number))) = (self.threshold, verdict, record.value) {
            if number != 0.0 && number != 1.0 {
                let place = cell(self.table, record);
                return Err(Error::new(format!("{place}: the study does not say whether {number} is good")).help(
                    "give a threshold in the pipeline's [outcomes] table, such as good = \"<= 0.2\" or good = \">= 1\"",
                ));
            }
            (verdict, value) = (Some(self.bits[number as usize]), None);
        }
        let passes = self.threshold.zip(value).map(|(threshold, value)| threshold.passes(value));
        let lacks_number = self.threshold.is_some() && value.is_none() && self.measured.contains(&record.tool);
        let (good, ending) = match (verdict, value) {
            (Some(Verdict::Tried { good: true, .. }), _) if lacks_number => return Ok(Judged::Unjudged),
            (Some(Verdict::Tried { good, ending }), _) => (good && passes != Some(false), ending),
            (Some(Verdict::Unjudged), _) => return Ok(Judged::Unjudged),
            (None, Some(share)) => (passes.unwrap_or(share > 0.0), Ending::Finished),
            _ => return Ok(Judged::NotTried),
        };
        // A good number beside a failure only holds the cell's place.
        let value = value.filter(|value| value.is_finite() && (good || passes != Some(true)));
        Ok(Judged::Known(Attempt { good, ending, value, cost: self.unit.and_then(|unit| record.costs[unit]) }))
    }
}

/// The lowest grade of patch that the study counts as good.
fn standard(params: &OutcomeParams) -> Option<Grade> {
    let good: Vec<String> = params.good_statuses().into_iter().map(normalise).collect();
    STANDARDS.iter().filter(|(name, _)| good.iter().any(|word| word == name)).map(|&(_, grade)| grade).min()
}

/// `None` for a word that neither eapr nor the study knows.
fn verdict(status: &str, params: &OutcomeParams) -> Option<Verdict> {
    let word = normalise(status);
    let good: Vec<String> = params.good_statuses().into_iter().map(normalise).collect();
    let is_among = |words: &[String]| words.iter().any(|other| is_same(&normalise(other), &word));
    let ending = if let Some(StatusMeaning::No(ending)) = meaning(&word) { ending } else { Ending::Finished };
    let tried = |good| Verdict::Tried { good, ending };
    if is_among(&params.missing) {
        return Some(Verdict::NotTried);
    } else if is_among(&params.bad) || is_among(&good) {
        return Some(tried(!is_among(&params.bad)));
    }
    Some(match (meaning(&word)?, standard(params)) {
        (StatusMeaning::Yes, _) => tried(!good.iter().any(|word| matches!(meaning(word), Some(StatusMeaning::No(_))))),
        (StatusMeaning::Patch(grade), Some(standard)) if grade >= standard => tried(true),
        (StatusMeaning::Patch(_), Some(_)) => Verdict::Unjudged,
        (StatusMeaning::Wrong(_), Some(Grade::Plausible)) => tried(true),
        // Assessment is no judge of correctness, and a wrong patch may pass it.
        (StatusMeaning::Wrong(grade), Some(standard))
            if (grade == Grade::Assessed) != (standard == Grade::Assessed) =>
        {
            Verdict::Unjudged
        }
        (StatusMeaning::NotTried, _) => Verdict::NotTried,
        _ => tried(false),
    })
}

/// Papers list a tool's patches as `correct` or as merely `plausible`. That word is a verdict for a tool that has
/// patches of the study's own standard, and no other word for a wrong one.
fn judged_in_full(table: &OutcomeRows, standard: Option<Grade>) -> BTreeSet<(usize, usize)> {
    let words: Vec<String> = table.statuses.list.iter().map(|(word, _)| normalise(word)).collect();
    let mut used: BTreeSet<(usize, usize)> =
        table.records.iter().filter_map(|it| Some((it.tool, it.status?))).collect();
    let tools_with = |wanted: Option<StatusMeaning>| -> BTreeSet<usize> {
        used.iter().filter(|(_, status)| meaning(&words[*status]) == wanted).map(|&(tool, _)| tool).collect()
    };
    let (judged, explicit) =
        (tools_with(standard.map(StatusMeaning::Patch)), tools_with(standard.map(StatusMeaning::Wrong)));
    used.retain(|(tool, status)| words[*status] == "plausible" && judged.contains(tool) && !explicit.contains(tool));
    used
}

fn unknown_status(table: &OutcomeRows, status: usize) -> Error {
    let (word, line) = &table.statuses.list[status];
    let record = table.records.iter().find(|record| record.status == Some(status));
    let place = record.map_or(format!("{}:{line}", table.file), |record| cell(table, record));
    let usual = nearest(word, ["patched", "plausible", "correct", "no-patch", "timeout", "error"]);
    let question = usual.map_or(String::new(), |usual| format!("did you mean `{usual}`? If not, "));
    Error::new(format!("{place}: {} is not a status that eapr knows", quoted(word)))
        .help(question + "list it under `good`, `bad` or `missing` in the pipeline's [outcomes] table")
}

fn cell(table: &OutcomeRows, record: &OutcomeRow) -> String {
    format!("{}:{}, column {}", table.file, record.line, quoted(&table.columns[record.column]))
}
