//! Every test runs as its framework would run it.

use super::*;
use crate::repair::eapr;

fn run(sandbox: &Sandbox, verb: &str) -> Ran {
    with_no_build_tool(sandbox, verb, &[])
}

#[test]
fn only_the_test_of_the_bug_fails_however_the_others_are_written() {
    let names = [
        "same-named-resources",
        "static-nested-tests",
        "suite-method",
        "system-class-loader",
        "timeout-as-steps",
        "trapped-exit",
    ];
    for name in names {
        let Some(sandbox) = fixture(name) else { return };
        let (count, failing) = outcome(&run(&sandbox, "localise"));
        let is_the_bug = |test: &String| test.contains("aWeekCosts") || test.contains("days7");
        assert!(count == 3 && failing.len() == 1 && is_the_bug(&failing[0]), "{name}: {count} {failing:?}");
    }
}

#[test]
fn a_test_that_needs_its_class_a_new_jvm_or_unspoilt_files_gets_it() {
    for (name, line) in [
        ("ordered-tests", "parcels - count"),
        ("once-per-jvm", "days >= 7"),
        ("unstable-test-names", "days >= 7"),
        ("candidate-spoils-files", "size + 8"),
    ] {
        let Some(sandbox) = fixture(name) else { return };
        assert_adds(&run(&sandbox, "repair"), line);
    }
}

#[test]
fn a_passing_test_that_needs_another_class_before_it_rejects_no_right_patch() {
    let Some(sandbox) = java_sandbox() else { return };
    sandbox.write(
        "p/Age.java",
        "class Age {\n static boolean adult(int age) {\n return age > 18;\n }\n static int set;\n}\n",
    );
    // A slow suite is not run again before the search.
    sandbox.write("p/ATest.java", test_class("ATest", &[("sets", "Age.set = 1; Thread.sleep(700);")]));
    sandbox.write("p/BTest.java", test_class("BTest", &[("needs", "assert !Age.adult(17) && Age.set == 1;")]));
    sandbox.write("p/CTest.java", test_class("CTest", &[("eighteen", "assert Age.adult(18);")]));
    assert_adds(&run(&sandbox, "repair"), "age >= 18");
}

#[test]
fn a_slow_test_is_no_bug_and_still_has_its_say() {
    let Some(sandbox) = java_sandbox() else { return };
    sandbox.write("p/Age.java", "class Age {\n static boolean adult(int age) {\n return age > 18;\n }\n}\n");
    sandbox.write("p/ATest.java", test_class("ATest", &[("slow", "assert !Age.adult(17); Thread.sleep(900);")]));
    sandbox.write("p/BTest.java", test_class("BTest", &[("eighteen", "assert Age.adult(18);")]));
    let ran = with_no_build_tool(&sandbox, "repair", &["--test-timeout", "600ms"]).says("2 tests, 1 failing");
    assert_adds(&ran, "age >= 18");
}

#[test]
fn a_class_may_mix_frameworks_and_a_constructor_that_throws_is_a_failure() {
    let Some(sandbox) = java_sandbox() else { return };
    sandbox.write("p/A.java", "class A { static int one() { return 1; } }");
    let both = "@org.junit.Test public void four() {} @org.junit.jupiter.api.Test void five() { assert A.one() == 2; }";
    sandbox.write("p/MixedTest.java", format!("public class MixedTest {{ {both} }}"));
    let throws = "public OldTest() { throw new IllegalStateException(); } public void testIt() {}";
    sandbox.write("p/OldTest.java", format!("public class OldTest extends junit.framework.TestCase {{ {throws} }}"));
    assert_eq!(outcome(&run(&sandbox, "localise")), (3, vec!["MixedTest#five".into(), "OldTest".into()]));
}

#[test]
fn a_line_that_only_the_first_test_runs_counts_for_all_that_need_it() {
    let Some(sandbox) = fixture("initialiser-rank") else { return };
    let report = run(&sandbox, "localise").json();
    let line = report["lines"].as_array().unwrap().iter().find(|row| row["line"] == 4).unwrap();
    assert_eq!([&line["failing"], &line["passing"]], [1, 2]);
}

#[test]
fn a_huge_method_is_ranked_and_a_long_chain_compiles() {
    let Some(sandbox) = java_sandbox() else { return };
    let (sums, chain) = ("n += 1000 * m;\n".repeat(7000), ".append(1)".repeat(600));
    let members = format!("static int f(int n, int m) {{\n{sums}return n; }}\nObject g = new StringBuilder(){chain};");
    sandbox.write("p/A.java", format!("class A {{ {members} }}"));
    sandbox.write("p/ATest.java", test_class("ATest", &[("t", "assert A.f(0, 1) == 0;")]));
    eapr(&sandbox, &["localise", "p"]).exits(0).says(",A.java,A,7001,");
}
