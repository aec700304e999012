//! Which of the compiled classes a suite gives to its frameworks.

use std::sync::LazyLock;

use regex::Regex;

use super::build::{PathFilter, ProjectFiles, Suite, inside};

/// A class of the test source.
pub struct TestClass {
    pub name: String,
    /// The folder that it is compiled to, from the top.
    pub output: String,
    /// Whether it declares what looks like a test, and can be run.
    pub has_tests: bool,
    pub uses_jupiter: bool,
}

impl TestClass {
    pub fn new(name: &str, output: &str, bytes: &[u8], source: &str) -> Self {
        let pool = String::from_utf8_lossy(bytes);
        let simple = name.rsplit(['.', '$']).next().unwrap_or(name);
        let is_declared = |words: &str| {
            source.match_indices(&format!("{words} {simple}")).any(|(at, found)| {
                !source[at + found.len()..].starts_with(|next: char| next.is_alphanumeric() || next == '_')
            })
        };
        let is_annotated = ["junit/Test;", "api/Test;", "params/ParameterizedTest;", "annotations/Test;"]
            .iter()
            .any(|it| pool.contains(it));
        let is_test_case =
            !name.contains('$') && pool.contains("junit/framework/TestCase") && source.contains("void test");
        let has_tests = (is_annotated || is_test_case)
            && !["abstract class", "abstract static class", "interface"].into_iter().any(is_declared);
        Self {
            name: name.to_owned(),
            output: output.to_owned(),
            has_tests,
            uses_jupiter: pool.contains("org/junit/jupiter/"),
        }
    }

    fn is_anonymous(&self) -> bool {
        self.name.split('$').skip(1).any(|part| part.starts_with(|first: char| first.is_ascii_digit()))
    }
}

/// `patterns` are the user's, which take the place of the build's. With no build, nested classes are run as Jupiter's
/// launcher runs them, and JUnit 4's are taken for helpers.
pub fn holders(
    suite: &Suite,
    classes: &[TestClass],
    patterns: &[glob::Pattern],
    project: &ProjectFiles,
    is_plain: bool,
) -> Vec<String> {
    let outputs: Vec<String> = suite.outputs.iter().filter_map(|output| inside(output)).collect();
    let is_included = listed_in_files(suite, project).unwrap_or(suite.classes.clone()).matcher();
    let is_wanted = |class: &&TestClass| {
        let outermost = class.name.split('$').next().unwrap_or_default();
        let names = [&class.name, outermost].map(|name| [name, name.rsplit('.').next().unwrap_or(name)]);
        let is_in_build = is_included(&(class.name.replace('.', "/") + ".class"));
        match class.name.contains('$') {
            true if class.is_anonymous() || !is_in_build || is_plain && !class.uses_jupiter => false,
            _ if patterns.is_empty() => is_in_build,
            _ => patterns.iter().any(|pattern| names.as_flattened().iter().any(|name| pattern.matches(name))),
        }
    };
    let mut holders: Vec<_> =
        classes.iter().filter(|it| outputs.contains(&it.output)).filter(is_wanted).map(|it| it.name.clone()).collect();
    holders.sort();
    holders
}

/// The classes and packages that TestNG's suite files name, if there are any.
fn listed_in_files(suite: &Suite, project: &ProjectFiles) -> Option<PathFilter> {
    static ENTRY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"<!--(?s:.*?)-->|<(class|package)\s+name\s*=\s*["']([^"']+)"#).expect("the pattern is valid")
    });
    let text: String = suite.suite_files.iter().filter_map(|file| project.text(&inside(file)?)).collect();
    let pattern = |found: regex::Captures| {
        let path = found.get(2)?.as_str().replace('.', "/");
        Some(if &found[1] == "class" { path + ".class" } else { path.replace('*', "**") + "/*.class" })
    };
    let includes: Vec<String> = ENTRY.captures_iter(&text).filter_map(pattern).collect();
    (!includes.is_empty()).then_some(PathFilter { includes, excludes: Vec::new() })
}
