//! Looking after a cache folder. Each step is safe beside a running study, since it only adds a
//! whole pack or removes one.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::Serialize;

use super::atomic::UNFINISHED_PREFIX;
use super::pack::{self, pack_folder};
use super::{Hash, Key};
use crate::error::{Error, Result};

const SMALL_PACK_BYTES: u64 = 4 << 20;
const MERGED_PACK_BYTES: u64 = 64 << 20;
const MERGE_FROM_COUNT: usize = 16;
/// No live writer holds an unfinished file for this long.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct CacheUsage {
    pub packs: usize,
    pub entries: usize,
    pub bytes: u64,
}

#[derive(Debug, Default, Serialize)]
pub struct Checked {
    pub sound_entries: usize,
    pub damaged_packs: Vec<PathBuf>,
}

#[derive(Debug, Default, Serialize)]
pub struct Collected {
    pub removed_packs: usize,
    pub removed_bytes: u64,
    pub kept_bytes: u64,
}

struct PackFile {
    path: PathBuf,
    bytes: u64,
    last_used: SystemTime,
}

type PackValues = BTreeMap<Key, (Hash, Vec<u8>)>;

pub fn usage(cache: &Path) -> CacheUsage {
    let packs = newest_first(&pack_folder(cache));
    CacheUsage {
        packs: packs.len(),
        entries: packs.iter().filter_map(|file| pack::read_index(&file.path).ok()).map(|index| index.len()).sum(),
        bytes: packs.iter().map(|file| file.bytes).sum(),
    }
}

/// Reads every entry. With `repair`, a damaged pack gives way to one of its sound entries.
pub fn check(cache: &Path, repair: bool) -> Result<Checked> {
    let folder = pack_folder(cache);
    let mut checked = Checked::default();
    for path in pack::list(&folder) {
        let mut values = PackValues::new();
        let whole = read_sound_values(&path, &mut values);
        checked.sound_entries += values.len();
        if !whole && path.exists() {
            if repair {
                replace(&folder, &[&path], &values)?;
            }
            checked.damaged_packs.push(path);
        }
    }
    Ok(checked)
}

/// Removes the packs unused for `max_age`, then the least recently used, down to `max_bytes`.
pub fn collect(cache: &Path, max_bytes: Option<u64>, max_age: Option<Duration>) -> Result<Collected> {
    let folder = pack_folder(cache);
    let mut collected = Collected::default();
    let mut full = false;
    for file in newest_first(&folder) {
        full |= max_bytes.is_some_and(|most| collected.kept_bytes + file.bytes > most);
        if full || max_age.is_some_and(|age| is_older(file.last_used, age)) {
            remove(&file.path)?;
            collected.removed_packs += 1;
            collected.removed_bytes += file.bytes;
        } else {
            collected.kept_bytes += file.bytes;
        }
    }
    for file in fs::read_dir(&folder).into_iter().flatten().flatten() {
        let unfinished = file.file_name().to_string_lossy().starts_with(UNFINISHED_PREFIX);
        if unfinished
            && file.metadata().and_then(|data| data.modified()).is_ok_and(|time| is_older(time, ABANDONED_AFTER))
        {
            remove(&file.path())?;
        }
    }
    Ok(collected)
}

/// Keeps the files few, as a network file system wants.
pub(super) fn merge_small_packs(folder: &Path) {
    let mut small = newest_first(folder);
    small.retain(|file| file.bytes < SMALL_PACK_BYTES);
    if small.len() < MERGE_FROM_COUNT {
        return;
    }
    let (mut values, mut merged, mut bytes) = (PackValues::new(), Vec::new(), 0);
    for file in &small {
        bytes += file.bytes;
        if bytes > MERGED_PACK_BYTES {
            break;
        }
        read_sound_values(&file.path, &mut values);
        merged.push(file.path.as_path());
    }
    // If this fails, the small packs stay and are as good.
    let _ = replace(folder, &merged, &values);
}

/// Adds a pack's sound entries to `values`. False if any part of it is damaged.
fn read_sound_values(path: &Path, values: &mut PackValues) -> bool {
    let (Ok(index), Ok(mut file)) = (pack::read_index(path), File::open(path)) else { return false };
    let mut whole = true;
    for entry in index {
        match pack::read_value(&mut file, &entry) {
            Ok(bytes) => drop(values.insert(entry.key, (entry.hash, bytes))),
            Err(_) => whole = false,
        }
    }
    whole
}

fn replace(folder: &Path, old: &[&Path], values: &PackValues) -> Result<()> {
    let entries = values.iter().map(|(key, (hash, bytes))| (*key, *hash, bytes.as_slice()));
    let new = if values.is_empty() { None } else { Some(pack::write(folder, entries)?.0) };
    old.iter().filter(|path| Some(**path) != new.as_deref()).try_for_each(|path| remove(path))
}

fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(Error::io(path, error)),
        _ => Ok(()),
    }
}

fn newest_first(folder: &Path) -> Vec<PackFile> {
    let describe = |path: PathBuf| {
        let data = path.metadata().ok()?;
        Some(PackFile { bytes: data.len(), last_used: data.modified().ok()?, path })
    };
    let mut packs: Vec<_> = pack::list(folder).into_iter().filter_map(describe).collect();
    packs.sort_by_key(|file| std::cmp::Reverse(file.last_used));
    packs
}

fn is_older(time: SystemTime, age: Duration) -> bool {
    time.elapsed().is_ok_and(|elapsed| elapsed >= age)
}
