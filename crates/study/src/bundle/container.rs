//! A bundle's entries, in a zip file or in the folder that it was unpacked into. It may come from anyone.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use eapr_base::{Error, Result};
use eapr_tables::InputFile;
use eapr_tables::limits::{TABLE_BYTES, mebibytes};
use zip::ZipArchive;

use super::format::{INDEX, PIPELINE, RECORD_FOLDERS, RESULTS, ROWS};
use crate::listing::visible_files;

/// The whole corpus with its sources unpacks to under 2 GiB.
const UNPACKED_BYTES: u64 = 16 << 30;

pub struct Container {
    pub path: PathBuf,
    zip: Option<Mutex<ZipArchive<BufReader<File>>>>,
}

impl Container {
    /// `path` is a zip file, an unpacked bundle's folder, or the pipeline file in that. `None` if it is none of these.
    pub fn find(path: &Path) -> Result<Option<Self>> {
        let folder = if path.ends_with(PIPELINE) { path.parent().unwrap_or(path) } else { path };
        if folder.join(INDEX).is_file() && folder.join(PIPELINE).is_file() {
            return Ok(Some(Self { path: folder.to_owned(), zip: None }));
        }
        let mut start = [0; 4];
        let Some(mut file) = path.is_file().then(|| File::open(path).ok()).flatten() else { return Ok(None) };
        if file.read_exact(&mut start).is_err() || start != *b"PK\x03\x04" {
            return Ok(None);
        }
        let name = path.display().to_string();
        let zip = ZipArchive::new(BufReader::new(file)).map_err(|error| damaged(&name, error))?;
        if zip.decompressed_size().is_some_and(|bytes| bytes > UNPACKED_BYTES.into()) {
            return Err(too_large(&name, UNPACKED_BYTES));
        }
        if listed_entries(path, zip.central_directory_start()).map_err(|error| Error::io(path, error))? != zip.len() {
            return Err(damaged(&name, "two of its entries have the same name"));
        }
        Ok(Some(Self { path: path.to_owned(), zip: Some(Mutex::new(zip)) }))
    }

    pub fn is_zip(&self) -> bool {
        self.zip.is_some()
    }

    pub fn name(&self) -> String {
        if self.path.as_os_str().is_empty() { ".".to_owned() } else { self.path.display().to_string() }
    }

    /// Every entry. In a folder, what a reviewer has put beside the bundle's own files and folders is none.
    pub fn names(&self) -> Vec<String> {
        let Some(zip) = &self.zip else {
            let own =
                [INDEX, PIPELINE, ROWS, RESULTS, "inputs", "listings", "sources"].into_iter().chain(RECORD_FOLDERS);
            return own.flat_map(|top| visible_files(&self.path, top)).collect();
        };
        let zip = zip.lock().unwrap_or_else(PoisonError::into_inner);
        zip.file_names().map(|name| name.unwrap_or_default().into_owned()).filter(|name| !name.ends_with('/')).collect()
    }

    pub fn entry(&self, entry: &str) -> Result<InputFile> {
        let name = self.path.join(entry).display().to_string();
        let Some(zip) = &self.zip else {
            let inside =
                |path: PathBuf| Some(path.starts_with(self.path.join(".").canonicalize().ok()?) && path.is_file());
            let is_plain = Path::new(entry).components().all(|part| matches!(part, Component::Normal(_)));
            return match self.path.join(entry).canonicalize().ok().and_then(inside) {
                Some(true) if is_plain => InputFile::read(&self.path.join(entry)),
                _ => Err(damaged(&self.name(), format!("it has no file {entry}"))),
            };
        };
        let mut zip = zip.lock().unwrap_or_else(PoisonError::into_inner);
        let file = zip.by_name(entry).map_err(|error| damaged(&self.name(), format!("{entry}: {error}")))?;
        // The size that the entry declares may be false.
        let mut bytes = Vec::new();
        file.take(TABLE_BYTES + 1).read_to_end(&mut bytes).map_err(|error| damaged(&name, error))?;
        if bytes.len() as u64 > TABLE_BYTES {
            return Err(too_large(&name, TABLE_BYTES));
        }
        Ok(InputFile { name, bytes: bytes.into() })
    }
}

/// The zip crate keeps one of two entries that share a name, and a reviewer's program may show the other.
fn listed_entries(path: &Path, directory: u64) -> std::io::Result<usize> {
    let (mut file, mut header, mut count) = (BufReader::new(File::open(path)?), [0; 46], 0);
    file.seek(SeekFrom::Start(directory))?;
    while file.read_exact(&mut header).is_ok() && header.starts_with(b"PK\x01\x02") {
        let lengths = [28, 30, 32].map(|at| i64::from(u16::from_le_bytes([header[at], header[at + 1]])));
        file.seek_relative(lengths.iter().sum())?;
        count += 1;
    }
    Ok(count)
}

pub fn damaged(name: &str, cause: impl std::fmt::Display) -> Error {
    Error::new(format!("{name} is not a sound bundle: {cause}"))
        .help("get the file again, or make it again with `eapr bundle`")
}

pub fn too_large(name: &str, limit: u64) -> Error {
    Error::new(format!("{name} unpacks to more than the limit of {}", mebibytes(limit)))
        .help("ask for a bundle made without --with-sources, and get the sources with `eapr fetch`")
}
