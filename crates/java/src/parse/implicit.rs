//! The members that the language supplies, and that other code can call.

use crate::name::{KNOWN, Name};
use crate::outline::{ClassDecl, ClassSort, MethodDecl, Modifiers, Nesting, WrittenType};
use crate::types::Erased;

pub fn complete(class: &mut ClassDecl, is_varargs_record: bool) {
    let named = |name: &str| WrittenType::named(Name::new(name));
    let void = WrittenType::named(KNOWN.void);
    let access = class.modifiers.only(Modifiers::ACCESS);
    let has_constructor = class.methods.iter().any(|method| method.name == KNOWN.constructor);
    match class.sort {
        ClassSort::Class if has_constructor || matches!(class.nesting, Nesting::Anonymous | Nesting::Constant) => {}
        ClassSort::Class => add(class, KNOWN.constructor, access, vec![], void),
        ClassSort::Enum => {
            let (own, modifiers) = (WrittenType::named(class.simple), Modifiers::PUBLIC | Modifiers::STATIC);
            add(class, Name::new("values"), modifiers, vec![], own.clone().with_dimensions(1));
            add(class, Name::new("valueOf"), modifiers, vec![WrittenType::named(KNOWN.string)], own);
            if !has_constructor {
                add(class, KNOWN.constructor, Modifiers::PRIVATE, vec![], void);
            }
        }
        ClassSort::Record => {
            let components = class.fields.iter().filter(|field| field.modifiers.has(Modifiers::IMPLICIT));
            let components: Vec<_> = components.map(|field| (field.name, field.ty.clone())).collect();
            let modifiers = if is_varargs_record { access | Modifiers::VARARGS } else { access };
            add(class, KNOWN.constructor, modifiers, components.iter().map(|(_, ty)| ty.clone()).collect(), void);
            for (name, ty) in components {
                add(class, name, Modifiers::PUBLIC, vec![], ty);
            }
            add(class, Name::new("toString"), Modifiers::PUBLIC, vec![], WrittenType::named(KNOWN.string));
            add(class, Name::new("hashCode"), Modifiers::PUBLIC, vec![], named("int"));
            add(
                class,
                Name::new("equals"),
                Modifiers::PUBLIC,
                vec![WrittenType::named(KNOWN.object)],
                named("boolean"),
            );
        }
        ClassSort::Interface | ClassSort::Annotation => {}
    }
}

/// Adds a method unless the class declares it.
fn add(class: &mut ClassDecl, name: Name, modifiers: Modifiers, parameters: Vec<WrittenType>, result: WrittenType) {
    let spelling = |ty: &WrittenType| (ty.name.simple(), ty.dimensions);
    let is_same = |method: &MethodDecl| {
        method.name == name && method.parameters.iter().map(spelling).eq(parameters.iter().map(spelling))
    };
    if !class.methods.iter().any(is_same) {
        let modifiers = modifiers | Modifiers::IMPLICIT;
        class.methods.push(MethodDecl { name, modifiers, variables: vec![], parameters, result, throws: vec![] });
    }
}

/// Only primitives and strings can be compile-time constants.
pub fn is_constant_type(ty: &WrittenType) -> bool {
    ty.dimensions == 0 && (Erased::keyword(ty.name).is_some() || ty.name == KNOWN.string || &*ty.name == "String")
}
