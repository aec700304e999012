//! The replay of the queue that learns, and studies of outcomes alone.

use std::fmt::Write;

use super::study::{Study, noise, number, status};

const TOOLS: [&str; 3] = ["A", "B", "C"];
const NEW_PROJECTS: (&str, &str) = ("protocol", "leave-project-out");

/// Each of the 12 projects suits one tool, and no feature says which. The pairs that are `changed` end otherwise.
fn study(changed: &[(String, String)]) -> Study {
    Study::new(360, &TOOLS, |bug, tool| {
        let suits = TOOLS[bug % 12 % 3] == tool;
        let (patches, seconds) = (noise(bug, tool) < if suits { 0.6 } else { 0.02 }, if suits { 10 } else { 200 });
        let is_changed = changed.contains(&(format!("bug{bug}"), tool.to_owned()));
        Some(if is_changed { format!("{},1", status(!patches)) } else { format!("{},{seconds}", status(patches)) })
    })
}

#[test]
fn on_new_projects_it_learns_what_a_fixed_order_knows_only_of_known_ones() {
    let study = study(&[]);
    study.run(&[]);
    for column in ["within_5", "each_project_within_10"] {
        let patched = |protocol, order| study.figure("portfolio", &[protocol, ("order", order)], column);
        let [adaptive, selector, fixed, for_project] =
            ["adaptive", "selector", "best-fixed", "project-fixed"].map(|it| patched(NEW_PROJECTS, it));
        assert!(adaptive > 2.0 * selector.max(fixed) && for_project == fixed, "{adaptive} {selector} {fixed}");
        assert!(patched(("protocol", "k-fold"), "project-fixed") > adaptive);
    }
    let row = &study.rows("portfolio", &[NEW_PROJECTS, ("order", "adaptive")])[0];
    assert!(
        number(row, "within_5_low") < number(row, "within_5") && number(row, "within_5") < number(row, "within_5_high")
    );
}

#[test]
fn outcomes_that_a_project_has_not_paid_for_change_none_of_its_choices() {
    let choices = |changed: &[(String, String)]| {
        let study = study(changed);
        study.run(&["training.protocols=['leave-project-out']"]);
        let pairs = study.rows("adaptive-queue", &[]).into_iter().map(|row| (row["bug"].clone(), row["tool"].clone()));
        Vec::from_iter(pairs.filter(|(bug, _)| bug[3..].parse::<usize>().unwrap() % 12 == 0))
    };
    let before = choices(&[]);
    let all =
        Vec::from_iter((0..360).step_by(12).flat_map(|bug| TOOLS.map(|tool| (format!("bug{bug}"), tool.to_owned()))));
    for paid in [0, 5, 25] {
        let after = choices(&Vec::from_iter(all.iter().filter(|pair| !before[..paid].contains(pair)).cloned()));
        assert_eq!(after[..=paid], before[..=paid]);
        assert_ne!(after, before);
    }
}

#[test]
fn a_table_of_priced_outcomes_alone_gives_a_cascade() {
    let mut outcomes = "bug,tool,status,money\n".to_owned();
    for bug in 0..120 {
        let patches = [("cheap", bug % 3 == 0, 0.01), ("middling", bug % 3 == 1, 0.1), ("dear", bug % 2 == 0, 2.0)];
        for (tool, patches, money) in patches {
            writeln!(outcomes, "owner__project{}-{bug},{tool},{},{money}", bug / 24, status(patches)).unwrap();
        }
    }
    let study = Study::new(0, &[], |_, _| None);
    study.sandbox.write("priced.csv", outcomes);
    study.sandbox.write("eapr.toml", "[[benchmark]]\noutcomes = 'priced.csv'\n");
    let ran = study.sandbox.eapr(&["run", "--out", "out"]).exits(0).says("cheap, then middling (in 5 of 5 folds)");
    assert!(!ran.stdout.contains("Footprints"), "{}", ran.stdout);
    let result =
        |order| ["patched", "cost"].map(|column| study.figure("cascades", &[NEW_PROJECTS, ("order", order)], column));
    assert_eq!((result("best-single"), result("cascade")), ([60.0, 240.0], [80.0, 9.2]));
    let on_the_curve = study.figure("curves", &[NEW_PROJECTS, ("order", "adaptive"), ("patched", "60")], "cost");
    assert!(result("adaptive") == [60.0, on_the_curve] && on_the_curve < 9.2);
    assert!(study.sandbox.read("out/report.html").contains("The cost of matching the best tool"));
}

#[test]
fn a_sweep_that_shares_trees_gives_each_point_the_figures_of_its_own_run() {
    let study = Study::learnable();
    let vary = ["--vary", "training.random_forest.trees=9,4", "--vary", "training.random_forest.min_leaf=2,9"];
    let swept = study
        .sandbox
        .eapr(&[&["sweep", "--csv", "--cache", "swept", "--set", "training.protocols=['k-fold']"][..], &vary].concat());
    let points = crate::sandbox::parse_csv(&swept.exits(0).stdout);
    assert_eq!(points.len(), 4);
    for point in points {
        let [trees, leaf] = ["trees", "min_leaf"]
            .map(|key| format!("training.random_forest.{key}"))
            .map(|key| format!("{key}={}", point[&key]));
        study.run(&["training.protocols=['k-fold']", &trees, &leaf]);
        assert!(
            (study.figure("scores", &[("tool", "micro")], "average_precision") - number(&point, "average_precision"))
                .abs()
                < 1e-6
        );
    }
}
