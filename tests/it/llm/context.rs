use std::path::Path;

use crate::sandbox::Sandbox;

const TILL: &str = "package shop;

import java.util.List;

public class Till {
    private static final int LIMIT = 9;
    private int unused;

    /** Rings up every item. */
    public int ring(List<Item> items) {
        return Math.min(LIMIT, items.get(0).price(2));
    }
}
";

const ITEM: &str = "package shop;

public class Item {
    public int price(String currency) { return 0; }

    public int price(int count) {
        // A long comment, which makes this body cost many more tokens than its signature alone would cost.
        return count * unit();
    }

    private int unit() { return 3; }
}
";

const TEST: &str = "package shop;

public class TillTest {
    @org.junit.Test public void ringsOne() { new Till().ring(null); }
    @org.junit.Test public void ringsTwo() { new Till().ring(null); }
    @org.junit.Test public void prices() { new Item().price(1); }
}
";

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("app/src/main/java/shop/Till.java", TILL.replace('\n', "\r\n"));
    sandbox.write("app/src/main/java/shop/Item.java", ITEM);
    sandbox.write("app/src/test/java/shop/TillTest.java", TEST);
    sandbox.write("report.txt", "It rings up too little.");
    sandbox
}

/// Each item as `kind name`, and its text.
fn items(sandbox: &Sandbox, more: &[&str]) -> Vec<(String, String)> {
    let context = sandbox.eapr(&[&["context", "app", "--json"], more].concat()).exits(0).json();
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    let item =
        |item: &serde_json::Value| (format!("{} {}", text(&item["kind"]), text(&item["name"])), text(&item["text"]));
    context["items"].as_array().unwrap().iter().map(item).collect()
}

#[test]
fn items_come_in_order_of_use_and_overloads_are_resolved() {
    let sandbox = project();
    let args = ["--at", "Till.java:11", "--failing", "TillTest#ringsOne", "--report", "report.txt"];
    let (names, texts): (Vec<_>, Vec<_>) = items(&sandbox, &args).into_iter().unzip();
    let expected = [
        "method Till.ring",
        "failure TillTest.ringsOne",
        "failing-test TillTest.ringsOne",
        "report ",
        "field Till.LIMIT",
        "callee Item.price",
        "callee Item.unit",
        "signatures java.lang.Math",
        "signatures java.util.List",
        "signatures shop.Item",
        "passing-test TillTest.ringsTwo",
    ];
    assert_eq!(names, expected);
    assert!(texts[0].starts_with("    /** Rings up every item. */\n    public int ring("));
    assert!(texts[5].contains("count * unit()"));
    assert_eq!(
        texts[7..10],
        [
            "static int min(int, int);",
            "E get(int);",
            "public int price(String currency);\npublic int price(int count);"
        ]
    );
    assert!(items(&sandbox, &args).into_iter().map(|item| item.1).eq(texts), "a warm run gives the same");
}

#[test]
fn a_budget_cuts_whole_items_and_turns_a_body_into_its_signature() {
    let sandbox = project();
    let cut = items(&sandbox, &["--at", "Till.java:11", "--tokens", "115"]);
    assert_eq!(cut[2], ("callee Item.price".into(), "public int price(int count);".into()));
    for budget in [70, 115, 150, 200] {
        let ran = sandbox.eapr(&["context", "app", "--json", "--at", "Till.java:11", "--tokens", &budget.to_string()]);
        assert!(ran.json()["tokens"].as_u64().unwrap() <= budget && ran.json()["left_out"].as_u64().unwrap() > 0);
    }
    sandbox
        .eapr(&["context", "app", "--at", "Till.java:11", "--tokens", "1"])
        .exits(0)
        .says("is not cut")
        .says("LIMIT, items");
}

#[test]
fn a_jar_gives_its_public_signatures() {
    let jar = "/usr/share/java/junit4.jar";
    let Some(_) = eapr_testing::need("JUnit 4 in /usr/share/java", Path::new(jar).exists().then_some(())) else {
        return;
    };
    let sandbox = Sandbox::new();
    sandbox
        .write("app/A.java", "class A {\n int f(org.junit.runner.Result result) { return result.getRunCount(); }\n}\n");
    sandbox
        .eapr(&["context", "app", "--at", "A.java:2", "--classpath", jar])
        .exits(0)
        .says("List<Failure> getFailures();");
}

#[test]
fn all_lists_each_method_of_the_main_source() {
    let all = project().eapr(&["context", "app", "--all", "--json"]).exits(0).json();
    let methods: Vec<_> = all.as_array().unwrap().iter().map(|context| context["method"].as_str().unwrap()).collect();
    assert_eq!(methods, ["Item.price", "Item.price", "Item.unit", "Till.ring"]);
}

#[test]
fn a_wrong_place_gets_the_nearest_right_one() {
    let sandbox = project();
    let at = |place| sandbox.eapr(&["context", "app", "--at", place]);
    at("Til.java:11").exits(2).says("did you mean Till.java?");
    at("Till.java:6").exits(2).says("the nearest is Till.ring, from line 10");
    at("Till.java:0").exits(2).says("in no method");
    at("Till.java").exits(2).says("as in Parser.java:42");
    sandbox.write("app/src/main/java/other/Till.java", TILL.replace("package shop", "package other"));
    at("Till.java:11").exits(2).says("2 files are called Till.java");
    at("app/src/main/java/other/Till.java:11").exits(0).says("# src/main/java/other/Till.java:10");
}

#[test]
fn the_likeliest_method_is_found_and_comes_with_the_private_helpers_that_it_does_not_call() {
    let sandbox = Sandbox::new();
    sandbox.write("src/main/java/shop/Item.java", ITEM);
    sandbox.write("src/main/java/shop/Till.java", TILL);
    sandbox.eapr(&["context", "."]).exits(2).says("--failing");
    sandbox.write("report.txt", "The price in a currency is always 0.");
    let found = sandbox.eapr(&["context", ".", "--report", "report.txt", "--json"]).exits(0).json();
    assert_eq!(found["line"], 4, "{found}");
    let last = found["items"].as_array().unwrap().last().unwrap();
    assert_eq!((&last["kind"], &last["text"]), (&"helpers".into(), &"private int unit();".into()));
    assert!(!sandbox.eapr(&["context", ".", "--at", "Item.java:8"]).exits(0).stdout.contains("Private helpers"));
}
