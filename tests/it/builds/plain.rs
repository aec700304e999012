//! Projects with no build to ask, and the options that stand in for one.

use super::*;
use crate::repair::eapr;

#[test]
fn source_exclude_and_encoding_say_what_no_build_does() {
    let Some(sandbox) = java_sandbox() else { return };
    sandbox.write("p/src/main/java/A.java", b"class A { static String f() { return Made.SIGN + \"\x80\"; } }");
    sandbox.write("p/src/main/java/Bench.java", "class Bench { Missing missing; }");
    sandbox.write("p/extra/Made.java", "class Made { static String SIGN = \"-\"; }");
    sandbox.write("p/src/test/java/ATest.java", test_class("ATest", &[("t", r#"assert A.f().equals("-\u20ac");"#)]));
    let localise = |args: &[&str]| eapr(&sandbox, &[&["localise", "p", "--json"], args].concat());
    localise(&[]).exits(2).says("--source").says("--exclude");
    localise(&["--source", "absent"]).exits(2).says("--source names absent");
    let compiles = ["--source", "extra", "--exclude", "Bench"];
    assert_eq!(outcome(&localise(&compiles)).1, ["ATest#t"]);
    assert_eq!(outcome(&localise(&[&compiles[..], &["--encoding", "Cp1252"]].concat())), (1, Vec::new()));
}

#[test]
fn junit_3_and_4_may_both_lie_in_lib() {
    let three = std::fs::read("/usr/share/java/junit.jar").ok();
    let Some((sandbox, three)) = fixture("suite-method").zip(eapr_testing::need("JUnit 3", three)) else { return };
    sandbox.write("p/lib/junit-3.jar", three);
    sandbox.write("p/lib/junit-4.jar", std::fs::read("/usr/share/java/junit4.jar").unwrap());
    assert_eq!(outcome(&with_no_build_tool(&sandbox, "localise", &[])).0, 3);
}

#[test]
fn a_patch_keeps_every_byte_outside_its_edit() {
    let Some(sandbox) = fixture("legacy-encoding") else { return };
    let beyond_ascii = || {
        let bytes = std::fs::read(sandbox.path("p/src/main/java/demo/Fee.java")).unwrap();
        Vec::from_iter(bytes.into_iter().filter(|byte| !byte.is_ascii()))
    };
    let before = beyond_ascii();
    with_no_build_tool(&sandbox, "repair", &["--out", "patches"]).exits(0);
    with_no_build_tool(&sandbox, "assess", &["--patch", "patches/1.patch"]).exits(0);
    sandbox.git("p", &["apply", "../patches/1.patch"]);
    assert!(!before.is_empty() && beyond_ascii() == before);
    assert_eq!(outcome(&with_no_build_tool(&sandbox, "localise", &[])).1, [""; 0]);
}

#[test]
fn verdicts_follow_the_time_zone_and_a_defects4j_checkout_has_its_own_and_hides_its_fix() {
    let Some(sandbox) = java_sandbox() else { return };
    sandbox
        .write("p/src/A.java", "class A { static String zone() { return java.util.TimeZone.getDefault().getID(); } }");
    let tests = [
        ("zone", r#"assert A.zone().equals("America/Los_Angeles");"#),
        ("blind", r#"assert !new java.io.File("defects4j.build.properties").exists();"#),
    ];
    sandbox.write("p/test/ATest.java", test_class("ATest", &tests));
    let failing = |zone| outcome(&Ran::of(command(&sandbox, &["localise", "p", "--json"]).env("TZ", zone))).1;
    assert_eq!(failing("UTC"), ["ATest#zone"]);
    assert_eq!(failing("America/Los_Angeles"), [""; 0]);
    let properties = "d4j.dir.src.classes=src\nd4j.dir.src.tests=test\nd4j.classes.modified=A\n";
    sandbox.write("p/defects4j.build.properties", properties);
    assert_eq!(failing("UTC"), [""; 0]);
    sandbox.write("p/defects4j.build.properties", format!("{properties}d4j.tests.trigger=BTest::bug\n"));
    sandbox.write("p/test/BTest.java", test_class("BTest", &[("bug", "assert false;"), ("other", "assert false;")]));
    assert_eq!(failing("UTC"), ["BTest#bug"]);
}

#[cfg(unix)]
#[test]
fn a_shim_for_java_and_a_collector_in_the_environment_do_no_harm() {
    use std::os::unix::fs::PermissionsExt;
    let Some(sandbox) = fixture("initialiser-rank") else { return };
    let javac = eapr_testing::program("javac").unwrap().canonicalize().unwrap();
    for name in ["java", "javac"] {
        let shim = format!("shims/{name}");
        sandbox.write(&shim, format!("#!/bin/sh\nexec '{}' \"$@\"\n", javac.with_file_name(name).display()));
        std::fs::set_permissions(sandbox.path(&shim), PermissionsExt::from_mode(0o755)).unwrap();
    }
    let mut eapr = command(&sandbox, &["localise", "p"]);
    eapr.env("PATH", sandbox.path("shims")).env_remove("JAVA_HOME").env("JAVA_TOOL_OPTIONS", "-XX:+UseG1GC");
    Ran::of(&mut eapr).exits(0).says("1 failing");
}

/// macOS's `/usr/bin/java` starts the `java` of `JAVA_HOME`, and so hangs if that is `/usr`.
#[cfg(unix)]
#[test]
fn a_folder_of_stubs_is_never_handed_on_as_java_home() {
    let Some(sandbox) = fixture("initialiser-rank") else { return };
    let javac = eapr_testing::program("javac").unwrap().canonicalize().unwrap();
    let (stubs, home) = (sandbox.path("usr"), javac.ancestors().nth(2).unwrap().display());
    for name in ["java", "javac"] {
        let stub =
            format!("#!/bin/sh\n[ \"$JAVA_HOME\" != '{}' ] && exec '{home}/bin/{name}' \"$@\"\n", stubs.display());
        sandbox.write("stub", stub);
        Ran::of(sandbox.command("install").args(["-D", "stub", &format!("usr/bin/{name}")])).exits(0);
    }
    sandbox.write("bugs.csv", "bug,path\nb,p\n");
    let tool = "[[tool]]\nname = 't'\ncommand = ['sh', '-c', 'printf %s \"$JAVA_HOME\" > \"$0/seen\"', '{study}']";
    sandbox.write("eapr.toml", format!("[[benchmark]]\nbugs = 'bugs.csv'\n{tool}"));
    Ran::of(command(&sandbox, &["attempt"]).env("JAVA_HOME", stubs)).exits(0);
    assert_eq!(sandbox.read("seen"), home.to_string());
}
