//! A file's code as one array of nodes in source order, so that a subtree is a range and most walks are loops.
//! Parentheses, labels, annotations and comments are gone.

use std::ops::{Index, Range};
use std::sync::Arc;

use super::name::Name;
use super::outline::{Outline, WrittenType};
use super::positions::Positions;

/// A node's place in its file's array. An earlier node has a smaller id, and a parent a smaller one than its children.
pub type NodeId = u32;

/// An index into a file's written types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TypeId(pub(super) u32);

impl TypeId {
    /// `var`, or a lambda's parameter with no type.
    pub const INFERRED: Self = Self(u32::MAX);
}

pub struct Syntax {
    pub outline: Arc<Outline>,
    pub(super) nodes: Vec<Node>,
    pub(super) types: Vec<WrittenType>,
    pub(super) positions: Positions,
    pub(super) depth: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub kind: Kind,
    /// The name that it declares, reads or calls; otherwise empty.
    pub name: Name,
    pub parent: NodeId,
    /// One past its last descendant.
    pub after: NodeId,
    /// Offsets in the mended text.
    pub(super) start: u32,
    pub(super) end: u32,
}

/// Each comment lists the node's children.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Kind {
    /// Classes.
    File,
    /// Members. Holds its index in the outline.
    Class(u32),
    /// Parameters, then any body. Holds its index among the class's methods.
    Method(u32),
    /// A block.
    Initialiser { is_static: bool },
    /// Variables. It is a statement if one has an initialiser.
    Field { is_static: bool, is_initialised: bool },
    /// Arguments, then any class.
    EnumConstant,
    /// Any initialiser.
    Variable { ty: TypeId, role: VariableRole, is_final: bool },

    /// Statements.
    Block,
    /// Variables.
    Declare,
    /// An expression.
    Evaluate,
    /// Condition, then, any else.
    If,
    /// Condition, body.
    While,
    /// Body, condition.
    Do,
    /// A group that initialises, the condition or `Empty`, a group that updates, the body.
    For,
    /// Variable, iterated expression, body.
    ForEach,
    /// Selector, cases.
    Switch,
    /// Labels, then statements; after the arrow of a switch expression, perhaps one expression.
    Case,
    /// Constants and patterns.
    Labels,
    /// The expression after `when`.
    When,
    Return, Throw, Break, Continue, Yield, Assert,
    /// Lock, block.
    Synchronized,
    /// A group of resources, the block, catches, any finally block.
    Try,
    /// A variable, its other types, a block.
    Catch,
    Group,
    /// An empty statement, or a part that is left out or has a syntax error.
    Empty,

    Literal(Literal),
    Name,
    /// The receiver.
    Select,
    /// Any type that qualifies it.
    This, Super,
    ClassLiteral(TypeId),
    TypeName(TypeId),
    /// Any receiver, then arguments.
    Call { has_receiver: bool },
    /// Any enclosing instance, arguments, any class.
    New { ty: TypeId, has_receiver: bool },
    /// `this(..)` or `super(..)`: any enclosing instance, then arguments.
    Delegate { to_super: bool, has_receiver: bool },
    /// Lengths, or an array initialiser.
    NewArray(TypeId),
    /// Elements.
    ArrayInitialiser,
    /// Array, index.
    Index,
    Unary(Operator), Binary(Operator),
    /// Target, value.
    Assign { is_compound: bool },
    /// Condition, then, else.
    Conditional,
    Cast(TypeId),
    /// The operand, then a type or a pattern.
    InstanceOf,
    /// Patterns.
    RecordPattern(TypeId),
    /// Parameters, body.
    Lambda,
    /// The receiver.
    MethodReference,
    /// Selector, cases.
    SwitchExpression,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableRole {
    Field,
    /// Declared by a local declaration or a basic `for`.
    Local,
    /// Also a for-each, catch, resource or lambda variable.
    Parameter,
    Pattern,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Operator {
    And, Or, Not,
    BitAnd, BitOr, BitXor, Complement,
    Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual,
    ShiftLeft, ShiftRight, ShiftRightUnsigned,
    Plus, Minus, Times, Divide, Remainder,
    Increment, Decrement,
}

impl Operator {
    pub fn is_logical(self) -> bool {
        matches!(self, Self::And | Self::Or)
    }

    pub fn is_bitwise(self) -> bool {
        matches!(self, Self::BitAnd | Self::BitOr | Self::BitXor)
    }

    pub fn is_comparison(self) -> bool {
        use Operator::*;
        matches!(self, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight | Self::ShiftRightUnsigned)
    }

    pub fn is_arithmetic(self) -> bool {
        matches!(self, Self::Plus | Self::Minus | Self::Times | Self::Divide | Self::Remainder)
    }

    pub fn is_step(self) -> bool {
        matches!(self, Self::Increment | Self::Decrement)
    }
}

/// A literal with its sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(Rust, packed(2))]
pub struct Literal {
    /// A hash: numbers of equal value have the same, however they are spelled.
    pub value: u32,
    pub sort: LiteralSort,
    pub is_zero_or_one: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LiteralSort {
    String,
    Char,
    Boolean,
    Int,
    Long,
    Float,
    Double,
    Null,
}

impl Kind {
    /// Any Java statement but a block, an empty statement or a local class; also a field with an initialiser.
    pub fn is_statement(self) -> bool {
        use Kind::*;
        matches!(self, Declare | Evaluate | If | While | Do | For | ForEach | Switch | Synchronized | Try)
            || matches!(self, Return | Throw | Break | Continue | Yield | Assert | Field { is_initialised: true, .. })
    }

    pub fn is_class(self) -> bool {
        matches!(self, Self::Class(_))
    }

    pub fn is_call(self) -> bool {
        matches!(self, Self::Call { .. })
    }

    /// `new C(..)`, `this(..)` or `super(..)`.
    pub fn is_creation(self) -> bool {
        matches!(self, Self::New { .. } | Self::Delegate { .. })
    }

    pub fn is_null(self) -> bool {
        matches!(self, Self::Literal(Literal { sort: LiteralSort::Null, .. }))
    }
}

impl Syntax {
    /// Every node, in source order.
    pub fn all(&self) -> Range<NodeId> {
        0..self.nodes.len() as NodeId
    }

    /// A node and its descendants.
    pub fn subtree(&self, node: NodeId) -> Range<NodeId> {
        node..self[node].after
    }

    /// A subtree, less the descendants of the nodes at which `is_opaque` holds.
    pub fn shallow(&self, root: NodeId, is_opaque: impl Fn(NodeId) -> bool) -> impl Iterator<Item = NodeId> {
        let after = self[root].after;
        std::iter::successors(Some(root), move |&node| {
            Some(if is_opaque(node) { self[node].after } else { node + 1 }).filter(|&next| next < after)
        })
    }

    pub fn contains(&self, outer: NodeId, inner: NodeId) -> bool {
        self.subtree(outer).contains(&inner)
    }

    pub fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> + Clone + '_ {
        let after = self[node].after;
        let within = move |child: NodeId| (child < after).then_some(child);
        std::iter::successors(within(node + 1), move |&child| within(self[child].after))
    }

    /// The first `N` children, of a kind that always has as many.
    pub fn parts<const N: usize>(&self, node: NodeId) -> [NodeId; N] {
        let mut next = node + 1;
        std::array::from_fn(|_| {
            let part = next;
            next = self[part].after;
            part
        })
    }

    /// The nodes around `node`, nearest first, without the file.
    pub fn ancestors(&self, node: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        std::iter::successors(Some(self[node].parent), |&node| Some(self[node].parent)).take_while(|&node| node != 0)
    }

    /// The innermost class around `node`: its node, and its index in the outline.
    pub fn class_around(&self, node: NodeId) -> Option<(NodeId, usize)> {
        self.ancestors(node).find_map(|outer| match self[outer].kind {
            Kind::Class(index) => Some((outer, index as usize)),
            _ => None,
        })
    }

    /// Each statement, with the index in the outline of the innermost class around it.
    pub fn statements_by_class(&self) -> impl Iterator<Item = (NodeId, usize)> + '_ {
        let mut open: Vec<(NodeId, usize)> = Vec::new();
        self.all().filter_map(move |node| {
            while open.pop_if(|(after, _)| *after <= node).is_some() {}
            if let Kind::Class(index) = self[node].kind {
                open.push((self[node].after, index as usize));
            }
            Some((node, open.last()?.1)).filter(|_| self[node].kind.is_statement())
        })
    }

    /// The methods, constructors, initialisers, fields and enum constants that lie in no other.
    pub fn members(&self) -> impl Iterator<Item = NodeId> + '_ {
        let is_member = |node: NodeId| node != 0 && !self[node].kind.is_class();
        self.shallow(0, is_member).filter(move |&node| is_member(node))
    }

    pub fn statements(&self) -> impl Iterator<Item = NodeId> + '_ {
        self.all().filter(|&node| self[node].kind.is_statement())
    }

    /// What stands before the dot of a call, creation, field access or method reference.
    pub fn receiver(&self, node: NodeId) -> Option<NodeId> {
        match self[node].kind {
            Kind::Call { has_receiver } | Kind::New { has_receiver, .. } | Kind::Delegate { has_receiver, .. } => {
                has_receiver.then_some(node + 1)
            }
            Kind::Select | Kind::MethodReference => Some(node + 1),
            _ => None,
        }
    }

    /// The arguments of a call, a creation or an enum constant.
    pub fn arguments(&self, node: NodeId) -> impl Iterator<Item = NodeId> + Clone + '_ {
        let receivers = usize::from(self.receiver(node).is_some());
        self.children(node).skip(receivers).filter(|&child| !self[child].kind.is_class())
    }

    /// `None` where the type is left to inference.
    pub fn written(&self, ty: TypeId) -> Option<&WrittenType> {
        self.types.get(ty.0 as usize)
    }

    /// The `this(..)` or `super(..)` among the statements of a constructor's body.
    pub(crate) fn delegation(&self, body: NodeId) -> Option<NodeId> {
        let mut first_parts = self.children(body).filter_map(|statement| self.children(statement).next());
        first_parts.find(|&part| matches!(self[part].kind, Kind::Delegate { .. }))
    }

    /// The simple names in the file that may be those of classes.
    pub fn mentions(&self) -> Vec<Name> {
        let mut names: Vec<Name> =
            self.nodes.iter().filter(|node| node.kind == Kind::Name).map(|node| node.name).collect();
        let supertypes = self.outline.classes.iter().flat_map(|class| class.superclass.iter().chain(&class.interfaces));
        let results = self.outline.classes.iter().flat_map(|class| &class.methods).map(|method| &method.result);
        for written in self.types.iter().chain(supertypes).chain(results) {
            names.extend(written.name.split('.').map(Name::new));
        }
        names.extend(self.outline.imports.iter().map(|import| Name::new(import.from.simple())));
        names.sort_unstable_by_key(|name| name.id());
        names.dedup();
        names
    }

    /// A node's bytes in the file's decoded text.
    pub fn span(&self, node: NodeId) -> Range<usize> {
        self.positions.original(self[node].start..self[node].end)
    }

    /// The line of a node's first token, from 1.
    pub fn line(&self, node: NodeId) -> u32 {
        self.positions.line(self.span(node).start)
    }

    /// The line of a node's last token.
    pub fn last_line(&self, node: NodeId) -> u32 {
        let Node { start, end, .. } = self[node];
        self.positions.line(self.positions.original(end.saturating_sub(1).max(start)..end).start)
    }

    /// The statement that a line belongs to: the first that begins on it, or else the innermost that spans it.
    pub fn statement_at(&self, line: u32) -> Option<NodeId> {
        let code = self.positions.code_on(line)?;
        let first = self.nodes.partition_point(|node| node.start < code.start) as NodeId;
        let mut beginning = (first..self.all().end).take_while(|&node| self[node].start < code.end);
        beginning.find(|&node| self[node].kind.is_statement()).or_else(|| {
            let before = first.checked_sub(1)?;
            let mut around = std::iter::once(before).chain(self.ancestors(before));
            around.find(|&node| self[node].kind.is_statement() && self[node].end > code.start)
        })
    }

    pub fn lines(&self) -> u32 {
        self.positions.lines()
    }

    /// Whether a line has anything but space and comments.
    pub fn has_code(&self, line: u32) -> bool {
        self.positions.has_code(line)
    }

    /// Roughly the bytes that it keeps alive.
    pub fn weight(&self) -> usize {
        size_of_val(self.nodes.as_slice()) + 4 * size_of_val(self.types.as_slice()) + self.positions.weight()
    }
}

impl Index<NodeId> for Syntax {
    type Output = Node;

    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node as usize]
    }
}
