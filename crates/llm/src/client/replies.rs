//! A model's replies cannot be recomputed, so each is recorded.

use eapr_base::Record;
use serde::{Deserialize, Serialize};

/// Its name beside a study's pipeline file.
pub const REPLIES_FOLDER: &str = "replies";

/// It holds no prompt, address or key.
#[derive(Serialize, Deserialize)]
pub struct ReplyRecord {
    pub model: String,
    /// How long the server took.
    pub seconds: f64,
    pub reply: Recorded,
}

impl Record for ReplyRecord {
    const NAME: &str = "recorded reply";
    const VERSION: u32 = 2;
    const REMAKE: &str = "ask the model again";
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Recorded {
    Chat(RecordedChat),
    /// Each is little-endian `f32`s in base 64.
    Embeddings(Vec<String>),
    /// The request was too large for the server.
    TooLong,
    /// The server's content filter refused the prompt.
    Filtered,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordedChat {
    pub text: String,
    pub cut_off: bool,
    pub prompt_tokens: u64,
    pub reply_tokens: u64,
    /// The server read only a part of the prompt.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub prompt_cut: bool,
    /// What the server said that it charged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
}
