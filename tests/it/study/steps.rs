//! A user's own steps.

use super::fixture::*;
use crate::sandbox::{Sandbox, parse_csv};

const STEPS: &str = r#"
[[step]]
name = "count"
command = ["sh", "count.sh", "{word}"]
reads = ["outcomes.csv"]
writes = ["counts.csv"]
params = { word = "true" }

[[step]]
name = "copy"
command = ["./copy.sh"]
reads = ["steps/count/counts.csv"]
writes = ["inner/copy.csv"]

[[claim]]
table = "steps/copy/inner/copy.csv"
row = { word = "true" }
column = "rows"
value = GOOD
"#;
const COUNT: &str =
    r#"n=$(grep -c ",$1," outcomes.csv); printf 'word,rows\n%s,%s\n' "$1" $n > counts.csv; echo "{\"rows\": $n}""#;

/// Also the number of its good attempts. Each run of `count` adds a line to the file `runs`.
fn with_steps() -> Option<(Sandbox, usize)> {
    eapr_testing::program("sh")?;
    let study = study();
    let good = study.read("data/outcomes.csv").matches(",patched").count();
    study.write("count.sh", format!("echo >> '{}'\n{COUNT}\n", study.path("runs").display()));
    study.write("copy.sh", "#!/bin/sh\ncp steps/count/counts.csv inner/copy.csv\n");
    study.write("eapr.toml", format!("{PIPELINE}{}", STEPS.replace("GOOD", &good.to_string())));
    Some((study, good))
}

#[test]
fn editing_a_steps_script_reruns_that_step_alone() {
    let Some((study, good)) = with_steps() else { return };
    assert_eq!(computed(&study, &[])["steps"], 2);
    assert_eq!(study.read("eapr-results/steps/copy/inner/copy.csv"), format!("word,rows\ntrue,{good}\n"));
    assert!(computed(&study, &[]).is_empty());

    study.edit("count.sh", "echo >>", "# a remark\necho >>");
    study.eapr(&["status"]).exits(0).says("count: the file count.sh changed");
    assert_eq!(computed(&study, &[]), [("steps".to_owned(), 1)].into());
    assert_eq!(study.read("runs").len(), 2);
    assert!(!computed(&study, &["--set", "training.folds=2"]).contains_key("steps"));

    let swept =
        study.eapr(&["sweep", "--csv", "--vary", "step.0.params.word='true,false'", "--sort", "count_rows"]).exits(0);
    assert_eq!(
        Vec::from_iter(parse_csv(&swept.stdout).iter().map(|row| row["count_rows"].parse::<usize>().unwrap()))
            .iter()
            .sum::<usize>(),
        36
    );
}

#[test]
fn nobody_elses_step_runs_unasked() {
    let Some((study, _)) = with_steps() else { return };
    study.eapr(&["bundle"]).exits(0);
    let trust = "the outputs of the step count, since only --run-steps runs its command";
    for target in ["eapr.toml", "eapr-bundle.zip"] {
        study.eapr(&["verify", target]).exits(0).says(trust).says("held");
    }
    study.eapr(&["run", "eapr-bundle.zip", "--out", "same"]).exits(0);
    assert_same_files(&study, "same", "eapr-results");
    let other = ["run", "eapr-bundle.zip", "--out", "other", "--set", "outcomes.good=['no-patch']"];
    study.eapr(&other).exits(0).says("the step count is left out");
    assert_eq!(study.read("runs").len(), 1);
    assert!(!study.eapr(&["verify", "eapr-bundle.zip", "--run-steps"]).exits(0).stdout.contains(trust));
    assert_eq!(study.read("runs").len(), 2);

    study.edit("eapr-results/steps/copy/inner/copy.csv", "word,rows\n", "word,rows\nmade,1\n");
    study.eapr(&["verify"]).exits(1).says("copy.csv was edited after the run");
}

#[test]
fn a_faulty_step_is_named_with_its_remedy() {
    let Some((study, _)) = with_steps() else { return };
    for (setting, fact) in [
        ("step.0.reads=['outcome.csv']", "did you mean `outcomes.csv`?"),
        ("step.1.writes=['inner/copy.csv','other.csv']", "the step copy did not write `other.csv`"),
        ("step.1.writes=['../copy.csv']", "not a path within the folder"),
        ("step.1.name='count'", "declared twice"),
        ("step.1.command=['sh','-c','echo broken; exit 3']", "broken"),
    ] {
        study.eapr(&["run", "--set", setting]).exits(2).says(fact);
    }
}
