//! Notes in the cache on a study's last run. No result depends on them: `status` uses them to say
//! what changed, and `run` to leave outputs that are already right.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use eapr_base::{Hash, decode, encode, write_atomically};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::nodes::Visit;
use crate::pipeline::PipelineFile;

/// What a run read.
#[derive(Serialize, Deserialize)]
pub struct LastRun {
    /// The hash of each parameter, file and tool's outcomes, under a phrase that names it.
    pub inputs: BTreeMap<String, Hash>,
    pub visits: Vec<Visit>,
}

pub struct RunHistory(PathBuf);

impl RunHistory {
    pub fn of(file: &PipelineFile, cache: &Path) -> Self {
        let absolute = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let (path, cache_at) = (file.path().map(absolute).unwrap_or_default(), absolute(cache));
        // Relative where it can be, so that a study that moves with its cache keeps its history.
        let path = cache_at.parent().and_then(|folder| path.strip_prefix(folder).ok()).unwrap_or(&path);
        Self(cache.join("runs").join(format!("{:.16}", Hash::of(&path.to_string_lossy()))))
    }

    pub fn read<T: DeserializeOwned>(&self, topic: &str) -> Option<T> {
        let bytes = std::fs::read(self.0.with_extension(topic)).ok()?;
        let (hash, value) = bytes.split_first_chunk::<32>()?;
        (Hash::of_bytes(value).0 == *hash).then(|| decode(value))?
    }

    pub fn write<T: Serialize>(&self, topic: &str, value: &T) {
        let value = encode(value);
        // A note that cannot be written costs only a vaguer `status` and a slower rerun.
        let _ = write_atomically(&self.0.with_extension(topic), &[&Hash::of_bytes(&value).0, &*value].concat());
    }
}

impl LastRun {
    pub const TOPIC: &str = "nodes";
}
