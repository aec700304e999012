//! Completes a class's fields and methods as javac does.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::captures::Captures;
use super::class::{CallSite, Code, EmittedClass, EmittedField, EmittedMethod};
use crate::link::Lookup;
use crate::name::{KNOWN, Name, mix};
use crate::outline::{ClassDecl, ClassSort, Modifiers, Nesting};
use crate::resolve::{Meaning, Resolved};
use crate::syntax::{Kind, NodeId};
use crate::types::{ClassInfo, Erased, MethodInfo, Primitive, TypeKind, signature};

/// The names of members that only the compiler sees.
pub struct SyntheticNames {
    pub outer: Name,
    pub lambda: Name,
    values_field: Name,
    values_method: Name,
    assertions: Name,
}

pub static HIDDEN: LazyLock<SyntheticNames> = LazyLock::new(|| SyntheticNames {
    outer: Name::new("this$0"),
    lambda: Name::new("lambda$"),
    values_field: Name::new("$VALUES"),
    values_method: Name::new("$values"),
    assertions: Name::new("$assertionsDisabled"),
});

pub fn captured_field(local: Name) -> Name {
    Name::new(&format!("val${local}"))
}

pub struct Compiler<'r, 'a> {
    pub(super) resolved: &'r Resolved<'a>,
    pub(super) lookup: &'r Lookup<'a>,
    pub(super) captures: &'r Captures,
    pub(super) info: &'a ClassInfo,
    pub(super) node: NodeId,
    declaration: &'a ClassDecl,
    fields: Vec<EmittedField>,
    pub(super) methods: Vec<EmittedMethod>,
    pub(super) uses: FxHashSet<Name>,
    /// Lambdas that wait for their method, and whether each stands where there is no `this`.
    pub(super) lambdas: Vec<(NodeId, bool)>,
    pub(super) has_assert: bool,
}

/// What every constructor that does not start with `this(..)` gains.
#[derive(Default)]
struct Construction {
    initialisers: Code,
    hidden_parameters: Vec<Erased>,
}

impl<'r, 'a> Compiler<'r, 'a> {
    pub fn new(
        resolved: &'r Resolved<'a>,
        lookup: &'r Lookup<'a>,
        captures: &'r Captures,
        index: usize,
        node: NodeId,
    ) -> Self {
        let (info, declaration) = (resolved.classes[index], &resolved.syntax.outline.classes[index]);
        let (fields, methods, uses, lambdas) = Default::default();
        Self { resolved, lookup, captures, info, node, declaration, fields, methods, uses, lambdas, has_assert: false }
    }

    pub fn finish(mut self) -> EmittedClass<'a> {
        let (syntax, info) = (self.resolved.syntax, self.info);
        info.supertypes().for_each(|ty| self.note_use(ty.erased));
        info.fields.iter().for_each(|field| self.add_field(field.name, field.modifiers, field.ty.erased));

        let mut construction = self.hidden_state();
        let mut class_initialiser = Code::default();
        for member in syntax.children(self.node) {
            match syntax[member].kind {
                Kind::Field { is_static: true, .. } | Kind::Initialiser { is_static: true } | Kind::EnumConstant => {
                    self.initialiser(member, true, &mut class_initialiser);
                }
                Kind::Field { .. } | Kind::Initialiser { .. } => {
                    self.initialiser(member, false, &mut construction.initialisers)
                }
                _ => {}
            }
        }
        let mut nodes = syntax.children(self.node).filter(|&member| matches!(syntax[member].kind, Kind::Method(_)));
        for method in &info.methods {
            let node = nodes.next();
            let body = node.and_then(|node| syntax.children(node).nth(method.parameters.len()));
            match node {
                _ if method.is_constructor() => self.constructor(method, body, &construction),
                Some(_) => self.method(method, body),
                None => self.implicit_method(method),
            }
        }
        if matches!(self.declaration.nesting, Nesting::Anonymous | Nesting::Constant) {
            self.anonymous_constructor(&construction);
        }
        while let Some((lambda, is_static)) = self.lambdas.pop() {
            self.lambda(lambda, is_static);
        }
        self.class_initialiser(class_initialiser);
        self.bridges();
        EmittedClass { info, fields: self.fields, methods: self.methods, uses: self.uses }
    }

    pub(super) fn note_use(&mut self, ty: Erased) {
        if ty.names_class() {
            self.uses.insert(ty.name);
        }
    }

    pub(super) fn site(&self, signature: u64) -> CallSite {
        CallSite { class: self.info.name.id(), signature }
    }

    fn add_field(&mut self, name: Name, modifiers: Modifiers, ty: Erased) {
        self.note_use(ty);
        self.fields.push(EmittedField { name, modifiers, ty });
    }

    pub(super) fn add_method(&mut self, mut method: EmittedMethod) {
        method.parameters.iter().for_each(|&ty| self.note_use(ty));
        method.code.deduplicate();
        self.methods.push(method);
    }

    pub(super) fn add_like(&mut self, method: &MethodInfo, modifiers: Modifiers, hidden: &[Erased], code: Code) {
        method.throws.iter().chain([&method.result.erased]).for_each(|&ty| self.note_use(ty));
        let parameters = method.erased_parameters().chain(hidden.iter().copied()).collect();
        self.add_method(EmittedMethod {
            name: method.name,
            signature: method.signature(),
            modifiers,
            parameters,
            code,
        });
    }

    fn add_static(&mut self, name: Name, access: Modifiers, code: Code) {
        let modifiers = access | Modifiers::STATIC;
        self.add_method(EmittedMethod { name, signature: signature(name, []), modifiers, parameters: vec![], code });
    }

    fn hidden_state(&mut self) -> Construction {
        let syntax = self.resolved.syntax;
        let mut construction = Construction::default();
        if self.info.sort == ClassSort::Enum || self.declaration.nesting == Nesting::Constant {
            construction.hidden_parameters = vec![Erased::class(KNOWN.string), Primitive::Int.erased()];
        }
        let outer = self.declaration.outer.filter(|_| self.info.is_inner);
        let outer = outer.map(|outer| (HIDDEN.outer, Erased::class(self.resolved.classes[outer].name)));
        let resolved = self.resolved;
        let captured = self.captures.of(self.info.name).iter();
        for (name, ty) in
            outer.into_iter().chain(captured.map(|&local| (captured_field(syntax[local].name), resolved.ty(local))))
        {
            self.add_field(name, Modifiers::NONE, ty);
            construction.initialisers.initialise(name, 3);
            construction.hidden_parameters.push(ty);
        }
        construction
    }

    fn initialiser(&mut self, member: NodeId, is_static: bool, code: &mut Code) {
        let syntax = self.resolved.syntax;
        match syntax[member].kind {
            Kind::Field { is_initialised: false, .. } => {}
            Kind::Field { .. } => {
                let size = code.size;
                for variable in syntax.children(member) {
                    let (Meaning::Field { field, .. }, Some(value)) =
                        (self.resolved.meaning(variable), syntax.children(variable).next())
                    else {
                        continue;
                    };
                    if !(is_static && field.modifiers.has(Modifiers::CONSTANT)) {
                        code.initialise(field.name, if is_static { 1 } else { 2 });
                        self.scan(value, is_static, code);
                    }
                }
                code.statements.extend((code.size > size).then_some(member));
            }
            Kind::EnumConstant => {
                code.initialise(syntax[member].name, 6);
                self.scan(member, true, code);
            }
            _ => self.scan(member, is_static, code),
        }
    }

    fn method(&mut self, method: &MethodInfo, body: Option<NodeId>) {
        let mut code = Code::default();
        if let Some(body) = body {
            code.size = u32::from(method.result.erased.sort == TypeKind::Void);
            self.scan(body, method.is_static(), &mut code);
        }
        self.add_like(method, method.modifiers, &[], code);
    }

    /// An enum's `values` or `valueOf`, or a record's accessor, `toString`, `hashCode` or `equals`.
    fn implicit_method(&mut self, method: &MethodInfo) {
        let mut code = Code::sized(3 + method.parameters.len());
        if self.info.sort == ClassSort::Enum {
            code.size += 1;
            let callee = if method.parameters.is_empty() { "clone" } else { "valueOf" };
            code.calls.push(CallSite { class: KNOWN.enumeration.id(), signature: Name::new(callee).id() });
            code.own_fields.extend(method.parameters.is_empty().then_some(HIDDEN.values_field));
        } else if self.info.field(method.name).is_some() {
            code.own_fields.push(method.name);
        }
        self.add_like(method, method.modifiers, &[], code);
    }

    fn constructor(&mut self, method: &MethodInfo, body: Option<NodeId>, construction: &Construction) {
        let syntax = self.resolved.syntax;
        let mut code = Code::sized(1);
        match body.and_then(|body| syntax.delegation(body)).map(|call| syntax[call].kind) {
            Some(Kind::Delegate { to_super: false, .. }) => {}
            Some(Kind::Delegate { .. }) => code.append(&construction.initialisers),
            _ => {
                code.append(&construction.initialisers);
                self.call_super(Vec::new(), &mut code);
            }
        }
        body.into_iter().for_each(|body| self.scan(body, false, &mut code));
        if self.info.sort == ClassSort::Record && method.modifiers.has(Modifiers::IMPLICIT | Modifiers::COMPACT) {
            let components = self.info.fields.iter().filter(|field| field.modifiers.has(Modifiers::IMPLICIT));
            components.for_each(|component| code.initialise(component.name, 3));
        }
        self.add_like(method, method.modifiers, &construction.hidden_parameters, code);
    }

    fn anonymous_constructor(&mut self, construction: &Construction) {
        let passed = self.passed_parameters(self.resolved.syntax[self.node].parent);
        let mut code = Code::sized(1);
        code.append(&construction.initialisers);
        self.call_super(passed.clone(), &mut code);
        let (name, signature) = (KNOWN.constructor, signature(KNOWN.constructor, passed.iter().copied()));
        let parameters = [passed, construction.hidden_parameters.clone()].concat();
        self.add_method(EmittedMethod { name, signature, modifiers: Modifiers::NONE, parameters, code });
    }

    fn call_super(&self, parameters: Vec<Erased>, code: &mut Code) {
        code.size += 2 + parameters.len() as u32;
        let class = self.info.superclass.as_ref().map_or(0, |superclass| superclass.erased.name.id());
        code.calls.push(CallSite { class, signature: signature(KNOWN.constructor, parameters) });
    }

    fn lambda(&mut self, lambda: NodeId, in_static_code: bool) {
        let syntax = self.resolved.syntax;
        let mut code = Code::sized(1);
        let mut variables = self.captures.free_in(self.resolved, lambda);
        for part in syntax.children(lambda) {
            match syntax[part].kind {
                Kind::Variable { .. } => variables.push(part),
                _ => self.scan(part, in_static_code, &mut code),
            }
        }
        let is_static = in_static_code || !self.needs_this(lambda);
        self.add_method(EmittedMethod {
            name: HIDDEN.lambda,
            signature: lambda_signature(lambda),
            modifiers: if is_static { Modifiers::PRIVATE | Modifiers::STATIC } else { Modifiers::PRIVATE },
            parameters: variables.into_iter().map(|variable| self.resolved.ty(variable)).collect(),
            code,
        });
    }

    fn class_initialiser(&mut self, mut code: Code) {
        if self.info.sort == ClassSort::Enum {
            let constants = self.info.fields.iter().filter(|field| field.modifiers.has(Modifiers::ENUM_CONSTANT));
            let own_fields: Vec<Name> = constants.map(|constant| constant.name).collect();
            let size = 3 + 4 * own_fields.len() as u32;
            self.add_static(HIDDEN.values_method, Modifiers::PRIVATE, Code { size, own_fields, ..Code::default() });
            self.add_field(HIDDEN.values_field, Modifiers::PRIVATE, Erased::class(self.info.name).with_dimensions(1));
            code.initialise(HIDDEN.values_field, 2);
            code.calls.push(self.site(signature(HIDDEN.values_method, [])));
        }
        if self.has_assert && !self.info.sort.is_interface() {
            self.add_field(HIDDEN.assertions, Modifiers::NONE, Primitive::Boolean.erased());
            code.initialise(HIDDEN.assertions, 7);
        }
        if code.size > 0 || self.has_assert || !code.statements.is_empty() {
            code.size += 1;
            self.add_static(KNOWN.class_initialiser, Modifiers::NONE, code);
        }
    }
}

pub(super) fn lambda_signature(lambda: NodeId) -> u64 {
    mix(HIDDEN.lambda.id(), lambda.into())
}
