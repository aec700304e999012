//! `eapr localise --no-coverage`: a ranking of lines from a report or a failing test, with nothing run.

use std::path::PathBuf;

use eapr_base::{Error, Result};
use eapr_java::Library;
use eapr_llm::{Adviser, LlmParams, Stop, locate};
use eapr_tables::write::CsvWriter;
use serde_json::json;

use super::java::BugArgs;
use crate::cli::engines::{MODEL_HEADING, ModelArgs};
use crate::cli::{Answer, Context, context_command};

#[derive(clap::Args)]
pub struct TextArgs {
    /// Run nothing: rank by the words of the failing tests that are named or reported
    #[arg(long, conflicts_with_all = ["formula", "all"])]
    no_coverage: bool,
    /// Rank by the words of this bug report too; implies --no-coverage
    #[arg(long, value_name = "FILE", conflicts_with_all = ["formula", "all"])]
    report: Option<PathBuf>,
    #[command(flatten)]
    model: ModelArgs,
    /// Cut off the reply of a model that thinks first at this many tokens
    #[arg(long, value_name = "N", default_value_t = LlmParams::default().reply_tokens, help_heading = MODEL_HEADING, hide_short_help = true)]
    reply_tokens: u64,
}

impl TextArgs {
    pub fn is_chosen(&self) -> bool {
        self.no_coverage || self.report.is_some()
    }
}

pub fn run(args: &TextArgs, bug: &BugArgs, top: Option<usize>, context: &Context) -> Result<Answer> {
    let (store, mut model) = (context.store(None), args.model.model(&context.cache_folder(None))?);
    let (index, evidence) =
        context_command::open(&bug.folder, &bug.failing, args.report.as_deref(), Library::default(), &store, context)?;
    if evidence.report.is_none() && evidence.failing.is_empty() {
        return Err(Error::new("without coverage, something must describe the bug")
            .help("give a bug report with --report FILE, or a test with --failing CLASS#METHOD"));
    }
    let note = |sentence: &str| context.note(sentence);
    let adviser = model.as_mut().map(|model| Adviser { model, reply_tokens: args.reply_tokens, note: &note });
    let suspects = locate(&index, &evidence, &bug.folder, &store, adviser).map_err(|stop| match stop {
        Stop::Failed(error) => error,
        Stop::Tokens | Stop::Time => Error::new("the model's server counts more tokens than there can be"),
    })?;
    // Fused ranks have no scale of their own, and readers of rankings expect a score.
    let rows = (1..).zip(&suspects).take(top.unwrap_or(usize::MAX)).map(|(rank, suspect)| {
        (
            rank,
            &index.files[suspect.method.file].path,
            index.class_name(suspect.method),
            suspect.line,
            1.0 / rank as f64,
        )
    });
    if context.json {
        let row = |(rank, file, class, line, score)| json!({ "rank": rank, "file": file, "class": class, "line": line, "score": score });
        context.print_json(
            &json!({ "lines": rows.map(row).collect::<Vec<_>>(), "usage": model.map(|model| model.usage) }),
        )?;
    } else {
        let mut csv = CsvWriter::new(["rank", "file", "class", "line", "score"]);
        for (rank, file, class, line, score) in rows {
            csv.count(rank).text(file).text(class).count(line as usize).number(score).end_row();
        }
        context.print(csv.finish())?;
    }
    if suspects.is_empty() {
        context.note("no method shares a word with the report or the tests, so no line is suspicious");
    }
    Ok((!suspects.is_empty()).into())
}
