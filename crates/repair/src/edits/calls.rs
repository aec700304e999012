//! Edits that make a new call: of another overload, or of a method of the site's own class.

use eapr_java::{Erased, Kind, Meaning, MethodInfo, NodeId, Primitive, TypeKind};

use super::place::{EditPoint, PRIMARY, is_jump};
use crate::candidate::{Edit, EditKind};

/// The most variables that are tried for one parameter.
const MOST_ARGUMENTS: usize = 4;

/// A call or creation with one argument dropped or added, where an overload takes that.
pub fn overloads(place: &EditPoint, node: NodeId) -> Vec<Edit> {
    let (unit, syntax) = (place.unit, place.unit.syntax);
    let Meaning::Method { qualifier, method } = unit.resolved.meaning(node) else { return Vec::new() };
    let given: Vec<NodeId> = syntax.arguments(node).collect();
    let range = match given[..] {
        [] if unit.source(node).ends_with(')') => syntax.span(node).end - 1..syntax.span(node).end - 1,
        [first, ..] => syntax.span(first).start..syntax.span(given[given.len() - 1]).end,
        [] => return Vec::new(),
    };
    let takes = |parameters: &[Erased], arguments: &[NodeId]| {
        let fits = |(&argument, &ty): (&NodeId, &Erased)| unit.may_stand_for(unit.ty(argument), ty);
        parameters.len() == arguments.len() && arguments.iter().zip(parameters).all(fits)
    };
    let texts = |arguments: &[NodeId]| Vec::from_iter(arguments.iter().map(|&it| unit.source(it).to_owned()));
    let mut lists = Vec::new();
    for other in unit.overloads(qualifier, method) {
        let parameters: Vec<_> = other.erased_parameters().collect();
        for at in (0..given.len()).filter(|&at| takes(&parameters, &without(&given, at))) {
            lists.push(texts(&without(&given, at)));
        }
        for at in (0..parameters.len()).filter(|&at| takes(&without(&parameters, at), &given)) {
            let plain: &[&str] = match parameters[at].primitive() {
                Some(Primitive::Boolean) => &["true", "false"],
                Some(_) => &["0"],
                None => &["null"],
            };
            let new = variables_for(place, parameters[at]).into_iter().chain(plain.iter().map(|it| it.to_string()));
            lists.extend(new.map(|new| [texts(&given[..at]), vec![new], texts(&given[at..])].concat()));
        }
    }
    lists.iter().map(|list| Edit::new(EditKind::Arguments, range.clone(), list.join(", "))).collect()
}

/// One of the class's own methods called before or after the statement, around a value, or in the place of a variable.
pub fn helpers(place: &EditPoint) -> Vec<Edit> {
    let (unit, syntax) = (place.unit, place.unit.syntax);
    let values: Vec<_> = place.expressions().into_iter().filter(|&node| place.is_replaceable(node)).collect();
    let mut edits = Vec::new();
    for method in own_methods(place) {
        let (result, parameters) = (method.result.erased, Vec::from_iter(method.erased_parameters()));
        if result.sort == TypeKind::Void {
            let sides = [false, true].into_iter().filter(|&after| !(after && is_jump(syntax[place.statement].kind)));
            for (call, after) in calls_of(place, method).iter().flat_map(|call| sides.clone().map(move |it| (call, it)))
            {
                edits.push(place.insert(EditKind::Insert, &format!("{call};"), after));
            }
        }
        for &node in values.iter().filter(|&&node| unit.ty(node) == result) {
            let argument = match parameters[..] {
                [] if syntax[node].kind == Kind::Name => "",
                [only] if unit.may_stand_for(unit.ty(node), only) => unit.source(node),
                _ => continue,
            };
            edits.push(place.put(EditKind::Expression, node, &format!("{}({argument})", method.name), PRIMARY));
        }
    }
    edits
}

/// The calls of the class's own methods that answer yes or no.
pub fn own_queries(place: &EditPoint) -> Vec<String> {
    let is_query = |method: &&MethodInfo| method.result.erased.primitive() == Some(Primitive::Boolean);
    own_methods(place).filter(is_query).flat_map(|method| calls_of(place, method)).collect()
}

/// Those that the site can call, but for its own.
fn own_methods<'a>(place: &EditPoint<'_, 'a>) -> impl Iterator<Item = &'a MethodInfo> {
    let (unit, host) = (place.unit, place.unit.declared(place.host));
    let class = unit.syntax.class_around(place.statement).map(|(_, index)| unit.resolved.classes[index]);
    let can_call = move |method: &&MethodInfo| {
        !method.is_constructor()
            && host.is_some_and(|host| !std::ptr::eq(host, *method) && (method.is_static() || !host.is_static()))
    };
    class.into_iter().flat_map(|class| &class.methods).filter(can_call)
}

/// With variables for its arguments, if it has at most two.
fn calls_of(place: &EditPoint, method: &MethodInfo) -> Vec<String> {
    let lists = match Vec::from_iter(method.erased_parameters())[..] {
        [] => vec![String::new()],
        [only] => variables_for(place, only),
        [first, second] => {
            let (firsts, seconds) = (variables_for(place, first), variables_for(place, second));
            let pairs =
                firsts.iter().flat_map(|a| seconds.iter().filter(move |b| a != *b).map(move |b| format!("{a}, {b}")));
            pairs.collect()
        }
        _ => Vec::new(),
    };
    lists.iter().map(|list| format!("{}({list})", method.name)).collect()
}

fn variables_for(place: &EditPoint, ty: Erased) -> Vec<String> {
    let fitting =
        place.scope.iter().filter(|it| !it.ty.is_unknown() && (it.ty == ty || place.unit.lookup.is_subtype(it.ty, ty)));
    fitting.take(MOST_ARGUMENTS).map(|variable| variable.name.to_string()).collect()
}

fn without<T: Clone>(items: &[T], at: usize) -> Vec<T> {
    [&items[..at], &items[at + 1..]].concat()
}
