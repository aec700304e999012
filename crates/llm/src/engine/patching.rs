//! The patch loop of CigaR (Hidvégi, Etemadi, Bobadilla and Monperrus, 2024): short conversations, often restarted.

use eapr_java::lexer::{canonical, tokens};

use super::prompts::{History, Question};
use super::session::Session;
use super::site::RewriteSite;
use super::state::Outcome;
use super::{prompts, reading};
use crate::client::{ChatReply, ChatRequest, Stop};
use crate::code::{MethodContext, estimate_tokens};
use crate::params::Form;

/// A call draws as many replies as fit in this with its prompt.
const TOKENS_A_CALL: u64 = 3000;
/// Of one reply, so that a model that lists endless variants cannot hold the runner up.
const MOST_CANDIDATES: usize = 8;

impl Session<'_> {
    /// Runs rounds from `next` until a patch is plausible. None starts once `tokens` are spent.
    pub fn run_rounds(&mut self, next: &mut usize, tokens: u64, with_specification: bool) -> Result<(), Stop> {
        let params = self.params;
        let specified = self.accepted_specification().filter(|_| with_specification).map(|specified| specified.method);
        let suspects: Vec<_> = self
            .suspects
            .iter()
            .filter(|suspect| specified.is_none_or(|method| suspect.method == method))
            .copied()
            .collect();
        while *next < params.rounds && self.trials.plausible.is_empty() {
            if self.model.usage.tokens() >= tokens {
                return Err(Stop::Tokens);
            }
            let suspect = suspects[*next % suspects.len()];
            *next += 1;
            let kind = if with_specification { "specified" } else { "plain" };
            self.note(format!("round {next}, {kind}: {}:{}", self.index.files[suspect.method.file].path, suspect.line));
            for form in &params.forms {
                let site = match form {
                    Form::Line => RewriteSite::line(self.index, suspect),
                    Form::Method => Some(RewriteSite::method(self.index, suspect.method)),
                };
                if let Some(site) = site.filter(|_| self.trials.plausible.is_empty()) {
                    self.converse(&site, with_specification, &format!("round {next} {form:?}"), tokens)?;
                }
            }
        }
        Ok(())
    }

    /// After a plausible patch: asks for different ones, and for tests that may tell them apart.
    pub fn widen(&mut self) -> Result<(), Stop> {
        let Some(first) = self.trials.plausible.first() else { return Ok(()) };
        let with_specification = first.with_specification;
        let Some((site, _)) = first.written.clone() else { return Ok(()) };
        for call in 0..self.params.extra_calls {
            let found =
                self.trials.plausible.iter().filter_map(|plausible| Some(plausible.written.as_ref()?.1.clone()));
            let history = History { plausible: found.collect(), ..History::default() };
            self.call(&site, with_specification, &history, &format!("extra {call}"))?;
        }
        self.generate_tests(site.method)
    }

    fn converse(
        &mut self,
        site: &RewriteSite,
        with_specification: bool,
        purpose: &str,
        tokens: u64,
    ) -> Result<(), Stop> {
        let mut history = History::default();
        for call in 0..self.params.calls {
            let Some(tried) = self.call(site, with_specification, &history, &format!("{purpose} call {call}"))? else {
                break;
            };
            if !self.trials.plausible.is_empty() || self.model.usage.tokens() >= tokens {
                break;
            }
            history.add(tried);
        }
        Ok(())
    }

    /// Draws replies to one prompt until one is plausible. `None` if the prompt is too long for the model.
    fn call(
        &mut self,
        site: &RewriteSite,
        with_specification: bool,
        history: &History,
        purpose: &str,
    ) -> Result<Option<Vec<(String, Outcome)>>, Stop> {
        let (index, params) = (self.index, self.params);
        let request = |session: &Session, context: &MethodContext, sample: u64| {
            let specification = session
                .accepted_specification()
                .filter(|specified| with_specification && specified.method == site.method);
            let question =
                Question { index, site, context, specification, given: session.trials.given.as_ref(), history };
            let request =
                session.request(question.messages(params.start_replies), &format!("{purpose} sample {sample}"));
            if params.start_replies { bounded(request, site.old(index), site.form) } else { request }
        };
        let prompt_tokens = request(self, &self.context(site.method), 0).prompt_tokens();
        let samples = TOKENS_A_CALL.saturating_sub(prompt_tokens) / estimate_tokens(site.old(index)).max(1);
        let (mut tried, found_before) = (Vec::new(), self.trials.plausible.len());
        for sample in 0..samples.clamp(1, params.samples as u64) {
            let Some(mut reply) = self.ask(site.method, |session, context| request(session, context, sample))? else {
                return Ok(None);
            };
            if params.start_replies {
                self.restore_ends(site, &mut reply.text);
            }
            let candidates = self.candidates(site, &reply);
            if candidates.is_empty() {
                let why = if reply.cut_off {
                    "That was cut off. Reply with the code alone."
                } else {
                    "That holds no such code."
                };
                tried.push((format!("{:.200}", reply.text.trim()), Outcome::Unusable(why.into())));
            }
            for (site, code) in candidates.into_iter().take(MOST_CANDIDATES) {
                let outcome = self.try_code(&site, &code, with_specification)?;
                tried.push((code, outcome));
            }
            if self.trials.plausible.len() > found_before {
                break;
            }
        }
        Ok(Some(tried))
    }

    /// A started reply lacks its start, and the `;` at which it was stopped.
    fn restore_ends(&self, site: &RewriteSite, text: &mut String) {
        if site.form == Form::Method {
            text.insert_str(0, &prompts::method_start(self.index, site));
        } else if site.old(self.index).contains(['\n', '\r']) && !text.trim_end().ends_with([';', '}']) {
            text.push(';');
        }
    }

    /// What each block of a reply may mean, and where it would go.
    fn candidates(&self, site: &RewriteSite, reply: &ChatReply) -> Vec<(RewriteSite, String)> {
        let (name, whole) = (self.index.name(site.method), RewriteSite::method(self.index, site.method));
        // Annotations on lines of their own are kept, since a model seldom repeats them.
        let mut declared = whole.clone();
        declared.span.start += reading::declarations(whole.old(self.index), name).first().map_or(0, |own| own.start);
        let mut candidates = Vec::new();
        for (block, is_whole) in reading::blocks(&reply.text, reply.cut_off) {
            let declarations = reading::declarations(block, name);
            candidates.extend(declarations.iter().map(|span| (declared.clone(), block[span.clone()].to_owned())));
            match declarations.first() {
                _ if !is_whole || canonical(block).is_empty() => {}
                // It may come with methods that help it.
                Some(first) if tokens(&block[first.end..]).iter().any(|token| token.text == "{") => {
                    let is_bare = !tokens(&block[..first.start]).iter().any(|token| token.text == "{");
                    candidates.extend(is_bare.then(|| (declared.clone(), block[first.start..].to_owned())));
                }
                None if site.form == Form::Line => {
                    let (before, after) = site.surroundings(self.index);
                    let trimmed = reading::without_context(block, before, after);
                    if canonical(&trimmed) != canonical(block) {
                        candidates.push((site.clone(), trimmed));
                    }
                    candidates.push((site.clone(), block.to_owned()));
                }
                _ => {}
            }
        }
        candidates
    }
}

/// A reply that was started for the model is code from its first token, so it can be stopped where the code should end.
fn bounded(request: ChatRequest, old: &str, form: Form) -> ChatRequest {
    let stop = match form {
        Form::Line if old.contains(['\n', '\r']) => vec!["```", ";\n"],
        Form::Line => vec!["```", "\n"],
        Form::Method => vec!["```"],
    };
    ChatRequest { stop, reply_tokens: request.reply_tokens.min(2 * estimate_tokens(old) + 16), ..request }
}
