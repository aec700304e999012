//! `eapr tools`, and the tools that `eapr recommend` sets aside.

use serde_json::Value;

use crate::sandbox::{Sandbox, checkout};

const SOURCE: &str = "p/src/main/java/example/Years.java";
const TEST: &str = "p/src/test/java/example/YearsTest.java";

/// With `leap-year`, which is for Java 8 and JUnit 4, as `p`.
fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(&checkout("datasets/example/programs/leap-year"), "p");
    sandbox
}

fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap()).collect()
}

fn reasons(sandbox: &Sandbox, args: &[&str]) -> Vec<String> {
    let advice = sandbox.eapr(&[&["recommend", "p", "--json"], args].concat()).json();
    each(&advice["bugs"][0]["set_aside"], "reason").into_iter().map(String::from).collect()
}

#[test]
fn every_block_can_be_appended_to_a_study() {
    let sandbox = Sandbox::new();
    let listed = sandbox.eapr(&["tools", "--json"]).exits(0).json();
    let names = each(&listed["tools"], "name");
    let printed = sandbox.eapr(&["tools", &names.join(","), "arja"]).exits(0).stdout;
    let declared: Value = toml::from_str(&printed).unwrap();
    assert_eq!(each(&declared["tool"], "name"), names);
    for tool in declared["tool"].as_array().unwrap() {
        let tool: eapr_repair::DeclaredTool = serde_json::from_value(tool.clone()).unwrap();
        assert_eq!(tool.check().err().map(|bad| bad.message), None, "{}", tool.name);
        assert!(tool.command.iter().all(|argument| !argument.is_empty() && !argument.contains('$')), "{}", tool.name);
    }
    sandbox.write("eapr.toml", format!("extends = 'built-in'{printed}"));
    sandbox.eapr(&["attempt", "--tools", "Nopal"]).exits(2).says("did you mean `Nopol`?");
}

#[test]
fn a_block_that_was_not_run_says_so() {
    let sandbox = Sandbox::new();
    let table = sandbox.eapr(&["tools"]).exits(0).stdout;
    for tool in sandbox.eapr(&["tools", "--json"]).json()["tools"].as_array().unwrap() {
        let (name, is_untried) = (tool["name"].as_str().unwrap(), tool["checked"] == "not-run");
        assert_eq!(tool["trial"].is_null(), is_untried, "{name}");
        assert_eq!(table.lines().find(|row| row.starts_with(name)).unwrap().contains("not run"), is_untried);
        assert_eq!(sandbox.eapr(&["tools", name]).stdout.contains("has not been run"), is_untried);
    }
}

#[test]
fn a_wrong_name_gets_a_remedy_and_no_block() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.eapr(&["tools", "ARJA", "Nopal"]).exits(2).says("did you mean `Nopol`?").stdout, "");
    sandbox.eapr(&["tools", "xyz"]).exits(2).says("`eapr tools` lists them");
    sandbox.eapr(&["tools", "eapr"]).exits(2).says("`eapr repair DIR`");
}

#[test]
fn tests_for_junit_5_set_every_outside_tool_aside_but_those_that_are_named() {
    let sandbox = project();
    sandbox.edit(TEST, "org.junit.Test", "org.junit.jupiter.api.Test");
    let ran = sandbox.eapr(&["recommend", "p", "--html", "p.html"]).exits(0);
    ran.says("the tests are written for JUnit 5").says("`eapr repair DIR` runs the tool called eapr.");
    assert!(sandbox.read("p.html").contains("written for JUnit 5"));
    let none_left = sandbox.eapr(&["recommend", "p", "--min-chance", "99%"]).exits(1);
    none_left.says("`eapr repair p`").says("`eapr tools mini-swe-agent`");
    let none_left = sandbox.eapr(&["recommend", "p", "--min-chance", "99%", "--json"]).exits(1).json();
    assert_eq!(none_left["bugs"][0]["chance"].as_f64(), Some(0.0));
    sandbox.eapr(&["tools", "mini-swe-agent"]).exits(0);

    let advice = eapr::Selector::built_in().recommend(&[eapr::Program::new(sandbox.path("p"))], &Default::default());
    let advice = advice.unwrap();
    assert_eq!((advice.tools.len(), &*advice.tools[0].tool, advice.bugs[0].set_aside.len()), (1, "eapr", 11));

    let kept = sandbox.eapr(&["recommend", "p", "--tools", "arja", "--json"]).exits(0).says("ARJA is kept").json();
    assert_eq!(each(&kept["tools"], "tool"), ["ARJA"]);
    assert_eq!(kept["bugs"][0]["set_aside"], serde_json::json!([]));
}

#[test]
fn in_a_mixed_suite_the_failing_tests_decide() {
    let sandbox = project();
    let test = "package example; import org.testng.annotations.Test; class NewTest { @Test void fails() {} }";
    sandbox.write("p/src/test/java/example/NewTest.java", test);
    assert_eq!(reasons(&sandbox, &[]), [""; 0]);
    assert_eq!(reasons(&sandbox, &["--failing", "NewTest", "--failing", "YearsTest"]), [""; 0]);
    assert!(reasons(&sandbox, &["--failing", "NewTest"])[0].ends_with("the failing tests are written for TestNG"));
}

#[test]
fn a_newer_java_sets_tools_aside_for_that_bug_alone() {
    let sandbox = project();
    sandbox.copy(&sandbox.path("p"), "old");
    sandbox.edit("p/pom.xml", "source>8<", "source>17<");
    let advice = sandbox.eapr(&["recommend", "p", "old", "--json"]).exits(0).json();
    let attempts = advice["tools"].as_array().unwrap();
    let on = |bug: &str| Vec::from_iter(attempts.iter().filter(|it| it["bug"] == bug).map(|it| it["tool"].clone()));
    assert_eq!((on("p"), on("old").len()), (vec!["eapr".into(), "Nopol".into()], 12));
    let reason = "it takes Java 8 at most, and pom.xml asks for Java 17";
    assert_eq!(each(&advice["bugs"][0]["set_aside"], "reason"), [reason; 10]);
}

#[test]
fn syntax_counts_only_where_the_build_states_no_level() {
    let sandbox = project();
    sandbox.write(SOURCE, sandbox.read(SOURCE) + "record Year(int number) {}");
    assert_eq!(reasons(&sandbox, &[]), [""; 0]);
    sandbox.write("p/pom.xml", "<project/>");
    assert!(reasons(&sandbox, &[])[0].ends_with("src/main/java/example/Years.java has a record (Java 16)"));
}
