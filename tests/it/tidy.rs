//! Rules about the code itself.

use crate::sandbox::{checkout, files_under};

/// From the top. A module may import from its own row and from those below.
const LAYERS: &[&[&str]] = &[
    &["lib", "main", "cli", "api", "fuzzing"],
    &["report"],
    &["study"],
    &["stages"],
    &["pipeline"],
    &["repair", "triage"],
    &["llm"],
    &["assess"],
    &["selector"],
    &["jvm"],
    &["features"],
    &["localise"],
    &["space", "portfolio"],
    &["learn"],
    &["java"],
    &["dataset"],
    &["store"],
    &["interrupt", "error", "testing", "threads", "words"],
];

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|modules| modules.contains(&module))
}

/// Each Rust file's path, layer and text.
fn sources() -> impl Iterator<Item = (String, usize, String)> {
    files_under(&checkout("src")).into_iter().filter(|(path, _)| path.ends_with(".rs")).map(|(path, bytes)| {
        let layer = layer(path.split(['/', '.']).next().unwrap()).unwrap_or_else(|| panic!("{path} is in no layer"));
        (path, layer, String::from_utf8(bytes).unwrap())
    })
}

#[test]
fn imports_point_down() {
    let import = regex::Regex::new(r"\bcrate::\{?(\w+)").unwrap();
    let mut upward = Vec::new();
    for (path, own, text) in sources() {
        let above = import.captures_iter(&text).filter(|found| layer(&found[1]).is_some_and(|used| used < own));
        upward.extend(above.map(|found| format!("{path} imports {}", &found[1])));
    }
    assert_eq!(upward, [""; 0]);
}

#[test]
fn nothing_below_the_stages_knows_salsa_or_the_terminal() {
    let knows = |text: &str| ["salsa::", "indicatif::", "println!"].iter().any(|word| text.contains(word));
    let below = sources().filter(|(path, own, _)| Some(*own) > layer("stages") && !path.contains("test"));
    let offenders: Vec<_> = below.filter(|(.., text)| knows(text)).map(|(path, ..)| path).collect();
    assert_eq!(offenders, [""; 0]);
}

#[test]
fn every_link_in_the_docs_leads_to_a_file() {
    let link = regex::Regex::new(r"\]\(([^)#:]+)[)#]").unwrap();
    let docs = files_under(&checkout("docs")).into_keys().map(|name| format!("docs/{name}"));
    let mut broken = Vec::new();
    for page in docs.chain(["README.md".to_owned()]).filter(|page| page.ends_with(".md")) {
        let (path, text) = (checkout(&page), std::fs::read_to_string(checkout(&page)).unwrap());
        let dead = link.captures_iter(&text).filter(|found| !path.with_file_name(&found[1]).exists());
        broken.extend(dead.map(|found| format!("{page}: {}", &found[1])));
    }
    assert_eq!(broken, [""; 0]);
}
