//! Pins the example study's outputs beside the versions that are raised by hand. If a hash here changes and its
//! version does not, stored rows or shipped models would pass for current: raise that version.
//! The pins also show that hashes hold across machines.

use eapr_measure::MeasureParams;
use eapr_study::stages::training::MODEL_VERSION;

use super::fixture::*;

#[test]
fn a_stages_output_changes_only_with_its_version() {
    let study = study();
    study.edit("eapr.toml", "method = \"fixed\"\nfeatures = [\"WMC\", \"AMC\", \"CAM\", \"PUIA\"]", "seeds = 2");
    computed(&study, &["--set", "training.learners=random-forest,decision-tree,svm,mlp,gradient-boosting"]);
    let lock: toml::Table = study.read("eapr-results/eapr.lock").parse().unwrap();

    let mut pins = format!("rows {:?}\nmodels {MODEL_VERSION}\n", MeasureParams::VERSIONS);
    pins.extend(
        lock["outputs"]
            .as_table()
            .unwrap()
            .iter()
            .map(|(name, hash)| format!("{name} {:.16}\n", hash.as_str().unwrap())),
    );
    insta::assert_snapshot!(pins);
}
