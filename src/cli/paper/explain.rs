//! `eapr explain`.

use eapr_base::Result;
use eapr_report::answers::explanation;

use super::output::OutputArgs;
use crate::cli::Context;
use crate::cli::study::StudyArgs;
use crate::cli::values::place_among;

#[derive(clap::Args)]
pub struct Args {
    /// A tool of the study
    tool: String,
    #[command(flatten)]
    study: StudyArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let study = args.output.prepare(args.study.observe(context)?, context);
    let tool = place_among("tool", &args.tool, &study.tool_names())?;
    args.output.print(&explanation::explain(&study, &[tool])[0].excerpt(), &study, context)
}
