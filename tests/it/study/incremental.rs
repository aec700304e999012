//! Only what changed is computed, and the result is the same as if everything were.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::fixture::*;
use crate::sandbox::{Sandbox, files_under, parse_csv};

#[test]
fn a_second_run_a_touched_file_and_a_moved_study_compute_nothing() {
    let study = study();
    let cold = computed(&study, &[]);
    assert_eq!(PER_BUG.map(|stage| cold[stage]), [BUGS; 3]);
    let warm = study.eapr(&["run", "--json"]).exits(0);
    assert!(computed_by(&warm).is_empty());
    assert_eq!(warm.json()["stages"]["extraction"]["reused"], BUGS);

    study.write(ACCOUNT, study.read(ACCOUNT));
    assert!(computed(&study, &[]).is_empty());

    let moved = Sandbox::new();
    moved.copy(&study.path(""), "else where");
    assert!(computed(&moved, &["else where/eapr.toml", "--out", "again"]).is_empty());
    assert_same_files(&moved, "again", "else where/eapr-results");
}

#[test]
fn an_edit_recomputes_its_own_bug_alone() {
    let study = study();
    computed(&study, &[]);
    add_method(&study, ACCOUNT, "added");
    let counts = computed(&study, &[]);
    assert_eq!(PER_BUG.map(|stage| counts[stage]), [1; 3]);
    assert_eq!(counts["projection"], 1);
}

#[test]
fn a_comment_that_moves_no_line_stops_at_aggregation() {
    let study = study();
    computed(&study, &[]);
    study.write(ACCOUNT, study.read(ACCOUNT) + "// a remark\n");
    let counts = computed(&study, &[]);
    assert_eq!(counts["extraction"], 1);
    assert!(counts.keys().all(|stage| PER_BUG.contains(&stage.as_str())), "{counts:?}");
}

#[test]
fn one_tools_outcomes_refit_only_that_tool() {
    let study = study();
    let cold = computed(&study, &[]);
    study.edit("data/outcomes.csv", OUTCOME[0], OUTCOME[1]);
    let counts = computed(&study, &[]);
    assert_eq!(counts.keys().collect::<Vec<_>>(), ["footprints", "overlaps", "portfolio", "scores", "training"]);
    assert_eq!(counts["footprints"], 1);
    assert!(counts["training"] <= cold["training"] / cold["footprints"], "{counts:?} of {cold:?}");
}

#[test]
fn a_tool_added_to_a_frozen_study_is_the_only_one_fitted_and_the_map_stays_still() {
    let study = study();
    study.edit("eapr.toml", "method = \"fixed\"\nfeatures = [\"WMC\", \"AMC\", \"CAM\", \"PUIA\"]", "seeds = 2");
    let cold = computed(&study, &["--out", "first"]);
    let bugs = parse_csv(&study.read("data/bugs.csv"));
    let rows = bugs
        .iter()
        .zip(["patched", "no-patch"].iter().cycle())
        .map(|(bug, status)| format!("{},newcomer,{status},9\n", bug["bug"]));
    study.write("new.csv", "bug,tool,status,seconds\n".to_owned() + &rows.collect::<String>());
    study.write(
        "eapr.toml",
        format!("freeze = \"first/eapr.lock\"\n{}\n[[results]]\noutcomes = \"new.csv\"\n", study.read("eapr.toml")),
    );

    let counts = computed(&study, &["--out", "second"]);
    assert_eq!(counts.keys().collect::<Vec<_>>(), ["footprints", "overlaps", "portfolio", "scores", "training"]);
    assert_eq!((counts["footprints"], counts["training"]), (1, cold["training"] / cold["footprints"]));
    assert_eq!(study.read("first/coordinates.csv"), study.read("second/coordinates.csv"));
}

#[test]
fn git_objects_and_folders_give_the_same_features() {
    let (folders, git) = (study(), study_in_git());
    computed(&folders, &["--until", "aggregation"]);
    computed(&git, &["--until", "aggregation", "--sources", "clones"]);
    assert_eq!(folders.read("eapr-results/features.csv"), git.read("eapr-results/features.csv"));
}

#[test]
fn stored_rows_stand_in_for_sources_until_a_parameter_changes() {
    let study = study_in_git();
    computed(
        &study,
        &["--until", "aggregation", "--sources", "clones", "--save-features", "rows.csv.gz", "--out", "a"],
    );
    study.edit("eapr.toml", "[selection]", "features = \"rows.csv.gz\"\n[selection]");
    assert!(computed(&study, &["--until", "aggregation", "--cache", "empty", "--out", "b"]).is_empty());
    assert_eq!(study.read("a/features.csv"), study.read("b/features.csv"));
    study.eapr(&["run", "--cache", "empty", "--set", "localisation.top=3"]).exits(2).says("eapr fetch");
    let forced =
        computed(&study, &["--until", "aggregation", "--cache", "empty", "--from-source", "--sources", "clones"]);
    assert_eq!(forced["extraction"], BUGS);
}

#[test]
fn an_unreadable_bug_is_named_and_its_values_are_missing() {
    let study = study();
    std::fs::remove_dir_all(study.path("data/programs/bank-account")).unwrap();
    study.eapr(&["run"]).exits(0).says("bank-account is not measured").says("(1 unmeasured)");
    let rows = parse_csv(&study.read("eapr-results/features.csv"));
    let filled =
        |bug: &str| rows.iter().find(|row| row["bug"] == bug).unwrap().values().filter(|cell| !cell.is_empty()).count();
    assert_eq!(filled("bank-account"), 1);
    assert!(filled("address-book") > 200);
    assert!(computed(&study, &[]).is_empty());
}

#[test]
fn a_lost_output_returns() {
    let study = study();
    computed(&study, &[]);
    let whole = files_under(&study.path("eapr-results"));
    std::fs::remove_file(study.path("eapr-results/scores.csv")).unwrap();
    computed(&study, &[]);
    assert!(files_under(&study.path("eapr-results")) == whole);
}

#[derive(Clone, Debug)]
enum Edit {
    Method(prop::sample::Index),
    Comment(prop::sample::Index),
    Outcome(prop::sample::Index),
    Parameter(&'static str),
}

fn edit() -> impl Strategy<Value = Edit> {
    let parameters = &[
        "seed=2",
        "localisation.top=3",
        "aggregation.statistics=max,mean",
        "projection.method=pilot",
        "training.folds=2",
    ];
    prop_oneof![
        any::<prop::sample::Index>().prop_map(Edit::Method),
        any::<prop::sample::Index>().prop_map(Edit::Comment),
        any::<prop::sample::Index>().prop_map(Edit::Outcome),
        prop::sample::select(parameters).prop_map(Edit::Parameter),
    ]
}

proptest! {
    #![proptest_config(Config { cases: 4, max_shrink_iters: 8, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn after_any_edits_the_outputs_equal_a_cold_runs(edits in prop::collection::vec(edit(), 3..6)) {
        let study = study();
        let sources: Vec<_> = files_under(&study.path("")).into_keys().filter(|name| name.contains("src/main")).collect();
        let mut settings = Vec::new();
        computed(&study, &[]);
        for (step, edit) in edits.iter().enumerate() {
            match edit {
                Edit::Method(file) => add_method(&study, &sources[file.index(sources.len())], &format!("added{step}")),
                Edit::Comment(file) => study.write(&sources[file.index(sources.len())], "// a remark\n".to_owned() + &study.read(&sources[file.index(sources.len())])),
                Edit::Outcome(row) => {
                    let mut lines: Vec<_> = study.read("data/outcomes.csv").lines().map(str::to_owned).collect();
                    let line = row.get_mut(&mut lines[1..]);
                    *line = if line.contains("no-patch") { line.replace("no-patch", "patched") } else { line.replace("patched", "no-patch") };
                    study.write("data/outcomes.csv", lines.join("\n"));
                }
                Edit::Parameter(setting) => settings.extend(["--set", setting]),
            }
            computed(&study, &[&["--jobs", ["1", "4"][step % 2]], &settings[..]].concat());
        }
        for jobs in ["1", "4"] {
            let (cache, out) = (format!("cache-{jobs}"), format!("cold-{jobs}"));
            computed(&study, &[&["--jobs", jobs, "--cache", &cache, "--out", &out], &settings[..]].concat());
            assert_same_files(&study, "eapr-results", &out);
        }
    }
}

#[test]
fn coverage_is_recorded_once_and_travels_in_a_bundle() {
    let has_junit = std::path::Path::new("/usr/share/java/junit4.jar").exists().then_some(());
    let Some(_) = eapr_testing::need("JUnit 4 in /usr/share/java", has_junit).and(eapr_testing::program("javac"))
    else {
        return;
    };
    let study = study();
    study.write("eapr.toml", "[[benchmark]]\nbugs = \"bugs.csv\"\ncoverage = true\n");
    study.write("bugs.csv", "bug,path\naccount,data/programs/bank-account\n");
    let mut first = study.command(env!("CARGO_BIN_EXE_eapr"));
    crate::sandbox::Ran::of(first.args(["run", "--until", "aggregation"]).env("EAPR_OFFLINE", "1")).exits(0);
    assert_eq!(parse_csv(&study.read("eapr-results/measurements.csv"))[0]["origin"], "ranking");

    let mut without_java = study.command(env!("CARGO_BIN_EXE_eapr"));
    without_java.args(["bundle", "--with-sources", "--cache", "empty"]).env("PATH", "").env_remove("JAVA_HOME");
    crate::sandbox::Ran::of(&mut without_java).exits(0);
    study.eapr(&["verify", "eapr-bundle.zip"]).exits(0).says("Derived from source: 1 of 1");

    let record = format!("coverage/{}", files_under(&study.path("coverage")).into_keys().next().unwrap());
    study.write(&record, r#"{"version": 99}"#);
    study.eapr(&["run"]).exits(2).says("upgrade eapr");
    assert_eq!(study.read(&record), r#"{"version": 99}"#);
}

#[test]
fn a_source_model_sees_no_trace_of_the_failures() {
    let study = study();
    let predictions = |settings: &[&str]| {
        let settings = [&["training.input=source"], settings].concat();
        computed(&study, &settings.into_iter().flat_map(|setting| ["--set", setting]).collect::<Vec<_>>());
        study.read("eapr-results/predictions.csv")
    };
    let weighted = ["aggregation.statistics=mean,weighted-mean"];
    let with_failures = [predictions(&[]), predictions(&weighted)];
    study.edit("eapr.toml", "failures = \"data/failures.csv\"\n", "");
    assert_eq!([predictions(&[]), predictions(&weighted)], with_failures);
}
