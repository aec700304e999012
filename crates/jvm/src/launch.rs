//! How a project's JVMs start: those that compile, and those that run a suite's tests.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use eapr_base::{Error, Hash, Result, process};

use super::build::{Suite, placed};
use super::confinement::{Confinement, Rules};
use super::embedded::adapters;
use super::jdk::Jdk;
use super::process::JvmProcess;
use super::wire::{Request, request};
use super::workspace::write_classpath_jar;

const FOR_ALL: [&str; 4] =
    ["-XX:-UsePerfData", "-XX:TieredStopAtLevel=1", "-Dfile.encoding=UTF-8", "-Djava.awt.headless=true"];
const FOR_TESTS: [&str; 4] = [
    // Every class comes from javac, and checking them again in each fresh loader is a third of a large project's time.
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
    "-XX:-OmitStackTraceInFastThrow",
    // A method grows with the candidates that it holds.
    "-XX:-DontCompileHugeMethods",
];
/// Lombok and other processors reach into javac.
const JAVAC_PACKAGES: [&str; 11] =
    ["api", "code", "comp", "file", "jvm", "main", "model", "parser", "processing", "tree", "util"];
/// Every `java` takes options from these.
const OPTION_VARIABLES: [&str; 3] = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"];

/// A project's scratch folder, and the means to run JVMs in it.
pub struct Launcher {
    pub scratch: PathBuf,
    pub jdk: Jdk,
    pub asm: PathBuf,
    /// The user's.
    pub jvm_args: Vec<String>,
    pub confinement: Confinement,
}

/// A suite that is ready to run.
pub struct TestSuite {
    pub declared: Suite,
    /// The folder of the runner's classes for its frameworks.
    pub runner: PathBuf,
    /// The entries of its classpath that hold the project's own classes.
    pub outputs: Vec<String>,
    /// The classes that it gives to the frameworks.
    pub holders: Vec<String>,
}

/// Of what a JVM takes from the machine, and can change a verdict.
pub fn surroundings() -> Hash {
    let names = ["TZ", "LANG", "LC_ALL", "LC_CTYPE", "LC_MESSAGES"].iter().chain(&OPTION_VARIABLES);
    let values: Vec<_> = names.map(|name| env::var(name).ok()).collect();
    Hash::of(&(values, Hash::of_file(Path::new("/etc/localtime"))))
}

impl Launcher {
    /// The unspoilt `project`, built, and an empty `tmp`. Tests run in a layer above it, or else in a copy of it.
    pub fn original(&self) -> PathBuf {
        self.scratch.join("work-0")
    }

    pub fn root(&self) -> PathBuf {
        self.original().join("project")
    }

    /// Where any JVM may leave a file for eapr.
    pub fn shared(&self) -> PathBuf {
        self.scratch.join("shared")
    }

    pub fn make_folders(&self) -> Result<()> {
        let folders = [self.root(), self.original().join("tmp"), self.shared(), self.scratch.join("changes")];
        folders.iter().try_for_each(fs::create_dir_all).map_err(Error::temporary)
    }

    /// The folders that a test's JVM sees through a layer.
    pub fn overlaid(&self) -> Vec<PathBuf> {
        [Confinement::folders_to_overlay(), &[self.original()]].concat()
    }

    /// In that JVM's view.
    pub fn changes_to(&self, place: usize) -> PathBuf {
        self.scratch.join(format!("changes/{place}/upper"))
    }

    pub fn compiler(&self, runner: &Path) -> Result<JvmProcess> {
        let rules = Rules { folder: self.root(), writable: vec![self.shared()], ..Rules::default() };
        let memory: Vec<_> = self.jvm_args.iter().filter(|it| it.starts_with("-Xm")).cloned().collect();
        let mut java = self.java(&rules, &self.shared(), &memory);
        let opened = JAVAC_PACKAGES
            .iter()
            .map(|name| format!("--add-opens=jdk.compiler/com.sun.tools.javac.{name}=ALL-UNNAMED"));
        // javac recurses on every link of a chain of calls.
        java.args(opened.filter(|_| self.jdk.major > 8)).arg("-Xss128m").args(memory);
        java.arg("-cp").arg(env::join_paths([runner, &self.asm]).unwrap_or_default()).arg("eapr.runner.Main");
        JvmProcess::start(java)
    }

    /// `work` is [`Self::original`], or a copy of it.
    pub fn tester(&self, place: usize, suite: &TestSuite, work: &Path) -> Result<JvmProcess> {
        let (root, declared) = (work.join("project"), &suite.declared);
        let all_placed = |texts: &[String]| Vec::from_iter(texts.iter().map(|text| placed(text, &root)));
        let mut rules =
            Rules { folder: placed(&declared.folder, &root).into(), writable: vec![self.shared()], ..Rules::default() };
        match self.confinement {
            Confinement::Overlay => (rules.overlaid, rules.changes) = (self.overlaid(), self.scratch.join("changes")),
            _ => rules.writable.push(work.to_owned()),
        }
        let (classpath, arguments) =
            (all_placed(&declared.classpath), [all_placed(&declared.jvm_args), self.jvm_args.clone()].concat());
        // The JDK's own look-ups, and those of libraries, go through the system class loader.
        let jar = work.with_extension(format!("{place}.jar"));
        if !jar.exists() {
            let unfinished = tempfile::NamedTempFile::new_in(&self.scratch).map_err(Error::temporary)?.into_temp_path();
            write_classpath_jar(&unfinished, &Vec::from_iter(classpath.iter().map(PathBuf::from)))?;
            unfinished.persist(&jar).map_err(|error| Error::temporary(error.error))?;
        }
        let mut java = self.java(&rules, &work.join("tmp"), &arguments);
        java.envs(declared.environment.iter().map(|(name, value)| (name, placed(value, &root))))
            .args(FOR_TESTS)
            .args(arguments);
        java.arg("-cp")
            .arg(env::join_paths([&suite.runner, &self.asm, &jar]).unwrap_or_default())
            .arg("eapr.runner.Main");

        let (mut jvm, mut set_up) = (JvmProcess::start(java)?, Request::new(request::SET_UP));
        let drivers = declared.frameworks.iter().flat_map(|&framework| adapters(framework));
        set_up.strings(&[suite.runner.to_string_lossy()]).strings(&classpath).strings(&all_placed(&suite.outputs));
        set_up
            .count(declared.assertions.into())
            .strings(&suite.holders)
            .strings(&declared.included_tags)
            .strings(&declared.excluded_tags);
        jvm.send(set_up.strings(&Vec::from_iter(drivers.filter_map(|(path, _)| path.rsplit('/').next()))));
        Ok(jvm)
    }

    /// With eapr's own options, less those that `others` or the environment would clash with.
    fn java(&self, rules: &Rules, temporary: &Path, others: &[String]) -> Command {
        let given = OPTION_VARIABLES.iter().filter_map(|name| env::var(name).ok()).chain(others.iter().cloned());
        let given = Vec::from_iter(given).join(" ");
        let has = |is_one: fn(&str) -> bool| given.split_whitespace().any(is_one);
        let mut java = self.confinement.command(&self.jdk.program("java"), rules);
        process::hide_copies_of_key(&mut java);
        java.args(FOR_ALL).arg(format!("-Djava.io.tmpdir={}", temporary.display()));
        java.args(
            (!has(|option| option.starts_with("-XX:+Use") && option.ends_with("GC"))).then_some("-XX:+UseSerialGC"),
        );
        java.args((!has(|option| option.starts_with("-Xms") || option.starts_with("-Xmx"))).then_some("-Xmx1g"));
        java
    }
}
