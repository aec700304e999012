//! One resolved file, and the questions that edits ask of it.

use eapr_java::{
    Codebase, CompilationUnit, Erased, Kind, Lookup, Meaning, Modifiers, Name, NodeId, Primitive, Resolved, Syntax,
    TypeKind,
};

pub struct ResolvedUnit<'a> {
    pub file: usize,
    pub code: &'a CompilationUnit,
    pub text: &'a str,
    pub line_end: &'static str,
    pub syntax: &'a Syntax,
    pub resolved: Resolved<'a>,
    pub lookup: Lookup<'a>,
}

/// A local, parameter or field that a simple name can reach.
#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Name,
    pub ty: Erased,
    pub is_field: bool,
    pub is_final: bool,
}

/// A statement of the program, with the variable that each of its free names has at the site.
pub struct Donor<'u, 'a> {
    pub unit: &'u ResolvedUnit<'a>,
    pub statement: NodeId,
    pub bindings: Vec<(Name, &'u Variable)>,
}

pub fn is_numeric(ty: Erased) -> bool {
    ty.unboxed().is_some_and(|primitive| primitive != Primitive::Boolean)
}

impl<'a> ResolvedUnit<'a> {
    pub fn new(codebase: &'a Codebase, file: usize) -> Self {
        let (code, Ok((resolved, lookup))) = (&codebase.files[file], codebase.resolve(file));
        let line_end = if code.text.contains("\r\n") { "\r\n" } else { "\n" };
        Self { file, code, text: &code.text, line_end, syntax: code.syntax(), resolved, lookup }
    }

    pub fn ty(&self, node: NodeId) -> Erased {
        self.resolved.ty(node)
    }

    pub fn source(&self, node: NodeId) -> &'a str {
        self.code.source(node)
    }

    /// The spaces that open the line on which `node` starts.
    pub fn indentation(&self, node: NodeId) -> &'a str {
        let before = &self.text[..self.syntax.span(node).start];
        let line = &before[before.rfind('\n').map_or(0, |at| at + 1)..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// Whether `node` is an expression with a value, and not the name of a class or package.
    pub fn is_value(&self, node: NodeId) -> bool {
        use Kind::*;
        match self.syntax[node].kind {
            Name | Select => self.resolved.is_variable(node),
            Literal(_)
            | This
            | Call { .. }
            | New { .. }
            | NewArray(_)
            | Index
            | Unary(_)
            | Binary(_)
            | Assign { .. } => true,
            Conditional | Cast(_) | InstanceOf | ClassLiteral(_) | Delegate { .. } => true,
            _ => false,
        }
    }

    pub fn is_written(&self, node: NodeId) -> bool {
        let parent = self.syntax[node].parent;
        match self.syntax[parent].kind {
            Kind::Assign { .. } => node == parent + 1,
            Kind::Unary(operator) => operator.is_step(),
            _ => false,
        }
    }

    /// Whether a value of type `new` may do where one of type `old` was. An unknown type may be anything.
    pub fn may_stand_for(&self, new: Erased, old: Erased) -> bool {
        match (new.unboxed(), old.unboxed()) {
            _ if new.sort == TypeKind::Void || old.sort == TypeKind::Void => false,
            _ if new.is_unknown() || old.is_unknown() => true,
            (Some(new), Some(old)) => new.widens_to(old),
            (_, Some(_)) => false,
            (Some(_), None) => old == Erased::object(),
            _ if new.sort == TypeKind::Null || old.sort == TypeKind::Null => true,
            // Where a subtype stands, its supertype often does as well.
            _ => self.lookup.is_subtype(new, old) || (new != Erased::object() && self.lookup.is_subtype(old, new)),
        }
    }

    /// The method, constructor, initialiser or field that holds `node`.
    pub fn host_of(&self, node: NodeId) -> Option<NodeId> {
        let mut outward = std::iter::once(node).chain(self.syntax.ancestors(node));
        let member = outward.find(|&outer| self.syntax[self.syntax[outer].parent].kind.is_class())?;
        Some(member).filter(|&member| {
            matches!(self.syntax[member].kind, Kind::Method(_) | Kind::Initialiser { .. } | Kind::Field { .. })
        })
    }

    /// What a host returns, if anything.
    pub fn result_of(&self, host: NodeId) -> Option<Erased> {
        Some(self.declared(host)?.result.erased).filter(|result| result.sort != TypeKind::Void)
    }

    /// Whether anything under `root` has this name.
    pub fn mentions(&self, root: NodeId, name: Name) -> bool {
        self.syntax.subtree(root).any(|node| self.syntax[node].name == name)
    }

    /// The declaration of the local that a name means.
    pub fn declaration_of(&self, node: NodeId) -> Option<NodeId> {
        match self.resolved.meaning(node) {
            Meaning::Local(index) => Some(self.resolved.local(index).declaration),
            _ => None,
        }
    }

    /// The simple names under `root` that mean variables declared outside it, in order.
    pub fn free_variables(&self, root: NodeId) -> impl Iterator<Item = NodeId> {
        let is_free =
            move |node| self.declaration_of(node).is_none_or(|declaration| !self.syntax.contains(root, declaration));
        let is_label = |node: NodeId| self.syntax[self.syntax[node].parent].kind == Kind::Labels;
        self.syntax.subtree(root).filter(move |&node| {
            self.syntax[node].kind == Kind::Name && self.is_value(node) && !is_label(node) && is_free(node)
        })
    }

    /// Whether the expression `node` makes sense where `scope` holds.
    pub fn can_move(&self, node: NodeId, scope: &[Variable]) -> bool {
        const LONGEST: usize = 120;
        let is_there = |free: NodeId| {
            scope.iter().any(|variable| {
                variable.name == self.syntax[free].name && self.may_stand_for(variable.ty, self.ty(free))
            })
        };
        self.syntax.span(node).len() <= LONGEST && self.free_variables(node).all(is_there)
    }

    pub fn variable(&self, declaration: NodeId) -> Variable {
        let is_final = matches!(self.syntax[declaration].kind, Kind::Variable { is_final: true, .. });
        Variable { name: self.syntax[declaration].name, ty: self.ty(declaration), is_field: false, is_final }
    }

    /// What a statement can name: locals, nearest first, then the fields of the classes around it.
    pub fn scope_at(&self, statement: NodeId) -> Vec<Variable> {
        let mut scope: Vec<_> =
            self.resolved.locals_at(statement).map(|local| self.variable(local.declaration)).collect();
        let mut is_static = false;
        for outer in std::iter::once(statement).chain(self.syntax.ancestors(statement)) {
            is_static |= match self.syntax[outer].kind {
                Kind::Initialiser { is_static } | Kind::Field { is_static, .. } => is_static,
                _ => self.declared(outer).is_some_and(|method| method.is_static()),
            };
            let Kind::Class(index) = self.syntax[outer].kind else { continue };
            let class = self.resolved.classes[index as usize];
            for owner in self.lookup.ancestors(class.name).iter().filter_map(|ancestor| ancestor.info) {
                for field in &owner.fields {
                    let has = |modifier| field.modifiers.has(modifier);
                    let is_reachable = (!is_static || has(Modifiers::STATIC))
                        && (owner.name == class.name || !has(Modifiers::PRIVATE));
                    if is_reachable
                        && &*field.name != "serialVersionUID"
                        && scope.iter().all(|nearer| nearer.name != field.name)
                    {
                        scope.push(Variable {
                            name: field.name,
                            ty: field.ty.erased,
                            is_field: true,
                            is_final: has(Modifiers::FINAL),
                        });
                    }
                }
            }
            is_static |= class.modifiers.has(Modifiers::STATIC);
        }
        scope
    }
}
