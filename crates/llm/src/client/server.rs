//! HTTP to an OpenAI-compatible server: time-outs, retries, and a key that goes nowhere else.

use std::net::IpAddr;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant, SystemTime};

use eapr_base::process::{KEY_VARIABLE, POLL};
use eapr_base::{Error, Result};
use regex::Regex;
use serde_json::Value;
use ureq::http::Uri;

use super::stop::{Stop, check_time};

const TRIES: u32 = 4;
const FIRST_WAIT: Duration = Duration::from_millis(500);
/// A server that asks for more is out of quota, and the user should hear of it.
const LONGEST_WAIT: Duration = Duration::from_secs(300);
const LARGEST_REPLY: u64 = 64 << 20;

/// Servers agree on no code for a prompt that is too long, so it is known by their words.
static TOO_LONG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)context[ _](length|size|window)|(prompt|input) is too (long|large)").expect("the pattern is valid")
});

/// It has no `Debug` and no `Serialize`, since it holds the key.
#[derive(Clone)]
pub struct Server {
    /// Up to the query, and so fit to be shown.
    base: String,
    query: String,
    key: Option<String>,
    agent: ureq::Agent,
}

struct Response {
    status: u16,
    retry_after: Option<Duration>,
    body: String,
}

impl Server {
    pub fn new(address: &str, timeout: Duration) -> Result<Self> {
        let example = "write it as http://127.0.0.1:8080/v1";
        let is_web = |uri: &Uri| matches!(uri.scheme_str(), Some("http" | "https"));
        let uri = address.trim().parse::<Uri>().ok().filter(is_web);
        let uri = uri.ok_or_else(|| Error::new("the model server's address is not an HTTP address").help(example))?;
        let authority = uri.authority().map_or("", |authority| authority.as_str());
        if authority.contains('@') {
            return Err(Error::new("the model server's address holds a password")
                .help(format!("put the key in the environment variable {KEY_VARIABLE}")));
        }
        let path = uri.path().trim_end_matches('/').trim_end_matches("/chat/completions");
        let path = if path.is_empty() { "/v1" } else { path };
        let key = std::env::var(KEY_VARIABLE).ok().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        if key.as_ref().is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(Error::new(format!("{KEY_VARIABLE} holds a space or a character that no key has"))
                .help("set it to the key alone"));
        }
        Ok(Self {
            base: format!("{}://{authority}{path}", uri.scheme_str().unwrap_or_default()),
            query: uri.query().map(|query| format!("?{query}")).unwrap_or_default(),
            key,
            agent: agent(uri.host().unwrap_or_default(), timeout),
        })
    }

    /// Posts `body`, and returns what `read` makes of the reply, or `None` if the prompt is too long for the model.
    /// A reply that `read` refuses is a fault like any other, and is asked for again.
    pub(super) fn post<T>(
        &self,
        endpoint: &str,
        mut body: Value,
        deadline: Option<Instant>,
        read: impl Fn(&Value) -> Option<T>,
    ) -> Result<Option<T>, Stop> {
        let mut fault = String::new();
        for attempt in 0..TRIES {
            let mut wait = FIRST_WAIT * (1 << attempt);
            match self.send(endpoint, &body, deadline)? {
                Err(error) => fault = self.redact(&error.to_string()),
                Ok(Response { status: 200..300, body: reply, .. }) => {
                    if let Some(value) = serde_json::from_str(&reply).ok().as_ref().and_then(&read) {
                        return Ok(Some(value));
                    }
                    fault = format!("its reply is malformed: {}", gist(&reply));
                }
                Ok(Response { status, body: reply, .. }) if is_too_long(status, &reply) => {
                    return Ok(None);
                }
                // OpenAI's later models know the limit by this name alone.
                Ok(Response { status: 400, body: reply, .. })
                    if reply.contains("max_completion_tokens") && body.get("max_tokens").is_some() =>
                {
                    let limit = body.as_object_mut().and_then(|fields| fields.remove("max_tokens"));
                    (body["max_completion_tokens"], wait) = (limit.into(), Duration::ZERO);
                }
                Ok(Response { status: status @ (408 | 429 | 500..), retry_after, body: reply }) => {
                    fault = format!("it answers {status}: {}", gist(&reply));
                    wait = retry_after.unwrap_or(wait);
                }
                Ok(refusal) => return Err(self.refused(endpoint, &refusal).into()),
            }
            if wait > LONGEST_WAIT {
                let wait = humantime::format_duration(Duration::from_secs(wait.as_secs()));
                let message = format!("the model server at {} asks for a wait of {wait}; {fault}", self.base);
                return Err(Error::environment(message).help("run again then; the replies so far are recorded").into());
            }
            if attempt + 1 < TRIES {
                pause(wait, deadline)?;
            }
        }
        Err(Error::environment(format!("the model server at {} failed {TRIES} times; {fault}", self.base))
            .help("check that it is running, or allow it longer with --llm-timeout; the replies so far are recorded")
            .into())
    }

    /// On a thread of its own, so that Ctrl-C and the deadline need not wait for the server.
    fn send(
        &self,
        endpoint: &str,
        body: &Value,
        deadline: Option<Instant>,
    ) -> Result<Result<Response, ureq::Error>, Stop> {
        let (server, url, body) = (self.clone(), format!("{}/{endpoint}{}", self.base, self.query), body.to_string());
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || sender.send(server.exchange(&url, &body)));
        loop {
            match receiver.recv_timeout(POLL) {
                Ok(response) => return Ok(response),
                Err(RecvTimeoutError::Timeout) => check_time(deadline)?,
                Err(RecvTimeoutError::Disconnected) => return Ok(Err(ureq::Error::ConnectionFailed)),
            }
        }
    }

    fn exchange(&self, url: &str, body: &str) -> Result<Response, ureq::Error> {
        let mut request = self.agent.post(url).content_type("application/json");
        if let Some(key) = &self.key {
            request = request.header("Authorization", format!("Bearer {key}"));
        }
        let mut response = request.send(body)?;
        let retry_after = response.headers().get("Retry-After").and_then(|value| value.to_str().ok());
        let retry_after = retry_after.and_then(|value| wait_asked(value, SystemTime::now()));
        let bytes = response.body_mut().with_config().limit(LARGEST_REPLY).read_to_vec()?;
        Ok(Response {
            status: response.status().as_u16(),
            retry_after,
            body: self.redact(&String::from_utf8_lossy(&bytes)),
        })
    }

    /// Servers quote a key that they refuse. A very short one is a stand-in such as `none`, and a word of Java too.
    fn redact(&self, text: &str) -> String {
        let secret = self.key.as_ref().filter(|key| key.len() >= 8);
        secret.map_or_else(|| text.to_owned(), |key| text.replace(key, "[key]"))
    }

    fn refused(&self, endpoint: &str, Response { status, body, .. }: &Response) -> Error {
        let help = match status {
            401 | 403 => format!("put a valid key in the environment variable {KEY_VARIABLE}"),
            300..=399 => "give the address that it redirects to; eapr sends source only where it is told".into(),
            _ => "check the model's name, and the address, which usually ends in /v1".into(),
        };
        let error = Error::new(format!("{}/{endpoint} answers {status}: {}", self.base, gist(body))).help(help);
        // These two refuse one prompt. Any other would refuse every bug's.
        if matches!(status, 400 | 422) { error } else { error.of_environment() }
    }
}

/// A server that is short of room for a moment uses the same words, and its answer must not be recorded. llama.cpp alone
/// gives 500 to a text that is always too large to embed.
fn is_too_long(status: u16, reply: &str) -> bool {
    match status {
        413 => true,
        400 | 422 => TOO_LONG.is_match(reply),
        _ => status == 500 && reply.contains("input is too large to process"),
    }
}

fn agent(host: &str, timeout: Duration) -> ureq::Agent {
    #[allow(deprecated, reason = "the provider with post-quantum key exchange is a large C library")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = ureq::Agent::config_builder()
        .tls_config(ureq::tls::TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build())
        .http_status_as_error(false)
        .max_redirects(0)
        .timeout_connect(Some(Duration::from_secs(10)))
        .timeout_global(Some(timeout));
    let is_local =
        host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
    if is_local { config.proxy(None) } else { config }.build().new_agent()
}

fn pause(wait: Duration, deadline: Option<Instant>) -> Result<(), Stop> {
    let start = Instant::now();
    while start.elapsed() < wait {
        check_time(deadline)?;
        std::thread::sleep(POLL);
    }
    Ok(())
}

/// `Retry-After` is a number of seconds, or a date such as `Sun, 06 Nov 1994 08:49:37 GMT`.
fn wait_asked(value: &str, now: SystemTime) -> Option<Duration> {
    match value.trim().parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => Some(httpdate::parse_http_date(value).ok()?.duration_since(now).unwrap_or_default()),
    }
}

/// The message of an error's body, on one short line.
fn gist(body: &str) -> String {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let message = json["error"]["message"].as_str().or(json["error"].as_str()).unwrap_or(body);
    let words: Vec<_> =
        message.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "(nothing)".into() } else { format!("{:.300}", words.join(" ")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let now = humantime::parse_rfc3339("1994-11-06T08:49:30Z").unwrap();
        let seconds = |value| wait_asked(value, now).map(|wait| wait.as_secs_f64());
        assert_eq!(seconds("2.5"), Some(2.5));
        assert_eq!(seconds("Sun, 06 Nov 1994 08:49:37 GMT"), Some(7.0));
        assert_eq!(seconds("Sat, 05 Nov 1994 08:49:37 GMT"), Some(0.0));
        assert_eq!([seconds("-1"), seconds("soon"), seconds("")], [None; 3]);
    }

    #[test]
    fn an_address_is_taken_as_people_copy_it() {
        let base = |address| Server::new(address, Duration::from_secs(1)).map(|server| server.base).ok();
        for address in ["http://127.0.0.1:1", "http://127.0.0.1:1/v1/", " http://127.0.0.1:1/v1/chat/completions?v=2"] {
            assert_eq!(base(address).as_deref(), Some("http://127.0.0.1:1/v1"));
        }
        assert_eq!([base("127.0.0.1:1"), base("http://me:secret@127.0.0.1:1"), base("")], [None, None, None]);
    }
}
