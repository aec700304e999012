//! Reading a bundle, which may come from anyone.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Component, Path};
use std::sync::{Mutex, PoisonError};

use eapr_base::{Error, Hash, Result};
use eapr_source::BlobId;
use eapr_tables::limits::{SOURCE_FILES, TABLE_BYTES, mebibytes};
use eapr_tables::table::quoted;
use eapr_tables::{InputFile, Location, Source, Suspicious};
use serde::de::DeserializeOwned;
use tempfile::TempDir;
use zip::ZipArchive;

use super::format::{
    BundleIndex, FORMAT_VERSION, INDEX, PIPELINE, PackedFile, PackedSource, RESULTS, ROWS, hexadecimal,
};
use crate::inputs::Inputs;
use crate::pipeline::PipelineFile;
use crate::{coverage, stored_rows};

/// The whole corpus with its sources unpacks to under 2 GiB.
const UNPACKED_BYTES: u64 = 16 << 30;
/// One bug's source. The corpus's largest has under 30 MiB.
const PROGRAM_BYTES: u64 = 1 << 30;

pub struct Bundle {
    name: String,
    zip: Mutex<ZipArchive<BufReader<File>>>,
    index: BundleIndex,
    host: &'static dyn crate::pipeline::StudyHost,
}

/// A bug's source, on disk for as long as this lives.
pub struct Unpacked {
    pub source: Source,
    /// The files whose content is not what the bundle lists.
    pub altered: Vec<String>,
    _folder: TempDir,
}

impl Bundle {
    /// Whether the file at `path` starts as a zip file does.
    pub fn is_one(path: &Path) -> bool {
        let mut start = [0; 4];
        File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"PK\x03\x04"
    }

    pub fn open(host: &'static dyn crate::pipeline::StudyHost, path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let file = File::open(path).map_err(|error| Error::io(path, error))?;
        let zip = ZipArchive::new(BufReader::new(file)).map_err(|error| damaged(&name, error))?;
        if zip.decompressed_size().is_some_and(|bytes| bytes > UNPACKED_BYTES.into()) {
            return Err(too_large(&name, UNPACKED_BYTES));
        }
        let mut bundle = Self { host, name, zip: Mutex::new(zip), index: BundleIndex::default() };
        let version = bundle.json::<serde_json::Value>(INDEX)?["version"].as_i64();
        crate::format_version::check(&bundle.name, version, FORMAT_VERSION)?;
        bundle.index = bundle.json(INDEX)?;
        Ok(bundle)
    }

    pub fn pipeline(&self) -> Result<PipelineFile> {
        let file = self.entry(PIPELINE)?;
        PipelineFile::parse(self.host, &eapr_base::text(&file.bytes).0, Some(Path::new(&file.name)))
    }

    /// The inputs of `file`, all from inside the bundle.
    pub fn inputs(&self, file: &PipelineFile) -> Result<Inputs> {
        let reader = |declared: &str| match self.index.files.get(declared) {
            Some(entry) => self.entry(entry),
            None => Err(damaged(&self.name, format!("its pipeline names {}, which is not in it", quoted(declared)))),
        };
        let mut inputs = Inputs::load_tables(file, &reader)?;
        for bug in inputs.programs.iter_mut().filter(|bug| matches!(bug.suspicious, Some(Suspicious::Path(_)))) {
            bug.suspicious = self.index.rankings.get(&bug.id).cloned().map(Suspicious::Lines);
            if bug.suspicious.is_none() {
                inputs.unranked.insert(bug.id.clone(), Error::new("its ranking is not in the bundle"));
            }
        }
        coverage::attach(file, &mut inputs, &reader)?;
        inputs.stored.push(stored_rows::read(&self.entry(ROWS)?)?);
        Ok(inputs)
    }

    /// One of the outputs that the bundle's author got.
    pub fn result(&self, name: &str) -> Result<InputFile> {
        self.entry(&format!("{RESULTS}/{name}"))
    }

    /// The recorded attempts and replies that are absent or not as they were packed.
    pub fn altered_records(&self) -> Vec<&str> {
        let is_intact =
            |entry: &str, hash: &Hash| self.entry(entry).is_ok_and(|file| Hash::of_bytes(&file.bytes) == *hash);
        let altered = self.index.records.iter().filter(|(entry, hash)| !is_intact(entry, hash));
        altered.map(|(entry, _)| entry.as_str()).collect()
    }

    /// `None` if the bug's source was not packed.
    pub fn unpack(&self, bug: &str) -> Result<Option<Unpacked>> {
        let Some(entry) = self.index.listings.get(bug) else { return Ok(None) };
        let PackedSource { main, test } = self.json(entry)?;
        if main.len() + test.len() > SOURCE_FILES {
            return Err(damaged(&self.name, format!("{bug} has over {SOURCE_FILES} files")));
        }
        let folder = tempfile::tempdir().map_err(Error::temporary)?;
        let (mut altered, mut written) = (Vec::new(), 0);
        for listed in main.iter().chain(&test) {
            if !Path::new(&listed.path).components().all(|part| matches!(part, Component::Normal(_))) {
                return Err(damaged(&self.name, format!("the path {} leaves its folder", quoted(&listed.path))));
            }
            let bytes = self.entry(&listed.entry())?.bytes;
            written += bytes.len() as u64;
            if written > PROGRAM_BYTES {
                return Err(too_large(&format!("{bug} in {}", self.name), PROGRAM_BYTES));
            }
            if hexadecimal(&BlobId::of(&bytes).0) != listed.id {
                altered.push(listed.path.clone());
            }
            let path = folder.path().join(&listed.path);
            let write =
                path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(&path, bytes));
            write.map_err(|error| Error::io(&path, error))?;
        }
        let paths = |files: Vec<PackedFile>| files.into_iter().map(|file| file.path).collect();
        let source = Source {
            location: Location::Folder(folder.path().to_owned()),
            source_roots: paths(main),
            test_roots: paths(test),
        };
        Ok(Some(Unpacked { source, altered, _folder: folder }))
    }

    fn entry(&self, entry: &str) -> Result<InputFile> {
        let name = format!("{}/{entry}", self.name);
        let mut zip = self.zip.lock().unwrap_or_else(PoisonError::into_inner);
        let file = zip.by_name(entry).map_err(|error| damaged(&self.name, format!("{entry}: {error}")))?;
        // The size that the entry declares may be false.
        let mut bytes = Vec::new();
        file.take(TABLE_BYTES + 1).read_to_end(&mut bytes).map_err(|error| damaged(&name, error))?;
        if bytes.len() as u64 > TABLE_BYTES {
            return Err(too_large(&name, TABLE_BYTES));
        }
        Ok(InputFile { name, bytes: bytes.into() })
    }

    fn json<T: DeserializeOwned>(&self, entry: &str) -> Result<T> {
        let file = self.entry(entry)?;
        serde_json::from_slice(&file.bytes).map_err(|error| damaged(&file.name, error))
    }
}

fn damaged(name: &str, cause: impl std::fmt::Display) -> Error {
    Error::new(format!("{name} is not a sound bundle: {cause}"))
        .help("get the file again, or make it again with `eapr bundle`")
}

fn too_large(name: &str, limit: u64) -> Error {
    Error::new(format!("{name} unpacks to more than the limit of {}", mebibytes(limit)))
        .help("ask for a bundle made without --with-sources, and get the sources with `eapr fetch`")
}
