//! Repair with a language model. A fake server on loopback plays the model; the JVM and git are real.

mod attempt;
mod certificates;
mod context;
mod dialects;
mod guidance;
mod locate;
mod money;
mod obstacles;
mod protocol;
mod repair;
mod server;

use server::FakeServer;

use crate::repair::{eapr, java_sandbox};
use crate::sandbox::{Ran, Sandbox, checkout};

const SHELF: &str = "shelf/src/main/java/shop/Shelf.java";
const FIX: &str = "int best = prices[0];";
const REVEALING: &str = r"//@ ensures (\exists int i; 0 <= i && i < prices.length; prices[i] == \result);";

/// A sandbox with a project whose bug is at line 15 of [`SHELF`], if there is a JDK.
fn shelf() -> Option<Sandbox> {
    java_sandbox().inspect(|sandbox| sandbox.copy(&checkout("tests/fixtures/llm/shelf"), "shelf"))
}

/// Repairs that project, with one reply a call and nothing after the first plausible patch, unless `more` says otherwise.
fn repair_shelf(sandbox: &Sandbox, server: Option<&FakeServer>, more: &str) -> Ran {
    let mut args = vec!["repair", "shelf", "--engine", "llm", "--llm-model", "fake"];
    args.extend(server.into_iter().flat_map(|server| ["--llm-url", &server.url]));
    for default in [["--at", "Shelf.java:15"], ["--samples", "1"], ["--extra-calls", "0"], ["--test-rounds", "0"]] {
        args.extend(default.iter().filter(|_| !more.contains(default[0])));
    }
    args.extend(more.split_whitespace());
    eapr(sandbox, &args)
}
