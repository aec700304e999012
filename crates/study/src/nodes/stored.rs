//! A shared value with its content hash.

use std::ops::Deref;
use std::sync::Arc;

use eapr_base::Hash;
use serde::{Serialize, Serializer};

/// It compares and serialises as its hash, so that it is cheap in a key and a NaN inside it equals itself.
#[derive(Debug)]
pub struct Stored<T: ?Sized> {
    pub(super) hash: Hash,
    pub(super) value: Arc<T>,
}

impl<T: Serialize> Stored<T> {
    pub fn new(value: T) -> Self {
        Self { hash: Hash::of(&value), value: Arc::new(value) }
    }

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

impl<T: ?Sized> Clone for Stored<T> {
    fn clone(&self) -> Self {
        Self { hash: self.hash, value: self.value.clone() }
    }
}

impl<T: ?Sized> PartialEq for Stored<T> {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

impl<T> Serialize for Stored<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.hash.serialize(serializer)
    }
}
