//! Supertypes, and the members that they give.

use std::sync::Arc;

use smallvec::SmallVec;

use super::lookup::{Ancestor, Lookup, MAX_ANCESTORS};
use crate::name::{KNOWN, Name};
use crate::outline::Modifiers;
use crate::types::{ClassInfo, Erased, FieldInfo, MethodInfo, Type, TypeKind};

pub type Bindings = SmallVec<[(Name, Type); 3]>;

impl<'p> Lookup<'p> {
    /// The class, its superclasses in order, its interfaces, and last `Object`. Each comes once, even in a cycle.
    pub fn ancestors(&self, class: Name) -> Arc<[Ancestor<'p>]> {
        if let Some(ancestors) = self.ancestors.borrow().get(&class) {
            return ancestors.clone();
        }
        let info = self.class(class);
        let own = |&variable: &Name| Type::new(Erased::object(), Some(variable), Vec::new());
        let arguments = info.map(|info| info.variables.iter().map(own).collect()).unwrap_or_default();
        let mut ancestors = vec![Ancestor { ty: Type::new(Erased::class(class), None, arguments), info }];
        for interfaces in [false, true] {
            let mut next = 0;
            while next < ancestors.len().min(MAX_ANCESTORS) {
                if let Some(info) = ancestors[next].info {
                    let bindings = if next == 0 { Bindings::new() } else { info.bind(&ancestors[next].ty) };
                    let is_raw = next > 0 && !info.variables.is_empty() && ancestors[next].ty.arguments().is_empty();
                    for ty in if interfaces { info.interfaces.as_slice() } else { info.superclass.as_slice() } {
                        let name = ty.erased.name;
                        if name != KNOWN.object && ancestors.iter().all(|known| known.ty.erased.name != name) {
                            let ty = if is_raw { ty.erased.into() } else { ty.substitute(&bindings) };
                            ancestors.push(Ancestor { ty, info: self.class(name) });
                        }
                    }
                }
                next += 1;
            }
        }
        if class != KNOWN.object {
            ancestors.push(Ancestor { ty: Erased::object().into(), info: self.class(KNOWN.object) });
        }
        let ancestors: Arc<[Ancestor<'p>]> = ancestors.into();
        self.ancestors.borrow_mut().insert(class, ancestors.clone());
        ancestors
    }

    /// The superclasses of a class, nearest first. An unresolved one is taken to extend `Object`, and so is a cycle.
    pub fn superclasses(&self, class: &ClassInfo) -> Vec<Erased> {
        let mut chain: Vec<Erased> = Vec::new();
        let mut next = class.superclass.as_ref();
        while let Some(Type { erased, .. }) = next.filter(|_| chain.len() < MAX_ANCESTORS) {
            if erased.name == class.name || chain.contains(erased) {
                break;
            }
            chain.push(*erased);
            next = self.class(erased.name).and_then(|info| info.superclass.as_ref());
        }
        if class.name != KNOWN.object && chain.last() != Some(&Erased::object()) {
            chain.push(Erased::object());
        }
        chain
    }

    /// Whether a class is among its own supertypes.
    pub fn is_cyclic(&self, class: Name) -> bool {
        let ancestors = self.ancestors(class);
        ancestors
            .iter()
            .filter_map(|ancestor| ancestor.info)
            .flat_map(ClassInfo::supertypes)
            .any(|ty| ty.erased.is(class))
    }

    /// Between reference types; a primitive is a subtype only of itself.
    pub fn is_subtype(&self, sub: Erased, of: Erased) -> bool {
        if sub.dimensions != of.dimensions {
            let holds_arrays =
                || matches!(&*of.name, "java.lang.Object" | "java.lang.Cloneable" | "java.io.Serializable");
            return sub.dimensions > of.dimensions && holds_arrays();
        }
        sub.name == of.name
            || (sub.names_class() && of.name == KNOWN.object)
            || (sub.sort == TypeKind::Class
                && of.names_class()
                && self.ancestors(sub.name).iter().any(|ancestor| ancestor.ty.erased.name == of.name))
    }

    /// Whether it or a supertype is unresolved, so that it may be a subtype of anything.
    pub fn is_partly_known(&self, ty: Erased) -> bool {
        ty.sort == TypeKind::Unresolved
            || (ty.sort == TypeKind::Class && self.ancestors(ty.name).iter().any(|ancestor| ancestor.info.is_none()))
    }

    /// `ty` seen as its supertype `class`, with that one's type arguments.
    pub fn as_supertype(&self, ty: &Type, class: Name) -> Option<Type> {
        if ty.variable.is_some() && !ty.arguments().is_empty() {
            return ty.arguments().iter().find_map(|bound| self.as_supertype(bound, class));
        }
        if ty.erased.name == class {
            return Some(ty.clone());
        }
        let ancestors = (ty.erased.sort == TypeKind::Class).then(|| self.ancestors(ty.erased.name))?;
        let ancestor = ancestors.iter().find(|ancestor| ancestor.ty.erased.name == class)?;
        Some(ancestor.ty.substitute(&ancestors[0].info?.bind(ty)))
    }

    /// What the type variables of `owner` stand for in a member reached through `receiver`.
    pub fn bindings(&self, receiver: &Type, owner: &ClassInfo) -> Bindings {
        if owner.variables.is_empty() {
            return Bindings::new();
        }
        owner.bind(&self.as_supertype(receiver, owner.name).unwrap_or_else(Type::unknown))
    }

    /// A field that `class` declares or inherits, with its declaring class.
    pub fn field(&self, class: Name, name: Name) -> Option<(&'p ClassInfo, &'p FieldInfo)> {
        self.ancestors(class).iter().filter_map(|ancestor| ancestor.info).find_map(|owner| {
            let field = owner.field(name)?;
            (owner.name == class || !field.modifiers.has(Modifiers::PRIVATE)).then_some((owner, field))
        })
    }

    /// The methods of a name that `class` declares or inherits, nearest first, less those plainly overridden.
    pub fn methods(&self, class: Name, name: Name) -> SmallVec<[(&'p ClassInfo, &'p MethodInfo); 4]> {
        let mut found: SmallVec<[(&ClassInfo, &MethodInfo); 4]> = SmallVec::new();
        for owner in self.ancestors(class).iter().filter_map(|ancestor| ancestor.info) {
            let nearer = found.len();
            for method in owner.methods_named(name) {
                let is_inherited = owner.name == class || method.is_inherited_from(owner);
                let same = |other: &MethodInfo| other.erased_parameters().eq(method.erased_parameters());
                if is_inherited && !found[..nearer].iter().any(|(_, other)| same(other)) {
                    found.push((owner, method));
                }
            }
        }
        found
    }

    /// The methods of a name that the JDK has added to `class` or its supertypes since Java 21.
    pub(crate) fn later_methods(&self, class: Name, name: Name) -> SmallVec<[(&'p ClassInfo, &'p MethodInfo); 4]> {
        let later = |owner: &'p ClassInfo| {
            let added = crate::library::later_methods(owner.name).iter().filter(move |method| method.name == name);
            added
                .filter(move |it| owner.name == class || it.is_inherited_from(owner))
                .map(move |method| (owner, method))
        };
        self.ancestors(class).iter().filter_map(|ancestor| ancestor.info).flat_map(later).collect()
    }

    /// The one abstract method of a functional interface.
    pub fn functional_method(&self, class: Erased) -> Option<(&'p ClassInfo, &'p MethodInfo)> {
        let ancestors = (class.sort == TypeKind::Class && class.dimensions == 0).then(|| self.ancestors(class.name))?;
        ancestors[0].info.filter(|info| info.sort.is_interface())?;
        let mut implemented: Vec<&MethodInfo> = ancestors.last()?.info?.methods.iter().collect();
        implemented.retain(|method| method.modifiers.has(Modifiers::PUBLIC));
        for owner in ancestors.iter().filter_map(|ancestor| ancestor.info) {
            let (open, closed): (Vec<_>, Vec<_>) =
                owner.methods.iter().partition(|method| method.modifiers.has(Modifiers::ABSTRACT));
            let alike = |a: &MethodInfo, b: &MethodInfo| a.name == b.name && a.parameters.len() == b.parameters.len();
            if let Some(method) = open.into_iter().find(|method| !implemented.iter().any(|other| alike(other, method)))
            {
                return Some((owner, method));
            }
            implemented.extend(closed);
        }
        None
    }
}

impl MethodInfo {
    /// Whether a subtype of `owner` inherits it.
    pub fn is_inherited_from(&self, owner: &ClassInfo) -> bool {
        !(self.is_constructor()
            || self.modifiers.has(Modifiers::PRIVATE)
            || self.is_static() && owner.sort.is_interface())
    }
}

impl ClassInfo {
    /// Pairs each type variable with its argument in `ty`; with the unknown type, where that is raw.
    pub fn bind(&self, ty: &Type) -> Bindings {
        let arguments = if ty.variable.is_none() { ty.arguments() } else { &[] };
        let argument = |index: usize| arguments.get(index).cloned().unwrap_or_else(Type::unknown);
        self.variables.iter().enumerate().map(|(index, &variable)| (variable, argument(index))).collect()
    }
}
