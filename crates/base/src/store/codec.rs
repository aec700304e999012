//! Values as bytes. Only this file knows bincode, which is retired, so that it can be replaced.
//!
//! serde's `tag`, `untagged`, `flatten` and `skip_serializing_if` do not survive this format.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Stops a damaged length from asking for all the machine's memory.
const DECODE_LIMIT: usize = 1 << 30;

pub fn encode<T: Serialize + ?Sized>(value: &T) -> Vec<u8> {
    bincode::serde::encode_to_vec(value, bincode::config::standard())
        .expect("stored types have sequences of known length, and memory takes every write")
}

/// `None` unless `bytes` are exactly one `T`.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let config = bincode::config::standard().with_limit::<DECODE_LIMIT>();
    let (value, length) = bincode::serde::decode_from_slice(bytes, config).ok()?;
    (length == bytes.len()).then_some(value)
}
