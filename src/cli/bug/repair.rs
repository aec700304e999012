//! `eapr repair`: from a failing test to a plausible patch.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use eapr_assess::{Assessment, Assessor, Patch};
use eapr_base::error::{Error, Result};
use eapr_base::store::{Store, write_atomically};
use eapr_base::words::counted;
use eapr_jvm::{Project, Spectrum};
use eapr_repair::{Counts, DeclaredTool, Engine, Saving, Searched, Settings, Skipped, Subject, search};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use super::java::{BugArgs, duration, names};
use super::portfolio::PortfolioArgs;
use super::repair_llm;
use super::repair_llm::LlmArgs;
use crate::cli::{Answer, Context};

pub const CAVEAT: &str = "it passes every test, but may still be wrong, so read it before you apply it";

#[derive(clap::Args)]
pub struct Args {
    /// What writes the candidates
    #[arg(long, value_name = "NAME", default_value = "adaptive", conflicts_with = "portfolio")]
    engine: Engine,
    /// Stop after this long; run again to go on from there [default: 2m, none for a model, or each tool's own limit]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    budget: Option<Duration>,
    /// Stop after this many candidates, which unlike a time gives the same result everywhere
    #[arg(long, value_name = "N")]
    max_candidates: Option<usize>,
    /// Go on until this many patches are found; they are ranked as by `eapr assess`, and the best is printed
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    patches: u16,
    /// Also write each patch here, as 1.patch, 2.patch and so on
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Switch off parts of the method, to measure what they save
    #[arg(long, value_name = "PARTS", value_delimiter = ',', hide_short_help = true)]
    without: Vec<Saving>,
    /// Test this many skipped candidates of each equivalence, and compare their verdicts
    #[arg(long, value_name = "N", default_value_t = 0, hide_short_help = true)]
    audit: usize,
    #[command(flatten)]
    bug: BugArgs,
    #[command(flatten)]
    portfolio: PortfolioArgs,
    #[command(flatten)]
    llm: LlmArgs,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    args.check_engine()?;
    if args.engine == Engine::Llm {
        return repair_llm::run(&args.llm, &args.bug, args.budget, args.out.as_deref(), context);
    }
    let start = Instant::now();
    let portfolio = args.portfolio.open()?;
    let store = context.store(portfolio.as_ref().and_then(|portfolio| portfolio.file.cache_folder()).as_deref());
    let (project, spectrum) = failing_project(&args.bug, &store, context)?;
    let Some(portfolio) = portfolio else { return repair(&args, start, &project, &spectrum, &store, context) };

    let (id, study) = (args.bug.folder.display().to_string(), portfolio.file.resolve(""));
    let server = args.llm.model.server.server()?;
    let subject = Subject {
        id: &id,
        project: &project,
        spectrum: &spectrum,
        study: &study,
        store: &store,
        jobs: context.jobs(),
        server: server.as_ref(),
    };
    let (patch, tried) = portfolio.run(&subject, args.budget.map(|budget| start + budget), context)?;
    save(&args, &Vec::from_iter(&patch), &project)?;
    let found = patch.map(|patch| patch.diff(&project)).zip(tried.last());
    match &found {
        Some((_, last)) => context.note(format_args!("plausible patch from {}\n{CAVEAT}", last.tool)),
        None => context.note("no tool gave a patch that passes the tests"),
    }
    if context.json {
        let patches =
            found.iter().map(|(diff, last)| json!({ "tool": last.tool, "diff": String::from_utf8_lossy(diff) }));
        let status = if found.is_some() { "plausible" } else { "no-patch" };
        context.print_json(&json!({ "status": status, "patches": Vec::from_iter(patches), "tools": tried }))?;
    } else if let Some((diff, _)) = &found {
        context.print(diff)?;
    }
    Ok(found.is_some().into())
}

impl Args {
    /// An option of one engine would be lost on the other.
    fn check_engine(&self) -> Result<()> {
        let has_adaptive_option =
            self.max_candidates.is_some() || self.patches > 1 || !self.without.is_empty() || self.audit > 0;
        match self.engine {
            Engine::Adaptive if self.llm.is_used() => {
                Err(Error::new("an option for a language model is given, but none is used").help("add --engine llm"))
            }
            Engine::Llm if has_adaptive_option => {
                Err(Error::new("--max-candidates, --patches, --without and --audit are for the adaptive engine")
                    .help("bound a model with --max-tokens, and ask for more patches with --extra-calls"))
            }
            _ => Ok(()),
        }
    }
}

pub fn failing_project(bug: &BugArgs, store: &Store, context: &Context) -> Result<(Project, Spectrum)> {
    let (project, spectrum) = bug.run_tests(store, context)?;
    if spectrum.failing().next().is_none() {
        return Err(Error::new("no test fails, so there is nothing to repair").help("add a test that shows the bug"));
    }
    Ok((project, spectrum))
}

fn repair(
    args: &Args,
    start: Instant,
    project: &Project,
    spectrum: &Spectrum,
    store: &Store,
    context: &Context,
) -> Result<Answer> {
    let budget = args.budget.or_else(|| args.max_candidates.is_none().then(|| DeclaredTool::built_in().limit()));
    let settings = Settings {
        max_candidates: args.max_candidates,
        patches: args.patches.into(),
        without: args.without.iter().copied().collect(),
        audit: args.audit,
        ..Settings::until(budget.map(|budget| start + budget), context.jobs())
    };
    let bar = if context.quiet { ProgressBar::hidden() } else { ProgressBar::new_spinner() };
    bar.set_style(
        ProgressStyle::with_template("{spinner} {human_pos} candidates tried in {elapsed}")
            .expect("the template is valid"),
    );
    bar.enable_steady_tick(Duration::from_millis(200));
    let searched = search(project, spectrum, &settings, Some(store), &|tried| bar.inc(tried as u64));
    bar.finish_and_clear();
    let mut searched = searched?;
    let assessments =
        if args.patches > 1 { rank(&mut searched, project, spectrum, store, context)? } else { Vec::new() };

    let patches: Vec<_> = searched.found.iter().map(|found| &found.patch).collect();
    save(args, &patches, project)?;
    summarise(&searched, &assessments, context);
    if context.json {
        context.print_json(&describe(&searched, &assessments, project, spectrum, start.elapsed()))?;
    } else if let Some(patch) = patches.first() {
        context.print(patch.diff(project))?;
    }
    Ok((!patches.is_empty()).into())
}

/// Puts the patches in order, best first, and gives their assessments in that order.
fn rank(
    searched: &mut Searched,
    project: &Project,
    spectrum: &Spectrum,
    store: &Store,
    context: &Context,
) -> Result<Vec<Assessment>> {
    let patches: Vec<_> = searched.found.iter().map(|found| found.patch.clone()).collect();
    let settings = eapr_assess::Settings { jobs: context.jobs(), ..eapr_assess::Settings::default() };
    let assessments = Assessor::default().assess(&patches, project, spectrum, &settings, store)?;
    let order = eapr_assess::rank(&assessments);
    searched.found = order.iter().map(|&index| searched.found[index].clone()).collect();
    Ok(order.iter().map(|&index| assessments[index].clone()).collect())
}

fn save(args: &Args, patches: &[&Patch], project: &Project) -> Result<()> {
    let Some(folder) = &args.out else { return Ok(()) };
    (1..)
        .zip(patches)
        .try_for_each(|(number, patch)| write_atomically(&folder.join(format!("{number}.patch")), &patch.diff(project)))
}

fn summarise(searched: &Searched, assessments: &[Assessment], context: &Context) {
    let Counts { candidates, not_compiling, compilations, test_runs } = searched.counts;
    let Skipped { same_text, dead_code, instruction_order } = searched.skipped;
    if searched.reused > 0 {
        context.note(format_args!("resumed: {} were tried by an earlier run", counted(searched.reused, "candidate")));
    }
    context.note(format_args!(
        "{} at {} ({not_compiling} did not compile), {}, {}",
        counted(candidates, "candidate"),
        counted(searched.sites, "site"),
        counted(compilations, "compilation"),
        counted(test_runs, "test run")
    ));
    context.note(format_args!(
        "skipped as equivalent: {same_text} by text, {dead_code} as dead code, {instruction_order} by instruction order"
    ));
    if let Some(audit) = searched.audit {
        let (agreed, checked) = (audit.agreed.total(), audit.checked.total());
        context
            .note(format_args!("audit: {agreed} of {checked} skipped candidates got their representative's verdicts"));
    }
    for (index, found) in searched.found.iter().enumerate() {
        context.note(format_args!(
            "plausible patch at {}:{}, which {}",
            found.patch.files[0].path,
            found.line,
            found.kind.describe()
        ));
        if let Some(assessment) = assessments.get(index) {
            context.note(format_args!("  {}: {}", assessment.verdict.name(), assessment.explain()));
        }
    }
    context.note(match searched.found.len() {
        0 if searched.sites == 0 => "no patch: no failing test runs a statement of the main source",
        0 if searched.exhausted => "no patch: every candidate was tried, and no single edit passes the tests",
        0 => "no patch within the budget; run the same command again, or with a larger budget, to go on from here",
        _ => CAVEAT,
    });
}

fn describe(
    searched: &Searched,
    assessments: &[Assessment],
    project: &Project,
    spectrum: &Spectrum,
    time: Duration,
) -> serde_json::Value {
    let patches = searched.found.iter().enumerate().map(|(index, found)| {
        let (verdict, score) = assessments.get(index).map(|assessment| (assessment.verdict, assessment.score)).unzip();
        let diff = String::from_utf8_lossy(&found.patch.diff(project)).into_owned();
        json!({ "file": found.patch.files[0].path, "line": found.line, "edit": found.kind, "diff": diff, "verdict": verdict, "score": score })
    });
    json!({
        "status": if !searched.found.is_empty() { "plausible" } else if searched.exhausted { "no-patch" } else { "out-of-budget" },
        "patches": patches.collect::<Vec<_>>(),
        "sites": searched.sites,
        "candidates": searched.counts.candidates,
        "not_compiling": searched.counts.not_compiling,
        "compilations": searched.counts.compilations,
        "test_runs": searched.counts.test_runs,
        "skipped": searched.skipped,
        "reused": searched.reused,
        "audit": searched.audit,
        "flaky": names(&spectrum.flaky),
        "seconds": time.as_millis() as f64 / 1000.0,
    })
}
