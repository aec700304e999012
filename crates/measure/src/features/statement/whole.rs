//! Features of the statement as a whole (`S_`).

use eapr_java::{Kind, Modifiers, NodeId};

use super::definition::{Computation, Definition};
use super::file_facts::Guard;
use super::statement_facts::{Element, StatementFacts};
use super::vocabulary::contains_any;
use crate::features::{Family, Feature};

const KINDS: &[&str] = &["assign", "declare", "call", "return", "throw", "jump", "branch", "loop", "other"];
const PARENTS: &[&str] = &["routine", "branch", "loop", "try", "catch", "lambda", "other"];

const RISKY_CALLS: &str = "accept clone close connect context flush getconstructor getdeclaredfield getdeclaredmethod \
    getmethod invoke listen load open parse read resource shutdown stall synchron waitfor write";
const RISKY_CREATIONS: &str = "accept file input output stream";

#[rustfmt::skip]
pub fn definitions() -> Vec<Definition> {
    let word = |id, name, meaning, words, word| Definition {
        feature: Feature { words, ..Feature::new(Family::Statement, id, name, meaning) },
        test: Computation::Word(word),
    };
    let define = |id, name, clause, holds| Element::Statement.define(id, name, clause, holds);
    vec![
        word("S_KIND", "kind", "The kind of the statement.", KINDS, |s| kind(s, Some(s.statement))),
        word("S_BEFORE_1", "kind one before", "The kind of the statement before it in its block.", KINDS, |s| kind(s, before(s, 0))),
        word("S_BEFORE_2", "kind two before", "The kind of the statement two before it.", KINDS, |s| kind(s, before(s, 1))),
        word("S_BEFORE_3", "kind three before", "The kind of the statement three before it.", KINDS, |s| kind(s, before(s, 2))),
        word("S_AFTER_1", "kind one after", "The kind of the statement after it in its block.", KINDS, |s| kind(s, after(s, 0))),
        word("S_AFTER_2", "kind two after", "The kind of the statement two after it.", KINDS, |s| kind(s, after(s, 1))),
        word("S_AFTER_3", "kind three after", "The kind of the statement three after it.", KINDS, |s| kind(s, after(s, 2))),
        word("S_PARENT", "enclosing construct", "The nearest construct around it that is not a block.", PARENTS, parent),
        define("S_THROWS", "routine throws", "it is outside any `try`, in a routine with a `throws` clause",
            |s, _| is_bare(s) && s.routine().is_some_and(|routine| !routine.throws.is_empty())),
        define("S_EXCEPTION_CLASS", "in an exception class", "it is outside any `try`, in a class with an exception as a direct supertype",
            |s, _| is_bare(s) && has_supertype(s, "exception")),
        define("S_SYNCHRONIZED", "in concurrent code", "it is outside any `try`, in a `synchronized` routine or a thread's class",
            |s, _| is_bare(s) && (s.routine().is_some_and(|r| r.modifiers.has(Modifiers::SYNCHRONIZED)) || has_supertype(s, "thread"))),
        define("S_OBJECT_CALL", "call may give null", "an unguarded call gives an object",
            |s, _| s.subjects(Element::Call).iter().any(|&call| s.place(call).guard == Guard::None && s.ty(call).is_reference())),
        define("S_RISKY_CALL", "call prone to throw", "it is outside any `try`, and calls something named like `read`, `parse` or `FileReader`",
            |s, _| is_bare(s) && (is_named(s, Element::Call, RISKY_CALLS) || is_named(s, Element::Creation, RISKY_CREATIONS))),
    ]
}

pub fn kind_name(site: &StatementFacts<'_, '_>, statement: NodeId) -> &'static str {
    match site.kind(statement) {
        Kind::Evaluate => match site.kind(statement + 1) {
            Kind::Assign { .. } | Kind::Unary(_) => "assign",
            kind if kind.is_call() || kind.is_creation() => "call",
            _ => "other",
        },
        Kind::Declare | Kind::Field { .. } => "declare",
        Kind::Return => "return",
        Kind::Throw => "throw",
        Kind::Break | Kind::Continue | Kind::Yield => "jump",
        Kind::If | Kind::Switch => "branch",
        Kind::While | Kind::Do | Kind::For | Kind::ForEach => "loop",
        _ => "other",
    }
}

fn kind(site: &StatementFacts<'_, '_>, statement: Option<NodeId>) -> Option<usize> {
    let name = kind_name(site, statement?);
    KINDS.iter().position(|&word| word == name)
}

/// The block or case group that holds the statement.
fn block(site: &StatementFacts<'_, '_>) -> Option<NodeId> {
    Some(site.syntax[site.statement].parent).filter(|&parent| matches!(site.kind(parent), Kind::Block | Kind::Case))
}

fn before(site: &StatementFacts<'_, '_>, skipped: usize) -> Option<NodeId> {
    block(site)?;
    site.siblings_before(site.statement).filter(|&node| site.kind(node).is_statement()).nth(skipped)
}

fn after(site: &StatementFacts<'_, '_>, skipped: usize) -> Option<NodeId> {
    let end = site.syntax[block(site)?].after;
    let next = |&node: &NodeId| Some(site.syntax[node].after).filter(|&next| next < end);
    std::iter::successors(next(&site.statement), next).filter(|&node| site.kind(node).is_statement()).nth(skipped)
}

fn parent(site: &StatementFacts<'_, '_>) -> Option<usize> {
    let holder = site.syntax.ancestors(site.statement).find(|&node| site.kind(node) != Kind::Block)?;
    let name = match site.kind(holder) {
        Kind::Method(_) | Kind::Initialiser { .. } => "routine",
        Kind::If | Kind::Case => "branch",
        Kind::While | Kind::Do | Kind::For | Kind::ForEach => "loop",
        Kind::Try => "try",
        Kind::Catch => "catch",
        Kind::Lambda => "lambda",
        _ => "other",
    };
    PARENTS.iter().position(|&word| word == name)
}

fn is_bare(site: &StatementFacts<'_, '_>) -> bool {
    !site.place(site.statement).in_try
}

fn has_supertype(site: &StatementFacts<'_, '_>, word: &str) -> bool {
    site.info.supertypes().any(|ty| contains_any(&ty.erased.name, word))
}

fn is_named(site: &StatementFacts<'_, '_>, subject: Element, words: &str) -> bool {
    site.subjects(subject).iter().any(|&call| contains_any(&site.callee(call), words))
}
