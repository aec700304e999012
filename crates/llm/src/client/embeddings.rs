//! Vectors as a server sends them, and as they are recorded.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

/// `None` unless `json` holds `count` vectors.
pub fn read(json: &Value, count: usize) -> Option<Vec<String>> {
    let mut items: Vec<_> = json["data"].as_array().filter(|items| items.len() == count)?.iter().collect();
    items.sort_by_key(|item| item["index"].as_u64());
    let encode = |item: &Value| {
        let numbers = item["embedding"].as_array()?.iter().map(|number| Some((number.as_f64()? as f32).to_le_bytes()));
        Some(BASE64_STANDARD.encode(numbers.collect::<Option<Vec<_>>>()?.concat()))
    };
    items.into_iter().map(encode).collect()
}

pub fn decode(recorded: &str) -> Option<Vec<f32>> {
    let bytes = BASE64_STANDARD.decode(recorded).ok()?;
    Some(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
}
