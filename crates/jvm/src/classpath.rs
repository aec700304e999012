//! The libraries that a project's tests run with: its own, and whatever of JUnit they lack.

use std::fs::File;
use std::path::{Path, PathBuf};

use eapr_base::{Error, Memo, Result, Store, Unkeyed};
use serde::Serialize;

use super::build_tools::{BuildFile, is_junit};
use super::jars::{Artifact, Jars};
use super::jdk::Jdk;
use super::options::Options;
use super::workspace::copy_project;

const JUPITER_VERSION: &str = "5.10.2";
const JUPITER_API: &str = "org/junit/jupiter/api/Test.class";
/// Came with JUnit 4.5, the oldest that the runner can drive.
const JUNIT4: &str = "org/junit/runners/model/Statement.class";

pub struct Classpath {
    pub entries: Vec<PathBuf>,
    /// For the runner alone; the project never sees it.
    pub asm: PathBuf,
    pub junit4: bool,
    pub junit5: bool,
    pub notes: Vec<String>,
}

/// Where a project is, and what to resolve its libraries with.
pub struct ClasspathResolver<'a> {
    pub folder: &'a Path,
    /// The folder of the build file, relative to `folder`.
    pub module: &'a Path,
    pub scratch: &'a Path,
    pub jdk: &'a Jdk,
    pub options: &'a Options,
    pub store: &'a Store,
}

impl ClasspathResolver<'_> {
    pub fn resolve(&self, sources: &[&str]) -> Result<Classpath> {
        let cache = std::path::absolute(self.store.folder()).map_err(|error| Error::io(self.store.folder(), error))?;
        let jars = Jars::new(&cache, self.options.offline);
        let mut notes = Vec::new();
        let build = BuildFile::find(&self.folder.join(self.module))?;
        let mut entries = match &build {
            _ if !self.options.classpath.is_empty() => expand(&self.options.classpath)?,
            Some(build) if build.only_junit => Vec::new(),
            Some(build) => self.of_build(build, &jars, &mut notes)?,
            None => self.vendored(),
        };

        let junit5 = sources.iter().any(|text| text.contains("org.junit.jupiter"));
        let junit4 = !junit5 || sources.iter().any(|text| uses_junit4(text));
        if junit4 && provider(&entries, JUNIT4).is_none() {
            entries.splice(0..0, jars.any_version(&[Artifact::new("junit", "junit", "4.13.2")])?);
        }
        if junit4 && provider(&entries, "org/hamcrest/SelfDescribing.class").is_none() {
            entries.extend(jars.any_version(&[Artifact::new("org.hamcrest", "hamcrest-core", "1.3")])?);
        }
        if junit5 {
            let declared = build.iter().flat_map(|build| &build.declared);
            let version = declared
                .filter(|artifact| artifact.name.starts_with("junit-jupiter"))
                .map(|artifact| &*artifact.version);
            let version = version.filter(|version| version.starts_with(['5', '6'])).min().unwrap_or(JUPITER_VERSION);
            entries.extend(missing_jupiter(&entries, version, &jars)?);
        }
        let named = provider(&entries, "org/objectweb/asm/ClassReader.class").cloned();
        let asm = jars.any_version(&[Artifact::new("org.ow2.asm", "asm", "9.7.1")]).map(|mut found| found.remove(0));
        Ok(Classpath { asm: asm.or_else(|error| named.ok_or(error))?, entries, junit4, junit5, notes })
    }

    fn of_build(&self, build: &BuildFile, jars: &Jars, notes: &mut Vec<String>) -> Result<Vec<PathBuf>> {
        let module = self.folder.join(self.module);
        let above = module.ancestors().skip(1).take(3).map(|up| std::fs::read(up.join("pom.xml")).ok()).collect();
        let query = ClasspathQuery { text: &build.text, above, build: Unkeyed(build), resolver: Unkeyed(self) };
        // The answer names files of this machine, which may have gone since.
        if let Some(Ok(entries)) = self.store.get::<Result<Vec<PathBuf>, String>>(query.key())
            && entries.iter().all(|entry| entry.exists())
        {
            return Ok(entries);
        }
        let answer = query.compute()?;
        if answer.is_ok() {
            self.store.put(query.key(), &answer);
        }
        match answer {
            Ok(entries) => Ok(entries),
            Err(complaint) => {
                notes.push(format!(
                    "{:?} gave no classpath ({complaint}), so only the jars that {} names are used, without theirs",
                    build.tool,
                    build.path.file_name().unwrap_or_default().display()
                ));
                let mut entries = self.vendored();
                for artifact in build.declared.iter().filter(|artifact| !is_junit(artifact)) {
                    match jars.any_version(std::slice::from_ref(artifact)) {
                        Ok(found) => entries.extend(found),
                        Err(error) => notes.push(error.to_string()),
                    }
                }
                Ok(entries)
            }
        }
    }

    /// Jars that are kept with the source, as in most Ant projects.
    fn vendored(&self) -> Vec<PathBuf> {
        let folders = ["lib", "libs"].map(|name| self.folder.join(self.module).join(name));
        folders.iter().flat_map(|folder| jars_in(folder, usize::MAX)).collect()
    }
}

#[derive(Serialize)]
struct ClasspathQuery<'a> {
    text: &'a str,
    /// Any parent POMs.
    above: Vec<Option<Vec<u8>>>,
    build: Unkeyed<&'a BuildFile>,
    resolver: Unkeyed<&'a ClasspathResolver<'a>>,
}

impl Memo for ClasspathQuery<'_> {
    /// The entries, or the build tool's complaint.
    type Output = Result<Vec<PathBuf>, String>;
    type Error = Error;
    const NAME: &'static str = "classpath";
    const CODE: &'static str = env!("EAPR_CODE");

    fn compute(&self) -> Result<Self::Output> {
        let ClasspathResolver { folder, module, scratch, jdk, options, store } = self.resolver.0;
        let (module, copy) = (folder.join(module), scratch.join("build"));
        // The tool writes beside its build file, so it gets a copy, with any parent builds.
        let is_build = |folder: &&Path| {
            ["pom.xml", "settings.gradle", "settings.gradle.kts"].iter().any(|name| folder.join(name).is_file())
        };
        let top = module.ancestors().skip(1).take_while(is_build).last().unwrap_or(&module);
        copy_project(top, &copy, store.folder())?;
        let inside = module.strip_prefix(top).unwrap_or(Path::new(""));
        let original = |entry: PathBuf| entry.strip_prefix(&copy).map_or(entry.clone(), |inside| top.join(inside));
        let answer = self.build.0.classpath(&copy.join(inside), jdk, options.offline)?;
        Ok(answer.map(|entries| entries.into_iter().map(original).collect()))
    }
}

fn uses_junit4(text: &str) -> bool {
    let is_old = |(at, _)| !["jupiter", "platform"].iter().any(|new| text[at + "org.junit.".len()..].starts_with(new));
    text.contains("junit.framework") || text.match_indices("org.junit.").any(is_old)
}

/// Builds bring Jupiter's API, and leave the engine and launcher of its version to their test plugin.
fn missing_jupiter(entries: &[PathBuf], declared: &str, jars: &Jars) -> Result<Vec<PathBuf>> {
    let api =
        provider(entries, JUPITER_API).and_then(|jar| jar.file_stem()?.to_str()?.strip_prefix("junit-jupiter-api-"));
    let jupiter = api.unwrap_or(declared);
    let platform = jupiter.strip_prefix("5.").map_or(jupiter.to_owned(), |rest| format!("1.{rest}"));
    let needed = [
        (JUPITER_API, "org.junit.jupiter", "junit-jupiter-api", jupiter),
        ("org/junit/jupiter/params/ParameterizedTest.class", "org.junit.jupiter", "junit-jupiter-params", jupiter),
        ("org/junit/jupiter/engine/JupiterTestEngine.class", "org.junit.jupiter", "junit-jupiter-engine", jupiter),
        (
            "org/junit/platform/commons/util/Preconditions.class",
            "org.junit.platform",
            "junit-platform-commons",
            &platform,
        ),
        ("org/junit/platform/engine/TestEngine.class", "org.junit.platform", "junit-platform-engine", &platform),
        ("org/junit/platform/launcher/Launcher.class", "org.junit.platform", "junit-platform-launcher", &platform),
        ("org/opentest4j/AssertionFailedError.class", "org.opentest4j", "opentest4j", "1.3.0"),
        ("org/apiguardian/api/API.class", "org.apiguardian", "apiguardian-api", "1.1.2"),
    ];
    let absent = needed.iter().filter(|(class, ..)| provider(entries, class).is_none());
    let absent: Vec<_> = absent.map(|(_, group, name, version)| Artifact::new(group, name, version)).collect();
    if api.is_some() { jars.this_version(&absent) } else { jars.any_version(&absent) }
}

pub fn provider<'a>(entries: &'a [PathBuf], class_file: &str) -> Option<&'a PathBuf> {
    entries.iter().find(|entry| {
        let jar = || zip::ZipArchive::new(std::io::BufReader::new(File::open(entry).ok()?)).ok();
        entry.join(class_file).is_file() || jar().is_some_and(|jar| jar.index_for_name(class_file).is_some())
    })
}

/// The user's entries, with `dir/*` standing for the jars in `dir`, as it does for `java`.
fn expand(entries: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut expanded = Vec::new();
    for entry in entries.iter().filter(|entry| !entry.as_os_str().is_empty()) {
        let entry = std::path::absolute(entry).map_err(|error| Error::io(entry, error))?;
        let folder = entry.parent().filter(|_| entry.ends_with("*"));
        if !folder.unwrap_or(&entry).exists() {
            return Err(Error::new(format!("the classpath names {}, which does not exist", entry.display()))
                .help("give jars and folders of classes, joined as for `java -cp`"));
        }
        expanded.extend(folder.map_or_else(|| vec![entry.clone()], |folder| jars_in(folder, 1)));
    }
    Ok(expanded)
}

fn jars_in(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(folder).max_depth(depth).sort_by_file_name().into_iter().flatten();
    entries.map(walkdir::DirEntry::into_path).filter(|path| path.extension().is_some_and(|end| end == "jar")).collect()
}
