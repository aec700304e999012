//! A list of bugs as papers and READMEs write it: ids, lines such as `chart(3): 1, 3, 7`, or a column of projects beside
//! one of numbers. Headings such as `Correct` may divide it.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use eapr_base::words::counted;
use eapr_base::{Error, Result, text, unix_lines};
use eapr_tables::InputFile;
use eapr_tables::ids::{BUG_COLUMN, PROJECT_COLUMN, bare, is_number};
use eapr_tables::outcomes::Achievement;
use eapr_tables::table::{Table, TableShape, narrow, quoted, snake_case, unpack};
use regex::Regex;

use super::listing::Listing;

const SEPARATORS: [char; 3] = [',', ';', '\t'];

/// No benchmark has more bugs in a project, so a longer range is a slip.
const LONGEST_RANGE: u32 = 10_000;

static SHAPE: TableShape =
    TableShape { kind: "a list of bugs", key: BUG_COLUMN, others: &[PROJECT_COLUMN], example: "project,bug" };

static HEADING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^([a-z][a-z -]*?)(?:\s+(?:patches|fixes|bugs))?\s*(?:\((\d+)\))?\s*(?::\s*(.*))?$"));
/// With no colon, `Chart,5,1` could be a project, a number and a flag, so there a comma must lead to one number.
static PROJECT_LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(\p{L}[\w ./-]*?)\s*(?:\((\d+)\))?(?:\s*:\s*(\d.*|)| +(\d[\d–-]*[,;] .*)|\s*[,;\t]\s*(\d+)[\s,;]*)$")
});
static ID: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\w[\w./\\#-]*(?: \d+)?$"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

enum Line {
    /// A status, how many bugs it is said to have, and those on the same line.
    Heading(Achievement, Option<usize>, Vec<String>),
    /// A project's bugs, and how many they are said to be.
    Project(Vec<String>, Option<usize>),
    Ids(Vec<String>),
}

/// Every id in a list.
pub fn read_ids(file: &InputFile) -> Result<Vec<String>> {
    read(file).map(Listing::into_ids)
}

/// Whether `file` is a list, and not a table with a faulty header.
pub fn is_plainly_a_list(file: &InputFile) -> bool {
    let is_numbered = |id: &String| !is_number(id) && id.ends_with(|letter: char| letter.is_ascii_digit());
    let is_listed = |(_, line): &(u32, Line)| match line {
        Line::Ids(ids) => ids.len() <= 1 || ids.iter().all(is_numbered),
        _ => true,
    };
    lines(file).is_ok_and(|lines| !lines.is_empty() && lines.iter().all(is_listed) || has_headings(&lines))
}

/// Whether `file` is a table that only names bugs.
pub fn is_table_of_ids(file: &InputFile) -> bool {
    table_of_ids(file).is_some()
}

pub fn read(file: &InputFile) -> Result<Listing> {
    let mut listing = Listing::named(&file.name);
    if let Some(table) = table_of_ids(file) {
        let (bug, project) = (table.required(BUG_COLUMN)?, table.column(PROJECT_COLUMN)?);
        for row in table.rows() {
            let id = row.id(bug)?;
            let project = row.value(project).filter(|_| is_number(&id));
            listing.add(project.map_or(id.to_string(), |project| format!("{project}/{id}")), row.line(), None);
        }
        listing.warnings.extend(table.warnings.clone());
        return Ok(listing);
    }
    let lines = lines(file)?;
    for (number, line) in &lines {
        if let Line::Project(ids, stated) = line {
            check_count(&mut listing, *number, *stated, ids.len());
        }
    }
    if has_headings(&lines) {
        return read_sections(listing, lines);
    }
    let ids = lines.into_iter().flat_map(|(number, line)| line.into_ids().into_iter().map(move |id| (id, number)));
    let ids = ids.skip_while(|(id, _)| BUG_COLUMN.contains(&snake_case(id).as_str()));
    ids.for_each(|(id, number)| listing.add(id, number, None));
    Ok(listing)
}

fn table_of_ids(file: &InputFile) -> Option<Table> {
    let table = Table::read(file, &SHAPE).ok()?;
    let names = |heading: &str| [BUG_COLUMN, PROJECT_COLUMN, &[""]].concat().contains(&snake_case(heading).as_str());
    let has_only_ids = table.columns().all(|(_, heading)| names(heading));
    // Under a lone `bug`, text may still have several ids on a line.
    let is_text = table.columns().count() == 1 && lines(file).is_ok();
    (has_only_ids && !is_text).then_some(table)
}

/// A list with headings may be a README. Prose ends a section, and what follows may only name its bugs again.
fn read_sections(mut listing: Listing, lines: Vec<(u32, Line)>) -> Result<Listing> {
    let (mut section, mut prose, mut strays) = (None, Vec::new(), Vec::new());
    let mut headings: Vec<(u32, Option<usize>, usize)> = Vec::new();
    for (number, line) in lines {
        match &line {
            Line::Heading(achievement, stated, _) => {
                section = Some(*achievement);
                headings.push((number, *stated, listing.entries.len()));
            }
            Line::Ids(ids) if !ids.iter().all(|id| ID.is_match(id)) => {
                section = None;
                prose.push(number);
                continue;
            }
            _ => {}
        }
        for id in line.into_ids() {
            match section {
                Some(_) => listing.add(id, number, section),
                None => strays.push((id, number)),
            }
        }
    }
    let listed: BTreeSet<String> = listing.entries.iter().map(|entry| bare(&entry.bug)).collect();
    if let Some((id, number)) = strays.iter().find(|(id, _)| !listed.contains(&bare(id))) {
        return Err(Error::new(format!("{}:{number} names {} under no heading", listing.name, quoted(id)))
            .help("put a heading such as `Correct` above it with no prose between them, or start the line with `#`"));
    }
    let ends: Vec<usize> = headings.iter().skip(1).map(|heading| heading.2).chain([listing.entries.len()]).collect();
    for ((number, stated, start), end) in headings.into_iter().zip(ends) {
        check_count(&mut listing, number, stated, end - start);
    }
    if let Some(first) = prose.first() {
        listing.warnings.push(format!(
            "{}:{first}: passed over {} of prose, which may correct the lists",
            listing.name,
            counted(prose.len(), "line")
        ));
    }
    listing.says_plausible = true;
    Ok(listing)
}

fn check_count(listing: &mut Listing, line: u32, stated: Option<usize>, found: usize) {
    if let Some(stated) = stated.filter(|&stated| stated != found) {
        listing.warnings.push(format!("{}:{line} says {}, and lists {found}", listing.name, counted(stated, "bug")));
    }
}

fn has_headings(lines: &[(u32, Line)]) -> bool {
    lines.iter().any(|(_, line)| matches!(line, Line::Heading(..)))
}

/// The lines that are neither empty nor comments, with their numbers.
fn lines(file: &InputFile) -> Result<Vec<(u32, Line)>> {
    let bytes = unpack(&file.name, &file.bytes)?;
    let (text, replaced) = text(&bytes);
    if replaced {
        return Err(Error::new(format!("{} has bytes that are not UTF-8", file.name))
            .help("save the list as UTF-8 text, one id a line"));
    }
    let mut lines = Vec::new();
    for (number, line) in (1..).zip(unix_lines(&text).lines().map(str::trim)) {
        let plain: String = line.chars().map(narrow).filter(|&letter| !matches!(letter, '*' | '"')).collect();
        let plain = plain.trim_start_matches(['#', '-', '+', '•', ' ', '\t']).trim_end_matches([',', ';', ' ', '\t']);
        let line = if let Some(heading) = heading(plain, plain != line) {
            heading
        } else if line.starts_with(['#', '`']) || plain.chars().all(|letter| "=-_".contains(letter)) {
            continue;
        } else if let Some(project) = project_line(plain) {
            project.map_err(|error| error.at(&format!("{}:{number}", file.name)))?
        } else {
            Line::Ids(ids_in(line.strip_prefix("* ").or(line.strip_prefix("- ")).unwrap_or(line)))
        };
        lines.push((number, line));
    }
    Ok(lines)
}

fn heading(line: &str, is_marked: bool) -> Option<Line> {
    let found = HEADING.captures(line)?;
    let (word, rest) = (found.get(1)?.as_str(), found.get(3).map(|rest| rest.as_str()));
    let achievement = Achievement::of_status(word)?;
    let ids = ids_in(rest.unwrap_or_default());
    // A program may be called `crash`, a comment may say `fixed bugs`, and `correct: 33` is a count.
    let is_grade = achievement.passes_tests() && (achievement != Achievement::Plausible || bare(word) == "plausible");
    let is_failure = !achievement.passes_tests() && (is_marked || word != line);
    let are_ids = ids.iter().all(|id| ID.is_match(id) && !is_number(id));
    ((is_grade || is_failure) && are_ids).then(|| Line::Heading(achievement, count(found.get(2)), ids))
}

fn project_line(line: &str) -> Option<Result<Line, BadNumber>> {
    let found = PROJECT_LINE.captures(line)?;
    let (project, numbers) = (found.get(1)?.as_str(), found.get(3).or(found.get(4)).or(found.get(5))?.as_str());
    // `Chart 1, Lang 2` and `Chart-1,0` start with whole ids.
    let is_whole_id = match found.get(3) {
        Some(_) => false,
        None => !is_number(numbers) || project.ends_with(|letter: char| letter.is_ascii_digit()),
    };
    if is_whole_id || Achievement::of_status(project).is_some() || (numbers.is_empty() && project.contains(' ')) {
        return None;
    }
    let ids = numbers_in(numbers).map(|numbers| numbers.iter().map(|number| format!("{project}/{number}")).collect());
    Some(ids.map(|ids| Line::Project(ids, count(found.get(2)))))
}

fn count(digits: Option<regex::Match<'_>>) -> Option<usize> {
    digits?.as_str().parse().ok()
}

fn ids_in(line: &str) -> Vec<String> {
    let ids = line.split(SEPARATORS).map(|id| id.trim().trim_matches('"'));
    ids.filter(|id| !id.is_empty()).map(String::from).collect()
}

pub struct BadNumber(String);

/// The numbers of `1, 3, 7-9`, as they are spelt.
pub fn numbers_in(text: &str) -> Result<Vec<String>, BadNumber> {
    let mut numbers = Vec::new();
    let words = text.trim_end_matches('.').split(|letter: char| letter.is_whitespace() || SEPARATORS.contains(&letter));
    for word in words.filter(|word| !word.is_empty()) {
        let (first, last) = word.split_once(['-', '–']).unwrap_or((word, word));
        match (first.parse::<u32>(), last.parse::<u32>()) {
            (Ok(_), _) if first == word => numbers.push(word.to_owned()),
            (Ok(first), Ok(last)) if first <= last && last - first < LONGEST_RANGE => {
                numbers.extend((first..=last).map(|number| number.to_string()));
            }
            _ => return Err(BadNumber(word.to_owned())),
        }
    }
    Ok(numbers)
}

impl BadNumber {
    pub fn at(self, place: &str) -> Error {
        Error::new(format!("{place}: {} is not a bug's number", quoted(&self.0)))
            .help("after a project, write only numbers and ranges, as in `Chart: 1, 3, 7-9`")
    }
}

impl Line {
    fn into_ids(self) -> Vec<String> {
        let (Self::Heading(_, _, ids) | Self::Project(ids, _) | Self::Ids(ids)) = self;
        ids
    }
}
