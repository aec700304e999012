//! Layout, comments and the order of files change no value.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use regex::Regex;

use super::*;

const SPACES: [&str; 8] =
    [" ", "\t\t", "\n", "\r\n\r\n", "\r", " /* class X { \"é */ ", " // } ' \r", "/** @see é\n */"];

fn sources() -> Vec<String> {
    let files =
        ["Definitions", "tricky/Nesting", "tricky/Generics", "tricky/Patterns", "tricky/Legacy", "tricky/Lambdas"];
    let comment = Regex::new("//.*|/\\*.*?\\*/").unwrap();
    files
        .map(|file| comment.replace_all(&fs::read_to_string(fixture(&format!("{file}.java"))).unwrap(), "").into())
        .into()
}

fn row_of(sources: &[String]) -> String {
    let names: Vec<String> = (0..sources.len()).map(|index| format!("F{index}.java")).collect();
    let files: Vec<(&str, &String)> = names.iter().map(String::as_str).zip(sources).collect();
    row(&open(folder(&files).path()))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 8, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 0, ..Default::default() })]

    #[test]
    fn reformatting_and_comments_change_nothing(choices in prop::collection::vec(0..SPACES.len(), 1..40)) {
        let gap = Regex::new(r#""[^"]*"|'[^']*'|\s+|[(){};,.]"#).unwrap();
        let mut spaces = choices.iter().cycle().map(|&choice| SPACES[choice]);
        let mut respace = |found: &regex::Captures<'_>| match (found[0].trim(), spaces.next().unwrap()) {
            (".", _) => ".".to_owned(),
            (token, space) => format!("{token} {space}"),
        };
        let reformatted: Vec<String> = sources().iter().map(|source| gap.replace_all(source, &mut respace).into()).collect();
        prop_assert!(row_of(&reformatted) == row_of(&sources()));
    }

    #[test]
    fn the_order_of_files_changes_nothing(shuffled in Just(with_a_hierarchy()).prop_shuffle()) {
        prop_assert!(row_of(&shuffled) == row_of(&with_a_hierarchy()));
    }
}

fn with_a_hierarchy() -> Vec<String> {
    let more = [
        "class A extends B { class In extends Deep { int n = LIMIT + size(); } }",
        "class B extends C { static final int LIMIT = MOST + 1; }",
        "class C { static final int MOST = 2; static class Deep { int size() { return new A().hashCode(); } } }",
    ];
    [sources(), more.map(String::from).into()].concat()
}
