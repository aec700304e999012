//! The runner's Java source, compiled on first use for each JDK and set of JUnit jars.

use std::fs;
use std::path::{Path, PathBuf};

use eapr_base::{Error, Memo, Result, Store, Unkeyed, process, write_atomically};
use serde::Serialize;

use super::classpath::Classpath;
use super::jdk::Jdk;

macro_rules! sources {
    ($($path:literal),*) => { &[$(($path, include_str!(concat!("runner/eapr/", $path, ".java")))),*] };
}

type SourceFiles = &'static [(&'static str, &'static str)];

const CORE: SourceFiles = sources![
    "runner/ClassFile",
    "runner/Compiler",
    "runner/Copies",
    "runner/Execution",
    "runner/Framework",
    "runner/Instrumenter",
    "runner/JdkState",
    "runner/Lines",
    "runner/Main",
    "runner/Probe",
    "runner/Program",
    "runner/Recorder",
    "runner/Reply",
    "runner/Request",
    "runner/Slicing",
    "runner/slice/Classes",
    "runner/slice/Code",
    "runner/slice/Frame",
    "runner/slice/Heap",
    "runner/slice/HeapProbes",
    "runner/slice/Instruction",
    "runner/slice/Origin",
    "runner/slice/Rewriter",
    "runner/slice/StepProbes",
    "runner/slice/Tracer"
];
const JUNIT4: SourceFiles = sources!["junit/JUnit3", "junit/JUnit4"];
const JUNIT5: SourceFiles = sources!["junit/JUnit5"];

/// Puts the runner's classes in `folder`.
pub fn install(folder: &Path, jdk: &Jdk, classpath: &Classpath, store: &Store) -> Result<()> {
    let wanted = [(CORE, true), (JUNIT4, classpath.junit4), (JUNIT5, classpath.junit5)];
    let names = classpath.entries.iter().filter_map(|entry| entry.file_name()?.to_str());
    let classes = store.memo(&RunnerCompilation {
        sources: wanted.iter().filter(|(_, used)| *used).flat_map(|(sources, _)| *sources).collect(),
        jdk: &jdk.version,
        junit: names.filter(|name| name.contains("junit")).collect(),
        paths: Unkeyed((folder, jdk, classpath)),
    })?;
    classes.iter().try_for_each(|(path, bytes)| write_atomically(&folder.join(path), bytes))
}

#[derive(Serialize)]
struct RunnerCompilation<'a> {
    sources: Vec<&'a (&'a str, &'a str)>,
    jdk: &'a str,
    /// The names of its jars.
    junit: Vec<&'a str>,
    paths: Unkeyed<(&'a Path, &'a Jdk, &'a Classpath)>,
}

impl Memo for RunnerCompilation<'_> {
    /// Class files, by their paths.
    type Output = Vec<(PathBuf, Vec<u8>)>;
    type Error = Error;
    const NAME: &'static str = "runner";
    const CODE: &'static str = env!("EAPR_CODE");

    fn compute(&self) -> Result<Self::Output> {
        let (folder, jdk, classpath) = self.paths.0;
        let mut javac = jdk.command("javac");
        let entries =
            std::env::join_paths(std::iter::once(&classpath.asm).chain(&classpath.entries)).map_err(|error| {
                Error::new(format!("a jar's path cannot go on a classpath: {error}")).help("move the jar")
            })?;
        javac.args(["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-nowarn", "-proc:none", "-cp"]).arg(entries);
        for (name, text) in &self.sources {
            let path = folder.join(format!("eapr/{name}.java"));
            write_atomically(&path, text.as_bytes())?;
            javac.arg(path);
        }
        process::output(&mut javac)?.map_err(|printed| {
            Error::new(format!("eapr's test runner does not compile on JDK {}:\n{:.1500}", jdk.version, printed.trim()))
                .help(
                    "it needs JUnit 4.5 or later, ASM 9, and jars that this JDK can read; name others with --classpath",
                )
        })?;
        let files =
            walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten().map(walkdir::DirEntry::into_path);
        let read = |path: PathBuf| {
            let bytes = fs::read(&path).map_err(|error| Error::io(&path, error))?;
            Ok((path.strip_prefix(folder).unwrap_or(&path).to_owned(), bytes))
        };
        files.filter(|path| path.extension().is_some_and(|end| end == "class")).map(read).collect()
    }
}
