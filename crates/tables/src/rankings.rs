//! Suspicious lines in a table: a benchmark's, with a `bug` column, or one program's.

use std::sync::LazyLock;

use eapr_base::Result;
use regex::Regex;

use super::failures::is_java_name;
use super::ids::{BUG_COLUMN, BugIndex};
use super::table::{Column, Numbers, Row, Table, TableShape, quoted};
use super::{Bug, InputFile, RankedLine, Suspicious, Unit};
use crate::ids::PROJECT_COLUMN;

/// A column of line numbers, or of names that end in one, as the tools write them.
pub const LINE: &[&str] = &["line", "line_number", "linenumber", "line_no", "statement", "component", "name"];
const UNIT: &[&str] = &["class", "class_name", "classname", "file", "file_name", "filename", "file_path", "path"];
const SCORE: &[&str] = &["score", "suspiciousness", "suspiciousness_value", "susp"];
const FORMULAS: &[&str] = &["ochiai", "tarantula", "dstar", "op2", "jaccard"];
const RANK: &[&str] = &["rank"];

static OF_BENCHMARK: TableShape = TableShape {
    kind: "a table of suspicious lines",
    key: BUG_COLUMN,
    others: &[LINE, UNIT, SCORE, RANK],
    example: "bug,class,line,score",
};

/// The shape of one program's ranking.
pub static OF_PROGRAM: TableShape =
    TableShape { kind: "a ranking", key: LINE, others: &[UNIT, SCORE, FORMULAS, RANK], example: "file,line,score" };

/// Gives each of `bugs` its rows of the table, unless its manifest row names a ranking. Returns warnings.
pub fn read_suspicious(file: &InputFile, bugs: &mut [Bug]) -> Result<Vec<String>> {
    let table = Table::read(file, &OF_BENCHMARK)?;
    let id = table.required(BUG_COLUMN)?;
    let columns = RankingColumns::new(&table, FORMULAS[0])?;
    let project = table.column(PROJECT_COLUMN)?;
    let index = BugIndex::new(bugs.iter().map(|bug| bug.id.as_str()));
    let mut join = index.join(&file.name);
    let mut rows_of_bug = vec![Vec::new(); bugs.len()];
    for row in table.rows() {
        if let Some(bug) = join.find_in_row(row, id, project)? {
            rows_of_bug[bug].push(row);
        }
    }
    let mut warnings = [table.warnings.clone(), join.finish()?].concat();
    for (bug, rows) in bugs.iter_mut().zip(rows_of_bug).filter(|(_, rows)| !rows.is_empty()) {
        if bug.suspicious.is_some() {
            warnings.push(format!(
                "{}: {} has a ranking of its own, which is used instead",
                file.name,
                quoted(&bug.id)
            ));
        } else {
            bug.suspicious = Some(Suspicious::Lines(columns.read(rows)?));
        }
    }
    Ok(warnings)
}

/// Where a table keeps the parts of a ranked line.
pub struct RankingColumns<'a> {
    unit: Option<Column>,
    line: Numbers<'a>,
    score: Option<Numbers<'a>>,
    rank: Option<Numbers<'a>>,
}

impl<'a> RankingColumns<'a> {
    /// Of several columns that are named after formulas, `formula`'s holds the scores.
    pub fn new(table: &'a Table, formula: &str) -> Result<Self> {
        let (unit, line) = (table.column(UNIT)?, table.required(LINE)?);
        let score = table.column(&[SCORE, &[formula], FORMULAS].concat())?;
        let rank = table.column(RANK)?;
        // The order of a table's rows is no rank: spreadsheets sort them. Only a spectrum's list has neither.
        if score.is_none() && rank.is_none() && table.columns().count() > 1 {
            return Err(table.lacks("`score` or `rank` column"));
        }
        if unit.is_none() && table.rows().all(|row| !row.text(line).contains(['#', '@'])) && table.rows().len() > 0 {
            return Err(table.lacks("`file` or `class` column"));
        }
        let numbers = |column| table.numbers(column);
        Ok(Self { unit, line: numbers(line), score: score.map(numbers), rank: rank.map(numbers) })
    }

    /// Whether the table is only a list of a spectrum's elements.
    pub fn is_bare_list(&self) -> bool {
        self.unit.is_none() && self.score.is_none() && self.rank.is_none()
    }

    /// One program's `rows` as ranked lines.
    pub fn read(&self, rows: impl IntoIterator<Item = Row<'a>>) -> Result<Vec<RankedLine>> {
        let mut ranked = Vec::new();
        for row in rows {
            let (unit, line) = self.place(row)?;
            let score = self.score.as_ref().map(|scores| scores.get(row)).transpose()?;
            let rank = self.rank.as_ref().filter(|_| score.is_none()).map(|ranks| ranks.get(row)).transpose()?;
            ranked.push((rank.unwrap_or(0.0), RankedLine { unit, line, score }));
        }
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(with_finite_scores(ranked.into_iter().map(|(_, line)| line).collect()))
    }

    fn place(&self, row: Row<'a>) -> Result<(Unit, u32)> {
        let column = self.line.column();
        let Some(unit) = self.unit else {
            let name = row.id(column)?;
            return match split_element(&name) {
                Some((unit, line, "")) => Ok((unit, line)),
                _ => Err(row
                    .error(column, format!("{} names no line of a class", quoted(&name)))
                    .help("write it as org.example.Cart#42, or use the fault-localisation tool's own file")),
            };
        };
        let name = row.id(unit)?;
        let line = self.line.whole(row)?;
        let line =
            line.ok_or_else(|| row.error(column, "the line is missing").help("fill it in, or remove the row"))?;
        Ok((unit_named(&name), line))
    }
}

/// A class if `name` can be one, and otherwise a file.
pub fn unit_named(name: &str) -> Unit {
    if is_java_name(name) && !name.ends_with(".java") {
        Unit::Class(name.to_owned())
    } else {
        Unit::File(name.to_owned())
    }
}

/// The line that starts `text`, in any tool's spelling, and the text after it.
pub fn split_element(text: &str) -> Option<(Unit, u32, &str)> {
    static ELEMENT: LazyLock<Regex> = LazyLock::new(|| {
        let gzoltar_1_7 = r"(?<package>[^#$\s,;]*)\$(?<class>[^#\s,;]+)#[^(]*\([^)]*\):";
        let gzoltar_1_6 = r"[^\[\s,;]*\[[^<]*<(?<binary>[^{]+)\{[^#]*#";
        let others = r"(?<unit>[^#@\s,;][^#@\t,;]*)[#@]";
        Regex::new(&format!("^(?:{gzoltar_1_7}|{gzoltar_1_6}|{others})(?<line>[0-9]+)")).expect("the pattern is valid")
    });
    let found = ELEMENT.captures(text)?;
    let part = |name| found.name(name).map(|part| part.as_str());
    let unit = match (part("package"), part("class")) {
        (Some(""), Some(class)) => Unit::Class(class.to_owned()),
        (Some(package), Some(class)) => Unit::Class(format!("{package}.{class}")),
        _ => unit_named(part("binary").or(part("unit"))?),
    };
    Some((unit, part("line")?.parse().ok()?, &text[found.get_match().end()..]))
}

/// Makes a missing score 0, which no ranking keeps, and an infinite one the highest finite score plus 1.
pub fn with_finite_scores(mut lines: Vec<RankedLine>) -> Vec<RankedLine> {
    let highest = lines.iter().filter_map(|line| line.score).filter(|score| score.is_finite()).fold(0.0, f64::max);
    for score in lines.iter_mut().filter_map(|line| line.score.as_mut()).filter(|score| !score.is_finite()) {
        *score = if *score > 0.0 { highest + 1.0 } else { 0.0 };
    }
    lines
}
