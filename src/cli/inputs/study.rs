//! What a study already has, and how `eapr add` writes to it.

use std::path::{Component, Path, PathBuf};

use eapr_base::guard::SingleOutput;
use eapr_base::{Result, guard, portable_name};
use eapr_study::Inputs;
use eapr_study::pipeline::edit::Addition;
use eapr_study::pipeline::{DEFAULT_NAME, PipelineFile};

use crate::host::Eapr;

/// The folder beside the pipeline file that holds what was added.
const DATASETS: &str = "datasets";

#[derive(clap::Args)]
pub struct PipelineArg {
    /// The study to add to
    #[arg(long, value_name = "FILE", default_value = DEFAULT_NAME)]
    pipeline: PathBuf,
}

pub struct EditedStudy {
    pub file: PipelineFile,
    pub inputs: Inputs,
}

impl PipelineArg {
    pub fn open(&self) -> Result<EditedStudy> {
        let mut file = PipelineFile::find(&Eapr, Some(&self.pipeline))?;
        let inputs = if file.pipeline.benchmarks.is_empty() { Inputs::default() } else { Inputs::load(&file)? };
        // A new table is checked alone, and need have neither the study's unit of cost nor its tools.
        (file.pipeline.outcomes.cost, file.pipeline.outcomes.given_location) = Default::default();
        Ok(EditedStudy { file, inputs })
    }
}

impl EditedStudy {
    /// A path under `datasets` that nothing has yet, made of `name` and `extension`.
    pub fn free_path(&self, name: &str, extension: &str) -> String {
        let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let slug: String = words.collect::<Vec<_>>().join("-").to_lowercase().chars().take(60).collect();
        let slug = if slug.is_empty() { "added".into() } else { portable_name(&slug) };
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
        let addition = Addition::new(&Eapr, path, list, keys)?;
        files.iter().try_for_each(|(name, text)| guard::create(&self.file.resolve(name), text.as_bytes()))?;
        addition.write()
    }

    /// Writes a new table of outcomes, in such a way that a rerun can replace it, and names it in the pipeline file.
    pub fn add_results(&self, table: &str, text: String) -> Result<()> {
        let path = self.file.path().expect("a study that is added to has a file");
        let addition = Addition::new(&Eapr, path, "results", &[("outcomes", table.to_owned())])?;
        self.claim_results(table, &[])?.write(text)?;
        addition.write()
    }

    /// The right to write `table`, unless it is the user's, has been edited, or is among `inputs`.
    pub fn claim_results(&self, table: &str, inputs: &[PathBuf]) -> Result<SingleOutput> {
        SingleOutput::claim("outcomes", &self.file.resolve(table), inputs, None)
    }
}
