//! How the tools compare, and what marks each one's successes.

use eapr_study::Finished;

use crate::answers::comparison::Comparison;
use crate::answers::explanation::{self, Explained};
use crate::block::Block;
use crate::page::Section;

pub fn of_tools(study: &Finished) -> Section {
    let (mut section, shown) = (Section::new("comparison", "Comparison"), study.shown_tools());
    let is_focus = |tool: &usize| study.pipeline.report.compare.as_ref() == Some(&study.data.tools[*tool].tool);
    let comparison = match shown.iter().copied().find(is_focus) {
        Some(tool) => Comparison::of_one(study, tool, &shown),
        None => Comparison::of_all(study, &shown),
    };
    section.extend(comparison.blocks());
    section
}

/// `explained` has every tool of the study.
pub fn explanations(study: &Finished, explained: &[Explained]) -> Section {
    let mut section = Section::new("explanations", "Explanations");
    let shown = Vec::from_iter(study.shown_tools().into_iter().map(|tool| &explained[tool]));
    if !shown.is_empty() && !study.data.table.features.is_empty() {
        section.say(explanation::method(study));
        section.extend(shown.iter().map(|tool| Block::Account(tool.account())));
        section.table(explanation::table(&shown));
    }
    section
}
