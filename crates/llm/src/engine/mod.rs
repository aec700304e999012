//! The repair loop: plain prompts, then prompts with a specification; then more patches, tests, and a ranking.

mod patching;
mod prompts;
mod ranking;
mod reading;
mod session;
mod site;
mod specifying;
mod testing;
mod trial;

use std::path::PathBuf;

use eapr_assess::Patch;
use eapr_base::error::{Kind, Result};
use eapr_base::store::Store;
use eapr_jvm::{Project, Spectrum};
pub use ranking::Ranked;
use session::Session;
pub use specifying::Specified;
pub use testing::GeneratedTests;
pub use trial::Counts;

use super::LlmParams;
use super::client::{Model, Stop};
use super::code::{Index, Place};
use super::params::Prompts;

/// Changes whenever the same replies could give another result, or a prompt changes.
pub const ENGINE_VERSION: u32 = 1;

pub struct Task<'a> {
    pub project: &'a Project,
    pub spectrum: &'a Spectrum,
    pub store: &'a Store,
    pub params: &'a LlmParams,
    pub guidance: Guidance,
    /// Hears of each step, in a sentence.
    pub note: &'a dyn Fn(&str),
}

/// What a person adds.
#[derive(Default)]
pub struct Guidance {
    pub report: Option<String>,
    pub at: Option<Place>,
    /// A file's name and text.
    pub specification: Option<(String, String)>,
    pub patch: Option<Patch>,
    pub openjml: Option<PathBuf>,
}

pub struct Repaired {
    pub ending: Ending,
    /// Best first.
    pub patches: Vec<Ranked>,
    /// Of the patches that fail a test, the one that got furthest.
    pub closest: Option<Patch>,
    pub specification: Option<Specified>,
    pub tests: Option<GeneratedTests>,
    pub counts: Counts,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    Plausible,
    /// Every round was run.
    NoPatch,
    OutOfTokens,
    OutOfTime,
}

pub fn repair(task: &Task, model: &mut Model) -> Result<Repaired> {
    let index = Index::of_project(task.project, task.store)?;
    model.max_tokens = task.params.max_tokens;
    let mut session = Session::new(task, &index, model);
    let stopped = search(&mut session).and_then(|()| session.widen()).err();
    let is_found = !session.trials.plausible.is_empty();
    let ending = match stopped {
        Some(Stop::Failed(error)) if is_found && error.kind() == Kind::Input => {
            (task.note)(&format!("warning: {error}; the patches so far are kept"));
            Ending::Plausible
        }
        Some(Stop::Failed(error)) => return Err(error),
        _ if is_found => Ending::Plausible,
        Some(Stop::Tokens) => Ending::OutOfTokens,
        Some(Stop::Time) => Ending::OutOfTime,
        None => Ending::NoPatch,
    };
    let patches = session.ranked()?;
    let Session { trials, specification, tests, .. } = session;
    Ok(Repaired {
        ending,
        patches,
        closest: trials.closest.map(|(_, patch)| patch),
        specification,
        tests,
        counts: trials.counts,
    })
}

/// Until one patch is plausible.
fn search(session: &mut Session) -> Result<(), Stop> {
    let Task { params, guidance, .. } = session.task;
    session.find_suspects()?;
    session.take_given_specification()?;
    if session.take_given_patch()? || session.suspects.is_empty() {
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
