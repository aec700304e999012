//! Recording the path of one test, numbered alike before and after a patch.

use std::collections::BTreeMap;

use eapr_base::Result;
use eapr_jvm::{Build, Line, LineRecording, Project, Runner, TestId, TestPlan, TestRun, TestSelection, Verdict};

use super::change::{Change, Scope};
use super::distance::Step;

/// The step of any line that a patch adds or changes. The buggy program never takes it.
pub const NEW_LINE: Step = 0;

/// Follows the patched files through runs of the buggy program and of its patches.
pub struct Tracer<'a> {
    pub project: &'a Project,
    /// By file: what to add to a line's number to get its step.
    offsets: BTreeMap<usize, Step>,
    /// By step: whether it lies in a patched member.
    in_scope: Vec<bool>,
    classes: Vec<String>,
    max_steps: u32,
}

/// A patch, compiled.
pub struct PatchedBuild {
    pub build: Build,
    pub change: Change,
}

pub struct TracedRun {
    /// Without its lines.
    pub run: TestRun,
    /// Every step in the patched classes.
    pub path: Vec<Step>,
}

impl<'a> Tracer<'a> {
    pub fn new(project: &'a Project, scope: &Scope, max_steps: u32) -> Self {
        let (mut offsets, mut in_scope) = (BTreeMap::new(), vec![false]);
        for &file in scope.files.keys() {
            offsets.insert(file, in_scope.len() as Step - 1);
            // javac ends a line at a lone carriage return too.
            let most_lines = project.files[file].text.matches(['\n', '\r']).count() as u32 + 1;
            in_scope.extend((1..=most_lines).map(|line| scope.holds(file, line)));
        }
        let is_patched = |class: &&str| project.file_of(class).is_some_and(|file| offsets.contains_key(&file));
        let classes = project.main_classes().into_iter().filter(is_patched).map(str::to_owned).collect();
        Self { project, offsets, in_scope, classes, max_steps }
    }

    /// Runs `selections` in one class loader, with the classes of `tests` added, on the buggy program or a patch.
    pub fn trace(
        &self,
        runner: &mut Runner,
        selections: &[TestSelection],
        tests: &Build,
        patched: Option<&PatchedBuild>,
    ) -> Result<Vec<TracedRun>> {
        let (mut build, mut classes) = (Build::default(), self.classes.clone());
        if let Some(patched) = patched {
            build = patched.build.clone();
            classes.extend(build.classes.keys().filter(|class| self.project.file_of(class).is_none()).cloned());
        }
        build.classes.extend(tests.classes.clone());
        build.suite = tests.suite;
        let record = LineRecording::Path { classes, max_steps: self.max_steps };
        let runs = runner.run(&build, &TestPlan { selections: selections.to_vec(), record, ..TestPlan::default() })?;
        let mut steps = FewSteps::default();
        let traced = |mut run: TestRun| {
            let mut path = std::mem::take(&mut run.lines);
            path.iter_mut()
                .for_each(|line| *line = steps.get(*line, || self.step(&runner.lines()[*line as usize], patched)));
            TracedRun { run, path }
        };
        Ok(runs.into_iter().map(traced).collect())
    }

    /// The same, by selection. `None` for a test that did not run.
    pub fn trace_each(
        &self,
        runner: &mut Runner,
        selections: &[TestSelection],
        tests: &Build,
        patched: Option<&PatchedBuild>,
    ) -> Result<Vec<Option<TracedRun>>> {
        let mut traced = self.trace(runner, selections, tests, patched)?;
        // Namesakes run together, and the set-up of a class may fail in place of its test.
        traced.sort_by_key(|traced| !traced.run.verdict.is_failure());
        let mut take = |TestSelection { test, .. }: &TestSelection| {
            let is_its = |run: &TestId| {
                run.holder == test.holder && (run.name == test.name || run.name.is_empty() || test.name.is_empty())
            };
            let place = traced.iter().position(|traced| is_its(&traced.run.test))?;
            Some(traced.remove(place)).filter(|traced| traced.run.verdict != Verdict::Skipped)
        };
        Ok(selections.iter().map(&mut take).collect())
    }

    /// The same for one test.
    pub fn trace_alone(
        &self,
        runner: &mut Runner,
        selection: &TestSelection,
        tests: &Build,
        patched: Option<&PatchedBuild>,
    ) -> Result<Option<TracedRun>> {
        Ok(self.trace_each(runner, std::slice::from_ref(selection), tests, patched)?.pop().flatten())
    }

    /// The steps of a path of the buggy program that lie in the patched members.
    pub fn method_path(&self, path: &[Step]) -> Vec<Step> {
        path.iter().copied().filter(|&step| self.in_scope.get(step as usize) == Some(&true)).collect()
    }

    /// By step: whether `patched` still has that line.
    pub fn kept_steps(&self, patched: &PatchedBuild) -> Vec<bool> {
        let mut kept = vec![false; self.in_scope.len()];
        for (file, old_lines) in &patched.change.old_lines {
            old_lines
                .iter()
                .filter(|&&line| line > 0)
                .for_each(|line| kept[(self.offsets[file] + line) as usize] = true);
        }
        kept
    }

    fn step(&self, line: &Line, patched: Option<&PatchedBuild>) -> Step {
        let top_level = || line.class.split('$').next().and_then(|class| self.project.file_of(class));
        let step = || {
            let file = self.project.file_of(&line.class).or_else(top_level)?;
            let number = match patched {
                Some(patched) => *patched.change.old_lines.get(&file)?.get(line.number as usize)?,
                None => line.number,
            };
            (number > 0).then_some(self.offsets.get(&file)? + number)
        };
        step().unwrap_or(NEW_LINE)
    }
}

/// The step of each of the runner's lines, found once, since a long path has few distinct ones.
#[derive(Default)]
struct FewSteps(Vec<Option<Step>>);

impl FewSteps {
    fn get(&mut self, line: u32, find: impl FnOnce() -> Step) -> Step {
        if self.0.len() <= line as usize {
            self.0.resize(line as usize + 1, None);
        }
        *self.0[line as usize].get_or_insert_with(find)
    }
}
