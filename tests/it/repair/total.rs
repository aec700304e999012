//! `eapr attempt --total`, with scripted tools that print their price.

use std::fmt::Write;

use serde_json::Value;

use super::eapr;
use super::portfolio::{tool, with_patches};
use crate::sandbox::{Sandbox, parse_csv};
use crate::study::cluster::cluster;

const STUDY: &str = "[[benchmark]]\nbugs = 'bugs.csv'\noutcomes = 'known.csv'\n\
    [outcomes]\ncost = 'money'\n[training]\nprotocols = ['leave-project-out']\n";
/// Each does what `truth.csv` says of it.
const SCRIPT: &str = r#"row=$(grep "^{bug},TOOL," "$0/truth.csv"); echo "paid ${row##*,}"
    case $row in *,patched,*) cat "$0/good.patch";; *,error,*) exit 3;; esac"#;

/// `A` is the better tool in four known projects. In the project `new`, it is dear and fails. All bugs have one source.
fn study() -> Option<Sandbox> {
    let sandbox = with_patches()?;
    let header = "bug,tool,status,money\n".to_owned();
    let (mut bugs, mut known, mut new) = ("bug,project,path\n".to_owned(), header, String::new());
    for (project, size, price) in [("p", 6, 1), ("q", 6, 2), ("r", 6, 8), ("s", 6, 1), ("new", 5, 9)] {
        for bug in 0..size {
            writeln!(bugs, "{project}{bug},{project},binary-search").unwrap();
            let a = if price < 5 { ["patched", "no-patch"] } else { ["error", "no-patch"] }[bug % 2];
            let b = if bug % 3 == 0 { "patched" } else { "no-patch" };
            let table = if project == "new" { &mut new } else { &mut known };
            writeln!(table, "{project}{bug},A,{a},{price}\n{project}{bug},B,{b},{}", 4 + bug % 2).unwrap();
        }
    }
    sandbox.write("truth.csv", format!("{known}{new}"));
    sandbox.write("known.csv", known);
    sandbox.write("bugs.csv", bugs);
    let tools = ["A", "B"].map(|name| tool(name, &SCRIPT.replace("TOOL", name), "money_pattern = 'paid (\\d+)'"));
    sandbox.write("eapr.toml", format!("{STUDY}{}", tools.concat()));
    sandbox.eapr(&["run"]).exits(0);
    Some(sandbox)
}

fn attempt(sandbox: &Sandbox, total: &str, more: &[&str]) -> Value {
    let ran = eapr(sandbox, &[&["attempt", "--bugs", "new*", "--json", "--total", total][..], more].concat());
    ran.exits(0).json()["total"].take()
}

fn choices(total: &Value) -> Vec<String> {
    let pair = |step: &Value| format!("{} {}", step["bug"].as_str().unwrap(), step["tool"].as_str().unwrap());
    total["queue"].as_array().unwrap().iter().map(pair).collect()
}

#[test]
fn a_total_makes_the_replays_choices_and_a_larger_one_goes_on_from_there() {
    let Some(sandbox) = study() else { return };
    sandbox.eapr(&["run", "--out", "replayed", "--set", "results=[{outcomes='truth.csv'}]"]).exits(0);
    let replayed = parse_csv(&sandbox.read("replayed/adaptive-queue.csv"));
    let replayed = replayed.iter().filter(|row| row["bug"].starts_with("new"));
    let replayed = Vec::from_iter(replayed.map(|row| format!("{} {}", row["bug"], row["tool"])));
    assert!(replayed[0].ends_with('A') && replayed[1].ends_with('B'), "{replayed:?}");

    let first = attempt(&sandbox, "15usd", &[]);
    let spent = Vec::from_iter(first["queue"].as_array().unwrap().iter().map(|step| step["spent"].as_f64().unwrap()));
    assert!(spent[spent.len() - 2] < 15.0 && spent[spent.len() - 1] >= 15.0, "{spent:?}");
    assert!(choices(&attempt(&sandbox, "15usd", &[])).is_empty());
    let rest = attempt(&sandbox, "1000usd", &[]);
    assert_eq!([choices(&first), choices(&rest)].concat(), replayed);

    let rows = parse_csv(&sandbox.read("attempts/outcomes.csv"));
    assert_eq!(rest["spent"], rows.iter().map(|row| row["money"].parse::<f64>().unwrap()).sum::<f64>());
    assert_eq!(rest["patched"], 2);
    eapr(&sandbox, &["attempt", "--total", "9tokens"]).exits(2).says("give it a `tokens_pattern`");
}

#[test]
fn ctrl_c_loses_only_the_attempts_that_were_running() {
    let Some(sandbox) = with_patches() else { return };
    sandbox.write("bugs.csv", "bug,path\na,binary-search\nb,binary-search\nc,binary-search\n");
    let stops_the_second =
        r#"echo {bug} >> "$0/runs"; if [ $(wc -l < "$0/runs") = 2 ]; then kill -INT $PPID; sleep 600; fi"#;
    sandbox.write("eapr.toml", format!("[[benchmark]]\nbugs = 'bugs.csv'\n{}", tool("mine", stops_the_second, "")));
    eapr(&sandbox, &["attempt", "--total", "8h"]).exits(130).says("of 8.0 h, 0 bugs patched] mine on");
    assert_eq!(parse_csv(&sandbox.read("attempts/outcomes.csv")).len(), 1);
    let report = eapr(&sandbox, &["attempt", "--total", "8h", "--jobs", "2", "--json"]).exits(0).json();
    assert_eq!((&report["computed"], &report["reused"]), (&2.into(), &1.into()));
}

#[test]
fn on_a_cluster_a_total_is_spent_in_rounds() {
    let Some(sandbox) = cluster().and_then(|()| study()) else { return };
    let total = attempt(&sandbox, "19usd", &["--executor", "slurm", "--jobs", "2"]);
    let made = choices(&total);
    assert!(made.len() == 3 && made[0][..4] != made[1][..4] && made[2].ends_with('B'), "{total}");
    assert_eq!(parse_csv(&sandbox.read("attempts/outcomes.csv")).len(), 3);
}
