use eapr_tables::Frame;
use eapr_testing::fixtures::folder_of;

use super::*;
use crate::sources::tests::paths;
use crate::{Role, Sources};

/// What is found in a folder of `files`: its main files, its test files, and the rest.
fn found(files: &[(&str, &str)], failing: &[&str]) -> (Vec<String>, Vec<String>, Discovered) {
    let folder = folder_of(files);
    let found = discover(folder.path(), &failing.iter().map(|name| name.to_string()).collect::<Vec<_>>()).unwrap();
    let tree = Sources::new(None).open(&found.source).unwrap();
    (paths(&tree, Role::Main), paths(&tree, Role::Test), found)
}

#[test]
fn each_build_names_its_own_roots() {
    let builds = [
        (
            "pom.xml",
            "<project xmlns='urn:pom'><properties><top>${project.basedir}/code</top></properties><build>\
          <sourceDirectory>${top}</sourceDirectory><testSourceDirectory>unit-tests/</testSourceDirectory></build></project>",
        ),
        ("build.gradle", "sourceSets { main { java { srcDirs = ['gone', 'code'] } }\n test.java.srcDir 'unit-tests' }"),
        (
            "build.gradle.kts",
            r#"sourceSets { main { java.setSrcDirs(listOf("code")) }; test { java.srcDir("unit-tests") } }"#,
        ),
        (
            "build.xml",
            "<project><property file='build.properties'/><property name='src' value='demo'/>\
          <target><javac srcdir='${src}'/><javac><src path='${basedir}/unit-tests'/></javac></target></project>",
        ),
        (
            "defects4j.build.properties",
            "d4j.classes.modified=Demo\nd4j.dir.src.classes=code\nd4j.dir.src.tests=unit-tests/\n",
        ),
    ];
    for build in builds {
        let files = [
            build,
            ("build.properties", "src = code"),
            ("code/A.java", ""),
            ("unit-tests/B.java", ""),
            ("demo/Demo.java", ""),
        ];
        let (main, test, _) = found(&files, &[]);
        assert_eq!((main, test), (vec!["code/A.java".to_owned()], vec!["unit-tests/B.java".to_owned()]), "{}", build.0);
    }
}

#[test]
fn a_plain_folder_is_split_by_what_its_files_are() {
    let files = [
        ("Cart.java", ""),
        ("CartTest.java", "import org.junit.Test;"),
        ("TTest.java", "class TTest {}"),
        ("build/Builder.java", "/* Ours. */ package build;"),
        ("out/Cart.java", ""),
        ("test/Helper.java", ""),
    ];
    let (main, test, _) = found(&files, &[]);
    assert_eq!(main, ["Cart.java", "TTest.java", "build/Builder.java"]);
    assert_eq!(test, ["CartTest.java", "test/Helper.java"]);
}

const REPORT: &str = r#"<?xml version="1.0"?>
<testsuite name="p.BTest">
  <testcase classname="p.BTest" name="passes"/>
  <testcase classname="p.BTest" name="flickers"><flakyFailure type="java.lang.Error"/></testcase>
  <testcase classname="p.BTest" name="adds(int)[1]"><error type="java.lang.IllegalStateException"><![CDATA[boom
	at java.base/java.util.List.of(List.java:1)
	at app//p.B$1.<init>(B.java:7)
	at p.BTest.adds(Unknown Source)
	at org.junit.Runner.run(Runner.java:3)
Caused by: java.io.IOException
	at p.B.read(B.java:9)]]></error></testcase>
  <testcase classname="p.BTest" name="adds(int)[2]"><error type="java.lang.IllegalStateException"/></testcase>
  <testcase classname="B's tests" name="has a nice name"><failure>java.lang.AssertionError: no
	at p.BTest.named(BTest.java:20)</failure></testcase>
</testsuite>"#;

const MODULES: [(&str, &str); 6] = [
    ("pom.xml", "<project/>"),
    ("a/src/main/java/p/A.java", ""),
    ("a/src/test/java/p/ATest.java", "package p;"),
    ("a/src/test/resources/demo/src/main/java/Demo.java", ""),
    ("b/src/main/java/p/B.java", ""),
    ("b/src/test/java/p/BTest.java", "package p;"),
];

#[test]
fn a_report_narrows_a_build_to_the_failing_module() {
    assert_eq!(found(&MODULES, &[]).0, [MODULES[1].0, MODULES[4].0]);
    for folder in ["b/target/surefire-reports", "b/build/test-results/test"] {
        let report = format!("{folder}/TEST-p.BTest.xml");
        let (main, _, found) = found(&[&MODULES[..], &[(&report, REPORT)]].concat(), &[]);
        assert_eq!(main, [MODULES[4].0]);
        let frame = |class: &str, method: &str, line| Frame { class: class.into(), method: method.into(), line };
        let failure = |method, exception: &str, frames| Failure {
            exception: Some(exception.into()),
            frames,
            ..Failure::of_test(method).unwrap()
        };
        let expected = [
            failure(
                "p.BTest#adds",
                "java.lang.IllegalStateException",
                vec![frame("p.B$1", "<init>", Some(7)), frame("p.BTest", "adds", None)],
            ),
            failure("p.BTest#named", "java.lang.AssertionError", vec![frame("p.BTest", "named", Some(20))]),
        ];
        assert_eq!(found.failures, expected);
        assert_eq!(
            found.notes[1..],
            ["of 2 modules, kept b, where the tests fail".to_owned(), format!("found 2 failing tests, from {folder}")]
        );
    }
}

#[test]
fn named_tests_replace_the_reports() {
    let files = [&MODULES[..], &[("b/target/surefire-reports/TEST-p.BTest.xml", REPORT)]].concat();
    let (main, _, other) = found(&files, &["ATest#x"]);
    assert_eq!((main, other.failures), (vec![MODULES[1].0.to_owned()], Vec::from_iter(Failure::of_test("p.ATest#x"))));
    let failures = found(&files, &["p.BTest::named"]).2.failures;
    assert_eq!((failures.len(), failures[0].frames.len()), (1, 1));
}

#[test]
fn defects4j_gives_its_failing_tests_or_else_its_triggers() {
    let properties = ("defects4j.build.properties", "d4j.tests.trigger=p.ATest::one,p.ATest::two\n");
    let methods = |files: &[(&str, &str)]| {
        found(files, &[])
            .2
            .failures
            .into_iter()
            .map(|failure| (failure.method.unwrap(), failure.frames.len()))
            .collect::<Vec<_>>()
    };
    assert_eq!(methods(&[("A.java", ""), properties]), [("one".to_owned(), 0), ("two".to_owned(), 0)]);
    let run = (
        "failing_tests",
        "--- p.ATest::one\r\njava.lang.Error: x\r\n\tat p.A.f(A.java:3)\r\n\tat sun.X.y(Native Method)\r\n",
    );
    assert_eq!(methods(&[("A.java", ""), properties, run]), [("one".to_owned(), 1)]);
}
