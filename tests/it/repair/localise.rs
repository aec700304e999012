//! `eapr localise`, and through it the runner.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{command, eapr, eventually, example, java_sandbox, processes_with, verdicts};
use crate::sandbox::{Ran, Sandbox, checkout, files_under, parse_csv};

fn line_of(sandbox: &Sandbox, file: &str, text: &str) -> String {
    (sandbox.read(file).lines().position(|line| line.contains(text)).unwrap() + 1).to_string()
}

#[test]
fn the_faulty_line_comes_first_in_a_maven_project_and_in_a_plain_folder() {
    let Some(sandbox) = java_sandbox() else { return };
    example(&sandbox, "address-book");
    let maven = eapr(&sandbox, &["localise", "address-book"]).exits(0).says("Maven").says("NullPointerException");
    let rows = parse_csv(&maven.stdout);
    let best: Vec<_> = rows.iter().filter(|row| row["score"] == rows[0]["score"]).map(|row| &row["line"]).collect();
    let faulty = line_of(&sandbox, "address-book/src/main/java/example/AddressBook.java", "email.endsWith");
    assert!(best.contains(&&faulty) && best.len() < rows.len(), "{}", maven.stdout);

    std::fs::remove_file(sandbox.path("address-book/pom.xml")).unwrap();
    assert_eq!(eapr(&sandbox, &["localize", "address-book"]).exits(0).stdout, maven.stdout);
}

#[test]
fn a_resource_beside_its_class_is_found_whatever_the_source_folder_is_called() {
    let Some(sandbox) = java_sandbox() else { return };
    let read =
        r#"public static String word() { return java.util.ResourceBundle.getBundle("p.words").getString("a"); }"#;
    sandbox.write("p/source/p/A.java", format!("package p;\npublic class A {{\n{read}\n}}\n"));
    sandbox.write("p/source/p/words.properties", "a=one\n");
    let test = |name, word| format!("@org.junit.Test public void {name}() {{ assert A.word().equals(\"{word}\"); }}");
    let tests = test("right", "one") + &test("wrong", "two");
    sandbox.write("p/tests/p/ATest.java", format!("package p; public class ATest {{ {tests} }}"));
    let report = eapr(&sandbox, &["localise", "p", "--json"]).exits(0).json();
    assert_eq!(verdicts(&report), BTreeMap::from([("p.ATest#right", "passed"), ("p.ATest#wrong", "failed")]));
}

#[test]
fn junit_3_4_and_5_run_side_by_side_each_test_with_its_own_lines() {
    let Some(sandbox) = java_sandbox() else { return };
    sandbox.copy(&checkout("tests/fixtures/repair/frameworks"), ".");
    let report = eapr(&sandbox, &["localise", ".", "--all", "--json"]).exits(0).json();
    let lines = report["tests"]
        .as_array()
        .unwrap()
        .iter()
        .map(|test| json!([test["test"], test["verdict"], test["lines"]["src/Sign.java"]]));
    let expected = json!([
        ["FiveTest#agrees[1]", "passed", [3, 6, 7]],
        ["FiveTest#agrees[2]", "failed", [3, 6, 7]],
        ["FiveTest$Inside#positive", "passed", [3, 4]],
        ["FourTest#agrees[0]", "passed", [3, 6, 7]],
        ["FourTest#agrees[1]", "failed", [3, 6, 7]],
        ["ThreeTest#testPositive", "passed", [3, 4]],
    ]);
    assert_eq!(Value::from_iter(lines), expected);

    let focused = eapr(&sandbox, &["localise", ".", "--failing", "FourTest#agrees", "--json"]).exits(0).json();
    assert_eq!(focused["ignored"], json!(["FiveTest#agrees[2]"]));
    eapr(&sandbox, &["localise", ".", "--failing", "ThreeTest"]).exits(2).says("ThreeTest should fail, but passes");
    eapr(&sandbox, &["repair", "."]).exits(0).says("+        if (value < 0) {");
}

#[test]
fn unruly_tests_fail_alone_and_leave_nothing_behind() {
    let Some(sandbox) = java_sandbox() else { return };
    sandbox.copy(&checkout("tests/fixtures/repair/unruly"), "unruly");
    let (before, temporary) = (files_under(&sandbox.path("unruly")), sandbox.path("tmp"));
    std::fs::create_dir(&temporary).unwrap();
    let args = ["localise", "unruly", "--json", "--test-timeout", "1s", "--jvm-arg=-Xmx96m"];
    let report = Ran::of(command(&sandbox, &args).env("TMPDIR", &temporary)).exits(0).json();
    let expected = [
        ("UnrulyTest#blocksForEver", "timed-out"),
        ("UnrulyTest#chats", "passed"),
        ("UnrulyTest#exits", "exited"),
        ("UnrulyTest#exitsUnseen", "exited"),
        ("UnrulyTest#fillsTheHeap", "failed"),
        ("UnrulyTest#fillsTheStack", "failed"),
        ("UnrulyTest#rewritesItsSource", "passed"),
        ("UnrulyTest#spins", "timed-out"),
        ("UnrulyTest#stillWorksAfterAllThat", "passed"),
    ];
    assert_eq!(verdicts(&report), expected.into());
    assert_eq!(files_under(&sandbox.path("unruly")), before);
    assert_eq!(std::fs::read_dir(&temporary).unwrap().count(), 0);
    assert_eq!(processes_with(temporary.to_str().unwrap()), [""; 0]);
}

#[test]
fn a_flaky_test_is_left_out_and_then_no_patch_is_said_to_pass_every_test() {
    let Some(sandbox) = java_sandbox() else { return };
    example(&sandbox, "leap-year");
    let mark = sandbox.path("mark");
    let body =
        format!("java.io.File mark = new java.io.File({mark:?}); assert mark.delete() || !mark.createNewFile();");
    let test =
        format!("public class OddTest {{ @org.junit.Test public void flickers() throws Exception {{ {body} }} }}");
    sandbox.write("leap-year/src/test/java/OddTest.java", test);
    let ran = eapr(&sandbox, &["repair", "leap-year", "--json", "--unconfined"]).exits(0).says("(1 left out)");
    assert_eq!(ran.json()["left_out"], json!([{ "test": "OddTest#flickers", "reason": "flaky" }]));
    assert!(!ran.stderr.contains("every test"), "{}", ran.stderr);
}

#[test]
fn the_jvm_ends_when_eapr_is_killed() {
    let Some(sandbox) = java_sandbox().filter(|_| cfg!(target_os = "linux")) else { return };
    let started = sandbox.path("started");
    sandbox.write("p/A.java", "class A {}");
    let body = format!("new java.io.File({started:?}).createNewFile(); Thread.sleep(600_000);");
    sandbox.write(
        "p/ATest.java",
        format!("public class ATest {{ @org.junit.Test public void waits() throws Exception {{ {body} }} }}"),
    );
    let mut child = command(&sandbox, &["localise", "p", "--test-timeout", "10m", "--quiet", "--unconfined"])
        .env("TMPDIR", sandbox.path(""))
        .spawn()
        .unwrap();
    let jvms = || processes_with(&format!("tmpdir={}", sandbox.path("").display()));
    eventually("the test's start", || started.exists());
    assert_ne!(jvms().len(), 0);
    child.kill().and_then(|()| child.wait()).unwrap();
    eventually("the JVM's end", || jvms().is_empty());
}

#[test]
fn a_line_that_an_earlier_test_initialised_is_still_a_suspect() {
    let Some(sandbox) = java_sandbox() else { return };
    sandbox.write("Limit.java", "class Limit {\n static int most = 9;\n}");
    let test = |name: &str, check: &str| {
        format!("public class {name} {{ @org.junit.Test public void t() {{ assert {check}; }} }}")
    };
    sandbox.write("ATest.java", test("ATest", "Limit.most > 0"));
    sandbox.write("BTest.java", test("BTest", "Limit.most == 10"));
    eapr(&sandbox, &["localise", "."]).exits(0).says("1,Limit.java,Limit,2,");
    eapr(&sandbox, &["repair", "."]).exits(0).says("+ static int most = 10;");
}

#[test]
fn old_source_runs_on_jdk_8() {
    let home = std::env::var("EAPR_TEST_JDK8").ok();
    let Some((sandbox, home)) = java_sandbox().zip(eapr_testing::need("a JDK 8 named by EAPR_TEST_JDK8", home)) else {
        return;
    };
    sandbox.write("Old.java", "class Old {\n static int next(int enum) {\n  return enum - 1;\n }\n}\n");
    sandbox.write("OldTest.java", "public class OldTest extends junit.framework.TestCase { public void testNext() { assertEquals(3, Old.next(2)); } }");
    eapr(&sandbox, &["repair", ".", "--jdk", &home]).exits(0).says("+  return enum + 1;");
}

#[test]
fn a_missing_jdk_is_named() {
    let sandbox = Sandbox::new();
    example(&sandbox, "leap-year");
    let mut bare = sandbox.command(env!("CARGO_BIN_EXE_eapr"));
    bare.args(["localise", "leap-year", "--offline"]).env("PATH", "").env_remove("JAVA_HOME");
    Ran::of(&mut bare).exits(2).says("no JDK was found").says("--jdk");
    Ran::of(bare.env("JAVA_HOME", "leap-year")).exits(2).says("JAVA_HOME names").says("not a JDK");
}

#[test]
fn a_project_that_cannot_be_tested_says_why() {
    let Some(sandbox) = java_sandbox() else { return };
    sandbox.write("A.java", "class A {\n int f() { return missing; }\n}");
    eapr(&sandbox, &["localise", "."]).exits(2).says("has no JUnit or TestNG tests");
    sandbox.write("ATest.java", "public class ATest { @org.junit.Test public void t() { new A().f(); } }");
    eapr(&sandbox, &["localise", "."]).exits(2).says("A.java:2: cannot find symbol");
    eapr(&sandbox, &["localise", ".", "--classpath", "absent.jar"]).exits(2).says("absent.jar, which does not exist");
    sandbox.edit("A.java", "missing", "1");
    eapr(&sandbox, &["localise", "."]).exits(1).says("no test fails");
    eapr(&sandbox, &["repair", "."]).exits(2).says("nothing to repair");
    eapr(&sandbox, &["localise", ".", "--jvm-arg=-XX:+Nonsense"]).exits(2).says("Nonsense");
}
