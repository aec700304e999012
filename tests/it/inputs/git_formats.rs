//! Clones in each of git's formats, and under the defaults that are announced for Git 3.

use std::process::Command;

use super::{columns, commit, empty_study};
use crate::repair::{command, example, java_sandbox};
use crate::sandbox::{Ran, Sandbox};

const STUDY: &str = "[[benchmark]]\nbugs = 'bugs.csv'\n\n\
    [[tool]]\nname = 'looks'\ncommand = ['sh', '-c', 'cat NOTE >> \"$0/seen\"', '{study}']\n";

fn with_reftable(sandbox: Sandbox) -> Option<Sandbox> {
    eapr_testing::program("git")?;
    let made = Ran::of(sandbox.command("git").args(["init", "--quiet", "--ref-format=reftable", ".probe"]));
    eapr_testing::need("git 2.45 or later", (made.status == 0).then_some(sandbox))
}

fn under_git_3<'a>(sandbox: &Sandbox, command: &'a mut Command) -> &'a mut Command {
    sandbox.write("gitconfig", "[safe]\nbareRepository = explicit\n");
    command.env("GIT_CONFIG_GLOBAL", sandbox.path("gitconfig"));
    command.env("GIT_DEFAULT_HASH", "sha256").env("GIT_DEFAULT_REF_FORMAT", "reftable")
}

/// A repository in `folder` with an example program, whose branch `bug` has another NOTE than `main`. Gives its hash.
fn repository(sandbox: &Sandbox, folder: &str, formats: &[&str]) -> String {
    example(sandbox, "leap-year");
    sandbox.copy(&sandbox.path("leap-year"), folder);
    sandbox.git(folder, &[&["init", "--quiet", "--initial-branch=main"], formats].concat());
    commit(sandbox, folder, "Start", &[("NOTE", "main\n")]);
    sandbox.git(folder, &["checkout", "-qb", "bug"]);
    let hash = commit(sandbox, folder, "Bug", &[("NOTE", "bug\n")]);
    sandbox.git(folder, &["checkout", "-q", "main"]);
    hash
}

#[test]
fn fetched_branches_and_hashes_are_measured_and_attempted_under_git_3s_defaults() {
    let Some(sandbox) = java_sandbox().and_then(with_reftable) else { return };
    let git_3 = ["--object-format=sha256", "--ref-format=reftable"];
    let [_, hash] = [("server/o/old", &["--object-format=sha1"][..]), ("server/o/new", &git_3)]
        .map(|(folder, formats)| repository(&sandbox, folder, formats));
    let server = format!("file://{}", sandbox.path("server/o").display());
    // The user's own clone, which `fetch` must complete.
    repository(&sandbox, "server/o/own", &git_3);
    sandbox.git(".", &["clone", "-q", "--bare", "--single-branch", git_3[1], &format!("{server}/own"), "clones/o/own"]);
    let rows = format!("a,{server}/old,bug\nb,{server}/new,{hash}\nc,{server}/own,bug\n");
    sandbox.write("bugs.csv", format!("bug,repository,revision\n{rows}"));
    sandbox.write("eapr.toml", STUDY);
    let eapr =
        |args: &[&str]| Ran::of(under_git_3(&sandbox, command(&sandbox, args).args(["--sources", "clones"]))).exits(0);
    assert_eq!(eapr(&["fetch"]).stdout.matches("0 present, 1 fetched, 0 lacking").count(), 3);
    eapr(&["run", "--until", "aggregation"]);
    let measured = columns(&sandbox, "eapr-results/features.csv", &["WMC", "LOC"]);
    assert!(!measured[0].is_empty() && measured == [&*measured[0]; 3], "{measured:?}");
    eapr(&["attempt"]);
    assert_eq!(sandbox.read("seen"), "bug\n".repeat(3));
}

#[test]
fn a_benchmarks_branches_are_read_from_a_reftable() {
    let Some(sandbox) = with_reftable(empty_study()) else { return };
    let hash = repository(&sandbox, "bugs", &["--object-format=sha256", "--ref-format=reftable"]);
    let mut without_git = sandbox.command(env!("CARGO_BIN_EXE_eapr"));
    let add = ["add", "benchmark", "bugs", "--branches", "bug"];
    Ran::of(without_git.args(add).env("PATH", "")).exits(2).says("in the reftable format").says("git 2.45");
    sandbox.eapr(&add).exits(0);
    assert_eq!(columns(&sandbox, "datasets/bugs/bugs.csv", &["revision"]), [hash]);
}

#[test]
fn a_format_that_cannot_be_read_is_named() {
    let Some(_) = eapr_testing::program("git") else { return };
    let sandbox = Sandbox::new();
    repository(&sandbox, "clones/o/n", &[]);
    sandbox.write("bugs.csv", format!("bug,repository,revision\na,file://{},bug\n", sandbox.path("o/n").display()));
    sandbox.write("eapr.toml", STUDY);
    for (key, value) in [("objectFormat", "sha512"), ("refStorage", "lmdb")] {
        let config = format!("[core]\nrepositoryformatversion = 1\n[extensions]\n{key} = {value}\n");
        sandbox.write("clones/o/n/.git/config", config);
        for verb in ["fetch", "run", "attempt"] {
            sandbox.eapr(&[verb, "--sources", "clones"]).exits(2).says(&format!("extensions.{key} is {value}"));
        }
    }
}

#[test]
fn a_clone_of_another_hash_than_its_servers_is_named() {
    let Some(_) = eapr_testing::program("git") else { return };
    let sandbox = Sandbox::new();
    repository(&sandbox, "o/n", &["--object-format=sha1"]);
    sandbox.git(".", &["init", "--quiet", "--bare", "--object-format=sha256", "clones/o/n"]);
    sandbox.write("bugs.csv", format!("bug,repository,revision\na,file://{},bug\n", sandbox.path("o/n").display()));
    sandbox.write("eapr.toml", STUDY);
    sandbox.eapr(&["fetch", "--sources", "clones"]).exits(2).says("sha256").says("move clones/o/n away");
}

#[test]
fn a_revision_that_cannot_be_checked_out_whole_is_not_tried() {
    let Some(sandbox) = java_sandbox().zip(eapr_testing::program("git")).map(|it| it.0) else { return };
    repository(&sandbox, "clone", &[]);
    let note = sandbox.git("clone", &["rev-parse", "bug:NOTE"]);
    std::fs::remove_file(sandbox.path(&format!("clone/.git/objects/{}/{}", &note[..2], &note[2..]))).unwrap();
    sandbox.write("bugs.csv", "bug,repository,revision\na,./clone,bug\n");
    sandbox.write("eapr.toml", STUDY);
    Ran::of(&mut command(&sandbox, &["attempt"])).exits(0).says("cannot check out bug").says("NOTE");
    assert_eq!(columns(&sandbox, "attempts/outcomes.csv", &["status"]), ["not-tried"]);
}
