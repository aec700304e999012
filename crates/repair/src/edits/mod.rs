//! The sites of a bug, and the edits that can be made at each.
//!
//! Edits are filtered by scope and type here, with the resolver's knowledge. Where it does not
//! know a type the edit is kept, and the compiler has the last word.

mod conditions;
mod effects;
mod expressions;
mod liveness;
mod members;
mod place;
mod statements;
#[cfg(test)]
mod tests;
mod unit;

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use conditions::PredicateSet;
use eapr_base::{self, ErrorKind, Result};
use eapr_java::{Codebase, CompilationUnit, Kind, Library, NodeId};
use eapr_jvm::{JavaFile, Project, Spectrum};
use eapr_tables::Formula;
use place::EditPoint;
use unit::ResolvedUnit;

use super::candidate::{Edit, EnclosingMember, Site};

/// How far an edit looks for its ingredients. The further, the more edits there are and the less likely each is.
#[derive(Clone, Copy, Debug, PartialEq, strum::EnumIter)]
pub enum Reach {
    Statement,
    Method,
    File,
    Package,
}

impl Reach {
    /// What a site's weight is multiplied by.
    pub fn weight(self) -> f64 {
        [1.0, 0.5, 0.25, 0.1][self as usize]
    }
}

/// The main source, parsed and linked. It comes first among a project's files, so the two share their indexes.
pub struct Linked(Codebase);

impl Linked {
    pub fn new(files: &[JavaFile], libraries: &[PathBuf]) -> Result<Self> {
        let main = files.iter().take_while(|file| !file.is_test);
        let files = main.map(|file| CompilationUnit::new(&file.path, file.text.as_bytes(), false));
        // A jar that cannot be read only leaves its types unknown.
        let library = match Library::with_class_path(libraries) {
            Err(error) if error.kind() == ErrorKind::Input => Library::default(),
            read => read?,
        };
        Ok(Self(Codebase::new(files.collect(), library)))
    }
}

pub struct Editor<'a> {
    code: &'a Codebase,
    /// Each file, resolved when first needed.
    units: Vec<OnceCell<ResolvedUnit<'a>>>,
    sites: Vec<Arc<Site>>,
    statements: Vec<NodeId>,
}

impl<'a> Editor<'a> {
    pub fn new(linked: &'a Linked, project: &Project, spectrum: &Spectrum) -> Self {
        let mut tests_at: BTreeMap<usize, BTreeMap<u32, Vec<usize>>> = BTreeMap::new();
        let files: Vec<_> = spectrum.lines.iter().map(|line| project.file_of(&line.class)).collect();
        let mut by_line = vec![Vec::new(); files.len()];
        for (test, run) in spectrum.tests.iter().enumerate() {
            run.lines.iter().for_each(|&line| by_line[line as usize].push(test));
        }
        spectrum.shared.iter().for_each(|&line| by_line[line as usize] = (0..spectrum.tests.len()).collect());
        for ((line, file), tests) in spectrum.lines.iter().zip(files).zip(by_line) {
            file.into_iter()
                .for_each(|file| tests_at.entry(file).or_default().entry(line.number).or_default().extend(&tests));
        }
        let fails: Vec<_> = spectrum.tests.iter().map(|run| run.verdict.is_failure()).collect();
        let mut editor = Self::without_sites(&linked.0);
        for (file, lines) in tests_at.iter().filter(|(_, lines)| lines.values().flatten().any(|&test| fails[test])) {
            editor.add_sites(*file, lines, &fails);
        }
        editor
    }

    fn without_sites(code: &'a Codebase) -> Self {
        Self {
            code,
            units: code.files.iter().map(|_| OnceCell::new()).collect(),
            sites: Vec::new(),
            statements: Vec::new(),
        }
    }

    /// In the order of the source.
    pub fn sites(&self) -> &[Arc<Site>] {
        &self.sites
    }

    pub fn edits(&self, site: usize, reach: Reach) -> Vec<Edit> {
        let file = self.sites[site].file;
        let unit = self.unit(file);
        let Some(place) = EditPoint::new(unit, self.statements[site]) else { return Vec::new() };
        let in_host = |node: &NodeId| unit.syntax.contains(place.host, *node);
        let (near, far) =
            (|| unit.syntax.statements().filter(in_host), || unit.syntax.statements().filter(|node| !in_host(node)));
        let groups = match reach {
            Reach::Statement => vec![
                expressions::small(&place),
                conditions::negations(&place),
                conditions::with_tests(&place, PredicateSet::Null),
                statements::rearrangements(&place),
            ],
            Reach::Method => vec![
                statements::donations(&place, unit, near(), false),
                expressions::borrowed(&place),
                conditions::with_tests(&place, PredicateSet::Simple),
                statements::donations(&place, unit, near(), true),
            ],
            Reach::File => vec![
                statements::donations(&place, unit, far(), false),
                conditions::with_tests(&place, PredicateSet::Pairs),
                statements::donations(&place, unit, far(), true),
            ],
            Reach::Package => {
                let folder = |file: usize| Path::new(&self.code.files[file].path).parent();
                let others = (0..self.units.len()).filter(|&other| other != file && folder(other) == folder(file));
                others
                    .map(|other| self.unit(other))
                    .map(|from| statements::donations(&place, from, from.syntax.statements(), false))
                    .collect()
            }
        };
        // Of a field, only the value can change.
        let (mut edits, span) = (groups.concat(), place.span());
        edits.retain(|edit| {
            place.host != place.statement || (span.start < edit.range.start && edit.range.end < span.end)
        });
        edits
    }

    fn unit(&self, file: usize) -> &ResolvedUnit<'a> {
        self.units[file].get_or_init(|| ResolvedUnit::new(self.code, file))
    }

    /// `lines` holds the tests that run each line, and `fails` says which tests fail.
    fn add_sites(&mut self, file: usize, lines: &BTreeMap<u32, Vec<usize>>, fails: &[bool]) {
        let unit = self.unit(file);
        let syntax = unit.syntax;
        let failed = fails.iter().filter(|&&fails| fails).count() as u32;
        let site = |statement: NodeId| {
            let host = unit.host_of(statement).filter(|_| syntax[syntax[statement].parent].kind != Kind::Group)?;
            let line = syntax.line(statement);
            let last_line = line + unit.source(statement).matches('\n').count() as u32;
            let mut tests: Vec<_> = lines.range(line..=last_line).flat_map(|(_, tests)| tests).copied().collect();
            tests.sort_unstable();
            tests.dedup();
            let failing = tests.iter().filter(|&&test| fails[test]).count() as u32;
            let weight =
                Formula::Ochiai.score(failing, tests.len() as u32 - failing, failed, fails.len() as u32 - failed);
            let host = EnclosingMember { range: syntax.span(host), name: unit.code.name_span(host) };
            (failing > 0).then(|| (statement, Arc::new(Site { file, line, host, weight, tests })))
        };
        let (statements, sites): (Vec<_>, Vec<_>) = syntax.statements().filter_map(site).unzip();
        self.statements.extend(statements);
        self.sites.extend(sites);
    }
}
