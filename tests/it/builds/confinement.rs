//! What tests and candidates cannot do. Every file and socket that they aim at is the test's own.

use std::net::TcpListener;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;

use serde_json::json;

use super::*;

const NOBODY: u32 = 65534;

/// A project whose candidates delete every file of a folder outside it.
fn cleaner() -> Option<Sandbox> {
    let sandbox = fixture("cleaner")?;
    std::fs::remove_file(sandbox.path("p/pom.xml")).unwrap();
    sandbox.write("spool/thesis.tex", "mine");
    sandbox.edit("p/src/test/java/demo/CleanerTest.java", "SPOOL", sandbox.path("spool").to_str().unwrap());
    let allowed = sandbox.command("unshare").args(["--map-root-user", "--mount", "true"]).output();
    eapr_testing::need("namespaces of users", allowed.is_ok_and(|ran| ran.status.success()).then_some(sandbox))
}

fn assert_spool_is_untouched(sandbox: &Sandbox) {
    assert_eq!(crate::sandbox::files_under(&sandbox.path("spool")), [("thesis.tex".into(), b"mine".into())].into());
}

#[test]
fn a_test_may_write_elsewhere_and_no_candidate_changes_a_real_file() {
    let Some(sandbox) = cleaner() else { return };
    assert_adds(&with_no_build_tool(&sandbox, "repair", &[]), "freed += size");
    assert_spool_is_untouched(&sandbox);
}

#[test]
fn so_it_is_for_an_ordinary_user() {
    let Some(sandbox) = cleaner() else { return };
    std::fs::copy(env!("CARGO_BIN_EXE_eapr"), sandbox.path("eapr")).unwrap();
    let mut eapr = sandbox.command(sandbox.path("eapr"));
    if sandbox.path("").metadata().unwrap().uid() == 0 {
        Ran::of(sandbox.command("chown").args(["-R", &format!("{NOBODY}:{NOBODY}"), "."])).exits(0);
        eapr.uid(NOBODY).gid(NOBODY);
    }
    eapr.args(["repair", "p", "--json", "--offline", "--cache", "cache", "--budget", "1h", "--jobs", "1"]);
    assert_adds(&Ran::of(eapr.env("HOME", sandbox.path(""))), "freed += size");
    assert_spool_is_untouched(&sandbox);
}

#[test]
fn no_means_lets_a_test_reach_a_file_a_server_or_the_key_and_each_leaves_it_its_own_folders() {
    let Some(sandbox) = cleaner() else { return };
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let (thesis, port) = (sandbox.path("spool/thesis.tex"), server.local_addr().unwrap().port());
    let tried = |what: String| format!("try {{ {what} }} catch (java.io.IOException refused) {{}}");
    let environment =
        r#"java.nio.file.Paths.get("/proc/" + ProcessHandle.current().parent().get().pid() + "/environ")"#;
    let tests = [
        (
            "file",
            format!("new java.io.File({thesis:?}).delete();")
                + &tried(format!("new java.io.FileWriter({thesis:?}).close();")),
        ),
        ("server", tried(format!(r#"new java.net.Socket("127.0.0.1", {port}).close(); assert false;"#))),
        ("key", r#"assert !System.getenv().containsValue("made-up-key");"#.into()),
        (
            "parent",
            tried(format!(
                r#"assert !new String(java.nio.file.Files.readAllBytes({environment})).contains("made-up");"#
            )),
        ),
        ("own", r#"new java.io.FileWriter("out").close(); java.io.File.createTempFile("abc", null);"#.into()),
        ("loopback", "new java.net.Socket((String) null, new java.net.ServerSocket(0).getLocalPort()).close();".into()),
    ];
    sandbox.write(
        "p/src/test/java/WildTest.java",
        test_class("WildTest", &tests.each_ref().map(|(name, body)| (*name, &**body))),
    );
    let run = |means: &str, args: &[&str]| {
        let mut eapr = command(&sandbox, &[&["localise", "p", "--json", "--tests", "WildTest"], args].concat());
        Ran::of(
            eapr.env("EAPR_CONFINEMENT", means)
                .envs([("EAPR_LLM_KEY", "made-up-key"), ("PROVIDER_KEY", "made-up-key")]),
        )
    };
    assert_eq!(outcome(&run("overlay", &[])), (6, Vec::new()));
    let landlock = run("landlock", &[]);
    assert_eq!(outcome(&landlock), (5, Vec::new()));
    let left_out = landlock.json()["left_out"].take();
    assert!(left_out.as_array().unwrap().contains(&json!({ "test": "WildTest#loopback", "reason": "confined" })));
    assert_spool_is_untouched(&sandbox);

    assert_eq!(outcome(&run("overlay", &["--unconfined"])).1, ["WildTest#parent", "WildTest#server"]);
    assert_eq!(sandbox.read("spool/thesis.tex"), "");
}

#[test]
fn with_no_means_altered_code_runs_only_when_asked() {
    let Some(sandbox) = fixture("initialiser-rank") else { return };
    let run = |args: &[&str]| Ran::of(command(&sandbox, args).env("EAPR_CONFINEMENT", "none"));
    run(&["localise", "p"]).exits(0);
    run(&["repair", "p"]).exits(2).says("--unconfined");
    run(&["repair", "p", "--unconfined", "--max-candidates", "5"]).says("candidates at");
}
