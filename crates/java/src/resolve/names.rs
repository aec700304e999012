//! Names in expressions, each of which may be a variable, a class or a package (Java specification, 6.5.2).

use super::{Meaning, Resolver};
use crate::link::{looks_like_type, unresolved};
use crate::name::{KNOWN, Name};
use crate::syntax::{Kind, NodeId};
use crate::types::{Erased, Primitive, Type, TypeKind};

/// The most parts that a package's name is taken to have.
const MAX_PACKAGE_PARTS: usize = 16;

impl<'a> Resolver<'_, 'a> {
    pub(super) fn name(&mut self, node: NodeId) -> Type {
        let name = self.syntax[node].name;
        let (meaning, ty) = self.variable(name).unwrap_or_else(|| {
            if !self.may_be_type(node) {
                return (Meaning::Missing { qualifier: None }, Type::unknown());
            }
            match self.names.simple(name, self.type_scope()) {
                Some(ty) => (Meaning::Type, ty),
                None if looks_like_type(&name) || self.must_be_type(node) => (Meaning::Type, unresolved(name).into()),
                None if self.leads_to_type(node) => (Meaning::Package(name), Type::unknown()),
                None => (Meaning::Missing { qualifier: None }, Type::unknown()),
            }
        });
        self.settle(node, meaning, ty)
    }

    fn settle(&mut self, node: NodeId, meaning: Meaning<'a>, ty: Type) -> Type {
        if matches!(meaning, Meaning::Type) {
            self.note_if_missing(ty.erased);
        }
        self.mean(node, meaning);
        ty
    }

    /// Each class's locals, then its fields, from the innermost outwards; then static imports.
    fn variable(&self, name: Name) -> Option<(Meaning<'a>, Type)> {
        let local = self.visible.get(&name).copied();
        for frame in self.frames.iter().rev() {
            if let Some(local) = local.filter(|_| local > frame.outside) {
                return Some((Meaning::Local(local), self.resolved.local(local).ty.clone()));
            }
            if let Some(field) = self.field(&frame.this, name) {
                return Some(field);
            }
        }
        let (owner, field) = self.names.static_owners(name).find_map(|class| self.lookup.field(class, name))?;
        Some((Meaning::Field { qualifier: owner.name, field }, field.ty.clone()))
    }

    fn field(&self, receiver: &Type, name: Name) -> Option<(Meaning<'a>, Type)> {
        let qualifier = receiver.erased.name;
        let (owner, field) =
            (receiver.erased.sort == TypeKind::Class).then(|| self.lookup.field(qualifier, name))??;
        Some((Meaning::Field { qualifier, field }, field.ty.substitute(&self.lookup.bindings(receiver, owner))))
    }

    pub(super) fn select(&mut self, node: NodeId) -> Type {
        let name = self.syntax[node].name;
        let receiver = self.expression(node + 1, None);
        let is_type_like = self.must_be_type(node) || (self.may_be_type(node) && looks_like_type(&name));
        let (meaning, ty) = match self.resolved.meaning(node + 1) {
            Meaning::Package(package) => match self.names.in_package(package, name) {
                Some(class) => (Meaning::Type, class.into()),
                None if is_type_like => (Meaning::Type, unresolved(package.dot(name)).into()),
                None => (Meaning::Package(package.dot(name)), Type::unknown()),
            },
            _ if receiver.erased.dimensions > 0 && name == KNOWN.length => {
                (Meaning::ArrayLength, Primitive::Int.into())
            }
            before => self.field(&receiver, name).unwrap_or_else(|| {
                let member = matches!(before, Meaning::Type).then(|| self.names.member(receiver.erased, name));
                match member.filter(|member| member.sort == TypeKind::Class || is_type_like) {
                    Some(member) => (Meaning::Type, member.into()),
                    None => (Meaning::Missing { qualifier: class_of(receiver.erased) }, Type::unknown()),
                }
            }),
        };
        self.settle(node, meaning, ty)
    }

    /// Whether the name stands before a dot or `::`.
    fn may_be_type(&self, node: NodeId) -> bool {
        self.syntax.receiver(self.syntax[node].parent) == Some(node) || self.must_be_type(node)
    }

    fn must_be_type(&self, node: NodeId) -> bool {
        matches!(self.syntax[self.syntax[node].parent].kind, Kind::This | Kind::Super)
    }

    /// Whether a class's name follows in the same chain of dots, which makes this name a package's.
    fn leads_to_type(&self, node: NodeId) -> bool {
        let mut package = self.syntax[node].name;
        let selects = self.syntax.ancestors(node).take_while(|&select| self.syntax[select].kind == Kind::Select);
        selects.take(MAX_PACKAGE_PARTS).any(|select| {
            let name = self.syntax[select].name;
            let is_class = looks_like_type(&name) || self.names.in_package(package, name).is_some();
            package = package.dot(name);
            is_class
        })
    }

    /// `this`, or `Outer.this`.
    pub(super) fn this(&mut self, node: NodeId) -> Type {
        let Some(qualifier) = self.syntax.children(node).next() else { return self.frame().this.clone() };
        let named = self.expression(qualifier, None);
        self.frames.iter().rfind(|frame| frame.info.name == named.erased.name).map_or(named, |frame| frame.this.clone())
    }

    /// `super`, `Outer.super` or `Interface.super`.
    pub(super) fn parent(&mut self, node: NodeId) -> Type {
        let named = self.this(node);
        match self.frames.iter().rfind(|frame| frame.info.name == named.erased.name) {
            Some(frame) => frame.info.superclass.clone().unwrap_or_else(Type::unknown),
            None => {
                let this = self.frame().this.clone();
                self.lookup.as_supertype(&this, named.erased.name).unwrap_or(named)
            }
        }
    }
}

/// The class that qualifies a member of a receiver of this type.
pub(super) fn class_of(receiver: Erased) -> Option<Name> {
    (receiver.names_class() && receiver.dimensions == 0).then_some(receiver.name)
}
