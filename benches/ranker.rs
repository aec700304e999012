//! Fits the ranker of patches, and scores it with projects held out. It needs `git` and `tar`.
//!
//! `cargo bench --bench ranker -- LABELS CLONES [WEIGHTS]`. LABELS is a table with the columns `bug`, `label` (`correct`
//! or not), `repository` and `path`. CLONES holds those repositories and the corpus's, as OWNER/NAME. The model of all
//! the patches is written to WEIGHTS.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;

use eapr_assess::{Habits, Sign, signs};
use eapr_base::text;
use eapr_jvm::diff;
use rayon::prelude::*;

type Row = BTreeMap<String, String>;

/// The penalty on half the squared weights.
const L2: f64 = 2.0;
const STEPS: usize = 4000;

#[derive(Clone)]
struct Example {
    bug: String,
    is_correct: bool,
    signs: BTreeSet<Sign>,
}

struct Model {
    start: f64,
    weights: BTreeMap<Sign, f64>,
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [labels, clones, weights @ ..] = &arguments[..] else { return eprintln!("arguments: LABELS CLONES [WEIGHTS]") };
    let (labels, corpus) = (table(labels), table(concat!(env!("CARGO_MANIFEST_DIR"), "/datasets/corpus/bugs.csv")));
    let examples: Vec<Example> = corpus.par_iter().flat_map(|bug| examples(bug, &labels, Path::new(clones))).collect();
    println!("{} of {} patches apply", examples.len(), labels.len());
    let mut held_out = Vec::new();
    for name in BTreeSet::from_iter(examples.iter().map(project)) {
        let (own, others): (Vec<_>, Vec<_>) = examples.iter().partition(|example| project(example) == name);
        let model = Model::fit(&others);
        let scored: Vec<_> = own.into_iter().map(|example| (model.chance(example), example)).collect();
        println!("{name}: {} patches, AUC {:.3}", scored.len(), auc(&scored));
        held_out.extend(scored);
    }
    report(&held_out);
    if let [path] = weights {
        let model = Model::fit(&Vec::from_iter(&examples));
        let lines = [(&"start", &model.start)]
            .into_iter()
            .chain(&model.weights)
            .map(|(sign, weight)| format!("{weight:.3}\t{sign}\n"));
        std::fs::write(path, String::from_iter(lines)).expect("the weights can be written");
    }
}

fn table(path: &str) -> Vec<Row> {
    csv::Reader::from_path(path).and_then(|mut reader| reader.deserialize().collect()).expect("the table can be read")
}

fn project(example: &Example) -> &str {
    example.bug.rsplit_once('/').map_or("", |(project, _)| project)
}

fn run(command: &mut Command) -> Vec<u8> {
    let output = command.output().expect("the program is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn examples(bug: &Row, labels: &[Row], clones: &Path) -> Vec<Example> {
    let labels: Vec<_> = labels.iter().filter(|label| label["bug"] == bug["bug"]).collect();
    if labels.is_empty() {
        return Vec::new();
    }
    let git = |row: &Row, arguments: &[&str]| {
        run(Command::new("git").arg("-C").arg(clones.join(&row["repository"])).args(arguments))
    };
    let folder = tempfile::tempdir().expect("a temporary folder can be made");
    let archive = folder.path().join("source.tar").display().to_string();
    git(bug, &["archive", "-o", &archive, &bug["revision"], &bug["source_roots"]]);
    run(Command::new("tar").arg("xf").arg(&archive).arg("-C").arg(folder.path()));
    let paths = walkdir::WalkDir::new(folder.path()).sort_by_file_name().into_iter().flatten().map(|it| it.into_path());
    let read = |path: &Path| text(&std::fs::read(path).expect("a source can be read")).0.into_owned();
    let files: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|it| it == "java")).map(|it| (read(&it), it)).collect();
    let habits = Habits::of(files.iter().map(|(text, _)| &**text));
    let example = |label: &Row| {
        let patch = text(&git(label, &["show", &format!("HEAD:{}", label["path"])])).0.into_owned();
        let mut changed: BTreeMap<&String, String> = BTreeMap::new();
        for part in diff::parse(&patch) {
            let names = Vec::from_iter(
                part.old_path.into_iter().chain(part.new_path).filter_map(|it| Path::new(it).file_stem()),
            );
            let namesakes = files.iter().filter(|(_, path)| path.file_stem().is_some_and(|name| names.contains(&name)));
            let applied = namesakes
                .chain(&files)
                .find_map(|(old, _)| Some((old, part.apply(changed.get(old).unwrap_or(old)).ok()?)));
            changed.extend([applied?]);
        }
        let signs = BTreeSet::from_iter(changed.iter().flat_map(|(old, new)| signs(old, new, &habits)));
        (!signs.is_empty()).then(|| Example { bug: bug["bug"].clone(), is_correct: label["label"] == "correct", signs })
    };
    labels.into_iter().filter_map(example).collect()
}

impl Model {
    fn fit(examples: &[&Example]) -> Self {
        let names =
            Vec::from_iter(BTreeSet::from_iter(examples.iter().flat_map(|example| example.signs.iter().copied())));
        let places = |example: &&Example| {
            Vec::from_iter(example.signs.iter().flat_map(|sign| names.binary_search(sign)).chain([names.len()]))
        };
        let (rows, mut weights) = (Vec::from_iter(examples.iter().map(places)), vec![0.0; names.len() + 1]);
        // A weight may only point the way that its sign does alone, or it would be a false reason.
        let rate = |sign: Option<&Sign>| {
            let shown = Vec::from_iter(examples.iter().filter(|it| sign.is_none_or(|sign| it.signs.contains(sign))));
            shown.iter().filter(|example| example.is_correct).count() as f64 / shown.len() as f64
        };
        let ways = Vec::from_iter(names.iter().map(|sign| rate(Some(sign)) - rate(None)));
        for _ in 0..STEPS {
            let mut slopes = Vec::from_iter(weights[..names.len()].iter().map(|weight| L2 * weight).chain([0.0]));
            for (row, example) in rows.iter().zip(examples) {
                let miss = sigmoid(row.iter().map(|&place| weights[place]).sum()) - f64::from(example.is_correct);
                row.iter().for_each(|&place| slopes[place] += miss);
            }
            weights.iter_mut().zip(slopes).for_each(|(weight, slope)| *weight -= 2.0 * slope / rows.len() as f64);
            weights.iter_mut().zip(&ways).filter(|(weight, way)| **weight * **way < 0.0).for_each(|it| *it.0 = 0.0);
        }
        Self { start: weights[names.len()], weights: names.into_iter().zip(weights).collect() }
    }

    fn chance(&self, example: &Example) -> f64 {
        sigmoid(self.start + example.signs.iter().filter_map(|sign| self.weights.get(sign)).sum::<f64>())
    }
}

fn sigmoid(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

fn chances(scored: &[(f64, &Example)], is_correct: bool) -> Vec<f64> {
    scored.iter().filter(|(_, example)| example.is_correct == is_correct).map(|&(chance, _)| chance).collect()
}

fn auc(scored: &[(f64, &Example)]) -> f64 {
    let (correct, wrong) = (chances(scored, true), chances(scored, false));
    let wins = correct.iter().flat_map(|a| wrong.iter().map(move |b| f64::from(a > b) + f64::from(a == b) / 2.0));
    wins.sum::<f64>() / (correct.len() * wrong.len()) as f64
}

fn report(scored: &[(f64, &Example)]) {
    println!("all: AUC {:.3}", auc(scored));
    let share = |part: &[(f64, &Example)]| chances(part, true).len() as f64 / part.len() as f64;
    let mixed: Vec<_> =
        scored.chunk_by(|a, b| a.1.bug == b.1.bug).filter(|bug| share(bug) > 0.0 && share(bug) < 1.0).collect();
    // A tie for the first place counts by its share of correct patches.
    let first = |bug: &&[(f64, &Example)]| {
        let best = bug.iter().map(|&(chance, _)| chance).fold(0.0, f64::max);
        share(&Vec::from_iter(bug.iter().copied().filter(|&(chance, _)| chance == best)))
    };
    let (ranked, at_random) = (mixed.iter().map(first).sum::<f64>(), mixed.iter().map(|bug| share(bug)).sum::<f64>());
    println!("a correct patch is first for {ranked:.1} of {} bugs, and at random for {at_random:.1}", mixed.len());
    for limit in [0.02, 0.03, 0.04, 0.05] {
        let below = |is_correct| {
            let all = chances(scored, is_correct);
            100.0 * all.iter().filter(|&&chance| chance < limit).count() as f64 / all.len() as f64
        };
        println!("below {limit}: {:.1}% of correct patches, {:.1}% of the others", below(true), below(false));
    }
    for edges in [0.0, 0.05, 0.15, 0.3, 0.5, 1.0].windows(2) {
        let bin: Vec<_> = scored.iter().copied().filter(|(chance, _)| (edges[0]..edges[1]).contains(chance)).collect();
        let mean = bin.iter().map(|(chance, _)| chance).sum::<f64>() / bin.len() as f64;
        println!("{} patches with a mean chance of {mean:.2}: {:.2} are correct", bin.len(), share(&bin));
    }
}
