//! The test generator and TEST-SIM.

use super::*;

fn generated(patch: &Value) -> Vec<&str> {
    patch["tests"].as_array().unwrap().iter().filter_map(|test| test["generated"].as_str()).collect()
}

#[test]
fn generated_tests_expose_a_patch_that_the_projects_own_keep() {
    let Some(sandbox) = address_book() else { return };
    let args = ["address-book", "--patch", "overfit.patch", "fix.patch"];
    let without = assessed(&sandbox, &args, 0);
    assert_eq!(column(&without, "reason"), ["similar", "similar"]);

    let args = [&args[..], &["--generate", "20"]].concat();
    let with = assessed(&sandbox, &args, 0);
    assert_eq!(
        (column(&with, "patch"), column(&with, "reason")),
        (vec!["fix.patch", "overfit.patch"], vec!["similar", "changes-passing-test"])
    );
    let tests = generated(&with[1]);
    assert!(tests.iter().any(|code| code.contains("_varied")) && tests.iter().any(|code| code.contains(" v0 = ")));
    assert!(tests.iter().all(|code| !code.contains("assert")), "{tests:#?}");
    eapr(&sandbox, &[&["assess"], &args[..]].concat()).exits(0).says("| }").says("no caller would make");

    // Neither the cache, the threads nor the other patches matter, but the seed does.
    let alone = assessed(
        &sandbox,
        &["address-book", "--patch", "fix.patch", "--generate", "20", "--cache", "new", "--jobs", "2"],
        0,
    );
    assert_eq!(alone[0], with[0]);
    let reseeded = assessed(&sandbox, &["address-book", "--patch", "fix.patch", "--generate", "20", "--seed", "2"], 0);
    assert_ne!(generated(&reseeded[0]), generated(&with[0]));
}

#[test]
fn a_new_crash_on_a_generated_input_lowers_the_chance_and_is_shown() {
    let Some(sandbox) = java_sandbox() else { return };
    project(&sandbox, "public static int f(int n) {\nreturn n;\n}", &["assert A.f(2) == 3;", "assert A.f(-6) == -6;"]);
    write_patch(&sandbox, "divides.patch", A, "return n;", "return n + 2 / n;");
    let [without, with] = ["0", "20"]
        .map(|count| assessed(&sandbox, &["p", "--patch", "divides.patch", "--generate", count], 0).remove(0));
    assert!(with["chance"].as_f64() < without["chance"].as_f64(), "{with}");
    assert!(with["against"].to_string().contains("crashes on a generated input"), "{with}");
    eapr(&sandbox, &["assess", "p", "--patch", "divides.patch", "--generate", "20"]).exits(0).says("A.f(0)");
}

#[test]
fn a_private_method_is_reached_through_its_callers_but_never_through_one_that_writes_files() {
    let Some(sandbox) = java_sandbox() else { return };
    let marker = sandbox.path("marker").to_string_lossy().replace('\\', "/");
    let members = format!(
        "private static int half(int n) {{\nif (n < 0)\nreturn 0;\nreturn n / 3;\n}}\n\
         public static int of(int n) {{ return half(n); }}\n\
         public static int logged(int n) {{ mark(); return half(n); }}\n\
         static void mark() {{ new java.io.File(\"{marker}\").mkdir(); }}"
    );
    project(&sandbox, &members, &["assert A.of(4) == 2;", "assert A.of(-1) == 0;"]);
    write_patch(&sandbox, "fix.patch", A, "/ 3", "/ 2");
    let patch = &assessed(&sandbox, &["p", "--patch", "fix.patch", "--generate", "20", "--unconfined"], 0)[0];
    assert!(generated(patch).iter().any(|code| code.contains("throws Throwable {\n    A.of(")), "{patch}");
    assert!(!sandbox.path("marker").exists());
}

#[test]
fn junit_5_projects_get_generated_tests_too() {
    let Some(sandbox) = java_sandbox() else { return };
    project(
        &sandbox,
        "static int abs(int n) {\nif (n >= 0)\nreturn n;\nreturn n * 1;\n}",
        &["assert A.abs(-4) == 4;", "assert A.abs(1) == 1;"],
    );
    let test = "p/src/test/java/p/ATest.java";
    sandbox.write(test, sandbox.read(test).replace("org.junit.Test", "org.junit.jupiter.api.Test"));
    write_patch(&sandbox, "fix.patch", A, "n * 1", "-n");
    let patch = &assessed(&sandbox, &["p", "--patch", "fix.patch", "--generate", "20"], 0)[0];
    assert!(
        ["_varied", "throws Throwable"].iter().all(|sign| generated(patch).iter().any(|code| code.contains(sign))),
        "{patch}"
    );
}
