//! `eapr recommend --history`.

use serde_json::Value;

use crate::sandbox::{Ran, Sandbox, checkout};

const HEADER: &str = "bug,tool,status,seconds\n";

fn recommend(history: &str, more: &[&str]) -> Ran {
    let sandbox = Sandbox::new();
    sandbox.copy(&checkout("datasets/example/programs/leap-year"), "leap-year");
    sandbox.write("history.csv", history);
    sandbox.eapr(&[&["recommend", "./leap-year", "--json", "--history", "history.csv"][..], more].concat())
}

fn of_tool(advice: &Value, tool: &str, field: &str) -> f64 {
    advice["tools"].as_array().unwrap().iter().find(|it| it["tool"] == tool).unwrap()[field].as_f64().unwrap()
}

#[test]
fn a_projects_outcomes_move_its_chances_its_times_and_the_order() {
    // The built-in repairer would lead with or without a history.
    let others = "ARJA,Cardumen,DynaMoth,GenProg-A,jGenProg,jKali,jMutRepair,Kali-A,Nopol,NPEFix,RSRepair-A";
    let tools = ["--tools", others];
    let recommend = |history: &str, more: &[&str]| recommend(history, &[&tools, more].concat());
    let before = recommend(HEADER, &[]).exits(0).json();
    let rows: String = (0..12).map(|bug| format!("old{bug},jKali,patched,20\n")).collect();
    let after =
        recommend(&format!("{HEADER}{rows}old0,Mine,patched,1\n"), &[]).exits(0).says("does not know Mine").json();
    assert!(before["tools"][0]["tool"] != "jKali" && after["tools"][0]["tool"] == "jKali");
    let factor = |tool, field| of_tool(&after, tool, field) / of_tool(&before, tool, field);
    assert!(factor("jKali", "chance") > 5.0 && factor("jKali", "seconds") < 0.3);
    let within = recommend(&format!("{HEADER}{rows}"), &["--min-chance", "30%"]).exits(0).json();
    let likely = |advice: &Value| {
        advice["tools"].as_array().unwrap().iter().filter(|it| it["chance"].as_f64() >= Some(0.3)).count()
    };
    assert!(likely(&before) == 0 && likely(&after) == within["tools"].as_array().unwrap().len());

    let errors: String = (0..12).map(|bug| format!("old{bug},Nopol,error,900\n")).collect();
    let after = recommend(&format!("{HEADER}{errors}"), &[]).exits(0).json();
    assert!(of_tool(&after, "Nopol", "chance") < 0.2 * of_tool(&before, "Nopol", "chance"));
}

#[test]
fn an_attempt_on_this_very_bug_is_not_made_again() {
    let advice =
        recommend(&format!("{HEADER}leap-year,arja,no-patch,60\n"), &[]).exits(0).says("leaving out 1 tool").json();
    let tools = advice["tools"].as_array().unwrap();
    assert!(tools.len() == 11 && tools.iter().all(|it| it["tool"] != "ARJA"));
    recommend(&format!("{HEADER}./leap-year,ARJA,patched,60\n"), &[])
        .exits(1)
        .says("ARJA has patched this bug already");
    recommend("bug,tool,status\nold,ARJA,patched\n", &[]).exits(0).says("only the chances heed it");
    recommend(&format!("{HEADER}old,ARJA,patched,soon\n"), &[]).exits(2).says("history.csv").says("not a cost");
}
