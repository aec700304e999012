use serde_json::json;

use super::server::{FakeServer, fails, ok, says};
use crate::sandbox::{Sandbox, checkout, parse_csv};

fn first(sandbox: &Sandbox, more: &[&str]) -> String {
    let ran = sandbox.eapr(&[&["localise", "app", "--offline"], more].concat()).exits(0);
    let row = &parse_csv(&ran.stdout)[0];
    format!("{}:{}", row["class"], row["line"])
}

fn class(name: &str, method: &str, value: u32) -> String {
    format!("class {name} {{\n  int {method}() {{\n    return {value};\n  }}\n}}\n")
}

#[test]
fn a_report_or_a_failing_test_points_at_a_line_and_nothing_is_run() {
    let sandbox = Sandbox::new();
    sandbox.copy(&checkout("datasets/example/programs/leap-year"), "app");
    sandbox.write("report.txt", "\u{feff}Month 13 throws an illegal argument exception that says \"no month\".\r\n");
    assert_eq!(first(&sandbox, &["--report", "report.txt", "--jdk", "no-such-jdk"]), "example.Years:19");

    let sandbox = Sandbox::new();
    sandbox.copy(&checkout("tests/fixtures/llm/shelf"), "app");
    assert!(first(&sandbox, &["--no-coverage", "--failing", "ShelfTest#addsInOrder"]).starts_with("shop.Shelf:3"));
    sandbox.eapr(&["localise", "app", "--offline", "--no-coverage"]).exits(2).says("--report FILE");
    sandbox.write("other.txt", "zzz qqq");
    sandbox.eapr(&["localise", "app", "--offline", "--report", "other.txt"]).exits(1).says("no method shares a word");
}

#[test]
fn an_earlier_commit_lifts_its_file_and_a_later_one_does_not() {
    let sandbox = Sandbox::new();
    sandbox.write("report.txt", "The total is off since the rounding change.");
    let commit = |name: &str, value, message: &str| {
        sandbox.write(&format!("app/{name}.java"), class(name, "total", value));
        sandbox.git("app", &["add", "."]);
        sandbox.git("app", &["commit", "-m", message]);
    };
    sandbox.write("app/Basket.java", class("Basket", "total", 1));
    sandbox.git("app", &["init"]);
    commit("Invoice", 1, "Start");
    commit("Invoice", 2, "Change rounding");
    assert_eq!(first(&sandbox, &["--report", "report.txt"]), "Invoice:3");
    sandbox.git("app", &["checkout", "HEAD~"]);
    assert_eq!(first(&sandbox, &["--report", "report.txt"]), "Basket:3");
}

#[test]
fn embeddings_find_a_method_that_shares_no_word_and_only_a_changed_file_is_embedded_again() {
    let sandbox = Sandbox::new();
    sandbox.write("report.txt", "Shipping costs too much.");
    sandbox.write("app/Basket.java", class("Basket", "total", 1));
    sandbox.write("app/Parcel.java", class("Parcel", "postage", 1));
    let server = FakeServer::new(|asked| {
        let Some(texts) = asked.body["input"].as_array() else { return says("") };
        let is_post = |text: &str| text.contains("Shipping") || text.contains("postage");
        let vectors = texts
            .iter()
            .map(|text| json!({ "embedding": if is_post(text.as_str().unwrap()) { [1, 0] } else { [0, 1] } }));
        ok(&json!({ "data": vectors.collect::<Vec<_>>() }))
    });
    let args =
        ["--report", "report.txt", "--llm-url", &server.url, "--llm-model", "fake", "--embedding-model", "vectors"];
    let embedded = || server.asked().iter().filter(|asked| asked.head.starts_with("POST /v1/embeddings")).count();
    assert_eq!((first(&sandbox, &args), embedded()), ("Parcel:3".into(), 3));
    sandbox.write("app/Basket.java", class("Basket", "total", 2));
    assert_eq!((first(&sandbox, &args), embedded()), ("Parcel:3".into(), 4));
}

/// text-embeddings-inference answers 413 to too many texts, and to one that is too long.
#[test]
fn a_batch_that_is_too_large_is_split_and_a_text_that_is_refused_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("report.txt", "Shipping costs too much. ".repeat(20));
    let methods = ["a", "b", "huge", "c", "postage"].map(|name| format!("  int {name}() {{ return 1; }}\n"));
    sandbox.write("app/Parcel.java", format!("class Parcel {{\n{}}}\n", methods.concat()));
    let server = FakeServer::new(|asked| {
        let Some(texts) = asked.body["input"].as_array() else { return says("") };
        let texts: Vec<_> = texts.iter().map(|text| text.as_str().unwrap()).collect();
        if texts.len() > 2 {
            return fails(413, &format!("batch size {} > maximum allowed batch size 2", texts.len()));
        } else if texts.iter().any(|text| text.len() > 300 || text.contains("huge")) {
            return fails(413, "`inputs` must have less than 256 tokens");
        }
        let is_post = |text: &str| text.contains("Shipping") || text.contains("postage");
        let vectors = texts.iter().map(|text| json!({ "embedding": if is_post(text) { [1, 0] } else { [0, 1] } }));
        ok(&json!({ "data": vectors.collect::<Vec<_>>() }))
    });
    let args = ["--report", "report.txt", "--llm-model", "fake", "--embedding-model", "vectors"];
    assert_eq!(first(&sandbox, &[&args[..], &["--llm-url", &server.url]].concat()), "Parcel:6");
    let replayed = sandbox.eapr(&[&["localise", "app", "--offline"], &args[..]].concat());
    replayed.exits(0).says("1,Parcel.java,Parcel,6,").says("--embedding-model refused some texts");
}
