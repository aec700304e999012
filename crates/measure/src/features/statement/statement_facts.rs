//! One statement, with the subjects that its features speak of.

use std::cell::OnceCell;
use std::ops::Deref;

use eapr_java::{ClassInfo, Erased, KNOWN, Kind, MethodInfo, NodeId, Operator};
use rustc_hash::FxHashSet;

use super::class_facts::ClassFacts;
use super::file_facts::FileFacts;
use super::prior_uses::Histories;
use super::scope::{Locals, Scope};
use super::signatures::{Signatures, TypeFacts};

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

/// What the statements of a file share. Each class's facts are found when one of its statements is first measured.
pub struct Surroundings {
    classes: Vec<OnceCell<ClassFacts>>,
    methods: Vec<OnceCell<Signatures>>,
    histories: Histories,
    locals: Locals,
}

impl Surroundings {
    pub fn new(classes: usize) -> Self {
        let (histories, locals) = Default::default();
        let methods = (0..classes).map(|_| OnceCell::new()).collect();
        Self { classes: (0..classes).map(|_| OnceCell::new()).collect(), methods, histories, locals }
    }
}

pub struct StatementFacts<'s, 'a> {
    file: &'s FileFacts<'s, 'a>,
    pub info: &'a ClassInfo,
    pub class: &'s ClassFacts,
    /// The locals and parameters that are visible, and the class's fields.
    pub scope: Scope<'s, 'a>,
    pub histories: &'s Histories,
    pub statement: NodeId,
    /// The method, constructor, initialiser or field declaration around it.
    pub member: NodeId,
    /// The nodes that its features speak of.
    pub focus_nodes: Vec<NodeId>,
    signatures: [Option<&'s Signatures>; 3],
    subjects: [Vec<NodeId>; SUBJECTS],
}

impl<'s, 'a> StatementFacts<'s, 'a> {
    /// `None` if the statement is in no class.
    pub fn new(file: &'s FileFacts<'s, 'a>, around: &'s mut Surroundings, statement: NodeId) -> Option<Self> {
        around.locals.move_to(file, statement);
        let Surroundings { classes, methods, histories, locals } = &*around;
        let member = file.place(statement).member;
        let (class, index) = file.syntax.class_around(member)?;
        let info = file.resolved.classes[index];
        let class = classes[index].get_or_init(|| ClassFacts::new(file, class, info));
        let of =
            |index: usize| methods[index].get_or_init(|| Signatures::of(file.lookup, file.resolved.classes[index]));
        let signatures = [Some(&class.called), Some(of(index)), file.syntax.outline.classes[index].outer.map(of)];
        let scope = Scope::new(file, locals, &class.fields);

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
        Some(Self { file, info, class, scope, histories, statement, member, focus_nodes: focus, signatures, subjects })
    }

    pub fn subjects(&self, subject: Element) -> &[NodeId] {
        &self.subjects[subject as usize]
    }

    /// The methods that the class calls, that it has, and that the class around it has.
    pub fn signatures(&self) -> impl Iterator<Item = &'s Signatures> {
        self.signatures.into_iter().flatten()
    }

    pub fn for_type(&self, ty: Erased) -> TypeFacts {
        self.signatures().map(|some| some.for_type(self.lookup, ty)).fold(TypeFacts::default(), TypeFacts::and)
    }

    /// The method or constructor around the statement.
    pub fn routine(&self) -> Option<&'a MethodInfo> {
        let Kind::Method(index) = self.kind(self.member) else { return None };
        self.info.methods.get(index as usize)
    }

    pub fn is_in_method(&self) -> bool {
        self.routine().is_some_and(|routine| routine.name != KNOWN.constructor)
    }
}

impl<'s, 'a> Deref for StatementFacts<'s, 'a> {
    type Target = FileFacts<'s, 'a>;

    fn deref(&self) -> &Self::Target {
        self.file
    }
}
