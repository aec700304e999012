//! Adaptive repair (Weimer, Fry and Forrest's AE): try single edits, likeliest first, until the suite passes.
//!
//! Candidates are drawn in rounds and tested in trials of a fixed size, each from the tallies that
//! the round began with. So the patch and the counts are the same on any number of threads, and
//! a trial can be memoised, which is all that resuming takes.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use eapr_base::words::counted;
use eapr_base::{Hash, Memo, Result, Unkeyed, map_in_order};
use eapr_jvm::Counts;
use serde_json::json;

use super::candidate::{Candidate, EditKind};
use super::edits::{Editor, Linked};
use super::engine::{Engine, PlausiblePatch, Repair, RepairTask, StopReason};
use super::equivalence::{Audit, EquivalenceClasses, Skipped};
use super::queue::Queue;
use super::settings::{Saving, SearchSettings};
use super::trial::{TestTally, TrialInputs, TrialResult};

const TRIAL_SIZE: usize = 128;
const LARGEST_ROUND: usize = 32 * TRIAL_SIZE;

pub struct AdaptiveSearch(pub SearchSettings);

impl AdaptiveSearch {
    /// Raised when the same bug could get another outcome, so that recorded attempts are made again.
    pub const VERSION: u32 = 1;
    pub const TIME_LIMIT: Duration = Duration::from_secs(120);
}

impl Engine for AdaptiveSearch {
    fn repair(&self, task: &RepairTask) -> Result<Repair> {
        let (settings, RepairTask { project, spectrum, .. }) = (&self.0, *task);
        (task.progress)(0);
        let linked = Linked::new(&project.files, project.libraries())?;
        let editor = Editor::new(&linked, project, spectrum);
        let sites = editor.sites().len();
        let mut queue = Queue::new(editor, EquivalenceClasses::new(project, settings), settings);
        let (patches, counts, reused) = Default::default();
        let tallies = spectrum.tests.iter().map(TestTally::of_first_run).collect();
        let mut rounds = Rounds { task, settings, spectrum: Hash::of(spectrum), tallies, patches, counts, reused };
        let (mut size, mut is_exhausted) = (TRIAL_SIZE, false);
        while rounds.patches.len() < settings.patches && !rounds.is_late() {
            let allowed = settings.max_candidates.map_or(size, |most| size.min(most - rounds.counts.candidates));
            let drawn = queue.draw(allowed, &rounds.tallies, || rounds.is_late())?;
            if drawn.is_empty() {
                is_exhausted = queue.is_empty();
                break;
            }
            rounds.play(drawn)?;
            size = LARGEST_ROUND.min(2 * size);
        }
        let Rounds { mut patches, counts, reused, .. } = rounds;
        let (skipped, audit) =
            (queue.classes.skipped, (settings.audit > 0).then(|| queue.classes.audit(spectrum)).transpose()?);
        if settings.patches > 1 {
            task.rank(&mut patches)?;
        }
        Ok(Repair {
            patches,
            stop: if is_exhausted { StopReason::Finished } else { StopReason::OutOfTime },
            counts: Counts { duplicates: skipped.same_text, ..counts },
            seconds: task.start.elapsed().as_secs_f64(),
            note: format!("{}, {}", counted(counts.candidates, "candidate"), counted(counts.test_runs, "test run")),
            summary: summary(counts, sites, reused, skipped, audit),
            advice: match is_exhausted {
                _ if sites == 0 => "no patch: no failing test runs a statement of the main source",
                true => "no patch: every candidate was tried, and no single edit passes the tests",
                false => {
                    "no patch within the budget; run the same command again, or with a larger budget, to go on from here"
                }
            },
            details: json!({ "sites": sites, "skipped": skipped, "reused": reused, "audit": audit }),
            ..Repair::default()
        })
    }

    fn default_budget(&self) -> Option<Duration> {
        self.0.max_candidates.is_none().then_some(Self::TIME_LIMIT)
    }
}

struct Rounds<'a> {
    task: &'a RepairTask<'a>,
    settings: &'a SearchSettings,
    spectrum: Hash,
    tallies: Vec<TestTally>,
    patches: Vec<PlausiblePatch>,
    counts: Counts,
    /// Candidates whose verdicts came from an earlier run.
    reused: usize,
}

impl Rounds<'_> {
    fn is_late(&self) -> bool {
        self.task.deadline().is_some_and(|deadline| Instant::now() >= deadline)
    }

    fn play(&mut self, drawn: Vec<Candidate>) -> Result<()> {
        let (before, wanted) = (self.tallies.clone(), self.settings.patches - self.patches.len());
        // A wrong operator is a likelier fault than a lucky edit at a slightly more suspicious site, so those go first.
        let goes_first = |it: &Candidate| it.edit.kind == EditKind::Operator && self.settings.uses(Saving::EditOrder);
        let (operators, others) = drawn.into_iter().partition(goes_first);
        let groups = [by_file(operators), by_file(others)].concat();
        let first_sufficient = AtomicUsize::new(usize::MAX);
        let trials = map_in_order(&groups, self.task.jobs, |index, group| {
            let tried = self.trial(group, wanted, &|| first_sufficient.load(Ordering::Relaxed) < index)?;
            if tried.as_ref().is_some_and(|(trial, _)| trial.plausible.len() == wanted) {
                first_sufficient.fetch_min(index, Ordering::Relaxed);
            }
            Ok(tried)
        })?;
        for (group, (trial, reused)) in groups.iter().zip(trials).filter_map(|(group, tried)| Some((group, tried?))) {
            let still_wanted = self.settings.patches - self.patches.len();
            if still_wanted == 0 {
                break;
            }
            for candidate in trial.plausible.iter().take(still_wanted).map(|&index| &group[index]) {
                let (patch, line, kind) =
                    (candidate.patch(self.task.project), candidate.site.line, candidate.edit.kind);
                let description = format!("at {}:{line}, which {}", patch.files[0].path, kind.describe());
                let details = json!({ "line": line, "edit": kind });
                self.patches.push(PlausiblePatch { patch, description, details, assessment: None });
            }
            for ((tally, before), after) in self.tallies.iter_mut().zip(&before).zip(&trial.tallies) {
                tally.absorb(before, after);
            }
            self.counts.add(&trial.counts);
            self.reused += if reused { trial.counts.candidates } else { 0 };
        }
        Ok(())
    }

    /// The trial, and whether it came from the store. `None` if it was not begun.
    fn trial(
        &self,
        candidates: &[Candidate],
        wanted: usize,
        is_needless: &dyn Fn() -> bool,
    ) -> Result<Option<(TrialResult, bool)>> {
        let inputs = TrialInputs {
            project: self.task.project,
            spectrum_hash: self.spectrum,
            without: &self.settings.without,
            candidates,
            tallies: &self.tallies,
            wanted,
            spectrum: Unkeyed(self.task.spectrum),
            deadline: Unkeyed(self.task.deadline()),
            is_needless: Unkeyed(is_needless),
        };
        let store = self.settings.resumes.then_some(self.task.store);
        let (trial, reused) = match store.and_then(|store| store.get::<TrialResult>(inputs.key())) {
            Some(trial) => (trial, true),
            None if is_needless() || self.is_late() => return Ok(None),
            None => (inputs.compute()?, false),
        };
        if let Some(store) = store.filter(|_| trial.complete && !reused) {
            store.put(inputs.key(), &trial);
        }
        self.task.project.unsteady(&trial.unsteady);
        (self.task.progress)(trial.counts.candidates);
        Ok(Some((trial, reused)))
    }
}

fn summary(counts: Counts, sites: usize, reused: usize, skipped: Skipped, audit: Option<Audit>) -> Vec<String> {
    let Skipped { same_text, dead_code, instruction_order } = skipped;
    let resumed =
        (reused > 0).then(|| format!("resumed: {} were tried by an earlier run", counted(reused, "candidate")));
    let tried = format!(
        "{} at {} ({} did not compile), {}, {}",
        counted(counts.candidates, "candidate"),
        counted(sites, "site"),
        counts.not_compiling,
        counted(counts.compilations, "compilation"),
        counted(counts.test_runs, "test run")
    );
    let skipped = format!(
        "skipped as equivalent: {same_text} by text, {dead_code} as dead code, {instruction_order} by instruction order"
    );
    let audit = audit.map(|Audit { agreed, checked }| {
        format!(
            "audit: {} of {} skipped candidates got their representative's verdicts",
            agreed.total(),
            checked.total()
        )
    });
    resumed.into_iter().chain([tried, skipped]).chain(audit).collect()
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
