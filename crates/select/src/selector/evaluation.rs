//! Out-of-fold predictions, and their scores.

use eapr_learn::folds::numbered;
use eapr_learn::scores;
use eapr_learn::scores::{CalibrationBin, LabelledChance, Score};
use eapr_tables::{Ending, Outcomes};
use serde::{Deserialize, Serialize};

const AVERAGES: [&str; 3] = ["micro", "macro", "weighted"];

/// What one tool's models say of one bug.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    pub chance: f64,
    /// A chance above this predicts success. It was fitted in the fold.
    pub threshold: f64,
    /// In the study's unit of cost; `None` if the tool has no recorded costs.
    pub cost: Option<f64>,
}

/// One bug's predictions, by models that did not see it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Predicted {
    /// Its row in the feature table.
    pub bug: usize,
    pub fold: usize,
    /// One for each tool; `None` where the fold had no attempt of that tool to learn from.
    pub tools: Vec<Option<Prediction>>,
}

/// The scores of one learner under one protocol.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scores {
    /// A row for each tool, then `micro`, `macro` and `weighted`.
    pub rows: Vec<ScoreRow>,
    /// Of all tools' predictions together.
    pub calibration: Vec<CalibrationBin>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScoreRow {
    pub tool: String,
    pub attempts: usize,
    pub good: usize,
    pub score: Score,
    /// 90% bootstrap intervals, by project.
    pub f1_interval: Option<(f64, f64)>,
    pub average_precision_interval: Option<(f64, f64)>,
    pub calibration_error: Option<f64>,
    /// The same predictions, with the attempts that ended in an error left out.
    pub without_errors: Score,
}

impl Scores {
    /// Scores the predictions of attempts that were made. `projects` has an entry for each row.
    pub fn new(predicted: &[Predicted], outcomes: &Outcomes, projects: &[String], seed: u64) -> Self {
        let (project_of, project_count) = numbered(projects);
        let rank = |keep: fn(Ending) -> bool| {
            let of_tool = |tool: usize| {
                let labelled = |row: &Predicted| {
                    let Prediction { chance, threshold, .. } = row.tools[tool]?;
                    let attempt = outcomes.tools[tool].attempts[row.bug].as_ref().filter(|a| keep(a.ending))?;
                    Some(LabelledChance {
                        chance,
                        says_good: chance > threshold,
                        good: attempt.good,
                        group: project_of[row.bug],
                    })
                };
                predicted.iter().filter_map(labelled).collect()
            };
            RankedPredictions::new((0..outcomes.tools.len()).map(of_tool).collect())
        };
        let (all, no_errors) = (rank(|_| true), rank(|ending| ending != Ending::Error));

        let once = vec![1.0; project_count];
        let (whole, without_errors) = (all.scores(&once), no_errors.scores(&once));
        let resampled: Vec<Vec<Score>> =
            scores::resamples(project_count, seed).iter().map(|draws| all.scores(draws)).collect();
        let apart = |name: &str| if AVERAGES.contains(&name) { format!("{name} (tool)") } else { name.to_owned() };
        let names = outcomes.tools.iter().map(|tool| apart(&tool.tool)).chain(AVERAGES.map(String::from));
        let row = |(place, name): (usize, String)| {
            let labelled = all.tools.get(place).unwrap_or(&all.pooled);
            let is_mean = place > all.tools.len();
            ScoreRow {
                tool: name,
                attempts: labelled.len(),
                good: labelled.iter().filter(|one| one.good).count(),
                score: whole[place],
                f1_interval: scores::interval(resampled.iter().map(|scores| scores[place].f1)),
                average_precision_interval: scores::interval(
                    resampled.iter().map(|scores| scores[place].average_precision),
                ),
                calibration_error: scores::calibration_error(&scores::calibration_table(labelled)).filter(|_| !is_mean),
                without_errors: without_errors[place],
            }
        };
        Self { rows: names.enumerate().map(row).collect(), calibration: scores::calibration_table(&all.pooled) }
    }

    /// The scores of all tools' predictions together.
    pub fn micro(&self) -> &ScoreRow {
        &self.rows[self.rows.len() - 3]
    }
}

/// Each tool's labelled predictions, and all of them together, sorted by falling chance.
struct RankedPredictions {
    tools: Vec<Vec<LabelledChance>>,
    pooled: Vec<LabelledChance>,
}

impl RankedPredictions {
    fn new(mut tools: Vec<Vec<LabelledChance>>) -> Self {
        let mut pooled = tools.concat();
        tools.iter_mut().chain([&mut pooled]).for_each(|labelled| scores::sort_by_falling_chance(labelled));
        Self { tools, pooled }
    }

    /// In the order of [`Scores::rows`], with each project counted as often as it was drawn.
    fn scores(&self, draws: &[f64]) -> Vec<Score> {
        let mut scores: Vec<Score> = self.tools.iter().map(|labelled| Score::of(labelled, draws)).collect();
        let mean = |weight: &dyn Fn(&[LabelledChance]) -> f64| {
            Score::mean(
                &scores.iter().zip(&self.tools).map(|(&score, labelled)| (score, weight(labelled))).collect::<Vec<_>>(),
            )
        };
        let evenly = mean(&|labelled| f64::from(!labelled.is_empty()));
        let by_support = mean(&|labelled| labelled.iter().filter(|one| one.good).map(|one| draws[one.group]).sum());
        scores.extend([Score::of(&self.pooled, draws), evenly, by_support]);
        scores
    }
}
