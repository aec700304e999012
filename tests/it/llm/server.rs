//! A stand-in for a model's server, on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Instant;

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
    let choice = json!({ "message": { "role": "assistant", "content": text }, "finish_reason": reason });
    ok(&json!({ "choices": [choice], "usage": { "prompt_tokens": PROMPT_TOKENS, "completion_tokens": REPLY_TOKENS } }))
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
    pub fn new(answer: impl Fn(&Asked) -> Answer + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { url: format!("http://{}/v1", listener.local_addr().unwrap()), asked: Arc::default() };
        let log = server.asked.clone();
        std::thread::spawn(move || {
            let mut silent = Vec::new();
            for mut stream in listener.incoming().flatten() {
                let Some(asked) = read(&stream, log.lock().unwrap().len()) else { continue };
                log.lock().unwrap().push(asked.clone());
                let response = match answer(&asked) {
                    Answer::Http(status, headers, body) => {
                        format!(
                            "HTTP/1.1 {status} X\r\n{headers}Content-Length: {}\r\nConnection: close\r\n\r\n{body}",
                            body.len()
                        )
                    }
                    Answer::HangUp => "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{".into(),
                    Answer::Silence => {
                        silent.push(stream);
                        continue;
                    }
                };
                let _ = stream.write_all(response.as_bytes());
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

fn read(stream: &TcpStream, number: usize) -> Option<Asked> {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut head).ok()? > 2 {}
    let length = head.to_lowercase().split_once("content-length:")?.1.lines().next()?.trim().parse().ok()?;
    let mut body = vec![0; length];
    reader.read_exact(&mut body).ok()?;
    Some(Asked { head, body: serde_json::from_slice(&body).ok()?, number, time: Instant::now() })
}
