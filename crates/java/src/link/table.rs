//! The classes that a program's files declare, by name.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::library::Library;
use crate::name::Name;
use crate::outline::{ClassDecl, Outline};
use crate::types::{ClassInfo, Erased};

pub struct SymbolTable {
    pub(super) files: Vec<LinkedFile>,
    pub(super) classes: Vec<LinkedClass>,
    pub(super) by_name: FxHashMap<u64, usize>,
    /// Top-level classes, by [`simple_key`].
    pub(super) by_simple_name: FxHashMap<u64, SmallVec<[usize; 1]>>,
    /// The program that this one tests.
    pub(super) below: Option<Arc<SymbolTable>>,
    pub library: Arc<Library>,
}

pub(super) struct LinkedFile {
    pub(super) outline: Arc<Outline>,
    pub(super) classes: Range<usize>,
    /// Each class's fingerprint and signatures.
    pub(super) infos: OnceLock<Vec<(u64, ClassInfo)>>,
}

pub(super) struct LinkedClass {
    pub(super) file: usize,
    pub(super) index: usize,
    /// The superclass, then the interfaces.
    pub(super) supertypes: SmallVec<[Erased; 2]>,
}

/// A class of some layer of a program.
#[derive(Clone, Copy)]
pub(super) struct Declared<'p> {
    pub(super) program: &'p SymbolTable,
    pub(super) class: &'p LinkedClass,
}

impl SymbolTable {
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

    fn layers(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |program| program.below.as_deref())
    }

    pub(super) fn declared(&self, id: u64) -> Option<Declared<'_>> {
        self.layers()
            .find_map(|program| Some(Declared { program, class: &program.classes[*program.by_name.get(&id)?] }))
    }

    pub(super) fn top_levels(&self, simple_key: u64) -> impl Iterator<Item = Declared<'_>> {
        self.layers().flat_map(move |program| {
            let classes = program.by_simple_name.get(&simple_key).into_iter().flatten();
            classes.map(move |&class| Declared { program, class: &program.classes[class] })
        })
    }
}

impl<'p> Declared<'p> {
    pub(super) fn outline(self) -> &'p Outline {
        self.program.outline(self.class.file)
    }

    pub(super) fn declaration(self) -> &'p ClassDecl {
        &self.outline().classes[self.class.index]
    }
}

/// Differs from the id of a default-package class of that name.
pub(super) fn simple_key(simple: Name) -> u64 {
    !simple.id()
}
