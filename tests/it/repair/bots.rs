//! What a bot needs of `eapr repair`: its own build as the last check, formats to post, and errors to tell apart.

use serde_json::Value;

use super::{eapr, java_sandbox};
use crate::sandbox::{Ran, Sandbox, files_under};

/// Both `a * b` and `a + b` pass its test. Its path, its comment and its failure's message all look like markup.
const PATH: &str = "my [code]/A.java";
const SOURCE: &str =
    "class A {\r\n/*\r\n```\r\n<script> @team é\r\n*/ static int f(int a, int b) {\r\n return a - b; }}";

fn bug() -> Option<Sandbox> {
    let sandbox = java_sandbox()?;
    sandbox.write(&format!("p/{PATH}"), SOURCE);
    let check = "assert A.f(2, 2) == 4 : \"`` <img src=x> [a](b) **c** {0}\";";
    sandbox.write("p/ATest.java", format!("public class ATest {{ @org.junit.Test public void t() {{ {check} }} }}"));
    Some(sandbox)
}

#[test]
fn a_patch_that_the_users_command_refuses_gives_way_to_the_next() {
    let Some(sandbox) = bug() else { return };
    let before = files_under(&sandbox.path("p"));
    eapr(&sandbox, &["repair", "p"]).exits(0).says("+ return a + b;");
    let ran = eapr(&sandbox, &["repair", "p", "--verify", &format!("grep -F 'a * b' '{PATH}'")]).exits(0);
    ran.says("+ return a * b;").says("--verify refuses a patch").says("and the command of --verify");
    let refused = eapr(&sandbox, &["repair", "p", "--verify", "false", "--max-candidates", "20"]).exits(1);
    assert_eq!(refused.says("the command of --verify refused").stdout, "");
    eapr(&sandbox, &["repair", "p", "--verify", "touch made"]).exits(0);
    assert_eq!(files_under(&sandbox.path("p")), before);

    eapr(&sandbox, &["repair", "p", "--verify", "mvn test && true"]).exits(2).says("no shell");
    eapr(&sandbox, &["repair", "p", "--verify", "./absent"]).exits(2).says("check the program of --verify");
}

#[test]
fn the_projects_text_stays_text_in_a_comment() {
    let Some((sandbox, cmark)) = bug().zip(eapr_testing::program("cmark-gfm")) else { return };
    sandbox.write("comment.md", eapr(&sandbox, &["repair", "p", "--format", "markdown"]).exits(0).stdout);
    let html = Ran::of(sandbox.command(cmark).args(["--unsafe", "-e", "autolink", "comment.md"])).exits(0).stdout;
    let tags = html.split('<').skip(1).filter_map(|tag| tag.trim_start_matches('/').split([' ', '>']).next());
    assert_eq!(Vec::from_iter(std::collections::BTreeSet::from_iter(tags)), ["code", "h3", "li", "p", "pre", "ul"]);
    let code = String::from_iter(html.split("<code").skip(1).filter_map(|part| part.split("</code>").next()));
    for text in ["`` &lt;img src=x&gt; [a](b) **c**", "&lt;script&gt; @team é", "+ return a + b;"] {
        assert!(code.contains(text), "{text} in {html}");
    }
}

#[test]
fn a_code_scanning_fix_makes_the_same_file_as_the_diff() {
    let Some(sandbox) = bug() else { return };
    let log = eapr(&sandbox, &["repair", "p", "--format", "sarif"]).exits(0).json();
    let result = &log["runs"][0]["results"][0];
    assert_eq!(result["locations"][0]["physicalLocation"]["region"]["startLine"], 6);
    assert!(result["fixes"][0]["description"]["text"].as_str().unwrap().contains(r"my \[code\]"));
    let change = &result["fixes"][0]["artifactChanges"][0];
    assert_eq!(change["artifactLocation"]["uri"], "my%20%5Bcode%5D/A.java");
    let replacement = &change["replacements"][0];
    let byte = |line: &Value, column: &Value| {
        let before = SOURCE.split_inclusive('\n').take(line.as_u64().unwrap() as usize - 1);
        before.map(str::len).sum::<usize>() + column.as_u64().unwrap() as usize - 1
    };
    let (region, mut fixed) = (&replacement["deletedRegion"], SOURCE.to_owned());
    let range = byte(&region["startLine"], &region["startColumn"])..byte(&region["endLine"], &region["endColumn"]);
    fixed.replace_range(range, replacement["insertedContent"]["text"].as_str().unwrap());
    assert_eq!(fixed, SOURCE.replace("a - b", "a + b"));

    sandbox.edit("p/ATest.java", "== 4", "== 7919");
    let log = eapr(&sandbox, &["repair", "p", "--format", "sarif", "--max-candidates", "5"]).exits(1).json();
    assert_eq!(log["runs"][0]["results"], serde_json::json!([]));
}

#[test]
fn errors_have_codes() {
    let Some(sandbox) = bug() else { return };
    let code = |args: &[&str]| eapr(&sandbox, &[args, &["--json"]].concat()).exits(2).json()["code"].clone();
    assert_eq!(code(&["repair", "absent"]), "bad-input");
    assert_eq!(code(&["repair", "p", "--jdk", "p"]), "no-jdk");
    assert_eq!(code(&["assess", "p", "--patch", "p/ATest.java"]), "bad-patch");
    sandbox.edit("p/ATest.java", "== 4", "== 0");
    assert_eq!(code(&["repair", "p"]), "no-test-fails");
    sandbox.edit("p/ATest.java", "== 0", "== nought");
    // The second time, the failure comes from the cache.
    assert_eq!([code(&["repair", "p"]), code(&["repair", "p"])], ["does-not-compile"; 2]);
    std::fs::remove_file(sandbox.path("p/ATest.java")).unwrap();
    assert_eq!(code(&["repair", "p"]), "no-tests");
}
