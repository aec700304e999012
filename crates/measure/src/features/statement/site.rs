//! One statement, with the subjects that its features speak of.

use std::ops::Deref;

use eapr_java::{Erased, KNOWN, Kind, MethodInfo, NodeId, Operator};
use rustc_hash::FxHashSet;

use super::class_facts::{ClassFacts, TypeFacts, Variable};
use super::history;
use super::history::Marks;
use super::places::Places;

#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Statement,
    /// The first use of each name.
    Variable,
    Call,
    Creation,
    /// A boolean expression that lies in no other.
    Condition,
    Operator,
    Literal,
    QualifiedField,
    /// The first of each text among variables, literals, calls, creations, array reads and arithmetic.
    Operand,
}

const SUBJECTS: usize = Subject::Operand as usize + 1;

pub struct Site<'s, 'a> {
    file: &'s Places<'s, 'a>,
    pub class: &'s ClassFacts<'a>,
    pub statement: NodeId,
    /// The method, constructor, initialiser or field declaration around it.
    pub member: NodeId,
    locals: Vec<Variable>,
    subjects: [Vec<NodeId>; SUBJECTS],
}

impl<'s, 'a> Site<'s, 'a> {
    pub fn new(file: &'s Places<'s, 'a>, class: &'s ClassFacts<'a>, statement: NodeId) -> Self {
        let locals = file.resolved.locals_at(statement).map(|local| Variable {
            name: local.name,
            ty: local.ty.erased,
            is_final: matches!(file.kind(local.declaration), Kind::Variable { is_final: true, .. }),
        });
        let member = file.place(statement).member;
        let mut site = Self { file, class, statement, member, locals: locals.collect(), subjects: Default::default() };
        site.subjects[Subject::Statement as usize].push(statement);

        let focus: Vec<NodeId> = file.focus(statement).into_iter().flat_map(|root| file.within(root)).collect();
        let mut variables: Vec<NodeId> = Vec::new();
        let mut texts = FxHashSet::default();
        for &node in &focus {
            let kind = file.kind(node);
            let is_variable = file.resolved.is_variable(node);
            let is_literal = matches!(kind, Kind::Literal(_));
            let is_operand = is_variable
                || is_literal
                || kind.is_call()
                || kind.is_creation()
                || (kind == Kind::Index && file.is_read(node))
                || file.is_binary(node, Operator::is_arithmetic);
            variables.extend(is_variable.then_some(node));
            for (subject, is_one) in [
                (Subject::Call, kind.is_call()),
                (Subject::Creation, kind.is_creation()),
                (Subject::Condition, !file.place(node).in_condition && file.is_logical(node)),
                (Subject::Operator, file.is_operator(node)),
                (Subject::Literal, is_literal),
                (Subject::QualifiedField, file.is_qualified_field(node)),
                (Subject::Operand, is_operand && texts.insert(file.text(node))),
            ] {
                site.subjects[subject as usize].extend(is_one.then_some(node));
            }
        }
        // In `a.b`, the node of `b` comes first and its name last.
        variables.sort_by_key(|&node| (file.name(node).id(), file.syntax[node].after, std::cmp::Reverse(node)));
        variables.dedup_by_key(|node| file.name(*node));
        site.subjects[Subject::Variable as usize] = variables;
        history::mark(&site, &focus);
        site
    }

    pub fn subjects(&self, subject: Subject) -> &[NodeId] {
        &self.subjects[subject as usize]
    }

    pub fn marks(&self, subject: Subject, node: NodeId) -> Marks {
        history::marks_of(self, subject, node)
    }

    /// The locals and parameters that are visible, and the class's fields.
    pub fn scope(&self) -> impl Iterator<Item = &Variable> {
        self.locals.iter().chain(&self.class.fields)
    }

    pub fn for_type(&self, ty: Erased) -> TypeFacts {
        self.class.for_type(self.file, ty)
    }

    /// The method or constructor around the statement.
    pub fn routine(&self) -> Option<&'a MethodInfo> {
        let Kind::Method(index) = self.kind(self.member) else { return None };
        self.class.info.methods.get(index as usize)
    }

    pub fn is_in_method(&self) -> bool {
        self.routine().is_some_and(|routine| routine.name != KNOWN.constructor)
    }

    /// Whether `other` encloses this statement, or comes before it or one that encloses it in the same block.
    pub fn is_earlier(&self, other: NodeId) -> bool {
        let parent = self.syntax[other].parent;
        let extent = if matches!(self.kind(parent), Kind::Block | Kind::Case) { parent } else { other };
        self.member <= other && other < self.statement && self.syntax.contains(extent, self.statement)
    }

    /// The earlier statements, nearest first.
    pub fn earlier(&self) -> impl Iterator<Item = NodeId> {
        self.backwards(self.statement)
            .take_while(|&node| node >= self.member)
            .filter(|&node| self.kind(node).is_statement() && self.is_earlier(node))
    }

    /// Steps to the sibling before, or else to the parent.
    pub fn backwards(&self, from: NodeId) -> impl Iterator<Item = NodeId> {
        let step = |&node: &NodeId| {
            let (parent, before) = (self.syntax[node].parent, node.checked_sub(1)?);
            std::iter::once(before)
                .chain(self.syntax.ancestors(before))
                .find(|&other| other == parent || self.syntax[other].parent == parent)
        };
        std::iter::successors(step(&from), step)
    }
}

impl<'s, 'a> Deref for Site<'s, 'a> {
    type Target = Places<'s, 'a>;

    fn deref(&self) -> &Self::Target {
        self.file
    }
}
