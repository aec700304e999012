//! Attempts over a benchmark. They cannot be recomputed, so each is recorded beside the study,
//! under a key made of its bug and its tool, and is never collected.

use std::fs;
use std::path::{Path, PathBuf};

use eapr_assess::{Assessor, Judgement};
use eapr_base::{Error, ErrorKind, Hash, Record, Records, Result, Store, map_in_order, text, write_atomically};
use eapr_jvm::{Checkout, Options, Patch, Project, Spectrum};
use eapr_source::Sources;
use eapr_tables::repository::is_full_hash;
use eapr_tables::{Bug, Location};
use serde::{Deserialize, Serialize};

use super::engine::{AttemptStatus, Repair, RepairTask};
use super::tool::{DeclaredTool, RepairTool};

/// What is kept of an attempt. Its patch and its log lie beside it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AttemptRecord {
    pub bug: String,
    pub tool: String,
    pub status: AttemptStatus,
    /// `None` if the tool could not be tried. Such an attempt is not recorded, so the next run tries again.
    pub seconds: Option<f64>,
    /// What a language model read and wrote.
    pub tokens: Option<u64>,
    pub note: String,
    /// The patch's file, relative to the folder of attempts.
    pub patch: Option<String>,
    /// The verdict on that patch, once it has been assessed.
    #[serde(default)]
    pub assessment: Option<Judgement>,
}

impl Record for AttemptRecord {
    const NAME: &str = "attempt record";
    const VERSION: u32 = 1;
    const REMAKE: &str = "make the attempt again";
}

impl AttemptRecord {
    /// Its status in the table of outcomes. A patch passes assessment unless it is rejected.
    pub fn outcome(&self) -> &'static str {
        match self.assessment {
            Some(Judgement::Kept | Judgement::Unknown) => "passes-assessment",
            Some(Judgement::Rejected) | None => self.status.into(),
        }
    }

    fn untried(bug: &Bug, tool: &RepairTool, note: &str) -> Self {
        let (bug, tool) = (bug.id.clone(), tool.declared.name.clone());
        Self {
            bug,
            tool,
            status: AttemptStatus::Error,
            seconds: None,
            tokens: None,
            note: note.into(),
            patch: None,
            assessment: None,
        }
    }
}

/// Tools to run over bugs.
pub struct Campaign<'a> {
    folder: &'a Path,
    records: Records<AttemptRecord>,
    tools: Vec<(&'a RepairTool, Hash)>,
    sources: &'a Sources,
    options: &'a Options,
    store: &'a Store,
}

impl<'a> Campaign<'a> {
    /// Records go in `folder`. `study` is the folder of the pipeline file.
    pub fn new(
        folder: &'a Path,
        study: &Path,
        tools: &'a [RepairTool],
        sources: &'a Sources,
        options: &'a Options,
        store: &'a Store,
    ) -> Self {
        let tools = tools.iter().map(|tool| (tool, fingerprint(tool, study))).collect();
        Self { folder, records: Records::new(folder), tools, sources, options, store }
    }

    /// Each tool's record for `bug`, where there is one.
    pub fn recorded(&self, bug: &Bug) -> Result<Vec<Option<AttemptRecord>>> {
        match self.stems(bug) {
            Ok(stems) => stems.iter().map(|stem| self.records.read(stem)).collect(),
            // Its source is absent, as its attempt will say.
            Err(error) if error.kind() == ErrorKind::Input => Ok(vec![None; self.tools.len()]),
            Err(error) => Err(error),
        }
    }

    /// An error, with `note`, for each attempt at `bugs` that still has no record.
    pub fn unrecorded(&self, bugs: &[&Bug], note: &str) -> Result<Vec<AttemptRecord>> {
        let mut untried = Vec::new();
        for bug in bugs {
            let missing = self.recorded(bug)?.into_iter().zip(&self.tools).filter(|(record, _)| record.is_none());
            untried.extend(missing.map(|(_, (tool, _))| AttemptRecord::untried(bug, tool, note)));
        }
        Ok(untried)
    }

    /// Makes the attempts that have no record, `jobs` bugs at a time, and tells `ended` of each.
    pub fn run(
        &self,
        bugs: &[&Bug],
        jobs: usize,
        ended: &(dyn Fn(&AttemptRecord) + Sync),
    ) -> Result<Vec<AttemptRecord>> {
        Ok(map_in_order(bugs, jobs, |_, bug| self.attempt_all(bug, ended))?.concat())
    }

    /// Assesses each recorded patch that has no verdict yet, and tells `ended` of each. No tool runs again.
    pub fn assess(&self, bugs: &[&Bug], jobs: usize, ended: &(dyn Fn(&AttemptRecord) + Sync)) -> Result<()> {
        map_in_order(bugs, jobs, |_, bug| self.assess_all(bug, ended)).map(drop)
    }

    fn assess_all(&self, bug: &Bug, ended: &(dyn Fn(&AttemptRecord) + Sync)) -> Result<()> {
        let records = self.recorded(bug)?.into_iter().enumerate().filter_map(|(tool, record)| Some((tool, record?)));
        let pending: Vec<_> =
            records.filter(|(_, record)| record.patch.is_some() && record.assessment.is_none()).collect();
        if pending.is_empty() {
            return Ok(());
        }
        let ready = self.prepare(bug)?;
        let read = |(tool, _): &(usize, AttemptRecord)| {
            let path = self.file(&ready.stems[*tool], "patch");
            Patch::read(&text(&fs::read(&path).map_err(|error| Error::io(&path, error))?).0, &ready.project)
        };
        let patches: Vec<_> = pending.iter().map(read).collect::<Result<_>>()?;
        let assessments = Assessor::default().assess(
            &patches,
            &ready.project,
            &ready.spectrum,
            &eapr_assess::Settings::default(),
            self.store,
        )?;
        for ((tool, mut record), assessment) in pending.into_iter().zip(assessments) {
            let verdict = assessment.to_string();
            record.note = if record.note.is_empty() { verdict } else { format!("{}; {verdict}", record.note) };
            record.assessment = Some(assessment.verdict);
            self.records.write(&ready.stems[tool], &record)?;
            ended(&record);
        }
        Ok(())
    }

    fn attempt_all(&self, bug: &Bug, ended: &(dyn Fn(&AttemptRecord) + Sync)) -> Result<Vec<AttemptRecord>> {
        let prepared = self.prepare(bug);
        let mut finished = Vec::new();
        for (index, _) in self.recorded(bug)?.iter().enumerate().filter(|(_, record)| record.is_none()) {
            let tool = self.tools[index].0;
            let mut record = AttemptRecord::untried(bug, tool, "");
            let attempted = prepared.as_ref().map_err(Error::clone).and_then(|ready| {
                Ok((tool.attempt(&RepairTask::new(&bug.id, &ready.project, &ready.spectrum, self.store))?, ready))
            });
            match attempted {
                Ok((attempted, ready)) => self.keep(attempted, &ready.project, &ready.stems[index], &mut record)?,
                Err(error) if error.kind() == ErrorKind::Input => {
                    record.note = error.to_string().lines().take(2).collect::<Vec<_>>().join(" ");
                }
                Err(error) => return Err(error),
            }
            ended(&record);
            finished.push(record);
        }
        Ok(finished)
    }

    fn prepare(&self, bug: &Bug) -> Result<PreparedBug> {
        let stems = self.stems(bug)?;
        let checkout = Checkout::of(&bug.source, self.sources)?;
        let project = Project::open(&checkout.source, self.options, self.store)?;
        let mut spectrum = Spectrum::of(&project, self.store)?;
        spectrum.focus(&bug.failures)?;
        if spectrum.failing().next().is_none() {
            return Err(Error::new("no test fails"));
        }
        Ok(PreparedBug { project, spectrum, stems, _checkout: checkout })
    }

    /// The record is written last, so that it never names a file that is not there.
    fn keep(&self, attempted: Repair, project: &Project, stem: &str, record: &mut AttemptRecord) -> Result<()> {
        if let Some(best) = attempted.patches.first() {
            write_atomically(&self.file(stem, "patch"), &best.patch.diff(project))?;
            record.patch = Some(format!("{stem}.patch"));
        }
        if !attempted.log.is_empty() {
            write_atomically(&self.file(stem, "log"), attempted.log.as_bytes())?;
        }
        (record.status, record.tokens, record.note) = (attempted.status(), attempted.tokens, attempted.note);
        record.seconds = Some((attempted.seconds * 100.0).ceil() / 100.0);
        self.records.write(stem, record)
    }

    fn file(&self, stem: &str, ending: &str) -> PathBuf {
        self.folder.join(format!("{stem}.{ending}"))
    }

    /// For each tool, where the files of its attempt at `bug` go.
    fn stems(&self, bug: &Bug) -> Result<Vec<String>> {
        let source = match &bug.source.location {
            // So that a table can be rebuilt from the records with no clone at hand.
            Location::Git { revision, .. } if is_full_hash(revision) => {
                Hash::of(&(revision, &bug.source.source_roots, &bug.source.test_roots))
            }
            _ => self.sources.open(&bug.source)?.fingerprint(),
        };
        let failing: Vec<_> = bug.failures.iter().map(|failure| (&failure.class, &failure.method)).collect();
        // Users have records under these names, so the way in which they are hashed must never change.
        let of_bug = Hash::of(&(Hash::of(&("attempt", 1u32)), &bug.id, source, failing));
        let stem = |(tool, fingerprint): &(&RepairTool, Hash)| {
            format!(
                "{}/{}-{:.16}",
                file_name(&tool.declared.name),
                file_name(&bug.id),
                Hash::of(&(of_bug, fingerprint))
            )
        };
        Ok(self.tools.iter().map(stem).collect())
    }
}

struct PreparedBug {
    project: Project,
    spectrum: Spectrum,
    stems: Vec<String>,
    _checkout: Checkout,
}

/// The declaration, and the content of each file of the study that the command names.
fn fingerprint(tool: &RepairTool, study: &Path) -> Hash {
    let named = tool.declared.command.iter().enumerate().flat_map(|(place, argument)| {
        let program = (place == 0 && argument.contains('/')).then_some(&**argument);
        let in_study = argument.split("{study}/").skip(1).filter_map(|rest| rest.split([':', ';']).next());
        program.into_iter().chain(in_study)
    });
    let files: Vec<_> = named
        .filter(|path| Path::new(path).is_relative())
        .filter_map(|path| fs::read(study.join(path)).ok())
        .map(|bytes| Hash::of_bytes(&bytes))
        .collect();
    let declaration = DeclaredTool { time_limit: None, ..tool.declared.clone() }.table().to_string();
    Hash::of(&(declaration, tool.limit, tool.version, files))
}

/// Enough of a name to be recognised, in characters that every file system takes.
fn file_name(name: &str) -> String {
    name.chars().map(|c| if c.is_ascii_alphanumeric() || c == '_' { c } else { '-' }).take(60).collect()
}
