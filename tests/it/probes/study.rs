//! `probes` in a pipeline file.

use super::*;
use crate::sandbox::files_under;

const PIPELINE: &str = "[[benchmark]]\nbugs = 'bugs.csv'\noutcomes = 'outcomes.csv'\nprobes = true\n\
    [selection]\nseeds = 1\n[training]\nprotocols = ['k-fold']\nfolds = 2\n";

fn add_bug(sandbox: &Sandbox, name: &str, condition: &str, status: &str) {
    let members = format!("static int fee(int days) {{\nif ({condition})\nreturn 50;\nreturn 10;\n}}");
    program(sandbox, name, &members, &["assert A.fee(7) == 50;"]);
    sandbox.write("bugs.csv", sandbox.read("bugs.csv") + &format!("{name},{name}\n"));
    sandbox.write("outcomes.csv", sandbox.read("outcomes.csv") + &format!("{name},T,{status}\n"));
}

#[test]
fn a_study_probes_each_bug_once_and_no_learner_sees_which_could_not_be() {
    let Some(sandbox) = java_sandbox() else { return };
    sandbox.write("eapr.toml", PIPELINE);
    sandbox.write("bugs.csv", "bug,path\n");
    sandbox.write("outcomes.csv", "bug,tool,status\n");
    add_bug(&sandbox, "a", "days > 7", "patched");
    add_bug(&sandbox, "b", "false", "no-patch");
    eapr(&sandbox, &["run"]).exits(0);
    let column = |name: &str| {
        Vec::from_iter(parse_csv(&sandbox.read("eapr-results/features.csv")).into_iter().map(|row| row[name].clone()))
    };
    assert_eq!(column("P_CONDITION_SCORE"), ["1", "0"]);

    // An edited record is read, so it is not made again.
    let (name, _) = files_under(&sandbox.path("probes")).pop_first().unwrap();
    sandbox.edit(&format!("probes/{name}"), "\"failing_tests\": 1", "\"failing_tests\": 3");
    add_bug(&sandbox, "c", "days > 8", "patched");
    add_bug(&sandbox, "d", "days > absent", "no-patch");
    let ran = eapr(&sandbox, &["run"]).exits(0).says("the tests of d cannot be probed");
    ran.says("3 of 4 bugs have a probe, so the selector does not use them");
    let mut tests = column("P_TESTS");
    tests.sort();
    assert_eq!(tests, ["", "1", "1", "2"]);

    eapr(&sandbox, &["run", "--set", "training.input=probe", "--out", "probed"]).exits(0).says("on those alone");
    let predicted = parse_csv(&sandbox.read("probed/predictions.csv"));
    assert!(predicted.len() == 3 && predicted.iter().all(|row| row["bug"] != "d"));
    sandbox.eapr(&["recommend", "a", "--model", "probed/model.eapr"]).exits(0).says("usual rates").says("--probe");

    eapr(&sandbox, &["bundle"]).exits(0);
    sandbox.eapr(&["verify", "eapr-bundle.zip"]).exits(0).says("Verified").says("the recorded probes of 3 bugs");

    // The table of features stands in for the records, with no JDK.
    let from_records = sandbox.read("eapr-results/features.csv");
    sandbox.write("table.csv", &from_records);
    sandbox.edit("eapr.toml", "probes = true", "probes = 'table.csv'");
    sandbox.eapr(&["run"]).exits(0);
    assert_eq!(sandbox.read("eapr-results/features.csv"), from_records);
    sandbox.write("table.csv", "bug,P_CONDITIONS\na,1\n");
    sandbox.eapr(&["run"]).exits(2).says("table.csv").says("p_deletion");
}
