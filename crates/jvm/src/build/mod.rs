//! One model of how a project builds: from Maven or Gradle if it can run, and else from what its files plainly say.

mod asked;
mod files;
mod filter;
mod goals;
mod model;
mod outline;
mod plain;
mod pom;
mod tools;

use std::path::{Path, PathBuf};

use asked::BuildQuery;
use eapr_base::{Error, Result, Store};
use eapr_source::{Role, Sources, discover};
use eapr_tables::{Location, Source};
pub use files::ProjectFiles;
pub use filter::PathFilter;
use model::BuildModel;
pub use model::{Framework, Product, Suite, inside, placed, rooted, under};
pub use outline::{Outline, SourceUnit};
use plain::GradleWords;
use tools::BuildTool;

use crate::jars::{Artifact, Jars, expand};
use crate::jdk::Jdk;
use crate::options::Options;

/// A project as its build sees it.
pub struct Description {
    pub files: ProjectFiles,
    pub outline: Outline,
    pub jars: Jars,
    /// What went wrong, short of an error.
    pub warnings: Vec<String>,
}

pub fn describe(source: &Source, jdk: &Jdk, options: &Options, store: &Store) -> Result<Description> {
    let Location::Folder(folder) = &source.location else {
        return Err(Error::new("a revision must be checked out before it is run").help("name a folder"));
    };
    let folder = dunce::canonicalize(folder).map_err(|error| Error::io(folder, error))?;
    let mut files = ProjectFiles::list(&folder, store);
    let whole = discover(&files.top, &[]).ok().map(|found| found.whole);
    files.roots = whole.iter().flat_map(|whole| whole.source_roots.iter().chain(&whole.test_roots)).cloned().collect();
    let from_top = |path: &String| inside(&format!("{}/{path}", rooted(&files.prefix))).unwrap_or_default();
    let is_whole = files.prefix.is_empty() && whole.is_some_and(|whole| whole.test_roots == source.test_roots);
    let tested: Vec<String> = match &options.modules[..] {
        [] if is_whole => Vec::new(),
        [] => source.test_roots.iter().map(from_top).collect(),
        modules => modules.iter().map(|module| from_top(&module.trim_start_matches(':').replace(':', "/"))).collect(),
    };

    let cache = std::path::absolute(store.folder()).map_err(|error| Error::io(store.folder(), error))?;
    let (mut jars, mut warnings) = (Jars::new(&cache, options.offline), Vec::new());
    let named: Vec<String> =
        expand(&options.classpath)?.iter().map(|entry| entry.to_string_lossy().into_owned()).collect();
    let tool = BuildTool::of(&files.top).filter(|_| !plain::is_defects4j(&folder));
    let mut model = None;
    if let Some(tool) = tool.filter(|_| named.is_empty()) {
        let module_at = |path: &String| {
            Path::new(path)
                .ancestors()
                .find(|it| files.top.join(it).join("pom.xml").is_file())
                .map(crate::workspace::slashed)
        };
        let mut modules: Vec<String> =
            tested.iter().filter_map(module_at).filter(|_| tool == BuildTool::Maven).collect();
        modules.dedup();
        match BuildQuery::new(tool, &modules, (&files, jdk, options, store)).answer()? {
            Ok(answer) => model = Some(answer),
            Err(complaint) => warnings.push(format!(
                "{tool:?} could not describe the project ({complaint}), so eapr goes by what the build files plainly say"
            )),
        }
    }
    jars.add_repository(model.as_ref().and_then(|model| model.repository.clone()));
    let mut find = |artifact: &Artifact| match named.is_empty() && !is_supplied(artifact) {
        true => jars.any_version(std::slice::from_ref(artifact)).map(texts).unwrap_or_else(|error| {
            warnings.extend(Some(error.to_string()).filter(|warning| !warnings.contains(warning)));
            Vec::new()
        }),
        false => Vec::new(),
    };
    let others = if named.is_empty() {
        texts(plain::vendored(&files.top.join(plain::module_of(source, &files))))
    } else {
        named.clone()
    };
    if model.is_none() && tool == Some(BuildTool::Maven) {
        let mut read = pom::model(&files, &mut find);
        read.units.iter_mut().for_each(|unit| unit.classpath.extend(others.clone()));
        read.suites.iter_mut().for_each(|suite| suite.classpath.extend(others.clone()));
        model = Some(read);
    }
    let outline = match model.and_then(|model| Outline::of_build(model, &files, &tested)) {
        Some(outline) => outline,
        None => without_a_build(source, &files, (&tested, options), others, tool, &mut find)?,
    };
    Ok(Description { outline: outline.adjusted(&files, options)?, files, jars, warnings })
}

fn without_a_build(
    source: &Source,
    files: &ProjectFiles,
    (tested, options): (&[String], &Options),
    mut libraries: Vec<String>,
    tool: Option<BuildTool>,
    find: &mut dyn FnMut(&Artifact) -> Vec<String>,
) -> Result<Outline> {
    let (tree, mut sources) = (Sources::new(None).open(source)?, Vec::new());
    for (role, is_test) in [(Role::Main, false), (Role::Test, true)] {
        let paths = tree
            .files(role)?
            .into_iter()
            .filter_map(|file| inside(&format!("{}/{}", rooted(&files.prefix), file.path)));
        let is_wanted =
            |path: &String| !is_test || options.modules.is_empty() || tested.iter().any(|it| under(path, it).is_some());
        sources.extend(paths.filter(is_wanted).map(|path| (path, is_test)));
    }
    // A plain folder may keep its tests among its other classes.
    if !sources.iter().any(|(_, is_test)| *is_test) {
        let imports =
            |text: String| ["org.junit", "junit.framework", "org.testng"].iter().any(|name| text.contains(name));
        sources.iter_mut().for_each(|(path, is_test)| *is_test = files.text(path).is_some_and(imports));
    }
    let is_script = |path: &&str| {
        (path.ends_with("build.gradle") || path.ends_with("build.gradle.kts")) && !path.starts_with("buildSrc/")
    };
    let scripts = files.hashes().map(|(path, _)| path).filter(is_script).filter_map(|path| files.text(path));
    let words = GradleWords::of(&scripts.filter(|_| tool == Some(BuildTool::Gradle)).collect::<String>());
    libraries.extend(words.dependencies.iter().flat_map(find));
    let mut model: BuildModel = plain::model(files, source, &sources, libraries);
    (model.units[0].encoding, model.units[0].options) = (words.encoding, words.options);
    model.suites[0].jvm_args.extend(words.jvm_args);
    let is_jupiter = |it: &&Artifact| it.name.starts_with("junit-jupiter") || it.name == "junit-bom";
    model.suites[0].jupiter = words.dependencies.iter().filter(is_jupiter).map(|it| it.version.clone()).max();
    Ok(Outline::of_folder(model, sources))
}

/// The test frameworks, which eapr finds with all that they need.
fn is_supplied(artifact: &Artifact) -> bool {
    ["junit", "org.junit", "org.junit.jupiter", "org.junit.platform", "org.junit.vintage", "org.testng"]
        .contains(&&*artifact.group)
}

fn texts(paths: Vec<PathBuf>) -> Vec<String> {
    paths.iter().map(|path| path.to_string_lossy().into_owned()).collect()
}
