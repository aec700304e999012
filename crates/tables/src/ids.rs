//! Joins other tables to the manifest. Every tool spells a bug's id its own way, so ids that differ
//! only in spelling match by one stated rule, and whatever still matches nothing is reported.

use std::cell::OnceCell;

use eapr_base::{Error, Result, nearest};
use rustc_hash::FxHashMap;

use super::table::quoted;
use crate::table::{Column, Row};

/// The names that a table may give its column of bugs.
pub const BUG_COLUMN: &[&str] =
    &["bug", "bug_id", "bugid", "bugs", "instance", "instances", "id", "bug_number", "bug_no", "bid", "number"];

pub const PROJECT_COLUMN: &[&str] = &["project", "project_id", "project_name", "pid"];
/// The rule, as it is printed whenever it is used.
pub const RULE: &str = "letter case, punctuation and leading `folder/` parts are ignored";

/// How many unmatched ids a warning names.
const NAMED: usize = 5;

/// The study's bugs, for looking up by id.
pub struct BugIndex<'a> {
    ids: Vec<&'a str>,
    exact: FxHashMap<&'a str, usize>,
    /// Each id's bare tails, built when the first id fails to match exactly.
    tails: OnceCell<FxHashMap<String, Vec<usize>>>,
    /// Whether all the ids that end in a number have the same parts before it, so that a number alone says enough.
    has_one_series: bool,
}

impl<'a> BugIndex<'a> {
    pub fn new(ids: impl IntoIterator<Item = &'a str>) -> Self {
        let ids: Vec<&str> = ids.into_iter().collect();
        let exact = ids.iter().enumerate().map(|(bug, &id)| (id, bug)).collect();
        let parts = ids.iter().map(|id| id.trim_end_matches(|letter: char| !letter.is_alphabetic()));
        let mut series = parts.zip(&ids).filter(|(start, id)| start.len() < id.len()).map(|(start, _)| start);
        let has_one_series = series.next().is_none_or(|first| series.all(|other| other == first));
        Self { ids, exact, tails: OnceCell::new(), has_one_series }
    }

    /// Starts to match the ids of the table called `file`.
    pub fn join<'b>(&'b self, file: &'b str) -> Join<'b> {
        Join {
            index: self,
            file,
            matched: false,
            inexact: FxHashMap::default(),
            renamed: Vec::new(),
            unknown: Vec::new(),
        }
    }

    /// Whether `id` may mean any bug.
    pub fn knows(&self, id: &str) -> bool {
        self.exact.contains_key(id) || !self.by_rule(id).is_empty()
    }

    /// The bugs that `id` may mean under [`RULE`].
    fn by_rule(&self, id: &str) -> Vec<usize> {
        let tails = self.tails.get_or_init(|| {
            let mut tails = FxHashMap::<String, Vec<usize>>::default();
            for (bug, id) in self.ids.iter().enumerate() {
                for tail in bare_tails(id) {
                    let bugs = tails.entry(tail).or_default();
                    bugs.extend(Some(bug).filter(|bug| bugs.last() != Some(bug)));
                }
            }
            tails
        });
        for (dropped, tail) in bare_tails(id).enumerate() {
            let ending_so = tails.get(&tail).map_or(&[][..], Vec::as_slice);
            let whole: Vec<usize> = ending_so.iter().copied().filter(|&bug| bare(self.ids[bug]) == tail).collect();
            // Only one side may lose parts, and a number alone says too little: `Lang/1` is not `Chart/1`.
            if !whole.is_empty() && (dropped == 0 || tail.contains(char::is_alphabetic)) {
                return whole;
            } else if dropped == 0
                && !ending_so.is_empty()
                && (self.has_one_series || !is_number(id) || ending_so.len() > 1)
            {
                return ending_so.to_vec();
            }
        }
        Vec::new()
    }
}

/// One table's ids on their way to the study's bugs.
pub struct Join<'a> {
    index: &'a BugIndex<'a>,
    file: &'a str,
    matched: bool,
    inexact: FxHashMap<String, Option<usize>>,
    renamed: Vec<(String, usize)>,
    unknown: Vec<(String, u32)>,
}

impl Join<'_> {
    /// As [`Self::find`], for the id in a row's column `id`, with the row's `project` if the table has that column.
    pub fn find_in_row(&mut self, row: Row<'_>, id: Column, project: Option<Column>) -> Result<Option<usize>> {
        self.find_in_project(&row.id(id)?, row.value(project), row.line())
    }

    /// As [`Self::find`]. A number counts within its project, unless it is itself the id of a bug.
    pub fn find_in_project(&mut self, id: &str, project: Option<&str>, line: u32) -> Result<Option<usize>> {
        match project.filter(|_| is_number(id) && !self.index.exact.contains_key(id)) {
            Some(project) => self.find(&format!("{project}/{id}"), line),
            None => self.find(id, line),
        }
    }

    /// The position of the bug that `id`, on `line`, names.
    pub fn find(&mut self, id: &str, line: u32) -> Result<Option<usize>> {
        if let Some(&bug) = self.index.exact.get(id) {
            self.matched = true;
            return Ok(Some(bug));
        }
        if let Some(&bug) = self.inexact.get(id) {
            return Ok(bug);
        }
        let bug = match self.index.by_rule(id)[..] {
            [] => None,
            [bug] => Some(bug),
            [first, second, ..] => {
                let (first, second) = (quoted(self.index.ids[first]), quoted(self.index.ids[second]));
                return Err(Error::new(format!("{}: {} may mean {first} or {second}", self.place(line), quoted(id)))
                    .help("write the bug's id in full, as the manifest has it"));
            }
        };
        match bug {
            Some(bug) => self.renamed.push((id.to_owned(), bug)),
            None => self.unknown.push((id.to_owned(), line)),
        }
        self.matched |= bug.is_some();
        self.inexact.insert(id.to_owned(), bug);
        Ok(bug)
    }

    /// What the user should know of the join. It is an error when no id matched.
    pub fn finish(self) -> Result<Vec<String>> {
        let file = self.file;
        let suggest = |id: &str| self.suggestion(id);
        if let (false, Some((id, line))) = (self.matched, self.unknown.first()) {
            let remedy = "use the ids of the manifest's `bug` column";
            return Err(Error::new(format!(
                "{} names the bug {}, which the study does not have, and no other row matches either",
                self.place(*line),
                quoted(id)
            ))
            .help(suggest(id).map_or(remedy.to_owned(), |question| format!("{question} If not, {remedy}"))));
        }
        let mut warnings = Vec::from_iter(self.renaming());
        for (id, line) in self.unknown.iter().take(NAMED) {
            let question = suggest(id).map_or(String::new(), |question| format!("; {question}"));
            let (place, id) = (self.place(*line), quoted(id));
            warnings.push(format!(
                "{place} names the bug {id}, which the study does not have, so it is left out{question}"
            ));
        }
        if self.unknown.len() > NAMED {
            warnings.push(format!("{file} names {} bugs in all that the study does not have", self.unknown.len()));
        }
        Ok(warnings)
    }

    /// The rule and an example, if any id matched only by the rule.
    pub fn renaming(&self) -> Option<String> {
        let (id, bug) = self.renamed.first()?;
        let others = match self.renamed.len() - 1 {
            0 => String::new(),
            count => format!(", and {count} more likewise"),
        };
        Some(format!("{}: read {} as {}{others}: {RULE}", self.file, quoted(id), quoted(self.index.ids[*bug])))
    }

    /// A question that may help with an id that matched nothing.
    pub fn suggestion(&self, id: &str) -> Option<String> {
        if is_number(id) && !self.index.has_one_series {
            return Some("of which project is that number? A `project` column can say.".to_owned());
        }
        self.nearest(id).map(|near| format!("did you mean {}?", quoted(near)))
    }

    fn place(&self, line: u32) -> String {
        place(self.file, line)
    }

    /// The bug whose id, or a tail of it, is most like `id`.
    fn nearest(&self, id: &str) -> Option<&str> {
        let tails = self.index.tails.get()?;
        let wanted: String = bare(id).chars().take(200).collect();
        let mut close: Vec<&str> =
            tails.keys().map(String::as_str).filter(|tail| tail.len() <= 2 * wanted.len()).collect();
        close.sort_unstable_by(|a, b| b.cmp(a));
        Some(self.index.ids[tails[nearest(&wanted, close)?][0]])
    }
}

/// Whether `id` has no letter, and so says nothing of its project.
pub fn is_number(id: &str) -> bool {
    !id.contains(char::is_alphabetic)
}

/// The file, and the line unless it is 0, which stands for a row that came from no table.
pub fn place(file: &str, line: u32) -> String {
    if line == 0 { file.to_owned() } else { format!("{file}:{line}") }
}

/// `id` bare, and then without each of its leading parts in turn.
pub fn bare_tails(id: &str) -> impl Iterator<Item = String> {
    const MOST_PARTS: usize = 16;
    let starts = std::iter::once(0).chain(id.match_indices(['/', '\\']).map(|(slash, _)| slash + 1));
    starts.take(MOST_PARTS).map(|start| bare(&id[start..])).filter(|tail| !tail.is_empty())
}

/// `id` in lower case with no punctuation, except between digits: `1-23` is not `12-3`.
pub fn bare(id: &str) -> String {
    let mut bare = String::new();
    for word in id.split(|c: char| !c.is_alphanumeric()) {
        if bare.ends_with(char::is_numeric) && word.starts_with(char::is_numeric) {
            bare.push('-');
        }
        bare.extend(word.chars().flat_map(char::to_lowercase));
    }
    bare
}

#[cfg(test)]
mod tests {
    use super::*;

    const BUGS: [&str; 8] = [
        "Defects4J/Chart/1",
        "Defects4J/Chart/11",
        "Defects4J/Lang/1",
        "QuixBugs/MERGE_SORT",
        "007",
        "1e5",
        "Time-4",
        "x/1-23",
    ];

    #[test]
    fn spellings_of_an_id_match_and_other_ids_do_not() {
        let index = BugIndex::new(BUGS);
        let find = |id| index.join("t.csv").find(id, 2).unwrap().map(|bug| BUGS[bug]);
        for id in ["Chart-1", "chart_1", "Chart 1", "Chart1", "defects4j\\chart\\1"] {
            assert_eq!(find(id), Some("Defects4J/Chart/1"), "{id}");
        }
        assert_eq!(find("merge-sort"), Some("QuixBugs/MERGE_SORT"));
        assert_eq!(find("Defects4J/Time/4"), Some("Time-4"));
        for id in ["7", "100000", "SORT", "Chart-01", "Other/Chart/1", "Other/007", "x/12-3", "/"] {
            assert_eq!(find(id), None, "{id}");
        }
    }

    #[test]
    fn a_number_finds_only_a_bug_of_its_own_project() {
        let find = |bugs: &[&str], id, project| {
            BugIndex::new(bugs.iter().copied()).join("t.csv").find_in_project(id, project, 2).unwrap()
        };
        assert_eq!(
            [None, Some("Lang"), Some("chart")].map(|project| find(&BUGS, "11", project)),
            [None, None, Some(1)]
        );
        assert_eq!([None, Some("Lang")].map(|project| find(&BUGS[..2], "11", project)), [Some(1), None]);
        assert_eq!(find(&BUGS, "007", Some("Any")), Some(4));
    }

    #[test]
    fn an_id_with_two_meanings_is_an_error() {
        let error = BugIndex::new(BUGS).join("t.csv").find("1", 3).unwrap_err();
        assert_eq!(error.to_string(), "t.csv:3: `1` may mean `Defects4J/Chart/1` or `Defects4J/Lang/1`");
    }

    #[test]
    fn an_unknown_id_is_reported_with_the_nearest() {
        let index = BugIndex::new(BUGS);
        let mut join = index.join("t.csv");
        for (line, id) in [(2, "chart_1"), (3, "Lnag-1"), (4, "Lnag-1")] {
            join.find(id, line).unwrap();
        }
        let expected = [
            format!("t.csv: read `chart_1` as `Defects4J/Chart/1`: {RULE}"),
            "t.csv:3 names the bug `Lnag-1`, which the study does not have, so it is left out; \
             did you mean `Defects4J/Lang/1`?"
                .to_owned(),
        ];
        assert_eq!(join.finish().unwrap(), expected);
    }
}
