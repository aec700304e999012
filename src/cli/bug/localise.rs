//! `eapr localise`: a ranking of lines, from the project's own tests.

use std::collections::HashSet;

use eapr_base::Result;
use eapr_jvm::{Project, RankedSourceLine, Spectrum, TestRun};
use eapr_tables::write::CsvWriter;
use eapr_tables::{Formula, Probe};
use serde::Serialize;
use serde_json::json;

use super::java::{BugArgs, describe_left_out, names};
use super::localise_text;
use super::localise_text::TextArgs;
use super::probe::note_probe;
use crate::cli::values::one_of;
use crate::cli::{Answer, Context};

#[derive(clap::Args)]
pub struct Args {
    /// How to score a line from the tests that run it
    #[arg(long, value_name = "NAME", default_value = "ochiai", value_parser = one_of::<Formula>())]
    formula: Formula,
    /// List at most this many lines
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Also list the lines that only passing tests run; with --json, also each test's lines
    #[arg(long)]
    all: bool,
    /// Put first the lines where one small change makes the failing tests pass
    #[arg(long, conflicts_with_all = ["no_coverage", "report"])]
    probe: bool,
    #[command(flatten)]
    bug: BugArgs,
    #[command(flatten, next_help_heading = "Without coverage")]
    text: TextArgs,
}

#[derive(Serialize)]
struct RankedRow<'a> {
    rank: usize,
    file: &'a str,
    class: &'a str,
    line: u32,
    score: f64,
    failing: u32,
    passing: u32,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    if args.text.is_chosen() {
        return localise_text::run(&args.text, &args.bug, args.top, context);
    }
    let store = context.store(None);
    let (project, spectrum) = args.bug.run_tests(&store, context)?;
    let (mut ranking, failures) = (spectrum.ranking(args.formula), spectrum.failures());
    let probe =
        (args.probe && !failures.is_empty()).then(|| eapr_jvm::probe(&project, &failures, &store)).transpose()?;
    if let Some(probe) = &probe {
        note_probe(probe, context);
        lift_angelic_lines(&mut ranking, probe);
    }
    let listed = ranking.iter().filter(|ranked| args.all || ranked.failing > 0).take(args.top.unwrap_or(usize::MAX));
    let rows: Vec<_> = listed
        .enumerate()
        .map(|(index, ranked)| RankedRow {
            rank: index + 1,
            file: file_of(&project, &ranked.line.class),
            class: &ranked.line.class,
            line: ranked.line.number,
            score: ranked.score,
            failing: ranked.failing,
            passing: ranked.passing,
        })
        .collect();
    if context.json {
        let tests: Vec<_> = spectrum.tests.iter().map(|run| describe(run, args.all, &project, &spectrum)).collect();
        let (flaky, ignored) = (names(&spectrum.flaky), names(&spectrum.ignored));
        let mut printed = json!({
            "formula": args.formula, "lines": rows, "tests": tests, "flaky": flaky, "ignored": ignored,
            "left_out": describe_left_out(&project, &spectrum),
        });
        if args.probe {
            printed["probe"] = json!(probe);
        }
        context.print_json(&printed)?;
    } else {
        let mut csv = CsvWriter::new(["rank", "file", "class", "line", "score", "failing", "passing"]);
        for row in &rows {
            csv.count(row.rank).text(row.file).text(row.class).count(row.line as usize).number(row.score);
            csv.count(row.failing as usize).count(row.passing as usize).end_row();
        }
        context.print(csv.finish())?;
    }
    let has_suspect = ranking.iter().any(|ranked| ranked.failing > 0);
    if !has_suspect {
        let why =
            if spectrum.failing().next().is_none() { "no test fails" } else { "no failing test runs the main source" };
        context.note(format_args!("{why}, so no line is suspicious"));
    }
    Ok(has_suspect.into())
}

/// By their scores, since readers of a ranking sort it again.
fn lift_angelic_lines(ranking: &mut [RankedSourceLine], probe: &Probe) {
    let angelic: HashSet<_> = probe.angelic.iter().map(|switch| (&switch.class, switch.line)).collect();
    let highest = ranking.first().map_or(0.0, |ranked| ranked.score);
    for ranked in ranking.iter_mut().filter(|ranked| angelic.contains(&(&ranked.line.class, ranked.line.number))) {
        ranked.score += highest;
    }
    ranking.sort_by(|a, b| b.score.total_cmp(&a.score));
}

fn file_of<'a>(project: &'a Project, class: &str) -> &'a str {
    project.file_of(class).map_or("", |file| &project.files[file].path)
}

fn describe(run: &TestRun, with_lines: bool, project: &Project, spectrum: &Spectrum) -> serde_json::Value {
    let reason = run.verdict.is_failure().then(|| run.reason());
    let mut described = json!({ "test": run.test.to_string(), "verdict": run.verdict, "reason": reason });
    if with_lines {
        let mut by_file = std::collections::BTreeMap::<_, std::collections::BTreeSet<_>>::new();
        for line in run.lines.iter().map(|&line| &spectrum.lines[line as usize]) {
            by_file.entry(file_of(project, &line.class)).or_default().insert(line.number);
        }
        described["lines"] = json!(by_file);
    }
    described
}
