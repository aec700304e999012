//! The slicer, on a real JVM.

use super::fixture;
use crate::sandbox::{Ran, Sandbox, parse_csv};

fn label(sandbox: &Sandbox, args: &[&str]) -> Ran {
    // The verifier, which is off for speed, checks the slicer's rewritten bytecode here.
    let label = ["triage", "label", "--jvm-arg=-XX:+BytecodeVerificationRemote"];
    Ran::of(sandbox.command(env!("CARGO_BIN_EXE_eapr")).env("EAPR_OFFLINE", "1").args(label).args(args))
}

#[test]
fn each_slice_keeps_the_calls_that_its_comment_lists_and_the_smallest_is_the_label() {
    let Some(_) = eapr_testing::program("javac") else { return };
    let sandbox = Sandbox::new();
    sandbox.copy(fixture("slices").as_ref(), "cart");
    let found = label(&sandbox, &["cart", "--json", "--append", "crashes.csv"]).exits(0).json();
    let slice = |test: &serde_json::Value| {
        let names: Vec<_> =
            test["calls"].as_array().unwrap().iter().map(|call| call["name"].as_str().unwrap()).collect();
        format!("{}: {}", test["test"].as_str().unwrap().trim_start_matches("shop.CartTest#"), names.join(", "))
    };
    let source = sandbox.read("cart/src/test/java/shop/CartTest.java");
    let mut expected: Vec<_> = source.lines().filter_map(|line| line.trim().strip_prefix("// ")).collect();
    expected.sort_unstable();
    assert_eq!(found["tests"].as_array().unwrap().iter().map(slice).collect::<Vec<_>>(), expected);

    let hard = ["cart", "--failing", "CartTest#onlyTheLastWriteCounts", "--append", "crashes.csv"];
    label(&sandbox, &hard).exits(2).says("already has the crash cart");
    label(&sandbox, &[&hard[..], &["--id", "five"]].concat()).exits(0).says("CartTest.java:49: setDiscount");
    let rows = parse_csv(&sandbox.read("crashes.csv"));
    let labels: Vec<_> = rows.iter().map(|row| [&row["instances"], &row["dependencies"], &row["algo_hard"]]).collect();
    assert_eq!(labels, [["cart", "1", "0"], ["five", "5", "1"]]);
    assert_eq!([&rows[1]["category_FT1"], &rows[1]["feature_FT2"]], ["ArithmeticException", "3"]);
    sandbox.eapr(&["triage", "evaluate", "--crashes", "crashes.csv"]).exits(0).says("0 of 2");

    label(&sandbox, &["cart", "--failing", "CartTest#aFailedAssertionIsNoCrash"]).exits(2).says("no test of");
}
