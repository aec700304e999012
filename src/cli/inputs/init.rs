//! `eapr init`: a pipeline file to start from.

use std::path::PathBuf;

use eapr_base::{Error, Result};
use eapr_study::pipeline::DEFAULT_NAME;
use serde_json::json;

use crate::cli::{Answer, Context};

const TEMPLATE: &str = include_str!("template.toml");

#[derive(clap::Args)]
pub struct Args {
    /// The study's folder, or the name of its .toml file [default: eapr.toml here]
    path: Option<PathBuf>,
    /// Start from the built-in study's bugs and tools
    #[arg(long)]
    built_in: bool,
    /// Start from Defects4J 3, with 18 language models and a coding agent
    #[arg(long, conflicts_with = "built_in")]
    modern: bool,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let path = match args.path.unwrap_or_default() {
        file if file.extension().is_some_and(|extension| extension == "toml") => file,
        folder => folder.join(DEFAULT_NAME),
    };
    if path.symlink_metadata().is_ok() {
        return Err(
            Error::new(format!("{} already exists", path.display())).help("edit it, or name another folder or file")
        );
    }
    let text = match (args.built_in, args.modern) {
        (true, _) => TEMPLATE.replace("# extends =", "extends ="),
        (_, true) => TEMPLATE.replace("# extends = \"built-in\"", "extends = \"modern\""),
        _ => TEMPLATE.to_owned(),
    };
    eapr_base::guard::create(&path, text.as_bytes())?;
    if context.json {
        context.print_json(&json!({ "pipeline": path.to_string_lossy() }))?;
    } else {
        context.print(format!("Wrote {}. Next: `eapr add benchmark SOURCE`, then `eapr run`.\n", path.display()))?;
    }
    Ok(Answer::Yes)
}
