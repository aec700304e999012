//! The parts of a class file that the metrics read.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::name::Name;
use crate::outline::Modifiers;
use crate::syntax::NodeId;
use crate::types::{ClassInfo, Erased};

pub struct EmittedClass<'a> {
    pub info: &'a ClassInfo,
    pub fields: Vec<EmittedField>,
    pub methods: Vec<EmittedMethod>,
    /// The classes that its declarations and code use, the JDK's and itself included.
    pub uses: FxHashSet<Name>,
}

pub struct EmittedField {
    pub name: Name,
    pub modifiers: Modifiers,
    pub ty: Erased,
}

pub struct EmittedMethod {
    pub name: Name,
    /// Of its name and written parameters, as its callers have it.
    pub signature: u64,
    pub modifiers: Modifiers,
    /// With those that the compiler adds.
    pub parameters: Vec<Erased>,
    pub code: Code,
}

#[derive(Clone, Default)]
pub struct Code {
    /// An estimate of its bytecode instructions.
    pub size: u32,
    /// The fields that it reads or writes with its own class as the qualifying type.
    pub own_fields: Vec<Name>,
    /// The fields of any class that it reads.
    pub reads: Vec<Name>,
    pub writes: Vec<Name>,
    pub calls: Vec<CallSite>,
    /// Its own lambdas and method references, which it hands over and does not call.
    pub mentions: Vec<CallSite>,
    pub statements: Vec<NodeId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CallSite {
    /// The id of the qualifying type's name.
    pub class: u64,
    pub signature: u64,
}

impl Code {
    pub(super) fn sized(size: usize) -> Self {
        Self { size: size as u32, ..Self::default() }
    }

    pub(super) fn append(&mut self, other: &Self) {
        self.size += other.size;
        self.own_fields.extend(&other.own_fields);
        self.reads.extend(&other.reads);
        self.writes.extend(&other.writes);
        self.calls.extend(&other.calls);
        self.mentions.extend(&other.mentions);
        self.statements.extend(&other.statements);
    }

    pub(super) fn initialise(&mut self, field: Name, size: u32) {
        self.size += size;
        self.own_fields.push(field);
        self.writes.push(field);
    }

    pub(super) fn deduplicate(&mut self) {
        for names in [&mut self.own_fields, &mut self.reads, &mut self.writes] {
            names.sort_unstable_by_key(|name| name.id());
            names.dedup();
        }
        for sites in [&mut self.calls, &mut self.mentions] {
            sites.sort_unstable();
            sites.dedup();
        }
    }
}
