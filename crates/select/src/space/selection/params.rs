//! The pipeline's `[selection]`.

use std::ops::RangeInclusive;

use eapr_base::error::BadParameter;
use eapr_learn::check;
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SelectionParams {
    pub method: SelectionMethod,
    /// The list that the fixed method takes.
    pub features: Vec<String>,
    /// How many independent searches to run.
    pub seeds: usize,
    pub min_features: usize,
    pub max_features: usize,
    pub population: usize,
    pub generations: usize,
    /// A search ends after this many generations without gain.
    pub patience: usize,
    pub fitness: Fitness,
    pub neighbours: usize,
    pub folds: usize,
    /// A feature missing for more than this share of the measured bugs is dropped first.
    pub max_missing: f64,
    /// So is a feature whose |r| with an earlier one is above this.
    pub max_correlation: f64,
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

impl Default for SelectionParams {
    fn default() -> Self {
        Self {
            method: SelectionMethod::default(),
            features: Vec::new(),
            seeds: 10,
            min_features: 4,
            max_features: 10,
            population: 40,
            generations: 50,
            patience: 10,
            fitness: Fitness::default(),
            neighbours: 5,
            folds: 5,
            max_missing: 0.2,
            max_correlation: 0.95,
        }
    }
}

impl SelectionParams {
    pub fn check(&self) -> Result<(), BadParameter> {
        check_count("seeds", self.seeds, 1..=1_000)?;
        check_count("min_features", self.min_features, 2..=1_000)?;
        check_count("max_features", self.max_features, 2..=1_000)?;
        check_count("population", self.population, 4..=10_000)?;
        check_count("generations", self.generations, 1..=10_000)?;
        check_count("patience", self.patience, 1..=10_000)?;
        check_count("neighbours", self.neighbours, 1..=1_000)?;
        check_count("folds", self.folds, 2..=20)?;
        check::share("max_missing", self.max_missing)?;
        check::share("max_correlation", self.max_correlation)?;
        if self.min_features > self.max_features {
            let (least, most) = (self.min_features, self.max_features);
            let message = format!("`max_features` is {most}, below `min_features`, which is {least}");
            return Err(BadParameter::new("max_features", message, "raise `max_features` or lower `min_features`"));
        }
        self.check_list()
    }

    fn check_list(&self) -> Result<(), BadParameter> {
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

fn check_count(key: &str, value: usize, allowed: RangeInclusive<usize>) -> Result<(), BadParameter> {
    if allowed.contains(&value) {
        return Ok(());
    }
    let help = format!("give a whole number from {} to {}", allowed.start(), allowed.end());
    Err(BadParameter::new(key, format!("`{key}` cannot be {value}"), help))
}
