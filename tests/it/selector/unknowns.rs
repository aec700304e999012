//! What was not tried, judged or timed stays unknown.

use super::study::{Study, noise, number, status};

#[test]
fn a_tool_with_no_times_is_left_out_of_the_hours() {
    let study = Study::new(48, &["Timed", "Untimed"], |bug, tool| {
        Some(format!("{},{}", status(noise(bug, tool) < 0.3), if tool == "Timed" { "900" } else { "" }))
    });
    study.run(&[]).says("Untimed");
    let hours = study.rows("portfolio", &[("unit", "hours")]);
    assert!(!hours.is_empty());
    assert!(hours.iter().all(|row| number(row, "full_cost") == 12.0), "{hours:?}");
}

#[test]
fn a_patch_that_nobody_judged_is_no_failure() {
    let study = Study::new(40, &["Judged", "Old"], |bug, tool| {
        let patch = if tool == "Old" {
            "patched"
        } else if bug % 8 == 0 {
            "correct"
        } else {
            "incorrect"
        };
        Some(format!("{},1", if bug % 4 == 0 { patch } else { "no-patch" }))
    });
    study.run(&["outcomes.good=correct"]);
    assert_eq!(["Judged", "Old"].map(|tool| study.figure("footprints", &[("tool", tool)], "tried")), [40.0, 30.0]);
}

#[test]
fn with_no_projects_none_is_held_out() {
    let study = Study::learnable();
    study.sandbox.edit("metadata.csv", ",project,", ",note,");
    study.run(&[]);
    assert!(!study.rows("scores", &[("protocol", "k-fold")]).is_empty());
    assert!(study.rows("scores", &[("protocol", "leave-project-out")]).is_empty());
}

#[test]
fn projects_that_differ_in_case_are_held_out_together() {
    let study = Study::learnable();
    study.sandbox.edit("metadata.csv", "project0", "PROJECT0");
    study.run(&["training.protocols=leave-project-out", "training.folds=13"]);
    let fold = |bug| study.rows("predictions", &[("bug", bug)])[0]["fold"].clone();
    assert_eq!(fold("bug0"), fold("bug12"));
    assert_ne!(fold("bug0"), fold("bug1"));
}

#[test]
fn shares_are_of_the_bugs_that_every_tool_tried() {
    let study = Study::new(240, &["Everywhere", "Half"], |bug, tool| {
        (tool == "Everywhere" || noise(bug, "b") < 0.5).then(|| format!("{},1", status(noise(bug, "a") < 0.5)))
    });
    study.run(&[]).says("bugs that all tried");
    let both = |column| ["Everywhere", "Half"].map(|tool| study.figure("footprints", &[("tool", tool)], column));
    let ([tried, common], [share, other_share]) = (both("tried"), both("share"));
    assert_eq!((tried, both("common_bugs")), (240.0, [common; 2]));
    assert!(share > 0.1 && share == other_share, "{share} {other_share}");
}

#[test]
fn a_tool_named_micro_is_not_the_average() {
    let study = Study::new(48, &["micro", "other"], |bug, tool| Some(format!("{},1", status(noise(bug, tool) < 0.4))));
    study.run(&["training.protocols=k-fold"]);
    let rows = study.rows("scores", &[]);
    let keys: std::collections::BTreeSet<_> = rows.iter().map(|row| (&row["learner"], &row["tool"])).collect();
    assert_eq!(keys.len(), rows.len());
}

#[test]
fn the_report_grows_no_faster_than_the_tools() {
    let size = |tools: usize| {
        let names: Vec<String> = (0..tools).map(|tool| format!("T{tool}")).collect();
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let study = Study::new(24, &names, |bug, tool| Some(format!("{},1", status(noise(bug, tool) < 0.4))));
        study.run(&["training.protocols=k-fold", "training.folds=2", "training.random_forest.trees=2"]);
        crate::sandbox::files_under(&study.sandbox.path("out")).values().map(Vec::len).sum::<usize>()
    };
    assert!(size(160) < 4 * size(40));
}
