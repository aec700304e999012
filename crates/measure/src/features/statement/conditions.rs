//! Features of each logical expression (`L_`). Its atoms are what remains when `&&`, `||` and `!` are peeled off.

use eapr_java::{Kind, NodeId, Operator, Primitive};
use rustc_hash::FxHashSet;

use super::definition::Definition;
use super::file_facts::NOWHERE;
use super::history::{HAS_NEGATION, marks_of};
use super::scope::VisibleVariable;
use super::statement_facts::{Element, StatementFacts};

#[rustfmt::skip]
pub fn definitions() -> Vec<Definition> {
    let define = |id, name, clause, holds| Element::Condition.define(id, name, clause, holds);
    vec![
        define("L_RELATED_TEST", "same type tested elsewhere", "another statement tests a variable compatible with one of its own",
            |s, l| variables(s, l).any(|v| s.class.readers_of_like(s, s.ty(v)).in_test.any_but(s.statement))),
        define("L_PREDICATE_FITS", "a predicate could be added", "a signature with a boolean result could take one of its variables",
            |s, l| variables(s, l).any(|v| s.for_type(s.ty(v)).has_predicate)),
        define("CVNI", "compatible variable left out", "it operates on a primitive, and leaves out a compatible variable in scope",
            leaves_out_compatible_variable),
        define("L_BOOLEAN_LEFT_OUT", "boolean left out", "it leaves out a boolean variable in scope",
            |s, l| leaves_out(s, l, Primitive::Boolean)),
        define("L_TESTED_LEFT_OUT", "tested variable left out", "it leaves out a variable in scope that another statement tests",
            |s, l| s.scope.maybe_tested().any(|other| is_tested_elsewhere(s, other) && is_left_out(s, l, other))),
        define("L_CHAIN", "long reference", "it has a chain such as `a.b.c` or `a.b().c()`",
            |s, l| s.within(l).any(|node| is_chain(s, node))),
        define("L_NEGATION", "compound with a negation", "it has several atoms and a `!`",
            |s, l| is_compound(s, l) && marks_of(s, Element::Condition, l) & HAS_NEGATION != 0),
        define("L_SIMPLE_OPERAND", "compound with a simple operand", "it has several atoms, and joins or compares a variable or a call with no receiver",
            |s, l| is_compound(s, l) && s.within(l).any(|node| has_simple_operand(s, node))),
        define("L_NO_NULL_TESTS", "no null tests", "it has several atoms, and none is a null test",
            |s, l| is_compound(s, l) && !atoms(s, l).any(|atom| is_null_test(s, atom))),
        define("L_ALL_NULL_TESTS", "only null tests", "it has several atoms, and all are null tests",
            |s, l| is_compound(s, l) && atoms(s, l).all(|atom| is_null_test(s, atom))),
        define("L_MIXED_TESTS", "mixed tests", "some atoms are null tests and some are not",
            |s, l| atoms(s, l).any(|atom| is_null_test(s, atom)) && !atoms(s, l).all(|atom| is_null_test(s, atom))),
        define("L_BOTH_NULL_TESTS", "null and not null", "one atom is `== null` and another `!= null`",
            |s, l| [Operator::Equal, Operator::NotEqual].iter()
                .all(|&operator| atoms(s, l).any(|atom| s.kind(atom) == Kind::Binary(operator) && s.has_null_operand(atom)))),
        define("L_SAME_RECEIVER", "same receiver twice", "two atoms are calls on the same receiver",
            |s, l| repeats(s, call_receivers(s, l))),
        define("AECSL", "same left side twice", "two atoms compare the same left side, as in `x > 0 && x < n`",
            |s, l| repeats(s, compared(s, l, 0))),
        define("L_SAME_RIGHT", "same right side twice", "two atoms compare the same right side",
            |s, l| repeats(s, compared(s, l, 1))),
        define("L_SEVERAL_FLAGS", "several flags", "two or more atoms are variables",
            |s, l| flags(s, l).nth(1).is_some()),
        define("L_SHARED_TERM", "atoms share a term", "a variable atom or a call's receiver occurs again in a comparison or as a receiver",
            shares_a_term),
        define("L_ALL_ATOM_SORTS", "every sort of atom", "the atoms include a call, a comparison and a variable",
            |s, l| atoms(s, l).any(|atom| s.kind(atom).is_call()) && comparisons(s, l).next().is_some() && flags(s, l).next().is_some()),
    ]
}

fn atoms(site: &StatementFacts<'_, '_>, condition: NodeId) -> impl Iterator<Item = NodeId> {
    let is_atom =
        |node| !matches!(site.kind(node), Kind::Binary(Operator::And | Operator::Or) | Kind::Unary(Operator::Not));
    site.syntax.shallow(condition, is_atom).filter(move |&node| is_atom(node))
}

fn is_compound(site: &StatementFacts<'_, '_>, condition: NodeId) -> bool {
    atoms(site, condition).nth(1).is_some()
}

fn variables(site: &StatementFacts<'_, '_>, condition: NodeId) -> impl Iterator<Item = NodeId> {
    site.within(condition).filter(|&node| site.resolved.is_variable(node))
}

fn flags(site: &StatementFacts<'_, '_>, condition: NodeId) -> impl Iterator<Item = NodeId> {
    atoms(site, condition).filter(|&atom| site.resolved.is_variable(atom))
}

fn comparisons(site: &StatementFacts<'_, '_>, condition: NodeId) -> impl Iterator<Item = NodeId> {
    atoms(site, condition).filter(|&atom| site.is_binary(atom, Operator::is_comparison))
}

/// One side of each comparison, unless it is a literal.
fn compared(site: &StatementFacts<'_, '_>, condition: NodeId, side: usize) -> impl Iterator<Item = NodeId> {
    let sides = comparisons(site, condition).filter_map(move |atom| site.syntax.children(atom).nth(side));
    sides.filter(|&node| !matches!(site.kind(node), Kind::Literal(_)))
}

fn call_receivers(site: &StatementFacts<'_, '_>, condition: NodeId) -> impl Iterator<Item = NodeId> {
    atoms(site, condition).filter(|&atom| site.kind(atom).is_call()).filter_map(|call| site.syntax.receiver(call))
}

fn repeats(site: &StatementFacts<'_, '_>, mut nodes: impl Iterator<Item = NodeId>) -> bool {
    let mut seen = FxHashSet::default();
    nodes.any(|node| !seen.insert(site.text(node)))
}

fn is_null_test(site: &StatementFacts<'_, '_>, atom: NodeId) -> bool {
    matches!(site.kind(atom), Kind::Binary(Operator::Equal | Operator::NotEqual)) && site.has_null_operand(atom)
}

fn is_left_out(site: &StatementFacts<'_, '_>, condition: NodeId, variable: &VisibleVariable) -> bool {
    !site.mentions(variable.name, condition).iter().any(|&mention| site.place(mention).statement == site.statement)
}

fn is_tested_elsewhere(site: &StatementFacts<'_, '_>, variable: &VisibleVariable) -> bool {
    site.class.testers.get(&variable.name).is_some_and(|testers| testers.any_but(site.statement))
}

fn leaves_out_compatible_variable(site: &StatementFacts<'_, '_>, condition: NodeId) -> bool {
    let operated_on = variables(site, condition).filter(|&variable| site.place(variable).operator != NOWHERE);
    let types: FxHashSet<_> = operated_on.filter_map(|variable| site.ty(variable).primitive()).collect();
    types.into_iter().any(|primitive| leaves_out(site, condition, primitive))
}

fn leaves_out(site: &StatementFacts<'_, '_>, condition: NodeId, primitive: Primitive) -> bool {
    site.scope.compatible_with(primitive.erased()).any(|other| is_left_out(site, condition, other))
}

fn is_chain(site: &StatementFacts<'_, '_>, node: NodeId) -> bool {
    let is_access = |node: NodeId| matches!(site.kind(node), Kind::Select | Kind::Call { has_receiver: true });
    is_access(node) && is_access(node + 1)
}

fn has_simple_operand(site: &StatementFacts<'_, '_>, node: NodeId) -> bool {
    let joins = site.kind(node) == Kind::InstanceOf
        || site.is_binary(node, |operator| operator.is_logical() || operator.is_comparison());
    let is_simple = |operand: NodeId| {
        let operand = operand + NodeId::from(matches!(site.kind(operand), Kind::Unary(_)));
        site.resolved.is_variable(operand) || site.kind(operand) == Kind::Call { has_receiver: false }
    };
    joins && site.syntax.children(node).any(is_simple)
}

fn shares_a_term(site: &StatementFacts<'_, '_>, condition: NodeId) -> bool {
    if !is_compound(site, condition) {
        return false;
    }
    let compared: FxHashSet<u64> =
        comparisons(site, condition).flat_map(|atom| site.within(atom)).map(|node| site.text(node)).collect();
    let receivers: FxHashSet<u64> = call_receivers(site, condition).map(|node| site.text(node)).collect();
    let is_shared = |flag: NodeId| compared.contains(&site.text(flag)) || receivers.contains(&site.text(flag));
    !receivers.is_disjoint(&compared) || flags(site, condition).any(is_shared)
}
