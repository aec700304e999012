//! The variables that a statement can see, and the questions that features ask of them.

use eapr_java::{Erased, Kind, Name, NodeId};

use super::file_facts::FileFacts;
use super::index::{Index, Key};
use super::keys;
use super::vocabulary::{LiteralKind, are_alike, echoes, has_no_lower_case};

#[derive(Clone, Copy)]
pub struct VisibleVariable {
    pub name: Name,
    pub ty: Erased,
    pub is_final: bool,
}

/// The key of a variable whose name the file has in a test.
const TESTED: &str = "tested";

impl VisibleVariable {
    pub fn keys(&self, file: &FileFacts<'_, '_>) -> Vec<Key> {
        let mut keys = [keys::of_name(self.name), keys::of_type(file.lookup, self.ty)].concat();
        keys.extend(LiteralKind::matching(self.ty).map(Key::of));
        keys.extend(file.is_tested(self.name).then(|| Key::of(TESTED)));
        keys
    }
}

/// The locals and parameters at one statement after another. In source order, each comes and goes once.
#[derive(Default)]
pub struct Locals {
    variables: Index<VisibleVariable>,
    indices: Vec<u32>,
}

impl Locals {
    pub fn move_to(&mut self, file: &FileFacts<'_, '_>, statement: NodeId) {
        let (mut next, mut entering) = (file.resolved.last_local_at(statement), Vec::new());
        while next != self.indices.last().copied() {
            if let Some(index) = next.filter(|_| next > self.indices.last().copied()) {
                entering.push(index);
                next = file.resolved.local(index).previous;
            } else {
                self.indices.pop();
                self.variables.pop();
            }
        }
        for index in entering.into_iter().rev() {
            let local = file.resolved.local(index);
            let is_final = matches!(file.kind(local.declaration), Kind::Variable { is_final: true, .. });
            self.variables
                .push(VisibleVariable { name: local.name, ty: local.ty.erased, is_final }, |new| new.keys(file));
            self.indices.push(index);
        }
    }
}

pub struct Scope<'s, 'a> {
    file: &'s FileFacts<'s, 'a>,
    parts: [&'s Index<VisibleVariable>; 2],
}

impl<'s, 'a> Scope<'s, 'a> {
    pub fn new(file: &'s FileFacts<'s, 'a>, locals: &'s Locals, fields: &'s Index<VisibleVariable>) -> Self {
        Self { file, parts: [&locals.variables, fields] }
    }

    /// With a type, it must be compatible too.
    pub fn has_name_alike(&self, name: Name, ty: Option<Erased>) -> bool {
        let holds = |other: &VisibleVariable| {
            are_alike(name, other.name) && ty.is_none_or(|ty| self.file.compatible(ty, other.ty))
        };
        self.parts.iter().any(|part| {
            // A numbered name is like hundreds of others.
            match ty.and_then(|ty| part.few_candidates(|| keys::compatible_with(self.file.lookup, ty))) {
                Some(of_like_type) => of_like_type.into_iter().any(holds),
                None => part.any(("alike", name, ty), || keys::alike(name), holds),
            }
        })
    }

    pub fn has_compatible(&self, ty: Erased, but: Option<Name>) -> bool {
        let holds = |other: &VisibleVariable| Some(other.name) != but && self.file.compatible(ty, other.ty);
        self.parts.iter().any(|part| part.any(("type", ty, but), || keys::compatible_with(self.file.lookup, ty), holds))
    }

    pub fn is_echoed_by(&self, name: Name) -> bool {
        self.parts
            .iter()
            .any(|part| part.any(("echo", name), || keys::echoed_by(name), |other| echoes(name, other.name)))
    }

    /// Whether one could stand for a literal of this type.
    pub fn has_like_literal(&self, ty: Erased, must_be_constant: bool) -> bool {
        let Some(kind) = LiteralKind::matching(ty) else { return false };
        let holds = |other: &VisibleVariable| {
            LiteralKind::matching(other.ty) == Some(kind)
                && (!must_be_constant || other.is_final || has_no_lower_case(other.name))
        };
        self.parts.iter().any(|part| part.any(("literal", kind, must_be_constant), || vec![Key::of(kind)], holds))
    }

    pub fn compatible_with(&self, ty: Erased) -> impl Iterator<Item = &VisibleVariable> {
        let candidates = self
            .parts
            .iter()
            .flat_map(move |part| part.candidates(move || keys::compatible_with(self.file.lookup, ty)));
        candidates.filter(move |other| self.file.compatible(ty, other.ty))
    }

    /// Those whose names the file has in a test, and perhaps others.
    pub fn maybe_tested(&self) -> impl Iterator<Item = &VisibleVariable> {
        self.parts.iter().flat_map(|part| part.candidates(|| vec![Key::of(TESTED)]))
    }
}
