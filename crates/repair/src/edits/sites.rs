//! Where a bug may be: the statements that failing tests run, and how likely each is.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;

use eapr_java::lexer::{closing, tokens};
use eapr_java::{ClassSort, Kind, Modifiers, NodeId};
use eapr_jvm::{Project, Spectrum};
use eapr_tables::Formula;

use super::unit::ResolvedUnit;
use crate::candidate::{CopyMark, EnclosingMember, Site};

/// What a site's weight is multiplied by if a failure's stack passes through it, if a failing test is named after its
/// class, and if it is a constant that other sites read.
const ON_THE_STACK: f64 = 3.0;
const IN_THE_TESTED_CLASS: f64 = 3.0;
const CONSTANT: f64 = 0.3;

/// The tests that run each line of a file.
pub type TestsByLine = BTreeMap<u32, Vec<usize>>;

/// For each file that a failing test runs.
pub fn tests_by_line(project: &Project, spectrum: &Spectrum) -> BTreeMap<usize, TestsByLine> {
    let mut by_line = vec![Vec::new(); spectrum.lines.len()];
    for (test, run) in spectrum.tests.iter().enumerate() {
        run.lines.iter().for_each(|&line| by_line[line as usize].push(test));
    }
    spectrum.shared.iter().for_each(|&line| by_line[line as usize] = (0..spectrum.tests.len()).collect());
    let mut files: BTreeMap<usize, TestsByLine> = BTreeMap::new();
    for (line, tests) in spectrum.lines.iter().zip(by_line) {
        let Some(file) = project.file_of(&line.class) else { continue };
        files.entry(file).or_default().entry(line.number).or_default().extend(tests);
    }
    files.retain(|_, lines| lines.values().flatten().any(|&test| spectrum.tests[test].verdict.is_failure()));
    files
}

/// Each with its statement, and its Ochiai score as its weight. `fails` says which tests fail.
pub fn of_file(unit: &ResolvedUnit, lines: &TestsByLine, fails: &[bool]) -> Vec<(NodeId, Site)> {
    let (syntax, failed) = (unit.syntax, fails.iter().filter(|&&fails| fails).count() as u32);
    let running = |node: NodeId| lines.range(unit.code.lines(node)).flat_map(|(_, tests)| tests).copied();
    let site = |statement: NodeId| {
        let host = unit.host_of(statement).filter(|_| syntax[syntax[statement].parent].kind != Kind::Group)?;
        let mut tests: Vec<_> = running(statement).collect();
        // javac puts a constant's value wherever it is read, so no test runs its own line.
        let is_constant = tests.is_empty() && host == statement;
        if is_constant {
            let names: Vec<_> = syntax.children(statement).map(|variable| syntax[variable].name).collect();
            let reads = |&node: &NodeId| syntax[node].kind == Kind::Name && names.contains(&syntax[node].name);
            tests.extend(
                syntax.all().filter(reads).filter_map(|node| syntax.statement_at(syntax.line(node))).flat_map(running),
            );
        }
        tests.sort_unstable();
        tests.dedup();
        let failing = Some(tests.iter().filter(|&&test| fails[test]).count() as u32).filter(|&count| count > 0)?;
        let score = Formula::Ochiai.score(failing, tests.len() as u32 - failing, failed, fails.len() as u32 - failed);
        let host = EnclosingMember { range: syntax.span(host), mark: copy_mark(unit, host) };
        let weight = score * if is_constant { CONSTANT } else { 1.0 };
        Some((statement, Site { file: unit.file, line: syntax.line(statement), host, weight, tests }))
    };
    syntax.statements().filter_map(site).collect()
}

/// A score counts for less the more sites reach it.
pub fn discount_by_rank(sites: &mut [(NodeId, Site)]) {
    let mut scores: Vec<f64> = sites.iter().map(|(_, site)| site.weight).collect();
    scores.sort_by(|a, b| b.total_cmp(a));
    for (_, site) in sites {
        site.weight /= (scores.partition_point(|&score| score >= site.weight) as f64).sqrt();
    }
}

/// What the failures themselves say of some lines of a file.
pub fn hint(file: usize, lines: RangeInclusive<u32>, project: &Project, spectrum: &Spectrum) -> f64 {
    let mut frames = spectrum.failing().flat_map(|run| &run.thrown).flat_map(|thrown| &thrown.frames);
    let is_on_stack = frames.any(|frame| {
        frame.line.is_some_and(|line| lines.contains(&line)) && project.file_of(&frame.class) == Some(file)
    });
    let stem = Path::new(&project.files[file].path).file_stem().unwrap_or_default();
    let is_tested = spectrum.failing().any(|run| stem == tested_class(run.test.class()));
    (if is_on_stack { ON_THE_STACK } else { 1.0 }) * if is_tested { IN_THE_TESTED_CLASS } else { 1.0 }
}

/// `Parser`, for `a.ParserTest` or `a.TestParser_Basics`.
fn tested_class(test: &str) -> &str {
    let name = test.rsplit('.').next().and_then(|name| name.split(['$', '_']).next()).unwrap_or(test);
    let without_ending = ["Test", "Tests", "TestCase"].iter().find_map(|ending| name.strip_suffix(ending));
    without_ending.or(name.strip_prefix("Test")).unwrap_or(name)
}

fn copy_mark(unit: &ResolvedUnit, host: NodeId) -> Option<CopyMark> {
    let (method, start) = (unit.declared(host)?, unit.syntax.span(host).start);
    if !method.is_constructor() {
        return unit.code.name_span(host).map(|name| CopyMark::AfterName(name.end));
    }
    // Nothing may follow variable arguments, and a record's other constructors may assign no field.
    let class = unit.resolved.classes[unit.syntax.class_around(host)?.1];
    if method.modifiers.has(Modifiers::VARARGS) || class.sort == ClassSort::Record {
        return None;
    }
    let own_name = unit.syntax[unit.syntax[host].parent].name;
    let all = tokens(unit.source(host));
    let open = all.windows(2).position(|pair| pair[0].text == &*own_name && pair[1].text == "(")? + 1;
    let close = closing(&all, open)?;
    Some(CopyMark::AfterParameters { at: start + all[close].start, has_any: close > open + 1 })
}
