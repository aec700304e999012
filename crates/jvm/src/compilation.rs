//! Compiling a whole unit, once for each content.

use std::collections::BTreeMap;
use std::path::PathBuf;

use eapr_base::{Cause, Error, Hash, Memo, Result, Unkeyed};
use serde::Serialize;

use super::build::{SourceUnit, inside, placed};
use super::jars::provider;
use super::jdk::Jdk;
use super::pool::{JavacRun, JvmPool};
use super::runner::{CompileError, JavacOutput, Runner};

const PROCESSOR_LIST: &str = "META-INF/services/javax.annotation.processing.Processor";
/// Options that take a value, and that eapr sets itself or that are of no use on a classpath.
const REPLACED: [&str; 12] = [
    "-d",
    "-s",
    "-h",
    "-encoding",
    "-cp",
    "-classpath",
    "-sourcepath",
    "-processorpath",
    "--module-path",
    "--module-version",
    "--patch-module",
    "--add-reads",
];
const KEPT_WITH_VALUE: [&str; 7] =
    ["--release", "-source", "--source", "-target", "--target", "-processor", "-bootclasspath"];
/// Warnings, lints and plugins change no class, and would refuse candidates for their style.
const KEPT: [&str; 6] = ["-parameters", "--enable-preview", "-A", "-XDignore", "-XDstringConcat", "--release="];

#[derive(Serialize)]
pub struct Compilation<'a> {
    pub jdk: &'a str,
    pub options: &'a [String],
    /// Of each entry of its classpath and its processors' path.
    pub libraries: Vec<Option<Hash>>,
    pub has_processors: bool,
    /// Paths and texts.
    pub sources: Vec<(&'a str, &'a str)>,
    pub means: Unkeyed<(&'a JvmPool, &'a JavacRun)>,
}

impl Memo for Compilation<'_> {
    /// With the options of the first language level that compiles.
    type Output = (Vec<String>, JavacOutput);
    type Error = Error;
    const NAME: &'static str = "classes";
    const CODE: &'static str = env!("EAPR_CODE");

    fn compute(&self) -> Result<Self::Output> {
        let ((pool, declared), mut failures) = (self.means.0, Vec::new());
        let (mut runner, jdk) = (Runner::new(pool), &pool.launcher.jdk);
        if self.sources.is_empty() {
            return Ok((self.options.to_vec(), JavacOutput::default()));
        }
        let is_level = |option: &String| ["release", "source", "target"].contains(&option.trim_start_matches('-'));
        let places = 0..self.options.len();
        let others = places
            .filter(|&at| !self.options[at.saturating_sub(1)..=at].iter().any(is_level))
            .map(|at| self.options[at].clone());
        let others: Vec<String> = others.collect();
        let mut levels = vec![self.options.to_vec()];
        levels.extend(
            jdk.language_levels()
                .into_iter()
                .map(|level| [level, others.clone()].concat())
                .filter(|it| it != self.options),
        );
        for options in levels {
            match runner.javac(
                &JavacRun { options: options.clone(), ..declared.clone() },
                &BTreeMap::new(),
                &self.sources,
            )? {
                Ok(output) => return Ok((options, output)),
                Err(errors) => failures.push(errors),
            }
        }
        // javac names no file when it refuses a level.
        Err(does_not_compile(failures.iter().find(|errors| !errors[0].path.is_empty()).unwrap_or(&failures[0]), jdk))
    }
}

impl JavacRun {
    /// The units that `unit` needs are compiled already.
    pub fn of(unit: &SourceUnit, pool: &JvmPool) -> Self {
        let root = pool.launcher.root();
        let all_placed = |texts: &[String]| Vec::from_iter(texts.iter().map(|text| placed(text, &root)));
        let own =
            |entry: &&String| inside(entry).is_some_and(|path| unit.outputs.contains(&path) || unit.resources == path);
        let others = all_placed(&Vec::from_iter(unit.classpath.iter().filter(|entry| !own(entry)).cloned()));
        let path = unit.processors.as_deref().map_or(others.clone(), all_placed);
        let options = all_placed(&usable(&unit.options, &pool.launcher.jdk));
        let has_any = options.iter().any(|option| option == "-processor")
            || provider(&Vec::from_iter(path.iter().map(PathBuf::from)), PROCESSOR_LIST).is_some();
        let is_off = unit.options.iter().any(|option| option == "-proc:none");
        let outputs = unit.outputs.clone().map(|output| super::build::rooted(&output));
        Self {
            options,
            classpath: [all_placed(&outputs), others].concat(),
            processors: if has_any && !is_off { path } else { Vec::new() },
            outputs,
        }
    }
}

fn usable(declared: &[String], jdk: &Jdk) -> Vec<String> {
    let (mut kept, mut options) = (Vec::new(), declared.iter());
    while let Some(option) = options.next() {
        let (name, joined) = option.split_once('=').map_or((&**option, None), |(name, value)| (name, Some(value)));
        if name.starts_with("--add-") && name != "--add-reads" {
            // Only the JDK's own modules exist on a classpath.
            let value = joined
                .or_else(|| options.next().map(String::as_str))
                .filter(|it| it.starts_with("java.") || it.starts_with("jdk."));
            kept.extend(value.map(|it| {
                format!(
                    "{name}={}",
                    it.split_once('=').map_or(it.to_owned(), |(what, _)| format!("{what}=ALL-UNNAMED"))
                )
            }));
        } else if option == "--release" && jdk.major == 8 {
            kept.extend(
                options.next().into_iter().flat_map(|level| ["-source", level, "-target", level]).map(str::to_owned),
            );
        } else if KEPT_WITH_VALUE.contains(&&**option) {
            kept.extend([option].into_iter().chain(options.next()).cloned());
        } else if REPLACED.contains(&&**option) {
            options.next();
        } else if KEPT.iter().any(|start| option.starts_with(start)) {
            kept.push(option.clone());
        }
    }
    kept
}

fn does_not_compile(errors: &[CompileError], jdk: &Jdk) -> Error {
    const SHOWN: usize = 5;
    let mut message = format!("the project does not compile on JDK {}:", jdk.version);
    message.extend(errors.iter().take(SHOWN).map(|error| format!("\n{error}")));
    if errors.len() > SHOWN {
        message += &format!("\nand {} more", errors.len() - SHOWN);
    }
    Error::new(message).because(Cause::DoesNotCompile).help(
        "mend the source, or name what is missing with --classpath or --source, a file to leave out with --exclude, \
         or another JDK with --jdk",
    )
}

#[test]
fn options_that_change_no_class_are_dropped() {
    let declared = "--release 11 -Werror -Xlint:all -d out -parameters --add-exports java.base/sun.x=my.app --add-modules=my.app -Akey=1";
    let usable = |major| {
        let jdk = Jdk { home: PathBuf::new(), version: String::new(), major };
        usable(&Vec::from_iter(declared.split(' ').map(str::to_owned)), &jdk).join(" ")
    };
    assert_eq!(usable(17), "--release 11 -parameters --add-exports=java.base/sun.x=ALL-UNNAMED -Akey=1");
    assert!(usable(8).starts_with("-source 11 -target 11 "));
}
