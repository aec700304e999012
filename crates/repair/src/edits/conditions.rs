//! Edits that change when code runs: conditions made wider or narrower, and new guards.

use eapr_java::{Kind, NodeId, Operator, Primitive};

use super::place::{EditPoint, PRIMARY, Precedence, UNARY, is_jump, precedence};
use super::unit::{Variable, is_numeric};
use crate::candidate::{Edit, EditKind};

/// Variables beyond the nearest this many are not compared with one another.
const COMPARED: usize = 6;

/// A test that can be made where the site is.
struct Predicate {
    text: String,
    precedence: Precedence,
}

/// Which tests to build conditions from.
#[derive(Clone, Copy, PartialEq)]
pub enum PredicateSet {
    /// Whether what the statement dereferences is null.
    Null,
    /// The method's own conditions, and one variable at a time.
    Simple,
    /// Two variables compared.
    Pairs,
}

pub fn negations(place: &EditPoint) -> Vec<Edit> {
    let negate = |node| place.put(EditKind::Condition, node, &format!("!{}", place.operand(node, UNARY)), UNARY);
    // Changing an operator already negates a comparison.
    let is_new =
        |node: &NodeId| !matches!(place.unit.syntax[*node].kind, Kind::Binary(operator) if !operator.is_logical());
    conditions(place)
        .into_iter()
        .filter(is_new)
        .filter(|&node| place.unit.syntax[node].kind != Kind::Unary(Operator::Not))
        .map(negate)
        .collect()
}

/// Each condition replaced, widened or narrowed by a test, and the statement guarded by one.
pub fn with_tests(place: &EditPoint, which: PredicateSet) -> Vec<Edit> {
    let mut edits = Vec::new();
    for node in conditions(place) {
        for test in tests(place, &place.scope_of(node), which) {
            edits.push(place.put(EditKind::Condition, node, &test.text, test.precedence));
            for (operator, sign) in [(Operator::Or, "||"), (Operator::And, "&&")] {
                let binds = precedence(Kind::Binary(operator));
                let own = place.operand(node, binds);
                let new = if test.precedence < binds { format!("({})", test.text) } else { test.text.clone() };
                // A null check is of use only before what it protects.
                let text = if which == PredicateSet::Null {
                    format!("{new} {sign} {own}")
                } else {
                    format!("{own} {sign} {new}")
                };
                edits.push(place.put(EditKind::Condition, node, &text, binds));
            }
        }
    }
    let kind = place.unit.syntax[place.statement].kind;
    let exits = if which == PredicateSet::Pairs { Vec::new() } else { early_exits(place) };
    for test in tests(place, &place.scope, which) {
        if kind != Kind::Declare && !is_jump(kind) && place.is_in_list() {
            edits.push(Edit::new(
                EditKind::Guard,
                place.span(),
                guarded(place, &test.text, place.unit.source(place.statement)),
            ));
        }
        edits.extend(exits.iter().map(|exit| place.insert(EditKind::Guard, &guarded(place, &test.text, exit), false)));
    }
    edits
}

fn guarded(place: &EditPoint, test: &str, statement: &str) -> String {
    let new_line = place.new_line();
    let step = if new_line.ends_with('\t') { "\t" } else { "    " };
    format!("if ({test}) {{{new_line}{step}{}{new_line}}}", statement.replace('\n', &format!("\n{step}")))
}

/// Ways to leave before the statement: the next round of its loop, or a return of a plain value.
fn early_exits(place: &EditPoint) -> Vec<String> {
    let result = place.unit.result_of(place.host);
    let returns: &[&str] = match result.and_then(|ty| ty.primitive()) {
        _ if result.is_none() => &["return;"],
        Some(Primitive::Boolean) => &["return false;", "return true;"],
        Some(_) => &["return 0;"],
        None => &["return null;"],
    };
    returns.iter().chain(place.is_in_loop().then_some(&"continue;")).map(|exit| exit.to_string()).collect()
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
    let mut tests = Vec::new();
    match which {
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
        }
        PredicateSet::Simple => {
            let is_test = |&node: &NodeId| {
                unit.is_value(node) && is_boolean(place, node) && syntax[syntax[node].parent].kind != Kind::Evaluate
            };
            let own = syntax
                .subtree(place.host)
                .filter(is_test)
                .filter(|&node| !matches!(syntax[node].kind, Kind::Literal(_) | Kind::Unary(_)));
            for node in own.filter(|&node| unit.can_move(node, scope)) {
                tests.extend(either_way(
                    unit.source(node).to_owned(),
                    place.operand(node, UNARY),
                    precedence(syntax[node].kind),
                ));
            }
            for Variable { name, ty, .. } in
                scope.iter().filter(|variable| !variable.is_field || unit.mentions(place.host, variable.name))
            {
                if ty.unboxed() == Some(Primitive::Boolean) {
                    tests.extend(either_way(name.to_string(), name.to_string(), PRIMARY));
                } else if is_numeric(*ty) {
                    tests.extend(compare(name, &["==", "!=", "<", ">", "<=", ">="], "0"));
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
