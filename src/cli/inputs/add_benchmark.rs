//! `eapr add benchmark`: writes a benchmark's manifest, and names it in the pipeline file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use eapr_base::words::counted;
use eapr_base::{Error, Result};
use eapr_source::import::overlap::{Overlap, merge_projects};
use eapr_source::import::{Benchmark, BenchmarkOptions, BranchChoice};
use eapr_source::{Sources, import};
use eapr_tables::{InputFile, TreePatch};
use serde_json::json;

use super::study::{EditedStudy, PipelineArg};
use crate::built_in;
use crate::cli::study::SourcesArg;
use crate::cli::{Answer, Context};

/// How many duplicates the text names. `--json` names them all.
const NAMED: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// A folder of programs, .java files or a pattern for them, a git clone, Defects4J, GitBug-Java's records, or a manifest
    #[arg(required = true)]
    source: Vec<PathBuf>,
    /// What to call the benchmark; its bugs' ids start with this [default: from SOURCE]
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    name: Option<String>,
    /// A table of tools' outcomes on these bugs
    #[arg(long, value_name = "FILE")]
    outcomes: Option<PathBuf>,
    /// With one file a bug: the path of a bug's tests in its project, where {} is the bug's name
    #[arg(long, value_name = "PATTERN")]
    tests: Option<String>,
    /// With one branch a bug: take only the branches that match, such as 'bugs-dot-jar_*'
    #[arg(long, value_name = "PATTERN")]
    branches: Option<glob::Pattern>,
    /// With one branch a bug: the bug lies this many commits below the tip
    #[arg(long, value_name = "N")]
    back: Option<usize>,
    /// Also add bugs whose source the study already has under another id
    #[arg(long)]
    keep_duplicates: bool,
    #[command(flatten)]
    clones: SourcesArg,
    #[command(flatten)]
    study: PipelineArg,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let study = args.study.open()?;
    let branches = BranchChoice { pattern: args.branches, back: args.back };
    let options = BenchmarkOptions { name: args.name, tests: args.tests, branches, known: built_in::corpus_bugs()? };
    let mut benchmark = import::benchmark(&args.source, &options)?;
    let as_given = benchmark.bugs.clone();
    let overlap = merge_projects(
        &mut benchmark.bugs,
        &study.inputs.programs,
        &Sources::new(args.clones.sources),
        built_in::SKETCHES,
    );
    let taken: BTreeSet<&String> = study.inputs.ids.iter().collect();
    benchmark
        .bugs
        .retain(|bug| !taken.contains(&bug.id) && (args.keep_duplicates || !overlap.duplicates.contains_key(&bug.id)));
    if benchmark.bugs.is_empty() {
        let id = &as_given[0].id;
        let twin =
            overlap.duplicates.get(id).filter(|twin| *twin != id).map_or(String::new(), |twin| format!(" as `{twin}`"));
        return Err(Error::new(format!(
            "{} already has every one of these bugs, such as `{id}`{twin}",
            study.file.name()
        ))
        .help("to add them all the same, give --keep-duplicates and another --name"));
    }

    let folder = study.free_path(&benchmark.name, "");
    let mut files = Vec::new();
    let mut keys = vec![("name", benchmark.name.clone())];
    let mut write = |key, text| {
        files.push((format!("{folder}/{key}.csv"), text));
        (key, format!("{folder}/{key}.csv"))
    };
    keys.push(match benchmark.manifest.as_ref().filter(|_| benchmark.bugs == as_given) {
        Some(unchanged) => ("bugs", study.spell("", unchanged)),
        None => write("bugs", eapr_tables::write_manifest(&benchmark.bugs, |path| study.spell(&folder, path))),
    });
    if benchmark.bugs.iter().any(|bug| !bug.failures.is_empty()) {
        keys.push(write("failures", eapr_tables::write_failures(&benchmark.bugs)));
    }
    if let Some(path) = &args.outcomes {
        let ids: Vec<String> = benchmark.bugs.iter().map(|bug| bug.id.clone()).collect();
        let rows = [eapr_tables::read_outcomes(&InputFile::read(path)?)?];
        benchmark.notes.extend(eapr_tables::join_outcomes(&ids, &rows, &study.file.pipeline.outcomes)?.1);
        keys.push(write("outcomes", rows[0].to_csv(&ids)?));
    }
    // Two records may be of one commit, in a repository and in its fork.
    let patches = benchmark.bugs.iter().flat_map(|bug| bug.source.location.patches()).filter_map(|patch| match patch {
        TreePatch::Loaded { name, bytes } => Some((format!("{folder}/{name}"), String::from_utf8_lossy(bytes).into())),
        _ => None,
    });
    files.extend(patches.collect::<BTreeMap<_, _>>());
    study.add(&files, "benchmark", &keys)?;
    report(&study, &benchmark, &overlap, &keys[1].1, context)
}

fn report(
    study: &EditedStudy,
    benchmark: &Benchmark,
    overlap: &Overlap,
    manifest: &str,
    context: &Context,
) -> Result<Answer> {
    benchmark.notes.iter().for_each(|note| context.warn(note));
    if overlap.unread > 0 {
        let unread = counted(overlap.unread, "bug");
        context.warn(format!(
            "the source of {unread} is not at hand, so copies among them were sought only by id and project name"
        ));
    }
    let projects = benchmark.bugs.iter().map(|bug| &bug.project).collect::<BTreeSet<_>>().len();
    if context.json {
        context.print_json(&json!({
            "benchmark": benchmark.name,
            "bugs": benchmark.bugs.len(),
            "projects": projects,
            "manifest": manifest,
            "duplicates": overlap.duplicates,
            "known_projects": overlap.projects,
        }))?;
        return Ok(Answer::Yes);
    }
    let (bugs, projects) = (counted(benchmark.bugs.len(), "bug"), counted(projects, "project"));
    let mut lines = vec![format!(
        "Added {} to {}: {bugs} of {projects}, from {}.",
        benchmark.name,
        study.file.name(),
        benchmark.kind
    )];
    lines.push(format!("They are listed in {}.", study.file.resolve(manifest).display()));
    for (new, known) in overlap.duplicates.iter().take(NAMED) {
        let fate = if benchmark.bugs.iter().any(|bug| bug.id == *new) {
            "it is kept, in the same project"
        } else {
            "it is left out"
        };
        lines.push(format!("The study already has {new} as {known}, so {fate}."));
    }
    if overlap.duplicates.len() > NAMED {
        lines.push(format!("It already has {} of the bugs in all.", overlap.duplicates.len()));
    }
    let is_added = |project: &&String| benchmark.bugs.iter().any(|bug| bug.project == **project);
    let known: BTreeSet<&String> = overlap.projects.values().filter(is_added).collect();
    if !known.is_empty() {
        let names = known.iter().map(|name| name.as_str()).collect::<Vec<_>>().join(", ");
        let projects = counted(known.len(), "project");
        lines.push(format!("The new bugs join {projects} of the study, and will share folds with them: {names}."));
    }
    context.print(lines.join("\n") + "\n")?;
    Ok(Answer::Yes)
}
