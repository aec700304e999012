//! Each class as javac 17 would emit it: with the members that the compiler adds, and for each method its size, what it
//! touches and what it calls. The class metrics and the call graph are both read from this.

mod bridges;
mod captures;
mod class;
mod code;
mod members;
mod summary;

pub use class::{CallSite, EmittedClass};
pub use summary::{ClassSummary, Routine};

use super::link::Lookup;
use super::resolve::Resolved;
use super::syntax::{Kind, NodeId};

/// The file's classes, in the outline's order.
pub fn compile<'a>(resolved: &Resolved<'a>, lookup: &Lookup<'a>) -> Vec<EmittedClass<'a>> {
    let syntax = resolved.syntax;
    let nodes: Vec<NodeId> = syntax.all().filter(|&node| matches!(syntax[node].kind, Kind::Class(_))).collect();
    let captures = captures::Captures::new(resolved, &nodes);
    let compile = |(index, &node)| members::Compiler::new(resolved, lookup, &captures, index, node).finish();
    nodes.iter().enumerate().map(compile).collect()
}
