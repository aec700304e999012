//! The pipeline's `[outcomes]` table.

use eapr_base::{BadParameter, parameters};
use serde::{Deserialize, Serialize};

use super::status;
use crate::CostUnit;
use crate::table::{plain_number, quoted};

parameters! {
    pub struct OutcomeParams {
        /// The statuses that count as success, or a threshold on numbers such as `<= 0.2`.
        good: Good = Good::Statuses(vec![status::PATCHED.to_owned()]),
        /// Statuses of the user's own that count as failure.
        bad: Vec<String> = Vec::new(),
        /// Statuses to treat as not tried.
        missing: Vec<String> = Vec::new(),
        /// How several seeds of one attempt combine.
        seeds: Seeds = Seeds::Any,
        /// Which cost to use when the tables have several.
        cost: Option<CostUnit> = None,
        /// The tools that were told where the fault lies.
        given_location: Vec<String> = Vec::new(),
    } also Self::check_statuses
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a list of statuses such as [\"patched\"], or a threshold such as \"<= 0.2\"")]
pub enum Good {
    Statuses(Vec<String>),
    /// A threshold, or one status.
    Text(String),
}

/// How many of an attempt's seeds must be good for the attempt to be.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Seeds {
    Any,
    Majority,
    All,
}

/// Which numbers are good.
#[derive(Clone, Copy)]
pub struct Threshold {
    passes: Comparison,
    bound: f64,
}

type Comparison = fn(&f64, &f64) -> bool;

const COMPARISONS: [(&str, Comparison); 8] = [
    ("<=", f64::le),
    (">=", f64::ge),
    ("==", f64::eq),
    ("≤", f64::le),
    ("≥", f64::ge),
    ("<", f64::lt),
    (">", f64::gt),
    ("=", f64::eq),
];

impl OutcomeParams {
    fn check_statuses(&self) -> Result<(), BadParameter> {
        let refuse = |message: String| {
            let help = "give a list of statuses such as [\"patched\"], or one threshold such as \"<= 0.2\"";
            Err(BadParameter::new("good", message, help))
        };
        let good = self.good_statuses();
        if good.is_empty() {
            return refuse("no outcome would be good".to_owned());
        }
        for word in good {
            let is_comparison = COMPARISONS.iter().any(|(sign, _)| word.trim().starts_with(sign));
            if is_comparison || plain_number(word).is_some_and(|number| number != 1.0) {
                return refuse(format!("{} is neither a status nor a threshold", quoted(word)));
            }
            for (key, others) in [("bad", &self.bad), ("missing", &self.missing)] {
                if others.iter().any(|other| status::normalise(other) == status::normalise(word)) {
                    let message = format!("{} is both good and {key}", quoted(word));
                    return Err(BadParameter::new(key, message, "list each status under one key only"));
                }
            }
        }
        Ok(())
    }

    pub(super) fn threshold(&self) -> Option<Threshold> {
        let [text] = self.good.words() else { return None };
        COMPARISONS.iter().find_map(|&(sign, passes)| {
            Some(Threshold { passes, bound: plain_number(text.trim().strip_prefix(sign)?)? })
        })
    }

    /// Under a threshold, the tables that hold words keep their usual meaning.
    pub(super) fn good_statuses(&self) -> Vec<&str> {
        match self.threshold() {
            Some(_) => vec![status::PATCHED],
            None => self.good.words().iter().map(String::as_str).collect(),
        }
    }
}

impl Good {
    fn words(&self) -> &[String] {
        match self {
            Self::Statuses(words) => words,
            Self::Text(text) => std::slice::from_ref(text),
        }
    }
}

impl Threshold {
    pub fn passes(self, value: f64) -> bool {
        (self.passes)(&value, &self.bound)
    }
}

impl Seeds {
    pub(super) fn is_met(self, good: usize, seeds: usize) -> bool {
        match self {
            Self::Any => good > 0,
            Self::Majority => 2 * good > seeds,
            Self::All => good == seeds,
        }
    }
}
