//! One program under measurement. It is linked on first use, once for both localisation and extraction.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use eapr_base::{Error, Result};
use eapr_java::Codebase;
use eapr_source::{Role, SourceFile, Tree};
use eapr_tables::{Failure, RankedLine};
use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

use super::Measurer;
use super::cache::Reusable;
use super::class::{ClassMeasures, FileMeasures};
use super::file::{FileLoader, Mentions, TreeFile};
use crate::localise;
use crate::localise::{CallGraph, Evidence, GraphClass, LocalisationParams, RankedCode, Ranking};

/// The most test files that are read for one bug. A test that names its whole suite would otherwise bring in all.
const MAX_TEST_FILES: usize = 200;

pub struct LinkedProgram {
    pub(super) measurer: Measurer,
    pub(super) loader: Arc<FileLoader>,
    linked: OnceLock<Result<Codebase<TreeFile>>>,
    measures: OnceLock<Result<Measures>>,
}

type Measures = Vec<Arc<Reusable<FileMeasures>>>;

impl Measurer {
    pub fn subject(&self, tree: impl Into<Arc<Tree>>) -> LinkedProgram {
        let loader = self.loader(tree.into());
        LinkedProgram { measurer: self.clone(), loader, linked: OnceLock::new(), measures: OnceLock::new() }
    }
}

/// In a key, it stands for its source and its libraries.
impl Serialize for LinkedProgram {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.loader.tree.fingerprint(), self.measurer.library.fingerprint()).serialize(serializer)
    }
}

impl LinkedProgram {
    /// The suspicious statements by the best evidence that there is, and that `params` allows.
    pub fn localise(
        &self,
        failures: &[Failure],
        lines: Option<&[RankedLine]>,
        params: &LocalisationParams,
    ) -> Result<Ranking> {
        let mut warnings = Vec::new();
        if let Some(lines) = lines.filter(|_| params.evidence == Evidence::Best) {
            let ranking = self.rank_lines(lines, params.top)?;
            if !ranking.statements.is_empty() {
                return Ok(ranking);
            }
            warnings = ranking.warnings;
            warnings.push("the ranking is empty: no statement has a score above 0, so it is not used".into());
        }
        if !failures.is_empty() && params.evidence != Evidence::Source {
            let ranking = self.rank_by_distance(failures, params.top)?;
            if !ranking.statements.is_empty() {
                return Ok(Ranking { warnings, ..ranking });
            }
            let test = &failures[0].class;
            warnings
                .push(format!("no call leads from the failing test {test} into the program, so all of it is measured"));
        }
        Ok(Ranking { warnings, ..Ranking::default() })
    }

    fn rank_lines(&self, lines: &[RankedLine], top: usize) -> Result<Ranking> {
        let linked = self.linked()?;
        let tests = &self.loader.tree.files(Role::Test)?;
        let files = linked.files.iter().map(|file| &file.source).collect();
        let code = RankedCode { symbols: &linked.symbols, files, tests, line_map: &|file| linked.files[file].digest() };
        localise::rank_lines(&code, lines, top)
    }

    fn rank_by_distance(&self, failures: &[Failure], top: usize) -> Result<Ranking> {
        let linked = self.linked()?;
        let tests = self.measurer.link(&self.loader, self.reached_tests(failures)?, Some(linked))?;
        let test_measures = self.measurer.measures(&tests)?;
        let main =
            self.classes()?.into_iter().map(|(file, class)| (Some(linked.files[file].source.path.as_str()), class));
        let of_tests = test_measures.iter().flat_map(|file| &file.value.classes).map(|class| (None, class));
        let classes = main.chain(of_tests).map(|(file, class)| GraphClass { summary: &class.summary, file });
        Ok(localise::rank_by_distance(&CallGraph::new(classes.collect()), failures, top))
    }

    /// The files of the failing tests, and the test files that those name, and so on.
    fn reached_tests(&self, failures: &[Failure]) -> Result<Vec<SourceFile>> {
        let tests = self.loader.tree.files(Role::Test)?;
        let mut by_name: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (index, test) in tests.iter().enumerate() {
            by_name
                .entry(test.path.rsplit('/').next().unwrap_or_default().trim_end_matches(".java"))
                .or_default()
                .push(index);
        }
        let failing: BTreeSet<&str> = failures.iter().map(|failure| failure.class.as_str()).collect();
        let mut reached: Vec<usize> =
            failing.into_iter().filter_map(|class| localise::test_file(&tests, class)).collect();
        reached.dedup();
        let mut next = 0;
        while next < reached.len() && reached.len() < MAX_TEST_FILES {
            let mut file = TreeFile::new(tests[reached[next]].clone(), &self.loader);
            let Mentions(names) = file.digest().or_else(|error| file.leave_out(error).map(|_| Mentions::default()))?;
            for named in names.iter().filter_map(|name| by_name.get(name.as_str())).flatten() {
                reached.extend((!reached.contains(named)).then_some(named));
            }
            next += 1;
        }
        reached.sort_unstable();
        Ok(reached.into_iter().map(|index| tests[index].clone()).collect())
    }

    pub(super) fn linked(&self) -> Result<&Codebase<TreeFile>> {
        let link = || self.measurer.link(&self.loader, self.loader.tree.files(Role::Main)?, None);
        self.linked.get_or_init(link).as_ref().map_err(Error::clone)
    }

    /// One for each file.
    pub(super) fn measures(&self) -> Result<&Measures> {
        self.measures.get_or_init(|| self.measurer.measures(self.linked()?)).as_ref().map_err(Error::clone)
    }

    /// Each class with its file's index, less those that an earlier class of the same name hides.
    pub(super) fn classes(&self) -> Result<Vec<(usize, &ClassMeasures)>> {
        let program = &self.linked()?.symbols;
        let mut classes = Vec::new();
        for (file, measures) in self.measures()?.iter().enumerate() {
            let visible =
                measures.value.classes.iter().enumerate().filter(|&(class, _)| !program.is_hidden(file, class));
            classes.extend(visible.map(|(_, class)| (file, class)));
        }
        Ok(classes)
    }
}
