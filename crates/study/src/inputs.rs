//! Everything that a pipeline names, read and joined, with nothing measured yet.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use eapr_base::{BadParameter, Error, Hash, Result, did_you_mean};
use eapr_measure::localise::formats;
use eapr_tables::outcomes::{Written, join_as_written};
use eapr_tables::table::quoted;
use eapr_tables::{Bug, FeatureTable, Groups, InputFile, OutcomeParams, OutcomeRows, Outcomes, OwnColumn, Suspicious};
use rayon::prelude::*;

use crate::lock::{self, Lock};
use crate::nodes::Stored;
use crate::own::given::GivenOutputs;
use crate::pipeline::schema::Probes;
use crate::pipeline::{DeclaredBenchmark, DeclaredStep, PipelineFile, Scope, is_inside};
use crate::probe_rows;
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
    /// They are the same wherever the study lies, so that the report can show them.
    pub warnings: Vec<String>,
    /// What went wrong in this run alone.
    pub mishaps: Vec<String>,
    /// The hash of each file that was read, under the name that the pipeline gives it.
    pub(super) files: BTreeMap<String, Hash>,
    pub(super) stored: Vec<StoredRows>,
    pub(super) frozen: Option<FrozenMap>,
    /// The programs whose tests are to be run for a ranking.
    pub(super) to_cover: HashSet<String>,
    /// The programs that are to be probed.
    pub(super) to_probe: HashSet<String>,
    /// The values of the `probe` family, for the programs that have them.
    pub(super) probes: HashMap<String, Vec<f64>>,
    /// The programs whose rows name a ranking of their own.
    pub(super) ranked_by_file: HashSet<String>,
    /// The programs that cannot be measured because their ranking cannot be had, with the cause.
    pub(super) unranked: HashMap<String, Error>,
    /// Each attempt as its table has it, by bug and then by tool.
    pub(super) written: Vec<Written>,
    /// The columns of each of the user's own tables of features.
    pub(super) own_columns: BTreeMap<String, Vec<OwnColumn>>,
    /// The files that the user's commands name.
    scripts: BTreeMap<String, Stored<Vec<u8>>>,
    /// What stands in for those commands, if they may not run.
    pub(super) given: Option<GivenOutputs>,
    /// The folder of clones that they read from.
    pub(super) clones: Option<PathBuf>,
}

struct Loader<'a> {
    file: &'a PipelineFile,
    inputs: Inputs,
    benchmarks: Vec<String>,
    projects: Vec<Option<String>>,
    /// What messages call each file that was read, and what the pipeline does.
    names: Vec<(String, String)>,
    outcomes: Vec<OutcomeRows>,
    /// Every id of every table, with whether `only` keeps it. Outcomes are joined to them all.
    listed: Vec<(String, bool)>,
    /// Before the scope chooses or renames any.
    all_benchmarks: BTreeSet<String>,
}

impl Inputs {
    pub fn load(file: &PipelineFile) -> Result<Self> {
        let mut inputs = Self::load_tables(file)?;
        inputs.read_rankings(file)?;
        inputs.stored.extend(file.bundle.as_ref().map(|bundle| stored_rows::read(&bundle.rows()?)).transpose()?);
        if let Some(bundle) = file.bundle.as_ref().filter(|_| file.pipeline.has_own_commands()) {
            let lock = Lock::read(&bundle.result(lock::FILE_NAME)?)?;
            inputs.given = Some(GivenOutputs::new(&file.pipeline, lock, |name| bundle.result(name)));
        }
        Ok(inputs)
    }

    /// The bugs alone, for the commands that come before any outcome exists.
    pub fn programs(file: &PipelineFile) -> Result<Vec<Bug>> {
        let mut file = file.clone();
        file.pipeline.results.clear();
        file.pipeline.freeze = None;
        let has_bugs = |benchmark: &&mut DeclaredBenchmark| benchmark.bugs.is_some() || benchmark.metadata.is_some();
        file.pipeline.benchmarks.iter_mut().filter(has_bugs).for_each(|benchmark| benchmark.outcomes = None);
        let Scope { tools, without_tools, rename_tools, .. } = &mut file.pipeline.scope;
        (*tools, *without_tools, *rename_tools, file.pipeline.features, file.pipeline.steps) = Default::default();
        file.pipeline.report = Default::default();
        Ok(Self::load(&file)?.programs)
    }

    /// Reads the tables, but none of the files that their rows name.
    fn load_tables(file: &PipelineFile) -> Result<Self> {
        let pipeline = &file.pipeline;
        if pipeline.benchmarks.is_empty() {
            return Err(Error::new(format!("{} has no benchmark", file.name())).help(
                "add one with `eapr add benchmark`, or start from the built-in study with `extends = \"built-in\"`",
            ));
        }
        let (inputs, benchmarks, projects, names, outcomes, listed, all_benchmarks) = Default::default();
        let mut loader = Loader { file, inputs, benchmarks, projects, names, outcomes, listed, all_benchmarks };
        for benchmark in &pipeline.benchmarks {
            loader.add_benchmark(benchmark)?;
        }
        for results in &pipeline.results {
            loader.add_outcomes(&results.outcomes)?;
        }
        if let Some(declared) = &pipeline.freeze {
            let frozen = Lock::frozen_map(&file.input(declared)?)?;
            // Of the map alone, so that a study may freeze from the lock file that it rewrites.
            loader.inputs.files.insert(declared.clone(), Hash::of(&frozen));
            loader.inputs.frozen = Some(frozen);
        }
        loader.add_own_work()?;
        loader.join()
    }

    /// The files that were read, which no output may replace. A frozen map is not lost with its lock file, since the
    /// new one holds it too.
    pub fn paths(&self, file: &PipelineFile) -> Vec<PathBuf> {
        let tables = self.files.keys().filter(|declared| file.pipeline.freeze.as_ref() != Some(declared));
        tables.map(|declared| file.resolve(declared)).chain(file.path().map(Path::to_owned)).collect()
    }

    /// The files that go into the folder of a command with these `arguments` and `files`.
    pub(super) fn files_of_command(&self, arguments: &[String], files: &[String]) -> BTreeMap<String, Stored<Vec<u8>>> {
        arguments.iter().chain(files).filter_map(|name| Some((name.clone(), self.scripts.get(name)?.clone()))).collect()
    }

    pub(super) fn files_of_step(&self, step: &DeclaredStep) -> BTreeMap<String, Stored<Vec<u8>>> {
        self.files_of_command(&step.possible_files(), &step.files)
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
        let read = |(bug, warnings): (&mut Bug, &mut Vec<String>)| {
            let Some(Suspicious::Path(path)) = &bug.suspicious else { return None };
            let formula = file.pipeline.localisation.formula;
            let lines = match file.bundle.as_ref().map(|bundle| bundle.ranking(&bug.id, formula)).transpose() {
                Err(error) => return Some(Err(error)),
                Ok(Some(Some(packed))) => Ok(packed.to_vec()),
                Ok(_) if file.is_sealed => Err(Error::new("its ranking is not in the bundle")),
                Ok(_) => formats::read(path, formula, warnings),
            };
            let failed = lines.as_ref().err().map(|error| Ok((bug.id.clone(), error.clone().of_input()?)));
            bug.suspicious = lines.ok().map(Suspicious::Lines);
            failed
        };
        let mut warnings = vec![Vec::new(); self.programs.len()];
        self.unranked = self.programs.par_iter_mut().zip(&mut warnings).filter_map(read).collect::<Result<_>>()?;
        self.mishaps.extend(warnings.concat());
        Ok(())
    }
}

impl Loader<'_> {
    fn read(&mut self, declared: &str) -> Result<InputFile> {
        let file = self.file.input(declared)?;
        self.inputs.files.insert(declared.to_owned(), Hash::of_content(&file.bytes));
        self.names.push((file.name.clone(), declared.to_owned()));
        Ok(file)
    }

    fn add_benchmark(&mut self, benchmark: &DeclaredBenchmark) -> Result<()> {
        let listing = benchmark.metadata.as_ref().or(benchmark.bugs.as_ref());
        let declared = benchmark.main_table();
        let table = self.read(declared)?;
        let name = &benchmark.name.clone().unwrap_or_else(|| default_name(declared, &self.file.pipeline.benchmarks));
        if listing.is_none() {
            return self.add_bugs_of_outcomes(&table, name);
        } else if benchmark.metadata.is_some() {
            self.add_ready(benchmark, &table, name)?;
        } else {
            let manifest = self.file.resolve(declared);
            let (bugs, warnings) =
                eapr_tables::read_manifest(&table, manifest.parent().unwrap_or(Path::new("")), name)?;
            self.inputs.warnings.extend(warnings);
            // A table that serves twice has the columns of both kinds.
            let results = self.file.pipeline.results.iter().map(|results| results.outcomes.as_str());
            if benchmark.tables().chain(results).filter(|&name| name == declared).count() == 1 {
                self.inputs.warnings.extend(eapr_tables::manifest::extra_columns(&table)?);
            }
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
        let mut probes = match &benchmark.probes {
            Probes::Table(declared) => probe_rows::read(&self.read(declared)?)?,
            Probes::Run(_) => HashMap::new(),
        };
        if matches!(benchmark.probes, Probes::Table(_)) && !bugs.iter().any(|bug| probes.contains_key(&bug.id)) {
            return Err(Error::new(format!("the table of probes has no bug of {}", manifest.name))
                .help("give it the manifest's ids, or set `probes = true` to probe the bugs"));
        }
        check_only(benchmark, manifest, bugs.iter().map(|bug| bug.benchmark.as_str()))?;
        for mut bug in bugs {
            if self.list(benchmark, &bug.id, &bug.benchmark, Some(&bug.project)) {
                self.inputs.files.extend(crate::patch_files::load(self.file, benchmark, &mut bug)?);
                self.inputs.to_cover.extend((benchmark.coverage && bug.suspicious.is_none()).then(|| bug.id.clone()));
                self.inputs.to_probe.extend((benchmark.probes == Probes::Run(true)).then(|| bug.id.clone()));
                self.inputs.probes.extend(probes.remove_entry(&bug.id));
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
            self.list(benchmark, &metadata.features.bugs[row], source_of(row), metadata.projects[row].as_deref())
        });
        let columns: Vec<_> = (0..metadata.features.features.len()).collect();
        self.inputs.ready.push(metadata.features.subset(&rows, &columns));
        self.outcomes.push(metadata.outcomes);
        Ok(())
    }

    fn add_bugs_of_outcomes(&mut self, table: &InputFile, name: &str) -> Result<()> {
        let rows = eapr_tables::read_outcomes(table)?;
        // Sorted, so that the order of the rows changes nothing.
        for (id, project) in BTreeMap::from_iter(rows.bugs()) {
            self.list(&DeclaredBenchmark::default(), &id, name, project);
        }
        self.outcomes.push(rows);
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

    fn add_own_work(&mut self) -> Result<()> {
        let pipeline = &self.file.pipeline;
        let of_features = pipeline.features.iter().map(|it| (it.command.clone(), &it.files));
        for (arguments, files) in of_features.chain(pipeline.steps.iter().map(|it| (it.possible_files(), &it.files))) {
            let is_file = |name: &&String| match &self.file.bundle {
                Some(bundle) => bundle.input(name).is_some(),
                None => self.file.resolve(name).is_file(),
            };
            let named = Vec::from_iter(arguments.iter().filter(|name| is_inside(name)).filter(is_file));
            for name in named.into_iter().chain(files) {
                let bytes = self.read(name)?.bytes.into_owned();
                self.inputs.scripts.insert(name.clone(), Stored::new(bytes));
            }
        }
        let left_out = self.listed.iter().filter(|(_, is_kept)| !is_kept).map(|(id, _)| id);
        let kept: HashSet<_> = self.inputs.ids.iter().collect();
        let ids = Vec::from_iter(
            self.inputs.ids.iter().chain(BTreeSet::from_iter(left_out.filter(|id| !kept.contains(id)))).cloned(),
        );
        for name in pipeline.features.iter().filter_map(|features| features.table.as_ref()) {
            let (mut columns, warnings) = eapr_tables::read_own_columns(&self.read(name)?, &ids)?;
            columns.iter_mut().for_each(|column| column.values.truncate(self.inputs.ids.len()));
            self.inputs.own_columns.insert(name.clone(), columns);
            self.inputs.warnings.extend(warnings);
        }
        Ok(())
    }

    fn is_a_manifest(&self, declared: &str) -> bool {
        self.file.pipeline.benchmarks.iter().any(|benchmark| benchmark.bugs.as_deref() == Some(declared))
    }

    /// Notes one bug, and says whether the study keeps it.
    fn list(&mut self, from: &DeclaredBenchmark, id: &str, benchmark: &str, project: Option<&str>) -> bool {
        let scope = self.file.pipeline.scope.of_benchmarks();
        let is_declared = from.only.is_empty() || from.only.iter().any(|name| name == benchmark);
        if is_declared && !self.all_benchmarks.contains(benchmark) {
            self.all_benchmarks.insert(benchmark.to_owned());
        }
        let kept = is_declared && scope.keeps(benchmark);
        self.listed.push((id.to_owned(), kept));
        if kept {
            self.inputs.ids.push(id.to_owned());
            self.benchmarks.push(scope.name_of(benchmark));
            self.projects.push(project.map(str::to_owned));
        }
        kept
    }

    fn join(self) -> Result<Inputs> {
        let Self { mut inputs, listed, mut outcomes, file, benchmarks, projects, mut names, all_benchmarks } = self;
        let (of_tools, of_benchmarks) = (file.pipeline.scope.of_tools(), file.pipeline.scope.of_benchmarks());
        let refuse = |bad: BadParameter| {
            file.at_key(&bad.key, Error::new(format!("`{}`: {}", bad.key, bad.message)).help(bad.help))
        };
        of_benchmarks.check(&all_benchmarks.iter().map(String::as_str).collect()).map_err(refuse)?;
        of_tools.check(&outcomes.iter().flat_map(OutcomeRows::tools).collect()).map_err(refuse)?;
        outcomes.iter_mut().for_each(|table| table.keep_tools(|tool| of_tools.keeps(tool)));
        inputs.programs.iter_mut().for_each(|bug| bug.benchmark = of_benchmarks.name_of(&bug.benchmark));
        inputs.groups = Groups::new(benchmarks, projects);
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
        let given_location = file.pipeline.outcomes.given_location.iter().filter(|tool| of_tools.keeps(tool));
        let params =
            OutcomeParams { given_location: given_location.cloned().collect(), ..file.pipeline.outcomes.clone() };
        let (mut joined, mut written, warnings) = join_as_written(&all, &outcomes, &params)?;
        written.retain(|attempt| attempt.bug < inputs.ids.len());
        if !file.pipeline.scope.rename_tools.is_empty() {
            let names = joined.tools.iter_mut().map(|it| &mut it.tool).chain(written.iter_mut().map(|it| &mut it.tool));
            names.for_each(|name| *name = of_tools.name_of(name));
            joined.tools.sort_by(|a, b| a.tool.cmp(&b.tool));
        }
        written.sort_by(|a, b| (a.bug, &a.tool).cmp(&(b.bug, &b.tool)));
        inputs.written = written;
        inputs.outcomes = joined.subset(&(0..inputs.ids.len()).collect::<Vec<_>>());
        file.pipeline.report.check_tools(&inputs.outcomes).map_err(refuse)?;
        inputs.warnings.extend(warnings);
        names.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
        for warning in &mut inputs.warnings {
            let renamed =
                names.iter().find_map(|(name, declared)| Some(format!("{declared}{}", warning.strip_prefix(name)?)));
            *warning = renamed.unwrap_or_else(|| warning.clone());
        }
        Ok(inputs)
    }
}

/// A benchmark is called after its table's file, and after its whole path if another's file has that name.
fn default_name(table: &str, all: &[DeclaredBenchmark]) -> String {
    let stem = |table: &str| Path::new(table).file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut unnamed = all.iter().filter(|other| other.name.is_none()).map(DeclaredBenchmark::main_table);
    match unnamed.any(|other| other != table && stem(other) == stem(table)) {
        true => table.to_owned(),
        false => stem(table),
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
