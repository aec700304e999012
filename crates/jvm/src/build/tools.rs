//! Maven and Gradle: how each is started, and how its answer is read.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use eapr_base::{Error, Result, Store, process, text, write_atomically};

use super::goals::{self, Goal};
use super::model::{BuildModel, ROOT};
use crate::embedded;
use crate::jdk::Jdk;

/// Checks of style and licences, which say nothing of the tests and may fail a copy that has no history.
const MAVEN_SKIPS: &str = "maven.test.skip.exec jacoco.skip checkstyle.skip rat.skip enforcer.skip license.skip pmd.skip \
    spotless.check.skip spotless.apply.skip formatter.skip fmt.skip impsort.skip animal.sniffer.skip \
    maven.gitcommitid.skip maven.buildNumber.skip";

/// Of a complaint.
const MOST_WORDS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub enum BuildTool {
    Maven,
    Gradle,
}

/// What a run of a build tool needs.
pub struct ToolRun<'a> {
    /// A copy of the project, which the tool writes to.
    pub copy: &'a Path,
    /// An empty folder outside it.
    pub scratch: &'a Path,
    pub jdk: &'a Jdk,
    pub offline: bool,
    pub may_use_wrapper: bool,
    /// Only these and what they need, by their folders. With none, all.
    pub modules: &'a [String],
    pub store: &'a Store,
}

impl BuildTool {
    pub fn of(folder: &Path) -> Option<Self> {
        let has = |names: &[&str]| names.iter().any(|name| folder.join(name).is_file());
        let gradle = ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];
        has(&["pom.xml"]).then_some(Self::Maven).or(has(&gradle).then_some(Self::Gradle))
    }

    /// The program on the `PATH`.
    pub fn installed(self) -> Option<PathBuf> {
        process::on_path(if self == Self::Maven { "mvn" } else { "gradle" })
    }

    fn wrapper(self, is_windows: bool) -> &'static str {
        let [usual, on_windows] = if self == Self::Maven { ["mvnw", "mvnw.cmd"] } else { ["gradlew", "gradlew.bat"] };
        if is_windows { on_windows } else { usual }
    }

    /// Builds all that the tests need, and runs none. The inner error is the tool's complaint.
    pub fn ask(self, run: &ToolRun) -> Result<Result<BuildModel, String>> {
        let wrapper =
            Some(run.copy.join(self.wrapper(cfg!(windows)))).filter(|path| run.may_use_wrapper && path.is_file());
        // A wrapper names the version that the build needs, but may download it.
        let installed = self.installed();
        let programs = wrapper.filter(|_| !run.offline || installed.is_none()).into_iter().chain(installed.clone());
        let (answer, mut first_complaint) = (run.scratch.join("answer"), None);
        for program in programs {
            write_atomically(&answer, b"")?;
            let mut command = starter(&program, run.copy);
            command.current_dir(run.copy).env("JAVA_HOME", &run.jdk.home).env_remove("MAVEN_BASEDIR");
            command
                .arg("--quiet")
                .args(run.offline.then_some("--offline"))
                .arg(format!("-Deapr.answer={}", answer.display()));
            match self {
                Self::Maven => maven_arguments(&mut command, run)?,
                Self::Gradle => gradle_arguments(&mut command, run)?,
            }
            match process::output(&mut command)? {
                Ok(_) => return Ok(self.read(&text(&fs::read(&answer).map_err(Error::temporary)?).0, run.copy)),
                Err(printed) => first_complaint = first_complaint.or(Some(complaint(&printed, run.copy))),
            }
        }
        Ok(Err(first_complaint.unwrap_or("it is not installed".to_owned())))
    }

    fn read(self, answer: &str, copy: &Path) -> Result<BuildModel, String> {
        let copy = copy.to_string_lossy();
        if self == Self::Gradle {
            let mut all = BuildModel::default();
            for line in answer.replace(&copy.replace('\\', "\\\\"), ROOT).lines() {
                let one: BuildModel =
                    serde_json::from_str(line).map_err(|error| format!("its answer is unclear: {error}"))?;
                all.units.extend(one.units);
                all.suites.extend(one.suites);
                all.reads_source |= one.reads_source;
            }
            return Ok(all);
        }
        let (answer, mut all) = (answer.replace(&*copy, ROOT), Vec::<Goal>::new());
        for [key, value] in Vec::from_iter(answer.split('\0')).as_chunks().0 {
            match all.last_mut() {
                _ if *key == "goal" => all.push(Goal { name: (*value).to_owned(), settings: Vec::new() }),
                Some(goal) => goal.settings.push(((*key).to_owned(), (*value).to_owned())),
                None => {}
            }
        }
        Ok(goals::model(&all))
    }
}

/// A wrapper for the shell may have lost its right to be run. Those of Windows have an ending, and need none.
fn starter(program: &Path, copy: &Path) -> Command {
    if !program.starts_with(copy) || program.extension().is_some() {
        return Command::new(program);
    }
    let mut shell = Command::new("sh");
    shell.arg(program);
    shell
}

fn maven_arguments(command: &mut Command, run: &ToolRun) -> Result<()> {
    // Without this folder, Maven would take its extensions from one above the copy.
    fs::create_dir_all(run.copy.join(".mvn")).map_err(Error::temporary)?;
    let spy = run.scratch.join("spy");
    embedded::install_spy(&spy, run.jdk, run.store)?;
    command.args(["--batch-mode", "--threads", "1", "test", "-Dmaven.build.cache.enabled=false"]);
    command.arg(format!("-Dmaven.ext.class.path={}", spy.display()));
    command.args(MAVEN_SKIPS.split(' ').map(|property| format!("-D{property}=true")));
    if !run.modules.is_empty() {
        let folders = run.modules.iter().map(|module| if module.is_empty() { "." } else { module });
        command.args(["--also-make", "--projects", &Vec::from_iter(folders).join(",")]);
    }
    Ok(())
}

fn gradle_arguments(command: &mut Command, run: &ToolRun) -> Result<()> {
    // Without this file, Gradle would run one from above the copy.
    if ["settings.gradle", "settings.gradle.kts"].iter().all(|name| !run.copy.join(name).exists()) {
        write_atomically(&run.copy.join("settings.gradle"), b"")?;
    }
    let script = run.scratch.join("model.gradle");
    write_atomically(&script, include_bytes!("model.gradle"))?;
    // As properties, which a version that lacks the feature passes over.
    let features =
        ["configuration-cache", "unsafe.configuration-cache", "unsafe.isolated-projects", "parallel", "caching"];
    command.args(features.map(|feature| format!("-Dorg.gradle.{feature}=false")));
    command.args(["--no-daemon", "eaprModel", "--init-script"]).arg(script);
    Ok(())
}

fn complaint(printed: &str, copy: &Path) -> String {
    // Maven resets the terminal's colours even in batch mode, and names a missing artifact twice.
    let printed =
        printed.replace("\x1b[0m", "").replace(" and the artifact ", "\n").replace(&format!("{}/", copy.display()), "");
    let lines =
        || printed.lines().map(|line| line.trim_start_matches("[ERROR]").trim()).filter(|line| !line.is_empty());
    let signs =
        ["Could not", "not be resolved", "No plugin", "Non-resolvable", "not found", ".java:", "Failed to execute"];
    let telling = lines().find(|line| signs.iter().any(|words| line.contains(words)));
    let after_heading = lines().skip_while(|line| !line.contains("What went wrong")).nth(1);
    let line = telling.or(after_heading).or(lines().next()).unwrap_or("it failed");
    let line = line.split(" -> [Help").next().unwrap_or(line);
    line.split_inclusive(' ').take(MOST_WORDS).collect::<String>().trim_end_matches([' ', '.']).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_starts_its_own_wrapper() {
        let started = |tool: BuildTool, is_windows| {
            let command = starter(&Path::new("copy").join(tool.wrapper(is_windows)), Path::new("copy"));
            let words = std::iter::once(command.get_program()).chain(command.get_args());
            Vec::from_iter(words.map(|word| crate::workspace::slashed(word.as_ref()))).join(" ")
        };
        assert_eq!([false, true].map(|it| started(BuildTool::Maven, it)), ["sh copy/mvnw", "copy/mvnw.cmd"]);
        assert_eq!([false, true].map(|it| started(BuildTool::Gradle, it)), ["sh copy/gradlew", "copy/gradlew.bat"]);
    }
}
