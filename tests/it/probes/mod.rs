//! Probes, on a real JVM, and the study that ships with them.

mod shipped;
mod study;
mod switches;

use serde_json::Value;

use crate::repair::{eapr, example, java_sandbox};
use crate::sandbox::{Sandbox, parse_csv};

/// A folder with the class `A`, whose members begin on line 2, and its tests `t1`, `t2` and so on.
fn program(sandbox: &Sandbox, folder: &str, members: &str, tests: &[&str]) {
    sandbox.write(&format!("{folder}/src/A.java"), format!("class A {{\n{members}\n}}\n"));
    let test = |(n, body)| format!("@org.junit.Test public void t{n}() {{ {body} }}\n");
    let tests: String = (1..).zip(tests).map(test).collect();
    sandbox.write(&format!("{folder}/test/ATest.java"), format!("public class ATest {{\n{tests}}}\n"));
}

#[track_caller]
fn probed(sandbox: &Sandbox, args: &[&str]) -> Value {
    eapr(sandbox, &[&["features", "p", "--probe", "--json"], args].concat()).exits(0).json()
}

/// Each as its kind, its line and whether it survives.
fn angelic(report: &Value) -> Vec<String> {
    let all = report["probe"]["angelic"].as_array().unwrap().iter();
    let mut all: Vec<_> =
        all.map(|it| format!("{} {} {}", it["kind"].as_str().unwrap(), it["line"], it["survives"])).collect();
    all.sort();
    all
}
