//! A row for every program: from a stored table where that is current, and otherwise from source.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use eapr_base::{Error, ErrorKind, Hash, Result, if_present};
use eapr_measure::MeasureParams;
use eapr_measure::features::{self, Measurer};
use eapr_measure::localise::{Evidence, LocalisationParams};
use eapr_source::Sources;
use eapr_tables::{Bug, Failure, Location, RankedLine, Suspicious};

use crate::inputs::Inputs;
use crate::nodes::{Database, Halt, Stored, Visit};
use crate::pipeline::PipelineFile;
use crate::stages::Stage;
use crate::stages::bugs::{Aggregate, BugRecord, BugSource, Extract, Localise};
use crate::stored_rows::{BugRow, MeasuredRows};

/// Stands for the source of a bug that could not be read.
pub const NO_SOURCE: Hash = Hash([0; 32]);

/// Where a run gets its programs.
#[derive(Clone, Debug, Default)]
pub struct SourceOptions {
    /// The folder of clones.
    pub clones: Option<PathBuf>,
    /// Ignore stored rows.
    pub from_source: bool,
}

pub struct Measuring<'a> {
    pub(super) file: &'a PipelineFile,
    pub(super) inputs: &'a Inputs,
    pub(super) sources: Arc<Sources>,
    measurer: Measurer,
    localisation: LocalisationParams,
    /// Of the parameters and the hand-raised versions, so that stored rows outlive the code that made them.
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
        let params = [Hash::of(&localisation), Hash::of(&pipeline.extraction), Hash::of(&pipeline.aggregation)];
        Self {
            file,
            inputs,
            sources: Arc::new(Sources::new(options.clones.clone())),
            measurer: Measurer::new(Some(db.settings.store.clone())),
            method: Hash::of(&(MeasureParams::VERSIONS, params)),
            localisation,
            features: features::columns(&pipeline.extraction, &pipeline.aggregation),
            from_source: options.from_source,
        }
    }

    /// Every program's row. Before aggregation, the rows have no values.
    pub fn all(&self, db: &Database, last: Stage) -> Result<MeasuredRows, Halt> {
        self.sources.check_apart(&self.inputs.programs)?;
        let order = self.reading_order();
        let mut rows =
            db.fan_out("measuring", &order, |&place| Ok((place, self.one(db, &self.inputs.programs[place], last)?)))?;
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
        Ok(MeasuredRows { features: self.features.clone(), rows })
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

    pub(super) fn one(&self, db: &Database, bug: &Bug, last: Stage) -> Result<BugRow, Halt> {
        if let Some(row) = self.current_row(bug)? {
            for stage in Stage::all().take_while(|&stage| stage <= last.min(Stage::Aggregation)) {
                let (stage, label) = (stage.name().into(), bug.id.clone());
                db.log.record(Visit { stage, label, parts: Vec::new(), reused: true });
            }
            return Ok(row);
        }
        match self.derive(db, bug, last) {
            Err(Halt::Failed(error)) if error.kind() == ErrorKind::Input => {
                match self.stored(bug).filter(|(_, row)| !self.from_source && row.record.unmeasured.is_none()) {
                    Some((table, _)) if !self.is_at_hand(bug) => Err(needs_source(table, bug, &error).into()),
                    _ => Ok(self.unmeasured(bug, &error)),
                }
            }
            derived => derived,
        }
    }

    /// The bug's stored row, unless something that it was measured from is seen to have changed.
    fn current_row(&self, bug: &Bug) -> Result<Option<BugRow>> {
        let stored = self.stored(bug).filter(|(_, row)| !self.from_source && row.key == self.key(bug));
        let Some((_, mut row)) = stored else { return Ok(None) };
        let is_current = match bug.source.pinned() {
            _ if row.record.unmeasured.is_some() => self.file.bundle.is_some() && !self.is_at_hand(bug),
            Some(revision) => revision == row.source,
            None => match if_present(self.file.open_source(bug, &self.sources))? {
                Some(tree) => {
                    let stored = std::mem::replace(&mut row.source, self.source_hash(bug, tree.identity()));
                    [row.source, tree.fingerprint()].contains(&stored) && row.record.problems.starts_with(tree.notes())
                }
                None => !self.is_at_hand(bug),
            },
        };
        Ok(is_current.then_some(row))
    }

    /// The `source` and `key` of the bug's row, with nothing measured.
    pub(super) fn hashes(&self, bug: &Bug) -> Result<(Hash, Hash)> {
        let source = match (self.current_row(bug)?, bug.source.pinned()) {
            (Some(BugRow { source, .. }), _) | (None, Some(source)) => source,
            (None, None) => {
                if_present(self.file.open_source(bug, &self.sources))?.map_or(NO_SOURCE, |tree| tree.identity())
            }
        };
        Ok((source, self.key(bug)))
    }

    /// Whether there is a source to read, sound or not.
    pub(super) fn is_at_hand(&self, bug: &Bug) -> bool {
        self.file.is_packed(bug) || self.file.may_read(bug) && self.sources.is_at_hand(&bug.source)
    }

    /// Measures `bug` from its source, through the cache.
    pub(super) fn derive(&self, db: &Database, bug: &Bug, last: Stage) -> Result<BugRow, Halt> {
        if let Some(error) = self.inputs.unranked.get(&bug.id) {
            return Err(error.clone().into());
        }
        let (pipeline, within) = (&self.file.pipeline, |stage: Stage| db.within(stage.name()));
        let source =
            Arc::new(match bug.source.pinned().filter(|_| !self.file.is_packed(bug) && self.file.may_read(bug)) {
                Some(revision) => {
                    BugSource::of_revision(db, &self.sources, &bug.source, revision, self.measurer.clone())?
                }
                None => BugSource::of_tree(self.file.open_source(bug, &self.sources)?, self.measurer.clone()),
            });
        let hash = self.source_hash(bug, source.identity);
        let row = |(values, record)| Ok(BugRow { source: hash, key: self.key(bug), values, record });

        let (failures, ranked) = (Stored::new(self.failures(bug).to_vec()), self.ranking(bug).map(<[_]>::to_vec));
        let (ranked, params) = (Stored::new(ranked), self.localisation.clone());
        let localise = Localise { source: source.clone(), failures: failures.clone(), ranked, params };
        let ranking = within(Stage::Localisation).defer(&bug.id, localise)?;
        if last == Stage::Localisation {
            return row(Default::default());
        }
        let extract = Extract { source, failures, ranking: ranking.clone(), params: pipeline.extraction.clone() };
        let extracted = within(Stage::Extraction).defer(&bug.id, extract)?;
        if last == Stage::Extraction {
            return row(Default::default());
        }
        let aggregate = Aggregate { ranking, extracted, params: pipeline.aggregation.clone() };
        row(Clone::clone(&*within(Stage::Aggregation).get(&bug.id, aggregate)?))
    }

    /// The bug's row in a stored table, current or not, with that table's name.
    pub(super) fn stored(&self, bug: &Bug) -> Option<(&'a str, BugRow)> {
        let (table, row) = self.inputs.stored.iter().rev().find_map(|table| Some((table, table.rows.get(&bug.id)?)))?;
        if table.features == self.features {
            return Some((&table.name, row.clone()));
        }
        let value = |name| table.features.iter().position(|have| have == name).map(|place| row.values[place]);
        // A table that lacks a column cannot be current.
        let row = match self.features.iter().map(value).collect() {
            Some(values) => BugRow { values, ..row.clone() },
            None => BugRow { key: NO_SOURCE, ..row.clone() },
        };
        Some((&table.name, row))
    }

    pub(super) fn key(&self, bug: &Bug) -> Hash {
        Hash::of(&(self.method, self.failures(bug), self.ranking(bug)))
    }

    pub(super) fn unmeasured(&self, bug: &Bug, error: &Error) -> BugRow {
        // The cause goes into outputs, which must not depend on where the study lies.
        let mut cause = error.to_string();
        for folder in [&self.file.resolve(""), self.sources.clones()] {
            let folder = folder.components().as_path();
            if !["", "."].map(Path::new).contains(&folder) {
                cause = cause.replace(&format!("{}{MAIN_SEPARATOR}", folder.display()), "");
            }
        }
        let record = BugRecord { unmeasured: Some(cause), ..BugRecord::default() };
        let source = bug.source.pinned().unwrap_or(NO_SOURCE);
        BugRow { source, key: self.key(bug), values: vec![f64::NAN; self.features.len()], record }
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

    /// What a row's `source` is for a tree of this identity. A bundle vouches for the tie between a branch and its files.
    fn source_hash(&self, bug: &Bug, identity: Hash) -> Hash {
        let vouched = || self.stored(bug).filter(|_| repository(bug).is_some() && self.file.is_packed(bug));
        bug.source.pinned().or_else(|| Some(vouched()?.1.source)).unwrap_or(identity)
    }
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
