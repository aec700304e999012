//! The study of Defects4J 3 that ships in the binary, and HumanEval-Java's rows.

use std::collections::BTreeMap;

use super::fixture::computed;
use crate::sandbox::{Sandbox, checkout, parse_csv};

/// The bugs that a tool tried, its matches of the fix, and their cost.
type Tally = (usize, usize, f64);

fn tallies(table: &str) -> BTreeMap<String, Tally> {
    let mut tallies = BTreeMap::<_, Tally>::new();
    for row in parse_csv(&std::fs::read_to_string(checkout(&format!("datasets/modern/{table}"))).unwrap()) {
        let (tried, matches, money) = tallies.entry(row["tool"].clone()).or_default();
        *tried += 1;
        *matches += usize::from(row["status"] == "matches-fix");
        *money += row["money"].parse::<f64>().unwrap();
    }
    tallies
}

fn measured(sandbox: &Sandbox, out: &str, benchmark: &str) -> usize {
    let bugs = parse_csv(&sandbox.read(&format!("{out}/measurements.csv")));
    bugs.iter().filter(|bug| bug["benchmark"] == benchmark && bug["unmeasured"].is_empty()).count()
}

/// If a row is not current, a measuring stage's version or an input has changed: run `just regenerate-modern SOURCES`.
#[test]
fn the_file_alone_runs_with_no_source_and_its_report_has_the_counts_of_its_tables() {
    let sandbox = Sandbox::new();
    sandbox.write("p/modern.toml", std::fs::read(checkout("pipelines/modern.toml")).unwrap());
    // The counts depend on neither the map nor the learner, which take most of the time.
    let quick = [
        "selection.method=fixed",
        "selection.features=WMC,AMC,CAM",
        "training.features=selected",
        "training.learners=naive-bayes",
        "training.protocols=k-fold",
        "training.folds=2",
    ];
    let options: Vec<&str> = quick.iter().flat_map(|setting| ["--set", setting]).collect();
    let stages = computed(&sandbox, &[&["p/modern.toml", "--out", "out"][..], &options].concat());
    assert!(!stages.contains_key("extraction"));
    assert_eq!(
        (parse_csv(&sandbox.read("out/features.csv")).len(), measured(&sandbox, "out", "Defects4J")),
        (854, 854)
    );

    let (models, agent) = (tallies("repairbench.csv"), tallies("agent.csv"));
    assert_eq!([models.len(), agent.len()], [18, 1]);
    let rows = parse_csv(&sandbox.read("out/tables/prices.csv"));
    for (task, tools, bugs) in [("Given the fault's place", &models, 482), ("Not given the fault's place", &agent, 853)]
    {
        for (tool, &(tried, matches, money)) in tools {
            let row = rows.iter().find(|row| row["Tool"] == *tool).unwrap();
            assert_eq!([&row["Task"], &row["Bugs"], &row["Matches"]], [task, &bugs.to_string(), &matches.to_string()]);
            assert!(tried == bugs && (row["Cost"].parse::<f64>().unwrap() - money).abs() < 1e-6, "{tool}");
        }
    }
    // As the agent's authors published them.
    assert_eq!(Vec::from_iter(agent.values().map(|&(_, matches, money)| (matches, money.round()))), [(235, 325.0)]);

    let page = sandbox.read("out/report.html");
    let place = |text: &str| page.find(text).unwrap_or_else(|| panic!("no {text}"));
    assert!(
        place("matches the developers") < place("Some tool succeeds") && place("id=\"cost\"") < place("id=\"tools\"")
    );
    let ranked = parse_csv(&sandbox.read("out/tables/footprints.csv"));
    assert_eq!(ranked.iter().position(|row| agent.contains_key(&row["Tool"])), Some(18));
}

#[test]
fn a_study_extends_it_with_humaneval_java_and_a_tool_of_its_own() {
    let sandbox = Sandbox::new();
    sandbox.eapr(&["init", "--modern"]).exits(0);
    let docs = std::fs::read_to_string(checkout("docs/modern.md")).unwrap();
    let block = docs.split("```toml\n").find(|block| block.contains("built-in:humaneval-java/bugs.csv")).unwrap();
    sandbox.write("eapr.toml", sandbox.read("eapr.toml") + block.split("```").next().unwrap());
    sandbox.write("mine.csv", "bug,tool,status\nJsoup-93,mine,matches-fix\nHumanEval-Java/ADD,mine,no-patch\n");
    sandbox.eapr(&["add", "tool", "mine.csv"]).exits(0);
    sandbox.eapr(&["run", "--until", "aggregation"]).exits(0).says("20 tools");
    assert_eq!(["Defects4J", "HumanEval-Java"].map(|name| measured(&sandbox, "eapr-results", name)), [854, 163]);
}
