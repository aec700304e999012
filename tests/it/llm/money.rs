//! What an attempt cost.

use serde_json::{Value, json};

use super::attempt::STUDY;
use super::server::{FakeServer, code, reply};
use super::{FIX, SHELF, repair_shelf, shelf};
use crate::repair::eapr;
use crate::sandbox::parse_csv;

#[test]
fn prices_give_an_attempt_its_cost_and_cost_nothing_to_add_later() {
    let Some(sandbox) = shelf() else { return };
    sandbox.write("bugs.csv", "bug,path\nshelf,shelf\n");
    sandbox.write("eapr.toml", STUDY);
    let fixed = sandbox.read(SHELF).replace("int best = 0;", FIX);
    let server = FakeServer::new(move |_| code(&fixed));
    let money = || parse_csv(&sandbox.read("attempts/outcomes.csv"))[0].get("money").cloned();
    eapr(&sandbox, &["attempt", "--llm-url", &server.url]).exits(0);
    assert_eq!(money(), None);
    eapr(&sandbox, &["attempt", "--total", "1usd"]).exits(2).says("`prompt_price`");

    sandbox.edit("eapr.toml", "extra_calls", "prompt_price = 2.5\nextra_calls");
    eapr(&sandbox, &["attempt"]).exits(2).says("price both");
    sandbox.edit("eapr.toml", "extra_calls", "reply_price = 10\nextra_calls");
    eapr(&sandbox, &["attempt", "--total", "1usd"]).exits(0);
    // 400 tokens at 2.5 a million, and 20 at 10.
    assert_eq!(money().as_deref(), Some("0.0012"));
}

#[test]
fn a_cost_is_the_servers_own_or_is_priced_from_its_counts_and_is_otherwise_missing() {
    let Some(sandbox) = shelf() else { return };
    let money = |usage: Value, options: &str| {
        let server = FakeServer::new(move |_| reply(FIX.into(), "stop", usage.clone()));
        repair_shelf(&sandbox, Some(&server), &format!("--json {options}")).exits(0).json()["money"].take()
    };
    // The total holds 80 tokens of thinking.
    let usage = json!({ "prompt_tokens": 900, "completion_tokens": 20, "total_tokens": 1000, "cost": 0.25 });
    let prices = "--prompt-price 1000 --reply-price 2000";
    assert_eq!([money(usage.clone(), ""), money(usage, prices)], [0.25, 1.1]);
    assert_eq!(money(Value::Null, &format!("--seed 2 {prices}")), Value::Null);
    repair_shelf(&sandbox, None, "--prompt-price=-1 --reply-price 1")
        .exits(2)
        .says("--prompt-price: a price cannot be -1");
}
