//! The features of one statement and its surroundings, after Coming's code features.
//!
//! Three layers of facts keep the work near linear: [`FileFacts`] once for a file, `ClassFacts` once for a class, and a
//! [`StatementFacts`] for each statement. Each definition is then a short question about one subject of the statement.

mod calls;
mod class_facts;
mod conditions;
mod definition;
mod file_facts;
mod history;
mod index;
mod keys;
mod operands;
mod prior_uses;
mod scope;
mod signatures;
mod statement_facts;
mod variables;
mod vocabulary;
mod whole;

use std::sync::LazyLock;

use definition::{Computation, Definition};
use eapr_java::{Lookup, NodeId, Resolved};
use file_facts::FileFacts;
use statement_facts::{Element, StatementFacts, Surroundings};

use super::Feature;

static DEFINITIONS: LazyLock<Vec<Definition>> = LazyLock::new(|| {
    let groups = [
        whole::definitions(),
        history::definitions(Element::Statement),
        variables::definitions(),
        history::definitions(Element::Variable),
        calls::call_definitions(),
        history::definitions(Element::Call),
        calls::creation_definitions(),
        history::definitions(Element::Creation),
        conditions::definitions(),
        operands::definitions(),
        history::definitions(Element::Operand),
    ];
    groups.into_iter().flatten().collect()
});

pub fn features() -> impl Iterator<Item = Feature> {
    DEFINITIONS.iter().map(|definition| definition.feature.clone())
}

/// Gives `each` the values of [`features`] for each of `statements`, in order. A word is its place from 1, or 0.
pub fn measure<'a>(resolved: &Resolved<'a>, lookup: &Lookup<'a>, statements: &[NodeId], mut each: impl FnMut(&[f32])) {
    let (file, mut around) = (FileFacts::new(resolved, lookup), Surroundings::new(resolved.classes.len()));
    let mut row = Vec::new();
    for &statement in statements {
        let Some(site) = StatementFacts::new(&file, &mut around, statement) else { continue };
        history::mark(&site);
        row.clear();
        row.extend(DEFINITIONS.iter().map(|definition| match definition.test {
            Computation::Share(subject, holds) => share(site.subjects(subject), |node| holds(&site, node)),
            Computation::Marked(subject, marks) => {
                share(site.subjects(subject), |node| history::marks_of(&site, subject, node) & marks != 0)
            }
            Computation::Word(word) => word(&site).map_or(0.0, |place| place as f32 + 1.0),
        }));
        each(&row);
    }
}

fn share(subjects: &[NodeId], holds: impl Fn(NodeId) -> bool) -> f32 {
    subjects.iter().filter(|&&node| holds(node)).count() as f32 / subjects.len().max(1) as f32
}

/// A row of [`measure`], with each word as a 0 or 1 for each word that it could be.
pub fn as_numbers(row: &[f32]) -> impl Iterator<Item = f64> {
    DEFINITIONS.iter().zip(row).flat_map(|(definition, &value)| {
        let words = definition.feature.words.len();
        (1..=words.max(1)).map(move |word| if words == 0 { f64::from(value) } else { f64::from(value == word as f32) })
    })
}

/// How many values [`as_numbers`] gives.
pub fn numbers() -> usize {
    DEFINITIONS.iter().map(|definition| definition.feature.words.len().max(1)).sum()
}
