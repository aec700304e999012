//! A language model behind a token budget. A request is answered from the recorded replies, or else by the server.

mod chat;
mod complaint;
mod dialect;
mod embeddings;
mod http;
mod patience;
mod replies;
mod server;
mod stop;
mod usage;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

pub use chat::{ChatReply, ChatRequest, Flaw, Message};
use eapr_base::{Error, Hash, Record, Records};
pub use replies::REPLIES_FOLDER;
use replies::{Recorded, ReplyRecord};
use serde_json::{Value, json};
use server::Call;
pub use server::Server;
pub use stop::Stop;
pub use usage::{Prices, TokenUsage};

/// Less of a text than this says too little to be worth a vector.
const FEWEST_EMBEDDED_BYTES: usize = 100;

/// Hears a sentence for a person.
pub type Note<'a> = &'a dyn Fn(&str);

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
    pub prices: Option<Prices>,
    pub usage: TokenUsage,
    /// The time that went on the server's faults, and on waiting for it.
    pub delay: Duration,
    /// Every prompt and reply, for a person to read.
    pub transcript: String,
    warned: BTreeSet<String>,
    /// Whether some reply has gone on from the start that it was given.
    has_continued: bool,
}

/// Why the model did not get to read a prompt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    TooLong,
    /// The server dropped a part of it, and said nothing.
    Cut,
    Filtered,
}

impl Model {
    /// With no limit on tokens or time.
    pub fn new(name: &str, server: Option<Server>, replies: PathBuf) -> Self {
        let (usage, transcript, warned) = Default::default();
        Self {
            name: name.into(),
            embedder: None,
            server,
            replies,
            max_tokens: u64::MAX,
            deadline: None,
            prices: None,
            usage,
            delay: Duration::ZERO,
            transcript,
            warned,
            has_continued: false,
        }
    }

    pub(super) fn chat(&mut self, request: &ChatRequest, note: Note) -> Result<Result<ChatReply, Refusal>, Stop> {
        let most = request.prompt_tokens().saturating_add(request.reply_tokens);
        if self.usage.tokens().saturating_add(most) > self.max_tokens {
            return Err(Stop::Tokens);
        }
        let (body, has_continued) = (request.body(&self.name), self.has_continued);
        let stands = |recorded: &Recorded| match recorded {
            Recorded::Chat(chat) => {
                !chat.prompt_cut && (has_continued || request.reply(chat).flaw != Some(Flaw::NotContinued))
            }
            other => matches!(other, Recorded::Embeddings(_)),
        };
        let read = |json: &Value| request.read(json).map(Recorded::Chat);
        let (recorded, took_earlier) = match self.answer("chat/completions", &body, &read, stands, note)? {
            (Recorded::Chat(recorded), took_earlier) => (recorded, took_earlier),
            (Recorded::TooLong, _) => return Ok(Err(Refusal::TooLong)),
            (Recorded::Filtered, _) => return Ok(Err(Refusal::Filtered)),
            (Recorded::Embeddings(_), _) => return Err(self.damaged(&body).into()),
        };
        let by_prices = |prices: Prices| (!request.is_estimated_in(&recorded)).then(|| prices.of(&recorded));
        self.usage.add(&recorded, self.prices.map_or(recorded.cost, by_prices), took_earlier);
        for Message { role, content } in &request.messages {
            self.transcript += &format!("--- {role}\n{content}\n");
        }
        self.transcript += &format!("=== reply {}\n{}\n\n", self.usage.replies, recorded.text);
        if recorded.prompt_cut {
            return Ok(Err(Refusal::Cut));
        }
        let reply = request.reply(&recorded);
        self.has_continued |= request.start().is_some() && reply.flaw.is_none();
        Ok(Ok(reply))
    }

    /// For a request that a run can do without, and that the run which made the records may not have made.
    pub(super) fn can_answer(&self, request: &ChatRequest) -> bool {
        self.is_to_be_had(&request.body(&self.name))
    }

    /// A vector for each text, unless there is no embedding model or it refuses that text.
    /// A batch that is too large is split, and a text that is too long is shortened.
    pub(super) fn embed(&mut self, texts: &[&str], note: Note) -> Result<Vec<Option<Vec<f32>>>, Stop> {
        let Some(embedder) = self.embedder.clone() else { return Ok(vec![None; texts.len()]) };
        let body_of = |texts: &[&str]| json!({ "model": embedder, "input": texts });
        let (body, read) =
            (body_of(texts), |json: &Value| embeddings::read(json, texts.len()).map(Recorded::Embeddings));
        let stands = |recorded: &Recorded| !matches!(recorded, Recorded::TooLong | Recorded::Filtered);
        let smaller = match (self.answer("embeddings", &body, &read, stands, note)?.0, texts) {
            (Recorded::Embeddings(vectors), _) if vectors.len() == texts.len() => {
                let vectors: Option<_> = vectors.iter().map(|vector| embeddings::decode(vector).map(Some)).collect();
                return Ok(vectors.ok_or_else(|| self.damaged(&body))?);
            }
            (Recorded::Embeddings(_) | Recorded::Chat(_), _) => return Err(self.damaged(&body).into()),
            (Recorded::TooLong, [text]) if text.len() >= 2 * FEWEST_EMBEDDED_BYTES => {
                vec![vec![&text[..text.floor_char_boundary(text.len() / 2)]]]
            }
            (_, [] | [_]) => Vec::new(),
            _ => texts.chunks(texts.len().div_ceil(2)).map(<[_]>::to_vec).collect(),
        };
        if smaller.is_empty() || !smaller.iter().all(|texts| self.is_to_be_had(&body_of(texts))) {
            self.warn("the model of --embedding-model refused some texts, which are ranked by their words alone", note);
            return Ok(vec![None; texts.len()]);
        }
        Ok(smaller.iter().map(|texts| self.embed(texts, note)).collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// Says it once, and keeps it in the transcript, which is all that an attempt shows.
    pub(super) fn warn(&mut self, warning: &str, note: Note) {
        if self.warned.insert(warning.to_owned()) {
            note(&format!("warning: {warning}"));
            self.transcript += &format!("!!! {warning}\n\n");
        }
    }

    /// The reply and, if it was recorded already, the seconds that it took then.
    ///
    /// A refusal tells of a server's settings or load on one day, and nothing of the model. So a record that does not
    /// stand serves only to replay a run with no server. A server is asked again, and its answer replaces the record.
    fn answer(
        &mut self,
        endpoint: &str,
        request: &Value,
        read: &dyn Fn(&Value) -> Option<Recorded>,
        stands: impl Fn(&Recorded) -> bool,
        note: Note,
    ) -> Result<(Recorded, Option<f64>), Stop> {
        stop::check_time(self.deadline)?;
        let (records, name) = self.record_of(request);
        let earlier = records.read(&name)?;
        if let Some(record) = earlier.as_ref().filter(|record| self.server.is_none() || stands(&record.reply)) {
            return Ok((record.reply.clone(), Some(record.seconds)));
        }
        let server = self.server.as_ref().ok_or_else(|| {
            Error::environment(format!(
                "no model server is named, and {} has no reply to this prompt",
                self.replies.display()
            ))
            .help("give an OpenAI-compatible server's address with --llm-url or EAPR_LLM_URL; source is sent there")
        })?;
        let (start, deadline) = (Instant::now(), self.deadline);
        let mut call = Call { endpoint, request, deadline, read, note, took: Duration::ZERO, warnings: Vec::new() };
        let reply = server.post(&mut call);
        self.delay += start.elapsed().saturating_sub(call.took);
        let reply = reply?;
        call.warnings.iter().for_each(|warning| self.warn(warning, note));
        let model = request["model"].as_str().unwrap_or_default().to_owned();
        let record = ReplyRecord { model, seconds: call.took.as_millis() as f64 / 1000.0, reply };
        if earlier.is_none_or(|earlier| earlier.reply != record.reply) {
            records.write(&name, &record)?;
        }
        Ok((record.reply, None))
    }

    fn is_to_be_had(&self, request: &Value) -> bool {
        let (records, name) = self.record_of(request);
        self.server.is_some() || records.path(&name).exists()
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
