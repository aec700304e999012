//! Every word that the model is sent in a repair.
//!
//! What changes from one call to the next comes last in a prompt, so that a server can reuse its work on the rest.

use std::sync::LazyLock;

use eapr_base::unix_lines;
use eapr_java::lexer::tokens;
use eapr_jvm::{CompileError, Project, TestRun};
use regex::Regex;

use super::site::RewriteSite;
use super::state::{Outcome, Specified};
use crate::client::Message;
use crate::code::{MethodContext, MethodId, MethodIndex, SectionKind, estimate_tokens};
use crate::params::Form;

const SYSTEM: &str = "You repair bugs in Java programs.";
const MARKER: &str = "???";
const HISTORY_TOKENS: u64 = 1500;
const SHOWN_ERRORS: usize = 3;

/// A fixed example, since another of the project's bugs might come from the future.
const EXAMPLE_FAILURE: &str = "The test NamesTest.one fails: expected:<[A]> but was:<[]>";
const EXAMPLE_BEFORE: &str = "static String initial(String name) {\n    ";
const EXAMPLE_AFTER: &str = "\n}";
const EXAMPLE_WRONG: &str = "return name.substring(1, 1);";
const EXAMPLE_RIGHT: &str = "return name.substring(0, 1);";

const JML_RULES: &str = r"You write JML specifications of what a Java method should do, whatever its bug makes it do.
Use only requires, ensures, signals, signals_only, also, normal_behavior, exceptional_behavior, \result, \old, ==>, <==>, and \forall, \exists and \sum over bounded integers. Reply with the annotations alone.";
const JML_EXAMPLE_METHOD: &str = "static int smallest(int[] values) {
    int best = 0;
    for (int value : values) best = Math.min(best, value);
    return best;
}";
const JML_EXAMPLE: &str = r"//@ requires values.length > 0;
//@ ensures (\forall int i; 0 <= i && i < values.length; \result <= values[i]);";

/// What a conversation has tried so far.
#[derive(Default)]
pub struct History {
    /// Distinct patches that failed a test, each with its error; the newest last.
    pub failed: Vec<(String, String)>,
    /// One of the last call's replies, with its error.
    pub last: Option<(String, String)>,
    pub plausible: Vec<String>,
}

pub struct Question<'a> {
    pub index: &'a MethodIndex,
    pub site: &'a RewriteSite,
    pub context: &'a MethodContext,
    pub specification: Option<&'a Specified>,
    /// A person's diff, and why it is not enough.
    pub given: Option<&'a (String, String)>,
    pub history: &'a History,
}

impl History {
    /// A reply that fails a test says more than one that does not compile.
    pub fn add(&mut self, tried: Vec<(String, Outcome)>) {
        let (mut failed, mut unusable) = (None, None);
        for (code, outcome) in tried {
            match outcome {
                Outcome::Fails(why) => {
                    let entry = (code.trim().to_owned(), why);
                    self.failed.extend(Some(entry.clone()).filter(|entry| !self.failed.contains(entry)));
                    failed = Some(entry);
                }
                Outcome::Unusable(why) => unusable = Some((code.trim().to_owned(), why)),
                Outcome::Plausible => {}
            }
        }
        self.last = failed.or(unusable);
    }

    /// The newest failures that fit in `tokens`, grouped by error.
    fn failures(&self, mut tokens: u64) -> String {
        let mut groups: Vec<(&str, String)> = Vec::new();
        for (code, why) in self.failed.iter().rev().filter(|&entry| Some(entry) != self.last.as_ref()) {
            let Some(left) = tokens.checked_sub(estimate_tokens(code) + estimate_tokens(why)) else { break };
            tokens = left;
            match groups.iter_mut().find(|group| group.0 == why) {
                Some(group) => group.1 += &fenced(code),
                None => groups.push((why, fenced(code))),
            }
        }
        groups.iter().map(|(why, codes)| format!("These were tried:\n{codes}{why}\n\n")).collect()
    }
}

impl Question<'_> {
    pub fn messages(&self, start_reply: bool) -> Vec<Message> {
        let Self { index, site, history, .. } = *self;
        let (before, after) = site.surroundings(index);
        let request = request(site.form, [before, site.old(index), after], start_reply);
        let mut messages = vec![Message::system(SYSTEM)];
        if history.last.is_none() && history.plausible.is_empty() {
            messages.extend(example(site.form, start_reply));
        }
        let mut prompt = background(self.context, self.specification);
        if let Some((diff, why)) = self.given {
            prompt += &format!("A person tried this, which may be close:\n```diff\n{diff}```\n{why}\n\n");
        }
        prompt +=
            &history.failures(HISTORY_TOKENS.saturating_sub(estimate_tokens(&prompt) + estimate_tokens(&request)));
        if !history.plausible.is_empty() {
            let found: String = history.plausible.iter().map(|code| fenced(code.trim())).collect();
            prompt += &format!("These pass every test, but may be wrong. Give a different fix.\n{found}\n");
        }
        messages.push(Message::user(prompt + &request));
        if let Some((code, why)) = &history.last {
            messages.extend([Message::assistant(fenced(code)), Message::user(format!("{why}\nTry again."))]);
        }
        if start_reply {
            // Tokenisers join the last space of an indentation to the word after it.
            let line_start = || format!("```java\n{}", unix_lines(before.strip_suffix(' ').unwrap_or(before)));
            messages.push(Message::assistant(if site.form == Form::Line {
                line_start()
            } else {
                method_start(index, site)
            }));
        }
        messages
    }
}

/// Through the method's opening brace.
pub fn method_start(index: &MethodIndex, site: &RewriteSite) -> String {
    let header =
        &index.files[site.method.file].text[index.documented_span(site.method).start..=index.body_start(site.method)];
    format!("```java\n{}", unix_lines(header))
}

/// Far enough into a postcondition that a small model goes on in Java and not in English.
pub fn specification_start(index: &MethodIndex, method: MethodId) -> &'static str {
    let is_void = tokens(index.header(method)).iter().any(|token| token.text == "void");
    if is_void { "```java\n//@ ensures (" } else { "```java\n//@ ensures \\result" }
}

fn request(form: Form, [before, old, after]: [&str; 3], start_reply: bool) -> String {
    match form {
        Form::Method => format!(
            "{}This method has the bug. Write the whole corrected method.",
            fenced(&format!("{before}{old}{after}"))
        ),
        Form::Line => {
            let wanted = if start_reply {
                "the method with correct code in its place"
            } else {
                "only the code that belongs there"
            };
            let marked = fenced(&format!("{before}{MARKER}{after}"));
            format!("{marked}The code at {MARKER} was `{}`, which is wrong. Write {wanted}.", unix_lines(old))
        }
    }
}

fn example(form: Form, start_reply: bool) -> [Message; 2] {
    let request = request(form, [EXAMPLE_BEFORE, EXAMPLE_WRONG, EXAMPLE_AFTER], start_reply);
    let method = format!("{EXAMPLE_BEFORE}{EXAMPLE_RIGHT}{EXAMPLE_AFTER}");
    let answer = if form == Form::Line && !start_reply { EXAMPLE_RIGHT } else { &method };
    [Message::user(format!("{EXAMPLE_FAILURE}\n\n{request}")), Message::assistant(fenced(answer).trim_end())]
}

/// All of the context but the method, which each prompt shows in its own way.
fn background(context: &MethodContext, specification: Option<&Specified>) -> String {
    let mut text: String =
        context.items.iter().filter(|item| item.kind != SectionKind::Method).map(|item| format!("{item}\n")).collect();
    if let Some(Specified { jml, verdict, .. }) = specification {
        text += &format!("{} must meet this JML specification:\n{}", context.method, fenced(jml.trim_end()));
        text.extend(verdict.reasons().iter().take(SHOWN_ERRORS).map(|reason| format!("With the bug, {reason}\n")));
        text += "\n";
    }
    text
}

/// `earlier` is the last specification, which the checker did not accept.
pub fn specification(context: &MethodContext, earlier: Option<&Specified>, start: Option<&str>) -> Vec<Message> {
    let request = |method: &str| format!("{}Specify what this method should do.", fenced(method));
    let mut messages = vec![
        Message::system(JML_RULES),
        Message::user(request(JML_EXAMPLE_METHOD)),
        Message::assistant(fenced(JML_EXAMPLE).trim_end()),
        Message::user(background(context, None) + &request(&context.items[0].text)),
    ];
    if let Some(Specified { jml, verdict, .. }) = earlier {
        let reasons =
            verdict.reasons().iter().take(SHOWN_ERRORS).map(|reason| format!("{reason:.400}\n")).collect::<String>();
        let complaint = format!("That specification is {}:\n{reasons}Write it again, corrected.", verdict.name());
        messages.extend([Message::assistant(fenced(jml.trim_end())), Message::user(complaint)]);
    }
    messages.extend(start.map(Message::assistant));
    messages
}

/// `earlier` is the last reply, and why it was of no use.
pub fn tests(
    context: &MethodContext,
    specification: Option<&Specified>,
    earlier: Option<&(String, String)>,
) -> Vec<Message> {
    let request = "This method has a bug. Write one JUnit class, in the style of the failing test, that tests what it \
                   should do: each case, its boundaries and its exceptions.";
    let prompt = format!("{}{}{request}", background(context, specification), fenced(&context.items[0].text));
    let mut messages = vec![Message::system("You write unit tests for Java programs."), Message::user(prompt)];
    if let Some((code, why)) = earlier {
        messages.extend([Message::assistant(fenced(code)), Message::user(format!("{why}\nWrite the class again."))]);
    }
    messages
}

pub fn compiler_errors(errors: &[CompileError]) -> String {
    let message =
        |error: &CompileError| format!("{:.300}", error.message.split_whitespace().collect::<Vec<_>>().join(" "));
    let mut messages: Vec<_> = errors.iter().take(SHOWN_ERRORS).map(message).collect();
    messages.dedup();
    format!("That does not compile: {}", messages.join("; "))
}

pub fn reason(run: &TestRun, project: &Project) -> String {
    repeatable(&run.reason(), project)
}

/// Without what differs from run to run, which would keep a recorded reply from being found.
pub fn repeatable(reason: &str, project: &Project) -> String {
    static IDENTITY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"@[0-9a-f]{5,8}\b|\bwork-[0-9]+").expect("the pattern is valid"));
    let classes = project.classes_folder();
    let scratch = classes.parent().unwrap_or(&classes).to_string_lossy();
    IDENTITY.replace_all(&reason.replace(&*scratch, ""), "").into_owned()
}

fn fenced(code: &str) -> String {
    format!("```java\n{}\n```\n", unix_lines(code))
}
