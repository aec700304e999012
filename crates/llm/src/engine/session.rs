//! The state of one repair, where its suspects come from, and how it puts a question that may be too long.

use eapr_base::{Error, keyed_draw};
use eapr_jvm::{TestRun, Validator};
use eapr_repair::RepairTask;
use eapr_tables::Formula;

use super::obstacles::Obstacles;
use super::prompts;
use super::site::RewriteSite;
use super::state::{GeneratedTests, Guidance, Specified, Trials};
use crate::client::{ChatReply, ChatRequest, Message, Model, Refusal, Stop};
use crate::code::{BugEvidence, FailingTest, MethodContext, MethodId, MethodIndex};
use crate::locate::{Adviser, SuspiciousLine, fuse_with_coverage, locate};
use crate::params::LlmParams;

/// Below this, a context holds little but the method.
const LEAST_CONTEXT: u64 = 100;

pub struct Session<'a> {
    pub task: &'a RepairTask<'a>,
    pub params: &'a LlmParams,
    pub guidance: &'a Guidance,
    pub index: &'a MethodIndex,
    pub model: Model,
    pub validator: Validator<'a>,
    /// Best first.
    pub suspects: Vec<SuspiciousLine>,
    pub trials: Trials,
    pub specification: Option<Specified>,
    pub tests: Option<GeneratedTests>,
    pub obstacles: Obstacles,
    evidence: BugEvidence,
    /// Halved whenever the server finds a prompt too long.
    context_tokens: u64,
}

impl<'a> Session<'a> {
    pub fn new(
        task: &'a RepairTask<'a>,
        params: &'a LlmParams,
        guidance: &'a Guidance,
        index: &'a MethodIndex,
        model: Model,
    ) -> Self {
        let mut evidence = BugEvidence::new(guidance.report.clone(), &task.spectrum.failures(), index);
        for (FailingTest { error, .. }, run) in evidence.failing.iter_mut().zip(task.spectrum.failing()) {
            *error = Some(prompts::reason(run, task.project));
        }
        Self {
            task,
            params,
            guidance,
            index,
            model,
            validator: Validator::new(task.project, task.spectrum),
            suspects: Vec::new(),
            trials: Trials::default(),
            specification: None,
            tests: None,
            obstacles: Obstacles::default(),
            evidence,
            context_tokens: params.context_tokens,
        }
    }

    pub fn note(&self, sentence: impl AsRef<str>) {
        (self.task.note)(sentence.as_ref());
    }

    /// By coverage. A report reorders the methods, and a place that the user names overrules both.
    pub fn find_suspects(&mut self) -> Result<(), Stop> {
        let (RepairTask { project, spectrum, store, .. }, guidance) = (self.task, self.guidance);
        let mut seen = std::collections::BTreeSet::new();
        for ranked in spectrum.ranking(Formula::Ochiai).iter().filter(|ranked| ranked.failing > 0) {
            let (file, line) = (project.file_of(&ranked.line.class), ranked.line.number);
            let suspect =
                file.and_then(|file| self.index.method_at(file, line)).map(|method| SuspiciousLine { method, line });
            let site = suspect.and_then(|suspect| RewriteSite::line(self.index, suspect));
            if site.is_some_and(|site| seen.insert((site.method, site.span.start))) {
                self.suspects.extend(suspect);
            }
        }
        if let Some(place) = guidance.at.clone().or_else(|| self.place_of_given_specification()) {
            let named = SuspiciousLine { method: self.index.find(&place)?, line: place.line };
            if self.index.files[named.method.file].is_test {
                return Err(Error::new(format!("{} is a test", place.file))
                    .help("a patch may change only the main source")
                    .into());
            }
            self.suspects.retain(|suspect| suspect.method == named.method && *suspect != named);
            if self.suspects.is_empty() || RewriteSite::line(self.index, named).is_some() {
                self.suspects.insert(0, named);
            }
        } else if guidance.report.is_some() && self.suspects.iter().any(|other| other.method != self.suspects[0].method)
        {
            let adviser =
                Adviser { model: &mut self.model, reply_tokens: self.params.reply_tokens, note: self.task.note };
            let by_text = locate(self.index, &self.evidence, &project.folder, store, Some(adviser))?;
            self.suspects = fuse_with_coverage(&self.suspects, &by_text);
        }
        if self.suspects.is_empty() {
            self.note("no failing test runs a method of the main source; name one with --at FILE:LINE");
        }
        Ok(())
    }

    /// The tests that run a line of `method`, as they ran on the bug.
    pub fn tests_of(&self, method: MethodId) -> Vec<&'a TestRun> {
        let (spectrum, lines) = (self.task.spectrum, self.index.lines(method));
        let in_file = |class| self.task.project.file_of(class) == Some(method.file);
        let inside: Vec<_> =
            spectrum.lines.iter().map(|line| lines.contains(&line.number) && in_file(&line.class)).collect();
        spectrum.tests.iter().filter(|run| run.lines.iter().any(|&line| inside[line as usize])).collect()
    }

    pub fn failing_test(&self) -> Option<MethodId> {
        self.evidence.failing.iter().find_map(|test| test.method)
    }

    /// A request with the user's settings. `purpose` gives it a seed of its own.
    pub fn request(&self, messages: Vec<Message>, purpose: &str) -> ChatRequest {
        let params = self.params;
        // Some servers take only 31 bits.
        let seed = (keyed_draw(params.seed, purpose) >> 33) as u32;
        ChatRequest {
            messages,
            stop: Vec::new(),
            reply_tokens: params.reply_tokens,
            temperature: params.temperature,
            seed,
        }
    }

    pub fn context(&self, method: MethodId) -> MethodContext {
        let passing = self.tests_of(method).into_iter().filter(|run| !run.verdict.is_failure());
        let passing = passing.filter_map(|run| self.index.method_named(run.test.class(), run.test.method()?));
        let mut evidence =
            BugEvidence { passing: passing.take(BugEvidence::MOST_PASSING).collect(), ..self.evidence.clone() };
        evidence.passing.dedup();
        self.index.context(method, &evidence, self.context_tokens)
    }

    /// Asks about `method`, with less context for as long as the server finds it too long. `None` if it is refused.
    pub fn ask(
        &mut self,
        method: MethodId,
        request: impl Fn(&Self, &MethodContext) -> ChatRequest,
    ) -> Result<Option<ChatReply>, Stop> {
        let (before, mut shortened_for) = (self.context_tokens, None);
        loop {
            let context = self.context(method);
            let request = request(self, &context);
            let refusal = match self.model.chat(&request, self.task.note)? {
                Ok(reply) => {
                    if let Some(cause) = shortened_for {
                        let tokens = self.context_tokens;
                        self.warn(format!("{cause}, so context is cut to {tokens} tokens; --context-tokens sets it"));
                    }
                    self.obstacles.count_reply(reply.flaw)?;
                    return Ok(Some(reply));
                }
                Err(refusal) => refusal,
            };
            let cause = match refusal {
                Refusal::TooLong => "the server found a prompt too long",
                Refusal::Cut => "the server read only a part of a long prompt",
                Refusal::Filtered => "the server's content filter refused a prompt",
            };
            if refusal == Refusal::Filtered || context.items.len() == 1 || self.context_tokens < LEAST_CONTEXT {
                self.warn(format!("{cause}, so a question about {} is left out", context.method));
                self.obstacles.count_refusal(refusal);
                self.context_tokens = before;
                return Ok(None);
            }
            (self.context_tokens, shortened_for) = (context.tokens.min(self.context_tokens) / 2, Some(cause));
        }
    }

    fn warn(&mut self, warning: String) {
        self.model.warn(&warning, self.task.note);
    }
}
