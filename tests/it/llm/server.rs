//! A stand-in for a model's server, on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};

/// What every reply is said to have cost.
pub const PROMPT_TOKENS: u64 = 400;
pub const REPLY_TOKENS: u64 = 20;

pub struct FakeServer {
    pub url: String,
    asked: Arc<Mutex<Vec<Asked>>>,
}

#[derive(Clone)]
pub struct Asked {
    /// The request line and the headers.
    pub head: String,
    pub body: Value,
    /// How many came before it.
    pub number: usize,
    pub time: Instant,
}

pub enum Answer {
    /// A status, any further header lines, and a body.
    Http(u16, String, String),
    /// Promises more bytes than it sends.
    HangUp,
    /// Keeps the connection open and says nothing.
    Silence,
}

pub fn says(text: &str) -> Answer {
    ends(text, "stop")
}

pub fn ends(text: &str, reason: &str) -> Answer {
    reply(text.into(), reason, json!({ "prompt_tokens": PROMPT_TOKENS, "completion_tokens": REPLY_TOKENS }))
}

pub fn reply(content: Value, reason: &str, usage: Value) -> Answer {
    let choice = json!({ "message": { "role": "assistant", "content": content }, "finish_reason": reason });
    ok(&json!({ "choices": [choice], "usage": usage }))
}

pub fn code(java: &str) -> Answer {
    says(&format!("Here you are:\n```java\n{java}\n```\n"))
}

pub fn ok(body: &Value) -> Answer {
    Answer::Http(200, String::new(), body.to_string())
}

pub fn fails(status: u16, message: &str) -> Answer {
    Answer::Http(status, String::new(), json!({ "error": { "message": message } }).to_string())
}

impl Asked {
    /// Every message, joined.
    pub fn prompt(&self) -> String {
        let messages = self.body["messages"].as_array().into_iter().flatten();
        messages.map(|message| message["content"].as_str().unwrap()).collect::<Vec<_>>().join("\n")
    }
}

impl FakeServer {
    pub fn new(answer: impl Fn(&Asked) -> Answer + Send + Sync + 'static) -> Self {
        Self::with_tls(None, answer)
    }

    pub fn with_tls(tls: Option<Arc<ServerConfig>>, answer: impl Fn(&Asked) -> Answer + Send + Sync + 'static) -> Self {
        let (listener, scheme) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), if tls.is_some() { "https" } else { "http" });
        let server = Self { url: format!("{scheme}://{}/v1", listener.local_addr().unwrap()), asked: Arc::default() };
        let (log, answer) = (server.asked.clone(), Arc::new(answer));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (log, answer, tls) = (log.clone(), answer.clone(), tls.clone());
                std::thread::spawn(move || match tls {
                    Some(tls) => serve(StreamOwned::new(ServerConnection::new(tls).unwrap(), stream), &log, &*answer),
                    None => serve(stream, &log, &*answer),
                });
            }
        });
        server
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.asked.lock().unwrap().clone()
    }

    pub fn prompts(&self) -> Vec<String> {
        self.asked().iter().map(Asked::prompt).collect()
    }
}

fn serve(mut stream: impl Read + Write, log: &Mutex<Vec<Asked>>, answer: &dyn Fn(&Asked) -> Answer) -> Option<()> {
    let (head, body) = read(&mut stream)?;
    let mut log = log.lock().unwrap();
    let asked = Asked { head, body, number: log.len(), time: Instant::now() };
    log.push(asked.clone());
    drop(log);
    let response = match answer(&asked) {
        Answer::Http(status, headers, body) => {
            format!("HTTP/1.1 {status} X\r\n{headers}Content-Length: {}\r\nConnection: close\r\n\r\n{body}", body.len())
        }
        Answer::HangUp => "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{".into(),
        Answer::Silence => return stream.read_to_end(&mut Vec::new()).ok().map(drop),
    };
    stream.write_all(response.as_bytes()).and_then(|()| stream.flush()).ok()
}

fn read(stream: impl Read) -> Option<(String, Value)> {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut head).ok()? > 2 {}
    if head.starts_with("GET ") {
        return Some((head, Value::Null));
    }
    let length = head.to_lowercase().split_once("content-length:")?.1.lines().next()?.trim().parse().ok()?;
    let mut body = vec![0; length];
    reader.read_exact(&mut body).ok()?;
    Some((head, serde_json::from_slice(&body).ok()?))
}
