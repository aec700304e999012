//! What whole-program questions need of a compiled class, small enough to keep for every file. Names are ids here.

use serde::{Deserialize, Serialize};

use super::class::{CallSite, EmittedClass, EmittedMethod};
use crate::link::Lookup;
use crate::name::{KNOWN, Name};
use crate::outline::Modifiers;
use crate::syntax::{NodeId, Syntax};

#[derive(Debug, Serialize, Deserialize)]
pub struct ClassSummary {
    pub name: Name,
    /// Its superclasses in order, its interfaces, and `Object`.
    pub supertypes: Box<[u64]>,
    pub routines: Box<[Routine]>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Routine {
    pub name: u64,
    pub signature: u64,
    pub modifiers: Modifiers,
    pub has_parameters: bool,
    pub calls: Box<[CallSite]>,
    /// Its lambdas and method references.
    pub mentions: Box<[CallSite]>,
    /// Each with its line.
    pub statements: Box<[(NodeId, u32)]>,
}

impl EmittedClass<'_> {
    pub fn summary(&self, syntax: &Syntax, lookup: &Lookup<'_>) -> ClassSummary {
        let routine = |method: &EmittedMethod| Routine {
            name: method.name.id(),
            signature: method.signature,
            modifiers: method.modifiers,
            has_parameters: !method.parameters.is_empty(),
            calls: method.code.calls.as_slice().into(),
            mentions: method.code.mentions.as_slice().into(),
            statements: method.code.statements.iter().map(|&node| (node, syntax.line(node))).collect(),
        };
        ClassSummary {
            name: self.info.name,
            supertypes: lookup.ancestors(self.info.name)[1..]
                .iter()
                .map(|ancestor| ancestor.ty.erased.name.id())
                .collect(),
            routines: self.methods.iter().map(routine).collect(),
        }
    }
}

impl ClassSummary {
    /// Roughly the bytes that it keeps alive.
    pub fn weight(&self) -> usize {
        let parts = |routine: &Routine| size_of_val(&*routine.calls) + size_of_val(&*routine.statements) + 32;
        size_of_val(&*self.supertypes) + size_of_val(&*self.routines) + self.routines.iter().map(parts).sum::<usize>()
    }
}

impl Routine {
    /// A constructor or `<clinit>`.
    pub fn is_initialiser(&self) -> bool {
        self.name == KNOWN.constructor.id() || self.name == KNOWN.class_initialiser.id()
    }

    pub fn can_override(&self) -> bool {
        !self.is_initialiser() && !self.modifiers.has(Modifiers::STATIC | Modifiers::PRIVATE)
    }
}
