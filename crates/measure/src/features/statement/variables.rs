//! Features of each variable that the statement reads or writes (`V_`).

use eapr_java::{ClassSort, KNOWN, Kind, NodeId};

use super::definition::Definition;
use super::file_facts::NOWHERE;
use super::signatures::TypeFacts;
use super::statement_facts::{Element, StatementFacts};
use super::vocabulary::{LiteralKind, ends_with_any, has_no_lower_case, is_value_like};

#[rustfmt::skip]
pub fn definitions() -> Vec<Definition> {
    let define = |id, name, clause, holds| Element::Variable.define(id, name, clause, holds);
    vec![
        define("HVSN", "similar name in scope", "a variable in scope has a name alike",
            |s, v| s.scope.has_name_alike(s.name(v), None)),
        define("V_SIMILAR_NAME_AND_TYPE", "similar name and type", "a variable in scope has a name alike and a compatible type",
            |s, v| s.scope.has_name_alike(s.name(v), Some(s.ty(v)))),
        define("VTSV", "same type in scope", "another variable in scope has a compatible type",
            |s, v| s.scope.has_compatible(s.ty(v), Some(s.name(v)))),
        define("VCTC", "same type in the enclosing condition", "the nearest `if` or loop around the statement tests another of a compatible type",
            is_like_one_in_condition),
        define("V_RECENT_SAME_TYPE", "same type just declared", "one of the last four plain statements declares another of a compatible type",
            is_like_one_just_declared),
        define("V_METHOD_TAKES", "a method takes it", "a signature has a compatible parameter",
            |s, v| signatures(s, v).is_taken),
        define("V_METHOD_GIVES", "a method could replace it", "a signature has a compatible result",
            |s, v| signatures(s, v).is_given),
        define("V_METHOD_WRAPS", "a method could wrap it", "one signature has a compatible parameter and result",
            |s, v| signatures(s, v).wrappers.any()),
        define("V_METHOD_ECHOES", "a method is named after it", "the name of a signature or creation ends with the variable's",
            |s, v| s.signatures().any(|some| some.echoes(s.name(v))) || s.class.creation_echoes(s.name(v))),
        define("V_CONSTANT", "is a constant", "the variable is a field with no lower-case letter",
            |s, v| s.is_field(v) && has_no_lower_case(s.name(v))),
        define("V_ARGUMENT_ONCE", "passed once", "exactly one argument of the nearest call reads it",
            |s, v| arguments_reading(s, v) == 1),
        define("V_ARGUMENT_TWICE", "passed twice", "two or more arguments of the nearest call read it",
            |s, v| arguments_reading(s, v) > 1),
        define("V_TRANSFORMED", "feeds another value", "the right side of an earlier assignment or initialiser reads it",
            |s, v| s.histories.has_fed_a_value(s, v)),
        define("V_VALUE_LIKE", "is a plain value", "the type is value-like",
            |s, v| is_value_like(s.ty(v))),
        define("V_OBJECT_LIKE", "is an object", "the type is not value-like",
            |s, v| !is_value_like(s.ty(v))),
        define("V_LITERAL_FITS", "a literal could replace it", "the class has a literal of a matching kind",
            |s, v| LiteralKind::matching(s.ty(v)).is_some_and(|kind| s.class.literals[kind as usize].any())),
        define("V_SWAPPED_FOR_VARIABLE", "elsewhere another variable", "it is an argument, and a near copy of the call has another variable there",
            |s, v| s.class.swaps(s, v)[0]),
        define("V_SWAPPED_FOR_CALL", "elsewhere a call", "it is an argument, and a near copy of the call has a call or creation there",
            |s, v| s.class.swaps(s, v)[1]),
        define("V_OWN_CLASS", "of this class", "the type is the class itself",
            |s, v| s.ty(v).is(s.info.name)),
        define("V_ENUM", "is an enum", "the type is an enum",
            |s, v| s.ty(v).dimensions == 0 && s.lookup.class(s.ty(v).name).is_some_and(|class| class.sort == ClassSort::Enum)),
        define("V_SPECIAL_NAME", "telling name", "the name ends in `length`, `size`, `count`, `value` or `key`, or the type's in `exception`",
            |s, v| ends_with_any(&s.name(v), &["length", "size", "count", "value", "key"])
                || s.ty(v).dimensions == 0 && ends_with_any(&s.ty(v).name, &["exception"])),
    ]
}

/// Nearly every class has a method that takes or gives `Object`, so that type tells nothing.
fn signatures(site: &StatementFacts<'_, '_>, variable: NodeId) -> TypeFacts {
    if site.ty(variable).is(KNOWN.object) { TypeFacts::default() } else { site.for_type(site.ty(variable)) }
}

fn is_other_of_like_type(site: &StatementFacts<'_, '_>, variable: NodeId, other: NodeId) -> bool {
    site.name(other) != site.name(variable) && site.compatible(site.ty(variable), site.ty(other))
}

fn is_like_one_in_condition(site: &StatementFacts<'_, '_>, variable: NodeId) -> bool {
    let mut around = site.syntax.ancestors(site.statement).take_while(|&node| node > site.member);
    let steering = around.find(|&node| matches!(site.kind(node), Kind::If | Kind::While | Kind::For | Kind::ForEach));
    let mut tested = steering.and_then(|node| site.focus(node)).into_iter().flat_map(|focus| site.within(focus));
    tested.any(|other| site.resolved.is_variable(other) && is_other_of_like_type(site, variable, other))
}

fn is_like_one_just_declared(site: &StatementFacts<'_, '_>, variable: NodeId) -> bool {
    let declarations =
        site.plain_statements_before(site.statement).take(4).filter(|&node| site.kind(node) == Kind::Declare);
    declarations.flat_map(|node| site.syntax.children(node)).any(|other| is_other_of_like_type(site, variable, other))
}

fn arguments_reading(site: &StatementFacts<'_, '_>, variable: NodeId) -> usize {
    let call = site.place(variable).call;
    if call == NOWHERE {
        return 0;
    }
    let reads = |&mention: &NodeId| site.place(mention).statement == site.statement && site.reads_variable(mention);
    site.syntax
        .arguments(call)
        .filter(|&argument| site.mentions(site.name(variable), argument).iter().any(reads))
        .count()
}
