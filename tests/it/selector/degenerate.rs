//! Studies with too little in them give the part of the result that exists, and say why the rest does not.

use super::study::{Study, noise, number, status};

const ALL_LEARNERS: &str = "training.learners=['random-forest','decision-tree','svm','mlp','gradient-boosting']";
const ALL_PROTOCOLS: &str = "training.protocols=['k-fold','leave-project-out','leave-benchmark-out','paper']";

fn half_patched(bugs: usize, tools: &[&str]) -> Study {
    Study::new(bugs, tools, |bug, tool| Some(format!("{},10", status(noise(bug, tool) < 0.5))))
}

fn run_everything(study: &Study) -> crate::sandbox::Ran {
    let ran = study.run(&[
        ALL_LEARNERS,
        ALL_PROTOCOLS,
        "training.mlp.epochs=3",
        "training.gradient_boosting.rounds=3",
        "training.tune=true",
    ]);
    assert!(study.rows("predictions", &[]).iter().all(|row| (0.0..=1.0).contains(&number(row, "chance"))));
    assert!(study.sandbox.path("out/model.eapr").exists());
    ran
}

#[test]
fn one_bug_gives_a_model_and_no_scores() {
    let study = half_patched(1, &["A", "B"]);
    run_everything(&study).says("there are no k-fold scores, since there is only one bug");
    assert!(study.rows("scores", &[]).is_empty());
}

#[test]
fn fewer_bugs_than_folds_and_one_tool_are_still_scored() {
    for bugs in [2, 3, 7] {
        let study = half_patched(bugs, &["A"]);
        run_everything(&study);
        assert_eq!(study.rows("predictions", &[("protocol", "k-fold"), ("learner", "svm")]).len(), bugs);
        // With one tool every order is the oracle's, so there is no gap to close.
        assert!(study.rows("portfolio", &[]).iter().all(|row| row["gap_closed"].is_empty()));
    }
}

#[test]
fn constant_and_missing_features_give_base_rates() {
    let study = half_patched(40, &["A", "B"]);
    let rows: String = (0..40).map(|bug| format!("bug{bug},1,,NA\n")).collect();
    study.sandbox.write("metadata.csv", format!("instances,feature_a,feature_b,feature_c\n{rows}"));
    run_everything(&study).says("no feature tells any two bugs apart");
    let fold = study.rows("predictions", &[("protocol", "k-fold"), ("fold", "0"), ("tool", "A")]);
    assert!(fold.len() > 5 && fold.iter().all(|row| row["chance"] == fold[0]["chance"]));
}

#[test]
fn a_tool_may_patch_everything_or_nothing_at_no_cost() {
    let study = Study::new(40, &["All", "Nothing"], |_, tool| Some(format!("{},0", status(tool == "All"))));
    run_everything(&study).says("All succeeds on every bug").says("Nothing fails on every bug");
    let cells = |tool| [("protocol", "k-fold"), ("learner", "mlp"), ("tool", tool)];
    assert_eq!(study.figure("scores", &cells("All"), "f1"), 1.0);
    assert_eq!(study.rows("scores", &cells("Nothing"))[0]["recall"], "");
    assert_eq!(study.rows("queue", &[("position", "1")])[0]["tool"], "All");
}

#[test]
fn bugs_with_no_outcomes_get_predictions_and_no_place_in_the_replay() {
    let study = Study::new(200, &["Low", "Once"], |bug, tool| {
        let is_tried = if tool == "Once" { bug == 0 } else { bug % 2 == 0 };
        is_tried.then(|| format!("{},10", status(noise(bug, "a") < 0.3)))
    });
    study.run(&[]);
    let new: Vec<usize> = (1..200).step_by(2).collect();
    let predictions = study.rows("predictions", &[("protocol", "k-fold"), ("tool", "Low")]);
    assert!(
        new.iter()
            .filter(|&&bug| {
                let row = predictions.iter().find(|row| row["bug"] == format!("bug{bug}")).unwrap();
                (number(row, "chance") > 0.5) == (noise(bug, "a") < 0.3)
            })
            .count()
            > 85
    );
    assert_eq!(study.figure("scores", &[("protocol", "k-fold"), ("tool", "Low")], "attempts"), 100.0);
    assert_eq!(study.rows("queue", &[("protocol", "k-fold")]).len(), 101);
}

#[test]
fn a_study_with_no_outcomes_trains_nothing() {
    let study = half_patched(10, &["A"]);
    study.sandbox.edit("eapr.toml", "[[results]]\noutcomes = \"outcomes.csv\"", "");
    study.run(&[]).says("no bug has an outcome");
    assert!(!study.sandbox.path("out/model.eapr").exists());
}
