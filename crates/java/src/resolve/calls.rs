//! Which method or constructor a call reaches (Java specification, 15.12.2).

use smallvec::SmallVec;

use super::inference::{Argument, Inference};
use super::names::class_of;
use super::{Meaning, Resolver};
use crate::link::Bindings;
use crate::name::{KNOWN, Name};
use crate::outline::Modifiers;
use crate::syntax::{Kind, NodeId, TypeId};
use crate::types::{ClassInfo, Erased, MethodInfo, Type, TypeKind};

pub(super) type Overload<'a> = (&'a ClassInfo, &'a MethodInfo);
pub(super) type Overloads<'a> = SmallVec<[Overload<'a>; 4]>;

/// The ways in which arguments may fit, in the order that they are tried.
#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Strict,
    Boxing,
    Varargs,
}

impl<'a> Resolver<'_, 'a> {
    pub(super) fn call(&mut self, node: NodeId, expected: Option<&Type>) -> Type {
        let name = self.syntax[node].name;
        let (receiver, mut candidates) = match self.syntax.receiver(node) {
            Some(receiver) => {
                let receiver = self.expression(receiver, None);
                let candidates = self.members(&receiver, name);
                (Some(receiver), candidates)
            }
            None => self.unqualified(name),
        };
        let count = self.syntax.arguments(node).count();
        if !candidates.iter().any(|(_, method)| method.takes(count)) {
            candidates = self.later_members(receiver.as_ref(), name);
        }
        let Some(((owner, method), result)) = self.invoke(node, &candidates, receiver.as_ref(), &[], expected) else {
            self.mean(node, Meaning::Missing { qualifier: receiver.and_then(|receiver| class_of(receiver.erased)) });
            return Type::unknown();
        };
        let qualifier =
            receiver.as_ref().filter(|_| owner.name != KNOWN.object).map_or(owner.name, |ty| ty.erased.name);
        self.mean(node, Meaning::Method { qualifier, method });
        match (receiver, name.as_str()) {
            (Some(array), "clone") if array.erased.dimensions > 0 => array,
            (Some(ty), "getClass") if owner.name == KNOWN.object => {
                Type::new(result.erased, None, vec![ty.erased.into()])
            }
            _ => result,
        }
    }

    pub(super) fn members(&self, receiver: &Type, name: Name) -> Overloads<'a> {
        match receiver.erased {
            Erased { sort: TypeKind::Class, dimensions: 0, name: class } => {
                let mut candidates = self.lookup.methods(class, name);
                if receiver.variable.is_some() {
                    receiver.arguments().iter().skip(1).for_each(|bound| candidates.extend(self.members(bound, name)));
                }
                candidates
            }
            other if other.is_reference() => self.lookup.methods(KNOWN.object, name),
            _ => Overloads::new(),
        }
    }

    /// Asked only when no method of Java 21 fits, so that older code means what it did.
    pub(super) fn later_members(&self, receiver: Option<&Type>, name: Name) -> Overloads<'a> {
        let of = |class| self.lookup.later_methods(class, name);
        match receiver.map(|receiver| receiver.erased) {
            Some(Erased { sort: TypeKind::Class, dimensions: 0, name: class }) => of(class),
            Some(_) => Overloads::new(),
            None => self
                .frames
                .iter()
                .map(|frame| frame.info.name)
                .chain(self.names.static_owners(name))
                .flat_map(of)
                .collect(),
        }
    }

    /// The innermost class that has a method of this name, or else the static imports.
    fn unqualified(&self, name: Name) -> (Option<Type>, Overloads<'a>) {
        for frame in self.frames.iter().rev() {
            let candidates = self.lookup.methods(frame.info.name, name);
            if !candidates.is_empty() {
                return (Some(frame.this.clone()), candidates);
            }
        }
        let imported = self.names.static_owners(name).flat_map(|owner| self.lookup.methods(owner, name));
        (None, imported.filter(|(_, method)| method.is_static()).collect())
    }

    pub(super) fn creation(&mut self, node: NodeId, ty: TypeId, expected: Option<&Type>) -> Type {
        let member = self.syntax.receiver(node).and_then(|outer| {
            let outer = self.expression(outer, None).erased;
            self.lookup.member_type(outer.name, self.syntax.written(ty)?.name)
        });
        let class = member.map(|member| Erased::class(member).into()).or_else(|| self.written(ty));
        self.construct(node, class.unwrap_or_else(Type::unknown), expected)
    }

    pub(super) fn delegate(&mut self, node: NodeId, to_super: bool) -> Type {
        self.syntax.receiver(node).into_iter().for_each(|outer| _ = self.expression(outer, None));
        let frame = self.frame();
        let class = if to_super { frame.info.superclass.clone() } else { Some(frame.this.clone()) };
        self.construct(node, class.unwrap_or_else(Type::unknown), None)
    }

    pub(super) fn constructors(&self, class: Erased) -> Overloads<'a> {
        let info = self.lookup.class(class.name).filter(|_| class.sort == TypeKind::Class);
        info.into_iter().flat_map(|info| info.methods_named(KNOWN.constructor).map(move |m| (info, m))).collect()
    }

    /// Resolves the arguments, the constructor and any class body of a creation.
    pub(super) fn construct(&mut self, node: NodeId, class: Type, expected: Option<&Type>) -> Type {
        let candidates = self.constructors(class.erased);
        let open = candidates.first().filter(|_| class.arguments().is_empty()).map(|&(info, _)| &*info.variables);
        let diamond = open.unwrap_or_default();
        let chosen = self.invoke(node, &candidates, Some(&class), diamond, expected);
        let qualifier = class.erased.name;
        let is_interface = self.lookup.class(qualifier).is_some_and(|info| info.sort.is_interface());
        self.mean(
            node,
            match chosen {
                Some(((_, method), _)) => Meaning::Method { qualifier, method },
                None if is_interface => Meaning::None,
                None => Meaning::Missing { qualifier: class_of(class.erased) },
            },
        );
        match self.syntax.children(node).last() {
            Some(body) if self.syntax[body].kind.is_class() => {
                self.class(body);
                self.resolved.ty(body).into()
            }
            _ => chosen.filter(|_| !diamond.is_empty()).map_or(class, |(_, inferred)| inferred),
        }
    }

    /// Resolves the arguments of `node`, and gives the chosen method with its result's type.
    /// `diamond` lists the variables of a constructed class that are left to inference.
    fn invoke(
        &mut self,
        node: NodeId,
        candidates: &[Overload<'a>],
        receiver: Option<&Type>,
        diamond: &[Name],
        expected: Option<&Type>,
    ) -> Option<(Overload<'a>, Type)> {
        let syntax = self.syntax;
        let count = syntax.arguments(node).count();
        let fitting: Overloads<'a> = candidates.iter().copied().filter(|(_, method)| method.takes(count)).collect();
        let bindings_of = |this: &Self, owner| match receiver {
            Some(receiver) if diamond.is_empty() => this.lookup.bindings(receiver, owner),
            _ => Bindings::new(),
        };

        // With one method to choose from, its parameters tell the arguments what is expected.
        let sole = (fitting.len() == 1).then(|| (fitting[0].1, bindings_of(self, fitting[0].0)));
        let mut arguments: SmallVec<[Argument; 4]> = SmallVec::new();
        for (position, argument) in syntax.arguments(node).enumerate() {
            arguments.push(match syntax[argument].kind {
                Kind::Lambda | Kind::MethodReference => Argument::Function(argument),
                Kind::Call { .. } | Kind::New { .. } | Kind::Conditional => {
                    let wanted = sole.as_ref().and_then(|(method, bindings)| {
                        Some(method.parameters.get(position)?.substitute(bindings)).filter(|ty| ty.variable.is_none())
                    });
                    Argument::Typed(self.expression(argument, wanted.as_ref()))
                }
                _ => Argument::Typed(self.expression(argument, None)),
            });
        }

        let Some((owner, method)) = self.choose(&fitting, &arguments) else {
            for argument in arguments {
                if let Argument::Function(function) = argument {
                    self.expression(function, None);
                }
            }
            return None;
        };
        let bindings = sole.map_or_else(|| bindings_of(self, owner), |sole| sole.1);
        let result = match diamond {
            [] => method.result.clone(),
            _ => self.lookup.ancestors(owner.name)[0].ty.clone(),
        };
        let inference = Inference::new(method.variables.iter().chain(diamond).copied(), bindings);
        Some(((owner, method), self.infer(inference, method, &arguments, &result, expected)))
    }

    /// The most specific method that the arguments fit. If they seem to fit none, the inferred types are more likely
    /// at fault than the program, so the first will do.
    pub(super) fn choose(&self, fitting: &[Overload<'a>], arguments: &[Argument]) -> Option<Overload<'a>> {
        if fitting.len() < 2 {
            return fitting.first().copied();
        }
        let most_specific = |phase: Phase| {
            let applicable = fitting.iter().copied().filter(|(_, method)| self.is_applicable(method, arguments, phase));
            applicable.reduce(|best, other| {
                let beats = |a, b| self.is_as_specific(a, b, arguments, phase);
                if beats(other.1, best.1) && !beats(best.1, other.1) { other } else { best }
            })
        };
        [Phase::Strict, Phase::Boxing, Phase::Varargs].into_iter().find_map(most_specific).or(Some(fitting[0]))
    }

    fn is_applicable(&self, method: &MethodInfo, arguments: &[Argument], phase: Phase) -> bool {
        let spreads = phase == Phase::Varargs;
        let has_shape =
            if spreads { method.modifiers.has(Modifiers::VARARGS) } else { method.parameters.len() == arguments.len() };
        has_shape
            && arguments.iter().enumerate().all(|(position, argument)| {
                let parameter = method.parameter(position, spreads).erased;
                match argument {
                    Argument::Typed(ty) => {
                        let bounds =
                            ty.arguments().iter().filter(|_| ty.variable.is_some() && ty.erased.dimensions == 0);
                        bounds.chain([ty]).any(|ty| self.converts(ty.erased, parameter, phase != Phase::Strict))
                    }
                    Argument::Function(function) => self.suits(*function, parameter),
                }
            })
    }

    fn converts(&self, from: Erased, to: Erased, with_boxing: bool) -> bool {
        match (from.primitive(), to.primitive()) {
            _ if from.is_unknown() => true,
            (Some(from), Some(to)) => from.widens_to(to),
            (Some(from), None) => with_boxing && self.lookup.is_subtype(from.boxed(), to),
            (None, Some(to)) => with_boxing && from.unboxed().is_some_and(|from| from.widens_to(to)),
            (None, None) => {
                let is_open = || !self.lookup.class(to.name).is_some_and(|info| info.modifiers.has(Modifiers::FINAL));
                from.sort == TypeKind::Null
                    || self.lookup.is_subtype(from, to)
                    || (from.dimensions == to.dimensions
                        && to.names_class()
                        && self.lookup.is_partly_known(from)
                        && is_open())
            }
        }
    }

    fn is_as_specific(&self, method: &MethodInfo, other: &MethodInfo, arguments: &[Argument], phase: Phase) -> bool {
        let spreads = phase == Phase::Varargs;
        let positions = if spreads { method.parameters.len().max(other.parameters.len()) } else { arguments.len() };
        (0..positions).all(|position| {
            let (own, others) = (method.parameter(position, spreads).erased, other.parameter(position, spreads).erased);
            match (own.primitive(), others.primitive(), arguments.get(position)) {
                (Some(own), Some(others), _) => own.widens_to(others),
                (_, _, Some(Argument::Function(_))) if own != others => {
                    self.gives_value(own) && !self.gives_value(others)
                }
                // An argument that is exactly the parameter's type settles what unresolved supertypes leave open.
                (_, _, Some(Argument::Typed(ty))) if ty.erased == own && !spreads => true,
                _ => self.lookup.is_subtype(own, others),
            }
        })
    }
}

impl MethodInfo {
    pub(super) fn takes(&self, arguments: usize) -> bool {
        let count = self.parameters.len();
        arguments == count || (self.modifiers.has(Modifiers::VARARGS) && count > 0 && arguments + 1 >= count)
    }

    /// The type that an argument must have. `spreads` says that the last parameter takes the elements of its array.
    pub(super) fn parameter(&self, position: usize, spreads: bool) -> Type {
        match self.parameters.last() {
            Some(last) if spreads && position + 1 >= self.parameters.len() => last.element(),
            _ => self.parameters.get(position).cloned(),
        }
        .unwrap_or_else(Type::unknown)
    }
}
