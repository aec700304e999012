//! What each name in a file means, which method each call reaches, and each expression's type.

mod calls;
mod expressions;
mod inference;
mod lambdas;
mod names;
mod statements;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::link::{Lookup, TypeNames, TypeScope};
use super::name::Name;
use super::outline::{NamedClass, TypeParameter};
use super::stack::with_room_for;
use super::syntax::{Kind, NodeId, Syntax, TypeId};
use super::types::{ClassInfo, Erased, FieldInfo, MethodInfo, Type, TypeKind};

pub struct Resolved<'a> {
    pub syntax: &'a Syntax,
    /// The signatures of the file's classes, in the outline's order.
    pub classes: Vec<&'a ClassInfo>,
    types: Vec<Erased>,
    meanings: Vec<Meaning<'a>>,
    locals: Vec<Local>,
    /// For each statement, the last local that is in scope where it starts.
    scopes: Vec<LocalChain>,
    /// The classes that the code names and that are declared nowhere in sight.
    pub missing_classes: BTreeSet<Name>,
}

#[derive(Clone, Copy, Debug)]
pub enum Meaning<'a> {
    /// The node is not a name or a call.
    None,
    /// An index for [`Resolved::local`].
    Local(u32),
    /// `qualifier` is the receiver's class or, with none written, the class in which the name was found.
    Field {
        qualifier: Name,
        field: &'a FieldInfo,
    },
    ArrayLength,
    /// A call, a method reference or a creation.
    Method {
        qualifier: Name,
        method: &'a MethodInfo,
    },
    /// A field or method that is declared nowhere in sight, with its receiver's class if that is known.
    Missing {
        qualifier: Option<Name>,
    },
    Type,
    Package(Name),
}

/// A local variable or a parameter.
#[derive(Clone, Debug)]
pub struct Local {
    pub name: Name,
    pub declaration: NodeId,
    pub ty: Type,
    pub is_constant: bool,
    /// What was in scope before it.
    pub previous: LocalChain,
    /// The local of the same name that it hides.
    hides: Option<u32>,
}

/// The last of a chain of locals.
type LocalChain = Option<u32>;

impl<'a> Resolved<'a> {
    /// `syntax` must be that of the program's file `file`.
    pub(crate) fn new(syntax: &'a Syntax, file: usize, lookup: &mut Lookup<'a>) -> Self {
        with_room_for(syntax.depth, move || {
            let lookup: &mut Lookup<'a> = lookup;
            let nodes = syntax.all().len();
            let resolved = Resolved {
                syntax,
                classes: (0..syntax.outline.classes.len()).map(|class| lookup.own_class(file, class)).collect(),
                types: vec![Erased::unknown(); nodes],
                meanings: vec![Meaning::None; nodes],
                locals: Vec::new(),
                scopes: vec![None; nodes],
                missing_classes: BTreeSet::new(),
            };
            let names = lookup.names(file);
            let mut resolver = Resolver {
                syntax,
                lookup,
                names,
                resolved,
                frames: Vec::new(),
                scope: None,
                visible: FxHashMap::default(),
            };
            syntax.children(0).for_each(|class| resolver.class(class));
            resolver.resolved
        })
    }

    /// The erased type of an expression or a declared variable.
    pub fn ty(&self, node: NodeId) -> Erased {
        self.types[node as usize]
    }

    pub fn meaning(&self, node: NodeId) -> Meaning<'a> {
        self.meanings[node as usize]
    }

    pub fn local(&self, index: u32) -> &Local {
        &self.locals[index as usize]
    }

    /// The locals and parameters that are visible where a statement starts, the last declared first.
    pub fn locals_at(&self, statement: NodeId) -> impl Iterator<Item = &Local> {
        std::iter::successors(self.last_local_at(statement), |&index| self.local(index).previous)
            .map(|index| self.local(index))
    }

    /// The index of the first of [`Self::locals_at`]. Those of the others fall.
    pub fn last_local_at(&self, statement: NodeId) -> Option<u32> {
        self.scopes[statement as usize]
    }

    /// Whether the node reads or writes a local, a parameter or a field.
    pub fn is_variable(&self, node: NodeId) -> bool {
        matches!(self.syntax[node].kind, Kind::Name | Kind::Select)
            && !matches!(self.meaning(node), Meaning::None | Meaning::Type | Meaning::Package(_))
    }
}

struct Resolver<'l, 'a> {
    syntax: &'a Syntax,
    lookup: &'l Lookup<'a>,
    names: TypeNames<'l, 'a>,
    resolved: Resolved<'a>,
    /// The classes around the code in hand, innermost last.
    frames: Vec<ClassScope<'a>>,
    scope: LocalChain,
    /// The last local of each name in `scope`.
    visible: FxHashMap<Name, u32>,
}

struct ClassScope<'a> {
    index: usize,
    info: &'a ClassInfo,
    this: Type,
    /// What was in scope where the class starts. Its own members hide that.
    outside: LocalChain,
    method_variables: &'a [TypeParameter],
    local_classes: Vec<NamedClass>,
    /// For the method or lambda in hand.
    returns: ResultTypes,
    /// For the switch expression in hand.
    yields: ResultTypes,
}

/// The type that `return` or `yield` should give, and the first that it did.
#[derive(Default)]
struct ResultTypes {
    expected: Option<Type>,
    found: Option<Type>,
}

impl<'a> Resolver<'_, 'a> {
    fn frame(&mut self) -> &mut ClassScope<'a> {
        self.frames.last_mut().expect("all code is inside a class")
    }

    fn type_scope(&self) -> TypeScope<'_> {
        self.frames.last().map_or_else(TypeScope::default, |frame| TypeScope {
            class: Some(frame.index),
            method_variables: frame.method_variables,
            local_classes: &frame.local_classes,
        })
    }

    /// `None` where the type is left to inference.
    fn written(&mut self, ty: TypeId) -> Option<Type> {
        let ty = self.names.resolve(self.syntax.written(ty)?, self.type_scope());
        self.note_if_missing(ty.erased);
        Some(ty)
    }

    fn note_if_missing(&mut self, ty: Erased) {
        if ty.sort == TypeKind::Unresolved {
            self.resolved.missing_classes.insert(ty.name);
        }
    }

    fn mean(&mut self, node: NodeId, meaning: Meaning<'a>) {
        self.resolved.meanings[node as usize] = meaning;
    }

    fn typed(&mut self, node: NodeId, ty: Type) -> Type {
        self.resolved.types[node as usize] = ty.erased;
        ty
    }

    /// Brings the variable that `declaration` declares into scope.
    fn declare(&mut self, declaration: NodeId, ty: Type) -> u32 {
        let ty = self.typed(declaration, ty);
        let name = self.syntax[declaration].name;
        self.enter(Local { name, declaration, ty, is_constant: false, previous: None, hides: None })
    }

    fn enter(&mut self, local: Local) -> u32 {
        let index = self.resolved.locals.len() as u32;
        self.mean(local.declaration, Meaning::Local(index));
        let hides = self.visible.insert(local.name, index);
        self.resolved.locals.push(Local { previous: self.scope.replace(index), hides, ..local });
        index
    }

    /// Takes the locals that were declared after `scope` out of scope.
    fn leave_to(&mut self, scope: LocalChain) {
        while let Some(last) = self.scope.filter(|_| self.scope > scope) {
            let Local { name, hides, previous, .. } = *self.resolved.local(last);
            match hides {
                Some(hidden) => self.visible.insert(name, hidden),
                None => self.visible.remove(&name),
            };
            self.scope = previous;
        }
    }

    /// Runs `work`, then takes what it declared out of scope.
    fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (scope, local_classes) = (self.scope, self.frame().local_classes.len());
        let result = work(self);
        self.leave_to(scope);
        self.frame().local_classes.truncate(local_classes);
        result
    }
}
