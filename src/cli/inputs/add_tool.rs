//! `eapr add tool`: writes a tool's outcomes under the study's ids, and names the table in the pipeline file.

mod counts;
mod earlier;

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::NonEmptyStringValueParser;
use eapr_base::words::counted;
use eapr_base::{Error, Result};
use eapr_source::import::{self, JsonField, ResultOptions};
use eapr_tables::OutcomeRows;
use serde_json::json;

use self::counts::ToolCounts;
use self::earlier::EarlierTable;
use super::study::{EditedStudy, PipelineArg};
use crate::cli::values::duration;
use crate::cli::{Answer, Context};

#[derive(clap::Args)]
pub struct Args {
    /// A table, a list of fixed bugs, a folder of patches, JSON records, or RepairBench's or RepairThemAll's results
    source: PathBuf,
    /// What to call the tool, if SOURCE has only one [default: from SOURCE]
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    name: Option<String>,
    /// The bugs that the tool tried: a list, `all`, or benchmarks and projects such as `Chart,Closure:1-133`
    #[arg(long, value_name = "BUGS", value_parser = NonEmptyStringValueParser::new())]
    tried: Option<String>,
    /// The status of the bugs that SOURCE lists [default: patched]
    #[arg(long, value_parser = ["patched", "plausible", "correct", "matches-fix"])]
    status: Option<String>,
    /// The bugs whose patches were judged correct; SOURCE's other patches are then incorrect
    #[arg(long, value_name = "LIST", conflicts_with = "status")]
    correct: Option<PathBuf>,
    /// With JSON: the field that has a role, such as `bug=slug` or `plausible=verdict=PASS`
    #[arg(long, value_name = "ROLE=NAME")]
    field: Vec<JsonField>,
    /// Count and leave out the listed bugs that the study lacks, instead of stopping
    #[arg(long)]
    skip_unknown: bool,
    /// With RepairThemAll: the time that each attempt was given [default: that in its log, or else 2h]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    time_limit: Option<Duration>,
    /// Record that the tool was told where the fault lies
    #[arg(long)]
    given_location: bool,
    /// Replace the outcomes that an earlier `eapr add tool` gave this tool
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    study: PipelineArg,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let study = args.study.open()?;
    let (ids, params) = (&study.inputs.ids, &study.file.pipeline.outcomes);
    if ids.is_empty() {
        return Err(Error::new(format!("{} has no bugs for a tool to have tried", study.file.name()))
            .help("run `eapr add benchmark SOURCE` first, or start again with `eapr init --built-in`"));
    }
    let (rows, kind) = read(&args, &study)?;
    let (outcomes, mut warnings) = eapr_tables::join_outcomes(ids, std::slice::from_ref(&rows), params)?;
    if outcomes.tools.is_empty() {
        return Err(Error::new(format!("{} holds no outcome", args.source.display()))
            .help("give each bug that was tried a status"));
    }
    let achieved = rows.achievements(ids)?;
    let earlier = earlier::find(&study, &achieved, args.replace)?;
    let counts: Vec<ToolCounts> = counts::count(&study.inputs, &achieved, &outcomes);

    let name = if let [only] = &outcomes.tools[..] { &only.tool } else { "tools" };
    let table = write(&study, &rows, name, earlier.as_ref(), args.source)?;

    let only_correct = counts.iter().filter(|tool| params.accepts_incorrect() && tool.has_only_correct_patches());
    warnings.extend(only_correct.map(|ToolCounts { tool, .. }| {
        format!(
            "every patch of `{tool}` is correct, and this study counts any patch that passes the tests; if its other \
             patches were left out, set good = [\"correct\"] under [outcomes]"
        )
    }));
    warnings.iter().for_each(|warning| context.warn(warning));
    if context.json {
        context.print_json(&json!({
            "outcomes": table,
            "replaced": earlier.map(|earlier| earlier.declared),
            "tools": counts.iter().map(ToolCounts::summary).collect::<Vec<_>>(),
            "counts": counts,
        }))?;
    } else {
        let (tools, table) = (counted(outcomes.tools.len(), "tool"), study.file.resolve(&table));
        let change = if earlier.is_some() { format!("Replaced {tools} in") } else { format!("Added {tools} to") };
        let heading =
            format!("{change} {}, from {kind}. The outcomes are in {}.\n", study.file.name(), table.display());
        context.print(heading + &counts.iter().map(ToolCounts::text).collect::<String>())?;
    }
    Ok(Answer::Yes)
}

fn read(args: &Args, study: &EditedStudy) -> Result<(OutcomeRows, &'static str)> {
    let (bugs, groups) = (&study.inputs.ids, &study.inputs.groups);
    let tried = args.tried.as_ref().map(|tried| import::tried_bugs(tried, bugs, groups)).transpose()?;
    let options = ResultOptions {
        bugs,
        tried: tried.as_deref(),
        status: args.status.as_deref(),
        correct: args.correct.as_deref(),
        fields: &args.field,
        skip_unknown: args.skip_unknown,
        time_limit: args.time_limit,
    };
    let (mut rows, kind) = import::tool(&args.source, &options)?;
    if let Some(name) = &args.name {
        rows.rename_tool(name.trim())?;
    }
    if args.given_location {
        rows.give_location();
    }
    Ok((rows, kind))
}

/// Writes `rows`, and says where. They take the place of an earlier table, unless other tools remain in it.
fn write(
    study: &EditedStudy,
    rows: &OutcomeRows,
    name: &str,
    earlier: Option<&EarlierTable>,
    source: PathBuf,
) -> Result<String> {
    let text = rows.to_csv(&study.inputs.ids)?;
    if let Some(earlier) = earlier {
        let output = study.claim_results(&earlier.declared, &[source]).map_err(|error| {
            error.help(format!("give this run another --name, or remove that table from {}", study.file.name()))
        })?;
        match earlier.rows.to_csv_without(&rows.tools().collect::<Vec<_>>())? {
            Some(others) => output.write(others)?,
            None => return output.write(text).map(|()| earlier.declared.clone()),
        }
    }
    let table = study.free_path(name, ".csv");
    study.add_results(&table, text)?;
    Ok(table)
}
