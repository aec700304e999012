//! One statement, with the subjects that its features speak of.

use std::ops::Deref;

use eapr_java::{Erased, KNOWN, Kind, MethodInfo, NodeId, Operator};
use rustc_hash::FxHashSet;

use super::class_facts::{ClassFacts, TypeFacts, VisibleVariable};
use super::file_facts::FileFacts;

#[derive(Clone, Copy, PartialEq)]
pub enum Element {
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

const SUBJECTS: usize = Element::Operand as usize + 1;

pub struct StatementFacts<'s, 'a> {
    file: &'s FileFacts<'s, 'a>,
    pub class: &'s ClassFacts<'a>,
    pub statement: NodeId,
    /// The method, constructor, initialiser or field declaration around it.
    pub member: NodeId,
    /// The nodes that its features speak of.
    pub focus_nodes: Vec<NodeId>,
    locals: Vec<VisibleVariable>,
    subjects: [Vec<NodeId>; SUBJECTS],
}

impl<'s, 'a> StatementFacts<'s, 'a> {
    pub fn new(file: &'s FileFacts<'s, 'a>, class: &'s ClassFacts<'a>, statement: NodeId) -> Self {
        let locals = file.resolved.locals_at(statement).map(|local| VisibleVariable {
            name: local.name,
            ty: local.ty.erased,
            is_final: matches!(file.kind(local.declaration), Kind::Variable { is_final: true, .. }),
        });
        let member = file.place(statement).member;
        let mut subjects: [Vec<NodeId>; SUBJECTS] = Default::default();
        subjects[Element::Statement as usize].push(statement);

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
                (Element::Call, kind.is_call()),
                (Element::Creation, kind.is_creation()),
                (Element::Condition, !file.place(node).in_condition && file.is_logical(node)),
                (Element::Operator, file.is_operator(node)),
                (Element::Literal, is_literal),
                (Element::QualifiedField, file.is_qualified_field(node)),
                (Element::Operand, is_operand && texts.insert(file.text(node))),
            ] {
                subjects[subject as usize].extend(is_one.then_some(node));
            }
        }
        // In `a.b`, the node of `b` comes first and its name last.
        variables.sort_by_key(|&node| (file.name(node).id(), file.syntax[node].after, std::cmp::Reverse(node)));
        variables.dedup_by_key(|node| file.name(*node));
        subjects[Element::Variable as usize] = variables;
        Self { file, class, statement, member, focus_nodes: focus, locals: locals.collect(), subjects }
    }

    pub fn subjects(&self, subject: Element) -> &[NodeId] {
        &self.subjects[subject as usize]
    }

    /// The locals and parameters that are visible, and the class's fields.
    pub fn scope(&self) -> impl Iterator<Item = &VisibleVariable> {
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

impl<'s, 'a> Deref for StatementFacts<'s, 'a> {
    type Target = FileFacts<'s, 'a>;

    fn deref(&self) -> &Self::Target {
        self.file
    }
}
