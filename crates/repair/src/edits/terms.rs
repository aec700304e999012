//! The expressions whose values a synthesised condition may test.

use std::collections::BTreeSet;

use eapr_java::{Erased, Kind, NodeId, Primitive};

use super::place::EditPoint;
use super::unit::is_numeric;
use crate::synthesis::{Term, TermSort};

const MOST_TERMS: usize = 64;
const CONSTANTS: [(&str, u32); 5] = [("0", 0), ("1", 1), ("-1", 2), ("Integer.MIN_VALUE", 2), ("Integer.MAX_VALUE", 2)];
/// How the names of methods that change nothing begin.
const QUERIES: [&str; 11] =
    ["get", "is", "has", "size", "length", "charAt", "equals", "contains", "startsWith", "endsWith", "abs"];

/// The nearest first.
pub fn of(place: &EditPoint) -> Vec<Term> {
    let (unit, syntax) = (place.unit, place.unit.syntax);
    let used = place.expressions();
    let cost = |text: &str| if used.iter().any(|&node| unit.source(node) == text) { 1 } else { 2 };
    let mut terms =
        Vec::from_iter(CONSTANTS.map(|(text, cost)| Term { text: text.into(), sort: TermSort::Constant, cost }));
    for variable in &place.scope {
        let (name, ty) = (variable.name.as_str(), variable.ty);
        let cost = cost(name) + if place.nearness(variable) < 1.0 { 2 } else { 0 };
        terms.extend(of_value(name, ty, cost));
        let measures = unit.measures_of(ty).into_iter().map(|measure| format!("{name}.{measure}()"));
        let measures = measures.chain((ty.dimensions > 0).then(|| format!("{name}.length")));
        terms.extend(measures.map(|text| Term { text, sort: TermSort::Number, cost }));
        terms.extend(unit.queries_of(ty).iter().map(|query| query_term(format!("{name}.{query}()"), cost + 1)));
    }
    for node in syntax.subtree(place.host).filter(|&node| unit.is_value(node)) {
        let text = unit.source(node);
        match syntax[node].kind {
            Kind::Literal(_) if is_numeric(unit.ty(node)) => {
                terms.push(Term { text: text.into(), sort: TermSort::Constant, cost: 1 });
            }
            Kind::Select | Kind::Index | Kind::Call { .. } if is_observable(place, node) => {
                terms.extend(of_value(text, unit.ty(node), cost(text)));
            }
            _ => {}
        }
    }
    terms.sort_by_key(|term| term.cost);
    let mut met = BTreeSet::new();
    terms.retain(|term| !term.text.contains(['\n', '\r']) && met.insert(term.text.clone()));
    terms.truncate(MOST_TERMS);
    terms
}

/// The condition of an `if`, if asking it once more changes nothing.
pub fn own_condition<'a>(place: &EditPoint<'_, 'a>) -> Option<&'a str> {
    let is_plain = place.unit.syntax[place.statement].kind == Kind::If && is_observable(place, place.statement + 1);
    is_plain.then(|| place.unit.source(place.statement + 1))
}

fn of_value(text: &str, ty: Erased, cost: u32) -> Vec<Term> {
    let mut terms = Vec::new();
    if ty.is_reference() {
        let sort = TermSort::Truth { opposite: format!("{text} != null") };
        terms.push(Term { text: format!("{text} == null"), sort, cost });
    }
    match ty.unboxed() {
        Some(Primitive::Boolean) => terms.push(query_term(text.into(), cost)),
        Some(_) => terms.push(Term { text: text.into(), sort: TermSort::Number, cost }),
        None => {}
    }
    if ty.unboxed() == Some(Primitive::Double) {
        terms.extend(["isNaN", "isInfinite"].map(|query| query_term(format!("Double.{query}({text})"), cost)));
    }
    terms
}

fn query_term(text: String, cost: u32) -> Term {
    Term { sort: TermSort::Truth { opposite: format!("!{text}") }, text, cost }
}

fn is_observable(place: &EditPoint, node: NodeId) -> bool {
    let syntax = place.unit.syntax;
    let is_harmless = |part: NodeId| match syntax[part].kind {
        Kind::Call { .. } => QUERIES.iter().any(|start| syntax[part].name.starts_with(start)),
        Kind::Unary(operator) => !operator.is_step(),
        Kind::Assign { .. } | Kind::New { .. } | Kind::Lambda => false,
        _ => true,
    };
    syntax.subtree(node).all(is_harmless) && place.unit.can_move(node, &place.scope)
}
