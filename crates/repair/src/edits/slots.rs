//! The part of a method that an edit stays within, if several edits can take turns there in one copy of the method.
//!
//! javac must judge each as it would alone. So no slot holds what a later line depends on: a declaration, the first
//! assignment of a variable, or a way out of the method.

use eapr_java::{Kind, NodeId};

use super::place::{EditPoint, is_loop};
use crate::candidate::{Edit, EditKind, Slot};

pub fn of(place: &EditPoint, edit: &Edit) -> Option<Slot> {
    let (syntax, statement, span) = (place.unit.syntax, place.statement, place.span());
    let holds = |node, is_it: fn(Kind) -> bool| syntax.subtree(node).any(|part: NodeId| is_it(syntax[part].kind));
    let is_within = |start, end| start <= edit.range.start && edit.range.end <= end;
    let is_inserted = edit.range.is_empty() && matches!(edit.kind, EditKind::Insert | EditKind::Guard);
    let (kind, first, outer) = (syntax[statement].kind, statement + 1, syntax[syntax[statement].parent].kind);
    match kind {
        Kind::Evaluate if holds(statement, |kind| matches!(kind, Kind::Delegate { .. })) => None,
        Kind::Delegate { .. } => None,
        _ if is_inserted => Some(Slot::Statements(edit.range.clone())),
        Kind::If | Kind::While => {
            let is_tied = |kind| matches!(kind, Kind::Variable { .. } | Kind::Assign { .. }) || has_own_body(kind);
            let (condition, is_constant) = (syntax.span(first), matches!(syntax[first].kind, Kind::Literal(_)));
            (is_within(condition.start, condition.end) && !is_constant && !holds(first, is_tied))
                .then_some(Slot::Condition(condition))
        }
        _ if holds(statement, has_own_body) || !(place.is_in_list() || outer == Kind::If || is_loop(outer)) => None,
        Kind::Evaluate => {
            let assigns = matches!(syntax[first].kind, Kind::Assign { is_compound: false })
                && syntax[first + 1].kind != Kind::Index;
            let start = if assigns { syntax.span(syntax[first + 1].after).start } else { span.start };
            is_within(start, span.end).then_some(Slot::Statements(span))
        }
        Kind::Return | Kind::Throw => is_within(span.start + 1, span.end).then_some(Slot::Statements(span)),
        _ => None,
    }
}

/// Such a node may hold slots of its own.
fn has_own_body(kind: Kind) -> bool {
    matches!(kind, Kind::Lambda | Kind::Class(_) | Kind::SwitchExpression)
}
