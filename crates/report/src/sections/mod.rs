//! The report below the interactive map, one file a section.

mod benchmarks;
mod comparisons;
mod costs;
mod coverage;
mod features;
pub mod maps;
pub mod prices;
mod provenance;
pub mod scores;
pub mod tool_groups;
pub mod tools;
pub mod warnings;

use eapr_study::Finished;

use super::answers::explanation::Explained;
use super::page::Section;

pub fn sections(study: &Finished, prices: &[prices::GroupPrices], explained: &[Explained]) -> Vec<Section> {
    let of_training = study.trained.iter().flat_map(|it| [scores::section(study, it), costs::section(study, it)]);
    let before = [
        prices::section(study, prices),
        comparisons::of_tools(study),
        comparisons::explanations(study, explained),
        tools::section(study),
        features::section(study),
        benchmarks::section(study),
    ];
    let after = [coverage::section(study), warnings::section(study), provenance::section(study)];
    before.into_iter().chain(of_training).chain(after).filter(|section| !section.blocks.is_empty()).collect()
}
