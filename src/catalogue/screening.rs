//! Which tools cannot run a project. Only what its files state counts, so a file that cannot be read rules nothing out.

use std::path::Path;

use eapr_base::text;
use eapr_select::selector::recommendation::SetAside;
use eapr_select::selector::{Limits, MeasuredBug};
use eapr_source::{Discovered, Role, SourceFile, Sources, Tree, discover};
use eapr_tables::{Failure, Location};

use super::build_release::{StatedRelease, stated_release};
use super::entries::{CatalogueEntry, entry_named};
use super::source_signs::{TestFramework, newest_syntax, test_frameworks};

/// Sets aside the tools that cannot run the project at `path`. One that `limits` names stays, with a warning.
pub fn set_aside_unfit_tools(bug: &mut MeasuredBug, path: &Path, failing: &[String], limits: &Limits) {
    let Some(needs) = ProjectNeeds::of(path, failing) else { return };
    for tool in &bug.model.tools {
        let Some(reason) = entry_named(&tool.name).and_then(|entry| needs.unmet_by(entry)) else { continue };
        if limits.tools.is_empty() {
            bug.set_aside.push(SetAside::new(tool.name.clone(), reason));
        } else if limits.names(&tool.name) {
            bug.warnings.push(format!("{} is kept as you asked, but {reason}", tool.name));
        }
    }
}

struct ProjectNeeds {
    /// The version of Java, and what shows it.
    java: Option<(u32, String)>,
    /// What shows that JUnit 3 and 4 will not do.
    newer_framework: Option<String>,
}

impl ProjectNeeds {
    fn of(path: &Path, failing: &[String]) -> Option<Self> {
        let Discovered { source, failures, .. } = discover(path, failing).ok()?;
        let Location::Folder(top) = &source.location else { return None };
        let tree = Sources::new(None).open(&source).ok()?;
        let (main, tests) = (tree.files(Role::Main).ok()?, tree.files(Role::Test).ok()?);
        let read = |file: &str| Some(text(&std::fs::read(top.join(file)).ok()?).0.into_owned());
        // A build that states a level leaves out any file with newer syntax.
        let java = match stated_release(&source.source_roots, &read) {
            Some(StatedRelease { release, file }) => Some((release, format!("{file} asks for Java {release}"))),
            None => java_by_syntax(&tree, main.iter().chain(&tests)),
        };
        Some(Self { java, newer_framework: newer_framework(&tree, &tests, &failures) })
    }

    fn unmet_by(&self, tool: &CatalogueEntry) -> Option<String> {
        let framework = self.newer_framework.as_ref().filter(|_| tool.needs_old_junit);
        let framework = framework.map(|sign| format!("it runs only JUnit 3 and 4, and {sign}"));
        let java = self.java.as_ref().zip(tool.newest_java).filter(|((needed, _), newest)| needed > newest);
        let java = java.map(|((_, sign), newest)| format!("it takes Java {newest} at most, and {sign}"));
        [framework, java].into_iter().flatten().reduce(|first, second| format!("{first}; {second}"))
    }
}

fn java_by_syntax<'a>(tree: &Tree, files: impl Iterator<Item = &'a SourceFile>) -> Option<(u32, String)> {
    let signs = files.filter_map(|file| Some((newest_syntax(&text(&tree.read(file).ok()?).0)?, &file.path)));
    let ((release, what), path) = signs.max_by_key(|((release, _), _)| *release)?;
    Some((release, format!("{path} has {what} (Java {release})")))
}

/// A tool must see a test fail, so the failing tests decide if their files are known.
fn newer_framework(tree: &Tree, tests: &[SourceFile], failures: &[Failure]) -> Option<String> {
    let file_of = |failure: &Failure| {
        let tail = format!("{}.java", failure.class.split('$').next()?.replace('.', "/"));
        tests.iter().find(|file| Path::new(&file.path).ends_with(&tail))
    };
    let failing = failures.iter().map(file_of).collect::<Option<Vec<_>>>().filter(|files| !files.is_empty());
    let (which, files) = failing.map_or_else(|| ("tests", tests.iter().collect()), |files| ("failing tests", files));
    let mut used = Vec::new();
    for file in files {
        used.extend(test_frameworks(&text(&tree.read(file).ok()?).0));
        if used.contains(&TestFramework::OldJUnit) {
            return None;
        }
    }
    let names = [(TestFramework::Jupiter, "JUnit 5"), (TestFramework::TestNg, "TestNG")];
    let names: Vec<_> = names.into_iter().filter(|(it, _)| used.contains(it)).map(|(_, name)| name).collect();
    (!names.is_empty()).then(|| format!("the {which} are written for {}", names.join(" and ")))
}
