//! A study's bundle in a reviewer's hands.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};

use crate::sandbox::Sandbox;

pub type Entries = BTreeMap<String, Vec<u8>>;

/// The study's bundle, alone in another folder as `study.zip`.
pub fn sent(study: &Sandbox, options: &[&str]) -> Sandbox {
    study.eapr(&[&["bundle"], options].concat()).exits(0);
    let reviewer = Sandbox::new();
    reviewer.write("study.zip", std::fs::read(study.path("eapr-bundle.zip")).unwrap());
    reviewer
}

pub fn entries(reviewer: &Sandbox) -> Entries {
    let mut bundle = zip::ZipArchive::new(std::fs::File::open(reviewer.path("study.zip")).unwrap()).unwrap();
    let names: Vec<_> = bundle.file_names().map(|name| name.unwrap().into_owned()).collect();
    let read = |name: String| {
        let mut bytes = Vec::new();
        bundle.by_name(&name).unwrap().read_to_end(&mut bytes).unwrap();
        (name, bytes)
    };
    names.into_iter().map(read).collect()
}

pub fn write_altered(reviewer: &Sandbox, entries: &Entries) {
    let mut altered = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, bytes) in entries {
        altered.start_file(name, stored).unwrap();
        altered.write_all(bytes).unwrap();
    }
    reviewer.write("altered.zip", altered.finish().unwrap().into_inner());
}

/// Writes `altered.zip`: the bundle with the first `from` replaced in each entry under `entry`.
pub fn alter(reviewer: &Sandbox, entry: &str, from: &str, to: &str) {
    let (mut entries, mut found) = (entries(reviewer), false);
    for (_, bytes) in entries.iter_mut().filter(|(name, _)| name.starts_with(entry)) {
        if let Some(text) = str::from_utf8(bytes).ok().filter(|text| text.contains(from)) {
            (*bytes, found) = (text.replacen(from, to, 1).into_bytes(), true);
        }
    }
    assert!(found, "no {from:?} under {entry}");
    write_altered(reviewer, &entries);
}
