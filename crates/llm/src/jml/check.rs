//! Running the tests under a specification, to learn whose fault a violation is: the specification's or the bug's.

use std::path::Path;

use eapr_base::Result;
use eapr_jvm::{CompileError, LineRecording, Project, Runner, TestLimits, TestPlan, TestRun, TestSelection};
use serde::Serialize;

use super::openjml::OpenJml;
use super::specification::{Specification, cases};
use super::wrapper::{MethodText, Wrapped, wrap};
use crate::code::{MethodId, MethodIndex};

const RUNTIME_SOURCE: (&str, &str) = ("eapr/jml/Jml.java", include_str!("Jml.java"));

/// A clause may well cost more than the method that it describes.
const SLOWDOWN: u64 = 100;
const SPARE_STEPS: u64 = 5_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, strum::IntoStaticStr)]
#[serde(tag = "verdict", content = "reasons", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum SpecificationVerdict {
    /// Its syntax, names or types are wrong.
    Malformed(Vec<String>),
    /// A passing test violates it.
    Rejected(Vec<String>),
    /// Only failing tests violate it, so it describes the bug.
    Revealing(Vec<String>),
    /// No test violates it.
    Weak,
}

pub struct Checker<'a> {
    pub project: &'a Project,
    pub index: &'a MethodIndex,
    pub method: MethodId,
    /// The tests that run the method, as they ran on the bug.
    pub tests: Vec<&'a TestRun>,
    pub openjml: Option<&'a Path>,
}

impl SpecificationVerdict {
    pub fn is_accepted(&self) -> bool {
        matches!(self, Self::Revealing(_) | Self::Weak)
    }

    pub fn reasons(&self) -> &[String] {
        match self {
            Self::Malformed(reasons) | Self::Rejected(reasons) | Self::Revealing(reasons) => reasons,
            Self::Weak => &[],
        }
    }

    pub fn name(&self) -> &'static str {
        self.into()
    }
}

impl Specification {
    /// The clauses that are read but never tested.
    pub fn unchecked(&self) -> Vec<String> {
        let bare = self.bare();
        let clauses = cases(&bare).into_iter().flatten().flat_map(|case| case.clauses);
        clauses.filter(|clause| clause.is_unchecked()).map(|clause| clause.text).collect()
    }
}

impl Checker<'_> {
    pub fn check(&self, specification: &Specification, runner: &mut Runner) -> Result<SpecificationVerdict> {
        let Some(program) = self.openjml.filter(|_| !specification.bare().is_empty()) else {
            return self.run(specification, runner);
        };
        let (file, start) = (&self.index.files[self.method.file], self.index.span(self.method).start);
        let annotated = format!("{}\n{}{}", &file.text[..start], specification.annotations(), &file.text[start..]);
        let openjml = OpenJml::new(program, self.project, &file.path, &annotated, self.index.name(self.method))?;
        if let Some(errors) = openjml.errors()? {
            return Ok(SpecificationVerdict::Malformed(errors));
        }
        // A prover cannot tell that a specification is wrong. Passing tests can, if it is within the subset.
        match self.run(specification, runner)? {
            tested @ (SpecificationVerdict::Rejected(_) | SpecificationVerdict::Revealing(_)) => Ok(tested),
            SpecificationVerdict::Malformed(_) | SpecificationVerdict::Weak => {
                Ok(openjml.unproved()?.map_or(SpecificationVerdict::Weak, SpecificationVerdict::Revealing))
            }
        }
    }

    fn run(&self, specification: &Specification, runner: &mut Runner) -> Result<SpecificationVerdict> {
        let Self { index, method, .. } = *self;
        let file = &index.files[method.file];
        let (start, body) = (index.span(method).start, index.body_start(method));
        let parts = MethodText {
            before: &file.text[..start],
            header: &file.text[start..body],
            rest: &file.text[body..],
            name: index.name(method),
            parameters: index.parameters(method),
        };
        let wrapped =
            match cases(&specification.bare()).map_err(|fault| vec![fault]).and_then(|cases| wrap(&parts, &cases)) {
                Ok(wrapped) => wrapped,
                Err(faults) => return Ok(SpecificationVerdict::Malformed(faults)),
            };
        let build = match runner.compile(&[(&file.path, &wrapped.text), RUNTIME_SOURCE])? {
            Ok(build) => build,
            Err(errors) => return Ok(SpecificationVerdict::Malformed(explain(&errors, &wrapped))),
        };
        let select = |run: &&TestRun| {
            let needed = if run.verdict == eapr_jvm::Verdict::TimedOut { 0 } else { run.steps };
            let steps = needed.saturating_mul(SLOWDOWN).saturating_add(SPARE_STEPS);
            TestSelection { test: run.test.clone(), limits: TestLimits { steps, ..self.project.full_limits() } }
        };
        let plan = TestPlan {
            selections: self.tests.iter().map(select).collect(),
            record: LineRecording::Coverage,
            ..TestPlan::default()
        };
        let (mut by_passing, mut by_failing) = (Vec::new(), Vec::new());
        for run in runner.run(&build, &plan)? {
            let lines = run.lines.iter().map(|&line| &runner.lines()[line as usize]);
            let broken = lines
                .filter(|line| line.class == index.class_name(method))
                .filter_map(|line| wrapped.violations.get(&line.number));
            let fails = self.tests.iter().any(|before| before.test == run.test && before.verdict.is_failure());
            let violations: &mut Vec<(&String, String)> = if fails { &mut by_failing } else { &mut by_passing };
            for clause in broken {
                if violations.iter().all(|(known, _)| *known != clause) {
                    violations.push((clause, run.test.to_string()));
                }
            }
        }
        let sentences = |kind: &str, violations: Vec<(&String, String)>| {
            violations.iter().map(|(clause, test)| format!("the {kind} test {test} violates `{clause}`")).collect()
        };
        Ok(match (by_passing.is_empty(), by_failing.is_empty()) {
            (false, _) => SpecificationVerdict::Rejected(sentences("passing", by_passing)),
            (true, false) => SpecificationVerdict::Revealing(sentences("failing", by_failing)),
            (true, true) => SpecificationVerdict::Weak,
        })
    }
}

/// javac's first complaint about each clause, in the clause's own terms.
fn explain(errors: &[CompileError], wrapped: &Wrapped) -> Vec<String> {
    let mut errors: Vec<_> = errors.iter().map(|error| (wrapped.origins.get(&error.line), &error.message)).collect();
    if errors.iter().any(|(clause, _)| clause.is_some()) {
        errors.retain(|(clause, _)| clause.is_some());
    }
    errors.dedup_by_key(|(clause, _)| *clause);
    let sentence = |(clause, message): (Option<&String>, &String)| {
        let message =
            message.replace("bad return type in lambda expression", "").replace(super::expression::RESULT, r"\result");
        let message = message.split_whitespace().collect::<Vec<_>>().join(" ");
        clause.map_or(message.clone(), |clause| format!("`{clause}`: {message}"))
    };
    errors.into_iter().map(sentence).collect()
}
