//! What a user may set: the same names serve as flags of `eapr repair` and as keys of `[tool.llm]`.
//! The flags' help says what each means.

use eapr_base::{BadParameter, parameters};
use serde::{Deserialize, Serialize};

use crate::client::Prices;

parameters! {
    /// The server's address is not here, so a study from elsewhere cannot say where source is sent.
    pub struct LlmParams {
        model: String = String::new(),
        prompts: Prompts = Prompts::Mixed,
        max_tokens: u64 = 200_000,
        context_tokens: u64 = 2000,
        reply_tokens: u64 = 2000,
        rounds: usize = 13,
        forms: Vec<Form> = vec![Form::Line, Form::Method],
        calls: usize = 5,
        samples: usize = 10,
        extra_calls: usize = 2,
        specification_rounds: usize = 5,
        test_rounds: usize = 3,
        temperature: f64 = 1.0 => 0.0..=2.0,
        seed: u64 = 1,
        start_replies: bool = false,
        prompt_price: Option<f64> = None,
        reply_price: Option<f64> = None,
    } also Self::check_budgets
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

impl LlmParams {
    pub fn prices(&self) -> Option<Prices> {
        Some(Prices { prompt: self.prompt_price?, reply: self.reply_price? })
    }

    fn check_budgets(&self) -> Result<(), BadParameter> {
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
        for (key, price) in [("prompt_price", self.prompt_price), ("reply_price", self.reply_price)] {
            let Some(price) = price else { continue };
            if !price.is_finite() || price < 0.0 {
                return Err(BadParameter::new(key, format!("a price cannot be {price}"), "give 0 or more"));
            } else if self.prices().is_none() {
                return Err(BadParameter::new(key, "one price alone gives no cost", "price both prompts and replies"));
            }
        }
        Ok(())
    }
}
