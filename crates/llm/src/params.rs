//! What a user may set: the same names serve as flags of `eapr repair` and as keys of `[tool.llm]`.
//! The flags' help says what each means.

use eapr_base::error::BadParameter;
use serde::{Deserialize, Serialize};

/// The server's address is not here, so a study from elsewhere cannot say where source is sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LlmParams {
    pub model: String,
    pub prompts: Prompts,
    pub max_tokens: u64,
    pub context_tokens: u64,
    pub reply_tokens: u64,
    pub rounds: usize,
    pub forms: Vec<Form>,
    pub calls: usize,
    pub samples: usize,
    pub extra_calls: usize,
    pub specification_rounds: usize,
    pub test_rounds: usize,
    pub temperature: f64,
    pub seed: u64,
    pub start_replies: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::EnumString, strum::VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Prompts {
    /// The code and the failure
    Plain,
    /// Those and a specification
    Specified,
    /// Plain for half of the tokens, then specified
    Mixed,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::EnumString, strum::VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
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
