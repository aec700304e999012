//! Features of the bug as a whole: how its tests fail, how large it is, and the shape of its ranking.

use std::collections::BTreeSet;

use eapr_java::{Name, SymbolTable, is_jdk_module, is_jdk_package};
use eapr_tables::Failure;
use rustc_hash::FxHashSet;

use super::class::ClassMeasures;
use super::{Family, Feature};
use crate::localise::Ranking;

pub struct FailureFacts<'a> {
    pub failures: &'a [Failure],
    pub ranking: &'a Ranking,
    pub symbols: &'a SymbolTable,
    pub classes: Vec<&'a ClassMeasures>,
    pub test_files: usize,
}

struct FailureFeature {
    id: &'static str,
    name: &'static str,
    meaning: &'static str,
    measure: FailureMeasure,
}

enum FailureMeasure {
    OfSource(fn(&FailureFacts<'_>) -> Option<f64>),
    OfEvidence(fn(&FailureFacts<'_>) -> Option<f64>),
    /// The share of the known exceptions that are of this kind.
    Exception(ExceptionKind),
}

#[derive(Clone, Copy, PartialEq)]
enum ExceptionKind {
    Assertion,
    NullPointer,
    Bounds,
    Argument,
    State,
    Cast,
    Exhaustion,
    Own,
    Other,
}

use ExceptionKind::*;
use FailureMeasure::*;

const fn define(
    id: &'static str,
    name: &'static str,
    meaning: &'static str,
    measure: FailureMeasure,
) -> FailureFeature {
    FailureFeature { id, name, meaning, measure }
}

#[rustfmt::skip]
const DEFINITIONS: &[FailureFeature] = &[
    define("F_TESTS", "failing tests", "The number of failing tests.",
        OfEvidence(|bug| positive(bug.failures.len()))),
    define("F_TEST_CLASSES", "failing test classes", "The number of test classes with a failure.",
        OfEvidence(|bug| positive(distinct(bug.failures.iter().map(|failure| &failure.class))))),
    define("F_ASSERTION", "failed assertion", "The share of failures that are a failed assertion or comparison.",
        Exception(Assertion)),
    define("F_NULL_POINTER", "null pointer", "The share of failures that are a `NullPointerException`.",
        Exception(NullPointer)),
    define("F_BOUNDS", "out of bounds", "The share of failures that are a bad index or size, or a missing element.",
        Exception(Bounds)),
    define("F_ARGUMENT", "bad argument", "The share of failures that are an illegal argument, number format or division.",
        Exception(Argument)),
    define("F_STATE", "bad state", "The share of failures that are an illegal state or an unsupported operation.",
        Exception(State)),
    define("F_CAST", "bad cast", "The share of failures that are a `ClassCastException` or `ArrayStoreException`.",
        Exception(Cast)),
    define("F_EXHAUSTION", "ran out", "The share of failures that ran out of stack, memory or time.",
        Exception(Exhaustion)),
    define("F_OWN_EXCEPTION", "own exception", "The share of failures whose exception the program declares.",
        Exception(Own)),
    define("F_OTHER_EXCEPTION", "other exception", "The share of failures with any other exception.",
        Exception(Other)),
    define("F_CRASH", "crash in the program", "The share of stack traces that pass through the program, and not only its tests.",
        OfEvidence(|bug| share(bug.traces().map(|frames| frames > 0)))),
    define("F_CLASSES", "program classes", "The number of classes in the program.",
        OfSource(|bug| Some(bug.classes.len() as f64))),
    define("F_STATEMENTS", "program statements", "The number of statements in the program.",
        OfSource(|bug| Some(bug.classes.iter().map(|class| class.statements as f64).sum()))),
    define("F_TEST_FILES", "suite size", "The number of test source files; missing if none is given.",
        OfSource(|bug| positive(bug.test_files))),
    define("F_LIBRARIES", "libraries", "The number of libraries imported, going by the first three parts of their packages.",
        OfSource(|bug| Some(distinct(bug.imports().flatten()) as f64))),
    define("F_LIBRARY_IMPORTS", "library imports", "The share of imports that are of neither the program nor the JDK; 0 with none.",
        OfSource(|bug| share(bug.imports().map(|library| library.is_some())).or(Some(0.0)))),
    define("F_LAMBDAS", "lambdas", "The share of classes with a lambda or a method reference.",
        OfSource(|bug| share(bug.classes.iter().map(|class| class.summary.routines.iter().any(|it| !it.mentions.is_empty()))))),
    define("F_SUSPECTS", "suspicious statements", "The number of suspicious statements that were kept.",
        OfEvidence(|bug| positive(bug.ranking.statements.len()))),
    define("F_SUSPECT_CLASSES", "suspicious classes", "The number of classes that declare a suspicious statement.",
        OfEvidence(|bug| positive(distinct(bug.ranking.statements.iter().map(|statement| &statement.class))))),
    define("F_TOP_TIE", "tie for first", "The share of the suspicious statements that have the highest score.",
        OfEvidence(|bug| share(bug.relative_scores().map(|score| score > 1.0 - 1e-9)))),
    define("F_FLATNESS", "flat ranking", "The suspicious statements' mean score, divided by their highest.",
        OfEvidence(|bug| mean(bug.relative_scores()))),
];

pub fn features() -> impl Iterator<Item = Feature> {
    DEFINITIONS.iter().map(|definition| Feature {
        needs_evidence: !matches!(definition.measure, OfSource(_)),
        ..Feature::new(Family::Failure, definition.id, definition.name, definition.meaning)
    })
}

pub fn measure(bug: &FailureFacts<'_>) -> Vec<f64> {
    let exceptions = bug.failures.iter().filter_map(|failure| failure.exception.as_deref());
    let kinds: Vec<ExceptionKind> = exceptions.map(|exception| bug.kind_of(exception)).collect();
    let value = |definition: &FailureFeature| match definition.measure {
        OfSource(measure) | OfEvidence(measure) => measure(bug),
        Exception(wanted) => share(kinds.iter().map(|&kind| kind == wanted)),
    };
    DEFINITIONS.iter().map(|definition| value(definition).unwrap_or(f64::NAN)).collect()
}

impl FailureFacts<'_> {
    fn declares(&self, class: &str) -> bool {
        self.symbols.place_of(Name::new(class)).is_some()
    }

    fn kind_of(&self, exception: &str) -> ExceptionKind {
        const MARKS: [(ExceptionKind, &[&str]); 7] = [
            (Assertion, &["Assert", "Comparison", "MultipleFailures", ".verification."]),
            (NullPointer, &["NullPointer"]),
            (
                Bounds,
                &[
                    "OutOfBounds",
                    "NegativeArraySize",
                    "NoSuchElement",
                    "EmptyStack",
                    "BufferUnderflow",
                    "BufferOverflow",
                ],
            ),
            (Argument, &["IllegalArgument", "NumberFormat", "Arithmetic"]),
            (State, &["IllegalState", "UnsupportedOperation", "ConcurrentModification"]),
            (Cast, &["ClassCast", "ArrayStore"]),
            (Exhaustion, &["StackOverflow", "OutOfMemory", "Timeout", "TimedOut"]),
        ];
        let marked = MARKS.iter().find(|(_, marks)| marks.iter().any(|mark| exception.contains(mark)));
        if self.declares(exception) { Own } else { marked.map_or(Other, |&(kind, _)| kind) }
    }

    /// For each import, the library that it is from, if any.
    fn imports(&self) -> impl Iterator<Item = Option<&'static str>> {
        let own: FxHashSet<&str> = self.symbols.outlines().map(|outline| outline.package.as_str()).collect();
        self.symbols.outlines().flat_map(|outline| &outline.imports).map(move |import| {
            let from = import.from.as_str();
            let starts_class = |&(at, _): &(usize, _)| from[at + 1..].starts_with(char::is_uppercase);
            let package = &from[..from.match_indices('.').find(starts_class).map_or(from.len(), |(at, _)| at)];
            let library = &package[..package.match_indices('.').nth(2).map_or(package.len(), |(at, _)| at)];
            let is_known = match import.is_module {
                true => is_jdk_module(import.from) || own.iter().any(|package| package.starts_with(from)),
                false => own.contains(package) || is_jdk_package(package),
            };
            (!is_known).then_some(library)
        })
    }

    /// For each failure with a stack trace, its frames in the program.
    fn traces(&self) -> impl Iterator<Item = usize> {
        let traced = self.failures.iter().filter(|failure| !failure.frames.is_empty());
        traced.map(|failure| failure.frames.iter().filter(|frame| self.declares(&frame.class)).count())
    }

    fn relative_scores(&self) -> impl Iterator<Item = f64> {
        let scores = self.ranking.statements.iter().filter_map(|statement| statement.score);
        let best = scores.clone().next().unwrap_or(1.0);
        scores.map(move |score| score / best)
    }
}

/// A count of 0 here means that nothing was given.
fn positive(count: usize) -> Option<f64> {
    (count > 0).then_some(count as f64)
}

fn distinct<T: Ord>(names: impl Iterator<Item = T>) -> usize {
    names.collect::<BTreeSet<_>>().len()
}

fn share(facts: impl Iterator<Item = bool>) -> Option<f64> {
    mean(facts.map(f64::from))
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    Some(sum / positive(count)?)
}
