//! What a statement reads and writes, to tell which statements may change places. When unsure, it conflicts.

use std::collections::BTreeSet;

use eapr_java::{Erased, Kind, Name, NodeId, Operator, Primitive};

use super::place::{EditPoint, is_jump, is_loop};
use super::unit::{Donor, ResolvedUnit};

/// How many calls deep a callee's effects are followed.
const CALL_DEPTH: usize = 3;

/// Variables and fields alias by name; arrays by their primitive element, with all others as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AliasClass {
    Local(Name),
    Field(Name),
    Elements(Option<Primitive>),
}

#[derive(Debug, Default)]
pub struct Effects {
    pub reads: BTreeSet<AliasClass>,
    pub writes: BTreeSet<AliasClass>,
    /// It may throw, or never end.
    pub throws: bool,
    /// It jumps, does I/O or calls unknown code.
    pub opaque: bool,
}

impl Effects {
    pub fn of(unit: &ResolvedUnit, node: NodeId) -> Self {
        let mut effects = Self::default();
        effects.add(unit, node, 0);
        effects
    }

    /// What the donor does once its names mean the site's variables.
    pub fn of_donor(donor: &Donor, place: &EditPoint) -> Self {
        let (unit, syntax) = (donor.unit, donor.unit.syntax);
        let mut effects = Self::of(unit, donor.statement);
        for node in unit.free_variables(donor.statement) {
            let Some(variable) = donor.variable(syntax[node].name) else { continue };
            let memory =
                if variable.is_field { AliasClass::Field(variable.name) } else { AliasClass::Local(variable.name) };
            effects.touch(unit, node, memory);
            effects.opaque |= variable.ty != unit.ty(node);
        }
        // A renamed local is no longer touched. A field may still be, through a callee.
        let is_bound =
            |name: Name| donor.bindings.iter().any(|(_, variable)| !variable.is_field && variable.name == name);
        let is_own = |name: Name| {
            syntax
                .subtree(donor.statement)
                .any(|node| matches!(syntax[node].kind, Kind::Variable { .. }) && syntax[node].name == name)
        };
        for set in [&mut effects.reads, &mut effects.writes] {
            set.retain(|memory| !matches!(*memory, AliasClass::Local(name) if !is_bound(name) && !is_own(name)));
        }
        // In another class, a call by a simple name may reach another method.
        let is_moved = unit.file != place.unit.file
            || syntax.class_around(donor.statement) != syntax.class_around(place.statement);
        effects.opaque |= is_moved
            && syntax.subtree(donor.statement).any(|node| syntax[node].kind == Kind::Call { has_receiver: false });
        effects
    }

    pub fn conflicts(&self, other: &Self, in_try: bool) -> bool {
        let disturbs = |a: &Self, b: &Self| {
            let is_seen_after_throw = |memory: &AliasClass| in_try || !matches!(memory, AliasClass::Local(_));
            a.opaque
                || !a.writes.is_disjoint(&b.reads)
                || !a.writes.is_disjoint(&b.writes)
                || (a.throws && (b.throws || b.writes.iter().any(is_seen_after_throw)))
        };
        disturbs(self, other) || disturbs(other, self)
    }

    fn add(&mut self, unit: &ResolvedUnit, root: NodeId, depth: usize) {
        let syntax = unit.syntax;
        for node in syntax.subtree(root) {
            let (kind, name, ty) = (syntax[node].kind, syntax[node].name, unit.ty(node));
            if unit.is_value(node) {
                self.opaque |= ty.is_unknown();
                // Unboxing null throws.
                self.throws |= ty.is_reference() && ty.unboxed().is_some();
            }
            match kind {
                Kind::Name if unit.is_value(node) => match unit.declaration_of(node) {
                    Some(_) if depth > 0 => {}
                    Some(_) => self.touch(unit, node, AliasClass::Local(name)),
                    None => self.touch(unit, node, AliasClass::Field(name)),
                },
                Kind::Variable { .. } if depth == 0 => _ = self.writes.insert(AliasClass::Local(name)),
                Kind::Select if unit.is_value(node) => {
                    self.touch(unit, node, AliasClass::Field(name));
                    self.throws |= syntax[node + 1].kind != Kind::This;
                }
                Kind::Index => {
                    self.touch(unit, node, AliasClass::Elements(ty.primitive()));
                    self.throws = true;
                }
                // Joining an object to a string calls its `toString`.
                Kind::Binary(Operator::Plus) | Kind::Assign { is_compound: true } => {
                    self.opaque |= !syntax.children(node).all(|part| is_plain(unit.ty(part)));
                    self.throws |= kind != Kind::Binary(Operator::Plus) && unit.source(node).contains(['/', '%']);
                }
                Kind::Binary(Operator::Divide | Operator::Remainder) | Kind::NewArray(_) | Kind::Switch => {
                    self.throws = true
                }
                Kind::Cast(_) => self.throws |= !syntax.children(node).all(|part| unit.ty(part).primitive().is_some()),
                Kind::Call { .. } => self.call(unit, node, depth),
                Kind::Return if depth > 0 => {}
                Kind::ForEach
                | Kind::New { .. }
                | Kind::Delegate { .. }
                | Kind::Lambda
                | Kind::MethodReference
                | Kind::Class(_) => self.opaque = true,
                Kind::Try | Kind::Synchronized | Kind::Assert | Kind::SwitchExpression => self.opaque = true,
                _ => {
                    self.opaque |= is_jump(kind);
                    self.throws |= is_loop(kind);
                }
            }
        }
    }

    fn touch(&mut self, unit: &ResolvedUnit, node: NodeId, memory: AliasClass) {
        let is_written = unit.is_written(node);
        if is_written {
            self.writes.insert(memory);
        }
        if !is_written || unit.syntax[unit.syntax[node].parent].kind != (Kind::Assign { is_compound: false }) {
            self.reads.insert(memory);
        }
    }

    fn call(&mut self, unit: &ResolvedUnit, node: NodeId, depth: usize) {
        let name = unit.syntax[node].name;
        let plain_arguments = unit.syntax.arguments(node).all(|argument| is_plain(unit.ty(argument)));
        match unit.owner_of(node).as_deref() {
            Some("java.lang.Math") if &*name != "random" => {
                self.throws |= name.ends_with("Exact") || name.starts_with("floor")
            }
            Some("java.lang.String") if plain_arguments => self.throws = true,
            _ => match unit.sole_callee(node).filter(|_| depth < CALL_DEPTH) {
                Some(callee) => {
                    self.throws |= unit.syntax.receiver(node).is_some();
                    self.add(unit, callee, depth + 1);
                }
                None => self.opaque = true,
            },
        }
    }
}

fn is_plain(ty: Erased) -> bool {
    ty.unboxed().is_some() || ty.is(Name::new("java.lang.String"))
}
