//! `eapr subset`.

use eapr_base::Result;
use eapr_report::answers::subset;

use super::output::OutputArgs;
use crate::cli::Context;
use crate::cli::study::StudyArgs;

#[derive(clap::Args)]
pub struct Args {
    /// How many bugs to pick
    #[arg(value_name = "N")]
    size: usize,
    #[command(flatten)]
    study: StudyArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let study = args.output.prepare(args.study.observe(context)?, context);
    let (ids, excerpt) = subset::choose(&study, args.size)?;
    if !args.output.is_plain(context) {
        return args.output.print(&excerpt, &study, context);
    }
    context.print(ids.join("\n") + "\n")?;
    context.note(excerpt.text().trim_end());
    Ok(())
}
