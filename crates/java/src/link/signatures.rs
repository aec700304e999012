//! Resolves a declared class's supertypes, fields and methods.

use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::lookup::{KnownClass, Lookup};
use super::names::{TypeNames, TypeScope};
use super::table::{Declared, SymbolTable};
use crate::name::{KNOWN, Name};
use crate::outline::{ClassSort, FieldDecl, MethodDecl, Modifiers, Nesting, Outline, WrittenType};
use crate::types::{ClassInfo, Erased, FieldInfo, MethodInfo, Type, TypeKind};

/// The most fields that one constant is followed through.
const MAX_CONSTANT_PARTS: usize = 200;

/// The superclass, then the interfaces.
pub fn supertypes(names: &TypeNames<'_, '_>, index: usize) -> SmallVec<[Erased; 2]> {
    let class = &names.outline.classes[index];
    let resolve = |written: &WrittenType| names.resolve(&WrittenType::named(written.name), names.around(index)).erased;
    let mut supertypes: SmallVec<_> = match (class.sort, &class.superclass, class.outer) {
        _ if class.name == KNOWN.object => return SmallVec::new(),
        (_, _, Some(outer)) if class.nesting == Nesting::Constant => {
            smallvec![Erased::class(names.outline.classes[outer].name)]
        }
        (ClassSort::Class, Some(written), _) => {
            let named = resolve(written);
            let is_interface = || names.lookup.find(named.name).is_some_and(|found| found.sort().is_interface());
            match class.nesting == Nesting::Anonymous && is_interface() {
                true => smallvec![Erased::object(), named],
                false => smallvec![named],
            }
        }
        (ClassSort::Enum, ..) => smallvec![Erased::class(KNOWN.enumeration)],
        (ClassSort::Record, ..) => smallvec![Erased::class(KNOWN.record)],
        (ClassSort::Annotation, ..) => smallvec![Erased::object(), Erased::class(KNOWN.annotation)],
        _ => smallvec![Erased::object()],
    };
    supertypes.extend(class.interfaces.iter().map(resolve));
    supertypes
}

fn class_info(names: &TypeNames<'_, '_>, index: usize, supertypes: &[Erased]) -> ClassInfo {
    let class = &names.outline.classes[index];
    let scope = TypeScope::of_class(index);
    // What is written lines up with the end of `supertypes`, which may begin with an implicit one.
    let mut written = class.superclass.iter().chain(&class.interfaces).rev();
    let mut generic: Vec<Type> = (supertypes.iter().rev())
        .map(|&erased| match written.next() {
            Some(ty) => Type::new(erased, None, ty.arguments.iter().map(|ty| names.resolve(ty, scope)).collect()),
            None if class.sort == ClassSort::Enum => Type::new(erased, None, vec![Erased::class(class.name).into()]),
            None => erased.into(),
        })
        .collect();
    let superclass = generic.pop();
    generic.reverse();
    ClassInfo {
        fields_by_name: Default::default(),
        methods_by_name: Default::default(),
        name: class.name,
        sort: class.sort,
        modifiers: class.modifiers,
        is_inner: class.is_inner,
        variables: class.variables.iter().map(|variable| variable.name).collect(),
        superclass,
        interfaces: generic,
        member_types: class.member_types.clone(),
        fields: class.fields.iter().map(|field| field_info(names, index, field)).collect(),
        methods: class.methods.iter().map(|method| method_info(names, index, method)).collect(),
    }
}

fn field_info(names: &TypeNames<'_, '_>, class: usize, field: &FieldDecl) -> FieldInfo {
    let constant = if is_constant(names, class, field) { Modifiers::CONSTANT } else { Modifiers::NONE };
    let ty = names.resolve(&field.ty, TypeScope::of_class(class));
    FieldInfo { name: field.name, modifiers: field.modifiers | constant, ty }
}

fn method_info(names: &TypeNames<'_, '_>, class: usize, method: &MethodDecl) -> MethodInfo {
    let scope = TypeScope { method_variables: &method.variables, ..TypeScope::of_class(class) };
    MethodInfo {
        name: method.name,
        modifiers: method.modifiers,
        variables: method.variables.iter().map(|variable| variable.name).collect(),
        parameters: method.parameters.iter().map(|ty| names.resolve(ty, scope)).collect(),
        result: names.resolve(&method.result, scope),
        throws: method.throws.iter().map(|ty| names.resolve(ty, scope).erased).collect(),
    }
}

/// A field that a constant's initialiser names.
enum ConstantReference<'p> {
    Source(&'p Outline, usize, &'p FieldDecl),
    Library(Modifiers),
}

/// Whether every field that the initialiser reaches, through any files, may be a constant.
fn is_constant(names: &TypeNames<'_, '_>, class: usize, field: &FieldDecl) -> bool {
    let Some(paths) = &field.constant_if else { return false };
    let mut pending: Vec<_> = paths.iter().map(|&path| (names.outline, class, path)).collect();
    let mut seen: FxHashSet<*const FieldDecl> = FxHashSet::default();
    while let Some((outline, class, path)) = pending.pop() {
        match named_field(&names.lookup.names_in(outline), class, path) {
            Some(ConstantReference::Library(modifiers)) if modifiers.has(Modifiers::CONSTANT) => {}
            Some(ConstantReference::Source(outline, class, part @ FieldDecl { constant_if: Some(paths), .. })) => {
                if seen.len() < MAX_CONSTANT_PARTS && seen.insert(part) {
                    pending.extend(paths.iter().map(|&path| (outline, class, path)));
                }
            }
            _ => return false,
        }
    }
    true
}

fn named_field<'p>(names: &TypeNames<'_, 'p>, class: usize, path: Name) -> Option<ConstantReference<'p>> {
    let inherited = |owner: Name, name: Name| {
        names.lookup.lineage(owner).into_iter().find_map(|found| match found {
            KnownClass::Source(declared @ Declared { class, .. }) => {
                let field = declared.declaration().field(name)?;
                Some(ConstantReference::Source(declared.outline(), class.index, field))
            }
            KnownClass::Library(info) => Some(ConstantReference::Library(info.field(name)?.modifiers)),
        })
    };
    if let Some((owner, name)) = path.rsplit_once('.') {
        let owner = names.qualified(Name::new(owner), Some(TypeScope::of_class(class)));
        return (owner.sort == TypeKind::Class).then(|| inherited(owner.name, Name::new(name)))?;
    }
    let classes = &names.outline.classes;
    let enclosing = std::iter::successors(Some(class), |&class| classes[class].outer).map(|class| classes[class].name);
    enclosing.chain(names.static_owners(path)).find_map(|owner| inherited(owner, path))
}

impl SymbolTable {
    /// The signatures of a file's class.
    pub fn info(&self, file: usize, class: usize) -> &ClassInfo {
        &self.infos(file)[class].1
    }

    pub(super) fn infos(&self, file: usize) -> &[(u64, ClassInfo)] {
        self.files[file].infos.get_or_init(|| {
            let lookup = Lookup::new(self);
            let names = lookup.names(file);
            let classes = self.classes[self.files[file].classes.clone()].iter();
            let infos = classes.map(|class| class_info(&names, class.index, &class.supertypes));
            infos.map(|info| (info.fingerprint(), info)).collect()
        })
    }
}
