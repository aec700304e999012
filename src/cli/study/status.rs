//! `eapr status`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;

use eapr_base::Result;
use eapr_base::words::some_of;
use eapr_study::status;
use eapr_study::status::{ResultsState, ResultsStatus, StageState, StageStatus, StudyStatus};

use super::arguments::{StudyArgs, looking_database, store_of};
use crate::cli::{Answer, Context};

/// Nodes that are named for one reason before the rest are only counted.
const NAMED_NODES: usize = 4;

#[derive(clap::Args)]
pub struct StatusArgs {
    #[command(flatten)]
    study: StudyArgs,
    /// Print the graph of stages as a Mermaid flowchart
    #[arg(long, conflicts_with = "json")]
    mermaid: bool,
    /// The study's outputs [default: NAME-results beside NAME.toml]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(args: StatusArgs, context: &Context) -> Result<Answer> {
    let file = args.study.file()?;
    let (db, out) =
        (looking_database(store_of(&file, context), context), args.out.unwrap_or_else(|| file.results_folder()));
    let status = status::status(&db, &file, &args.study.source_options(), &out)?;
    if context.json {
        context.print_json(&status)?;
    } else {
        context.print(if args.mermaid { mermaid(&status) } else { text(&status) })?;
    }
    Ok(Answer::Yes)
}

fn text(status: &StudyStatus) -> String {
    let mut text = String::new();
    if !status.changed.is_empty() {
        text += &format!("Changed since the last run: {}.\n\n", status.changed.join(", "));
    }
    for (stage, of_stage) in &status.stages {
        let _ = writeln!(text, "{:<13} {}", stage.name(), state(of_stage));
        let mut by_reason = BTreeMap::<&str, Vec<&str>>::new();
        of_stage.stale.iter().for_each(|stale| by_reason.entry(&stale.because).or_default().push(&stale.node));
        for (because, nodes) in by_reason {
            let _ = writeln!(text, "{:<15} {}: {because}", "", some_of(&nodes, NAMED_NODES));
        }
    }
    let ResultsStatus { folder, state, because } = &status.results;
    text + &match state {
        ResultsState::Current if status.up_to_date => "\nEverything is up to date.\n".to_owned(),
        ResultsState::Current => {
            format!("\nThe results in {folder} are of these inputs, though the cache lacks some of the work.\n")
        }
        ResultsState::Absent => format!("\nThere are no results in {folder} yet; `eapr run` writes them.\n"),
        ResultsState::Stale => format!("\nThe results in {folder} are stale: {}.\n", some_of(because, NAMED_NODES)),
    }
}

fn state(stage: &StageStatus) -> String {
    match stage.state {
        StageState::Current => "up to date".to_owned(),
        StageState::WillRecompute => {
            format!("will compute {} of {}", stage.stale.len(), stage.stale.len() + stage.current)
        }
        StageState::MayRecompute => "may recompute".to_owned(),
    }
}

fn mermaid(status: &StudyStatus) -> String {
    let mut chart = "flowchart LR\n".to_owned();
    for (stage, of_stage) in &status.stages {
        let class = match of_stage.state {
            StageState::Current => "current",
            StageState::WillRecompute => "stale",
            StageState::MayRecompute => "unsure",
        };
        let name = stage.name();
        let _ = writeln!(chart, "    {name}[\"{name}<br>{}\"]:::{class}", state(of_stage));
        stage.reads().iter().for_each(|read| _ = writeln!(chart, "    {} --> {name}", read.name()));
    }
    chart
        + "    classDef current stroke:#009e73\n    classDef stale stroke:#d55e00,stroke-width:3px\n    classDef unsure stroke-dasharray:4\n"
}
