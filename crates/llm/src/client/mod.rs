//! A language model behind a token budget. A request is answered from the recorded replies, or else by the server.

mod replies;
mod server;
mod stop;

use std::path::PathBuf;
use std::time::Instant;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use eapr_base::{Error, Hash, Record, Records};
pub use replies::REPLIES_FOLDER;
use replies::{Recorded, ReplyRecord};
use serde::Serialize;
use serde_json::{Value, json};
pub use server::Server;
pub use stop::Stop;

use super::code::estimate_tokens;

/// What a chat template adds to a message.
const TOKENS_A_MESSAGE: u64 = 8;

#[derive(Clone)]
pub struct Model {
    pub name: String,
    /// The server's model for embeddings, if it has one.
    pub embedder: Option<String>,
    /// With none, only recorded replies are to be had.
    server: Option<Server>,
    replies: PathBuf,
    pub max_tokens: u64,
    pub deadline: Option<Instant>,
    pub usage: TokenUsage,
    /// Every prompt and reply, for a person to read.
    pub transcript: String,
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
}

#[derive(Clone, Debug, Serialize)]
pub struct Message {
    role: &'static str,
    content: String,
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
    pub text: String,
    /// It reached the request's limit.
    pub cut_off: bool,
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

    fn start(&self) -> &str {
        self.messages.last().filter(|last| last.role == "assistant").map_or("", |last| &last.content)
    }
}

impl TokenUsage {
    pub fn tokens(&self) -> u64 {
        self.prompt_tokens.saturating_add(self.reply_tokens)
    }
}

impl Model {
    /// With no limit on tokens or time.
    pub fn new(name: &str, server: Option<Server>, replies: PathBuf) -> Self {
        let (usage, transcript) = Default::default();
        Self {
            name: name.into(),
            embedder: None,
            server,
            replies,
            max_tokens: u64::MAX,
            deadline: None,
            usage,
            transcript,
        }
    }

    /// `None` if the prompt is too long for the model.
    pub(super) fn chat(&mut self, request: &ChatRequest) -> Result<Option<ChatReply>, Stop> {
        let most = request.prompt_tokens().saturating_add(request.reply_tokens);
        if self.usage.tokens().saturating_add(most) > self.max_tokens {
            return Err(Stop::Tokens);
        }
        let mut body = json!({
            "model": self.name,
            "messages": request.messages,
            "max_tokens": request.reply_tokens,
            "temperature": request.temperature,
            "seed": request.seed,
        });
        if !request.stop.is_empty() {
            body["stop"] = json!(request.stop);
        }
        match self.answer("chat/completions", &body, |json| read_chat(json, request))? {
            (Recorded::Chat { text, cut_off, prompt_tokens, reply_tokens }, took_earlier) => {
                self.usage.replies += 1;
                self.usage.replayed += u64::from(took_earlier.is_some());
                self.usage.replayed_seconds += took_earlier.unwrap_or(0.0);
                self.usage.prompt_tokens = self.usage.prompt_tokens.saturating_add(prompt_tokens);
                self.usage.reply_tokens = self.usage.reply_tokens.saturating_add(reply_tokens);
                for Message { role, content } in &request.messages {
                    self.transcript += &format!("--- {role}\n{content}\n");
                }
                self.transcript += &format!("=== reply {}\n{text}\n\n", self.usage.replies);
                Ok(Some(ChatReply { text, cut_off }))
            }
            (Recorded::TooLong, _) => Ok(None),
            (Recorded::Embeddings(_), _) => Err(self.damaged(&body).into()),
        }
    }

    /// A vector for each text. `None` if there is no embedding model, or the texts are too long for it.
    pub(super) fn embed(&self, texts: &[&str]) -> Result<Option<Vec<Vec<f32>>>, Stop> {
        let Some(embedder) = &self.embedder else { return Ok(None) };
        let body = json!({ "model": embedder, "input": texts });
        let decode = |text: &String| {
            let bytes = BASE64_STANDARD.decode(text).ok()?;
            Some(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
        };
        match self.answer("embeddings", &body, |json| read_embeddings(json, texts.len()))?.0 {
            Recorded::TooLong => Ok(None),
            Recorded::Embeddings(vectors) if vectors.len() == texts.len() => {
                Ok(Some(vectors.iter().map(decode).collect::<Option<_>>().ok_or_else(|| self.damaged(&body))?))
            }
            _ => Err(self.damaged(&body).into()),
        }
    }

    /// The reply and, if it was recorded already, the seconds that it took then.
    fn answer(
        &self,
        endpoint: &str,
        body: &Value,
        read: impl Fn(&Value) -> Option<Recorded>,
    ) -> Result<(Recorded, Option<f64>), Stop> {
        stop::check_time(self.deadline)?;
        let (records, name) = self.record_of(body);
        if let Some(ReplyRecord { reply, seconds, .. }) = records.read(&name)? {
            return Ok((reply, Some(seconds)));
        }
        let server = self.server.as_ref().ok_or_else(|| {
            Error::environment(format!(
                "no model server is named, and {} has no reply to this prompt",
                self.replies.display()
            ))
            .help("give an OpenAI-compatible server's address with --llm-url or EAPR_LLM_URL; source is sent there")
        })?;
        let start = Instant::now();
        let reply = server.post(endpoint, body.clone(), self.deadline, read)?.unwrap_or(Recorded::TooLong);
        let model = body["model"].as_str().unwrap_or_default().to_owned();
        let record = ReplyRecord { model, seconds: start.elapsed().as_millis() as f64 / 1000.0, reply };
        records.write(&name, &record)?;
        Ok((record.reply, None))
    }

    /// A reply is named by the hash of its request.
    fn record_of(&self, request: &Value) -> (Records<ReplyRecord>, String) {
        (Records::new(&self.replies), format!("{:.32}", Hash::of_bytes(request.to_string().as_bytes())))
    }

    fn damaged(&self, request: &Value) -> Error {
        let (records, name) = self.record_of(request);
        ReplyRecord::damaged(&records.path(&name).display().to_string(), "it does not answer its request")
    }
}

fn read_chat(json: &Value, request: &ChatRequest) -> Option<Recorded> {
    let choice = &json["choices"][0];
    // Gateways pass on a provider's fault with the status 200.
    if choice["finish_reason"] == "error" || !choice["error"].is_null() || !json["error"].is_null() {
        return None;
    }
    // A refusal, or thinking that used up the limit, has a message with no text.
    let content = choice["message"].as_object()?.get("content").unwrap_or(&Value::Null);
    let text = if content.is_null() { "" } else { content.as_str()? };
    // Some servers repeat the start that they were given.
    let text = text.strip_prefix(request.start()).unwrap_or(text);
    let counted = |field: &str| json["usage"][field].as_u64().filter(|&count| count > 0);
    Some(Recorded::Chat {
        text: text.to_owned(),
        cut_off: choice["finish_reason"] == "length",
        prompt_tokens: counted("prompt_tokens").unwrap_or_else(|| request.prompt_tokens()),
        reply_tokens: counted("completion_tokens").unwrap_or_else(|| estimate_tokens(text)),
    })
}

fn read_embeddings(json: &Value, count: usize) -> Option<Recorded> {
    let mut items: Vec<_> = json["data"].as_array().filter(|items| items.len() == count)?.iter().collect();
    items.sort_by_key(|item| item["index"].as_u64());
    let encode = |item: &Value| {
        let numbers = item["embedding"].as_array()?.iter().map(|number| Some((number.as_f64()? as f32).to_le_bytes()));
        Some(BASE64_STANDARD.encode(numbers.collect::<Option<Vec<_>>>()?.concat()))
    };
    items.into_iter().map(encode).collect::<Option<_>>().map(Recorded::Embeddings)
}
