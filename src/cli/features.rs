//! `eapr features`: one program's features as CSV.

use std::path::{Path, PathBuf};

use eapr_base::{Error, Result};
use eapr_measure::features;
use eapr_measure::features::{
    AggregationParams, BuggyProgram, ExtractionParams, Family, Feature, Measurer, Unresolved,
};
use eapr_measure::localise::{LocalisationParams, Ranking};
use eapr_tables::Probe;
use eapr_tables::write::{Cell, CsvWriter, csv};
use serde_json::{Map, Value, json};

use super::bug::probe::ProbeArgs;
use super::program::{ProgramArgs, tell_problems, tell_ranking};
use super::{Answer, Context};

#[derive(clap::Args)]
pub struct Args {
    /// A Maven, Gradle or Ant project, a folder of Java source, or one file
    #[arg(required_unless_present = "list")]
    path: Option<PathBuf>,
    /// What each row describes
    #[arg(long, value_enum, default_value_t)]
    level: Level,
    /// List the features and their meanings, and measure nothing
    #[arg(long, conflicts_with = "path")]
    list: bool,
    /// Keep this many suspicious statements
    #[arg(long, value_name = "N", default_value = "100")]
    top: std::num::NonZeroUsize,
    #[command(flatten)]
    program: ProgramArgs,
    #[command(flatten, next_help_heading = "Probing")]
    probing: ProbeArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
enum Level {
    /// The mean of every feature, as a study has it
    #[default]
    Bug,
    /// Object-oriented metrics and method counts
    Class,
    /// Each suspicious statement, or every statement if none is singled out
    Statement,
}

struct Measurements {
    columns: Vec<String>,
    rows: Box<dyn Iterator<Item = Vec<Cell>>>,
    ranking: Option<Ranking>,
    problems: Vec<String>,
    unresolved: Unresolved,
}

pub fn run(args: Args, context: &Context) -> Result<Answer> {
    let Some(path) = &args.path else { return list(context).map(|()| Answer::Yes) };
    if args.probing.probe && !matches!(args.level, Level::Bug) {
        return Err(Error::new("a probe describes the whole bug").help("leave out --probe or --level"));
    }
    let store = context.store(None);
    let measurer = Measurer::new(Some(store.clone())).in_parallel();
    let program = args.program.open(path, &measurer, context)?;
    let localisation = LocalisationParams { top: args.top.get(), ..LocalisationParams::default() };
    let probe = args.probing.run(path, &args.program, &store, context)?;
    let table = match args.level {
        Level::Bug => bug_table(&program, path, &localisation, probe.as_ref())?,
        Level::Class => class_table(&program)?,
        Level::Statement => statement_table(&program, &localisation)?,
    };
    table.ranking.iter().for_each(|ranking| tell_ranking(ranking, context));
    tell_problems(&table.problems, &table.unresolved, context);
    if context.json {
        let mut all = table.json(args.level);
        probe.inspect(|probe| all["probe"] = json!(probe));
        context.print_json(&all)
    } else {
        context.print(csv(&table.columns, table.rows))
    }?;
    Ok(Answer::Yes)
}

fn list(context: &Context) -> Result<()> {
    if context.json {
        return context.print_json(&json!({ "features": features::catalogue() }));
    }
    let mut csv = CsvWriter::new(["id", "name", "family", "meaning"]);
    for feature in features::catalogue() {
        csv.text(&feature.id).text(&feature.name).text(feature.family.name()).text(&feature.meaning).end_row();
    }
    context.print(csv.finish())
}

fn bug_table(
    program: &BuggyProgram,
    path: &Path,
    localisation: &LocalisationParams,
    probe: Option<&Probe>,
) -> Result<Measurements> {
    let (extraction, aggregation) = (ExtractionParams::default(), AggregationParams::default());
    let measured = program.measure(localisation, &extraction)?;
    let (probed, of_probe) =
        probe.map(|probe| (features::probe::columns(), features::probe::row(probe))).unwrap_or_default();
    let values = features::aggregate(&measured.extraction, &aggregation).into_iter().chain(of_probe).map(Cell::number);
    let row = [Cell::Text(path.display().to_string())].into_iter().chain(values).collect();
    Ok(Measurements {
        columns: [vec!["bug".to_owned()], features::columns(&extraction, &aggregation), probed].concat(),
        rows: Box::new(std::iter::once(row)),
        ranking: Some(measured.ranking),
        problems: measured.extraction.problems,
        unresolved: measured.extraction.unresolved,
    })
}

fn class_table(program: &BuggyProgram) -> Result<Measurements> {
    let rows = program.subject.class_rows()?.into_iter();
    let rows = rows.map(|row| {
        [Cell::Text(row.class.to_string())].into_iter().chain(row.values.into_iter().map(rounded)).collect()
    });
    Measurements::new(program, &["class"], of_families(&[Family::Class, Family::Method]), rows)
}

fn statement_table(program: &BuggyProgram, localisation: &LocalisationParams) -> Result<Measurements> {
    let ranking = program.localise(localisation)?;
    let features = of_families(&[Family::Statement]);
    let rows = program.subject.statement_rows(&ranking)?.into_iter().zip(1u32..).map(|(row, rank)| {
        let statement = row.statement;
        let keys = [
            Cell::number(f64::from(rank)),
            Cell::Text(statement.file),
            Cell::Text(statement.class),
            Cell::number(f64::from(statement.line)),
            Cell::number(statement.score),
        ];
        let values = of_families(&[Family::Statement]).zip(row.values).map(|(feature, value)| match feature.words {
            [] => rounded(value.into()),
            words => Cell::Text((value as usize).checked_sub(1).map_or("none", |word| words[word]).into()),
        });
        keys.into_iter().chain(values).collect()
    });
    let table = Measurements::new(program, &["rank", "file", "class", "line", "score"], features, rows)?;
    Ok(Measurements { ranking: Some(ranking), ..table })
}

fn of_families(families: &'static [Family]) -> impl Iterator<Item = &'static Feature> {
    features::catalogue().iter().filter(|feature| families.contains(&feature.family))
}

fn rounded(value: f64) -> Cell {
    Cell::number((value * 1e6).round() / 1e6)
}

impl Measurements {
    fn new(
        program: &BuggyProgram,
        keys: &[&str],
        features: impl Iterator<Item = &'static Feature>,
        rows: impl Iterator<Item = Vec<Cell>> + 'static,
    ) -> Result<Self> {
        Ok(Self {
            columns: keys.iter().map(|&key| key.to_owned()).chain(features.map(|feature| feature.id.clone())).collect(),
            rows: Box::new(rows),
            ranking: None,
            problems: program.subject.problems()?,
            unresolved: program.subject.unresolved()?,
        })
    }

    fn json(self, level: Level) -> Value {
        let value = |cell: Cell| match cell {
            Cell::Text(text) | Cell::Counts(text) => json!(text),
            Cell::Number(whole, _) if whole.fract() == 0.0 && whole.abs() < 1e15 => json!(whole as i64),
            Cell::Number(number, _) => json!(number),
            Cell::Missing => Value::Null,
        };
        let object =
            |row: Vec<Cell>| self.columns.iter().cloned().zip(row.into_iter().map(value)).collect::<Map<_, _>>();
        let localisation = self
            .ranking
            .map(|ranking| json!({ "origin": ranking.origin, "counts": ranking.counts, "warnings": ranking.warnings }));
        json!({
            "level": level,
            "localisation": localisation,
            "problems": self.problems,
            "unresolved": self.unresolved,
            "rows": self.rows.map(object).collect::<Vec<_>>(),
        })
    }
}
