//! The pack: an immutable file of many entries.
//!
//! It holds the values, then their index, then a footer of the index's length, the index's hash
//! and a magic word. Every value is checked against its hash in the index when it is read.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::atomic::UNFINISHED_PREFIX;
use super::{Hash, Key, decode, encode, write_atomically};
use crate::error::Result;
use crate::text::is_hexadecimal;

const MAGIC: &[u8; 8] = b"eaprpk01";
const FOOTER_BYTES: usize = 8 + 32 + MAGIC.len();
const EXTENSION: &str = "pack";

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct PackEntry {
    pub key: Key,
    pub hash: Hash,
    offset: u64,
    length: u64,
}

/// Where a cache keeps its packs.
pub fn pack_folder(cache: &Path) -> PathBuf {
    cache.join("packs")
}

/// The packs in `folder`, in name order. The folder may be a user's, so a file of any other name is none.
pub fn list(folder: &Path) -> Vec<PathBuf> {
    let mut packs: Vec<_> = files_in(folder).filter(|path| is_pack(path)).collect();
    packs.sort();
    packs
}

/// Tells backup programs to skip `folder`, unless it holds anything but packs.
pub fn mark_as_cache(folder: &Path) {
    const TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n# eapr's cache: safe to delete.\n";
    let is_unfinished =
        |path: &Path| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(UNFINISHED_PREFIX));
    if files_in(folder).all(|path| is_pack(&path) || is_unfinished(&path)) {
        // It is only a courtesy.
        let _ = write_atomically(&folder.join("CACHEDIR.TAG"), TAG.as_bytes());
    }
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path())
}

fn is_pack(path: &Path) -> bool {
    path.extension().is_some_and(|end| end == EXTENSION)
        && path.file_stem().is_some_and(|stem| is_hexadecimal(&stem.to_string_lossy(), 32))
}

/// Writes a pack into `folder`, named by its content.
pub fn write<'a>(
    folder: &Path,
    values: impl IntoIterator<Item = (Key, Hash, &'a [u8])>,
) -> Result<(PathBuf, Vec<PackEntry>)> {
    let mut bytes = Vec::new();
    let mut entries = Vec::new();
    for (key, hash, value) in values {
        entries.push(PackEntry { key, hash, offset: bytes.len() as u64, length: value.len() as u64 });
        bytes.extend_from_slice(value);
    }
    let index = encode(&entries);
    let name = Hash::of_bytes(&index);
    bytes.extend_from_slice(&index);
    bytes.extend_from_slice(&(index.len() as u64).to_le_bytes());
    bytes.extend_from_slice(&name.0);
    bytes.extend_from_slice(MAGIC);
    let path = folder.join(format!("{name:.32}.{EXTENSION}"));
    write_atomically(&path, &bytes)?;
    Ok((path, entries))
}

pub fn read_index(path: &Path) -> io::Result<Vec<PackEntry>> {
    let mut file = File::open(path)?;
    let footer_start = file.metadata()?.len().checked_sub(FOOTER_BYTES as u64).ok_or_else(damaged)?;
    let footer = read_range(&mut file, footer_start, FOOTER_BYTES as u64)?;
    let (length, rest) = footer.split_first_chunk::<8>().ok_or_else(damaged)?;
    let (hash, magic) = rest.split_first_chunk::<32>().ok_or_else(damaged)?;
    let length = u64::from_le_bytes(*length);
    let start = footer_start.checked_sub(length).filter(|_| magic == MAGIC).ok_or_else(damaged)?;
    let index = read_range(&mut file, start, length)?;
    if Hash::of_bytes(&index).0 != *hash {
        return Err(damaged());
    }
    decode(&index).ok_or_else(damaged)
}

pub fn read_value(file: &mut File, entry: &PackEntry) -> io::Result<Vec<u8>> {
    let value = read_range(file, entry.offset, entry.length)?;
    if Hash::of_bytes(&value) == entry.hash { Ok(value) } else { Err(damaged()) }
}

fn read_range(file: &mut File, start: u64, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; usize::try_from(length).map_err(|_| damaged())?];
    file.seek(SeekFrom::Start(start))?;
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "damaged")
}
