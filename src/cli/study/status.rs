//! `eapr status`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;

use eapr_base::Result;
use eapr_base::words::some_of;
use eapr_study::status;
use eapr_study::status::{StageState, StageStatus, StudyStatus};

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
    /// Unused, so that `run` can be changed to `status` in any command
    #[arg(long, hide = true)]
    out: Option<PathBuf>,
}

pub fn run(args: StatusArgs, context: &Context) -> Result<Answer> {
    let file = args.study.file()?;
    let status =
        status::status(&looking_database(store_of(&file, context), context), &file, &args.study.source_options())?;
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
    text + if status.up_to_date { "\nEverything is up to date.\n" } else { "" }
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
