//! A pipeline with the text and the folder that it came from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use eapr_base::{Error, Result, did_you_mean};
use eapr_source::{Sources, Tree};
use eapr_tables::repository::Repository;
use eapr_tables::{Bug, InputFile, Location, TreePatch};
use toml::{Table, Value};

use super::base::Base;
use super::schema::{DeclaredBenchmark, FORMAT_VERSION};
use super::{BUILT_IN_PREFIX, Override, Pipeline, StudyHost, check, diagnose};
use crate::bundle::Bundle;

/// The file that commands use when none is named.
pub const DEFAULT_NAME: &str = "eapr.toml";

#[derive(Clone)]
pub struct PipelineFile {
    pub pipeline: Pipeline,
    pub text: String,
    /// Those applied so far, in order.
    pub overrides: Vec<Override>,
    /// `None` for the built-in study.
    path: Option<PathBuf>,
    /// The text's keys, over those of the study that it extends, under the overrides.
    table: Table,
    pub(crate) host: &'static dyn StudyHost,
    /// The bundle that it came in, whose files stand in for those that it names.
    pub(crate) bundle: Option<Arc<Bundle>>,
    /// Whether it may read nothing outside that bundle but the user's own clones.
    pub(crate) is_sealed: bool,
}

impl PipelineFile {
    /// The file or bundle at `path` or in that folder; with none, the one here or else the built-in study.
    pub fn find(host: &'static dyn StudyHost, path: Option<&Path>) -> Result<Self> {
        let given = path.unwrap_or(Path::new(""));
        let is_folder = path.is_none_or(Path::is_dir);
        if is_folder && given.join(DEFAULT_NAME).exists() {
            return Self::read(host, &given.join(DEFAULT_NAME));
        }
        match (Bundle::find(given)?, path) {
            (Some(bundle), _) => {
                let file = Self::parse(host, &eapr_base::text(&bundle.pipeline()?.bytes).0, Some(&bundle.path()))?;
                Ok(Self { is_sealed: bundle.is_zip(), bundle: Some(Arc::new(bundle)), ..file })
            }
            (None, Some(path)) => Self::read(host, &if is_folder { path.join(DEFAULT_NAME) } else { path.to_owned() }),
            (None, None) => Self::built_in(host),
        }
    }

    pub fn built_in(host: &'static dyn StudyHost) -> Result<Self> {
        Self::parse(host, &host.built_in_pipeline(Base::BuiltIn), None)
    }

    pub fn read(host: &'static dyn StudyHost, path: &Path) -> Result<Self> {
        if !path.exists() {
            let error = Error::new(format!("the pipeline file {} does not exist", path.display()));
            return Err(error.help(missing_file_help(path).unwrap_or("`eapr init` writes one".into())));
        }
        Self::parse(host, &eapr_base::text(&InputFile::read(path)?.bytes).0, Some(path))
    }

    pub fn parse(host: &'static dyn StudyHost, text: &str, path: Option<&Path>) -> Result<Self> {
        let text = eapr_base::unix_lines(text).into_owned();
        let mut file = Self {
            pipeline: Pipeline::default(),
            text,
            overrides: Vec::new(),
            path: path.map(Path::to_owned),
            table: Table::new(),
            host,
            bundle: None,
            is_sealed: false,
        };
        let name = file.name();
        file.table = file.text.parse().map_err(|error| diagnose::in_file(&error, &name, &file.text))?;
        crate::format_version::check(&name, file.table.get("version").and_then(Value::as_integer), FORMAT_VERSION)
            .map_err(|error| file.at_key("version", error))?;
        file.pipeline =
            Pipeline::read(&file.text, host).map_err(|error| diagnose::in_file(&error, &name, &file.text))?;
        check::benchmarks(&file.pipeline).map_err(|bad| file.bad_parameter(bad))?;
        if let Some(base) = file.pipeline.extends {
            file.table = merge(Self::parse(host, &host.built_in_pipeline(base), None)?.table, file.table);
            file.pipeline = {
                let merged = file.table.to_string();
                Pipeline::read(&merged, host).map_err(|error| diagnose::in_file(&error, &name, &merged))?
            };
        }
        check::parameters(&file.pipeline, file.host).map_err(|bad| file.bad_parameter(bad))?;
        Ok(file)
    }

    /// This pipeline with some keys set.
    pub fn with(&self, overrides: &[Override]) -> Result<Self> {
        let mut file = self.clone();
        for setting in overrides {
            let applied;
            (file.table, file.pipeline, applied) = setting.apply(&file.table, file.host)?;
            file.overrides.push(applied);
        }
        // Only now, since two keys may be right only together.
        let checked = check::benchmarks(&file.pipeline).and_then(|()| check::parameters(&file.pipeline, file.host));
        checked.map_err(|bad| file.bad_parameter(bad))?;
        Ok(file)
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// What messages call this pipeline.
    pub fn name(&self) -> String {
        self.path().map_or("the built-in study".into(), |path| path.display().to_string())
    }

    /// Where a path that the file declares lies.
    pub fn resolve(&self, declared: &str) -> PathBuf {
        self.path().and_then(Path::parent).unwrap_or(Path::new("")).join(declared)
    }

    /// The study's own cache folder. The built-in study has none.
    pub fn cache_folder(&self) -> Option<PathBuf> {
        // A bundle may not send eapr to a folder of its own choosing.
        let declared =
            self.pipeline.cache.as_deref().filter(|_| self.bundle.is_none()).or(self.path().map(|_| "cache"));
        declared.map(|declared| self.resolve(declared))
    }

    /// The default for `--out`: `NAME-results` beside `NAME.toml`.
    pub fn results_folder(&self) -> PathBuf {
        self.beside("results")
    }

    /// `NAME-ending` beside `NAME.toml`.
    pub fn beside(&self, ending: &str) -> PathBuf {
        let stem = self.path().and_then(Path::file_stem).map_or("eapr".into(), |stem| stem.to_string_lossy());
        self.resolve(&format!("{stem}-{ending}"))
    }

    /// The study's own files and folders, which are no part of any bug.
    pub fn own_files(&self) -> Vec<PathBuf> {
        let of_benchmarks = self.pipeline.benchmarks.iter().flat_map(DeclaredBenchmark::tables);
        let tables = of_benchmarks.chain(self.pipeline.results.iter().map(|results| results.outcomes.as_str()));
        let beside = tables
            .chain(self.pipeline.features.iter().filter_map(|features| features.table.as_deref()))
            .chain(["attempts", "coverage", "datasets", "probes", "replies"])
            .map(|declared| self.resolve(declared));
        beside
            .chain([self.results_folder(), self.beside("bundle.zip")])
            .chain(self.cache_folder())
            .chain(self.path.clone())
            .collect()
    }

    /// A bug's program: the packed one if there is one, or else what its row names.
    pub(crate) fn open_source(&self, bug: &Bug, sources: &Sources) -> Result<Tree> {
        match self
            .bundle
            .as_ref()
            .map(|bundle| bundle.tree(&bug.id))
            .transpose()
            .map_err(Error::of_environment)?
            .flatten()
        {
            Some(packed) => Ok(packed),
            None if self.may_read(bug) => sources.open(&bug.source),
            None => Err(Error::new("its source is not in the bundle")),
        }
    }

    pub(crate) fn is_packed(&self, bug: &Bug) -> bool {
        self.bundle.as_ref().is_some_and(|bundle| bundle.has_source(&bug.id))
    }

    /// A sealed bundle may not send eapr to paths of its own choosing.
    pub(crate) fn may_read(&self, bug: &Bug) -> bool {
        let location @ Location::Git { patches, .. } = &bug.source.location else { return !self.is_sealed };
        let is_remote = |repository| matches!(Repository::parse(repository), Some(Repository::Remote { .. }));
        !self.is_sealed
            || location.revisions().into_iter().all(|(repository, _)| is_remote(repository))
                && !patches.list.iter().any(|patch| matches!(patch, TreePatch::File { .. }))
    }

    /// The text of one file that gives this study with no `extends` and no overrides.
    pub(super) fn merged_text(&self) -> String {
        let mut table = self.table.clone();
        table.remove("extends");
        table.to_string()
    }

    /// A file that the pipeline declares, from its bundle, from disk or from the built-in study.
    pub fn input(&self, declared: &str) -> Result<InputFile> {
        if let Some(bundle) = &self.bundle
            && let Some(packed) = bundle.input(declared).or_else(|| self.is_sealed.then(|| Err(bundle.lacks(declared))))
        {
            return packed;
        }
        if let Some(name) = declared.strip_prefix(BUILT_IN_PREFIX) {
            let tables = self.host.built_in_tables();
            if let Some((_, bytes)) = tables.iter().find(|(known, _)| *known == name) {
                return Ok(InputFile { name: declared.to_owned(), bytes: (*bytes).into() });
            }
            let names = tables.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
            let error = Error::new(format!("the built-in study has no table `{name}`")).help(format!("it has {names}"));
            return Err(self.at_value(declared, error));
        }
        let path = self.resolve(declared);
        if !path.try_exists().map_err(|error| self.at_value(declared, Error::io(&path, error)))? {
            // In "data\bugs.csv", TOML reads `\b` as a backspace.
            if declared.contains(|letter: char| letter.is_control() || letter == '\\') {
                let error = Error::new(format!("{declared:?} does not exist")).help("write paths with `/`");
                return Err(self.at_value(declared, error));
            }
            let help = missing_file_help(&path).unwrap_or("paths are relative to the pipeline file".into());
            return Err(self.at_value(declared, Error::new(format!("{} does not exist", path.display())).help(help)));
        }
        InputFile::read(&path).map_err(|error| self.at_value(declared, error))
    }

    /// Points `error` at a dotted key's line, if the file sets that key.
    pub fn at_key(&self, key: &str, error: Error) -> Error {
        let overridden = self.overrides.iter().any(|setting| key.starts_with(&setting.key));
        self.at(diagnose::span_of_key(&self.text, key).filter(|_| !overridden), error)
    }

    fn at_value(&self, value: &str, error: Error) -> Error {
        self.at(diagnose::span_of_string(&self.text, value), error)
    }

    fn at(&self, span: Option<std::ops::Range<usize>>, error: Error) -> Error {
        match span {
            Some(span) => error.at(&self.name(), &self.text, span),
            None => error,
        }
    }

    fn bad_parameter(&self, bad: eapr_base::BadParameter) -> Error {
        self.at_key(&bad.key, Error::new(format!("`{}`: {}", bad.key, bad.message)).help(bad.help))
    }
}

/// Tables merge key by key, lists of tables are joined, and any other value replaces the base's.
fn merge(mut base: Table, own: Table) -> Table {
    for (key, value) in own {
        let merged = match (base.remove(&key), value) {
            (Some(Value::Table(base)), Value::Table(own)) => Value::Table(merge(base, own)),
            (Some(Value::Array(base)), Value::Array(own)) if base.iter().all(Value::is_table) => {
                Value::Array([base, own].concat())
            }
            (_, value) => value,
        };
        base.insert(key, merged);
    }
    base
}

fn missing_file_help(path: &Path) -> Option<String> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut names: Vec<_> =
        folder.read_dir().ok()?.flatten().map(|file| file.file_name().to_string_lossy().into_owned()).collect();
    names.sort();
    did_you_mean(&path.file_name()?.to_string_lossy(), names.iter().map(String::as_str))
}
