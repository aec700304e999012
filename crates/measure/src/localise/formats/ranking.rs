//! One file of lines: JSON, a tool's list with no header, or a table.

use eapr_base::{Error, Result, text};
use eapr_tables::rankings::{RankingColumns, split_element, unit_named, with_finite_scores};
use eapr_tables::table::{Table, is_missing, is_workbook, plain_number, quoted, unpack};
use eapr_tables::{Formula, InputFile, RankedLine, Unit, rankings};
use serde::Deserialize;

const SEPARATORS: [char; 4] = [',', ';', '\t', '@'];

/// What a file of lines turned out to be.
#[derive(Debug, PartialEq)]
pub enum Content {
    Ranking(Vec<RankedLine>),
    /// The columns of a spectrum's matrix, which rank nothing by themselves.
    Elements(Vec<RankedLine>),
}

pub fn parse(file: &InputFile, formula: Formula) -> Result<Content> {
    let name = &file.name;
    let bytes = unpack(name, &file.bytes)?;
    if is_workbook(&bytes) {
        return table(name, &bytes, formula);
    }
    let (text, _) = text(&bytes);
    let text = text.replace("\r\n", "\n");
    let rows = text.split(['\n', '\r']).map(str::trim).zip(1..);
    let mut rows = rows.filter(|(row, _)| !is_filler(row)).peekable();
    let Some(&(first, _)) = rows.peek() else {
        return Err(Error::new(format!("{name} is empty"))
            .help("fault localisation failed or ranked nothing; run it again, or leave the ranking out"));
    };
    if first.strip_prefix('[').is_some_and(|rest| rest.is_empty() || rest.trim_start().starts_with(['{', ']'])) {
        return flacoco_json(name, &text).map(Content::Ranking);
    }
    while rows.next_if(|(row, _)| is_title(row)).is_some() {}
    let first = rows.peek().map_or("", |(row, _)| row);
    if is_known_fault(first) {
        Err(Error::new(format!("{name} gives the known faults' lines, which would give the fix away")).help(
            "use a ranking that was made from the tests alone, such as SuspiciousCodePositions/Chart_1/Ochiai.txt",
        ))
    } else if split_row(&first.replace('"', "")).is_some() {
        list(name, rows, first.contains('@'))
    } else {
        table(name, &bytes, formula)
    }
}

/// Empty rows, comments and Markdown fences.
fn is_filler(row: &str) -> bool {
    row.chars().all(|c| SEPARATORS.contains(&c) || c == ' ') || row.starts_with("```") || row.starts_with("# ")
}

/// A row of one cell that is no line of a class.
fn is_title(row: &str) -> bool {
    let cell = row.trim_end_matches(SEPARATORS);
    !cell.contains(SEPARATORS) && !cell.contains('#')
}

/// TBar's `BugPositions.txt`: `Chart_1@path/File.java@1797,1798`.
fn is_known_fault(row: &str) -> bool {
    matches!(row.split('@').collect::<Vec<_>>()[..], [_, path, _] if path.ends_with(".java"))
}

/// A row's place, and the text of its score if it has one.
fn split_row(row: &str) -> Option<(Unit, u32, Option<&str>)> {
    let flacoco = || {
        let (unit, rest) = row.split_once(SEPARATORS)?;
        let (line, score) = rest.split_once(SEPARATORS)?;
        Some((unit_named(unit.trim()), line.trim().trim_end_matches(".0").parse().ok()?, Some(score)))
    };
    let Some((unit, line, rest)) = split_element(row) else { return flacoco() };
    match rest.trim_start_matches(' ') {
        "" => Some((unit, line, None)),
        rest => Some((unit, line, Some(rest.strip_prefix(SEPARATORS)?))),
    }
}

fn list<'a>(name: &str, rows: impl Iterator<Item = (&'a str, u32)>, order_is_rank: bool) -> Result<Content> {
    let mut lines = Vec::new();
    let mut has_scores = false;
    for (row, number) in rows {
        let unquoted = row.replace('"', "");
        let Some((unit, line, score)) = split_row(&unquoted).filter(|_| !row.contains(char::REPLACEMENT_CHARACTER))
        else {
            return Err(Error::new(format!("{name}:{number}: {} names no line of a class", quoted(row)))
                .help("write every row like the first, in UTF-8, or remove this one"));
        };
        // SimFix ends a row with the ranks that its tie spans.
        let score = score.and_then(|score| score.split('(').next()).unwrap_or("").trim().trim_end_matches(SEPARATORS);
        has_scores |= !score.is_empty();
        let value = if is_missing(score) { Some(f64::NAN) } else { plain_number(score) };
        let value = value.ok_or_else(|| {
            Error::new(format!("{name}:{number}: {} is not a score", quoted(score)))
                .help("write one number such as 0.75 after the line")
        })?;
        lines.push(RankedLine { unit, line, score: Some(value) });
    }
    if has_scores {
        return Ok(Content::Ranking(with_finite_scores(lines)));
    }
    lines.iter_mut().for_each(|line| line.score = None);
    Ok(if order_is_rank { Content::Ranking(lines) } else { Content::Elements(lines) })
}

fn table(name: &str, bytes: &[u8], formula: Formula) -> Result<Content> {
    let table = Table::parse(name, bytes, &rankings::OF_PROGRAM)?;
    if let Some(bug) = table.column(&["bug"])?
        && let Some(first) = table.rows().next()
        && let Some(other) = table.rows().find(|row| row.text(bug) != first.text(bug))
    {
        return Err(other
            .error(bug, "the ranking of a second bug starts here")
            .help("keep one bug's rows, or name the file as a benchmark's `suspicious` table"));
    }
    let columns = RankingColumns::new(&table, formula.name())?;
    let lines = columns.read(table.rows())?;
    if lines.is_empty() {
        return Err(Error::new(format!("{name} has a header and no lines"))
            .help("fault localisation failed or ranked nothing; run it again, or leave the ranking out"));
    }
    Ok(if columns.is_bare_list() { Content::Elements(lines) } else { Content::Ranking(lines) })
}

fn flacoco_json(name: &str, text: &str) -> Result<Vec<RankedLine>> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Row {
        class_name: String,
        line_number: u32,
        suspiciousness: serde_json::Value,
    }
    let unreadable = |cause: String| {
        Error::new(format!("{name} is not a ranking in Flacoco's JSON: {cause}"))
            .help(r#"it is a list of {"className": "org.example.Cart", "lineNumber": 42, "suspiciousness": 0.75}"#)
    };
    let rows: Vec<Row> = serde_json::from_str(text).map_err(|cause| unreadable(cause.to_string()))?;
    let line_of = |row: Row| {
        // JSON has no NaN or Infinity, so they arrive as text or as null.
        let score = match &row.suspiciousness {
            serde_json::Value::Null => Some(f64::NAN),
            serde_json::Value::String(text) if is_missing(text) => Some(f64::NAN),
            serde_json::Value::String(text) => plain_number(text),
            other => other.as_f64(),
        };
        let score =
            score.ok_or_else(|| unreadable(format!("{} is not a score", quoted(&row.suspiciousness.to_string()))))?;
        Ok(RankedLine { unit: unit_named(row.class_name.trim()), line: row.line_number, score: Some(score) })
    };
    rows.into_iter().map(line_of).collect::<Result<_>>().map(with_finite_scores)
}
