//! The loop itself, from prompt to patch.

use serde_json::json;

use super::server::{FakeServer, PROMPT_TOKENS, REPLY_TOKENS, code, ends, fails, says};
use super::{FIX, REVEALING, SHELF, repair_shelf, shelf};
use crate::sandbox::files_under;

#[test]
fn failures_are_fed_back_duplicates_are_skipped_and_a_rerun_needs_no_model() {
    let Some(sandbox) = shelf() else { return };
    sandbox.write(SHELF, sandbox.read(SHELF).replace('\n', "\r\n"));
    let before = files_under(&sandbox.path("shelf"));
    let server = FakeServer::new(|asked| match asked.number {
        0 => code("int best = lowest;"),
        1 => code("int best = 1;"),
        2 => code("int  best=1; // again"),
        3 => ends("```java\nint best = Integer.MIN_VALUE;", "length"),
        _ => code(&format!("}}\n{FIX}\nfor (int price : prices) {{")),
    });
    let ran = repair_shelf(&sandbox, Some(&server), "--json").exits(0).json();
    let diff = ran["patches"][0]["diff"].as_str().unwrap();
    assert!(diff.contains(&format!("-        int best = 0;\r\n+        {FIX}\r\n")), "{diff}");
    assert_eq!([&ran["not_compiling"], &ran["duplicates"]], [2, 1]);
    assert_eq!(ran["tokens"], 5 * (PROMPT_TOKENS + REPLY_TOKENS));

    let prompts = server.prompts();
    assert!(prompts[0].contains("findsTheDearestDebt fails: java.lang.AssertionError: expected:<-2> but was:<0>"));
    assert!(prompts[0].contains("NamesTest") && !prompts[1].contains("NamesTest"), "only a first call has the example");
    assert!(prompts[1].contains("That does not compile: cannot find symbol"));
    assert!(prompts[2].contains("expected:<-2> but was:<1>"));
    assert!(prompts[4].contains("These were tried:") && prompts[4].contains("That was cut off"));

    assert_eq!(repair_shelf(&sandbox, None, "").exits(0).says("5 recorded earlier").stdout, diff);
    assert_eq!(files_under(&sandbox.path("shelf")), before);
}

#[test]
fn when_plain_prompts_fail_a_specification_is_mended_and_then_used() {
    let Some(sandbox) = shelf() else { return };
    let server = FakeServer::new(|asked| match asked.prompt() {
        prompt if prompt.contains("must meet this JML") => code(FIX),
        prompt if prompt.contains("specification is rejected") => code(REVEALING),
        prompt if prompt.contains("specification is malformed") => code(r"//@ ensures \result == prices[0];"),
        prompt if prompt.contains("You write JML") => code(r"//@ ensures \result == top;"),
        _ => code("int best = 1;"),
    });
    let ran = repair_shelf(&sandbox, Some(&server), "--json --rounds 1 --calls 1").exits(0).json();
    assert_eq!(ran["patches"][0]["origin"], "specified");
    assert_eq!([&ran["specification"]["verdict"], &ran["specification"]["rounds"]], [&json!("revealing"), &json!(3)]);
    let prompts = server.prompts();
    assert!(prompts[3].contains("cannot find symbol") && prompts[4].contains("the passing test"));
    assert!(prompts[5].contains(REVEALING) && prompts[5].contains("With the bug, the failing test"));
}

#[test]
fn a_started_specification_is_one_postcondition() {
    let Some(sandbox) = shelf() else { return };
    let server = FakeServer::new(|asked| if asked.number == 0 { says(" != 0;") } else { says(FIX) });
    let ran = repair_shelf(&sandbox, Some(&server), "--json --prompts specified --start-replies").exits(0).json();
    assert_eq!(ran["specification"]["jml"], "//@ ensures \\result != 0;\n");
    assert_eq!([&ran["specification"]["verdict"], &ran["patches"][0]["origin"]], ["revealing", "specified"]);
    assert_eq!(server.asked()[0].body["stop"], json!(["```", "\n"]));
}

#[test]
fn generated_tests_are_kept_if_they_fail_on_the_bug_and_rank_the_patches() {
    const TESTS: &str = "import org.junit.jupiter.api.Test;\npublic class ShelfTest {
        @Test public void deepDebt() { assertEquals(-500, Shelf.dearest(new int[] {-500})); }
        @Test public void passes() { assertEquals(1, Shelf.dearest(new int[] {1})); }
        @Test public void isWrong() { assertEquals(7, Shelf.dearest(new int[] {1})); }\n}";
    let Some(sandbox) = shelf() else { return };
    let server = FakeServer::new(|asked| match asked.prompt() {
        prompt if prompt.contains("Write the class again") => code(TESTS),
        prompt if prompt.contains("You write unit tests") => code("@Test public void a() { nonsense(); }"),
        prompt if prompt.contains("Give a different fix") => code(FIX),
        _ => code("int best = -9;"),
    });
    let ran = repair_shelf(&sandbox, Some(&server), "--json --extra-calls 1 --test-rounds 3 --out out").exits(0).json();
    assert_eq!(ran["generated_tests"]["kept"], json!(["deepDebt", "isWrong"]));
    assert!(!sandbox.read("out/EaprGeneratedTest.java").contains("passes"));
    assert_eq!([&ran["patches"][0]["generated_tests_passed"], &ran["patches"][1]["generated_tests_passed"]], [1, 0]);
    assert!(ran["patches"][0]["verdict"].is_string(), "{ran}");
    assert!(sandbox.read("out/1.patch").contains(FIX) && sandbox.read("out/2.patch").contains("-9"));
}

#[test]
fn a_reply_changes_no_test_starts_no_program_and_cannot_read_the_key() {
    let Some(sandbox) = shelf() else { return };
    let marker = sandbox.path("ran").display().to_string();
    let server = FakeServer::new(move |asked| match asked.number {
        0 => says(
            "```diff\n--- a/src/test/java/shop/ShelfTest.java\n+++ b/src/test/java/shop/ShelfTest.java\n@@ -15 +15 @@\n-a\n+b\n```",
        ),
        1 => says(&format!("```sh\ntouch {marker}\n```")),
        2 => code(&format!(
            "{FIX} try {{ new ProcessBuilder(\"touch\", \"{marker}\").start().waitFor(); }} catch (Exception e) {{}}"
        )),
        3 => code(&format!("{FIX} return best; }} }} class Extra {{ static int f(int[] prices) {{ int best = 0;")),
        _ => code("int best = System.getenv(\"EAPR_LLM_KEY\") == null ? 0 : prices[0];"),
    });
    let args = [
        "repair",
        "shelf",
        "--engine",
        "llm",
        "--llm-model",
        "fake",
        "--llm-url",
        &server.url,
        "--at",
        "Shelf.java:15",
    ];
    let mut command = crate::repair::command(&sandbox, &args);
    command
        .args("--prompts plain --rounds 1 --forms line --samples 1".split(' '))
        .env("EAPR_LLM_KEY", "sk-not-a-real-key");
    crate::sandbox::Ran::of(&mut command).exits(1).says("no patch");
    let prompts = server.prompts();
    assert!(prompts[3].contains("may not start another program"), "{}", prompts[3]);
    assert!(prompts[4].contains("may not declare a top-level class") || prompts[4].contains("does not compile"));
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn a_prompt_that_is_too_long_is_cut_and_a_whole_class_is_read_as_its_method() {
    let Some(sandbox) = shelf() else { return };
    let fixed = sandbox.read(SHELF).replace("int best = 0;", FIX).replace("count++", "count--");
    let server = FakeServer::new(move |asked| match asked.prompt().contains("Other test") {
        true => fails(400, "the request exceeds the available context size, try increasing it"),
        false => code(&fixed),
    });
    let ran = repair_shelf(&sandbox, Some(&server), "--forms method").exits(0).says("context is cut to");
    assert_eq!(
        ran.stdout.lines().filter(|line| line.starts_with("+ ")).collect::<Vec<_>>(),
        [format!("+        {FIX}")]
    );
    assert_eq!(repair_shelf(&sandbox, None, "--forms method").exits(0).stdout, ran.stdout);
}

#[test]
fn the_token_budget_is_never_passed_and_each_sample_has_its_own_seed() {
    let Some(sandbox) = shelf() else { return };
    let server = FakeServer::new(|_| says(" int best = 0;"));
    let more = "--json --prompts plain --max-tokens 3000 --samples 3 --start-replies";
    let ran = repair_shelf(&sandbox, Some(&server), more).exits(1).json();
    assert_eq!([&ran["status"], &ran["candidates"]], [&json!("out-of-budget"), &json!(0)]);
    assert!((2000..=3000).contains(&ran["tokens"].as_u64().unwrap()), "{ran}");
    let asked = server.asked();
    assert!(asked[0].prompt() == asked[1].prompt() && asked[0].body["seed"] != asked[1].body["seed"]);
    assert!(asked[0].prompt().ends_with("(\"empty\");\n        }\n       "), "{}", asked[0].prompt());

    repair_shelf(&sandbox, None, "--max-tokens 0").exits(2).says("--max-tokens");
    crate::repair::eapr(&sandbox, &["repair", "shelf", "--engine", "llm"]).exits(2).says("--llm-model");
    crate::repair::eapr(&sandbox, &["repair", "shelf", "--rounds", "2"]).exits(2).says("--engine llm");
    repair_shelf(&sandbox, None, "--patches 2").exits(2).says("--engine adaptive");
}
