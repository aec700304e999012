//! The order in which edits are tried, less those that are equivalent to an earlier one.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::sync::Arc;

use eapr_base::{Result, interrupt};
use strum::IntoEnumIterator;

use super::candidate::{Candidate, Site};
use super::edits::{Editor, Reach};
use super::equivalence::EquivalenceClasses;
use super::screen::Outcome;
use super::settings::{Saving, SearchSettings};
use super::survey::Outlook;
use super::synthesis::Condition;

/// A site's first edits are its probes. These say how much sooner its others come, after what those showed.
const MENDS: f64 = 8.0;
const HAS_NO_EFFECT: f64 = 0.25;
/// Edits that must all leave the failure as it was, before a site counts as having no effect.
const ENOUGH_PROBES: usize = 8;
/// For conditions that are already known to spare the passing tests.
const FITS_THE_VALUES: f64 = 100.0;
/// For a site whose candidates are compiled and loaded one at a time.
const IS_COSTLY: f64 = 0.1;

/// Some edits at one site.
struct EditGroup {
    site: usize,
    /// `None` for those that were synthesised.
    reach: Option<Reach>,
    /// Listed when first needed. The likeliest is last.
    candidates: Option<Vec<Candidate>>,
}

#[derive(Default)]
struct SiteRecord {
    mends: bool,
    is_surveyed: bool,
    same_failures: usize,
    other_failures: usize,
}

pub struct Queue<'a> {
    editor: Editor<'a>,
    pub classes: EquivalenceClasses<'a>,
    groups: Vec<EditGroup>,
    records: HashMap<*const Site, SiteRecord>,
    is_ordered: bool,
}

impl<'a> Queue<'a> {
    pub fn new(editor: Editor<'a>, classes: EquivalenceClasses<'a>, settings: &SearchSettings) -> Self {
        let of_site = |site| Reach::iter().map(move |reach| EditGroup { site, reach: Some(reach), candidates: None });
        let groups = (0..editor.sites().len()).flat_map(of_site).collect();
        Self { editor, classes, groups, records: HashMap::new(), is_ordered: settings.uses(Saving::EditOrder) }
    }

    /// The next `count` candidates that weigh more than `floor`. Fewer if none are left or time is up.
    pub fn draw(&mut self, count: usize, floor: f64, is_late: impl Fn() -> bool) -> Result<Vec<Candidate>> {
        let mut heap: BinaryHeap<_> = (0..self.groups.len()).filter_map(|group| self.turn(group, floor)).collect();
        let mut drawn = Vec::new();
        while let Some((_, Reverse(next))) = heap.pop().filter(|_| drawn.len() < count && !is_late()) {
            interrupt::check()?;
            let group = &mut self.groups[next];
            match (&mut group.candidates, group.reach) {
                (None, Some(reach)) => {
                    group.candidates = Some(stacked(self.editor.candidates(group.site, reach), self.is_ordered));
                }
                (left, _) => {
                    drawn.extend(left.as_mut().and_then(Vec::pop).filter(|it| self.classes.is_first_of_its_class(it)));
                }
            }
            heap.extend(self.turn(next, floor));
        }
        Ok(drawn)
    }

    pub fn learn(&mut self, candidate: &Candidate, outcome: Outcome) {
        let record = self.records.entry(Arc::as_ptr(&candidate.site)).or_default();
        record.mends |= outcome.mends_failing_tests();
        record.same_failures += usize::from(outcome == Outcome::SameFailure);
        record.other_failures += usize::from(outcome == Outcome::OtherFailure);
    }

    /// Up to `count` sites whose values are worth a look, the likeliest first. None is given twice.
    pub fn angelic_sites(&mut self, count: usize, floor: f64) -> Vec<(usize, Outlook)> {
        let mut sites = Vec::from_iter(self.editor.sites().iter().enumerate());
        sites.retain(|(_, site)| site.weight * Reach::Method.heaviest() > floor);
        sites.sort_by(|a, b| b.1.weight.total_cmp(&a.1.weight));
        let outlook = |(index, site): (usize, &Arc<Site>)| {
            let record = self.records.get_mut(&Arc::as_ptr(site)).filter(|it| it.mends && !it.is_surveyed)?;
            record.is_surveyed = true;
            Some((index, self.editor.outlook(index)?))
        };
        sites.into_iter().filter_map(outlook).take(count).collect()
    }

    pub fn add_synthesised(&mut self, site: usize, conditions: &[Condition]) {
        let candidates = Some(stacked(self.editor.synthesised(site, conditions), self.is_ordered));
        self.groups.push(EditGroup { site, reach: None, candidates });
    }

    pub fn is_empty(&self) -> bool {
        self.groups.iter().all(|group| group.candidates.as_ref().is_some_and(Vec::is_empty))
    }

    /// The greatest goes first. `None` if the group has nothing above `floor`.
    fn turn(&self, index: usize, floor: f64) -> Option<(u64, Reverse<usize>)> {
        let group = &self.groups[index];
        let site = &self.editor.sites()[group.site];
        let weight = match &group.candidates {
            Some(left) => left.last()?.weight(),
            None => site.weight * group.reach?.heaviest(),
        };
        let learnt = match self.records.get(&Arc::as_ptr(site)) {
            _ if group.reach.is_none() => MENDS * FITS_THE_VALUES,
            Some(record) if record.mends => MENDS,
            Some(record) if record.other_failures == 0 && record.same_failures >= ENOUGH_PROBES => HAS_NO_EFFECT,
            _ => 1.0,
        };
        let urgency = weight * learnt * if site.host.mark.is_none() { IS_COSTLY } else { 1.0 };
        // The bits of positive numbers are in the numbers' order.
        (weight > floor).then_some((if self.is_ordered { urgency.to_bits() } else { 0 }, Reverse(index)))
    }
}

/// With the first to be tried last.
fn stacked(mut candidates: Vec<Candidate>, is_ordered: bool) -> Vec<Candidate> {
    if is_ordered {
        candidates.sort_by(|a, b| b.edit.weight.total_cmp(&a.edit.weight));
    }
    candidates.reverse();
    candidates
}
