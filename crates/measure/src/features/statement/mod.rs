//! The features of one statement and its surroundings, after Coming's code features.
//!
//! Three layers of facts keep the work near linear: [`Places`] once for a file, [`ClassFacts`] once for a class, and a
//! [`Site`] for each statement. Each definition is then a short question about one subject of the statement.

mod calls;
mod class_facts;
mod conditions;
mod history;
mod operands;
mod places;
mod site;
mod variables;
mod vocabulary;
mod whole;

use std::sync::LazyLock;

use class_facts::ClassFacts;
use eapr_java::{Lookup, NodeId, Resolved};
use history::Marks;
use places::Places;
use rustc_hash::FxHashMap;
use site::{Site, Subject};

use super::{Family, Feature};

struct Definition {
    feature: Feature,
    test: Test,
}

enum Test {
    /// The share of the statement's subjects of one kind for which this holds.
    Share(Subject, fn(&Site<'_, '_>, NodeId) -> bool),
    /// The share that bear a mark of [`history`].
    Marked(Subject, Marks),
    /// A place among the feature's words, if any.
    Word(fn(&Site<'_, '_>) -> Option<usize>),
}

static DEFINITIONS: LazyLock<Vec<Definition>> = LazyLock::new(|| {
    let groups = [
        whole::definitions(),
        history::definitions(Subject::Statement),
        variables::definitions(),
        history::definitions(Subject::Variable),
        calls::call_definitions(),
        history::definitions(Subject::Call),
        calls::creation_definitions(),
        history::definitions(Subject::Creation),
        conditions::definitions(),
        operands::definitions(),
        history::definitions(Subject::Operand),
    ];
    groups.into_iter().flatten().collect()
});

pub fn features() -> impl Iterator<Item = Feature> {
    DEFINITIONS.iter().map(|definition| definition.feature.clone())
}

/// Gives `each` the values of [`features`] for each of `statements`, in order. A word is its place from 1, or 0.
pub fn measure<'a>(resolved: &Resolved<'a>, lookup: &Lookup<'a>, statements: &[NodeId], mut each: impl FnMut(&[f32])) {
    let places = Places::new(resolved, lookup);
    let mut classes: FxHashMap<NodeId, ClassFacts<'_>> = FxHashMap::default();
    let mut row = Vec::new();
    for &statement in statements {
        let Some((class, index)) = resolved.syntax.class_around(statement) else { continue };
        let class = classes.entry(class).or_insert_with(|| ClassFacts::new(&places, class, index));
        let site = Site::new(&places, class, statement);
        row.clear();
        row.extend(DEFINITIONS.iter().map(|definition| match definition.test {
            Test::Share(subject, holds) => share(site.subjects(subject), |node| holds(&site, node)),
            Test::Marked(subject, marks) => {
                share(site.subjects(subject), |node| site.marks(subject, node) & marks != 0)
            }
            Test::Word(word) => word(&site).map_or(0.0, |place| place as f32 + 1.0),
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

impl Subject {
    /// A feature that is the share of these subjects for which `holds` is true. `clause` says when that is.
    fn define(self, id: &str, name: &str, clause: &str, holds: fn(&Site<'_, '_>, NodeId) -> bool) -> Definition {
        Definition { feature: self.feature(id, name, clause), test: Test::Share(self, holds) }
    }

    fn feature(self, id: &str, name: &str, clause: &str) -> Feature {
        let lead = match self {
            Self::Statement => "Whether",
            Self::Variable => "The share of its variables for which",
            Self::Call => "The share of its calls for which",
            Self::Creation => "The share of its creations for which",
            Self::Condition => "The share of its logical expressions for which",
            Self::Operator => "The share of its binary operators for which",
            Self::Literal => "The share of its literals for which",
            Self::QualifiedField => "The share of its qualified fields for which",
            Self::Operand => "The share of its operands for which",
        };
        Feature::new(Family::Statement, id, name, &format!("{lead} {clause}."))
    }
}
