//! Which features draw the map: a fixed list, or the best of several genetic searches.

mod fitness;
mod genetic;
mod params;
mod screen;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use eapr_base::{Error, Hash, Result, did_you_mean};
use eapr_learn::folds::{FEWEST_PROJECTS, numbered};
use eapr_tables::{FeatureTable, Outcomes};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use self::fitness::Evaluator;
use self::genetic::BestSubsets;
pub use self::params::{Fitness, SelectionMethod, SelectionParams};
pub use self::screen::DropReason;
use self::screen::{Dropped, UsableFeatures, screen};
use super::projection::Scale;
use super::{ProjectionParams, verdicts};

/// The searches' winners are compared on this many fresh splits, since each was tuned to its own.
const FINAL_SPLITS: usize = 3;
/// A search that read a sample of the bugs compares this many of its best sets on them all.
const FINALISTS: usize = 16;

/// The chosen features, and how they came to be chosen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    pub features: Vec<String>,
    pub method: SelectionMethod,
    pub measure: Fitness,
    /// On fresh splits, but of the bugs that the search saw, so it is optimistic. `None` without a search.
    pub fitness: Option<f64>,
    /// How many searches chose each feature, most often first.
    pub stability: Vec<ChosenFeature>,
    pub searches: Vec<SearchResult>,
    /// How many features the searches could choose from.
    pub candidates: usize,
    pub dropped: Vec<Dropped>,
    /// Why this is not what the pipeline asked for, if it is not.
    pub note: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChosenFeature {
    pub feature: String,
    pub searches: usize,
}

/// One seed's result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SearchResult {
    pub features: Vec<String>,
    /// On the split that it searched.
    pub fitness: f64,
    pub generations: usize,
    pub evaluations: usize,
}

/// The whole selection, on one thread. Every tool's attempts, and the `projects` if there are any, have the table's order of bugs.
pub fn select(
    table: &FeatureTable,
    outcomes: &Outcomes,
    projects: &[String],
    params: &SelectionParams,
    projection: &ProjectionParams,
    seed: u64,
) -> Result<Selection> {
    if params.method == SelectionMethod::Fixed {
        return fixed(&table.features, &params.features);
    }
    let problem = SelectionProblem::new(table, outcomes, projects, params, projection);
    let searches = (0..params.seeds).filter_map(|number| problem.search(seed, number)).collect();
    Ok(problem.conclude(seed, searches))
}

/// The `wanted` features, which must all be `known`.
pub fn fixed(known: &[String], wanted: &[String]) -> Result<Selection> {
    if let Some(unknown) = wanted.iter().find(|name| !known.contains(name)) {
        let help = did_you_mean(unknown, known.iter().map(String::as_str)).unwrap_or(
            "`eapr run --until aggregation` writes features.csv, whose header lists the features".to_owned(),
        );
        return Err(Error::new(format!("`selection.features` names `{unknown}`, which the study lacks")).help(help));
    }
    Ok(Selection { features: wanted.to_vec(), method: SelectionMethod::Fixed, ..Selection::default() })
}

/// What all of a study's searches share.
#[derive(Serialize)]
pub struct SelectionProblem {
    params: SelectionParams,
    candidates: UsableFeatures,
    /// A column for each tool that has both successes and failures, since only those can be told apart.
    verdicts: Vec<Vec<Option<bool>>>,
    /// Each bug's project, if projects are held out.
    projects: Option<Vec<usize>>,
}

impl SelectionProblem {
    /// Features are clipped and transformed as `projection` will do, so that the search judges the map that is drawn.
    pub fn new(
        table: &FeatureTable,
        outcomes: &Outcomes,
        projects: &[String],
        params: &SelectionParams,
        projection: &ProjectionParams,
    ) -> Self {
        let mut candidates = screen(table, params);
        for column in candidates.columns.iter_mut().filter(|_| projection.clip || projection.box_cox) {
            if let Some(scale) = Scale::fit(column, projection) {
                column.iter_mut().filter(|value| value.is_finite()).for_each(|value| *value = scale.apply(*value));
            }
        }
        let verdicts = (outcomes.tools.iter().map(verdicts))
            .map(|all| candidates.bugs.iter().map(|&bug| all[bug]).collect::<Vec<_>>())
            .filter(|tool| tool.contains(&Some(true)) && tool.contains(&Some(false)))
            .collect();
        let (projects, count) = numbered(&Vec::from_iter(candidates.bugs.iter().map(|&bug| projects.get(bug))));
        let projects = (params.by_project && count >= FEWEST_PROJECTS).then_some(projects);
        Self { params: params.clone(), candidates, verdicts, projects }
    }

    /// One of the study's searches, or `None` when there is nothing to search for.
    pub fn search(&self, seed: u64, number: usize) -> Option<SearchResult> {
        let UsableFeatures { names, columns, .. } = &self.candidates;
        if names.is_empty() || self.verdicts.is_empty() {
            return None;
        }
        let mut rng = stream("search", seed, number);
        let bugs = self.sample(&mut stream("sample", seed, number));
        let columns = Vec::from_iter(columns.iter().map(|column| pick(column, &bugs)));
        let verdicts = Vec::from_iter(self.verdicts.iter().map(|tool| pick(tool, &bugs)));
        let projects = self.projects.as_ref().map(|projects| pick(projects, &bugs));
        let mut evaluator = Evaluator::new(&columns, &verdicts, projects.as_deref(), &self.params, &mut rng);
        let BestSubsets { mut ranked, generations, evaluations } =
            genetic::evolve(names.len(), &self.params, &mut rng, |subset| evaluator.score(subset));
        let mut winner = 0;
        if bugs.len() < self.candidates.bugs.len() {
            ranked.truncate(FINALISTS);
            let finalists = Vec::from_iter(ranked.iter().map(|(subset, _)| subset.clone()));
            (winner, _) = self.best_on_fresh_splits(&finalists, &format!("finalists {number}"), seed)?;
        }
        let (subset, fitness) = ranked.swap_remove(winner);
        Some(SearchResult {
            features: subset.iter().map(|&it| names[it].clone()).collect(),
            fitness,
            generations,
            evaluations,
        })
    }

    /// The bugs that one search reads. Balanced accuracy gives the failures half of the weight however many they are,
    /// so those of the unsolved bugs need only be sampled.
    fn sample(&self, rng: &mut ChaCha8Rng) -> Vec<usize> {
        let is_solved = |&bug: &usize| self.verdicts.iter().any(|tool| tool[bug] == Some(true));
        let (mut bugs, mut unsolved): (Vec<usize>, Vec<usize>) = (0..self.candidates.bugs.len()).partition(is_solved);
        unsolved.shuffle(rng);
        let most = if self.params.fitness == Fitness::BalancedAccuracy { self.params.max_unsolved } else { usize::MAX };
        // A tool that tried few bugs keeps a failure.
        let failures = self.verdicts.iter().filter_map(|tool| unsolved.iter().find(|&&bug| tool[bug].is_some()));
        bugs.extend(unsolved.iter().take(most).chain(failures));
        bugs.sort_unstable();
        bugs.dedup();
        bugs
    }

    /// Takes the best of the `searches`.
    pub fn conclude(&self, seed: u64, searches: Vec<SearchResult>) -> Selection {
        let UsableFeatures { names, dropped, .. } = &self.candidates;
        let subset =
            |search: &SearchResult| (0..names.len()).filter(|&it| search.features.contains(&names[it])).collect();
        let best = self.best_on_fresh_splits(&Vec::from_iter(searches.iter().map(subset)), "final", seed);
        let best = best.map(|(place, fitness)| (&searches[place], fitness));
        let times = |name: &String| searches.iter().filter(|search| search.features.contains(name)).count();
        let mut stability: Vec<ChosenFeature> =
            names.iter().map(|name| ChosenFeature { feature: name.clone(), searches: times(name) }).collect();
        stability.retain(|chosen| chosen.searches > 0);
        stability.sort_by_key(|chosen| std::cmp::Reverse(chosen.searches));
        let note = best.is_none().then_some(if names.is_empty() {
            "no feature was selected, since none is measured for most bugs and varies between them"
        } else {
            "no search ran, since no tool has both a success and a failure; the map uses every usable feature"
        });
        Selection {
            candidates: names.len(),
            features: best.map_or(names, |(search, _)| &search.features).clone(),
            method: SelectionMethod::Genetic,
            measure: self.params.fitness,
            fitness: best.map(|(_, fitness)| fitness),
            stability,
            searches,
            dropped: dropped.clone(),
            note: note.map(str::to_owned),
        }
    }

    /// The place and the fitness of the best of `subsets`, on all the bugs. All meet the same splits.
    fn best_on_fresh_splits(&self, subsets: &[Vec<usize>], purpose: &str, seed: u64) -> Option<(usize, f64)> {
        let used = Vec::from_iter(BTreeSet::from_iter(subsets.iter().flatten().copied()));
        let columns = Vec::from_iter(used.iter().map(|&feature| self.candidates.columns[feature].clone()));
        let mut scores = vec![0.0; subsets.len()];
        for split in (0..FINAL_SPLITS).filter(|_| !subsets.is_empty()) {
            let (projects, rng) = (self.projects.as_deref(), &mut stream(purpose, seed, split));
            let mut evaluator = Evaluator::new(&columns, &self.verdicts, projects, &self.params, rng);
            for (score, subset) in scores.iter_mut().zip(subsets) {
                *score +=
                    evaluator.score(&Vec::from_iter(subset.iter().map(|it| used.partition_point(|other| other < it))));
            }
        }
        let means = scores.into_iter().map(|sum| sum / FINAL_SPLITS as f64).enumerate();
        means.reduce(|best, next| if next.1 > best.1 { next } else { best })
    }
}

fn pick<T: Copy>(values: &[T], places: &[usize]) -> Vec<T> {
    places.iter().map(|&place| values[place]).collect()
}

fn stream(purpose: &str, seed: u64, number: usize) -> ChaCha8Rng {
    ChaCha8Rng::from_seed(Hash::of(&(purpose, seed, number as u64)).0)
}
