//! Headless Chromium, driven through its DevTools protocol over a pair of pipes.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use eapr_testing::program;
use serde_json::{Value, json};

const FLAGS: [&str; 9] = [
    "--headless",
    "--remote-debugging-pipe",
    "--window-size=1280,1000",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
];

pub struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    calls: u64,
    session: Option<Value>,
    events: Vec<Value>,
    _profile: tempfile::TempDir,
}

impl Browser {
    /// `None`, and a skipped test, when there is no Chromium.
    pub fn start() -> Option<Self> {
        let (chromium, profile) = (program("chromium")?, tempfile::tempdir().unwrap());
        // Chromium reads descriptor 3 and writes 4. As root, it will not start with its sandbox on.
        let is_root = profile.path().metadata().unwrap().uid() == 0;
        let mut process = Command::new("sh")
            .args(["-c", r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#])
            .arg(chromium)
            .args(FLAGS)
            .args(is_root.then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { process, replies, calls: 0, session: None, events: Vec::new(), _profile: profile };
        let target = browser.call("Target.createTarget", json!({ "url": "about:blank" }))["targetId"].take();
        let attached = browser.call("Target.attachToTarget", json!({ "targetId": target, "flatten": true }));
        browser.session = Some(attached["sessionId"].clone());
        for domain in ["Page", "Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        Some(browser)
    }

    /// Opens a file, and waits until something matches `ready`.
    pub fn open(&mut self, page: &Path, ready: &str) {
        self.events.clear();
        self.call("Page.navigate", json!({ "url": format!("file://{}", page.display()) }));
        while !self.events.iter().any(|event| event["method"] == "Page.loadEventFired") {
            let event = self.receive();
            self.events.push(event);
        }
        let wait = format!(
            "for (let tries = 0; tries < 1200 && !find({0}); tries++) await new Promise((go) => setTimeout(go, 50));
             return find({0}) !== null",
            json!(ready)
        );
        assert_eq!(self.run(&wait), true, "no {ready}: {:?}", self.complaints());
    }

    /// Runs the body of an async function, in which `find` and `findAll` take a CSS selector.
    pub fn run(&mut self, body: &str) -> Value {
        let helpers =
            "const find = (s) => document.querySelector(s), findAll = (s) => [...document.querySelectorAll(s)];";
        let expression = format!("(async () => {{ {helpers} {body} }})()");
        let mut reply = self
            .call("Runtime.evaluate", json!({ "expression": expression, "awaitPromise": true, "returnByValue": true }));
        assert!(reply["exceptionDetails"].is_null(), "{body}: {reply}");
        reply["result"]["value"].take()
    }

    /// The text of everything that matches `selector`.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        serde_json::from_value(self.run(&format!("return findAll({}).map((one) => one.textContent)", json!(selector))))
            .unwrap()
    }

    /// The first line of each cell of a table's body.
    pub fn rows(&mut self, table: &str) -> Vec<Vec<String>> {
        let cells = "[...row.cells].map((cell) => cell.innerText.split('\\n')[0])";
        serde_json::from_value(self.run(&format!("return findAll('{table} tbody tr').map((row) => {cells})"))).unwrap()
    }

    /// Picks the option with this text in the list with this id.
    pub fn choose(&mut self, list: &str, option: &str) {
        self.run(&format!(
            "const list = find('#{list}'); [...list.options].find((one) => one.text === {}).selected = true;
             list.dispatchEvent(new Event('change'))",
            json!(option)
        ));
    }

    /// Presses the mouse at one place in the window and lets go at another, which for a click is the same.
    pub fn drag(&mut self, from: [f64; 2], to: [f64; 2]) {
        for (kind, [x, y], buttons) in [("mousePressed", from, 1), ("mouseMoved", to, 1), ("mouseReleased", to, 0)] {
            let event = json!({ "type": kind, "x": x, "y": y, "button": "left", "buttons": buttons, "clickCount": 1 });
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    pub fn press(&mut self, key: &str) {
        for kind in ["keyDown", "keyUp"] {
            self.call("Input.dispatchKeyEvent", json!({ "type": kind, "key": key }));
        }
    }

    /// Every exception, console message and request since the page was opened, but for the page itself.
    pub fn complaints(&mut self) -> Vec<&Value> {
        self.run("await new Promise(requestAnimationFrame)");
        let is_complaint = |event: &&Value| match event["method"].as_str() {
            Some("Runtime.exceptionThrown" | "Runtime.consoleAPICalled" | "Log.entryAdded") => true,
            Some("Network.requestWillBeSent") => event["params"]["type"] != "Document",
            _ => false,
        };
        self.events.iter().filter(is_complaint).collect()
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut message = json!({ "id": self.calls, "method": method, "params": params });
        if let Some(session) = &self.session {
            message["sessionId"] = session.clone();
        }
        self.process.stdin.as_mut().unwrap().write_all(format!("{message}\0").as_bytes()).unwrap();
        loop {
            let mut reply = self.receive();
            if reply["id"] == self.calls {
                assert!(reply["error"].is_null(), "{method}: {reply}");
                return reply["result"].take();
            }
            self.events.push(reply);
        }
    }

    fn receive(&mut self) -> Value {
        let mut bytes = Vec::new();
        self.replies.read_until(0, &mut bytes).unwrap();
        assert_eq!(bytes.pop(), Some(0), "Chromium stopped");
        serde_json::from_slice(&bytes).unwrap()
    }
}

impl Drop for Browser {
    /// Chromium leaves, with all its processes, when its pipe closes.
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        let _ = std::io::copy(&mut self.replies, &mut std::io::sink());
        let _ = self.process.wait();
    }
}
