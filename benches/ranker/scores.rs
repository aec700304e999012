//! How well scores tell correct patches from the others.

use super::examples::Example;

/// Patches with their scores. Those of one bug come together.
type Scored<'a> = [(f64, &'a Example)];

pub fn auc(scored: &Scored) -> f64 {
    let (correct, wrong) = (scores(scored, true), scores(scored, false));
    let wins = correct.iter().flat_map(|a| wrong.iter().map(move |b| f64::from(a > b) + f64::from(a == b) / 2.0));
    wins.sum::<f64>() / (correct.len() * wrong.len()) as f64
}

pub fn report(title: &str, scored: &Scored) {
    of_order(title, scored);
    for limit in [0.02, 0.025, 0.03, 0.04, 0.05, 0.06, 0.08] {
        println!("  below {limit}: {}", doubted(scored, |&(chance, _)| chance < limit));
    }
}

pub fn of_patch_sim(examples: &[&Example]) {
    let paths = |example: &Example| example.runs.as_ref().map(|runs| runs.paths);
    // With no passing test, the authors keep a patch.
    let scored =
        Vec::from_iter(examples.iter().map(|&it| (paths(it).and_then(|paths| paths.score()).unwrap_or(0.0), it)));
    of_order("the same, by PATCH-SIM", &scored);
    println!("  its rule: {}", doubted(&scored, |(_, it)| paths(it).is_some_and(|paths| paths.finding.is_a_doubt())));
}

pub fn calibration(scored: &Scored) {
    for edges in [0.0, 0.05, 0.15, 0.3, 0.5, 1.0].windows(2) {
        let bin: Vec<_> = scored.iter().copied().filter(|(chance, _)| (edges[0]..edges[1]).contains(chance)).collect();
        let mean = bin.iter().map(|(chance, _)| chance).sum::<f64>() / bin.len() as f64;
        println!("  {} patches with a mean chance of {mean:.2}: {:.2} are correct", bin.len(), correct_share(&bin));
    }
}

fn of_order(title: &str, scored: &Scored) {
    let bugs = Vec::from_iter(scored.chunk_by(|a, b| a.1.bug == b.1.bug));
    let mixed = Vec::from_iter(bugs.iter().copied().filter(|bug| correct_share(bug) > 0.0 && correct_share(bug) < 1.0));
    // A tie for the first place counts by its share of correct patches.
    let first = |bug: &&Scored| {
        let best = bug.iter().map(|&(score, _)| score).fold(f64::MIN, f64::max);
        correct_share(&Vec::from_iter(bug.iter().copied().filter(|&(score, _)| score == best)))
    };
    let (ranked, at_random): (f64, f64) =
        (mixed.iter().map(first).sum(), mixed.iter().map(|bug| correct_share(bug)).sum());
    let correct = scores(scored, true).len();
    println!("{title}: {} patches of {} bugs, {correct} correct; AUC {:.3}", scored.len(), bugs.len(), auc(scored));
    println!("  a correct patch is first for {ranked:.1} of {} bugs, and at random for {at_random:.1}", mixed.len());
}

fn doubted(scored: &Scored, doubts: impl Fn(&(f64, &Example)) -> bool) -> String {
    let doubted = Vec::from_iter(scored.iter().copied().filter(doubts));
    let percent =
        |is_correct| 100.0 * scores(&doubted, is_correct).len() as f64 / scores(scored, is_correct).len() as f64;
    format!("{:.1}% of correct patches, {:.1}% of the others", percent(true), percent(false))
}

fn scores(scored: &Scored, is_correct: bool) -> Vec<f64> {
    scored.iter().filter(|(_, example)| example.is_correct == is_correct).map(|&(score, _)| score).collect()
}

fn correct_share(scored: &Scored) -> f64 {
    scores(scored, true).len() as f64 / scored.len() as f64
}
