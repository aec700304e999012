//! Includes and excludes, in the patterns that Ant, Maven and Gradle share.

use regex::Regex;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PathFilter {
    /// With none, all are included.
    pub includes: Vec<String>,
    pub excludes: Vec<String>,
}

impl PathFilter {
    pub fn matcher(&self) -> impl Fn(&str) -> bool + use<> {
        let [includes, excludes] = [&self.includes, &self.excludes]
            .map(|patterns| Vec::from_iter(patterns.iter().filter_map(|pattern| Regex::new(&as_regex(pattern)).ok())));
        move |path| {
            let matches = |pattern: &Regex| pattern.is_match(path);
            (includes.is_empty() || includes.iter().any(matches)) && !excludes.iter().any(matches)
        }
    }
}

fn as_regex(pattern: &str) -> String {
    if let Some(regex) = pattern.strip_prefix("%regex[").and_then(|rest| rest.strip_suffix(']')) {
        return format!("^(?:{regex})$");
    }
    let pattern = pattern.trim().replace('\\', "/") + if pattern.ends_with('/') { "**" } else { "" };
    let part = |part: &str| match part {
        "**" => "(?:/[^/]+)*".to_owned(),
        _ => format!("/{}", regex::escape(part).replace(r"\*", "[^/]*").replace(r"\?", "[^/]")),
    };
    // Each part brings the slash before it, and a path has none before its first.
    let parts: String = pattern.split('/').filter(|part| !part.is_empty()).map(part).collect();
    let first = parts.strip_prefix("(?:/[^/]+)*/").map(|rest| format!("(?:.*/)?{rest}"));
    format!("^{}$", first.or(parts.strip_prefix('/').map(str::to_owned)).unwrap_or(".*".to_owned()))
}

#[test]
fn patterns_match_as_ants_do() {
    let cases = [
        ("**/*Test.java", "ATest.java a/b/ATest.java", "ATest.javax a/TestA.java"),
        ("a/**", "a/b a/b/c", "ab/c b/a/c"),
        ("a/", "a/b/c", "b/a"),
        ("a/**/B?.java", "a/B1.java a/x/y/B2.java", "a/B.java"),
        ("**/*$*", "a/A$B.class", "a/A.class"),
        ("*.txt", "a.txt", "a/b.txt"),
        ("**", "a a/b", ""),
        ("%regex[.*(Cat|Dog).*]", "a/CatTest.class", "a/Cow.class"),
    ];
    for (pattern, included, others) in cases {
        let matches = PathFilter { includes: vec![pattern.to_owned()], excludes: Vec::new() }.matcher();
        assert!(included.split_whitespace().all(&matches) && !others.split_whitespace().any(&matches), "{pattern}");
    }
}
