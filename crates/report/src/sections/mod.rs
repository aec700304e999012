//! The report below the interactive map, one file a section.

mod benchmarks;
pub mod costs;
mod coverage;
mod features;
mod maps;
pub mod prices;
mod provenance;
pub mod scores;
pub mod tool_groups;
pub mod tools;
pub mod warnings;

use eapr_study::Finished;

use super::page::Section;

pub fn sections(study: &Finished, prices: &[prices::GroupPrices]) -> Vec<Section> {
    let sections = [
        tools::section,
        features::section,
        benchmarks::section,
        scores::section,
        costs::section,
        coverage::section,
        warnings::section,
        provenance::section,
    ];
    let rest = sections.iter().map(|section| section(study));
    [prices::section(study, prices)].into_iter().chain(rest).filter(|section| !section.blocks.is_empty()).collect()
}
