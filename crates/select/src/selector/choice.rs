//! A fold's own choice of features and of a learner, by how they do on projects that it holds out of its training rows.

use eapr_learn::learners::LearnerName;
use eapr_learn::{FitMethod, folds, scores};
use eapr_tables::{FeatureTable, Outcomes};

use super::fold::Fold;
use super::params::TrainingParams;
use super::protocol::Split;

const INNER_FOLDS: usize = 5;
/// Of the average precision. Less is within chance.
const LEAST_GAIN: f64 = 0.05;

/// The average precision of all tools' chances together.
struct InnerScore {
    pooled: f64,
    /// `None` for a split with no good attempt.
    by_split: Vec<Option<f64>>,
}

impl InnerScore {
    /// With few projects, features that only name the project often guess one's rate by luck. That raises the pooled
    /// score, and not that of each split.
    fn beats(&self, best: &Self) -> bool {
        let gains_everywhere = self.by_split.iter().zip(&best.by_split).all(|(own, best)| own >= best);
        gains_everywhere && self.pooled > best.pooled * (1.0 + LEAST_GAIN)
    }
}

pub struct Choice<'a> {
    pub table: &'a FeatureTable,
    pub outcomes: &'a Outcomes,
    /// Each bug's project, or else a name of its own.
    pub units: &'a [String],
    /// Each column's.
    pub families: &'a [String],
    pub params: &'a TrainingParams,
    pub seed: u64,
}

impl Choice<'_> {
    /// The first learner takes the best family, and then others while they help. Then the other learners get their turn.
    pub fn make(&self, fold: &Fold) -> Fold {
        let (inner, first) = (self.inner_splits(fold), self.params.learners[0]);
        let columns = |families: &[&String]| {
            Vec::from_iter(fold.columns.iter().copied().filter(|&column| families.contains(&&self.families[column])))
        };
        let mut left: Vec<&String> = fold.columns.iter().map(|&column| &self.families[column]).collect();
        left.sort();
        left.dedup();
        let (mut taken, mut best) = (Vec::new(), None::<InnerScore>);
        let is_better = |score: &InnerScore, best: &Option<_>| best.as_ref().is_none_or(|best| score.beats(best));
        loop {
            let with =
                |place: usize| (place, self.score(&inner, &columns(&[&taken[..], &[left[place]]].concat()), first));
            let helpful = (0..left.len()).map(with).filter(|next| is_better(&next.1, &best));
            let next = helpful.reduce(|best, next| if next.1.pooled > best.1.pooled { next } else { best });
            let Some((place, score)) = next else { break };
            taken.push(left.remove(place));
            best = Some(score);
        }
        let mut chosen = fold.clone();
        (chosen.columns, chosen.learner) = (columns(&taken), Some(first));
        for &learner in &self.params.learners[1..] {
            let score = self.score(&inner, &chosen.columns, learner);
            if is_better(&score, &best) {
                (chosen.learner, best) = (Some(learner), Some(score));
            }
        }
        chosen
    }

    fn inner_splits(&self, fold: &Fold) -> Vec<Split> {
        let (rows, units) = (&fold.split.train, Vec::from_iter(fold.split.train.iter().map(|&row| &self.units[row])));
        let by_project = folds::numbered(&units).1 >= folds::FEWEST_PROJECTS;
        let fold_of = if by_project { folds::packed(&units, INNER_FOLDS) } else { folds::packed(rows, INNER_FOLDS) };
        let part = |fold: usize, is_test: bool| {
            rows.iter().zip(&fold_of).filter(|(_, own)| (**own == fold) == is_test).map(|(&row, _)| row).collect()
        };
        let splits = (0..INNER_FOLDS).map(|fold| Split { fold, train: part(fold, false), test: part(fold, true) });
        splits.filter(|split| !split.train.is_empty() && !split.test.is_empty()).collect()
    }

    /// With no weights on the classes, the tools' chances are on one scale.
    fn score(&self, splits: &[Split], columns: &[usize], learner: LearnerName) -> InnerScore {
        let method = FitMethod { class_weights: false, tune: false, calibrate: false, ..self.params.method(learner) };
        let (mut judged, mut by_split) = (Vec::new(), Vec::new());
        for split in splits {
            let start = judged.len();
            let fold = Fold::new(format!("choice {}", split.fold), split.clone(), columns.to_vec(), None);
            let rows = fold.encode(self.table);
            for tool in &self.outcomes.tools {
                let Some(classifier) = fold.classifier(&rows.train, tool, &method, self.seed) else { continue };
                let tried =
                    split.test.iter().enumerate().filter_map(|(row, &bug)| Some((row, tool.attempts[bug].as_ref()?)));
                judged.extend(tried.map(|(row, attempt)| (classifier.chance(rows.test.row(row)), attempt.good)));
            }
            by_split.push(scores::average_precision(&judged[start..]));
        }
        InnerScore { pooled: scores::average_precision(&judged).unwrap_or(0.0), by_split }
    }
}
