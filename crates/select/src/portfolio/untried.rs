//! Stand-ins for the outcomes of tools that did not try a bug, for learning which tools fail together.
//!
//! Taken for failures, those gaps would show only which tools were tried together. So each is filled from a bug that
//! the tool did try, and on which the other tools fared alike: a hot-deck imputation.

use eapr_base::Random;

use super::TrialTable;

/// A gap is filled from the most alike of so many bugs, drawn at random.
const DRAWS: usize = 32;

/// The tools that tried a bug, and whether each patched it.
type Tried = Vec<(usize, bool)>;

/// For each bug, whether each tool patches it or stands in as doing so. Nothing patches a bug that no tool tried.
pub fn patch_sets(history: &TrialTable) -> Vec<Vec<bool>> {
    let tried = |bug: usize| (0..history.tools).filter_map(move |tool| Some((tool, history.bugs[bug][tool]?.good)));
    let bugs: Vec<Tried> = (0..history.bugs.len()).map(|bug| tried(bug).collect()).collect();
    let mut by_tool = vec![Vec::new(); history.tools];
    for bug in &bugs {
        bug.iter().for_each(|&(tool, _)| by_tool[tool].push(bug));
    }
    let mut random = Random::new(0, "untried");
    bugs.iter().map(|bug| filled(bug, &by_tool, &mut random)).collect()
}

fn filled(bug: &Tried, by_tool: &[Vec<&Tried>], random: &mut Random) -> Vec<bool> {
    let mut known = vec![None; by_tool.len()];
    bug.iter().for_each(|&(tool, patches)| known[tool] = Some(patches));
    for (tool, donors) in by_tool.iter().enumerate() {
        if known[tool].is_none() && !bug.is_empty() && !donors.is_empty() {
            let drawn = (0..DRAWS).map(|_| donors[random.below(donors.len())]);
            // One bug fills all the gaps that it can, so that their tools too fail together.
            for &(tool, patches) in drawn.min_by_key(|donor| difference(&known, donor)).into_iter().flatten() {
                known[tool].get_or_insert(patches);
            }
        }
    }
    known.into_iter().map(|patches| patches == Some(true)).collect()
}

/// Over the tools that both have: whether only one of the bugs is patched, and then how many tools disagree.
fn difference(known: &[Option<bool>], donor: &Tried) -> (bool, usize) {
    let pairs = || donor.iter().filter_map(|&(tool, theirs)| Some((known[tool]?, theirs)));
    let only_one = pairs().any(|(own, _)| own) != pairs().any(|(_, theirs)| theirs);
    (only_one, pairs().filter(|(own, theirs)| own != theirs).count())
}
