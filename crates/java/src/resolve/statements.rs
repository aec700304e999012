//! Walks classes and statements, keeping track of what is in scope.

use super::{ClassScope, Meaning, Resolver, ResultTypes};
use crate::link::TypeScope;
use crate::name::KNOWN;
use crate::outline::{ClassSort, Modifiers, NamedClass};
use crate::syntax::{Kind, NodeId, Operator, VariableRole};
use crate::types::{Erased, Type};

impl Resolver<'_, '_> {
    pub(super) fn class(&mut self, node: NodeId) {
        let Kind::Class(index) = self.syntax[node].kind else { return };
        let index = index as usize;
        let info = self.resolved.classes[index];
        let variables = info.variables.iter().filter_map(|&name| self.names.simple(name, TypeScope::of_class(index)));
        let this = Type::new(Erased::class(info.name), None, variables.collect());
        let this = self.typed(node, this);
        let signatures = info.methods.iter().flat_map(|method| method.parameters.iter().chain([&method.result]));
        for ty in info.supertypes().chain(info.fields.iter().map(|field| &field.ty)).chain(signatures) {
            self.note_if_missing(ty.erased);
        }
        let (returns, yields, local_classes) = Default::default();
        let outside = self.scope;
        self.frames.push(ClassScope {
            index,
            info,
            this,
            outside,
            method_variables: &[],
            local_classes,
            returns,
            yields,
        });
        self.syntax.children(node).for_each(|member| self.scoped(|this| this.member(member)));
        self.frames.pop();
    }

    fn member(&mut self, node: NodeId) {
        let syntax = self.syntax;
        let (class, info) = (self.frame().index, self.frame().info);
        self.resolved.scopes[node as usize] = self.scope;
        match syntax[node].kind {
            Kind::Method(index) => {
                let method = &info.methods[index as usize];
                self.frame().method_variables = &syntax.outline.classes[class].methods[index as usize].variables;
                self.frame().returns = ResultTypes { expected: Some(method.result.clone()), found: None };
                let mut parts = syntax.children(node);
                method
                    .parameters
                    .iter()
                    .zip(&mut parts)
                    .for_each(|(ty, parameter)| _ = self.declare(parameter, ty.clone()));
                parts.for_each(|body| self.statement(body));
                self.frame().method_variables = &[];
            }
            Kind::Field { .. } => {
                for variable in syntax.children(node) {
                    let Some(field) = info.field(syntax[variable].name) else {
                        continue;
                    };
                    self.mean(variable, Meaning::Field { qualifier: info.name, field });
                    self.typed(variable, field.ty.clone());
                    syntax.children(variable).for_each(|value| _ = self.expression(value, Some(&field.ty)));
                }
            }
            Kind::EnumConstant => _ = self.construct(node, Erased::class(info.name).into(), None),
            Kind::Initialiser { .. } => self.statement(node + 1),
            _ => self.class(node),
        }
    }

    pub(super) fn statement(&mut self, node: NodeId) {
        let syntax = self.syntax;
        self.resolved.scopes[node as usize] = self.scope;
        match syntax[node].kind {
            Kind::Block | Kind::Evaluate | Kind::Throw | Kind::Assert | Kind::Synchronized => {
                self.scoped(|this| this.each_part(node));
            }
            Kind::Declare | Kind::Group => self.each_part(node),
            Kind::Break | Kind::Continue | Kind::Empty => {}
            Kind::Variable { .. } => self.local_variable(node, None),
            Kind::Class(index) => {
                let class = &syntax.outline.classes[index as usize];
                self.frame().local_classes.push(NamedClass { simple: class.simple, binary: class.name });
                self.class(node);
            }
            Kind::If => self.branches(node),
            Kind::While | Kind::For | Kind::Do => self.repetition(node),
            Kind::ForEach => self.scoped(|this| {
                let [variable, iterated, body] = syntax.parts(node);
                let iterated = this.expression(iterated, None);
                let iterable = || this.lookup.as_supertype(&iterated, KNOWN.iterable)?.arguments().first().cloned();
                let element = iterated.element().or_else(iterable);
                this.local_variable(variable, element);
                this.statement(body);
            }),
            Kind::Switch => self.scoped(|this| this.cases(node)),
            Kind::Return => syntax.children(node).for_each(|value| self.result(value, |frame| &mut frame.returns)),
            Kind::Yield => syntax.children(node).for_each(|value| self.result(value, |frame| &mut frame.yields)),
            Kind::Try => {
                let mut parts = syntax.children(node);
                self.scoped(|this| parts.by_ref().take(2).for_each(|part| this.statement(part)));
                parts.for_each(|part| self.statement(part));
            }
            Kind::Catch => self.scoped(|this| this.catch(node)),
            _ => _ = self.expression(node, None),
        }
    }

    fn each_part(&mut self, node: NodeId) {
        self.syntax.children(node).for_each(|part| self.statement(part));
    }

    /// Declares a variable. With no written type it takes its initialiser's, or else `inferred`.
    pub(super) fn local_variable(&mut self, node: NodeId, inferred: Option<Type>) {
        let Kind::Variable { ty, is_final, .. } = self.syntax[node].kind else { return };
        let written = self.written(ty);
        let index = self.declare(node, written.clone().or(inferred).unwrap_or_else(Type::unknown)) as usize;
        if let Some(value) = self.syntax.children(node).next() {
            let found = self.scoped(|this| this.expression(value, written.as_ref()));
            let ty = self.typed(node, written.unwrap_or(found));
            let may_be_constant = is_final && (ty.erased.primitive().is_some() || ty.erased.is(KNOWN.string));
            self.resolved.locals[index].is_constant = may_be_constant && self.is_constant(value);
            self.resolved.locals[index].ty = ty;
        }
    }

    fn is_constant(&self, expression: NodeId) -> bool {
        self.syntax.subtree(expression).all(|node| match (self.syntax[node].kind, self.resolved.meaning(node)) {
            (_, Meaning::Local(local)) => self.resolved.local(local).is_constant,
            (_, Meaning::Field { field, .. }) => field.modifiers.has(Modifiers::CONSTANT),
            (_, Meaning::Type | Meaning::Package(_)) | (Kind::Binary(_) | Kind::Conditional | Kind::Cast(_), _) => true,
            (Kind::Unary(operator), _) => !operator.is_step(),
            (kind, _) => matches!(kind, Kind::Literal(_)) && !kind.is_null(),
        })
    }

    fn result(&mut self, value: NodeId, results: for<'f> fn(&'f mut ClassScope<'_>) -> &'f mut ResultTypes) {
        let expected = results(self.frame()).expected.clone();
        let found = self.scoped(|this| this.expression(value, expected.as_ref()));
        if found.erased.primitive().is_some() || found.erased.is_reference() {
            results(self.frame()).found.get_or_insert(found);
        }
    }

    fn branches(&mut self, node: NodeId) {
        let mut parts = self.syntax.children(node);
        let (Some(condition), then, otherwise) = (parts.next(), parts.next(), parts.next()) else { return };
        self.scoped(|this| this.expression(condition, None));
        for (branch, when) in [(then, true), (otherwise, false)] {
            self.scoped(|this| {
                this.bind_patterns(condition, when);
                branch.into_iter().for_each(|branch| this.statement(branch));
            });
        }
        for (branch, when) in [(then, true), (otherwise, false)] {
            if branch.is_some_and(|branch| self.ends_abruptly(branch)) {
                self.bind_patterns(condition, !when);
            }
        }
    }

    fn repetition(&mut self, node: NodeId) {
        let position = usize::from(self.syntax[node].kind != Kind::While);
        let Some(condition) = self.syntax.children(node).nth(position) else { return };
        self.scoped(|this| {
            for part in this.syntax.children(node) {
                if part == condition {
                    this.scoped(|this| this.expression(condition, None));
                    this.bind_patterns(condition, true);
                } else {
                    this.statement(part);
                }
            }
        });
        self.bind_patterns(condition, false);
    }

    /// Brings into scope the pattern variables that are matched when `condition` is `when`.
    fn bind_patterns(&mut self, condition: NodeId, when: bool) {
        let syntax = self.syntax;
        match syntax[condition].kind {
            Kind::Unary(Operator::Not) => self.bind_patterns(condition + 1, !when),
            Kind::Binary(operator) if operator == if when { Operator::And } else { Operator::Or } => {
                syntax.children(condition).for_each(|side| self.bind_patterns(side, when));
            }
            Kind::InstanceOf if when => {
                let [_, pattern] = syntax.parts(condition);
                for node in syntax.subtree(pattern) {
                    if let (Kind::Variable { role: VariableRole::Pattern, .. }, Meaning::Local(local)) =
                        (syntax[node].kind, self.resolved.meaning(node))
                    {
                        self.enter(self.resolved.local(local).clone());
                    }
                }
            }
            _ => {}
        }
    }

    fn ends_abruptly(&self, mut statement: NodeId) -> bool {
        while let (Kind::Block, Some(last)) = (self.syntax[statement].kind, self.syntax.children(statement).last()) {
            statement = last;
        }
        matches!(self.syntax[statement].kind, Kind::Return | Kind::Throw | Kind::Break | Kind::Continue | Kind::Yield)
    }

    fn catch(&mut self, node: NodeId) {
        let mut caught: Option<Type> = None;
        for part in self.syntax.children(node) {
            match self.syntax[part].kind {
                Kind::Variable { ty, .. } | Kind::TypeName(ty) => {
                    let ty = self.written(ty).unwrap_or_else(Type::unknown);
                    let ty = self.typed(part, ty);
                    caught = Some(caught.map_or(ty.clone(), |others| self.common_supertype(others, ty)));
                }
                _ => {
                    // The variable's node keeps the first type that is written.
                    let first = self.resolved.ty(node + 1);
                    self.declare(node + 1, caught.take().unwrap_or_else(Type::unknown));
                    self.typed(node + 1, first.into());
                    self.statement(part);
                }
            }
        }
    }

    /// The selector and cases of a switch statement or expression.
    pub(super) fn cases(&mut self, node: NodeId) {
        let syntax = self.syntax;
        let selector = self.expression(node + 1, None);
        for case in syntax.children(node).skip(1) {
            let before = self.scope;
            syntax.children(case + 1).for_each(|label| self.label(label, &selector));
            let binds_patterns = self.scope != before;
            for part in syntax.children(case).skip(1) {
                match syntax[part].kind {
                    kind if kind.is_statement() || kind.is_class() || kind == Kind::Block => self.statement(part),
                    _ => self.result(part, |frame| &mut frame.yields),
                }
            }
            if binds_patterns {
                self.leave_to(before);
            }
        }
    }

    fn label(&mut self, label: NodeId, selector: &Type) {
        let class = self.lookup.class(selector.erased.name);
        match self.syntax[label].kind {
            Kind::When => self.each_part(label),
            Kind::Variable { .. } | Kind::RecordPattern(_) => self.pattern(label, selector.clone()),
            // An enum's constants are named bare, and an unknown selector may be an enum.
            Kind::Name
                if class.map_or(selector.erased.primitive().is_none(), |class| class.sort == ClassSort::Enum) =>
            {
                self.typed(label, selector.clone());
            }
            _ => _ = self.expression(label, None),
        }
    }

    pub(super) fn pattern(&mut self, node: NodeId, matched: Type) {
        match self.syntax[node].kind {
            Kind::Variable { .. } => self.local_variable(node, Some(matched)),
            Kind::RecordPattern(ty) => {
                let record = self.written(ty).unwrap_or_else(Type::unknown);
                let record = self.typed(node, record);
                let mut components = self.lookup.class(record.erased.name).into_iter().flat_map(|info| &info.fields);
                for part in self.syntax.children(node) {
                    self.pattern(part, components.next().map_or_else(Type::unknown, |field| field.ty.clone()));
                }
            }
            _ => _ = self.expression(node, None),
        }
    }
}
