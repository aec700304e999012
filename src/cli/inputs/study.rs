//! What a study already has, and how `eapr add` writes to it.

use std::path::{Component, Path, PathBuf};

use crate::dataset::{self, Bug, InputFile, OutcomeRows};
use crate::error::{Error, Result};
use crate::pipeline::{DEFAULT_NAME, PipelineFile, edit};
use crate::store::Staged;

/// The folder beside the pipeline file that holds what was added.
const DATASETS: &str = "datasets";

#[derive(clap::Args)]
pub struct PipelineArg {
    /// The study to add to
    #[arg(long, value_name = "FILE", default_value = DEFAULT_NAME)]
    pipeline: PathBuf,
}

pub struct Study {
    pub file: PipelineFile,
    /// The bugs that have source.
    pub bugs: Vec<Bug>,
    /// The id and benchmark of every bug, those of ready tables too.
    pub members: Vec<(String, String)>,
}

impl PipelineArg {
    pub fn open(&self) -> Result<Study> {
        Study::of(PipelineFile::find(Some(&self.pipeline))?)
    }
}

impl Study {
    pub fn of(file: PipelineFile) -> Result<Self> {
        let (mut bugs, mut members) = (Vec::new(), Vec::new());
        for benchmark in &file.pipeline.benchmarks {
            let name = benchmark.name.as_deref().unwrap_or_default();
            if let Some(manifest) = &benchmark.bugs {
                let path = file.resolve(manifest);
                let listed = dataset::read_manifest(&file.input(manifest)?, path.parent().unwrap_or(&path), name)?;
                bugs.extend(
                    listed
                        .into_iter()
                        .filter(|bug| benchmark.only.is_empty() || benchmark.only.contains(&bug.benchmark)),
                );
            } else if let Some(table) = &benchmark.metadata {
                let metadata = dataset::read_metadata(&file.input(table)?)?;
                let names = metadata.benchmarks.into_iter().map(|own| own.unwrap_or(name.to_owned()));
                members.extend(metadata.features.bugs.into_iter().zip(names));
            }
        }
        members.extend(bugs.iter().map(|bug| (bug.id.clone(), bug.benchmark.clone())));
        Ok(Self { file, bugs, members })
    }

    pub fn ids(&self) -> Vec<String> {
        self.members.iter().map(|(id, _)| id.clone()).collect()
    }

    /// Every table of outcomes that the study has.
    pub fn outcomes(&self) -> Result<Vec<OutcomeRows>> {
        let pipeline = &self.file.pipeline;
        let of_benchmarks = pipeline.benchmarks.iter().filter_map(|benchmark| benchmark.outcomes.as_ref());
        let tables = of_benchmarks.chain(pipeline.results.iter().map(|results| &results.outcomes));
        let ready = pipeline.benchmarks.iter().filter_map(|benchmark| benchmark.metadata.as_ref());
        let ready = ready.map(|table| Ok(dataset::read_metadata(&self.file.input(table)?)?.outcomes));
        tables.map(|table| dataset::read_outcomes(&self.file.input(table)?)).chain(ready).collect()
    }

    /// A path under `datasets` that nothing has yet, made of `name` and `extension`.
    pub fn free_path(&self, name: &str, extension: &str) -> String {
        let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let slug: String = words.collect::<Vec<_>>().join("-").to_lowercase().chars().take(60).collect();
        let slug = if slug.is_empty() { "added" } else { &slug };
        let numbered = (2..).map(|number| format!("{DATASETS}/{slug}-{number}{extension}"));
        let mut paths = std::iter::once(format!("{DATASETS}/{slug}{extension}")).chain(numbered);
        paths.find(|path| self.file.resolve(path).symlink_metadata().is_err()).expect("the numbers never end")
    }

    /// `path` as a file in the study's `folder` should name it: relative, unless the two share only the root.
    pub fn spell(&self, folder: &str, path: &Path) -> String {
        let real = |path: &Path| Path::new(".").join(path).canonicalize().unwrap_or(path.to_owned());
        let (from, to) = (real(&self.file.resolve("")).join(folder), real(path));
        let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
        if !to.components().take(shared).any(|part| matches!(part, Component::Normal(_))) {
            return to.to_string_lossy().into_owned();
        }
        let up = from.components().skip(shared).map(|_| Component::ParentDir);
        let parts: Vec<_> =
            up.chain(to.components().skip(shared)).map(|part| part.as_os_str().to_string_lossy()).collect();
        if parts.is_empty() { ".".to_owned() } else { parts.join("/") }
    }

    /// Writes `files`, and then one more table of the list `list` into the pipeline file.
    pub fn add(&self, files: &[(String, String)], list: &str, keys: &[(&str, String)]) -> Result<()> {
        let path = self.file.path().expect("a study that is added to has a file");
        let text = edit::append(&dataset::text(&InputFile::read(path)?.bytes).0, list, keys);
        PipelineFile::parse(&text, Some(path))?;
        let staged = files.iter().map(|(name, text)| Staged::write(&self.file.resolve(name), text.as_bytes()));
        let mut staged = staged.collect::<Result<Vec<_>>>()?;
        // Through any link, so that a link to the pipeline file stays one.
        staged.push(Staged::write(&path.canonicalize().map_err(|error| Error::io(path, error))?, text.as_bytes())?);
        staged.into_iter().try_for_each(Staged::commit)
    }
}
