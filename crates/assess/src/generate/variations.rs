//! The project's own tests with other literals and no assertions. They bring set-up that chance would not find.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use eapr_base::random::Random;
use eapr_jvm::{JavaFile, Project, TestRun, Verdict};
use tree_sitter::Node;

use super::drafts::{Draft, Host};
use super::literals::{Literal, pick};
use super::{Feedback, LIMITS, Source};
use crate::calls::{Calls, MethodId};
use crate::syntax;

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
    host: Rc<Host>,
    method: String,
    head: String,
    /// The text before each literal, and the text after the last.
    between: Vec<String>,
}

#[derive(Clone, PartialEq)]
struct Variation {
    template: usize,
    literals: Vec<Literal>,
}

impl Variations {
    pub fn new(
        project: &Project,
        originals: &[&TestRun],
        calls: &Calls,
        unsafe_methods: &BTreeSet<MethodId>,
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
            let (tree, host) = files.entry(file).or_insert_with(|| (syntax::parse(&source.text), None));
            let Some(node) = declaration(tree, &source.text, &test.holder, method) else { continue };
            let host = host.get_or_insert_with(|| Rc::new(host_of(source, &test.holder, node))).clone();
            if let Some((template, literals)) = Template::new(host, node, &source.text) {
                variations.parents.push(Variation { template: variations.templates.len(), literals });
                variations.templates.push(template);
            }
        }
        variations
    }

    /// The values that the project's own tests use.
    pub fn literals(&self) -> Vec<Literal> {
        self.parents.iter().flat_map(|parent| parent.literals.clone()).collect()
    }
}

impl Source for Variations {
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
        let literals = child.literals.iter().map(Literal::java).chain([String::new()]);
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
    fn new(host: Rc<Host>, method: Node, source: &str) -> Option<(Self, Vec<Literal>)> {
        let (name, body) = (method.child_by_field_name("name")?, method.child_by_field_name("body")?);
        let mut writer = Writer { source, copied: name.end_byte(), between: vec![String::new()], literals: Vec::new() };
        writer.write(body);
        writer.copy_to(body.end_byte());
        let indent = &source[method.start_byte() - method.start_position().column..method.start_byte()];
        let dedented = |text: &str| text.replace('\r', "").replace(&format!("\n{indent}"), "\n");
        let template = Self {
            host,
            method: source[name.byte_range()].to_owned(),
            head: dedented(&source[method.start_byte()..name.start_byte()]),
            between: writer.between.iter().map(|text| dedented(text)).collect(),
        };
        (!writer.literals.is_empty()).then_some((template, writer.literals))
    }
}

struct Writer<'a> {
    source: &'a str,
    copied: usize,
    between: Vec<String>,
    literals: Vec<Literal>,
}

impl Writer<'_> {
    fn write(&mut self, root: Node) {
        syntax::walk(root, |node| {
            if let Some(literal) = Literal::read(node, self.source) {
                self.copy_to(node.start_byte());
                self.copied = node.end_byte();
                self.literals.push(literal);
                self.between.push(String::new());
            } else if let Some(computed) = asserted(node, self.source) {
                self.copy_to(node.start_byte());
                self.write_without_assertion(&computed);
                self.copied = node.end_byte();
            } else {
                return node.kind() != "switch_label";
            }
            false
        });
    }

    fn write_without_assertion(&mut self, computed: &[Node]) {
        let (open, close) = if computed.len() == 1 { ("", "") } else { ("{", "}") };
        self.push(open);
        for argument in computed {
            self.push("evaluated(");
            self.copied = argument.start_byte();
            self.write(*argument);
            self.copy_to(argument.end_byte());
            self.push(");");
        }
        self.push(close);
    }

    fn copy_to(&mut self, end: usize) {
        self.push(&self.source[self.copied..end]);
        self.copied = end;
    }

    fn push(&mut self, text: &str) {
        self.between.last_mut().expect("it starts with one").push_str(text);
    }
}

/// If `statement` is an assertion, those of its arguments that may run the program.
fn asserted<'a>(statement: Node<'a>, source: &str) -> Option<Vec<Node<'a>>> {
    let first_call =
        |call: &Node<'a>| call.child_by_field_name("object").filter(|object| object.kind() == "method_invocation");
    let arguments = match statement.kind() {
        "assert_statement" => syntax::children(statement),
        "expression_statement" => {
            let call = std::iter::successors(statement.named_child(0), first_call).last()?;
            let name = call.child_by_field_name("name").filter(|name| ASSERTIONS.contains(&&source[name.byte_range()]));
            syntax::children(name.and(call.child_by_field_name("arguments"))?)
        }
        _ => return None,
    };
    let runs_code = |argument: &Node| {
        let mut found = false;
        syntax::walk(*argument, |node| {
            found |= matches!(
                node.kind(),
                "method_invocation" | "object_creation_expression" | "update_expression" | "assignment_expression"
            );
            node.kind() != "lambda_expression"
        });
        found
    };
    Some(arguments.into_iter().filter(runs_code).collect())
}

/// The method without parameters that the top-level class declares itself.
fn declaration<'a>(tree: &'a tree_sitter::Tree, source: &str, class: &str, method: &str) -> Option<Node<'a>> {
    let is_named = |node: &Node, wanted: &str| {
        node.child_by_field_name("name").is_some_and(|name| source[name.byte_range()] == *wanted)
    };
    let class = syntax::children(tree.root_node())
        .into_iter()
        .find(|node| is_named(node, class.rsplit('.').next().unwrap_or(class)))?;
    let takes_nothing =
        |node: &Node| node.child_by_field_name("parameters").is_some_and(|list| syntax::children(list).is_empty());
    syntax::children(class.child_by_field_name("body")?)
        .into_iter()
        .find(|node| is_named(node, method) && takes_nothing(node))
}

fn host_of(file: &JavaFile, class: &str, method: Node) -> Host {
    let (before, after) = file.text.split_at(method.end_byte());
    Host { path: file.path.clone(), class: class.into(), before: before.into(), after: format!("{EVALUATE}{after}") }
}

fn is_safe(class: &str, method: &str, calls: &Calls, unsafe_methods: &BTreeSet<MethodId>) -> bool {
    let class = calls.classes.0.get(&class.replace('.', "/"));
    class.is_some_and(|class| {
        calls.methods_of(class).all(|id| calls.methods[id].1.name != method || !unsafe_methods.contains(&id))
    })
}
