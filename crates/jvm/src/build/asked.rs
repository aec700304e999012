//! The build tool's own word on a project, remembered by all that it depends on.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{env, fs};

use eapr_base::{Error, Hash, Memo, Result, Unkeyed};
use serde::Serialize;

use super::files::ProjectFiles;
use super::model::{BuildModel, Product, ROOT, inside, under};
use super::tools::{BuildTool, ToolRun};
use crate::jdk::Jdk;
use crate::options::Options;
use crate::workspace::{copy_files, slashed};

const VARIABLES: [&str; 8] = [
    "MAVEN_OPTS",
    "MAVEN_ARGS",
    "MAVEN_HOME",
    "GRADLE_OPTS",
    "GRADLE_USER_HOME",
    "JAVA_OPTS",
    "JAVA_TOOL_OPTIONS",
    "CI",
];
/// What the tools keep for themselves.
const NO_PRODUCTS: [&str; 8] =
    [".gradle/", ".kotlin/", ".mvn/", "/maven-status/", "build/tmp/", "build/reports/", "buildSrc/", "build/libs/"];

#[derive(Serialize)]
pub struct BuildQuery<'a> {
    tool: BuildTool,
    /// Every file but the Java source.
    files: Vec<(&'a str, Option<Hash>)>,
    /// The user's own settings of the tool, its version, and the variables that it or the build files read.
    settings: Vec<Option<Hash>>,
    jdk: &'a str,
    modules: &'a [String],
    may_use_wrapper: bool,
    means: Unkeyed<(&'a ProjectFiles, &'a Jdk, &'a Options, &'a eapr_base::Store)>,
}

/// The model, with a hash of the source that it was made from.
type Answer = (BuildModel, Hash);

impl<'a> BuildQuery<'a> {
    pub fn new(
        tool: BuildTool,
        modules: &'a [String],
        means: (&'a ProjectFiles, &'a Jdk, &'a Options, &'a eapr_base::Store),
    ) -> Self {
        let (project, jdk, ..) = means;
        let files = project.hashes().filter(|(path, _)| !project.is_source(path)).collect();
        let (settings, may_use_wrapper) = (settings(tool, project), project.prefix.is_empty());
        Self { tool, files, settings, jdk: &jdk.version, modules, may_use_wrapper, means: Unkeyed(means) }
    }

    /// The inner error is the tool's complaint. Its cause may pass, so only this process remembers it.
    pub fn answer(&self) -> Result<Result<BuildModel, String>> {
        static COMPLAINTS: Mutex<BTreeMap<Hash, String>> = Mutex::new(BTreeMap::new());
        let complaints = || COMPLAINTS.lock().unwrap_or_else(PoisonError::into_inner);
        let (project, _, options, store) = self.means.0;
        let holds = |(model, source): &Answer| {
            // A classpath names files of this machine, which may have gone since.
            (!model.reads_source || *source == project.source_hash())
                && model.libraries().all(|entry| Path::new(entry).exists())
        };
        if let Some(Ok((model, _))) =
            store.get::<Result<Answer, String>>(self.key()).filter(|known| known.as_ref().is_ok_and(holds))
        {
            return Ok(Ok(model));
        }
        let question = Hash::of(&(self.key(), project.source_hash(), options.offline));
        if let Some(complaint) = complaints().get(&question) {
            return Ok(Err(complaint.clone()));
        }
        let answer = self.compute()?;
        match &answer {
            Ok(_) => _ = store.put(self.key(), &answer),
            Err(complaint) => _ = complaints().insert(question, complaint.clone()),
        }
        Ok(answer.map(|(model, _)| model))
    }
}

impl Memo for BuildQuery<'_> {
    type Output = Result<Answer, String>;
    type Error = Error;
    const NAME: &'static str = "build";
    const CODE: &'static str = env!("EAPR_CODE");

    fn compute(&self) -> Result<Self::Output> {
        let (project, jdk, options, store) = self.means.0;
        let scratch = tempfile::Builder::new().prefix("eapr-").tempdir().map_err(Error::temporary)?;
        // The tool gives real paths, and Gradle names a project after its folder.
        let scratch = &dunce::canonicalize(scratch.path()).map_err(Error::temporary)?;
        let copy = &scratch.join("copy").join(project.top.file_name().unwrap_or("project".as_ref()));
        copy_files(&project.top, &project.paths(), copy)?;
        let (offline, &Self { may_use_wrapper, modules, .. }) = (options.offline, self);
        let mut model =
            match self.tool.ask(&ToolRun { copy, scratch, jdk, offline, may_use_wrapper, modules, store })? {
                Ok(model) => model,
                Err(complaint) => return Ok(Err(complaint)),
            };
        let is_there = |entry: &String| inside(entry).is_some() || Path::new(entry).exists();
        model.units.iter_mut().for_each(|unit| unit.classpath.retain(is_there));
        model.suites.iter_mut().for_each(|suite| suite.classpath.retain(is_there));
        // A root that eapr did not expect is in the key; one that it did expect may be a template or a resource.
        let compiled: Vec<_> =
            model.units.iter().flat_map(|unit| &unit.roots).filter_map(|root| inside(root)).collect();
        let is_compiled = |path: &str| compiled.iter().any(|root| under(path, root).is_some());
        model.reads_source |=
            modules.is_empty() && project.hashes().any(|(path, _)| project.is_source(path) && !is_compiled(path));
        model.products = products(copy, project, &model)?;
        Ok(Ok((model, project.source_hash())))
    }
}

/// The files that the build added or changed.
fn products(copy: &Path, project: &ProjectFiles, model: &BuildModel) -> Result<Vec<(String, Product)>> {
    let by_content: BTreeMap<_, _> = project.hashes().filter_map(|(path, hash)| Some((hash?, path))).collect();
    let (mut products, place) = (Vec::new(), copy.to_string_lossy());
    for entry in
        walkdir::WalkDir::new(copy).sort_by_file_name().into_iter().flatten().filter(|it| it.file_type().is_file())
    {
        let path = slashed(entry.path().strip_prefix(copy).unwrap_or(entry.path()));
        let hash = Hash::of_file(entry.path());
        let original = hash.and_then(|hash| by_content.get(&hash));
        // Unless another compiler ran, eapr makes every class again.
        let is_compiled = path.ends_with(".class") && original.is_none() && !model.reads_source;
        let is_needed = || {
            model.suites.iter().flat_map(|suite| &suite.classpath).any(|entry| inside(entry).as_ref() == Some(&path))
        };
        if is_compiled
            || project.hash(&path) == hash
            || NO_PRODUCTS.iter().any(|part| path.contains(part)) && !is_needed()
        {
            continue;
        }
        let product = match original {
            Some(original) => Product::Copy((*original).to_owned()),
            None => match String::from_utf8(fs::read(entry.path()).map_err(Error::temporary)?) {
                Ok(text) => Product::Text(text.replace(&*place, ROOT)),
                Err(binary) => Product::Bytes(binary.into_bytes()),
            },
        };
        products.push((path, product));
    }
    Ok(products)
}

fn settings(tool: BuildTool, project: &ProjectFiles) -> Vec<Option<Hash>> {
    let home = env::home_dir().unwrap_or_default();
    let gradle = env::var_os("GRADLE_USER_HOME").map_or(home.join(".gradle"), PathBuf::from);
    let program = tool.installed().and_then(|program| dunce::canonicalize(program).ok());
    let mut files = match tool {
        BuildTool::Maven => [".m2/settings.xml", ".m2/toolchains.xml", ".mavenrc"].map(|name| home.join(name)).to_vec(),
        BuildTool::Gradle => {
            ["gradle.properties", "init.gradle", "init.gradle.kts"].map(|name| gradle.join(name)).to_vec()
        }
    };
    let scripts = gradle.join("init.d").read_dir().into_iter().flatten().flatten().map(|script| script.path());
    files.extend(scripts.filter(|_| tool == BuildTool::Gradle).collect::<BTreeSet<_>>());
    files.extend(program.iter().flat_map(|program| [program.clone(), program.with_file_name("../conf/settings.xml")]));

    let is_script = |path: &&str| ["pom.xml", ".gradle", ".gradle.kts"].iter().any(|ending| path.ends_with(ending));
    let scripts: String =
        project.hashes().map(|(path, _)| path).filter(is_script).filter_map(|path| project.text(path)).collect();
    let is_read = |name: &str| {
        let is_named =
            [format!("env.{name}"), format!("'{name}'"), format!("\"{name}\"")].iter().any(|it| scripts.contains(it));
        VARIABLES.contains(&name) || name.starts_with("ORG_GRADLE_PROJECT_") || is_named
    };
    let variables =
        env::vars_os().map(|(name, value)| (name.to_string_lossy().into_owned(), value.into_encoded_bytes()));
    let variables: BTreeMap<_, _> = variables.filter(|(name, _)| is_read(name)).collect();
    files.iter().map(|file| Hash::of_file(file)).chain([Some(Hash::of(&variables))]).collect()
}
