//! Finds the new bugs and projects that a study already has under other names. Left alone, a project on
//! both sides of a fold would make every score too good.
//!
//! A bug is known by a small sketch of its files' hashes. The corpus's sketches ship with eapr, so the
//! built-in study needs no sources for this.

use std::collections::{BTreeMap, BTreeSet};

use eapr_base::Hash;
use eapr_tables::ids::bare;
use eapr_tables::table::{Row, Table, TableShape};
use eapr_tables::{Bug, Location};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::{Role, Sources};

/// The files with the lowest hashes stand for a bug: two versions of a project mostly pick the same ones.
const SAMPLE: usize = 24;
/// Fewer shared files than this may be boilerplate, unless they are half of the program.
const SHARED_FILES: usize = 3;

static SHAPE: TableShape =
    TableShape { kind: "a table of sketches", key: &["source"], others: &[], example: "source,digest,sample" };

/// What a new benchmark shares with a study.
#[derive(Default)]
pub struct Overlap {
    /// The ids of each new bug, and of the study's bug with the same source or id.
    pub duplicates: BTreeMap<String, String>,
    /// Each new project that is one of the study's, and the study's name for it.
    pub projects: BTreeMap<String, String>,
    /// How many bugs, old or new, had no source at hand to compare.
    pub unread: usize,
}

#[derive(Clone)]
struct Sketch {
    digest: u64,
    /// Sorted. All the files of a new bug, and at least the sample of a known one.
    files: Vec<u64>,
}

/// Compares `new` with `known`, and gives the new bugs that share files one project: the study's, if it has them too.
/// `sketches` are the shipped tables of them.
pub fn merge_projects(new: &mut [Bug], known: &[Bug], sources: &Sources, sketches: &[&[u8]]) -> Overlap {
    let shipped: FxHashMap<_, _> = sketches.iter().flat_map(|table| shipped(table)).collect();
    let stored = |bug: &Bug| shipped.get(&source_key(bug)?).cloned();
    let old: Vec<_> = known.par_iter().map(|bug| stored(bug).or_else(|| sketch(bug, sources))).collect();
    let fresh: Vec<_> = new.par_iter().map(|bug| sketch(bug, sources).or_else(|| stored(bug))).collect();
    let mut overlap =
        Overlap { unread: old.iter().chain(&fresh).filter(|sketch| sketch.is_none()).count(), ..Overlap::default() };

    let mut index = ProjectIndex::default();
    let mut digests = FxHashMap::default();
    for (bug, sketch) in known.iter().zip(&old).filter_map(|(bug, sketch)| Some((bug, sketch.as_ref()?))) {
        digests.entry(sketch.digest).or_insert(&bug.id);
        index.add(&bug.project, sketch);
    }
    let ids: BTreeSet<&String> = known.iter().map(|bug| &bug.id).collect();
    let names: BTreeMap<String, &String> = known.iter().map(|bug| (bare(&bug.project), &bug.project)).collect();

    let mut renamed = BTreeMap::<String, String>::new();
    for (bug, sketch) in new.iter().zip(&fresh) {
        let twin = ids.get(&bug.id).or_else(|| digests.get(&sketch.as_ref()?.digest));
        overlap.duplicates.extend(twin.map(|twin| (bug.id.clone(), (*twin).clone())));
    }
    // A project that the study has wins over one that is only new, so those are settled first.
    for is_second_pass in [false, true] {
        for (bug, sketch) in new.iter().zip(&fresh) {
            let sharing = sketch.as_ref().and_then(|sketch| index.project_of(sketch));
            let found = sharing.or_else(|| names.get(&bare(&bug.project)).map(|name| name.as_str()));
            if let Some(project) = found.or(is_second_pass.then_some(&bug.project)) {
                renamed.entry(bug.project.clone()).or_insert_with(|| project.to_owned());
            }
            if let Some(sketch) = sketch.as_ref().filter(|_| is_second_pass) {
                index.add(&renamed[&bug.project], sketch);
            }
        }
        if !is_second_pass {
            overlap.projects = renamed.clone();
        }
    }
    new.iter_mut().for_each(|bug| bug.project = renamed[&bug.project].clone());
    overlap
}

/// The projects in whose sample each file is.
#[derive(Default)]
struct ProjectIndex(FxHashMap<u64, BTreeSet<String>>);

impl ProjectIndex {
    fn add(&mut self, project: &str, sketch: &Sketch) {
        for file in sketch.files.iter().take(SAMPLE) {
            self.0.entry(*file).or_default().insert(project.to_owned());
        }
    }

    fn project_of(&self, sketch: &Sketch) -> Option<&str> {
        let mut shared = BTreeMap::<&str, usize>::new();
        for project in sketch.files.iter().filter_map(|file| self.0.get(file)).flatten() {
            *shared.entry(project).or_default() += 1;
        }
        let (project, files) = shared.into_iter().rev().max_by_key(|&(_, files)| files)?;
        (files >= SHARED_FILES || 2 * files >= sketch.files.len()).then_some(project)
    }
}

fn sketch(bug: &Bug, sources: &Sources) -> Option<Sketch> {
    let files = sources.open(&bug.source).ok()?.files(Role::Main).ok()?;
    let ids: BTreeSet<_> = files.iter().map(|file| file.id.0).collect();
    // Six bytes tell a million files apart, and keep the shipped table small.
    let short = |id: &[u8; 20]| id[..6].iter().fold(0, |short, &byte| short << 8 | u64::from(byte));
    Some(Sketch { digest: Hash::of(&ids).to_u64(), files: ids.iter().map(short).collect() })
}

/// What a shipped sketch is filed under, so that it can describe only the source that it was made from.
fn source_key(bug: &Bug) -> Option<u64> {
    let Location::Git { revision, patches, .. } = &bug.source.location else { return None };
    let key =
        if patches.list.is_empty() { Hash::of(&(revision, &bug.source.source_roots)) } else { bug.source.pinned()? };
    Some(key.to_u64())
}

fn shipped(sketches: &[u8]) -> FxHashMap<u64, Sketch> {
    let table = Table::parse("sketches.csv.gz", sketches, &SHAPE).expect("a test reads the shipped table");
    let [source, digest, sample] =
        ["source", "digest", "sample"].map(|name| table.required(&[name]).expect("it has these columns"));
    let hex = |text: &str| u64::from_str_radix(text, 16).expect("it holds hexadecimal numbers");
    let sketch_of =
        |row: Row<'_>| Sketch { digest: hex(row.text(digest)), files: row.text(sample).split(' ').map(hex).collect() };
    table.rows().map(|row| (hex(row.text(source)), sketch_of(row))).collect()
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::path::PathBuf;

    use eapr_tables::write::CsvWriter;
    use eapr_tables::{InputFile, read_manifest};

    use super::*;

    const DATASETS: [&str; 3] = ["corpus", "modern", "humaneval-java"];

    fn path(dataset: &str, file: &str) -> PathBuf {
        eapr_testing::checkout("datasets").join(dataset).join(file)
    }

    fn bugs(dataset: &str) -> Vec<Bug> {
        read_manifest(&InputFile::read(&path(dataset, "bugs.csv")).unwrap(), &path(dataset, ""), "").unwrap().0
    }

    #[test]
    fn every_shipped_bug_has_a_shipped_sketch() {
        for dataset in DATASETS {
            let shipped = shipped(&std::fs::read(path(dataset, "sketches.csv.gz")).unwrap());
            for bug in bugs(dataset) {
                assert!(shipped.contains_key(&source_key(&bug).unwrap()), "{} has none: run `just sketches`", bug.id);
            }
        }
    }

    #[test]
    #[ignore = "rewrites the sketches.csv.gz of EAPR_DATASET from the clones in EAPR_SOURCES"]
    fn regenerate_sketches() {
        let sources = Sources::new(std::env::var_os("EAPR_SOURCES").map(PathBuf::from));
        let dataset = std::env::var("EAPR_DATASET").unwrap();
        let mut csv = CsvWriter::new(["source", "digest", "sample"]);
        for bug in bugs(&dataset) {
            let sketch = sketch(&bug, &sources).unwrap_or_else(|| panic!("{} has no source: run `eapr fetch`", bug.id));
            let sample: Vec<String> = sketch.files.iter().take(SAMPLE).map(|file| format!("{file:x}")).collect();
            csv.text(&format!("{:x}", source_key(&bug).unwrap())).text(&format!("{:x}", sketch.digest));
            csv.text(&sample.join(" ")).end_row();
        }
        let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
        packed.write_all(csv.finish().as_bytes()).unwrap();
        std::fs::write(path(&dataset, "sketches.csv.gz"), packed.finish().unwrap()).unwrap();
    }
}
