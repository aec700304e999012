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
    const VERSION: u32 = 1;
    const REMAKE: &str = "ask the model again";
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Recorded {
    Chat {
        text: String,
        cut_off: bool,
        prompt_tokens: u64,
        reply_tokens: u64,
    },
    /// Each is little-endian `f32`s in base 64.
    Embeddings(Vec<String>),
    /// The prompt was too long for the model.
    TooLong,
}
