//! The report below the interactive map, one file a section.

mod benchmarks;
pub mod costs;
mod coverage;
mod features;
mod maps;
mod provenance;
pub mod scores;
pub mod tools;
pub mod warnings;

use eapr_study::Finished;

use super::page::Section;

pub fn sections(study: &Finished) -> Vec<Section> {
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
    sections.iter().map(|section| section(study)).filter(|section| !section.blocks.is_empty()).collect()
}
