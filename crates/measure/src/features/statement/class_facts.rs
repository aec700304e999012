//! What the class around a statement contains, indexed once so that no feature has to search it.

use std::cell::RefCell;
use std::ops::Range;

use eapr_java::{ClassInfo, Erased, KNOWN, Kind, MethodInfo, Modifiers, Name, NodeId, Primitive, mix};
use rustc_hash::{FxHashMap, FxHashSet};

use super::file_facts::{FileFacts, Guard, NOWHERE};
use super::index::Index;
use super::keys;
use super::scope::VisibleVariable;
use super::signatures::Signatures;
use super::vocabulary::{LiteralKind, SetSample, are_alike, echoes, has_no_lower_case};

#[derive(Default)]
pub struct ClassFacts {
    /// Those that it declares, or inherits from the program's classes.
    pub fields: Index<VisibleVariable>,
    /// For each name, the methods that use a field of it.
    pub field_users: FxHashMap<Name, SetSample>,
    /// For each name, the routines that assign it.
    pub assigners: FxHashMap<Name, SetSample>,
    /// The fields that it declares with an initialiser other than `null`.
    pub initialised: FxHashSet<Name>,
    /// The statements that read each variable of a primitive type or its box.
    pub primitive_readers: FxHashMap<(Name, Primitive), Readers>,
    /// The statements that read each name in a test.
    pub testers: FxHashMap<Name, SetSample>,
    /// The values of each kind of literal.
    pub literals: [SetSample; LiteralKind::COUNT],
    /// For each type, the names of the constants that it qualifies.
    pub constants: FxHashMap<Name, SetSample>,
    /// The methods that its code calls, with the types at each call.
    pub called: Signatures,
    pub calls: FxHashMap<Name, Namesakes>,
    pub creations: FxHashMap<Name, Namesakes>,
    created: Index<Name>,
    /// For a call with one argument left open, the texts of the variables and of the calls that stand there.
    near_copies: FxHashMap<u64, [SetSample; 2]>,
    readers_by_type: FxHashMap<Erased, Readers>,
    read_types: Index<Erased>,
    readers_of_like: RefCell<FxHashMap<Erased, Readers>>,
}

/// The statements that read a variable under each guard, and in a test.
#[derive(Clone, Copy, Default)]
pub struct Readers {
    pub under_normal_guard: SetSample,
    pub under_null_guard: SetSample,
    pub in_test: SetSample,
}

/// The texts of the calls or creations of one name.
#[derive(Clone, Copy, Default)]
pub struct Namesakes {
    /// Those that the class declares or calls; none for a method's name.
    pub constructors: SetSample,
    pub under_normal_guard: SetSample,
    pub under_null_guard: SetSample,
    pub in_try: SetSample,
    pub is_nested: bool,
}

impl ClassFacts {
    pub fn new(file: &FileFacts<'_, '_>, node: NodeId, info: &ClassInfo) -> Self {
        let mut class = Self::default();
        class.add_fields(file, node, info);
        class.add_code(file, file.syntax.subtree(node));
        class.created = Index::of(class.creations.keys().copied(), |&name| keys::of_name(name));
        class.read_types = Index::of(class.readers_by_type.keys().copied(), |&ty| keys::of_type(file.lookup, ty));
        class
    }

    fn add_fields(&mut self, file: &FileFacts<'_, '_>, node: NodeId, info: &ClassInfo) {
        let ancestors = file.lookup.ancestors(info.name);
        let mut seen = FxHashSet::from_iter([Name::new("serialVersionUID")]);
        for (height, ancestor) in ancestors.iter().enumerate() {
            let Some(owner) = ancestor.info.filter(|owner| file.lookup.is_project_class(owner.name)) else { continue };
            let bindings = if height == 0 { Default::default() } else { owner.bind(&ancestor.ty) };
            for field in owner.fields.iter().filter(|field| height == 0 || !field.modifiers.has(Modifiers::PRIVATE)) {
                if seen.insert(field.name) {
                    let (ty, is_final) = (field.ty.substitute(&bindings).erased, field.modifiers.has(Modifiers::FINAL));
                    self.fields.push(VisibleVariable { name: field.name, ty, is_final }, |field| field.keys(file));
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

    fn add_code(&mut self, file: &FileFacts<'_, '_>, nodes: Range<NodeId>) {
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
                            .constructors
                            .add(std::ptr::from_ref(constructor) as u64);
                    }
                }
                kind if kind.is_call() || kind.is_creation() => self.add_call(file, node, nodes.start),
                _ if file.resolved.is_variable(node) => self.add_variable(file, node),
                _ => {}
            }
        }
    }

    fn add_call(&mut self, file: &FileFacts<'_, '_>, node: NodeId, class: NodeId) {
        let (name, method, place) = (file.callee(node), file.method_id(node), file.place(node));
        let is_call = file.kind(node).is_call();
        let namesakes = if is_call { &mut self.calls } else { &mut self.creations }.entry(name).or_default();
        if is_call {
            let arguments = file.syntax.arguments(node).map(|argument| file.ty(argument));
            self.called.add(name, method, arguments, file.ty(node));
        } else {
            namesakes.constructors.add(method);
        }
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

    fn add_variable(&mut self, file: &FileFacts<'_, '_>, node: NodeId) {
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
            self.testers.entry(name).or_default().merge(readers.in_test);
            if let Some(primitive) = ty.unboxed() {
                self.primitive_readers.entry((name, primitive)).or_default().merge(readers);
            }
        }
    }

    /// The statements that read a variable of a compatible type.
    pub fn readers_of_like(&self, file: &FileFacts<'_, '_>, ty: Erased) -> Readers {
        *self.readers_of_like.borrow_mut().entry(ty).or_insert_with(|| {
            let (mut readers, read) =
                (Readers::default(), self.read_types.candidates(|| keys::compatible_with(file.lookup, ty)));
            read.filter(|&&read| file.compatible(ty, read)).for_each(|read| readers.merge(self.readers_by_type[read]));
            readers
        })
    }

    pub fn creation_echoes(&self, variable: Name) -> bool {
        self.created.any(("echo", variable), || keys::echoing(variable), |&name| echoes(name, variable))
    }

    pub fn creates_one_alike(&self, name: Name) -> bool {
        self.created.any(("alike", name), || keys::alike(name), |&other| are_alike(name, other))
    }

    /// Whether `argument` is a whole argument, in whose place a near copy has another variable; and another call.
    pub fn swaps(&self, file: &FileFacts<'_, '_>, argument: NodeId) -> [bool; 2] {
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
