//! What a user may set: the same names serve as flags of `eapr repair` and as keys of `[tool.llm]`.

use eapr_base::error::BadParameter;
use serde::{Deserialize, Serialize};

/// The server's address is not here, so a study from elsewhere cannot say where source is sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct LlmParams {
    /// Given on the command line with the server's address.
    #[arg(skip)]
    pub model: String,
    /// Which prompts to use
    #[arg(long, value_name = "KIND", value_enum, default_value_t = Self::default().prompts)]
    pub prompts: Prompts,
    /// Make no call that could take the tokens of prompts and replies above this
    #[arg(long, value_name = "N", default_value_t = Self::default().max_tokens)]
    pub max_tokens: u64,
    /// Tokens of the project's code in a prompt
    #[arg(long, value_name = "N", default_value_t = Self::default().context_tokens, hide_short_help = true)]
    pub context_tokens: u64,
    /// Cut a reply off at this many tokens
    #[arg(long, value_name = "N", default_value_t = Self::default().reply_tokens, hide_short_help = true)]
    pub reply_tokens: u64,
    /// Fresh starts, each at the next suspicious line
    #[arg(long, value_name = "N", default_value_t = Self::default().rounds, hide_short_help = true)]
    pub rounds: usize,
    /// What the model rewrites in a round
    #[arg(long, value_name = "FORMS", value_delimiter = ',', default_value = "line,method", hide_short_help = true)]
    pub forms: Vec<Form>,
    /// Calls for each form; each after the first is told what failed
    #[arg(long, value_name = "N", default_value_t = Self::default().calls, hide_short_help = true)]
    pub calls: usize,
    /// Most replies to draw for one call
    #[arg(long, value_name = "N", default_value_t = Self::default().samples, hide_short_help = true)]
    pub samples: usize,
    /// Calls that ask for a different patch once one is plausible
    #[arg(long, value_name = "N", default_value_t = Self::default().extra_calls, hide_short_help = true)]
    pub extra_calls: usize,
    /// Tries at a specification that the checker accepts
    #[arg(long, value_name = "N", default_value_t = Self::default().specification_rounds, hide_short_help = true)]
    pub specification_rounds: usize,
    /// Tries at unit tests that compile; 0 asks for none
    #[arg(long, value_name = "N", default_value_t = Self::default().test_rounds, hide_short_help = true)]
    pub test_rounds: usize,
    /// How much the replies vary
    #[arg(long, value_name = "X", default_value_t = Self::default().temperature, hide_short_help = true)]
    pub temperature: f64,
    /// Another seed draws other replies
    #[arg(long, value_name = "N", default_value_t = Self::default().seed, hide_short_help = true)]
    pub seed: u64,
    /// Begin each reply for the model, which keeps a small one to the point; the server must allow it
    #[arg(long)]
    pub start_replies: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Prompts {
    /// The code and the failure
    Plain,
    /// Those and a specification
    Specified,
    /// Plain for half of the tokens, then specified
    Mixed,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    /// One line, or all the lines of one statement
    Line,
    /// The whole method
    Method,
}

impl Default for LlmParams {
    fn default() -> Self {
        Self {
            model: String::new(),
            prompts: Prompts::Mixed,
            max_tokens: 200_000,
            context_tokens: 2000,
            reply_tokens: 2000,
            rounds: 13,
            forms: vec![Form::Line, Form::Method],
            calls: 5,
            samples: 10,
            extra_calls: 2,
            specification_rounds: 5,
            test_rounds: 3,
            temperature: 1.0,
            seed: 1,
            start_replies: false,
        }
    }
}

impl LlmParams {
    pub fn check(&self) -> Result<(), BadParameter> {
        if self.model.trim().is_empty() {
            return Err(BadParameter::new("model", "no language model is named", "name it as its server does"));
        }
        let counts = [
            ("max_tokens", self.max_tokens),
            ("reply_tokens", self.reply_tokens),
            ("rounds", self.rounds as u64),
            ("calls", self.calls as u64),
            ("samples", self.samples as u64),
            ("specification_rounds", self.specification_rounds as u64),
        ];
        if let Some((key, _)) = counts.into_iter().find(|&(_, count)| count == 0) {
            return Err(BadParameter::new(key, "with 0 the model would be asked nothing", "give 1 or more"));
        }
        if self.forms.is_empty() {
            return Err(BadParameter::new("forms", "there is nothing to rewrite", "list \"line\", \"method\" or both"));
        }
        if !(0.0..=2.0).contains(&self.temperature) {
            return Err(BadParameter::new("temperature", "servers take no such temperature", "give one from 0 to 2"));
        }
        Ok(())
    }
}
