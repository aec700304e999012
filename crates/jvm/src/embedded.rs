//! eapr's own Java source, compiled on first use for each JDK and set of test frameworks.

use std::fs;
use std::path::{Path, PathBuf};

use eapr_base::{Error, Memo, Result, Store, Unkeyed, process};
use serde::Serialize;

use super::build::Framework;
use super::jdk::Jdk;
use super::workspace::{slashed, write};

macro_rules! sources {
    ($($path:literal),*) => { &[$(($path, include_str!(concat!("runner/eapr/", $path, ".java")))),*] };
}

type SourceFiles = &'static [(&'static str, &'static str)];

const CORE: SourceFiles = sources![
    "runner/Candidates",
    "runner/ClassFile",
    "runner/Compiler",
    "runner/Copies",
    "runner/Execution",
    "runner/Folders",
    "runner/Framework",
    "runner/Instrumenter",
    "runner/JdkState",
    "runner/KeptLoader",
    "runner/Lines",
    "runner/Main",
    "runner/Probe",
    "runner/Program",
    "runner/Recorder",
    "runner/Reply",
    "runner/Request",
    "runner/Slicing",
    "runner/Statics",
    "runner/SwitchWriter",
    "runner/Switches",
    "runner/TestChoice",
    "runner/Values",
    "runner/Variables",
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
const SPY: SourceFiles = &[
    ("Spy", include_str!("build/spy/eapr/Spy.java")),
    ("EventSpy", include_str!("build/spy/org/apache/maven/eventspy/EventSpy.java")),
];

/// The classes that drive a framework, by their paths.
pub fn adapters(framework: Framework) -> SourceFiles {
    match framework {
        Framework::JUnit4 => sources!["frameworks/JUnit3", "frameworks/JUnit4"],
        Framework::Platform => sources!["frameworks/JUnit5"],
        Framework::TestNg => sources!["frameworks/TestNg"],
    }
}

/// Puts the runner's classes in `folder`. `classpath` has ASM, and then the frameworks among other libraries.
pub fn install_runner(
    folder: &Path,
    frameworks: &[Framework],
    classpath: &[PathBuf],
    jdk: &Jdk,
    store: &Store,
) -> Result<()> {
    let is_needed = |entry: &&PathBuf| {
        ["junit", "testng", "hamcrest", "opentest4j", "apiguardian"].iter().any(|name| file_name(entry).contains(name))
    };
    let named: Vec<_> = classpath.iter().filter(is_needed).map(|entry| file_name(entry)).collect();
    let sources = CORE.iter().chain(frameworks.iter().flat_map(|&framework| adapters(framework))).collect();
    let classes = store.memo(&OwnCompilation {
        sources,
        jdk: &jdk.version,
        frameworks: named,
        means: Unkeyed((jdk, classpath)),
    })?;
    classes.iter().try_for_each(|(path, bytes)| write(&folder.join(path), bytes))
}

/// Puts an extension of Maven's in `folder`.
pub fn install_spy(folder: &Path, jdk: &Jdk, store: &Store) -> Result<()> {
    let compilation = OwnCompilation {
        sources: SPY.iter().collect(),
        jdk: &jdk.version,
        frameworks: Vec::new(),
        means: Unkeyed((jdk, &[])),
    };
    for (path, bytes) in store.memo(&compilation)?.iter().filter(|(path, _)| path.starts_with("eapr")) {
        write(&folder.join(path), bytes)?;
    }
    write(&folder.join("META-INF/plexus/components.xml"), include_bytes!("build/spy/components.xml"))
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

#[derive(Serialize)]
struct OwnCompilation<'a> {
    sources: Vec<&'a (&'a str, &'a str)>,
    jdk: &'a str,
    /// The names of their jars.
    frameworks: Vec<&'a str>,
    means: Unkeyed<(&'a Jdk, &'a [PathBuf])>,
}

impl Memo for OwnCompilation<'_> {
    /// Class files, by their paths.
    type Output = Vec<(PathBuf, Vec<u8>)>;
    type Error = Error;
    const NAME: &'static str = "runner";
    const CODE: &'static str = env!("EAPR_CODE");

    fn compute(&self) -> Result<Self::Output> {
        let ((jdk, classpath), scratch) = (self.means.0, tempfile::tempdir().map_err(Error::temporary)?);
        let (folder, mut javac) = (scratch.path(), jdk.command("javac"));
        // A long classpath overflows a command line.
        let joined = std::env::join_paths(classpath).unwrap_or_default();
        write(
            &folder.join("options"),
            format!("-cp \"{}\"", slashed(Path::new(&joined)).replace('"', "\\\"")).as_bytes(),
        )?;
        javac.args(["-J-XX:TieredStopAtLevel=1", "-nowarn", "-proc:none", "-d"]).arg(folder);
        javac.arg(format!("@{}", folder.join("options").display()));
        for (name, text) in &self.sources {
            let path = folder.join(format!("eapr/{name}.java"));
            write(&path, text.as_bytes())?;
            javac.arg(path);
        }
        process::output(&mut javac)?.map_err(|printed| {
            Error::environment(format!(
                "eapr's test runner does not compile on JDK {}:\n{:.1500}",
                jdk.version,
                printed.trim()
            ))
            .help("it needs JUnit 4.5 or later, ASM 9, and jars that this JDK can read; name others with --classpath")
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
