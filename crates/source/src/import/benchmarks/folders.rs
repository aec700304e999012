//! A benchmark with one folder a bug, such as Defects4J's checkouts.

use std::path::{Path, PathBuf};

use eapr_base::{Result, interrupt, text};
use eapr_tables::InputFile;

use crate::discover;
use crate::files::{BUILD_FILES, DEFECTS4J};
use crate::import::benchmark::{Benchmark, BenchmarkOptions};
use crate::import::paths::{children, is_java, name_of, names_a_fix};
use crate::layout::builds::properties;
use crate::sources::folder::relative;

/// How many folders may group the programs, as `Lang/1` has one.
const GROUPING_DEPTH: usize = 3;

pub fn import(paths: &[PathBuf], options: &BenchmarkOptions) -> Option<Result<Benchmark>> {
    Some(match paths {
        [folder] => read(&programs_in(folder), folder, options),
        _ => read(paths, paths.first()?.parent().unwrap_or(Path::new("")), options),
    })
}

/// The programs under `top`, or `top` itself if it is one.
pub fn programs_in(top: &Path) -> Vec<PathBuf> {
    if is_project(top) { vec![top.to_owned()] } else { below(top, GROUPING_DEPTH) }
}

fn below(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let programs_of = |child: PathBuf| {
        let deeper = if depth == 0 || is_project(&child) { Vec::new() } else { below(&child, depth - 1) };
        // Folders with no project in them are a program's packages, not a group of programs.
        let is_group = deeper.iter().any(|program| is_project(program) || name_of(program) == "buggy");
        if is_group { deeper } else { vec![child] }
    };
    children(folder).into_iter().filter(|child| child.is_dir()).flat_map(programs_of).collect()
}

pub(super) fn is_project(folder: &Path) -> bool {
    folder.join("src").is_dir() || BUILD_FILES.iter().any(|file| folder.join(file).is_file())
}

/// Makes a bug of each of `programs`, named by its path from `top`.
fn read(programs: &[PathBuf], top: &Path, options: &BenchmarkOptions) -> Result<Benchmark> {
    let is_defects4j = !programs.is_empty() && programs.iter().all(|program| program.join(DEFECTS4J).exists());
    let default_name = if is_defects4j { "Defects4J".to_owned() } else { name_of(top) };
    let mut benchmark = Benchmark::new(options, &default_name);
    for program in programs.iter().filter(|program| program.is_dir() || is_java(program)) {
        interrupt::check()?;
        let path = relative(program.strip_prefix(top).unwrap_or(program));
        let name = if path.is_empty() { name_of(program) } else { path };
        let is_fixed_checkout =
            properties_in(&program.join(".defects4j.config"), ["vid"]).is_some_and(|[id]| id.ends_with('f'));
        if is_fixed_checkout || name.split('/').any(names_a_fix) {
            benchmark.notes.push(format!("{} is left out, since it holds a fixed program", program.display()));
            continue;
        }
        match (discover(program, &[]), properties_in(&program.join(DEFECTS4J), ["d4j.project.id", "d4j.bug.id"])) {
            (Ok(found), Some([project, id])) => {
                benchmark.add(&format!("{project}/{id}"), &project, found.source, found.failures)
            }
            (Ok(found), None) => {
                let name = name.strip_suffix("/buggy").unwrap_or(&name);
                let project = name.split('/').next().unwrap_or(name);
                benchmark.add(name, project, found.source, found.failures);
            }
            (Err(error), _) => benchmark.notes.push(format!("{error}, so it is left out")),
        }
    }
    Ok(benchmark)
}

fn properties_in<const N: usize>(file: &Path, keys: [&str; N]) -> Option<[String; N]> {
    let mut properties = properties(&text(&InputFile::read(file).ok()?.bytes).0);
    keys.iter().map(|key| properties.remove(*key)).collect::<Option<Vec<_>>>()?.try_into().ok()
}
