//! A folder of Java source, made ready to run: its JDK, its libraries and its classes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use eapr_base::error::{Error, Result};
use eapr_base::store::{Hash, Key, Store};
use eapr_base::text::text;
use eapr_source::{Role, Sources};
use eapr_tables::{Location, Source};

use super::build_tools::BUILD_FILES;
use super::classpath::{Classpath, Resolver};
use super::jdk::Jdk;
use super::machine::Machine;
use super::runner::{CompiledClass, Worker};
use super::wire::{Request, request};
use super::workspace::{copy_files, make_parent, project_files};
use super::{CompileError, Limits, Runner, Selection, TestId, embedded};

const JVM_OPTIONS: [&str; 9] = [
    // Every class comes from javac, and checking them again in each fresh loader is a third of a large project's time.
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-XX:-OmitStackTraceInFastThrow",
    "-XX:TieredStopAtLevel=1",
    "-Xmx1g",
    "-Dfile.encoding=UTF-8",
    "-Djava.awt.headless=true",
];

/// How to run a project.
#[derive(Clone, Debug)]
pub struct Options {
    pub jdk: Option<PathBuf>,
    /// Takes the place of the build tool's classpath.
    pub classpath: Vec<PathBuf>,
    pub jvm_args: Vec<String>,
    /// Patterns for the test classes to run, by their full or simple names. None means all.
    pub tests: Vec<glob::Pattern>,
    pub test_timeout: Duration,
    /// Downloads nothing.
    pub offline: bool,
}

impl Default for Options {
    fn default() -> Self {
        let test_timeout = Duration::from_secs(10);
        Self { jdk: None, classpath: Vec::new(), jvm_args: Vec::new(), tests: Vec::new(), test_timeout, offline: false }
    }
}

impl Options {
    /// Fails at once if there is no JDK, before a long run would fail at each bug.
    pub fn check_jdk(&self) -> Result<()> {
        Jdk::find(self.jdk.as_deref()).map(drop)
    }
}

pub struct JavaFile {
    /// Relative to the project's folder.
    pub path: String,
    pub bytes: Vec<u8>,
    pub text: String,
    pub is_test: bool,
}

pub struct Project {
    /// Declared first, so that the JVMs end before their folders go.
    idle: Mutex<Vec<Worker>>,
    scratch: tempfile::TempDir,
    pub folder: PathBuf,
    pub source: Source,
    /// The main source, then the tests.
    pub files: Vec<JavaFile>,
    /// Of all that can change a test's verdict, and of no path.
    pub fingerprint: Hash,
    /// The folder of the build file, in which tests run, relative to `folder`.
    module: PathBuf,
    /// Every file of the module, relative to it.
    contents: Vec<PathBuf>,
    jdk: Jdk,
    classpath: Classpath,
    options: Options,
    javac_options: Vec<String>,
    /// Each class's index in `files`.
    classes: BTreeMap<String, usize>,
    copies: AtomicUsize,
}

impl Project {
    /// Compiles the project, which must be a folder, or takes its classes from `store`.
    pub fn open(source: &Source, options: &Options, store: &Store) -> Result<Self> {
        let Location::Folder(folder) = &source.location else {
            return Err(Error::new("a revision must be checked out before it is run").help("name a folder"));
        };
        let folder = std::path::absolute(folder).map_err(|error| Error::io(folder, error))?;
        let jdk = Jdk::find(options.jdk.as_deref())?;
        let files = read_sources(source)?;
        let scratch = tempfile::Builder::new().prefix("eapr-").tempdir();
        let scratch = scratch.map_err(Error::temporary)?;
        let module = module_of(source, &folder);
        let resolver =
            Resolver { folder: &folder, module: &module, scratch: scratch.path(), jdk: &jdk, options, store };
        let classpath = resolver.resolve(&files)?;
        embedded::install(&scratch.path().join("runner"), &jdk, &classpath, store)?;

        let contents = project_files(&folder.join(&module), store.folder());
        let libraries: Vec<_> = classpath.entries.iter().map(|entry| hash_library(entry, store)).collect();
        let sources: Vec<_> =
            files.iter().map(|file| (&file.path, Hash::of_bytes(&file.bytes), file.is_test)).collect();
        let build_key = Key::new("classes", 1).with(&jdk.version).with(&libraries).with(&sources);
        let patterns: Vec<_> = options.tests.iter().map(glob::Pattern::as_str).collect();
        let fingerprint = build_key
            .with(&embedded::version())
            .with(&hash_files(&folder.join(&module), &contents))
            .with(&(&options.jvm_args, patterns, options.test_timeout))
            .hash();
        let mut project = Self {
            idle: Mutex::default(),
            scratch,
            folder,
            source: source.clone(),
            files,
            fingerprint,
            module,
            contents,
            jdk,
            classpath,
            options: options.clone(),
            javac_options: Vec::new(),
            classes: BTreeMap::new(),
            copies: AtomicUsize::new(0),
        };
        project.build(build_key, store)?;
        Ok(project)
    }

    /// A JVM for this thread. It is kept warm for the next caller when dropped.
    pub fn runner(&self) -> Runner<'_> {
        Runner::new(self, self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop().unwrap_or_default())
    }

    /// What went wrong while finding libraries, short of an error.
    pub fn notes(&self) -> &[String] {
        &self.classpath.notes
    }

    pub fn libraries(&self) -> &[PathBuf] {
        &self.classpath.entries
    }

    pub fn jdk_home(&self) -> &Path {
        &self.jdk.home
    }

    /// The main and test classes, with their resources.
    pub fn classes_folder(&self) -> PathBuf {
        self.scratch.path().join("classes")
    }

    /// The index in `files` of the source of a class, given by its binary name.
    pub fn file_of(&self, class: &str) -> Option<usize> {
        self.classes.get(class).copied()
    }

    pub fn main_classes(&self) -> Vec<&str> {
        self.classes.iter().filter(|(_, file)| !self.files[**file].is_test).map(|(name, _)| &**name).collect()
    }

    /// The limits of a test whose needs are not known.
    pub fn full_limits(&self) -> Limits {
        Limits { steps: u64::MAX, millis: self.options.test_timeout.as_millis() as u64 }
    }

    /// Every top-level class of the test source that may hold tests.
    pub fn whole_suite(&self) -> Vec<Selection> {
        let is_wanted = |name: &str| {
            let simple = name.rsplit('.').next().unwrap_or(name);
            match &self.options.tests[..] {
                // Integration tests, which `mvn test` leaves out too.
                [] => !simple.strip_suffix("IT").is_some_and(|rest| rest.ends_with(char::is_lowercase)),
                patterns => patterns.iter().any(|pattern| pattern.matches(name) || pattern.matches(simple)),
            }
        };
        let holders = self
            .classes
            .iter()
            .filter(|(name, file)| self.files[**file].is_test && !name.contains('$') && is_wanted(name));
        holders.map(|(name, _)| Selection { test: TestId::whole(name), limits: self.full_limits() }).collect()
    }

    pub fn has_chosen_tests(&self) -> bool {
        !self.options.tests.is_empty()
    }

    /// Makes these classes the whole suite. None means all.
    pub fn choose_tests(&mut self, classes: &[String]) {
        self.options.tests = classes.iter().filter_map(|class| glob::Pattern::new(class).ok()).collect();
        self.fingerprint = Hash::of(&(self.fingerprint, classes));
    }

    pub(super) fn javac_options(&self) -> &[String] {
        &self.javac_options
    }

    pub(super) fn take_back(&self, worker: Worker) {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).push(worker);
    }

    /// A new copy of the module, for one JVM to run in.
    pub(super) fn working_copy(&self) -> Result<PathBuf> {
        let copy = self.scratch.path().join(format!("work-{}", self.copies.fetch_add(1, Ordering::Relaxed)));
        copy_files(&self.folder.join(&self.module), &self.contents, &copy)?;
        // Tests of Maven projects count on this folder for their output.
        let made = [copy.join("target"), copy.with_extension("tmp")].map(fs::create_dir_all);
        made.into_iter()
            .filter_map(Result::err)
            .find(|error| error.kind() != std::io::ErrorKind::AlreadyExists)
            .map_or(Ok(()), |error| Err(Error::io(&copy, error)))?;
        Ok(copy)
    }

    pub(super) fn start_jvm(&self, working_copy: &Path) -> Result<Machine> {
        let runner = self.scratch.path().join("runner");
        let mut java = self.jdk.command("java");
        java.current_dir(working_copy).args(JVM_OPTIONS);
        java.arg(format!("-Djava.io.tmpdir={}", working_copy.with_extension("tmp").display()))
            .args(&self.options.jvm_args);
        java.arg("-cp")
            .arg(std::env::join_paths([&runner, &self.classpath.asm]).unwrap_or_default())
            .arg("eapr.runner.Main");
        let mut machine = Machine::start(java)?;
        let libraries: Vec<_> = self.libraries().iter().map(|entry| entry.to_string_lossy()).collect();
        let mut set_up = Request::new(request::SET_UP);
        set_up.bytes(&*self.classes_folder().to_string_lossy()).bytes(&*runner.to_string_lossy()).strings(&libraries);
        machine.send(&mut set_up);
        Ok(machine)
    }

    fn build(&mut self, key: Key, store: &Store) -> Result<()> {
        let folder = self.classes_folder();
        fs::create_dir_all(&folder).map_err(|error| Error::io(&folder, error))?;
        let (javac_options, classes) = match store.get(key) {
            Some(built) => built,
            None => self.compile_all().inspect(|built| _ = store.put(key, built))?,
        };
        self.javac_options = javac_options;
        for root in self.resource_roots(&classes) {
            let beside = root.ends_with("java").then(|| root.with_file_name("resources"));
            for root in std::iter::once(root).chain(beside).filter(|root| root.is_dir()) {
                let mut resources = project_files(&root, store.folder());
                resources.retain(|file| file.extension().is_none_or(|end| end != "java" && end != "class"));
                copy_files(&root, &resources, &folder)?;
            }
        }
        for class in classes {
            let path = folder.join(class.name.replace('.', "/") + ".class");
            make_parent(&path)?;
            fs::write(&path, &class.bytes).map_err(|error| Error::io(&path, error))?;
            self.classes.insert(class.name, class.source);
        }
        Ok(())
    }

    /// The source roots, and the folders at which packages begin: a plain folder's only root may lie above those.
    fn resource_roots(&self, classes: &[CompiledClass]) -> BTreeSet<PathBuf> {
        let package_root = |class: &CompiledClass| {
            let (package, _) = class.name.rsplit_once('.')?;
            let folder = Path::new(&self.files[class.source].path).parent()?;
            folder.ancestors().nth(package.split('.').count()).filter(|_| folder.ends_with(package.replace('.', "/")))
        };
        let declared = self.source.source_roots.iter().chain(&self.source.test_roots).map(Path::new);
        declared.chain(classes.iter().filter_map(package_root)).map(|root| self.folder.join(root)).collect()
    }

    fn compile_all(&self) -> Result<(Vec<String>, Vec<CompiledClass>)> {
        let sources: Vec<_> = self.files.iter().map(|file| (&*file.path, &*file.text)).collect();
        let mut runner = self.runner();
        let mut failures = Vec::new();
        for options in self.jdk.language_levels() {
            match runner.compile_with(&options, &sources)? {
                Ok(classes) => return Ok((options, classes)),
                Err(errors) => failures.push(errors),
            }
        }
        Err(self.does_not_compile(&failures[0]))
    }

    fn does_not_compile(&self, errors: &[CompileError]) -> Error {
        const SHOWN: usize = 5;
        let mut message = format!("the project does not compile on JDK {}:", self.jdk.version);
        for error in errors.iter().take(SHOWN) {
            message += &format!("\n{error}");
        }
        if errors.len() > SHOWN {
            message += &format!("\nand {} more", errors.len() - SHOWN);
        }
        let remedy = "mend the source, name a missing library with --classpath, or choose another JDK with --jdk";
        Error::new(message).help(self.notes().iter().fold(remedy.to_owned(), |help, note| format!("{help}\n{note}")))
    }
}

impl std::fmt::Display for CompileError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if !self.path.is_empty() {
            write!(f, "{}:{}: ", self.path, self.line)?;
        }
        f.write_str(&self.message.split_whitespace().collect::<Vec<_>>().join(" "))
    }
}

fn read_sources(source: &Source) -> Result<Vec<JavaFile>> {
    let tree = Sources::new(None).open(source)?;
    let mut files = Vec::new();
    for (role, is_test) in [(Role::Main, false), (Role::Test, true)] {
        for file in tree.files(role)?.iter().filter(|file| !file.path.ends_with("module-info.java")) {
            let bytes = tree.read(file)?;
            files.push(JavaFile { path: file.path.to_string(), text: text(&bytes).0.into_owned(), bytes, is_test });
        }
    }
    // A plain folder may keep its tests among its other classes.
    if !files.iter().any(|file| file.is_test) {
        for file in &mut files {
            file.is_test = file.text.contains("org.junit") || file.text.contains("junit.framework");
        }
        files.sort_by_key(|file| file.is_test);
    }
    if !files.iter().any(|file| file.is_test) {
        return Err(Error::new("the project has no JUnit tests")
            .help("add a test that fails because of the bug, under src/test/java or test"));
    }
    Ok(files)
}

/// The deepest folder with a build file that holds every root.
fn module_of(source: &Source, folder: &Path) -> PathBuf {
    let roots = || source.source_roots.iter().chain(&source.test_roots).map(Path::new);
    let holds_all = |module: &&Path| roots().all(|root| root.starts_with(module));
    let has_build = |module: &&Path| BUILD_FILES.iter().any(|name| folder.join(module).join(name).is_file());
    roots().take(1).flat_map(Path::ancestors).filter(holds_all).find(has_build).unwrap_or(Path::new("")).to_owned()
}

/// A patch that is saved into the project does not count, so that a search can still resume.
fn hash_files(folder: &Path, files: &[PathBuf]) -> Hash {
    let is_saved_patch =
        |file: &Path| file.iter().count() == 1 && file.extension().is_some_and(|end| end == "patch" || end == "diff");
    let hashes = files
        .iter()
        .filter(|file| !is_saved_patch(file))
        .map(|file| (file.to_string_lossy(), hash_file(&folder.join(file))));
    Hash::of(&hashes.collect::<Vec<_>>())
}

fn hash_library(entry: &Path, store: &Store) -> Option<Hash> {
    if entry.is_dir() { Some(hash_files(entry, &project_files(entry, store.folder()))) } else { hash_file(entry) }
}

fn hash_file(path: &Path) -> Option<Hash> {
    Some(Hash(*blake3::Hasher::new().update_reader(fs::File::open(path).ok()?).ok()?.finalize().as_bytes()))
}
