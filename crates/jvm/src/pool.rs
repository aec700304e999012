//! A project's JVMs: how each starts, and those that wait for work.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use eapr_base::{Error, Result};

use super::classpath::Classpath;
use super::jdk::Jdk;
use super::plan::Line;
use super::process::JvmProcess;
use super::wire::{Request, request};
use super::workspace::copy_files;

const JVM_OPTIONS: [&str; 9] = [
    // Every class comes from javac, and checking them again in each fresh loader is a third of a large project's time.
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-XX:-OmitStackTraceInFastThrow",
    "-XX:TieredStopAtLevel=1",
    "-Xmx1g",
    "-Dfile.encoding=UTF-8",
    "-Djava.awt.headless=true",
];

pub struct JvmPool {
    /// Declared first, so that the JVMs end before their folders go.
    pub idle: Mutex<Vec<Worker>>,
    pub scratch: tempfile::TempDir,
    /// The folder of the build file, in a copy of which tests run.
    pub module: PathBuf,
    /// Every file of the module, relative to it.
    pub contents: Vec<PathBuf>,
    pub jdk: Jdk,
    pub classpath: Classpath,
    pub jvm_args: Vec<String>,
    /// Known once the project has compiled, as are its main classes.
    pub javac_options: Vec<String>,
    pub main_classes: Vec<String>,
    pub copies: AtomicUsize,
}

/// A JVM with its working folder and the lines that it has reported. It outlives any one process.
#[derive(Default)]
pub struct Worker {
    pub jvm: Option<JvmProcess>,
    pub folder: Option<PathBuf>,
    pub lines: Vec<Line>,
    pub indexes: HashMap<Line, u32>,
}

impl JvmPool {
    pub fn lend(&self) -> Worker {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop().unwrap_or_default()
    }

    pub fn take_back(&self, worker: Worker) {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).push(worker);
    }

    /// A new copy of the module, for one JVM to run in.
    pub fn working_copy(&self) -> Result<PathBuf> {
        let copy = self.scratch.path().join(format!("work-{}", self.copies.fetch_add(1, Ordering::Relaxed)));
        copy_files(&self.module, &self.contents, &copy)?;
        // Tests of Maven projects count on this folder for their output.
        let made = [copy.join("target"), copy.with_extension("tmp")].map(fs::create_dir_all);
        made.into_iter()
            .filter_map(Result::err)
            .find(|error| error.kind() != std::io::ErrorKind::AlreadyExists)
            .map_or(Ok(()), |error| Err(Error::temporary(error)))?;
        Ok(copy)
    }

    pub fn start_jvm(&self, working_copy: &Path) -> Result<JvmProcess> {
        let runner = self.scratch.path().join("runner");
        let mut java = self.jdk.command("java");
        java.current_dir(working_copy).args(JVM_OPTIONS);
        java.arg(format!("-Djava.io.tmpdir={}", working_copy.with_extension("tmp").display())).args(&self.jvm_args);
        java.arg("-cp")
            .arg(std::env::join_paths([&runner, &self.classpath.asm]).unwrap_or_default())
            .arg("eapr.runner.Main");
        let mut jvm = JvmProcess::start(java)?;
        let libraries: Vec<_> = self.classpath.entries.iter().map(|entry| entry.to_string_lossy()).collect();
        let mut set_up = Request::new(request::SET_UP);
        set_up.bytes(&*self.classes_folder().to_string_lossy()).bytes(&*runner.to_string_lossy()).strings(&libraries);
        jvm.send(&mut set_up);
        Ok(jvm)
    }

    pub fn classes_folder(&self) -> PathBuf {
        self.scratch.path().join("classes")
    }
}
