//! Maven's word on a project, and its POMs' where it cannot run.

use serde_json::json;

use super::*;

fn mvn_test(sandbox: &Sandbox) {
    let mut mvn = sandbox.command("mvn");
    Ran::of(with_real_maven(&mut mvn).args(["-B", "-o", "-f", "p", "test", "-Dmaven.test.failure.ignore"])).exits(0);
}

#[test]
fn a_build_that_is_green_under_maven_is_green_and_so_it_is_when_only_its_pom_is_read() {
    let Some(sandbox) = maven_fixture("green-build") else { return };
    assert_eq!(outcome(&asking_the_build(&sandbox, "localise", &[])), (10, Vec::new()));
    assert_eq!(outcome(&with_no_build_tool(&sandbox, "localise", &[]).says("not installed")), (10, Vec::new()));
    sandbox.edit("p/pom.xml", "strict", "lax");
    assert_eq!(outcome(&asking_the_build(&sandbox, "localise", &[])).1.len(), 1);
}

#[test]
fn a_poms_test_settings_and_encoding_hold_without_maven() {
    for name in ["build-test-settings", "declared-encoding"] {
        let Some(sandbox) = fixture(name) else { return };
        assert_eq!(
            outcome(&with_no_build_tool(&sandbox, "localise", &[])),
            (3, vec!["demo.FeeTest#aWeekCosts".into()])
        );
    }
}

#[test]
fn excludes_processors_and_testng_are_the_builds() {
    for (name, line) in [("compiler-excludes", "age >= 18"), ("lombok", "getAge() >= 18"), ("testng", "age >= 18")] {
        let Some(sandbox) = maven_fixture(name) else { return };
        assert_adds(&asking_the_build(&sandbox, "repair", &[]), line);
    }
}

#[test]
fn a_fault_in_a_sibling_module_is_repaired_whichever_folder_is_named() {
    let Some(sandbox) = maven_fixture("module-library") else { return };
    mvn_test(&sandbox);
    assert_adds(&asking_the_build(&sandbox, "repair", &[]), "max(age, 0) >= 18");
    let one = asking_the_build(&sandbox, "localise", &["--module", "app"]);
    assert_eq!(outcome(&one), (3, vec!["demo.app.GateTest#eighteen".into()]));
    assert!(one.stdout.contains("core/src/main/java/demo/Age.java"), "{}", one.stdout);
    let inner = Ran::of(with_real_maven(&mut command(&sandbox, &["localise", "p/app", "--json"])));
    assert_eq!(inner.json()["lines"], one.json()["lines"]);
}

#[test]
fn sibling_modules_stay_source_without_maven() {
    let Some(sandbox) = fixture("sibling-module") else { return };
    assert_adds(&with_no_build_tool(&sandbox, "repair", &[]), "age >= 18");
}

#[test]
fn a_patch_may_use_only_the_builds_release_of_java() {
    let Some(sandbox) = maven_fixture("release-level") else { return };
    let ran = asking_the_build(&sandbox, "assess", &["--patch", "p/patch.diff"]).exits(1);
    assert_eq!(ran.json()["patches"][0]["reason"], "does-not-compile");
}

#[test]
fn a_test_that_fails_only_under_eapr_is_not_the_bug() {
    let Some(sandbox) = maven_fixture("pull-request") else { return };
    let body = r#"assert System.getProperty("surefire.test.class.path") != null; demo.Age.adult(1);"#;
    sandbox.write("p/src/test/java/ForkTest.java", test_class("ForkTest", &[("isForked", body)]));
    mvn_test(&sandbox);
    let ran = asking_the_build(&sandbox, "repair", &[]).says("pass in the build's own report");
    assert_adds(&ran, "age >= 18");
    assert_eq!(ran.json()["left_out"], json!([{ "test": "ForkTest#isForked", "reason": "passes-in-build" }]));
}

#[cfg(unix)]
#[test]
fn no_wrapper_from_above_the_project_runs() {
    let Some(sandbox) = maven_fixture("pull-request") else { return };
    let wrapper = format!("touch '{}'; exec mvn \"$@\"\n", sandbox.path("ran").display());
    ["mvnw", "tmp/mvnw"].iter().for_each(|path| sandbox.write(path, &wrapper));
    let localise = || {
        let mut eapr = command(&sandbox, &["localise", "p"]);
        with_real_maven(&mut eapr).env("TMPDIR", sandbox.path("tmp")).env("EAPR_OFFLINE", "0");
        Ran::of(&mut eapr).exits(0)
    };
    sandbox.write("p/.mvn/maven.config", "--offline");
    localise();
    assert!(!sandbox.path("ran").exists());
    sandbox.write("p/mvnw", &wrapper);
    localise();
    assert!(sandbox.path("ran").exists());
}
