//! Whether a patch is plausible: it compiles, and the whole suite passes.

use std::collections::BTreeSet;
use std::path::Path;

use eapr_base::error::Result;
use eapr_jvm::{Build, CompileError, Plan, Project, Runner, Selection, Spectrum, TestId, TestRun, Verdict};

use super::Patch;

pub struct Validated {
    pub validity: Validity,
    pub test_runs: usize,
}

#[derive(Debug, PartialEq)]
pub enum Validity {
    Plausible,
    DoesNotCompile(Vec<CompileError>),
    Fails { test: TestId, reason: String },
}

/// Every test of `spectrum` must run and pass, but for any that now proves flaky on the buggy program.
pub fn validate(patch: &Patch, project: &Project, spectrum: &Spectrum, runner: &mut Runner) -> Result<Validated> {
    let build = match runner.compile(&sources_to_compile(patch, project))? {
        Ok(build) => build,
        Err(errors) => return Ok(Validated { validity: Validity::DoesNotCompile(errors), test_runs: 0 }),
    };
    let mut test_runs = 0;
    let mut run = |build: &Build, plan: &Plan| runner.run(build, plan).inspect(|runs| test_runs += runs.len());
    let select = |test: TestId| Selection { test, limits: project.full_limits() };
    let mut left_out: BTreeSet<_> = spectrum.flaky.iter().chain(&spectrum.ignored).cloned().collect();
    let validity = loop {
        // The classes of the failing tests go first, as the likeliest to fail.
        let mut selections = project.whole_suite();
        selections.retain(|selection| !left_out.contains(&selection.test));
        selections
            .sort_by_cached_key(|selection| !spectrum.failing().any(|run| run.test.holder == selection.test.holder));
        let skip = left_out.iter().map(|test| test.name.clone()).collect();
        let runs = run(&build, &Plan { selections, stop_at_failure: true, skip, ..Plan::default() })?;
        let Some(failed) = runs.iter().find(|run| run.verdict.is_failure()) else {
            break all_ran(spectrum, &runs, &left_out);
        };
        let passed_before = spectrum.tests.iter().any(|run| run.test == failed.test && run.verdict == Verdict::Passed);
        let its_class = Plan { selections: vec![select(TestId::whole(&failed.test.holder))], ..Plan::default() };
        let fails_unpatched =
            |runs: Vec<TestRun>| runs.iter().any(|run| run.test == failed.test && run.verdict.is_failure());
        if !(passed_before
            && fails_unpatched(run(&Build::default(), &its_class)?)
            && left_out.insert(failed.test.clone()))
        {
            break Validity::Fails { test: failed.test.clone(), reason: failed.reason() };
        }
    };
    Ok(Validated { validity, test_runs })
}

/// A patch must not pass by making a test skip itself.
fn all_ran(spectrum: &Spectrum, runs: &[TestRun], left_out: &BTreeSet<TestId>) -> Validity {
    let passed: BTreeSet<_> = runs.iter().filter(|run| run.verdict == Verdict::Passed).map(|run| &run.test).collect();
    let expected = spectrum.tests.iter().map(|run| &run.test);
    let mut expected = expected.filter(|test| {
        !test.name.is_empty() && !left_out.contains(test) && !left_out.contains(&TestId::whole(&test.holder))
    });
    match expected.find(|test| !passed.contains(test)) {
        Some(test) => Validity::Fails { test: test.clone(), reason: "it no longer runs".into() },
        None => Validity::Plausible,
    }
}

/// The changed files, and those that name them: they may hold a changed constant or signature.
pub(super) fn sources_to_compile<'a>(patch: &'a Patch, project: &'a Project) -> Vec<(&'a str, &'a str)> {
    let names: Vec<_> = patch.files.iter().filter_map(|file| Path::new(&file.path).file_stem()?.to_str()).collect();
    let unchanged = project.files.iter().filter(|file| patch.files.iter().all(|changed| changed.path != file.path));
    let users = unchanged.filter(|file| names.iter().any(|name| file.text.contains(name)));
    patch
        .files
        .iter()
        .map(|file| (&*file.path, &*file.text))
        .chain(users.map(|file| (&*file.path, &*file.text)))
        .collect()
}
