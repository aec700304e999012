//! Edits of literals, and of the types in which values are held and compared.

use eapr_java::lexer::tokens;
use eapr_java::{Kind, LiteralSort, NodeId, Operator, Primitive};

use super::expressions::is_integer;
use super::place::{EditPoint, PRIMARY, UNARY};
use crate::candidate::{Edit, EditKind};

/// Each numeric type, with one that a fix often puts in its place.
const RETYPINGS: [(&str, &str); 6] =
    [("int", "long"), ("int", "double"), ("long", "double"), ("float", "double"), ("long", "int"), ("double", "int")];

/// A literal replaced by a plain one, by itself in a wider type, or by another of its method.
pub fn literals(place: &EditPoint, node: NodeId) -> Vec<Edit> {
    let (unit, syntax) = (place.unit, place.unit.syntax);
    let Kind::Literal(literal) = syntax[node].kind else { return Vec::new() };
    let text = unit.source(node);
    let negated = text.strip_prefix('-').map_or_else(|| format!("-{text}"), str::to_owned);
    let mut texts: Vec<String> = match literal.sort {
        LiteralSort::Int if text.parse::<i32>().is_ok() => {
            vec!["0".into(), "1".into(), "-1".into(), negated, format!("{text}.0"), format!("{text}L")]
        }
        LiteralSort::Long => vec!["0L".into(), "1L".into(), negated],
        LiteralSort::Float => vec!["0f".into(), "1f".into(), negated],
        LiteralSort::Double => vec!["0.0".into(), "1.0".into(), "0.5".into(), "2.0".into(), negated],
        LiteralSort::String => vec!["\"\"".into()],
        _ => Vec::new(),
    };
    let is_other = |&other: &NodeId| matches!(syntax[other].kind, Kind::Literal(it) if it.sort == literal.sort);
    texts.extend(syntax.subtree(place.host).filter(is_other).map(|other| unit.source(other).to_owned()));
    texts.retain(|new| new != text && new != "-0");
    texts.sort();
    texts.dedup();
    texts.iter().map(|new| place.put(EditKind::Literal, node, new, UNARY)).collect()
}

/// A declared or cast type changed, arithmetic done in a wider type, and `==` exchanged with `equals`.
pub fn types(place: &EditPoint) -> Vec<Edit> {
    let mut edits = place.each(in_expression);
    if place.unit.syntax[place.statement].kind == Kind::Declare {
        edits.extend(retypings(place, place.statement));
    }
    edits
}

fn in_expression(place: &EditPoint, node: NodeId) -> Vec<Edit> {
    let (unit, syntax) = (place.unit, place.unit.syntax);
    let put = |node, text: String, precedence| place.put(EditKind::Type, node, &text, precedence);
    match syntax[node].kind {
        Kind::Cast(_) => retypings(place, node),
        Kind::Binary(operator) if operator.is_arithmetic() && is_integer(place, node) => {
            let widened = |ty: &str| put(node + 1, format!("({ty}) {}", place.operand(node + 1, UNARY)), UNARY);
            let to_long = (unit.ty(node).unboxed() == Some(Primitive::Int)).then(|| widened("long"));
            let weight = if operator == Operator::Divide { 3.0 } else { 0.5 };
            to_long.into_iter().chain([widened("double").times(weight)]).collect()
        }
        Kind::Binary(operator @ (Operator::Equal | Operator::NotEqual)) => {
            let [left, right] = syntax.parts(node);
            let is_object = |side: NodeId| unit.ty(side).is_reference() && !syntax[side].kind.is_null();
            let not = if operator == Operator::Equal { "" } else { "!" };
            let text = format!("{not}{}.equals({})", place.operand(left, PRIMARY), unit.source(right));
            Vec::from_iter((is_object(left) && is_object(right)).then(|| put(node, text, UNARY)))
        }
        _ => Vec::new(),
    }
}

/// For the numeric type that opens a declaration or a cast.
fn retypings(place: &EditPoint, node: NodeId) -> Vec<Edit> {
    let all = tokens(place.unit.source(node));
    let Some(word) = all.iter().find(|token| !["final", "("].contains(&token.text)) else { return Vec::new() };
    let start = place.unit.syntax.span(node).start;
    let others = RETYPINGS.iter().filter(|(old, _)| *old == word.text);
    others.map(|(_, new)| Edit::new(EditKind::Type, start + word.start..start + word.end(), *new)).collect()
}
