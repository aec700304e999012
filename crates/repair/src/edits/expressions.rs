//! Edits inside one statement's expressions.

use std::ops::Range;

use eapr_java::lexer::tokens;
use eapr_java::{Kind, LiteralSort, NodeId, Operator, Primitive};

use super::place::{EditPoint, PRIMARY, UNARY, precedence};
use super::unit::{Variable, is_numeric};
use crate::candidate::{Edit, EditKind};

/// Operators that can stand for one another. The first are for numbers only.
const FAMILIES: [&[&str]; 9] = [
    &["<", "<=", ">", ">=", "==", "!="],
    &["+", "-", "*", "/", "%"],
    &["=", "+=", "-=", "*=", "/=", "%="],
    &["<<", ">>", ">>>"],
    &["<<=", ">>=", ">>>="],
    &["&", "|", "^"],
    &["&=", "|=", "^="],
    &["&&", "||"],
    &["==", "!="],
];
const FOR_NUMBERS: usize = 5;
/// The operators that people mistake for each other most.
const NEIGHBOURS: [[&str; 2]; 6] = [["<", "<="], [">", ">="], ["==", "!="], ["+", "-"], ["&&", "||"], ["=", "+="]];

/// Each expression replaced by another of its type from the same method, or by a variable.
pub fn borrowed(place: &EditPoint) -> Vec<Edit> {
    let (unit, syntax) = (place.unit, place.unit.syntax);
    let mut edits = Vec::new();
    for node in place.expressions().into_iter().filter(|&node| place.is_replaceable(node)) {
        let scope = place.scope_of(node);
        let fits = |ty| !unit.ty(node).is_unknown() && unit.may_stand_for(ty, unit.ty(node));
        if syntax[node].kind != Kind::Name {
            let variables = scope.iter().filter(|variable| fits(variable.ty));
            edits.extend(
                variables
                    .map(|it| place.put(EditKind::Variable, node, &it.name, PRIMARY).times(2.0 * place.nearness(it))),
            );
        }
        let is_whole = |other: &NodeId| {
            unit.is_value(*other) && !matches!(syntax[*other].kind, Kind::Name | Kind::Assign { .. } | Kind::Lambda)
        };
        let others = syntax
            .subtree(place.host)
            .filter(is_whole)
            .filter(|&other| !unit.ty(other).is_unknown() && fits(unit.ty(other)));
        edits.extend(
            others
                .filter(|&other| unit.can_move(other, &scope))
                .map(|other| place.put_node(EditKind::Expression, node, other)),
        );
    }
    edits
}

pub fn operators(place: &EditPoint, node: NodeId) -> Vec<Edit> {
    let (unit, syntax) = (place.unit, place.unit.syntax);
    let put = |text: &str, precedence| place.put(EditKind::Operator, node, text, precedence);
    match syntax[node].kind {
        Kind::Binary(_) | Kind::Assign { .. } => {
            let [left, right] = syntax.parts(node);
            let Some(span) = operator_span(place, left, right) else { return Vec::new() };
            let old = &unit.text[span.clone()];
            let numeric = [left, right].iter().all(|&side| unit.ty(side).is_unknown() || is_numeric(unit.ty(side)));
            let family = FAMILIES[if numeric { 0 } else { FOR_NUMBERS }..].iter().find(|family| family.contains(&old));
            let others = family.into_iter().flat_map(|family| *family).filter(|new| **new != old);
            // Dropping the operand says the same more plainly.
            let others = others.filter(|new| {
                !(["*", "/"].contains(new) && (unit.source(right) == "1" || (**new == "*" && unit.source(left) == "1")))
            });
            let weight = |new: &str| {
                if NEIGHBOURS.iter().any(|pair| pair.contains(&old) && pair.contains(&new)) { 3.0 } else { 1.0 }
            };
            others.map(|new| Edit::new(EditKind::Operator, span.clone(), *new).times(weight(new))).collect()
        }
        Kind::Unary(Operator::Increment) => vec![put(&unit.source(node).replacen("++", "--", 1), UNARY)],
        Kind::Unary(Operator::Decrement) => vec![put(&unit.source(node).replacen("--", "++", 1), UNARY)],
        Kind::Literal(literal) if literal.sort == LiteralSort::Boolean => {
            vec![put(if unit.source(node) == "true" { "false" } else { "true" }, PRIMARY)]
        }
        _ => Vec::new(),
    }
}

/// Between two operands lie only brackets, comments and the operator.
fn operator_span(place: &EditPoint, left: NodeId, right: NodeId) -> Option<Range<usize>> {
    let gap = place.unit.syntax.span(left).end..place.unit.syntax.span(right).start;
    let text = place.unit.text.get(gap.clone())?;
    let operator: String =
        tokens(text).iter().map(|token| token.text).filter(|token| !["(", ")"].contains(token)).collect();
    text.find(&operator).map(|at| gap.start + at..gap.start + at + operator.len())
}

pub fn swaps(place: &EditPoint, node: NodeId) -> Vec<Edit> {
    use Operator::{BitAnd, BitOr, BitXor, Equal, NotEqual, Plus, Times};
    let (unit, syntax) = (place.unit, place.unit.syntax);
    let parts: Vec<NodeId> = match syntax[node].kind {
        Kind::Binary(Times | Equal | NotEqual | BitAnd | BitOr | BitXor) => Vec::new(),
        Kind::Binary(Plus) if is_numeric(unit.ty(node)) => Vec::new(),
        Kind::Binary(_) => {
            let [left, right] = syntax.parts(node);
            return vec![swapped(place, left, right)];
        }
        Kind::Conditional => syntax.children(node).skip(1).collect(),
        Kind::Assign { is_compound: false } => syntax
            .children(node)
            .filter(|&side| matches!(syntax[side].kind, Kind::Name | Kind::Select | Kind::Index))
            .collect(),
        Kind::Index if syntax[node + 1].kind == Kind::Index => {
            vec![syntax.parts::<2>(node + 1)[1], syntax.parts::<2>(node)[1]]
        }
        Kind::Call { .. } | Kind::New { .. } | Kind::Delegate { .. } => {
            syntax.children(node).filter(|&part| unit.is_value(part)).collect()
        }
        _ => Vec::new(),
    };
    let pairs =
        parts.iter().enumerate().flat_map(|(at, &first)| parts[at + 1..].iter().map(move |&second| (first, second)));
    let alike = pairs.filter(|&(first, second)| unit.may_stand_for(unit.ty(first), unit.ty(second)));
    alike.map(|(first, second)| swapped(place, first, second)).collect()
}

fn swapped(place: &EditPoint, first: NodeId, second: NodeId) -> Edit {
    place.both(place.put_node(EditKind::Swap, first, second), place.put_node(EditKind::Swap, second, first))
}

pub fn variables(place: &EditPoint, node: NodeId) -> Vec<Edit> {
    let unit = place.unit;
    if unit.syntax[node].kind != Kind::Name {
        return Vec::new();
    }
    let mut others = place.scope_of(node);
    others.retain(|other| other.name != unit.syntax[node].name && !(other.is_final && unit.is_written(node)));
    others.retain(|other| unit.may_stand_for(other.ty, unit.ty(node)));
    let weight = |other: &Variable| {
        let fit = if other.ty == unit.ty(node) { 1.0 } else { 0.3 };
        fit * place.nearness(other) * likeness(&other.name, &unit.syntax[node].name)
    };
    others.iter().map(|other| place.put(EditKind::Variable, node, &other.name, PRIMARY).times(weight(other))).collect()
}

/// From 1 to 5: a name is most often mistaken for one that is spelt like it.
fn likeness(name: &str, other: &str) -> f64 {
    1.0 + 4.0 * strsim::normalized_levenshtein(name, other).powi(2)
}

pub fn is_integer(place: &EditPoint, node: NodeId) -> bool {
    matches!(place.unit.ty(node).unboxed(), Some(Primitive::Int | Primitive::Long))
}

pub fn off_by_one(place: &EditPoint, node: NodeId) -> Vec<Edit> {
    if !is_integer(place, node) || !place.is_replaceable(node) {
        return Vec::new();
    }
    let sum = precedence(Kind::Binary(Operator::Plus));
    // A leading zero would make it octal.
    let text = place.unit.source(node);
    match text.parse::<i32>().ok().filter(|number| number.to_string() == text).map(i64::from) {
        Some(number) => {
            [number + 1, number - 1].map(|new| place.put(EditKind::OffByOne, node, &new.to_string(), UNARY)).into()
        }
        None => ["+", "-"]
            .map(|sign| place.put(EditKind::OffByOne, node, &format!("{} {sign} 1", place.operand(node, sum)), sum))
            .into(),
    }
}

pub fn operands(place: &EditPoint, node: NodeId) -> Vec<Edit> {
    let (unit, syntax) = (place.unit, place.unit.syntax);
    let has_parts = matches!(
        syntax[node].kind,
        Kind::Binary(_) | Kind::Unary(_) | Kind::Conditional | Kind::Cast(_) | Kind::Call { .. } | Kind::Select
    );
    if !has_parts || !place.is_replaceable(node) {
        return Vec::new();
    }
    let parts =
        syntax.children(node).filter(|&part| unit.is_value(part) && unit.may_stand_for(unit.ty(part), unit.ty(node)));
    let weight = if matches!(syntax[node].kind, Kind::Binary(operator) if operator.is_logical()) { 3.0 } else { 1.0 };
    parts.map(|part| place.put_node(EditKind::Operand, node, part).times(weight)).collect()
}

pub fn members(place: &EditPoint, node: NodeId) -> Vec<Edit> {
    let Some(span) = place.unit.code.name_span(node) else { return Vec::new() };
    let others = place.unit.members_like(node);
    others
        .iter()
        .map(|name| {
            Edit::new(EditKind::Member, span.clone(), name.as_str())
                .times(likeness(name, &place.unit.syntax[node].name))
        })
        .collect()
}
