//! Keys by construction. A cached result is a function of one struct of inputs, and its key is that struct's hash.

use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};

use super::{Hash, Key};

/// All that a cached result depends on. A large input, such as a project, serialises as its fingerprint.
pub trait Memo: Serialize {
    type Output: Serialize + DeserializeOwned;
    type Error;

    /// Tells this result from the crate's others.
    const NAME: &str;
    /// `env!("EAPR_CODE")`: the hash of the code of the crate that computes it, and of the crates below.
    const CODE: &str;

    fn compute(&self) -> Result<Self::Output, Self::Error>;

    fn key(&self) -> Key {
        Key(Hash::of(&(Self::NAME, Self::CODE, self)))
    }
}

/// A means to a result that cannot change it, such as a store, a thread count or a scratch folder.
#[derive(Clone, Copy, Debug)]
pub struct Unkeyed<T>(pub T);

impl<T> Serialize for Unkeyed<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_unit()
    }
}
