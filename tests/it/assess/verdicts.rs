//! Verdicts, and PATCH-SIM on the project's own tests.

use super::*;

/// A right patch that lengthens every path.
const SLOW: &str = "for (int i = 0; i < 2; i++)\nnames.size();\nif (email != null && email.endsWith(";
/// A wrong one, which leaves the paths much as they were.
const GUARD: &str = "if (contact.name.length() < 6)\nif (email.endsWith(";

#[test]
fn patches_are_ranked_by_their_chances_with_what_their_paths_show() {
    let Some(sandbox) = address_book() else { return };

    write_patch(&sandbox, "slow.patch", BOOK, LOOKUP, SLOW);
    write_patch(&sandbox, "guard.patch", BOOK, LOOKUP, GUARD);
    write_patch(&sandbox, "fails.patch", BOOK, LOOKUP, "if (email == null && email.endsWith(");
    write_patch(&sandbox, "broken.patch", BOOK, LOOKUP, "if (mail.endsWith(");
    let args = ["address-book", "--patch", "broken.patch", "fails.patch", "guard.patch", "slow.patch", "fix.patch"];
    let patches = assessed(&sandbox, &args, 1);
    assert_eq!(column(&patches, "patch"), ["fix.patch", "slow.patch", "guard.patch", "broken.patch", "fails.patch"]);
    assert_eq!(
        column(&patches, "reason"),
        ["similar", "changes-passing-test", "similar", "does-not-compile", "fails-test"]
    );

    // The edited line runs once for each of two contacts, in a path of 24 steps.
    assert_eq!(patches[0]["witness"], "example.AddressBookTest#findsContactsByDomain");
    assert_eq!(patches[0]["passing_distance"], 0.083333);
    assert_eq!(patches[0]["score"], 0.166667);
    assert_eq!(column(&patches, "verdict"), ["kept", "kept", "suspicious", "rejected", "rejected"]);
    eapr(&sandbox, &["assess", "address-book", "--patch", "slow.patch"]).exits(0).says("findsContactsByDomain");
    eapr(&sandbox, &[&["assess"], &args[..]].concat())
        .exits(1)
        .says("suspicious  guard.patch")
        .says("cannot find symbol");
}

#[test]
fn a_patch_that_no_passing_test_runs_is_unknown_and_other_test_classes_do_not_run() {
    let Some(sandbox) = java_sandbox() else { return };
    project(&sandbox, "static int two() {\nreturn 3;\n}\nstatic int one() { return 1; }", &["assert A.two() == 2;"]);
    let unrelated = "package p; public class BTest { @org.junit.Test public void t() { assert A.one() == 0; } }";
    sandbox.write("p/src/test/java/p/BTest.java", unrelated);
    write_patch(&sandbox, "fix.patch", A, "3", "2");
    let ran = eapr(&sandbox, &["assess", "p", "--patch", "fix.patch", "--json"]).exits(0).says("1 of 2 test classes");
    let patch = &ran.json()["patches"][0];
    assert_eq!((&patch["verdict"], &patch["passing_distance"]), (&"unknown".into(), &Value::Null));
}

#[test]
fn an_endless_test_is_cut_and_an_unrepeatable_one_is_left_out() {
    let Some(sandbox) = java_sandbox() else { return };
    let count = "static int down(int n) {\nint k = 0;\nwhile (n != 0) {\nn -= 2;\nk++;\n}\nreturn k;\n}";
    // Each run finds one more file, so no two take the same path.
    let runs = sandbox.path("runs");
    std::fs::create_dir(&runs).unwrap();
    let changing = &format!(
        r#"new java.io.File({runs:?}, "run" + System.nanoTime()).mkdir();
        for (String file : new java.io.File({runs:?}).list()) A.down(0);"#
    );
    project(&sandbox, count, &["assert A.down(1) == 1;", "assert A.down(0) == 0;", changing]);
    write_patch(&sandbox, "fix.patch", A, "int k = 0;", "int k = 0;\nn += n % 2;");
    let args = ["p", "--patch", "fix.patch", "--max-steps", "5000", "--test-timeout", "200ms", "--unconfined"];
    let patch = &assessed(&sandbox, &args, 0)[0];
    assert_eq!(patch["tests"][0]["steps_before"], 5000);
    assert_eq!(patch["unstable"], serde_json::json!(["p.ATest#t3"]));
    // One new step in four is just at the limit.
    assert_eq!((&patch["witness"], &patch["passing_distance"]), (&"p.ATest#t2".into(), &0.25.into()));
}

#[test]
fn the_test_that_decides_is_measured_alone() {
    let Some(sandbox) = java_sandbox() else { return };
    let members =
        "static int base;\nstatic {\nfor (int i = 0; i < 9; i++)\nbase++;\n}\nstatic int f(int n) {\nreturn n;\n}";
    project(&sandbox, members, &["assert A.f(-1) == 1;", "assert A.f(2) == 2;", "assert A.f(3) == 3;"]);
    write_patch(&sandbox, "fix.patch", A, "return n;", "return Math.abs(n);");
    // After another test, the edited line is the whole of a path. Alone, each path also holds the initialiser.
    let patch = &assessed(&sandbox, &["p", "--patch", "fix.patch"], 0)[0];
    let distances: Vec<_> = patch["tests"].as_array().unwrap().iter().map(|test| &test["distance"]).collect();
    assert_eq!(distances, [&patch["failing_distance"]; 3]);
    assert!(patch["passing_distance"].as_f64().is_some_and(|distance| 0.0 < distance && distance < 0.1), "{patch}");
}

#[test]
fn a_changed_constant_reaches_the_classes_that_inline_it() {
    let Some(sandbox) = java_sandbox() else { return };
    project(&sandbox, "static final int LIMIT = 3;", &["assert A.LIMIT == 2;"]);
    write_patch(&sandbox, "fix.patch", A, "3", "2");
    write_patch(&sandbox, "wrong.patch", A, "3", "4");
    let patches = assessed(&sandbox, &["p", "--patch", "wrong.patch", "fix.patch"], 1);
    assert_eq!(column(&patches, "reason"), ["no-passing-test", "fails-test"]);
}

#[test]
fn repair_prints_the_best_of_its_patches() {
    let Some(sandbox) = address_book() else { return };
    let report = eapr(&sandbox, &["repair", "address-book", "--patches", "3", "--json"]).exits(0).json();
    let patches = report["patches"].as_array().unwrap();
    assert!(patches.len() > 1 && patches.iter().all(|it| it["score"].is_f64() && it["chance"].is_f64()), "{report}");
    assert!(patches[0]["diff"].as_str().unwrap().contains("email != null && "), "{report}");
}

#[test]
fn a_study_can_take_passing_assessment_as_its_outcome() {
    let Some(sandbox) = address_book() else { return };
    write_patch(&sandbox, "guard.patch", BOOK, LOOKUP, GUARD);
    let tool = |name: &str| format!("[[tool]]\nname = '{name}'\ncommand = ['cat', '{{study}}/{name}.patch']\n");
    sandbox.write("bugs.csv", "bug,path\nbook,address-book\n");
    sandbox.write("eapr.toml", format!("[[benchmark]]\nbugs = 'bugs.csv'\n{}{}", tool("fix"), tool("guard")));
    let statuses = || {
        crate::sandbox::parse_csv(&sandbox.read("attempts/outcomes.csv")).into_iter().map(|row| row["status"].clone())
    };
    eapr(&sandbox, &["attempt"]).exits(0);
    assert!(statuses().eq(["patched", "patched"]));
    eapr(&sandbox, &["attempt", "--assess"]).exits(0).says("0 attempts to make");
    eapr(&sandbox, &["attempt"]).exits(0);
    assert!(statuses().eq(["passes-assessment", "fails-assessment"]));
}
