//! The outcomes that a study already has of the tools that are being added.

use std::collections::BTreeSet;

use eapr_base::{Error, Result};
use eapr_tables::OutcomeRows;
use eapr_tables::outcomes::Achieved;

use crate::cli::inputs::study::EditedStudy;

pub struct EarlierTable {
    /// Its path, as the pipeline file gives it.
    pub declared: String,
    pub rows: OutcomeRows,
}

/// The table that `new` is a rerun of, if there is one and it `may_replace` that. Any other second outcome of one tool
/// on one bug is refused, since the next run would stop at it.
pub fn find(study: &EditedStudy, new: &[Achieved<'_>], may_replace: bool) -> Result<Option<EarlierTable>> {
    let (ids, pipeline) = (&study.inputs.ids, study.file.name());
    let has = |what: String| Error::new(format!("{pipeline} already has {what}"));
    let has_outcome = |tool: &str, bug: usize| has(format!("an outcome of `{tool}` on `{}`", ids[bug]));
    let mut pairs = pairs_in(new);

    let (known, tools) = (&study.inputs.outcomes.tools, BTreeSet::from_iter(pairs.iter().map(|&(tool, _)| tool)));
    let is_twin = |old: &str| tools.iter().any(|&tool| tool != old && tool.eq_ignore_ascii_case(old));
    if let Some(old) = known.iter().find(|old| is_twin(&old.tool)) {
        return Err(has(format!("a tool `{}`", old.tool)).help("spell --name the same way, or give another"));
    }

    let mut earlier: Option<EarlierTable> = None;
    for declared in BTreeSet::from_iter(study.file.pipeline.results.iter().map(|results| &results.outcomes)) {
        let rows = eapr_tables::read_outcomes(&study.file.input(declared)?)?;
        let old = pairs_in(&rows.achievements(ids)?);
        let Some(&(tool, bug)) = pairs.iter().find(|pair| old.contains(pair)) else { continue };
        if !may_replace {
            return Err(has_outcome(tool, bug).help("add --replace, or give this run another --name"));
        } else if let Some(other) = earlier {
            return Err(Error::new(format!("this run would replace both {} and {declared}", other.declared))
                .help(format!("remove one of them from {pipeline}")));
        }
        pairs.retain(|pair| !old.contains(pair));
        earlier = Some(EarlierTable { declared: declared.clone(), rows });
    }

    let is_known =
        |&&(tool, bug): &&(&str, usize)| known.iter().any(|old| old.tool == tool && old.attempts[bug].is_some());
    match pairs.iter().find(is_known) {
        Some(&(tool, bug)) => Err(has_outcome(tool, bug)
            .help("it came with a benchmark, so --replace cannot remove it; give this run another --name")),
        None => Ok(earlier),
    }
}

/// Each tool with each of the study's bugs that it tried.
fn pairs_in<'a>(attempts: &[Achieved<'a>]) -> BTreeSet<(&'a str, usize)> {
    attempts.iter().filter_map(|attempt| Some((attempt.tool, *attempt.bug.as_ref().ok()?))).collect()
}
