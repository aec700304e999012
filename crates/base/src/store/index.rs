//! Where each key's bytes lie, across all the packs that this process knows.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::pack::PackEntry;
use super::{Key, pack};

pub type Places = SmallVec<[(Arc<Path>, PackEntry); 1]>;

#[derive(Default)]
pub struct PackIndex {
    /// A key has several places once a damaged entry is computed again.
    places: FxHashMap<Key, Places>,
    known: BTreeSet<Arc<Path>>,
}

impl PackIndex {
    /// Takes in the packs that have appeared in `folders`, and returns the damaged ones.
    pub fn scan(&mut self, folders: &[PathBuf]) -> Vec<PathBuf> {
        let mut damaged = Vec::new();
        for path in folders.iter().flat_map(|folder| pack::list(folder)) {
            if self.known.contains(path.as_path()) {
                continue;
            }
            match pack::read_index(&path) {
                Ok(entries) => self.add(&path, entries),
                // Another process merged or collected it after the listing.
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(_) => damaged.push(path),
            }
        }
        damaged
    }

    pub fn add(&mut self, path: &Path, entries: Vec<PackEntry>) {
        let path: Arc<Path> = path.into();
        self.places.reserve(entries.len());
        for entry in entries {
            self.places.entry(entry.key).or_default().push((path.clone(), entry));
        }
        self.known.insert(path);
    }

    /// Drops a pack that no longer exists. False if that was already known.
    pub fn forget(&mut self, path: &Path) -> bool {
        let was_known = self.known.remove(path);
        if was_known {
            self.places.retain(|_, places| {
                places.retain(|(pack, _)| **pack != *path);
                !places.is_empty()
            });
        }
        was_known
    }

    pub fn places(&self, key: Key) -> Places {
        self.places.get(&key).cloned().unwrap_or_default()
    }
}
