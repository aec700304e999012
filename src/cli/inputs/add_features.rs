//! `eapr add features`: checks a table of the user's own columns, and names it in the pipeline file.

use std::collections::BTreeSet;
use std::path::PathBuf;

use eapr_base::words::counted;
use eapr_base::{Error, Result};
use eapr_study::pipeline::edit::{Addition, Value};
use eapr_tables::table::quoted;
use eapr_tables::write::aligned;
use eapr_tables::{InputFile, OwnColumn};
use serde_json::json;

use super::study::PipelineArg;
use crate::cli::{Answer, Context};
use crate::host::Eapr;

#[derive(clap::Args)]
pub struct Args {
    /// A table with a `bug` column, in which every other column is a feature
    table: PathBuf,
    /// Columns that only colour and explain, such as the size of the fix; no learner sees them
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    describing: Vec<String>,
    #[command(flatten)]
    study: PipelineArg,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let study = args.study.open()?;
    let (file, table) = (&study.file, InputFile::read(&args.table)?);
    if study.inputs.ids.is_empty() {
        return Err(Error::new(format!("{} has no bugs to describe", file.name()))
            .help("run `eapr add benchmark SOURCE` first"));
    }
    let declared = study.spell("", &args.table);
    if file.pipeline.features.iter().any(|features| features.table.as_ref() == Some(&declared)) {
        return Err(Error::new(format!("{} has {declared} already", file.name()))
            .help("edit the table, and the next run reads it again"));
    }
    let (columns, warnings) = eapr_tables::read_own_columns(&table, &study.inputs.ids)?;
    eapr_study::check_describing(&args.describing, &columns, &table.name)?;
    let is_measured =
        |name: &String| !study.inputs.programs.is_empty() && eapr_measure::features::describe(name).is_some();
    let is_taken =
        |name: &&String| is_measured(name) || study.inputs.ready.iter().any(|ready| ready.features.contains(name));
    if let Some(taken) = columns.iter().map(|column| &column.name).find(is_taken) {
        return Err(Error::new(format!(
            "{} has the column {}, which the study has already",
            table.name,
            quoted(taken)
        ))
        .help("rename that column"));
    }
    let mut keys = vec![("table", Value::from(&declared))];
    keys.extend((!args.describing.is_empty()).then(|| ("describing", Value::from_iter(&args.describing))));
    Addition::new(&Eapr, file.path().expect("a study that is added to has a file"), "features", &keys)?.write()?;

    warnings.iter().for_each(|warning| context.warn(warning));
    let mut headings = BTreeSet::new();
    let columns = Vec::from_iter(columns.iter().filter(|column| headings.insert(&column.heading)));
    let known = |column: &OwnColumn| column.values.iter().filter(|value| !value.is_nan()).count();
    let is_describing = |column: &OwnColumn| args.describing.contains(&column.heading);
    if context.json {
        let describe =
            |it: &&OwnColumn| json!({ "column": it.heading, "bugs": known(it), "describing": is_describing(it) });
        context.print_json(&json!({ "table": declared, "columns": Vec::from_iter(columns.iter().map(describe)) }))?;
    } else {
        let role = |it: &OwnColumn| if is_describing(it) { "describes only" } else { "learners see it" }.to_owned();
        let rows = columns
            .iter()
            .map(|it| vec![it.heading.clone(), role(it), format!("{} of {}", known(it), it.values.len())]);
        let heading = format!("Added {} to {}.\n", counted(columns.len(), "column"), file.name());
        context.print(heading + &aligned(&["column", "role", "bugs"], rows, 0..2, 2))?;
    }
    if !columns.iter().all(|column| is_describing(column)) {
        context.note("a column that comes from the fix or from a repair's outcome belongs under `describing`");
    }
    Ok(Answer::Yes)
}
