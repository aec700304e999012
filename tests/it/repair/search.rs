//! `eapr repair` with the built-in search.

use serde_json::Value;

use super::{eapr, example, java_sandbox};
use crate::sandbox::{Ran, Sandbox, files_under};

/// No single edit passes its test, so a search runs to its end.
fn hopeless(sandbox: &Sandbox) {
    let body = "int a = n;\n int b = 1;\n a = a * 2;\n b = b + n;\n if (n > 5) {\n b = 0;\n }\n return a;";
    sandbox.write("A.java", format!("class A {{\n static int f(int n) {{\n {body}\n }}\n}}\n"));
    let test = |name, n, expected| format!("@org.junit.Test public void {name}() {{ assert A.f({n}) == {expected}; }}");
    sandbox.write(
        "ATest.java",
        format!("public class ATest {{ {} {} {} }}", test("a", 1, 2), test("b", 2, 4), test("c", 7, 7919)),
    );
}

fn without(mut report: Value, keys: &[&str]) -> Value {
    report.as_object_mut().unwrap().retain(|key, _| !keys.contains(&&**key));
    report
}

#[test]
fn the_patch_applies_with_git_and_passes_mvn_test() {
    let Some(sandbox) = java_sandbox() else { return };
    example(&sandbox, "binary-search");
    let before = files_under(&sandbox.path("binary-search"));
    let ran = eapr(&sandbox, &["repair", "binary-search"]).exits(0).says("plausible").says("test runs");
    assert_eq!(files_under(&sandbox.path("binary-search")), before);
    sandbox.write("fix.patch", &ran.stdout);
    sandbox.git("binary-search", &["apply", "../fix.patch"]);

    let settings = std::path::Path::new("/etc/maven/settings-debian.xml");
    let Some(mvn) = eapr_testing::need("Debian's offline Maven", settings.exists().then_some(()))
        .and_then(|()| eapr_testing::program("mvn"))
    else {
        return;
    };
    let mut mvn = sandbox.command(mvn);
    mvn.args(["-o", "-B", "-f", "binary-search", "test", "-s"])
        .arg(settings)
        .env("MAVEN_OPTS", "-XX:TieredStopAtLevel=1");
    Ran::of(&mut mvn).exits(0).says("Failures: 0, Errors: 0");
}

#[test]
fn a_constructor_in_a_latin_1_file_with_crlf_is_patched_byte_for_byte() {
    let Some(sandbox) = java_sandbox() else { return };
    let source = |sign: &str| {
        [
            &b"// caf\xe9\r\nclass Pair {\r\n int sum;\r\n Pair(int a, int b) { sum = a "[..],
            sign.as_bytes(),
            b" b; }\r\n}",
        ]
        .concat()
    };
    sandbox.write("my code/Pair.java", source("-"));
    sandbox.write(
        "PairTest.java",
        "public class PairTest { @org.junit.Test public void t() { assert new Pair(2, 3).sum == 5; } }",
    );
    eapr(&sandbox, &["repair", ".", "--out", "patches"]).exits(0);
    sandbox.git(".", &["apply", "patches/1.patch"]);
    assert_eq!(std::fs::read(sandbox.path("my code/Pair.java")).unwrap(), source("+"));
}

#[test]
fn a_search_resumes_and_is_the_same_on_any_number_of_threads() {
    let Some(sandbox) = java_sandbox() else { return };
    hopeless(&sandbox);
    let search = |more: &[&str]| eapr(&sandbox, &[&["repair", ".", "--json"], more].concat()).exits(1).json();
    assert_eq!(search(&["--max-candidates", "128"])["status"], "out-of-budget");
    let resumed = search(&["--max-candidates", "384"]);
    assert_eq!((&resumed["reused"], &resumed["candidates"]), (&128.into(), &384.into()));
    let at_once = search(&["--max-candidates", "384", "--jobs", "2", "--cache", "other"]);
    assert_eq!(at_once["reused"], 0);
    assert_eq!(without(resumed, &["seconds", "reused"]), without(at_once, &["seconds", "reused"]));
}

#[test]
fn each_equivalence_skips_candidates_that_agree_with_their_representatives() {
    let Some(sandbox) = java_sandbox() else { return };
    hopeless(&sandbox);
    let report =
        eapr(&sandbox, &["repair", ".", "--json", "--audit", "8", "--max-candidates", "99999"]).exits(1).json();
    assert_eq!(report["status"], "no-patch");
    for equivalence in ["same_text", "dead_code", "instruction_order"] {
        assert!(report["audit"]["checked"][equivalence].as_u64() > Some(0), "{report}");
    }
    assert_eq!(report["audit"]["agreed"], report["audit"]["checked"]);
    assert_eq!((&report["audit"]["checked_afresh"], &report["audit"]["agreed_afresh"]), (&8.into(), &8.into()));
    assert!(report["compilations"].as_u64().unwrap() * 20 < report["candidates"].as_u64().unwrap(), "{report}");
}

#[test]
fn a_candidate_starts_from_fresh_statics_and_a_restored_jdk() {
    let Some(sandbox) = java_sandbox() else { return };
    sandbox.write("A.java", "class A {\n static int calls;\n static int f(int a, int b) {\n return a - b;\n }\n}\n");
    let body = "assert A.calls++ == 0; assert System.setProperty(\"used\", \"yes\") == null; assert A.f(7, 4) == 28;";
    sandbox.write("ATest.java", format!("public class ATest {{ @org.junit.Test public void t() {{ {body} }} }}"));
    eapr(&sandbox, &["repair", "."]).exits(0).says("+ return a * b;");
}

/// The added lines of the best patch for a class `A` with these members, under tests with these bodies.
fn mended(members: &str, tests: &[&str], more: &[&str]) -> Option<(Vec<String>, Value)> {
    let sandbox = java_sandbox()?;
    sandbox.write("A.java", format!("class A {{\n{members}\n}}\n"));
    let tests = tests.iter().enumerate().map(|(at, body)| format!("@org.junit.Test public void t{at}() {{ {body} }}"));
    sandbox.write("ATest.java", format!("public class ATest {{ {} }}", String::from_iter(tests)));
    let report = eapr(&sandbox, &[&["repair", ".", "--json"], more].concat()).exits(0).json();
    let added =
        report["patches"][0]["diff"].as_str().unwrap().lines().skip(2).filter_map(|line| line.strip_prefix('+'));
    Some((added.map(|line| line.trim().to_owned()).collect(), report))
}

#[test]
fn constructors_and_default_methods_share_a_compilation_and_pass_the_jvms_verifier() {
    let members = "enum E { X(2L, 3); final long sum; E(long a, int b) {\n sum = a + b;\n } }
        interface I { default long twice(long a) {\n return a * 2;\n } }
        class Inner implements I { final long all; Inner(long a) {\n all = twice(a);\n } }
        long f(int a, int b) {\n class Local { final long value; Local() {\n value = a - b;\n } }
        return new Inner(new Local().value + E.X.sum).all;\n }";
    let tests = ["assert new A().f(7, 4) == 66;", "assert new A().f(5, 3) == 40;"];
    let Some((added, report)) = mended(members, &tests, &["--jvm-arg=-XX:+BytecodeVerificationRemote"]) else { return };
    assert_eq!(added, ["value = a * b;"]);
    assert!(report["compilations"].as_u64().unwrap() * 10 < report["candidates"].as_u64().unwrap(), "{report}");
}

#[test]
fn a_method_that_only_an_initialiser_calls_is_mended_and_so_is_a_constant() {
    let members =
        "static final int[] TABLE = table(7, 4);\n static int[] table(int a, int b) {\n return new int[] {a - b};\n }";
    let Some((added, _)) = mended(members, &["assert A.TABLE[0] == 28;"], &[]) else { return };
    assert_eq!(added, ["return new int[] {a * b};"]);
    let members =
        "static final int MOST = 41;\n static int f() {\n return MOST;\n }\n static int g() {\n return 2 * MOST;\n }";
    assert_eq!(
        mended(members, &["assert A.f() == 42;", "assert A.g() == 84;"], &[]).unwrap().0,
        ["static final int MOST = 42;"]
    );
}

#[test]
fn one_edit_mends_two_methods_that_read_the_same() {
    let method = |name| format!("static int {name}(int a, int b) {{\n return a - b;\n }}\n");
    let tests = ["assert A.f(7, 4) == 28;", "assert A.g(5, 3) == 15;"];
    let Some((added, _)) = mended(&(method("f") + &method("g")), &tests, &[]) else { return };
    assert_eq!(added, ["return a * b;"; 2]);
}

#[test]
fn a_null_check_outranks_the_deletion_that_also_passes() {
    let members = "static void add(java.util.List<String> names, String name) {\n names.add(name.trim());\n }";
    let Some((added, report)) = mended(members, &["A.add(new java.util.ArrayList<>(), null);"], &[]) else { return };
    assert!(added[0].contains("name") && added[0].contains("= null"), "{report}");
}

#[test]
fn a_condition_is_made_from_the_values_at_a_site_whose_edits_mend_the_failing_test() {
    let members = "static boolean fits(String word, int[] slots) {\n if (word.isEmpty()) {\n return false;\n }\n return true;\n }";
    let fits = |word: &str, slots: u8| format!("A.fits(\"{word}\", new int[{slots}])");
    let passing = [fits("ab", 2), fits("abcde", 7), fits("a", 1), fits("abcd", 4), format!("!{}", fits("", 3))];
    let failing = [fits("abc", 2), fits("abcde", 4)].map(|call| format!("!{call}"));
    let tests = Vec::from_iter(passing.iter().chain(&failing).map(|call| format!("assert {call};")));
    let Some((added, report)) = mended(members, &Vec::from_iter(tests.iter().map(String::as_str)), &[]) else { return };
    assert_eq!(added, ["return slots.length >= word.length();"], "{report}");
}

#[test]
fn a_last_check_that_the_budget_cuts_short_says_so() {
    let Some(sandbox) = java_sandbox() else { return };
    sandbox.write("A.java", "class A {\n static int f(int a, int b) {\n return a - b;\n }\n}\n");
    // The second test runs none of `A`, and outlasts any budget once the first passes.
    let first = "assert A.f(7, 4) == 28; System.setProperty(\"mended\", \"true\");";
    let second = "if (Boolean.getBoolean(\"mended\")) { Thread.sleep(3_600_000); }";
    for (class, body) in [("ATest", first), ("BTest", second)] {
        let test = format!("@org.junit.Test public void t() throws Exception {{ {body} }}");
        sandbox.write(&format!("{class}.java"), format!("public class {class} {{ {test} }}"));
    }
    // A run that ends too soon has kept its work, so a slow machine only needs another.
    let report = (1..).map(|round| format!("{}s", 4 * round)).find_map(|budget| {
        let arguments = ["repair", ".", "--json", "--offline", "--test-timeout", "2h", "--budget", &budget];
        Some(sandbox.eapr(&arguments).json())
            .filter(|it| it["status"] != "out-of-budget" && it["patches"][0]["unchecked"] != 2)
    });
    let report = report.unwrap();
    assert_eq!(
        (&report["status"], &report["patches"][0]["unchecked"]),
        (&"partly-checked".into(), &1.into()),
        "{report}"
    );
}

#[test]
fn the_search_time_cuts_no_last_check() {
    let Some(sandbox) = java_sandbox() else { return };
    sandbox.write("A.java", "class A {\n static int f(int a, int b) {\n return a - b;\n }\n}\n");
    sandbox.write("ATest.java", "public class ATest { @org.junit.Test public void t() { assert A.f(7, 4) == 28; } }");
    // The shortest search that reaches the patch has little time left, yet its last check is whole.
    let search = |time: &str| sandbox.eapr(&["repair", ".", "--json", "--offline", "--search-time", time]).json();
    let report =
        (0..).map(|round| search(&format!("{}ms", 500 << round))).find(|it| it["status"] != "out-of-budget").unwrap();
    assert_eq!((&report["status"], &report["patches"][0]["unchecked"]), (&"plausible".into(), &0.into()), "{report}");
    sandbox.eapr(&["repair", ".", "--search-time", "1m", "--budget", "1m"]).exits(2).says("cannot be used with");
}

#[test]
fn an_earlier_patch_does_not_pass_for_the_result_and_a_users_is_kept() {
    let Some(sandbox) = java_sandbox() else { return };
    ["bank-account", "leap-year"].into_iter().for_each(|name| example(&sandbox, name));
    eapr(&sandbox, &["repair", "bank-account", "--out", "patches"]).exits(0);
    assert!(sandbox.path("patches/1.patch").exists());
    eapr(&sandbox, &["repair", "leap-year", "--max-candidates", "1", "--out", "patches"]).exits(1);
    assert!(!sandbox.path("patches/1.patch").exists());
    sandbox.write("patches/1.patch", "mine");
    eapr(&sandbox, &["repair", "bank-account", "--out", "patches"]);
    assert_eq!(sandbox.read("patches/1.patch"), "mine");
}
