//! What a model is shown of a method: whole items, the most useful first, until the tokens are spent.

use std::fmt::{self, Write};

use eapr_base::unix_lines;
use eapr_java::{ClassInfo, MethodInfo, Modifiers, Name, Type, is_jdk_package};
use eapr_tables::Failure;
use serde::Serialize;

use super::index::{MethodIndex, short_name};
use super::summary::MethodId;

/// Few for English, and about right for Java.
const BYTES_A_TOKEN: u64 = 3;
/// For an item's heading and fence.
const TOKENS_AN_ITEM: u64 = 12;
/// More of a parameterised test's failures would only crowd out the code.
const MOST_FAILING_TESTS: usize = 2;

/// Every model splits text in its own way, so this is an estimate.
pub fn estimate_tokens(text: &str) -> u64 {
    (text.len() as u64).div_ceil(BYTES_A_TOKEN)
}

/// What is known of the bug.
#[derive(Clone, Default)]
pub struct BugEvidence {
    pub report: Option<String>,
    pub failing: Vec<FailingTest>,
    pub passing: Vec<MethodId>,
}

#[derive(Clone)]
pub struct FailingTest {
    pub name: String,
    pub method: Option<MethodId>,
    pub error: Option<String>,
    /// The methods on its stack, innermost first.
    pub stack: Vec<String>,
}

#[derive(Serialize)]
pub struct MethodContext {
    pub method: String,
    pub file: String,
    pub line: u32,
    pub tokens: u64,
    /// The method is the first, and is there even if it is over the budget.
    pub items: Vec<Item>,
    /// How many items did not fit.
    pub left_out: usize,
    #[serde(skip)]
    budget: u64,
}

#[derive(Serialize)]
pub struct Item {
    pub kind: SectionKind,
    pub name: String,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SectionKind {
    Method,
    Failure,
    FailingTest,
    Report,
    Field,
    Callee,
    Signatures,
    PassingTest,
    Helpers,
}

impl FailingTest {
    pub fn of(failure: &Failure, index: &MethodIndex) -> Self {
        let class = failure.class.rsplit('.').next().unwrap_or_default();
        Self {
            name: failure.method.as_ref().map_or(class.to_owned(), |method| format!("{class}.{method}")),
            method: failure.method.as_ref().and_then(|method| index.method_named(&failure.class, method)),
            error: failure.exception.clone(),
            stack: failure.frames.iter().map(|frame| format!("{}.{}", frame.class, frame.method)).collect(),
        }
    }
}

impl BugEvidence {
    pub const MOST_PASSING: usize = 3;

    /// From source and test reports alone.
    pub fn new(report: Option<String>, failures: &[Failure], index: &MethodIndex) -> Self {
        Self {
            report,
            failing: failures.iter().map(|failure| FailingTest::of(failure, index)).collect(),
            passing: Vec::new(),
        }
    }
}

impl MethodIndex {
    pub fn context(&self, method: MethodId, evidence: &BugEvidence, tokens: u64) -> MethodContext {
        let mut context = MethodContext {
            method: self.title(method),
            file: self.files[method.file].path.clone(),
            line: self.lines(method).start,
            tokens: 0,
            items: Vec::new(),
            left_out: 0,
            budget: tokens,
        };
        context.add(SectionKind::Method, self.title(method), self.documented(method));
        for test in evidence.failing.iter().take(MOST_FAILING_TESTS) {
            context.offer(SectionKind::Failure, || test.name.clone(), test.error.as_deref().unwrap_or_default());
            if let Some(source) = test.method {
                context.offer(SectionKind::FailingTest, || test.name.clone(), self.documented(source));
            }
        }
        if let Some(report) = &evidence.report {
            context.offer(SectionKind::Report, String::new, report.trim());
        }
        self.add_fields(method, &mut context);
        self.add_callees(method, &mut context);
        self.add_types(method, &mut context);
        for &test in evidence.passing.iter().take(BugEvidence::MOST_PASSING) {
            context.offer(SectionKind::PassingTest, || self.title(test), self.documented(test));
        }
        context
    }

    /// The tests that call a method directly, less those that are known to fail.
    pub fn tests_calling(&self, method: MethodId, failing: &[FailingTest]) -> Vec<MethodId> {
        let may_call = |&file: &usize| self.files[file].is_test && self.files[file].text.contains(self.name(method));
        let tests = (0..self.files.len()).filter(may_call).flat_map(|file| self.methods_in(file));
        let others = tests.filter(|&test| test != method && failing.iter().all(|failing| failing.method != Some(test)));
        others.filter(|&test| self.uses(test).callees.contains(&method)).take(BugEvidence::MOST_PASSING).collect()
    }

    fn add_fields(&self, method: MethodId, context: &mut MethodContext) {
        for &(file, field) in &self.uses(method).fields {
            let (summary, field) = (&self.summaries[file], &self.summaries[file].fields[field]);
            let name = || format!("{}.{}", short_name(summary.outline.classes[field.class].name), field.name);
            context.offer(SectionKind::Field, name, &self.files[file].text[field.span.clone()]);
        }
    }

    /// Its own callees, then theirs. One whose body does not fit gives its signature.
    fn add_callees(&self, method: MethodId, context: &mut MethodContext) {
        let direct = &self.uses(method).callees;
        let mut seen = vec![method];
        for &callee in direct.iter().chain(direct.iter().flat_map(|&callee| &self.uses(callee).callees)) {
            if !seen.contains(&callee) {
                seen.push(callee);
                match self.documented(callee) {
                    whole if context.fits(whole.len()) => context.add(SectionKind::Callee, self.title(callee), whole),
                    _ => {
                        context.offer(SectionKind::Callee, || self.title(callee), &format!("{};", self.header(callee)))
                    }
                }
            }
        }
    }

    /// The private methods of its class that it does not call yet, since a fix often does.
    /// The engine leaves them out, because its recorded replies are found by their prompts.
    pub fn add_helpers(&self, method: MethodId, context: &mut MethodContext) {
        let is_helper = |&other: &MethodId| {
            other != method
                && self.method(other).class == self.method(method).class
                && self.declaration(other).modifiers.has(Modifiers::PRIVATE)
                && !self.is_constructor(other)
                && !self.uses(method).callees.contains(&other)
        };
        let mut lines = BoundedText { text: String::new(), room: context.room() };
        match self.methods_in(method.file).filter(is_helper).try_for_each(|it| writeln!(lines, "{};", self.header(it)))
        {
            Ok(()) if lines.text.is_empty() => {}
            Ok(()) => {
                context.add(SectionKind::Helpers, self.class_name(method).replace('$', "."), lines.text.trim_end())
            }
            Err(fmt::Error) => context.left_out += 1,
        }
    }

    /// Of the JDK, which models know, only the methods that it calls.
    fn add_types(&self, method: MethodId, context: &mut MethodContext) {
        let uses = self.uses(method);
        let own = Name::new(self.class_name(method));
        let owners = uses.library_calls.iter().map(|&(owner, _)| owner);
        let mut seen = Vec::new();
        for class in owners.chain(uses.types.iter().copied()).chain([own]) {
            if seen.contains(&class) {
                continue;
            }
            seen.push(class);
            let called = || uses.library_calls.iter().filter(|call| call.0 == class).map(|call| call.1);
            let mut lines = BoundedText { text: String::new(), room: context.room() };
            let written = match (self.symbols.place_of(class), self.symbols.library.class_named(&class)) {
                (Some((file, index)), _) => self.write_headers(file, index, method, &mut lines),
                (None, Some(info)) => {
                    let public =
                        (0..info.methods.len()).filter(|&at| info.methods[at].modifiers.has(Modifiers::PUBLIC));
                    if !is_jdk_package(class.rsplit_once('.').map_or("", |(package, _)| package))
                        && write_signatures(info, public, &mut lines).is_ok()
                    {
                        Ok(())
                    } else {
                        lines.text.clear();
                        write_signatures(info, called(), &mut lines)
                    }
                }
                (None, None) => Ok(()),
            };
            match written {
                Ok(()) if lines.text.is_empty() => {}
                Ok(()) => context.add(SectionKind::Signatures, class.replace('$', "."), lines.text.trim_end()),
                Err(fmt::Error) => context.left_out += 1,
            }
        }
    }

    fn write_headers(&self, file: usize, class: usize, except: MethodId, lines: &mut BoundedText) -> fmt::Result {
        let all = (0..self.summaries[file].methods.len()).map(|method| MethodId { file, method });
        all.filter(|&method| method != except && self.method(method).class == class)
            .filter(|&method| self.declaration(method).modifiers.has(Modifiers::PUBLIC))
            .try_for_each(|method| writeln!(lines, "{};", self.header(method)))
    }

    /// From its annotations to the end of its signature.
    pub fn header(&self, method: MethodId) -> &str {
        self.files[method.file].text[self.span(method).start..self.body_start(method)].trim_end().trim_end_matches(';')
    }
}

/// Text that fails as soon as it is too long, so that a large class costs no more than a small one.
struct BoundedText {
    text: String,
    room: usize,
}

impl Write for BoundedText {
    fn write_str(&mut self, more: &str) -> fmt::Result {
        self.text.push_str(more);
        if self.text.len() > self.room { Err(fmt::Error) } else { Ok(()) }
    }
}

fn write_signatures(
    class: &ClassInfo,
    mut methods: impl Iterator<Item = usize>,
    lines: &mut BoundedText,
) -> fmt::Result {
    methods.try_for_each(|at| writeln!(lines, "{}", signature(class, &class.methods[at])))
}

fn signature(class: &ClassInfo, method: &MethodInfo) -> String {
    let parameters = method.parameters.iter().map(written).collect::<Vec<_>>().join(", ");
    if method.is_constructor() {
        return format!("{}({parameters});", short_name(class.name));
    }
    format!(
        "{}{} {}({parameters});",
        if method.is_static() { "static " } else { "" },
        written(&method.result),
        method.name
    )
}

fn written(ty: &Type) -> String {
    let mut text = short_name(ty.variable.unwrap_or(ty.erased.name));
    if ty.variable.is_none() && !ty.arguments().is_empty() {
        text += &format!("<{}>", ty.arguments().iter().map(written).collect::<Vec<_>>().join(", "));
    }
    text + &"[]".repeat(ty.erased.dimensions.into())
}

impl MethodContext {
    /// The bytes that one more item may have.
    fn room(&self) -> usize {
        self.budget.saturating_sub(self.tokens + TOKENS_AN_ITEM).saturating_mul(BYTES_A_TOKEN) as usize
    }

    fn fits(&self, bytes: usize) -> bool {
        bytes.max(1) <= self.room()
    }

    fn offer(&mut self, kind: SectionKind, name: impl FnOnce() -> String, text: &str) {
        if self.fits(text.len()) { self.add(kind, name(), text) } else { self.left_out += 1 }
    }

    fn add(&mut self, kind: SectionKind, name: String, text: &str) {
        self.tokens += estimate_tokens(text) + TOKENS_AN_ITEM;
        self.items.push(Item { kind, name, text: unix_lines(text).into_owned() });
    }
}

/// Markdown.
impl fmt::Display for MethodContext {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "# {}:{}\n", self.file, self.line)?;
        self.items.iter().try_for_each(|item| writeln!(f, "{item}"))
    }
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, text, .. } = self;
        let heading = match self.kind {
            SectionKind::Failure if text.is_empty() => return writeln!(f, "The test {name} fails."),
            SectionKind::Failure => return writeln!(f, "The test {name} fails: {text}"),
            SectionKind::Report => return writeln!(f, "Bug report:\n{text}"),
            SectionKind::Method => "Method",
            SectionKind::FailingTest => "Failing test",
            SectionKind::Field => "Field",
            SectionKind::Callee => "Callee",
            SectionKind::Signatures => "Signatures of",
            SectionKind::PassingTest => "Other test",
            SectionKind::Helpers => "Private helpers of",
        };
        writeln!(f, "{heading} {name}:\n```java\n{text}\n```")
    }
}
