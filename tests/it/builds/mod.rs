//! Projects run as their own builds run them, on real Maven, Gradle and confinement. None reaches the network.

#[cfg(target_os = "linux")]
mod confinement;
mod frameworks;
mod gradle;
mod maven;
mod plain;
mod pull_requests;

use std::process::Command;

use serde_json::Value;

use crate::repair::{command, java_sandbox, verdicts};
use crate::sandbox::{Ran, Sandbox, checkout};

const REPOSITORY: &str = "/usr/share/maven-repo";
const SHORT_LIVED: &str = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";
const AGE: &str = "p/src/main/java/demo/Age.java";

/// A sandbox with a project of `tests/fixtures/builds` as `p`.
fn fixture(name: &str) -> Option<Sandbox> {
    let sandbox = java_sandbox()?;
    sandbox.copy(&checkout(&format!("tests/fixtures/builds/{name}")), "p");
    Some(sandbox)
}

/// The same, if Maven can build it from Debian's repository.
fn maven_fixture(name: &str) -> Option<Sandbox> {
    let needed = ["org/projectlombok", "org/testng", "org/mockito", "org/apache/maven/surefire"];
    let is_there = needed.iter().all(|path| std::path::Path::new(REPOSITORY).join(path).exists());
    eapr_testing::need("Debian's Maven repository, with Lombok, TestNG and Mockito", is_there.then_some(()))?;
    eapr_testing::program("mvn").and(fixture(name))
}

fn with_real_maven(command: &mut Command) -> &mut Command {
    command.env("PATH", std::env::var_os("PATH").unwrap());
    command.env("MAVEN_OPTS", format!("-Dmaven.repo.local={REPOSITORY} {SHORT_LIVED}"))
}

/// Runs a command on `p`, whose build tool must answer.
#[track_caller]
fn asking_the_build(sandbox: &Sandbox, verb: &str, args: &[&str]) -> Ran {
    let mut eapr = command(sandbox, &[&[verb, "p", "--json"], args].concat());
    sandbox.write("gradle-home/gradle.properties", format!("org.gradle.jvmargs={SHORT_LIVED}\n"));
    eapr.env("GRADLE_USER_HOME", sandbox.path("gradle-home")).env("GRADLE_OPTS", SHORT_LIVED);
    let ran = Ran::of(with_real_maven(&mut eapr));
    assert!(!ran.stderr.contains("could not describe"), "{}", ran.stderr);
    ran
}

/// Runs a command on `p` where no build tool is installed.
fn with_no_build_tool(sandbox: &Sandbox, verb: &str, args: &[&str]) -> Ran {
    let javac = eapr_testing::program("javac").unwrap().canonicalize().unwrap();
    let mut eapr = command(sandbox, &[&[verb, "p", "--json"], args].concat());
    Ran::of(eapr.env("PATH", javac.parent().unwrap()))
}

/// How many tests ran, and the names of those that failed.
#[track_caller]
fn outcome(ran: &Ran) -> (usize, Vec<String>) {
    let report = ran.json();
    assert_eq!(report["flaky"], Value::Array(Vec::new()), "{report}\n{}", ran.stderr);
    let verdicts = verdicts(&report);
    (
        verdicts.len(),
        verdicts.iter().filter(|(_, verdict)| **verdict != "passed").map(|(&test, _)| test.into()).collect(),
    )
}

#[track_caller]
fn assert_adds(ran: &Ran, line: &str) {
    let report = ran.json();
    let diff = report["patches"][0]["diff"].as_str().unwrap_or_default();
    assert!(diff.lines().any(|added| added.starts_with('+') && added.contains(line)), "{report}\n{}", ran.stderr);
    assert_eq!(report["flaky"], Value::Array(Vec::new()));
}

/// A JUnit 4 class of the default package, with tests by their names and bodies.
fn test_class(name: &str, tests: &[(&str, &str)]) -> String {
    let test =
        |(name, body): &(&str, &str)| format!("@org.junit.Test public void {name}() throws Exception {{ {body} }}\n");
    format!("public class {name} {{\n{}}}\n", String::from_iter(tests.iter().map(test)))
}
