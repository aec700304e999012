//! The patch files that a manifest names are inputs like its tables: they are hashed, locked and bundled.

use std::path::Path;

use eapr_base::{Hash, Result, if_present};
use eapr_tables::{Bug, Location, TreePatch};

use crate::pipeline::{DeclaredBenchmark, PipelineFile};

/// Reads `bug`'s patch files into it, and gives each one's hash under its path from the pipeline file.
/// One that is absent or no patch stays unread, which costs that bug alone. So a manifest cannot get any other file of
/// the user's into a bundle.
pub fn load(file: &PipelineFile, benchmark: &DeclaredBenchmark, bug: &mut Bug) -> Result<Vec<(String, Hash)>> {
    let (Location::Git { patches, .. }, Some(manifest)) = (&mut bug.source.location, &benchmark.bugs) else {
        return Ok(Vec::new());
    };
    let mut hashes = Vec::new();
    for patch in &mut patches.list {
        let TreePatch::File { written, .. } = patch else { continue };
        let name = Path::new(manifest).with_file_name(written).to_string_lossy().replace('\\', "/");
        if let Some(read) = if_present(file.input(&name))?.filter(|read| eapr_source::is_patch(&read.bytes)) {
            hashes.push((name.clone(), Hash::of_content(&read.bytes)));
            *patch = TreePatch::Loaded { name, bytes: read.bytes.into() };
        }
    }
    Ok(hashes)
}
