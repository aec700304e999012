//! Pins each stage's output on the example study to its code version. If a hash here changes and
//! its version does not, users' caches would go on giving the old result: raise that `VERSION`.
//! The pins also show that hashes hold across machines.

use super::fixture::*;
use crate::sandbox::{checkout, files_under};

#[test]
fn a_stages_output_changes_only_with_its_version() {
    let study = study();
    study.edit("eapr.toml", "method = \"fixed\"\nfeatures = [\"WMC\", \"AMC\", \"CAM\", \"PUIA\"]", "seeds = 2");
    computed(&study, &["--set", "training.learners=random-forest,decision-tree,svm,mlp,gradient-boosting"]);
    let lock: toml::Table = study.read("eapr-results/eapr.lock").parse().unwrap();

    let constant = regex::Regex::new(r"const (\w*VERSION): u32 = (\d+);").unwrap();
    let mut pins = String::new();
    for (path, bytes) in
        ["measure", "study"].iter().flat_map(|name| files_under(&checkout(&format!("crates/{name}/src"))))
    {
        if path.starts_with("stages/") || ["features/mod.rs", "localise/mod.rs"].contains(&path.as_str()) {
            pins.extend(
                constant
                    .captures_iter(str::from_utf8(&bytes).unwrap())
                    .map(|found| format!("{path} {} {}\n", &found[1], &found[2])),
            );
        }
    }
    pins.extend(
        lock["outputs"]
            .as_table()
            .unwrap()
            .iter()
            .map(|(name, hash)| format!("{name} {:.16}\n", hash.as_str().unwrap())),
    );
    insta::assert_snapshot!(pins);
}
