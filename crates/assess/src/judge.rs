//! Assessing patches: choose and generate tests, run each before and after, and apply the rules.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use eapr_base::error::Result;
use eapr_base::store::{Hash, Key, Store};
use eapr_jvm::{Build, CompileError, Project, Spectrum, TestRun};

use super::calls::Calls;
use super::change::{Change, Scope};
use super::classes::{Classes, changes_an_interface};
use super::compare::{Comparison, Spent};
use super::generate::generate;
use super::paths::{Patched, Tracer};
use super::validate::sources_to_compile;
use super::{Assessment, Patch};

const ASSESSMENT_VERSION: u32 = 2;

#[derive(Clone, Debug)]
pub struct Settings {
    /// How many generated tests to use.
    pub generated: usize,
    pub seed: u64,
    /// Where a path is cut.
    pub max_steps: u32,
    pub jobs: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self { generated: 20, seed: 1, max_steps: 1_000_000, jobs: 1 }
    }
}

/// Keeps what it has read of one project's classes.
#[derive(Default)]
pub struct Assessor {
    classes: OnceLock<Classes>,
    pub spent: Spent,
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
        let verdicts: Vec<_> = spectrum.tests.iter().map(|run| (&run.test, run.verdict)).collect();
        let key = Key::new("assessment", ASSESSMENT_VERSION).with(&project.fingerprint).with(&Hash::of(&verdicts));
        let key = key.with(&(settings.generated, settings.seed, settings.max_steps));
        let keys: Vec<_> = patches.iter().map(|patch| key.with(patch)).collect();
        let mut assessments: Vec<Option<Assessment>> = keys.iter().map(|&key| store.get(key)).collect();

        let mut groups: BTreeMap<Scope, (Vec<usize>, Vec<Patched>)> = BTreeMap::new();
        for (index, patch) in patches.iter().enumerate() {
            if assessments[index].is_some() || patches[..index].contains(patch) {
                continue;
            }
            match compile(patch, project)? {
                Ok(build) => {
                    let change = Change::of(patch, project);
                    let is_run = shows_the_bug(&change.scope, project, spectrum);
                    let group =
                        groups.entry(if is_run { change.scope.clone() } else { change.scope.widened() }).or_default();
                    group.0.push(index);
                    group.1.push(Patched { build, change });
                }
                Err(errors) => assessments[index] = Some(Assessment::does_not_compile(errors[0].to_string())),
            }
        }
        let calls = OnceLock::new();
        for (scope, (indexes, patched)) in groups {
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
            for (index, assessment) in indexes.into_iter().zip(comparison.run(&originals, &generated)?) {
                store.put(keys[index], &assessment);
                assessments[index] = Some(assessment);
            }
        }
        let of_first_equal =
            |patch| patches.iter().position(|other| other == patch).and_then(|first| assessments[first].clone());
        Ok(patches.iter().map(|patch| of_first_equal(patch).expect("each distinct patch was assessed")).collect())
    }

    fn calls(&self, project: &Project) -> Calls<'_> {
        Calls::new(self.classes.get_or_init(|| Classes::of(project)))
    }
}

/// The files that use a changed one are compiled too only if they can tell the difference.
fn compile(patch: &Patch, project: &Project) -> Result<Result<Build, Vec<CompileError>>> {
    let mut runner = project.runner();
    let changed: Vec<_> = patch.files.iter().map(|file| (&*file.path, &*file.text)).collect();
    match runner.compile(&changed)? {
        Ok(build) if changes_an_interface(&build, project) => runner.compile(&sources_to_compile(patch, project)),
        compiled => Ok(compiled),
    }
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
