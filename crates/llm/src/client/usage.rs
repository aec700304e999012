//! What a model's replies cost, in tokens and in money.

use serde::Serialize;

use super::replies::RecordedChat;

/// Of a million tokens, in the user's currency.
#[derive(Clone, Copy, Debug)]
pub struct Prices {
    pub prompt: f64,
    pub reply: f64,
}

/// A recorded reply counts as it did when it was new, so a rerun stops where the first run did.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct TokenUsage {
    pub replies: u64,
    /// How many of those were recorded already.
    pub replayed: u64,
    /// How long the server once took over them.
    #[serde(skip)]
    pub replayed_seconds: f64,
    pub prompt_tokens: u64,
    pub reply_tokens: u64,
    /// The sum of the replies' costs, and how many have a known one.
    #[serde(skip)]
    priced: (f64, u64),
}

impl Prices {
    pub(super) fn of(self, reply: &RecordedChat) -> f64 {
        (reply.prompt_tokens as f64 * self.prompt + reply.reply_tokens as f64 * self.reply) / 1e6
    }
}

impl TokenUsage {
    pub fn tokens(&self) -> u64 {
        self.prompt_tokens.saturating_add(self.reply_tokens)
    }

    /// `None` unless every reply has a known cost. It is rounded, so that a table shows no noise of the sum.
    pub fn money(&self) -> Option<f64> {
        let (sum, count) = self.priced;
        (count > 0 && count == self.replies).then(|| (sum * 1e9).round() / 1e9)
    }

    /// `took_earlier` is the seconds of a reply that was recorded already.
    pub(super) fn add(&mut self, reply: &RecordedChat, cost: Option<f64>, took_earlier: Option<f64>) {
        self.replies += 1;
        self.replayed += u64::from(took_earlier.is_some());
        self.replayed_seconds += took_earlier.unwrap_or(0.0);
        self.prompt_tokens = self.prompt_tokens.saturating_add(reply.prompt_tokens);
        self.reply_tokens = self.reply_tokens.saturating_add(reply.reply_tokens);
        if let Some(cost) = cost {
            self.priced = (self.priced.0 + cost, self.priced.1 + 1);
        }
    }
}
