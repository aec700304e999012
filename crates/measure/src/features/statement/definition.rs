//! A statement's feature, with the way to compute it.

use eapr_java::NodeId;

use super::file_facts::Marks;
use super::statement_facts::{Element, StatementFacts};
use crate::features::{Family, Feature};

pub struct Definition {
    pub feature: Feature,
    pub test: Computation,
}

pub enum Computation {
    /// The share of the statement's subjects of one kind for which this holds.
    Share(Element, fn(&StatementFacts<'_, '_>, NodeId) -> bool),
    /// The share that bear a mark of their history.
    Marked(Element, Marks),
    /// A place among the feature's words, if any.
    Word(fn(&StatementFacts<'_, '_>) -> Option<usize>),
}

impl Element {
    /// A feature that is the share of these subjects for which `holds` is true. `clause` says when that is.
    pub fn define(
        self,
        id: &str,
        name: &str,
        clause: &str,
        holds: fn(&StatementFacts<'_, '_>, NodeId) -> bool,
    ) -> Definition {
        Definition { feature: self.feature(id, name, clause), test: Computation::Share(self, holds) }
    }

    pub fn feature(self, id: &str, name: &str, clause: &str) -> Feature {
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
