//! A user's own features: a table with a row a bug, in which every other column is one.

use std::collections::{BTreeMap, BTreeSet};

use eapr_base::{Error, Result};

use crate::InputFile;
use crate::ids::{BUG_COLUMN, BugIndex, PROJECT_COLUMN};
use crate::table::{Column, Row, Table, TableShape, plain_number, quoted, snake_case};

/// A column of words with more different ones than this names bugs, and does not describe them.
const MOST_CATEGORIES: usize = 50;

static SHAPE: TableShape = TableShape {
    kind: "a table of features",
    key: BUG_COLUMN,
    others: &[PROJECT_COLUMN],
    example: "bug,churn,fix_lines",
};

#[derive(Clone, Debug, PartialEq)]
pub struct OwnColumn {
    /// As the table has it, but for `feature_` or `category_` before it.
    pub heading: String,
    /// The heading, or `heading=word` for one word of a column of words.
    pub name: String,
    /// For each bug; NaN where it is missing.
    pub values: Vec<f64>,
}

/// The table's columns for the bugs `ids`, in the order of their names, and what the user should know about them.
pub fn read_own_columns(file: &InputFile, ids: &[String]) -> Result<(Vec<OwnColumn>, Vec<String>)> {
    let table = Table::read(file, &SHAPE)?;
    let (bug, project) = (table.required(BUG_COLUMN)?, table.column(PROJECT_COLUMN)?);
    let index = BugIndex::new(ids.iter().map(String::as_str));
    let (mut join, mut rows) = (index.join(table.name()), vec![None::<Row>; ids.len()]);
    for row in table.rows() {
        let Some(place) = join.find_in_row(row, bug, project)? else { continue };
        if let Some(first) = rows[place].replace(row)
            && table.columns().any(|(column, _)| column != bug && first.text(column) != row.text(column))
        {
            let fact = format!("{} is already on line {}, with other values", quoted(&ids[place]), first.line());
            return Err(row.error(bug, fact).help("give each bug one row"));
        }
    }
    let (mut columns, mut warnings) = (Vec::new(), [table.warnings.clone(), join.finish()?].concat());
    for (column, heading) in table.columns().filter(|(column, _)| *column != bug && Some(*column) != project) {
        match read_column(&table, column, &rows)? {
            Ok(read) => columns.extend(read),
            Err(cause) => {
                warnings.push(format!("{}: the column {} is left out, since {cause}", table.name(), quoted(heading)))
            }
        }
    }
    columns.sort_by(|a, b| a.name.cmp(&b.name));
    if let Some([twice, _]) = columns.array_windows().find(|[a, b]| a.name == b.name) {
        return Err(Error::new(format!("{} has two columns called {}", table.name(), quoted(&twice.heading)))
            .help("rename one"));
    }
    let mut spellings = BTreeMap::new();
    for OwnColumn { name, .. } in &columns {
        if let Some(other) = spellings.insert(name.to_lowercase(), name) {
            let pair = format!("{} and {}", quoted(other), quoted(name));
            warnings.push(format!("{}: {pair} differ only in letter case, and are kept apart", table.name()));
        }
    }
    if columns.is_empty() { Err(table.lacks("column of values beside the bugs' ids")) } else { Ok((columns, warnings)) }
}

/// Whether a column of this name would say which bug a row is of.
pub fn is_key_of_own_columns(heading: &str) -> bool {
    BUG_COLUMN.iter().chain(PROJECT_COLUMN).any(|key| *key == snake_case(heading))
}

/// Numbers make one feature, and words one each. The inner error says why it makes none.
fn read_column(table: &Table, column: Column, rows: &[Option<Row>]) -> Result<Result<Vec<OwnColumn>, String>> {
    let written = table.heading(column);
    let heading = ["feature_", "category_"].iter().find_map(|prefix| written.strip_prefix(prefix)).unwrap_or(written);
    let cells = Vec::from_iter(rows.iter().map(|row| row.and_then(|row| row.value(Some(column)))));
    let words: BTreeSet<&str> = cells.iter().flatten().copied().collect();
    let own = |name: String, values| OwnColumn { heading: heading.to_owned(), name, values };
    if words.is_empty() {
        return Ok(Err("it has no value for any bug of the study".to_owned()));
    } else if heading.is_empty() || heading.starts_with("Unnamed: ") {
        return Ok(Err("it has no name".to_owned()));
    }
    // One number makes it a column of numbers, in which a word is a mistake to report.
    let is_number = |word: &&str| plain_number(&word.replace(',', ".")).is_some();
    if !written.starts_with("category_") && words.iter().any(is_number) {
        let numbers = table.numbers(column);
        let value = |row: Row| match numbers.get(row).map_err(|error| {
            error.help(format!("correct it, or call the column `category_{heading}` if its values are names"))
        })? {
            value if value.is_infinite() => Err(row
                .error(column, "a feature cannot be infinite")
                .help("give it a finite value, or leave the cell empty")),
            value => Ok(value),
        };
        let values = rows.iter().map(|row| row.map_or(Ok(f64::NAN), value)).collect::<Result<_>>()?;
        return Ok(Ok(vec![own(heading.to_owned(), values)]));
    }
    if words.len() > MOST_CATEGORIES {
        return Ok(Err(format!("it has {} different words, and the limit is {MOST_CATEGORIES}", words.len())));
    }
    let flags = |word: &str| cells.iter().map(|cell| cell.map_or(f64::NAN, |cell| f64::from(cell == word))).collect();
    Ok(Ok(words.into_iter().map(|word| own(format!("{heading}={word}"), flags(word))).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &'static str) -> Result<(String, Vec<String>)> {
        let ids = ["B/Chart/1", "B/Chart/2", "B/Lang/1"].map(String::from);
        let (columns, warnings) =
            read_own_columns(&InputFile { name: "own.csv".into(), bytes: text.as_bytes().into() }, &ids)?;
        Ok((Vec::from_iter(columns.iter().map(|it| format!("{} {:?}", it.name, it.values))).join("; "), warnings))
    }

    #[test]
    fn numbers_and_words_are_joined_by_bug_and_what_is_left_out_is_named() {
        let (columns, warnings) =
            read("project,bug,kind,feature_size,empty\nLang,1,io,2.5,\nChart,1,npe,NA,\nMath,9,io,1,\n").unwrap();
        assert_eq!(columns, "kind=io [0.0, NaN, 1.0]; kind=npe [1.0, NaN, 0.0]; size [NaN, NaN, 2.5]");
        assert!(
            ["`empty` is left out", "Math/9"].iter().all(|fact| warnings.iter().any(|it| it.contains(fact))),
            "{warnings:?}"
        );
    }

    #[test]
    fn words_that_differ_only_in_case_are_named() {
        let (_, warnings) = read("bug,kind\nB/Chart/1,NPE\nB/Chart/2,io\nB/Lang/1,npe\n").unwrap();
        assert_eq!(warnings, ["own.csv: `kind=NPE` and `kind=npe` differ only in letter case, and are kept apart"]);
    }

    #[test]
    fn a_word_among_numbers_and_a_second_row_are_refused_with_their_line() {
        for (text, fact) in
            [("bug,size\nB/Chart/1,3\nB/Chart/2,3o\n", "own.csv:3"), ("bug,size\nB/Lang/1,3\nLang-1,4\n", "line 2")]
        {
            assert!(read(text).unwrap_err().to_string().contains(fact), "{text}");
        }
    }
}
