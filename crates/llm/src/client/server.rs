//! Getting one reply from an OpenAI-compatible server: a request is reworded, or sent again, until it is answered.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use eapr_base::process::{KEY_VARIABLE, POLL};
use eapr_base::{Error, Result};
use eapr_jvm::https::certificate_remedy;
use humantime::format_duration;
use serde_json::Value;

use super::complaint::{Complaint, gist};
use super::dialect::{Dialect, is_started};
use super::http::{Connection, Response};
use super::patience::{Patience, TRIES, pause};
use super::replies::Recorded;
use super::stop::{Stop, check_time};

/// A person is told of a wait that is this long.
const NOTED_WAIT: Duration = Duration::from_secs(4);

#[derive(Clone)]
pub struct Server {
    connection: Connection,
    patience: Duration,
    learnt: Arc<Learnt>,
}

/// What one job finds out, every job knows.
#[derive(Default)]
struct Learnt {
    /// By model.
    dialects: Mutex<BTreeMap<String, Dialect>>,
    /// Then a lost connection is a restart, and no wrong address.
    has_answered: AtomicBool,
    /// llama.cpp ends all requests when together they fill its context, so from then on they take turns.
    is_crowded: AtomicBool,
    turn: Mutex<()>,
}

/// One request, and what its asker is told.
pub struct Call<'a> {
    pub endpoint: &'a str,
    pub request: &'a Value,
    pub deadline: Option<Instant>,
    /// `None` for a reply that is malformed.
    pub read: &'a dyn Fn(&Value) -> Option<Recorded>,
    pub note: &'a dyn Fn(&str),
    /// The time of the last exchange, unless that was a fault. The rest of a call's time is none of the model's.
    pub took: Duration,
    pub warnings: Vec<String>,
}

/// Why a request must be sent again.
struct Fault {
    said: String,
    /// Whether it is worth more than a few tries.
    will_pass: bool,
    retry_after: Option<Duration>,
}

impl Server {
    /// `patience` is how long one request may spend on waits for a busy server.
    pub fn new(address: &str, timeout: Duration, patience: Duration) -> Result<Self> {
        Ok(Self { connection: Connection::new(address, timeout)?, patience, learnt: Arc::default() })
    }

    pub(super) fn post(&self, call: &mut Call) -> Result<Recorded, Stop> {
        let (mut patience, mut tries) = (Patience::new(self.patience), 0);
        loop {
            let Fault { said, will_pass, retry_after } = match self.try_once(call)? {
                Ok(reply) => return Ok(reply),
                Err(fault) => fault,
            };
            call.took = Duration::ZERO;
            tries += u32::from(!will_pass);
            let give_up = |how: String, remedy: &str| {
                let error = Error::environment(format!("the model server at {} {how}; {said}", self.connection.base));
                Err(error.help(format!("{remedy}; the replies so far are recorded")).into())
            };
            if tries == TRIES {
                let remedy = "check --llm-url and that the server is running, or allow it longer with --llm-timeout";
                return give_up(format!("failed {TRIES} times"), remedy);
            }
            let in_words = |time: Duration| format_duration(Duration::from_secs(time.as_secs()));
            let Some(wait) = patience.wait(retry_after) else {
                let how = match retry_after.filter(|&asked| asked > self.patience) {
                    Some(asked) => format!("asks for a wait of {}", in_words(asked)),
                    None => format!("still fails after waits of up to {} in all", format_duration(self.patience)),
                };
                return give_up(
                    how,
                    "run again later, wait longer with --llm-patience, or ask less at once with --jobs",
                );
            };
            if wait >= NOTED_WAIT {
                (call.note)(&format!("waiting {} for the model server; {said}", in_words(wait)));
            }
            pause(wait, call.deadline)?;
        }
    }

    /// Each rewording drops a field or lowers the limit, so they come to an end.
    fn try_once(&self, call: &mut Call) -> Result<Result<Recorded, Fault>, Stop> {
        let (model, mut room) = (call.request["model"].as_str().unwrap_or_default(), None);
        let _turn = self.take_turn(call.deadline)?;
        loop {
            let dialect = self.dialects().get(model).cloned().unwrap_or_default();
            let (body, start) = (dialect.word(call.request, room), Instant::now());
            let sent = self.connection.send(call.endpoint, &body, call.deadline);
            call.took = start.elapsed();
            let Response { status, retry_after, body: reply } = match sent? {
                Ok(response) => response,
                Err(error) => return Ok(Err(self.unreached(&error)?)),
            };
            self.learnt.has_answered.store(true, Ordering::Relaxed);
            if (200..300).contains(&status) {
                call.warnings = dialect.warnings();
                call.warnings.extend(room.map(|_| {
                    "the model's window leaves less than --reply-tokens for a reply; lower that, or --context-tokens".into()
                }));
                let malformed = || Fault {
                    said: format!("its reply is malformed: {}", gist(&reply)),
                    will_pass: false,
                    retry_after,
                };
                return Ok(serde_json::from_str(&reply).ok().as_ref().and_then(call.read).ok_or_else(malformed));
            }
            match Complaint::of(status, &reply, &body) {
                Complaint::TooLong => return Ok(Ok(Recorded::TooLong)),
                Complaint::Filtered => return Ok(Ok(Recorded::Filtered)),
                Complaint::Unsupported(names) => self.dialects().entry(model.into()).or_default().refused.extend(names),
                Complaint::LongestReply(most) => {
                    self.dialects().entry(model.into()).or_default().longest_reply = Some(most);
                }
                Complaint::RoomForReply(tokens) => room = Some(tokens),
                passing @ (Complaint::Crowded | Complaint::Busy) => {
                    self.learnt.is_crowded.fetch_or(passing == Complaint::Crowded, Ordering::Relaxed);
                    let said = format!("it answers {status}: {}", gist(&reply));
                    return Ok(Err(Fault { said, will_pass: true, retry_after }));
                }
                Complaint::Other => return Err(self.refused(call, status, &reply).into()),
            }
        }
    }

    fn dialects(&self) -> MutexGuard<'_, BTreeMap<String, Dialect>> {
        self.learnt.dialects.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take_turn(&self, deadline: Option<Instant>) -> Result<Option<MutexGuard<'_, ()>>, Stop> {
        while self.learnt.is_crowded.load(Ordering::Relaxed) {
            if let Ok(turn) = self.learnt.turn.try_lock() {
                return Ok(Some(turn));
            }
            check_time(deadline)?;
            std::thread::sleep(POLL);
        }
        Ok(None)
    }

    fn unreached(&self, error: &ureq::Error) -> Result<Fault> {
        let said = self.connection.redact(&error.to_string());
        if let Some(remedy) = certificate_remedy(error) {
            let message = format!("the model server at {} is not trusted: {said}", self.connection.base);
            return Err(Error::environment(message).help(remedy));
        }
        let is_down = matches!(error, ureq::Error::Io(error) if error.kind() == std::io::ErrorKind::ConnectionRefused);
        Ok(Fault { said, will_pass: is_down && self.learnt.has_answered.load(Ordering::Relaxed), retry_after: None })
    }

    fn refused(&self, call: &Call, status: u16, reply: &str) -> Error {
        let help = match status {
            401 | 403 => format!("put a valid key in the environment variable {KEY_VARIABLE}"),
            402 | 429 => "add to the account's credit, and run again; the replies so far are recorded".into(),
            300..=399 => {
                "give --llm-url the address that it redirects to; eapr sends source only where it is told".into()
            }
            _ if call.endpoint == "embeddings" => "check --embedding-model, or leave it out".into(),
            400 | 422 if is_started(call.request) => {
                "leave out --start-replies if the server cannot go on from a started reply, and check --llm-model"
                    .into()
            }
            400 | 422 => "check --llm-model, --temperature and --reply-tokens".into(),
            _ => "check --llm-model, and --llm-url, which usually ends in /v1".into(),
        };
        let message = format!("{}/{} answers {status}: {}", self.connection.base, call.endpoint, gist(reply));
        let error = Error::new(message).help(help);
        // These two refuse one prompt. Any other would refuse every bug's.
        if matches!(status, 400 | 422) { error } else { error.of_environment() }
    }
}
