//! What a generic method's type variables stand for in one call. It matches shapes, and solves no constraints: enough
//! for the erased types of call chains and lambdas.

use smallvec::SmallVec;

use super::Resolver;
use crate::link::Bindings;
use crate::name::{KNOWN, Name};
use crate::outline::Modifiers;
use crate::syntax::NodeId;
use crate::types::{MethodInfo, Type};

pub(super) enum Argument {
    Typed(Type),
    /// A lambda or a method reference, whose type waits for the choice of method.
    Function(NodeId),
}

pub(super) struct Inference {
    open: SmallVec<[Name; 2]>,
    /// The receiver's bindings, and those found so far.
    bindings: Bindings,
}

impl Inference {
    pub fn new(open: impl Iterator<Item = Name>, mut bindings: Bindings) -> Self {
        let open: SmallVec<_> = open.collect();
        bindings.retain(|binding| !open.contains(&binding.0));
        Self { open, bindings }
    }

    /// `declared`, with each variable that is still open as its erasure.
    fn apply(&self, declared: &Type) -> Type {
        if self.open.is_empty() {
            return declared.substitute(&self.bindings);
        }
        let mut bindings = self.bindings.clone();
        bindings.extend(self.open.iter().map(|&variable| (variable, Type::unknown())));
        declared.substitute(&bindings)
    }
}

impl Resolver<'_, '_> {
    /// Resolves the lambdas and method references among `arguments`, and gives the call's type.
    pub(super) fn infer(
        &mut self,
        mut inference: Inference,
        method: &MethodInfo,
        arguments: &[Argument],
        result: &Type,
        expected: Option<&Type>,
    ) -> Type {
        let passes_array = match (arguments.last(), method.parameters.last()) {
            (Some(Argument::Typed(last)), Some(parameter)) => last.erased.dimensions >= parameter.erased.dimensions,
            _ => false,
        };
        let spreads =
            method.modifiers.has(Modifiers::VARARGS) && !(passes_array && arguments.len() == method.parameters.len());
        if !inference.open.is_empty() {
            for (position, argument) in arguments.iter().enumerate() {
                if let Argument::Typed(actual) = argument {
                    self.unify(&mut inference, &method.parameter(position, spreads), actual, true);
                }
            }
        }
        self.expect(&mut inference, result, expected);
        for (position, argument) in arguments.iter().enumerate() {
            let &Argument::Function(function) = argument else { continue };
            let declared = method.parameter(position, spreads);
            let target = inference.apply(&declared);
            let found = self.function(function, Some(&target));
            self.typed(function, target);
            if let (Some(found), Some((owner, method))) = (found, self.lookup.functional_method(declared.erased)) {
                let declared = method.result.substitute(&self.lookup.bindings(&declared, owner));
                self.unify(&mut inference, &declared, &found, false);
            }
        }
        inference.apply(result)
    }

    fn expect(&self, inference: &mut Inference, result: &Type, expected: Option<&Type>) {
        let Some(expected) = expected.filter(|_| !inference.open.is_empty()) else { return };
        if result.variable.is_some() {
            self.unify(inference, result, expected, false);
        } else if let Some(result) = self.lookup.as_supertype(result, expected.erased.name) {
            self.unify(inference, &result, expected, false);
        }
    }

    /// Binds the open variables in `declared` to the matching parts of `actual`. With `widens`, a variable that is
    /// bound already becomes what both types have in common.
    fn unify(&self, inference: &mut Inference, declared: &Type, actual: &Type, widens: bool) {
        let Some(variable) = declared.variable else {
            if declared.arguments().is_empty() {
                return;
            }
            let actual = self.lookup.as_supertype(actual, declared.erased.name).filter(|ty| ty.variable.is_none());
            for (declared, actual) in declared.arguments().iter().zip(actual.iter().flat_map(Type::arguments)) {
                self.unify(inference, declared, actual, false);
            }
            return;
        };
        let Some(dimensions) = actual.erased.dimensions.checked_sub(declared.erased.dimensions) else { return };
        let found = actual.clone().with_dimensions(dimensions).boxed();
        let says_nothing =
            !found.erased.is_reference() || (!widens && found.erased.is(KNOWN.object) && found.variable.is_none());
        if says_nothing || !inference.open.contains(&variable) {
            return;
        }
        match inference.bindings.iter_mut().find(|binding| binding.0 == variable) {
            Some(binding) if widens => binding.1 = self.common_supertype(binding.1.clone(), found),
            Some(_) => {}
            None => inference.bindings.push((variable, found)),
        }
    }
}
