//! `eapr assess`, and what uses it, on a real JVM.

mod diffs;
mod generated;
mod verdicts;

use serde_json::Value;

use crate::repair::{eapr, example, java_sandbox};
use crate::sandbox::Sandbox;

const BOOK: &str = "address-book/src/main/java/example/AddressBook.java";
const LOOKUP: &str = "if (email.endsWith(";
/// What may take the place of [`LOOKUP`].
const FIX: &str = "if (email != null && email.endsWith(";
/// Fits the tests, in which only the contact with no email has a long name.
const OVERFIT: &str = "if (contact.name.length() > 5) {\ncontinue;\n}\nif (email.endsWith(";

/// A sandbox with the program `address-book`, its `fix.patch` and its `overfit.patch`.
fn address_book() -> Option<Sandbox> {
    let sandbox = java_sandbox()?;
    example(&sandbox, "address-book");
    write_patch(&sandbox, "fix.patch", BOOK, LOOKUP, FIX);
    write_patch(&sandbox, "overfit.patch", BOOK, LOOKUP, OVERFIT);
    Some(sandbox)
}

fn write_patch(sandbox: &Sandbox, name: &str, file: &str, from: &str, to: &str) {
    let old = sandbox.read(file);
    assert!(old.contains(from), "{file} has no {from:?}");
    let new = old.replacen(from, to, 1);
    let diff = similar::TextDiff::from_lines(&old, &new);
    sandbox.write(name, diff.unified_diff().header(&format!("a/{file}"), &format!("b/{file}")).to_string());
}

/// The `patches` of `eapr assess --json`.
#[track_caller]
fn assessed(sandbox: &Sandbox, args: &[&str], status: i32) -> Vec<Value> {
    let report = eapr(sandbox, &[&["assess", "--json"], args].concat()).exits(status).json();
    report["patches"].as_array().unwrap().clone()
}

fn column<'a>(patches: &'a [Value], key: &str) -> Vec<&'a str> {
    patches.iter().map(|patch| patch[key].as_str().unwrap()).collect()
}

/// A project of one class `p.A` and its JUnit 4 tests, each given by its body.
fn project(sandbox: &Sandbox, members: &str, tests: &[&str]) {
    sandbox.write(A, format!("package p;\npublic class A {{\n{members}\n}}\n"));
    let tests: String =
        (1..).zip(tests).map(|(n, body)| format!("@org.junit.Test public void t{n}() {{ {body} }}\n")).collect();
    sandbox.write("p/src/test/java/p/ATest.java", format!("package p;\npublic class ATest {{\n{tests}}}\n"));
}

const A: &str = "p/src/main/java/p/A.java";
