//! A real browser. With `EAPR_TEST_SCREENSHOTS=DIR`, the tests leave pictures of what they saw.

mod chromium;
mod driver;
mod firefox;

use std::path::Path;

use base64::Engine;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use self::driver::Driver;

pub struct Browser {
    name: &'static str,
    driver: Box<dyn Driver>,
}

impl Browser {
    /// `None`, and a skipped test, when there is no Chromium.
    pub fn chromium() -> Option<Self> {
        Some(Self { name: "chromium", driver: Box::new(chromium::Chromium::start()?) })
    }

    pub fn firefox() -> Option<Self> {
        Some(Self { name: "firefox", driver: Box::new(firefox::Firefox::start()?) })
    }

    /// Loads a file afresh, with `fragment` after its address, and waits until the map is ready.
    pub fn open(&mut self, page: &Path, fragment: &str) {
        self.driver.navigate("about:blank");
        self.driver.navigate(&format!("file://{}{fragment}", page.display()));
        self.wait_for("find('#inspector h3')");
    }

    pub fn wait_for(&mut self, condition: &str) {
        let wait = format!(
            "for (let tries = 0; tries < 1200 && !({condition}); tries++) await new Promise((go) => setTimeout(go, 50));
             return Boolean({condition})"
        );
        assert_eq!(self.run(&wait), true, "never {condition}: {:?}", self.driver.complaints());
    }

    /// Runs the body of an async function, in which `find` and `findAll` take a CSS selector.
    pub fn run(&mut self, body: &str) -> Value {
        let helpers =
            "const find = (s) => document.querySelector(s), findAll = (s) => [...document.querySelectorAll(s)];";
        let expression = format!("(async () => {{ {helpers} {body} }})().then((it) => JSON.stringify(it ?? null))");
        serde_json::from_str(&self.driver.evaluate(&expression)).unwrap()
    }

    pub fn get<T: DeserializeOwned>(&mut self, expression: &str) -> T {
        serde_json::from_value(self.run(&format!("return {expression}"))).unwrap()
    }

    /// The text of everything that matches `selector`.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        self.get(&format!("findAll({}).map((one) => one.textContent)", json!(selector)))
    }

    /// The first line of each cell of a table's body.
    pub fn rows(&mut self, table: &str) -> Vec<Vec<String>> {
        let cells = "[...row.cells].map((cell) => cell.innerText.split('\\n')[0])";
        self.get(&format!("findAll('{table} tbody tr').map((row) => {cells})"))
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
        self.driver.drag(from.map(f64::round), to.map(f64::round));
    }

    /// `Enter`, `Escape`, `ArrowLeft`, or one letter.
    pub fn press(&mut self, key: &str) {
        self.driver.press(key);
    }

    pub fn search(&mut self, text: &str) {
        self.run("find('#search').focus(); find('#search').select()");
        text.chars().for_each(|letter| self.press(&letter.to_string()));
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        self.driver.resize(width, height);
        self.wait_for(&format!("innerWidth === {width}"));
        self.run("await new Promise(requestAnimationFrame); await new Promise(requestAnimationFrame)");
    }

    pub fn screenshot(&mut self, name: &str) {
        if let Some(folder) = std::env::var_os("EAPR_TEST_SCREENSHOTS") {
            let picture = base64::engine::general_purpose::STANDARD.decode(self.driver.screenshot()).unwrap();
            std::fs::write(Path::new(&folder).join(format!("{name}-{}.png", self.name)), picture).unwrap();
        }
    }

    /// Prints the page to a PDF, which is thrown away.
    pub fn print(&mut self) {
        self.driver.print();
    }

    /// Every exception, console message and request since the page was opened, but for the page itself.
    pub fn complaints(&mut self) -> Vec<Value> {
        self.run("await new Promise(requestAnimationFrame)");
        self.driver.complaints()
    }
}
