//! One tool's attempt at one bug. It counts as patched only if eapr itself sees the suite pass.

use std::path::Path;
use std::time::Instant;

use eapr_assess::{Patch, Validity, validate};
use eapr_base::error::Result;
use eapr_base::store::Store;
use eapr_base::words::counted;
use eapr_jvm::{Project, Spectrum};
use eapr_llm::{Ending, Guidance, LlmParams, Model, REPLIES_FOLDER, Server, Task};
use serde::{Deserialize, Serialize};

use super::launch::launch;
use super::{DeclaredTool, Settings, search};

/// Some tools offer thousands.
const MOST_VALIDATED: usize = 100;

/// A bug that is ready to be attempted.
pub struct Subject<'a> {
    pub id: &'a str,
    pub project: &'a Project,
    pub spectrum: &'a Spectrum,
    /// The folder of the pipeline file.
    pub study: &'a Path,
    pub store: &'a Store,
    /// Threads for the built-in search.
    pub jobs: usize,
    /// Where a language model is to be asked. With none, it has only its recorded replies.
    pub server: Option<&'a Server>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Patched,
    NoPatch,
    Timeout,
    Error,
}

pub struct Attempted {
    pub status: Status,
    /// The tool's own time, without building the project or validating its patches.
    pub seconds: f64,
    /// Of a language model's prompts and replies.
    pub tokens: Option<u64>,
    pub patch: Option<Patch>,
    /// What happened, where the status does not say it all.
    pub note: String,
    pub log: String,
}

impl Status {
    pub const ALL: [Self; 4] = [Self::Patched, Self::NoPatch, Self::Timeout, Self::Error];

    pub fn name(self) -> &'static str {
        ["patched", "no-patch", "timeout", "error"][self as usize]
    }
}

impl Subject<'_> {
    /// An error means that the tool could not be tried, which says nothing of the tool.
    pub fn attempt(&self, tool: &DeclaredTool) -> Result<Attempted> {
        match &tool.llm {
            Some(params) => self.ask(tool, params),
            None if tool.engine.is_some() => self.search(tool),
            None => self.launch(tool),
        }
    }

    fn ask(&self, tool: &DeclaredTool, params: &LlmParams) -> Result<Attempted> {
        let Self { project, spectrum, store, .. } = *self;
        let start = Instant::now();
        let mut model = Model::new(&params.model, self.server.cloned(), self.study.join(REPLIES_FOLDER));
        model.deadline = Some(start + tool.limit());
        let task = Task { project, spectrum, store, params, guidance: Guidance::default(), note: &|_| {} };
        let repaired = eapr_llm::repair(&task, &mut model)?;
        let status = match repaired.ending {
            Ending::Plausible => Status::Patched,
            Ending::NoPatch | Ending::OutOfTokens => Status::NoPatch,
            Ending::OutOfTime => Status::Timeout,
        };
        let specification =
            repaired.specification.map(|specified| format!(", {} specification", specified.verdict.name()));
        let noun = if model.usage.replies == 1 { "reply" } else { "replies" };
        Ok(Attempted {
            status,
            // Recorded replies would make the tool look faster than it is.
            seconds: start.elapsed().as_secs_f64() + model.usage.replayed_seconds,
            tokens: Some(model.usage.tokens()),
            patch: repaired.patches.into_iter().next().map(|ranked| ranked.patch),
            note: format!("{} {noun}{}", model.usage.replies, specification.unwrap_or_default()),
            log: model.transcript,
        })
    }

    fn search(&self, tool: &DeclaredTool) -> Result<Attempted> {
        let start = Instant::now();
        let deadline = Some(start + tool.limit());
        let settings = Settings { max_candidates: tool.max_candidates, ..Settings::until(deadline, self.jobs) };
        // Trials from the store would make the tool look faster than it is.
        let searched = search(self.project, self.spectrum, &settings, None, &|_| {})?;
        let status = match (searched.found.is_empty(), searched.exhausted) {
            (false, _) => Status::Patched,
            (true, true) => Status::NoPatch,
            (true, false) => Status::Timeout,
        };
        let note = format!(
            "{}, {}",
            counted(searched.counts.candidates, "candidate"),
            counted(searched.counts.test_runs, "test run")
        );
        let patch = searched.found.into_iter().next().map(|found| found.patch);
        Ok(Attempted { status, seconds: start.elapsed().as_secs_f64(), tokens: None, patch, note, log: String::new() })
    }

    fn launch(&self, tool: &DeclaredTool) -> Result<Attempted> {
        let launched = launch(tool, self)?;
        let mut runner = self.project.runner();
        let (mut tried, mut rejections) = (Vec::new(), Vec::new());
        let mut plausible = None;
        for (origin, offer) in launched.offers {
            let patch = match offer {
                Ok(patch) if tried.contains(&patch) || tried.len() == MOST_VALIDATED => continue,
                Ok(patch) => patch,
                Err(error) => {
                    rejections.push(format!("{origin}: {error}"));
                    continue;
                }
            };
            match validate(&patch, self.project, self.spectrum, &mut runner)?.validity {
                Validity::Plausible => {
                    plausible = Some(patch);
                    break;
                }
                Validity::DoesNotCompile(errors) => {
                    rejections.push(format!("{origin}: it does not compile: {}", errors[0]))
                }
                Validity::Fails { test, reason } => rejections.push(format!("{origin}: {test} fails: {reason}")),
            }
            tried.push(patch);
        }
        let mut notes = Vec::new();
        let status = match launched.status {
            _ if plausible.is_some() => Status::Patched,
            None => Status::Timeout,
            Some(exit) if exit.success() || !rejections.is_empty() => Status::NoPatch,
            Some(exit) => {
                let last = launched.log.lines().rfind(|line| !line.trim().is_empty() && !line.starts_with('\t'));
                notes.push(last.map_or(exit.to_string(), |last| format!("{exit}: {last:.200}")));
                Status::Error
            }
        };
        notes.extend(rejections.first().map(|first| format!("{} rejected, first {first}", rejections.len())));
        Ok(Attempted {
            status,
            seconds: launched.seconds,
            tokens: None,
            patch: plausible,
            note: notes.join("; "),
            log: launched.log,
        })
    }
}
