//! Building a project in a scratch folder, with every file where its own build would put it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use eapr_base::{Cause, Error, Hash, Result, Store, Unkeyed};
use eapr_tables::{Location, Source};

use super::build::{Description, Outline, Product, ProjectFiles, describe, inside, placed, rooted, under};
use super::compilation::Compilation;
use super::java_file::{Charset, JavaFile};
use super::jdk::Jdk;
use super::launch::{Launcher, TestSuite, surroundings};
use super::options::Options;
use super::pool::{JavacRun, JvmPool};
use super::test_classes::{TestClass, holders};
use super::workspace::{copy_files, hash_library, project_files, write};
use super::{embedded, frameworks};

pub const ALL_CLASSES: &str = "classes";

/// The parts of a `Project`, which says what each is.
pub struct Assembly {
    pub folder: PathBuf,
    pub source: Source,
    pub files: Vec<JavaFile>,
    pub warnings: Vec<String>,
    pub untested_modules: Vec<String>,
    pub fingerprint: Hash,
    pub pool: JvmPool,
    pub classes: BTreeMap<String, usize>,
    pub test_classes: Vec<String>,
    pub resource_folders: Vec<(String, String)>,
    pub libraries: Vec<PathBuf>,
}

/// A file to compile. Its path is from the project's folder, or leads up out of it.
struct UnitFile {
    file: JavaFile,
    unit: usize,
    is_generated: bool,
}

/// A project's description, with its source read and its test frameworks found.
pub struct Prepared {
    description: Description,
    sources: Vec<UnitFile>,
    /// The project's folder, from the top of the build.
    prefix: String,
    jdk: Jdk,
}

impl Prepared {
    /// It compiles nothing, though a build tool may.
    pub fn of(source: &Source, options: &Options, store: &Store) -> Result<Self> {
        let jdk = Jdk::find(options.jdk.as_deref())?;
        let mut description = describe(source, &jdk, options, store)?;
        let Description { files, outline, jars, warnings } = &mut description;
        let is_own =
            outline.units.iter().flat_map(|unit| &unit.files).all(|file| under(&file.0, &files.prefix).is_some());
        let prefix = if is_own { files.prefix.clone() } else { String::new() };
        if !is_own {
            warnings.push(format!("the tests need other modules, so paths are from {}", files.top.display()));
        }
        let sources = read_sources(outline, files, &prefix, options)?;
        if !sources.iter().any(|source| source.file.is_test) {
            return Err(Error::new("the project has no JUnit or TestNG tests")
                .because(Cause::NoTests)
                .help("add a test that fails because of the bug, under src/test/java or test"));
        }
        for suite in &mut outline.suites {
            let is_its = |unit: usize| suite.outputs.contains(&rooted(&outline.units[unit].outputs[1]));
            let tests: Vec<&str> = sources.iter().filter(|it| is_its(it.unit)).map(|it| &*it.file.text).collect();
            let units: Vec<usize> = (0..outline.units.len()).filter(|&unit| is_its(unit)).collect();
            if suite.frameworks.is_empty() {
                suite.frameworks = frameworks::imported(&tests);
            }
            let entries: Vec<PathBuf> = suite.classpath.iter().map(|entry| placed(entry, &files.top).into()).collect();
            let supplied = frameworks::supply(suite, &entries, &tests, jars)?;
            let [first, last] = [supplied.first, supplied.last]
                .map(|jars| Vec::from_iter(jars.iter().map(|it| it.to_string_lossy().into_owned())));
            let complete = |classpath: &mut Vec<String>| *classpath = [&first[..], classpath, &last].concat();
            complete(&mut suite.classpath);
            units.into_iter().for_each(|unit| complete(&mut outline.units[unit].classpath));
        }
        Ok(Self { description, sources, prefix, jdk })
    }

    /// The entries of the suites' classpaths that are not the project's own classes and resources, each once.
    pub fn libraries(&self, root: &Path) -> Vec<PathBuf> {
        let Outline { units, suites, .. } = &self.description.outline;
        let mut seen: BTreeSet<String> =
            units.iter().flat_map(|unit| unit.outputs.iter().chain([&unit.resources])).map(|it| rooted(it)).collect();
        let entries =
            suites.iter().flat_map(|suite| &suite.classpath).chain(units.iter().flat_map(|unit| &unit.classpath));
        entries.filter(|entry| seen.insert((*entry).clone())).map(|entry| placed(entry, root).into()).collect()
    }

    pub fn warnings(&self) -> &[String] {
        &self.description.warnings
    }
}

fn read_sources(outline: &Outline, project: &ProjectFiles, prefix: &str, options: &Options) -> Result<Vec<UnitFile>> {
    let mut sources: Vec<UnitFile> = Vec::new();
    for (place, unit) in outline.units.iter().enumerate() {
        let charset = Charset::named(unit.encoding.as_deref())?;
        for (path, is_test) in &unit.files {
            let bytes = match outline.products.get(path) {
                Some(Product::Text(text)) => text.clone().into_bytes(),
                Some(Product::Bytes(bytes)) => bytes.clone(),
                Some(Product::Copy(original)) => project.read(original)?,
                None => project.read(path)?,
            };
            let file = JavaFile::in_charset(under(path, prefix).unwrap_or(path), bytes, *is_test, charset);
            sources.push(UnitFile { file, unit: place, is_generated: outline.products.contains_key(path) });
        }
    }
    for given in options.given_tests.iter().filter(|given| given.path.ends_with(".java")) {
        let shared = |known: &&UnitFile| {
            known.file.path.split('/').zip(given.path.split('/')).take_while(|(a, b)| a == b).count()
        };
        let unit = sources
            .iter()
            .filter(|known| known.file.is_test)
            .max_by_key(shared)
            .map_or(outline.units.len() - 1, |it| it.unit);
        sources.retain(|known| known.file.path != given.path);
        sources.push(UnitFile {
            file: JavaFile::new(&given.path, given.text.clone().into_bytes(), true),
            unit,
            is_generated: false,
        });
    }
    sources.sort_by_key(|source| (source.is_generated, source.file.is_test));
    Ok(sources)
}

impl Assembly {
    pub fn of(source: &Source, options: &Options, store: &Store) -> Result<Self> {
        let prepared = Prepared::of(source, options, store)?;
        let Prepared { description: Description { files: project, outline, warnings, .. }, sources, prefix, .. } =
            &prepared;
        let mut pool = lay_out(&prepared, options, store)?;
        let resource_folders = resource_folders(outline, prefix);
        for given in options.given_tests.iter().filter(|given| !given.path.ends_with(".java")) {
            for path in copies_of(&given.path, prefix, &resource_folders) {
                write(&pool.launcher.root().join(path), given.text.as_bytes())?;
            }
        }
        let with_warnings = |error: Error| {
            let help = warnings
                .iter()
                .fold(error.remedy().unwrap_or_default().to_owned(), |help, more| format!("{help}\n{more}"));
            error.help(help)
        };
        let CompiledUnits { classes, tests, hashes } = compile(&prepared, &mut pool, store).map_err(with_warnings)?;
        for (place, suite) in pool.suites.iter_mut().enumerate() {
            suite.holders = holders(&suite.declared, &tests, &options.tests, project, outline.is_plain);
            suite.holders.iter().for_each(|holder| pool.suites_of.entry(holder.clone()).or_default().push(place));
        }
        pool.main_classes =
            classes.iter().filter(|(_, file)| !sources[**file].file.is_test).map(|(name, _)| name.clone()).collect();
        merge_outputs(outline, &pool, store)?;

        let libraries = prepared.libraries(&pool.launcher.root());
        let portable = pool.suites.iter().map(|suite| {
            let classpath = suite.declared.classpath.iter().map(|entry| inside(entry).unwrap_or_default()).collect();
            (super::build::Suite { classpath, ..suite.declared.clone() }, &suite.holders)
        });
        let fingerprint = Hash::of(&(
            (hashes, Vec::from_iter(project.hashes()), &outline.products, Vec::from_iter(portable)),
            Vec::from_iter(libraries.iter().map(|entry| hash_library(entry, store.folder()))),
            Vec::from_iter(sources.iter().map(|it| (&it.file.path, it.file.is_test))),
            (&options.jvm_args, options.test_timeout, &options.given_tests, pool.launcher.confinement, surroundings()),
        ));
        let folder = if prefix.is_empty() { project.top.clone() } else { project.top.join(prefix) };
        let roots = |is_test| {
            let units = outline.units.iter().filter(|unit| unit.files.first().is_some_and(|file| file.1 == is_test));
            let roots = units.flat_map(|unit| &unit.roots).filter(|root| project.under(root).next().is_some());
            roots
                .filter_map(|root| under(root, prefix))
                .map(|root| if root.is_empty() { "." } else { root }.to_owned())
                .collect()
        };
        let location = Location::Folder(folder.clone());
        let source = match outline.is_plain {
            true => Source { location, ..source.clone() },
            false => Source { location, source_roots: roots(false), test_roots: roots(true) },
        };
        let test_classes = tests.into_iter().filter(|class| class.has_tests).map(|class| class.name).collect();
        let (warnings, untested_modules) = (warnings.clone(), outline.untested.clone());
        let files =
            prepared.sources.into_iter().filter(|source| !source.is_generated).map(|source| source.file).collect();
        Ok(Self {
            folder,
            source,
            files,
            warnings,
            untested_modules,
            fingerprint,
            pool,
            classes,
            test_classes,
            resource_folders,
            libraries,
        })
    }
}

/// Copies the project and the build's products, and installs the runner.
fn lay_out(prepared: &Prepared, options: &Options, store: &Store) -> Result<JvmPool> {
    let Prepared { description: Description { files, outline, jars, .. }, jdk, prefix, .. } = prepared;
    let scratch = tempfile::Builder::new().prefix("eapr-").tempdir().map_err(Error::temporary)?;
    let launcher = Launcher {
        scratch: dunce::canonicalize(scratch.path()).map_err(Error::temporary)?,
        jdk: jdk.clone(),
        asm: frameworks::asm(&prepared.libraries(&files.top), jars)?,
        jvm_args: options.jvm_args.clone(),
        confinement: options.confinement(),
    };
    let root = launcher.root();
    launcher.make_folders()?;
    copy_files(&files.top, &files.paths(), &root)?;
    for (path, product) in &outline.products {
        match product {
            Product::Copy(original) => write(&root.join(path), &files.read(original)?)?,
            Product::Text(text) => write(&root.join(path), placed(text, &root).as_bytes())?,
            Product::Bytes(bytes) => write(&root.join(path), bytes)?,
        }
    }
    let outputs: Vec<String> =
        outline.units.iter().flat_map(|unit| &unit.outputs).map(|output| rooted(output)).collect();
    let mut suites = Vec::new();
    for (place, declared) in outline.suites.iter().enumerate() {
        let mut declared = declared.clone();
        declared.jvm_args.retain(|argument| !(argument.starts_with("-javaagent") && argument.contains("jacoco")));
        for folder in
            outputs.iter().chain([&declared.folder, &format!("{}/target", declared.folder)]).filter_map(|it| inside(it))
        {
            fs::create_dir_all(root.join(folder)).map_err(Error::temporary)?;
        }
        let runner = launcher.scratch.join(format!("runner-{place}"));
        let classpath =
            [launcher.asm.clone()].into_iter().chain(declared.classpath.iter().map(|it| placed(it, &root).into()));
        embedded::install_runner(&runner, &declared.frameworks, &Vec::from_iter(classpath), jdk, store)?;
        let outputs = declared.classpath.iter().filter(|entry| outputs.contains(entry)).cloned().collect();
        suites.push(TestSuite { declared, runner, outputs, holders: Vec::new() });
    }
    let mut pool = JvmPool::new(scratch, launcher, suites);
    (pool.prefix, pool.refusal) = (prefix.clone(), options.check_confinement().err());
    Ok(pool)
}

/// What compiling every unit gives, beside the class files.
#[derive(Default)]
struct CompiledUnits {
    /// Each class's source.
    classes: BTreeMap<String, usize>,
    tests: Vec<TestClass>,
    /// One for each unit.
    hashes: Vec<Hash>,
}

fn compile(prepared: &Prepared, pool: &mut JvmPool, store: &Store) -> Result<CompiledUnits> {
    let CompiledUnits { mut classes, mut tests, mut hashes } = CompiledUnits::default();
    let (root, mut known) = (pool.launcher.root(), BTreeMap::new());
    for (place, unit) in prepared.description.outline.units.iter().enumerate() {
        let own: Vec<usize> =
            (0..prepared.sources.len()).filter(|&file| prepared.sources[file].unit == place).collect();
        let run = JavacRun::of(unit, pool);
        let mut hash = |entry: &String| match Path::new(entry).is_dir() {
            true => hash_library(Path::new(entry), store.folder()),
            false => *known.entry(entry.clone()).or_insert_with(|| Hash::of_file(Path::new(entry))),
        };
        let compilation = Compilation {
            jdk: &prepared.jdk.version,
            options: &run.options,
            libraries: run.classpath.iter().chain(&run.processors).map(&mut hash).collect(),
            has_processors: !run.processors.is_empty(),
            sources: own
                .iter()
                .map(|&file| &prepared.sources[file].file)
                .map(|file| (&*file.path, &*file.text))
                .collect(),
            means: Unkeyed((pool, &run)),
        };
        let (options, output) = store.memo(&compilation)?;
        hashes.push(Hash::of(&compilation));
        for (name, bytes) in &output.resources {
            write(&root.join(&unit.outputs[0]).join(name), bytes)?;
        }
        for class in output.classes {
            let file = class.source.map(|source| own[source]);
            let source = file.map(|file| &prepared.sources[file]);
            let output = &unit.outputs[usize::from(source.is_some_and(|source| source.file.is_test))];
            write(&root.join(output).join(class.name.replace('.', "/") + ".class"), &class.bytes)?;
            let tested = source.filter(|source| source.file.is_test);
            tests.extend(tested.map(|source| TestClass::new(&class.name, output, &class.bytes, &source.file.text)));
            if let Some(file) = file.filter(|&file| !prepared.sources[file].is_generated) {
                classes.entry(class.name).or_insert(file);
            }
        }
        pool.unit_of.extend(own.iter().map(|&file| (prepared.sources[file].file.path.clone(), place)));
        pool.units.push(JavacRun { options, ..run });
    }
    Ok(CompiledUnits { classes, tests, hashes })
}

/// For tools and analyses that take one folder of classes.
fn merge_outputs(outline: &Outline, pool: &JvmPool, store: &Store) -> Result<()> {
    let (all, mut seen) = (pool.launcher.scratch.join(ALL_CLASSES), BTreeSet::new());
    let mut folders: Vec<_> =
        outline.units.iter().flat_map(|unit| unit.outputs.iter().chain([&unit.resources])).collect();
    folders.dedup();
    for folder in folders.iter().map(|folder| pool.launcher.root().join(folder)) {
        let mut files = project_files(&folder, store.folder());
        files.retain(|file| seen.insert(file.clone()));
        copy_files(&folder, &files, &all)?;
    }
    Ok(())
}

/// Each folder of resources from the project's folder, with the folder from the top that the build copies it to.
fn resource_folders(outline: &Outline, prefix: &str) -> Vec<(String, String)> {
    let mut folders = BTreeSet::new();
    for unit in &outline.units {
        let beside = unit.roots.iter().filter_map(|root| Some(format!("{}resources", root.strip_suffix("java")?)));
        folders.extend(beside.map(|folder| (folder, unit.resources.clone())));
        for (path, product) in &outline.products {
            let Product::Copy(original) = product else { continue };
            let outputs = unit.outputs.iter().chain([&unit.resources]);
            let copied = outputs.filter_map(|output| Some((original.strip_suffix(under(path, output)?)?, output)));
            folders.extend(copied.map(|(folder, output)| (folder.trim_end_matches('/').to_owned(), output.clone())));
        }
    }
    folders.into_iter().filter_map(|(folder, output)| Some((under(&folder, prefix)?.to_owned(), output))).collect()
}

/// A file of the project's folder, and wherever the build copies it to, from the top.
pub fn copies_of(path: &str, prefix: &str, resource_folders: &[(String, String)]) -> Vec<String> {
    let copies =
        resource_folders.iter().filter_map(|(folder, output)| Some(format!("{output}/{}", under(path, folder)?)));
    copies.chain(inside(&format!("{}/{path}", rooted(prefix)))).collect()
}
