//! Probing a bug: rerunning its failing tests with one small change switched on at a time, to see which mend them.

mod failing;
mod search;
mod switches;

use eapr_base::{Cause, Error, Memo, Result, Store};
use eapr_source::Sources;
use eapr_tables::{Bug, Failure, Probe};
use failing::FailingTests;
use search::Search;
use serde::Serialize;
use switches::SwitchedProgram;

use crate::checkout::Checkout;
use crate::options::Options;
use crate::project::Project;
use crate::spectrum::Spectrum;

/// `named` are the tests that show the bug. With none, the whole suite is run to find them.
pub fn probe(project: &Project, named: &[Failure], store: &Store) -> Result<Probe> {
    project.pool.refusal.clone().map_or(Ok(()), Err)?;
    let mut failures = named.to_vec();
    if named.is_empty() {
        let mut spectrum = Spectrum::of(project, store)?;
        spectrum.compare_with_build(project, named);
        failures = spectrum.failures();
    }
    if failures.is_empty() {
        return Err(Error::new("no test fails, so there is nothing to probe")
            .because(Cause::NoTestFails)
            .help("add a test that shows the bug"));
    }
    // Only their names count, so that a new report of the same failure changes no key.
    let failures = failures.into_iter().map(|failure| Failure { exception: None, frames: Vec::new(), ..failure });
    store.memo(&Probing { project, failures: failures.collect() })
}

/// The same for a benchmark's bug.
pub fn probe_bug(bug: &Bug, sources: &Sources, options: &Options, store: &Store) -> Result<Probe> {
    let checkout = Checkout::of(&bug.source, sources)?;
    probe(&Project::open(&checkout.source, options, store)?, &bug.failures, store)
}

#[derive(Serialize)]
struct Probing<'a> {
    project: &'a Project,
    failures: Vec<Failure>,
}

impl Memo for Probing<'_> {
    type Output = Probe;
    type Error = Error;
    const NAME: &'static str = "probe";
    const CODE: &'static str = env!("EAPR_CODE");

    fn compute(&self) -> Result<Probe> {
        let mut runner = self.project.runner();
        let failing = FailingTests::run(self.project, &self.failures, &mut runner)?;
        Search::run(self.project, &failing, SwitchedProgram::new(runner, failing.classes.clone(), &failing.lines))
    }
}
