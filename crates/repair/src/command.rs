//! Another program as an engine. It runs on a copy of the project, and a patch that it offers counts only
//! if eapr itself sees the suite pass.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use eapr_base::{Error, ErrorKind, Result, process, text};
use eapr_jvm::{ChangedFile, JavaFile, Patch, Project, Validator, copy_project};
use serde_json::Value;

use super::engine::{Engine, PlausiblePatch, Repair, RepairTask, StopReason};
use super::launched::{program, tail};
use super::tool::{DeclaredTool, PLACEHOLDER};

/// Some tools offer thousands.
const MOST_VALIDATED: usize = 100;

/// The folder of classes, beside the copy of the project.
const CLASSES: &str = "classes";

pub struct CommandEngine {
    pub tool: DeclaredTool,
    /// The folder of the pipeline file.
    pub study: PathBuf,
}

impl CommandEngine {
    pub const TIME_LIMIT: Duration = Duration::from_secs(2 * 3600);
}

impl Engine for CommandEngine {
    fn repair(&self, task: &RepairTask) -> Result<Repair> {
        let CommandRun { status, seconds, log, offers } = launch(self, task)?;
        let mut validator = Validator::new(task.project, task.spectrum);
        let (mut tried, mut rejections, mut patches) = (Vec::new(), Vec::new(), Vec::new());
        for (origin, offer) in offers {
            match offer {
                Ok(patch) if tried.contains(&patch) => validator.counts.duplicates += 1,
                Ok(_) if tried.len() == MOST_VALIDATED => {}
                Ok(patch) => {
                    let Err(rejection) = validator.validate(&patch)? else {
                        let description = format!("in {origin}");
                        patches.push(PlausiblePatch::new(patch, description, Value::Null));
                        break;
                    };
                    rejections.push(format!("{origin}: {rejection}"));
                    tried.push(patch);
                }
                Err(error) if error.kind() == ErrorKind::Input => rejections.push(format!("{origin}: {error}")),
                Err(error) => return Err(error),
            }
        }
        let (stop, note) = match (status, rejections.first()) {
            (Some(exit), None) if !exit.success() && patches.is_empty() => {
                let last = log.lines().rfind(|line| !line.trim().is_empty() && !line.starts_with('\t'));
                if is_the_machines_fault(exit, &log) {
                    let (name, last) = (&self.tool.name, last.unwrap_or_default());
                    return Err(Error::environment(format!(
                        "the tool {name} could not run here ({exit}): {last:.200}"
                    ))
                    .help("mend the machine or the tool's `command`, or leave the tool out with --tools"));
                }
                (StopReason::Crashed, last.map_or(exit.to_string(), |last| format!("{exit}: {last:.200}")))
            }
            (_, first) => (
                if status.is_some() { StopReason::Finished } else { StopReason::OutOfTime },
                first.map(|first| format!("{} rejected, first {first}", rejections.len())).unwrap_or_default(),
            ),
        };
        let reported = |pattern: &Option<String>| reported_amount(pattern.as_ref()?, &log);
        let (tokens, money) =
            (reported(&self.tool.tokens_pattern).map(|it| it as u64), reported(&self.tool.money_pattern));
        Ok(Repair { patches, stop, counts: validator.counts, seconds, tokens, money, note, log, ..Repair::default() })
    }
}

/// Commas may group its thousands.
fn reported_amount(pattern: &str, log: &str) -> Option<f64> {
    let amount = regex::Regex::new(pattern).ok()?.captures_iter(log).last()?.get(1)?.as_str();
    let whole = amount.split('.').next()?;
    let is_grouped = whole.split(',').skip(1).all(|group| group.len() == 3) && !whole.starts_with("0,");
    amount.replace(',', "").parse().ok().filter(|amount: &f64| is_grouped && amount.is_finite() && *amount >= 0.0)
}

/// A shell ends with 126 or 127 when it cannot start a program. The rest are the words of the system and of `java`.
fn is_the_machines_fault(exit: ExitStatus, log: &str) -> bool {
    const SIGNS: [&str; 5] = [
        "No space left on device",
        "Disk quota exceeded",
        "Error: Unable to access jarfile",
        "Error occurred during initialization of VM",
        "insufficient memory for the Java Runtime Environment",
    ];
    matches!(exit.code(), Some(126 | 127)) || SIGNS.iter().any(|sign| log.contains(sign))
}

struct CommandRun {
    /// `None` if it was stopped at its time limit.
    status: Option<ExitStatus>,
    seconds: f64,
    log: String,
    /// Each with where it came from, in order.
    offers: Vec<(String, Result<Patch>)>,
}

fn launch(CommandEngine { tool, study }: &CommandEngine, task: &RepairTask) -> Result<CommandRun> {
    let (project, limit) = (task.project, task.limit.unwrap_or(CommandEngine::TIME_LIMIT));
    let scratch = tempfile::Builder::new().prefix("eapr-").tempdir().map_err(Error::temporary)?;
    let [copy, classes, log] = ["project", CLASSES, "log"].map(|name| scratch.path().join(name));
    copy_project(&project.folder, &copy, task.store.folder())?;
    copy_project(&project.classes_folder(), &classes, task.store.folder())?;
    let study = std::path::absolute(study.join(".")).map_err(|error| Error::io(study, error))?;
    let values = Placeholders { task, limit, copy: &copy, classes: &classes, study: study.components().collect() };
    let pattern = tool.patches.as_ref().map(|pattern| values.fill(pattern, glob::Pattern::escape));
    let matches = || pattern.as_ref().map(|pattern| matching(&copy, pattern)).unwrap_or_default();
    let stamp = |path: &Path| fs::metadata(path).and_then(|about| about.modified()).ok();
    let there_before: Vec<_> = matches().into_iter().map(|path| (stamp(&path), path)).collect();

    let arguments: Vec<_> = tool.command.iter().map(|argument| values.fill(argument, str::to_owned)).collect();
    let mut command = Command::new(program(&arguments[0], &values.study));
    command.args(&arguments[1..]).current_dir(&copy).env("JAVA_HOME", project.jdk_home());
    let start = Instant::now();
    let status = process::run(&mut command, &log, limit).map_err(|error| match error.kind() {
        ErrorKind::Environment => {
            error.help(format!("check the `command` of the tool {}, or leave it out with --tools", tool.name))
        }
        _ => error,
    })?;
    let (seconds, printed) = (start.elapsed().as_secs_f64(), tail(&log).map_err(Error::temporary)?);
    let log = text(&printed).0.into_owned();

    let mut offers = Vec::new();
    for path in matches().into_iter().filter(|path| !there_before.contains(&(stamp(path), path.clone()))) {
        let name = path.strip_prefix(&copy).unwrap_or(&path).display().to_string();
        if path.extension().is_some_and(|end| end == "java") {
            offers.push((name, patched_file(&path, project)));
            continue;
        }
        match diffs_in(&path, tool.field.as_deref()) {
            Ok(diffs) => offers.extend(diffs.iter().map(|diff| (name.clone(), Patch::read(diff, project)))),
            Err(error) => offers.push((name, Err(error))),
        }
    }
    if pattern.is_none() && Patch::is_diff(&log) {
        offers.push(("its output".into(), Patch::read(&printed, project)));
    }
    let in_place = pattern.is_none().then(|| changes_in(&copy, project)).filter(|patch| !patch.files.is_empty());
    offers.extend(in_place.map(|patch| ("its change to the source".into(), Ok(patch))));
    Ok(CommandRun { status, seconds, log, offers })
}

/// What the placeholders stand for.
struct Placeholders<'a> {
    task: &'a RepairTask<'a>,
    limit: Duration,
    copy: &'a Path,
    classes: &'a Path,
    study: PathBuf,
}

impl Placeholders<'_> {
    fn fill(&self, template: &str, quote: fn(&str) -> String) -> String {
        let value = |found: &regex::Captures| {
            if found[1].is_empty() { quote(&self.value(&found[2])) } else { found[0].to_owned() }
        };
        PLACEHOLDER.replace_all(template, value).into_owned()
    }

    fn value(&self, name: &str) -> String {
        let project = self.task.project;
        match name {
            "project" => self.copy.display().to_string(),
            "study" => self.study.display().to_string(),
            "bug" => self.task.bug.to_owned(),
            "source_roots" => joined(&project.source.source_roots),
            "test_roots" => joined(&project.source.test_roots),
            "classes" => self.classes.display().to_string(),
            "relative_classes" => Path::new("..").join(CLASSES).display().to_string(),
            "classpath" => joined(project.libraries()),
            "failing" => {
                let classes: std::collections::BTreeSet<_> =
                    self.task.spectrum.failing().map(|run| &run.test.holder).collect();
                joined(classes)
            }
            "jdk" => project.jdk_home().display().to_string(),
            "seconds" => self.limit.as_secs().max(1).to_string(),
            "minutes" => self.limit.as_secs().div_ceil(60).max(1).to_string(),
            _ => format!("{{{name}}}"),
        }
    }
}

/// As on a classpath.
fn joined(parts: impl IntoIterator<Item = impl AsRef<OsStr>>) -> String {
    let parts: Vec<_> = parts.into_iter().map(|part| part.as_ref().to_string_lossy().into_owned()).collect();
    parts.join(if cfg!(windows) { ";" } else { ":" })
}

fn matching(copy: &Path, pattern: &str) -> Vec<PathBuf> {
    let pattern = Path::new(&glob::Pattern::escape(&copy.to_string_lossy())).join(pattern);
    glob::glob(&pattern.to_string_lossy()).into_iter().flatten().flatten().filter(|path| path.is_file()).collect()
}

fn diffs_in(path: &Path, field: Option<&str>) -> Result<Vec<Vec<u8>>> {
    let content = fs::read(path).map_err(|error| Error::io(path, error))?;
    let Some(field) = field else { return Ok(vec![content]) };
    let json =
        serde_json::from_str(&text(&content).0).map_err(|error| Error::new(format!("it is not JSON: {error}")))?;
    let mut diffs = Vec::new();
    collect(&json, &field.split('.').map(|key| key.trim_end_matches("[]")).collect::<Vec<_>>(), &mut diffs);
    Ok(diffs.into_iter().map(String::into_bytes).collect())
}

/// A whole file, as the new text of the source whose path ends most like its own.
fn patched_file(path: &Path, project: &Project) -> Result<Patch> {
    let shared_tail = |file: &&JavaFile| {
        file.path.rsplit('/').zip(path.iter().rev()).take_while(|(own, offered)| own == offered).count()
    };
    let known = project.files.iter().filter(|file| shared_tail(file) > 0);
    let Some(file) = known.max_by_key(|file| (shared_tail(file), !file.is_test)).filter(|file| !file.is_test) else {
        return Err(Error::new("it is named like no file of the main source"));
    };
    let bytes = fs::read(path).map_err(|error| Error::io(path, error))?;
    Ok(Patch { files: vec![ChangedFile { path: file.path.clone(), text: file.decode(&bytes) }] })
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
        Some(ChangedFile { path: file.path.clone(), text: file.decode(&bytes) })
    });
    Patch { files: changed.collect() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cost_is_the_last_one_printed_and_a_decimal_comma_is_not_misread() {
        let read = |log| reported_amount(r"cost (\S+)", log);
        assert_eq!(
            ["cost 1\ncost 1,200.5", "cost 0,25", "cost -1", "free"].map(read),
            [Some(1200.5), None, None, None]
        );
    }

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
