//! How a request must be put for one model of one server, as learnt from what it refused.

use std::collections::BTreeSet;

use serde_json::Value;

/// vLLM and others go on from a started reply only if they are told to. A server that knows neither may refuse either.
const CONTINUATION: [(&str, bool); 2] = [("continue_final_message", true), ("add_generation_prompt", false)];

#[derive(Clone, Default)]
pub struct Dialect {
    pub refused: BTreeSet<&'static str>,
    pub longest_reply: Option<u64>,
}

impl Dialect {
    /// `request` as the server takes it. `room` is what one prompt leaves for its reply.
    pub fn word(&self, request: &Value, room: Option<u64>) -> Value {
        let mut body = request.clone();
        if is_started(request) && !CONTINUATION.iter().any(|(name, _)| self.refused.contains(name)) {
            CONTINUATION.into_iter().for_each(|(name, value)| body[name] = value.into());
        }
        if let Some(asked) = request["max_tokens"].as_u64() {
            // OpenAI's later models know the limit by the other name alone.
            let name = if self.refused.contains("max_tokens") { "max_completion_tokens" } else { "max_tokens" };
            body[name] = [self.longest_reply, room].into_iter().flatten().fold(asked, u64::min).into();
        }
        if let Some(fields) = body.as_object_mut() {
            fields.retain(|name, _| !self.refused.contains(name.as_str()));
        }
        body
    }

    /// Each option that the server does not heed, in a sentence.
    pub fn warnings(&self) -> Vec<String> {
        let dropped = ["temperature", "seed"].into_iter().filter(|name| self.refused.contains(name));
        let dropped = dropped.map(|name| {
            format!("the server refuses `{name}`, so it is left out and --{name} has no effect on sampling")
        });
        let limit = self.longest_reply.map(|most| format!("the server allows only {most} of the --reply-tokens"));
        dropped.chain(limit).collect()
    }
}

pub fn is_started(request: &Value) -> bool {
    request["messages"].as_array().and_then(|messages| messages.last()).is_some_and(|last| last["role"] == "assistant")
}
