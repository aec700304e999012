//! The formulas that turn a spectrum into scores.

use serde::{Deserialize, Serialize};

/// How to score a line by the failing and passing tests that ran it.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
    strum::EnumString,
    strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[serde(rename_all = "kebab-case")]
pub enum Formula {
    #[default]
    Ochiai,
    Tarantula,
    Dstar,
    Op2,
    Jaccard,
}

impl Formula {
    /// The score of a line that `ef` of the `failed` tests and `ep` of the `passed` tests ran.
    pub fn score(self, ef: u32, ep: u32, failed: u32, passed: u32) -> f64 {
        let [ef, ep, failed, passed] = [ef, ep, failed, passed].map(f64::from);
        let ratio = |top: f64, bottom: f64| if bottom == 0.0 { 0.0 } else { top / bottom };
        match self {
            Self::Ochiai => ratio(ef, libm::sqrt(failed * (ef + ep))),
            Self::Tarantula => ratio(ratio(ef, failed), ratio(ef, failed) + ratio(ep, passed)),
            // Every failing test and no other ran the line: it goes above any finite quotient.
            Self::Dstar if ef > 0.0 && ep + failed == ef => failed * failed + 1.0,
            Self::Dstar => ratio(ef * ef, ep + failed - ef),
            Self::Op2 => ef - ep / (passed + 1.0),
            Self::Jaccard => ratio(ef, failed + ep),
        }
    }

    /// The name that the pipeline file and `--formula` use.
    pub fn name(self) -> &'static str {
        self.into()
    }
}
