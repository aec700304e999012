//! `eapr attempt` on a bug that is a revision and patches.

use super::eapr;
use super::portfolio::{SOURCE, tool, with_patches};
use crate::sandbox::parse_csv;

const TEST: &str = "src/test/java/example/BinarySearchTest.java";

#[test]
fn a_tool_gets_the_patched_tree_and_no_sign_of_the_patches() {
    let Some(sandbox) = with_patches() else { return };
    let git = |args: &[&str]| sandbox.git("binary-search", args);
    git(&["init", "-q", "-b", "main"]);
    git(&["add", "."]);
    git(&["commit", "-qm", "Start"]);
    // The revision has the fix and lacks the test, so the tests fail only once both patches apply.
    sandbox.edit(&format!("binary-search/{SOURCE}"), "low < high", "low <= high");
    git(&["rm", "-q", TEST]);
    git(&["commit", "-qam", "Fix"]);
    for (name, path) in [("fault", SOURCE), ("test", TEST)] {
        git(&["diff", "main", "main~", "--output", &format!("../{name}.patch"), "--", path]);
    }
    sandbox.write("bugs.csv", "bug,repository,revision,patches\nsearch,./binary-search,main,fault.patch;test.patch\n");
    let script = "find . -type f > \"$0/seen\"; cat \"$0/good.patch\"";
    sandbox.write("eapr.toml", format!("[[benchmark]]\nbugs = 'bugs.csv'\n{}", tool("mine", script, "")));

    let computed = || eapr(&sandbox, &["attempt", "--json"]).exits(0).json()["computed"].clone();
    assert_eq!(computed(), 1);
    assert_eq!(parse_csv(&sandbox.read("attempts/outcomes.csv"))[0]["status"], "patched");
    let seen = sandbox.read("seen");
    assert!(seen.contains(TEST) && !seen.contains(".patch") && !seen.contains(".git"), "{seen}");
    sandbox.write("fault.patch", format!("A note.\n{}", sandbox.read("fault.patch")));
    assert_eq!(computed(), 0);
    sandbox.edit("fault.patch", "low < high)", "low < high )");
    assert_eq!(computed(), 1);
}

#[test]
fn a_test_that_fails_with_the_fix_rejects_no_patch_once_the_manifest_names_it() {
    let Some(sandbox) = with_patches() else { return };
    let needs_the_fault = "org.junit.Assert.assertEquals(-1, BinarySearch.indexOf(new int[] {7}, 7));";
    let class = format!(
        "package example; public class OldTest {{ @org.junit.Test public void old() {{ {needs_the_fault} }} }}"
    );
    sandbox.write("binary-search/src/test/java/example/OldTest.java", class);
    sandbox
        .write("eapr.toml", format!("[[benchmark]]\nbugs = 'bugs.csv'\n{}", tool("mine", "cat \"$0/good.patch\"", "")));
    for (broken, status) in [("", "no-patch"), ("example.OldTest#old", "patched")] {
        sandbox.write("bugs.csv", format!("bug,path,broken_tests\nsearch,binary-search,{broken}\n"));
        eapr(&sandbox, &["attempt"]).exits(0);
        assert_eq!(parse_csv(&sandbox.read("attempts/outcomes.csv"))[0]["status"], status);
    }
}

#[test]
fn a_tool_cannot_read_the_correct_version_of_a_program_of_one_file() {
    let Some(sandbox) = with_patches() else { return };
    sandbox.write("binary-search/correct/BinarySearch.java", "// the answer");
    for step in [&["init", "-q", "-b", "main"][..], &["add", "."], &["commit", "-qm", "Start"]] {
        sandbox.git("binary-search", step);
    }
    sandbox.write(
        "bugs.csv",
        format!("bug,repository,revision,source_roots,test_roots\nb,./binary-search,main,{SOURCE},{TEST}\n"),
    );
    sandbox.write(
        "eapr.toml",
        format!("[[benchmark]]\nbugs = 'bugs.csv'\n{}", tool("looks", "find . -name 'Binary*' > \"$0/seen\"", "")),
    );
    eapr(&sandbox, &["attempt"]).exits(0);
    let seen = sandbox.read("seen");
    assert!(seen.contains(SOURCE) && !seen.contains("correct"), "{seen}");
}
