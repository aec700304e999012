//! Finds a project's source and test roots from the list of its files, in a folder or in git alike.

pub(crate) mod builds;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use eapr_base::text;
use eapr_base::words::some_of;
use eapr_tables::Failure;
use regex::Regex;

use self::builds::{ReadFile, Roots};
use crate::files::{DEFECTS4J, Role};

/// Where a project keeps its source.
pub struct Layout {
    /// What kind of project it is, for a sentence: `a Maven project`.
    pub kind: &'static str,
    /// By each module's folder, which is empty or ends in `/`.
    modules: BTreeMap<String, Roots>,
}

impl Layout {
    /// The layout of the project whose Java files and build files are `paths`.
    pub fn of(paths: &[&str], read: ReadFile<'_>) -> Self {
        let mut sources: Vec<&str> = paths.iter().copied().filter(|path| path.ends_with(".java")).collect();
        sources.sort_unstable();
        let files: BTreeSet<&str> = paths.iter().copied().collect();
        let holds_source = |root: &String| {
            let prefix = format!("{root}/");
            sources.get(sources.partition_point(|path| **path < *prefix)).is_some_and(|path| path.starts_with(&prefix))
        };
        let mut layout = Self { kind: "a folder of Java", modules: BTreeMap::new() };
        let mut has_top_build = false;
        for folder in module_folders(paths) {
            let (kind, mut roots) =
                builds::roots(folder, &|name| files.contains(format!("{folder}{name}").as_str()), read);
            roots.main.retain(holds_source);
            roots.test.retain(holds_source);
            if let Some(kind) = kind.filter(|_| folder.is_empty()) {
                (layout.kind, has_top_build) = (kind, true);
            }
            // A Defects4J checkout names its only roots, whatever other modules it has.
            let is_final = files.contains(DEFECTS4J) && folder.is_empty() && !roots.main.is_empty();
            if !(roots.main.is_empty() && roots.test.is_empty()) {
                layout.modules.insert(folder.to_owned(), roots);
            }
            if is_final {
                break;
            }
        }
        // With no build at the top, a stray `src/main/java` must not hide the rest of a plain folder.
        let (main, test) = layout.roots();
        let covered = || sources.iter().filter(|path| role_of(path, &main, &test).is_some()).count();
        if main.is_empty() || !(has_top_build || layout.modules.contains_key("") || 2 * covered() > sources.len()) {
            layout.modules = BTreeMap::from([(String::new(), plain_roots(&sources, read))]);
        }
        layout
    }

    /// The source roots and the test roots.
    pub fn roots(&self) -> (Vec<String>, Vec<String>) {
        let all = |of: fn(&Roots) -> &Vec<String>| self.modules.values().flat_map(of).cloned().collect();
        (all(|roots| &roots.main), all(|roots| &roots.test))
    }

    /// Keeps only the modules whose tests fail, if they have source of their own, and says so.
    pub fn narrow(&mut self, paths: &[&str], failures: &[Failure]) -> Option<String> {
        let classes: BTreeSet<&str> = failures.iter().map(|failure| failure.class.as_str()).collect();
        let failing: Vec<&str> =
            paths.iter().copied().filter(|path| classes.iter().any(|class| declares(path, class))).collect();
        let fails = |roots: &Roots| failing.iter().any(|path| role_of(path, &roots.main, &roots.test).is_some());
        let kept: BTreeMap<_, _> = self.modules.clone().into_iter().filter(|(_, roots)| fails(roots)).collect();
        if kept.len() == self.modules.len() || kept.values().all(|roots| roots.main.is_empty()) {
            return None;
        }
        let name = |folder: &String| {
            if folder.is_empty() { "the top module" } else { folder.trim_end_matches('/') }.to_owned()
        };
        let (names, all) = (kept.keys().map(name).collect::<Vec<_>>(), self.modules.len());
        self.modules = kept;
        Some(format!("of {all} modules, kept {}, where the tests fail", some_of(&names, 3)))
    }
}

/// The role of the nearest root that holds `path`. A root of both kinds is the program's.
pub fn role_of(path: &str, main: &[String], test: &[String]) -> Option<Role> {
    let depth = |root: &String| match path.strip_prefix(root.as_str()) {
        _ if root == "." => Some(0),
        Some(rest) if rest.is_empty() || rest.starts_with('/') => Some(root.len()),
        _ => None,
    };
    match (main.iter().filter_map(depth).max(), test.iter().filter_map(depth).max()) {
        (None, None) => None,
        (main, test) => Some(if test > main { Role::Test } else { Role::Main }),
    }
}

/// The package that a Java file declares.
pub fn package_of(source: &str) -> Option<String> {
    static PACKAGE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?mR)(?:^|\*/)\s*package\s+([^\s;]+)\s*;").expect("the pattern is valid"));
    Some(PACKAGE.captures(source)?[1].to_owned())
}

/// Whether `path` is where the class with this binary name would be written.
pub(super) fn declares(path: &str, class: &str) -> bool {
    let top_level = class.split('$').next().unwrap_or(class);
    let Some(mut parts) = path.strip_suffix(".java").map(|path| path.rsplit('/')) else { return false };
    top_level.rsplit('.').all(|name| parts.next() == Some(name))
}

/// The top, and each folder with a build file or Maven's layout. A project among another's resources is none,
/// and nor is Gradle's own code.
fn module_folders<'a>(paths: &[&'a str]) -> BTreeSet<&'a str> {
    let folder_of = |path: &&'a str| match path.ends_with(".java") {
        true => ["src/main/java/", "src/test/java/"].iter().find_map(|root| path.find(root)).map(|at| &path[..at]),
        false => Some(&path[..path.rfind('/').map_or(0, |slash| slash + 1)]),
    };
    let is_resource =
        |folder: &str| ["src/main/", "src/test/", "src/it/", "buildSrc/"].iter().any(|part| folder.contains(part));
    let folders = paths.iter().filter_map(folder_of).filter(|folder| folder.ends_with('/') && !is_resource(folder));
    folders.chain([""]).collect()
}

/// With no build to ask, tests are what lies in a test folder, or is named like a test and uses a test library.
fn plain_roots(sources: &[&str], read: ReadFile<'_>) -> Roots {
    let main = vec![".".to_owned()];
    let is_inside = |path: &str, folder: &str| path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'));
    let folders = ["src/test", "src/tests", "test", "tests"].into_iter();
    let mut test: Vec<String> =
        folders.filter(|folder| sources.iter().any(|path| is_inside(path, folder))).map(String::from).collect();
    let is_test = |path: &str| {
        let name = path.rsplit('/').next().unwrap_or(path);
        let uses_library =
            |source: &str| ["org.junit", "junit.framework", "org.testng"].iter().any(|name| source.contains(name));
        (name.contains("Test") || name.contains("TEST"))
            && read(path).is_some_and(|bytes| uses_library(&text(&bytes).0))
    };
    let loose = sources.iter().filter(|path| !test.iter().any(|folder| is_inside(path, folder)) && is_test(path));
    test.extend(loose.map(|path| path.to_string()).collect::<Vec<_>>());
    if !sources.iter().any(|path| role_of(path, &main, &test) == Some(Role::Main)) {
        test.clear();
    }
    Roots { main, test }
}
