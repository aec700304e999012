//! Where each node of a file stands, found in one pass down the tree and one pass up.

use std::cell::{Cell, OnceCell};
use std::hash::BuildHasher;

use eapr_java::{Erased, Kind, Lookup, Meaning, Name, NodeId, Operator, Resolved, Syntax, VariableRole, mix};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::vocabulary::{are_compatible, is_boolean};

/// The file's own node, which stands for "none" wherever a node is asked for.
pub const NOWHERE: NodeId = 0;

/// A bit for each fact of a variable's or call's history that is true of a node or of one inside it.
pub type Marks = u16;

pub struct FileFacts<'r, 'a> {
    pub syntax: &'a Syntax,
    pub resolved: &'r Resolved<'a>,
    pub lookup: &'r Lookup<'a>,
    places: Vec<NodeFacts>,
    /// Equal for subtrees of the same tokens.
    texts: Vec<u64>,
    /// The uses and declarations of each variable's name, in source order.
    mentions: FxHashMap<Name, Vec<NodeId>>,
    tested: OnceCell<FxHashSet<Name>>,
    /// The sibling before each node.
    previous: Vec<NodeId>,
    /// The nearest statement that is earlier than each node, and is no `if` and no loop.
    last_plain: Vec<NodeId>,
    /// Filled for each statement's focus when it is measured.
    pub marks: Vec<Cell<Marks>>,
}

#[derive(Clone, Copy, Default)]
pub struct NodeFacts {
    /// The statement whose focus it is part of.
    pub statement: NodeId,
    /// The method, constructor, initialiser or field declaration around it.
    pub member: NodeId,
    /// The nearest call around it, within its statement.
    pub call: NodeId,
    /// The nearest binary operator around it, within its statement.
    pub operator: NodeId,
    /// The nearest call or creation in one of whose arguments it lies.
    pub argument_of: NodeId,
    pub guard: Guard,
    pub in_try: bool,
    /// It is, or lies in, a boolean expression that is not a bare variable.
    pub in_test: bool,
    /// It lies in a boolean expression.
    pub in_condition: bool,
    /// It lies in the right side of an assignment, or in a local's initialiser.
    pub feeds_variable: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Guard {
    /// Also under a condition that mixes null tests with others.
    #[default]
    None,
    Normal,
    Null,
}

impl<'r, 'a> FileFacts<'r, 'a> {
    pub fn new(resolved: &'r Resolved<'a>, lookup: &'r Lookup<'a>) -> Self {
        let syntax = resolved.syntax;
        let nodes = syntax.all().len();
        let (texts, marks) = (vec![0; nodes], vec![Cell::new(0); nodes]);
        let places = vec![NodeFacts::default(); nodes];
        let (previous, last_plain) = (vec![NOWHERE; nodes], vec![NOWHERE; nodes]);
        let (mentions, tested) = Default::default();
        let mut file = Self { syntax, resolved, lookup, places, texts, mentions, tested, previous, last_plain, marks };
        for node in syntax.all().skip(1) {
            if syntax.contains(syntax[node].parent, syntax[node].after) {
                file.previous[syntax[node].after as usize] = node;
            }
            file.last_plain[node as usize] = file.find_last_plain(node);
            file.places[node as usize] = file.descend(node);
            if resolved.is_variable(node) || matches!(syntax[node].kind, Kind::Variable { .. }) {
                file.mentions.entry(syntax[node].name).or_default().push(node);
            }
        }
        for node in syntax.all().rev() {
            file.texts[node as usize] =
                syntax.children(node).fold(file.own_text(node), |text, child| mix(text, file.text(child)));
        }
        file
    }

    fn descend(&self, node: NodeId) -> NodeFacts {
        let syntax = self.syntax;
        let parent = syntax[node].parent;
        let mut place = self.place(parent);
        place.in_condition |= self.is_logical(parent);
        match syntax[parent].kind {
            Kind::Class(_) => {
                place = NodeFacts { member: node, argument_of: place.argument_of, ..NodeFacts::default() }
            }
            Kind::Call { .. } | Kind::New { .. } | Kind::Delegate { .. } => {
                place.call = if syntax[parent].kind.is_call() { parent } else { place.call };
                if syntax.receiver(parent) != Some(node) && !syntax[node].kind.is_class() {
                    place.argument_of = parent;
                }
            }
            Kind::Binary(_) | Kind::InstanceOf => place.operator = parent,
            Kind::Conditional if node == parent + 1 => place.guard = self.guard_by(node),
            Kind::Conditional => place.guard = self.place(parent + 1).guard,
            Kind::Assign { .. } => place.feeds_variable |= node != parent + 1,
            Kind::Variable { role, .. } => place.feeds_variable |= role == VariableRole::Local,
            Kind::Try => place.in_try |= syntax.children(parent).nth(1) == Some(node),
            _ => {}
        }
        if syntax[node].kind.is_statement() {
            let NodeFacts { member, argument_of, in_try, feeds_variable, .. } = place;
            let guard = self.guard_of(node);
            return NodeFacts {
                statement: node,
                member,
                argument_of,
                guard,
                in_try,
                feeds_variable,
                ..NodeFacts::default()
            };
        }
        let is_apart = matches!(syntax[node].kind, Kind::Block | Kind::Class(_) | Kind::Labels);
        if is_apart || self.focus(parent).is_some_and(|focus| focus != parent && focus != node) {
            place.statement = NOWHERE;
        }
        place.in_test |= self.is_logical(node) && !self.resolved.is_variable(node);
        place
    }

    fn find_last_plain(&self, node: NodeId) -> NodeId {
        let parent = self.syntax[node].parent;
        let is_in_sequence = matches!(self.kind(parent), Kind::Block | Kind::Case);
        let before = self.siblings_before(node).next().filter(|_| is_in_sequence).unwrap_or(parent);
        match self.kind(before) {
            Kind::Class(_) if before == parent => NOWHERE,
            Kind::If | Kind::While | Kind::Do | Kind::For | Kind::ForEach => self.last_plain[before as usize],
            kind if kind.is_statement() => before,
            _ => self.last_plain[before as usize],
        }
    }

    /// Nearest first.
    pub fn siblings_before(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        follow(&self.previous, node)
    }

    /// The earlier statements but for `if`s and loops, nearest first.
    pub fn plain_statements_before(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        follow(&self.last_plain, node)
    }

    /// The root of the part of a statement that is measured.
    pub fn focus(&self, statement: NodeId) -> Option<NodeId> {
        match self.kind(statement) {
            Kind::If | Kind::While | Kind::Switch | Kind::Synchronized | Kind::Try => Some(statement + 1),
            Kind::Do | Kind::For | Kind::ForEach => Some(self.syntax[statement + 1].after),
            kind => kind.is_statement().then_some(statement),
        }
    }

    /// The nodes under `root` that are in the focus of the same statement.
    pub fn within(&self, root: NodeId) -> impl Iterator<Item = NodeId> {
        let statement = self.place(root).statement;
        let is_other = move |node| self.place(node).statement != statement;
        self.syntax.shallow(root, is_other).filter(move |&node| !is_other(node))
    }

    /// The guard of a statement that comes first in a branch of an `if`.
    fn guard_of(&self, statement: NodeId) -> Guard {
        let mut branch = statement;
        while self.kind(branch - 1) == Kind::Block && self.syntax[branch].parent == branch - 1 {
            branch -= 1;
        }
        let parent = self.syntax[branch].parent;
        if self.kind(parent) == Kind::If { self.guard_by(parent + 1) } else { Guard::None }
    }

    fn guard_by(&self, condition: NodeId) -> Guard {
        let nodes = self.syntax.shallow(condition, |node| matches!(self.kind(node), Kind::Block | Kind::Class(_)));
        let (mut with_null, mut without) = (false, false);
        for operator in nodes.filter(|&node| self.is_operator(node)) {
            *if self.has_null_operand(operator) { &mut with_null } else { &mut without } = true;
        }
        match (with_null, without) {
            (false, _) => Guard::Normal,
            (true, false) => Guard::Null,
            (true, true) => Guard::None,
        }
    }

    fn own_text(&self, node: NodeId) -> u64 {
        let kind = self.kind(node);
        let detail = match kind {
            Kind::Literal(literal) => u64::from(literal.value) << 8 | literal.sort as u64,
            Kind::Unary(operator) | Kind::Binary(operator) => operator as u64,
            Kind::Call { has_receiver: flag } | Kind::Assign { is_compound: flag } => flag.into(),
            Kind::New { .. } | Kind::Delegate { .. } | Kind::NewArray(_) | Kind::Cast(_) | Kind::TypeName(_) => {
                self.ty(node).id()
            }
            Kind::ClassLiteral(ty) => self.syntax.written(ty).map_or(0, |written| written.name.id()),
            _ => 0,
        };
        mix(mix(FxBuildHasher.hash_one(std::mem::discriminant(&kind)), detail), self.name(node).id())
    }

    pub fn place(&self, node: NodeId) -> NodeFacts {
        self.places[node as usize]
    }

    pub fn text(&self, node: NodeId) -> u64 {
        self.texts[node as usize]
    }

    pub fn kind(&self, node: NodeId) -> Kind {
        self.syntax[node].kind
    }

    pub fn name(&self, node: NodeId) -> Name {
        self.syntax[node].name
    }

    pub fn ty(&self, node: NodeId) -> Erased {
        self.resolved.ty(node)
    }

    pub fn compatible(&self, a: Erased, b: Erased) -> bool {
        are_compatible(self.lookup, a, b)
    }

    /// The uses and declarations of a name under `root`.
    pub fn mentions(&self, name: Name, root: NodeId) -> &[NodeId] {
        let all = self.mentions.get(&name).map_or(&[][..], Vec::as_slice);
        &all[all.partition_point(|&node| node < root)..all.partition_point(|&node| node < self.syntax[root].after)]
    }

    /// Whether any test in the file mentions the name.
    pub fn is_tested(&self, name: Name) -> bool {
        self.tested
            .get_or_init(|| {
                let in_tests =
                    self.syntax.all().filter(|&node| self.place(node).in_test && self.resolved.is_variable(node));
                in_tests.map(|node| self.name(node)).collect()
            })
            .contains(&name)
    }

    /// The assignment whose target the node is.
    pub fn assignment_to(&self, node: NodeId) -> Option<NodeId> {
        let parent = self.syntax[node].parent;
        (matches!(self.kind(parent), Kind::Assign { .. }) && node == parent + 1).then_some(parent)
    }

    /// Whether it is anything but the target of a plain `=`.
    pub fn is_read(&self, node: NodeId) -> bool {
        self.assignment_to(node).is_none_or(|assignment| self.kind(assignment) == Kind::Assign { is_compound: true })
    }

    pub fn reads_variable(&self, node: NodeId) -> bool {
        self.resolved.is_variable(node) && self.is_read(node)
    }

    pub fn is_field(&self, node: NodeId) -> bool {
        self.resolved.is_variable(node) && !matches!(self.resolved.meaning(node), Meaning::Local(_))
    }

    /// `T.f`, where `T` names a type.
    pub fn is_qualified_field(&self, node: NodeId) -> bool {
        self.kind(node) == Kind::Select
            && self.is_field(node)
            && matches!(self.resolved.meaning(node + 1), Meaning::Type)
    }

    pub fn is_operator(&self, node: NodeId) -> bool {
        matches!(self.kind(node), Kind::Binary(_) | Kind::InstanceOf)
    }

    pub fn is_binary(&self, node: NodeId, test: fn(Operator) -> bool) -> bool {
        matches!(self.kind(node), Kind::Binary(operator) if test(operator))
    }

    pub fn has_null_operand(&self, operator: NodeId) -> bool {
        self.syntax.children(operator).any(|operand| self.kind(operand).is_null())
    }

    /// A boolean expression, other than an assignment or its target. A condition is one even if its type is unknown.
    pub fn is_logical(&self, node: NodeId) -> bool {
        let parent = self.syntax[node].parent;
        let is_condition = || match self.kind(parent) {
            Kind::If | Kind::While | Kind::Do | Kind::For => self.focus(parent) == Some(node),
            Kind::Conditional | Kind::Assert => node == parent + 1,
            _ => false,
        };
        (is_boolean(self.ty(node)) || is_condition())
            && !matches!(self.kind(node), Kind::Assign { .. } | Kind::Variable { .. } | Kind::Empty)
            && !matches!(self.resolved.meaning(node), Meaning::Type)
            && self.assignment_to(node).is_none()
    }

    /// The class that a creation constructs; for an anonymous class, the one that it names.
    pub fn created(&self, creation: NodeId) -> Erased {
        match self.syntax.children(creation).last().map(|last| self.kind(last)) {
            Some(Kind::Class(body)) => self.resolved.classes[body as usize].supertypes().last().map(|ty| ty.erased),
            _ => None,
        }
        .unwrap_or_else(|| self.ty(creation))
    }

    /// The name of a call, or the simple name of a creation's class.
    pub fn callee(&self, node: NodeId) -> Name {
        if self.kind(node).is_call() { self.name(node) } else { Name::new(self.created(node).name.simple()) }
    }

    /// Equal for calls or creations that reach the same method. Unresolved ones go by name and number of arguments.
    pub fn method_id(&self, node: NodeId) -> u64 {
        match self.resolved.meaning(node) {
            Meaning::Method { method, .. } => std::ptr::from_ref(method) as u64,
            _ => mix(self.callee(node).id(), self.syntax.arguments(node).count() as u64),
        }
    }
}

fn follow(links: &[NodeId], from: NodeId) -> impl Iterator<Item = NodeId> {
    let step = |&node: &NodeId| Some(links[node as usize]).filter(|&next| next != NOWHERE);
    std::iter::successors(step(&from), step)
}
