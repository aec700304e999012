//! A chat request as it is sent, and its reply as it is read.

use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;
use serde_json::{Value, json};

use super::replies::RecordedChat;
use crate::code::estimate_tokens;

/// What a chat template adds to a message.
const TOKENS_A_MESSAGE: u64 = 8;
/// No server's window is so small that it cuts a shorter prompt, and some leave what they had cached out of their count.
const SHORTEST_CUT: u64 = 1024;
const THINKING_MARKS: [(&str, &str); 3] =
    [("<think>", "</think>"), ("<thought>", "</thought>"), ("[THINK]", "[/THINK]")];

/// A word with the sign before it, a few digits, or a run of signs. Tokenisers split text at least so finely.
static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[^\r\nA-Za-z0-9]?[A-Za-z]+|[0-9]{1,3}| ?[^\sA-Za-z0-9]+").expect("the pattern is valid")
});
/// Three words, as in "Here is the". Java hardly begins so.
static SENTENCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^[A-Z][a-z']*[,.!]? [\w'`]+[,.]? [\w`]").expect("the pattern is valid"));

#[derive(Clone, Debug, Serialize)]
pub struct Message {
    pub(super) role: &'static str,
    pub(super) content: String,
}

#[derive(Clone, Debug, Default)]
pub struct ChatRequest {
    /// If the last is the model's own, it goes on from there.
    pub messages: Vec<Message>,
    pub stop: Vec<&'static str>,
    pub reply_tokens: u64,
    pub temperature: f64,
    pub seed: u32,
}

pub struct ChatReply {
    /// Without the model's thinking.
    pub text: String,
    /// It reached the request's limit.
    pub cut_off: bool,
    pub flaw: Option<Flaw>,
}

/// Why a reply may say nothing of what the model can do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flaw {
    /// It was cut off before the answer began.
    OnlyThinking,
    /// It reads as a new turn, and not as the rest of the start that it was given.
    NotContinued,
}

impl Message {
    pub fn system(content: impl Into<String>) -> Self {
        Self { role: "system", content: content.into() }
    }

    pub fn user(content: impl Into<String>) -> Self {
        Self { role: "user", content: content.into() }
    }

    pub fn assistant(content: impl Into<String>) -> Self {
        Self { role: "assistant", content: content.into() }
    }
}

impl ChatRequest {
    pub fn prompt_tokens(&self) -> u64 {
        self.messages.iter().map(|message| estimate_tokens(&message.content) + TOKENS_A_MESSAGE).sum()
    }

    pub(super) fn start(&self) -> Option<&str> {
        self.messages.last().filter(|last| last.role == "assistant").map(|last| &*last.content)
    }

    /// Its hash names the recorded reply, so it must never change. What one server needs is the dialect's business.
    pub(super) fn body(&self, model: &str) -> Value {
        let mut body = json!({
            "model": model,
            "messages": self.messages,
            "max_tokens": self.reply_tokens,
            "temperature": self.temperature,
            "seed": self.seed,
        });
        if !self.stop.is_empty() {
            body["stop"] = json!(self.stop);
        }
        body
    }

    /// `None` if `json` is no reply.
    pub(super) fn read(&self, json: &Value) -> Option<RecordedChat> {
        let (choice, usage) = (&json["choices"][0], &json["usage"]);
        // Gateways pass on a provider's fault with the status 200.
        if choice["finish_reason"] == "error" || !choice["error"].is_null() || !json["error"].is_null() {
            return None;
        }
        // A filter, or thinking that used up the limit, leaves no text.
        let has_reply = choice["message"].is_object() || choice["finish_reason"] == "content_filter";
        let text = text_of(&choice["message"]["content"]).filter(|_| has_reply)?;
        // Some servers repeat the start that they were given.
        let text = self.start().and_then(|start| text.strip_prefix(start)).unwrap_or(&text);
        let [prompt, reply, total] = ["prompt_tokens", "completion_tokens", "total_tokens"]
            .map(|field| usage[field].as_u64().filter(|&count| count > 0));
        // Some count thinking in the total alone, and charge for it all the same.
        let reply = reply.max(total.zip(prompt).and_then(|(total, prompt)| total.checked_sub(prompt)));
        Some(RecordedChat {
            text: text.to_owned(),
            cut_off: choice["finish_reason"] == "length",
            prompt_tokens: prompt.unwrap_or_else(|| self.prompt_tokens()),
            reply_tokens: reply.unwrap_or_else(|| estimate_tokens(text)),
            prompt_cut: prompt.is_some_and(|counted| self.was_cut_to(counted)),
            cost: usage["cost"].as_f64().filter(|&cost| cost >= 0.0),
        })
    }

    /// Ollama drops what does not fit, and only its count of the prompt shows that.
    fn was_cut_to(&self, counted: u64) -> bool {
        let pieces: usize = self.messages.iter().map(|message| PIECE.find_iter(&message.content).count()).sum();
        pieces as u64 >= SHORTEST_CUT && (counted as f64) < 0.9 * pieces as f64
    }

    /// Whether the server gave no counts, so that `recorded` holds estimates.
    pub(super) fn is_estimated_in(&self, recorded: &RecordedChat) -> bool {
        (recorded.prompt_tokens, recorded.reply_tokens) == (self.prompt_tokens(), estimate_tokens(&recorded.text))
    }

    pub(super) fn reply(&self, recorded: &RecordedChat) -> ChatReply {
        let answer = without_thinking(&recorded.text);
        // A server that refuses `stop` goes on past it.
        let stopped = self.stop.iter().filter_map(|stop| answer.find(stop)).min();
        let (text, cut_off) = (&answer[..stopped.unwrap_or(answer.len())], recorded.cut_off && stopped.is_none());
        let flaw = match text.trim().is_empty() {
            true if cut_off => Some(Flaw::OnlyThinking),
            // A new turn opens with a fence, at which it is stopped, or with a sentence.
            is_blank => self.start().filter(|_| is_blank || SENTENCE.is_match(text)).map(|_| Flaw::NotContinued),
        };
        ChatReply { text: text.to_owned(), cut_off, flaw }
    }
}

/// A message's content is a text, nothing, or a list of parts of which only some are the answer.
fn text_of(content: &Value) -> Option<String> {
    let of_part = |part: &Value| {
        let is_text = matches!(part["type"].as_str(), None | Some("text" | "output_text"));
        part.as_str().or(part["text"].as_str().filter(|_| is_text)).map(str::to_owned)
    };
    match content {
        Value::Null => Some(String::new()),
        Value::Array(parts) => Some(parts.iter().filter_map(of_part).collect()),
        other => other.as_str().map(str::to_owned),
    }
}

/// The opening mark may be missing, since some templates put it in the prompt.
fn without_thinking(reply: &str) -> &str {
    THINKING_MARKS.iter().fold(reply, |reply, (open, close)| match reply.rsplit_once(close) {
        Some((_, answer)) => answer,
        None if reply.trim_start().starts_with(open) => "",
        None => reply,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinking_is_left_out_whether_or_not_it_opens_and_ends() {
        let replies = ["<think>```x```</think>a;", "x</think>a;", "[THINK]x[/THINK]a;", "a;", "\n<think>```x```"];
        assert_eq!(replies.map(without_thinking), ["a;", "a;", "a;", "a;", ""]);
    }

    #[test]
    fn a_sentence_is_told_from_code() {
        for sentence in ["Here is the fix:", "Sure! The bug is", "The `low` bound", "Here's the corrected method"] {
            assert!(SENTENCE.is_match(sentence), "{sentence}");
        }
        for code in ["String name = a;", " Foo bar = b;", "Node next;", "if (a) return b;", "Math.max(a, b);"] {
            assert!(!SENTENCE.is_match(code), "{code}");
        }
    }
}
