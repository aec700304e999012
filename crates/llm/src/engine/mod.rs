//! The repair loop: plain prompts, then prompts with a specification; then more patches, tests, and a ranking.

mod obstacles;
mod patching;
mod prompts;
mod reading;
mod report;
mod session;
mod site;
mod specifying;
mod state;
mod testing;
mod trial;

use eapr_base::{Error, ErrorKind, Result};
use eapr_jvm::{Patch, PullRequest};
use eapr_repair::{Engine, Repair, RepairTask, StopReason};
use session::Session;
pub use state::Guidance;

use super::client::{Model, Stop};
use super::code::MethodIndex;
use super::params::{LlmParams, Prompts};

pub struct LlmEngine {
    /// Each repair starts from a copy, and so has the whole budget.
    pub model: Model,
    pub params: LlmParams,
    pub guidance: Guidance,
}

impl LlmEngine {
    /// Raised when a prompt changes, or the same replies could give another result.
    pub const VERSION: u32 = 1;
}

impl Engine for LlmEngine {
    fn repair(&self, task: &RepairTask) -> Result<Repair> {
        let given = self
            .guidance
            .diff
            .as_ref()
            .map(|(file, diff)| PullRequest::read_file(file, diff, task.project))
            .transpose()?
            .map(|request| request.patch);
        let (index, mut model) = (MethodIndex::of_project(task.project, task.store)?, self.model.clone());
        (model.max_tokens, model.deadline) = (self.params.max_tokens, task.deadline());
        model.prices = self.params.prices();
        let mut session = Session::new(task, &self.params, &self.guidance, &index, model);
        let stop = match search(&mut session, given).and_then(|()| session.widen()) {
            Ok(()) => StopReason::Finished,
            Err(Stop::Tokens) => StopReason::OutOfTokens,
            Err(Stop::Time) => StopReason::OutOfTime,
            Err(Stop::Failed(error))
                if !session.trials.plausible.is_empty() && error.kind() != ErrorKind::Interrupted =>
            {
                session.note(format!("warning: {error}; the patches so far are kept"));
                StopReason::Finished
            }
            Err(Stop::Failed(error)) => return Err(error),
        };
        if session.trials.plausible.is_empty() {
            session.obstacles.check()?;
            let delay = session.model.delay;
            if stop == StopReason::OutOfTime && task.limit.is_some_and(|limit| delay > limit / 10) {
                let message = format!("the time ran out, and {} s of it went on a busy model server", delay.as_secs());
                return Err(Error::new(message).help("run again to go on from here, perhaps with fewer --jobs"));
            }
        }
        session.report(stop)
    }
}

/// Until one patch is plausible.
fn search(session: &mut Session, given: Option<Patch>) -> Result<(), Stop> {
    let Session { params, guidance, .. } = *session;
    session.find_suspects()?;
    session.take_given_specification()?;
    if given.map_or(Ok(false), |patch| session.take_given_patch(&patch))? || session.suspects.is_empty() {
        return Ok(());
    }
    let (mut next_plain, all) = (0, params.max_tokens);
    if guidance.specification.is_none() {
        match params.prompts {
            Prompts::Plain => return session.run_rounds(&mut next_plain, all, false),
            Prompts::Mixed => match session.run_rounds(&mut next_plain, all / 2, false) {
                Ok(()) | Err(Stop::Tokens) if session.trials.plausible.is_empty() => {}
                ended => return ended,
            },
            Prompts::Specified => {}
        }
        session.specify()?;
    }
    if session.accepted_specification().is_some() {
        session.run_rounds(&mut 0, all, true)
    } else {
        session.run_rounds(&mut next_plain, all, false)
    }
}
