//! A model that never got to answer has not failed to repair.

use serde_json::{Value, json};

use super::attempt::STUDY;
use super::server::{Answer, Asked, FakeServer, code, reply, says};
use super::{FIX, repair_shelf, shelf};
use crate::repair::eapr;
use crate::sandbox::parse_csv;

#[test]
fn replies_that_are_all_thinking_end_the_repair_early_and_name_the_option() {
    let Some(sandbox) = shelf() else { return };
    let thinking = || reply(Value::Null, "length", json!({ "prompt_tokens": 900, "completion_tokens": 2000 }));
    let server = FakeServer::new(move |_| thinking());
    repair_shelf(&sandbox, Some(&server), "").exits(2).says("raise --reply-tokens");
    assert_eq!(server.asked().len(), 4);

    let server = FakeServer::new(move |asked| if asked.number == 0 { code("int best = 1;") } else { thinking() });
    let ran =
        repair_shelf(&sandbox, Some(&server), "--seed 2 --max-tokens 20000").exits(1).says("raise --reply-tokens");
    assert!(!ran.stderr.contains("--max-tokens"), "{}", ran.stderr);
}

#[test]
fn a_server_that_begins_each_reply_anew_is_noticed_and_its_replies_do_not_stand() {
    let Some(sandbox) = shelf() else { return };
    let anew = FakeServer::new(|asked| says(if asked.number % 2 == 0 { "Here is the corrected method:" } else { "" }));
    repair_shelf(&sandbox, Some(&anew), "--start-replies").exits(2).says("leave out --start-replies");
    assert_eq!(anew.asked().len(), 4);

    let continuing = FakeServer::new(|_| says(FIX));
    repair_shelf(&sandbox, Some(&continuing), "--start-replies").exits(0);
    assert_eq!(continuing.asked()[0].body, anew.asked()[0].body);
}

/// Ollama keeps the last messages that fit, and counts only those.
#[test]
fn a_prompt_that_ollama_cut_is_shortened_until_it_is_read_whole() {
    const WINDOW: usize = 2048;
    let Some(sandbox) = shelf() else { return };
    sandbox.write("report.txt", "The dearest of my debts is given as 0.\n".repeat(300));
    let tokens = |asked: &Asked| asked.prompt().len() / 3;
    let server = FakeServer::new(move |asked| match tokens(asked) {
        counted @ ..=WINDOW => reply(FIX.into(), "stop", json!({ "prompt_tokens": counted })),
        _ => reply("int best = 1;".into(), "stop", json!({ "prompt_tokens": WINDOW / 2 })),
    });
    let options = "--report report.txt --context-tokens 5000 --json";
    let ran = repair_shelf(&sandbox, Some(&server), options).exits(0);
    let ran = ran.says("read only a part of a long prompt").says("--context-tokens").json();
    assert!(tokens(&server.asked()[0]) > WINDOW);
    assert_eq!(ran["candidates"], 1, "a reply to a part of a prompt is not tried");
    assert_eq!(repair_shelf(&sandbox, None, options).exits(0).json()["patches"], ran["patches"]);
}

fn filtered() -> Answer {
    let message = "The response was filtered due to the prompt triggering Azure OpenAI's content management policy.";
    let error = json!({ "message": message, "param": "prompt", "code": "content_filter", "status": 400 });
    Answer::Http(400, String::new(), json!({ "error": error }).to_string())
}

#[test]
fn a_prompt_that_azure_filters_is_left_out_and_the_repair_goes_on() {
    let Some(sandbox) = shelf() else { return };
    let fixed = sandbox.read(super::SHELF).replace("int best = 0;", FIX);
    let server = FakeServer::new(move |asked| if asked.number == 0 { filtered() } else { code(&fixed) });
    let ran = repair_shelf(&sandbox, Some(&server), "").exits(0).says("content filter refused a prompt");
    assert_eq!(repair_shelf(&sandbox, None, "").exits(0).stdout, ran.stdout);
}

#[test]
fn an_attempt_whose_every_prompt_is_refused_is_not_tried() {
    let Some(sandbox) = shelf() else { return };
    sandbox.write("bugs.csv", "bug,path\nshelf,shelf\n");
    sandbox.write("eapr.toml", format!("{STUDY}rounds = 1\n"));
    let too_long = || super::server::fails(400, "the request exceeds the available context size");
    for (refusal, why) in [(filtered as fn() -> Answer, "content filter"), (too_long, "--context-tokens")] {
        eapr(&sandbox, &["attempt", "--llm-url", &FakeServer::new(move |_| refusal()).url]);
        let row = parse_csv(&sandbox.read("attempts/outcomes.csv")).remove(0);
        assert!(row["status"] == "not-tried" && row["note"].contains(why), "{row:?}");
    }
}
