//! Adaptive repair (Weimer, Fry and Forrest's AE): try single edits, likeliest first, until the suite passes.
//!
//! Candidates are drawn in rounds and tested in trials of a fixed size, each from the tallies that
//! the round began with. So the patch and the counts are the same on any number of threads, and
//! a trial can be memoised, which is all that resuming takes.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use eapr_assess::Patch;
use eapr_base::error::Result;
use eapr_base::store::{Hash, Key, Store};
use eapr_base::threads::map_in_order;
use eapr_jvm::{Project, Spectrum};
use serde::{Deserialize, Serialize};

use super::candidate::{Candidate, Kind};
use super::edits::{Editor, Linked};
use super::equivalence::{Audit, Classes, Skipped};
use super::queue::Queue;
use super::trial::{Bench, Tally, Trial};

pub const SEARCH_VERSION: u32 = 1;

const TRIAL_SIZE: usize = 128;
const LARGEST_ROUND: usize = 32 * TRIAL_SIZE;

/// A part of the method that saves test runs, and can be switched off to measure how many.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
pub enum Saving {
    SameText,
    DeadCode,
    InstructionOrder,
    TestOrder,
    EditOrder,
    TestSelection,
    EarlyStop,
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub deadline: Option<Instant>,
    pub max_candidates: Option<usize>,
    /// How many patches to find.
    pub patches: usize,
    pub without: BTreeSet<Saving>,
    /// How many skipped candidates of each equivalence to test after all.
    pub audit: usize,
    pub jobs: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    /// Those that went to the compiler.
    pub candidates: usize,
    pub not_compiling: usize,
    /// Runs of javac.
    pub compilations: usize,
    pub test_runs: usize,
}

#[derive(Clone)]
pub struct Found {
    pub patch: Patch,
    pub kind: Kind,
    pub line: u32,
}

#[derive(Default)]
pub struct Searched {
    pub found: Vec<Found>,
    pub sites: usize,
    pub counts: Counts,
    pub skipped: Skipped,
    /// Candidates whose verdicts came from an earlier run.
    pub reused: usize,
    /// Whether every candidate was tried.
    pub exhausted: bool,
    pub audit: Option<Audit>,
}

impl Settings {
    pub fn until(deadline: Option<Instant>, jobs: usize) -> Self {
        Self { deadline, max_candidates: None, patches: 1, without: BTreeSet::new(), audit: 0, jobs }
    }

    pub fn uses(&self, saving: Saving) -> bool {
        !self.without.contains(&saving)
    }

    pub fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

/// With a `store`, the search resumes where an earlier one stopped. `progress` hears how many candidates each trial took.
pub fn search(
    project: &Project,
    spectrum: &Spectrum,
    settings: &Settings,
    store: Option<&Store>,
    progress: &(dyn Fn(usize) + Sync),
) -> Result<Searched> {
    let linked = Linked::new(&project.files, project.libraries())?;
    let editor = Editor::new(&linked, project, spectrum);
    let mut searched = Searched { sites: editor.sites().len(), ..Searched::default() };
    let mut queue = Queue::new(editor, Classes::new(project, settings), settings);
    let key =
        Key::new("trial", SEARCH_VERSION).with(&project.fingerprint).with(&Hash::of(spectrum)).with(&settings.without);
    let rounds = Rounds { bench: Bench::new(project, spectrum, settings), key, store, progress };
    let mut tallies: Vec<_> = spectrum.tests.iter().map(Tally::of_first_run).collect();
    let mut size = TRIAL_SIZE;
    while searched.found.len() < settings.patches && !settings.is_late() {
        let allowed = settings.max_candidates.map_or(size, |most| size.min(most - searched.counts.candidates));
        let drawn = queue.draw(allowed, &tallies)?;
        if drawn.is_empty() {
            searched.exhausted = queue.is_empty();
            break;
        }
        rounds.play(drawn, &mut tallies, &mut searched)?;
        size = LARGEST_ROUND.min(2 * size);
    }
    searched.skipped = queue.classes.skipped;
    searched.audit = (settings.audit > 0).then(|| queue.classes.audit(&rounds.bench)).transpose()?;
    Ok(searched)
}

struct Rounds<'a> {
    bench: Bench<'a>,
    key: Key,
    store: Option<&'a Store>,
    progress: &'a (dyn Fn(usize) + Sync),
}

impl Rounds<'_> {
    fn play(&self, drawn: Vec<Candidate>, tallies: &mut [Tally], searched: &mut Searched) -> Result<()> {
        let settings = self.bench.settings;
        let (before, wanted) = (tallies.to_vec(), settings.patches - searched.found.len());
        let groups = by_file(drawn);
        let first_sufficient = AtomicUsize::new(usize::MAX);
        let trials = map_in_order(&groups, settings.jobs, |index, group| {
            let is_needless = || first_sufficient.load(Ordering::Relaxed) < index;
            let tried = self.trial(group, &before, wanted, is_needless)?;
            if tried.as_ref().is_some_and(|(trial, _)| trial.plausible.len() == wanted) {
                first_sufficient.fetch_min(index, Ordering::Relaxed);
            }
            Ok(tried)
        })?;
        for (group, (trial, reused)) in groups.iter().zip(trials).filter_map(|(group, tried)| Some((group, tried?))) {
            let still_wanted = settings.patches - searched.found.len();
            if still_wanted == 0 {
                break;
            }
            for candidate in trial.plausible.iter().take(still_wanted).map(|&index| &group[index]) {
                searched.found.push(Found {
                    patch: candidate.patch(self.bench.project),
                    kind: candidate.edit.kind,
                    line: candidate.site.line,
                });
            }
            for ((tally, before), after) in tallies.iter_mut().zip(&before).zip(&trial.tallies) {
                tally.absorb(before, after);
            }
            searched.counts.add(&trial.counts);
            searched.reused += if reused { trial.counts.candidates } else { 0 };
        }
        Ok(())
    }

    /// The trial, and whether it came from the store. `None` if it was not begun.
    fn trial(
        &self,
        group: &[Candidate],
        tallies: &[Tally],
        wanted: usize,
        is_needless: impl Fn() -> bool,
    ) -> Result<Option<(Trial, bool)>> {
        let edits: Vec<_> = group.iter().map(|candidate| (candidate.site.file, &candidate.edit)).collect();
        let key = self.key.with(&edits).with(tallies).with(&wanted);
        let (trial, reused) = match self.store.and_then(|store| store.get::<Trial>(key)) {
            Some(trial) => (trial, true),
            None if is_needless() || self.bench.settings.is_late() => return Ok(None),
            None => (self.bench.try_all(group, tallies, wanted, is_needless)?, false),
        };
        if let Some(store) = self.store.filter(|_| trial.complete && !reused) {
            store.put(key, &trial);
        }
        (self.progress)(trial.counts.candidates);
        Ok(Some((trial, reused)))
    }
}

impl Counts {
    fn add(&mut self, more: &Self) {
        self.candidates += more.candidates;
        self.not_compiling += more.not_compiling;
        self.compilations += more.compilations;
        self.test_runs += more.test_runs;
    }
}

/// Groups that one run of javac can take, in the order of their first candidates.
fn by_file(candidates: Vec<Candidate>) -> Vec<Vec<Candidate>> {
    let mut groups: Vec<Vec<Candidate>> = Vec::new();
    for candidate in candidates {
        match groups.iter_mut().find(|group| group[0].site.file == candidate.site.file && group.len() < TRIAL_SIZE) {
            Some(group) => group.push(candidate),
            None => groups.push(vec![candidate]),
        }
    }
    groups
}
