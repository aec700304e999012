//! Bugs that are made of a revision and patches.

use serde_json::json;

use super::{columns, commit, empty_study};
use crate::sandbox::{Sandbox, parse_csv};
use crate::study::bundles::{alter, entries, sent};
use crate::study::fixture::computed;

const FIXED: &str = "class A {\n    void one() {}\n    void two() {}\n}\n";
const DROP_TWO: &str =
    "--- a/src/A.java\n+++ b/src/A.java\n@@ -2,3 +2,2 @@\n     void one() {}\n-    void two() {}\n }\n";
const MEASURE: [&str; 4] = ["--sources", "clones", "--until", "aggregation"];
const PIPELINE: &str = "[[benchmark]]\nbugs = 'data/bugs.csv'\n";

/// A study of a bug `a`, which is `clones/o/n` with a patch file, and of `b`, the same revision as it is.
fn study() -> Option<(Sandbox, String)> {
    eapr_testing::program("git")?;
    let sandbox = Sandbox::new();
    let revision = commit(&sandbox, "clones/o/n", "Fix", &[("src/A.java", FIXED)]);
    sandbox.write("data/a.patch", DROP_TWO);
    let rows = format!("a,o/n,{revision},src,a.patch\nb,o/n,{revision},src,\n");
    sandbox.write("data/bugs.csv", format!("bug,repository,revision,source_roots,patches\n{rows}"));
    sandbox.write("eapr.toml", PIPELINE);
    Some((sandbox, revision))
}

fn methods(sandbox: &Sandbox) -> Vec<String> {
    columns(sandbox, "eapr-results/features.csv", &["bug", "MC"])
}

#[test]
fn a_patch_counts_by_its_content_wherever_it_is_kept() {
    let Some((sandbox, revision)) = study() else { return };
    assert_eq!(computed(&sandbox, &MEASURE)["extraction"], 2);
    assert_eq!(methods(&sandbox), ["a 1", "b 2"]);

    let patches = commit(&sandbox, "server/o/patches", "Add", &[("p/1.diff", &format!("A note.\n{DROP_TWO}"))]);
    let address = format!("file://{}", sandbox.path("server/o/patches").display());
    let header = "bug,repository,revision,source_roots,patches,patch_repository,patch_revision";
    sandbox.write("data/bugs.csv", format!("{header}\na,o/n,{revision},src,p/1.diff,{address},{patches}\n"));
    sandbox.eapr(&["fetch", "--sources", "clones"]).exits(0).says("patches: 0 present, 1 fetched");
    assert!(computed(&sandbox, &MEASURE).is_empty());
    assert_eq!(methods(&sandbox), ["a 1"]);
}

#[test]
fn a_stored_row_stands_with_no_clone_until_its_patch_changes() {
    let Some((sandbox, _)) = study() else { return };
    computed(&sandbox, &[&MEASURE[..], &["--save-features", "rows.csv"]].concat());
    sandbox.write("eapr.toml", format!("{PIPELINE}features = 'rows.csv'\n"));
    let no_clones = ["run", "--sources", "nowhere", "--until", "aggregation", "--cache", "empty"];
    sandbox.write("data/a.patch", DROP_TWO.replace('\n', "\r\n"));
    sandbox.eapr(&no_clones).exits(0);
    assert_eq!(methods(&sandbox), ["a 1", "b 2"]);

    sandbox.write("data/a.patch", DROP_TWO.replace("+2,2", "+2,1").replace("     void one", "-    void one"));
    sandbox.eapr(&no_clones).exits(2).says("a must be measured again");
    assert_eq!(computed(&sandbox, &MEASURE)["extraction"], 1);
    assert_eq!(methods(&sandbox), ["a 0", "b 2"]);
}

#[test]
fn a_patch_file_is_locked_bundled_and_verified() {
    let Some((sandbox, _)) = study() else { return };
    computed(&sandbox, &MEASURE);
    sandbox.eapr(&["verify", "--sources", "clones"]).exits(0).says("Derived from source: 2 of 2");

    let (reviewer, clones) = (sent(&sandbox, &["--sources", "clones"]), sandbox.path("clones"));
    reviewer.eapr(&["verify", "study.zip"]).exits(0).says("trusted: 2 of 2");
    let with_clones = |bundle| reviewer.eapr(&["verify", bundle, "--sources", clones.to_str().unwrap()]);
    with_clones("study.zip").exits(0).says("Derived from source: 2 of 2");
    alter(&reviewer, "inputs/", "-    void two() {}\n }", "     void two() {}\n-}");
    with_clones("altered.zip").exits(1).says("a.patch");

    std::fs::remove_file(sandbox.path("eapr-bundle.zip")).unwrap();
    let reviewer = sent(&sandbox, &["--sources", "clones", "--with-sources"]);
    reviewer.eapr(&["verify", "study.zip"]).exits(0).says("Derived from source: 2 of 2");

    sandbox.write("data/a.patch", DROP_TWO.replace("+2,2", "+2,1").replace("     void one", "-    void one"));
    sandbox.eapr(&["verify", "--sources", "clones"]).exits(1).says("a: its source has changed");
}

#[test]
fn a_patch_that_is_absent_or_does_not_apply_costs_its_bug_alone() {
    let Some((sandbox, _)) = study() else { return };
    let cause = || {
        computed(&sandbox, &MEASURE);
        assert_eq!(methods(&sandbox), ["a", "b 2"]);
        parse_csv(&sandbox.read("eapr-results/measurements.csv"))[0]["unmeasured"].clone()
    };
    sandbox.edit("data/a.patch", "two", "three");
    assert!(cause().starts_with("data/a.patch does not apply to o/n at "));
    sandbox.write("data/a.patch", "A private note.\n");
    assert!(cause().contains("a.patch is not a patch"));
    assert!(!entries(&sent(&sandbox, &["--sources", "clones"])).keys().any(|entry| entry.ends_with("a.patch")));
    std::fs::remove_file(sandbox.path("data/a.patch")).unwrap();
    assert!(cause().contains("a.patch"));
}

#[test]
fn a_row_whose_patches_cannot_be_found_is_refused_at_its_cell() {
    let sandbox = Sandbox::new();
    sandbox.write("eapr.toml", PIPELINE);
    let header = "bug,path,repository,revision,patches,patch_repository,patch_revision,patch_folder";
    for (row, column) in [
        ("a,p,,,x.patch,,,", "patches"),
        ("a,,o/n,main,x.patch,o/p,,", "patch_repository"),
        ("a,,o/n,main,x.patch,o/p,--all,", "patch_revision"),
        ("a,,o/n,main,../x.patch,o/p,main,", "patches"),
        ("a,,o/n,main,x.patch,,,../up", "patch_folder"),
    ] {
        sandbox.write("data/bugs.csv", format!("{header}\n{row}\n"));
        sandbox.eapr(&["run"]).exits(2).says(&format!("bugs.csv:2, column `{column}`")).says("help: ");
    }
}

#[test]
fn defects4j_itself_gives_each_fixed_revision_with_its_patch() {
    let Some(_) = eapr_testing::program("git") else { return };
    let sandbox = empty_study();
    let cli = commit(&sandbox, "clones/apache/commons-cli", "Fix", &[("src/A.java", FIXED)]);
    let time =
        commit(&sandbox, "clones/JodaOrg/joda-time", "Fix", &[("JodaTime/src/A.java", &FIXED.replace("A {", "T {"))]);
    for (project, number, revision) in [("Cli", 3, &*cli), ("Time", 22, &time), ("Chart", 1, "2266"), ("Own", 1, &cli)]
    {
        let write = |file: &str, text: String| sandbox.write(&format!("d4j/framework/projects/{project}/{file}"), text);
        write("active-bugs.csv", format!("bug.id,revision.id.buggy,revision.id.fixed\n{number},0,{revision}\n"));
        write(&format!("failing_tests/{revision}"), "--- p.BTest::old\np.Oops\n--- p.CTest\np.Oops\n".into());
        write("dir-layout.csv", format!("{revision},src,test\n"));
        write(&format!("patches/{number}.src.patch"), DROP_TWO.into());
        write(&format!("trigger_tests/{number}"), "--- p.ATest::adds\np.Oops: no\n\tat p.A.one(A.java:2)\n".into());
    }
    let add = |folder| {
        sandbox.eapr(&["add", "benchmark", "d4j", "--sources", "clones"]).exits(0).says("Own/1");
        let manifest = format!("datasets/{folder}/bugs.csv");
        let repositories = ["Spirals-Team/defects4j-repair", "apache/commons-cli", "JodaOrg/joda-time"];
        assert_eq!(columns(&sandbox, &manifest, &["repository"]), repositories);
        let failures = columns(&sandbox, &format!("datasets/{folder}/failures.csv"), &["test", "exception", "frames"]);
        assert_eq!(failures, ["p.ATest#adds p.Oops p.A.one:2"; 3]);
        assert_eq!(columns(&sandbox, &manifest, &["broken_tests"]), ["p.BTest#old;p.CTest"; 3]);
        computed(&sandbox, &MEASURE);
        assert_eq!(methods(&sandbox), ["Defects4J/Chart/1", "Defects4J/Cli/3 1", "Defects4J/Time/22 1"]);
        parse_csv(&sandbox.read(&manifest)).remove(1)
    };
    assert_eq!(add("defects4j")["patches"], "../../d4j/framework/projects/Cli/patches/3.src.patch");
    sandbox.write("eapr.toml", "");
    let head = commit(&sandbox, "d4j", "Release", &[]);
    assert_eq!(add("defects4j-2")["patch_revision"], head);
}

#[test]
fn gitbug_records_give_their_tests_and_nothing_of_the_fix() {
    let Some(_) = eapr_testing::program("git") else { return };
    let sandbox = empty_study();
    let before =
        commit(&sandbox, "clones/o/n", "Break", &[("src/main/java/A.java", "class A { int two() { return 1; } }")]);
    let adds = |path: &str, line: &str| format!("--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+{line}\n");
    let test = adds("src/test/java/ATest.java", "class ATest { void adds() { new A().two(); } }");
    let failing =
        json!([{ "tests": [{ "classname": "ATest", "name": "adds", "results": [{ "result": "Failure" }] }] }]);
    let record = |fix: &str, bug_patch: &str, non_code: &str| {
        json!({
            "repository": "o/n", "commit_hash": fix.repeat(40), "previous_commit_hash": before, "bug_patch": bug_patch,
            "test_patch": test, "non_code_patch": adds("a.properties", non_code), "actions_runs": [null, failing],
        })
    };
    sandbox.write("bugs.json", format!("{}\n{}\n", record("a", "the-fix", "needed"), record("b", "", "the-fix")));
    sandbox.eapr(&["add", "benchmark", "bugs.json", "--name", "G", "--sources", "clones"]).exits(0);
    let written = crate::sandbox::files_under(&sandbox.path("datasets"));
    let holding = |word| written.values().filter(|bytes| String::from_utf8_lossy(bytes).contains(word)).count();
    assert_eq!(["class ATest", "needed", "the-fix"].map(holding), [2, 1, 0]);
    computed(&sandbox, &MEASURE);
    assert_eq!(columns(&sandbox, "eapr-results/measurements.csv", &["origin", "problems"]), ["failures"; 2]);
}
