//! RepairThemAll's results: `<bug>/<tool>/<seed>/`. Its `result.json` has no status, so only the logs tell
//! a tool that found nothing from one that crashed.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use eapr_base::{Error, Result, interrupt};
use eapr_tables::OutcomeRows;
use eapr_tables::outcomes::Imported;
use rayon::prelude::*;
use regex::bytes::Regex;
use serde::Deserialize;
use serde::de::IgnoredAny;
use walkdir::WalkDir;

use super::options::ResultOptions;
use crate::sources::folder::relative;

const RESULT: &str = "result.json";
const LOGS: [&str; 2] = ["repair.log", "repair.log.gz"];
const JOB_LOGS: [&str; 2] = ["grid5k.stderr.log", "grid5k.stdout.log"];

/// The default of the framework's `TOOL_TIMEOUT`.
const USUAL_TIME_LIMIT: Duration = Duration::from_secs(7200);
/// A log opens with the command, whose limit comes before its long classpath.
const COMMAND_BYTES: u64 = 64 << 10;

/// Folders whose tools go by another name in the literature.
const PUBLISHED_NAMES: [(&str, &str); 4] =
    [("Arja", "ARJA"), ("GenProg", "GenProg-A"), ("Kali", "Kali-A"), ("RSRepair", "RSRepair-A")];

static CRASH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"Exception in thread "main"|Usage: "#).expect("the pattern is valid"));
/// The minutes in the command of ARJA's tools, and of Astor's.
static TIME_LIMIT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^timeout ([0-9]+)m java |^\s*-maxtime ([0-9]+) ").expect("the pattern is valid"));
static KILL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"Job [0-9]+ KILLED").expect("the pattern is valid"));

#[derive(Deserialize)]
struct ResultFile {
    repair_begin: Option<String>,
    repair_end: Option<String>,
    #[serde(default)]
    patches: Vec<IgnoredAny>,
}

pub const KIND: &str = "RepairThemAll results";

pub fn import(path: &Path, options: &ResultOptions<'_>) -> Option<Result<OutcomeRows>> {
    let folders = path.is_dir().then(|| attempts_in(path)).filter(|folders| !folders.is_empty())?;
    Some(options.refuse_grades(path).and_then(|()| read(path, &folders, options.time_limit)))
}

fn read(top: &Path, folders: &[PathBuf], time_limit: Option<Duration>) -> Result<OutcomeRows> {
    let paths: Vec<String> =
        folders.iter().map(|folder| relative(folder.strip_prefix(top).unwrap_or(folder))).collect();
    // QuixBugs has one level fewer than the others, so a path is read from its end.
    let names = paths.iter().map(|path| {
        let (rest, seed) = path.strip_prefix("results/").unwrap_or(path).rsplit_once('/')?;
        rest.rsplit_once('/').map(|(bug, tool)| (bug, tool, seed))
    });
    let Some(names) = names.collect::<Option<Vec<_>>>() else {
        return Err(Error::new(format!("{} holds no results of RepairThemAll or RepairBench", top.display()))
            .help("name the folder that holds BUG/TOOL/SEED/result.json, or MODEL/BENCHMARK/statistics_*.json"));
    };
    let judged = folders
        .par_iter()
        .map(|folder| interrupt::check().map(|()| judge(folder, time_limit)))
        .collect::<Result<Vec<_>>>()?;

    let mut rows = OutcomeRows::named(top.display().to_string());
    for (position, (&(bug, tool, seed), (status, seconds))) in names.iter().zip(judged).enumerate() {
        let result = folders[position].join(RESULT);
        // Astor is the framework of four tools; a folder of its name is a run that never chose one.
        if tool == "Astor" && !result.exists() {
            rows.warn(format!("{} is left out, since it is no tool's attempt", folders[position].display()));
            continue;
        } else if status != "patched" && seconds.is_none() && result.exists() {
            rows.warn(format!(
                "{} is cut short or has no times, so the attempt counts as `{status}`",
                result.display()
            ));
        }
        let neighbours = [position.wrapping_sub(1), position + 1].map(|other| names.get(other));
        let has_other_seeds = neighbours.into_iter().flatten().any(|other| (other.0, other.1) == (bug, tool));
        let tool = PUBLISHED_NAMES.iter().find(|(folder, _)| *folder == tool).map_or(tool, |(_, name)| name);
        rows.push(&Imported {
            bug,
            tool,
            seed: has_other_seeds.then_some(seed),
            status,
            seconds,
            ..Imported::default()
        });
    }
    Ok(rows)
}

/// The folders that hold a result or a log, in order.
fn attempts_in(top: &Path) -> Vec<PathBuf> {
    let is_trace = |name: &std::ffi::OsStr| [RESULT].iter().chain(&LOGS).chain(&JOB_LOGS).any(|known| name == *known);
    let files = WalkDir::new(top).into_iter().filter_entry(|entry| entry.file_name() != ".git").flatten();
    let mut folders: Vec<PathBuf> = files
        .filter(|file| is_trace(file.file_name()))
        .filter_map(|file| file.path().parent().map(Path::to_owned))
        .collect();
    folders.sort();
    folders.dedup();
    folders
}

/// An attempt's status and seconds.
fn judge(folder: &Path, time_limit: Option<Duration>) -> (&'static str, Option<f64>) {
    let file = File::open(folder.join(RESULT)).ok();
    let Some(result) = file.and_then(|file| serde_json::from_reader::<_, ResultFile>(BufReader::new(file)).ok()) else {
        let was_killed = JOB_LOGS.iter().any(|log| mentions(&folder.join(log), &KILL) == Some(true));
        return (if was_killed { "timeout" } else { "error" }, None);
    };
    let time = |text: &Option<String>| humantime::parse_rfc3339_weak(text.as_ref()?).ok();
    let elapsed = time(&result.repair_end)
        .zip(time(&result.repair_begin))
        .and_then(|(end, begin)| end.duration_since(begin).ok());
    let seconds = elapsed.map(|elapsed| elapsed.as_secs_f64());
    let status = if !result.patches.is_empty() {
        "patched"
    } else if elapsed
        .is_some_and(|elapsed| elapsed > time_limit.or_else(|| logged_limit(folder)).unwrap_or(USUAL_TIME_LIMIT))
    {
        "timeout"
    } else if LOGS.iter().find_map(|log| mentions(&folder.join(log), &CRASH)) != Some(false) {
        // With no log, the framework failed before it started the tool.
        "error"
    } else {
        "no-patch"
    };
    (status, seconds.map(|seconds| (seconds * 10.0).round() / 10.0))
}

fn logged_limit(folder: &Path) -> Option<Duration> {
    let mut command = Vec::new();
    // A log that is cut short may still hold its command.
    let _ = LOGS.iter().find_map(|log| open_log(&folder.join(log)))?.take(COMMAND_BYTES).read_to_end(&mut command);
    let (_, [minutes]) = TIME_LIMIT.captures(&command)?.extract();
    Some(Duration::from_mins(str::from_utf8(minutes).ok()?.parse::<u32>().ok()?.into()))
}

fn open_log(log: &Path) -> Option<Box<dyn Read>> {
    let file = File::open(log).ok()?;
    Some(match log.extension().is_some_and(|extension| extension == "gz") {
        true => Box::new(flate2::read::MultiGzDecoder::new(file)),
        false => Box::new(file),
    })
}

/// Whether a log matches `pattern`, if there is such a log. Some run to gigabytes, so it is read in pieces.
fn mentions(log: &Path, pattern: &Regex) -> Option<bool> {
    const PIECE: u64 = 1 << 20;
    const OVERLAP: usize = 64;
    let mut reader = open_log(log)?;
    let mut piece = Vec::new();
    loop {
        let has_more = reader.by_ref().take(PIECE).read_to_end(&mut piece).is_ok_and(|read| read as u64 == PIECE);
        let is_found = pattern.is_match(&piece);
        if is_found || !has_more {
            return Some(is_found);
        }
        piece.drain(..piece.len() - OVERLAP);
    }
}
