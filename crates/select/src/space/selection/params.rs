//! The pipeline's `[selection]`.

use eapr_base::{BadParameter, parameters};
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

const USUAL_SAMPLE: usize = 300;

/// Left out of the lock, so that no earlier study goes stale.
fn is_usual_sample(sample: &usize) -> bool {
    *sample == USUAL_SAMPLE
}

parameters! {
    pub struct SelectionParams {
        method: SelectionMethod = SelectionMethod::default(),
        /// The list that the fixed method takes.
        features: Vec<String> = Vec::new(),
        /// How many independent searches to run.
        seeds: usize = 10 => 1..=1_000,
        min_features: usize = 4 => 2..=1_000,
        max_features: usize = 10 => 2..=1_000,
        population: usize = 40 => 4..=10_000,
        generations: usize = 50 => 1..=10_000,
        /// A search ends after this many generations without gain.
        patience: usize = 10 => 1..=10_000,
        fitness: Fitness = Fitness::default(),
        neighbours: usize = 5 => 1..=1_000,
        folds: usize = 5 => 2..=20,
        /// The most bugs that no tool solves that one search reads, under balanced accuracy.
        #[serde(skip_serializing_if = "is_usual_sample")]
        max_unsolved: usize = USUAL_SAMPLE => 1..=usize::MAX,
        /// Holds out whole projects, if the study has enough of them.
        by_project: bool = true,
        /// A feature missing for more than this share of the measured bugs is dropped first.
        max_missing: f64 = 0.2 => 0.0..=1.0,
        /// So is a feature whose |r| with an earlier one is above this.
        max_correlation: f64 = 0.95 => 0.0..=1.0,
    } also Self::check_features
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SelectionMethod {
    #[default]
    Genetic,
    Fixed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
pub enum Fitness {
    #[default]
    #[strum(serialize = "balanced accuracy")]
    BalancedAccuracy,
    #[strum(serialize = "accuracy")]
    Accuracy,
}

impl Fitness {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl SelectionParams {
    fn check_features(&self) -> Result<(), BadParameter> {
        if self.min_features > self.max_features {
            let (least, most) = (self.min_features, self.max_features);
            let message = format!("`max_features` is {most}, below `min_features`, which is {least}");
            return Err(BadParameter::new("max_features", message, "raise `max_features` or lower `min_features`"));
        }

        if self.method == SelectionMethod::Fixed && self.features.is_empty() {
            let help = r#"list them, as in `features = ["MOA", "CAM", "AMC"]`"#;
            return Err(BadParameter::new("method", "a fixed selection names no features", help));
        }
        let mut numbered = self.features.iter().enumerate();
        match numbered.find(|(place, name)| self.features[..*place].contains(name)) {
            Some((_, name)) => Err(BadParameter::new("features", format!("`{name}` is listed twice"), "remove one")),
            None => Ok(()),
        }
    }
}
