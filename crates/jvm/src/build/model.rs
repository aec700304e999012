//! How a project compiles and which tests it has, whoever said so.
//!
//! A path inside the project starts with [`ROOT`], so that the model holds for any copy of it.

use std::path::{Path, PathBuf};

use eapr_tables::manifest::clean_root;
use serde::{Deserialize, Serialize};

use super::filter::PathFilter;

pub const ROOT: &str = "${eapr.root}";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct BuildModel {
    pub units: Vec<Unit>,
    pub suites: Vec<Suite>,
    /// What the build makes beside classes, by its path from the top: resources and generated source.
    pub products: Vec<(String, Product)>,
    /// Whether it ran a step that may read the Java source or its classes, so that the products depend on them.
    pub reads_source: bool,
    /// Maven's local repository.
    pub repository: Option<PathBuf>,
}

/// One run of javac.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Unit {
    pub module: String,
    pub is_test: bool,
    pub roots: Vec<String>,
    /// Of the paths under a root.
    pub sources: PathFilter,
    pub encoding: Option<String>,
    pub options: Vec<String>,
    pub classpath: Vec<String>,
    /// `None` finds them on the classpath.
    pub processors: Option<Vec<String>>,
    pub output: String,
    pub resources: String,
    /// Jars of its output, by which other units may name it.
    pub archives: Vec<String>,
}

/// Test classes that share a JVM.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct Suite {
    pub module: String,
    /// Where the tests run.
    pub folder: String,
    /// Where their classes are.
    pub outputs: Vec<String>,
    pub classpath: Vec<String>,
    pub jvm_args: Vec<String>,
    pub environment: Vec<(String, String)>,
    /// Of the paths of class files.
    pub classes: PathFilter,
    /// With none, every framework that the tests import.
    pub frameworks: Vec<Framework>,
    pub included_tags: Vec<String>,
    pub excluded_tags: Vec<String>,
    /// TestNG's, which take the place of `classes`.
    pub suite_files: Vec<String>,
    pub assertions: bool,
    pub jvm_for_each_class: bool,
    /// The version of JUnit Jupiter to get, if the classpath has none.
    pub jupiter: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Framework {
    /// And JUnit 3.
    JUnit4,
    Platform,
    TestNg,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Product {
    /// Of a file of the project.
    Copy(String),
    /// It may hold [`ROOT`].
    Text(String),
    Bytes(Vec<u8>),
}

impl Default for Suite {
    fn default() -> Self {
        Self {
            module: ROOT.to_owned(),
            folder: ROOT.to_owned(),
            outputs: Vec::new(),
            classpath: Vec::new(),
            jvm_args: Vec::new(),
            environment: Vec::new(),
            classes: PathFilter::default(),
            frameworks: Vec::new(),
            included_tags: Vec::new(),
            excluded_tags: Vec::new(),
            suite_files: Vec::new(),
            assertions: true,
            jvm_for_each_class: false,
            jupiter: None,
        }
    }
}

impl BuildModel {
    /// Every entry of a classpath that lies outside the project.
    pub fn libraries(&self) -> impl Iterator<Item = &String> {
        let of_units = self.units.iter().flat_map(|unit| unit.classpath.iter().chain(unit.processors.iter().flatten()));
        of_units.chain(self.suites.iter().flat_map(|suite| &suite.classpath)).filter(|entry| inside(entry).is_none())
    }
}

/// The path from the top of the project, which is empty for the top itself. `None` if it lies elsewhere.
pub fn inside(path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.strip_prefix(ROOT)?.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// The reverse of [`inside`].
pub fn rooted(path: &str) -> String {
    clean_root(path).filter(|path| path != ".").map_or(ROOT.to_owned(), |path| format!("{ROOT}/{path}"))
}

/// `text` for the copy of the project that is at `root`.
pub fn placed(text: &str, root: &Path) -> String {
    text.replace(ROOT, &root.to_string_lossy())
}

/// The rest of `path`, if it lies under `folder`. Both are from the top.
pub fn under<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    match folder {
        "" | "." => Some(path),
        _ => {
            path.strip_prefix(folder).and_then(|rest| if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') })
        }
    }
}
