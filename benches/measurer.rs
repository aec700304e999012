//! The measurer's speed, in CPU seconds of whole processes. It needs GNU `time`, and `javac` or `git`.
//!
//! `cargo bench --bench measurer -- folder SOURCE_ROOT` times one folder beside javac, at ten times its size, and warm.
//! `cargo bench --bench measurer -- corpus MANIFEST CLONES` times the built-in study beside only reading and parsing.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

const ROUNDS: usize = 3;

#[derive(Clone, Copy)]
struct Cost {
    cpu: f64,
    elapsed: f64,
    mebibytes: f64,
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["folder", root] => folder(Path::new(root)),
        ["corpus", manifest, clones] => {
            let floor = parsing(manifest, clones);
            corpus(clones, floor);
        }
        ["parsing", manifest, clones] => _ = parsing(manifest, clones),
        ["read-and-parse", list] => read_and_parse(list),
        _ => eprintln!("arguments: `folder SOURCE_ROOT`, `corpus MANIFEST CLONES` or `parsing MANIFEST CLONES`"),
    }
}

fn cost(program: impl AsRef<OsStr>, arguments: &[&dyn AsRef<OsStr>]) -> Cost {
    let mut time = Command::new("time");
    time.args(["-f", "%U %S %e %M"]).arg(program).args(arguments).stdout(Stdio::null());
    let output = time.output().expect("GNU time is installed");
    let report = String::from_utf8_lossy(&output.stderr);
    // `recommend` ends with 1 when no tool is worth running.
    assert!(output.status.success() || output.status.code() == Some(1) && !report.contains("error"), "{report}");
    let figures: Vec<f64> = report.lines().last().unwrap().split(' ').map(|figure| figure.parse().unwrap()).collect();
    Cost { cpu: figures[0] + figures[1], elapsed: figures[2], mebibytes: figures[3] / 1024.0 }
}

fn eapr(arguments: &[&dyn AsRef<OsStr>], cache: &TempDir) -> Cost {
    let program = std::env::var("EAPR").ok().or(option_env!("CARGO_BIN_EXE_eapr").map(String::from));
    cost(program.expect("EAPR names the program"), &[arguments, &[&"--quiet", &"--cache", &cache.path()]].concat())
}

fn scratch() -> TempDir {
    tempfile::tempdir().unwrap()
}

fn median(mut measure: impl FnMut() -> Cost) -> f64 {
    let mut seconds: Vec<f64> = (0..ROUNDS).map(|_| measure().cpu).collect();
    seconds.sort_by(f64::total_cmp);
    seconds[ROUNDS / 2]
}

fn java_files(root: &Path) -> Vec<PathBuf> {
    let paths = walkdir::WalkDir::new(root).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension() == Some("java".as_ref())).collect()
}

/// Copies of a source root, each in packages of its own.
fn copies(root: &Path, count: usize) -> TempDir {
    let (to, files) = (scratch(), java_files(root));
    let first = files[0].strip_prefix(root).unwrap().parent().unwrap();
    let common = first.ancestors().find(|folder| files.iter().all(|file| file.starts_with(root.join(folder)))).unwrap();
    let package = common.to_string_lossy().replace(std::path::MAIN_SEPARATOR, ".");
    assert!(!package.is_empty(), "the files must share a top package");
    for (file, copy) in files.iter().flat_map(|file| (0..count).map(move |copy| (file, format!("copy{copy}")))) {
        let path = to.path().join(&copy).join(file.strip_prefix(root).unwrap());
        let text = String::from_utf8_lossy(&fs::read(file).unwrap()).replace(&package, &format!("{copy}.{package}"));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    to
}

fn folder(root: &Path) {
    let (files, classes) = (java_files(root), scratch());
    let output = classes.path();
    let mut arguments: Vec<&dyn AsRef<OsStr>> =
        vec![&"-nowarn", &"-proc:none", &"-encoding", &"ISO-8859-1", &"-d", &output];
    arguments.extend(files.iter().map(|file| file as &dyn AsRef<OsStr>));
    let javac = cost("javac", &arguments).cpu;
    let class_level = |root: &Path| median(|| eapr(&[&"features", &root, &"--level", &"class"], &scratch()));
    let (once, tenfold) = (class_level(root), class_level(copies(root, 10).path()));
    println!("javac {javac:.2} s; features --level class {once:.2} s, which is 1/{:.0} of it", javac / once);
    println!("ten times the classes {tenfold:.2} s, which is {:.1} times as long", tenfold / once);

    let (project, cache) = (copies(root, 1000usize.div_ceil(files.len())), scratch());
    let recommend = || eapr(&[&"recommend", &project.path()], &cache);
    let (cold, warm) = (recommend().cpu, median(recommend));
    let mut by_size = java_files(project.path());
    by_size.sort_by_key(|file| fs::metadata(file).unwrap().len());
    println!("recommend on {} files: cold {cold:.2} s; warm {warm:.2} s", by_size.len());
    for (which, file) in [("median", &by_size[by_size.len() / 2]), ("largest", &by_size[by_size.len() - 1])] {
        let edited = median(|| {
            let text = fs::read_to_string(file).unwrap();
            let (head, tail) = text.rsplit_once('}').unwrap();
            fs::write(file, format!("{head}; static int added{}() {{ return 1; }} }}{tail}", text.len())).unwrap();
            recommend()
        });
        println!("after a new method in the {which} file {edited:.2} s, which is 1/{:.1} of cold", cold / edited);
    }
}

fn corpus(clones: &str, floor: Cost) {
    let out = scratch();
    let run = eapr(
        &[&"run", &"--from-source", &"--until", &"aggregation", &"--sources", &clones, &"--out", &out.path()],
        &scratch(),
    );
    println!(
        "the corpus {:.0} s, which is {:.1} times that; {:.1} cores busy; at most {:.0} MiB",
        run.cpu,
        run.cpu / floor.cpu,
        run.cpu / run.elapsed,
        run.mebibytes
    );
}

/// The cost of reading and parsing each distinct file under the manifest's source roots. Listing them is not counted.
fn parsing(manifest: &str, clones: &str) -> Cost {
    let mut seen = HashSet::new();
    let mut list = String::new();
    let rows = csv::Reader::from_path(manifest).unwrap().into_deserialize::<BTreeMap<String, String>>();
    let trees: BTreeSet<_> = rows
        .map(|row| {
            row.map(|row| ["repository", "project", "revision", "source_roots"].map(|key| row[key].clone())).unwrap()
        })
        .collect();
    for [repository, _, revision, roots] in trees {
        let clone = format!("{clones}/{repository}");
        let listing =
            Command::new("git").args(["-C", &clone, "ls-tree", "-r", &revision, "--"]).args(roots.split(';')).output();
        for entry in String::from_utf8_lossy(&listing.unwrap().stdout).lines().filter(|entry| entry.ends_with(".java"))
        {
            let id = entry.split_whitespace().nth(2).unwrap();
            if seen.insert(id.to_owned()) {
                list += &format!("{id} {clone}\n");
            }
        }
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, list).unwrap();
    let floor = cost(std::env::current_exe().unwrap(), &[&"read-and-parse", &file.path()]);
    println!("reading and parsing {} distinct files {:.0} s", seen.len(), floor.cpu);
    floor
}

fn read_and_parse(list: &str) {
    let list = fs::read_to_string(list).unwrap();
    let blobs: Vec<(&str, &str)> = list.lines().filter_map(|line| line.split_once(' ')).collect();
    for blobs in blobs.chunk_by(|a, b| a.1 == b.1) {
        let repository = gix::open(blobs[0].1).unwrap();
        for (id, _) in blobs {
            let blob = repository.find_object(gix::ObjectId::from_hex(id.as_bytes()).unwrap()).unwrap();
            eapr_java::parse(&blob.data);
        }
    }
}
