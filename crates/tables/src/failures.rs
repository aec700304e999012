//! The table of failing tests: one row for each test that a bug fails.

use eapr_base::Result;

use super::ids::{BUG_COLUMN, BugIndex};
use super::table::{Table, TableShape, quoted};
use super::write::CsvWriter;
use super::{Bug, Failure, Frame, InputFile};
use crate::ids::PROJECT_COLUMN;

const TEST: &[&str] = &["test", "failing_test", "test_name"];
const EXCEPTION: &[&str] = &["exception"];
const FRAMES: &[&str] = &["frames"];

static SHAPE: TableShape = TableShape {
    kind: "a failures table",
    key: BUG_COLUMN,
    others: &[TEST, EXCEPTION, FRAMES],
    example: "bug,test,exception,frames",
};

/// Gives each of `bugs` its rows of the table, and returns warnings.
pub fn read_failures(file: &InputFile, bugs: &mut [Bug]) -> Result<Vec<String>> {
    let table = Table::read(file, &SHAPE)?;
    let (id, test) = (table.required(BUG_COLUMN)?, table.required(TEST)?);
    let (exception, frames) = (table.column(EXCEPTION)?, table.column(FRAMES)?);
    let project = table.column(PROJECT_COLUMN)?;
    let index = BugIndex::new(bugs.iter().map(|bug| bug.id.as_str()));
    let mut join = index.join(&file.name);
    let mut found = Vec::with_capacity(table.rows().len());
    for row in table.rows() {
        let Some(bug) = join.find_in_row(row, id, project)? else { continue };
        let name = row.id(test)?;
        let mut failure = Failure::of_test(&name).ok_or_else(|| {
            row.error(test, format!("{} is not a test's name", quoted(&name)))
                .help("write it as org.example.CartTest#addsItem")
        })?;
        failure.exception = row.value(exception).and_then(exception_name);
        if let (Some(column), Some(list)) = (frames, row.value(frames)) {
            for text in list.split(';').map(str::trim).filter(|text| !text.is_empty()) {
                failure.frames.push(parse_frame(text).ok_or_else(|| {
                    row.error(column, format!("{} is not a stack frame", quoted(text)))
                        .help("write frames as org.example.Cart.add:42, innermost first, with `;` between them")
                })?);
            }
        }
        found.push((bug, failure));
    }
    let warnings = [table.warnings.clone(), join.finish()?].concat();
    for (bug, failure) in found {
        bugs[bug].failures.push(failure);
    }
    Ok(warnings)
}

/// The failures table of `bugs`.
pub fn write_failures(bugs: &[Bug]) -> String {
    let mut csv = CsvWriter::new(["bug", "test", "exception", "frames"]);
    for bug in bugs {
        for Failure { class, method, exception, frames } in &bug.failures {
            let test = method.as_ref().map_or(class.clone(), |method| format!("{class}#{method}"));
            let spell = |Frame { class, method, line }: &Frame| match line {
                Some(line) => format!("{class}.{method}:{line}"),
                None => format!("{class}.{method}"),
            };
            let frames = frames.iter().map(spell).collect::<Vec<_>>().join(";");
            csv.text(&bug.id).text(&test).text(exception.as_deref().unwrap_or("")).text(&frames).end_row();
        }
    }
    csv.finish()
}

impl Failure {
    /// The failure of the test that is written `Class#method`, `Class::method`, `method(Class)`, `Class.method` or `Class`.
    pub fn of_test(name: &str) -> Option<Self> {
        let is_capital = |name: &str| name.rsplit('.').next().is_some_and(|last| last.starts_with(char::is_uppercase));
        let dotted = || {
            name.split('(').next()?.rsplit_once('.').filter(|(class, method)| is_capital(class) && !is_capital(method))
        };
        let junit_style = || name.strip_suffix(')')?.rsplit_once('(').map(|(method, class)| (class, method));
        let (class, method) =
            name.split_once('#').or(name.split_once("::")).or_else(dotted).or_else(junit_style).unwrap_or((name, ""));
        // A parameterised test's arguments and index are no part of its method's name.
        let method = method.split(['(', '[', '{']).next().map(str::trim).filter(|method| is_java_name(method));
        let class = class.trim();
        is_java_name(class).then(|| Self {
            class: class.to_owned(),
            method: method.map(str::to_owned),
            exception: None,
            frames: Vec::new(),
        })
    }
}

/// Whether `text` could name a Java class or method, with or without its package.
pub fn is_java_name(text: &str) -> bool {
    text.starts_with(|c: char| c != '.' && !c.is_numeric())
        && text.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '$' | '.'))
}

/// The class that opens the first line of a trace, such as `java.io.IOException: closed`.
pub fn exception_name(line: &str) -> Option<String> {
    line.trim().split([':', '\n', '\r']).next().filter(|name| is_java_name(name)).map(str::to_owned)
}

fn parse_frame(text: &str) -> Option<Frame> {
    let (name, line) = match text.rsplit_once(':') {
        // The JVM gives a negative line to a frame that has none.
        Some((name, line)) => (name, u32::try_from(line.parse::<i64>().ok()?).ok()),
        None => (text, None),
    };
    let (class, method) = name.rsplit_once('.').filter(|_| !name.contains([' ', '(', ':']))?;
    Some(Frame { class: class.to_owned(), method: method.to_owned(), line })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_runner_spells_the_same_test() {
        for name in
            ["p.CartTest#adds", "p.CartTest::adds[2]", "adds(p.CartTest)", "p.CartTest.adds", "p.CartTest.adds(int)"]
        {
            let Failure { class, method, .. } = Failure::of_test(name).unwrap();
            assert_eq!((&*class, method.as_deref()), ("p.CartTest", Some("adds")), "{name}");
        }
        assert_eq!(Failure::of_test("p.CartTest").unwrap().method, None);
    }
}
