use serde_json::json;

use super::{columns, commit, empty_study};
use crate::sandbox::Sandbox;

/// A program of four files that all versions of `project` share, and one that is its `version`'s own.
fn write_program(sandbox: &Sandbox, folder: &str, project: &str, version: u32) {
    for class in ["A", "B", "C", "D"] {
        sandbox.write(&format!("{folder}/src/{class}.java"), format!("package {project}; class {class} {{}}"));
    }
    sandbox.write(&format!("{folder}/src/V.java"), format!("package {project}; class V {{ int v = {version}; }}"));
}

#[test]
fn defects4j_checkouts_bring_their_ids_and_tests_and_not_their_fix() {
    let sandbox = empty_study();
    let before = sandbox.read("eapr.toml");
    for (folder, version) in [("d4j/lang_1_b", "1b"), ("d4j/lang_1_f", "1f")] {
        write_program(&sandbox, folder, "lang", 1);
        sandbox.write(&format!("{folder}/.defects4j.config"), format!("pid=Lang\nvid={version}\n"));
        let properties = "d4j.project.id=Lang\nd4j.bug.id=1\nd4j.dir.src.classes=src\nd4j.classes.modified=lang.V\nd4j.tests.trigger=lang.VTest::adds\n";
        sandbox.write(&format!("{folder}/defects4j.build.properties"), properties);
    }
    sandbox.eapr(&["add", "benchmark", "d4j"]).exits(0).says("lang_1_f is left out");
    let manifest = "bug,benchmark,project,path,source_roots\nDefects4J/Lang/1,Defects4J,Lang,../../d4j/lang_1_b,src\n";
    assert_eq!(sandbox.read("datasets/defects4j/bugs.csv"), manifest);
    assert_eq!(
        sandbox.read("datasets/defects4j/failures.csv"),
        "bug,test,exception,frames\nDefects4J/Lang/1,lang.VTest#adds,,\n"
    );
    assert!(sandbox.read("eapr.toml").starts_with(&before));
    sandbox.eapr(&["add", "benchmark", "d4j"]).exits(2).says("already has every one of these bugs");
}

#[test]
fn single_files_get_their_tests_and_never_the_correct_program() {
    for source in ["he", "he/src/main/java/h/buggy/*.java", "he/src/main/java/**/*.java"] {
        let sandbox = empty_study();
        for name in ["ADD", "SORT"] {
            for folder in ["buggy", "correct"] {
                sandbox.write(
                    &format!("he/src/main/java/h/{folder}/{name}.java"),
                    format!("package h.{folder}; class {name} {{}}"),
                );
            }
            sandbox.write(&format!("he/src/test/java/h/TEST_{name}.java"), "");
        }
        sandbox.eapr(&["add", "benchmark", source]).exits(0);
        let row =
            |name| format!("he/{name} ../../he src/main/java/h/buggy/{name}.java src/test/java/h/TEST_{name}.java");
        assert_eq!(
            columns(&sandbox, "datasets/he/bugs.csv", &["bug", "path", "source_roots", "test_roots"]),
            [row("ADD"), row("SORT")]
        );
    }
}

#[test]
fn a_branch_is_pinned_below_its_human_patch() {
    let Some(_) = eapr_testing::program("git") else { return };
    let sandbox = empty_study();
    commit(&sandbox, "bugs", "Start", &[("README", "")]);
    sandbox.git("bugs", &["checkout", "-qb", "shop-1"]);
    let buggy = commit(&sandbox, "bugs", "Bug", &[("src/main/java/A.java", "class A { int bug; }")]);
    commit(&sandbox, "bugs", "Human patch from shop", &[("src/main/java/A.java", "class A { int fix; }")]);
    commit(&sandbox, "bugs", "End", &[("bears.json", "{}")]);
    sandbox.git("bugs", &["checkout", "-qb", "shop-2"]);
    let [_, _, tip] =
        [0, 1, 2].map(|n| commit(&sandbox, "bugs", "Other", &[("src/main/java/A.java", &format!("class A{n} {{}}"))]));
    sandbox.git(".", &["clone", "-q", "--mirror", "bugs", "B.git"]);
    sandbox.eapr(&["add", "benchmark", "B.git"]).exits(0);
    let row = |bug, revision| format!("B/{bug} shop ../../B.git {revision} src/main/java");
    let listed =
        columns(&sandbox, "datasets/b/bugs.csv", &["bug", "project", "repository", "revision", "source_roots"]);
    assert_eq!(listed, [row("shop-1", buggy), row("shop-2", tip)]);
    sandbox.eapr(&["fetch", "--dry-run"]).exits(0).says("2 present");
}

#[test]
fn gitbug_records_give_the_commit_before_the_fix() {
    let sandbox = empty_study();
    let run = |result: &str| json!([{ "tests": [{ "classname": "p.ATest", "name": "adds[2]", "results": [{ "result": result, "type": "p.Oops" }] }] }]);
    let record = |fix: &str, strategy: &str, runs| json!({ "repository": "o/n", "commit_hash": fix.repeat(40), "previous_commit_hash": "0".repeat(40), "strategy": strategy, "actions_runs": runs });
    let records = [
        record("a", "PASS_PASS", json!([run("Passed"), run("Failure"), run("Passed")])),
        record("b", "FAIL_PASS", json!([run("Failure"), null])),
    ];
    sandbox.write("gitbug/data/bugs/o-n.json", format!("{}\n{}\n", records[0], records[1]));
    sandbox.eapr(&["add", "benchmark", "gitbug", "--name", "G"]).exits(0);
    let ids = ["G/o-n-aaaaaaaaaaaa", "G/o-n-bbbbbbbbbbbb"];
    assert_eq!(
        columns(&sandbox, "datasets/g/bugs.csv", &["bug", "repository", "revision"]),
        ids.map(|id| format!("{id} o/n {}", "0".repeat(40)))
    );
    assert_eq!(
        columns(&sandbox, "datasets/g/failures.csv", &["bug", "test", "exception"]),
        ids.map(|id| format!("{id} p.ATest#adds p.Oops"))
    );
}

#[test]
fn copies_of_known_bugs_and_projects_are_spotted_by_their_files() {
    let sandbox = empty_study();
    let programs = [
        ("old/x", "lang", 1),
        ("new/copy", "lang", 1),
        ("new/later", "lang", 2),
        ("new/m1", "math", 1),
        ("new/m2", "math", 2),
        ("new/solo", "time", 1),
    ];
    programs.iter().for_each(|(folder, project, version)| write_program(&sandbox, folder, project, *version));
    sandbox.write("old/bugs.csv", "bug,path,project\nL1,x,Lang\n");
    sandbox.eapr(&["add", "benchmark", "old/bugs.csv"]).exits(0);
    assert!(sandbox.read("eapr.toml").ends_with("[[benchmark]]\nname = \"old\"\nbugs = \"old/bugs.csv\"\n"));
    let added = sandbox.eapr(&["add", "benchmark", "new", "--json"]).exits(0).json();
    assert_eq!(added["duplicates"], json!({ "new/copy": "L1" }));
    assert_eq!(
        columns(&sandbox, "datasets/new/bugs.csv", &["bug", "project"]),
        ["new/later Lang", "new/m1 m1", "new/m2 m1", "new/solo solo"]
    );
}
