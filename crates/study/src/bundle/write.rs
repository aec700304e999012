//! Packing a study.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use eapr_base::{Error, Hash, Result, create_unfinished, interrupt};
use eapr_source::{Role, Sources, Tree};
use eapr_tables::{Bug, InputFile, Suspicious};
use serde::Serialize;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::format::{BundleIndex, FORMAT_VERSION, INDEX, PIPELINE, PackedFile, PackedSource, RESULTS, ROWS};
use crate::inputs::{Inputs, fault_of_input};
use crate::pipeline::PipelineFile;
use crate::publish::Published;

/// Folders beside the pipeline file that hold what cannot be recomputed.
const RECORD_FOLDERS: [&str; 2] = ["attempts", "replies"];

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

struct Packer<'a> {
    zip: ZipWriter<BufWriter<&'a File>>,
    path: &'a Path,
    packed: HashSet<String>,
}

/// Writes the bundle, and returns a warning for each program that it could not pack.
pub fn write(path: &Path, contents: &BundleContents<'_>) -> Result<Vec<String>> {
    let BundleContents { file, inputs, .. } = contents;
    let unfinished = create_unfinished(path)?;
    let mut packer = Packer { zip: ZipWriter::new(BufWriter::new(unfinished.as_file())), path, packed: HashSet::new() };
    let mut index = BundleIndex { version: FORMAT_VERSION, ..BundleIndex::default() };
    packer.add(PIPELINE, file.text.as_bytes())?;
    packer.add(ROWS, contents.rows)?;
    for (number, declared) in inputs.files.keys().enumerate() {
        let entry = format!("inputs/{number}/{}", declared.rsplit(['/', '\\', ':']).next().unwrap_or_default());
        packer.add(&entry, &file.input(declared)?.bytes)?;
        index.files.insert(declared.clone(), entry);
    }
    for (name, _) in &contents.published.files {
        packer.add(&format!("{RESULTS}/{name}"), &InputFile::read(&contents.out.join(name))?.bytes)?;
    }
    for folder in RECORD_FOLDERS.into_iter().filter(|_| file.path().is_some()) {
        packer.add_records(folder, &file.resolve(folder), &mut index)?;
    }
    let mut warnings = Vec::new();
    for (number, bug) in inputs.programs.iter().enumerate() {
        interrupt::check()?;
        if let (true, Some(Suspicious::Lines(lines))) = (inputs.ranked_by_file.contains(&bug.id), &bug.suspicious) {
            index.rankings.insert(bug.id.clone(), lines.clone());
        }
        match contents.sources.map(|sources| list(sources, bug)) {
            Some(Ok((tree, listing))) => {
                let entry = format!("listings/{number}.json");
                match packer.add_program(&tree)? {
                    Some(unread) => warnings.push(format!("the source of {} is not packed: {unread}", bug.id)),
                    None => {
                        packer.add_json(&entry, &listing)?;
                        index.listings.insert(bug.id.clone(), entry);
                    }
                }
            }
            Some(Err(error)) => {
                warnings.push(format!("the source of {} is not packed: {}", bug.id, fault_of_input(error)?))
            }
            None => {}
        }
    }
    packer.add_json(INDEX, &index)?;
    let flushed = packer.finish();
    flushed.and_then(|()| Ok(unfinished.persist(path)?)).map_err(|error| Error::io(path, error))?;
    Ok(warnings)
}

fn list(sources: &Sources, bug: &Bug) -> Result<(Tree, PackedSource)> {
    let tree = sources.open(&bug.source)?;
    let of = |role| tree.files(role).map(|files| files.iter().map(PackedFile::new).collect());
    let listing = PackedSource { main: of(Role::Main)?, test: of(Role::Test)? };
    Ok((tree, listing))
}

impl Packer<'_> {
    fn add(&mut self, entry: &str, bytes: &[u8]) -> Result<()> {
        // The default options carry a fixed date, so the same study gives the same bundle.
        let started =
            self.zip.start_file(entry, SimpleFileOptions::DEFAULT.compression_method(zip::CompressionMethod::Deflated));
        started
            .map_err(Into::into)
            .and_then(|()| self.zip.write_all(bytes))
            .map_err(|error| Error::io(self.path, error))
    }

    fn finish(self) -> std::io::Result<()> {
        self.zip.finish()?.flush()
    }

    fn add_json(&mut self, entry: &str, value: &impl Serialize) -> Result<()> {
        self.add(entry, &serde_json::to_vec(value).expect("a bundle's maps have text keys"))
    }

    /// Packs the files that no earlier program had. Gives the cause if one cannot be read.
    fn add_program(&mut self, tree: &Tree) -> Result<Option<Error>> {
        for file in [tree.files(Role::Main)?, tree.files(Role::Test)?].concat() {
            let entry = PackedFile::new(&file).entry();
            if !self.packed.contains(&entry) {
                match tree.read(&file) {
                    Ok(bytes) => self.add(&entry, &bytes)?,
                    Err(unread) => return fault_of_input(unread).map(Some),
                }
                self.packed.insert(entry);
            }
        }
        Ok(None)
    }

    fn add_records(&mut self, name: &str, folder: &Path, index: &mut BundleIndex) -> Result<()> {
        let found = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
        for file in found.filter(|file| file.file_type().is_file()) {
            let relative = file.path().strip_prefix(folder).unwrap_or(file.path()).to_string_lossy().replace('\\', "/");
            let (entry, bytes) = (format!("{name}/{relative}"), InputFile::read(file.path())?.bytes);
            self.add(&entry, &bytes)?;
            index.records.insert(entry, Hash::of_bytes(&bytes));
        }
        Ok(())
    }
}
