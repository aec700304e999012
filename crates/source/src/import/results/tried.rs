//! The bugs that `--tried` names: those of a list, or the study's by benchmark and project.

use std::collections::BTreeSet;
use std::path::Path;

use eapr_base::words::list;
use eapr_base::{Error, Result, did_you_mean};
use eapr_tables::Groups;
use eapr_tables::ids::{bare, bare_tails};
use eapr_tables::table::quoted;

use super::list_file::numbers_in;
use super::published;

/// `text` is a path, `all`, or names with commas between them, as in `Chart,Closure:1-133`. `bugs` are the study's.
pub fn tried_bugs(text: &str, bugs: &[String], groups: &Groups) -> Result<Vec<String>> {
    let (path, named) = (Path::new(text), by_names(text, bugs, groups));
    // A benchmark's checkout often lies beside the study, under the same name.
    if !path.is_file() && (named.is_ok() || !path.is_dir()) {
        return named;
    }
    let ids = published::ids_in(path, bugs)?;
    if ids.is_empty() {
        return Err(Error::new(format!("--tried {text} lists no bug")).help("give a file with one id a line"));
    }
    Ok(ids)
}

fn by_names(text: &str, bugs: &[String], groups: &Groups) -> Result<Vec<String>> {
    if let Ok(whole) = by_name(text, bugs, groups) {
        return Ok(whole.into_iter().map(|bug| bugs[bug].clone()).collect());
    }
    // A number after a comma continues the project before it.
    let mut parts: Vec<String> = Vec::new();
    for part in text.split(',').map(str::trim) {
        match parts.last_mut().filter(|last| last.contains(':') && part.starts_with(|c: char| c.is_ascii_digit())) {
            Some(last) => *last += &format!(",{part}"),
            None => parts.push(part.to_owned()),
        }
    }
    let mut chosen = BTreeSet::new();
    for part in &parts {
        let (name, numbers) = part.split_once(':').map_or((&part[..], None), |(name, rest)| (name, Some(rest)));
        let mut found = by_name(name, bugs, groups)?;
        if let Some(numbers) = numbers {
            let numbers = BTreeSet::from_iter(numbers_in(numbers).map_err(|error| error.at("--tried"))?);
            found.retain(|&bug| numbers.contains(split_number(&bugs[bug]).1));
        }
        if found.is_empty() {
            return Err(Error::new(format!("--tried {part} names no bug of the study")).help("check the numbers"));
        }
        chosen.extend(found);
    }
    Ok(chosen.into_iter().map(|bug| bugs[bug].clone()).collect())
}

/// The bugs of a benchmark, or else of a project as the ids or the manifest spell it.
fn by_name(name: &str, bugs: &[String], groups: &Groups) -> Result<Vec<usize>> {
    let wanted = bare(name);
    let having = |is_meant: &dyn Fn(usize) -> bool| {
        Some((0..bugs.len()).filter(|&bug| is_meant(bug)).collect::<Vec<_>>()).filter(|found| !found.is_empty())
    };
    if let Some(found) = having(&|bug| name == "all" || bare(&groups.benchmarks[bug]) == wanted) {
        return Ok(found);
    }
    let ends_so = |path: &str| bare_tails(path).any(|tail| tail == wanted);
    let in_full = |bug: usize| format!("{}/{}", groups.benchmarks[bug], groups.projects[bug]);
    let by_id =
        |bug: usize| matches!(split_number(&bugs[bug]), (start, number) if !number.is_empty() && ends_so(start));
    let Some(found) = having(&|bug| by_id(bug) || ends_so(&in_full(bug))) else {
        let names = groups.benchmarks.iter().chain(&groups.projects).map(String::as_str);
        let remedy = "give a file with one id a line, `all`, or names with commas between them";
        return Err(Error::new(format!("--tried {name} is neither a file nor a benchmark or project of the study"))
            .help(
                did_you_mean(name, names).map_or(remedy.to_owned(), |question| format!("{question} If not, {remedy}")),
            ));
    };
    let benchmarks = Vec::from_iter(BTreeSet::from_iter(found.iter().map(|&bug| groups.benchmarks[bug].as_str())));
    if benchmarks.len() > 1 {
        return Err(Error::new(format!("--tried {name} has bugs in {}", list(&benchmarks, 5)))
            .help(format!("name the benchmark too, as in {}", quoted(&in_full(found[0])))));
    }
    Ok(found)
}

/// What comes before the number that ends `id`, and that number.
fn split_number(id: &str) -> (&str, &str) {
    id.split_at(id.trim_end_matches(|letter: char| letter.is_ascii_digit()).len())
}
