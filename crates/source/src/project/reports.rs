//! Failing tests from what a build left behind: the JUnit XML of Surefire, Gradle and Ant, or Defects4J's files.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;
use std::time::SystemTime;

use eapr_base::text;
use eapr_base::words::some_of;
use eapr_tables::failures::{exception_name, is_java_name};
use eapr_tables::{Failure, Frame, InputFile};
use regex::Regex;
use walkdir::{DirEntry, WalkDir};

use crate::files::DEFECTS4J;
use crate::layout::builds::{parse_xml, properties};
use crate::sources::folder::relative;

/// As many frames as the built-in study has for a failure, so that a user's bug is measured like its bugs.
const FRAMES: usize = 10;

/// The JDK and the test runners, whose frames say nothing about the bug.
const MACHINERY: [&str; 13] = [
    "java.",
    "javax.",
    "jdk.",
    "sun.",
    "com.sun.",
    "junit.",
    "org.junit.",
    "org.opentest4j.",
    "org.testng.",
    "org.gradle.",
    "worker.org.gradle.",
    "org.apache.maven.surefire.",
    "org.apache.tools.ant.",
];

#[derive(Default)]
pub struct ReportedFailures {
    pub failures: Vec<Failure>,
    /// The files or folders that they came from.
    pub origin: String,
}

/// The failures that the files under `top` record, each test once and in the order of their names.
pub fn read(top: &Path, notes: &mut Vec<String>) -> ReportedFailures {
    let from = |name: &str, parse: fn(&str) -> Vec<Failure>| {
        let failures = parse(&text(&InputFile::read(&top.join(name)).ok()?.bytes).0);
        (!failures.is_empty()).then(|| ReportedFailures { failures, origin: name.to_owned() })
    };
    let reported =
        from("failing_tests", failing_tests).or_else(|| xml_reports(top, notes)).or_else(|| from(DEFECTS4J, triggers));
    let mut reported = reported.unwrap_or_default();
    reported.failures.sort_by(|a, b| (&a.class, &a.method).cmp(&(&b.class, &b.method)));
    reported.failures.dedup_by(|a, b| (&a.class, &a.method) == (&b.class, &b.method));
    reported
}

/// The failure of the test called `name`, with the exception and frames of its `trace`.
fn failure_in_trace(name: &str, trace: &str) -> Option<Failure> {
    static FRAME: LazyLock<Regex> = LazyLock::new(|| {
        let frame = r"(?mR)^\s*at (?:[^\s/(]*/){0,2}([^\s/(]+)\.([^\s.(]+)\([^:)]*(?::([0-9]+))?\)|^\s*(?:Caused by|Suppressed):";
        Regex::new(frame).expect("the pattern is valid")
    });
    let mut failure = Failure { exception: exception_name(trace), ..Failure::of_test(name)? };
    for found in FRAME.captures_iter(trace) {
        match found.get(1).map(|class| class.as_str()) {
            // A cause's frames matter only when the exception itself has none of the program's.
            None if !failure.frames.is_empty() => break,
            Some(class) if !MACHINERY.iter().any(|package| class.starts_with(package)) => {
                let line = found.get(3).and_then(|line| line.as_str().parse().ok());
                failure.frames.push(Frame { class: class.to_owned(), method: found[2].to_owned(), line });
            }
            _ => {}
        }
    }
    // A report may give a test its display name, and then only the trace has the method.
    let own = failure.frames.iter().rev().find(|frame| frame.class == failure.class).map(|frame| frame.method.clone());
    let is_set_up = |method: &str| {
        ["setup", "teardown", "before", "after", "init", "clean"].iter().any(|it| method.to_lowercase().starts_with(it))
    };
    if let Some(own) = own.filter(|own| !own.contains(['<', '$']) && (failure.method.is_none() || !is_set_up(own)))
        && !failure.frames.iter().any(|frame| Some(&frame.method) == failure.method.as_ref())
        && (failure.method.is_none() || trace.contains("org.junit.jupiter") || trace.contains("opentest4j"))
    {
        failure.method = Some(own);
    }
    failure.frames.truncate(FRAMES);
    Some(failure)
}

/// Defects4J's `failing_tests`: `--- Class::method`, then the trace.
pub fn failing_tests(text: &str) -> Vec<Failure> {
    let text = format!("\n{}", text.replace('\r', "\n"));
    let sections = text.split("\n--- ").skip(1).map(|section| section.split_once('\n').unwrap_or((section, "")));
    sections.filter_map(|(name, trace)| failure_in_trace(name.trim(), trace)).collect()
}

fn triggers(text: &str) -> Vec<Failure> {
    let tests = properties(text).remove("d4j.tests.trigger").unwrap_or_default();
    tests.split(',').filter_map(Failure::of_test).collect()
}

/// The tests that show the bug of a Defects4J checkout.
pub fn trigger_tests(top: &Path) -> Vec<Failure> {
    InputFile::read(&top.join(DEFECTS4J)).map_or(Vec::new(), |file| triggers(&text(&file.bytes).0))
}

/// Each report under `top`, with its path from there and its text.
fn report_files(top: &Path) -> impl Iterator<Item = (DirEntry, Option<String>)> {
    // Reports under these folders are some test's fixtures.
    let is_kept = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || !(name.starts_with('.')
                || matches!(&*name, "src" | "classes" | "test-classes" | "resources" | "node_modules"))
    };
    let is_report = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.file_type().is_file() && name.starts_with("TEST-") && name.ends_with(".xml")
    };
    WalkDir::new(top).sort_by_file_name().into_iter().filter_entry(is_kept).flatten().filter(is_report).map(|entry| {
        let text = InputFile::read(entry.path()).ok().map(|file| text(&file.bytes).0.into_owned());
        (entry, text)
    })
}

/// The class that a report's file is named after.
fn class_of(report: &DirEntry) -> String {
    report.file_name().to_string_lossy().trim_start_matches("TEST-").trim_end_matches(".xml").to_owned()
}

fn xml_reports(top: &Path, notes: &mut Vec<String>) -> Option<ReportedFailures> {
    let (mut failures, mut folders) = (Vec::new(), BTreeSet::new());
    for (entry, text) in report_files(top) {
        let path = entry.path().strip_prefix(top).unwrap_or(entry.path());
        let failed =
            |cases: Vec<(Failure, bool)>| Vec::from_iter(cases.into_iter().filter(|case| case.1).map(|case| case.0));
        match text.and_then(|text| junit_xml(&text, &class_of(&entry))).map(failed) {
            Some(found) if found.is_empty() => {}
            Some(found) => {
                failures.extend(found);
                folders.insert(relative(path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(path)));
            }
            None => notes
                .push(format!("{} is cut short or damaged, so its tests are left out; run them again", relative(path))),
        }
    }
    (!failures.is_empty()).then(|| ReportedFailures { failures, origin: some_of(&Vec::from_iter(folders), 3) })
}

/// A test that the build ran.
pub struct ReportedTest {
    pub class: String,
    /// `None` if the report gives only a display name.
    pub method: Option<String>,
    pub failed: bool,
    pub written: SystemTime,
}

pub fn reported_tests(top: &Path) -> Vec<ReportedTest> {
    let of_file = |(entry, text): (DirEntry, Option<String>)| {
        let (cases, written) = (junit_xml(&text?, &class_of(&entry))?, entry.metadata().ok()?.modified().ok()?);
        Some(cases.into_iter().map(move |(Failure { class, method, .. }, failed)| ReportedTest {
            class,
            method,
            failed,
            written,
        }))
    };
    report_files(top).filter_map(of_file).flatten().collect()
}

/// The tests that ran, each with whether it failed, unless the text is not XML. One that passed when it was run again
/// has not failed. `named` is the class in the file's name.
pub fn junit_xml(text: &str, named: &str) -> Option<Vec<(Failure, bool)>> {
    // Tests print terminal colours and the like, which XML forbids and older reporters copy as they are.
    let text = text.replace(|c: char| c.is_control() && !c.is_whitespace(), "");
    let report = parse_xml(text.trim_start())?;
    let test_of = |case: roxmltree::Node<'_, '_>| {
        let thrown = case.children().find(|child| child.has_tag_name("failure") || child.has_tag_name("error"));
        let (name, trace) = (case.attribute("name").unwrap_or(""), thrown.and_then(|it| it.text()).unwrap_or(""));
        let classes =
            [case.attribute("classname"), case.parent()?.attribute("name"), Some(named)].into_iter().flatten();
        let mut classes: Vec<&str> = classes.filter(|class| is_java_name(class)).collect();
        // A display name may look like a class's, but has no package and is in no trace.
        classes
            .sort_by_key(|class| !(class.contains('.') || trace.contains(&format!("at {class}.")) || *class == named));
        let mut test = failure_in_trace(&format!("{}#{name}", classes.first()?), trace)?;
        test.method.take_if(|method| method.contains('.'));
        test.exception = thrown.and_then(|thrown| thrown.attribute("type")).and_then(exception_name).or(test.exception);
        Some((test, thrown.is_some()))
    };
    let ran =
        |node: &roxmltree::Node| node.has_tag_name("testcase") && !node.children().any(|it| it.has_tag_name("skipped"));
    Some(report.descendants().filter(ran).filter_map(test_of).collect())
}
