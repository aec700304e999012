//! A row for every program: from a stored table where that is current, and otherwise from source.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use eapr_base::error::{Error, Kind, Result};
use eapr_base::store::{Hash, Key};
use eapr_measure::features::Measurer;
use eapr_measure::localise::Evidence;
use eapr_measure::{features, localise};
use eapr_source::{Sources, Tree};
use eapr_tables::repository::is_full_hash;
use eapr_tables::{Bug, Failure, Location, RankedLine, Source, Suspicious};

use super::{BugRecord, Inputs};
use crate::pipeline::PipelineFile;
use crate::stages::bugs::{BugParams, Program};
use crate::stages::{Database, Db, Halt, Stage, Stored, bugs};

/// Stands for the source of a bug that could not be read.
const NO_SOURCE: Hash = Hash([0; 32]);

/// Where a run gets its programs.
#[derive(Clone, Debug, Default)]
pub struct SourceOptions {
    /// The folder of clones.
    pub clones: Option<PathBuf>,
    /// Ignore stored rows.
    pub from_source: bool,
}

/// One program's row, with what it was measured from.
#[derive(Clone, Debug)]
pub struct Row {
    /// Of a folder's files, or of a revision and its roots, which needs no clone to tell.
    pub source: Hash,
    /// Of the failures, the ranking, and the three stages' parameters and versions.
    pub key: Hash,
    pub values: Vec<f64>,
    pub record: BugRecord,
}

/// A row for each of a study's programs, in their order.
#[derive(Clone, Default)]
pub struct Measured {
    pub features: Vec<String>,
    pub rows: Vec<Row>,
}

pub struct Measuring<'a> {
    file: &'a PipelineFile,
    pub(super) inputs: &'a Inputs,
    pub(super) sources: Arc<Sources>,
    measurer: Measurer,
    params: BugParams,
    method: Hash,
    pub(super) features: Vec<String>,
    from_source: bool,
}

impl<'a> Measuring<'a> {
    pub fn new(db: &Database, file: &'a PipelineFile, inputs: &'a Inputs, options: &SourceOptions) -> Self {
        let pipeline = &file.pipeline;
        let mut localisation = pipeline.localisation.clone();
        // `ranking` withholds the rankings instead, so bugs that have none keep their keys.
        if localisation.evidence == Evidence::Failures {
            localisation.evidence = Evidence::Best;
        }
        let versions = [localise::VERSION, features::EXTRACTION_VERSION, features::AGGREGATION_VERSION];
        let params = BugParams {
            localisation: Stored::new(localisation),
            extraction: Stored::new(pipeline.extraction.clone()),
            aggregation: Stored::new(pipeline.aggregation.clone()),
        };
        Self {
            file,
            inputs,
            sources: Arc::new(Sources::new(options.clones.clone())),
            measurer: Measurer::new(Some(db.settings().store.clone())),
            method: Hash::of(&(
                versions,
                params.localisation.hash(),
                params.extraction.hash(),
                params.aggregation.hash(),
            )),
            params,
            features: features::columns(&pipeline.extraction, &pipeline.aggregation),
            from_source: options.from_source,
        }
    }

    /// Every program's row. Before aggregation, the rows have no values.
    pub fn all(&self, db: &Database, last: Stage) -> Result<Measured, Halt> {
        let order = self.reading_order();
        let mut rows = db.fan_out("measuring", &order, |db, &place| {
            Ok((place, self.one(db, &self.inputs.programs[place], last)?))
        })?;
        rows.sort_by_key(|(place, _)| *place);
        let rows: Vec<_> = rows.into_iter().map(|(_, row)| row).collect();
        if self.inputs.ready.is_empty()
            && rows.iter().all(|row| row.record.unmeasured.is_some())
            && let Some(first) = rows.first()
        {
            let cause = first.record.unmeasured.as_deref().unwrap_or_default();
            return Err(Error::new(format!("no bug could be measured; {}: {cause}", self.inputs.programs[0].id))
                .help("check the manifest's paths and roots; for repositories, run `eapr fetch` or give --sources DIR")
                .into());
        }
        Ok(Measured { features: self.features.clone(), rows })
    }

    /// A repository at a time and a project at a time, since neighbours share most of their files.
    pub(super) fn reading_order(&self) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.inputs.programs.len()).collect();
        order.sort_by_key(|&place| {
            let bug = &self.inputs.programs[place];
            // Length first puts `Math/9` before `Math/10`.
            (repository(bug), &bug.project, &bug.source.source_roots, bug.id.len(), &bug.id)
        });
        order
    }

    pub(super) fn one(&self, db: &Database, bug: &Bug, last: Stage) -> Result<Row, Halt> {
        let stored = self.stored(bug).filter(|(_, row)| !self.from_source && row.record.unmeasured.is_none());
        let source = self.source_hash(&bug.source);
        if let Some((_, row)) = &stored
            && row.key == self.key(bug)
            && source.is_none_or(|source| source == row.source)
        {
            bugs::reuse(db, &bug.id, last);
            return Ok(row.clone());
        }
        match self.derive(db, bug, last) {
            Err(Halt::Failed(error)) if error.kind() == Kind::Input => match stored {
                Some((table, _)) if self.sources.open(&bug.source).is_err() => {
                    Err(needs_source(table, bug, &error).into())
                }
                _ => Ok(Row { source: source.unwrap_or(NO_SOURCE), ..self.unmeasured(bug, &error) }),
            },
            derived => derived,
        }
    }

    /// Measures `bug` from its source, through the cache.
    pub(super) fn derive(&self, db: &Database, bug: &Bug, last: Stage) -> Result<Row, Halt> {
        if let Some(error) = self.inputs.unranked.get(&bug.id) {
            return Err(error.clone().into());
        }
        let (fingerprint, opened) = self.fingerprint(db, &bug.source)?;
        let (sources, source, opened) = (self.sources.clone(), bug.source.clone(), std::sync::Mutex::new(opened));
        let program = Program {
            id: bug.id.clone(),
            fingerprint,
            failures: self.failures(bug).to_vec(),
            ranked: self.ranking(bug).map(<[_]>::to_vec),
            open: Box::new(move || {
                opened.lock().ok().and_then(|mut tree| tree.take()).map_or_else(|| sources.open(&source), Ok)
            }),
            measurer: self.measurer.clone(),
        };
        let measured = bugs::measure(db, program, &self.params, last)?;
        let (values, record) = measured.map(|row| (row.values.clone(), row.record.clone())).unwrap_or_default();
        Ok(Row { source: pinned(&bug.source).unwrap_or(fingerprint), key: self.key(bug), values, record })
    }

    /// The bug's row in a stored table, current or not, with that table's name.
    pub(super) fn stored(&self, bug: &Bug) -> Option<(&'a str, Row)> {
        let (table, row) = self.inputs.stored.iter().rev().find_map(|table| Some((table, table.rows.get(&bug.id)?)))?;
        if table.features == self.features {
            return Some((&table.name, row.clone()));
        }
        let value = |name| table.features.iter().position(|have| have == name).map(|place| row.values[place]);
        // A table that lacks a column cannot be current.
        let row = match self.features.iter().map(value).collect() {
            Some(values) => Row { values, ..row.clone() },
            None => Row { key: NO_SOURCE, ..row.clone() },
        };
        Some((&table.name, row))
    }

    pub(super) fn key(&self, bug: &Bug) -> Hash {
        Hash::of(&(self.method, self.failures(bug), self.ranking(bug)))
    }

    pub(super) fn unmeasured(&self, bug: &Bug, error: &Error) -> Row {
        // The cause goes into outputs, which must not depend on where the study lies.
        let mut cause = error.to_string();
        for folder in [&self.file.resolve(""), self.sources.clones()] {
            let folder = folder.components().as_path();
            if !["", "."].map(Path::new).contains(&folder) {
                cause = cause.replace(&format!("{}{MAIN_SEPARATOR}", folder.display()), "");
            }
        }
        let record = BugRecord { unmeasured: Some(cause), ..BugRecord::default() };
        let source = pinned(&bug.source).unwrap_or(NO_SOURCE);
        Row { source, key: self.key(bug), values: vec![f64::NAN; self.features.len()], record }
    }

    fn failures<'b>(&self, bug: &'b Bug) -> &'b [Failure] {
        if self.file.pipeline.localisation.evidence == Evidence::Source { &[] } else { &bug.failures }
    }

    fn ranking<'b>(&self, bug: &'b Bug) -> Option<&'b [RankedLine]> {
        match &bug.suspicious {
            Some(Suspicious::Lines(lines)) if self.file.pipeline.localisation.evidence == Evidence::Best => Some(lines),
            _ => None,
        }
    }

    /// What a stored row's `source` must be. `None` if the source is not here to say otherwise.
    fn source_hash(&self, source: &Source) -> Option<Hash> {
        let may_be_stored = !self.from_source && !self.inputs.stored.is_empty();
        pinned(source).or_else(|| may_be_stored.then(|| self.sources.open(source).ok())?.map(|tree| tree.fingerprint()))
    }

    /// A full revision's fingerprint is remembered, so that an unchanged rerun opens no repository.
    fn fingerprint(&self, db: &Database, source: &Source) -> Result<(Hash, Option<Tree>)> {
        let settings = db.settings();
        let key = pinned(source).map(|pinned| Key::new("fingerprint", 1).with(&pinned));
        if let Some(known) = key.and_then(|key| settings.store.get(key)) {
            return Ok((known, None));
        }
        let tree = self.sources.open(source)?;
        if let Some(key) = key.filter(|_| !settings.look_only) {
            settings.store.put(key, &tree.fingerprint());
        }
        Ok((tree.fingerprint(), Some(tree)))
    }
}

/// The hash of a source that can never change.
pub(super) fn pinned(source: &Source) -> Option<Hash> {
    let Location::Git { revision, .. } = &source.location else { return None };
    is_full_hash(revision).then(|| Hash::of(&(revision, &source.source_roots, &source.test_roots)))
}

pub(super) fn repository(bug: &Bug) -> Option<&str> {
    match &bug.source.location {
        Location::Git { repository, .. } => Some(repository),
        Location::Folder(_) => None,
    }
}

fn needs_source(table: &str, bug: &Bug, cause: &Error) -> Error {
    Error::new(format!(
        "{} must be measured again, since its row in {table} is for other parameters, inputs or code; but {cause}",
        bug.id
    ))
    .help("get the sources with `eapr fetch`, or name their folder with --sources DIR")
}
