//! Ranked lines and failing tests, as statements.

use eapr_tables::{Failure, Frame, RankedLine, Unit};

use super::*;
use crate::localise::{Evidence, RankingOrigin};

const TILL: &str = "package shop;
public class Till {
    Tax tax = new Flat();
    public int add(int cents) {
        // Line 5.
        int net = cents;
        return net
            + tax.on(net);
    }
    public void unused() { add(0); }
}
interface Tax { int on(int cents); }
class Flat implements Tax { public int on(int cents) { return half(cents); }
    int half(int cents) { return cents / 2; } }
class Steep implements Tax { public int on(int cents) { return cents; } }";

pub fn shop() -> tempfile::TempDir {
    folder(&[
        ("src/main/java/shop/Till.java", TILL),
        (
            "src/test/java/shop/TillTest.java",
            "package shop; class TillTest extends Fixture { void adds() { check(5); } void idles() {} }",
        ),
        (
            "src/test/java/shop/Fixture.java",
            "package shop; class Fixture { Till till; @Before void open() { till = new Till(); } void check(int n) { till.add(n); } }",
        ),
    ])
}

fn ranked(name: &str, line: u32, score: f64) -> RankedLine {
    let unit = if name.ends_with(".java") { Unit::File(name.into()) } else { Unit::Class(name.into()) };
    RankedLine { unit, line, score: Some(score) }
}

fn failure(class: &str, exception: &str, frames: Vec<Frame>) -> Failure {
    Failure { class: class.into(), method: Some("adds".into()), exception: Some(exception.into()), frames }
}

fn rank(failures: &[Failure], lines: Option<&[RankedLine]>, params: LocalisationParams) -> eapr_base::Result<Ranking> {
    open(shop().path()).subject.localise(failures, lines, &params)
}

fn lines(ranking: &Ranking) -> Vec<u32> {
    ranking.statements.iter().map(|statement| statement.line).collect()
}

#[test]
fn every_sample_of_every_format_gives_the_expected_statements() {
    let samples = eapr_testing::checkout("crates/measure/tests/fixtures/fault-localisation");
    let expected = read_csv(&samples.join("expected.csv"));
    for expected in expected.chunk_by(|a, b| a[0] == b[0]) {
        let options = ProgramOptions { suspicious: Some(samples.join(&expected[0][0])), ..ProgramOptions::default() };
        let program = BuggyProgram::open(&samples.join("program"), &options, &Measurer::default()).unwrap();
        let ranking = program.localise(&LocalisationParams::default()).unwrap();
        assert_eq!((ranking.statements.len(), &ranking.warnings[..]), (expected.len(), &[][..]), "{options:?}");
        for (found, record) in ranking.statements.iter().zip(expected) {
            assert_eq!((&*found.class, &*found.line.to_string()), (&record[2], &record[3]), "{record:?}");
            assert!((found.score.unwrap_or(-1.0) - record[4].parse().unwrap_or(-1.0)).abs() < 1e-9, "{record:?}");
        }
    }
}

#[test]
fn lines_become_statements_and_the_rest_are_counted() {
    let given = [
        ranked("shop.TillTest", 1, 1.0),
        ranked("shop.Till", 7, 0.1),
        ranked("C:\\work\\shop\\Till.java", 8, 0.9),
        ranked("shop.Till$7", 6, 0.5),
        ranked("shop.Flat", 14, 0.5 + 1e-14),
        ranked("Till.java", 3, 0.5),
        ranked("shop.Till", 10, 0.0),
        ranked("shop.Till", 9, 1.0),
        ranked("shop.Till", 5, 1.0),
        ranked("shop.Till", 99, 1.0),
        ranked("other/Till.java", 6, 1.0),
    ];
    let ranking = rank(&[], Some(&given), LocalisationParams { top: 3, ..Default::default() }).unwrap();
    assert_eq!((lines(&ranking), ranking.statements[0].score), (vec![7, 14, 3], Some(0.9)));
    let counts = ranking.counts;
    assert_eq!((counts.lines_of_tests, counts.lines_without_statement, counts.lines_out_of_place), (1, 1, 3));
    assert_eq!((counts.candidates, counts.tied_left_out), (4, 1));
    assert!(ranking.warnings[0].ends_with("line 5 of shop.Till is blank or a comment"), "{:?}", ranking.warnings);
}

#[test]
fn a_ranking_of_another_program_is_an_error_and_an_empty_one_a_warning() {
    let error = rank(&[], Some(&[ranked("x.Y", 1, 1.0)]), Default::default()).unwrap_err();
    assert!(error.to_string().contains("line 1 of x.Y is in no source file"), "{error}");
    let ranking = rank(&[], Some(&[ranked("shop.Till", 6, 0.0)]), Default::default()).unwrap();
    assert_eq!(ranking.origin, RankingOrigin::WholeProgram);
    assert!(ranking.warnings[0].starts_with("the ranking is empty"));
}

#[test]
fn a_failing_test_ranks_what_it_calls_nearest_first() {
    let ranking = rank(&[failure("shop.TillTest", "", vec![])], None, Default::default()).unwrap();
    // `add`; the set-up's constructor; the tax that it creates, and the one that nothing does; a helper.
    assert_eq!((ranking.origin, lines(&ranking)), (RankingOrigin::Failures, vec![6, 7, 3, 13, 15, 14]));
    assert_eq!(rank(&[failure("TillTest", "", vec![])], None, Default::default()).unwrap(), ranking);
}

#[test]
fn a_frame_comes_before_all_else() {
    let frame = Frame { class: "shop.Flat".into(), method: "half".into(), line: Some(14) };
    assert_eq!(
        lines(&rank(&[failure("shop.TillTest", "", vec![frame])], None, Default::default()).unwrap())[..2],
        [14, 6]
    );
}

#[test]
fn evidence_is_used_as_far_as_it_is_allowed_and_leads_anywhere() {
    let origin = |test: &str, evidence| {
        let params = LocalisationParams { evidence, ..Default::default() };
        rank(&[failure(test, "", vec![])], Some(&[ranked("shop.Till", 6, 1.0)]), params).unwrap().origin
    };
    assert_eq!(origin("shop.TillTest", Evidence::Best), RankingOrigin::Ranking);
    assert_eq!(origin("shop.TillTest", Evidence::Failures), RankingOrigin::Failures);
    assert_eq!(origin("shop.TillTest", Evidence::Source), RankingOrigin::WholeProgram);
    assert_eq!(origin("groovy.TillTests", Evidence::Failures), RankingOrigin::Failures);
    assert_eq!(origin("groovy.Smoke", Evidence::Failures), RankingOrigin::WholeProgram);
}

#[test]
fn failures_and_the_ranking_reach_the_row() {
    let frame = |class: &str| vec![Frame { class: class.into(), method: "add".into(), line: None }];
    let failures = [
        failure("shop.TillTest", "org.junit.ComparisonFailure", frame("shop.TillTest")),
        failure("shop.TillTest", "java.lang.NullPointerException", frame("shop.Till")),
        failure("shop.OtherTest", "java.lang.StackOverflowError", vec![]),
        failure("shop.OtherTest", "shop.Steep", vec![]),
    ];
    let (source, given) = (shop(), [ranked("shop.Till", 6, 0.75), ranked("shop.Flat", 13, 0.25)]);
    let subject = open(source.path()).subject;
    let ranking = subject.localise(&failures, Some(&given), &Default::default()).unwrap();
    let extraction = subject.extract(&ranking, &failures, &Default::default()).unwrap();
    let value = |column: &str, classes| {
        let params = AggregationParams { statistics: vec![Statistic::Mean, Statistic::WeightedMean], classes };
        aggregate(&extraction, &params)
            [columns(&Default::default(), &params).iter().position(|it| it == column).unwrap()]
    };
    for (column, expected) in [
        ("F_TESTS", 4.0),
        ("F_TEST_CLASSES", 2.0),
        ("F_ASSERTION", 0.25),
        ("F_NULL_POINTER", 0.25),
        ("F_BOUNDS", 0.0),
        ("F_EXHAUSTION", 0.25),
        ("F_OWN_EXCEPTION", 0.25),
        ("F_CRASH", 0.5),
        ("F_CLASSES", 4.0),
        ("F_STATEMENTS", 7.0),
        ("F_TEST_FILES", 2.0),
        ("F_SUSPECTS", 2.0),
        ("F_TOP_TIE", 0.5),
        ("F_FLATNESS", 0.666667),
        ("F_LIBRARIES", 0.0),
        ("S_KIND_RETURN", 0.5),
        ("S_KIND_RETURN_weighted", 0.25),
        ("MC", 1.5),
        ("PubMC_weighted", 1.75),
    ] {
        assert_eq!(value(column, ClassSelection::All), expected, "{column}");
    }
    assert_eq!(value("MC", ClassSelection::Suspicious), 2.0);
}
