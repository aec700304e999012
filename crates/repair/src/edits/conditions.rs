//! Edits that change when code runs: conditions made wider or narrower, and new guards.

use std::collections::BTreeSet;
use std::ops::Range;

use eapr_java::{Kind, NodeId, Operator, Primitive};

use super::calls::own_queries;
use super::place::{EditPoint, PRIMARY, Precedence, UNARY, is_jump, precedence};
use super::unit::{Variable, is_numeric};
use crate::candidate::{Edit, EditKind};
use crate::synthesis::Condition;

/// Variables beyond the nearest this many are not compared with one another.
const COMPARED: usize = 6;
/// How many of the file's `return` and `throw` statements a new guard may end with.
const BORROWED_EXITS: usize = 2;
/// How many statements one check for null may guard, and how many such spans are tried.
const MOST_GUARDED: usize = 8;
const GUARDED_SPANS: usize = 3;

/// A test that can be made where the site is.
struct Predicate {
    text: String,
    precedence: Precedence,
}

/// Which tests to build conditions from.
#[derive(Clone, Copy, PartialEq)]
pub enum PredicateSet<'a> {
    /// Whether what the statement uses is null, or of the type that it is cast to.
    Null,
    /// The method's own conditions, and one variable at a time.
    Simple,
    /// Two variables compared.
    Pairs,
    /// The file's other conditions, and the class's own methods.
    File,
    /// Those that the values at the site suggest.
    Synthesised(&'a [Condition]),
}

pub fn negations(place: &EditPoint) -> Vec<Edit> {
    let negate = |node| place.put(EditKind::Condition, node, &format!("!{}", place.operand(node, UNARY)), UNARY);
    // Changing an operator already negates a comparison.
    let is_new =
        |node: &NodeId| !matches!(place.unit.syntax[*node].kind, Kind::Binary(operator) if !operator.is_logical());
    conditions(place)
        .into_iter()
        .filter(is_new)
        .filter(|&node| !matches!(place.unit.syntax[node].kind, Kind::Unary(Operator::Not) | Kind::Literal(_)))
        .map(negate)
        .collect()
}

/// Each condition replaced, widened or narrowed by a test, and the statement guarded by one.
pub fn with_tests(place: &EditPoint, which: PredicateSet) -> Vec<Edit> {
    let mut edits = Vec::new();
    for node in conditions(place) {
        for test in tests(place, &place.scope_of(node), which) {
            let is_literal = matches!(place.unit.syntax[node].kind, Kind::Literal(_));
            edits.push(place.put(EditKind::Condition, node, &test.text, test.precedence).times(if is_literal {
                1.0
            } else {
                0.3
            }));
            for (operator, sign) in [(Operator::Or, "||"), (Operator::And, "&&")].into_iter().filter(|_| !is_literal) {
                let binds = precedence(Kind::Binary(operator));
                let own = place.operand(node, binds);
                let new = if test.precedence < binds { format!("({})", test.text) } else { test.text.clone() };
                // A null check is of use only before what it protects.
                let text = if which == PredicateSet::Null {
                    format!("{new} {sign} {own}")
                } else {
                    format!("{own} {sign} {new}")
                };
                edits.push(place.put(EditKind::Condition, node, &text, binds).times(weight(
                    which,
                    &test,
                    operator == Operator::And,
                )));
            }
        }
    }
    let exits = if which == PredicateSet::Pairs { Vec::new() } else { early_exits(place) };
    let spans = guardable(place, which);
    for test in tests(place, &place.scope, which) {
        for span in spans.iter().cloned() {
            let text = guarded(place, &test.text, &place.unit.text[span.clone()]);
            edits.push(Edit::new(EditKind::Guard, span, text).times(0.5 * weight(which, &test, true)));
        }
        let leave = |exit: &String| place.insert(EditKind::Guard, &guarded(place, &test.text, exit), false);
        edits.extend(exits.iter().map(|exit| leave(exit).times(weight(which, &test, false) / exits.len() as f64)));
    }
    edits
}

/// The statement, if nothing needs it to run. A check for null may also take in the later ones of its block that need it.
fn guardable(place: &EditPoint, which: PredicateSet) -> Vec<Range<usize>> {
    let (syntax, own) = (place.unit.syntax, place.statement);
    let later = Vec::from_iter(syntax.children(syntax[own].parent).filter(|&node| node >= own));
    let uses = |user: NodeId, used: &[NodeId]| {
        let is_declared = |at: NodeId| used.iter().any(|&statement| syntax.contains(statement, at));
        syntax.subtree(user).filter_map(|node| place.unit.declaration_of(node)).any(is_declared)
    };
    let is_closed = |&count: &usize| later[count..].iter().all(|&user| !uses(user, &later[..count]));
    let most = if which == PredicateSet::Null { later.len().min(MOST_GUARDED) } else { 1 };
    let counts = (1..=most).filter(|_| place.is_in_list()).filter(is_closed).take(GUARDED_SPANS);
    let lasts = counts.map(|count| later[count - 1]);
    let lasts = lasts.filter(|&last| !is_jump(syntax[last].kind) && syntax[last].kind != Kind::Declare);
    lasts.map(|last| place.span().start..syntax.span(last).end).collect()
}

/// A check for null is far likelier to keep code from a null than to let only a null through.
fn weight(which: PredicateSet, test: &Predicate, lets_in: bool) -> f64 {
    let is_safe = !test.text.ends_with("== null") && !test.text.starts_with('!');
    if which != PredicateSet::Null || is_safe == lets_in { 1.0 } else { 0.1 }
}

fn guarded(place: &EditPoint, test: &str, statement: &str) -> String {
    let new_line = place.new_line();
    let step = if new_line.ends_with('\t') { "\t" } else { "    " };
    format!("if ({test}) {{{new_line}{step}{}{new_line}}}", statement.replace('\n', &format!("\n{step}")))
}

/// Ways to leave before the statement: a jump in its loop, a plain value, or the nearest exits of the file.
fn early_exits(place: &EditPoint) -> Vec<String> {
    let in_loop = ["continue;", "break;"].iter().filter(|_| place.is_in_loop());
    let mut exits: Vec<String> = place.plain_returns().iter().chain(in_loop).map(|exit| exit.to_string()).collect();
    let (unit, syntax) = (place.unit, place.unit.syntax);
    for (kind, within) in [(Kind::Return, place.host), (Kind::Throw, 0)] {
        let is_usable = |&node: &NodeId| {
            syntax[node].kind == kind && unit.can_move(node, &place.scope) && place.has_receivers_of(unit, node)
        };
        let mut found: Vec<_> = syntax.subtree(within).filter(is_usable).collect();
        found.sort_by_key(|node| node.abs_diff(place.statement));
        let most = exits.len() + BORROWED_EXITS;
        for text in found.into_iter().map(|node| place.reindented(unit.source(node), unit.indentation(node))) {
            exits.extend((exits.len() < most && !exits.contains(&text)).then_some(text));
        }
    }
    exits.push("throw new IllegalArgumentException();".into());
    exits
}

/// The boolean expressions of the statement that decide something, and their logical parts.
fn conditions(place: &EditPoint) -> Vec<NodeId> {
    let syntax = place.unit.syntax;
    let decides = |&node: &NodeId| {
        let parent = syntax[node].parent;
        match syntax[parent].kind {
            Kind::If | Kind::While | Kind::Do | Kind::For => true,
            Kind::Conditional => node == parent + 1,
            Kind::Binary(operator) => operator.is_logical(),
            Kind::Return | Kind::Variable { .. } | Kind::Assign { .. } => {
                is_boolean(place, node) && !place.unit.is_written(node)
            }
            _ => false,
        }
    };
    place.expressions().into_iter().filter(decides).collect()
}

fn is_boolean(place: &EditPoint, node: NodeId) -> bool {
    place.unit.ty(node).unboxed() == Some(Primitive::Boolean)
}

fn tests(place: &EditPoint, scope: &[Variable], which: PredicateSet) -> Vec<Predicate> {
    let (unit, syntax) = (place.unit, place.unit.syntax);
    let compare = |left: &str, signs: &[&str], right: &str| -> Vec<Predicate> {
        let precedence = precedence(Kind::Binary(Operator::Equal));
        signs.iter().map(|sign| Predicate { text: format!("{left} {sign} {right}"), precedence }).collect()
    };
    let either_way = |text: String, operand: String, precedence| {
        [Predicate { text, precedence }, Predicate { text: format!("!{operand}"), precedence: UNARY }]
    };
    let written_in = |root: NodeId| {
        let is_test = |&node: &NodeId| {
            unit.is_value(node) && is_boolean(place, node) && syntax[syntax[node].parent].kind != Kind::Evaluate
        };
        let is_plain = |&node: &NodeId| !matches!(syntax[node].kind, Kind::Literal(_) | Kind::Unary(_));
        let found = syntax
            .subtree(root)
            .filter(is_test)
            .filter(is_plain)
            .filter(|&node| unit.can_move(node, scope) && place.has_receivers_of(unit, node));
        let mut known = BTreeSet::new();
        let both =
            |node| either_way(unit.source(node).into(), place.operand(node, UNARY), precedence(syntax[node].kind));
        Vec::from_iter(found.filter(|&node| known.insert(unit.source(node))).flat_map(both))
    };
    let mut tests = Vec::new();
    match which {
        PredicateSet::File => {
            tests.extend(written_in(0));
            tests.extend(own_queries(place).into_iter().flat_map(|call| either_way(call.clone(), call, PRIMARY)));
        }
        PredicateSet::Null => {
            let is_used = |&node: &NodeId| {
                syntax[node].kind != Kind::This
                    && matches!(syntax[node].kind, Kind::Name | Kind::Select | Kind::Index | Kind::Call { .. })
            };
            let nullable = place
                .expressions()
                .into_iter()
                .filter(is_used)
                .filter(|&node| unit.ty(node).is_reference() && !unit.is_written(node));
            for node in nullable
                .filter(|&node| syntax[syntax[node].parent].kind != Kind::Evaluate && unit.can_move(node, scope))
            {
                tests.extend(compare(unit.source(node), &["==", "!="], "null"));
            }
            for cast in place.expressions().into_iter().filter(|&node| matches!(syntax[node].kind, Kind::Cast(_))) {
                let ty = unit.source(cast)[1..].split([')', '<']).next().filter(|_| unit.ty(cast).is_reference());
                if let Some(ty) = ty.filter(|_| unit.can_move(cast, scope)) {
                    let text = format!("{} instanceof {}", place.operand(cast + 1, UNARY), ty.trim());
                    tests.extend(either_way(text.clone(), format!("({text})"), precedence(Kind::InstanceOf)));
                }
            }
        }
        PredicateSet::Simple => {
            tests.extend(written_in(place.host));
            for Variable { name, ty, .. } in
                scope.iter().filter(|variable| !variable.is_field || unit.mentions(place.host, variable.name))
            {
                if ty.unboxed() == Some(Primitive::Boolean) {
                    tests.extend(either_way(name.to_string(), name.to_string(), PRIMARY));
                } else if is_numeric(*ty) {
                    tests.extend(compare(name, &["==", "!=", "<", ">", "<=", ">="], "0"));
                    if ty.unboxed() == Some(Primitive::Double) {
                        tests.extend(either_way(
                            format!("Double.isNaN({name})"),
                            format!("Double.isNaN({name})"),
                            PRIMARY,
                        ));
                    }
                } else if ty.dimensions > 0 {
                    tests.extend(compare(&format!("{name}.length"), &["==", "!="], "0"));
                }
                if ty.is_reference() {
                    tests.extend(compare(name, &["==", "!="], "null"));
                }
                for query in unit.queries_of(*ty) {
                    tests.extend(either_way(format!("{name}.{query}()"), format!("{name}.{query}()"), PRIMARY));
                }
            }
        }
        PredicateSet::Synthesised(conditions) => {
            for Condition { text, opposite, is_compound } in conditions {
                let operators = if *is_compound { [Operator::And, Operator::Or] } else { [Operator::Equal; 2] };
                let predicate = |(text, operator): (&String, _)| Predicate {
                    text: text.clone(),
                    precedence: precedence(Kind::Binary(operator)),
                };
                tests.extend([text, opposite].into_iter().zip(operators).map(predicate));
            }
        }
        PredicateSet::Pairs => {
            let numbers: Vec<_> = scope.iter().filter(|variable| is_numeric(variable.ty)).take(COMPARED).collect();
            for (at, left) in numbers.iter().enumerate() {
                for right in &numbers[at + 1..] {
                    tests.extend(compare(&left.name, &["<", "<=", ">", ">=", "==", "!="], &right.name));
                }
            }
        }
    }
    tests
}
