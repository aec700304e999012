//! The order in which edits are tried, less those that are equivalent to an earlier one.

use std::cmp::Ordering;
use std::collections::VecDeque;
use std::sync::Arc;

use eapr_base::error::Result;
use eapr_base::interrupt;
use strum::IntoEnumIterator;

use super::candidate::{Candidate, Edit, Site};
use super::edits::{Editor, Reach};
use super::equivalence::Classes;
use super::trial::Tally;
use super::{Saving, Settings};

/// Edits that a site gives before the next has a turn. They share a compilation.
const TURN: usize = 16;

/// The edits of one reach at one site.
struct Lot {
    site: usize,
    reach: Reach,
    weight: f64,
    /// Listed when first needed.
    edits: Option<VecDeque<Edit>>,
    drawn: usize,
}

pub struct Queue<'a> {
    editor: Editor<'a>,
    pub classes: Classes<'a>,
    /// The next to be tried are last.
    lots: Vec<Lot>,
    settings: &'a Settings,
}

impl<'a> Queue<'a> {
    pub fn new(editor: Editor<'a>, classes: Classes<'a>, settings: &'a Settings) -> Self {
        let mut lots = Vec::new();
        for (index, site) in editor.sites().iter().enumerate() {
            lots.extend(Reach::iter().map(|reach| Lot {
                site: index,
                reach,
                weight: site.weight * reach.weight(),
                edits: None,
                drawn: 0,
            }));
        }
        if settings.uses(Saving::EditOrder) {
            lots.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        }
        lots.reverse();
        Self { editor, classes, lots, settings }
    }

    /// The next `count` candidates, on the assumption that each will fail. Fewer if none are left or time is up.
    pub fn draw(&mut self, count: usize, tallies: &[Tally]) -> Result<Vec<Candidate>> {
        let mut drawn = Vec::new();
        while let Some(next) = self.next_lot(tallies).filter(|_| drawn.len() < count && !self.settings.is_late()) {
            interrupt::check()?;
            let lot = &mut self.lots[next];
            let site: Arc<Site> = self.editor.sites()[lot.site].clone();
            let edits = lot.edits.get_or_insert_with(|| self.editor.edits(lot.site, lot.reach).into());
            let until = count.min(drawn.len() + TURN);
            while let Some(edit) = edits.pop_front_if(|_| drawn.len() < until) {
                let candidate = Candidate { site: site.clone(), edit };
                if self.classes.is_first_of_its_class(&candidate) {
                    drawn.push(candidate);
                    lot.drawn += 1;
                }
            }
            if edits.is_empty() {
                self.lots.remove(next);
            }
        }
        Ok(drawn)
    }

    pub fn is_empty(&self) -> bool {
        self.lots.is_empty()
    }

    /// Among the heaviest: the fewest failed edits, the test likeliest to fail, the fewest tests, then the first listed.
    fn next_lot(&self, tallies: &[Tally]) -> Option<usize> {
        let last = self.lots.len().checked_sub(1)?;
        if !self.settings.uses(Saving::EditOrder) {
            return Some(last);
        }
        let heaviest =
            || self.lots.iter().enumerate().rev().take_while(|(_, lot)| lot.weight == self.lots[last].weight);
        let fewest = heaviest().map(|(_, lot)| lot.drawn).min()?;
        let keyed = heaviest().filter(|(_, lot)| lot.drawn == fewest).map(|(index, lot)| {
            let tests = &self.editor.sites()[lot.site].tests;
            (index, tests.iter().map(|&test| tallies[test].failure_rate()).fold(0.0, f64::max), tests.len())
        });
        let sooner =
            |a: &(usize, f64, usize), b: &(usize, f64, usize)| -> Ordering { b.1.total_cmp(&a.1).then(a.2.cmp(&b.2)) };
        keyed.min_by(sooner).map(|(index, ..)| index)
    }
}
