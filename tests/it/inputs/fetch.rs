//! Fetching, from repositories in the sandbox by their `file://` addresses.

use serde_json::json;

use super::commit;
use crate::sandbox::Sandbox;

/// A sandbox whose `server/owner/name` has three commits, with their hashes and its address.
fn served() -> Option<(Sandbox, [String; 3], String)> {
    eapr_testing::program("git")?;
    let sandbox = Sandbox::new();
    let hashes = ["A", "B", "C"]
        .map(|class| commit(&sandbox, "server/owner/name", class, &[("src/A.java", &format!("class {class} {{}}"))]));
    sandbox.write("eapr.toml", "[[benchmark]]\nbugs = 'bugs.csv'\n");
    let address = format!("file://{}", sandbox.path("server/owner/name").display());
    Some((sandbox, hashes, address))
}

fn list(sandbox: &Sandbox, address: &str, revisions: &[&str]) {
    let rows: String = revisions.iter().map(|revision| format!("{revision},{address},{revision},src\n")).collect();
    sandbox.write("bugs.csv", format!("bug,repository,revision,source_roots\n{rows}"));
}

fn fetched(sandbox: &Sandbox) -> serde_json::Value {
    let tally = &sandbox.eapr(&["fetch", "--sources", "clones", "--json"]).exits(0).json()["repositories"][0];
    json!([tally["present"], tally["fetched"]])
}

#[test]
fn only_the_named_revisions_are_fetched_and_only_once() {
    let Some((sandbox, hashes, address)) = served() else { return };
    list(&sandbox, &address, &[&hashes[1]]);
    sandbox.eapr(&["fetch", "--sources", "clones", "--dry-run"]).exits(1).says("1 lacking");
    assert_eq!(fetched(&sandbox), json!([0, 1]));
    assert_eq!(sandbox.git("clones/owner/name", &["rev-list", "--all"]), hashes[1]);
    list(&sandbox, &address, &[&hashes[1], "main", "main~2"]);
    assert_eq!(fetched(&sandbox), json!([1, 2]));
    assert_eq!(fetched(&sandbox), json!([3, 0]));
}

#[test]
fn an_unknown_revision_is_named_and_costs_no_other() {
    let Some((sandbox, hashes, address)) = served() else { return };
    let unknown = "1".repeat(40);
    list(&sandbox, &address, &[&hashes[0], &unknown, &hashes[2]]);
    sandbox.eapr(&["fetch", "--sources", "clones"]).exits(2).says("0 present, 2 fetched, 1 lacking").says(&unknown);
}

#[test]
fn a_partial_clone_is_completed_and_keeps_its_history() {
    let Some((sandbox, hashes, address)) = served() else { return };
    sandbox.git("server/owner/name", &["config", "uploadpack.allowFilter", "true"]);
    sandbox.git(".", &["clone", "-q", "--filter=blob:none", &address, "clones/owner/name"]);
    list(&sandbox, &address, &[&hashes[1]]);
    assert_eq!(fetched(&sandbox), json!([0, 1]));
    assert_eq!(sandbox.git("clones/owner/name", &["rev-list", "--count", "main"]), "3");
}

#[test]
fn a_value_that_looks_like_an_option_never_reaches_git() {
    let Some((sandbox, hashes, address)) = served() else { return };
    for (repository, revision, column) in [("--mirror", &*hashes[0], "repository"), (&address, "--all", "revision")] {
        list(&sandbox, repository, &[revision]);
        sandbox.eapr(&["fetch", "--sources", "clones"]).exits(2).says(&format!("bugs.csv:2, column `{column}`"));
        assert!(!sandbox.path("clones").exists());
    }
}

#[test]
fn two_repositories_of_one_name_never_share_a_clone() {
    let Some((sandbox, _, address)) = served() else { return };
    commit(&sandbox, "mirror/owner/name", "Other", &[("src/A.java", "class A { void one() {} void two() {} }")]);
    let other = address.replace("/server/", "/mirror/");
    sandbox
        .write("bugs.csv", format!("bug,repository,revision,source_roots\na,{address},main,src\nb,{other},main,src\n"));
    sandbox.eapr(&["fetch", "--sources", "clones"]).exits(0);
    sandbox.eapr(&["run", "--sources", "clones", "--until", "aggregation"]).exits(0);
    let rows = crate::sandbox::parse_csv(&sandbox.read("eapr-results/features.csv"));
    assert_eq!([&rows[0]["MC"], &rows[1]["MC"]], ["0", "2"]);
}
