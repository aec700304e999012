//! Attempts over a benchmark. They cannot be recomputed, so each is recorded beside the study and is never collected.

use std::fs;
use std::path::{Path, PathBuf};

use eapr_assess::Assessor;
use eapr_base::{Conditions, Error, Result, Store, guard, if_present, map_in_order};
use eapr_jvm::{Checkout, ConditionFinder, Options, Patch, Project, Spectrum};
use eapr_source::Sources;
use eapr_tables::Bug;

use crate::engine::{Repair, RepairTask};
use crate::records::{AttemptRecord, ToolRecords};
use crate::tool::RepairTool;
use crate::tool_files::ToolFiles;

/// Where a campaign's files are.
pub struct CampaignPlaces<'a> {
    pub records: &'a Path,
    /// The folder of the pipeline file.
    pub study: &'a Path,
    /// The study's own files, which say nothing of a bug even if they lie in its folder.
    pub own_files: &'a [PathBuf],
}

/// Tools to run over bugs.
pub struct Campaign<'a> {
    folder: &'a Path,
    tools: Vec<Entrant<'a>>,
    finder: ConditionFinder<'a>,
    sources: &'a Sources,
    options: &'a Options,
    store: &'a Store,
}

struct Entrant<'a> {
    tool: &'a RepairTool,
    files: ToolFiles,
    records: ToolRecords,
}

/// What is known of one bug's attempts.
pub struct BugAttempts<'b> {
    pub bug: &'b Bug,
    /// For each tool, the record that stands under today's conditions, with its stem.
    current: Vec<Option<(String, AttemptRecord)>>,
}

struct PreparedBug {
    project: Project,
    spectrum: Spectrum,
    _checkout: Checkout,
}

struct ReadyBug {
    /// For each tool, the name of its attempts.
    names: Vec<String>,
    conditions: Conditions,
    prepared: PreparedBug,
}

impl BugAttempts<'_> {
    /// One for each tool.
    pub fn records(&self) -> impl Iterator<Item = Option<&AttemptRecord>> {
        self.current.iter().map(|found| Some(&found.as_ref()?.1))
    }

    pub fn missing(&self) -> usize {
        self.records().filter(Option::is_none).count()
    }
}

impl<'a> Campaign<'a> {
    pub fn new(
        places: &CampaignPlaces<'a>,
        tools: &'a [RepairTool],
        sources: &'a Sources,
        options: &'a Options,
        store: &'a Store,
    ) -> Self {
        let enter = |tool: &'a RepairTool| {
            let records = ToolRecords::list(places.records, &tool.declared.name);
            Entrant { tool, files: ToolFiles::of(tool, places.study), records }
        };
        let finder = ConditionFinder::new(sources, options, store, places.own_files);
        Self { folder: places.records, tools: tools.iter().map(enter).collect(), finder, sources, options, store }
    }

    /// Takes in the records that have been written since.
    pub fn refresh(&mut self) {
        for Entrant { tool, records, .. } in &mut self.tools {
            *records = ToolRecords::list(self.folder, &tool.declared.name);
        }
    }

    pub fn recorded<'b>(&self, bug: &'b Bug) -> Result<BugAttempts<'b>> {
        let mut current = vec![None; self.tools.len()];
        // With its source absent, no record can be told to be its own.
        let Some(names) = if_present(self.names(bug))? else { return Ok(BugAttempts { bug, current }) };
        let mut of_bug = None;
        for ((entrant, name), current) in self.tools.iter().zip(names).zip(&mut current) {
            for (stem, record) in entrant.records.starting_with(&name)? {
                if of_bug.is_none() && record.conditions != Conditions::default() {
                    of_bug = Some(self.finder.all(&bug.source)?);
                }
                if of_bug.iter().chain([&entrant.files.conditions]).all(|now| record.conditions.agree(now)) {
                    *current = Some((stem, record));
                    break;
                }
            }
        }
        Ok(BugAttempts { bug, current })
    }

    /// Every record of the tool at `place` on the bug called `id`, current or not.
    pub fn history(&self, place: usize, id: &str) -> Result<Vec<AttemptRecord>> {
        Ok(self.tools[place].records.of_bug(id)?.collect())
    }

    /// An attempt that was not tried, with `note`, for each that has no record.
    pub fn untried(&self, attempts: &BugAttempts, note: &str) -> Vec<AttemptRecord> {
        let missing = attempts.records().zip(&self.tools).filter(|(record, _)| record.is_none());
        missing.map(|(_, it)| AttemptRecord::untried(&attempts.bug.id, &it.tool.declared.name, note)).collect()
    }

    /// Makes the attempts that have no record, `jobs` bugs at a time, and tells `ended` of each.
    pub fn run(&self, bugs: &[&BugAttempts], jobs: usize, ended: &(dyn Fn(&AttemptRecord) + Sync)) -> Result<()> {
        let attempt_all = |_, attempts: &&BugAttempts| {
            let ready = self.ready(attempts.bug);
            let mut missing = (0..self.tools.len()).filter(|&place| attempts.current[place].is_none());
            missing.try_for_each(|place| self.attempt(attempts.bug, &ready, place).map(|record| ended(&record)))
        };
        map_in_order(bugs, jobs, attempt_all).map(drop)
    }

    /// Makes and records one attempt, of the tool at `place`.
    pub fn run_one(&self, bug: &Bug, place: usize) -> Result<AttemptRecord> {
        self.attempt(bug, &self.ready(bug), place)
    }

    /// Assesses each recorded patch that has no verdict yet, and tells `ended` of each. No tool runs again.
    pub fn assess(&self, bugs: &[&Bug], jobs: usize, ended: &(dyn Fn(&AttemptRecord) + Sync)) -> Result<()> {
        map_in_order(bugs, jobs, |_, bug| self.assess_all(bug, ended)).map(drop)
    }

    fn assess_all(&self, bug: &Bug, ended: &(dyn Fn(&AttemptRecord) + Sync)) -> Result<()> {
        let records = self.recorded(bug)?.current.into_iter().zip(&self.tools);
        let mut pending: Vec<_> = records.filter_map(|(found, entrant)| Some((found?, &entrant.records))).collect();
        pending.retain(|((_, record), _)| record.patch.is_some() && record.assessment.is_none());
        if pending.is_empty() {
            return Ok(());
        }
        let ready = self.prepare(bug)?;
        let read = |((stem, _), records): &((String, _), &ToolRecords)| {
            let path = records.file(stem, "patch");
            Patch::read(&fs::read(&path).map_err(|error| Error::io(&path, error))?, &ready.project)
        };
        let patches: Vec<_> = pending.iter().map(read).collect::<Result<_>>()?;
        let settings = eapr_assess::Settings::default();
        let assessments =
            Assessor::default().assess(&patches, &ready.project, &ready.spectrum, &settings, self.store)?;
        for (((stem, mut record), records), assessment) in pending.into_iter().zip(assessments) {
            let verdict = assessment.to_string();
            record.note = if record.note.is_empty() { verdict } else { format!("{}; {verdict}", record.note) };
            record.assessment = Some(assessment.verdict());
            records.write(&stem, &record)?;
            ended(&record);
        }
        Ok(())
    }

    fn ready(&self, bug: &Bug) -> Result<ReadyBug> {
        Ok(ReadyBug {
            names: self.names(bug)?,
            conditions: self.finder.all(&bug.source)?,
            prepared: self.prepare(bug)?,
        })
    }

    fn attempt(&self, bug: &Bug, ready: &Result<ReadyBug>, place: usize) -> Result<AttemptRecord> {
        let entrant = &self.tools[place];
        let mut record = AttemptRecord::untried(&bug.id, &entrant.tool.declared.name, "");
        let attempted = ready.as_ref().map_err(Error::clone).and_then(|ready| {
            let PreparedBug { project, spectrum, .. } = &ready.prepared;
            Ok((entrant.tool.attempt(&RepairTask::new(&bug.id, project, spectrum, self.store))?, ready))
        });
        match attempted {
            Ok((attempted, ReadyBug { names, conditions, prepared })) => {
                record.conditions.0 = conditions.0.clone().into_iter().chain(entrant.files.after_running().0).collect();
                keep(attempted, &prepared.project, &entrant.records, &names[place], &mut record)?;
            }
            Err(error) => record.note = error.of_input()?.to_string().lines().take(2).collect::<Vec<_>>().join(" "),
        }
        Ok(record)
    }

    fn prepare(&self, bug: &Bug) -> Result<PreparedBug> {
        let checkout = Checkout::of(&bug.source, self.sources)?;
        let project = Project::open(&checkout.source, self.options, self.store)?;
        let mut spectrum = Spectrum::of(&project, self.store)?;
        spectrum.leave_out_broken(bug);
        spectrum.focus(&bug.failures)?;
        spectrum.compare_with_build(&project, &bug.failures);
        if spectrum.failing().next().is_none() {
            return Err(Error::new("no test fails"));
        }
        Ok(PreparedBug { project, spectrum, _checkout: checkout })
    }

    /// For each tool, the name of its attempts at `bug`. A pinned revision needs no clone at hand for that.
    fn names(&self, bug: &Bug) -> Result<Vec<String>> {
        let open = || self.sources.open(&bug.source).map(|tree| tree.fingerprint());
        let source = bug.source.pinned().map_or_else(open, Ok)?;
        Ok(self.tools.iter().map(|entrant| ToolRecords::name(bug, source, entrant.files.fingerprint)).collect())
    }
}

/// The record is written last, so that it never names a file that is not there.
fn keep(
    attempted: Repair,
    project: &Project,
    records: &ToolRecords,
    name: &str,
    record: &mut AttemptRecord,
) -> Result<()> {
    let stem = records.free_stem(name);
    if let Some(best) = attempted.patches.first() {
        guard::create(&records.file(&stem, "patch"), &best.patch.diff(project))?;
        record.patch = Some(format!("{stem}.patch"));
    }
    if !attempted.log.is_empty() {
        guard::create(&records.file(&stem, "log"), attempted.log.as_bytes())?;
    }
    (record.status, record.tokens, record.note) = (attempted.status(), attempted.tokens, attempted.note);
    record.money = attempted.money;
    record.seconds = Some((attempted.seconds * 100.0).ceil() / 100.0);
    records.write(&stem, record)
}
