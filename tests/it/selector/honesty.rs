//! Nothing of a held-out bug reaches the models that predict it.

use super::study::{HONEST, Study, noise, status};

const FEW_TREES: &str = "training.random_forest.trees=12";

/// Outcomes that no feature says anything about.
fn random_study(bugs: usize) -> Study {
    Study::new(bugs, &["A", "B", "C", "D"], |bug, tool| {
        let rate = if tool == "A" { 0.2 } else { 0.06 };
        Some(format!("{},{:.0}", status(noise(bug, tool) < rate), 1000.0 * noise(bug, &format!("time {tool}"))))
    })
}

#[test]
fn on_noise_only_the_papers_protocol_finds_skill() {
    let study = random_study(1000);
    let all = "training.protocols=['paper','k-fold','leave-project-out','leave-benchmark-out']";
    for imbalance in ["training.imbalance='class-weights'", "training.imbalance='mlsmote'"] {
        study.run(&[all, imbalance, FEW_TREES]);
        for protocol in HONEST {
            let cells = [("protocol", protocol), ("tool", "macro"), ("optimistic", "false")];
            let base_rate = study.figure("scores", &cells, "good") / study.figure("scores", &cells, "attempts");
            assert!(study.figure("scores", &cells, "average_precision") < base_rate + 0.03, "{protocol} {imbalance}");
            assert!(study.figure("portfolio", &[("protocol", protocol), ("order", "selector")], "gap_closed") < 0.05);
        }
        assert!(
            study.figure("scores", &[("protocol", "paper"), ("tool", "macro"), ("optimistic", "true")], "f1") > 0.5
        );
    }
    study.sandbox.eapr(&["run", "--out", "out", "--set", all, "--set", FEW_TREES]).exits(0).says("paper (optimistic)");
}

/// Selection, the choice of a learner, resampling, tuning, calibration and costs all read outcomes, so each could leak here.
#[test]
fn a_bugs_own_outcomes_change_no_prediction_in_its_fold() {
    let study = random_study(60);
    let settings = [
        "selection={method='genetic',features=[],seeds=1,min_features=2,max_features=2,population=4,generations=2}",
        "training.features='selected'",
        "training.imbalance='mlsmote'",
        "training.tune=true",
        "training.choose=true",
        "training.learners=['random-forest','decision-tree']",
        "training.random_forest.trees=8",
    ];
    study.run(&settings);
    let fold_of = |protocol| study.rows("predictions", &[("protocol", protocol), ("bug", "bug0")])[0]["fold"].clone();
    let in_its_folds =
        || HONEST.map(|protocol| study.rows("predictions", &[("protocol", protocol), ("fold", &fold_of(protocol))]));
    let (before, all_before) = (in_its_folds(), study.rows("predictions", &[]));

    let flip = |line: &str| match line.split(',').collect::<Vec<_>>()[..] {
        ["bug0", tool, was, _] => format!("bug0,{tool},{},99999\n", status(was != "patched")),
        _ => format!("{line}\n"),
    };
    study.sandbox.write("outcomes.csv", study.sandbox.read("outcomes.csv").lines().map(flip).collect::<String>());
    study.run(&settings);
    assert_eq!(in_its_folds(), before);
    assert_ne!(study.rows("predictions", &[]), all_before);
}

#[test]
fn a_fold_takes_the_family_that_holds_on_new_projects_and_a_learner_only_if_it_is_better() {
    let study = Study::new(360, &["A", "B"], |bug, tool| {
        let is_hard = tool == "B" && noise(bug % 12, "project") < 0.5;
        Some(format!("{},1", status(!is_hard && (noise(bug, "a") - 0.5).abs() > 0.4 || noise(bug, tool) < 0.01)))
    });
    let rename = |from: &str, to: &str| study.sandbox.edit("metadata.csv", from, to);
    rename("feature_a", "feature_F_TESTS");
    rename("feature_b", "feature_WMC");
    let fixed = "selection.features=['F_TESTS','WMC']";
    study.run(&[fixed, "training.choose=true", "training.learners=['random-forest','logistic']"]);
    let choices = study.rows("choices", &[]);
    assert!(choices.len() == 11 && choices.iter().all(|row| row["families"].contains("failure")), "{choices:?}");
    assert!(choices.iter().all(|row| row["learner"] == "random-forest"), "{choices:?}");
    let precision = |learner| {
        study.figure(
            "scores",
            &[("protocol", "leave-project-out"), ("learner", learner), ("tool", "micro")],
            "average_precision",
        )
    };
    assert!(precision("chosen") == precision("random-forest") && precision("chosen") > 1.5 * precision("logistic"));
}
