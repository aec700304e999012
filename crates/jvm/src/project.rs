//! A folder of Java source, made ready to run: its JDK, its libraries and its classes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use eapr_base::{Error, Hash, Memo, Result, Store, Unkeyed, text};
use eapr_source::{Role, Sources};
use eapr_tables::{Location, Source};
use serde::{Serialize, Serializer};

use super::build_tools::BUILD_FILES;
use super::classpath::ClasspathResolver;
use super::embedded;
use super::jdk::Jdk;
use super::options::Options;
use super::plan::{TestId, TestLimits, TestSelection};
use super::pool::JvmPool;
use super::runner::{CompileError, CompiledClass, Runner};
use super::workspace::{copy_files, make_parent, project_files};
use crate::classpath::Classpath;

pub struct JavaFile {
    /// Relative to the project's folder.
    pub path: String,
    pub bytes: Vec<u8>,
    pub text: String,
    pub is_test: bool,
}

pub struct Project {
    pub folder: PathBuf,
    pub source: Source,
    /// The main source, then the tests.
    pub files: Vec<JavaFile>,
    /// Of all that can change a test's verdict, and of no path. It stands for the project in a cache key.
    fingerprint: Hash,
    pool: JvmPool,
    options: Options,
    /// Each class's index in `files`.
    classes: BTreeMap<String, usize>,
}

impl Serialize for Project {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.fingerprint.serialize(serializer)
    }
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
        let (module, classpath) = resolve(source, &folder, &files, scratch.path(), (&jdk, options, store))?;
        fs::create_dir(scratch.path().join("classes")).map_err(Error::temporary)?;
        embedded::install(&scratch.path().join("runner"), &jdk, &classpath, store)?;

        let module = folder.join(module);
        let (contents, jvm_args) = (project_files(&module, store.folder()), options.jvm_args.clone());
        let (idle, javac_options, main_classes, copies) = Default::default();
        let pool =
            JvmPool { idle, scratch, module, contents, jdk, classpath, jvm_args, javac_options, main_classes, copies };
        let compilation = Compilation {
            jdk: &pool.jdk.version,
            libraries: pool.classpath.entries.iter().map(|entry| hash_library(entry, store)).collect(),
            sources: files.iter().map(|file| (&*file.path, &*file.text)).collect(),
            pool: Unkeyed(&pool),
        };
        let (javac_options, classes) = store.memo(&compilation)?;
        let patterns: Vec<_> = options.tests.iter().map(glob::Pattern::as_str).collect();
        let fingerprint = Hash::of(&(
            compilation,
            Vec::from_iter(files.iter().map(|file| file.is_test)),
            hash_files(&pool.module, &pool.contents),
            (&options.jvm_args, patterns, options.test_timeout),
        ));
        let (source, options, pool) = (source.clone(), options.clone(), JvmPool { javac_options, ..pool });
        let mut project = Self { folder, source, files, fingerprint, pool, options, classes: BTreeMap::new() };
        project.install(classes, store)?;
        Ok(project)
    }

    /// A JVM for this thread. It is kept warm for the next caller when dropped.
    pub fn runner(&self) -> Runner<'_> {
        Runner::new(&self.pool)
    }

    /// What went wrong while finding libraries, short of an error.
    pub fn notes(&self) -> &[String] {
        &self.pool.classpath.notes
    }

    pub fn libraries(&self) -> &[PathBuf] {
        &self.pool.classpath.entries
    }

    pub fn jdk_home(&self) -> &Path {
        &self.pool.jdk.home
    }

    /// The main and test classes, with their resources.
    pub fn classes_folder(&self) -> PathBuf {
        self.pool.classes_folder()
    }

    /// The index in `files` of the source of a class, given by its binary name.
    pub fn file_of(&self, class: &str) -> Option<usize> {
        self.classes.get(class).copied()
    }

    pub fn main_classes(&self) -> Vec<&str> {
        self.classes.iter().filter(|(_, file)| !self.files[**file].is_test).map(|(name, _)| &**name).collect()
    }

    /// The limits of a test whose needs are not known.
    pub fn full_limits(&self) -> TestLimits {
        TestLimits { steps: u64::MAX, millis: self.options.test_timeout.as_millis() as u64 }
    }

    /// Every top-level class of the test source that may hold tests.
    pub fn whole_suite(&self) -> Vec<TestSelection> {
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
        holders.map(|(name, _)| TestSelection { test: TestId::whole(name), limits: self.full_limits() }).collect()
    }

    pub fn has_chosen_tests(&self) -> bool {
        !self.options.tests.is_empty()
    }

    /// Makes these classes the whole suite. None means all.
    pub fn choose_tests(&mut self, classes: &[String]) {
        self.options.tests = classes.iter().filter_map(|class| glob::Pattern::new(class).ok()).collect();
        self.fingerprint = Hash::of(&(self.fingerprint, classes));
    }

    fn install(&mut self, classes: Vec<CompiledClass>, store: &Store) -> Result<()> {
        let folder = self.classes_folder();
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
        self.pool.main_classes = self.main_classes().into_iter().map(str::to_owned).collect();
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
}

#[derive(Serialize)]
struct Compilation<'a> {
    jdk: &'a str,
    libraries: Vec<Option<Hash>>,
    /// Paths and texts.
    sources: Vec<(&'a str, &'a str)>,
    pool: Unkeyed<&'a JvmPool>,
}

impl Memo for Compilation<'_> {
    /// With the options of the first language level that compiles.
    type Output = (Vec<String>, Vec<CompiledClass>);
    type Error = Error;
    const NAME: &'static str = "classes";
    const CODE: &'static str = env!("EAPR_CODE");

    fn compute(&self) -> Result<Self::Output> {
        let (pool, mut failures) = (self.pool.0, Vec::new());
        let mut runner = Runner::new(pool);
        for options in pool.jdk.language_levels() {
            match runner.compile_with(&options, &self.sources)? {
                Ok(classes) => return Ok((options, classes)),
                Err(errors) => failures.push(errors),
            }
        }
        Err(does_not_compile(&failures[0], pool))
    }
}

/// The libraries that [`Project::open`] would find, with nothing compiled.
pub(crate) fn classpath_of(source: &Source, folder: &Path, means: (&Jdk, &Options, &Store)) -> Result<Classpath> {
    let scratch = tempfile::Builder::new().prefix("eapr-").tempdir().map_err(Error::temporary)?;
    Ok(resolve(source, folder, &read_sources(source)?, scratch.path(), means)?.1)
}

/// The project's module, and its libraries.
fn resolve(
    source: &Source,
    folder: &Path,
    files: &[JavaFile],
    scratch: &Path,
    (jdk, options, store): (&Jdk, &Options, &Store),
) -> Result<(PathBuf, Classpath)> {
    let module = module_of(source, folder);
    let resolver = ClasspathResolver { folder, module: &module, scratch, jdk, options, store };
    let classpath = resolver.resolve(&Vec::from_iter(files.iter().map(|file| &*file.text)))?;
    Ok((module, classpath))
}

fn does_not_compile(errors: &[CompileError], pool: &JvmPool) -> Error {
    const SHOWN: usize = 5;
    let mut message = format!("the project does not compile on JDK {}:", pool.jdk.version);
    message.extend(errors.iter().take(SHOWN).map(|error| format!("\n{error}")));
    if errors.len() > SHOWN {
        message += &format!("\nand {} more", errors.len() - SHOWN);
    }
    let remedy = "mend the source, name a missing library with --classpath, or choose another JDK with --jdk";
    Error::new(message)
        .help(pool.classpath.notes.iter().fold(remedy.to_owned(), |help, note| format!("{help}\n{note}")))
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
        .map(|file| (file.to_string_lossy(), Hash::of_file(&folder.join(file))));
    Hash::of(&hashes.collect::<Vec<_>>())
}

pub(crate) fn hash_library(entry: &Path, store: &Store) -> Option<Hash> {
    if entry.is_dir() { Some(hash_files(entry, &project_files(entry, store.folder()))) } else { Hash::of_file(entry) }
}
