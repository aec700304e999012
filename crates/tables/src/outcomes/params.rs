//! The pipeline's `[outcomes]` table.

use eapr_base::{BadParameter, parameters};
use serde::{Deserialize, Serialize};

use super::status;
use crate::CostUnit;
use crate::table::{plain_number, quoted};

parameters! {
    pub struct OutcomeParams {
        /// The statuses that count as success, or a threshold on numbers such as `<= 0.2` or `within 5% of the lowest`.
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

/// Which numbers are good, beside the best that any tool has on the bug.
#[derive(Clone, Copy)]
pub struct Margin {
    share: f64,
    /// 1 if the lowest is best, and -1 if the highest is.
    sign: f64,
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
            if word.trim().to_lowercase().starts_with("within") {
                let help = "say whether the lowest or the highest value is best, as in \"within 5% of the lowest\"";
                return Err(BadParameter::new("good", format!("{} cannot be read", quoted(word)), help));
            }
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
        if self.margin().is_some() {
            // Any number may be good, until all the tools' are known.
            return Some(Threshold { passes: |value, _| value.is_finite(), bound: 0.0 });
        }
        COMPARISONS.iter().find_map(|&(sign, passes)| {
            Some(Threshold { passes, bound: plain_number(text.trim().strip_prefix(sign)?)? })
        })
    }

    /// As the study writes it, if it has one.
    pub fn threshold_text(&self) -> Option<&str> {
        self.threshold().map(|_| self.good.words()[0].trim())
    }

    /// From `within 5% of the lowest`, or `highest`.
    pub(super) fn margin(&self) -> Option<Margin> {
        let [text] = self.good.words() else { return None };
        let text = text.trim().to_lowercase();
        let (percent, rest) = text.strip_prefix("within")?.split_once('%')?;
        let sign = match Vec::from_iter(rest.split_whitespace())[..] {
            ["of", "lowest"] | ["of", "the", "lowest"] => 1.0,
            ["of", "highest"] | ["of", "the", "highest"] => -1.0,
            _ => return None,
        };
        Some(Margin {
            share: plain_number(percent.trim()).filter(|percent| (0.0..f64::INFINITY).contains(percent))? / 100.0,
            sign,
        })
    }

    /// Under a threshold, the tables that hold words keep their usual meaning.
    pub fn good_statuses(&self) -> Vec<&str> {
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

impl Margin {
    pub fn best(self, values: impl Iterator<Item = f64>) -> Option<f64> {
        values.min_by(|a, b| (self.sign * a).total_cmp(&(self.sign * b)))
    }

    pub fn passes(self, value: f64, best: f64) -> bool {
        // So that 1.05 is within 5% of 1, as it is on paper.
        self.sign * (value - best) <= (self.share + 4.0 * f64::EPSILON) * best.abs()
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
