//! A small study over the example benchmark, quick enough to run hundreds of times.

use std::collections::BTreeMap;

use crate::sandbox::{Ran, Sandbox, checkout, files_under};

pub const BUGS: u64 = 12;
pub const PER_BUG: [&str; 3] = ["localisation", "extraction", "aggregation"];
pub const ACCOUNT: &str = "data/programs/bank-account/src/main/java/example/Account.java";
pub const OUTCOME: [&str; 2] = ["address-book,made-up-mutator,no-patch", "address-book,made-up-mutator,patched"];

pub const PIPELINE: &str = r#"
[[benchmark]]
name = "Example"
bugs = "data/bugs.csv"
failures = "data/failures.csv"
outcomes = "data/outcomes.csv"

[selection]
method = "fixed"
features = ["WMC", "AMC", "CAM", "PUIA"]

[training]
learners = ["decision-tree"]
protocols = ["k-fold"]
folds = 3
"#;

pub fn study() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(&checkout("datasets/example"), "data");
    sandbox.write("eapr.toml", PIPELINE);
    sandbox
}

/// The same study, with its programs at a revision of the clone `clones/example/programs`.
pub fn study_in_git() -> Sandbox {
    let sandbox = study();
    let clone = "clones/example/programs";
    sandbox.copy(&sandbox.path("data/programs"), clone);
    std::fs::remove_dir_all(sandbox.path("data/programs")).unwrap();
    for step in [&["init", "--quiet"][..], &["add", "."], &["commit", "--quiet", "--message", "Add the programs"]] {
        sandbox.git(clone, step);
    }
    let revision = sandbox.git(clone, &["rev-parse", "HEAD"]);
    let mut manifest = "bug,repository,revision,source_roots,test_roots\n".to_owned();
    for row in crate::sandbox::parse_csv(&sandbox.read("data/bugs.csv")) {
        let bug = &row["bug"];
        manifest += &format!("{bug},example/programs,{revision},{bug}/src/main/java,{bug}/src/test/java\n");
    }
    sandbox.write("data/bugs.csv", manifest);
    sandbox
}

pub fn add_method(sandbox: &Sandbox, path: &str, name: &str) {
    let text = sandbox.read(path);
    let end = text.rfind('}').unwrap();
    sandbox.write(path, format!("{}private int {name}(int n) {{ return n > 0 ? n : -n; }}\n}}\n", &text[..end]));
}

/// Runs the study, and gives the number of nodes computed in each stage that computed any.
pub fn computed(sandbox: &Sandbox, options: &[&str]) -> BTreeMap<String, u64> {
    computed_by(&sandbox.eapr(&[&["run", "--json"], options].concat()).exits(0))
}

pub fn computed_by(ran: &Ran) -> BTreeMap<String, u64> {
    let json = ran.json();
    let stages = json["stages"].as_object().unwrap().iter();
    stages
        .map(|(stage, count)| (stage.clone(), count["computed"].as_u64().unwrap()))
        .filter(|(_, count)| *count > 0)
        .collect()
}

#[track_caller]
pub fn assert_same_files(sandbox: &Sandbox, a: &str, b: &str) {
    let (a, b) = (files_under(&sandbox.path(a)), files_under(&sandbox.path(b)));
    assert!(a.contains_key("eapr.lock"));
    assert_eq!(a.keys().collect::<Vec<_>>(), b.keys().collect::<Vec<_>>());
    assert_eq!(a.keys().filter(|name| a[*name] != b[*name]).collect::<Vec<_>>(), [""; 0]);
}
