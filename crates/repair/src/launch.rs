//! Running a declared tool on a copy of the project, and gathering what it offers as patches.

use std::ffi::OsStr;
use std::fs;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::Instant;

use eapr_assess::{ChangedFile, Patch};
use eapr_base::error::{Error, Result};
use eapr_base::process;
use eapr_base::text::text;
use eapr_jvm::{Project, copy_project};
use serde_json::Value;

use super::attempt::Subject;
use super::tool::{DeclaredTool, PLACEHOLDER};

/// How much of the end of a tool's output is kept, and searched for a diff.
const LOG_BYTES: u64 = 1 << 20;

pub struct Launched {
    /// `None` if it was stopped at its time limit.
    pub status: Option<ExitStatus>,
    pub seconds: f64,
    pub log: String,
    /// Each with where it came from, in order.
    pub offers: Vec<(String, Result<Patch>)>,
}

pub fn launch(tool: &DeclaredTool, subject: &Subject) -> Result<Launched> {
    let project = subject.project;
    let scratch = tempfile::Builder::new().prefix("eapr-").tempdir().map_err(Error::temporary)?;
    let [copy, classes, log] = ["project", "classes", "log"].map(|name| scratch.path().join(name));
    copy_project(&project.folder, &copy, subject.store.folder())?;
    copy_project(&project.classes_folder(), &classes, subject.store.folder())?;
    let study = std::path::absolute(subject.study.join(".")).map_err(|error| Error::io(subject.study, error))?;
    let places = Places { tool, subject, copy: &copy, classes: &classes, study: study.components().collect() };
    let pattern = tool.patches.as_ref().map(|pattern| places.fill(pattern, glob::Pattern::escape));
    let matches = || pattern.as_ref().map(|pattern| matching(&copy, pattern)).unwrap_or_default();
    let stamp = |path: &Path| fs::metadata(path).and_then(|about| about.modified()).ok();
    let there_before: Vec<_> = matches().into_iter().map(|path| (stamp(&path), path)).collect();

    let arguments: Vec<_> = tool.command.iter().map(|argument| places.fill(argument, str::to_owned)).collect();
    let mut command = Command::new(program(&arguments[0], &places.study));
    command.args(&arguments[1..]).current_dir(&copy).env("JAVA_HOME", project.jdk_home());
    let start = Instant::now();
    let status = process::run(&mut command, &log, tool.limit())?;
    let (seconds, log) = (start.elapsed().as_secs_f64(), tail(&log).map_err(|error| Error::io(&log, error))?);

    let mut offers = Vec::new();
    for path in matches().into_iter().filter(|path| !there_before.contains(&(stamp(path), path.clone()))) {
        let name = path.strip_prefix(&copy).unwrap_or(&path).display().to_string();
        match diffs_in(&path, tool.field.as_deref()) {
            Ok(diffs) => offers.extend(diffs.iter().map(|diff| (name.clone(), Patch::read(diff, project)))),
            Err(error) => offers.push((name, Err(error))),
        }
    }
    if pattern.is_none() && Patch::is_diff(&log) {
        offers.push(("its output".into(), Patch::read(&log, project)));
    }
    let in_place = pattern.is_none().then(|| changes_in(&copy, project)).filter(|patch| !patch.files.is_empty());
    offers.extend(in_place.map(|patch| ("its change to the source".into(), Ok(patch))));
    Ok(Launched { status, seconds, log, offers })
}

/// What the placeholders stand for.
struct Places<'a> {
    tool: &'a DeclaredTool,
    subject: &'a Subject<'a>,
    copy: &'a Path,
    classes: &'a Path,
    study: PathBuf,
}

impl Places<'_> {
    fn fill(&self, template: &str, quote: fn(&str) -> String) -> String {
        let value = |found: &regex::Captures| {
            if found[1].is_empty() { quote(&self.value(&found[2])) } else { found[0].to_owned() }
        };
        PLACEHOLDER.replace_all(template, value).into_owned()
    }

    fn value(&self, name: &str) -> String {
        let project = self.subject.project;
        match name {
            "project" => self.copy.display().to_string(),
            "study" => self.study.display().to_string(),
            "bug" => self.subject.id.to_owned(),
            "source_roots" => joined(&project.source.source_roots),
            "test_roots" => joined(&project.source.test_roots),
            "classes" => self.classes.display().to_string(),
            "classpath" => joined(project.libraries()),
            "failing" => {
                let classes: std::collections::BTreeSet<_> =
                    self.subject.spectrum.failing().map(|run| &run.test.holder).collect();
                joined(classes)
            }
            "jdk" => project.jdk_home().display().to_string(),
            "seconds" => self.tool.limit().as_secs().max(1).to_string(),
            "minutes" => self.tool.limit().as_secs().div_ceil(60).max(1).to_string(),
            _ => format!("{{{name}}}"),
        }
    }
}

/// As on a classpath.
fn joined(parts: impl IntoIterator<Item = impl AsRef<OsStr>>) -> String {
    let parts: Vec<_> = parts.into_iter().map(|part| part.as_ref().to_string_lossy().into_owned()).collect();
    parts.join(if cfg!(windows) { ";" } else { ":" })
}

/// A path is relative to the study, like every other in the pipeline file; a bare name is on the `PATH`.
fn program(named: &str, study: &Path) -> PathBuf {
    if named.contains(std::path::is_separator) { study.join(named) } else { named.into() }
}

fn matching(copy: &Path, pattern: &str) -> Vec<PathBuf> {
    let pattern = Path::new(&glob::Pattern::escape(&copy.to_string_lossy())).join(pattern);
    glob::glob(&pattern.to_string_lossy()).into_iter().flatten().flatten().filter(|path| path.is_file()).collect()
}

fn tail(log: &Path) -> std::io::Result<String> {
    let (mut file, mut bytes) = (fs::File::open(log)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(LOG_BYTES)))?;
    file.read_to_end(&mut bytes)?;
    Ok(text(&bytes).0.into_owned())
}

fn diffs_in(path: &Path, field: Option<&str>) -> Result<Vec<String>> {
    let content = text(&fs::read(path).map_err(|error| Error::io(path, error))?).0.into_owned();
    let Some(field) = field else { return Ok(vec![content]) };
    let json = serde_json::from_str(&content).map_err(|error| Error::new(format!("it is not JSON: {error}")))?;
    let mut diffs = Vec::new();
    collect(&json, &field.split('.').map(|key| key.trim_end_matches("[]")).collect::<Vec<_>>(), &mut diffs);
    Ok(diffs)
}

/// Follows `keys`, through every element of any list on the way.
fn collect(value: &Value, keys: &[&str], diffs: &mut Vec<String>) {
    match (value, keys) {
        (Value::Array(items), _) => items.iter().for_each(|item| collect(item, keys, diffs)),
        (Value::Object(fields), [key, rest @ ..]) => {
            fields.get(*key).into_iter().for_each(|inner| collect(inner, rest, diffs))
        }
        (Value::String(diff), []) if Patch::is_diff(diff) => diffs.push(diff.clone()),
        // Astor escapes its diffs twice.
        (Value::String(diff), []) => {
            let quoted = format!("\"{}\"", diff.replace('\n', "\\n").replace('\t', "\\t"));
            diffs.push(serde_json::from_str(&quoted).unwrap_or_else(|_| diff.clone()));
        }
        _ => {}
    }
}

/// Changes to the tests are not taken, so they cannot make a patch pass.
fn changes_in(copy: &Path, project: &Project) -> Patch {
    let changed = project.files.iter().filter(|file| !file.is_test).filter_map(|file| {
        let bytes = fs::read(copy.join(&file.path)).ok().filter(|bytes| *bytes != file.bytes)?;
        Some(ChangedFile { path: file.path.clone(), text: text(&bytes).0.into_owned() })
    });
    Patch { files: changed.collect() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn diffs_are_found_through_lists_and_unescaped_if_need_be() {
        let diff = "--- a/A.java\n+++ b/A.java\n@@ -1 +1 @@\n-\"\\n\"\n+b\n";
        let twice = serde_json::to_string(diff).unwrap().trim_matches('"').replace('/', "\\/");
        let json = serde_json::json!({ "patches": [{ "diff": diff }, { "other": 1 }, { "diff": [twice] }] });
        let mut diffs = Vec::new();
        collect(&json, &["patches", "diff"], &mut diffs);
        assert_eq!(diffs, [diff, diff]);
    }
}
