//! What a type's name means at some place in a file (Java specification, 6.5).

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::Lookup;
use crate::library::jdk_exports;
use crate::name::{KNOWN, Name};
use crate::outline::{Import, NamedClass, Outline, TypeParameter, WrittenType};
use crate::types::{Erased, Type, TypeKind};

/// How far a variable's bound is followed through other variables.
const MAX_BOUND_DEPTH: usize = 6;

pub struct TypeNames<'l, 'p> {
    pub lookup: &'l Lookup<'p>,
    pub outline: &'p Outline,
    /// What simple names mean outside any class.
    in_file: RefCell<FxHashMap<Name, Option<Erased>>>,
    /// The class that stands before the last dot of an import.
    owners: RefCell<FxHashMap<Name, Erased>>,
}

/// A place inside a class, or outside all.
#[derive(Clone, Copy, Default)]
pub struct TypeScope<'a> {
    pub class: Option<usize>,
    pub method_variables: &'a [TypeParameter],
    pub local_classes: &'a [NamedClass],
}

impl TypeScope<'_> {
    pub fn of_class(class: usize) -> Self {
        Self { class: Some(class), ..Self::default() }
    }
}

impl<'p> Lookup<'p> {
    pub fn names(&self, file: usize) -> TypeNames<'_, 'p> {
        self.names_in(self.program.outline(file))
    }

    pub(super) fn names_in(&self, outline: &'p Outline) -> TypeNames<'_, 'p> {
        TypeNames { lookup: self, outline, in_file: RefCell::default(), owners: RefCell::default() }
    }
}

impl<'p> TypeNames<'_, 'p> {
    /// The place where a class is declared.
    pub fn around(&self, class: usize) -> TypeScope<'p> {
        let class = &self.outline.classes[class];
        TypeScope { class: class.outer, method_variables: &class.method_variables, local_classes: &class.local_classes }
    }

    pub fn resolve(&self, written: &WrittenType, scope: TypeScope<'_>) -> Type {
        self.resolve_at(written, scope, 0)
    }

    fn resolve_at(&self, written: &WrittenType, scope: TypeScope<'_>, depth: usize) -> Type {
        let named = match Erased::keyword(written.name) {
            Some(keyword) => keyword.into(),
            None if written.name == KNOWN.wildcard => return Type::unknown(),
            None if written.name.contains('.') => self.qualified(written.name, Some(scope)).into(),
            None => self.simple_at(written.name, scope, depth).unwrap_or_else(|| unresolved(written.name).into()),
        };
        if written.arguments.is_empty() {
            return named.with_dimensions(written.dimensions);
        }
        let arguments = written.arguments.iter().map(|argument| self.resolve_at(argument, scope, depth)).collect();
        Type::new(named.erased.with_dimensions(written.dimensions), None, arguments)
    }

    /// `None` if nothing declares or imports the name.
    pub fn simple(&self, name: Name, scope: TypeScope<'_>) -> Option<Type> {
        self.simple_at(name, scope, 0)
    }

    fn simple_at<'a>(&'a self, name: Name, mut scope: TypeScope<'a>, depth: usize) -> Option<Type> {
        let variable = |among: &'a [TypeParameter]| among.iter().find(|variable| variable.name == name);
        loop {
            if let Some(local) = scope.local_classes.iter().rfind(|local| local.simple == name) {
                return Some(Erased::class(local.binary).into());
            }
            if let Some(variable) = variable(scope.method_variables) {
                return Some(self.variable(variable, scope, depth));
            }
            let Some(index) = scope.class else { return self.in_file(name).map(Type::from) };
            let class = &self.outline.classes[index];
            if let Some(variable) = variable(&class.variables) {
                return Some(self.variable(variable, TypeScope::of_class(index), depth));
            }
            if let Some(member) = self.lookup.member_type(class.name, name) {
                return Some(Erased::class(member).into());
            }
            scope = self.around(index);
        }
    }

    /// A variable inside another's bound keeps only its erasure, which ends `T extends Comparable<T>`.
    fn variable(&self, variable: &TypeParameter, scope: TypeScope<'_>, depth: usize) -> Type {
        let (erased, bounds) = match variable.bounds.first() {
            Some(_) if depth == 0 => {
                let bounds: Vec<Type> = variable.bounds.iter().map(|bound| self.resolve_at(bound, scope, 1)).collect();
                (bounds[0].erased, bounds)
            }
            Some(bound) if depth < MAX_BOUND_DEPTH => {
                (self.resolve_at(&WrittenType::named(bound.name), scope, depth + 1).erased, Vec::new())
            }
            _ => (Erased::object(), Vec::new()),
        };
        Type::new(erased, Some(variable.name), bounds)
    }

    fn in_file(&self, name: Name) -> Option<Erased> {
        if let Some(&known) = self.in_file.borrow().get(&name) {
            return known;
        }
        let imports = &self.outline.imports;
        let single = imports.iter().filter(|import| import.member == Some(name)).find_map(|import| {
            // A static import of this name may be of a field or a method.
            let is_type = || !import.is_static || looks_like_type(&name);
            let missing = || is_type().then(|| unresolved(import.from.dot(name)));
            self.imported(import, name).map(Erased::class).or_else(missing)
        });
        let found = single.or_else(|| {
            let mut on_demand = imports.iter().filter(|import| import.member.is_none() && !import.is_module);
            (self.lookup.top_level(self.outline.package, name))
                .or_else(|| on_demand.find_map(|import| self.imported(import, name)))
                .or_else(|| self.lookup.top_level(KNOWN.java_lang, name))
                .or_else(|| self.of_modules(name))
                .map(Erased::class)
        });
        self.in_file.borrow_mut().insert(name, found);
        found
    }

    /// Every other import hides those of a module.
    fn of_modules(&self, name: Name) -> Option<Name> {
        let imported = self.outline.imports.iter().filter(|import| import.is_module).map(|import| import.from);
        let mut modules = imported.chain(self.outline.is_compact.then(|| Name::new("java.base")));
        let of_jdk = modules.clone().filter_map(jdk_exports).flatten().find_map(|&it| self.lookup.top_level(it, name));
        of_jdk.or_else(|| modules.find_map(|it| jdk_exports(it).is_none().then(|| self.lookup.of_module(it, name))?))
    }

    fn imported(&self, import: &Import, name: Name) -> Option<Name> {
        self.lookup.top_level(import.from, name).or_else(|| self.lookup.member_type(self.owner(import)?, name))
    }

    /// The class whose members an import names, if it is not of a package.
    fn owner(&self, import: &Import) -> Option<Name> {
        if !import.is_static && !import.from.bytes().any(|byte| byte.is_ascii_uppercase()) {
            return None;
        }
        let owner = *self.owners.borrow_mut().entry(import.from).or_insert_with(|| self.qualified(import.from, None));
        (owner.sort == TypeKind::Class).then_some(owner.name)
    }

    /// The classes from which a static import may bring `member`, those that name it first.
    pub fn static_owners(&self, member: Name) -> impl Iterator<Item = Name> {
        let importing = |wanted| self.outline.imports.iter().filter(move |i| i.is_static && i.member == wanted);
        importing(Some(member)).chain(importing(None)).filter_map(|import| self.owner(import))
    }

    /// A dotted name. With no scope it must begin with its package, as in an import.
    pub(super) fn qualified(&self, name: Name, scope: Option<TypeScope<'_>>) -> Erased {
        let first = Name::new(name.split('.').next().unwrap_or_default());
        let in_scope = scope.and_then(|scope| self.simple_at(first, scope, MAX_BOUND_DEPTH));
        let mut class = in_scope.map(|ty| ty.erased);
        let mut read = if class.is_some() { first.len() + 1 } else { 0 };
        while let Some(part) = name.get(read..).and_then(|rest| rest.split('.').next()) {
            let simple = Name::new(part);
            class = match class {
                Some(owner) => Some(self.member(owner, simple)),
                None => self.in_package(Name::new(&name[..read.saturating_sub(1)]), simple),
            };
            read += part.len() + 1;
        }
        class.unwrap_or_else(|| unresolved(name))
    }

    pub fn in_package(&self, package: Name, simple: Name) -> Option<Erased> {
        self.lookup.top_level(package, simple).map(Erased::class)
    }

    pub fn member(&self, owner: Erased, simple: Name) -> Erased {
        self.lookup.member_type(owner.name, simple).map_or_else(|| unresolved(owner.name.dot(simple)), Erased::class)
    }
}

pub fn unresolved(name: Name) -> Erased {
    Erased::new(name, TypeKind::Unresolved)
}

/// Java's convention, which is all there is to go on when a name is declared nowhere in sight.
pub fn looks_like_type(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}
