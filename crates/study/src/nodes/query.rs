//! What a node computes, and the key that follows from it.

use std::sync::Arc;

use eapr_base::{Error, Hash, Memo, Result, Store};
use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};
use serde_json::Value;

/// All that one result depends on. Its hash is the key, and `compute` sees nothing else.
///
/// `eapr status` says which fields changed, by the names that `#[serde(rename)]` gives them. A name in backticks is a
/// key of the pipeline file.
pub trait Query: Serialize + Send + Sync + 'static {
    type Output: Serialize + DeserializeOwned + Send + Sync;

    /// An error is not stored.
    fn compute(&self) -> Result<Self::Output>;
}

#[derive(Serialize)]
pub(super) struct LabelledQuery<Q> {
    pub stage: &'static str,
    pub label: String,
    pub query: Q,
}

impl<Q: Query> Memo for LabelledQuery<Q> {
    type Output = Q::Output;
    type Error = Error;
    const NAME: &str = "node";
    const CODE: &str = env!("EAPR_CODE");

    fn compute(&self) -> Result<Q::Output> {
        self.query.compute()
    }
}

impl<Q: Query> LabelledQuery<Q> {
    /// The hash of each field, under its name.
    pub fn parts(&self) -> Vec<(String, Hash)> {
        let mut parts = vec![("the code version".to_owned(), Hash::of(Self::CODE))];
        add_parts(String::new(), serde_json::to_value(&self.query).expect("a query's maps have text keys"), &mut parts);
        parts
    }
}

fn add_parts(name: String, value: Value, parts: &mut Vec<(String, Hash)>) {
    match (value, name.strip_suffix('`')) {
        (Value::Object(keys), Some(table)) => {
            parts.extend(keys.iter().map(|(key, value)| (format!("{table}.{key}`"), Hash::of(value))));
        }
        (Value::Object(fields), None) => fields.into_iter().for_each(|(name, value)| add_parts(name, value, parts)),
        (value, _) => parts.push((name, Hash::of(&value))),
    }
}

/// A result that is too large to keep in memory. It serialises as its hash, so an unchanged rerun never reads it.
#[derive(Clone)]
pub struct Deferred<Q> {
    pub(super) hash: Hash,
    pub(super) node: Arc<LabelledQuery<Q>>,
    pub(super) store: Store,
}

impl<Q: Query> Deferred<Q> {
    /// Computes it again if it has been damaged or collected since.
    pub fn load(&self) -> Result<Q::Output> {
        self.store.memo(&*self.node)
    }
}

impl<Q> Serialize for Deferred<Q> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.hash.serialize(serializer)
    }
}
