//! Rows that were measured before and kept as a table, so that a study runs with no sources.

use std::collections::HashMap;
use std::io::Write;

use eapr_base::{Hash, Result};
use eapr_tables::table::{Column, Table, TableShape};
use eapr_tables::write::CsvWriter;
use eapr_tables::{Bug, InputFile};

use crate::stages::bugs::{BugRecord, Position};

const FORMAT_VERSION: &str = "1";
const COLUMNS: [&str; 8] = ["bug", "format", "source", "key", "origin", "suspicious", "unmeasured", "problems"];
const REMEDY: &str = "take the `features` key out, and write the table again with `eapr run --save-features FILE`";

static SHAPE: TableShape = TableShape {
    kind: "a stored feature table",
    key: &["bug"],
    others: &[&["format"], &["source"], &["key"]],
    example: "bug,format,source,key,origin,suspicious,unmeasured,problems,WMC,...",
};

/// One program's row, with what it was measured from.
#[derive(Clone, Debug)]
pub struct BugRow {
    /// Of a folder's files, or of a revision and its roots, which needs no clone to tell.
    pub source: Hash,
    /// Of the failures, the ranking, and the three stages' parameters and versions.
    pub key: Hash,
    pub values: Vec<f64>,
    pub record: BugRecord,
}

/// A row for each of a study's programs, in their order.
#[derive(Clone, Default)]
pub struct MeasuredRows {
    pub features: Vec<String>,
    pub rows: Vec<BugRow>,
}

pub struct StoredRows {
    pub name: String,
    pub features: Vec<String>,
    pub rows: HashMap<String, BugRow>,
}

pub fn read(file: &InputFile) -> Result<StoredRows> {
    let table = Table::read(file, &SHAPE)?;
    let fixed = COLUMNS.iter().map(|name| table.required(&[name])).collect::<Result<Vec<_>>>()?;
    let [bug, format, source, key, origin, suspicious, unmeasured, problems] = fixed[..] else {
        unreachable!("one a name")
    };
    let (columns, features): (Vec<Column>, Vec<_>) = table
        .columns()
        .filter(|(column, _)| !fixed.contains(column))
        .map(|(column, name)| (column, name.to_owned()))
        .unzip();
    let numbers: Vec<_> = columns.into_iter().map(|column| table.numbers(column)).collect();
    let mut rows = HashMap::new();
    for row in table.rows() {
        if row.text(format) != FORMAT_VERSION {
            return Err(row.error(format, format!("this eapr reads format {FORMAT_VERSION}")).help("upgrade eapr"));
        }
        let hash =
            |column| row.text(column).parse::<Hash>().map_err(|_| row.error(column, "this is not a hash").help(REMEDY));
        let positions = row.text(suspicious).split_terminator(';').map(parse_position).collect::<Option<_>>();
        let text = |column| eapr_tables::write::unguard(row.text(column));
        let record = BugRecord {
            origin: text(origin).to_owned(),
            suspicious: positions
                .ok_or_else(|| row.error(suspicious, "this is not a list of CLASS:LINE:SCORE").help(REMEDY))?,
            unmeasured: Some(text(unmeasured).to_owned()).filter(|cause| !cause.is_empty()),
            problems: text(problems).lines().map(str::to_owned).collect(),
        };
        let values = numbers.iter().map(|column| column.get(row)).collect::<Result<_>>()?;
        rows.insert(row.id(bug)?.into_owned(), BugRow { source: hash(source)?, key: hash(key)?, values, record });
    }
    Ok(StoredRows { name: file.name.clone(), features, rows })
}

pub fn write(programs: &[Bug], measured: &MeasuredRows, packed: bool) -> Vec<u8> {
    let mut csv = CsvWriter::new(COLUMNS.into_iter().chain(measured.features.iter().map(String::as_str)));
    for (bug, BugRow { source, key, values, record }) in programs.iter().zip(&measured.rows) {
        let positions: Vec<_> = record.suspicious.iter().map(format_position).collect();
        csv.text(&bug.id).text(FORMAT_VERSION).text(&source.to_string()).text(&key.to_string());
        csv.text(&record.origin).text(&positions.join(";"));
        csv.text(record.unmeasured.as_deref().unwrap_or_default()).text(&record.problems.join("\n"));
        values.iter().fold(&mut csv, |csv, &value| csv.number(value)).end_row();
    }
    let text = csv.finish();
    if !packed {
        return text.into_bytes();
    }
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    gzip.write_all(text.as_bytes()).and_then(|()| gzip.finish()).expect("memory takes every write")
}

fn format_position(Position { class, line, score }: &Position) -> String {
    format!("{class}:{line}:{}", score.map(|score| score.to_string()).unwrap_or_default())
}

fn parse_position(text: &str) -> Option<Position> {
    let mut parts = text.rsplitn(3, ':');
    let (score, line, class) = (parts.next()?, parts.next()?, parts.next()?);
    let score = if score.is_empty() { None } else { Some(score.parse().ok()?) };
    Some(Position { class: class.to_owned(), line: line.parse().ok()?, score })
}
