//! HTTP to a model's server: its address, time-outs, and a key that goes nowhere else.

use std::net::IpAddr;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant, SystemTime};

use eapr_base::process::{KEY_VARIABLE, POLL};
use eapr_base::{Error, Result};
use serde_json::Value;
use ureq::http::Uri;

use super::stop::{Stop, check_time};

const LARGEST_REPLY: u64 = 64 << 20;

/// It has no `Debug` and no `Serialize`, since it holds the key.
#[derive(Clone)]
pub struct Connection {
    /// Up to the query, and so fit to be shown.
    pub base: String,
    query: String,
    key: Option<String>,
    agent: ureq::Agent,
}

pub struct Response {
    pub status: u16,
    pub retry_after: Option<Duration>,
    pub body: String,
}

impl Connection {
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

    /// On a thread of its own, so that Ctrl-C and the deadline need not wait for the server.
    pub fn send(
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
    pub fn redact(&self, text: &str) -> String {
        let secret = self.key.as_ref().filter(|key| key.len() >= 8);
        secret.map_or_else(|| text.to_owned(), |key| text.replace(key, "[key]"))
    }
}

fn agent(host: &str, timeout: Duration) -> ureq::Agent {
    let config = ureq::Agent::config_builder()
        .tls_config(eapr_jvm::https::tls_config())
        .http_status_as_error(false)
        .max_redirects(0)
        .timeout_connect(Some(Duration::from_secs(10)))
        .timeout_global(Some(timeout));
    let is_local =
        host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
    if is_local { config.proxy(None) } else { config }.build().new_agent()
}

/// `Retry-After` is a number of seconds, or a date such as `Sun, 06 Nov 1994 08:49:37 GMT`.
fn wait_asked(value: &str, now: SystemTime) -> Option<Duration> {
    match value.trim().parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => Some(httpdate::parse_http_date(value).ok()?.duration_since(now).unwrap_or_default()),
    }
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
        let base = |address| Connection::new(address, Duration::from_secs(1)).map(|server| server.base).ok();
        for address in ["http://127.0.0.1:1", "http://127.0.0.1:1/v1/", " http://127.0.0.1:1/v1/chat/completions?v=2"] {
            assert_eq!(base(address).as_deref(), Some("http://127.0.0.1:1/v1"));
        }
        assert_eq!([base("127.0.0.1:1"), base("http://me:secret@127.0.0.1:1"), base("")], [None, None, None]);
    }
}
