//! The order in which edits are tried, less those that are equivalent to an earlier one.

use std::cmp::Ordering;
use std::collections::VecDeque;
use std::sync::Arc;

use eapr_base::{Result, interrupt};
use strum::IntoEnumIterator;

use super::candidate::{Candidate, Edit, Site};
use super::edits::{Editor, Reach};
use super::equivalence::EquivalenceClasses;
use super::settings::{Saving, SearchSettings};
use super::trial::TestTally;

/// Edits that a site gives before the next has a turn. They share a compilation.
const TURN: usize = 16;

/// The edits of one reach at one site.
struct EditGroup {
    site: usize,
    reach: Reach,
    weight: f64,
    /// Listed when first needed.
    edits: Option<VecDeque<Edit>>,
    drawn: usize,
}

pub struct Queue<'a> {
    editor: Editor<'a>,
    pub classes: EquivalenceClasses<'a>,
    /// The next to be tried are last.
    groups: Vec<EditGroup>,
    settings: &'a SearchSettings,
}

impl<'a> Queue<'a> {
    pub fn new(editor: Editor<'a>, classes: EquivalenceClasses<'a>, settings: &'a SearchSettings) -> Self {
        let mut groups = Vec::new();
        for (index, site) in editor.sites().iter().enumerate() {
            groups.extend(Reach::iter().map(|reach| EditGroup {
                site: index,
                reach,
                weight: site.weight * reach.weight(),
                edits: None,
                drawn: 0,
            }));
        }
        if settings.uses(Saving::EditOrder) {
            groups.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        }
        groups.reverse();
        Self { editor, classes, groups, settings }
    }

    /// The next `count` candidates, on the assumption that each will fail. Fewer if none are left or time is up.
    pub fn draw(&mut self, count: usize, tallies: &[TestTally], is_late: impl Fn() -> bool) -> Result<Vec<Candidate>> {
        let mut drawn = Vec::new();
        while let Some(next) = self.next_group(tallies).filter(|_| drawn.len() < count && !is_late()) {
            interrupt::check()?;
            let group = &mut self.groups[next];
            let site: Arc<Site> = self.editor.sites()[group.site].clone();
            let edits = group.edits.get_or_insert_with(|| self.editor.edits(group.site, group.reach).into());
            let until = count.min(drawn.len() + TURN);
            while let Some(edit) = edits.pop_front_if(|_| drawn.len() < until) {
                let candidate = Candidate { site: site.clone(), edit };
                if self.classes.is_first_of_its_class(&candidate) {
                    drawn.push(candidate);
                    group.drawn += 1;
                }
            }
            if edits.is_empty() {
                self.groups.remove(next);
            }
        }
        Ok(drawn)
    }

    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    /// Among the heaviest: the fewest failed edits, the test likeliest to fail, the fewest tests, then the first listed.
    fn next_group(&self, tallies: &[TestTally]) -> Option<usize> {
        let last = self.groups.len().checked_sub(1)?;
        if !self.settings.uses(Saving::EditOrder) {
            return Some(last);
        }
        let heaviest =
            || self.groups.iter().enumerate().rev().take_while(|(_, group)| group.weight == self.groups[last].weight);
        let fewest = heaviest().map(|(_, group)| group.drawn).min()?;
        let keyed = heaviest().filter(|(_, group)| group.drawn == fewest).map(|(index, group)| {
            let tests = &self.editor.sites()[group.site].tests;
            (index, tests.iter().map(|&test| tallies[test].failure_rate()).fold(0.0, f64::max), tests.len())
        });
        let sooner =
            |a: &(usize, f64, usize), b: &(usize, f64, usize)| -> Ordering { b.1.total_cmp(&a.1).then(a.2.cmp(&b.2)) };
        keyed.min_by(sooner).map(|(index, ..)| index)
    }
}
