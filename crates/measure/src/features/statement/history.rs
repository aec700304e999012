//! Ten facts about a variable's history, and three about a call's twins. Each is found once, marked on the nodes of the
//! focus, and reported for the statement, its variables, its calls and its operands.

use eapr_java::{Kind, Meaning, NodeId, Operator, VariableRole};

use super::calls::namesakes;
use super::class_facts::Readers;
use super::definition::{Computation, Definition};
use super::file_facts::{Guard, Marks};
use super::statement_facts::{Element, StatementFacts};

const TWINS_FROM: usize = 10;
const OF_VARIABLES: Marks = (1 << TWINS_FROM) - 1;
pub const HAS_NEGATION: Marks = 1 << 13;
pub const HAS_LOGICAL_OPERATOR: Marks = 1 << 14;

/// Each fact's id, name and meaning, in the order of its bit.
#[rustfmt::skip]
const FACTS: [(&str, &str, &str); 13] = [
    ("LOCAL_UNUSED", "local not used yet", "is a local object that no earlier statement reads"),
    ("LOCAL_UNASSIGNED", "local not assigned yet", "is a local that has been given no value but `null`"),
    ("FIELD_UNUSED", "field not used elsewhere", "is an object field that no other method or earlier statement uses"),
    ("FIELD_UNASSIGNED", "field never assigned", "is an object field that nothing else in the class assigns"),
    ("OBJECT_NORMAL_GUARD", "like object guarded elsewhere", "is an object, and another statement reads one of a compatible type under a normal guard"),
    ("OBJECT_NULL_GUARD", "like object null-checked elsewhere", "is an object, and another statement reads one of a compatible type under a null guard"),
    ("PRIMITIVE_NORMAL_GUARD", "same primitive guarded elsewhere", "is a primitive that another statement reads under a normal guard"),
    ("PRIMITIVE_NULL_GUARD", "same primitive null-guarded elsewhere", "is a primitive that another statement reads under a null guard"),
    ("OBJECT_JUST_ASSIGNED", "object just assigned", "is an object whose last mention was its declaration or an assignment"),
    ("PRIMITIVE_JUST_ASSIGNED", "primitive just assigned", "is a primitive whose last mention was its declaration or an assignment"),
    ("TWIN_NORMAL_GUARD", "guarded elsewhere", "is unguarded, and a twin is under a normal guard"),
    ("TWIN_NULL_GUARD", "null-checked elsewhere", "is unguarded, and a twin is under a null guard"),
    ("TWIN_IN_TRY", "caught elsewhere", "is not in a `try`, and a twin is"),
];

/// The paper's names for three of these.
const ACRONYMS: [(&str, &str); 3] =
    [("S_PRIMITIVE_NORMAL_GUARD", "SPTWNG"), ("S_OBJECT_JUST_ASSIGNED", "OUIA"), ("S_PRIMITIVE_JUST_ASSIGNED", "PUIA")];

pub fn definitions(subject: Element) -> Vec<Definition> {
    let (prefix, label, facts, variable, call) = match subject {
        Element::Variable => ("V", "variable: ", 0..TWINS_FROM, "the variable is unguarded and", ""),
        Element::Call => ("M", "call: ", 0..FACTS.len(), "an unguarded variable in the receiver", "the call"),
        Element::Creation => ("N", "creation: ", TWINS_FROM..FACTS.len(), "", "the creation"),
        Element::Operand => {
            ("E", "operand: ", 0..FACTS.len() - 1, "an unguarded variable in it", "a call or creation in it")
        }
        _ => ("S", "", 0..FACTS.len(), "an unguarded variable", "a call or creation"),
    };
    let define = |bit: usize| {
        let (fact, name, predicate) = FACTS[bit];
        let id = format!("{prefix}_{fact}");
        let id = ACRONYMS.iter().find(|acronym| acronym.0 == id).map_or(id.as_str(), |acronym| acronym.1);
        let clause = format!("{} {predicate}", if bit < TWINS_FROM { variable } else { call });
        Definition {
            feature: subject.feature(id, &format!("{label}{name}"), &clause),
            test: Computation::Marked(subject, 1 << bit),
        }
    };
    facts.map(define).collect()
}

/// Marks each node of the focus with its own facts and its descendants'.
pub fn mark(site: &StatementFacts<'_, '_>) {
    let (focus, variables) = (&site.focus_nodes, site.subjects(Element::Variable));
    let histories: Vec<Marks> = variables.iter().map(|&variable| of_variable(site, variable)).collect();
    for &node in focus {
        site.marks[node as usize].set(match site.kind(node) {
            Kind::Unary(Operator::Not) => HAS_NEGATION,
            Kind::Binary(operator) if operator.is_logical() => HAS_LOGICAL_OPERATOR,
            kind if kind.is_call() || kind.is_creation() => of_call(site, node),
            _ if site.resolved.is_variable(node) => {
                let found = variables.binary_search_by_key(&site.name(node).id(), |&first| site.name(first).id());
                found.map_or(0, |index| histories[index])
            }
            _ => 0,
        });
    }
    for &node in focus.iter().skip(1).rev() {
        let parent = &site.marks[site.syntax[node].parent as usize];
        parent.set(parent.get() | site.marks[node as usize].get());
    }
}

pub fn marks_of(site: &StatementFacts<'_, '_>, subject: Element, node: NodeId) -> Marks {
    let within = |node: NodeId| site.marks[node as usize].get();
    match subject {
        Element::Statement => site.focus(node).map_or(0, within),
        // In `a.b`, the marks of `b` include those of `a`.
        Element::Variable if site.kind(node) == Kind::Select => of_variable(site, node),
        Element::Call | Element::Creation => {
            site.syntax.receiver(node).map_or(0, within) & OF_VARIABLES
                | within(node) & !OF_VARIABLES & own_twins(site, node)
        }
        _ => within(node),
    }
}

/// A call's own marks, which need finding again only if it has calls inside it.
fn own_twins(site: &StatementFacts<'_, '_>, call: NodeId) -> Marks {
    let has_marked_part = site.syntax.children(call).any(|part| site.marks[part as usize].get() & !OF_VARIABLES != 0);
    if has_marked_part { of_call(site, call) } else { Marks::MAX }
}

fn bits<const N: usize>(facts: [bool; N]) -> Marks {
    facts.iter().rev().fold(0, |marks, &holds| marks << 1 | Marks::from(holds))
}

fn of_call(site: &StatementFacts<'_, '_>, call: NodeId) -> Marks {
    let twins = namesakes(site, call);
    let (place, text) = (site.place(call), site.text(call));
    let is_unguarded = place.guard == Guard::None;
    bits([
        is_unguarded && twins.under_normal_guard.any_but(text),
        is_unguarded && twins.under_null_guard.any_but(text),
        !place.in_try && twins.in_try.any_but(text),
    ]) << TWINS_FROM
}

fn of_variable(site: &StatementFacts<'_, '_>, variable: NodeId) -> Marks {
    if site.place(variable).guard != Guard::None {
        return 0;
    }
    let (name, ty, class) = (site.name(variable), site.ty(variable), site.class);
    let (is_object, is_primitive) = (ty.is_reference(), ty.primitive().is_some());
    let local = match site.resolved.meaning(variable) {
        Meaning::Local(local) => Some(site.resolved.local(local).declaration),
        _ => None,
    };
    let local =
        local.filter(|&declaration| matches!(site.kind(declaration), Kind::Variable { role: VariableRole::Local, .. }));
    let has_no_value = local.is_some_and(|local| site.syntax.children(local).all(|value| site.kind(value).is_null()));
    let is_object_field = is_object && site.is_field(variable) && site.is_in_method();
    let past = site.histories.before(site, variable);

    let like_objects = if is_object { class.readers_of_like(site, ty) } else { Readers::default() };
    let same_primitive =
        ty.primitive().and_then(|ty| class.primitive_readers.get(&(name, ty)).copied()).unwrap_or_default();
    let is_used_elsewhere = || class.field_users.get(&name).is_some_and(|users| users.any_but(site.member));
    let is_set_elsewhere =
        || class.initialised.contains(&name) || class.assigners.get(&name).is_some_and(|all| all.any_but(site.member));
    bits([
        local.is_some() && is_object && !past.is_read,
        has_no_value && !past.has_assignment,
        is_object_field && !past.is_read && !is_used_elsewhere(),
        is_object_field && !past.is_assigned && !is_set_elsewhere(),
        like_objects.under_normal_guard.any_but(site.statement),
        like_objects.under_null_guard.any_but(site.statement),
        same_primitive.under_normal_guard.any_but(site.statement),
        same_primitive.under_null_guard.any_but(site.statement),
        is_object && past.ends_with_setting,
        is_primitive && past.ends_with_setting,
    ])
}
