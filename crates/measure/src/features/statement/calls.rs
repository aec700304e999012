//! Features of each call (`M_`) and each creation (`N_`).

use eapr_java::NodeId;

use super::class_facts::Namesakes;
use super::definition::Definition;
use super::statement_facts::{Element, StatementFacts};
use super::vocabulary::{contains_any, is_library_like, is_value_like};

#[rustfmt::skip]
pub fn call_definitions() -> Vec<Definition> {
    let define = |id, name, clause, holds| Element::Call.define(id, name, clause, holds);
    vec![
        define("M_OVERLOADED", "overloaded", "another method has the same name",
            |s, m| s.signatures().any(|some| some.named(s.name(m)).any_but(s.method_id(m)))),
        define("M_SIMILAR_METHOD", "similar method", "another method has a compatible result, and the same name or one alike",
            |s, m| s.signatures().any(|some| some.similar(s.lookup, s.name(m), s.ty(m)).any_but(s.method_id(m)))),
        define("M_METHOD_WRAPS", "a method could wrap the call", "another method takes and gives a type compatible with the result",
            |s, m| s.for_type(s.ty(m)).wrappers.any_but(s.method_id(m))),
        define("M_UNWRAPS", "an argument could replace it", "an argument is compatible with the result",
            |s, m| s.syntax.arguments(m).any(|argument| s.compatible(s.ty(argument), s.ty(m)))),
        define("M_VARIABLE_FITS", "a variable could replace it", "a variable in scope is compatible with the result",
            |s, m| s.scope.has_compatible(s.ty(m), None)),
        define("M_SWAPPED_FOR_VARIABLE", "elsewhere a variable", "it is an argument, and a near copy of the outer call has a variable there",
            |s, m| s.class.swaps(s, m)[0]),
        define("M_SWAPPED_FOR_CALL", "elsewhere another call", "it is an argument, and a near copy of the outer call has another call there",
            |s, m| s.class.swaps(s, m)[1]),
        define("M_VALUE_LIKE", "gives a plain value", "the result is value-like",
            |s, m| is_value_like(s.ty(m))),
        define("M_OBJECT_LIKE", "gives an object", "the result is not value-like, or is unknown",
            |s, m| !is_value_like(s.ty(m))),
        define("M_NESTED", "call used as an argument", "a call of that name lies in an argument somewhere in the class",
            |s, m| namesakes(s, m).is_nested),
        define("M_GETTER", "getter", "the name starts with `get`",
            |s, m| s.name(m).get(..3).is_some_and(|start| start.eq_ignore_ascii_case("get"))),
        define("M_ECHOES_VARIABLE", "named after a variable", "the name ends with that of a variable in scope, is `length`, or has `version` or `clone`",
            |s, m| s.name(m).eq_ignore_ascii_case("length") || contains_any(&s.name(m), "version clone")
                || s.scope.is_echoed_by(s.name(m))),
        define("M_PLAIN_ARGUMENT", "call takes a plain value", "an argument is library-like",
            has_plain_argument),
    ]
}

#[rustfmt::skip]
pub fn creation_definitions() -> Vec<Definition> {
    let define = |id, name, clause, holds| Element::Creation.define(id, name, clause, holds);
    vec![
        define("N_OVERLOADED", "overloaded constructor", "the class declares or calls another constructor of that name",
            |s, n| namesakes(s, n).constructors.any_but(s.method_id(n))),
        define("N_SIMILAR", "similar class", "the class declares or calls a constructor with a name alike",
            |s, n| s.class.creates_one_alike(s.callee(n))),
        define("N_NESTED", "creation used as an argument", "a creation of that name lies in an argument somewhere in the class",
            |s, n| namesakes(s, n).is_nested),
        define("N_LIBRARY_LIKE", "makes a plain value", "the created type is library-like",
            |s, n| is_library_like(s.created(n))),
        define("N_OWN_CLASS", "makes this class", "the created type is the class itself",
            |s, n| s.created(n).is(s.info.name)),
        define("N_PLAIN_ARGUMENT", "creation takes a plain value", "an argument is library-like",
            has_plain_argument),
    ]
}

pub fn namesakes(site: &StatementFacts<'_, '_>, call: NodeId) -> Namesakes {
    let all = if site.kind(call).is_call() { &site.class.calls } else { &site.class.creations };
    all.get(&site.callee(call)).copied().unwrap_or_default()
}

fn has_plain_argument(site: &StatementFacts<'_, '_>, call: NodeId) -> bool {
    site.syntax.arguments(call).any(|argument| is_library_like(site.ty(argument)))
}
