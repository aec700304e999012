//! Fits the ranker of patches, and scores it with projects held out. It needs `git` and `tar`.
//!
//! `cargo bench --bench ranker -- LABELS CLONES ASSESSED OUT`
//!
//! - LABELS is a table with the columns `patch`, `bug`, `label` (`correct` or not), `repository` and `path`.
//! - CLONES holds those repositories and the corpus's, as OWNER/NAME.
//! - ASSESSED holds `.json` files from `eapr assess --json`, of any of the patches, each in a file named after its `patch`.
//! - OUT gets `weights.tsv`, and the same without each project.

mod examples;
mod model;
mod scores;

use std::collections::BTreeSet;
use std::path::PathBuf;

use examples::Example;
use model::Model;

fn main() {
    let arguments =
        Vec::from_iter(std::env::args().skip(1).filter(|argument| argument != "--bench").map(PathBuf::from));
    let [labels, clones, assessed, out] = &arguments[..] else {
        return eprintln!("arguments: LABELS CLONES ASSESSED OUT");
    };
    let examples = examples::read(labels, clones, assessed);
    let write = |name: &str, model: &Model| std::fs::write(out.join(name), model.table()).expect("OUT is a folder");
    write("weights.tsv", &Model::fit(&Vec::from_iter(&examples)));
    let (mut by_syntax, mut with_runs) = (Vec::new(), Vec::new());
    for name in BTreeSet::from_iter(examples.iter().map(Example::project)) {
        let (own, others): (Vec<_>, Vec<_>) = examples.iter().partition(|example| example.project() == name);
        let model = Model::fit(&others);
        write(&format!("without-{name}.tsv"), &model);
        let scored = Vec::from_iter(own.iter().map(|&example| (model.chance(&example.signs), example)));
        println!("{name}: {} patches, AUC {:.3}", scored.len(), scores::auc(&scored));
        by_syntax.extend(scored);
        with_runs
            .extend(own.iter().filter_map(|&it| Some((model.chance(&(&it.signs | &it.runs.as_ref()?.signs)), it))));
    }
    scores::report("all patches, by syntax", &by_syntax);
    scores::calibration(&by_syntax);
    by_syntax.retain(|(_, example)| example.runs.is_some());
    scores::report("those that were run, by syntax", &by_syntax);
    scores::report("the same, with their runs", &with_runs);
    scores::of_patch_sim(&Vec::from_iter(with_runs.iter().map(|&(_, example)| example)));
}
