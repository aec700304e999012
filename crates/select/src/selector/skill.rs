//! Whether a model's chances say more of a held-out bug than each tool's usual rate does.

use std::collections::BTreeSet;

use eapr_learn::folds::numbered;
use eapr_learn::scores::{self, LabelledChance, Score};
use eapr_tables::Outcomes;
use serde::{Deserialize, Serialize};

use super::evaluation::Predicted;
use super::protocol::Split;

/// Of the usual rates' average precision.
const LEAST_GAIN: f64 = 0.1;

/// `None` is for a protocol that did not run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HeldOutSkill {
    pub on_known_projects: Option<bool>,
    pub on_new_projects: Option<bool>,
    /// Of the training bugs' suspicious classes. A bug in one of them is of a known project.
    pub packages: BTreeSet<String>,
}

impl HeldOutSkill {
    /// For a bug whose suspicious classes these are. A model that was never judged is taken at its word.
    pub fn holds_for(&self, classes: &BTreeSet<String>) -> bool {
        let is_known = self.packages.is_empty()
            || classes.iter().filter_map(|it| package(it)).any(|it| self.packages.contains(it));
        match (self.on_new_projects, self.on_known_projects) {
            (Some(new), known) => new || is_known && known == Some(true),
            (None, known) => known != Some(false),
        }
    }

    pub fn packages_of<'a>(classes: impl Iterator<Item = &'a str>) -> BTreeSet<String> {
        classes.filter_map(package).map(str::to_owned).collect()
    }
}

fn package(class: &str) -> Option<&str> {
    Some(class.rsplit_once('.')?.0)
}

/// Whether `predicted` beats the rates of each fold's training rows: clearly, and in 95% of resamples of the `units`.
pub fn beats_usual_rates(
    predicted: &[Predicted],
    splits: &[Split],
    outcomes: &Outcomes,
    units: &[String],
    seed: u64,
) -> bool {
    let (unit_of, count) = numbered(units);
    let (mut own, mut usual) = (Vec::new(), Vec::new());
    for (place, tool) in outcomes.tools.iter().enumerate() {
        for split in splits {
            let trained = || split.train.iter().filter_map(|&bug| tool.attempts[bug].as_ref());
            let rate = trained().filter(|attempt| attempt.good).count() as f64 / trained().count().max(1) as f64;
            for &bug in &split.test {
                let prediction = predicted[predicted.partition_point(|row| row.bug < bug)].tools[place];
                let Some((prediction, attempt)) = prediction.zip(tool.attempts[bug].as_ref()) else { continue };
                let labelled =
                    |chance| LabelledChance { chance, says_good: false, good: attempt.good, group: unit_of[bug] };
                own.push(labelled(prediction.chance));
                usual.push(labelled(rate));
            }
        }
    }
    [&mut own, &mut usual].into_iter().for_each(|labelled| scores::sort_by_falling_chance(labelled));
    let gain = |draws: &[f64]| {
        Some(Score::of(&own, draws).average_precision? / Score::of(&usual, draws).average_precision? - 1.0)
    };
    let resampled = scores::resamples(count, seed).into_iter().map(|draws| gain(&draws));
    gain(&vec![1.0; count]) > Some(LEAST_GAIN) && scores::interval(resampled).is_some_and(|(low, _)| low > 0.0)
}
