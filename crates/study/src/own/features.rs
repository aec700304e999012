//! A user's own columns, from tables and from commands that read each bug's source.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use eapr_base::guard::OutputFile;
use eapr_base::words::counted;
use eapr_base::{Error, Hash, Result, Unkeyed, did_you_mean};
use eapr_source::{Role, Sources};
use eapr_tables::table::quoted;
use eapr_tables::write::CsvWriter;
use eapr_tables::{Bug, FeatureTable, InputFile, OwnColumn};
use serde::Serialize;
use serde_json::Value;

use super::command::{OwnCommand, put};
use crate::inputs::Inputs;
use crate::nodes::{Database, Halt, Query};
use crate::outputs::Outputs;
use crate::pipeline::{DeclaredFeatures, PipelineFile};
use crate::stages::Stage;
use crate::stored_rows::{BugRow, MeasuredRows};

const DESCRIPTIONS_FILE: &str = "descriptions.csv";

/// Adds the columns that learners may see to `table`. Gives those that only describe, and the outputs.
pub fn join(
    db: &Database,
    file: &PipelineFile,
    inputs: &Inputs,
    measured: &MeasuredRows,
    table: &mut FeatureTable,
) -> Result<(FeatureTable, Outputs), Halt> {
    let (mut joined, mut outputs) = (BTreeMap::<String, (bool, Vec<f64>)>::new(), Outputs::default());
    for (place, declared) in file.pipeline.features.iter().enumerate() {
        let made;
        let (source, columns) = match &declared.table {
            Some(name) => (name.clone(), &inputs.own_columns[name]),
            None => {
                let csv = table_of_command(db, file, inputs, measured, declared)?;
                let warnings;
                (made, warnings) = eapr_tables::read_own_columns(&csv, &inputs.ids)?;
                outputs.warnings.extend(warnings);
                outputs.files.push(OutputFile::new(declared.output_name(), csv.bytes));
                (declared.output_name(), &made)
            }
        };
        let at = |key: &str, error: Error| file.at_key(&format!("features.{place}.{key}"), error);
        check_describing(&declared.describing, columns, &source).map_err(|error| at("describing", error))?;
        for column in columns {
            let is_describing = declared.describing.contains(&column.heading);
            merge(&mut joined, column, is_describing, table, &source).map_err(|error| at("table", error))?;
        }
        let lacking = (0..table.bugs.len()).filter(|&bug| columns.iter().all(|it| it.values[bug].is_nan())).count();
        if lacking > 0 {
            let cause = if declared.table.is_some() { "" } else { ", as for any bug whose source is not at hand" };
            outputs
                .warnings
                .push(format!("{source} has no value for {}, so theirs are missing{cause}", counted(lacking, "bug")));
        }
    }
    let mut descriptions = FeatureTable { bugs: table.bugs.clone(), ..FeatureTable::default() };
    for (target, wanted) in [(table, false), (&mut descriptions, true)] {
        let columns = joined.iter().filter(|(_, (is_describing, _))| *is_describing == wanted);
        append(target, &Vec::from_iter(columns.map(|(name, (_, values))| (name, values))));
    }
    if !descriptions.features.is_empty() {
        outputs.files.push(OutputFile::new(DESCRIPTIONS_FILE, crate::outputs::features::as_csv(&descriptions)));
    }
    Ok((descriptions, outputs))
}

pub fn check_describing(describing: &[String], columns: &[OwnColumn], source: &str) -> Result<()> {
    let headings = || columns.iter().map(|column| column.heading.as_str());
    let Some(absent) = describing.iter().find(|name| !headings().any(|heading| heading == *name)) else {
        return Ok(());
    };
    let all = || format!("it has {}", Vec::from_iter(BTreeSet::from_iter(headings())).join(", "));
    Err(Error::new(format!("{source} has no column {}", quoted(absent)))
        .help(did_you_mean(absent, headings()).unwrap_or_else(all)))
}

/// Several tables may each give a column for some of the bugs. If any marks it as describing, it is.
fn merge(
    joined: &mut BTreeMap<String, (bool, Vec<f64>)>,
    column: &OwnColumn,
    is_describing: bool,
    table: &FeatureTable,
    source: &str,
) -> Result<()> {
    let name = quoted(&column.name);
    if table.features.contains(&column.name) {
        return Err(Error::new(format!("{source} has the column {name}, which the study has already"))
            .help("rename that column"));
    }
    let (describes, values) = joined.entry(column.name.clone()).or_insert((false, vec![f64::NAN; table.bugs.len()]));
    *describes |= is_describing;
    for ((value, &new), bug) in
        values.iter_mut().zip(&column.values).zip(&table.bugs).filter(|((_, new), _)| !new.is_nan())
    {
        if !value.is_nan() && *value != new {
            return Err(Error::new(format!(
                "{source} gives {bug} {new} for {name}, and an earlier table gives it {value}"
            ))
            .help("rename one of the two columns"));
        }
        *value = new + 0.0;
    }
    Ok(())
}

fn append(table: &mut FeatureTable, columns: &[(&String, &Vec<f64>)]) {
    if !columns.is_empty() {
        let row = |bug: usize| table.row(bug).iter().copied().chain(columns.iter().map(move |(_, values)| values[bug]));
        table.values = (0..table.bugs.len()).flat_map(row).collect();
        table.features.extend(columns.iter().map(|(name, _)| String::clone(name)));
    }
}

/// What the command prints for each bug, as a table like any user's.
fn table_of_command(
    db: &Database,
    file: &PipelineFile,
    inputs: &Inputs,
    measured: &MeasuredRows,
    declared: &DeclaredFeatures,
) -> Result<InputFile, Halt> {
    let name = declared.output_name();
    if let Some(given) = &inputs.given {
        let absent = || {
            Error::new(format!("{name} is missing, and the command that makes it is not run unasked"))
                .help("`eapr verify --run-steps` runs it")
        };
        return Ok(InputFile { name: name.clone(), ..given.files.get(&name).ok_or_else(absent)?.clone() });
    }
    let files = inputs.files_of_command(&declared.command, &declared.files);
    let (opener, db) =
        (Arc::new((file.clone(), Sources::new(inputs.clones.clone()))), db.within(Stage::Features.name()));
    let is_readable = |(bug, row): &(&Bug, &BugRow)| {
        row.record.unmeasured.is_none()
            && (file.is_packed(bug) || file.may_read(bug) && opener.1.is_at_hand(&bug.source))
    };
    let bugs = Vec::from_iter(inputs.programs.iter().zip(&measured.rows).filter(is_readable));
    if bugs.is_empty() {
        let error = Error::new(format!("no bug's source is at hand for the features of {}", declared.name));
        return Err(error.help("get the sources with `eapr fetch`, or name their folder with --sources DIR").into());
    }
    let rows = db.fan_out("features", &bugs, |&(bug, row)| {
        let title = format!("the command of {} on {}", declared.name, bug.id);
        let command = OwnCommand { title, arguments: declared.command.clone(), files: files.clone() };
        let query = MeasureByCommand {
            command,
            source: row.source,
            bug: Unkeyed(bug.clone()),
            opener: Unkeyed(opener.clone()),
        };
        db.get(format!("{} {}", declared.name, bug.id), query)
    })?;
    let headings: BTreeSet<&str> = rows.iter().flat_map(|row| row.keys()).map(String::as_str).collect();
    let mut csv = CsvWriter::new(["bug"].into_iter().chain(headings.iter().copied()));
    for ((bug, _), row) in bugs.iter().zip(&rows) {
        let number = |heading: &&str| row.get(*heading).copied().flatten().unwrap_or(f64::NAN);
        headings.iter().map(number).fold(csv.text(&bug.id), CsvWriter::number).end_row();
    }
    Ok(InputFile { name, bytes: csv.finish().into_bytes().into() })
}

#[derive(Serialize)]
struct MeasureByCommand {
    command: OwnCommand,
    #[serde(rename = "its source")]
    source: Hash,
    bug: Unkeyed<Bug>,
    opener: Unkeyed<Arc<(PipelineFile, Sources)>>,
}

impl Query for MeasureByCommand {
    type Output = BTreeMap<String, Option<f64>>;

    fn compute(&self) -> Result<Self::Output> {
        let (Unkeyed(bug), (file, sources)) = (&self.bug, &*self.opener.0);
        let (scratch, tree) = (tempfile::tempdir().map_err(Error::temporary)?, file.open_source(bug, sources)?);
        // Only the Java files, so that no history or patch can give the fix away.
        let [folder, source] = ["command", "source"].map(|name| scratch.path().join(name));
        std::fs::create_dir(&folder).map_err(Error::temporary)?;
        for listed in [tree.files(Role::Main)?, tree.files(Role::Test)?].concat() {
            if !crate::pipeline::is_inside(&listed.path) {
                return Err(Error::new(format!(
                    "{} has a file at {}, which cannot be copied",
                    bug.id,
                    quoted(&listed.path)
                ))
                .help("rename it"));
            }
            put(&source, &listed.path, &tree.read(&listed)?)?;
        }
        let fill = |argument: &str| argument.replace("{source}", &source.to_string_lossy()).replace("{bug}", &bug.id);
        let refuse = |fact: String| {
            Error::new(format!("{} {fact}", self.command.title))
                .help(r#"print one line such as {"loops": 3, "depth": null}, where null is unknown"#)
        };
        let printed = self.command.run(&folder, fill)?.ok_or_else(|| refuse("printed no JSON object".to_owned()))?;
        let number = |(name, value): (String, Value)| match value {
            _ if eapr_tables::is_key_of_own_columns(&name) => {
                Err(refuse(format!("printed {}, which cannot be a feature's name", quoted(&name))))
            }
            Value::Null | Value::Number(_) => Ok((name, value.as_f64())),
            Value::Bool(flag) => Ok((name, Some(f64::from(flag)))),
            _ => Err(refuse(format!("printed {value:.60} for {}, which is no number", quoted(&name)))),
        };
        printed.into_iter().map(number).collect()
    }
}
