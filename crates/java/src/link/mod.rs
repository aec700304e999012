//! Links the outlines of a program's files, so that a class can be found by name and its signatures resolved.

mod hierarchy;
mod lookup;
mod names;
mod signatures;
mod table;

use std::collections::hash_map::Entry;
use std::sync::{Arc, OnceLock};

pub use hierarchy::Bindings;
pub use lookup::{Ancestor, Consulted, Lookup};
pub use names::{TypeNames, TypeScope, looks_like_type, unresolved};
use smallvec::SmallVec;
pub use table::SymbolTable;
use table::{Declared, LinkedClass, LinkedFile, simple_key};

use super::library::Library;
use super::outline::{Nesting, Outline};
use super::types::TypeKind;

/// A supertype may be a member that the class around it inherits, so supertypes are resolved until they settle.
const MAX_ROUNDS: usize = 6;

impl SymbolTable {
    /// `below` is the program that these files test, if any.
    pub(crate) fn link(outlines: Vec<Arc<Outline>>, below: Option<Arc<Self>>, library: Arc<Library>) -> Self {
        let (by_name, by_simple_name) = Default::default();
        let mut program = Self { files: Vec::new(), classes: Vec::new(), by_name, by_simple_name, below, library };
        outlines.into_iter().for_each(|outline| program.add(outline));

        let mut unsettled: Vec<usize> = (0..program.classes.len()).collect();
        for _ in 0..MAX_ROUNDS {
            let lookup = Lookup::new(&program);
            let resolved = |&class: &usize| {
                let LinkedClass { file, index, .. } = program.classes[class];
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
                    || class.supertypes.iter().any(|ty| ty.sort != TypeKind::Class)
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
            self.classes.push(LinkedClass { file: self.files.len(), index, supertypes: SmallVec::new() });
        }
        self.files.push(LinkedFile { outline, classes: first..self.classes.len(), infos: OnceLock::new() });
    }
}
