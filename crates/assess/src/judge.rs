//! Assessing patches: choose and generate tests, run each before and after, and apply the rules.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{LazyLock, OnceLock};

use eapr_base::{Error, Hash, Memo, Result, Store, Unkeyed};
use eapr_jvm::{Build, Patch, Project, Rejection, Spectrum, TestRun, Validator};
use serde::Serialize;

use super::calls::Calls;
use super::change::{Change, Scope};
use super::classes::{Classes, changes_an_interface};
use super::compare::{Comparison, PatchRuns};
use super::generate::generate;
use super::paths::{PatchedBuild, Tracer};
use super::ranker::Ranker;
use super::settings::Settings;
use super::verdict::{Assessment, Evidence};

/// Keeps what it has read of one project's classes.
#[derive(Default)]
pub struct Assessor {
    classes: OnceLock<Classes>,
    pub spent: PatchRuns,
}

impl Assessor {
    /// The top-level classes that can reach what `patches` change. No other test needs to run.
    pub fn reaching(&self, patches: &[Patch], project: &Project) -> BTreeSet<String> {
        let calls = self.calls(project);
        let scopes: BTreeSet<_> = patches.iter().map(|patch| Change::of(patch, project).scope).collect();
        let with_code = |scope: Scope| if calls.in_scope(&scope).is_empty() { scope.widened() } else { scope };
        scopes.into_iter().flat_map(|scope| calls.classes_reaching(&with_code(scope))).collect()
    }

    /// An assessment of each patch, in their order. None depends on the other patches.
    pub fn assess(
        &self,
        patches: &[Patch],
        project: &Project,
        spectrum: &Spectrum,
        settings: &Settings,
        store: &Store,
    ) -> Result<Vec<Assessment>> {
        let verdicts = Hash::of(&Vec::from_iter(spectrum.tests.iter().map(|run| (&run.test, run.verdict))));
        let inputs = |patch| AssessmentInputs {
            patch,
            project,
            verdicts,
            settings,
            spectrum: Unkeyed(spectrum),
            assessor: Unkeyed(self),
        };
        // Patches of the same members share their tests, so the new ones are assessed together.
        let mut new: Vec<&Patch> = Vec::new();
        for patch in patches {
            if !new.contains(&patch) && store.hash_of(inputs(patch).key()).is_none() {
                new.push(patch);
            }
        }
        self.compare(&new, project, spectrum, settings, |patch, assessment| {
            _ = store.put(inputs(patch).key(), &assessment)
        })?;
        patches.iter().map(|patch| store.memo(&inputs(patch))).collect()
    }

    /// Gives `done` each patch with its assessment, as soon as it has one.
    fn compare<'a>(
        &self,
        patches: &[&'a Patch],
        project: &Project,
        spectrum: &Spectrum,
        settings: &Settings,
        mut done: impl FnMut(&'a Patch, Assessment),
    ) -> Result<()> {
        let mut groups: BTreeMap<Scope, (Vec<&Patch>, Vec<PatchedBuild>)> = BTreeMap::new();
        for &patch in patches {
            match validate(patch, &mut Validator::new(project, spectrum))? {
                Ok(build) => {
                    let change = Change::of(patch, project);
                    let is_run = shows_the_bug(&change.scope, project, spectrum);
                    let group =
                        groups.entry(if is_run { change.scope.clone() } else { change.scope.widened() }).or_default();
                    group.0.push(patch);
                    group.1.push(PatchedBuild { build, change });
                }
                Err(rejection) => done(patch, Assessment::refused(&rejection)),
            }
        }
        let (calls, ranker) = (OnceLock::new(), LazyLock::new(|| Ranker::of_project(project)));
        for (scope, (patches, patched)) in groups {
            let tracer = Tracer::new(project, &scope, settings.max_steps);
            let passing = reaching(&scope, project, spectrum).filter(|run| !run.verdict.is_failure());
            let originals: Vec<_> = spectrum.failing().chain(passing).collect();
            // TEST-SIM cannot label a new test unless a failing one runs the same code.
            let generated = if settings.generated > 0 && shows_the_bug(&scope, project, spectrum) {
                generate(&tracer, &scope, &originals, calls.get_or_init(|| self.calls(project)), settings)?
            } else {
                Vec::new()
            };
            let comparison = Comparison { tracer: &tracer, patches: &patched, settings, spent: &self.spent };
            for (patch, evidence) in patches.into_iter().zip(comparison.run(&originals, &generated)?) {
                let chance = ranker.judge_with_runs(patch, &evidence.tests);
                done(patch, Assessment::Plausible(Evidence { chance, ..evidence }));
            }
        }
        Ok(())
    }

    fn calls(&self, project: &Project) -> Calls<'_> {
        Calls::new(self.classes.get_or_init(|| Classes::of(project)))
    }
}

#[derive(Serialize)]
struct AssessmentInputs<'a> {
    patch: &'a Patch,
    project: &'a Project,
    /// They stand for the spectrum, whose times differ from run to run.
    verdicts: Hash,
    settings: &'a Settings,
    spectrum: Unkeyed<&'a Spectrum>,
    assessor: Unkeyed<&'a Assessor>,
}

impl Memo for AssessmentInputs<'_> {
    type Output = Assessment;
    type Error = Error;
    const NAME: &'static str = "assessment";
    const CODE: &'static str = env!("EAPR_CODE");

    fn compute(&self) -> Result<Assessment> {
        let mut only = None;
        self.assessor
            .0
            .compare(&[self.patch], self.project, self.spectrum.0, self.settings, |_, it| only = Some(it))?;
        Ok(only.expect("each patch is assessed"))
    }
}

/// Compiles it, and runs the suite. The files that use a changed one are compiled too only if they can tell.
fn validate(patch: &Patch, validator: &mut Validator) -> Result<Result<Build, Rejection>> {
    let build = match validator.compile(patch)? {
        Ok(build) if changes_an_interface(&build, validator.project) => validator.compile_with_users(patch)?,
        compiled => compiled,
    };
    build.map_or_else(|rejection| Ok(Err(rejection)), |build| Ok(validator.run_suite(&build)?.map(|_| build)))
}

fn shows_the_bug(scope: &Scope, project: &Project, spectrum: &Spectrum) -> bool {
    reaching(scope, project, spectrum).any(|run| run.verdict.is_failure())
}

fn reaching<'a>(
    scope: &Scope,
    project: &Project,
    spectrum: &'a Spectrum,
) -> impl Iterator<Item = &'a TestRun> + use<'a> {
    let in_scope: Vec<_> = spectrum.lines.iter().map(|line| scope.holds_line(line, project)).collect();
    spectrum.tests.iter().filter(move |run| run.lines.iter().any(|&line| in_scope[line as usize]))
}
