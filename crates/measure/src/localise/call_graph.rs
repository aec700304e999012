//! Which routines a call can reach, and how far each is from a starting point.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use eapr_java::{CallSite, ClassSummary, KNOWN, Routine};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// The length of one call.
pub const CALL: u32 = 2;
/// To an overriding method of a class that no reached code creates, which a framework still may.
const DOUBTFUL_CALL: u32 = 3 * CALL;
/// Nothing further away is followed.
const HORIZON: u32 = 12 * CALL;

pub struct GraphClass<'a> {
    pub summary: &'a ClassSummary,
    /// `None` for a class of the tests.
    pub file: Option<&'a str>,
}

/// Routines are numbered class after class.
pub struct CallGraph<'a> {
    pub(super) classes: Vec<GraphClass<'a>>,
    first_routines: Vec<usize>,
    /// Each routine with its class's index.
    pub(super) routines: Vec<(usize, &'a Routine)>,
    by_name: FxHashMap<u64, usize>,
    by_signature: FxHashMap<u64, SmallVec<[usize; 2]>>,
}

impl<'a> CallGraph<'a> {
    pub fn new(classes: Vec<GraphClass<'a>>) -> Self {
        let (first_routines, routines, by_name, by_signature) = Default::default();
        let mut graph = Self { classes, first_routines, routines, by_name, by_signature };
        for (index, class) in graph.classes.iter().enumerate() {
            graph.by_name.entry(class.summary.name.id()).or_insert(index);
            graph.first_routines.push(graph.routines.len());
            for routine in &class.summary.routines {
                if routine.can_override() && !routine.calls.is_empty() | !routine.statements.is_empty() {
                    graph.by_signature.entry(routine.signature).or_default().push(graph.routines.len());
                }
                graph.routines.push((index, routine));
            }
        }
        graph
    }

    pub(super) fn class(&self, id: u64) -> Option<usize> {
        self.by_name.get(&id).copied()
    }

    pub(super) fn routines_of(&self, class: usize) -> Range<usize> {
        self.first_routines[class]..self.first_routines[class] + self.classes[class].summary.routines.len()
    }

    /// A class, then those of its supertypes that have source.
    pub(super) fn lineage(&self, class: usize) -> impl Iterator<Item = usize> {
        std::iter::once(class).chain(self.classes[class].summary.supertypes.iter().filter_map(|&id| self.class(id)))
    }

    /// The routine that a call names.
    fn target(&self, site: CallSite) -> Option<usize> {
        let mut routines = self.lineage(self.class(site.class)?).flat_map(|class| self.routines_of(class));
        routines.find(|&routine| self.routines[routine].1.signature == site.signature)
    }

    fn overriders(&self, site: CallSite) -> impl Iterator<Item = usize> {
        let candidates = self.by_signature.get(&site.signature).into_iter().flatten().copied();
        candidates
            .filter(move |&routine| self.classes[self.routines[routine].0].summary.supertypes.contains(&site.class))
    }

    /// Each routine's distance from the nearest start. A call reaches an overriding method once that method's class has
    /// been created, as in rapid type analysis. Calls between test code cost nothing.
    pub(super) fn distances(&self, starts: impl IntoIterator<Item = (usize, u32)>) -> Vec<Option<u32>> {
        let mut distances = vec![None; self.routines.len()];
        let mut queue: BinaryHeap<_> =
            starts.into_iter().map(|(routine, distance)| Reverse((distance, routine))).collect();
        let mut is_created = vec![false; self.classes.len()];
        let mut is_loaded = vec![false; self.classes.len()];
        let mut is_awaited = vec![false; self.routines.len()];
        let mut seen: FxHashSet<CallSite> = FxHashSet::default();
        while let Some(Reverse((distance, index))) = queue.pop() {
            if distance > HORIZON || distances[index].is_some() {
                continue;
            }
            distances[index] = Some(distance);
            let (class, routine) = self.routines[index];
            let mut reach = |callee: usize, length: u32| {
                let is_test = self.classes[self.routines[callee].0].file.is_none();
                queue.push(Reverse((distance + length - if is_test { CALL } else { 0 }, callee)));
            };
            if !std::mem::replace(&mut is_loaded[class], true) {
                let is_static_code = |&other: &usize| self.routines[other].1.name == KNOWN.class_initialiser.id();
                self.routines_of(class).filter(is_static_code).for_each(|other| reach(other, 2 * CALL));
            }
            if routine.name == KNOWN.constructor.id() && !std::mem::replace(&mut is_created[class], true) {
                // An anonymous class exists to be called, often by a library that is out of sight.
                let is_anonymous = self.classes[class].summary.name.simple().bytes().all(|byte| byte.is_ascii_digit());
                self.routines_of(class)
                    .filter(|&other| is_anonymous || is_awaited[other])
                    .for_each(|other| reach(other, CALL));
            }
            for &site in routine.calls.iter().chain(&routine.mentions).filter(|&&site| seen.insert(site)) {
                self.target(site).into_iter().for_each(|target| reach(target, CALL));
                for overrider in self.overriders(site) {
                    is_awaited[overrider] = true;
                    if is_created[self.routines[overrider].0] {
                        reach(overrider, CALL);
                    } else if self.class(site.class).is_some() {
                        reach(overrider, DOUBTFUL_CALL);
                    }
                }
            }
        }
        distances
    }
}
