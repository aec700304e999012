//! A file as a list of its syntax's nodes, without what only tells how a tool prints code: layout, comments, brackets,
//! braces, `this.` and the packages before a class's name.

use eapr_java::{Kind, NodeId, Operator, Syntax};

const PACKAGE_ROOTS: [&str; 4] = ["java", "javax", "org", "com"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Sort {
    Variable,
    Call,
    Creation,
    Operator,
    Number,
    Text,
    Boolean,
    Null,
    Type,
    Assignment,
    If,
    Loop,
    Return,
    Throw,
    Jump,
    Declaration,
    Other,
}

#[derive(Clone, Debug)]
pub struct Piece {
    pub sort: Sort,
    /// What tells it from others of its sort.
    pub word: String,
    pub node: NodeId,
}

pub struct Shape {
    pub syntax: Syntax,
    pub pieces: Vec<Piece>,
}

impl Piece {
    pub fn key(&self) -> (Sort, &str) {
        (self.sort, &self.word)
    }
}

impl Shape {
    pub fn of(text: &str) -> Self {
        let syntax = eapr_java::parse(text.as_bytes());
        let pieces = syntax.all().filter_map(|node| piece(&syntax, text, node)).collect();
        Self { syntax, pieces }
    }

    pub fn kind(&self, piece: &Piece) -> Kind {
        self.syntax[piece.node].kind
    }

    pub fn parent_kind(&self, piece: &Piece) -> Kind {
        self.syntax[self.syntax[piece.node].parent].kind
    }

    /// The statement that holds a piece, or is it.
    pub fn statement(&self, piece: &Piece) -> Option<NodeId> {
        std::iter::once(piece.node)
            .chain(self.syntax.ancestors(piece.node))
            .find(|&it| self.syntax[it].kind.is_statement())
    }

    /// The pieces of a node and its descendants.
    pub fn under(&self, node: NodeId) -> &[Piece] {
        let place = |node: NodeId| self.pieces.partition_point(|piece| piece.node < node);
        &self.pieces[place(node)..place(self.syntax[node].after)]
    }

    /// Those of the method that holds a piece.
    pub fn method_around(&self, piece: &Piece) -> &[Piece] {
        let method = self.syntax.ancestors(piece.node).find(|&it| matches!(self.syntax[it].kind, Kind::Method(_)));
        method.map_or(&[], |method| self.under(method))
    }
}

fn piece(syntax: &Syntax, text: &str, node: NodeId) -> Option<Piece> {
    use eapr_java::LiteralSort;
    let (kind, name) = (syntax[node].kind, syntax[node].name.as_str());
    let type_name = |ty| syntax.written(ty).map_or("", |written| written.name.simple()).to_owned();
    let (sort, word) = match kind {
        Kind::Block | Kind::Group | Kind::Empty | Kind::Evaluate | Kind::Declare => return None,
        Kind::This if syntax.receiver(syntax[node].parent) == Some(node) => return None,
        Kind::Name | Kind::Select if is_package(syntax, node) => return None,
        Kind::Name | Kind::Select => (Sort::Variable, name.into()),
        Kind::Call { .. } => (Sort::Call, name.into()),
        Kind::New { ty, .. } | Kind::NewArray(ty) => (Sort::Creation, type_name(ty)),
        Kind::Cast(ty) | Kind::TypeName(ty) | Kind::ClassLiteral(ty) => (Sort::Type, type_name(ty)),
        Kind::Variable { ty, .. } => (Sort::Declaration, format!("{} {name}", type_name(ty))),
        Kind::Unary(operator @ (Operator::Increment | Operator::Decrement)) => {
            (Sort::Assignment, format!("{operator:?}"))
        }
        Kind::Unary(operator) | Kind::Binary(operator) => (Sort::Operator, format!("{operator:?}")),
        Kind::InstanceOf | Kind::Conditional => (Sort::Operator, format!("{kind:?}")),
        Kind::Assign { is_compound } => (Sort::Assignment, is_compound.to_string()),
        Kind::Literal(literal) => match literal.sort {
            LiteralSort::Null => (Sort::Null, String::new()),
            LiteralSort::Boolean => (Sort::Boolean, text.get(syntax.span(node))?.into()),
            LiteralSort::String | LiteralSort::Char => (Sort::Text, { literal.value }.to_string()),
            _ => (Sort::Number, { literal.value }.to_string()),
        },
        Kind::If => (Sort::If, String::new()),
        Kind::While | Kind::Do | Kind::For | Kind::ForEach => (Sort::Loop, String::new()),
        Kind::Return => (Sort::Return, String::new()),
        Kind::Throw => (Sort::Throw, String::new()),
        Kind::Break | Kind::Continue => (Sort::Jump, format!("{kind:?}")),
        Kind::Class(_) | Kind::Method(_) => (Sort::Other, name.into()),
        _ => (Sort::Other, format!("{kind:?}")),
    };
    Some(Piece { sort, word, node })
}

/// Whether it is `java`, `java.util` or the like, before a further name.
fn is_package(syntax: &Syntax, node: NodeId) -> bool {
    let chain = syntax.subtree(node);
    let is_part = |part: NodeId| {
        matches!(syntax[part].kind, Kind::Name | Kind::Select) && syntax[part].name.starts_with(char::is_lowercase)
    };
    syntax[syntax[node].parent].kind == Kind::Select
        && PACKAGE_ROOTS.contains(&syntax[chain.end - 1].name.as_str())
        && chain.into_iter().all(is_part)
}
