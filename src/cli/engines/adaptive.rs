//! `--engine adaptive`: the built-in search.

use std::time::Duration;

use clap::{Args, FromArgMatches};
use eapr_repair::{AdaptiveSearch, Saving, SearchSettings};

use super::entry::EngineEntry;
use crate::cli::values::{duration, one_of};

pub const ENTRY: EngineEntry = EngineEntry {
    name: "adaptive",
    about: "A search of small edits",
    version: AdaptiveSearch::VERSION,
    time_limit: AdaptiveSearch::TIME_LIMIT,
    flags: SearchArgs::augment_args,
    from_flags: |matches, _, _| {
        let SearchArgs { search_time, max_candidates, patches, without, audit } =
            SearchArgs::from_arg_matches(matches).expect("clap has checked them");
        let (patches, without) = (patches.into(), without.into_iter().collect());
        Ok(Box::new(AdaptiveSearch(SearchSettings {
            max_candidates,
            search_time,
            patches,
            without,
            audit,
            resumes: true,
            cuts_final_check: true,
        })))
    },
    settings: None,
    from_tool: |tool, _, _| {
        // It does not resume, since trials from the store would make the tool look faster than it is.
        Ok(Box::new(AdaptiveSearch(SearchSettings {
            max_candidates: tool.max_candidates,
            patches: 1,
            ..Default::default()
        })))
    },
};

#[derive(Args)]
struct SearchArgs {
    /// Search for this long, not counting the first run of the tests and the last check [default: 2m, if nothing else limits it]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    search_time: Option<Duration>,
    /// Stop after this many candidates, which unlike a time gives the same result everywhere
    #[arg(long, value_name = "N")]
    max_candidates: Option<usize>,
    /// Give the best N patches, each judged as by `eapr assess`; the first is printed
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    patches: u16,
    /// Switch off parts of the method, to measure what they save
    #[arg(long, value_name = "PARTS", value_delimiter = ',', value_parser = one_of::<Saving>(), hide_short_help = true)]
    without: Vec<Saving>,
    /// Check the search's shortcuts on this many candidates each
    #[arg(long, value_name = "N", default_value_t = 0, hide_short_help = true)]
    audit: usize,
}
