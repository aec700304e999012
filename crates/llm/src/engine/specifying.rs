//! Getting a specification that the checker accepts: from the model, in a few rounds, or from a person's file.

use eapr_base::{Error, Result};

use super::session::Session;
use super::state::Specified;
use super::{prompts, reading};
use crate::client::{ChatRequest, Stop};
use crate::code::{FileLine, MethodId};
use crate::jml::{Checker, Specification, SpecificationVerdict};

/// The first line of a specification's file says which method it is for.
const PLACE_MARK: &str = "// for ";

impl Specified {
    /// As a file that a person can edit and give back.
    pub fn file(&self) -> String {
        format!("{PLACE_MARK}{}\n{}", self.at, self.jml)
    }
}

impl Session<'_> {
    pub fn accepted_specification(&self) -> Option<&Specified> {
        self.specification.as_ref().filter(|specified| specified.verdict.is_accepted())
    }

    pub fn place_of_given_specification(&self) -> Option<FileLine> {
        let (_, text) = self.guidance.specification.as_ref()?;
        text.lines().next()?.strip_prefix(PLACE_MARK)?.trim().parse().ok()
    }

    pub fn take_given_specification(&mut self) -> Result<()> {
        let Some(((name, text), suspect)) = self.guidance.specification.as_ref().zip(self.suspects.first()) else {
            return Ok(());
        };
        let verdict = self.check(suspect.method, &Specification::in_text(text), 0)?;
        if verdict.is_accepted() {
            return Ok(());
        }
        Err(Error::new(format!("the specification in {name} is {}:\n{}", verdict.name(), verdict.reasons().join("\n")))
            .help("mend it and run again, or leave out --specification"))
    }

    /// A specification that the bug breaks is what is wanted, so only a malformed or rejected one goes back.
    pub fn specify(&mut self) -> Result<(), Stop> {
        let (method, params) = (self.suspects[0].method, self.params);
        if self.index.is_constructor(method) {
            self.note(format!("{} is a constructor, which the checker does not take", self.index.title(method)));
            return Ok(());
        }
        let start = params.start_replies.then(|| prompts::specification_start(self.index, method));
        for round in 1..=params.specification_rounds {
            let request = |session: &Session, context: &_| {
                let messages = prompts::specification(context, session.specification.as_ref(), start);
                // A started reply is one clause, since each further one is another chance to be malformed.
                let stop = if start.is_some() { vec!["```", "\n"] } else { Vec::new() };
                ChatRequest { stop, ..session.request(messages, &format!("specification {round}")) }
            };
            let Some(reply) = self.ask(method, request)? else { break };
            let mut text = format!("{}{}", start.unwrap_or_default(), reply.text);
            if reply.cut_off && start.is_none() {
                text.truncate(text.rfind('\n').unwrap_or(0));
            }
            if self.check(method, &Specification::in_text(&text), round)?.is_accepted() {
                break;
            }
        }
        Ok(())
    }

    fn check(
        &mut self,
        method: MethodId,
        specification: &Specification,
        rounds: usize,
    ) -> Result<SpecificationVerdict> {
        let (task, index, jml) = (self.task, self.index, specification.annotations());
        let checker = Checker {
            project: task.project,
            index,
            method,
            tests: self.tests_of(method),
            openjml: self.guidance.openjml.as_deref(),
        };
        let verdict = if reading::starts_a_program(&jml.replace("//@", ""), "") {
            SpecificationVerdict::Malformed(vec!["a specification may not start another program".into()])
        } else {
            checker.check(specification, &mut self.validator.runner)?
        };
        let reason = verdict.reasons().first().map_or("no test violates it", String::as_str);
        self.note(format!("the specification of {} is {}: {reason}", index.title(method), verdict.name()));
        let unchecked = specification.unchecked();
        if verdict.is_accepted() && !unchecked.is_empty() {
            self.note(format!("not checked: {}", unchecked.join(" ")));
        }
        let at = format!("{}:{}", index.files[method.file].path, index.lines(method).start);
        self.specification = Some(Specified { method, at, jml, verdict: verdict.clone(), unchecked, rounds });
        Ok(verdict)
    }
}
