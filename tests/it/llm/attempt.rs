//! The model as one of a study's tools.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use super::server::{Answer, FakeServer, PROMPT_TOKENS, REPLY_TOKENS, code, fails};
use super::{FIX, SHELF, shelf};
use crate::repair::eapr;
use crate::sandbox::{files_under, parse_csv};

pub const STUDY: &str = r#"version = 1

[[benchmark]]
name = "Shop"
bugs = "bugs.csv"

[[tool]]
name = "model"
engine = "llm"

[tool.llm]
model = "fake"
forms = ["method"]
extra_calls = 0
test_rounds = 0
"#;

#[test]
fn an_attempt_records_its_tokens_and_replays_with_no_server() {
    let Some(sandbox) = shelf() else { return };
    sandbox.write("bugs.csv", "bug,path\nshelf,shelf\n");
    sandbox.write("eapr.toml", STUDY);
    let outcome = |folder: &str| {
        let row = parse_csv(&sandbox.read(&format!("{folder}/outcomes.csv"))).remove(0);
        [row["status"].clone(), row["tokens"].clone()]
    };
    eapr(&sandbox, &["attempt"]).exits(2).says("no model server is named");

    let busy = FakeServer::new(|_| Answer::Http(429, "Retry-After: 7200\r\n".into(), String::new()));
    eapr(&sandbox, &["attempt", "--llm-url", &busy.url]).exits(2).says("asks for a wait");
    assert!(!sandbox.read("attempts/outcomes.csv").contains("error"), "a server's fault is no outcome of a tool");

    let failing =
        FakeServer::new(|_| Answer::Http(200, String::new(), r#"{"error": {"message": "overloaded"}}"#.into()));
    eapr(&sandbox, &["attempt", "--llm-url", &failing.url]).exits(2).says("overloaded");
    assert!(!sandbox.path("replies").exists() && !sandbox.path("attempts/model").exists());

    let fixed = sandbox.read(SHELF).replace("int best = 0;", FIX);
    let server = FakeServer::new(move |_| code(&fixed));
    let patched = ["patched".to_owned(), (PROMPT_TOKENS + REPLY_TOKENS).to_string()];
    eapr(&sandbox, &["attempt", "--llm-url", &server.url]).exits(0);
    assert_eq!(outcome("attempts"), patched);
    assert!(sandbox.path("replies").is_dir());
    eapr(&sandbox, &["attempt", "--out", "again"]).exits(0);
    assert_eq!(outcome("again"), patched);

    sandbox.edit("eapr.toml", "extra_calls = 0", "calls = 0");
    eapr(&sandbox, &["attempt"]).exits(2).says("calls = 0").says("give 1 or more");
    sandbox.edit("eapr.toml", "calls = 0", "url = \"http://127.0.0.1:1\"");
    eapr(&sandbox, &["attempt"]).exits(2).says("url");
    sandbox.write("eapr.toml", STUDY.replace("engine = \"llm\"", "engine = \"adaptive\""));
    eapr(&sandbox, &["attempt"]).exits(2).says("add engine = \"llm\"");
    sandbox.write("eapr.toml", format!("{STUDY}[[tool]]\nname = 'other'\nengine = 'genetic'\n"));
    eapr(&sandbox, &["attempt"]).exits(2).says("no engine called `genetic`");
}

/// llama.cpp ends every request that is running when together they fill its context.
#[test]
fn jobs_that_crowd_a_server_take_turns_and_record_no_too_long() {
    static RUNNING: AtomicUsize = AtomicUsize::new(0);
    let Some(sandbox) = shelf() else { return };
    sandbox.copy(&sandbox.path("shelf"), "rack");
    sandbox.write("bugs.csv", "bug,path\nshelf,shelf\nrack,rack\n");
    sandbox.write("eapr.toml", STUDY);
    let (fixed, both) = (sandbox.read(SHELF).replace("int best = 0;", FIX), std::sync::Barrier::new(2));
    let server = FakeServer::new(move |asked| {
        if asked.number < 2 {
            both.wait();
            return fails(500, "Context size has been exceeded.");
        }
        let is_alone = RUNNING.fetch_add(1, SeqCst) == 0;
        std::thread::sleep(Duration::from_millis(300));
        RUNNING.fetch_sub(1, SeqCst);
        if is_alone { code(&fixed) } else { fails(401, "two at once") }
    });
    eapr(&sandbox, &["attempt", "--jobs", "2", "--llm-url", &server.url]).exits(0);
    let rows = parse_csv(&sandbox.read("attempts/outcomes.csv"));
    assert_eq!([&rows[0]["status"], &rows[1]["status"]], ["patched"; 2]);
    assert!(server.prompts().iter().all(|prompt| *prompt == server.prompts()[0]), "no context was cut");
    assert!(files_under(&sandbox.path("replies")).values().all(|json| str::from_utf8(json).unwrap().contains("chat")));
}

#[test]
fn time_that_runs_out_on_a_busy_server_is_no_timeout_of_the_tool() {
    let Some(sandbox) = shelf() else { return };
    sandbox.write("bugs.csv", "bug,path\nshelf,shelf\n");
    sandbox.write("eapr.toml", STUDY.replace("[tool.llm]", "time_limit = '3s'\n[tool.llm]"));
    let server = FakeServer::new(|_| fails(503, "Loading model"));
    eapr(&sandbox, &["attempt", "--llm-url", &server.url]).says("went on a busy model server");
    assert_eq!(parse_csv(&sandbox.read("attempts/outcomes.csv"))[0]["status"], "not-tried");
    assert!(!sandbox.path("attempts/model").exists());
}
