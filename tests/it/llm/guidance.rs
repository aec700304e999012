//! What a person can add: an edited specification or patch, a report, and OpenJML.

use super::server::{FakeServer, code};
use super::{FIX, REVEALING, repair_shelf, shelf};

const SHORT: &str = "--rounds 1 --calls 1 --forms line --out out";

#[test]
fn a_person_edits_the_specification_or_the_patch_and_resumes() {
    let Some(sandbox) = shelf() else { return };
    let server = FakeServer::new(|asked| match asked.prompt() {
        prompt if prompt.contains("You write JML") => code(r"//@ ensures \result < 100;"),
        prompt if prompt.contains(r"\exists") || prompt.contains("+        int best = -1;") => code(FIX),
        _ => code("int best = 1;"),
    });
    let repair = |more: &str| repair_shelf(&sandbox, Some(&server), &format!("{SHORT} {more}"));
    repair("").exits(1).says("is weak").says("--specification out/specification.jml");

    sandbox.edit("out/closest.patch", "best = 1", "best = -1");
    sandbox.edit("out/specification.jml", "< 100", "< 5");
    repair("").exits(1).says("may hold your edits");
    repair("--specification out/specification.jml")
        .exits(2)
        .says("out/specification.jml is rejected")
        .says("findsTheDearest");
    sandbox.edit("out/specification.jml", r"//@ ensures \result < 5;", REVEALING);
    repair("--specification out/specification.jml").exits(0).says("is revealing").says(FIX);

    repair("--from-patch out/closest.patch").exits(0).says("but was:<-1>").says(FIX);
    sandbox.edit("out/closest.patch", "best = -1", "best = Integer.MIN_VALUE");
    repair_shelf(&sandbox, None, "--from-patch out/closest.patch").exits(0).says("(given)").says("MIN_VALUE");
}

/// OpenJML is in no package registry, so a script stands in for it, with the exit statuses of version 0.17.
#[cfg(unix)]
#[test]
fn openjml_judges_what_the_built_in_checker_cannot_read() {
    use std::os::unix::fs::PermissionsExt;

    const SCRIPT: &str = r#"#!/bin/sh
grep -q nonsense Shelf.java && { echo "Shelf.java:12: error: cannot find symbol"; exit 1; }
[ "$1" = --check ] || { echo "Shelf.java:20: verify: The prover cannot establish an assertion (Postcondition)"; exit 6; }
"#;
    let Some(sandbox) = shelf() else { return };
    sandbox.write("openjml", SCRIPT);
    std::fs::set_permissions(sandbox.path("openjml"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let server = FakeServer::new(|asked| match asked.number {
        0 => code("//@ ensures nonsense;"),
        1 => code(r"//@ ensures \result == (\max int i; 0 <= i && i < prices.length; prices[i]);"),
        _ => code(FIX),
    });
    let ran = repair_shelf(&sandbox, Some(&server), "--prompts specified --openjml ./openjml");
    ran.exits(0).says("is malformed: cannot find symbol").says("is revealing: The prover cannot establish");
}
