//! Judges every table's records and lays them out by tool and bug.

use std::collections::BTreeMap;

use eapr_base::{Error, Result, nearest};

use super::OutcomeParams;
use super::params::Threshold;
use super::rows::{OutcomeRow, OutcomeRows, OutcomeValue, UNITS};
use super::verdict::{StatusVerdict, has_own_words, judge};
use crate::ids::BugIndex;
use crate::table::quoted;
use crate::{Attempt, CostUnit, Ending, Outcomes, ToolOutcomes, ids, limits};

/// One record, judged and joined.
struct Run<'a> {
    bug: usize,
    seed: Option<&'a str>,
    attempt: Attempt,
    table: &'a OutcomeRows,
    record: &'a OutcomeRow,
}

/// The attempts of every tool in `tables` on `bugs`, and what the user should know about them.
pub fn join_outcomes(
    bugs: &[String],
    tables: &[OutcomeRows],
    params: &OutcomeParams,
) -> Result<(Outcomes, Vec<String>)> {
    let index = BugIndex::new(bugs.iter().map(String::as_str));
    let unit = cost_unit(tables, params)?;
    let mut warnings = Vec::new();
    let mut runs_of_tool = BTreeMap::<&str, Vec<Run<'_>>>::new();
    for table in tables {
        let mut join = index.join(&table.file);
        let positions = table.bugs.list.iter().map(|(id, line)| join.find(id, *line)).collect::<Result<Vec<_>>>()?;
        warnings.extend(table.warnings.iter().cloned().chain(join.finish()?));
        let judge = Judge::new(table, params, unit, &mut warnings)?;
        for record in &table.records {
            if let Some(bug) = positions[record.bug]
                && let Some(attempt) = judge.attempt(record)?
            {
                let seed = record.seed.map(|seed| &table.seeds[seed]);
                runs_of_tool.entry(&table.tools[record.tool]).or_default().push(Run {
                    bug,
                    seed,
                    attempt,
                    table,
                    record,
                });
            }
        }
    }
    check_tools(&runs_of_tool, bugs.len(), params)?;
    for table in tables {
        let idle = table.tools.list.iter().filter(|(tool, _)| !runs_of_tool.contains_key(tool.as_str()));
        warnings.extend(
            idle.map(|(tool, _)| format!("{}: {} has no outcome, so it is left out", table.file, quoted(tool))),
        );
    }
    let mut tools = Vec::new();
    for (tool, runs) in runs_of_tool {
        tools.push(of_tool(tool, runs, bugs, params, &mut warnings)?);
    }
    Ok((Outcomes { tools, cost_unit: unit.map(|unit| UNITS[unit]) }, warnings))
}

/// The position in `UNITS` of the study's cost.
fn cost_unit(tables: &[OutcomeRows], params: &OutcomeParams) -> Result<Option<usize>> {
    let records = || tables.iter().flat_map(|table| &table.records);
    let wanted = (0..UNITS.len()).filter(|&unit| params.cost.is_none_or(|cost| cost == UNITS[unit]));
    let unit = wanted.into_iter().find(|&unit| records().any(|record| record.costs[unit].is_some()));
    match params.cost {
        Some(cost) if unit.is_none() && records().next().is_some() => {
            let name = unit_name(cost);
            Err(Error::new(format!(
                "outcomes.cost is \"{name}\", but no outcomes table has a `{name}` column with a value"
            ))
            .help("add that column, or remove the key to use the cost that the tables have"))
        }
        _ => Ok(unit),
    }
}

pub(super) fn unit_name(unit: CostUnit) -> &'static str {
    match unit {
        CostUnit::Seconds => "seconds",
        CostUnit::Tokens => "tokens",
        CostUnit::Money => "money",
    }
}

fn check_tools(runs_of_tool: &BTreeMap<&str, Vec<Run<'_>>>, bugs: usize, params: &OutcomeParams) -> Result<()> {
    let tools = runs_of_tool.len();
    if tools.saturating_mul(bugs) > limits::TABLE_CELLS {
        return Err(Error::new(format!(
            "{tools} tools on {bugs} bugs pass the limit of {} pairs",
            limits::TABLE_CELLS
        ))
        .help("check that the `tool` column holds tools' names, or split the study"));
    }
    let mut spellings = BTreeMap::new();
    for (&tool, runs) in runs_of_tool {
        if let Some((other, first)) = spellings.insert(tool.to_lowercase(), (tool, &runs[0])) {
            return Err(Error::new(format!(
                "the tools {} ({}) and {} ({}) differ only in letter case",
                quoted(other),
                first.place(),
                quoted(tool),
                runs[0].place()
            ))
            .help("spell a tool's name the same way everywhere"));
        }
    }
    match params.given_location.iter().find(|tool| !runs_of_tool.contains_key(tool.as_str())) {
        Some(tool) => Err(Error::new(format!("outcomes.given_location names {}, which has no outcomes", quoted(tool)))
            .help(
                nearest(tool, runs_of_tool.keys().copied())
                    .map_or("list tools as the outcomes tables name them".to_owned(), |near| {
                        format!("did you mean {}?", quoted(near))
                    }),
            )),
        None => Ok(()),
    }
}

fn of_tool(
    tool: &str,
    mut runs: Vec<Run<'_>>,
    bugs: &[String],
    params: &OutcomeParams,
    warnings: &mut Vec<String>,
) -> Result<ToolOutcomes> {
    runs.sort_by_key(|run| (run.bug, run.seed));
    let is_repeat = |a: &Run<'_>, b: &Run<'_>| (a.bug, a.seed) == (b.bug, b.seed);
    if let Some([a, b]) = runs.array_windows().find(|[a, b]| is_repeat(a, b) && a.attempt != b.attempt) {
        let (name, bug) = (quoted(tool), quoted(&bugs[a.bug]));
        return Err(Error::new(format!("{} contradicts {} about {name} on {bug}", b.place(), a.place()))
            .help("remove one of the rows, or add a `seed` column if they are two runs"));
    }
    runs.dedup_by(|a, b| is_repeat(a, b));
    let mut attempts = vec![None; bugs.len()];
    let mut repeated = 0;
    for seeds in runs.chunk_by(|a, b| a.bug == b.bug) {
        repeated += usize::from(seeds.len() > 1);
        attempts[seeds[0].bug] = Some(combine(seeds, params));
    }
    if repeated > 0 {
        let rule = format!("{:?}", params.seeds).to_lowercase();
        warnings.push(format!(
            "{} has several seeds on {repeated} of its bugs; they combine by outcomes.seeds = \"{rule}\", and their costs add up",
            quoted(tool)
        ));
    }
    let has_other_cost = |run: &Run<'_>| run.record.costs.iter().any(Option::is_some);
    if runs.iter().all(|run| run.attempt.cost.is_none()) && runs.iter().any(has_other_cost) {
        warnings.push(format!(
            "{} has costs only in another unit than the study's, which outcomes.cost chooses",
            quoted(tool)
        ));
    }
    let is_listed = params.given_location.iter().any(|name| name == tool);
    let given_location =
        if is_listed { Some(true) } else { runs.iter().filter_map(|run| run.record.given_location).max() };
    Ok(ToolOutcomes { tool: tool.to_owned(), attempts, given_location })
}

/// The one attempt that a tool's seeds on a bug amount to.
fn combine(seeds: &[Run<'_>], params: &OutcomeParams) -> Attempt {
    if let [only] = seeds {
        return only.attempt.clone();
    }
    let attempts = || seeds.iter().map(|run| &run.attempt);
    let ended = |ending: &Ending| attempts().any(|attempt| attempt.ending == *ending);
    Attempt {
        good: params.seeds.is_met(attempts().filter(|attempt| attempt.good).count(), seeds.len()),
        ending: [Ending::Finished, Ending::Timeout].into_iter().find(ended).unwrap_or(Ending::Error),
        value: attempts().map(|attempt| attempt.value).sum::<Option<f64>>().map(|sum| sum / seeds.len() as f64),
        cost: attempts().map(|attempt| attempt.cost).sum(),
    }
}

impl Run<'_> {
    fn place(&self) -> String {
        ids::place(&self.table.file, self.record.line)
    }
}

/// Applies the study's choice of good to one table.
struct Judge<'a> {
    table: &'a OutcomeRows,
    threshold: Option<Threshold>,
    /// One for each of the table's statuses.
    verdicts: Vec<StatusVerdict>,
    /// What the numbers 0 and 1 mean when there is no threshold.
    bits: [StatusVerdict; 2],
    unit: Option<usize>,
}

impl<'a> Judge<'a> {
    fn new(
        table: &'a OutcomeRows,
        params: &OutcomeParams,
        unit: Option<usize>,
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        let mut verdicts = Vec::new();
        for (position, (word, line)) in table.statuses.list.iter().enumerate() {
            let mut verdict = judge(word, params);
            if verdict == StatusVerdict::Unknown && has_own_words(params) {
                warnings.push(format!("{}:{line}: the status {} counts as a failure", table.file, quoted(word)));
                verdict = StatusVerdict::Tried { good: false, ending: Ending::Finished };
            } else if verdict == StatusVerdict::Unknown {
                let record = table.records.iter().find(|record| record.status == Some(position));
                let place = record.map_or(format!("{}:{line}", table.file), |record| cell(table, record));
                let usual = nearest(word, ["patched", "plausible", "correct", "no-patch", "timeout", "error"]);
                let question = usual.map_or(String::new(), |usual| format!("did you mean `{usual}`? If not, "));
                return Err(Error::new(format!("{place}: {} is not a status that eapr knows", quoted(word)))
                    .help(question + "list it under `good`, `bad` or `missing` in the pipeline's [outcomes] table"));
            }
            verdicts.push(verdict);
        }
        let bits = ["0", "1"].map(|bit| judge(bit, params));
        Ok(Self { table, threshold: params.threshold(), verdicts, bits, unit })
    }

    /// The attempt that `record` describes, unless the tool was not tried.
    fn attempt(&self, record: &OutcomeRow) -> Result<Option<Attempt>> {
        let mut verdict = record.status.map(|status| self.verdicts[status]);
        let mut value = record.value.map(|value| match value {
            OutcomeValue::Number(number) => number,
            OutcomeValue::Samples(good, all) => f64::from(good) / f64::from(all),
        });
        if let (None, None, Some(OutcomeValue::Number(number))) = (self.threshold, verdict, record.value) {
            if number != 0.0 && number != 1.0 {
                return Err(Error::new(format!(
                    "{}: the study does not say whether {number} is good",
                    cell(self.table, record)
                ))
                .help(
                    "give a threshold in the pipeline's [outcomes] table, such as good = \"<= 0.2\" or good = \">= 1\"",
                ));
            }
            (verdict, value) = (Some(self.bits[number as usize]), None);
        }
        let (good, ending) = match (verdict, value) {
            (Some(StatusVerdict::Tried { good, ending }), _) => (good, ending),
            (None, Some(share)) => (share > 0.0, Ending::Finished),
            _ => return Ok(None),
        };
        let good = self.threshold.zip(value).map_or(good, |(threshold, value)| threshold.passes(value));
        let cost = self.unit.and_then(|unit| record.costs[unit]);
        Ok(Some(Attempt { good, ending, value: value.filter(|value| value.is_finite()), cost }))
    }
}

fn cell(table: &OutcomeRows, record: &OutcomeRow) -> String {
    format!("{}:{}, column {}", table.file, record.line, quoted(&table.columns[record.column]))
}
