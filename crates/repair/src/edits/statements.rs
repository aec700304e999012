//! Edits of whole statements: deletions, and donors from elsewhere in the program put in.

use eapr_base::Hash;
use eapr_java::{Kind, Name, NodeId};

use super::effects::Effects;
use super::liveness::is_dead_store;
use super::place::{EditPoint, is_jump, is_loop};
use super::unit::{Donor, ResolvedUnit, Variable};
use crate::candidate::{Edit, EditKind, Likeness};
use crate::tokens::tokens;

const LONGEST_DONOR: usize = 400;
const FURTHEST_MOVE: usize = 4;
/// How many of a donor's variables may be renamed, and how many renamings of one donor are tried.
const MOST_RENAMED: usize = 2;
const MOST_RENAMINGS: usize = 48;

/// The statement deleted, swapped with the next, and replaced by one of its branches.
pub fn rearrangements(place: &EditPoint) -> Vec<Edit> {
    let (unit, syntax) = (place.unit, place.unit.syntax);
    let (span, node) = (place.span(), syntax[place.statement]);
    let mut edits = Vec::new();
    let ends_method = is_jump(node.kind) && syntax[node.parent].parent == place.host;
    if node.kind != Kind::Declare && !ends_method {
        let before = unit.text[..span.start].trim_end_matches([' ', '\t']);
        let rest = unit.text[span.end..].split_inclusive('\n').next().unwrap_or("");
        edits.push(match place.is_in_list() {
            true if before.ends_with('\n') && rest.trim().is_empty() => {
                Edit::new(EditKind::Delete, before.len()..span.end + rest.len(), "")
            }
            true => Edit::new(EditKind::Delete, span.clone(), ""),
            false => Edit::new(EditKind::Delete, span.clone(), "{}"),
        });
    }
    let next = node.after;
    if place.is_in_list()
        && next < syntax[node.parent].after
        && syntax[next].kind.is_statement()
        && !is_jump(syntax[next].kind)
    {
        let put = |span, other| Edit::new(EditKind::Swap, span, unit.source(other));
        edits.push(place.both(put(span.clone(), next), put(syntax.span(next), place.statement)));
    }
    for branch in syntax.children(place.statement).skip(1).filter(|_| node.kind == Kind::If) {
        let inner: Vec<_> = syntax.children(branch).filter(|_| syntax[branch].kind == Kind::Block).collect();
        let kept = match (inner.first().zip(inner.last()), place.is_in_list()) {
            (Some((&first, &last)), true) => syntax.span(first).start..syntax.span(last).end,
            _ => syntax.span(branch),
        };
        let indentation = unit.indentation(inner.first().copied().filter(|_| place.is_in_list()).unwrap_or(branch));
        edits.push(
            Edit::new(EditKind::Delete, span.clone(), place.reindented(&unit.text[kept], indentation)).times(0.5),
        );
    }
    edits
}

/// The statement moved past the next few of its block, or before the last few.
pub fn moves(place: &EditPoint) -> Vec<Edit> {
    let (unit, syntax) = (place.unit, place.unit.syntax);
    let (block, kind) = (syntax[place.statement].parent, syntax[place.statement].kind);
    let listed =
        Vec::from_iter(syntax.children(block).filter(|&node| place.is_in_list() && syntax[node].kind.is_statement()));
    let Some(at) = listed.iter().position(|&node| node == place.statement) else { return Vec::new() };
    let (own, span, new_line) = (unit.source(place.statement), place.span(), place.new_line());
    let down =
        (at + 2..listed.len()).take(FURTHEST_MOVE).take_while(|&to| !is_jump(syntax[listed[to]].kind)).map(|to| {
            let passed = syntax.span(listed[at + 1]).start..syntax.span(listed[to]).end;
            Edit::new(EditKind::Move, span.start..passed.end, [&unit.text[passed], &new_line, own].concat())
        });
    let up = (0..at.saturating_sub(1)).rev().take(FURTHEST_MOVE).map(|to| {
        let passed = syntax.span(listed[to]).start..syntax.span(listed[at - 1]).end;
        Edit::new(EditKind::Move, passed.start..span.end, [own, &new_line, &unit.text[passed]].concat())
    });
    down.chain(up).filter(|_| !is_jump(kind) && kind != Kind::Declare).collect()
}

/// A jump after a statement that ends its case or its branch.
pub fn jumps(place: &EditPoint) -> Vec<Edit> {
    let (syntax, own) = (place.unit.syntax, place.unit.syntax[place.statement]);
    let is_last = own.after == syntax[own.parent].after && syntax[own.parent].parent != place.host;
    let in_branch = [own.parent, syntax[own.parent].parent].iter().any(|&outer| syntax[outer].kind == Kind::If);
    let in_case = [own.parent, syntax[own.parent].parent].iter().any(|&outer| syntax[outer].kind == Kind::Case);
    let jumps = [
        ("break;", place.is_in_loop() || place.around().any(|kind| kind == Kind::Switch)),
        ("continue;", place.is_in_loop() && in_branch),
    ];
    let jumps = jumps.into_iter().chain(place.plain_returns().iter().map(|&exit| (exit, in_branch || in_case)));
    let possible = jumps.filter(|(_, can)| *can && is_last && !is_jump(own.kind));
    possible.map(|(jump, _)| place.insert(EditKind::Insert, jump, true)).collect()
}

/// Each of `statements` inserted before and after the site, and in its place. With `renamed`, only with other variables.
pub fn donations(
    place: &EditPoint,
    from: &ResolvedUnit,
    statements: impl Iterator<Item = NodeId>,
    renamed: bool,
) -> Vec<Edit> {
    let syntax = place.unit.syntax;
    let own = syntax[place.statement];
    let is_last = own.after == syntax[own.parent].after || !place.is_in_list();
    let neighbours = Neighbours::of(place);
    let mut edits = Vec::new();
    for statement in statements.filter(|&statement| can_donate(place, from, statement)) {
        let jumps = is_jump(from.syntax[statement].kind);
        for bindings in bindings(place, from, statement, renamed) {
            let donor = Donor { unit: from, statement, bindings };
            let text = donor.text(place);
            // Nothing may follow a jump.
            for after in [true, false]
                .into_iter()
                .filter(|&after| if after { !is_jump(own.kind) && (is_last || !jumps) } else { !jumps })
            {
                let likeness = neighbours.likeness(place, &donor, &text, after);
                edits.push(Edit { likeness, ..place.insert(EditKind::Insert, &text, after) });
            }
            let ends_method = is_jump(own.kind) && syntax[own.parent].parent == place.host;
            if own.kind != Kind::Declare && if jumps { is_last } else { !ends_method } {
                edits.push(Edit::new(EditKind::Replace, place.span(), text));
            }
        }
    }
    edits
}

fn can_donate(place: &EditPoint, from: &ResolvedUnit, statement: NodeId) -> bool {
    let syntax = from.syntax;
    let kind = syntax[statement].kind;
    let in_header = syntax[syntax[statement].parent].kind == Kind::Group;
    if !(matches!(kind, Kind::Evaluate | Kind::If) || is_jump(kind) || is_loop(kind))
        || in_header
        || !place.has_receivers_of(from, statement)
        || syntax.span(statement).len() > LONGEST_DONOR
    {
        return false;
    }
    let in_own_loop =
        |node| syntax.ancestors(node).take_while(|&outer| outer >= statement).any(|outer| is_loop(syntax[outer].kind));
    let is_foreign = from.file != place.unit.file;
    syntax.subtree(statement).all(|node| match syntax[node].kind {
        Kind::Delegate { .. } | Kind::Yield | Kind::Class(_) => false,
        Kind::Continue => in_own_loop(node) || place.is_in_loop(),
        Kind::Break => in_own_loop(node) || place.is_in_loop() || place.around().any(|kind| kind == Kind::Switch),
        Kind::Return => match (syntax.children(node).next(), place.unit.result_of(place.host)) {
            (Some(value), Some(result)) => place.unit.may_stand_for(from.ty(value), result),
            (value, result) => value.is_none() && result.is_none(),
        },
        Kind::Variable { .. } => {
            place.scope.iter().all(|variable| variable.is_field || variable.name != syntax[node].name)
        }
        // Its own class's methods are in reach only if the site's file knows them too.
        Kind::Call { has_receiver: false } if is_foreign => place.unit.mentions(0, syntax[node].name),
        _ => true,
    })
}

/// The ways to give each free variable of the donor one that is in scope and of its type.
fn bindings<'a>(
    place: &'a EditPoint,
    from: &ResolvedUnit,
    statement: NodeId,
    renamed: bool,
) -> Vec<Vec<(Name, &'a Variable)>> {
    let changes =
        |bindings: &[(Name, &Variable)]| bindings.iter().filter(|(name, variable)| *name != variable.name).count();
    let allowed = if renamed { MOST_RENAMED } else { 0 };
    let mut all = vec![Vec::new()];
    let mut seen = Vec::new();
    for node in from.free_variables(statement) {
        let name = from.syntax[node].name;
        if seen.contains(&name) {
            continue;
        }
        seen.push(name);
        let is_written =
            from.free_variables(statement).any(|other| from.syntax[other].name == name && from.is_written(other));
        let fits = |variable: &&Variable| {
            !(is_written && variable.is_final) && place.unit.may_stand_for(variable.ty, from.ty(node))
        };
        let choices: Vec<_> = place.scope.iter().filter(fits).collect();
        let extended =
            all.iter().flat_map(|bound| choices.iter().map(move |&choice| [&bound[..], &[(name, choice)]].concat()));
        all = extended.filter(|bound| changes(bound) <= allowed).collect();
        all.sort_by_key(|bound| changes(bound));
        all.truncate(MOST_RENAMINGS);
    }
    all.retain(|bound| (changes(bound) > 0) == renamed);
    all
}

impl Donor<'_, '_> {
    pub fn variable(&self, name: Name) -> Option<&Variable> {
        self.bindings.iter().find(|binding| binding.0 == name).map(|binding| binding.1)
    }

    /// Its source with the site's variables, indentation and line ends.
    fn text(&self, place: &EditPoint) -> String {
        let syntax = self.unit.syntax;
        let (mut text, mut copied) = (String::new(), syntax.span(self.statement).start);
        for node in self.unit.free_variables(self.statement) {
            text += &self.unit.text[copied..syntax.span(node).start];
            text += self.variable(syntax[node].name).map_or(syntax[node].name, |variable| variable.name).as_str();
            copied = syntax.span(node).end;
        }
        text += &self.unit.text[copied..syntax.span(self.statement).end];
        place.reindented(&text, self.unit.indentation(self.statement))
    }
}

/// The effects of the statements of the site's block, up to and including the site.
struct Neighbours {
    effects: Vec<Effects>,
    in_try: bool,
}

impl Neighbours {
    fn of(place: &EditPoint) -> Self {
        let syntax = place.unit.syntax;
        let block = syntax[place.statement].parent;
        let listed = syntax
            .children(block)
            .filter(|&statement| syntax[block].kind == Kind::Block && statement <= place.statement);
        let in_try = syntax.ancestors(place.statement).any(|outer| syntax[outer].kind == Kind::Try);
        Self { effects: listed.map(|statement| Effects::of(place.unit, statement)).collect(), in_try }
    }

    /// A new class of insertions begins after each statement that conflicts with the donor.
    fn likeness(&self, place: &EditPoint, donor: &Donor, text: &str, after: bool) -> Likeness {
        let effects = Effects::of_donor(donor, place);
        if is_dead_store(place, donor, &effects, after) {
            return Likeness::DeadCode;
        }
        let Some(last) = self.effects.len().checked_sub(1) else { return Likeness::Unknown };
        let class = self.effects[..last + usize::from(after)]
            .iter()
            .filter(|other| other.conflicts(&effects, self.in_try))
            .count();
        let block = place.unit.syntax[place.statement].parent;
        Likeness::Order(Hash::of(&(place.unit.file, block, class, tokens(text).collect::<Vec<_>>())))
    }
}
