//! `--engine llm`: a language model writes the candidates.

use std::path::{Path, PathBuf};

use clap::{ArgMatches, Args, FromArgMatches};
use eapr_base::{BadParameter, Error, Parameters, Result};
use eapr_llm::{FileLine, Form, Guidance, LlmEngine, LlmParams, Model, Prompts, REPLIES_FOLDER, Server};
use eapr_repair::{CommandEngine, DeclaredTool, Engine};
use eapr_tables::InputFile;
use serde::Deserialize;

use super::entry::EngineEntry;
use super::model::{HEADING, ModelArgs};
use crate::cli::values::{one_of, read_text};

pub const ENTRY: EngineEntry = EngineEntry {
    name: "llm",
    about: "A language model, guided by specifications",
    version: LlmEngine::VERSION,
    time_limit: CommandEngine::TIME_LIMIT,
    flags: LlmArgs::augment_args,
    from_flags,
    settings: Some(|table| toml::Value::try_from(LlmParams::deserialize(table)?).map_err(serde::de::Error::custom)),
    from_tool,
};

#[derive(Args)]
#[command(next_help_heading = HEADING)]
struct LlmArgs {
    /// A bug report, as text
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Repair the method at this line, starting with the line itself
    #[arg(long, value_name = "FILE:LINE")]
    at: Option<FileLine>,
    /// Use the JML in this file, such as an edited specification.jml of --out
    #[arg(long, value_name = "FILE")]
    specification: Option<PathBuf>,
    /// Start from this diff, such as an edited closest.patch of --out
    #[arg(long, value_name = "FILE")]
    from_patch: Option<PathBuf>,
    /// Check specifications with this OpenJML program
    #[arg(long, value_name = "PROGRAM", hide_short_help = true)]
    openjml: Option<PathBuf>,
    /// Which prompts to use: the code and the failure, those and a specification, or each for half of the tokens
    #[arg(long, value_name = "KIND", default_value = "mixed", value_parser = one_of::<Prompts>())]
    prompts: Prompts,
    /// Make no call that could take the tokens of prompts and replies above this
    #[arg(long, value_name = "N", default_value_t = LlmParams::default().max_tokens)]
    max_tokens: u64,
    /// Tokens of the project's code in a prompt
    #[arg(long, value_name = "N", default_value_t = LlmParams::default().context_tokens, hide_short_help = true)]
    context_tokens: u64,
    /// Cut a reply off at this many tokens
    #[arg(long, value_name = "N", default_value_t = LlmParams::default().reply_tokens, hide_short_help = true)]
    reply_tokens: u64,
    /// Fresh starts, each at the next suspicious line
    #[arg(long, value_name = "N", default_value_t = LlmParams::default().rounds, hide_short_help = true)]
    rounds: usize,
    /// What the model rewrites in a round
    #[arg(long, value_name = "FORMS", value_delimiter = ',', default_values = ["line", "method"], value_parser = one_of::<Form>(), hide_short_help = true)]
    forms: Vec<Form>,
    /// Calls for each form; each after the first is told what failed
    #[arg(long, value_name = "N", default_value_t = LlmParams::default().calls, hide_short_help = true)]
    calls: usize,
    /// Most replies to draw for one call
    #[arg(long, value_name = "N", default_value_t = LlmParams::default().samples, hide_short_help = true)]
    samples: usize,
    /// Calls that ask for a different patch once one is plausible
    #[arg(long, value_name = "N", default_value_t = LlmParams::default().extra_calls, hide_short_help = true)]
    extra_calls: usize,
    /// Tries at a specification that the checker accepts
    #[arg(long, value_name = "N", default_value_t = LlmParams::default().specification_rounds, hide_short_help = true)]
    specification_rounds: usize,
    /// Tries at unit tests that compile; 0 asks for none
    #[arg(long, value_name = "N", default_value_t = LlmParams::default().test_rounds, hide_short_help = true)]
    test_rounds: usize,
    /// How much the replies vary
    #[arg(long, value_name = "X", default_value_t = LlmParams::default().temperature, hide_short_help = true)]
    temperature: f64,
    /// Another seed draws other replies
    #[arg(long, value_name = "N", default_value_t = LlmParams::default().seed, hide_short_help = true)]
    seed: u64,
    /// Begin each reply for the model, which keeps a small one to the point; the server must allow it
    #[arg(long)]
    start_replies: bool,
    /// What a million tokens of prompts cost
    #[arg(long, value_name = "X", hide_short_help = true)]
    prompt_price: Option<f64>,
    /// What a million tokens of replies cost
    #[arg(long, value_name = "X", hide_short_help = true)]
    reply_price: Option<f64>,
}

fn from_flags(matches: &ArgMatches, model: &ModelArgs, cache: &Path) -> Result<Box<dyn Engine>> {
    let args = LlmArgs::from_arg_matches(matches).expect("clap has checked them");
    let model = model.model(cache)?.ok_or_else(|| {
        Error::new("no language model is named")
            .help("give --llm-model NAME and --llm-url URL; eapr has no default for either")
    })?;
    let params = LlmParams {
        model: model.name.clone(),
        prompts: args.prompts,
        max_tokens: args.max_tokens,
        context_tokens: args.context_tokens,
        reply_tokens: args.reply_tokens,
        rounds: args.rounds,
        forms: args.forms,
        calls: args.calls,
        samples: args.samples,
        extra_calls: args.extra_calls,
        specification_rounds: args.specification_rounds,
        test_rounds: args.test_rounds,
        temperature: args.temperature,
        seed: args.seed,
        start_replies: args.start_replies,
        prompt_price: args.prompt_price,
        reply_price: args.reply_price,
    };
    params
        .check()
        .map_err(|bad| Error::new(format!("--{}: {}", bad.key.replace('_', "-"), bad.message)).help(bad.help))?;
    let read = |path: PathBuf| read_text(&path).map(|text| (path.display().to_string(), text));
    let [report, specification] = [args.report, args.specification].map(|path| path.map(read).transpose());
    // A diff quotes the source's own bytes, in whatever encoding.
    let diff = args
        .from_patch
        .map(|path| InputFile::read(&path).map(|file| (path.display().to_string(), file.bytes.to_vec())))
        .transpose();
    let (report, specification, diff) = (report?.map(|(_, text)| text), specification?, diff?);
    let guidance = Guidance { report, at: args.at, specification, diff, openjml: args.openjml };
    Ok(Box::new(LlmEngine { model, params, guidance }))
}

fn from_tool(tool: &DeclaredTool, study: &Path, server: Option<&Server>) -> Result<Box<dyn Engine>, BadParameter> {
    let params = params_of(tool).ok_or_else(|| {
        BadParameter::new("engine", "no language model is named", "add [tool.llm] with model = \"NAME\"")
    })?;
    params.check().map_err(|bad| bad.within("llm"))?;
    let model = Model::new(&params.model, server.cloned(), study.join(REPLIES_FOLDER));
    Ok(Box::new(LlmEngine { model, params, guidance: Guidance::default() }))
}

/// Whether it is a language model whose prices are declared.
pub fn has_prices(tool: &DeclaredTool) -> bool {
    params_of(tool).is_some_and(|params| params.prices().is_some())
}

fn params_of(tool: &DeclaredTool) -> Option<LlmParams> {
    LlmParams::deserialize(tool.settings.get(ENTRY.name)?.clone()).ok()
}
