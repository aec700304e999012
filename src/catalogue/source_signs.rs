//! What one file's tokens show of the Java and the test framework that it needs.

use eapr_java::lexer::{Token, tokens};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TestFramework {
    /// JUnit 3 or 4.
    OldJUnit,
    Jupiter,
    TestNg,
}

/// The frameworks that a file of tests may be written for.
pub fn test_frameworks(source: &str) -> Vec<TestFramework> {
    let words: Vec<&str> = tokens(source).iter().map(|token| token.text).collect();
    let named = |at: usize| match words[at..] {
        ["org", ".", "junit", ".", "jupiter", ..] => Some(TestFramework::Jupiter),
        ["org", ".", "junit", ".", "platform" | "Assert" | "Assume", ..] => None,
        ["org", ".", "junit", ".", ..] | ["junit", ".", "framework", ..] => Some(TestFramework::OldJUnit),
        ["org", ".", "testng", ".", "annotations", ..] => Some(TestFramework::TestNg),
        _ => None,
    };
    let mut frameworks: Vec<_> = (0..words.len()).filter_map(named).collect();
    frameworks.dedup();
    // A test for JUnit 3 may have its framework from a superclass.
    let has_test = || words.windows(2).any(|pair| pair[0] == "void" && pair[1].starts_with("test"));
    if frameworks.is_empty() && words.contains(&"extends") && has_test() {
        frameworks.push(TestFramework::OldJUnit);
    }
    frameworks
}

/// The newest syntax after Java 8 that a file is seen to use, with the release that brought it.
pub fn newest_syntax(source: &str) -> Option<(u32, &'static str)> {
    let tokens = tokens(source);
    (0..tokens.len()).filter_map(|at| syntax_at(&tokens[at..])).max()
}

fn syntax_at(tokens: &[Token]) -> Option<(u32, &'static str)> {
    let text = |at: usize| tokens.get(at).map_or("", |token| token.text);
    let is_name = |at: usize| tokens.get(at).is_some_and(|token| token.is_name()) && text(at) != "instanceof";
    // Before Java 10 and 16 a class could be called `var` or `record`, though by custom none is.
    match text(0) {
        "var" if is_name(1) && matches!(text(2), "=" | ":") => Some((10, "`var`")),
        "case" => {
            let end = tokens.iter().find(|token| matches!(token.text, ":" | "->"))?;
            (end.text == "->").then_some((14, "a `case` with an arrow"))
        }
        quoted if quoted.starts_with("\"\"\"") => Some((15, "a text block")),
        "record" if is_name(1) && matches!(text(2), "(" | "<") => Some((16, "a record")),
        "instanceof" if is_name(1) && is_name(2) => Some((16, "a pattern")),
        "sealed" if matches!(text(1), "class" | "interface" | "abstract") => Some((17, "a sealed class")),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::TestFramework::{Jupiter, OldJUnit, TestNg};
    use super::*;

    #[test]
    fn only_code_that_java_8_refuses_is_a_sign() {
        for (code, release) in [
            ("for (var item : items) {}", Some(10)),
            ("switch (a) { case 1, 2 -> f(); }", Some(14)),
            ("var s = \"\"\"\n a\"\"\";", Some(15)),
            ("record Pair<T>(T a) {}", Some(16)),
            ("if (a instanceof String s) {}", Some(16)),
            ("sealed interface A {}", Some(17)),
            ("int var = 1; Record record = record(var); boolean sealed = var instanceof A;", None),
            ("b = record instanceof A ? var : c; switch (a) { case 1: f(x -> x); }", None),
            ("// var a = 1;\nString s = \"record A() {}\", empty = \"\";", None),
        ] {
            assert_eq!(newest_syntax(code).map(|(release, _)| release), release, "{code}");
        }
    }

    #[test]
    fn a_framework_is_known_by_the_names_in_the_code() {
        for (code, frameworks) in [
            ("import org.junit.jupiter.api.Test; // was org.junit.Test", &[Jupiter][..]),
            ("import org.testng.annotations.Test; import static org.junit.Assert.fail;", &[TestNg]),
            ("import org.junit.*; import org.junit.jupiter.api.Assertions;", &[OldJUnit, Jupiter]),
            ("class A extends junit.framework.TestCase {}", &[OldJUnit]),
            ("class A extends Base { public void testIt() {} }", &[OldJUnit]),
            ("class Helper {}", &[]),
        ] {
            assert_eq!(test_frameworks(code), frameworks, "{code}");
        }
    }
}
