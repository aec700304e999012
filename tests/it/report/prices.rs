//! The report of a study in money.

use crate::sandbox::{Sandbox, parse_csv};

/// Twelve bugs of three projects. `dear` succeeds on ten, `cheap` on six of those, and `free`, which has no cost, on two.
fn prices(given_location: &str) -> (Vec<String>, String) {
    let sandbox = Sandbox::new();
    let (mut bugs, mut outcomes) = ("bug,path,project\n".to_owned(), "bug,tool,status,money\n".to_owned());
    for bug in 0..12 {
        sandbox.write(&format!("{bug}/A.java"), format!("class A {{ {} }}", "void f() {} ".repeat(bug)));
        bugs += &format!("b{bug},{bug},p{}\n", bug % 3);
        for (tool, solved, money) in [("dear", 10, "10"), ("cheap", 6, "1"), ("free", 2, "")] {
            outcomes += &format!("b{bug},{tool},{},{money}\n", if bug < solved { "patched" } else { "no-patch" });
        }
    }
    sandbox.write("bugs.csv", bugs);
    sandbox.write("outcomes.csv", outcomes);
    let pipeline = format!(
        "outcomes.given_location = [{given_location}]\nselection = {{ method = 'fixed', features = ['MC', 'WMC'] }}\n\
         training = {{ learners = ['naive-bayes'], protocols = ['leave-project-out'] }}\n\
         [[benchmark]]\nbugs = 'bugs.csv'\noutcomes = 'outcomes.csv'\n"
    );
    sandbox.write("eapr.toml", pipeline);
    sandbox.eapr(&["run"]).exits(0);
    let rows = parse_csv(&sandbox.read("eapr-results/tables/prices.csv"));
    let lines = rows.iter().map(|row| format!("{} {} {}", row["Tool"], row["Successes"], row["Cost"]));
    (lines.collect(), sandbox.read("eapr-results/report.html"))
}

#[test]
fn each_kind_of_tool_has_its_own_ranking_and_cascade_and_an_unknown_cost_stays_unknown() {
    // The cascade pays 1 for each of the twelve bugs, and 10 for each of the six that are left.
    let (rows, page) = prices("'dear', 'cheap'");
    assert_eq!(
        rows,
        ["dear 10 120", "cheap 6 12", "all of them together 10 132", "a cascade of them 10 72", "free 2 "]
    );
    assert!(page.contains("Not known to have been given") && page.contains("at a cost that is not known"));

    let (rows, page) = prices("");
    assert_eq!(rows, ["dear 10 120", "cheap 6 12", "free 2 ", "all of them together 10 ", "a cascade of them 10 72"]);
    assert!(!page.contains("iven the fault"));
}
