//! The command line: arguments in, text or JSON out.

mod bug;
mod context;
mod context_command;
pub mod engines;
mod features;
mod inputs;
mod paper;
mod program;
mod recommend;
mod study;
mod tools;
mod triage;
mod values;

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use context::{Answer, Context};
use eapr_base::{Error, ErrorKind, Result, STACK_BYTES, interrupt};

/// Says which automated repair tool will fix a Java bug, and shows why
#[derive(Parser)]
#[command(
    name = "eapr",
    version,
    after_help = "Start with `eapr run` for the built-in study, or `eapr recommend DIR` for your own bug.\n\
                  Exit status: 0 done, 1 the answer is no, 2 bad input or usage."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    context: Context,
}

#[derive(Subcommand)]
enum Command {
    /// Rank the repair tools for a folder of Java source
    Recommend(recommend::Args),
    /// List the repair tools, or print the block that declares one
    Tools(tools::Args),
    /// Measure one program, and print its features as CSV
    Features(features::Args),
    #[command(flatten)]
    Study(study::Command),
    #[command(flatten)]
    Paper(paper::Command),
    #[command(flatten)]
    Inputs(inputs::Command),
    #[command(flatten)]
    Bug(bug::Command),
    /// Predict from a stack trace whether a crash will be hard to reproduce
    Triage(triage::Args),
    /// Print what a language model needs to know of a method
    Context(context_command::Args),
}

/// Runs the `eapr` program on the process's arguments.
pub fn main() -> ExitCode {
    let Cli { command, context } = Cli::parse();
    interrupt::install();
    eapr_base::start_pool(context.jobs());
    let worker = std::thread::Builder::new().name("eapr".into()).stack_size(STACK_BYTES);
    let worker = worker.spawn(move || exit_code(dispatch(command, &context), &context));
    let ended = worker.expect("the system can start a thread").join();
    ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn dispatch(command: Command, context: &Context) -> Result<Answer> {
    match command {
        Command::Recommend(args) => recommend::run(args, context),
        Command::Tools(args) => tools::run(&args, context),
        Command::Features(args) => features::run(args, context),
        Command::Study(command) => study::run(command, context),
        Command::Paper(command) => paper::run(command, context),
        Command::Inputs(command) => inputs::run(command, context),
        Command::Bug(command) => bug::run(command, context),
        Command::Triage(args) => triage::run(args, context),
        Command::Context(args) => context_command::run(args, context),
    }
}

fn exit_code(result: Result<Answer>, context: &Context) -> ExitCode {
    let error = match result {
        Ok(Answer::Yes) => return ExitCode::SUCCESS,
        Ok(Answer::No) => return ExitCode::from(1),
        Err(error) => error,
    };
    let status = match error.kind() {
        // Whoever read the output has had enough, as `head` has.
        ErrorKind::Interrupted if !interrupt::requested() => return ExitCode::SUCCESS,
        ErrorKind::Interrupted => interrupt::EXIT_STATUS,
        ErrorKind::Input | ErrorKind::Environment => 2,
    };
    show_error(&error);
    if context.json {
        let _ = context.print_json(
            &serde_json::json!({ "error": error.to_string(), "code": error.code(), "help": error.remedy() }),
        );
    }
    ExitCode::from(status)
}

fn show_error(error: &Error) {
    let mut stderr = std::io::stderr();
    let colour = stderr.is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let _ = stderr.write_all(error.report(colour).as_bytes());
}
