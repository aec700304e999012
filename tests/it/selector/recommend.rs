//! `eapr recommend`, and the library that gives the same answers.

use serde_json::Value;

use crate::sandbox::{Ran, Sandbox, checkout};

const FAILING: &str = "example.YearsTest#everyFourthYearIsLeap";

fn example(name: &str) -> String {
    checkout(&format!("datasets/example/programs/{name}")).display().to_string()
}

fn recommend(sandbox: &Sandbox, args: &[&str]) -> Ran {
    sandbox.eapr(&[&["recommend", &example("leap-year")], args].concat())
}

fn attempts(ran: Ran) -> Vec<Value> {
    ran.exits(0).json()["tools"].as_array().unwrap().clone()
}

fn numbers(attempts: &[Value], field: &str) -> Vec<f64> {
    attempts.iter().map(|attempt| attempt[field].as_f64().unwrap()).collect()
}

#[test]
fn a_new_project_gets_the_tools_usual_rates_and_no_reasons() {
    let sandbox = Sandbox::new();
    recommend(&sandbox, &[]).exits(0).says("usual rates").says("--probe");
    let [one, other] =
        ["leap-year", "booking"].map(|name| attempts(sandbox.eapr(&["recommend", &example(name), "--json"])));
    assert_eq!(numbers(&one, "chance"), numbers(&other, "chance"));
    assert!(one.iter().all(|attempt| attempt["reasons"].as_array().unwrap().is_empty()));
    for (tool, table) in [("Nopol", "datasets/corpus/outcomes.csv"), ("eapr", "datasets/attempts/outcomes.csv")] {
        let mut tried = crate::sandbox::parse_csv(&std::fs::read_to_string(checkout(table)).unwrap());
        tried.retain(|row| row["tool"] == tool && row["status"] != "not-tried");
        let rate = tried.iter().filter(|row| row["status"] == "patched").count() as f64 / tried.len() as f64;
        let attempt = one.iter().find(|attempt| attempt["tool"] == tool).unwrap();
        assert!((attempt["chance"].as_f64().unwrap() - rate).abs() < 0.001, "{attempt}");
    }
}

#[test]
fn the_last_line_says_how_to_run_the_tools_that_are_listed() {
    let last_line = |tools| {
        let text = recommend(&Sandbox::new(), &["--tools", tools]).exits(0).stdout;
        ["`eapr repair DIR`", "`eapr tools`"].map(|command| text.lines().last().unwrap().contains(command))
    };
    assert_eq!(["EAPR", "ARJA", "ARJA,eapr"].map(last_line), [[true, false], [false, true], [true, true]]);
}

#[test]
fn on_a_known_project_each_kind_of_input_ranks_the_twelve_tools_in_its_own_way() {
    let sandbox = Sandbox::new();
    sandbox.copy(example("leap-year").as_ref(), "p");
    for file in ["p/src/main/java/example/Years.java", "p/src/test/java/example/YearsTest.java"] {
        sandbox.edit(file, "package example", "package org.joda.time");
    }
    let recommend = |sandbox: &Sandbox, args: &[&str]| sandbox.eapr(&[&["recommend", "p"], args].concat());
    sandbox.write("ranking.csv", "class,line,score\norg.joda.time.Years,13,1\n");
    let inputs: [&[&str]; 3] =
        [&["--json"], &["--json", "--failing", "YearsTest"], &["--json", "--suspicious", "ranking.csv"]];
    let chances = inputs.map(|args| {
        let attempts = attempts(recommend(&sandbox, args));
        assert_eq!(attempts.len(), 12);
        assert!(numbers(&attempts, "seconds").iter().all(|seconds| (1.0..8100.0).contains(seconds)));
        numbers(&attempts, "chance")
    });
    assert!(chances.iter().flatten().all(|chance| (0.0..1.0).contains(chance)));
    assert!(chances[0] != chances[1] && chances[1] != chances[2]);
    recommend(&sandbox, &[]).exits(0).says("chance that some attempt succeeds").says("typically").says("Most like");
}

#[test]
fn a_bot_keeps_to_its_tools_or_declines() {
    let sandbox = Sandbox::new();
    let ran = recommend(&sandbox, &["--json", "--tools", "nopol,ARJA"]);
    let together = ran.json()["bugs"][0]["chance"].as_f64().unwrap();
    let attempts = attempts(ran);
    let mut tools: Vec<&str> = attempts.iter().map(|attempt| attempt["tool"].as_str().unwrap()).collect();
    tools.sort();
    assert_eq!(tools, ["ARJA", "Nopol"]);
    let [a, b] = numbers(&attempts, "chance")[..] else { unreachable!() };
    assert!(a.max(b) < together && together < a + b);

    recommend(&sandbox, &["--min-chance", "99%"]).exits(1).says("No tool is worth running");
    recommend(&sandbox, &["--tools", "Nopal"]).exits(2).says("did you mean `Nopol`?");
    recommend(&sandbox, &["--min-chance", "5"]).exits(2).says("from 0 to 1");
    recommend(&sandbox, &["--budget", "soon"]).exits(2).says("such as 2h");
}

#[test]
fn a_budget_is_shared_among_bugs_and_never_exceeded() {
    let (sandbox, other) = (Sandbox::new(), example("booking"));
    let within = |budget| attempts(recommend(&sandbox, &[&other, "--json", "--budget", budget]));
    assert_eq!(within("100h").len(), 24);
    let some = within("1h");
    assert!(some.len() < 24 && numbers(&some, "seconds").iter().sum::<f64>() <= 3600.0);
    assert!(some.iter().any(|attempt| attempt["bug"] != some[0]["bug"]));
    recommend(&sandbox, &["--budget", "0"]).exits(1);
    recommend(&sandbox, &[&other, "--suspicious", "ranking.csv"]).exits(2).says("describe one bug");
}

#[test]
fn the_library_gives_what_the_command_prints() {
    let mut limits = eapr::Limits::default();
    limits.budget = Some(1800.0);
    let bug = eapr::Program::new(example("leap-year")).failing(FAILING);
    let from_library = eapr::Selector::built_in().recommend(&[bug], &limits).unwrap();
    let printed = recommend(&Sandbox::new(), &["--json", "--budget", "30m", "--failing", FAILING]).exits(0).json();
    assert_eq!(serde_json::to_value(from_library).unwrap(), printed);
}

#[test]
fn a_studys_own_model_knows_its_tools_its_bugs_and_its_limits() {
    let sandbox = Sandbox::new();
    let pipeline = checkout("pipelines/example.toml").display().to_string();
    let settings = ["--set", "selection.seeds=1", "--set", "training.protocols=[]"];
    sandbox.eapr(&[&["run", &pipeline, "--out", "out", "--cache", "cache"], &settings[..]].concat()).exits(0);

    let known =
        recommend(&sandbox, &["--json", "--model", "out/model.eapr", "--failing", FAILING, "--html", "bug.html"]);
    assert_eq!(known.json()["bugs"][0]["nearest"].as_array().unwrap().len(), 3);
    assert_eq!(attempts(known).len(), 3);
    assert!(sandbox.read("bug.html").contains("leap-year"));

    let methods: String =
        (0..300).map(|n| format!("protected synchronized Giant m{n}(Giant g) {{ return g.m0(this); }}\n")).collect();
    sandbox.write("giant/Giant.java", format!("class Giant {{ {methods} }}"));
    sandbox
        .eapr(&["recommend", "giant", "--model", "out/model.eapr"])
        .exits(0)
        .says("lies outside the space of known bugs");

    let model = std::fs::read(sandbox.path("out/model.eapr")).unwrap();
    let mut flipped = model.clone();
    flipped[model.len() / 2] ^= 1;
    let bad = [
        (flipped, "bad.eapr is damaged"),
        (model[..model.len() - 3].to_vec(), "bad.eapr is damaged"),
        ([b"eapr model 3", &model[12..]].concat(), "in model format 3"),
        (b"bug,tool\n".to_vec(), "is not an eapr model"),
    ];
    for (bytes, message) in bad {
        sandbox.write("bad.eapr", bytes);
        recommend(&sandbox, &["--model", "bad.eapr"]).exits(2).says(message);
    }
}

#[test]
fn a_model_of_features_from_elsewhere_cannot_judge_source() {
    let study = super::study::Study::learnable();
    study.run(&["training.protocols=[]"]);
    recommend(&study.sandbox, &["--model", "out/model.eapr"]).exits(2).says("features that eapr does not measure");
}

#[test]
fn a_spectrum_is_scored_by_the_models_own_formula() {
    let sandbox = Sandbox::new();
    let pipeline = checkout("pipelines/example.toml").display().to_string();
    let settings =
        ["selection.seeds=1", "training.protocols=[]", "localisation.formula=tarantula", "localisation.top=1"];
    let settings = settings.iter().flat_map(|setting| ["--set", setting]);
    let run: Vec<_> = ["run", &pipeline, "--out", "out", "--cache", "cache"].into_iter().chain(settings).collect();
    sandbox.eapr(&run).exits(0);
    sandbox.write("p/A.java", "class A {\nint f(int a) {\nif (a > 0 && a < 9) g();\nreturn a;\n}\nvoid g() {}\n}\n");
    // Tarantula puts the first line first, and Ochiai the second.
    sandbox.write("spectrum/spectra", "A#3\nA#4\n");
    sandbox.write("spectrum/matrix", "1 1 -\n0 1 -\n0 1 -\n0 1 +\n0 0 +\n");
    let advice = |formula: &[&str]| {
        let command = ["recommend", "p", "--model", "out/model.eapr", "--suspicious", "spectrum", "--json"];
        sandbox.eapr(&[&command, formula].concat()).exits(0).json()
    };
    assert_eq!(advice(&[]), advice(&["--formula", "tarantula"]));
    assert_ne!(advice(&[]), advice(&["--formula", "ochiai"]));
}
