//! What a lambda or an inner class takes with it: locals, and the instance around it.

use rustc_hash::FxHashMap;

use crate::name::Name;
use crate::outline::Nesting;
use crate::resolve::{Meaning, Resolved};
use crate::syntax::{Kind, NodeId};

pub struct Captures {
    /// For each local and anonymous class, the declarations of the locals that it captures, in order.
    locals: FxHashMap<Name, Vec<NodeId>>,
    /// For each inner class, the index of the class around it.
    outers: FxHashMap<Name, usize>,
}

impl Captures {
    pub fn new(resolved: &Resolved<'_>, classes: &[NodeId]) -> Self {
        let syntax = resolved.syntax;
        let inner = syntax.outline.classes.iter().rev().filter(|class| class.is_inner);
        let outers = inner.filter_map(|class| Some((class.name, class.outer?))).collect();
        let mut captures = Self { locals: FxHashMap::default(), outers };
        for (class, &node) in syntax.outline.classes.iter().zip(classes) {
            if matches!(class.nesting, Nesting::Local | Nesting::Anonymous) {
                // A local from further out is reached through the class around this one.
                let outer = class.outer.map_or(0, |outer| classes[outer]);
                let mut locals = captures.free_in(resolved, node);
                locals.retain(|&local| local > outer);
                captures.locals.insert(class.name, locals);
            }
        }
        captures
    }

    pub fn of(&self, class: Name) -> &[NodeId] {
        self.locals.get(&class).map_or(&[], Vec::as_slice)
    }

    pub fn enclosing_instance(&self, class: Name) -> Option<usize> {
        self.outers.get(&class).copied()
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
