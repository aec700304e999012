//! A failing build as input: which of a project's files are the program, which are its tests, and which
//! tests fail. Nothing is built or run; build files and test reports are only read.

pub(crate) mod reports;
#[cfg(test)]
mod tests;

use std::path::Path;

use eapr_base::words::some_of;
use eapr_base::{Error, Result, text};
use eapr_tables::table::quoted;
use eapr_tables::{Failure, Location, Source};
pub use reports::{ReportedTest, reported_tests, trigger_tests};
#[cfg(fuzzing)]
pub use reports::{failing_tests, junit_xml};

use super::sources::folder;
use crate::layout::{self, Layout, package_of};

/// What a project's folder says about its bug.
#[derive(Clone, Debug)]
pub struct Discovered {
    /// Narrowed to the modules whose tests fail.
    pub source: Source,
    /// With every module.
    pub whole: Source,
    pub failures: Vec<Failure>,
    /// What was found, in sentences for the user.
    pub notes: Vec<String>,
}

/// Looks at a Maven, Gradle or Ant project, a Defects4J checkout, a plain folder or one Java file.
///
/// Tests named in `failing`, as `Class#method`, replace those of the reports, and keep their traces.
pub fn discover(path: &Path, failing: &[String]) -> Result<Discovered> {
    let unknown =
        Source { location: Location::Folder(path.to_owned()), source_roots: Vec::new(), test_roots: Vec::new() };
    let (top, source) = folder::split_file(path, &unknown)?;
    let mut failures = failing.iter().map(|name| named_failure(name)).collect::<Result<Vec<_>>>()?;
    if !source.source_roots.is_empty() {
        let source = Source { location: Location::Folder(top), ..source };
        return Ok(Discovered { whole: source.clone(), source, failures, notes: Vec::new() });
    }

    let (mut entries, mut notes) = (Vec::new(), Vec::new());
    folder::walk(path, ".", &mut entries, &mut notes)?;
    let paths: Vec<&str> = entries.iter().map(|entry| entry.path.as_str()).collect();
    if !paths.iter().any(|path| path.ends_with(".java")) {
        return Err(Error::new(format!("{} has no Java source", path.display()))
            .help("name a project's folder, or a folder that holds .java files"));
    }
    let read = |file: &str| folder::read(path, file).ok();
    let mut layout = Layout::of(&paths, &read);

    let reported = reports::read(path, &mut notes);
    for failure in &mut failures {
        qualify(failure, &paths, &read);
    }
    let (failures, origin) = match failures.is_empty() {
        true => (reported.failures, reported.origin),
        false => {
            (failures.iter().flat_map(|named| with_traces(named, &reported.failures)).collect(), "--failing".to_owned())
        }
    };

    let (source_roots, test_roots) = layout.roots();
    let whole = Source { source_roots, test_roots, ..source.clone() };
    let tests = match &whole.test_roots[..] {
        [] => "no tests".to_owned(),
        roots => format!("tests in {}", some_of(roots, 3)),
    };
    notes.push(format!("found {}: source in {}, {tests}", layout.kind, some_of(&whole.source_roots, 3)));
    notes.extend(layout.narrow(&paths, &failures));
    let (source_roots, test_roots) = layout.roots();
    match failures.len() {
        0 => {}
        1 => notes.push(format!("found 1 failing test, from {origin}")),
        count => notes.push(format!("found {count} failing tests, from {origin}")),
    }
    Ok(Discovered { source: Source { source_roots, test_roots, ..source }, whole, failures, notes })
}

fn named_failure(name: &str) -> Result<Failure> {
    Failure::of_test(name).ok_or_else(|| {
        Error::new(format!("{} is not a test's name", quoted(name))).help("write it as org.example.CartTest#addsItem")
    })
}

/// Gives a class that was named without its package the package of the one file of that name.
fn qualify(failure: &mut Failure, paths: &[&str], read: &dyn Fn(&str) -> Option<Vec<u8>>) {
    let mut files = paths.iter().filter(|path| layout::declares(path, &failure.class));
    if let (false, Some(file), None) = (failure.class.contains('.'), files.next(), files.next())
        && let Some(package) = read(file).and_then(|bytes| package_of(&text(&bytes).0))
    {
        failure.class = format!("{package}.{}", failure.class);
    }
}

/// The reported failures that `named` stands for, or else itself.
fn with_traces(named: &Failure, reported: &[Failure]) -> Vec<Failure> {
    let is_meant =
        |failure: &&Failure| failure.class == named.class && (named.method.is_none() || failure.method == named.method);
    let meant: Vec<Failure> = reported.iter().filter(is_meant).cloned().collect();
    if meant.is_empty() { vec![named.clone()] } else { meant }
}
