//! Rules about the code itself.

use crate::sandbox::{checkout, files_under};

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
