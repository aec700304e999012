//! `[scope]`, goodness beside the best tool, and the joined `outcomes.csv`.

use super::fixture::*;
use crate::sandbox::{Sandbox, parse_csv};

fn ready_study(outcomes: &str, more: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("bugs.csv", "instances,source,feature_size\na,X,1\nb,X,2\nc,Y,3\n");
    sandbox.write("results.csv", outcomes);
    sandbox.write("eapr.toml", format!("[[benchmark]]\nmetadata = 'bugs.csv'\noutcomes = 'results.csv'\n{more}"));
    sandbox
}

fn joined(sandbox: &Sandbox, settings: &[&str]) -> Vec<String> {
    let sets = settings.iter().flat_map(|setting| ["--set", setting]);
    computed(sandbox, &Vec::from_iter(["--until", "aggregation"].into_iter().chain(sets)));
    sandbox.read("eapr-results/outcomes.csv").lines().skip(1).map(String::from).collect()
}

#[test]
fn every_run_writes_each_attempt_as_it_was_given_and_as_it_was_judged() {
    let outcomes = "bug,tool,status,seed,seconds,cost_usd\nb,T,timeout,1,9,\nb,T,correct,2,1,\na,T,overfitting,1,2,0.5\n\
        a,U,plausible,1,,\nc,U,not-tried,1,,\n";
    let sandbox = ready_study(outcomes, "[outcomes]\ngood = ['correct']\n");
    let rows = ["a,T,overfitting,false,,2,,0.5", "a,U,plausible,,,,,", "b,T,correct,true,,10,,"];
    assert_eq!(joined(&sandbox, &[]), rows);
    computed(&sandbox, &["--until", "localisation", "--out", "early"]);
    assert_eq!(
        sandbox.read("early/outcomes.csv"),
        format!("bug,tool,status,good,value,seconds,tokens,money\n{}\n", rows.join("\n"))
    );
}

#[test]
fn a_study_chooses_and_renames_its_tools_and_benchmarks() {
    let sandbox = ready_study("bug,A,B,C\na,1,0,1\nb,0,0,1\nc,1,1,1\n", "[outcomes]\ngiven_location = ['C']\n");
    let scope = "scope={without_tools=['C'],benchmarks=['X'],rename_tools={A='Zed'},rename_benchmarks={X='Mine'}}";
    let short = |row: String| row.split(',').take(4).collect::<Vec<_>>().join(" ").replace("  ", " ");
    assert_eq!(
        Vec::from_iter(joined(&sandbox, &[scope]).into_iter().map(short)),
        ["a B false", "a Zed true", "b B false", "b Zed false"]
    );
    assert!(parse_csv(&sandbox.read("eapr-results/measurements.csv")).iter().all(|row| row["benchmark"] == "Mine"));
    for (setting, fact) in [
        ("scope.tools=['a']", "did you mean `A`?"),
        ("scope.rename_tools={A='b'}", "cannot be a new name"),
        ("scope.without_benchmarks=['X','Y']", "no benchmark is left"),
    ] {
        sandbox.eapr(&["run", "--set", setting]).exits(2).says(fact);
    }
}

#[test]
fn good_may_be_relative_to_the_best_tool_in_scope() {
    let sandbox = ready_study("bug,A,B,C\na,1,1.05,1.06\nb,-10,-9.4,\nc,0,0,0.01\n", "");
    let good = |settings: &[&str]| {
        String::from_iter(joined(&sandbox, settings).iter().map(|row| if row.contains("true") { 'y' } else { 'n' }))
    };
    let lowest = "outcomes.good='within 5% of the lowest'";
    assert_eq!(good(&[lowest]), "yynynyyn");
    assert_eq!(good(&["outcomes.good='within 5% of the highest'"]), "nyynynny");
    assert_eq!(good(&[lowest, "scope.tools=['B','C']"]), "yyyyn");
    sandbox.eapr(&["run", "--set", "outcomes.good='within 5% of the best'"]).exits(2).says("lowest or the highest");
}
