//! RepairBench's results: `<model>/<benchmark>/statistics_*.json`, which list the bugs that reached each grade.
//! The `patches` folders beside them hold the developers' fixes, and are not entered.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use eapr_base::{Error, Result, text};
use eapr_tables::ids::{bare, bare_tails};
use eapr_tables::outcomes::Imported;
use eapr_tables::{InputFile, OutcomeRows};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use walkdir::WalkDir;

use super::list_file::read_ids;
use super::options::ResultOptions;
use crate::import::paths::{children, name_of};

#[derive(Deserialize)]
struct Statistics {
    num_bugs_with_prompt: Option<usize>,
    bugs_with_exact_match_candidates: Vec<String>,
    bugs_with_ast_match_candidates: Vec<String>,
    bugs_with_plausible_candidates: Vec<String>,
    #[serde(default)]
    bugs_with_compilable_candidates: Vec<String>,
}

#[derive(Default, Deserialize)]
struct ModelUsage {
    total_tokens: Option<f64>,
    total_cost: Option<f64>,
}

pub fn import(path: &Path, options: &ResultOptions<'_>) -> Option<Result<OutcomeRows>> {
    let statistics = statistics_in(path);
    (!statistics.is_empty()).then(|| options.refuse_grades(path).and_then(|()| read(path, &statistics, options.tried)))
}

/// The statistics files at or below `path`.
fn statistics_in(path: &Path) -> Vec<PathBuf> {
    let walk = WalkDir::new(path).max_depth(4).sort_by_file_name().into_iter();
    let entries = walk.filter_entry(|entry| entry.file_name() != "patches" && entry.file_name() != ".git").flatten();
    entries.map(walkdir::DirEntry::into_path).filter(|file| is_json_named(file, "statistics_")).collect()
}

fn read(top: &Path, files: &[PathBuf], tried: Option<&[String]>) -> Result<OutcomeRows> {
    let mut rows = OutcomeRows::named(top.display().to_string());
    let benchmarks: BTreeSet<_> = files.iter().filter_map(|file| file.parent()?.file_name()).collect();
    if tried.is_some() && benchmarks.len() > 1 {
        return Err(Error::new(format!(
            "{} has results on several benchmarks, and --tried can describe only one",
            top.display()
        ))
        .help("add one benchmark's folder at a time, such as MODEL/defects4j"));
    }
    let mut has_costs = false;
    for file in files {
        let statistics: Statistics = read_json(file)?;
        let real = file.canonicalize().map_err(|error| Error::io(file, error))?;
        let folder = real.parent().unwrap_or(&real);
        let model = name_of(folder.parent().unwrap_or(folder));
        let Some(tried) = tried.map(<[String]>::to_vec).or(listed_in(folder)?) else {
            return Err(Error::new(format!("{} does not say which bugs were tried", file.display()))
                .help("keep bugs_with_prompt.txt beside it, or give such a list with --tried FILE"));
        };
        let grades = [
            (&statistics.bugs_with_exact_match_candidates, "matches-fix"),
            (&statistics.bugs_with_ast_match_candidates, "matches-fix"),
            (&statistics.bugs_with_plausible_candidates, "plausible"),
            (&statistics.bugs_with_compilable_candidates, "no-patch"),
            (&tried, "no-patch"),
        ];
        // The best grade comes first. A list that `--tried` gave may have the study's longer ids.
        let mut seen = BTreeSet::new();
        let graded = grades.into_iter().flat_map(|(bugs, status)| bugs.iter().map(move |bug| (bug, status)));
        let is_new =
            |(bug, _): &(&String, _)| !bare_tails(bug).any(|tail| seen.contains(&tail)) && seen.insert(bare(bug));
        let graded: Vec<(&String, &str)> = graded.filter(is_new).collect();

        let prompts = statistics.num_bugs_with_prompt.unwrap_or(graded.len());
        if prompts != graded.len() {
            rows.warn(format!(
                "{} says that {prompts} bugs were tried, and the lists give {}",
                file.display(),
                graded.len()
            ));
        }
        let usage = ["usage_", "costs_"]
            .iter()
            .find_map(|start| children(folder).into_iter().find(|file| is_json_named(file, start)));
        let usage: ModelUsage = usage.map(|file| read_json(&file)).transpose()?.unwrap_or_default();
        let mean =
            |total: Option<f64>| total.filter(|total| *total > 0.0 && prompts > 0).map(|total| total / prompts as f64);
        let (tokens, money) = (mean(usage.total_tokens).map(f64::round), mean(usage.total_cost));
        has_costs |= tokens.or(money).is_some();
        for (bug, status) in graded {
            rows.push(&Imported {
                bug,
                tool: &model,
                status,
                tokens,
                money,
                given_location: Some(true),
                ..Imported::default()
            });
        }
    }
    if has_costs {
        rows.warn("RepairBench records only a model's total cost, so each bug gets the mean".to_owned());
    }
    Ok(rows)
}

/// The bugs that had a prompt, or else those that had a reply.
fn listed_in(folder: &Path) -> Result<Option<Vec<String>>> {
    let mut lists = ["bugs_with_prompt.txt", "bugs_with_candidates.txt"].into_iter().map(|name| folder.join(name));
    lists.find(|list| list.is_file()).map(|list| read_ids(&InputFile::read(&list)?)).transpose()
}

fn is_json_named(file: &Path, start: &str) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with(start) && name.ends_with(".json")
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&text(&InputFile::read(path)?.bytes).0).map_err(|cause| {
        Error::new(format!("{} is not as RepairBench writes it: {cause}", path.display()))
            .help("export the results again, or name another model's folder")
    })
}
