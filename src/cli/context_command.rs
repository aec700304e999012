//! `eapr context`: what a language model needs to know of one method.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use eapr_base::{Error, Result, Store};
use eapr_java::Library;
use eapr_llm::{BugEvidence, FileLine, LlmParams, MethodId, MethodIndex, Stop, locate};
use eapr_source::{Discovered, discover};
use rayon::prelude::*;

use super::{Answer, Context};
use crate::cli::values::read_text;

/// How many files' contexts are held at once.
const BATCH: usize = 256;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("methods"))]
pub struct Args {
    /// A project, a plain folder or one Java file. Nothing in it is run
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Any line of the method; the end of the file's path is enough [default: the likeliest method]
    #[arg(long, value_name = "FILE:LINE", group = "methods")]
    at: Option<FileLine>,
    /// Every method of the main source, without tests or report
    #[arg(long, group = "methods", conflicts_with_all = ["failing", "report"])]
    all: bool,
    /// The budget, at three bytes a token
    #[arg(long, value_name = "N", default_value_t = LlmParams::default().context_tokens)]
    tokens: u64,
    /// The tests that show the bug, as CLASS#METHOD [default: those in the project's test reports]
    #[arg(long, value_name = "TEST", value_delimiter = ',')]
    failing: Vec<String>,
    /// A bug report, as text
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Jars, or folders of jars or classes, whose signatures may be shown
    #[arg(long, value_name = "PATHS")]
    classpath: Vec<OsString>,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let library = Library::with_class_path(&args.classpath.iter().flat_map(std::env::split_paths).collect::<Vec<_>>())?;
    let store = context.store(None);
    let (index, mut evidence) = open(&args.folder, &args.failing, args.report.as_deref(), library, &store, context)?;
    let method = match &args.at {
        _ if args.all => return print_all(&index, args.tokens, context),
        Some(place) => index.find(place)?,
        None => likeliest(&index, &evidence, &args.folder, &store)?,
    };
    evidence.passing = index.tests_calling(method, &evidence.failing);
    let mut found = index.context(method, &evidence, args.tokens);
    index.add_helpers(method, &mut found);
    if found.tokens > args.tokens {
        context.warn(format_args!("the method alone has about {} tokens, and is not cut", found.tokens));
    }
    context.note(format_args!(
        "{}: about {} tokens in {} items; {} left out",
        found.method,
        found.tokens,
        found.items.len(),
        found.left_out
    ));
    if context.json { context.print_json(&found) } else { context.print(found.to_string()) }.map(|()| Answer::Yes)
}

fn likeliest(index: &MethodIndex, evidence: &BugEvidence, folder: &Path, store: &Store) -> Result<MethodId> {
    let is_described = evidence.report.is_some() || !evidence.failing.is_empty();
    let suspects = match is_described.then(|| locate(index, evidence, folder, store, None)) {
        Some(Err(Stop::Failed(error))) => return Err(error),
        found => found.and_then(Result::ok),
    };
    suspects.and_then(|suspects| Some(suspects.first()?.method)).ok_or_else(|| {
        Error::new("no failing test or report points to a method").help(
            "describe the bug with --failing CLASS#METHOD or --report FILE, or choose with --at FILE:LINE or --all",
        )
    })
}

/// A folder's index, and what its test reports and the user say of its bug.
pub fn open(
    folder: &Path,
    failing: &[String],
    report: Option<&Path>,
    library: Library,
    store: &Store,
    context: &Context,
) -> Result<(MethodIndex, BugEvidence)> {
    let report = report.map(read_text).transpose()?;
    let Discovered { source, failures, notes, .. } = discover(folder, failing)?;
    notes.iter().for_each(|note| context.note(note));
    let index = MethodIndex::of_source(&source, library, store)?;
    let evidence = BugEvidence::new(report, &failures, &index);
    Ok((index, evidence))
}

/// With `--json`, a list with a method on each line.
fn print_all(index: &MethodIndex, tokens: u64, context: &Context) -> Result<Answer> {
    let files: Vec<_> = (0..index.files.len()).filter(|&file| !index.files[file].is_test).collect();
    let write = |method| {
        let mut found = index.context(method, &BugEvidence::default(), tokens);
        index.add_helpers(method, &mut found);
        if context.json {
            serde_json::to_string(&found).expect("a context has only text and numbers")
        } else {
            found.to_string()
        }
    };
    let [open, separator, close] = if context.json { ["[\n", ",\n", "\n]\n"] } else { [""; 3] };
    let mut count = 0;
    context.print(open)?;
    for batch in files.chunks(BATCH) {
        eapr_base::interrupt::check()?;
        let texts: Vec<_> = batch.par_iter().flat_map_iter(|&file| index.methods_in(file).map(write)).collect();
        context.print(if count > 0 && !texts.is_empty() { separator } else { "" })?;
        context.print(texts.join(separator))?;
        count += texts.len();
    }
    context.print(close)?;
    context.note(format_args!("{count} methods in {} files", files.len()));
    Ok(Answer::Yes)
}
