//! What a server means by an error. Servers agree on no codes, so most of it is known by their words.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

/// A reply needs about this much room, so with less it is the prompt that must shrink.
const LEAST_REPLY: u64 = 256;
/// A request means much the same without one of these, or with `max_tokens` under its other name.
const ADAPTABLE: [&str; 6] =
    ["max_tokens", "temperature", "seed", "stop", "continue_final_message", "add_generation_prompt"];

macro_rules! patterns {
    ($($name:ident = $pattern:literal;)*) => {
        $(static $name: LazyLock<Regex> = LazyLock::new(|| Regex::new($pattern).expect("the pattern is valid"));)*
    };
}

patterns! {
    TOO_LONG = r"(?i)context[ _](length|size|window)|(prompt|input) is too (long|large)|batch size|maximum (model length|number of tokens)";
    FILTERED = r"content_filter|content management policy";
    UNSUPPORTED = r"(?i)unsupported|not (supported|support|permitted|allowed)|unknown|unrecogni[sz]ed|deprecated";
    REPLY_LIMIT = r"(?i)max_(completion_)?tokens\S* is too large|(in|for) the completion|[0-9] output tokens";
    LONGEST_REPLY = r"at most ([0-9]+) completion tokens";
    WINDOW = r"maximum context length is ([0-9]+)";
    PROMPT = r"(?:has|\() ?([0-9]+) (?:input tokens|in the messages|in your prompt)";
}

#[derive(Debug, PartialEq)]
pub enum Complaint {
    /// The prompt or the batch is too large.
    TooLong,
    Filtered,
    Unsupported(Vec<&'static str>),
    /// The model writes no reply longer than this.
    LongestReply(u64),
    /// Beside this prompt, a reply of this length may fit.
    RoomForReply(u64),
    /// Requests that run at once have filled the context that they share.
    Crowded,
    /// It will pass.
    Busy,
    Other,
}

impl Complaint {
    /// `reply` is the body that came with `status` in answer to `request`.
    pub fn of(status: u16, reply: &str, request: &Value) -> Self {
        let said = messages(reply);
        match status {
            413 => Self::TooLong,
            // llama.cpp alone gives 500 to a text that is always too large to embed.
            500 if said.contains("input is too large to process") => Self::TooLong,
            500.. if TOO_LONG.is_match(&said) => Self::Crowded,
            429 if reply.contains("insufficient_quota") => Self::Other,
            408 | 429 | 500.. => Self::Busy,
            400 | 422 if FILTERED.is_match(reply) => Self::Filtered,
            400 | 422 => Self::of_reply_limit(&said, request).unwrap_or_else(|| Self::of_request(&said, request)),
            _ => Self::Other,
        }
    }

    fn of_reply_limit(said: &str, request: &Value) -> Option<Self> {
        let asked = request["max_tokens"].as_u64().or(request["max_completion_tokens"].as_u64())?;
        let number = |pattern: &Regex| pattern.captures(said)?[1].parse::<u64>().ok();
        if let Some(longest) = number(&LONGEST_REPLY).filter(|longest| (1..asked).contains(longest)) {
            return Some(Self::LongestReply(longest));
        }
        // Later vLLM gives only a lower bound of the prompt's length.
        let room = number(&WINDOW).zip(number(&PROMPT)).map(|(window, prompt)| window.saturating_sub(prompt));
        let room = room.filter(|&room| room < asked).unwrap_or(asked / 2);
        REPLY_LIMIT.is_match(said).then_some(if room < LEAST_REPLY { Self::TooLong } else { Self::RoomForReply(room) })
    }

    fn of_request(said: &str, request: &Value) -> Self {
        let is_named = |name: &str| said.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name);
        let named: Vec<_> =
            ADAPTABLE.into_iter().filter(|name| request.get(name).is_some() && is_named(name)).collect();
        if TOO_LONG.is_match(said) {
            Self::TooLong
        } else if !named.is_empty() && (UNSUPPORTED.is_match(said) || is_named("max_completion_tokens")) {
            Self::Unsupported(named)
        } else {
            Self::Other
        }
    }
}

/// The message of an error's body, on one short line.
pub fn gist(body: &str) -> String {
    let said = messages(body);
    let words: Vec<_> =
        said.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "(nothing)".into() } else { format!("{:.300}", words.join(" ")) }
}

/// What an error's body says, without the request that some servers quote in it.
fn messages(body: &str) -> String {
    fn gather(json: &Value) -> Vec<&str> {
        match json {
            Value::String(text) => vec![text],
            Value::Array(items) => items.iter().flat_map(gather).collect(),
            Value::Object(_) => {
                ["error", "message", "detail", "loc", "msg"].iter().flat_map(|field| gather(&json[field])).collect()
            }
            _ => Vec::new(),
        }
    }
    let said = gather(&serde_json::from_str(body).unwrap_or_default()).join(" ");
    if said.is_empty() { body.to_owned() } else { said }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Complaint::*;
    use super::*;

    fn complaint(status: u16, reply: Value) -> Complaint {
        Complaint::of(status, &reply.to_string(), &json!({ "max_tokens": 2000, "temperature": 1.5, "seed": 1 }))
    }

    #[test]
    fn each_wording_of_a_limit_gives_the_room_that_is_left() {
        let window = "This model's maximum context length is 2048 tokens";
        for (message, meaning) in [
            (
                format!("{window}. However, you requested 2568 tokens (568 in the messages, 2000 in the completion)."),
                RoomForReply(1480),
            ),
            (
                format!(
                    "{window}. However, you requested 2000 output tokens and your prompt contains at least 49 input tokens"
                ),
                RoomForReply(1000),
            ),
            (
                format!(
                    "'max_tokens' or 'max_completion_tokens' is too large: 2000. {window} and your request has 2000 input tokens"
                ),
                TooLong,
            ),
            (format!("{window}. However, your request has 3000 input tokens."), TooLong),
            (
                "max_tokens is too large: 2000. This model supports at most 1024 completion tokens".into(),
                LongestReply(1024),
            ),
        ] {
            assert_eq!(complaint(400, json!({ "message": message })), meaning, "{message}");
        }
    }

    #[test]
    fn only_a_parameter_that_is_called_unsupported_is_dropped() {
        let extra = json!({ "loc": ["body", "seed"], "msg": "Extra inputs are not permitted", "input": { "temperature": 1.5 } });
        assert_eq!(complaint(422, json!({ "message": { "detail": [extra] } })), Unsupported(vec!["seed"]));
        assert_eq!(complaint(400, json!({ "error": "temperature must be at most 1" })), Other);
        assert_eq!(complaint(400, json!({ "error": "unsupported parameter: 'stop'" })), Other, "it was not sent");
    }

    #[test]
    fn a_spent_quota_does_not_pass() {
        assert_eq!(complaint(429, json!({ "error": { "message": "", "code": "insufficient_quota" } })), Other);
        assert_eq!(complaint(429, json!({ "error": { "message": "", "code": "rate_limit_exceeded" } })), Busy);
    }
}
