//! A site in its syntax: what is in scope there, and how to write new text into it.

use std::ops::Range;

use eapr_java::{Kind, Meaning, NodeId, Operator, Primitive};

use super::unit::{ResolvedUnit, Variable};
use crate::candidate;
use crate::candidate::Edit;

/// How tightly an expression binds, from an assignment up to a name.
pub type Precedence = u8;

pub const PRIMARY: Precedence = 15;
pub const UNARY: Precedence = 14;

pub struct EditPoint<'u, 'a> {
    pub unit: &'u ResolvedUnit<'a>,
    pub statement: NodeId,
    /// The method, constructor or initialiser around it.
    pub host: NodeId,
    /// Locals, nearest first, then fields.
    pub scope: Vec<Variable>,
}

impl<'u, 'a> EditPoint<'u, 'a> {
    pub fn new(unit: &'u ResolvedUnit<'a>, statement: NodeId) -> Option<Self> {
        Some(Self { unit, statement, host: unit.host_of(statement)?, scope: unit.scope_at(statement) })
    }

    /// The statement's expressions, without those of the statements inside it.
    pub fn expressions(&self) -> Vec<NodeId> {
        let (syntax, unit) = (self.unit.syntax, self.unit);
        let is_other = |node: NodeId| {
            let kind = syntax[node].kind;
            let in_header = syntax[syntax[node].parent].kind == Kind::Group;
            node != self.statement
                && (kind.is_class()
                    || matches!(kind, Kind::Block | Kind::Labels)
                    || (kind.is_statement() && !in_header))
        };
        syntax.shallow(self.statement, is_other).filter(|&node| unit.is_value(node)).collect()
    }

    /// The edits that `make` gives for each expression.
    pub fn each(&self, make: fn(&Self, NodeId) -> Vec<Edit>) -> Vec<Edit> {
        self.expressions().into_iter().flat_map(|node| make(self, node)).collect()
    }

    /// Whether any other value could stand at `node`: it is not assigned to, nor a statement by itself.
    pub fn is_replaceable(&self, node: NodeId) -> bool {
        let syntax = self.unit.syntax;
        !self.unit.is_written(node) && !matches!(syntax[syntax[node].parent].kind, Kind::Evaluate | Kind::Group)
    }

    /// How likely a fix here is to name `variable`, from 0 to 1.
    pub fn nearness(&self, variable: &Variable) -> f64 {
        if !variable.is_field || self.unit.mentions(self.host, variable.name) { 1.0 } else { 0.3 }
    }

    /// Whether the site has the object that the code at `root` means by `this`, or calls a method of without naming it.
    pub fn has_receivers_of(&self, from: &ResolvedUnit, root: NodeId) -> bool {
        let (unit, syntax) = (self.unit, from.syntax);
        let has_instance = unit.declared(self.host).is_some_and(|host| !host.is_static());
        let class = syntax.class_around(root).filter(|_| from.file == unit.file);
        syntax.subtree(root).all(|node| match (syntax[node].kind, from.resolved.meaning(node)) {
            (Kind::This, _) => has_instance && class == unit.syntax.class_around(self.statement),
            (Kind::Call { has_receiver: false }, Meaning::Method { method, .. }) if !method.is_static() => {
                has_instance && class.is_none_or(|(class, _)| syntax.contains(class, self.statement))
            }
            _ => true,
        })
    }

    /// What `node`, an expression of the statement, can name: a loop's header also sees the loop's own variables.
    pub fn scope_of(&self, node: NodeId) -> Vec<Variable> {
        let (syntax, start) = (self.unit.syntax, self.statement + 1);
        let is_after_start = syntax[self.statement].kind == Kind::For && !syntax.contains(start, node);
        let own =
            syntax.subtree(start).filter(|&node| is_after_start && matches!(syntax[node].kind, Kind::Variable { .. }));
        own.map(|node| self.unit.variable(node)).chain(self.scope.iter().cloned()).collect()
    }

    /// Puts an expression in place of `node`, with brackets if it needs them there.
    pub fn put(&self, kind: candidate::EditKind, node: NodeId, text: &str, precedence: Precedence) -> Edit {
        let (syntax, source) = (self.unit.syntax, self.unit.text);
        let (span, parent) = (syntax.span(node), syntax[node].parent);
        let is_first = node == parent + 1;
        let needed = match syntax[parent].kind {
            _ if source[..span.start].ends_with('(') && source[span.end..].starts_with(')') => 0,
            kind @ (Kind::Binary(_) | Kind::InstanceOf) => self::precedence(kind) + u8::from(!is_first),
            Kind::Unary(_) | Kind::Cast(_) => UNARY,
            Kind::Conditional if is_first => self::precedence(Kind::Conditional) + 1,
            Kind::Index if is_first => PRIMARY,
            _ if syntax.receiver(parent) == Some(node) => PRIMARY,
            _ => 0,
        };
        Edit::new(kind, span, if precedence < needed { format!("({text})") } else { text.to_owned() })
    }

    /// Puts the expression `other`, of the same file, in place of `node`.
    pub fn put_node(&self, kind: candidate::EditKind, node: NodeId, other: NodeId) -> Edit {
        self.put(kind, node, self.unit.source(other), precedence(self.unit.syntax[other].kind))
    }

    /// The text of `node`, fit to be an operand of something that binds as tightly as `precedence`.
    pub fn operand(&self, node: NodeId, precedence: Precedence) -> String {
        let text = self.unit.source(node);
        if self::precedence(self.unit.syntax[node].kind) < precedence { format!("({text})") } else { text.to_owned() }
    }

    /// One edit that does both of two, which do not overlap and come in this order.
    pub fn both(&self, first: Edit, second: Edit) -> Edit {
        let text = [&first.text, &self.unit.text[first.range.end..second.range.start], &second.text].concat();
        Edit::new(first.kind, first.range.start..second.range.end, text)
    }

    pub fn span(&self) -> Range<usize> {
        self.unit.syntax.span(self.statement)
    }

    /// Whether the statement is one of a list, rather than the bare body of an `if` or a loop.
    pub fn is_in_list(&self) -> bool {
        let parent = self.unit.syntax[self.statement].parent;
        let is_arrow = || self.unit.text[..self.span().start].trim_end().ends_with("->");
        self.unit.syntax[parent].kind == Kind::Block || (self.unit.syntax[parent].kind == Kind::Case && !is_arrow())
    }

    /// A line break in the file's style, and the statement's indentation.
    pub fn new_line(&self) -> String {
        format!("{}{}", self.unit.line_end, self.unit.indentation(self.statement))
    }

    /// `text`, whose later lines had `indentation`, with the statement's indentation and line ends.
    pub fn reindented(&self, text: &str, indentation: &str) -> String {
        Vec::from_iter(text.lines().map(|line| line.strip_prefix(indentation).unwrap_or(line))).join(&self.new_line())
    }

    pub fn insert(&self, kind: candidate::EditKind, text: &str, after: bool) -> Edit {
        let (span, own) = (self.span(), self.unit.source(self.statement));
        if !self.is_in_list() {
            let (first, second) = if after { (own, text) } else { (text, own) };
            return Edit::new(kind, span, format!("{{ {first} {second} }}"));
        }
        if !after {
            return Edit::new(kind, span.start..span.start, format!("{text}{}", self.new_line()));
        }
        // A comment at the end of the line stays with its statement.
        let rest = self.unit.text[span.end..].lines().next().unwrap_or("");
        let end = span.end + if rest.trim_start().starts_with("//") { rest.len() } else { 0 };
        Edit::new(kind, end..end, format!("{}{text}", self.new_line()))
    }

    /// The statements that leave its method with a plain value, or with none.
    pub fn plain_returns(&self) -> &'static [&'static str] {
        match self.unit.result_of(self.host).map(|ty| ty.primitive()) {
            None => &["return;"],
            Some(Some(Primitive::Boolean)) => &["return false;", "return true;"],
            Some(Some(_)) => &["return 0;"],
            Some(None) => &["return null;"],
        }
    }

    pub fn is_in_loop(&self) -> bool {
        self.around().any(is_loop)
    }

    /// The kinds of the nodes around the statement, as far as its method or lambda.
    pub fn around(&self) -> impl Iterator<Item = Kind> {
        let kinds = self
            .unit
            .syntax
            .ancestors(self.statement)
            .take_while(|&node| node != self.host)
            .map(|node| self.unit.syntax[node].kind);
        kinds.take_while(|&kind| kind != Kind::Lambda)
    }
}

pub fn is_loop(kind: Kind) -> bool {
    matches!(kind, Kind::While | Kind::Do | Kind::For | Kind::ForEach)
}

pub fn is_jump(kind: Kind) -> bool {
    matches!(kind, Kind::Return | Kind::Throw | Kind::Break | Kind::Continue | Kind::Yield)
}

pub fn precedence(kind: Kind) -> Precedence {
    use Operator::*;
    match kind {
        Kind::Assign { .. } | Kind::Lambda => 1,
        Kind::Conditional => 2,
        Kind::Binary(Or) => 3,
        Kind::Binary(And) => 4,
        Kind::Binary(BitOr) => 5,
        Kind::Binary(BitXor) => 6,
        Kind::Binary(BitAnd) => 7,
        Kind::Binary(Equal | NotEqual) => 8,
        Kind::Binary(Less | LessOrEqual | Greater | GreaterOrEqual) | Kind::InstanceOf => 9,
        Kind::Binary(ShiftLeft | ShiftRight | ShiftRightUnsigned) => 10,
        Kind::Binary(Plus | Minus) => 11,
        Kind::Binary(_) => 12,
        Kind::Unary(_) | Kind::Cast(_) | Kind::SwitchExpression => UNARY,
        _ => PRIMARY,
    }
}
