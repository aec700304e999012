//! Adaptive repair, after Weimer, Fry and Forrest's AE: try single edits, likeliest first, while a better patch can come.

use std::time::{Duration, Instant};

use eapr_base::Result;
use eapr_base::words::counted;
use eapr_jvm::Counts;
use serde_json::json;

use super::audit::Audit;
use super::edits::{Editor, Linked};
use super::engine::{Engine, PlausiblePatch, Repair, RepairTask, StopReason};
use super::equivalence::{EquivalenceClasses, Skipped};
use super::finalists::{Finalist, Passed};
use super::queue::Queue;
use super::rounds::{LARGEST_ROUND, Rounds};
use super::sample::Sample;
use super::screen::Outcome;
use super::settings::{Saving, SearchSettings};

const FIRST_ROUND: usize = 128;
/// A survey costs about as much as a few hundred candidates.
const CANDIDATES_A_SURVEY: usize = 512;

pub struct AdaptiveSearch(pub SearchSettings);

impl AdaptiveSearch {
    /// Raised when the same bug could get another outcome, so that recorded attempts are made again.
    pub const VERSION: u32 = 2;
    pub const TIME_LIMIT: Duration = Duration::from_secs(120);

    fn run(&self, task: &RepairTask) -> Result<Repair> {
        let (settings, RepairTask { project, spectrum, .. }) = (&self.0, *task);
        (task.progress)(0);
        let linked = Linked::new(&project.files, project.libraries())?;
        let editor = Editor::new(&linked, project, spectrum);
        let sites = editor.sites().len();
        let mut queue = Queue::new(editor, EquivalenceClasses::new(project, settings), settings);
        let (mut rounds, mut tested) = (Rounds::new(task, settings)?, Sample::new(settings.audit));
        self.search(&mut queue, &mut rounds, &mut tested)?;

        let (Rounds { finalists, counts, reused, .. }, skipped) = (&rounds, queue.classes.skipped);
        let leaders = finalists.iter().take(settings.patches).enumerate();
        // The best stands even if the budget cut its check short, and the others once their own tests pass.
        let shown =
            leaders.filter(|(place, it)| it.passed != Passed::SomeTests || *place == 0 && settings.cuts_final_check);
        let mut patches: Vec<_> = shown.map(|(_, finalist)| plausible(finalist, task)).collect();
        if settings.patches > 1 && patches.iter().all(|patch| patch.unchecked == 0) {
            task.assess(&mut patches)?;
        }
        let audit = (settings.audit > 0).then(|| Audit::run(&queue.classes.samples, &tested, task)).transpose()?;
        let is_exhausted = queue.is_empty() && !rounds.has_untried;
        Ok(Repair {
            patches,
            stop: if is_exhausted { StopReason::Finished } else { StopReason::OutOfTime },
            counts: Counts { duplicates: skipped.same_text, ..*counts },
            seconds: task.start.elapsed().as_secs_f64(),
            note: format!("{}, {}", counted(counts.candidates, "candidate"), counted(counts.test_runs, "test run")),
            summary: summary(*counts, sites, *reused, skipped, audit.as_ref()),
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

    fn search(&self, queue: &mut Queue, rounds: &mut Rounds, tested: &mut Sample<Outcome>) -> Result<()> {
        let mut size = FIRST_ROUND;
        loop {
            let (last_call, most) = (rounds.last_call(), self.0.max_candidates.unwrap_or(usize::MAX));
            let is_late = || last_call.is_some_and(|last_call| Instant::now() >= last_call);
            // In the order of the file, any patch is as good as the next.
            let floor =
                rounds.floor().map_or(0.0, |floor| if self.0.uses(Saving::EditOrder) { floor } else { f64::MAX });
            let room = size.min(most - rounds.counts.candidates);
            let sites = queue.angelic_sites(if is_late() { 0 } else { room / CANDIDATES_A_SURVEY }, floor);
            for ((site, _), conditions) in sites.iter().zip(rounds.survey(&sites)?) {
                queue.add_synthesised(*site, &conditions);
            }
            let drawn = queue.draw(room, floor, is_late)?;
            if drawn.is_empty() && (!sites.is_empty() || size < CANDIDATES_A_SURVEY) {
                size = size.max(CANDIDATES_A_SURVEY);
                continue;
            }
            if drawn.is_empty() {
                let before = rounds.finalists.len();
                rounds.check_leaders(true)?;
                // The loss of a finalist lowers the floor.
                if rounds.finalists.len() == before {
                    return Ok(());
                }
                continue;
            }
            for (candidate, outcome) in drawn.iter().zip(rounds.play(&drawn)?) {
                let Some(outcome) = outcome else { continue };
                queue.learn(candidate, outcome);
                tested.offer(candidate, || outcome);
            }
            rounds.check_leaders(false)?;
            size = LARGEST_ROUND.min(2 * size);
        }
    }
}

impl Engine for AdaptiveSearch {
    fn repair(&self, task: &RepairTask) -> Result<Repair> {
        let is_unlimited = task.limit.is_none() && self.0.max_candidates.is_none();
        let Some(time) = self.0.search_time.or(is_unlimited.then_some(Self::TIME_LIMIT)) else { return self.run(task) };
        let search = Self(SearchSettings { cuts_final_check: false, ..self.0.clone() });
        search.run(&RepairTask { start: Instant::now(), limit: Some(time), ..*task })
    }
}

fn plausible(Finalist { candidate, passed, chance, .. }: &Finalist, task: &RepairTask) -> PlausiblePatch {
    let (patch, line, kind) = (candidate.patch(task.project), candidate.site.line, candidate.edit.kind);
    let mut description = format!("at {}:{line}, which {}", patch.files[0].path, kind.describe());
    if !candidate.siblings.is_empty() {
        description += &format!(" there and at {}", counted(candidate.siblings.len(), "like site"));
    }
    let unchecked = match passed {
        Passed::Suite(unchecked) => unchecked.len(),
        _ => task.spectrum.tests.len(),
    };
    PlausiblePatch {
        unchecked,
        chance: chance.clone(),
        ..PlausiblePatch::new(patch, description, json!({ "line": line, "edit": kind }))
    }
}

fn summary(counts: Counts, sites: usize, reused: usize, skipped: Skipped, audit: Option<&Audit>) -> Vec<String> {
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
    resumed.into_iter().chain([tried, skipped]).chain(audit.into_iter().flat_map(Audit::describe)).collect()
}
