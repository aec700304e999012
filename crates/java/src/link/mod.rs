//! Links the outlines of a program's files, so that a class can be found by name and its signatures resolved.

mod hierarchy;
mod lookup;
mod names;
mod signatures;

use std::collections::hash_map::Entry;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub use hierarchy::{Ancestor, Bindings};
pub use lookup::Lookup;
pub use names::{Names, TypeScope, looks_like_type, unresolved};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::library::Library;
use super::name::{Name, mix};
use super::outline::{ClassDecl, Nesting, Outline};
use super::types::{ClassInfo, Erased, Sort};

/// A supertype may be a member that the class around it inherits, so supertypes are resolved until they settle.
const MAX_ROUNDS: usize = 6;

pub struct Program {
    files: Vec<File>,
    classes: Vec<Class>,
    by_name: FxHashMap<u64, usize>,
    /// Top-level classes, by [`simple_key`].
    by_simple_name: FxHashMap<u64, SmallVec<[usize; 1]>>,
    /// The program that this one tests.
    below: Option<Arc<Program>>,
    library: Arc<Library>,
}

struct File {
    outline: Arc<Outline>,
    classes: Range<usize>,
    /// Each class's fingerprint and signatures.
    infos: OnceLock<Vec<(u64, ClassInfo)>>,
}

struct Class {
    file: usize,
    index: usize,
    /// The superclass, then the interfaces.
    supertypes: SmallVec<[Erased; 2]>,
}

/// A class of some layer of a program.
#[derive(Clone, Copy)]
struct Declared<'p> {
    program: &'p Program,
    class: &'p Class,
}

/// The questions that a result asked about other classes, and a hash of the answers.
#[derive(Debug, Serialize, Deserialize)]
pub struct Consulted {
    questions: Vec<u64>,
    answers: u64,
}

impl Program {
    /// Where several files declare one class, the first holds.
    pub fn link(outlines: Vec<Arc<Outline>>, library: Arc<Library>) -> Self {
        Self::layer(outlines, None, library)
    }

    /// Links files that use `below`, as its tests do.
    pub fn link_above(outlines: Vec<Arc<Outline>>, below: &Arc<Self>) -> Self {
        Self::layer(outlines, Some(below.clone()), below.library.clone())
    }

    fn layer(outlines: Vec<Arc<Outline>>, below: Option<Arc<Self>>, library: Arc<Library>) -> Self {
        let (by_name, by_simple_name) = Default::default();
        let mut program = Self { files: Vec::new(), classes: Vec::new(), by_name, by_simple_name, below, library };
        outlines.into_iter().for_each(|outline| program.add(outline));

        let mut unsettled: Vec<usize> = (0..program.classes.len()).collect();
        for _ in 0..MAX_ROUNDS {
            let lookup = Lookup::new(&program);
            let resolved = |&class: &usize| {
                let Class { file, index, .. } = program.classes[class];
                (class, signatures::supertypes(&lookup.names(file), index))
            };
            let changed: Vec<_> = unsettled
                .iter()
                .map(resolved)
                .filter(|(class, new)| program.classes[*class].supertypes != *new)
                .collect();
            drop(lookup);
            if changed.is_empty() {
                break;
            }
            changed.into_iter().for_each(|(class, supertypes)| program.classes[class].supertypes = supertypes);
            unsettled.retain(|&class| {
                let class = &program.classes[class];
                Declared { program: &program, class }.declaration().outer.is_some()
                    || class.supertypes.iter().any(|ty| ty.sort != Sort::Class)
            });
        }
        program
    }

    fn add(&mut self, outline: Arc<Outline>) {
        let first = self.classes.len();
        for (index, class) in outline.classes.iter().enumerate() {
            let is_visible =
                |outer: usize| self.by_name.get(&outline.classes[outer].name.id()) == Some(&(first + outer));
            if class.outer.is_none_or(is_visible)
                && let Entry::Vacant(slot) = self.by_name.entry(class.name.id())
            {
                slot.insert(first + index);
                if class.nesting == Nesting::TopLevel {
                    self.by_simple_name.entry(simple_key(class.simple)).or_default().push(first + index);
                }
            }
            self.classes.push(Class { file: self.files.len(), index, supertypes: SmallVec::new() });
        }
        self.files.push(File { outline, classes: first..self.classes.len(), infos: OnceLock::new() });
    }

    pub fn outlines(&self) -> impl Iterator<Item = &Outline> {
        self.files.iter().map(|file| &*file.outline)
    }

    pub fn outline(&self, file: usize) -> &Outline {
        &self.files[file].outline
    }

    /// The file of this layer that declares a class, and the class's index in its outline.
    pub fn place_of(&self, binary_name: Name) -> Option<(usize, usize)> {
        let class = &self.classes[*self.by_name.get(&binary_name.id())?];
        Some((class.file, class.index))
    }

    /// Whether an earlier class has its name, or that of a class around it.
    pub fn is_hidden(&self, file: usize, class: usize) -> bool {
        self.place_of(self.outline(file).classes[class].name) != Some((file, class))
    }

    /// The signatures of a file's class.
    pub fn info(&self, file: usize, class: usize) -> &ClassInfo {
        &self.infos(file)[class].1
    }

    fn infos(&self, file: usize) -> &[(u64, ClassInfo)] {
        self.files[file].infos.get_or_init(|| {
            let lookup = Lookup::new(self);
            let names = lookup.names(file);
            let classes = self.classes[self.files[file].classes.clone()].iter();
            let infos = classes.map(|class| signatures::class_info(&names, class.index, &class.supertypes));
            infos.map(|info| (info.fingerprint(), info)).collect()
        })
    }

    fn layers(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |program| program.below.as_deref())
    }

    fn declared(&self, id: u64) -> Option<Declared<'_>> {
        self.layers()
            .find_map(|program| Some(Declared { program, class: &program.classes[*program.by_name.get(&id)?] }))
    }

    fn top_levels(&self, simple_key: u64) -> impl Iterator<Item = Declared<'_>> {
        self.layers().flat_map(move |program| {
            let classes = program.by_simple_name.get(&simple_key).into_iter().flatten();
            classes.map(move |&class| Declared { program, class: &program.classes[class] })
        })
    }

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

impl<'p> Declared<'p> {
    fn outline(self) -> &'p Outline {
        self.program.outline(self.class.file)
    }

    fn declaration(self) -> &'p ClassDecl {
        &self.outline().classes[self.class.index]
    }
}

/// Differs from the id of a default-package class of that name.
fn simple_key(simple: Name) -> u64 {
    !simple.id()
}
