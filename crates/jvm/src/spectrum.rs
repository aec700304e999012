//! Which lines each test runs, and the ranking that follows from it.

use std::collections::{BTreeMap, BTreeSet};

use eapr_base::{Cause, Error, Memo, Result, Store, nearest};
use eapr_source::{ReportedTest, Sources};
use eapr_tables::{Bug, Failure, Formula, RankedLine, Unit};
use serde::{Deserialize, Serialize};

use super::baseline::Baseline;
use super::plan::{LeftOut, Needs};
use super::{Checkout, Line, Options, Project, TestId, TestRun};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spectrum {
    /// The lines that some test runs, sorted.
    pub lines: Vec<Line>,
    /// The tests that passed or failed, in the order run. Their `lines` index the list above.
    pub tests: Vec<TestRun>,
    /// Lines that count as run by every test. Only the records of 0.1.0 have any.
    pub shared: BTreeSet<u32>,
    /// Tests whose verdict changed from one run to the next. They are in no other list.
    pub flaky: Vec<TestId>,
    /// Failing tests that [`Self::focus`] set aside.
    pub ignored: Vec<TestId>,
    /// The tests and classes that are left out for any other reason.
    #[serde(default)]
    pub others: Vec<(TestId, LeftOut)>,
    /// By test class.
    #[serde(default)]
    needs: BTreeMap<String, Needs>,
}

pub struct RankedSourceLine<'a> {
    pub line: &'a Line,
    pub score: f64,
    /// How many failing and passing tests run it.
    pub failing: u32,
    pub passing: u32,
}

#[derive(Serialize)]
struct SuiteRun<'a>(&'a Project);

impl Memo for SuiteRun<'_> {
    type Output = Spectrum;
    type Error = Error;
    const NAME: &'static str = "spectrum";
    const CODE: &'static str = env!("EAPR_CODE");

    fn compute(&self) -> Result<Spectrum> {
        Spectrum::measure(self.0)
    }
}

impl Spectrum {
    /// Runs the whole suite, unless `store` has seen this project.
    pub fn of(project: &Project, store: &Store) -> Result<Self> {
        let spectrum: Self = store.memo(&SuiteRun(project))?;
        *project.pool.needs() = spectrum.needs.clone();
        Ok(spectrum)
    }

    /// The same for a benchmark's bug, with the failing tests that the benchmark names, if any.
    pub fn of_bug(bug: &Bug, sources: &Sources, options: &Options, store: &Store) -> Result<Self> {
        let checkout = Checkout::of(&bug.source, sources)?;
        let project = Project::open(&checkout.source, options, store)?;
        let mut spectrum = Self::of(&project, store)?;
        spectrum.focus(&bug.failures)?;
        spectrum.compare_with_build(&project, &bug.failures);
        Ok(spectrum)
    }

    fn measure(project: &Project) -> Result<Self> {
        let mut runner = project.runner();
        let Baseline { mut tests, left_out } = Baseline::measure(project, &mut runner)?;
        let (flaky, others): (Vec<_>, _) = left_out.into_iter().partition(|(_, why)| *why == LeftOut::Flaky);

        let known = runner.lines();
        let used: BTreeSet<_> = tests.iter().flat_map(|run| &run.lines).copied().collect();
        let mut used: Vec<_> = used.into_iter().map(|index| index as usize).collect();
        used.sort_by_key(|&index| &known[index]);
        let mut renumbered = vec![0; known.len()];
        for (new, &old) in used.iter().enumerate() {
            renumbered[old] = new as u32;
        }
        for run in &mut tests {
            run.lines.iter_mut().for_each(|line| *line = renumbered[*line as usize]);
            run.lines.sort_unstable();
            run.lines.dedup();
        }

        let lines = used.into_iter().map(|index| known[index].clone()).collect();
        let (flaky, needs) = (flaky.into_iter().map(|(test, _)| test).collect(), project.pool.needs().clone());
        Ok(Self { lines, tests, shared: BTreeSet::new(), flaky, ignored: Vec::new(), others, needs })
    }

    /// Every test or class that has no say, with the reason.
    pub fn left_out(&self) -> impl Iterator<Item = (&TestId, LeftOut)> {
        let flaky = self.flaky.iter().map(|test| (test, LeftOut::Flaky));
        let ignored = self.ignored.iter().map(|test| (test, LeftOut::NotNamed));
        flaky.chain(ignored).chain(self.others.iter().map(|(test, why)| (test, *why)))
    }

    /// Sets aside each failing test that passes in the build's own reports, unless it is `named` or the source has
    /// changed since. Gives the tests that fail there and not here.
    pub fn compare_with_build(&mut self, project: &Project, named: &[Failure]) -> Vec<String> {
        // Defects4J says which tests show its bug, and some others fail on any but the JDK of their day.
        let triggers = eapr_source::trigger_tests(&project.folder);
        if named.is_empty() && self.failing().any(|run| triggers.iter().any(|it| names(it, &run.test))) {
            self.ignore_all_but(&triggers);
        }
        let mut reported = eapr_source::reported_tests(&project.folder);
        let edited = project
            .files
            .iter()
            .filter_map(|file| project.folder.join(&file.path).metadata().ok()?.modified().ok())
            .max();
        reported.retain(|report| Some(report.written) >= edited);
        let mut by_class: BTreeMap<&str, Vec<&ReportedTest>> = BTreeMap::new();
        reported.iter().for_each(|report| by_class.entry(&report.class).or_default().push(report));
        let passes = |test: &TestId| {
            let of_class = by_class.get(test.class()).map_or(&[][..], Vec::as_slice);
            // A report may know a test only by its display name.
            let may_be = |report: &&&ReportedTest| {
                report.method.is_none() || test.method().is_none_or(|own| report.method.as_deref() == Some(own))
            };
            of_class.iter().any(|report| may_be(&report)) && !of_class.iter().filter(may_be).any(|report| report.failed)
        };
        let is_ours = |run: &mut TestRun| {
            run.verdict.is_failure() && passes(&run.test) && !named.iter().any(|it| names(it, &run.test))
        };
        self.others.extend(self.tests.extract_if(.., is_ours).map(|run| (run.test, LeftOut::PassesInBuild)));
        let is_same = |report: &ReportedTest, run: &&TestRun| {
            run.test.class() == report.class && run.test.method() == report.method.as_deref()
        };
        let passes_here = |report: &&ReportedTest| {
            let mut runs = self.tests.iter().filter(|run| is_same(report, run)).peekable();
            report.failed && runs.peek().is_some() && !runs.any(|run| run.verdict.is_failure())
        };
        let names = reported
            .iter()
            .filter(passes_here)
            .map(|it| format!("{}#{}", it.class, it.method.as_deref().unwrap_or_default()));
        BTreeSet::from_iter(names).into_iter().collect()
    }

    pub fn failing(&self) -> impl Iterator<Item = &TestRun> {
        self.tests.iter().filter(|run| run.verdict.is_failure())
    }

    /// Sets aside the failing tests that `named` does not list, unless it lists none.
    pub fn focus(&mut self, named: &[Failure]) -> Result<()> {
        let is_named = |test: &TestId| named.iter().any(|failure| names(failure, test));
        if let Some(first) = named.first().filter(|_| !self.failing().any(|run| is_named(&run.test))) {
            let wanted =
                first.method.as_ref().map_or(first.class.clone(), |method| format!("{}#{method}", first.class));
            let failing: Vec<_> = self.failing().map(|run| run.test.to_string()).collect();
            let help =
                match nearest(&wanted, failing.iter().map(String::as_str)).or(failing.first().map(String::as_str)) {
                    Some(test) => format!("name a test that fails, such as {test}"),
                    None => "no test fails; check the revision and the JDK".into(),
                };
            let fact = if self.tests.iter().any(|run| names(first, &run.test)) {
                "passes"
            } else if self.others.iter().any(|(test, why)| *why == LeftOut::Confined && names(first, test)) {
                "it needs files or a network that confinement denies; --unconfined allows them"
            } else {
                "was not among the tests that ran"
            };
            return Err(Error::new(format!("{wanted} should fail, but {fact}")).because(Cause::NoTestFails).help(help));
        }
        if !named.is_empty() {
            self.ignore_all_but(named);
        }
        Ok(())
    }

    /// Sets aside the tests that fail even with `bug`'s fix, and so would reject a right patch.
    pub fn leave_out_broken(&mut self, bug: &Bug) {
        let is_among = |tests: &[Failure], run: &TestRun| tests.iter().any(|it| names(it, &run.test));
        let is_broken = |run: &mut TestRun| is_among(&bug.broken_tests, run) && !is_among(&bug.failures, run);
        self.others.extend(self.tests.extract_if(.., is_broken).map(|run| (run.test, LeftOut::NotRun)));
    }

    fn ignore_all_but(&mut self, named: &[Failure]) {
        let is_other = |run: &mut TestRun| run.verdict.is_failure() && !named.iter().any(|it| names(it, &run.test));
        self.ignored.extend(self.tests.extract_if(.., is_other).map(|run| run.test));
    }

    /// Every line, best first; ties go by class, then line.
    pub fn ranking(&self, formula: Formula) -> Vec<RankedSourceLine<'_>> {
        let mut ranking: Vec<_> =
            self.lines.iter().map(|line| RankedSourceLine { line, score: 0.0, failing: 0, passing: 0 }).collect();
        for run in &self.tests {
            for &line in &run.lines {
                let ranked = &mut ranking[line as usize];
                *if run.verdict.is_failure() { &mut ranked.failing } else { &mut ranked.passing } += 1;
            }
        }
        let failed = self.failing().count() as u32;
        for &line in &self.shared {
            let ranked = &mut ranking[line as usize];
            (ranked.failing, ranked.passing) = (failed, self.tests.len() as u32 - failed);
        }
        for ranked in &mut ranking {
            ranked.score = formula.score(ranked.failing, ranked.passing, failed, self.tests.len() as u32 - failed);
        }
        ranking.sort_by(|a, b| b.score.total_cmp(&a.score));
        ranking
    }

    /// The lines that a failing test runs, as any other fault-localisation tool would give them.
    pub fn ranked_lines(&self, formula: Formula) -> Vec<RankedLine> {
        let suspects = self.ranking(formula).into_iter().filter(|ranked| ranked.failing > 0);
        suspects
            .map(|ranked| RankedLine {
                unit: Unit::Class(ranked.line.class.clone()),
                line: ranked.line.number,
                score: Some(ranked.score),
            })
            .collect()
    }

    /// The failing tests, as a `failures` table would give them.
    pub fn failures(&self) -> Vec<Failure> {
        const MAX_FRAMES: usize = 10;
        const NOT_THE_PROJECTS: [&str; 10] = [
            "java.",
            "javax.",
            "jdk.",
            "sun.",
            "junit.",
            "org.junit.",
            "org.hamcrest.",
            "org.opentest4j.",
            "org.testng.",
            "eapr.",
        ];
        let failure = |run: &TestRun| {
            let frames = run.thrown.iter().flat_map(|thrown| &thrown.frames);
            let frames = frames.filter(|frame| !NOT_THE_PROJECTS.iter().any(|prefix| frame.class.starts_with(prefix)));
            Failure {
                class: run.test.class().to_owned(),
                method: run.test.method().map(str::to_owned),
                exception: run.thrown.as_ref().map(|thrown| thrown.class.clone()),
                frames: frames.take(MAX_FRAMES).cloned().collect(),
            }
        };
        self.failing().map(failure).collect()
    }
}

pub(crate) fn names(failure: &Failure, test: &TestId) -> bool {
    let is_class =
        |class: &str| class.strip_suffix(&failure.class).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    let method = failure.method.as_deref().and_then(|method| method.split(['[', '(']).next());
    (is_class(test.class()) || is_class(&test.holder))
        && (method.is_none() || test.name.is_empty() || method == test.method())
}
