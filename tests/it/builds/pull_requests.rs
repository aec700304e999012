//! `eapr assess` on diffs that change more than the program.

use serde_json::json;

use super::*;

const TEST: &str = "src/test/java/demo/AgeTest.java";

fn assess(sandbox: &Sandbox, diff: &str) -> Ran {
    with_no_build_tool(sandbox, "assess", &["--patch", diff])
}

/// Saves what `change` does to the project as `pr.diff`, and takes it back.
fn save_diff(sandbox: &Sandbox, change: impl Fn()) {
    for args in [&["init", "-q"][..], &["add", "-A"], &["commit", "-qm", "Before", "--allow-empty"]] {
        sandbox.git("p", args);
    }
    change();
    sandbox.git("p", &["add", "-A"]);
    sandbox.write("pr.diff", sandbox.git("p", &["diff", "--cached"]) + "\n");
    sandbox.git("p", &["reset", "-q", "--hard"]);
}

#[test]
fn a_right_fix_is_never_rejected_whatever_else_its_diff_holds() {
    let Some((sandbox, other)) = fixture("pull-request").zip(fixture("right-fix-kept")) else { return };
    assert_eq!(assess(&sandbox, "p/pr.diff").exits(0).json()["patches"][0]["set_aside"], json!(["CHANGES.md"]));
    let patch = assess(&other, "p/fix.diff").exits(0).json()["patches"][0].take();
    assert!(
        patch["verdict"] == "kept" && patch["reason"] == "changes-passing-test" && patch["witness"].is_string(),
        "{patch}"
    );
}

#[test]
fn a_diff_cannot_pass_by_changing_or_replacing_a_test() {
    let Some(sandbox) = fixture("pull-request") else { return };
    let empty = "package demo; public class AgeTest { @org.junit.Test public void eighteen() {} }";
    sandbox.write("swap.diff", format!("--- /dev/null\n+++ b/{TEST}\n@@ -0,0 +1 @@\n+{empty}\n"));
    assert_eq!(assess(&sandbox, "swap.diff").exits(1).json()["patches"][0]["reason"], "replaces-test");
    save_diff(&sandbox, || {
        sandbox.edit(AGE, "> 18", "> 19");
        sandbox.write(&format!("p/{TEST}"), empty);
    });
    assert_eq!(assess(&sandbox, "pr.diff").exits(1).json()["patches"][0]["reason"], "fails-test");
}

#[test]
fn a_pull_request_may_bring_the_test_that_shows_its_bug() {
    let Some(sandbox) = fixture("pull-request") else { return };
    std::fs::remove_file(sandbox.path(&format!("p/{TEST}"))).unwrap();
    sandbox.write("p/src/test/java/OldTest.java", test_class("OldTest", &[("child", "assert !demo.Age.adult(3);")]));
    for (new, status) in [(">= 18", 0), ("> 19", 1), ("> 0", 1)] {
        save_diff(&sandbox, || {
            sandbox.edit(AGE, "> 18", new);
            sandbox
                .write("p/src/test/java/NewTest.java", test_class("NewTest", &[("t", "assert demo.Age.adult(18);")]));
        });
        assess(&sandbox, "pr.diff").exits(status);
    }
}
