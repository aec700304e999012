//! Failing tests from what a build left behind: the JUnit XML of Surefire, Gradle and Ant, or Defects4J's files.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use eapr_base::text;
use eapr_base::words::some_of;
use eapr_tables::failures::exception_name;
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
    if failure.method.is_none() {
        let own = failure.frames.iter().rev().find(|frame| frame.class == failure.class);
        failure.method = own.map(|frame| frame.method.clone()).filter(|method| !method.contains(['<', '$']));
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

fn xml_reports(top: &Path, notes: &mut Vec<String>) -> Option<ReportedFailures> {
    // Reports under these folders are some test's fixtures.
    let is_kept = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || !(name.starts_with('.')
                || matches!(&*name, "src" | "classes" | "test-classes" | "resources" | "node_modules"))
    };
    let (mut failures, mut folders) = (Vec::new(), BTreeSet::new());
    for entry in WalkDir::new(top).sort_by_file_name().into_iter().filter_entry(is_kept).flatten() {
        let name = entry.file_name().to_string_lossy();
        if !(entry.file_type().is_file() && name.starts_with("TEST-") && name.ends_with(".xml")) {
            continue;
        }
        let path = entry.path().strip_prefix(top).unwrap_or(entry.path());
        match InputFile::read(entry.path()).ok().and_then(|file| junit_xml(&text(&file.bytes).0)) {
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

/// The failures in one report, unless it is not XML. A test that passed when it was run again is none.
pub fn junit_xml(text: &str) -> Option<Vec<Failure>> {
    // Tests print terminal colours and the like, which XML forbids and older reporters copy as they are.
    let text = text.replace(|c: char| c.is_control() && !c.is_whitespace(), "");
    let report = parse_xml(text.trim_start())?;
    let failure_of = |case: roxmltree::Node<'_, '_>| {
        let thrown = case.children().find(|child| child.has_tag_name("failure") || child.has_tag_name("error"))?;
        let classes = [case.attribute("classname"), case.parent()?.attribute("name")].into_iter().flatten();
        let (name, trace) = (case.attribute("name").unwrap_or(""), thrown.text().unwrap_or(""));
        let mut failure = classes.into_iter().find_map(|class| failure_in_trace(&format!("{class}#{name}"), trace))?;
        failure.method.take_if(|method| method.contains('.'));
        failure.exception = thrown.attribute("type").and_then(exception_name).or(failure.exception);
        Some(failure)
    };
    Some(report.descendants().filter(|node| node.has_tag_name("testcase")).filter_map(failure_of).collect())
}
