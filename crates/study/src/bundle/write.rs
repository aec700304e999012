//! Packing a study.

use std::io::{Cursor, Write};
use std::path::Path;

use eapr_base::{Hash, Result, interrupt, is_hexadecimal};
use eapr_source::{Role, Sources, Tree};
use eapr_tables::{InputFile, Suspicious};
use serde::Serialize;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::format::{
    BundleIndex, FORMAT_VERSION, INDEX, PIPELINE, PackedFile, PackedSource, RECORD_FOLDERS, RESULTS, ROWS,
};
use crate::inputs::Inputs;
use crate::listing::visible_files;
use crate::pipeline::PipelineFile;
use crate::results::Published;

const IN_MEMORY: &str = "memory takes every write, and each entry is added once";

/// A finished study, whose outputs are in `out`.
pub struct BundleContents<'a> {
    pub file: &'a PipelineFile,
    pub inputs: &'a Inputs,
    pub rows: &'a [u8],
    pub out: &'a Path,
    pub published: &'a Published,
    /// Where to read the programs, if they are to be packed.
    pub sources: Option<&'a Sources>,
}

struct Packer {
    zip: ZipWriter<Cursor<Vec<u8>>>,
    index: BundleIndex,
}

/// The bundle's bytes, and a warning for each program that could not be packed.
pub fn pack(contents: &BundleContents<'_>) -> Result<(Vec<u8>, Vec<String>)> {
    let BundleContents { file, inputs, .. } = contents;
    let formula = Some(file.pipeline.localisation.formula);
    let index = BundleIndex { version: FORMAT_VERSION, formula, ..BundleIndex::default() };
    let mut packer = Packer { zip: ZipWriter::new(Cursor::default()), index };
    packer.add(PIPELINE, file.text.as_bytes());
    packer.add(ROWS, contents.rows);
    for (number, declared) in inputs.files.keys().enumerate() {
        let name = declared.rsplit(['/', '\\', ':']).next().unwrap_or_default().trim_start_matches('.');
        let entry = format!("inputs/{number}/{name}");
        packer.add(&entry, &file.input(declared)?.bytes);
        packer.index.files.insert(declared.clone(), entry);
    }
    for (name, _) in &contents.published.files {
        packer.add(&format!("{RESULTS}/{name}"), &InputFile::read(&contents.out.join(name))?.bytes);
    }
    for folder in RECORD_FOLDERS.into_iter().filter(|_| file.path().is_some()) {
        for entry in visible_files(&file.resolve(""), folder).iter().filter(|entry| is_record(entry)) {
            if !file.resolve(entry).is_symlink() {
                packer.add(entry, &InputFile::read(&file.resolve(entry))?.bytes);
            }
        }
    }
    let mut warnings = Vec::new();
    for (number, bug) in inputs.programs.iter().enumerate() {
        interrupt::check()?;
        if let (true, Some(Suspicious::Lines(lines))) = (inputs.ranked_by_file.contains(&bug.id), &bug.suspicious) {
            packer.index.rankings.insert(bug.id.clone(), lines.clone());
        }
        let Some(sources) = contents.sources else { continue };
        match file.open_source(bug, sources).and_then(|tree| packer.add_program(&tree)) {
            Ok(listing) => {
                let entry = format!("listings/{number}.json");
                packer.add(&entry, &json(&listing));
                packer.index.listings.insert(bug.id.clone(), entry);
            }
            Err(error) => warnings.push(format!("the source of {} is not packed: {}", bug.id, error.of_input()?)),
        }
    }
    packer.add(INDEX, &json(&BundleIndex { digest: Some(packer.index.own_digest()), ..packer.index.clone() }));
    Ok((packer.zip.finish().expect(IN_MEMORY).into_inner(), warnings))
}

/// Whether eapr gives a file this path. Those folders may hold anything else too, such as a key.
fn is_record(entry: &str) -> bool {
    let Some((stem, ending)) = entry.rsplit_once('.') else { return false };
    match (&stem.split('/').collect::<Vec<_>>()[..], ending) {
        (["attempts", "outcomes"], "csv") => true,
        (["attempts", _tool, name], "json" | "patch" | "log") => {
            name.rsplit('-').take(2).any(|part| is_hexadecimal(part, 16))
        }
        (["replies", name], "json") => is_hexadecimal(name, 32),
        _ => false,
    }
}

fn json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("a bundle's maps have text keys")
}

impl Packer {
    fn add(&mut self, entry: &str, bytes: &[u8]) {
        // The default options carry a fixed date, so the same study gives the same bundle.
        let options = SimpleFileOptions::DEFAULT.compression_method(zip::CompressionMethod::Deflated);
        self.zip.start_file(entry, options).expect(IN_MEMORY);
        self.zip.write_all(bytes).expect(IN_MEMORY);
        self.index.entries.insert(entry.to_owned(), Hash::of_content(bytes));
    }

    /// Packs the files that no earlier program had.
    fn add_program(&mut self, tree: &Tree) -> Result<PackedSource> {
        let mut pack = |role| -> Result<Vec<PackedFile>> {
            let mut packed = Vec::new();
            for file in tree.files(role)? {
                let listed = PackedFile::new(&file);
                if !self.index.entries.contains_key(&listed.entry()) {
                    self.add(&listed.entry(), &tree.read(&file)?);
                }
                packed.push(listed);
            }
            Ok(packed)
        };
        Ok(PackedSource { main: pack(Role::Main)?, test: pack(Role::Test)?, notes: tree.notes().to_vec() })
    }
}
