//! What servers take, and how they word a reply. Each fake answers as the server that it names does.

use serde_json::{Value, json};

use super::protocol::{REORDERED, localise, project};
use super::server::{Answer, FakeServer, code, fails, reply, says};
use super::{FIX, repair_shelf, shelf};

#[test]
fn what_a_reasoning_model_of_openai_refuses_is_dropped_and_sent_no_more() {
    let Some(sandbox) = shelf() else { return };
    let server = FakeServer::new(|asked| {
        let refusals = [
            (
                "max_tokens",
                "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
            ),
            (
                "temperature",
                "Unsupported value: 'temperature' does not support 0.5 with this model. Only the default (1) value is supported.",
            ),
            ("stop", "Unsupported parameter: 'stop' is not supported with this model."),
            ("continue_final_message", "Unknown parameter: 'continue_final_message'."),
        ];
        match refusals.into_iter().find(|(name, _)| asked.body.get(name).is_some()) {
            Some((_, message)) => fails(400, message),
            None if asked.number == 4 => says(" int best = 1;"),
            None => says(&format!(" {FIX}\n        for (int price : prices) {{ unfinished")),
        }
    });
    let options = "--temperature 0.5 --start-replies";
    let ran = repair_shelf(&sandbox, Some(&server), options).exits(0).says(FIX);
    assert_eq!(ran.stderr.matches("--temperature has no effect").count(), 1, "{}", ran.stderr);
    assert_eq!(server.asked().len(), 6, "four refusals, and then one request for each reply");
    assert!(server.asked()[5].body["max_completion_tokens"].is_u64());
    assert_eq!(repair_shelf(&sandbox, None, options).exits(0).stdout, ran.stdout);
}

#[test]
fn the_seed_that_gemini_refuses_is_dropped() {
    let message = "Invalid JSON payload received. Unknown name \"seed\": Cannot find field.";
    let server = FakeServer::new(move |asked| match asked.body.get("seed") {
        Some(_) => {
            Answer::Http(400, String::new(), json!([{ "error": { "code": 400, "message": message } }]).to_string())
        }
        None => says("2, 1"),
    });
    localise(&project(), Some(&server.url), &[]).exits(0).says(REORDERED).says("the server refuses `seed`");
}

#[test]
fn vllm_gets_a_limit_that_fits_beside_the_whole_prompt() {
    let Some(sandbox) = shelf() else { return };
    let server = FakeServer::new(|asked| match asked.body["max_tokens"].as_u64().unwrap() {
        ..=1448 => code(FIX),
        limit => fails(
            400,
            &format!(
                "'max_tokens' or 'max_completion_tokens' is too large: {limit}. This model's maximum context length is \
                 2048 tokens and your request has 600 input tokens ({limit} > 2048 - 600)."
            ),
        ),
    });
    repair_shelf(&sandbox, Some(&server), "").exits(0).says("less than --reply-tokens");
    let [refused, answered] = &server.asked()[..] else { panic!("{:?}", server.prompts()) };
    assert_eq!((answered.prompt(), &answered.body["max_tokens"]), (refused.prompt(), &json!(1448)));
}

#[test]
fn vllm_is_told_to_go_on_from_a_started_reply() {
    let Some(sandbox) = shelf() else { return };
    let server = FakeServer::new(|asked| {
        match (asked.body["continue_final_message"] == true, asked.body["add_generation_prompt"] != false) {
            (true, true) => fails(400, "Cannot set both `continue_final_message` and `add_generation_prompt` to True."),
            (true, false) => says(FIX),
            (false, _) => says("Here is the corrected method:"),
        }
    });
    repair_shelf(&sandbox, Some(&server), "--start-replies").exits(0).says(FIX);
    assert_eq!(server.asked().len(), 1);
}

#[test]
fn thinking_is_no_part_of_a_ranking() {
    let thought = "Is it 1? No, 1 is right.";
    let in_parts = json!([
        { "type": "thinking", "thinking": [{ "type": "text", "text": thought }] },
        { "type": "reasoning", "text": thought },
        { "type": "text", "text": "2, " },
        { "type": "text", "text": "1" },
    ]);
    for content in [json!(format!("<think>{thought}</think>2, 1")), in_parts] {
        let server = FakeServer::new(move |_| reply(content.clone(), "stop", Value::Null));
        let ran = localise(&project(), Some(&server.url), &["--json"]).exits(0).json();
        assert_eq!(ran["lines"][0]["line"], 3);
        assert!(
            ran["usage"]["prompt_tokens"].as_u64().unwrap() > 0,
            "tokens that a server does not count are estimated"
        );
    }
}

#[test]
fn a_ranking_that_was_cut_off_in_thought_is_asked_for_with_more_room() {
    let server = FakeServer::new(|asked| match asked.body["max_tokens"].as_u64().unwrap() {
        ..1000 => reply(Value::Null, "length", Value::Null),
        _ => says("2, 1"),
    });
    localise(&project(), Some(&server.url), &[]).exits(0).says(REORDERED);
    let ran = localise(&project(), Some(&server.url), &["--reply-tokens", "500"]);
    ran.exits(0).says("1,Tax.java,Tax,2,").says("raise --reply-tokens");
}
