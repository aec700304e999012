//! Judges every table's records and lays them out by tool and bug.

use std::collections::BTreeMap;

use eapr_base::words::counted;
use eapr_base::{Error, Result, nearest};

use super::OutcomeParams;
use super::achievement::Achievement;
use super::judge::{Judge, Judged};
use super::params::Margin;
use super::rows::{OutcomeRow, OutcomeRows, UNITS};
use crate::ids::BugIndex;
use crate::table::quoted;
use crate::{Attempt, CostUnit, Ending, Outcomes, ToolOutcomes, ids, limits};

/// One record, judged and joined.
struct Run<'a> {
    bug: usize,
    seed: Option<&'a str>,
    /// `None` for a patch that nobody has judged.
    attempt: Option<Attempt>,
    achievement: Option<Achievement>,
    table: &'a OutcomeRows,
    record: &'a OutcomeRow,
}

/// What the tables say of one tool on one bug, beside what a study makes of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Written {
    pub bug: usize,
    pub tool: String,
    /// Empty if the table gives only a number.
    pub status: String,
    /// The furthest that any seed got, if a status says.
    pub achievement: Option<Achievement>,
    /// In seconds, tokens and money.
    pub costs: [Option<f64>; 3],
}

/// The attempts of every tool in `tables` on `bugs`, and what the user should know about them.
pub fn join_outcomes(
    bugs: &[String],
    tables: &[OutcomeRows],
    params: &OutcomeParams,
) -> Result<(Outcomes, Vec<String>)> {
    join_as_written(bugs, tables, params).map(|(outcomes, _, warnings)| (outcomes, warnings))
}

/// As [`join_outcomes`], with each pair that was tried as it is written, whether it is judged or not.
pub fn join_as_written(
    bugs: &[String],
    tables: &[OutcomeRows],
    params: &OutcomeParams,
) -> Result<(Outcomes, Vec<Written>, Vec<String>)> {
    let index = BugIndex::new(bugs.iter().map(String::as_str));
    let unit = cost_unit(tables, params)?;
    let mut warnings = Vec::new();
    let mut runs_of_tool = BTreeMap::<&str, Vec<Run<'_>>>::new();
    for table in tables {
        let mut join = index.join(&table.file);
        let positions = table.find_bugs(&mut join)?;
        warnings.extend(table.warnings.iter().cloned().chain(join.finish()?));
        let judge = Judge::new(table, params, unit, &mut warnings)?;
        let grades = Vec::from_iter(table.statuses.list.iter().map(|(word, _)| Achievement::of_status(word)));
        for record in &table.records {
            let Some(bug) = positions[record.bug] else { continue };
            let attempt = match judge.judge(record)? {
                Judged::Known(attempt) => Some(attempt),
                Judged::Unjudged => None,
                Judged::NotTried => continue,
            };
            let seed = record.seed.map(|seed| &table.seeds[seed]);
            let achievement = record.status.and_then(|status| grades[status]);
            let run = Run { bug, seed, attempt, achievement, table, record };
            runs_of_tool.entry(&table.tools[record.tool]).or_default().push(run);
        }
    }
    check_tools(&runs_of_tool, bugs.len(), params)?;
    for table in tables {
        let idle = table.tools.list.iter().filter(|(tool, _)| !runs_of_tool.contains_key(tool.as_str()));
        warnings.extend(
            idle.map(|(tool, _)| format!("{}: {} has no outcome, so it is left out", table.file, quoted(tool))),
        );
    }
    let (mut tools, mut written) = (Vec::new(), Vec::new());
    for (tool, mut runs) in runs_of_tool {
        let outcomes = of_tool(tool, &mut runs, bugs, params, &mut warnings)?;
        written.extend(runs.chunk_by(|a, b| a.bug == b.bug).map(|seeds| as_written(seeds, &outcomes)));
        tools.push(outcomes);
    }
    if let Some(margin) = params.margin() {
        (0..bugs.len()).for_each(|bug| keep_near_the_best(&mut tools, bug, margin));
    }
    tools.retain(|tool| tool.attempts.iter().any(Option::is_some));
    let cost_unit = unit.map(|unit| UNITS[unit]).filter(|_| tools.iter().any(ToolOutcomes::has_costs));
    Ok((Outcomes { tools, cost_unit }, written, warnings))
}

/// Of several seeds, the status is that of one which ended as the whole attempt did, and the costs add up.
fn as_written(seeds: &[Run<'_>], tool: &ToolOutcomes) -> Written {
    let verdict = |attempt: &Option<Attempt>| attempt.as_ref().map(|attempt| (attempt.good, attempt.ending));
    let whole = verdict(&tool.attempts[seeds[0].bug]);
    let Run { bug, table, record, .. } = seeds.iter().find(|run| verdict(&run.attempt) == whole).unwrap_or(&seeds[0]);
    let status = record.status.map(|status| table.statuses[status].to_owned()).unwrap_or_default();
    let costs = std::array::from_fn(|unit| seeds.iter().map(|run| run.record.costs[unit]).sum());
    let achievement = seeds.iter().filter_map(|run| run.achievement).max();
    Written { bug: *bug, tool: tool.tool.clone(), status, achievement, costs }
}

fn keep_near_the_best(tools: &mut [ToolOutcomes], bug: usize, margin: Margin) {
    let attempts = tools.iter().filter_map(|tool| tool.attempts[bug].as_ref());
    let Some(best) = margin.best(attempts.filter(|attempt| attempt.good).filter_map(|attempt| attempt.value)) else {
        return;
    };
    for attempt in tools.iter_mut().filter_map(|tool| tool.attempts[bug].as_mut()) {
        attempt.good &= attempt.value.is_none_or(|value| margin.passes(value, best));
    }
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
    runs: &mut Vec<Run<'_>>,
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
    let (mut repeated, mut unjudged) = (0, 0);
    for seeds in runs.chunk_by(|a, b| a.bug == b.bug) {
        repeated += usize::from(seeds.len() > 1);
        attempts[seeds[0].bug] = combine(seeds, params);
        unjudged += usize::from(attempts[seeds[0].bug].is_none());
    }
    if unjudged > 0 {
        warnings.push(format!(
            "{} has a patch for {} that is not judged by the study's standard, so those outcomes are unknown; \
             if their status means a wrong patch, list it under outcomes.bad",
            quoted(tool),
            counted(unjudged, "bug"),
        ));
    }
    if repeated > 0 {
        let rule = format!("{:?}", params.seeds).to_lowercase();
        warnings.push(format!(
            "{} has several seeds on {repeated} of its bugs; they combine by outcomes.seeds = \"{rule}\", and their costs add up",
            quoted(tool)
        ));
    }
    let lacks_cost = |run: &Run<'_>| run.attempt.as_ref().is_none_or(|attempt| attempt.cost.is_none());
    let has_other_cost = |run: &Run<'_>| run.attempt.is_some() && run.record.costs.iter().any(Option::is_some);
    if runs.iter().all(lacks_cost) && runs.iter().any(has_other_cost) {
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

/// The one attempt that a tool's seeds on a bug amount to, unless that turns on a patch that nobody has judged.
fn combine(seeds: &[Run<'_>], params: &OutcomeParams) -> Option<Attempt> {
    if let [only] = seeds {
        return only.attempt.clone();
    }
    let attempts = || seeds.iter().map(|run| run.attempt.as_ref());
    let ended = |ending: &Ending| attempts().flatten().any(|attempt| attempt.ending == *ending);
    let [good, at_best] = [false, true].map(|unjudged| {
        params.seeds.is_met(attempts().filter(|attempt| attempt.map_or(unjudged, |it| it.good)).count(), seeds.len())
    });
    (good == at_best).then(|| Attempt {
        good,
        ending: [Ending::Finished, Ending::Timeout].into_iter().find(ended).unwrap_or(Ending::Error),
        value: attempts().map(|attempt| attempt?.value).sum::<Option<f64>>().map(|sum| sum / seeds.len() as f64),
        cost: attempts().map(|attempt| attempt?.cost).sum(),
    })
}

impl Run<'_> {
    fn place(&self) -> String {
        ids::place(&self.table.file, self.record.line)
    }
}
