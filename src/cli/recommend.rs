//! `eapr recommend`: tools in the order to try them, with chance, expected time and reasons.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use eapr_base::guard::SingleOutput;
use eapr_base::words::{counted, percent};
use eapr_base::{Error, Result};
use eapr_measure::features::{BuggyProgram, Measurer};
use eapr_select::selector::recommendation::{Attempt, Outlook};
use eapr_select::selector::{Limits, MeasuredBug, ProjectHistory, Recommendation, wording};
use eapr_tables::write::aligned;
use eapr_tables::{CostUnit, InputFile};

use super::bug::probe::ProbeArgs;
use super::engines::BUILT_IN_NAME;
use super::program::ProgramArgs;
use super::{Answer, Context};
use crate::catalogue::set_aside_unfit_tools;
use crate::models::Models;

/// The text gives reasons for this many of a bug's attempts; the JSON has them all.
const EXPLAINED: usize = 3;

#[derive(clap::Args)]
pub struct Args {
    /// Each bug's project folder, or one Java file
    #[arg(required = true, value_name = "DIR")]
    dirs: Vec<PathBuf>,
    #[command(flatten)]
    program: ProgramArgs,
    /// Consider only these tools, even if they seem unable to run the project
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    tools: Vec<String>,
    /// Leave out attempts with a lower chance, such as 0.05 or 5%; exit 1 if none is left
    #[arg(long, value_name = "CHANCE", value_parser = chance, default_value = "0", hide_default_value = true)]
    min_chance: f64,
    /// Schedule the best attempts that fit in this time, such as 2h or 90m, or in this many tokens or this much money
    #[arg(long, value_name = "AMOUNT", value_parser = budget)]
    budget: Option<Budget>,
    /// Heed this table of the project's outcomes so far, and leave out the attempts that it lists
    #[arg(long, value_name = "TABLE")]
    history: Option<PathBuf>,
    /// Use this model.eapr [default: the built-in model for what is known of each bug]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Also write a page that shows the bugs on the map
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Probing")]
    probing: ProbeArgs,
}

#[derive(Clone, Copy)]
struct Budget {
    amount: f64,
    is_time: bool,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let models = args.model.as_deref().map_or_else(|| Ok(Models::built_in()), Models::open)?;
    let mut limits = Limits::default();
    (limits.tools, limits.min_chance, limits.budget) =
        (args.tools, args.min_chance, args.budget.map(|budget| budget.amount));
    let store = context.store(None);
    let (measurer, options) =
        (Measurer::new(Some(store.clone())).in_parallel(), args.program.options(models.formula()?));
    if options.formula != models.formula()? && options.suspicious.is_some() {
        context.warn(format_args!(
            "the model's own bugs were scored by {}, so its chances may not hold",
            models.formula()?.name()
        ));
    }
    let inputs: Vec<_> =
        [&args.model, &args.history, &options.suspicious, &options.trace].into_iter().flatten().cloned().collect();
    let page = args.html.as_ref().map(|path| SingleOutput::claim("page", path, &inputs, None)).transpose()?;
    if args.dirs.len() > 1 && (options.suspicious.is_some() || options.trace.is_some() || !options.failing.is_empty()) {
        return Err(Error::new("--suspicious, --failing and --trace describe one bug, but several folders are named")
            .help("name one folder, or leave each bug's failing tests in its build's reports"));
    }
    let mut measured = Vec::new();
    for (place, path) in args.dirs.iter().enumerate() {
        if !args.dirs[..place].contains(path) {
            let program = BuggyProgram::open(path, &options, &measurer)?;
            let probe = args.probing.run(path, &args.program, &store, context)?;
            limits.check(models.choose(&program, probe.as_ref())?)?;
            let mut bug = models.measure(path.display().to_string(), &program, probe.as_ref())?;
            set_aside_unfit_tools(&mut bug, path, &options.failing, &limits);
            measured.push(bug);
        }
    }
    if args.budget.is_some_and(|budget| budget.is_time)
        && let Some(unit @ (CostUnit::Tokens | CostUnit::Money)) = measured[0].model.cost_unit
    {
        let message = format!("the budget is a time, but the model counts {}", wording::unit_name(unit));
        return Err(Error::new(message).help("give --budget a plain number"));
    }

    let history = args.history.as_deref().map(|path| read_history(path, &mut measured)).transpose()?;
    let history = history.filter(|history| history.attempts() > 0);
    let recommendation = Recommendation::new(&measured, &limits, history.as_ref(), crate::models::feature_label);
    for bug in &recommendation.bugs {
        let about = if measured.len() > 1 { format!("{}: ", bug.bug) } else { String::new() };
        bug.notes.iter().for_each(|note| context.note(format_args!("{about}{note}")));
        bug.warnings.iter().for_each(|warning| context.warn(format_args!("{about}{warning}")));
    }
    if let Some(page) = page {
        page.write(eapr_report::recommendation(measured[0].model, &recommendation)?)?;
    }
    if context.json {
        context.print_json(&recommendation)?;
    } else {
        context.print(text(&recommendation, history.as_ref()))?;
    }
    Ok(Answer::from(!recommendation.tools.is_empty()))
}

/// Also tells the `bugs` what of it is left unread, and what it holds of them.
fn read_history(path: &Path, bugs: &mut [MeasuredBug]) -> Result<ProjectHistory> {
    let (model, name) = (bugs[0].model, path.display());
    let history = ProjectHistory::read(&InputFile::read(path)?, model.cost_unit)?;
    let unknown = history.tools().filter(|tool| model.known_tool(tool, None).is_none());
    bugs[0]
        .warnings
        .extend(unknown.map(|tool| format!("{name}: the model does not know {tool}, so its rows are not read")));
    bugs[0].warnings.extend(history.warnings.iter().cloned());
    if let Some(unit) = model.cost_unit.filter(|&unit| history.attempts() > 0 && history.cost_unit() != Some(unit)) {
        bugs[0].warnings.push(format!("{name} has no `{}`, so only the chances heed it", wording::unit_name(unit)));
    }
    for bug in bugs {
        let tried = history.tried_on(&bug.name);
        bug.notes.extend(match tried.iter().find(|(_, good)| *good) {
            Some((tool, _)) => Some(format!("{tool} has patched this bug already")),
            None => (!tried.is_empty())
                .then(|| format!("leaving out {} that failed on this bug", counted(tried.len(), "tool"))),
        });
    }
    Ok(history)
}

fn chance(text: &str) -> Result<f64, &'static str> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    let chance = number.trim().parse::<f64>().ok().map(|number| number / whole);
    chance
        .filter(|chance| (0.0..=1.0).contains(chance))
        .ok_or("give a number from 0 to 1, such as 0.05, or a percentage, such as 5%")
}

fn budget(text: &str) -> Result<Budget, &'static str> {
    match (text.parse::<f64>(), humantime::parse_duration(text)) {
        (Ok(amount), _) if amount >= 0.0 => Ok(Budget { amount, is_time: false }),
        (_, Ok(time)) => Ok(Budget { amount: time.as_secs_f64(), is_time: true }),
        _ => Err("give a time, such as 2h or 90m, or a plain number of seconds, tokens or money"),
    }
}

fn text(Recommendation { tools, bugs, .. }: &Recommendation, history: Option<&ProjectHistory>) -> String {
    let mut text = if tools.is_empty() {
        let among = if bugs.iter().any(|bug| !bug.set_aside.is_empty()) { "that can run the project " } else { "" };
        format!("No tool {among}is worth running within these limits.\n")
    } else {
        table(tools, bugs.len() > 1)
    };
    for bug in bugs {
        text.push('\n');
        explain(&mut text, bug, tools, history).expect("a string takes any text");
    }
    text + how_to_run(tools)
}

fn how_to_run(attempts: &[Attempt]) -> &'static str {
    let lists_built_in = attempts.iter().any(|attempt| attempt.tool == BUILT_IN_NAME);
    let lists_others = attempts.iter().any(|attempt| attempt.tool != BUILT_IN_NAME);
    match (lists_built_in, lists_others) {
        (true, true) => {
            "\n`eapr repair DIR` runs the tool called eapr, and `eapr tools` says where to get the others.\n"
        }
        (true, false) => "\n`eapr repair DIR` runs the tool called eapr.\n",
        (false, true) => "\n`eapr tools` says where to get each tool and how to run it.\n",
        (false, false) => "",
    }
}

fn table(attempts: &[Attempt], names_bugs: bool) -> String {
    let costs: Vec<Option<(f64, CostUnit)>> = attempts.iter().map(cost).collect();
    let cost_title =
        costs.iter().flatten().next().map(|&(_, unit)| if unit == CostUnit::Seconds { "time" } else { "cost" });
    let header = [Some("#"), names_bugs.then_some("bug"), Some("tool"), Some("chance"), cost_title];
    let header: Vec<_> = header.into_iter().flatten().collect();
    let rows = attempts.iter().zip(costs).enumerate().map(|(place, (attempt, cost))| {
        let (bug, cost) =
            (names_bugs.then(|| attempt.bug.clone()), cost.map(|(amount, unit)| wording::cost(amount, unit)));
        let cells =
            [Some((place + 1).to_string()), bug, Some(attempt.tool.clone()), Some(percent(attempt.chance)), cost];
        cells.into_iter().flatten().collect()
    });
    aligned(&header, rows, 1..2 + usize::from(names_bugs), 1)
}

fn cost(attempt: &Attempt) -> Option<(f64, CostUnit)> {
    let costs =
        [(attempt.seconds, CostUnit::Seconds), (attempt.tokens, CostUnit::Tokens), (attempt.money, CostUnit::Money)];
    costs.into_iter().find_map(|(amount, unit)| Some((amount?, unit)))
}

fn explain(
    text: &mut String,
    bug: &Outlook,
    attempts: &[Attempt],
    history: Option<&ProjectHistory>,
) -> std::fmt::Result {
    let own: Vec<&Attempt> = attempts.iter().filter(|attempt| attempt.bug == bug.bug).collect();
    match own.len() {
        0 => writeln!(text, "{}: no attempt", bug.bug)?,
        _ => {
            writeln!(text, "{}: {} chance that some attempt succeeds; stop at the first", bug.bug, percent(bug.chance))?
        }
    }
    if !bug.set_aside.is_empty() {
        explain_set_aside(text, bug)?;
        if own.is_empty() {
            return writeln!(text, "  Try `eapr repair {}`, or a coding agent: `eapr tools mini-swe-agent`.", bug.bug);
        }
    }
    if let Some(history) = history {
        writeln!(
            text,
            "  The chances and costs heed {} in this project.",
            counted(history.attempts(), "earlier attempt")
        )?;
    }
    if bug.usual_rates {
        let these = if history.is_some() { "They start from" } else { "These are" };
        writeln!(text, "  {these} the tools' usual rates, since the model has no held-out skill on such a bug.")?;
        if bug.findings.is_empty() {
            return writeln!(
                text,
                "  --probe runs the failing tests for a few seconds, and gives chances that follow the bug."
            );
        }
    }
    if !bug.findings.is_empty() {
        writeln!(text, "  The probe")?;
        bug.findings.iter().try_for_each(|finding| writeln!(text, "    {finding}"))?;
        writeln!(text, "    This foretells a patch that passes the tests, not a right one.")?;
    }
    for attempt in own.iter().take(if bug.usual_rates { 0 } else { EXPLAINED }) {
        writeln!(text, "  {}", attempt.tool)?;
        if attempt.reasons.is_empty() {
            writeln!(text, "    no one feature moves its chance")?;
        }
        attempt.reasons.iter().try_for_each(|reason| writeln!(text, "    {}", reason.text))?;
    }
    writeln!(text, "  Most like")?;
    for known in &bug.nearest {
        let tools = if known.patched_by.is_empty() { "no tool".to_owned() } else { known.patched_by.join(", ") };
        writeln!(text, "    {}, patched by {tools}", known.bug)?;
    }
    Ok(())
}

fn explain_set_aside(text: &mut String, bug: &Outlook) -> std::fmt::Result {
    writeln!(text, "  Set aside (`eapr tools` lists what each needs, and --tools keeps one)")?;
    let mut by_reason = BTreeMap::<&str, Vec<&str>>::new();
    bug.set_aside.iter().for_each(|unfit| by_reason.entry(&unfit.reason).or_default().push(&unfit.tool));
    by_reason.iter().try_for_each(|(reason, tools)| writeln!(text, "    {}\n      {reason}", tools.join(", ")))
}
