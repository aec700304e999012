//! Headless Firefox, driven through WebDriver BiDi on a loopback port of its own choosing.

use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use eapr_testing::program;
use serde_json::{Value, json};
use tungstenite::WebSocket;

use super::driver::{Driver, WINDOW};

pub struct Firefox {
    process: Child,
    socket: WebSocket<TcpStream>,
    calls: u64,
    tab: Value,
    events: Vec<Value>,
    _profile: tempfile::TempDir,
}

impl Firefox {
    pub fn start() -> Option<Self> {
        let (firefox, profile) = (program("firefox-esr")?, tempfile::tempdir().unwrap());
        // With no names to look up, it asks nobody for updates.
        let settings = format!(
            "user_pref('network.dns.disabled', true);\nuser_pref('browser.download.folderList', 2);\n\
             user_pref('browser.download.dir', {});\n",
            json!(profile.path())
        );
        std::fs::write(profile.path().join("user.js"), settings).unwrap();
        let mut process = Command::new(firefox)
            .args(["--headless", "--no-remote", "--remote-debugging-port=0", "--profile"])
            .arg(profile.path())
            .env("HOME", profile.path())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
        let address = lines.find_map(|line| Some(line.split_once("listening on ws://")?.1.trim().to_owned()));
        std::thread::spawn(move || lines.for_each(drop));
        let address = address.expect("Firefox stopped");
        let stream = TcpStream::connect(&address).unwrap();
        let (socket, _) = tungstenite::client(format!("ws://{address}/session"), stream).unwrap();
        let mut firefox = Self { process, socket, calls: 0, tab: Value::Null, events: Vec::new(), _profile: profile };
        firefox.call("session.new", json!({ "capabilities": {} }));
        firefox.tab = firefox.call("browsingContext.create", json!({ "type": "tab" }))["context"].take();
        let events = ["log.entryAdded", "network.beforeRequestSent"];
        firefox.call("session.subscribe", json!({ "events": events, "contexts": [firefox.tab] }));
        firefox.resize(WINDOW[0], WINDOW[1]);
        Some(firefox)
    }

    fn in_tab(&mut self, method: &str, mut params: Value) -> Value {
        params["context"] = self.tab.clone();
        self.call(method, params)
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        self.socket.send(json!({ "id": self.calls, "method": method, "params": params }).to_string().into()).unwrap();
        loop {
            let mut reply: Value = serde_json::from_slice(&self.socket.read().unwrap().into_data()).unwrap();
            if reply["id"] == self.calls {
                assert_eq!(reply["type"], "success", "{method}: {reply}");
                return reply["result"].take();
            }
            self.events.push(reply);
        }
    }
}

impl Driver for Firefox {
    fn navigate(&mut self, address: &str) {
        self.events.clear();
        self.in_tab("browsingContext.navigate", json!({ "url": address, "wait": "complete" }));
    }

    fn evaluate(&mut self, promise: &str) -> String {
        let script = json!({ "expression": promise, "awaitPromise": true, "target": { "context": self.tab } });
        let reply = self.call("script.evaluate", script);
        reply["result"]["value"].as_str().unwrap_or_else(|| panic!("{promise}: {reply}")).to_owned()
    }

    fn drag(&mut self, from: [f64; 2], to: [f64; 2]) {
        let [start, end] = [from, to].map(|[x, y]| json!({ "type": "pointerMove", "x": x, "y": y }));
        let [down, up] = ["pointerDown", "pointerUp"].map(|kind| json!({ "type": kind, "button": 0 }));
        let mouse = json!({ "type": "pointer", "id": "mouse", "actions": [start, down, end, up] });
        self.in_tab("input.performActions", json!({ "actions": [mouse] }));
    }

    fn press(&mut self, key: &str) {
        let codes = [("Enter", "\u{e006}"), ("Escape", "\u{e00c}"), ("ArrowLeft", "\u{e012}")];
        let value = codes.iter().find(|(name, _)| *name == key).map_or(key, |(_, code)| code);
        let actions = ["keyDown", "keyUp"].map(|kind| json!({ "type": kind, "value": value }));
        self.in_tab(
            "input.performActions",
            json!({ "actions": [{ "type": "key", "id": "keys", "actions": actions }] }),
        );
    }

    fn resize(&mut self, width: u32, height: u32) {
        self.in_tab("browsingContext.setViewport", json!({ "viewport": { "width": width, "height": height } }));
    }

    fn screenshot(&mut self) -> String {
        self.in_tab("browsingContext.captureScreenshot", json!({}))["data"].as_str().unwrap().to_owned()
    }

    fn print(&mut self) {
        self.in_tab("browsingContext.print", json!({ "pageRanges": [1] }));
    }

    fn complaints(&self) -> Vec<Value> {
        let is_own = |address: &str| ["file:", "data:", "blob:"].iter().any(|scheme| address.starts_with(scheme));
        let is_complaint = |event: &&Value| !event["params"]["request"]["url"].as_str().is_some_and(is_own);
        self.events.iter().filter(is_complaint).cloned().collect()
    }
}

impl Drop for Firefox {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
