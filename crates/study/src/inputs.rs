//! Everything that a pipeline names, read and joined, with nothing measured yet.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use eapr_base::{Error, ErrorKind, Hash, Result, did_you_mean};
use eapr_measure::localise::formats;
use eapr_tables::table::quoted;
use eapr_tables::{Bug, FeatureTable, Groups, InputFile, OutcomeRows, Outcomes, Suspicious};
use rayon::prelude::*;

use crate::lock::Lock;
use crate::pipeline::{DeclaredBenchmark, PipelineFile};
use crate::stages::inputs::FrozenMap;
use crate::stored_rows::{self, StoredRows};

#[derive(Default)]
pub struct Inputs {
    /// Every bug's id, in the order of the pipeline's benchmarks and their rows.
    pub ids: Vec<String>,
    pub groups: Groups,
    pub outcomes: Outcomes,
    /// The bugs that have a program to measure.
    pub programs: Vec<Bug>,
    /// The bugs that came already measured, a table for each `metadata` file.
    pub ready: Vec<FeatureTable>,
    pub warnings: Vec<String>,
    /// The hash of each file that was read, under the name that the pipeline gives it.
    pub(super) files: BTreeMap<String, Hash>,
    pub(super) stored: Vec<StoredRows>,
    pub(super) frozen: Option<FrozenMap>,
    /// The programs whose tests are to be run for a ranking.
    pub(super) to_cover: HashSet<String>,
    /// The programs whose rows name a ranking of their own.
    pub(super) ranked_by_file: HashSet<String>,
    /// The programs that cannot be measured because their ranking cannot be had, with the cause.
    pub(super) unranked: HashMap<String, Error>,
}

/// Gives the file that the pipeline calls by this name.
pub(super) type ReadInput<'a> = &'a dyn Fn(&str) -> Result<InputFile>;

struct Loader<'a> {
    file: &'a PipelineFile,
    reader: ReadInput<'a>,
    inputs: Inputs,
    outcomes: Vec<OutcomeRows>,
    /// Every id of every table, with whether `only` keeps it. Outcomes are joined to them all.
    listed: Vec<(String, bool)>,
}

impl Inputs {
    pub fn load(file: &PipelineFile) -> Result<Self> {
        let mut inputs = Self::load_tables(file, &|declared| file.input(declared))?;
        inputs.read_rankings(file)?;
        Ok(inputs)
    }

    /// The bugs alone, for the commands that come before any outcome exists.
    pub fn programs(file: &PipelineFile) -> Result<Vec<Bug>> {
        let mut file = file.clone();
        file.pipeline.results.clear();
        file.pipeline.freeze = None;
        file.pipeline.benchmarks.iter_mut().for_each(|benchmark| benchmark.outcomes = None);
        Ok(Self::load(&file)?.programs)
    }

    /// Reads the tables, but none of the files that their rows name.
    pub(super) fn load_tables(file: &PipelineFile, reader: ReadInput<'_>) -> Result<Self> {
        let pipeline = &file.pipeline;
        if pipeline.benchmarks.is_empty() {
            return Err(Error::new(format!("{} has no benchmark", file.name())).help(
                "add one with `eapr add benchmark`, or start from the built-in study with `extends = \"built-in\"`",
            ));
        }
        let mut loader = Loader { file, reader, inputs: Self::default(), outcomes: Vec::new(), listed: Vec::new() };
        for benchmark in &pipeline.benchmarks {
            loader.add_benchmark(benchmark)?;
        }
        for results in &pipeline.results {
            loader.add_outcomes(&results.outcomes)?;
        }
        if let Some(declared) = &pipeline.freeze {
            let frozen = Lock::frozen_map(&reader(declared)?)?;
            // Of the map alone, so that a study may freeze from the lock file that it rewrites.
            loader.inputs.files.insert(declared.clone(), Hash::of(&frozen));
            loader.inputs.frozen = Some(frozen);
        }
        loader.join()
    }

    pub(super) fn tool_hashes(&self) -> BTreeMap<String, Hash> {
        let hash = |tool: &eapr_tables::ToolOutcomes| {
            let tried = self.ids.iter().zip(&tool.attempts).filter(|(_, attempt)| attempt.is_some());
            Hash::of(&tried.collect::<Vec<_>>())
        };
        self.outcomes.tools.iter().map(|tool| (tool.tool.clone(), hash(tool))).collect()
    }

    fn read_rankings(&mut self, file: &PipelineFile) -> Result<()> {
        let by_file = self.programs.iter().filter(|bug| matches!(bug.suspicious, Some(Suspicious::Path(_))));
        self.ranked_by_file = by_file.map(|bug| bug.id.clone()).collect();
        let read = |bug: &mut Bug| {
            let Some(Suspicious::Path(path)) = &bug.suspicious else { return None };
            let lines = formats::read(path, file.pipeline.localisation.formula);
            let failed = lines.as_ref().err().map(|error| Ok((bug.id.clone(), fault_of_input(error.clone())?)));
            bug.suspicious = lines.ok().map(Suspicious::Lines);
            failed
        };
        self.unranked = self.programs.par_iter_mut().filter_map(read).collect::<Result<_>>()?;
        Ok(())
    }
}

/// Lets only a fault of the input be passed over, or be the reason for a missing value. Any other stops the run.
pub(super) fn fault_of_input(error: Error) -> Result<Error> {
    if error.kind() == ErrorKind::Input { Ok(error) } else { Err(error) }
}

/// `None` if the input is at fault.
pub(super) fn if_present<T>(result: Result<T>) -> Result<Option<T>> {
    result.map(Some).or_else(|error| fault_of_input(error).map(|_| None))
}

impl Loader<'_> {
    fn read(&mut self, declared: &str) -> Result<InputFile> {
        let file = (self.reader)(declared)?;
        self.inputs.files.insert(declared.to_owned(), Hash::of_bytes(&file.bytes));
        Ok(file)
    }

    fn add_benchmark(&mut self, benchmark: &DeclaredBenchmark) -> Result<()> {
        let declared = benchmark.metadata.as_ref().or(benchmark.bugs.as_ref()).expect("the pipeline was checked");
        let table = self.read(declared)?;
        let stem = Path::new(declared).file_stem().unwrap_or_default().to_string_lossy();
        let name = benchmark.name.as_deref().unwrap_or(&stem);
        if benchmark.metadata.is_some() {
            self.add_ready(benchmark, &table, name)?;
        } else {
            let manifest = self.file.resolve(declared);
            let bugs = eapr_tables::read_manifest(&table, manifest.parent().unwrap_or(Path::new("")), name)?;
            self.add_programs(benchmark, &table, bugs)?;
        }
        benchmark.outcomes.as_ref().map_or(Ok(()), |declared| self.add_outcomes(declared))
    }

    fn add_programs(&mut self, benchmark: &DeclaredBenchmark, manifest: &InputFile, mut bugs: Vec<Bug>) -> Result<()> {
        if let Some(declared) = &benchmark.failures {
            let warnings = eapr_tables::read_failures(&self.read(declared)?, &mut bugs)?;
            self.inputs.warnings.extend(warnings);
        }
        if let Some(declared) = &benchmark.suspicious {
            let warnings = eapr_tables::read_suspicious(&self.read(declared)?, &mut bugs)?;
            self.inputs.warnings.extend(warnings);
        }
        if let Some(declared) = &benchmark.features {
            let rows = stored_rows::read(&self.read(declared)?)?;
            self.inputs.stored.push(rows);
        }
        check_only(benchmark, manifest, bugs.iter().map(|bug| bug.benchmark.as_str()))?;
        for bug in bugs {
            if self.list(benchmark, &bug.id, &bug.benchmark, &bug.project) {
                self.inputs.to_cover.extend((benchmark.coverage && bug.suspicious.is_none()).then(|| bug.id.clone()));
                self.inputs.programs.push(bug);
            }
        }
        Ok(())
    }

    fn add_ready(&mut self, benchmark: &DeclaredBenchmark, table: &InputFile, name: &str) -> Result<()> {
        let metadata = eapr_tables::read_metadata(table)?;
        let source_of = |row: usize| metadata.benchmarks[row].as_deref().unwrap_or(name);
        let mut rows: Vec<_> = (0..metadata.features.bugs.len()).collect();
        check_only(benchmark, table, rows.iter().map(|&row| source_of(row)))?;
        rows.retain(|&row| {
            let id = &metadata.features.bugs[row];
            // With no project given, nothing says that two rows are near copies.
            self.list(benchmark, id, source_of(row), metadata.projects[row].as_ref().unwrap_or(id))
        });
        let columns: Vec<_> = (0..metadata.features.features.len()).collect();
        self.inputs.ready.push(metadata.features.subset(&rows, &columns));
        self.outcomes.push(metadata.outcomes);
        Ok(())
    }

    fn add_outcomes(&mut self, declared: &str) -> Result<()> {
        // Several benchmarks may share one table, and one table may be both manifest and outcomes.
        if !self.inputs.files.contains_key(declared) || self.is_a_manifest(declared) {
            let rows = eapr_tables::read_outcomes(&self.read(declared)?)?;
            self.outcomes.push(rows);
        }
        Ok(())
    }

    fn is_a_manifest(&self, declared: &str) -> bool {
        self.file.pipeline.benchmarks.iter().any(|benchmark| benchmark.bugs.as_deref() == Some(declared))
    }

    /// Notes one bug, and says whether the study keeps it.
    fn list(&mut self, from: &DeclaredBenchmark, id: &str, benchmark: &str, project: &str) -> bool {
        let kept = from.only.is_empty() || from.only.iter().any(|name| name == benchmark);
        self.listed.push((id.to_owned(), kept));
        if kept {
            self.inputs.ids.push(id.to_owned());
            self.inputs.groups.benchmarks.push(benchmark.to_owned());
            self.inputs.groups.projects.push(project.to_owned());
        }
        kept
    }

    fn join(self) -> Result<Inputs> {
        let Self { mut inputs, listed, outcomes, file, .. } = self;
        let mut places = HashMap::new();
        for (place, id) in inputs.ids.iter().enumerate() {
            if let Some(first) = places.insert(id, place) {
                let (first, second) = (&inputs.groups.benchmarks[first], &inputs.groups.benchmarks[place]);
                return Err(Error::new(format!("the bug {} is in both {first} and {second}", quoted(id)))
                    .help(format!("ids are unique across a study; write one of them as `{second}/{id}`")));
            }
        }
        let mut left_out: Vec<_> =
            listed.into_iter().filter(|(id, _)| !places.contains_key(id)).map(|(id, _)| id).collect();
        left_out.sort();
        left_out.dedup();
        let all = [inputs.ids.as_slice(), &left_out].concat();
        let (joined, warnings) = eapr_tables::join_outcomes(&all, &outcomes, &file.pipeline.outcomes)?;
        inputs.outcomes = joined.subset(&(0..inputs.ids.len()).collect::<Vec<_>>());
        inputs.warnings.extend(warnings);
        Ok(inputs)
    }
}

fn check_only<'a>(
    benchmark: &DeclaredBenchmark,
    table: &InputFile,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<()> {
    let Some(absent) = benchmark.only.iter().find(|only| !names.clone().any(|name| name == *only)) else {
        return Ok(());
    };
    let help = did_you_mean(absent, names).unwrap_or("`only` lists values of its `benchmark` column".into());
    Err(Error::new(format!("{} has no benchmark {}", table.name, quoted(absent))).help(help))
}
