//! What a bundle gives the study that it holds.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use eapr_base::{Error, Hash, Result};
use eapr_source::Tree;
use eapr_tables::limits::SOURCE_FILES;
use eapr_tables::table::quoted;
use eapr_tables::{Formula, InputFile, RankedLine};
use serde::de::DeserializeOwned;

use super::container::{Container, damaged, too_large};
use super::format::{
    BundleIndex, FORMAT_VERSION, INDEX, PIPELINE, PackedFile, PackedSource, RECORD_FOLDERS, RESULTS, ROWS,
};

/// One bug's source. The corpus's largest has under 30 MiB.
const PROGRAM_BYTES: u64 = 1 << 30;

pub struct Bundle {
    container: Container,
    index: BundleIndex,
}

impl Bundle {
    /// The bundle at `path`, if that is a zip file, an unpacked bundle's folder or the pipeline file in one.
    pub fn find(path: &Path) -> Result<Option<Self>> {
        let Some(container) = Container::find(path)? else { return Ok(None) };
        let mut bundle = Self { container, index: BundleIndex::default() };
        let version = bundle.json::<serde_json::Value>(INDEX)?["version"].as_i64();
        crate::format_version::check(&bundle.container.name(), version, FORMAT_VERSION)?;
        bundle.index = bundle.json(INDEX)?;
        Ok(Some(bundle))
    }

    /// Whether the file at `path` is a bundle as eapr wrote it.
    pub fn is_intact(path: &Path) -> bool {
        Self::find(path).ok().flatten().is_some_and(|bundle| bundle.is_zip() && bundle.damage().is_empty())
    }

    pub fn is_zip(&self) -> bool {
        self.container.is_zip()
    }

    /// What stands for the pipeline file on disk: outputs and the cache go beside it.
    pub fn path(&self) -> PathBuf {
        if self.is_zip() { self.container.path.clone() } else { self.container.path.join(PIPELINE) }
    }

    pub fn pipeline(&self) -> Result<InputFile> {
        self.container.entry(PIPELINE)
    }

    pub fn rows(&self) -> Result<InputFile> {
        self.container.entry(ROWS)
    }

    /// `None` if the file that the pipeline calls `declared` was not packed.
    pub fn input(&self, declared: &str) -> Option<Result<InputFile>> {
        self.index.files.get(declared).map(|entry| self.container.entry(entry))
    }

    pub fn lacks(&self, declared: &str) -> Error {
        damaged(&self.container.name(), format!("its pipeline names {}, which is not in it", quoted(declared)))
    }

    /// The ranking of a bug whose row names a file of its own.
    pub fn ranking(&self, bug: &str, formula: Formula) -> Result<Option<&[RankedLine]>> {
        let lines = self.index.rankings.get(bug).map(Vec::as_slice);
        match self.index.formula.filter(|packed| lines.is_some() && *packed != formula) {
            Some(packed) => {
                Err(Error::new(format!("the bundle holds the ranking of {bug} only as {} scores it", packed.name()))
                    .help("keep `localisation.formula`, or ask the study's author for its spectra"))
            }
            None => Ok(lines),
        }
    }

    /// One of the outputs that the bundle's author got.
    pub fn result(&self, name: &str) -> Result<InputFile> {
        self.container.entry(&format!("{RESULTS}/{name}"))
    }

    pub fn results(&self) -> Vec<String> {
        let inside = |entry: String| Some(entry.strip_prefix(RESULTS)?.strip_prefix('/')?.to_owned());
        self.container.names().into_iter().filter_map(inside).collect()
    }

    /// How many files of attempts and replies it holds.
    pub fn records(&self) -> usize {
        self.index.entries.keys().filter(|entry| RECORD_FOLDERS.iter().any(|folder| entry.starts_with(folder))).count()
    }

    pub fn has_source(&self, bug: &str) -> bool {
        self.index.listings.contains_key(bug)
    }

    /// A sentence for each entry that is missing, extra or not as it was packed.
    pub fn damage(&self) -> Vec<String> {
        let (index, mut damage) = (&self.index, Vec::new());
        let present: BTreeSet<String> = self.container.names().into_iter().collect();
        if index.version != 1 || index.digest.is_some() {
            damage
                .extend((index.digest != Some(index.own_digest())).then(|| format!("{INDEX} is not as it was packed")));
            let extra = present.iter().filter(|entry| *entry != INDEX && !index.entries.contains_key(*entry));
            damage.extend(extra.map(|entry| format!("{entry} was added to the bundle")));
        }
        let mut paths = None;
        for (entry, hash) in &index.entries {
            match self.container.entry(entry) {
                Ok(file) if [Hash::of_content(&file.bytes), Hash::of_bytes(&file.bytes)].contains(hash) => {}
                Err(_) if !present.contains(entry) => damage.push(format!("{entry} is missing from the bundle")),
                _ => {
                    let paths = paths.get_or_insert_with(|| self.source_paths());
                    damage.push(format!("{} is not as it was packed", paths.get(entry).unwrap_or(entry)));
                }
            }
        }
        damage
    }

    /// A path that each packed source file has in some bug.
    fn source_paths(&self) -> BTreeMap<String, String> {
        let listings = self.index.listings.values().filter_map(|entry| self.json::<PackedSource>(entry).ok());
        listings.flat_map(|it| it.main.into_iter().chain(it.test)).map(|file| (file.entry(), file.path)).collect()
    }

    /// `None` if the bug's source was not packed.
    pub fn tree(&self, bug: &str) -> Result<Option<Tree>> {
        let Some(entry) = self.index.listings.get(bug) else { return Ok(None) };
        let (PackedSource { main, test, notes }, name) = (self.json(entry)?, self.container.name());
        if main.len() + test.len() > SOURCE_FILES {
            return Err(damaged(&name, format!("{bug} has over {SOURCE_FILES} files")));
        }
        let mut size = 0;
        let mut read = |listed: PackedFile| {
            if !Path::new(&listed.path).components().all(|part| matches!(part, Component::Normal(_))) {
                return Err(damaged(&name, format!("the path {} leaves its folder", quoted(&listed.path))));
            }
            let bytes = self.container.entry(&listed.entry())?.bytes.into_owned();
            size += bytes.len() as u64;
            if size > PROGRAM_BYTES {
                Err(too_large(&format!("{bug} in {name}"), PROGRAM_BYTES))
            } else {
                Ok((listed.path, bytes))
            }
        };
        let main = main.into_iter().map(&mut read).collect::<Result<_>>()?;
        Ok(Some(Tree::in_memory(main, test.into_iter().map(read).collect::<Result<_>>()?, notes)))
    }

    fn json<T: DeserializeOwned>(&self, entry: &str) -> Result<T> {
        let file = self.container.entry(entry)?;
        serde_json::from_slice(&file.bytes).map_err(|error| damaged(&file.name, error))
    }
}
