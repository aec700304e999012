//! The options with which `features` and `recommend` are told about a bug, and what they say of its measurement.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use eapr_base::Result;
use eapr_measure::features::{BuggyProgram, Measurer, ProgramOptions, Unresolved};
use eapr_measure::localise::{Ranking, RankingOrigin};
use eapr_tables::Formula;

use super::Context;
use super::values::one_of;

/// More problems than this are counted and not listed.
const MAX_PROBLEMS: usize = 20;

#[derive(clap::Args)]
pub struct ProgramArgs {
    /// A fault-localisation tool's ranking, or the folder of its spectrum
    #[arg(long, value_name = "PATH")]
    suspicious: Option<PathBuf>,
    /// How to score a spectrum [default: as the model's own bugs were scored, or else ochiai]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = one_of::<Formula>())]
    formula: Option<Formula>,
    /// A failing test, in place of those in the build's reports; may be repeated
    #[arg(long, value_name = "CLASS#METHOD")]
    pub failing: Vec<String>,
    /// A stack trace, or a log that holds one, in place of failing tests; `-` reads standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["suspicious", "failing"])]
    trace: Option<PathBuf>,
    /// The program's libraries: jars and folders, joined as for `java -cp`
    #[arg(long, value_name = "PATHS")]
    pub classpath: Vec<OsString>,
}

impl ProgramArgs {
    /// `usual` is the formula to use if none is named.
    pub fn options(&self, usual: Formula) -> ProgramOptions {
        ProgramOptions {
            suspicious: self.suspicious.clone(),
            failing: self.failing.clone(),
            trace: self.trace.clone(),
            formula: self.formula.unwrap_or(usual),
            classpath: self.classpath.iter().flat_map(std::env::split_paths).filter(|path| path != "").collect(),
        }
    }

    /// Opens the program at `path`, and says what was found there.
    pub fn open(&self, path: &Path, measurer: &Measurer, context: &Context) -> Result<BuggyProgram> {
        let program = BuggyProgram::open(path, &self.options(Formula::default()), measurer)?;
        program.notes.iter().for_each(|note| context.note(note));
        Ok(program)
    }
}

pub fn tell_ranking(ranking: &Ranking, context: &Context) {
    ranking.warnings.iter().for_each(|warning| context.warn(warning));
    let counts = ranking.counts;
    let mut line = match ranking.origin {
        RankingOrigin::WholeProgram => {
            return context.note("Measuring the whole program; --failing or --suspicious would narrow it.");
        }
        RankingOrigin::Failures => "Ranked by call distance from the failing tests".to_owned(),
        RankingOrigin::Ranking => format!(
            "Read {} ranked lines ({} in no statement, {} in tests)",
            counts.lines, counts.lines_without_statement, counts.lines_of_tests
        ),
    };
    line += &format!("; kept {} of {} suspicious statements", ranking.statements.len(), counts.candidates);
    if counts.tied_left_out > 0 {
        line += &format!(", leaving out {} that tie with the last", counts.tied_left_out);
    }
    context.note(line + ".");
}

pub fn tell_problems(problems: &[String], unresolved: &Unresolved, context: &Context) {
    problems.iter().take(MAX_PROBLEMS).for_each(|problem| context.warn(problem));
    if problems.len() > MAX_PROBLEMS {
        context.warn(format_args!("and {} more; `eapr features --json` lists all", problems.len() - MAX_PROBLEMS));
    }
    if unresolved.classes + unresolved.references > 0 {
        let examples =
            if unresolved.classes > 0 { format!(" ({})", unresolved.examples.join(", ")) } else { String::new() };
        let more =
            if unresolved.classes > unresolved.examples.len() { examples.replace(')', ", ...)") } else { examples };
        context.note(format_args!(
            "Unresolved classes: {}{more}; unresolved calls and fields: {} of {}. --classpath adds libraries.",
            unresolved.classes, unresolved.references, unresolved.all_references
        ));
    }
}
