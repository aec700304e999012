//! The pipeline's `[report]`: what the figures and tables show, and how wide they may be. It changes no result.

use std::collections::BTreeMap;

use eapr_base::{BadParameter, near_or_all, parameters};
use eapr_tables::Outcomes;
use serde::{Deserialize, Serialize};

/// The text and the column of LaTeX's own two-column page, which are narrower than IEEE's and ACM's.
const NAMED_WIDTHS: [(&str, f64); 2] = [("page", 467.0), ("column", 228.0)];
const UNITS: [(&str, f64); 4] = [("pt", 72.0 / 72.27), ("mm", 72.0 / 25.4), ("cm", 72.0 / 2.54), ("in", 72.0)];
const WIDTHS: std::ops::RangeInclusive<f64> = 198.0..=1440.0;

parameters! {
    pub struct ReportParams {
        width: PaperWidth = PaperWidth(NAMED_WIDTHS[0].0.to_owned()),
        /// All, if it is empty.
        tools: Vec<String> = Vec::new(),
        /// The one tool to compare with the others, in place of every pair.
        compare: Option<String> = None,
        /// The columns of a table's LaTeX file, by the table's name.
        columns: BTreeMap<String, Vec<String>> = BTreeMap::new(),
        /// The sizes of the subsets that are tried.
        subsets: Vec<usize> = vec![50, 100, 200],
    }
}

/// `page`, `column`, or a length such as `8.5cm`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct PaperWidth(String);

impl ReportParams {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }

    pub(crate) fn check_tools(&self, outcomes: &Outcomes) -> Result<(), BadParameter> {
        let names = Vec::from_iter(outcomes.tools.iter().map(|tool| tool.tool.as_str()));
        let mut keys =
            self.tools.iter().map(|name| ("tools", name)).chain(self.compare.iter().map(|name| ("compare", name)));
        let Some((key, name)) = keys.find(|(_, name)| !names.contains(&name.as_str())) else { return Ok(()) };
        let message = format!("the study has no outcome of the tool `{name}`");
        Err(BadParameter::new(format!("report.{key}"), message, near_or_all(name, &names)))
    }
}

impl PaperWidth {
    /// In 72nds of an inch.
    pub fn points(&self) -> f64 {
        points(&self.0).expect("it was checked when it was read")
    }
}

impl TryFrom<String> for PaperWidth {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match points(&text) {
            Some(points) if WIDTHS.contains(&points) => Ok(Self(text)),
            _ => Err(format!("`{text}` is not `page`, `column`, or a width from 7cm to 50cm in pt, mm, cm or in")),
        }
    }
}

fn points(text: &str) -> Option<f64> {
    let named = NAMED_WIDTHS.iter().find(|(name, _)| *name == text).map(|(_, points)| *points);
    let in_unit = |(unit, size): &(&str, f64)| Some(size * text.strip_suffix(unit)?.trim().parse::<f64>().ok()?);
    named.or_else(|| UNITS.iter().find_map(in_unit))
}
