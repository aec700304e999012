//! What the earlier statements do with each variable's name, found in one pass over its mentions.

use std::cell::RefCell;

use eapr_java::{Kind, Name, NodeId};
use rustc_hash::FxHashMap;

use super::file_facts::{FileFacts, NOWHERE};

/// A statement is earlier than those of its routine that it encloses, or that follow it in its block.
#[derive(Clone, Copy, Default)]
pub struct PriorUses {
    pub is_read: bool,
    pub is_assigned: bool,
    /// One of them is an assignment to it, and does not merely contain one.
    pub has_assignment: bool,
    /// The last that mentions it is its declaration or an assignment to it.
    pub ends_with_setting: bool,
}

#[derive(Default)]
pub struct Histories(RefCell<FxHashMap<Name, History>>);

#[derive(Default)]
struct History {
    /// For each statement that mentions the name, in order.
    before: Vec<(NodeId, PriorUses)>,
    /// Its reads in the right side of an assignment or in an initialiser.
    feeds: Vec<NodeId>,
}

impl Histories {
    pub fn before(&self, file: &FileFacts<'_, '_>, variable: NodeId) -> PriorUses {
        self.with(file, variable, |history| {
            let found = history.before.binary_search_by_key(&file.place(variable).statement, |entry| entry.0);
            found.map_or_else(|_| PriorUses::default(), |place| history.before[place].1)
        })
    }

    /// Whether the name went into another value anywhere above the variable's statement in its routine.
    pub fn has_fed_a_value(&self, file: &FileFacts<'_, '_>, variable: NodeId) -> bool {
        let place = file.place(variable);
        self.with(file, variable, |History { feeds, .. }| {
            feeds.get(feeds.partition_point(|&read| read < place.member)).is_some_and(|&read| read < place.statement)
        })
    }

    fn with<T>(&self, file: &FileFacts<'_, '_>, variable: NodeId, read: impl FnOnce(&History) -> T) -> T {
        let name = file.name(variable);
        read(self.0.borrow_mut().entry(name).or_insert_with(|| History::of(file, name)))
    }
}

impl History {
    fn of(file: &FileFacts<'_, '_>, name: Name) -> Self {
        let mut mentions = file.mentions(name, NOWHERE).to_vec();
        let feeds =
            mentions.iter().copied().filter(|&read| file.place(read).feeds_variable && file.reads_variable(read));
        let mut history = Self { before: Vec::new(), feeds: feeds.collect() };
        mentions.retain(|&mention| file.place(mention).statement != NOWHERE);
        mentions.sort_by_key(|&mention| file.place(mention).statement);
        // The statements that are earlier than the one in hand, each with what is known after it.
        let mut earlier: Vec<(NodeId, PriorUses)> = Vec::new();
        for together in mentions.chunk_by(|&a, &b| file.place(a).statement == file.place(b).statement) {
            let place = file.place(together[0]);
            while earlier.pop_if(|(other, _)| !file.syntax.contains(reach(file, *other), place.statement)).is_some() {}
            let past = earlier.last().filter(|last| last.0 >= place.member).map(|last| last.1).unwrap_or_default();
            history.before.push((place.statement, past));
            let start = PriorUses { ends_with_setting: false, ..past };
            earlier.push((place.statement, together.iter().fold(start, |uses, &mention| uses.and(file, mention))));
        }
        history
    }
}

/// The node that holds all that a statement is earlier than.
fn reach(file: &FileFacts<'_, '_>, statement: NodeId) -> NodeId {
    let parent = file.syntax[statement].parent;
    if matches!(file.kind(parent), Kind::Block | Kind::Case) { parent } else { statement }
}

impl PriorUses {
    fn and(self, file: &FileFacts<'_, '_>, mention: NodeId) -> Self {
        let statement = file.place(mention).statement;
        let is_declaration = matches!(file.kind(mention), Kind::Variable { .. });
        let assignment = file.assignment_to(mention);
        let is_whole = assignment == Some(statement + 1) && file.kind(statement) == Kind::Evaluate;
        Self {
            is_read: self.is_read || !is_declaration && file.is_read(mention),
            is_assigned: self.is_assigned || assignment.is_some(),
            has_assignment: self.has_assignment || is_whole,
            ends_with_setting: self.ends_with_setting
                || is_whole
                || is_declaration && file.kind(statement) == Kind::Declare,
        }
    }
}
