//! Keys, and bytes kept by key.
//!
//! The store is a folder of immutable packs. Nothing locks it: a pack appears by renaming, so any
//! number of processes may share the folder, and anyone may delete any of it at any time. Damage
//! and a full disk cost a recomputation and a warning, never a result.

pub mod atomic;
pub mod codec;
mod index;
mod key;
pub mod maintenance;
mod memo;
mod pack;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use atomic::write_atomically;
use codec::{decode, encode};
use index::PackIndex;
pub use key::{Hash, Key};
pub use memo::{Memo, Unkeyed};
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::pack::pack_folder;
use crate::interrupt;

const SEAL_AFTER: Duration = Duration::from_secs(3);
const SEAL_BYTES: usize = 32 << 20;

/// A handle on one cache folder. Clones share it, and the last one to go seals what is pending.
#[derive(Clone)]
pub struct Store(Arc<Handle>);

/// Separate from [`Shared`], so that the sealing thread never holds the store open.
struct Handle(Arc<Shared>);

struct Shared {
    folder: PathBuf,
    /// The folder of packs to write, then the read-only ones.
    pack_folders: Vec<PathBuf>,
    state: Mutex<State>,
    /// Held while a pack is written, so that `seal` returns only when all is on disk.
    sealing: Mutex<()>,
}

#[derive(Default)]
struct State {
    index: PackIndex,
    pending: BTreeMap<Key, (Hash, Arc<[u8]>)>,
    pending_bytes: usize,
    pending_since: Option<Instant>,
    used: BTreeSet<Arc<Path>>,
    wrote: bool,
    warnings: BTreeSet<String>,
}

impl Store {
    /// Opens `folder`, which is made only when something is first stored.
    pub fn open(folder: &Path) -> Self {
        Self::layered(folder, &[])
    }

    /// Opens `folder` over other caches, which are only read.
    pub fn layered(folder: &Path, below: &[PathBuf]) -> Self {
        let all = std::iter::once(folder).chain(below.iter().map(PathBuf::as_path));
        let shared = Arc::new(Shared {
            folder: folder.to_owned(),
            pack_folders: all.map(pack_folder).collect(),
            state: Mutex::default(),
            sealing: Mutex::default(),
        });
        shared.scan();
        let watched = Arc::downgrade(&shared);
        std::thread::spawn(move || {
            loop {
                std::thread::sleep(Duration::from_millis(200));
                let Some(shared) = watched.upgrade() else { return };
                let since = shared.state().pending_since;
                if since.is_some_and(|since| since.elapsed() > SEAL_AFTER || interrupt::requested()) {
                    shared.seal();
                }
            }
        });
        Self(Arc::new(Handle(shared)))
    }

    pub fn folder(&self) -> &Path {
        &self.shared().folder
    }

    pub fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        self.get_hashed(key).map(|(_, value)| value)
    }

    /// The value under `key`, with its hash.
    pub fn get_hashed<T: DeserializeOwned>(&self, key: Key) -> Option<(Hash, T)> {
        let (hash, bytes) = self.shared().read(key)?;
        Some((hash, decode(&bytes)?))
    }

    /// The hash of the value under `key`, from the index alone.
    pub fn hash_of(&self, key: Key) -> Option<Hash> {
        let state = self.shared().state();
        let pending = state.pending.get(&key).map(|(hash, _)| *hash);
        pending.or_else(|| state.index.places(key).first().map(|(_, entry)| entry.hash))
    }

    /// Stores `value` and returns its hash.
    pub fn put<T: Serialize + ?Sized>(&self, key: Key, value: &T) -> Hash {
        let bytes: Arc<[u8]> = encode(value).into();
        let hash = Hash::of_bytes(&bytes);
        let mut state = self.shared().state();
        state.pending_bytes += bytes.len();
        state.pending_since.get_or_insert_with(Instant::now);
        state.pending.insert(key, (hash, bytes));
        let full = state.pending_bytes > SEAL_BYTES;
        drop(state);
        if full {
            self.seal();
        }
        hash
    }

    /// The result of `inputs`, computed unless it is stored. An error is not stored.
    pub fn memo<M: Memo>(&self, inputs: &M) -> Result<M::Output, M::Error> {
        let key = inputs.key();
        self.get(key).map_or_else(|| inputs.compute().inspect(|output| _ = self.put(key, output)), Ok)
    }

    /// Writes what is pending, so that other processes can see it.
    pub fn seal(&self) {
        self.shared().seal();
    }

    /// Takes in what other processes have stored since the folder was opened.
    pub fn refresh(&self) {
        self.shared().scan();
    }

    /// Damage that was met and writes that failed, since the last call.
    pub fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut self.shared().state().warnings).into_iter().collect()
    }

    fn shared(&self) -> &Shared {
        &self.0.0
    }
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn scan(&self) {
        let mut state = self.state();
        for path in state.index.scan(&self.pack_folders) {
            state.warnings.insert(damage_warning(&path));
        }
    }

    fn read(&self, key: Key) -> Option<(Hash, Arc<[u8]>)> {
        let state = self.state();
        if let Some(pending) = state.pending.get(&key) {
            return Some(pending.clone());
        }
        let places = state.index.places(key);
        drop(state);
        let mut moved = false;
        // The newest first: it is the one that replaced any damaged copy.
        for (path, entry) in places.into_iter().rev() {
            match File::open(&path).and_then(|mut file| pack::read_value(&mut file, &entry)) {
                Ok(bytes) => {
                    self.state().used.insert(path);
                    return Some((entry.hash, bytes.into()));
                }
                Err(error) if error.kind() == ErrorKind::NotFound => moved |= self.state().index.forget(&path),
                Err(_) => drop(self.state().warnings.insert(damage_warning(&path))),
            }
        }
        // Another process may have merged the pack into a new one.
        moved.then(|| self.scan()).and_then(|()| self.read(key))
    }

    fn seal(&self) {
        let _sealing = self.sealing.lock().unwrap_or_else(PoisonError::into_inner);
        let batch = {
            let mut state = self.state();
            (state.pending_bytes, state.pending_since) = (0, None);
            state.pending.clone()
        };
        if batch.is_empty() {
            return;
        }
        let values = batch.iter().map(|(key, (hash, bytes))| (*key, *hash, &**bytes));
        let written = pack::write(&self.pack_folders[0], values);
        let mut state = self.state();
        state.pending.retain(|key, _| !batch.contains_key(key));
        match written {
            Ok((path, entries)) => {
                state.index.add(&path, entries);
                if !std::mem::replace(&mut state.wrote, true) {
                    pack::mark_as_cache(&self.pack_folders[0]);
                }
            }
            Err(error) => drop(state.warnings.insert(format!("some results were not cached: {error}"))),
        }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        let shared = &self.0;
        shared.seal();
        let state = shared.state();
        // A pack's time is that of its last use, which is what `cache gc` goes by.
        for path in state.used.iter().filter(|path| path.starts_with(&shared.pack_folders[0])) {
            let _ = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
        }
        if state.wrote && !interrupt::requested() {
            maintenance::merge_small_packs(&shared.pack_folders[0]);
        }
    }
}

fn damage_warning(pack: &Path) -> String {
    format!(
        "{} is damaged, so its results are computed again; `eapr cache check --repair` removes the damage",
        pack.display()
    )
}
