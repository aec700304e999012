//! A list of the bugs that a tool fixed, as papers give them. Only a second list says where it failed.

use std::collections::BTreeSet;
use std::path::Path;

use eapr_base::words::some_of;
use eapr_base::{Error, Result, text};
use eapr_tables::ids::{BUG_COLUMN, BugIndex};
use eapr_tables::outcomes::Imported;
use eapr_tables::table::{quoted, snake_case};
use eapr_tables::{InputFile, OutcomeRows};

use crate::import::paths::stem;

const SEPARATORS: [char; 3] = [',', ';', '\t'];

pub fn import(path: &Path, tried: Option<&[String]>) -> Option<Result<OutcomeRows>> {
    Some(InputFile::read(path).and_then(|file| {
        match tried {
            Some(tried) => read(&file, &stem(path), tried),
            None => {
                Err(Error::new(format!("{} lists fixed bugs, but not the bugs on which the tool failed", file.name))
                    .help("add --tried FILE with a list of all that it tried, --tried BENCHMARK, or --tried all"))
            }
        }
    }))
}

/// The ids in a file that has one a line, or commas between them.
pub fn read_ids(file: &InputFile) -> Result<Vec<String>> {
    let (text, replaced) = text(&file.bytes);
    if replaced {
        return Err(Error::new(format!("{} has bytes that are not UTF-8", file.name))
            .help("save the list as UTF-8 text, one id a line"));
    }
    let lines = text.split(['\n', '\r']).filter(|line| !line.trim_start().starts_with(['#', '`']));
    let ids =
        lines.flat_map(|line| line.split(SEPARATORS)).map(|id| id.trim().trim_matches('"')).filter(|id| !id.is_empty());
    Ok(ids.skip_while(|id| BUG_COLUMN.contains(&snake_case(id).as_str())).map(String::from).collect())
}

pub fn is_one_a_line(file: &InputFile) -> bool {
    !text(&file.bytes).0.contains(SEPARATORS) && read_ids(file).is_ok_and(|ids| !ids.is_empty())
}

/// `tool` patched the bugs in `file`, and no other of those that it `tried`.
fn read(file: &InputFile, tool: &str, tried: &[String]) -> Result<OutcomeRows> {
    let mut rows = OutcomeRows::named(file.name.clone());
    let tried: Vec<&str> = BTreeSet::from_iter(tried.iter().map(String::as_str)).into_iter().collect();
    let index = BugIndex::new(tried.iter().copied());
    let mut join = index.join(&file.name);
    let (mut fixed, mut unknown) = (BTreeSet::new(), Vec::new());
    let ids = read_ids(file)?;
    if ids.is_empty() {
        return Err(Error::new(format!("{} lists no bug", file.name))
            .help("export it again; for a tool that fixed nothing, give a table with the columns `bug` and `status`"));
    }
    for id in ids {
        match join.find(&id, 0)? {
            Some(bug) => drop(fixed.insert(bug)),
            None => unknown.push(id),
        }
    }
    // To go on would record the bug that was meant as a failure.
    if let Some(first) = unknown.first() {
        let named = some_of(&Vec::from_iter(unknown.iter().map(|id| quoted(id))), 5);
        let question = join.suggestion(first).map_or(String::new(), |question| question + " ");
        return Err(Error::new(format!("{} lists {named} as fixed, and no such bug was tried", file.name)).help(
            question
                + "Spell each id as the bugs that were tried are spelt, and remove those that the study lacks. \
            A table needs the columns `bug` and `status`, and no --tried",
        ));
    }
    join.renaming().into_iter().for_each(|warning| rows.warn(warning));
    for (position, bug) in tried.iter().enumerate() {
        let status = if fixed.contains(&position) { "patched" } else { "no-patch" };
        rows.push(&Imported { bug, tool, status, ..Imported::default() });
    }
    Ok(rows)
}
