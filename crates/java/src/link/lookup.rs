//! One thread's window on a program. It caches what it finds, and notes every question that it asks.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::table::{Declared, SymbolTable, simple_key};
use crate::name::{Name, mix};
use crate::outline::{ClassSort, Modifiers, NamedClass};
use crate::types::{ClassInfo, Type, TypeKind};

pub struct Lookup<'p> {
    pub(super) program: &'p SymbolTable,
    classes: RefCell<FxHashMap<Name, Option<KnownClass<'p>>>>,
    simple_names: RefCell<FxHashSet<u64>>,
    member_types: RefCell<FxHashMap<Name, FxHashMap<Name, Name>>>,
    pub(super) ancestors: RefCell<FxHashMap<Name, Arc<[Ancestor<'p>]>>>,
}

/// A class, of which linking may ask only what needs no resolved signature.
#[derive(Clone, Copy)]
pub(super) enum KnownClass<'p> {
    Source(Declared<'p>),
    Library(&'p ClassInfo),
}

/// A supertype, whose arguments are in terms of the descendant's type variables.
pub struct Ancestor<'p> {
    pub ty: Type,
    /// `None` if it is unresolved.
    pub info: Option<&'p ClassInfo>,
}

/// The questions that a result asked about other classes, and a hash of the answers.
#[derive(Debug, Serialize, Deserialize)]
pub struct Consulted {
    questions: Vec<u64>,
    answers: u64,
}

/// No class has more supertypes than this, unless it was written to exhaust a tool.
pub(super) const MAX_ANCESTORS: usize = 256;

impl<'p> Lookup<'p> {
    pub fn new(program: &'p SymbolTable) -> Self {
        let (classes, simple_names, member_types, ancestors) = Default::default();
        Self { program, classes, simple_names, member_types, ancestors }
    }

    /// Everything that it has been asked so far.
    pub fn consulted(&self) -> Consulted {
        let mut questions: Vec<u64> = self.classes.borrow().keys().map(|name| name.id()).collect();
        questions.extend(self.simple_names.borrow().iter());
        questions.sort_unstable();
        let mut consulted = Consulted { questions, answers: 0 };
        consulted.answers = self.program.answers(&consulted);
        consulted
    }

    pub fn class(&self, binary_name: Name) -> Option<&'p ClassInfo> {
        Some(match self.find(binary_name)? {
            KnownClass::Source(Declared { program, class }) => program.info(class.file, class.index),
            KnownClass::Library(info) => info,
        })
    }

    /// The signatures of a class of the file that is being resolved.
    pub fn own_class(&self, file: usize, class: usize) -> &'p ClassInfo {
        let info = self.program.info(file, class);
        self.find(info.name);
        info
    }

    /// Whether the class is declared in source.
    pub fn is_project_class(&self, binary_name: Name) -> bool {
        matches!(self.find(binary_name), Some(KnownClass::Source(_)))
    }

    pub(super) fn find(&self, name: Name) -> Option<KnownClass<'p>> {
        *self.classes.borrow_mut().entry(name).or_insert_with(|| {
            let source = self.program.declared(name.id()).map(KnownClass::Source);
            source.or_else(|| self.program.library.class_named(&name).map(KnownClass::Library))
        })
    }

    pub(super) fn top_level(&self, package: Name, simple: Name) -> Option<Name> {
        self.simple_names.borrow_mut().insert(simple_key(simple));
        let source = self.program.top_levels(simple_key(simple)).find(|class| class.outline().package == package);
        source
            .map(|class| class.declaration().name)
            .or_else(|| Some(self.program.library.class(&package, &simple)?.name))
    }

    /// A class of a module that is not the JDK's. No `module-info` is read, so it is any public one of the program, and
    /// first one in a package that is named after the module.
    pub(super) fn of_module(&self, module: Name, simple: Name) -> Option<Name> {
        self.top_level(module, simple).or_else(|| {
            let classes = self.program.top_levels(simple_key(simple)).map(Declared::declaration);
            let public = classes.filter(|class| class.modifiers.has(Modifiers::PUBLIC)).map(|class| class.name);
            // Noted, since the answer depends on whether it is public.
            self.program.top_levels(simple_key(simple)).for_each(|class| _ = self.find(class.declaration().name));
            public.min_by_key(|name| (!name.starts_with(&*module), name.as_str()))
        })
    }

    /// A class and its resolved supertypes, nearest first.
    pub(super) fn lineage(&self, class: Name) -> Vec<KnownClass<'p>> {
        let mut names = vec![class];
        let mut lineage = Vec::new();
        let mut next = 0;
        while next < names.len().min(MAX_ANCESTORS) {
            if let Some(found) = self.find(names[next]) {
                let mut add = |name| names.extend(Some(name).filter(|name| !names.contains(name)));
                match found {
                    KnownClass::Source(declared) => {
                        declared
                            .class
                            .supertypes
                            .iter()
                            .filter(|ty| ty.sort == TypeKind::Class)
                            .for_each(|ty| add(ty.name));
                    }
                    KnownClass::Library(info) => info.supertypes().for_each(|ty| add(ty.erased.name)),
                }
                lineage.push(found);
            }
            next += 1;
        }
        lineage
    }

    /// A member class that `owner` declares or inherits.
    pub fn member_type(&self, owner: Name, simple: Name) -> Option<Name> {
        let mut known = self.member_types.borrow_mut();
        let farthest_first = || self.lineage(owner).into_iter().flat_map(KnownClass::member_types).rev();
        let all = || farthest_first().map(|member| (member.simple, member.binary)).collect();
        known.entry(owner).or_insert_with(all).get(&simple).copied()
    }
}

impl<'p> KnownClass<'p> {
    fn member_types(self) -> &'p [NamedClass] {
        match self {
            Self::Source(declared) => &declared.declaration().member_types,
            Self::Library(info) => &info.member_types,
        }
    }

    pub fn sort(self) -> ClassSort {
        match self {
            Self::Source(declared) => declared.declaration().sort,
            Self::Library(info) => info.sort,
        }
    }
}

impl SymbolTable {
    /// A hash of what this program says to the questions in `consulted`.
    pub fn answers(&self, consulted: &Consulted) -> u64 {
        consulted.questions.iter().fold(0, |hash, &question| {
            let answer = match self.declared(question) {
                Some(Declared { program, class }) => program.infos(class.file)[class.index].0,
                None => self.top_levels(question).fold(0, |all, class| all ^ class.declaration().name.id()),
            };
            mix(hash, answer)
        })
    }

    /// Whether a result that consulted these things holds for this program too.
    pub fn agrees_with(&self, consulted: &Consulted) -> bool {
        self.answers(consulted) == consulted.answers
    }
}

impl Consulted {
    pub fn weight(&self) -> usize {
        size_of_val(self.questions.as_slice())
    }
}
