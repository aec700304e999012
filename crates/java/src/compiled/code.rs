//! One pass over a piece of code: its size, and the fields, methods and classes that it uses.

use super::class::{CallSite, Code};
use super::members::{Compiler, HIDDEN, captured_field, lambda_signature};
use crate::name::{KNOWN, Name};
use crate::outline::Modifiers;
use crate::resolve::Meaning;
use crate::syntax::{Kind, NodeId};
use crate::types::{Erased, MethodInfo, signature};

impl Compiler<'_, '_> {
    /// Adds the code under `root`, less that of lambdas and classes, which are compiled apart.
    pub(super) fn scan(&mut self, root: NodeId, is_static: bool, code: &mut Code) {
        let syntax = self.resolved.syntax;
        let is_apart = |node: NodeId| matches!(syntax[node].kind, Kind::Lambda | Kind::Class(_));
        for node in syntax.shallow(root, is_apart) {
            code.size += self.cost(node);
            let parent = syntax[node].parent;
            match syntax[node].kind {
                Kind::Name | Kind::Select => self.access(node, code),
                Kind::Call { .. } | Kind::New { .. } | Kind::Delegate { .. } | Kind::EnumConstant => {
                    self.call(node, code)
                }
                Kind::This | Kind::Super if syntax[node].after > node + 1 => {
                    self.reach(self.resolved.ty(node + 1).name, code)
                }
                Kind::Cast(_) | Kind::RecordPattern(_) => self.note_use(self.resolved.ty(node)),
                Kind::Variable { .. } | Kind::TypeName(_) => {
                    use Kind::*;
                    if matches!(syntax[parent].kind, ForEach | Catch | InstanceOf | Labels | RecordPattern(_)) {
                        self.note_use(self.resolved.ty(node));
                    }
                }
                Kind::Lambda => {
                    self.note_use(self.resolved.ty(node));
                    code.mentions.push(self.site(lambda_signature(node)));
                    self.lambdas.push((node, is_static || self.is_before_super(node)));
                }
                Kind::MethodReference => {
                    self.note_use(self.resolved.ty(node));
                    if let Meaning::Method { qualifier, method } = self.resolved.meaning(node) {
                        code.mentions.push(CallSite { class: qualifier.id(), signature: method.signature() });
                    }
                }
                kind if kind.is_statement() => {
                    self.has_assert |= kind == Kind::Assert;
                    code.statements.push(node);
                }
                _ => {}
            }
        }
    }

    /// The instructions that a node adds to its children's.
    fn cost(&self, node: NodeId) -> u32 {
        let syntax = self.resolved.syntax;
        let children = || syntax.children(node).count() as u32;
        let parent = || syntax[syntax[node].parent].kind;
        match syntax[node].kind {
            _ if parent() == Kind::Labels => 0,
            Kind::Name | Kind::Select => {
                let is_type = || matches!(self.resolved.meaning(node), Meaning::Type);
                u32::from(
                    !(matches!(parent(), Kind::This | Kind::Super) || parent() == Kind::MethodReference && is_type()),
                )
            }
            Kind::Call { has_receiver } | Kind::Delegate { has_receiver, .. } => 2 - u32::from(has_receiver),
            Kind::Variable { .. } => children(),
            Kind::If => children() - 1,
            Kind::NewArray(_) => {
                u32::from(syntax.children(node).all(|part| syntax[part].kind != Kind::ArrayInitialiser))
            }
            Kind::ArrayInitialiser => 2 + 3 * children(),
            Kind::Literal(_) | Kind::This | Kind::Super | Kind::ClassLiteral(_) | Kind::Index => 1,
            Kind::Unary(_) | Kind::Binary(_) | Kind::Assign { is_compound: false } | Kind::Cast(_) => 1,
            Kind::InstanceOf | Kind::Lambda | Kind::MethodReference | Kind::Switch | Kind::SwitchExpression => 1,
            Kind::Return | Kind::Throw | Kind::Break | Kind::Continue | Kind::Yield => 1,
            Kind::Conditional | Kind::While | Kind::Do | Kind::For | Kind::Catch => 2,
            Kind::New { .. } | Kind::Assign { is_compound: true } => 3,
            Kind::Assert => 7,
            Kind::ForEach | Kind::Synchronized => 10,
            _ => 0,
        }
    }

    fn access(&mut self, node: NodeId, code: &mut Code) {
        let syntax = self.resolved.syntax;
        match self.resolved.meaning(node) {
            Meaning::Field { field, .. } if field.modifiers.has(Modifiers::CONSTANT) => {}
            Meaning::Field { qualifier, field } => {
                self.uses.insert(qualifier);
                self.note_use(field.ty.erased);
                if qualifier == self.info.name {
                    code.own_fields.push(field.name);
                } else if syntax[node].kind == Kind::Name && !field.modifiers.has(Modifiers::STATIC) {
                    self.reach(qualifier, code);
                }
                let parent = syntax[node].parent;
                let (reads, writes) = match syntax[parent].kind {
                    Kind::Assign { is_compound } if node == parent + 1 => (is_compound, true),
                    Kind::Unary(operator) => (true, operator.is_step()),
                    _ => (true, false),
                };
                code.reads.extend(reads.then_some(field.name));
                code.writes.extend(writes.then_some(field.name));
            }
            Meaning::Local(local) => {
                let local = self.resolved.local(local);
                if self.captures.of(self.info.name).binary_search(&local.declaration).is_ok() {
                    code.own_fields.push(captured_field(local.name));
                } else if local.declaration < self.node && !local.is_constant {
                    code.own_fields.push(HIDDEN.outer);
                }
            }
            Meaning::Missing { qualifier } => self.uses.extend(qualifier),
            _ => {}
        }
    }

    /// Notes that the code uses the instance of `class`, which is this one or encloses it.
    fn reach(&mut self, class: Name, code: &mut Code) {
        if class != self.info.name && self.info.is_inner {
            code.own_fields.push(HIDDEN.outer);
        }
    }

    fn call(&mut self, node: NodeId, code: &mut Code) {
        let syntax = self.resolved.syntax;
        let is_call = syntax[node].kind.is_call();
        self.note_use(self.resolved.ty(node));
        if let Some(body) = syntax.children(node).last().filter(|&last| syntax[last].kind.is_class()) {
            let class = self.resolved.ty(body);
            let parameters = self.passed_parameters(node);
            parameters.iter().chain([&class]).for_each(|&ty| self.note_use(ty));
            code.calls.push(CallSite { class: class.name.id(), signature: signature(KNOWN.constructor, parameters) });
            return self.pass_hidden_arguments(node, class.name, code);
        }
        match self.resolved.meaning(node) {
            Meaning::Method { qualifier, method } => {
                self.call_to(qualifier, method, code);
                if !is_call {
                    self.pass_hidden_arguments(node, qualifier, code);
                } else if syntax.receiver(node).is_none() && !method.is_static() && qualifier != KNOWN.object {
                    self.reach(qualifier, code);
                }
            }
            Meaning::Missing { qualifier } => {
                self.uses.extend(qualifier);
                let name = if is_call { syntax[node].name } else { KNOWN.constructor };
                let signature = signature(name, syntax.arguments(node).map(|_| Erased::unknown()));
                code.calls.push(CallSite { class: qualifier.map_or(0, Name::id), signature });
            }
            _ => {}
        }
    }

    pub(super) fn call_to(&mut self, qualifier: Name, method: &MethodInfo, code: &mut Code) {
        self.uses.insert(qualifier);
        method.erased_parameters().chain([method.result.erased]).for_each(|ty| self.note_use(ty));
        code.calls.push(CallSite { class: qualifier.id(), signature: method.signature() });
    }

    /// A new inner class is given its enclosing instance and what it captures.
    fn pass_hidden_arguments(&mut self, creation: NodeId, class: Name, code: &mut Code) {
        let syntax = self.resolved.syntax;
        self.captures.of(class).iter().for_each(|&local| self.note_use(self.resolved.ty(local)));

        if let (Some(outer), Kind::New { has_receiver: false, .. }) =
            (self.captures.enclosing_instance(class), syntax[creation].kind)
        {
            let outer = Erased::class(self.resolved.classes[outer].name);
            self.note_use(outer);
            if !self.lookup.is_subtype(Erased::class(self.info.name), outer) {
                self.reach(outer.name, code);
            }
        }
    }

    /// The parameters of the constructor that an anonymous class's creation passes its arguments to.
    pub(super) fn passed_parameters(&self, creation: NodeId) -> Vec<Erased> {
        match self.resolved.meaning(creation) {
            Meaning::Method { method, .. } => method.erased_parameters().collect(),
            _ => self.resolved.syntax.arguments(creation).map(|argument| self.resolved.ty(argument)).collect(),
        }
    }

    /// Whether the node is in the arguments of `this(..)` or `super(..)`, or in a statement before it.
    fn is_before_super(&self, node: NodeId) -> bool {
        let syntax = self.resolved.syntax;
        let mut around = syntax.ancestors(node).take_while(|&outer| !syntax[outer].kind.is_statement());
        let member = syntax.ancestors(node).find(|&it| matches!(syntax[it].kind, Kind::Method(_) | Kind::Class(_)));
        let constructor = member.filter(|&member| syntax[member].name == KNOWN.constructor);
        let delegation = constructor.and_then(|constructor| syntax.delegation(syntax.children(constructor).last()?));
        around.any(|outer| matches!(syntax[outer].kind, Kind::Delegate { .. }))
            || delegation.is_some_and(|call| node < call)
    }

    /// Whether a lambda in an instance's code uses that instance.
    pub(super) fn needs_this(&self, lambda: NodeId) -> bool {
        let syntax = self.resolved.syntax;
        syntax.subtree(lambda).any(|node| match (syntax[node].kind, self.resolved.meaning(node)) {
            (Kind::This | Kind::Super, _) => true,
            (Kind::Name, Meaning::Field { field, .. }) => !field.modifiers.has(Modifiers::STATIC),
            (Kind::Call { has_receiver: false }, Meaning::Method { method, .. }) => !method.is_static(),
            (Kind::New { has_receiver: false, .. }, _) => {
                self.lookup.class(self.resolved.ty(node).name).is_some_and(|class| class.is_inner)
            }
            _ => false,
        })
    }
}
