//! `eapr compare`.

use std::path::{Path, PathBuf};

use eapr_base::guard::SingleOutput;
use eapr_base::{Error, Result};
use eapr_report::answers::comparison::Comparison;
use eapr_report::answers::{Excerpt, benchmarks};
use eapr_study::Observations;

use super::output::OutputArgs;
use crate::cli::Context;
use crate::cli::study::{StudyArgs, StudySettings};
use crate::cli::values::place_among;

#[derive(clap::Args)]
#[command(override_usage = "eapr compare [OPTIONS] [A] [B] [PIPELINE]")]
pub struct Args {
    /// Two names, or one to set against all the others, or none for every pair; then the pipeline file or a bundle
    /// [default: eapr.toml, or else the built-in study]
    #[arg(value_name = "A B PIPELINE", num_args = 0..=3)]
    words: Vec<String>,
    /// The names are of benchmarks: test whether their bugs differ, and in which features
    #[arg(long)]
    benchmarks: bool,
    /// Compare only these tools [default: report.tools, or all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', conflicts_with = "benchmarks")]
    tools: Vec<String>,
    /// Also draw which tools succeed together, as an UpSet figure in FILE (.svg or .pdf)
    #[arg(long, value_name = "FILE", conflicts_with = "benchmarks")]
    figure: Option<PathBuf>,
    #[command(flatten)]
    settings: StudySettings,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(Args { mut words, benchmarks, tools, figure, settings, output }: Args, context: &Context) -> Result<()> {
    let count = words.len();
    let pipeline = words.pop_if(|last| count > 2 || is_study(Path::new(last))).map(PathBuf::from);
    let args = StudyArgs { pipeline, settings };
    // Tools are compared by their outcomes alone, so no program has to be measured.
    let study = if benchmarks { args.observe(context)? } else { Observations::of_outcomes(&args.file()?)? };
    let study = output.prepare(study, context);
    let excerpt = if benchmarks { of_benchmarks(&study, &words)? } else { of_tools(&study, &words, &tools)? };
    if let Some(path) = figure {
        draw(&excerpt, &study, &path)?;
    }
    output.print(&excerpt, &study, context)
}

/// A tool's name may have a dot or a slash, and a folder may be called after it.
fn is_study(path: &Path) -> bool {
    path.extension().is_some_and(|end| end == "toml" || end == "zip")
        || ["eapr.toml", "bundle.json"].iter().any(|name| path.join(name).is_file())
}

fn of_tools(study: &Observations, words: &[String], tools: &[String]) -> Result<Excerpt> {
    let names = study.tool_names();
    let chosen = choose("tool", words, &names)?;
    let mut others = tools.iter().map(|tool| place_among("tool", tool, &names)).collect::<Result<Vec<_>>>()?;
    others.sort_unstable();
    others.dedup();
    let others = if others.is_empty() { study.shown_tools() } else { others };
    let comparison = match chosen[..] {
        [a, b] => Comparison::of_one(study, a, &[b]),
        [one] => Comparison::of_one(study, one, &others),
        _ => Comparison::of_all(study, &others),
    };
    if comparison.pairs.is_empty() {
        return Err(Error::new("one tool is left, with none to compare it with").help("name another with --tools"));
    }
    Ok(comparison.excerpt(chosen.len() == 2))
}

fn of_benchmarks(study: &Observations, words: &[String]) -> Result<Excerpt> {
    let names = benchmarks::names(study);
    let chosen = choose("benchmark", words, &names)?;
    Ok(benchmarks::compare(study, &Vec::from_iter(chosen.into_iter().map(|place| names[place]))))
}

/// The places of `words` among the `names`.
fn choose(kind: &str, words: &[String], names: &[&str]) -> Result<Vec<usize>> {
    let chosen = words.iter().map(|word| place_among(kind, word, names)).collect::<Result<Vec<_>>>()?;
    match chosen[..] {
        _ if names.len() < 2 => Err(Error::new(format!("the study has no two {kind}s to compare"))
            .help(format!("add one with `eapr add {kind}`"))),
        [a, b] if a == b => Err(Error::new(format!("`{}` cannot be compared with itself", names[a]))
            .help(format!("name another {kind}, or only this one to compare it with all the others"))),
        _ => Ok(chosen),
    }
}

fn draw(excerpt: &Excerpt, study: &Observations, path: &Path) -> Result<()> {
    let (svg, pdf) = excerpt.figure(&study.pipeline.report.width).ok_or_else(|| {
        Error::new("there is nothing to draw, since no tool succeeds on a bug that they all tried")
            .help("choose fewer tools with --tools, or leave out --figure")
    })?;
    let bytes = match path.extension().map(|end| end.to_ascii_lowercase()) {
        Some(end) if end == "svg" => svg.into_bytes(),
        Some(end) if end == "pdf" => pdf,
        _ => {
            return Err(Error::new(format!("cannot tell the format of {}", path.display()))
                .help("end its name in .svg or .pdf"));
        }
    };
    SingleOutput::claim("figure", path, &[], None)?.write(bytes)
}
