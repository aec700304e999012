//! Features of what a probe saw. Unlike the others they come from running the program, which the host does.

use eapr_base::words::counted;
use eapr_tables::{AngelicSwitch, Formula, Probe, SwitchKind};

use super::{Family, Feature};

type Kinds = fn(&AngelicSwitch) -> bool;

enum ProbeMeasure {
    /// 1 if there is such an angelic switch.
    Any(Kinds),
    Switches(Kinds),
    /// The highest Ochiai score of such a switch. Tools search the lines that score high, and those break few tests.
    BestScore(Kinds),
    Count(fn(&Probe) -> u64),
    /// 1 if every failing test ends in this way.
    Ending(fn(&Probe) -> bool),
}

use ProbeMeasure::*;

#[rustfmt::skip]
const DEFINITIONS: &[(&str, &str, &str, ProbeMeasure)] = &[
    ("P_CONDITIONS", "angelic conditions", "How many ways to force, invert or move a condition make the failing tests pass.",
        Switches(|it| it.kind.is_condition())),
    ("P_DELETIONS", "angelic deletions", "How many ways to skip a call or assignment, or to return early, make the failing tests pass.",
        Switches(|it| it.kind.is_deletion())),
    ("P_VALUE", "angelic value", "Taking null, zero or false for some call's result makes the failing tests pass.",
        Any(|it| it.kind == SwitchKind::Value)),
    ("P_CONDITION_SCORE", "score of an angelic condition", "The highest Ochiai score of a changed condition that makes the failing tests pass: 1 if it affects no passing test, and 0 with none.",
        BestScore(|it| it.kind.is_condition())),
    ("P_DELETION_SCORE", "score of an angelic deletion", "The highest Ochiai score of a deletion that makes the failing tests pass: 1 if it affects no passing test, and 0 with none.",
        BestScore(|it| it.kind.is_deletion())),
    ("P_SURVIVORS", "survivors", "How many small changes make the failing tests pass, and break none of the passing tests that were run.",
        Switches(|it| it.survives == Some(true))),
    ("P_SEPARABLE", "separating variable", "At some condition whose change mends the failing tests and breaks another, a variable tells the failing runs from the passing ones.",
        Any(|it| it.is_separable == Some(true))),
    ("P_NULL", "null in the program", "Every failing test ends with a `NullPointerException` from the main source.",
        Ending(|probe| probe.fails_by_null)),
    ("P_TESTS", "probed tests", "The number of failing tests.",
        Count(|probe| probe.failing_tests as u64)),
    ("P_STEPS", "steps of the failing tests", "The calls and rounds of loops that the failing tests take.",
        Count(|probe| probe.failing_steps)),
];

pub fn features() -> impl Iterator<Item = Feature> {
    DEFINITIONS.iter().map(|(id, name, meaning, measure)| {
        let scale = if matches!(measure, Switches(_) | Count(_)) { " Given as log2(1 + n)." } else { "" };
        Feature { needs_evidence: true, ..Feature::new(Family::Probe, id, name, &format!("{meaning}{scale}")) }
    })
}

/// What holds of a bug whose value in `column` is above 0, as a clause.
pub fn presence(column: &str) -> Option<&'static str> {
    Some(match column {
        "P_CONDITIONS" | "P_CONDITION_SCORE" => "a changed condition passes the failing tests",
        "P_DELETIONS" | "P_DELETION_SCORE" => "a skipped statement passes the failing tests",
        "P_VALUE" => "null, zero or false in place of a call passes the failing tests",
        "P_SURVIVORS" => "a small change passes the failing tests and breaks no other that was run",
        "P_SEPARABLE" => "a variable at a condition tells the failing runs from the passing ones",
        "P_NULL" => "every failing test ends with a NullPointerException in the program",
        _ => return None,
    })
}

pub fn columns() -> Vec<String> {
    DEFINITIONS.iter().map(|definition| definition.0.to_owned()).collect()
}

pub fn is_column(name: &str) -> bool {
    DEFINITIONS.iter().any(|definition| definition.0 == name)
}

/// The values of [`columns`], to six decimals. None is ever missing.
pub fn row(probe: &Probe) -> Vec<f64> {
    // Counts have long tails.
    let scaled = |count: u64| libm::log2(1.0 + count as f64);
    let value = |measure: &ProbeMeasure| match measure {
        Any(kinds) => probe.angelic.iter().any(kinds).into(),
        Switches(kinds) => scaled(of_kinds(probe, *kinds).count() as u64),
        BestScore(kinds) => narrowest(probe, *kinds).map_or(0.0, |switch| {
            let (failing, passing) = (probe.failing_tests as u32, switch.affected as u32);
            Formula::Ochiai.score(failing, passing, failing, passing)
        }),
        Count(count) => scaled(count(probe)),
        Ending(holds) => holds(probe).into(),
    };
    DEFINITIONS.iter().map(|definition| (value(&definition.3) * 1e6).round() / 1e6).collect()
}

fn of_kinds(probe: &Probe, kinds: Kinds) -> impl Iterator<Item = &AngelicSwitch> {
    probe.angelic.iter().filter(move |switch| kinds(switch))
}

fn narrowest(probe: &Probe, kinds: Kinds) -> Option<&AngelicSwitch> {
    of_kinds(probe, kinds).min_by_key(|switch| switch.affected)
}

/// For each feature, what the probe saw, in words that a developer can check.
pub fn evidence(probe: &Probe) -> Vec<(String, String)> {
    let words = |(id, name, _, measure): &(&str, &str, &str, ProbeMeasure)| {
        let text = match measure {
            Any(kinds) | Switches(kinds) => of_kinds(probe, *kinds).next().map(|switch| finding(switch, probe)),
            BestScore(kinds) => narrowest(probe, *kinds).map(|switch| reach(switch, probe)),
            Count(count) => Some(format!("the number of {name} is {}", count(probe))),
            Ending(holds) => {
                Some(format!("{} failing test ends with a {name}", if holds(probe) { "every" } else { "not every" }))
            }
        };
        let lacking = name.trim_start_matches("score of an ").trim_end_matches('s');
        ((*id).to_owned(), text.unwrap_or(format!("the probe found no {lacking}")))
    };
    DEFINITIONS.iter().map(words).collect()
}

/// One angelic switch as a sentence.
pub fn finding(switch: &AngelicSwitch, probe: &Probe) -> String {
    let others = match (switch.survives, switch.is_separable) {
        (Some(true), _) if probe.passing_tests == 0 => ", and no passing test was run with it".to_owned(),
        (Some(true), _) if probe.passing_tests == 1 => ", and does not break the one other that was run".to_owned(),
        (Some(true), _) => format!(", and breaks none of the {} others that were run", probe.passing_tests),
        (Some(false), Some(true)) => ", and a variable there tells them from the tests that it breaks".to_owned(),
        (Some(false), _) => ", but breaks another".to_owned(),
        (None, _) => String::new(),
    };
    mending(switch, probe) + &others
}

fn reach(switch: &AngelicSwitch, probe: &Probe) -> String {
    let affected =
        if switch.affected == 0 { "no other test".to_owned() } else { counted(switch.affected, "other test") };
    format!("{}, and affects {affected} in the probe", mending(switch, probe))
}

fn mending(switch: &AngelicSwitch, probe: &Probe) -> String {
    format!("{} makes the failing {} pass", switch.describe(), if probe.failing_tests == 1 { "test" } else { "tests" })
}

#[test]
fn a_survivor_claims_no_more_than_the_tests_that_were_run() {
    let (class, file) = ("A".to_owned(), "A.java".to_owned());
    let switch = AngelicSwitch {
        kind: SwitchKind::Call,
        class,
        file,
        line: 3,
        affected: 0,
        survives: Some(true),
        is_separable: None,
    };
    let ending = |passing_tests| {
        let said = finding(&switch, &Probe { failing_tests: 1, passing_tests, ..Probe::default() });
        said.split_once(" pass, and ").unwrap().1.to_owned()
    };
    assert_eq!(ending(0), "no passing test was run with it");
    assert_eq!(ending(1), "does not break the one other that was run");
    assert_eq!(ending(2), "breaks none of the 2 others that were run");
}
