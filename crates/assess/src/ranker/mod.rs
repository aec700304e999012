//! The chance that a plausible patch is right, as a logistic model: of [`signs`] in its syntax and its naturalness, and
//! of its [`behaviour`] where that was seen. `benches/ranker` fits and scores it.

mod behaviour;
mod habits;
mod shape;
mod signs;

use std::collections::BTreeSet;

pub use behaviour::{WAS_RUN, behaviour};
use eapr_jvm::{Patch, Project};
pub use habits::Habits;
use serde::{Deserialize, Serialize};
pub use signs::{Sign, signs};

use super::distance::rounded;
use super::rule::ComparedTest;

/// A weight and a sign on each line. The first is the log odds of a patch that shows no sign.
const WEIGHTS: &str = include_str!("weights.tsv");
/// A sign that moves the log odds less is not worth a reader's time.
const LEAST_REASON: f64 = 0.25;
const MOST_REASONS: usize = 3;
/// With projects held out, at most one correct patch in twenty has less.
const LOW_CHANCE: f64 = 0.03;

pub struct Ranker<'a> {
    project: &'a Project,
    habits: Habits,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chance {
    pub value: f64,
    /// The signs that speak for the patch and against it, strongest first.
    pub in_favour: Vec<String>,
    pub against: Vec<String>,
}

impl<'a> Ranker<'a> {
    pub fn of_project(project: &'a Project) -> Self {
        Self { project, habits: Habits::of(project.files.iter().filter(|file| !file.is_test).map(|file| &*file.text)) }
    }

    /// `None` for a patch that changes no Java code.
    pub fn judge(&self, patch: &Patch) -> Option<Chance> {
        self.signs(patch).map(|shown| Chance::of(&shown))
    }

    pub(crate) fn judge_with_runs(&self, patch: &Patch, tests: &[ComparedTest]) -> Option<Chance> {
        self.signs(patch).map(|shown| Chance::of(&(&shown | &behaviour(tests))))
    }

    fn signs(&self, patch: &Patch) -> Option<BTreeSet<Sign>> {
        let mut shown = BTreeSet::new();
        for changed in patch.files.iter().filter(|file| file.path.ends_with(".java")) {
            let old = self.project.files.iter().find(|file| file.path == changed.path).map_or("", |file| &file.text);
            shown.extend(signs(old, &changed.text, &self.habits));
        }
        (!shown.is_empty()).then_some(shown)
    }
}

impl Chance {
    fn of(shown: &BTreeSet<Sign>) -> Self {
        let mut weights = WEIGHTS.lines().filter_map(|line| {
            let (weight, sign) = line.split_once('\t')?;
            Some((weight.parse::<f64>().ok()?, sign))
        });
        let start = weights.next().map_or(0.0, |(weight, _)| weight);
        let mut met: Vec<_> = weights.filter(|(_, sign)| shown.contains(sign)).collect();
        met.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
        let reasons = |side: f64| {
            let strong = met.iter().filter(|(weight, sign)| side * weight >= LEAST_REASON && *sign != WAS_RUN);
            strong.take(MOST_REASONS).map(|(_, sign)| sign.to_string()).collect()
        };
        let log_odds = start + met.iter().map(|(weight, _)| weight).sum::<f64>();
        Self { value: rounded(1.0 / (1.0 + (-log_odds).exp())), in_favour: reasons(1.0), against: reasons(-1.0) }
    }

    pub fn is_low(&self) -> bool {
        self.value < LOW_CHANCE
    }

    pub fn odds(&self) -> f64 {
        self.value / (1.0 - self.value)
    }
}

impl std::fmt::Display for Chance {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "about {:.0}% of patches like it are right", (100.0 * self.value).clamp(1.0, 99.0))?;
        for (side, signs) in [("for", &self.in_favour), ("against", &self.against)] {
            if !signs.is_empty() {
                write!(f, "; {side}: it {}", signs.join(", "))?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OLD: &str =
        "class A { int n; int f(String s, int a) { if (a < 0) { n = Math.abs(a); } return s.length(); } }";

    fn shown(from: &str, to: &str) -> BTreeSet<Sign> {
        signs(OLD, &OLD.replace(from, to), &Habits::of([OLD]))
    }

    #[test]
    fn how_a_tool_prints_code_is_no_sign() {
        let plain = shown("a < 0) { n = Math.abs(a); }", "a <= 0) { n = Math.abs(a); }");
        assert!(plain.contains("moves a boundary by one"));
        assert_eq!(
            shown("a < 0) { n = Math.abs(a); }", "((a) <= 0)) // by a tool\n this.n = java.lang.Math.abs(a);"),
            plain
        );
    }

    #[test]
    fn a_guard_that_protects_a_use_is_likelier_right_than_a_condition_made_constant() {
        let guard = Chance::of(&shown("return s.", "if (s == null) { throw new Error(); } return s."));
        let constant = Chance::of(&shown("a < 0", "false"));
        assert!(guard.value > 3.0 * constant.value, "{guard} and {constant}");
        assert!(guard.in_favour.contains(&"adds a throw".to_owned()), "{guard}");
        assert!(constant.against.contains(&"makes a condition constant".to_owned()), "{constant}");
    }

    #[test]
    fn every_weight_belongs_to_a_sign() {
        for (_, sign) in WEIGHTS.lines().skip(1).map(|line| line.split_once('\t').unwrap()) {
            assert!(
                concat!(include_str!("signs.rs"), include_str!("behaviour.rs")).contains(&format!("\"{sign}\"")),
                "{sign}"
            );
        }
    }
}
