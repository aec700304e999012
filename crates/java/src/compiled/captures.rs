//! The locals that a lambda or a local class takes with it.

use rustc_hash::FxHashMap;

use crate::name::Name;
use crate::outline::Nesting;
use crate::resolve::{Meaning, Resolved};
use crate::syntax::{Kind, NodeId};

/// For each local and anonymous class, the declarations of the locals that it captures.
pub struct Captures(FxHashMap<Name, Vec<NodeId>>);

impl Captures {
    pub fn new(resolved: &Resolved<'_>, classes: &[NodeId]) -> Self {
        let syntax = resolved.syntax;
        let mut captures = Self(FxHashMap::default());
        for (class, &node) in syntax.outline.classes.iter().zip(classes) {
            if matches!(class.nesting, Nesting::Local | Nesting::Anonymous) {
                // A local from further out is reached through the class around this one.
                let outer = class.outer.map_or(0, |outer| classes[outer]);
                let mut locals = captures.free_in(resolved, node);
                locals.retain(|&local| local > outer);
                captures.0.insert(class.name, locals);
            }
        }
        captures
    }

    pub fn of(&self, class: Name) -> &[NodeId] {
        self.0.get(&class).map_or(&[], Vec::as_slice)
    }

    /// The locals from outside `root` that it reads, or passes on to a local class that it creates or extends.
    pub fn free_in(&self, resolved: &Resolved<'_>, root: NodeId) -> Vec<NodeId> {
        let mut locals = Vec::new();
        for node in resolved.syntax.subtree(root) {
            match (resolved.syntax[node].kind, resolved.meaning(node)) {
                (Kind::Name, Meaning::Local(local)) if !resolved.local(local).is_constant => {
                    locals.push(resolved.local(local).declaration);
                }
                (Kind::New { .. }, _) => locals.extend(self.of(resolved.ty(node).name)),
                (Kind::Class(index), _) => {
                    let superclass = &resolved.classes[index as usize].superclass;
                    locals.extend(superclass.iter().flat_map(|superclass| self.of(superclass.erased.name)));
                }
                _ => {}
            }
        }
        locals.retain(|&local| !resolved.syntax.contains(root, local));
        locals.sort_unstable();
        locals.dedup();
        locals
    }
}
