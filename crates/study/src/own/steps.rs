//! A user's own steps: commands over the study's outputs, each a node like any other.

use eapr_base::guard::OutputFile;
use eapr_base::{Error, Hash, Result, did_you_mean};
use eapr_tables::InputFile;
use eapr_tables::table::snake_case;
use serde::{Deserialize, Serialize};

use super::command::OwnCommand;
use super::given::GivenOutputs;
use crate::inputs::Inputs;
use crate::nodes::{Database, Halt, Query, Stored};
use crate::outputs::{Outputs, SweepScore};
use crate::pipeline::{DeclaredStep, PipelineFile};
use crate::stages::Stage;

/// Runs the steps over the stages' `files`. With `stops_early`, one whose outputs were not made is passed over.
pub fn run(
    db: &Database,
    file: &PipelineFile,
    inputs: &Inputs,
    mut files: Vec<OutputFile>,
    stops_early: bool,
) -> Result<Outputs, Halt> {
    let (of_stages, mut outputs, mut ended) = (files.len(), Outputs::default(), Ok(()));
    let mut unmade = Vec::new();
    for (place, step) in file.pipeline.steps.iter().enumerate() {
        let find = |name: &String| files.iter().find(|file| file.name == *name);
        let written = match (step.reads.iter().find(|name| find(name).is_none()), &inputs.given) {
            (Some(absent), _) if stops_early || unmade.contains(absent) => None,
            (Some(absent), _) => {
                return Err(file.at_key(&format!("step.{place}.reads"), unknown_output(step, absent, &files)).into());
            }
            (None, Some(given)) => {
                let written = as_given(step, &Vec::from_iter(step.reads.iter().filter_map(find)), inputs, given);
                outputs.warnings.extend(written.is_none().then(|| {
                    format!("the step {} is left out: its author's outputs do not serve, and its command is not run unasked", step.name)
                }));
                written
            }
            (None, None) => {
                let mut command = OwnCommand {
                    title: format!("the step {}", step.name),
                    arguments: step.arguments(),
                    files: inputs.files_of_step(step),
                };
                let read = step.reads.iter().filter_map(find);
                command.files.extend(read.map(|file| (file.name.clone(), Stored::new(file.bytes.clone()))));
                match db.within(Stage::Steps.name()).get(&step.name, RunStep { command, writes: step.writes.clone() }) {
                    Ok(written) => Some(StepResult::clone(&written)),
                    // A later step may not read this one, and `status` is to see it too.
                    Err(Halt::Pending) => {
                        ended = Err(Halt::Pending);
                        None
                    }
                    Err(failed) => return Err(failed),
                }
            }
        };
        let names = step.writes.iter().map(|name| step.output_name(name));
        let Some(StepResult { contents, figures }) = written else {
            unmade.extend(names);
            continue;
        };
        files.extend(names.zip(contents).map(|(name, bytes)| OutputFile::new(name, bytes)));
        outputs.figures.extend(figures.into_iter().map(|(name, value)| SweepScore {
            higher_is_better: !step.lower_is_better.contains(&name),
            name: snake_case(&format!("{} {name}", step.name)),
            value,
            interval: None,
        }));
    }
    outputs.files = files.split_off(of_stages);
    if !outputs.files.is_empty() {
        outputs.summary =
            outputs.files.iter().fold("The steps wrote\n".to_owned(), |text, file| text + "  " + &file.name + "\n");
    }
    ended.map(|()| outputs)
}

fn unknown_output(step: &DeclaredStep, absent: &str, files: &[OutputFile]) -> Error {
    let names = || files.iter().map(|file| file.name.as_str());
    let all =
        || format!("list a file of your own under `files`; the outputs are {}", Vec::from_iter(names()).join(", "));
    Error::new(format!("the step {} reads `{absent}`, which no stage or earlier step writes", step.name))
        .help(did_you_mean(absent, names()).unwrap_or_else(all))
}

/// The author's outputs, if the step and all that it reads are as they were then.
fn as_given(step: &DeclaredStep, read: &[&OutputFile], inputs: &Inputs, given: &GivenOutputs) -> Option<StepResult> {
    let declared = toml::Value::try_from(step).ok()?;
    let is_same = given.lock.parameters.get("step")?.as_array()?.contains(&declared)
        && read.iter().all(|file| given.lock.outputs.get(&file.name) == Some(&Hash::of_content(&file.bytes)))
        && inputs.files_of_step(step).keys().all(|name| given.lock.inputs.get(name) == inputs.files.get(name));
    let contents = step.writes.iter().map(|name| Some(given.files.get(&step.output_name(name))?.bytes.to_vec()));
    Some(StepResult { contents: contents.collect::<Option<_>>().filter(|_| is_same)?, figures: Vec::new() })
}

#[derive(Serialize)]
struct RunStep {
    command: OwnCommand,
    #[serde(rename = "what it writes")]
    writes: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
struct StepResult {
    /// One for each file that it writes.
    contents: Vec<Vec<u8>>,
    /// The numbers that it printed.
    figures: Vec<(String, f64)>,
}

impl Query for RunStep {
    type Output = StepResult;

    fn compute(&self) -> Result<StepResult> {
        let folder = tempfile::tempdir().map_err(Error::temporary)?;
        for inner in self.writes.iter().filter_map(|name| std::path::Path::new(name).parent()) {
            std::fs::create_dir_all(folder.path().join(inner)).map_err(Error::temporary)?;
        }
        let printed = self.command.run(folder.path(), str::to_owned)?;
        let content = |name: &String| match folder.path().join(name) {
            path if path.is_file() => Ok(InputFile::read(&path)?.bytes.into_owned()),
            _ => Err(Error::new(format!("{} did not write `{name}`", self.command.title))
                .help("write it in the folder that the command starts in, or remove it from `writes`")),
        };
        let figures = printed.into_iter().flatten().filter_map(|(name, value)| Some((name, value.as_f64()?)));
        Ok(StepResult { contents: self.writes.iter().map(content).collect::<Result<_>>()?, figures: figures.collect() })
    }
}
