//! Whether an inserted assignment could ever be read. When unsure, it could.

use eapr_java::{Kind, Name, NodeId};

use super::effects::{AliasClass, Effects};
use super::place::{EditPoint, is_loop};
use super::unit::Donor;

/// Whether the donor, put before or `after` the site, only writes locals that nothing then reads.
pub fn is_dead_store(place: &EditPoint, donor: &Donor, effects: &Effects, after: bool) -> bool {
    let is_dead = |memory: &AliasClass| matches!(*memory, AliasClass::Local(name) if !is_live(place, name, after));
    donor.unit.syntax[donor.statement].kind == Kind::Evaluate
        && !effects.opaque
        && !effects.throws
        && effects.writes.iter().all(is_dead)
}

fn is_live(place: &EditPoint, name: Name, after: bool) -> bool {
    let (unit, syntax) = (place.unit, place.unit.syntax);
    let is_plain_target =
        |node: NodeId| unit.is_written(node) && syntax[syntax[node].parent].kind == Kind::Assign { is_compound: false };
    let is_read = |node: NodeId| syntax[node].kind == Kind::Name && syntax[node].name == name && !is_plain_target(node);
    let from = if after { syntax[place.statement].after } else { place.statement };
    let block = syntax[place.statement].parent;

    // Outside a `try`, the rest of the block may settle it. Inside one, any statement may lead to a handler.
    if syntax[block].kind == Kind::Block && place.around().all(|kind| kind != Kind::Try) {
        for statement in syntax.children(block).filter(|&statement| statement >= from) {
            if syntax.subtree(statement).any(is_read) {
                return true;
            }
            let overwrites = syntax[statement].kind == Kind::Evaluate
                && syntax[statement + 1].kind == Kind::Assign { is_compound: false }
                && syntax[statement + 2].kind == Kind::Name
                && syntax[statement + 2].name == name;
            if overwrites || matches!(syntax[statement].kind, Kind::Return | Kind::Throw) {
                return false;
            }
            if syntax
                .subtree(statement)
                .any(|node| matches!(syntax[node].kind, Kind::Break | Kind::Continue | Kind::Yield))
            {
                break;
            }
        }
    }
    // Otherwise any later read counts, and any earlier one in a loop around the site.
    let around = syntax.ancestors(place.statement).take_while(|&outer| outer != place.host);
    let earliest = around.filter(|&outer| is_loop(syntax[outer].kind)).last().unwrap_or(from);
    (earliest..syntax[place.host].after).any(is_read)
}
