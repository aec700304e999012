//! The paper's protocol resamples the whole table before it is split.

use eapr_tables::{Attempt, Ending, FeatureTable, Groups, Outcomes};

use super::Fold;

/// The study with the new rows of `fold`, which trains on every bug, as if they were bugs too. Each is
/// named after the bug that it was made from, and is of that bug's project.
pub fn with_synthetic_bugs(
    fold: &Fold,
    table: &FeatureTable,
    groups: &Groups,
    outcomes: &Outcomes,
) -> (FeatureTable, Groups, Outcomes) {
    let rows: Vec<&[f64]> = (0..table.bugs.len()).map(|bug| table.row(bug)).collect();
    let (mut larger, mut groups, mut outcomes) = (table.clone(), groups.clone(), outcomes.clone());
    for (number, new) in fold.synthetic().iter().enumerate() {
        larger.bugs.push(format!("synthetic {} from {}", number + 1, table.bugs[new.from]));
        larger.values.extend(new.values(&rows));
        groups.benchmarks.push(groups.benchmarks[new.from].clone());
        groups.projects.push(groups.projects[new.from].clone());
        for (tool, label) in outcomes.tools.iter_mut().zip(&new.labels) {
            tool.attempts.push(label.map(|good| Attempt { good, ending: Ending::Finished, value: None, cost: None }));
        }
    }
    (larger, groups, outcomes)
}
