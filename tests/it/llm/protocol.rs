//! A server's faults. Localisation drives the client here, since it needs no JDK.

use std::process::Command;
use std::time::Duration;

use serde_json::json;

use super::server::{Answer, FakeServer, fails, ok, says};
use crate::sandbox::{Ran, Sandbox, files_under};

const KEY: &str = "sk-not-a-real-key-0123";

/// Its two methods match the report equally, and each has one line, so the model is asked once.
pub fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("app/Tax.java", "class Tax {\n int gross() { return 1; }\n int net() { return 2; }\n}\n");
    sandbox.write("report.txt", "The tax is wrong.");
    sandbox
}

pub fn localise(sandbox: &Sandbox, url: Option<&str>, more: &[&str]) -> Ran {
    Ran::of(&mut localising(sandbox, url, more))
}

pub fn localising(sandbox: &Sandbox, url: Option<&str>, more: &[&str]) -> Command {
    let mut command = sandbox.command(env!("CARGO_BIN_EXE_eapr"));
    command.args([
        "localise",
        "app",
        "--report",
        "report.txt",
        "--llm-model",
        "fake",
        "--replies",
        "replies",
        "--cache",
        "cache",
    ]);
    command.args(more).args(url.into_iter().flat_map(|url| ["--llm-url", url]));
    command.env("EAPR_OFFLINE", "1").env("EAPR_LLM_KEY", KEY);
    command
}

/// The model's order, which is not that of the words alone.
pub const REORDERED: &str = "1,Tax.java,Tax,3,";

#[test]
fn passing_faults_are_retried() {
    let server = FakeServer::new(|asked| match asked.number {
        0 => Answer::HangUp,
        1 => Answer::Http(200, String::new(), "<html>a gateway</html>".into()),
        2 => Answer::Http(503, "Retry-After: 0\r\n".into(), String::new()),
        _ => says("2, 1"),
    });
    localise(&project(), Some(&server.url), &[]).exits(0).says(REORDERED);
    assert_eq!(server.asked().len(), 4);
}

#[test]
fn a_silent_server_is_asked_again_after_the_time_out() {
    let server = FakeServer::new(|asked| if asked.number == 0 { Answer::Silence } else { says("2") });
    localise(&project(), Some(&server.url), &["--llm-timeout", "2s"]).exits(0).says(REORDERED);
}

#[test]
fn retry_after_is_respected_unless_it_is_very_long() {
    let busy = |wait: &str| Answer::Http(429, format!("Retry-After: {wait}\r\n"), String::new());
    let server = FakeServer::new(move |asked| if asked.number == 0 { busy("2") } else { says("2") });
    localise(&project(), Some(&server.url), &[]).exits(0);
    assert!(server.asked()[1].time - server.asked()[0].time >= Duration::from_secs(2));

    let server = FakeServer::new(move |_| busy("7200"));
    localise(&project(), Some(&server.url), &[]).exits(2).says("asks for a wait of 2h").says("--llm-patience");
    assert_eq!(server.asked().len(), 1);
}

#[test]
fn a_lasting_fault_is_an_error_and_is_not_recorded() {
    let (sandbox, server) = (project(), FakeServer::new(|_| ok(&json!({ "choices": [] }))));
    localise(&sandbox, Some(&server.url), &[]).exits(2).says("failed 4 times; its reply is malformed");
    assert!(!sandbox.path("replies").exists());
}

#[test]
fn the_key_is_sent_and_is_kept_nowhere() {
    let sandbox = project();
    let refusing = FakeServer::new(|_| fails(401, &format!("Incorrect key: {KEY}")));
    let refused =
        localise(&sandbox, Some(&refusing.url), &["--json"]).exits(2).says("answers 401").says("EAPR_LLM_KEY");
    assert_eq!(refusing.asked().len(), 1);
    assert!(refusing.asked()[0].head.contains(&format!("Bearer {KEY}")));

    let echoing = FakeServer::new(|_| says(&format!("2 {KEY}")));
    let echoed = localise(&sandbox, Some(&echoing.url), &[]).exits(0);
    let kept = files_under(&sandbox.path("")).into_values().map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(kept.chain([refused.stdout, refused.stderr, echoed.stdout, echoed.stderr]).all(|text| !text.contains(KEY)));
}

#[test]
fn source_goes_to_no_address_but_the_given_one() {
    localise(&project(), None, &[]).exits(2).says("no model server is named").says("--llm-url");

    let elsewhere = FakeServer::new(|_| says("2"));
    let location = format!("Location: {}/chat/completions\r\n", elsewhere.url);
    let server = FakeServer::new(move |_| Answer::Http(307, location.clone(), String::new()));
    localise(&project(), Some(&server.url), &[]).exits(2).says("redirects");
    assert!(elsewhere.asked().is_empty());
}

#[test]
fn recorded_replies_replay_with_no_server_and_a_damaged_one_is_named() {
    let (sandbox, server) = (project(), FakeServer::new(|_| says("2")));
    let first = localise(&sandbox, Some(&server.url), &[]).exits(0).says(REORDERED);
    assert_eq!(localise(&sandbox, Some(&server.url), &[]).stdout, first.stdout);
    assert_eq!(localise(&sandbox, None, &[]).stdout, first.stdout);
    assert_eq!(server.asked().len(), 1);

    let file = format!("replies/{}", files_under(&sandbox.path("replies")).into_keys().next().unwrap());
    sandbox.edit(&file, "\"version\": 2", "\"version\": 3");
    localise(&sandbox, None, &[]).exits(2).says("upgrade eapr");
    sandbox.write(&file, "{");
    localise(&sandbox, None, &[]).exits(2).says(&format!("{file} is damaged"));
}

#[test]
fn a_rate_limit_that_names_no_wait_is_borne_for_as_long_as_the_user_says() {
    let limited =
        || FakeServer::new(|asked| if asked.number < 4 { fails(429, "Rate limit reached") } else { says("2") });
    let sandbox = project();
    localise(&sandbox, Some(&limited().url), &["--llm-patience", "1s"]).exits(2).says("429").says("--llm-patience");
    assert!(!sandbox.path("replies").exists());
    // The last wait is what is left of the patience.
    localise(&sandbox, Some(&limited().url), &["--llm-patience", "3600ms"]).exits(0).says(REORDERED);
}

#[test]
fn a_too_long_that_the_last_release_recorded_replays_and_gives_way_to_a_server() {
    let (sandbox, server) = (project(), FakeServer::new(|_| says("2")));
    localise(&sandbox, Some(&server.url), &[]).exits(0);
    let file = format!("replies/{}", files_under(&sandbox.path("replies")).into_keys().next().unwrap());
    sandbox.write(&file, r#"{ "version": 1, "model": "fake", "seconds": 0.1, "reply": "too-long" }"#);
    localise(&sandbox, None, &[]).exits(0).says("1,Tax.java,Tax,2,").says("a ranking is not reordered");
    localise(&sandbox, Some(&server.url), &[]).exits(0).says(REORDERED);
    localise(&sandbox, None, &[]).exits(0).says(REORDERED);
}
