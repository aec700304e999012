use std::path::Path;

use eapr_base::Store;
use eapr_jvm::{Options, Project, Spectrum};
use eapr_source::discover;
use proptest::prelude::*;

use super::specification::cases;
use super::wrapper::{MethodText, wrap};
use super::{Checker, Specification};
use crate::code::MethodIndex;

/// A method of the fixture, its specification, the verdict, and words of the first reason.
#[rustfmt::skip]
const VERDICTS: &[(&str, &str, &str, &str)] = &[
    ("dearest", r"ensures (\exists int i; 0 <= i && i < prices.length; prices[i] == \result);", "revealing", "findsTheDearestDebt violates `ensures"),
    ("dearest", r"ensures \forall int i; 0 <= i < prices.length; \result >= prices[i]; pure", "weak", ""),
    ("dearest", r"ensures \result == prices[0];", "rejected", "passing test shop.ShelfTest#findsTheDearest violates"),
    ("dearest", r"ensures prices[7] > 0;", "rejected", "prices[7]"),
    ("dearest", r"requires prices.length > 0; ensures true;", "rejected", "refusesNoPrices violates `requires prices.length > 0;`"),
    ("dearest", r"ensures \result > 0 <==> prices[0] > 0; ensures \result == 0 ==> false ==> false;", "weak", ""),
    ("dearest", r"ensures prices[0] < 0 ? \result < 0 : \result > 0;", "revealing", "Debt"),
    ("dearest", r"public normal_behavior requires prices.length > 0; assignable \nothing; ensures \result < 10;
                  also exceptional_behavior requires prices.length == 0; signals_only IllegalArgumentException;
                  signals (RuntimeException e) e.getMessage().length() == 5;", "weak", ""),
    ("dearest", r"normal_behavior ensures true;", "rejected", "refusesNoPrices violates `normal_behavior`"),
    ("dearest", r"exceptional_behavior requires true;", "rejected", "findsTheDearest violates"),
    ("dearest", r"signals_only IllegalStateException, ArithmeticException;", "rejected", "refusesNoPrices"),
    ("dearest", r"signals (IllegalArgumentException) prices.length > 0;", "rejected", "refusesNoPrices"),
    ("dearest", r"ensures \result == dearest(prices);", "weak", ""),
    ("dearest", r"ensures \result >= smallest;", "malformed", "`ensures \\result >= smallest;`: cannot find symbol"),
    ("dearest", r"ensures \result + 1;", "malformed", "int cannot be converted"),
    ("raise", r"ensures (\forall int i; 0 <= i && i < prices.length; prices[i] == \old(prices[i]) + step);", "weak", ""),
    ("raise", r"ensures (\forall int i; i >= 0 && prices.length > i ==> prices[i] == \old(prices[i]));", "rejected", "raisesEveryPrice"),
    ("raise", r"ensures (\forall int i, j; 0 <= i && i < j && j < prices.length; prices[i] < prices[j]);", "weak", ""),
    ("raise", r"ensures (\forall int i, j; 0 <= i < j < prices.length; prices[j] - prices[i] < 999);", "rejected", "raises"),
    ("raise", r"ensures \old(prices[2]) == \old(prices[2] + 0) && total(prices) == \old(total(prices)) + 3 * step;", "weak", ""),
    ("add", r"ensures count == \old(count) + 1 && \result.size() == \old(names.size()) + 1;", "weak", ""),
    ("add", r"ensures (\forall int i; 0 <= i && i < \old(count); names.get(i).equals(\old(this.names.get(i))));", "weak", ""),
    ("add", r"ensures this.count == \old(this.count);", "rejected", "addsInOrder"),
    ("total", r"ensures \result == (\sum int i; 0 <= i && i < prices.length; prices[i]);", "weak", ""),
    ("total", r"ensures \result == (\sum int i; 1 <= i && i < prices.length; prices[i]);", "rejected", "raises"),
];

#[test]
fn the_tests_tell_a_wrong_specification_from_one_that_reveals_the_bug() {
    let has_jars = ["junit4", "asm"].iter().all(|jar| Path::new(&format!("/usr/share/java/{jar}.jar")).exists());
    let Some(_) = eapr_testing::need("JUnit 4 and ASM in /usr/share/java", has_jars.then_some(()))
        .and(eapr_testing::program("javac"))
    else {
        return;
    };
    let cache = tempfile::tempdir().unwrap();
    let store = Store::open(cache.path());
    let source = discover(&eapr_testing::checkout("tests/fixtures/llm/shelf"), &[]).unwrap().source;
    let project =
        Project::open(&source, &Options { offline: true, unconfined: true, ..Options::default() }, &store).unwrap();
    let (spectrum, index) =
        (Spectrum::of(&project, &store).unwrap(), MethodIndex::of_project(&project, &store).unwrap());
    let mut runner = project.runner();
    for &(name, jml, expected, words) in VERDICTS {
        let method = index.method_named("shop.Shelf", name).unwrap();
        let checker =
            Checker { project: &project, index: &index, method, tests: spectrum.tests.iter().collect(), openjml: None };
        let verdict = checker.check(&Specification::in_text(&format!("/*@ {jml} @*/")), &mut runner).unwrap();
        assert_eq!(verdict.name(), expected, "{jml}: {verdict:?}");
        assert!(verdict.reasons().first().map_or("", String::as_str).contains(words), "{jml}: {verdict:?}");
    }
}

/// What is found wrong before any compiler runs.
fn fault(jml: &str) -> Option<String> {
    let method = MethodText {
        before: "class A {",
        header: "int f(int[] a) ",
        rest: "{ return 0; } }",
        name: "f",
        parameters: vec!["a"],
    };
    cases(jml).map_or_else(Some, |cases| wrap(&method, &cases).err().map(|faults| faults.join("\n")))
}

#[test]
fn a_malformed_specification_is_told_what_to_mend() {
    assert_eq!(fault(r"requires a != null; ensures \result == 0;"), None);
    for (jml, words) in [
        ("", "no JML clause"),
        (r"assignable \nothing;", "no JML clause"),
        ("ensures;", "says nothing"),
        (r"ensures \result > 0", "a `;` at its end"),
        ("requires a != null\nensures true;", "`requires a != null` needs"),
        (r"ensures (\result > 0;", "balanced brackets"),
        ("loop_invariant true;", "`loop_invariant` does not begin"),
        (r"requires \result > 0;", "only in `ensures`"),
        (r"requires \old(a) == a;", "no meaning in `requires`"),
        (r"ensures \result = 0;", "changes a value"),
        (r"ensures true ==> ;", "operand is missing"),
        (r"ensures \fresh(a);", r"`\fresh` cannot be checked"),
        (r"ensures (\forall int i; 0 <= i; a[i] > 0);", "`i` needs two bounds"),
        (r"ensures (\forall Object o; true; true);", "over integers"),
        (r"ensures (\forall int i; 0 <= i < 2; \old(get(i)) > 0);", "only arrays"),
        ("signals_only Exception || true;", "not the name of an exception"),
        (r"signals Exception;", "must begin as"),
    ] {
        assert!(fault(jml).is_some_and(|fault| fault.contains(words)), "{jml}: {:?}", fault(jml));
    }
}

#[test]
fn only_the_annotations_before_the_method_are_taken_from_a_reply() {
    let reply = "Here:\n```java\n/*@ requires a > 0;\n  @ pure\n  @*/\n//@ ensures b; // why\nint f() {\n//@ loop_invariant c;\n}\n```";
    let specification = Specification::in_text(reply);
    assert_eq!(specification.annotations(), "//@ requires a > 0;\n//@ pure\n//@ ensures b; // why\n");
    assert_eq!(specification.unchecked(), ["pure"]);
    assert_eq!(Specification::in_text(&specification.annotations()), specification);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_clause_is_refused_or_gives_java_with_no_jml_left(
        keyword in "ensures|signals|signals_only|requires",
        body in r"((\\forall int i;|\\sum int i, j;|0 <= i < 2;|\\old\(a\[i\]\)|\\old|\\result|\(|\)|\[|\]|==>|<|&&|\?|:|;|,|\.|a|i) ){0,9}",
    ) {
        let jml = format!("{keyword} {body};");
        let method = MethodText { before: "", header: "int f() ", rest: "{}", name: "f", parameters: Vec::new() };
        if let Ok(Ok(wrapped)) = cases(&jml).map(|cases| wrap(&method, &cases)) {
            prop_assert!(!wrapped.text.contains('\\') && !wrapped.text.contains("==>"), "{}", wrapped.text);
        }
    }
}
