//! Bridge methods, which javac adds where erasure or access would otherwise break a call.

use rustc_hash::FxHashSet;

use super::class::{CallSite, Code};
use super::members::Compiler;
use crate::link::Ancestor;
use crate::name::mix;
use crate::outline::Modifiers;
use crate::types::{ClassInfo, MethodInfo};

impl<'a> Compiler<'_, 'a> {
    pub(super) fn bridges(&mut self) {
        let info = self.info;
        let ancestors = self.lookup.ancestors(info.name);
        let can_override = |method: &&MethodInfo| method.is_inherited_from(info) && !method.is_static();
        let mut emitted: FxHashSet<u64> = info.methods.iter().map(descriptor).collect();

        for (ancestor, owner) in resolved(&ancestors[1..]) {
            for inherited in owner.methods.iter().filter(can_override) {
                let mut own = info.methods_named(inherited.name).filter(can_override);
                if let Some(target) = own.find(|method| overrides(method, inherited, ancestor))
                    && emitted.insert(descriptor(inherited))
                {
                    self.bridge(inherited, target.modifiers, self.site(target.signature()));
                }
            }
        }
        if info.modifiers.has(Modifiers::PUBLIC) && !info.sort.is_interface() {
            self.publish(&ancestors);
        }
    }

    /// A public class repeats the public methods that it inherits from superclasses that are not public.
    fn publish(&mut self, ancestors: &[Ancestor<'a>]) {
        let is_hidden = |owner: &ClassInfo| !owner.sort.is_interface() && !owner.modifiers.has(Modifiers::PUBLIC);
        let mut nearer = vec![self.info];
        for (ancestor, owner) in resolved(&ancestors[1..]).take_while(|(_, owner)| is_hidden(owner)) {
            for inherited in owner.methods.iter().filter(|method| !method.is_constructor()) {
                let modifiers = inherited.modifiers;
                if modifiers.has(Modifiers::PUBLIC)
                    && !modifiers.has(Modifiers::STATIC | Modifiers::FINAL | Modifiers::ABSTRACT)
                    && !nearer
                        .iter()
                        .flat_map(|class| class.methods_named(inherited.name))
                        .any(|method| overrides(method, inherited, ancestor))
                {
                    let target = CallSite { class: ancestors[1].ty.erased.name.id(), signature: inherited.signature() };
                    self.bridge(inherited, Modifiers::PUBLIC, target);
                }
            }
            nearer.push(owner);
        }
    }

    fn bridge(&mut self, like: &MethodInfo, access: Modifiers, target: CallSite) {
        let code = Code { calls: vec![target], ..Code::sized(3 + like.parameters.len()) };
        self.add_like(like, access.only(Modifiers::ACCESS), &[], code);
    }
}

fn resolved<'l, 'a>(ancestors: &'l [Ancestor<'a>]) -> impl Iterator<Item = (&'l Ancestor<'a>, &'a ClassInfo)> {
    ancestors.iter().filter_map(|ancestor| Some((ancestor, ancestor.info?)))
}

/// To the JVM, the result's type tells methods apart too.
fn descriptor(method: &MethodInfo) -> u64 {
    mix(method.signature(), method.result.erased.id())
}

/// Of two methods of one name.
fn overrides(method: &MethodInfo, inherited: &MethodInfo, ancestor: &Ancestor<'_>) -> bool {
    let as_member = |owner: &ClassInfo| {
        let mut bindings = owner.bind(&ancestor.ty);
        bindings.retain(|binding| !inherited.variables.contains(&binding.0));
        method.erased_parameters().eq(inherited.parameters.iter().map(|ty| ty.substitute(&bindings).erased))
    };
    method.parameters.len() == inherited.parameters.len()
        && (method.erased_parameters().eq(inherited.erased_parameters()) || ancestor.info.is_some_and(as_member))
}
