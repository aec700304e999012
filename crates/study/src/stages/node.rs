//! One memoised result: how its key is made, and how it is found or computed.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::Arc;

use eapr_base::error::{Error, Result};
use eapr_base::interrupt;
use eapr_base::store::{Hash, Key};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Db, Stage, Visit};

/// A shared value with its content hash. It compares by hash, so that it is cheap as a query's
/// argument and a NaN inside it equals itself.
#[derive(Debug)]
pub struct Stored<T> {
    hash: Hash,
    value: Arc<T>,
}

/// What a query returns.
pub type Node<T> = Result<Stored<T>, Halt>;

/// Why a node has no value.
#[derive(Clone, Debug, PartialEq)]
pub enum Halt {
    /// It is not in the store, and this database only looks.
    Pending,
    Failed(Error),
}

/// A node's key, in named parts, so that `eapr status` can say which of them changed.
///
/// ```text
/// Recipe::new(db, Stage::Footprints, &tool.tool, VERSION)
///     .input("the map", &points)
///     .input(format!("outcomes of {}", tool.tool), &tool)
///     .params("footprints", &*params)
///     .compute(|| space::footprint(&points, &tool, &params))
/// ```
pub struct Recipe<'db> {
    db: &'db dyn Db,
    stage: Stage,
    label: String,
    parts: Vec<(Cow<'static, str>, Hash)>,
}

impl<'db> Recipe<'db> {
    /// `label` tells the node from the stage's others: a bug, a tool, `random-forest ARJA k-fold 3`.
    pub fn new(db: &'db dyn Db, stage: Stage, label: impl Into<String>, version: u32) -> Self {
        Self { db, stage, label: label.into(), parts: vec![("the code version".into(), Hash::of(&version))] }
    }

    pub fn input<T>(self, name: impl Into<Cow<'static, str>>, input: &Stored<T>) -> Self {
        self.hash(name, input.hash)
    }

    /// An input that is not a stored value, such as a seed or a list of rows.
    pub fn value<T: Serialize + ?Sized>(self, name: impl Into<Cow<'static, str>>, value: &T) -> Self {
        self.hash(name, Hash::of(value))
    }

    pub fn hash(mut self, name: impl Into<Cow<'static, str>>, hash: Hash) -> Self {
        self.parts.push((name.into(), hash));
        self
    }

    /// Parameters from the pipeline file's `table`, each key as a part of its own.
    pub fn params<T: Serialize>(self, table: &str, params: &T) -> Self {
        match serde_json::to_value(params).expect("parameters have text keys") {
            serde_json::Value::Object(keys) => keys
                .iter()
                .fold(self, |recipe, (key, value)| recipe.value(format!("`{table}.{key}`"), &value.to_string())),
            value => self.value(format!("`{table}`"), &value.to_string()),
        }
    }

    pub fn key(&self) -> Key {
        Key::new(self.stage.name(), 0).with(&(&self.label, &self.parts))
    }

    pub fn compute<T: Serialize + DeserializeOwned>(self, compute: impl FnOnce() -> T) -> Node<T> {
        self.try_compute(|| Ok(compute()))
    }

    /// As `compute`. An error is not stored.
    pub fn try_compute<T: Serialize + DeserializeOwned>(self, compute: impl FnOnce() -> Result<T>) -> Node<T> {
        let (store, key) = (&self.db.settings().store, self.key());
        let (hash, value) =
            self.find_or(store.get_hashed(key), || compute().map(|value| (store.put(key, &value), value)))?;
        Ok(Stored { hash, value: Arc::new(value) })
    }

    /// What the store had, or else what `compute` gives, with the visit entered in the ledger.
    pub(super) fn find_or<T>(self, found: Option<T>, compute: impl FnOnce() -> Result<T>) -> Result<T, Halt> {
        let reused = found.is_some();
        let result = match found {
            Some(found) => Ok(found),
            None if self.db.settings().look_only => Err(Halt::Pending),
            None => Ok(interrupt::check().and_then(|()| compute())?),
        };
        self.db.ledger().record(Visit { stage: self.stage, label: self.label, parts: self.parts, reused });
        result
    }
}

impl<T: Serialize> Stored<T> {
    pub fn new(value: T) -> Self {
        Self { hash: Hash::of(&value), value: Arc::new(value) }
    }
}

impl<T> Stored<T> {
    pub fn hash(&self) -> Hash {
        self.hash
    }
}

impl<T> Deref for Stored<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> Clone for Stored<T> {
    fn clone(&self) -> Self {
        Self { hash: self.hash, value: self.value.clone() }
    }
}

impl<T> PartialEq for Stored<T> {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

impl<T> Eq for Stored<T> {}

impl<T> std::hash::Hash for Stored<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash.to_u64());
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<Halt> for Error {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Failed(error) => error,
            Halt::Pending => Self::new("the study is not up to date").help("run `eapr run` first"),
        }
    }
}
