//! Methods by name, by result and by parameter. A class has three sets: its own, its outer class's, and those it calls.

use std::cell::{OnceCell, RefCell};

use eapr_java::{ClassInfo, Erased, KNOWN, Lookup, MethodInfo, Name, mix};
use rustc_hash::{FxHashMap, FxHashSet};

use super::index::Index;
use super::keys;
use super::vocabulary::{SetSample, are_alike, are_compatible, echoes, is_boolean};

const FEW_GIVERS: usize = 64;

#[derive(Default)]
pub struct Signatures {
    by_name: FxHashMap<Name, NameUses>,
    by_type: FxHashMap<Erased, TypeUses>,
    names: OnceCell<Index<Name>>,
    types: OnceCell<Index<Erased>>,
    for_type: RefCell<FxHashMap<Erased, TypeFacts>>,
    similar: RefCell<FxHashMap<(Name, Erased), SetSample>>,
}

#[derive(Default)]
struct NameUses {
    all: SetSample,
    by_result: FxHashMap<Erased, SetSample>,
}

#[derive(Default)]
struct TypeUses {
    /// The names of the methods that give it.
    givers: FxHashSet<Name>,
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
        let NameUses { all, by_result } = self.by_name.entry(name).or_default();
        all.add(method);
        by_result.entry(result).or_default().add(method);
        self.by_type.entry(result).or_default().givers.insert(name);
        parameters.for_each(|ty| self.by_type.entry(ty).or_default().takers.entry(result).or_default().add(method));
    }

    pub fn named(&self, name: Name) -> SetSample {
        self.by_name.get(&name).map_or(SetSample::None, |methods| methods.all)
    }

    pub fn for_type(&self, lookup: &Lookup<'_>, ty: Erased) -> TypeFacts {
        *self.for_type.borrow_mut().entry(ty).or_insert_with(|| {
            let fits = |other: &Erased| are_compatible(lookup, ty, *other);
            let of_one = |TypeUses { givers, takers }: &TypeUses| TypeFacts {
                is_taken: !takers.is_empty(),
                is_given: !givers.is_empty(),
                has_predicate: takers.keys().any(|&result| is_boolean(result)),
                wrappers: takers.iter().filter(|(result, _)| fits(result)).map(|(_, &methods)| methods).collect(),
            };
            let fitting =
                self.types(lookup).candidates(|| keys::compatible_with(lookup, ty)).filter(|other| fits(other));
            fitting.map(|other| of_one(&self.by_type[other])).fold(TypeFacts::default(), TypeFacts::and)
        })
    }

    pub fn echoes(&self, variable: Name) -> bool {
        self.names().any(variable, || keys::echoing(variable), |&name| echoes(name, variable))
    }

    /// The methods with a compatible result, and this name or one alike.
    pub fn similar(&self, lookup: &Lookup<'_>, name: Name, result: Erased) -> SetSample {
        *self.similar.borrow_mut().entry((name, result)).or_insert_with(|| {
            let is_alike = |other: &&Name| **other == name || are_alike(name, **other);
            let fits = |other: &&Erased| are_compatible(lookup, result, **other);
            let of_name = |other: &Name| {
                let fitting = self.by_name[other].by_result.iter().filter(|(result, _)| fits(result));
                fitting.map(|(_, &methods)| methods).collect::<SetSample>()
            };
            // A numbered name is like hundreds of others, so a rare result is the quicker way in.
            let results = self.types(lookup).few_candidates(|| keys::compatible_with(lookup, result));
            let givers = results.map(|results| {
                let givers = results.into_iter().filter(fits).flat_map(|result| &self.by_type[result].givers);
                givers.take(FEW_GIVERS + 1).collect::<Vec<_>>()
            });
            match givers.filter(|givers| givers.len() <= FEW_GIVERS) {
                Some(givers) => givers.into_iter().filter(is_alike).map(of_name).collect(),
                None => self.names().candidates(|| keys::alike(name)).filter(is_alike).map(of_name).collect(),
            }
        })
    }

    fn types(&self, lookup: &Lookup<'_>) -> &Index<Erased> {
        self.types.get_or_init(|| Index::of(self.by_type.keys().copied(), |&ty| keys::of_type(lookup, ty)))
    }

    fn names(&self) -> &Index<Name> {
        self.names.get_or_init(|| Index::of(self.by_name.keys().copied(), |&name| keys::of_name(name)))
    }
}
