//! What a patch does to the runs of tests, as signs: PATCH-SIM's distances, and crashes on generated inputs.

use std::collections::BTreeSet;

use super::signs::Sign;
use crate::rule::{ComparedTest, Label, PASSING_LIMIT, PathFinding, PathSummary};

/// Its weight makes up for what the others add on average, and is no reason.
pub const WAS_RUN: Sign = "was run";
/// A failing test that moves less has hardly met the patch.
const SLIGHT: f64 = 0.05;

pub fn behaviour(tests: &[ComparedTest]) -> BTreeSet<Sign> {
    // A generated test's label is a guess, so only the project's own give distances.
    let (generated, own): (Vec<_>, Vec<_>) = tests.iter().cloned().partition(|test| test.generated.is_some());
    let PathSummary { finding, passing, failing } = PathSummary::of(&own);
    let passes = || own.iter().filter(|test| test.label == Label::Passing);
    let is_cut_short = |test: &ComparedTest| test.distance >= PASSING_LIMIT && test.steps_after < test.steps_before;
    let diverging = generated.iter().filter(|test| test.diverges).count();
    let signs = [
        (true, WAS_RUN),
        (finding == PathFinding::NoPassingTest, "changes code that no passing test runs"),
        (passing.is_some() && passes().all(|test| !test.diverges), "leaves the passing tests on their paths"),
        (finding == PathFinding::ChangesPassingTest, "changes a passing test's path much"),
        (finding == PathFinding::ChangesPassingMoreThanFailing, "changes a passing test more than the failing ones"),
        (passes().any(is_cut_short), "cuts a passing test's path short"),
        (
            2 * passes().filter(|test| test.diverges).count() > passes().count(),
            "turns most passing tests from their paths",
        ),
        (failing.is_some_and(|it| it < SLIGHT), "hardly changes the failing tests' paths"),
        (generated.iter().any(ComparedTest::crashes_anew), "crashes on a generated input on which the bug does not"),
        (2 * diverging > generated.len(), "turns most generated inputs from their paths"),
    ];
    signs.into_iter().filter_map(|(is_shown, sign)| is_shown.then_some(sign)).collect()
}
