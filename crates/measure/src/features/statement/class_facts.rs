//! What the class around a statement contains, indexed once so that no feature has to search it.

use std::cell::RefCell;
use std::ops::Range;

use eapr_java::{ClassInfo, Erased, KNOWN, Kind, MethodInfo, Modifiers, Name, NodeId, mix};
use rustc_hash::{FxHashMap, FxHashSet};

use super::file_facts::{FileFacts, Guard, NOWHERE};
use super::vocabulary::{LiteralKind, SetSample, are_alike, echoes, has_no_lower_case, is_boolean};

pub struct ClassFacts<'a> {
    pub info: &'a ClassInfo,
    /// Those that it declares, or inherits from the program's classes.
    pub fields: Vec<VisibleVariable>,
    /// For each name, the methods that use a field of it.
    pub field_users: FxHashMap<Name, SetSample>,
    /// For each name, the routines that assign it.
    pub assigners: FxHashMap<Name, SetSample>,
    /// The fields that it declares with an initialiser other than `null`.
    pub initialised: FxHashSet<Name>,
    /// The statements that read each variable.
    pub reads: FxHashMap<Name, Vec<(Erased, Readers)>>,
    /// The values of each kind of literal.
    pub literals: [SetSample; LiteralKind::COUNT],
    /// For each type, the names of the constants that it qualifies.
    pub constants: FxHashMap<Name, SetSample>,
    pub calls: FxHashMap<Name, Namesakes>,
    pub creations: FxHashMap<Name, Namesakes>,
    /// For a call with one argument left open, the texts of the variables and of the calls that stand there.
    near_copies: FxHashMap<u64, [SetSample; 2]>,
    /// The methods with each result and parameter type, and with each result and name.
    parameters: FxHashMap<Erased, FxHashMap<Erased, SetSample>>,
    results: FxHashMap<Erased, FxHashMap<Name, SetSample>>,
    readers_by_type: FxHashMap<Erased, Readers>,
    by_type: RefCell<FxHashMap<Erased, TypeFacts>>,
    echoed: RefCell<FxHashMap<Name, bool>>,
    similar: RefCell<FxHashMap<(Name, Erased), SetSample>>,
}

#[derive(Clone, Copy)]
pub struct VisibleVariable {
    pub name: Name,
    pub ty: Erased,
    pub is_final: bool,
}

/// The statements that read a variable under each guard, and in a test.
#[derive(Clone, Copy, Default)]
pub struct Readers {
    pub under_normal_guard: SetSample,
    pub under_null_guard: SetSample,
    pub in_test: SetSample,
}

/// The methods or constructors of one name, and the texts of the calls to them.
#[derive(Clone, Copy, Default)]
pub struct Namesakes {
    pub methods: SetSample,
    pub under_normal_guard: SetSample,
    pub under_null_guard: SetSample,
    pub in_try: SetSample,
    pub is_nested: bool,
}

/// What the class has for the types that are compatible with one type.
#[derive(Clone, Copy, Default)]
pub struct TypeFacts {
    pub is_taken: bool,
    pub is_given: bool,
    pub has_predicate: bool,
    /// The methods that both take and give it.
    pub wrappers: SetSample,
    pub readers: Readers,
}

impl<'a> ClassFacts<'a> {
    pub fn new(file: &FileFacts<'_, 'a>, node: NodeId, index: usize) -> Self {
        let mut class = Self::empty(file.resolved.classes[index]);
        class.add_fields(file, node);
        class.add_methods(file, class.info);
        if let Some(outer) = file.syntax.outline.classes[index].outer {
            class.add_methods(file, file.resolved.classes[outer]);
        }
        class.add_code(file, file.syntax.subtree(node));
        class
    }

    fn empty(info: &'a ClassInfo) -> Self {
        let (fields, field_users, assigners, initialised, reads, literals, constants, calls) = Default::default();
        let (creations, near_copies, parameters, results, readers_by_type, by_type, echoed, similar) =
            Default::default();
        Self {
            info,
            fields,
            field_users,
            assigners,
            initialised,
            reads,
            literals,
            constants,
            calls,
            creations,
            near_copies,
            parameters,
            results,
            readers_by_type,
            by_type,
            echoed,
            similar,
        }
    }

    fn add_fields(&mut self, file: &FileFacts<'_, 'a>, node: NodeId) {
        let ancestors = file.lookup.ancestors(self.info.name);
        let mut seen = FxHashSet::from_iter([Name::new("serialVersionUID")]);
        for (height, ancestor) in ancestors.iter().enumerate() {
            let Some(owner) = ancestor.info.filter(|owner| file.lookup.is_project_class(owner.name)) else { continue };
            let bindings = if height == 0 { Default::default() } else { owner.bind(&ancestor.ty) };
            for field in owner.fields.iter().filter(|field| height == 0 || !field.modifiers.has(Modifiers::PRIVATE)) {
                if seen.insert(field.name) {
                    let (ty, is_final) = (field.ty.substitute(&bindings).erased, field.modifiers.has(Modifiers::FINAL));
                    self.fields.push(VisibleVariable { name: field.name, ty, is_final });
                }
            }
        }
        for member in file.syntax.children(node) {
            let has_value =
                |&variable: &NodeId| file.syntax.children(variable).any(|value| !file.kind(value).is_null());
            match file.kind(member) {
                Kind::Field { .. } => {
                    self.initialised.extend(file.syntax.children(member).filter(has_value).map(|v| file.name(v)))
                }
                Kind::EnumConstant => _ = self.initialised.insert(file.name(member)),
                _ => {}
            }
        }
    }

    /// The methods that `class` declares or inherits, but for `Object`'s.
    fn add_methods(&mut self, file: &FileFacts<'_, 'a>, class: &ClassInfo) {
        let mut seen = FxHashSet::default();
        for (height, ancestor) in file.lookup.ancestors(class.name).iter().enumerate() {
            let Some(owner) = ancestor.info.filter(|owner| owner.name != KNOWN.object) else { continue };
            let bindings = if height == 0 { Default::default() } else { owner.bind(&ancestor.ty) };
            let is_member = |method: &&MethodInfo| {
                if height == 0 { !method.is_constructor() } else { method.is_inherited_from(owner) }
            };
            for method in owner.methods.iter().filter(is_member) {
                let parameters = method.parameters.iter().map(|ty| ty.substitute(&bindings).erased);
                if seen.insert(parameters.clone().fold(method.name.id(), |hash, ty| mix(hash, ty.id()))) {
                    let result = method.result.substitute(&bindings).erased;
                    self.add_signature(method.name, std::ptr::from_ref(method) as u64, parameters, result);
                }
            }
        }
    }

    fn add_signature(&mut self, name: Name, method: u64, parameters: impl Iterator<Item = Erased>, result: Erased) {
        self.calls.entry(name).or_default().methods.add(method);
        self.results.entry(result).or_default().entry(name).or_default().add(method);
        parameters
            .for_each(|parameter| self.parameters.entry(parameter).or_default().entry(result).or_default().add(method));
    }

    fn add_code(&mut self, file: &FileFacts<'_, 'a>, nodes: Range<NodeId>) {
        for node in nodes.clone() {
            match file.kind(node) {
                Kind::Literal(literal) => self.literals[LiteralKind::of(literal.sort) as usize].add(literal.value),
                Kind::Class(index) => {
                    let class = file.resolved.classes[index as usize];
                    let written =
                        |method: &&MethodInfo| method.is_constructor() && !method.modifiers.has(Modifiers::IMPLICIT);
                    for constructor in class.methods.iter().filter(written) {
                        self.creations
                            .entry(file.name(node))
                            .or_default()
                            .methods
                            .add(std::ptr::from_ref(constructor) as u64);
                    }
                }
                kind if kind.is_call() || kind.is_creation() => self.add_call(file, node, nodes.start),
                _ if file.resolved.is_variable(node) => self.add_variable(file, node),
                _ => {}
            }
        }
    }

    fn add_call(&mut self, file: &FileFacts<'_, 'a>, node: NodeId, class: NodeId) {
        let (name, method, place) = (file.callee(node), file.method_id(node), file.place(node));
        let is_call = file.kind(node).is_call();
        if is_call {
            self.add_signature(
                name,
                method,
                file.syntax.arguments(node).map(|argument| file.ty(argument)),
                file.ty(node),
            );
        }
        let namesakes = if is_call { &mut self.calls } else { &mut self.creations }.entry(name).or_default();
        namesakes.methods.add(method);
        namesakes.is_nested |= place.argument_of > class;
        match place.guard {
            Guard::Normal => namesakes.under_normal_guard.add(file.text(node)),
            Guard::Null => namesakes.under_null_guard.add(file.text(node)),
            Guard::None => {}
        }
        if place.in_try {
            namesakes.in_try.add(file.text(node));
        }
        for (argument, shape) in open_shapes(file, node) {
            let kind = file.kind(argument);
            if file.resolved.is_variable(argument) || kind.is_call() || kind.is_creation() {
                self.near_copies.entry(shape).or_default()[usize::from(!file.resolved.is_variable(argument))]
                    .add(file.text(argument));
            }
        }
    }

    fn add_variable(&mut self, file: &FileFacts<'_, 'a>, node: NodeId) {
        let (name, ty, place) = (file.name(node), file.ty(node), file.place(node));
        let member = file.kind(place.member);
        if file.is_field(node) && matches!(member, Kind::Method(_)) && file.name(place.member) != KNOWN.constructor {
            self.field_users.entry(name).or_default().add(place.member);
        }
        if file.assignment_to(node).is_some() && matches!(member, Kind::Method(_) | Kind::Initialiser { .. }) {
            self.assigners.entry(name).or_default().add(place.member);
        }
        if file.is_qualified_field(node) && has_no_lower_case(name) {
            self.constants.entry(file.ty(node + 1).name).or_default().add(name.id());
        }
        if place.statement != NOWHERE && file.is_read(node) && (place.in_test || place.guard != Guard::None) {
            let witness = |holds: bool| if holds { SetSample::One(place.statement.into()) } else { SetSample::None };
            let readers = Readers {
                under_normal_guard: witness(place.guard == Guard::Normal),
                under_null_guard: witness(place.guard == Guard::Null),
                in_test: witness(place.in_test),
            };
            self.readers_by_type.entry(ty).or_default().merge(readers);
            let of_name = self.reads.entry(name).or_default();
            match of_name.iter_mut().find(|known| known.0 == ty) {
                Some(known) => known.1.merge(readers),
                None => of_name.push((ty, readers)),
            }
        }
    }

    pub fn for_type(&self, file: &FileFacts<'_, 'a>, ty: Erased) -> TypeFacts {
        *self.by_type.borrow_mut().entry(ty).or_insert_with(|| {
            let fits = |other: &Erased| file.compatible(ty, *other);
            let mut facts = TypeFacts { is_given: self.results.keys().any(fits), ..TypeFacts::default() };
            for (result, &methods) in
                self.parameters.iter().filter(|(parameter, _)| fits(parameter)).flat_map(|entry| entry.1)
            {
                facts.is_taken = true;
                facts.has_predicate |= is_boolean(*result);
                facts.wrappers.merge(if fits(result) { methods } else { SetSample::None });
            }
            self.readers_by_type
                .iter()
                .filter(|(read, _)| fits(read))
                .for_each(|(_, &readers)| facts.readers.merge(readers));
            facts
        })
    }

    /// Whether the name of a signature or a creation echoes the variable's.
    pub fn echoes(&self, variable: Name) -> bool {
        let mut names = self.calls.keys().chain(self.creations.keys());
        *self.echoed.borrow_mut().entry(variable).or_insert_with(|| names.any(|&name| echoes(name, variable)))
    }

    /// The methods with a compatible result, and this name or one alike.
    pub fn similar_methods(&self, file: &FileFacts<'_, 'a>, name: Name, result: Erased) -> SetSample {
        *self.similar.borrow_mut().entry((name, result)).or_insert_with(|| {
            let mut similar = SetSample::None;
            let fitting =
                self.results.iter().filter(|(other, _)| file.compatible(result, **other)).flat_map(|entry| entry.1);
            fitting
                .filter(|(other, _)| **other == name || are_alike(name, **other))
                .for_each(|(_, &methods)| similar.merge(methods));
            similar
        })
    }

    /// Whether `argument` is a whole argument, in whose place a near copy has another variable; and another call.
    pub fn swaps(&self, file: &FileFacts<'_, 'a>, argument: NodeId) -> [bool; 2] {
        let call = file.syntax[argument].parent;
        let shape =
            (file.place(argument).argument_of == call).then(|| open_shapes(file, call).find(|open| open.0 == argument));
        let others = shape.flatten().and_then(|(_, shape)| self.near_copies.get(&shape));
        others.copied().unwrap_or_default().map(|texts| texts.any_but(file.text(argument)))
    }
}

impl Readers {
    pub fn merge(&mut self, other: Self) {
        self.under_normal_guard.merge(other.under_normal_guard);
        self.under_null_guard.merge(other.under_null_guard);
        self.in_test.merge(other.in_test);
    }
}

/// Each argument of a call, with a hash of the call's name and all its other arguments.
fn open_shapes(file: &FileFacts<'_, '_>, call: NodeId) -> impl Iterator<Item = (NodeId, u64)> {
    let parts = file
        .syntax
        .arguments(call)
        .zip(0..)
        .map(|(argument, position)| (argument, position, mix(position, file.text(argument))));
    let whole = parts
        .clone()
        .fold(mix(file.callee(call).id(), file.kind(call).is_call().into()), |sum, part| sum.wrapping_add(part.2));
    parts.map(move |(argument, position, text)| (argument, mix(whole.wrapping_sub(text), position)))
}
