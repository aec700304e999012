//! A user's own table of bugs.

use std::path::{Path, PathBuf};

use eapr_base::Result;
use eapr_tables::{InputFile, read_manifest};

use crate::import::benchmark::{Benchmark, BenchmarkOptions};
use crate::import::paths::{name_of, stem};

pub fn import(paths: &[PathBuf], options: &BenchmarkOptions) -> Option<Result<Benchmark>> {
    if let [file] = paths
        && !file.is_dir()
    {
        Some(read(file, options))
    } else {
        None
    }
}

fn read(path: &Path, options: &BenchmarkOptions) -> Result<Benchmark> {
    let base = path.parent().unwrap_or(Path::new(""));
    let stem = stem(path);
    let default_name = if matches!(&*stem, "bugs" | "manifest") { name_of(base) } else { stem };
    let mut benchmark = Benchmark::new(options, &default_name);
    (benchmark.bugs, benchmark.notes) = read_manifest(&InputFile::read(path)?, base, &benchmark.name)?;
    benchmark.manifest = Some(path.to_owned());
    Ok(benchmark)
}
