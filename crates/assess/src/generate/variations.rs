//! The project's own tests with other literals and no assertions. They bring set-up that chance would not find.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use eapr_base::Random;
use eapr_java::{CompilationUnit, Kind, NodeId, Syntax};
use eapr_jvm::{Project, TestRun, Verdict};

use super::drafts::{Draft, Feedback, Generator, LIMITS, TestClass};
use super::literals::{LiteralValue, pick};
use crate::calls::{Calls, MethodNumber};

/// Each is compiled again in every round.
const MOST_FILES: usize = 3;
const MOST_TESTS: usize = 24;

const ASSERTIONS: [&str; 12] = [
    "assertEquals",
    "assertNotEquals",
    "assertArrayEquals",
    "assertIterableEquals",
    "assertTrue",
    "assertFalse",
    "assertNull",
    "assertNotNull",
    "assertSame",
    "assertNotSame",
    "assertThat",
    "fail",
];
/// An assertion's arguments are still computed. Overloads take any type in any version of Java.
const EVALUATE: &str = "static void evaluated(Object value) {} static void evaluated(double value) {} static void evaluated(boolean value) {}";

pub struct Variations {
    templates: Vec<Template>,
    /// The tests to vary: the originals, and then each variation that found a new path.
    parents: Vec<Variation>,
    drafted: Vec<Variation>,
}

/// A test method with a gap for its name and one for each literal.
struct Template {
    host: Rc<TestClass>,
    method: String,
    head: String,
    /// The text before each literal, and the text after the last.
    between: Vec<String>,
}

#[derive(Clone, PartialEq)]
struct Variation {
    template: usize,
    literals: Vec<LiteralValue>,
}

impl Variations {
    pub fn new(
        project: &Project,
        originals: &[&TestRun],
        calls: &Calls,
        unsafe_methods: &BTreeSet<MethodNumber>,
        random: &mut Random,
    ) -> Self {
        let is_quick = |run: &&TestRun| run.steps <= LIMITS.steps || run.verdict == Verdict::TimedOut;
        let mut originals: Vec<_> = originals.iter().copied().filter(is_quick).collect();
        random.shuffle(&mut originals);
        let first_failing = originals.iter().position(|run| run.verdict.is_failure());
        originals[..first_failing.map_or(0, |first| first + 1)].reverse();

        let mut variations = Self { templates: Vec::new(), parents: Vec::new(), drafted: Vec::new() };
        let mut files = BTreeMap::new();
        for run in originals {
            let test = &run.test;
            let (Some(method), Some(file)) = (test.method(), project.file_of(&test.holder)) else { continue };
            let is_plain = test.name == format!("{}#{method}", test.holder);
            let has_room =
                variations.templates.len() < MOST_TESTS && (files.len() < MOST_FILES || files.contains_key(&file));
            if !is_plain || !has_room || !is_safe(&test.holder, method, calls, unsafe_methods) {
                continue;
            }
            let source = &project.files[file];
            let read = || (CompilationUnit::new(&source.path, source.text.as_bytes(), true), None);
            let (source, host) = files.entry(file).or_insert_with(read);
            let Some(node) = declaration(source.syntax(), &test.holder, method) else { continue };
            let host = host.get_or_insert_with(|| Rc::new(host_of(source, &test.holder, node))).clone();
            if let Some((template, literals)) = Template::new(host, source, node) {
                variations.parents.push(Variation { template: variations.templates.len(), literals });
                variations.templates.push(template);
            }
        }
        variations
    }

    /// The values that the project's own tests use.
    pub fn literals(&self) -> Vec<LiteralValue> {
        self.parents.iter().flat_map(|parent| parent.literals.clone()).collect()
    }
}

impl Generator for Variations {
    fn draft(&mut self, random: &mut Random) -> Option<Draft> {
        let parent = pick(random, &self.parents)?;
        let mut child = parent.clone();
        for _ in 0..=random.below(2 + parent.literals.len() / 4) {
            let at = random.below(parent.literals.len());
            child.literals[at] = parent.literals[at].varied(&parent.literals, random);
        }
        if child == *parent || self.drafted.contains(&child) {
            return None;
        }
        let (template, number) = (&self.templates[child.template], self.drafted.len());
        let method = format!("{}_varied{}", template.method, number + 1);
        let literals = child.literals.iter().map(LiteralValue::java).chain([String::new()]);
        let body: String =
            template.between.iter().zip(literals).map(|(text, literal)| format!("{text}{literal}")).collect();
        self.drafted.push(child);
        Some(Draft { host: template.host.clone(), code: format!("{}{method}{body}", template.head), method, number })
    }

    fn learn(&mut self, draft: &Draft, feedback: &Feedback) {
        if feedback.is_new {
            self.parents.push(self.drafted[draft.number].clone());
        }
    }
}

impl Template {
    /// `None` if it has no literal to vary.
    fn new(host: Rc<TestClass>, file: &CompilationUnit, method: NodeId) -> Option<(Self, Vec<LiteralValue>)> {
        let (source, span, name) = (&file.text, file.syntax().span(method), file.name_span(method)?);
        let mut writer = TemplateWriter { file, copied: name.end, between: vec![String::new()], literals: Vec::new() };
        writer.write(method);
        writer.copy_to(span.end);
        let indent = source[..span.start].rsplit('\n').next()?;
        let dedented = |text: &str| text.replace('\r', "").replace(&format!("\n{indent}"), "\n");
        let template = Self {
            host,
            method: source[name.clone()].to_owned(),
            head: dedented(&source[span.start..name.start]),
            between: writer.between.iter().map(|text| dedented(text)).collect(),
        };
        (!writer.literals.is_empty()).then_some((template, writer.literals))
    }
}

struct TemplateWriter<'a> {
    file: &'a CompilationUnit,
    copied: usize,
    between: Vec<String>,
    literals: Vec<LiteralValue>,
}

impl TemplateWriter<'_> {
    fn write(&mut self, root: NodeId) {
        let (syntax, mut node) = (self.file.syntax(), root);
        while node < syntax[root].after {
            let span = syntax.span(node);
            if let Some((literal, length)) = LiteralValue::read(self.file, node) {
                self.copy_to(span.end - length);
                self.copied = span.end;
                self.literals.push(literal);
                self.between.push(String::new());
            } else if let Some(computed) = asserted(syntax, node) {
                self.copy_to(span.start);
                self.write_without_assertion(&computed);
                self.copied = span.end;
            } else if syntax[node].kind != Kind::Labels {
                node += 1;
                continue;
            }
            node = syntax[node].after;
        }
    }

    fn write_without_assertion(&mut self, computed: &[NodeId]) {
        let (open, close) = if computed.len() == 1 { ("", "") } else { ("{", "}") };
        self.push(open);
        for &argument in computed {
            let span = self.file.syntax().span(argument);
            self.push("evaluated(");
            self.copied = span.start;
            self.write(argument);
            self.copy_to(span.end);
            self.push(");");
        }
        self.push(close);
    }

    fn copy_to(&mut self, end: usize) {
        self.push(&self.file.text[self.copied..end]);
        self.copied = end;
    }

    fn push(&mut self, text: &str) {
        self.between.last_mut().expect("it starts with one").push_str(text);
    }
}

/// If `statement` is an assertion, those of its arguments that may run the program.
fn asserted(syntax: &Syntax, statement: NodeId) -> Option<Vec<NodeId>> {
    let as_call = |node: NodeId| Some(node).filter(|&node| syntax[node].kind.is_call());
    let assertion = match syntax[statement].kind {
        Kind::Assert => statement,
        Kind::Evaluate => std::iter::successors(as_call(statement + 1), |&call| as_call(syntax.receiver(call)?))
            .last()
            .filter(|&first| ASSERTIONS.contains(&syntax[first].name.as_str()))?,
        _ => return None,
    };
    let runs_code = |&argument: &NodeId| {
        syntax.shallow(argument, |node| syntax[node].kind == Kind::Lambda).any(|node| match syntax[node].kind {
            Kind::Unary(operator) => operator.is_step(),
            kind => matches!(kind, Kind::Call { .. } | Kind::New { .. } | Kind::Assign { .. }),
        })
    };
    Some(syntax.arguments(assertion).filter(runs_code).collect())
}

/// The method without parameters that the top-level class declares itself.
fn declaration(syntax: &Syntax, class: &str, method: &str) -> Option<NodeId> {
    let class = syntax.children(0).find(|&node| class.rsplit('.').next() == Some(syntax[node].name.as_str()))?;
    let starts_with_body = |node| syntax.children(node).next().is_some_and(|first| syntax[first].kind == Kind::Block);
    syntax.children(class).find(|&node| &*syntax[node].name == method && starts_with_body(node))
}

fn host_of(file: &CompilationUnit, class: &str, method: NodeId) -> TestClass {
    let (before, after) = file.text.split_at(file.syntax().span(method).end);
    let after = format!("{EVALUATE}{after}");
    TestClass { path: file.path.clone(), class: class.into(), before: before.into(), after }
}

fn is_safe(class: &str, method: &str, calls: &Calls, unsafe_methods: &BTreeSet<MethodNumber>) -> bool {
    let class = calls.classes.0.get(&class.replace('.', "/"));
    class.is_some_and(|class| {
        calls.methods_of(class).all(|id| calls.methods[id].1.name != method || !unsafe_methods.contains(&id))
    })
}
