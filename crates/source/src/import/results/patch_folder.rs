//! A folder of patches, such as `Chart_1.diff`, `chart/1/` or TBar's `Chart_12_P/`. Only names are read.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use eapr_base::words::some_of;
use eapr_base::{Error, Result};
use eapr_tables::ids::{BugIndex, bare, is_number};
use eapr_tables::outcomes::Achievement;
use regex::Regex;
use walkdir::WalkDir;

use super::listing::Listing;
use crate::import::paths::{children, name_of};

/// TBar's folders of the patches that pass all tests, and of those that pass only some of the failing ones.
const FIXED: &str = "FixedBugs";
const PARTLY_FIXED: &str = "PartiallyFixedBugs";

/// What TBar and its family put after a bug whose patch is plausible and not correct.
const MARK: &str = "P";

/// Files that lie among patches, without their extensions.
const NO_PATCHES: [&str; 5] = ["readme", "license", "licence", "thumbs", "desktop"];

/// A limit for links that lead in a circle.
const DEEPEST: usize = 8;

/// A project and a number, or else a number alone, with what may come before and after.
static NUMBERED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:(?:(?i:patch)\d*[-_]|\d+[-_])?([A-Za-z]+[-_ ]\d+)|(\d+))(?:[-_ ].*)?$")
        .expect("the pattern is valid")
});

struct Reader<'a> {
    study: BugIndex<'a>,
    listing: Listing,
    /// Whether any name has the mark of a patch that is only plausible.
    has_marks: bool,
    /// The folder that holds each bug, not counting those of statuses and projects.
    homes: BTreeMap<String, String>,
}

/// `bugs` are the study's.
pub fn read(top: &Path, bugs: &[String]) -> Result<Listing> {
    let study = BugIndex::new(bugs.iter().map(String::as_str));
    let mut reader = Reader { study, listing: Listing::named(top.display()), has_marks: false, homes: BTreeMap::new() };
    reader.enter(top, top, None, 0)?;
    let Reader { mut listing, has_marks, homes, .. } = reader;
    if has_marks {
        listing
            .entries
            .iter_mut()
            .for_each(|entry| entry.achievement = entry.achievement.or(Some(Achievement::Correct)));
        listing
            .warnings
            .push(format!("{}: a name that ends in `P` counts as incorrect, and any other as correct", listing.name));
    }
    let homes = Vec::from_iter(BTreeSet::from_iter(homes.into_values()));
    if homes.len() > 1 {
        listing.warnings.push(format!("the patches of {} count as one run", some_of(&homes, 5)));
    }
    listing.says_plausible = listing.has(Achievement::Plausible);
    Ok(listing)
}

pub fn tool_name(top: &Path) -> String {
    let parent = top.join("..");
    name_of(if name_of(top) == FIXED { &parent } else { top })
}

impl Reader<'_> {
    fn enter(&mut self, folder: &Path, home: &Path, achievement: Option<Achievement>, depth: usize) -> Result<()> {
        folder.read_dir().map_err(|error| Error::io(folder, error))?;
        for child in children(folder) {
            let (whole, is_folder) = (name_of(&child), child.is_dir());
            let name = if is_folder { &whole } else { whole.split('.').next().unwrap_or_default() };
            let (start, ending) = split_ending(name);
            if is_folder && name == PARTLY_FIXED {
                self.listing
                    .warnings
                    .push(format!("{} is left out, since its patches fail some tests", child.display()));
            } else if !is_folder && NO_PATCHES.contains(&bare(name).as_str()) {
                continue;
            } else if self.is_a_bug(name) {
                self.add(name.to_owned(), &child, home, achievement)?;
            } else if let Some(id) = self.id_in(start, folder) {
                let stated = self.of_ending(ending, &child);
                self.add(id, &child, home, stated.or(achievement))?;
            } else if !is_folder || depth == DEEPEST {
                // It fits no bug, which the user is told when it is matched.
                self.listing.add(name.to_owned(), 0, achievement);
            } else if let Some(stated) = grade_named(name) {
                self.enter(&child, home, Some(stated), depth + 1)?;
            } else {
                let is_project =
                    children(&child).iter().any(|bug| name_of(bug).starts_with(|c: char| c.is_ascii_digit()));
                self.enter(&child, if is_project { home } else { &child }, achievement, depth + 1)?;
            }
        }
        Ok(())
    }

    fn is_a_bug(&self, name: &str) -> bool {
        !is_number(name) && self.study.knows(name)
    }

    fn id_in(&self, name: &str, folder: &Path) -> Option<String> {
        if self.is_a_bug(name) {
            return Some(name.to_owned());
        }
        let found = NUMBERED.captures(name)?;
        let id = found.get(1).or(found.get(2))?.as_str();
        Some(if is_number(id) { format!("{}/{id}", name_of(folder)) } else { id.to_owned() })
    }

    fn of_ending(&mut self, ending: &str, path: &Path) -> Option<Achievement> {
        self.has_marks |= ending == MARK;
        if ending == MARK {
            return Some(Achievement::Incorrect);
        } else if ending.trim_end_matches('-') == MARK {
            let path = path.display();
            self.listing.warnings.push(format!("the mark of {path} may be struck out, so it counts as not judged"));
            return Some(Achievement::Plausible);
        }
        grade_named(ending)
    }

    fn add(&mut self, id: String, path: &Path, home: &Path, achievement: Option<Achievement>) -> Result<()> {
        let home = home.display().to_string();
        if let Some(other) = self.homes.insert(bare(&id), home.clone()).filter(|other| *other != home) {
            return Err(Error::new(format!(
                "both {other} and {home} have a patch for `{id}`, so they may be two runs"
            ))
            .help("name the folder of one run"));
        }
        let has_bytes =
            |entry: walkdir::DirEntry| entry.metadata().is_ok_and(|about| !about.is_dir() && about.len() > 0);
        if WalkDir::new(path).into_iter().flatten().any(has_bytes) {
            self.listing.add(id, 0, achievement);
        } else {
            self.listing.warnings.push(format!("{} is empty, so it is no patch", path.display()));
            self.listing.add(id, 0, Some(Achievement::NoPatch));
        }
        Ok(())
    }
}

/// `name` without the mark or status that ends it, as in `Math_28-P` and `GCD_correct`, and that ending.
fn split_ending(name: &str) -> (&str, &str) {
    let parts = name.trim_end_matches('-').rsplit_once(['_', '-', ' ']);
    let is_ending = |word: &str| word == MARK || grade_named(word).is_some();
    parts.filter(|(_, word)| is_ending(word)).map_or((name, ""), |(start, _)| (start, &name[start.len() + 1..]))
}

/// The status that a name such as `correct_patches` gives. `fixed` gives none, since it may mean either.
fn grade_named(name: &str) -> Option<Achievement> {
    let name = bare(name);
    let word = ["patches", "patch", "fixes", "bugs"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(&name);
    let achievement = Achievement::of_status(&name).or(Achievement::of_status(word));
    // `0` and `f` are statuses in a table, but here they are a seed and a version.
    achievement.filter(|&achievement| name.len() > 2 && (achievement != Achievement::Plausible || word == "plausible"))
}
