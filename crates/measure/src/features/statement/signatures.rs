//! Methods by name, by result and by parameter. A class has three sets: its own, its outer class's, and those it calls.

use std::cell::{OnceCell, RefCell};

use eapr_java::{ClassInfo, Erased, KNOWN, Lookup, MethodInfo, Name, mix};
use rustc_hash::{FxHashMap, FxHashSet};

use super::index::Index;
use super::keys;
use super::vocabulary::{SetSample, are_alike, are_compatible, echoes, is_boolean};

#[derive(Default)]
pub struct Signatures {
    /// The methods with each name, in all and by result.
    by_name: FxHashMap<Name, (SetSample, FxHashMap<Erased, SetSample>)>,
    by_type: FxHashMap<Erased, TypeUses>,
    names: OnceCell<Index<Name>>,
    types: OnceCell<Index<Erased>>,
    for_type: RefCell<FxHashMap<Erased, TypeFacts>>,
    similar: RefCell<FxHashMap<(Name, Erased), SetSample>>,
}

#[derive(Default)]
struct TypeUses {
    is_given: bool,
    /// The methods that take it, by result.
    takers: FxHashMap<Erased, SetSample>,
}

/// What there is for the types that are compatible with one type.
#[derive(Clone, Copy, Default)]
pub struct TypeFacts {
    pub is_taken: bool,
    pub is_given: bool,
    pub has_predicate: bool,
    /// The methods that both take and give it.
    pub wrappers: SetSample,
}

impl TypeFacts {
    pub fn and(self, other: Self) -> Self {
        Self {
            is_taken: self.is_taken || other.is_taken,
            is_given: self.is_given || other.is_given,
            has_predicate: self.has_predicate || other.has_predicate,
            wrappers: [self.wrappers, other.wrappers].into_iter().collect(),
        }
    }
}

impl Signatures {
    /// The methods that `class` declares or inherits, but for `Object`'s.
    pub fn of(lookup: &Lookup<'_>, class: &ClassInfo) -> Self {
        let (mut signatures, mut seen) = (Self::default(), FxHashSet::default());
        for (height, ancestor) in lookup.ancestors(class.name).iter().enumerate() {
            let Some(owner) = ancestor.info.filter(|owner| owner.name != KNOWN.object) else { continue };
            let bindings = if height == 0 { Default::default() } else { owner.bind(&ancestor.ty) };
            let is_member = |method: &&MethodInfo| {
                if height == 0 { !method.is_constructor() } else { method.is_inherited_from(owner) }
            };
            for method in owner.methods.iter().filter(is_member) {
                let parameters = method.parameters.iter().map(|ty| ty.substitute(&bindings).erased);
                if seen.insert(parameters.clone().fold(method.name.id(), |hash, ty| mix(hash, ty.id()))) {
                    let result = method.result.substitute(&bindings).erased;
                    signatures.add(method.name, std::ptr::from_ref(method) as u64, parameters, result);
                }
            }
        }
        signatures
    }

    pub fn add(&mut self, name: Name, method: u64, parameters: impl Iterator<Item = Erased>, result: Erased) {
        let (all, by_result) = self.by_name.entry(name).or_default();
        all.add(method);
        by_result.entry(result).or_default().add(method);
        self.by_type.entry(result).or_default().is_given = true;
        parameters.for_each(|ty| self.by_type.entry(ty).or_default().takers.entry(result).or_default().add(method));
    }

    pub fn named(&self, name: Name) -> SetSample {
        self.by_name.get(&name).map_or(SetSample::None, |methods| methods.0)
    }

    pub fn for_type(&self, lookup: &Lookup<'_>, ty: Erased) -> TypeFacts {
        *self.for_type.borrow_mut().entry(ty).or_insert_with(|| {
            let types =
                self.types.get_or_init(|| Index::of(self.by_type.keys().copied(), |&ty| keys::of_type(lookup, ty)));
            let fits = |other: &Erased| are_compatible(lookup, ty, *other);
            let of_one = |TypeUses { is_given, takers }: &TypeUses| TypeFacts {
                is_taken: !takers.is_empty(),
                is_given: *is_given,
                has_predicate: takers.keys().any(|&result| is_boolean(result)),
                wrappers: takers.iter().filter(|(result, _)| fits(result)).map(|(_, &methods)| methods).collect(),
            };
            let fitting = types.candidates(|| keys::compatible_with(lookup, ty)).filter(|other| fits(other));
            fitting.map(|other| of_one(&self.by_type[other])).fold(TypeFacts::default(), TypeFacts::and)
        })
    }

    pub fn echoes(&self, variable: Name) -> bool {
        self.names().any(variable, || keys::echoing(variable), |&name| echoes(name, variable))
    }

    /// The methods with a compatible result, and this name or one alike.
    pub fn similar(&self, lookup: &Lookup<'_>, name: Name, result: Erased) -> SetSample {
        *self.similar.borrow_mut().entry((name, result)).or_insert_with(|| {
            let names = self.names().candidates(|| keys::alike(name));
            let alike = names.filter(|&&other| other == name || are_alike(name, other));
            let fitting = alike
                .flat_map(|other| &self.by_name[other].1)
                .filter(|(other, _)| are_compatible(lookup, result, **other));
            fitting.map(|(_, &methods)| methods).collect()
        })
    }

    fn names(&self) -> &Index<Name> {
        self.names.get_or_init(|| Index::of(self.by_name.keys().copied(), |&name| keys::of_name(name)))
    }
}
