//! The features of each class. Most are known from the class's own file; the rest wait for the whole program.

mod method_counts;
mod metrics;
mod relations;

use eapr_java::{ClassSummary, Lookup, Meaning, Name, Resolved, compile};
use relations::{CoupledClass, Couplings, Relations};
use serde::{Deserialize, Serialize};

use super::Feature;

/// What one resolved file adds to its program.
#[derive(Debug, Serialize, Deserialize)]
pub struct FileMeasures {
    /// In the outline's order.
    pub classes: Vec<ClassMeasures>,
    pub missing_classes: Vec<Name>,
    /// Its calls, creations and uses of fields.
    pub references: usize,
    pub missing_references: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ClassMeasures {
    pub summary: ClassSummary,
    pub statements: usize,
    pub is_cyclic: bool,
    /// The metrics that need no other file's code, in the catalogue's order.
    own_metrics: Box<[f64]>,
    method_counts: Box<[u32]>,
    ties: Couplings,
}

pub fn features() -> impl Iterator<Item = Feature> {
    metrics::features().chain(method_counts::features())
}

impl FileMeasures {
    pub fn of<'a>(resolved: &Resolved<'a>, lookup: &Lookup<'a>) -> Self {
        let syntax = resolved.syntax;
        let classes = compile(resolved, lookup).into_iter().zip(&syntax.outline.classes).map(|(class, declaration)| {
            ClassMeasures {
                summary: class.summary(syntax, lookup),
                statements: 0,
                is_cyclic: lookup.is_cyclic(class.info.name),
                own_metrics: metrics::own(&class, lookup),
                method_counts: method_counts::count(declaration),
                ties: Couplings::of(&class, lookup),
            }
        });
        let missing_classes = resolved.missing_classes.iter().copied().collect();
        let mut file = Self { classes: classes.collect(), missing_classes, references: 0, missing_references: 0 };
        for node in syntax.all() {
            let meaning = resolved.meaning(node);
            file.references += usize::from(matches!(
                meaning,
                Meaning::Field { .. } | Meaning::Method { .. } | Meaning::Missing { .. }
            ));
            file.missing_references += usize::from(matches!(meaning, Meaning::Missing { .. }));
        }
        syntax.statements_by_class().for_each(|(_, class)| file.classes[class].statements += 1);
        file
    }

    /// Roughly the bytes that it keeps alive.
    pub fn weight(&self) -> usize {
        self.classes
            .iter()
            .map(|class| size_of::<ClassMeasures>() + 256 + class.summary.weight() + class.ties.weight())
            .sum()
    }
}

/// The values of [`features`] for each class of a program.
pub fn rows(classes: &[&ClassMeasures]) -> Vec<Vec<f64>> {
    let row = |(class, relations): (&&ClassMeasures, Relations)| {
        let counts = class.method_counts.iter().map(|&count| f64::from(count));
        metrics::all(&class.own_metrics, &relations).chain(counts).collect()
    };
    let coupled: Vec<_> =
        classes.iter().map(|class| CoupledClass { summary: &class.summary, ties: &class.ties }).collect();
    classes.iter().zip(relations::relate(&coupled)).map(row).collect()
}
