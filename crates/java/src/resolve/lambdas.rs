//! Lambdas and method references, which take their types from the interface that they stand for.

use super::calls::Overloads;
use super::inference::{Argument, Inference};
use super::names::class_of;
use super::{Meaning, Resolver, ResultTypes};
use crate::name::KNOWN;
use crate::syntax::{Kind, NodeId};
use crate::types::{Erased, Type, TypeKind};

impl<'a> Resolver<'_, 'a> {
    /// Resolves a lambda or method reference as an instance of `target`, and gives the type that it returns.
    pub(super) fn function(&mut self, node: NodeId, target: Option<&Type>) -> Option<Type> {
        let shape = target.and_then(|target| {
            let (owner, method) = self.lookup.functional_method(target.erased)?;
            let bindings = self.lookup.bindings(target, owner);
            let parameters: Vec<Type> = method.parameters.iter().map(|ty| ty.substitute(&bindings)).collect();
            Some((parameters, method.result.substitute(&bindings)))
        });
        let (parameters, result) = shape.unzip();
        match self.syntax[node].kind {
            Kind::Lambda => self.scoped(|this| this.lambda(node, parameters.unwrap_or_default(), result)),
            _ => self.method_reference(node, parameters),
        }
    }

    fn lambda(&mut self, node: NodeId, parameters: Vec<Type>, result: Option<Type>) -> Option<Type> {
        let mut parameters = parameters.into_iter();
        for part in self.syntax.children(node) {
            match self.syntax[part].kind {
                Kind::Variable { .. } => self.local_variable(part, parameters.next()),
                Kind::Block => {
                    let outer =
                        std::mem::replace(&mut self.frame().returns, ResultTypes { expected: result, found: None });
                    self.statement(part);
                    return std::mem::replace(&mut self.frame().returns, outer).found;
                }
                _ => return Some(self.expression(part, result.as_ref())),
            }
        }
        None
    }

    fn method_reference(&mut self, node: NodeId, parameters: Option<Vec<Type>>) -> Option<Type> {
        let name = self.syntax[node].name;
        let mut receiver = self.expression(node + 1, None);
        let is_constructor = name == KNOWN.constructor;
        if is_constructor && receiver.erased.dimensions > 0 {
            return Some(receiver);
        }
        let mut candidates =
            if is_constructor { self.constructors(receiver.erased) } else { self.members(&receiver, name) };
        if candidates.is_empty() {
            candidates = self.later_members(Some(&receiver), name);
        }
        self.mean(
            node,
            match candidates[..] {
                [(_, method)] => Meaning::Method { qualifier: receiver.erased.name, method },
                _ => Meaning::Missing { qualifier: class_of(receiver.erased) },
            },
        );
        let mut arguments = parameters?;

        // After a class's name, an instance method takes its receiver from the first parameter.
        let on_class = !is_constructor && matches!(self.resolved.meaning(node + 1), Meaning::Type);
        let fitting = |count: usize, is_static: bool| -> Overloads<'a> {
            let fits = candidates.iter().filter(|(_, method)| method.takes(count) && method.is_static() == is_static);
            fits.copied().collect()
        };
        let mut chosen = fitting(arguments.len(), on_class);
        let unbound = arguments.len().checked_sub(1).filter(|_| on_class).map(|count| fitting(count, false));
        if let Some(unbound) = unbound.filter(|unbound| !unbound.is_empty())
            && (chosen.is_empty() || self.lookup.is_subtype(arguments[0].erased, receiver.erased))
        {
            receiver = self.lookup.as_supertype(&arguments.remove(0), receiver.erased.name).unwrap_or(receiver);
            chosen = unbound;
        }
        let arguments: Vec<Argument> = arguments.into_iter().map(Argument::Typed).collect();
        let (owner, method) = self.choose(&chosen, &arguments)?;
        self.mean(node, Meaning::Method { qualifier: receiver.erased.name, method });
        if is_constructor {
            return Some(receiver);
        }
        let inference = Inference::new(method.variables.iter().copied(), self.lookup.bindings(&receiver, owner));
        Some(self.infer(inference, method, &arguments, &method.result, None))
    }

    /// Whether a lambda or method reference has the shape that a parameter of this type needs.
    pub(super) fn suits(&self, function: NodeId, parameter: Erased) -> bool {
        let syntax = self.syntax;
        let Some((_, method)) = self.lookup.functional_method(parameter) else {
            return parameter.sort == TypeKind::Unresolved;
        };
        let Some(body) = syntax.children(function).last().filter(|_| syntax[function].kind == Kind::Lambda) else {
            return true;
        };
        let is_void = method.result.erased.sort == TypeKind::Void;
        let body_suits = match syntax[body].kind {
            Kind::Block => {
                let mut own = syntax.shallow(body, |node| matches!(syntax[node].kind, Kind::Lambda | Kind::Class(_)));
                let returns_value = own.any(|node| syntax[node].kind == Kind::Return && syntax[node].after > node + 1);
                let throws = syntax.children(body).last().is_some_and(|last| syntax[last].kind == Kind::Throw);
                returns_value != is_void || (throws && !returns_value)
            }
            Kind::Call { .. } | Kind::New { .. } | Kind::Assign { .. } | Kind::Unary(_) => true,
            _ => !is_void,
        };
        body_suits && syntax.children(function).count() == method.parameters.len() + 1
    }

    pub(super) fn gives_value(&self, interface: Erased) -> bool {
        self.lookup.functional_method(interface).is_some_and(|(_, method)| method.result.erased.sort != TypeKind::Void)
    }
}
